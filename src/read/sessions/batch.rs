//! Reads many transcripts at once.

use arcstr::ArcStr;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::memo::{self, TranscriptMemo};
use crate::git::History;
use crate::model::gaps::Gaps;
use crate::read::input::AuditInput;
use crate::transcripts::error::TranscriptError;
use crate::transcripts::log::{SessionLog, StartingFolder, written};
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;
use crate::ui::progress::Progress;

pub type ReadResult = Result<Vec<SessionLog>, TranscriptError>;

/// An outcome for each source, in their order.
pub fn read(sources: &[TranscriptSource], reading: ReadOptions, memo: Option<&TranscriptMemo>) -> Vec<ReadResult> {
    if sources.is_empty() {
        return Vec::new();
    }
    let progress = Progress::start("Reading transcripts", Some(sources.len()));
    let read = |source| {
        let outcome = memo::read(source, reading, memo);
        progress.advance(1);
        outcome
    };
    // Files differ too much in size to be shared out in runs.
    let mut outcomes: Vec<ReadResult> = sources.par_iter().with_max_len(1).map(read).collect();

    // A subagent that starts in a subfolder still has its session's root.
    let main = outcomes.iter().flatten().flatten().filter(|log| log.parent.is_none());
    let main = main.filter(|log| log.beginning != StartingFolder::AboveRepository);
    let roots: FxHashMap<_, _> = main.filter_map(|log| Some((log.session.clone(), log.folder.clone()?))).collect();
    reread(&mut outcomes, sources, reading, memo, |log| inherited_root(log, &roots, reading));
    outcomes
}

/// What could be read. The rest is listed.
pub fn readable(sources: &[TranscriptSource], outcomes: Vec<ReadResult>, gaps: &Gaps) -> Vec<SessionLog> {
    let listed = |(source, outcome): (&TranscriptSource, ReadResult)| {
        outcome.map_err(|trouble| gaps.add(&source.name, trouble)).ok()
    };
    sources.iter().zip(outcomes).filter_map(listed).flatten().collect()
}

/// For transcripts from git. They ran elsewhere, and perhaps not from the repository's root.
pub fn read_for(input: AuditInput, sources: &[TranscriptSource], reading: ReadOptions) -> Vec<ReadResult> {
    let AuditInput { history, transcripts: memo, .. } = input;
    let mut outcomes = read(sources, reading, memo);
    reread(&mut outcomes, sources, reading, memo, |log| outer_root(log, history, reading));
    outcomes
}

/// Paths decide roles, so a transcript that was read with the wrong root must be read again.
fn reread(
    outcomes: &mut [ReadResult],
    sources: &[TranscriptSource],
    reading: ReadOptions,
    memo: Option<&TranscriptMemo>,
    root: impl Fn(&SessionLog) -> Option<String> + Sync,
) {
    outcomes.par_iter_mut().zip(sources).for_each(|(outcome, source)| {
        if let Some(root) = outcome.iter().flatten().find_map(&root) {
            *outcome = memo::read(source, ReadOptions { roots: &[reading.roots, &[root]].concat(), ..reading }, memo);
        }
    });
}

/// The folder above the session's own from which more of its writes are files that the range changes.
fn outer_root(log: &SessionLog, history: &History, reading: ReadOptions) -> Option<String> {
    let folder =
        log.folder.as_ref().filter(|folder| !reading.is_here(folder) && !reading.is_above(folder))?.replace('\\', "/");
    let written: FxHashSet<_> = log.events().filter_map(written).collect();
    let fit = |below: &str| written.iter().filter(|path| history.change(&format!("{below}{path}")).is_some()).count();
    let outer = folder.match_indices('/').map(|(at, _)| (fit(&format!("{}/", &folder[at + 1..])), &folder[..at]));
    outer.max().filter(|&(best, root)| best > fit("") && !root.is_empty()).map(|(_, root)| root.into())
}

fn inherited_root(log: &SessionLog, roots: &FxHashMap<ArcStr, ArcStr>, reading: ReadOptions) -> Option<String> {
    let (root, folder) = (roots.get(log.parent.as_ref()?)?, log.folder.as_ref()?);
    let is_below = || ReadOptions { roots: &[root.to_string()], ..reading }.is_here(folder);
    (root != folder && !reading.is_here(folder) && is_below()).then(|| root.to_string())
}
