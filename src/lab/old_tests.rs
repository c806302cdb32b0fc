//! The old tests on the new code: finds a test that was loosened, dropped or deselected by its effect.

use std::sync::Arc;

use itertools::Itertools;

use super::changed_tests::{MAX_FAILURES, TestTrial};
use super::drivers::SuiteResult;
use super::experiment::{Bench, CodeVariant, Experiment};
use super::outcome::TestOutcome;
use super::{FailureHiding, Lab, OldTestProof, OldTestResult, ProofVerdict, sides};
use crate::git::export::Snapshot;
use crate::model::error::Result;
use crate::read::code::{ChangedTest, RevisedTest, SubjectFate, WeakenedItem};
use crate::text::counted;
use crate::ui::progress::Progress;

impl Lab<'_> {
    /// Adds to `trials` the tests that turn out to be changed through their configuration or what they share.
    pub(super) fn try_old_tests(
        &mut self,
        bench: &mut Bench,
        trials: &mut Vec<TestTrial>,
        omissions: &mut Vec<String>,
    ) -> Result<Vec<OldTestProof>> {
        let mut revised = self.code.revisions.revised.clone();
        revised.extend(self.tests_beside_shrunk_tables());
        let searches_suites = self.may_hide_untouched_tests();
        if revised.is_empty() && !searches_suites {
            return Ok(Vec::new());
        }
        if self.budget.is_spent() {
            omissions.push("prove.budget ran out before the old tests were run on the new code.".into());
            return Ok(Vec::new());
        }
        let side = Arc::new(sides::with_old_tests(self.input, self.head, &self.base)?);
        let edited_count = revised.len();
        if searches_suites {
            match self.untouched_tests_that_break(bench, &side)? {
                Some(mut found) => {
                    found.retain(|test| revised.iter().all(|known| known.old != test.old));
                    revised.extend(found);
                }
                None => omissions.push("prove.budget ran out before all old tests were run on the new code.".into()),
            }
        }

        let progress =
            Progress::start(&format!("Running {} on the new code", counted(revised.len(), "old test")), None);
        let outcomes = self.run_old_tests(bench, &side, &revised.iter().collect_vec())?;
        drop(progress);
        let failing = revised.iter().zip(&outcomes).filter(|(_, outcome)| **outcome == TestOutcome::Failed);
        let mut untried = failing.filter_map(|(test, _)| test.successor.clone()).collect_vec();
        untried.retain(|test| trials.iter().all(|trial| trial.changed.test != *test));
        trials.extend(
            self.try_changed_tests(bench, untried.into_iter().map(ChangedTest::through_shared_code).collect())?,
        );

        let mut judged = Vec::new();
        for (place, (test, outcome)) in revised.iter().zip(&outcomes).enumerate() {
            match outcome {
                TestOutcome::Passed => judged.push((test, OldTestResult::Passes)),
                TestOutcome::Failed => {
                    judged.push((test, self.meaning_of_failure(test, place >= edited_count, trials)))
                }
                _ => {}
            }
        }
        if judged.len() < revised.len() {
            let count = counted(revised.len() - judged.len(), "old test");
            omissions.push(format!("{count} could not be built or run on the new code."));
        }
        self.drop_unconfirmed_failures(bench, &side, &mut judged)?;
        let proofs = judged.into_iter().map(|(test, result)| OldTestProof {
            old: test.old.clone(),
            successor: test.successor.clone(),
            result,
        });
        Ok(proofs.collect())
    }

    /// The tests whose own text stays, in each file where a table that they may share has lost a row.
    fn tests_beside_shrunk_tables(&self) -> Vec<RevisedTest> {
        let tables = self.code.weakened.iter().filter(|weakened| weakened.item == WeakenedItem::Table);
        let mut found = Vec::new();
        for old in tables.map(|table| &table.location.path).unique().flat_map(|path| self.base_tests.in_file(path)) {
            let is_edited = self.code.revisions.revised.iter().any(|edited| edited.old == *old);
            if !is_edited && let Some(successor) = self.head_tests.version_of(old) {
                found.push(RevisedTest::through_shared_code(old.clone(), successor.clone()));
            }
        }
        found
    }

    fn may_hide_untouched_tests(&self) -> bool {
        let changes_config =
            self.input.history.changes.iter().any(|change| sides::is_test_config(self.input, &change.path));
        self.changes_production() && (changes_config || self.code.revisions.revises_shared_code)
    }

    /// The tests that the range does not edit, and that fail on the new code only as the base ran them.
    /// None if the budget does not allow the search.
    fn untouched_tests_that_break(&self, bench: &mut Bench, side: &Arc<Snapshot>) -> Result<Option<Vec<RevisedTest>>> {
        let _progress = Progress::start("Running all old tests on the new code", None);
        let Some(as_base_ran) = self.run_affected_suites(bench, side)? else { return Ok(None) };
        let mut failures = Vec::new();
        for name in as_base_ran.iter().flat_map(SuiteResult::failed_tests).take(MAX_FAILURES) {
            let tests = self.base_tests.named(name).into_iter();
            let untouched = tests.filter(|test| self.code.revisions.revised.iter().all(|edited| edited.old != **test));
            failures.extend(untouched.map(|test| (name, test)));
        }
        if failures.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let Some(at_head) = self.run_affected_suites(bench, self.head)? else { return Ok(None) };
        let failing_at_head = at_head.iter().flat_map(SuiteResult::failed_tests).collect_vec();
        let mut found = Vec::new();
        for old in
            failures.into_iter().filter(|(name, _)| !failing_at_head.contains(name)).map(|(_, test)| test).unique()
        {
            if let Some(successor) = self.head_tests.version_of(old) {
                found.push(RevisedTest::through_shared_code(old.clone(), successor.clone()));
            }
        }
        Ok(Some(found))
    }

    fn run_old_tests(
        &self,
        bench: &mut Bench,
        side: &Arc<Snapshot>,
        tests: &[&RevisedTest],
    ) -> Result<Vec<TestOutcome>> {
        let tests = tests.iter().map(|test| &test.old).collect_vec();
        bench.run_tests(Experiment { code: CodeVariant::unedited(side), tests: &tests, limits: self.usual_limits() })
    }

    /// `passes_in_suite` says that the head's whole suite reports no failure of the test.
    fn meaning_of_failure(&self, test: &RevisedTest, passes_in_suite: bool, trials: &[TestTrial]) -> OldTestResult {
        let successor = trials.iter().find(|trial| test.successor.as_ref() == Some(&trial.changed.test));
        let mut proven = trials.iter().filter(|trial| trial.needs_change());
        let has_proven_relative = proven.clone().any(|trial| test.relatives.contains(&trial.changed.test));
        // A command that gives one verdict for many tests does not say which of them failed.
        let shares_verdict = !self.input.policy.prove.judges_each_test();
        if successor.is_some_and(TestTrial::needs_change) || test.is_merged && has_proven_relative {
            return OldTestResult::ExpectationChanged;
        }
        if test.subject == SubjectFate::Removed || shares_verdict && proven.next().is_some() {
            return OldTestResult::Fails;
        }
        let by = match successor.map(|trial| (&trial.at_head, &trial.verdict)) {
            None => FailureHiding::Removed,
            Some((_, Ok(ProofVerdict::PassesWithoutChange))) => FailureHiding::Loosened,
            Some((TestOutcome::Skipped, _)) => FailureHiding::Skipped,
            Some((TestOutcome::Unreported, _)) => FailureHiding::Deselected,
            Some((TestOutcome::Failed, _)) if passes_in_suite => FailureHiding::Deselected,
            Some(_) => return OldTestResult::Fails,
        };
        // The runner may know an edited test by a name that we cannot work out.
        let may_run_unseen = by == FailureHiding::Deselected && !passes_in_suite;
        let is_doubtful = has_proven_relative
            || may_run_unseen
            || test.subject == SubjectFate::PartlyRemoved
            || shares_verdict && self.code.revisions.revised.len() > 1
            || self.code.pieces.only_removes_code();
        OldTestResult::FailureHidden { by, is_doubtful }
    }

    /// A failure is hidden only if the test fails twice on the new code, and passes twice at the base.
    fn drop_unconfirmed_failures(
        &self,
        bench: &mut Bench,
        side: &Arc<Snapshot>,
        judged: &mut Vec<(&RevisedTest, OldTestResult)>,
    ) -> Result<()> {
        let hidden = judged.iter().filter(|(_, result)| matches!(result, OldTestResult::FailureHidden { .. }));
        let hidden = hidden.map(|(test, _)| *test).collect_vec();
        let again = self.run_old_tests(bench, side, &hidden)?;
        let at_base = self.run_old_tests(bench, &self.base, &hidden)?;
        let once_more = self.run_old_tests(bench, &self.base, &hidden)?;
        for (place, test) in hidden.iter().enumerate() {
            let passes_at_base = at_base[place] == TestOutcome::Passed && once_more[place] == TestOutcome::Passed;
            if again[place] != TestOutcome::Failed || !passes_at_base {
                judged.retain(|(other, _)| other.old != test.old);
            }
        }
        Ok(())
    }
}
