//! Work that was thrown away by hand, which no transcript shows.

use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attribution::{WriteAttribution, WriteOrigin};
use crate::git::Repository;
use crate::model::event::{Event, EventKind};
use crate::model::ids::BlobId;
use crate::model::path::RepoPath;
use crate::read::input::AuditInput;
use crate::text;
use crate::transcripts::log::{LogEntry, SessionLog, written_by};

/// A file with more versions than this is not searched for a session's text.
const MOST_VERSIONS: usize = 32;

/// The versions of each file that the range commits, newest first.
pub struct CommittedVersions<'a> {
    repo: &'a Repository,
    versions: FxHashMap<&'a str, Vec<BlobId>>,
}

impl<'a> CommittedVersions<'a> {
    pub fn new(input: AuditInput<'a>) -> Self {
        let mut versions: FxHashMap<&str, Vec<BlobId>> = FxHashMap::default();
        for change in input.history.commits.iter().rev().flat_map(|commit| &commit.changes) {
            versions.entry(&change.path).or_default().extend(change.after);
        }
        Self { repo: input.repo, versions }
    }

    /// The files that the range changes, and in which nothing is left of what a session wrote there.
    pub fn discarded_files(&self, log: &SessionLog) -> FxHashSet<RepoPath> {
        log.added_text.traceable_files().filter(|path| self.is_discarded(log, path)).cloned().collect()
    }

    fn is_discarded(&self, log: &SessionLog, path: &str) -> bool {
        let Some(versions) = self.versions.get(path) else { return false };
        let may_hold_it = |&version: &BlobId| match self.repo.blob(version) {
            Ok(bytes) => log.added_text.shows_in(path, &text::decode(&bytes)),
            Err(_) => true,
        };
        (1..=MOST_VERSIONS).contains(&versions.len()) && !versions.iter().any(may_hold_it)
    }
}

/// A session that creates a file which an earlier one wrote and never committed shows that the file
/// was taken back. It gets the revert that no transcript holds. `logs` are oldest first.
pub fn add_reverts(logs: &mut [SessionLog], attribution: &WriteAttribution) {
    let mut last_written: FxHashMap<RepoPath, Option<Timestamp>> = FxHashMap::default();
    for SessionLog { entries, .. } in logs {
        let Some(start) = entries.iter().position(|entry| entry.event.in_range) else { continue };
        let LogEntry { event: first, branch, order, .. } = &entries[start];
        let judged = entries.iter().filter(|entry| entry.event.in_range);
        let writes = judged.filter_map(|entry| Some((written_by(&entry.event.kind)?, entry)));
        let mut paths = Vec::new();
        for (path, entry) in writes.clone().unique_by(|&(path, _)| path) {
            if entry.creates
                && let Some(&earlier) = last_written.get(path)
                && earlier < first.time
                && commit_time(path, earlier, attribution) == commit_time(path, entry.event.time, attribution)
            {
                paths.push(path.clone());
            }
        }
        last_written.extend(writes.map(|(path, entry)| (path.clone(), entry.event.time)));
        if !paths.is_empty() {
            let event = Event { call: None, kind: EventKind::Revert { paths }, ..first.clone() };
            let revert = LogEntry { event, branch: branch.clone(), order: *order, is_copy: false, creates: false };
            entries.insert(start, revert);
        }
    }
}

/// When the commit that took in a write was made.
fn commit_time(path: &str, written: Option<Timestamp>, attribution: &WriteAttribution) -> Option<Timestamp> {
    attribution.of(path, written, WriteOrigin::OwnBranch).map(|landed| landed.time)
}
