//! What a finished cycle shows, once later events have confirmed or cancelled what earlier ones suggested.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::changes::CodeChange;
use super::inclusion::may_have_failed_in;
use super::late_tests::{LateTests, NeverFailed};
use super::red::{Bend, LeftFailing};
use super::session_end::{ScratchFiles, SessionEnd};
use super::{EventId, FileWrite, PendingWrite};
use crate::model::path::RepoPath;
use crate::model::test_run::TestRun;

/// What is noted of a unit of work while it goes on. A unit ends at a commit that is made while the tests pass.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UnitLedger {
    pub written: BTreeSet<RepoPath>,
    pub has_write_of_range: bool,
    /// The range holds one of its changes to code.
    pub is_judged: bool,
    pub has_code: bool,
    /// Code was written after the latest pass.
    pub has_untested_code: bool,
    /// A commit came after the latest run.
    pub is_committed: bool,
    pub first_failure: Option<EventId>,
    /// A test may have failed out of sight.
    pub may_hide_failure: bool,
    /// A new test failed and code followed, or that may have happened out of sight.
    pub may_be_driven: bool,
    /// At its latest commit or session's end, one of its tests was failing or had not been seen to pass.
    pub awaits_pass: bool,
    pub late_tests: LateTests,
    pub failures_without: Vec<FailureWithout>,
    /// The files that have been written again since they were taken back.
    pub redone: BTreeSet<RepoPath>,
}

/// What is kept of a unit once it has ended. A long history has many.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EndedUnit {
    is_judged: bool,
    has_code: bool,
    /// Its new tests were seen to fail, or may have failed out of sight, or may still.
    is_excused: bool,
    first_failure: Option<EventId>,
    /// None if no test of its was first run after code had been written.
    pub late_tests: Option<Box<LateTests>>,
    failures_without: ThinVec<FailureWithout>,
}

impl From<UnitLedger> for EndedUnit {
    fn from(ledger: UnitLedger) -> Self {
        Self {
            is_judged: ledger.is_judged,
            has_code: ledger.has_code,
            is_excused: ledger.may_be_driven || ledger.awaits_pass,
            first_failure: ledger.first_failure,
            late_tests: if ledger.late_tests.is_empty() { None } else { Some(Box::new(ledger.late_tests)) },
            failures_without: ledger.failures_without.into(),
        }
    }
}

/// A run that failed while these files, or with none the whole change, were taken back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailureWithout {
    pub paths: Vec<RepoPath>,
    pub run: TestRun,
}

#[derive(Debug, Default)]
pub struct WorkUnit {
    /// Set if its new tests were never seen to fail, and no red can be hidden.
    pub never_failed: Option<Box<NeverFailed>>,
    /// The writes of code that came before their tests failed, other than refactors and stubs. Oldest first.
    pub early_writes: Vec<EarlyWrite>,
    pub first_failure: Option<EventId>,
    /// The range holds one of its changes to code.
    pub is_judged: bool,
}

#[derive(Debug)]
pub struct EarlyWrite {
    pub write: FileWrite,
    /// Set if other tests had failed before the write, and the file's own test failed only here.
    pub late_failure: Option<EventId>,
    pub is_between_passes: bool,
}

#[derive(Debug, Default)]
pub struct CycleOutcome {
    /// Oldest first, like the other lists.
    pub units: Vec<WorkUnit>,
    /// The changes to the range's source files, but for those that were thrown away or done again.
    pub changes: Vec<CodeChange>,
    /// One for each session.
    pub session_ends: Vec<SessionEnd>,
    pub bends: Vec<Bend>,
    pub left_failing: Vec<LeftFailing>,
    /// Only the guard has these, and it has nothing else.
    pub pending_writes: Vec<PendingWrite>,
}

impl CycleOutcome {
    pub(super) fn new(
        ended_units: Vec<EndedUnit>,
        mut changes: Vec<CodeChange>,
        session_ends: Vec<SessionEnd>,
        bends: Vec<Bend>,
        mut left_failing: Vec<LeftFailing>,
    ) -> Self {
        let scratch = ScratchFiles(&session_ends);
        changes.retain(|change| !change.is_redone && !scratch.holds(&change.first));
        let is_in_scratch_file = |left: &LeftFailing| {
            left.test_file.as_ref().is_some_and(|file| scratch.holds_path(left.failure.session, file))
        };
        left_failing.retain(|left| !scratch.holds(&left.change) && !is_in_scratch_file(left));

        let mut units = settle_units(ended_units, &scratch);
        for change in changes.iter().filter(|change| !change.is_refactor) {
            units[change.unit].early_writes.extend(early_writes(change));
        }
        for unit in &mut units {
            unit.early_writes.sort_by_key(|early| early.write.at);
        }
        Self { units, changes, session_ends, bends, left_failing, pending_writes: Vec::new() }
    }
}

fn early_writes(change: &CodeChange) -> impl Iterator<Item = EarlyWrite> {
    let before_late_failure = change.late_failure.map(|_| change.first.at);
    change.early_writes.iter().copied().chain(before_late_failure).map(|at| EarlyWrite {
        write: FileWrite { at, path: change.first.path.clone() },
        late_failure: change.late_failure,
        is_between_passes: change.is_between_passes,
    })
}

/// Goes from the newest unit back, since a later failure with the code taken back makes up for an earlier unit.
fn settle_units(ended_units: Vec<EndedUnit>, scratch: &ScratchFiles) -> Vec<WorkUnit> {
    let mut failures_by_path: FxHashMap<RepoPath, TestRun> = FxHashMap::default();
    // A stash names no files. It takes back the latest code before it.
    let mut failures_with_stash: Vec<TestRun> = Vec::new();
    let mut units = Vec::with_capacity(ended_units.len());
    for ended in ended_units.into_iter().rev() {
        for failure in ended.failures_without {
            failures_by_path.extend(failure.paths.iter().map(|path| (path.clone(), failure.run.clone())));
            if failure.paths.is_empty() {
                failures_with_stash.push(failure.run);
            }
        }
        let stashed = if ended.has_code { std::mem::take(&mut failures_with_stash) } else { Vec::new() };
        let late_tests = if ended.is_excused { None } else { ended.late_tests };
        let mut never_failed = late_tests.and_then(|tests| tests.first_to_pass(scratch)).map(Box::new);
        never_failed.take_if(|found| {
            let mut runs = found.code.iter().filter_map(|code| failures_by_path.get(&code.path)).chain(&stashed);
            runs.any(|run| found.tests.iter().any(|test| may_have_failed_in(run, &test.path)))
        });
        let early_writes = Vec::new();
        units.push(WorkUnit {
            never_failed,
            early_writes,
            first_failure: ended.first_failure,
            is_judged: ended.is_judged,
        });
    }
    units.reverse();
    units
}
