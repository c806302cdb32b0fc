//! How a session ends: its last change to code, and the last runs of each kind.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{EventId, FileWrite};
use crate::model::path::RepoPath;
use crate::model::test_run::{RunOutcome, TestRun};

/// The latest run with some outcome, and the latest such run of the full suite.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LatestRuns {
    pub any: Option<EventId>,
    pub of_full_suite: Option<EventId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SessionEnd {
    pub latest_run: Option<(EventId, RunOutcome)>,
    pub passes: LatestRuns,
    pub unread_runs: LatestRuns,
    /// The latest event in which tests may have run out of sight.
    pub blind_spot: Option<EventId>,
    /// The latest change to each source file of the range.
    changes: BTreeMap<RepoPath, EventId>,
    written: BTreeSet<RepoPath>,
    /// The files that the session wrote, and then deleted.
    scratch: BTreeSet<RepoPath>,
}

impl SessionEnd {
    pub(super) fn record_run(&mut self, at: EventId, run: &TestRun) {
        self.latest_run = Some((at, run.outcome));
        let latest = match run.outcome {
            RunOutcome::Pass => &mut self.passes,
            RunOutcome::Unknown => &mut self.unread_runs,
            RunOutcome::Fail => return,
        };
        latest.any = Some(at);
        if run.scope.is_full_suite() {
            latest.of_full_suite = Some(at);
        }
    }

    pub(super) fn record_write(&mut self, path: &RepoPath, is_deletion: bool) {
        if !is_deletion {
            self.written.insert(path.clone());
            self.scratch.remove(path);
        } else if self.written.contains(path) {
            self.scratch.insert(path.clone());
        }
    }

    pub(super) fn record_change(&mut self, change: &FileWrite) {
        self.changes.insert(change.path.clone(), change.at);
    }

    fn is_scratch(&self, path: &RepoPath) -> bool {
        self.scratch.contains(path)
    }

    /// The session's last change to each source file of the range that it kept.
    pub fn kept_changes(&self) -> impl Iterator<Item = FileWrite> {
        let kept = self.changes.iter().filter(|(path, _)| !self.is_scratch(path));
        kept.map(|(path, &at)| FileWrite { at, path: path.clone() })
    }

    /// The latest of [`Self::kept_changes`].
    pub fn last_change(&self) -> Option<FileWrite> {
        self.kept_changes().max_by_key(|change| change.at)
    }
}

/// The files that a session wrote and went on to delete. They are no part of its work.
pub struct ScratchFiles<'a>(pub &'a [SessionEnd]);

impl ScratchFiles<'_> {
    pub fn holds(&self, write: &FileWrite) -> bool {
        self.holds_path(write.at.session, &write.path)
    }

    pub fn holds_path(&self, session: usize, path: &RepoPath) -> bool {
        self.0.get(session).is_some_and(|end| end.is_scratch(path))
    }
}
