//! Finds a range's agent sessions, and decides which of their events are its work.
//!
//! `find` lists transcripts, and `agents/` reads each into a log. `merge` joins the logs of one session, `scope` marks
//! the events that are the range's, `earlier_text` checks edits against the repository, `settle` makes the log a
//! [`Session`], and `privacy` hides what may not be shown.

mod batch;
mod earlier_text;
mod find;
mod memo;
mod merge;
mod privacy;
pub mod record;
mod scope;
mod settle;
mod versions;

use std::path::PathBuf;

pub use self::find::guard_logs::guard_log_folder;
pub use self::memo::TranscriptMemo;
use self::merge::merge;
pub use self::privacy::hide_unknown_paths;
use self::scope::{RangeScope, SessionLink};
use super::input::AuditInput;
use crate::git::Repository;
use crate::model::error::Result;
use crate::model::gaps::Gaps;
use crate::model::session::{Session, Sessions};
use crate::policy::Policy;
use crate::transcripts::log::SessionLog;
use crate::transcripts::options::ReadOptions;

pub fn read(input: AuditInput) -> Result<Sessions> {
    let options = ReadOptions { policy: input.policy, roots: &roots(input.repo), search: None };
    let logs = gather(input, options, SessionSources::All)?;
    let all: Vec<_> = logs.into_iter().map(|log| settle::settle(log, input.gaps)).collect();
    Ok(Sessions {
        are_expected: !find::committed::records_in_base(input)?.is_empty(),
        untouched_tests: earlier_text::untouched_tests(input, &all)?,
        all,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SessionSources {
    All,
    /// Not the transcripts, records and checkpoints that git holds.
    OutsideGit,
}

/// Each session once, with the events that are the range's marked.
fn gather(input: AuditInput, options: ReadOptions, sources: SessionSources) -> Result<Vec<SessionLog>> {
    let mut logs = find_all(input, options, sources)?;
    earlier_text::place_fragments(input, &mut logs)?;
    Ok(logs)
}

fn find_all(input: AuditInput, options: ReadOptions, sources: SessionSources) -> Result<Vec<SessionLog>> {
    let mut logs = named(&input.request.transcripts, options, input.gaps)?;
    if input.history.commits.is_empty() {
        return Ok(logs);
    }
    let reflogs = if input.discovers() { input.repo.head_logs() } else { Vec::new() };
    let scope = RangeScope::new(input, &reflogs);
    if sources == SessionSources::All {
        for (found, link) in [
            (find::committed::read(input, options)?, SessionLink::Committed),
            (find::checkpoints::read(input, options)?, SessionLink::Checkpoint),
        ] {
            found.iter().for_each(|log| note_if_empty(log, input.gaps));
            logs.extend(scope.narrow(found, link)?);
        }
    }
    if input.discovers() {
        let mut found = find::local::read(&scope, options);
        let seen_by_guard = find::guard_logs::read(&scope, options);
        if !seen_by_guard.is_empty() {
            found.extend(seen_by_guard);
            found = merge(found);
        }
        let begun = found.iter().filter(|log| log.parent.is_none() && log.records > 0);
        begun.for_each(|log| note_if_empty(log, input.gaps));
        logs.extend(scope.narrow(found, SessionLink::Local)?);
    }
    Ok(merge(logs))
}

/// Reads the transcripts at some paths whole, with no range in mind.
pub fn read_named(paths: &[PathBuf], repo: Option<&Repository>, policy: &Policy, gaps: &Gaps) -> Result<Vec<Session>> {
    let roots = repo.map(roots).unwrap_or_default();
    let logs = named(paths, ReadOptions { policy, roots: &roots, search: None }, gaps)?;
    Ok(logs.into_iter().map(|log| settle::settle(log, gaps)).collect())
}

fn named(paths: &[PathBuf], options: ReadOptions, gaps: &Gaps) -> Result<Vec<SessionLog>> {
    let mut logs = merge(find::named::read(paths, options, gaps)?);
    for log in &mut logs {
        log.is_named = true;
        log.entries.iter_mut().for_each(|entry| entry.event.in_range = true);
        note_if_empty(log, gaps);
    }
    Ok(logs)
}

/// Lists a transcript with no events as a gap, since its agent's format may have changed.
fn note_if_empty(log: &SessionLog, gaps: &Gaps) {
    if log.entries.is_empty() {
        gaps.add(&log.file, "no message, write, test run or delegation was found in it");
    }
}

fn roots(repo: &Repository) -> Vec<String> {
    repo.work_trees().iter().map(|folder| folder.to_string_lossy().into()).collect()
}
