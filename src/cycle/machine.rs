//! What each kind of event does to the cycle.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::changes::{CodeChangeLog, Preceded};
use super::inclusion::failures;
use super::leading_tests::{LeadingTests, TestsOfFile};
use super::open_reds::OpenReds;
use super::outcome::{CycleOutcome, EndedUnit, FailureWithout, UnitLedger};
use super::phase::CyclePhase;
use super::red::{Bend, RedState, RunInWork};
use super::session_end::SessionEnd;
use super::stretch::Stretch;
use super::{EventId, FileWrite};
use crate::model::event::{EditKind, Event, EventKind, Write, WriteEffect};
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::model::test_run::{FailedTest, FailureCause, RunOutcome, TestRun};

/// Only this many test files are remembered as newer than the last change to code.
const MOST_NEWER_TESTS: usize = 64;

/// Whether the work's code is in the tree that the tests run on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum TreeState {
    #[default]
    WithCode,
    /// These files, or with none all of them, were stashed or reverted.
    TakenBack(Vec<RepoPath>),
    /// They were taken back, and a test then failed.
    FailedWithout(Vec<RepoPath>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cycle {
    /// The id that the next event gets.
    next: EventId,
    pub(super) phase: CyclePhase,
    tree: TreeState,
    pub(super) reds: OpenReds,
    leading: LeadingTests,
    pub(super) changes: CodeChangeLog,
    pub(super) bends: Vec<Bend>,
    /// Set from a pass until the next, unless a test is added between them.
    pub(super) stretch: Option<Stretch>,
    /// The subagents, still at work, whose own latest run failed.
    red_threads: BTreeSet<String>,
    /// The latest change to code in this session, and the test files that were written after it.
    last_change: Option<FileWrite>,
    newer_tests: Vec<RepoPath>,
    pub(super) unit: UnitLedger,
    pub(super) earlier_units: Vec<EndedUnit>,
    pub(super) session: SessionEnd,
    pub(super) earlier_sessions: Vec<SessionEnd>,
}

impl Cycle {
    pub fn apply(&mut self, event: &Event) {
        let at = self.next;
        self.next.position += 1;
        match &event.kind {
            EventKind::Write(write) if !write.blocked => self.write(at, event, write),
            EventKind::TestRun(run) => self.run(at, event, run),
            EventKind::Commit { .. } => {
                self.unit.is_committed = true;
                self.commit();
            }
            EventKind::UserMessage(_) => self.unit.late_tests.record_message(at),
            EventKind::Stash => self.take_back(Vec::new()),
            EventKind::Revert { paths } => self.take_back(paths.clone()),
            EventKind::Unstash => {
                self.change_code(None);
                self.tree = TreeState::WithCode;
            }
            EventKind::Delegation(delegation) if !delegation.blocked && delegation.child.is_none() => {
                self.unit.may_be_driven |= delegation.may_change_code();
                self.unit.may_hide_failure |= delegation.may_change_code();
                self.blind_spot(at, event);
            }
            EventKind::UnreadCommand => {
                self.change_code(None);
                self.blind_spot(at, event);
            }
            _ => {}
        }
    }

    /// Tells of a commit that no event shows. One that holds none of the unit's files is someone else's.
    pub fn outside_commit<'a>(&mut self, mut files: impl Iterator<Item = &'a RepoPath>) {
        if files.any(|file| self.unit.written.contains(file)) {
            self.commit();
        }
    }

    pub fn end_thread(&mut self, thread: &str) {
        self.red_threads.remove(thread);
    }

    /// The next event then belongs to another session.
    pub fn end_session(&mut self) {
        self.hand_over();
        if self.phase != CyclePhase::Red {
            self.end_unit();
            self.phase = CyclePhase::Untried;
        }
        self.unit.late_tests.end_session();
        self.stretch = None;
        self.last_change = None;
        self.earlier_sessions.push(std::mem::take(&mut self.session));
        self.next = EventId { session: self.next.session + 1, position: 0 };
    }

    /// What the events show, if there are no more of them.
    pub fn finish(mut self) -> CycleOutcome {
        if self.next.position > 0 {
            self.end_session();
        }
        self.end_unit();
        let left_failing = self.reds.into_left_failing();
        CycleOutcome::new(self.earlier_units, self.changes.all, self.earlier_sessions, self.bends, left_failing)
    }

    fn write(&mut self, at: EventId, event: &Event, write: &Write) {
        // Earlier work that is not the range's ended in a commit elsewhere, or was dropped.
        if event.in_range && !self.unit.has_write_of_range {
            if !self.unit.written.is_empty() {
                self.commit();
            }
            self.unit.has_write_of_range = true;
        }
        let Some(path) = &write.path else {
            if write.role == Role::Production || write.effect == WriteEffect::Unknown {
                self.change_code(None);
            }
            return;
        };
        self.unit.written.insert(path.clone());
        self.session.record_write(path, write.effect == WriteEffect::Delete);
        let file = FileWrite { at, path: path.clone() };
        match write.role {
            Role::Test => self.write_tests(file, write, event.in_range),
            Role::Production => self.write_code(file, write, event.in_range),
            Role::Other if write.effect == WriteEffect::Unknown => self.change_code(None),
            Role::Other => {}
        }
    }

    fn write_tests(&mut self, file: FileWrite, write: &Write, in_range: bool) {
        self.unit.late_tests.record_tests(&file, write, in_range);
        if write.tests_added > 0 {
            self.stretch = None;
        }
        // An edit that follows untested code, and asks for nothing more, only adapts the test to that code.
        let asks_for_more = write.tests_added > 0 || write.kind == EditKind::Extends;
        let names = write.changed_tests.as_deref();
        if asks_for_more || !self.unit.has_untested_code {
            self.leading.add(&file.path, names);
        } else {
            self.leading.follow_edit(&file.path, names);
        }
        let edited = TestsOfFile { path: file.path.clone(), names: names.map(<[_]>::to_vec) };
        let bend = if write.kind == EditKind::Bends { Some(file.at) } else { None };
        self.reds.record_test_edit(&edited, bend);
        if matches!(write.kind, EditKind::Rewrites | EditKind::Unseen) && write.effect == WriteEffect::Edit {
            // The file may also have lost a test that it no longer names.
            self.reds.record_overwrite(&TestsOfFile { names: None, ..edited });
        }
        if self.newer_tests.len() < MOST_NEWER_TESTS && !self.newer_tests.contains(&file.path) {
            self.newer_tests.push(file.path);
        }
    }

    fn write_code(&mut self, file: FileWrite, write: &Write, in_range: bool) {
        self.change_code(Some(&file.path));
        if matches!(write.effect, WriteEffect::Cosmetic | WriteEffect::Unknown) {
            return;
        }
        self.newer_tests.clear();
        if in_range {
            self.unit.is_judged = true;
            self.session.record_change(&file);
            self.last_change = Some(file.clone());
        }
        if write.effect != WriteEffect::Edit {
            return;
        }
        self.unit.has_code = true;
        self.unit.has_untested_code = true;
        self.put_back(&file.path);
        if in_range {
            self.unit.late_tests.record_code(&file);
            self.change_behaviour(file, write.kind);
        }
    }

    /// Notes that production code changed, or may have.
    fn change_code(&mut self, path: Option<&RepoPath>) {
        self.unit.may_be_driven |= self.reds.may_have_new_test();
        self.reds.record_code(path);
    }

    /// Follows a write of code while code is taken back.
    fn put_back(&mut self, path: &RepoPath) {
        let TreeState::FailedWithout(paths) = &self.tree else {
            self.tree = TreeState::WithCode;
            return;
        };
        let was_taken = paths.is_empty() || paths.contains(path);
        if was_taken && self.unit.redone.insert(path.clone()) {
            self.changes.mark_redone(path);
        }
    }

    fn change_behaviour(&mut self, file: FileWrite, kind: EditKind) {
        let at = file.at;
        let preceded = self.what_precedes_code();
        let index = match self.changes.open_change(&file.path) {
            Some(index) => index,
            None => {
                let index = self.changes.begin(file, self.earlier_units.len(), preceded);
                self.reds.drive(index);
                self.stretch.iter_mut().for_each(|stretch| stretch.begin_change(index));
                index
            }
        };
        let change = &mut self.changes.all[index];
        change.adds_branch |= kind == EditKind::AddsBranch;
        if preceded == Preceded::ByNoFailure {
            change.early_writes.push(at);
        }
        if preceded == Preceded::ByDrivingRed && change.preceded == Preceded::ByEndedRed {
            change.late_failure = change.late_failure.or(self.reds.latest_driving_failure());
        }
        if let Some(stretch) = &mut self.stretch {
            stretch.record_edit(index, kind);
            if preceded == Preceded::ByDrivingRed {
                stretch.leave_out(index);
            }
        }
    }

    pub(super) fn what_precedes_code(&self) -> Preceded {
        if self.reds.any(RedState::Driving) {
            Preceded::ByDrivingRed
        } else if self.reds.any(RedState::Hidden) || (self.unit.may_hide_failure && self.unit.first_failure.is_none()) {
            Preceded::ByUnreadRun
        } else if self.unit.first_failure.is_none() {
            Preceded::ByNoFailure
        } else if self.phase == CyclePhase::Red {
            Preceded::ByOldTest
        } else {
            Preceded::ByEndedRed
        }
    }

    fn take_back(&mut self, paths: Vec<RepoPath>) {
        // This is also how a deliberate fault is undone, once a test has caught it. Nobody commits one.
        if !self.unit.is_committed {
            self.change_code(None);
        }
        self.tree = TreeState::TakenBack(paths);
    }

    fn run(&mut self, at: EventId, event: &Event, run: &TestRun) {
        self.session.record_run(at, run);
        self.unit.late_tests.record_run(at, run);
        self.unit.is_committed = false;
        if run.scope.outside && run.outcome == RunOutcome::Fail {
            return self.fail_outside(at, run);
        }
        let is_taken_back = !matches!(self.tree, TreeState::WithCode);
        // A run that shows no result does not undo the pass of work that has not changed since.
        let is_unchanged = !is_taken_back && !self.unit.has_untested_code && !self.leading.has_unpassed();
        let repeats_pass = run.outcome == RunOutcome::Unknown && self.phase == CyclePhase::Green && is_unchanged;
        if !repeats_pass {
            self.phase = self.phase.after(run.outcome);
        }

        let run = RunInWork {
            at,
            run,
            thread: event.source.thread.as_deref(),
            follows_code: self.unit.has_code && !is_taken_back,
            is_without_work: is_taken_back || self.last_change.is_none(),
        };
        if run.run.updates_snapshots {
            self.reds.record_snapshot_update(&run);
        }
        match run.run.outcome {
            RunOutcome::Pass => self.pass(&run),
            RunOutcome::Fail => self.fail(&run),
            RunOutcome::Unknown => {
                let may_hide_driver =
                    !repeats_pass && !self.leading.matching(&FailedTest::default(), run.run).is_empty();
                self.unit.may_hide_failure = true;
                self.unit.may_be_driven |= may_hide_driver && is_taken_back;
                self.reds.record_unread_run(&run, may_hide_driver);
            }
        }
    }

    fn pass(&mut self, pass: &RunInWork) {
        self.bends.extend(self.reds.record_result(pass, &mut self.changes));
        self.leading.record_pass(pass.run);
        self.tree = TreeState::WithCode;
        self.unit.has_untested_code = false;
        self.unit.redone.clear();
        if let Some(thread) = pass.thread {
            self.red_threads.remove(thread);
        }
        if let Some(stretch) = self.stretch.replace(Stretch::default()) {
            stretch.end_with_pass(&mut self.changes);
        }
    }

    fn fail(&mut self, failure: &RunInWork) {
        if failure.run.cause == FailureCause::NotTests {
            return;
        }
        self.unit.first_failure.get_or_insert(failure.at);
        self.red_threads.extend(failure.thread.map(String::from));
        let (TreeState::TakenBack(paths) | TreeState::FailedWithout(paths)) = std::mem::take(&mut self.tree) else {
            self.bends.extend(self.reds.record_result(failure, &mut self.changes));
            self.reds.record_failures(failure, &self.leading);
            return;
        };
        // Taking the code back shows that the tests need it, so they lead again, whichever unit wrote them.
        let has_leading_failure = self.has_leading_failure(failure.run);
        self.unit.may_be_driven |= has_leading_failure;
        for file in self.earlier_late_tests_in(failure.run) {
            self.leading.add(&file, None);
        }
        self.reds.record_failures(failure, &self.leading);
        self.unit.failures_without.push(FailureWithout { paths: paths.clone(), run: failure.run.clone() });
        self.tree = TreeState::FailedWithout(paths);
    }

    /// A scratch copy is the other way to try a test without its change. Any other failure there says nothing.
    fn fail_outside(&mut self, at: EventId, run: &TestRun) {
        let shows_tests = run.runner.is_some() || run.cause != FailureCause::Unexplained;
        if shows_tests && self.has_leading_failure(run) {
            self.unit.may_be_driven = true;
            self.unit.may_hide_failure = true;
            self.unit.first_failure.get_or_insert(at);
        }
    }

    fn has_leading_failure(&self, run: &TestRun) -> bool {
        failures(run).any(|test| !self.leading.matching(&test, run).is_empty())
    }

    /// The files, among those that gained tests in the latest units, in which a run may have failed.
    fn earlier_late_tests_in(&self, run: &TestRun) -> Vec<RepoPath> {
        let units = self.earlier_units.iter().rev().take(MOST_NEWER_TESTS);
        let late_tests = units.filter_map(|unit| unit.late_tests.as_deref());
        late_tests.flat_map(|tests| tests.files_that_may_have_failed(run)).collect()
    }

    /// Tests may have run here, out of sight. Those that have passed since they were written have no red to hide.
    fn blind_spot(&mut self, at: EventId, event: &Event) {
        self.session.blind_spot = Some(at);
        let may_hide_driver = self.leading.has_unpassed();
        self.unit.may_hide_failure |= may_hide_driver;
        let unread = RunInWork {
            at,
            run: &TestRun::default(),
            thread: event.source.thread.as_deref(),
            follows_code: self.unit.has_code,
            is_without_work: false,
        };
        self.reds.record_unread_run(&unread, may_hide_driver);
    }

    fn commit(&mut self) {
        self.hand_over();
        // One subagent's commit must not part another's red from the code that it drives.
        if self.phase == CyclePhase::Green && self.red_threads.is_empty() {
            self.end_unit();
        }
    }

    fn hand_over(&mut self) {
        let may_be_failing = self.leading.has_unpassed() && self.reds.may_have_new_test();
        self.unit.awaits_pass = self.reds.has_named_new_test() || may_be_failing;
        self.reds.record_handover(self.last_change.as_ref(), &self.newer_tests);
    }

    fn end_unit(&mut self) {
        self.reds.end_unit();
        self.leading.end_unit();
        self.changes.end_unit();
        self.earlier_units.push(std::mem::take(&mut self.unit).into());
    }
}
