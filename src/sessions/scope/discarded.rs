//! Work that was thrown away by hand, between two sessions.

use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::FxHashMap;

use super::landings::{Landings, Origin};
use crate::activity::{Event, EventKind};
use crate::path::RepoPath;
use crate::sessions::log::{Entry, Log, written_by};

/// A session that creates a file which an earlier one wrote and never committed shows that the file
/// was taken back. It gets the revert that no transcript holds. `logs` are oldest first.
pub fn note(logs: &mut [Log], landings: &Landings) {
    let commit = |path: &str, time| landings.of(path, time, Origin::OwnBranch).map(|landed| landed.time);
    let mut written: FxHashMap<RepoPath, Option<Timestamp>> = FxHashMap::default();
    for Log { entries, .. } in logs {
        let Some(start) = entries.iter().position(|entry| entry.event.in_range) else { continue };
        let Entry { event: first, branch, order, .. } = &entries[start];
        let judged = entries.iter().filter(|entry| entry.event.in_range);
        let writes = judged.filter_map(|entry| Some((written_by(&entry.event.kind)?, entry)));
        let was_taken_back = |&(path, entry): &(&RepoPath, &Entry)| {
            let earlier = written.get(path).filter(|&&time| entry.creates && time < first.time);
            earlier.is_some_and(|&time| commit(path, time) == commit(path, entry.event.time))
        };
        let firsts = writes.clone().unique_by(|&(path, _)| path);
        let paths = firsts.filter(was_taken_back).map(|(path, _)| path.clone()).collect_vec();
        written.extend(writes.map(|(path, entry)| (path.clone(), entry.event.time)));
        if !paths.is_empty() {
            let event = Event { call: None, kind: EventKind::Revert { paths }, ..first.clone() };
            let revert = Entry { event, branch: branch.clone(), order: *order, is_copy: false, creates: false };
            entries.insert(start, revert);
        }
    }
}
