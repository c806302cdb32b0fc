//! The Entire checkpoints that the range's trailers point to.

mod remote;
mod stores;

use itertools::Itertools;
use rayon::prelude::*;

use self::stores::{Checkpoint, CheckpointStores, TranscriptCopy};
use crate::git::Repository;
use crate::model::error::{Result, cause};
use crate::read::input::AuditInput;
use crate::read::sessions::batch;
use crate::read::sessions::merge::merge;
use crate::transcripts::log::SessionLog;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::{TranscriptSource, joined};

pub fn read(input: AuditInput, options: ReadOptions) -> Result<Vec<SessionLog>> {
    let AuditInput { history, repo, gaps, .. } = input;
    let ids = history.commits.iter().flat_map(|commit| &commit.checkpoints).unique().collect_vec();
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let stores = CheckpointStores::find(repo)?;
    let how_to_fetch = remote::how_to_fetch(input);
    let found = ids.par_iter().flat_map_iter(|id| {
        let why = match stores.look_up(repo, id) {
            Ok(Checkpoint::Transcripts(copies)) => return copies,
            Ok(Checkpoint::BadId) => "this is no checkpoint's id".into(),
            Ok(Checkpoint::Empty) => "the checkpoint holds no transcript".into(),
            Ok(Checkpoint::SummaryOnly) => format!(
                "this clone has only the checkpoint's summary, and Entire deletes old transcripts; {how_to_fetch}"
            ),
            Ok(Checkpoint::Absent) => format!("the checkpoint is not in this clone; {how_to_fetch}"),
            Err(error) => cause(&error),
        };
        gaps.add(format!("Entire-Checkpoint: {id}"), why);
        Vec::new()
    });
    let sources = without_repeats(repo, found.collect());
    Ok(merge(batch::readable(&sources, batch::read_for(input, &sources, options), gaps)))
}

/// The copies, sorted by name, but for each that is only the start of a longer copy of its session.
///
/// A checkpoint usually repeats its session from the start, and comparing bytes is far cheaper than
/// parsing them. Early versions of Entire stored only what was new, so a repeat is never assumed.
fn without_repeats(repo: &Repository, copies: Vec<TranscriptCopy>) -> Vec<TranscriptSource<'_>> {
    // A copy whose session is not known forms a group of its own.
    let sessions = copies.into_iter().into_group_map_by(|copy| copy.session.clone().ok_or(copy.name.clone()));
    let mut sources: Vec<_> = sessions
        .into_par_iter()
        .flat_map(|(_, copies)| distinct_copies(repo, copies))
        .map(|copy| TranscriptSource::in_git(copy.name, repo, copy.parts))
        .collect();
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    sources
}

/// The largest copy of one session, and each copy that it does not start with.
fn distinct_copies(repo: &Repository, mut copies: Vec<TranscriptCopy>) -> Vec<TranscriptCopy> {
    if copies.len() < 2 {
        return copies;
    }
    copies.sort_by(|a, b| b.size.cmp(&a.size).then_with(|| a.name.cmp(&b.name)));
    let smaller = copies.split_off(1);
    let largest = joined(repo, &copies[0].parts).unwrap_or_default();
    copies.par_extend(
        smaller
            .into_par_iter()
            .filter(|copy| !joined(repo, &copy.parts).is_ok_and(|bytes| largest.starts_with(&bytes))),
    );
    copies
}
