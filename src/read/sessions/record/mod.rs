//! Stores sessions in the repository, so that CI can audit them.
//!
//! A record is written in parts, one for each commit. A part holds what no earlier one does, is named after its
//! content, and never changes. So git can reorder, drop, pick and revert commits with no conflict.

mod boundaries;
mod earlier;
mod part;
pub mod uncommitted;

use arcstr::ArcStr;

use self::earlier::EarlierFiles;
use super::settle::settle;
use super::{SessionSources, gather, hide_unknown_paths, roots};
use crate::agents::neutral;
use crate::git::History;
use crate::model::error::Result;
use crate::model::event::{Event, EventKind};
use crate::model::ids::BlobId;
use crate::model::path::{RepoPath, last_name};
use crate::model::session::Sessions;
use crate::read::evidence;
use crate::read::input::AuditInput;
use crate::system::files;
use crate::text;
use crate::transcripts::log::SessionLog;
use crate::transcripts::options::ReadOptions;

pub const FOLDER: &str = ".tdd-audit/sessions";

#[derive(Default)]
pub struct StoredRecords {
    /// How many sessions have work in the range, whether or not they had anything new.
    pub sessions: usize,
    /// The parts that git does not have yet.
    pub parts: Vec<StoredPart>,
}

pub struct StoredPart {
    pub path: String,
    /// The work tree did not have it either.
    pub is_new: bool,
}

pub fn is_in_folder(path: &str) -> bool {
    path.strip_prefix(FOLDER).is_some_and(|rest| rest.starts_with('/'))
}

/// How the names of a branch's records end. The branch's own name may hold its owner's.
pub fn ending(history: &History) -> String {
    format!(".{}.jsonl", text::digest([history.range.branch.as_deref().unwrap_or_default()]))
}

/// The records that the base has and the range deletes, as a revert does.
pub fn deleted_from_base(history: &History) -> impl Iterator<Item = (RepoPath, BlobId)> {
    let deleted = history.changes.iter().filter(|change| change.after.is_none() && is_in_folder(&change.path));
    deleted.filter_map(|change| Some((change.path.clone(), change.before?)))
}

/// The start of a record's file name, which stands for its session.
pub fn session_stem(path: &str) -> &str {
    last_name(path).split('.').next().unwrap_or_default()
}

/// Whether a file is a record of the session with these ids, for any branch.
pub(super) fn is_of<'a>(path: &str, mut ids: impl Iterator<Item = &'a ArcStr>) -> bool {
    ids.any(|id| session_stem(path) == stem_of_id(id))
}

/// The start of the file names of a session's record. An id comes from a transcript, so it may be no safe name.
pub fn stem_of_id(id: &str) -> String {
    let is_plain = id.len() <= 80 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain { id.into() } else { text::digest([id]) }
}

/// Writes a part for each session of the range that has something to add to its record.
pub fn store(input: AuditInput) -> Result<StoredRecords> {
    let root = input.repo.writable_work_tree()?;
    let options = ReadOptions { policy: input.policy, roots: &roots(input.repo), search: None };
    let logs = worth_keeping(gather(input, options, SessionSources::OutsideGit)?);
    if logs.is_empty() {
        return Ok(StoredRecords::default());
    }
    let all = logs.into_iter().map(|log| settle(log, input.gaps)).collect();
    let mut sessions = Sessions { all, ..Sessions::default() };
    let mut evidence = evidence::read(input, &sessions)?;
    hide_unknown_paths(input, &mut sessions, &mut evidence)?;

    let earlier_files = EarlierFiles::list(input)?;
    let mut stored = StoredRecords { sessions: sessions.all.len(), parts: Vec::new() };
    for mut session in sessions.all {
        session.events = boundaries::with_commits(session.events, input.history);
        let earlier = earlier_files.read(&session, options)?;
        let Some(part) = part::next(&session, evidence.to_record(&session), &earlier, input) else {
            continue;
        };
        let content = neutral::write(&session, part, input.policy)?;
        let name = format!("{}.{}{}", stem_of_id(&session.id), text::digest([&*content]), ending(input.history));
        let path = format!("{FOLDER}/{name}");
        let is_new = !root.join(&path).exists();
        files::write_atomically(&root.join(&path), content.as_bytes())?;
        stored.parts.push(StoredPart { path, is_new });
    }
    Ok(stored)
}

/// The sessions that are judged, and any that went on to run tests on their work.
fn worth_keeping(mut logs: Vec<SessionLog>) -> Vec<SessionLog> {
    let first =
        logs.iter().flat_map(SessionLog::events).filter(|event| event.in_range).filter_map(|event| event.time).min();
    let is_later_run =
        |event: &Event| matches!(event.kind, EventKind::TestRun(_)) && first.is_some() && event.time > first;
    logs.retain(|log| log.is_judged() || log.events().any(is_later_run));
    logs
}
