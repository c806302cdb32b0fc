//! The reds that are open, and what each run and each write does to them.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::changes::{ChangeIndex, CodeChangeLog};
use super::inclusion::{Inclusion, failures, inclusion, may_be_in, names_every_failure};
use super::leading_tests::{LeadingTests, TestsOfFile};
use super::red::{Bend, BendingStep, Cure, LeftFailing, Red, RedState, RunInWork, WrittenSince};
use super::{EventId, FileWrite};
use crate::model::path::RepoPath;
use crate::model::test_run::{FailedTest, RunOutcome};

/// Only the latest reds are kept, so that each event costs a bounded time.
const MOST_REDS: usize = 128;

/// Newest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OpenReds(VecDeque<Red>);

impl OpenReds {
    pub fn any(&self, state: RedState) -> bool {
        self.0.iter().any(|red| red.state == state)
    }

    pub fn latest_driving_failure(&self) -> Option<EventId> {
        self.0.iter().filter(|red| red.state == RedState::Driving).map(|red| red.latest_failure).max()
    }

    /// Whether a test that the work added or changed is known by name to be failing.
    pub fn has_named_new_test(&self) -> bool {
        self.0.iter().any(|red| red.is_of_new_test() && red.test.is_named())
    }

    /// Whether a test that the work added or changed is failing, or may be.
    pub fn may_have_new_test(&self) -> bool {
        self.0.iter().any(|red| red.is_of_new_test() || red.state == RedState::Hidden)
    }

    fn push(&mut self, red: Red) {
        self.0.truncate(MOST_REDS - 1);
        self.0.push_front(red);
    }

    /// Opens a red for each test that failed in a run, or renews the one that it has.
    pub fn record_failures(&mut self, failure: &RunInWork, leading: &LeadingTests) {
        for test in failures(failure.run) {
            let suspects = leading.matching(&test, failure.run);
            let is_same = |red: &Red| {
                let is_same_scope = red.test.is_named() || red.run.scope == failure.run.scope;
                red.test == test && red.state != RedState::Hidden && is_same_scope
            };
            let earlier = self.0.iter().position(is_same).and_then(|place| self.0.remove(place));
            let mut red = earlier.unwrap_or_else(|| Red::new(RedState::Broken, test, failure));
            red.fail_again(failure);
            red.run = failure.run.without_results();
            if !suspects.is_empty() {
                let mut unpassed = suspects.clone();
                unpassed.retain(|tests| failure.is_without_work || !leading.have_passed(&tests.path));
                red.state = if unpassed.is_empty() { RedState::Regressed } else { RedState::Driving };
                if red.driven.is_empty() {
                    red.unbent = unpassed;
                }
                red.suspects = suspects;
            } else if failure.is_without_work {
                red.state = RedState::Inherited;
            }
            self.push(red);
        }
    }

    /// Notes a run, or an event that may be one, whose result was not seen.
    pub fn record_unread_run(&mut self, unread: &RunInWork, may_hide_driver: bool) {
        for red in &mut self.0 {
            red.may_have_ended |= inclusion(unread.run, &red.run, &red.test, &red.files()) != Inclusion::No;
        }
        if may_hide_driver {
            self.0.retain(|red| red.state != RedState::Hidden || red.run.scope != unread.run.scope);
            self.push(Red::new(RedState::Hidden, FailedTest::default(), unread));
        }
    }

    /// Ends the reds whose tests passed in a run, which may have failed for others. Returns those that were bent.
    pub fn record_result(&mut self, result: &RunInWork, log: &mut CodeChangeLog) -> Vec<Bend> {
        let run = result.run;
        let shows_passes = run.outcome == RunOutcome::Pass || names_every_failure(run);
        let failed: Vec<FailedTest> = failures(run).collect();
        let mut bends = Vec::new();
        for mut red in std::mem::take(&mut self.0) {
            // A subagent may work in a copy of its own, where the test is not yet written.
            let is_another_subagents = result.thread.is_some() && result.thread != red.thread.as_deref();
            let included = if is_another_subagents && red.cure == Cure::Nothing {
                Inclusion::No
            } else {
                inclusion(run, &red.run, &red.test, &red.files())
            };
            if included != Inclusion::No && failed.iter().any(|test| red.may_be(test, run)) {
                red.fail_again(result);
            } else if included == Inclusion::Surely && shows_passes {
                bends.extend(red.end(result.at, log));
                continue;
            } else if included == Inclusion::Maybe && shows_passes {
                red.may_have_ended = true;
            }
            self.0.push_back(red);
        }
        bends
    }

    /// `path` is None where a command does not say what it wrote.
    pub fn record_code(&mut self, path: Option<&RepoPath>) {
        for red in &mut self.0 {
            red.cure = Cure::Code;
            red.has_code = true;
            red.written = match (&red.written, path) {
                (WrittenSince::Nothing, Some(path)) => WrittenSince::OneSourceFile(path.clone()),
                (WrittenSince::OneSourceFile(earlier), Some(path)) if earlier == path => continue,
                _ => WrittenSince::More,
            };
        }
    }

    pub fn drive(&mut self, change: ChangeIndex) {
        for red in &mut self.0 {
            if red.state == RedState::Driving {
                red.driven.push(change);
            }
        }
    }

    pub fn forget_changes(&mut self) {
        for red in &mut self.0 {
            red.driven.clear();
        }
    }

    /// `bending` is set if the edit changes an expected value, an input or an assertion.
    pub fn record_test_edit(&mut self, edited: &TestsOfFile, bending: Option<EventId>) {
        for red in &mut self.0 {
            red.written = WrittenSince::More;
            let Some(at) = bending else { continue };
            if red.state == RedState::Hidden || !red.may_be_among(edited) {
                continue;
            }
            if red.has_code {
                red.distrust(&edited.path, edited.names.as_deref());
            }
            if red.cure == Cure::Nothing {
                red.cure = Cure::Bending(BendingStep::Edit(FileWrite { at, path: edited.path.clone() }));
            }
        }
    }

    /// Notes that some tests were written anew, with no way to tell what changed.
    pub fn record_overwrite(&mut self, written: &TestsOfFile) {
        for red in &mut self.0 {
            red.is_overwritten |= red.has_code && red.may_be_among(written);
        }
    }

    pub fn record_snapshot_update(&mut self, update: &RunInWork) {
        for red in &mut self.0 {
            let is_included = inclusion(update.run, &red.run, &red.test, &red.files()) != Inclusion::No;
            if is_included && red.state != RedState::Hidden && red.cure == Cure::Nothing {
                red.cure = Cure::Bending(BendingStep::SnapshotRun(update.at));
                red.unbent.clear();
            }
        }
    }

    /// Marks the reds that a commit, or a session's end, leaves behind. A test that is newer than the last change to
    /// code is meant to fail.
    pub fn record_handover(&mut self, last_change: Option<&FileWrite>, newer_tests: &[RepoPath]) {
        for red in &mut self.0 {
            let is_newer = newer_tests.iter().any(|path| may_be_in(&red.test, &red.run, path));
            if let Some(change) = last_change
                && !is_newer
                && red.latest_failure.session == change.at.session
            {
                let is_unproven_fix = red.state == RedState::Driving && red.test.is_named() && red.has_code;
                if red.latest_failure > change.at || is_unproven_fix {
                    red.left_after = Some(change.clone());
                }
            }
            if red.is_of_new_test() && red.has_code {
                red.state = RedState::Spent;
            }
        }
    }

    /// Only a named test that failed before any code, and still awaits its code, drives the next unit of work.
    pub fn end_unit(&mut self) {
        self.0.retain(|red| red.state != RedState::Hidden);
        for red in &mut self.0 {
            let awaits_code = red.test.is_named() && !red.has_code && !red.failed_after_code;
            if red.is_of_new_test() && !awaits_code {
                red.state = RedState::Spent;
            }
        }
    }

    /// The tests that were left failing, oldest first.
    pub fn into_left_failing(self) -> Vec<LeftFailing> {
        let mut left = Vec::new();
        for red in self.0.into_iter().rev() {
            let is_works_doing = !matches!(red.state, RedState::Hidden | RedState::Inherited);
            if let Some(change) = red.left_after
                && is_works_doing
                && !red.may_have_ended
            {
                left.push(LeftFailing { failure: red.latest_failure, change, test_file: red.test.file });
            }
        }
        left
    }
}
