//! For each source file of each unit of work: what came before its first change, and what came of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::leading_tests::TestsOfFile;
use super::{EventId, FileWrite};
use crate::model::path::RepoPath;

/// The state of the tests when a file was first changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Preceded {
    /// No test had failed yet in the unit.
    ByNoFailure,
    /// Tests had failed earlier in the unit, but none was failing.
    ByEndedRed,
    /// Only older tests were failing: ones that the unit had not touched, or that had already passed.
    ByOldTest,
    /// A run or a delegation may hide a red.
    ByUnreadRun,
    /// A test that the unit added or changed was failing.
    ByDrivingRed,
}

/// What one unit of work did to one source file of the range.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CodeChange {
    pub first: FileWrite,
    /// The place of its unit among all units.
    pub unit: usize,
    pub preceded: Preceded,
    /// Its writes that came before any failure in the unit.
    pub early_writes: ThinVec<EventId>,
    /// It lies between two passes, with no test added between them.
    pub is_between_passes: bool,
    /// It lies between two passes and adds no function, so it changes no behaviour.
    pub is_refactor: bool,
    /// One of its writes adds a branch. As a refactor it draws no finding, but it may well be new behaviour.
    pub adds_branch: bool,
    /// The file was taken back, and written again after a red.
    pub is_redone: bool,
    /// The failure of a new test that came only after the change, and was followed by a fix to the file.
    pub late_failure: Option<EventId>,
    /// The tests that failed before the change and passed after it, and were not bent.
    pub passed_tests: ThinVec<TestsOfFile>,
    /// Nothing but this file was written between such a test's failure and its pass.
    pub was_only_write: bool,
    /// A test that failed before the change was itself changed before it passed.
    pub has_bent_test: bool,
}

impl CodeChange {
    /// Whether a test failed before the change and passed, unbent, after it. Whether it reaches the file is not known.
    pub fn has_honest_test(&self) -> bool {
        !self.passed_tests.is_empty()
    }
}

/// The place of a change in [`CodeChangeLog`].
pub type ChangeIndex = usize;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CodeChangeLog {
    pub all: Vec<CodeChange>,
    /// The change that a further write of each file belongs to.
    open: BTreeMap<RepoPath, ChangeIndex>,
    /// The changes of each file that have not been done again.
    standing: BTreeMap<RepoPath, Vec<ChangeIndex>>,
}

impl CodeChangeLog {
    pub fn open_change(&self, path: &RepoPath) -> Option<ChangeIndex> {
        self.open.get(path).copied()
    }

    pub fn begin(&mut self, first: FileWrite, unit: usize, preceded: Preceded) -> ChangeIndex {
        let index = self.all.len();
        self.open.insert(first.path.clone(), index);
        self.standing.entry(first.path.clone()).or_default().push(index);
        self.all.push(CodeChange {
            first,
            unit,
            preceded,
            early_writes: ThinVec::new(),
            is_between_passes: false,
            is_refactor: false,
            adds_branch: false,
            is_redone: false,
            late_failure: None,
            passed_tests: ThinVec::new(),
            was_only_write: false,
            has_bent_test: false,
        });
        index
    }

    /// The file's next write is then its first change of behaviour.
    pub fn mark_refactor(&mut self, index: ChangeIndex) {
        let change = &mut self.all[index];
        change.is_refactor = true;
        if self.open.get(&change.first.path) == Some(&index) {
            self.open.remove(&change.first.path);
        }
    }

    /// Forgets how a file was written so far, because it is being written again from a red.
    pub fn mark_redone(&mut self, path: &RepoPath) {
        self.open.remove(path);
        for index in self.standing.remove(path).unwrap_or_default() {
            self.all[index].is_redone = true;
        }
    }

    pub fn end_unit(&mut self) {
        self.open.clear();
    }
}
