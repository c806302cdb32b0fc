//! Work that was thrown away by hand, which no transcript shows.

use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attribution::{WriteAttribution, WriteOrigin};
use crate::git::Repository;
use crate::model::event::{Event, EventKind};
use crate::model::ids::BlobId;
use crate::model::path::RepoPath;
use crate::read::sessions::versions::CommittedVersions;
use crate::text;
use crate::transcripts::log::{LogEntry, SessionLog, written_by};

/// The files that the range changes, and in which nothing is left of what a session wrote there.
pub fn files(log: &SessionLog, versions: &CommittedVersions, repo: &Repository) -> FxHashSet<RepoPath> {
    let may_hold_text = |path: &str, version: BlobId| match repo.blob(version) {
        Ok(bytes) => log.added_text.shows_in(path, &text::decode(&bytes)),
        Err(_) => true,
    };
    let mut discarded = FxHashSet::default();
    for path in log.added_text.traceable_files() {
        if versions.all(path).is_some_and(|all| !all.iter().any(|&version| may_hold_text(path, version))) {
            discarded.insert(path.clone());
        }
    }
    discarded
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
