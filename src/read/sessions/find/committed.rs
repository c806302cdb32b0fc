//! The records and transcripts that the range commits.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::agents;
use crate::model::error::Result;
use crate::model::ids::{BlobId, CommitId};
use crate::model::path::last_name;
use crate::read::input::AuditInput;
use crate::read::sessions::merge::merge;
use crate::read::sessions::{batch, record};
use crate::system::files::DRAFT_PREFIX;
use crate::transcripts::log::SessionLog;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;

/// Why a committed file is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    AtHead,
    /// The range commits it and then deletes it, which does not undo what it shows.
    Deleted,
    /// It is an earlier part of one of the range's sessions, or an earlier push of this branch recorded it.
    Context,
}

pub fn read(input: AuditInput, options: ReadOptions) -> Result<Vec<SessionLog>> {
    let files = files(input)?;
    let sources: Vec<_> =
        files.iter().map(|(name, &(id, _))| TranscriptSource::in_git(name, input.repo, vec![id])).collect();
    let mut logs = Vec::new();
    for ((name, (_, presence)), outcome) in files.into_iter().zip(batch::read_for(input, &sources, options)) {
        match outcome {
            Ok(mut read) => {
                if presence == Presence::Context {
                    read.iter_mut().for_each(make_context);
                }
                logs.append(&mut read);
            }
            Err(error) if presence == Presence::AtHead => return Err(agents::refusal(&error, &name)),
            Err(error) => input.gaps.add(name, error),
        }
    }
    list_repaired(input, options);
    Ok(merge(logs))
}

/// Leaves a log to be read, but not judged.
fn make_context(log: &mut SessionLog) {
    log.entries.iter_mut().for_each(|entry| entry.event.in_range = false);
    log.committed_files.clear();
    log.gaps.clear();
}

/// Each version of a record or transcript that the range commits, oldest first.
fn versions<'a>(
    AuditInput { history, policy, .. }: AuditInput<'a>,
) -> impl Iterator<Item = (&'a str, (CommitId, BlobId))> {
    let is_session = |path: &str| {
        (record::is_in_folder(path) || policy.sessions.paths.is_match(path))
            && !agents::is_side_file(path)
            && !is_note(path)
    };
    history.commits.iter().flat_map(move |commit| {
        let changes = commit.changes.iter().filter(move |change| is_session(&change.path));
        changes.filter_map(|change| Some((&*change.path, (commit.id, change.after?))))
    })
}

/// Lists, as gaps, the versions that cannot be read and that a later commit replaced. A version that the next one only
/// adds to is read as part of that one.
fn list_repaired(input: AuditInput, options: ReadOptions) {
    versions(input).into_group_map().into_par_iter().for_each(|(name, versions)| {
        let content = |id| input.repo.blob(id).unwrap_or_default();
        let broken = versions.par_windows(2).find_map_first(|pair| {
            let (commit, old) = pair[0];
            let (_, new) = pair[1];
            let text = content(old);
            let is_kept = text.ends_with(b"}\n") && content(new).starts_with(&text);
            if is_kept {
                return None;
            }
            let source = TranscriptSource::in_git(name, input.repo, vec![old]);
            Some((commit, agents::read(&source, options).err()?))
        });
        if let Some((commit, error)) = broken {
            input.gaps.add(name, format!("as of {}, {error}; a later commit replaced it", commit.short()));
        }
    });
}

/// The last version of each record and transcript that the audit reads, by its path.
fn files(input: AuditInput) -> Result<BTreeMap<String, (BlobId, Presence)>> {
    let AuditInput { history, repo, .. } = input;
    let mut files = BTreeMap::new();
    files.extend(versions(input).map(|(path, (_, id))| (path.to_string(), (id, Presence::Deleted))));
    for (path, file) in &mut files {
        if let Some(id) = history.change(path).and_then(|change| change.after) {
            *file = (id, Presence::AtHead);
        }
    }
    let records = files.keys().filter(|path| record::is_in_folder(path));
    let sessions: FxHashSet<String> = records.map(|path| record::session_stem(path).into()).collect();
    if !sessions.is_empty() {
        let ending = record::ending(history);
        for (path, id) in
            repo.files(history.head(), record::FOLDER)?.into_iter().chain(record::deleted_from_base(history))
        {
            if !is_note(&path) && (path.ends_with(&ending) || sessions.contains(record::session_stem(&path))) {
                files.entry(path.to_string()).or_insert((id, Presence::Context));
            }
        }
    }
    Ok(files)
}

/// Whether a file is no session: a README, a `.gitkeep`, or a record that was never finished.
fn is_note(path: &str) -> bool {
    let name = last_name(path).to_ascii_lowercase();
    name.starts_with(DRAFT_PREFIX) || name.starts_with(".git") || name.starts_with("readme") || name.ends_with(".md")
}

/// The file names of the records that the base holds.
pub fn records_in_base(AuditInput { history, repo, .. }: AuditInput) -> Result<Vec<String>> {
    let names = history.base.map(|base| repo.file_names(base, record::FOLDER)).transpose()?;
    Ok(names.into_iter().flatten().filter(|name| !is_note(name)).collect())
}
