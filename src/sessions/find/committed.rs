//! The records and transcripts that the range commits.

use std::collections::BTreeMap;

use super::named::is_side_file;
use crate::error::Result;
use crate::history::BlobId;
use crate::input::Input;
use crate::sessions::log::Log;
use crate::sessions::merge::merge;
use crate::sessions::scribe::Reading;
use crate::sessions::source::{Source, Store};
use crate::sessions::{batch, record};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    AtHead,
    /// Deleting a session does not undo what it shows.
    Deleted,
    /// An earlier push of this branch recorded it.
    Context,
}

pub fn read(input: Input, reading: Reading) -> Result<Vec<Log>> {
    let files = files(input)?;
    let source = |name: &str, id| Source { name: name.into(), store: Store::Git(input.repo, vec![id]) };
    let sources: Vec<_> = files.iter().map(|(name, &(id, _))| source(name, id)).collect();
    let mut logs = Vec::new();
    for ((name, (_, presence)), outcome) in files.into_iter().zip(batch::read_for(input.history, &sources, reading)) {
        match outcome {
            Ok(mut read) => {
                let entries = read.iter_mut().flat_map(|log| &mut log.entries);
                entries.for_each(|entry| entry.event.in_range &= presence != Presence::Context);
                logs.append(&mut read);
            }
            Err(trouble) if presence == Presence::AtHead => return Err(trouble.refusal(&name)),
            Err(trouble) => input.gaps.add(name, trouble),
        }
    }
    Ok(merge(logs))
}

/// The last version of each.
fn files(Input { history, policy, repo, .. }: Input) -> Result<BTreeMap<String, (BlobId, Presence)>> {
    let is_session = |path: &str| {
        (record::is_in_folder(path) || policy.sessions.paths.is_match(path)) && !is_side_file(path) && !is_note(path)
    };
    let mut files = BTreeMap::new();
    for change in history.commits.iter().flat_map(|commit| &commit.changes).filter(|change| is_session(&change.path)) {
        files.extend(change.after.map(|id| (change.path.to_string(), (id, Presence::Deleted))));
    }
    for (path, file) in &mut files {
        *file = history.change(path).and_then(|change| change.after).map_or(*file, |id| (id, Presence::AtHead));
    }
    if files.keys().any(|path| record::is_in_folder(path)) {
        let ending = record::ending(history);
        for name in repo.file_names(history.head(), record::FOLDER)?.iter().filter(|name| name.ends_with(&ending)) {
            let path = format!("{}/{name}", record::FOLDER);
            if let Some(id) = repo.file(history.head(), &path)? {
                files.entry(path).or_insert((id, Presence::Context));
            }
        }
    }
    Ok(files)
}

/// A README or a `.gitkeep`.
fn is_note(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    name.starts_with(".git") || name.starts_with("readme") || name.ends_with(".md")
}

pub fn base_has_records(Input { history, repo, .. }: Input) -> Result<bool> {
    let names = history.base.map(|base| repo.file_names(base, record::FOLDER)).transpose()?;
    Ok(names.iter().flatten().any(|name| !is_note(name)))
}
