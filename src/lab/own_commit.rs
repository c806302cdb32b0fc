//! A test at the commit that wrote it. If it fails there, the code that it needs came after it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;

use super::changed_tests::TestTrial;
use super::drivers::RunLimits;
use super::experiment::{Bench, CodeVariant, Experiment};
use super::outcome::TestOutcome;
use super::{Lab, NeedingTest, PieceProof};
use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::read::code::{NewTest, commit_that_wrote};
use crate::read::reach::first_change_of_behaviour;
use crate::ui::progress::Progress;

/// For each source file, the tests that failed at a commit before the first that changed its behaviour.
pub type EarlierFailures = BTreeMap<RepoPath, Vec<NewTest>>;

impl Lab<'_> {
    pub(super) fn try_tests_at_own_commits(
        &self,
        bench: &mut Bench,
        trials: &[TestTrial],
        omissions: &mut Vec<String>,
    ) -> Result<EarlierFailures> {
        let history = self.input.history;
        let mut failures = EarlierFailures::new();
        if history.commits.len() < 2 {
            return Ok(failures);
        }
        let mut written = Vec::new();
        let tests = trials.iter().filter(|trial| trial.needs_change()).map(|trial| &trial.changed.test);
        // A hollow test needs the change only to load, so its failure says nothing of what the code does.
        for test in tests.filter(|test| !self.code.is_in_hollow_test(&test.path, test.line)) {
            written.extend(commit_that_wrote(self.input, test)?.map(|commit| (commit, test)));
        }
        let mut first_changes = Vec::new();
        for source in self.code.packages.iter().flat_map(|package| &package.changed_sources) {
            first_changes.extend(first_change_of_behaviour(self.reach, history, source).map(|commit| (source, commit)));
        }

        let _progress = Progress::start("Running tests at their own commits", None);
        let by_commit = written.into_iter().into_group_map().into_iter();
        for (commit, tests) in by_commit.sorted_by_key(|(commit, _)| history.position(*commit)) {
            let later =
                first_changes.iter().filter(|(_, it)| *it != commit && self.input.repo.is_ancestor(commit, *it));
            let later_sources = later.map(|(source, _)| *source).collect_vec();
            if later_sources.is_empty() {
                continue;
            }
            if self.budget.is_spent() {
                omissions.push("prove.budget ran out before each test was run at its own commit.".into());
                break;
            }
            let side = Arc::new(self.input.repo.snapshot(commit)?);
            let code = CodeVariant::unedited(&side);
            let outcomes = bench.run_tests(Experiment { code, tests: &tests, limits: self.usual_limits() })?;
            for (test, _) in tests.into_iter().zip(outcomes).filter(|(_, outcome)| is_failure(outcome)) {
                for &source in &later_sources {
                    failures.entry(source.clone()).or_default().push(test.clone());
                }
            }
        }
        Ok(failures)
    }

    /// The files of which one of their earlier tests needs the change. A piece may have shown that already.
    pub(super) fn files_needed_by(
        &self,
        bench: &mut Bench,
        failures: &EarlierFailures,
        pieces: &[PieceProof],
    ) -> Result<BTreeSet<RepoPath>> {
        let mut needed = BTreeSet::new();
        for (source, tests) in failures {
            let needing = pieces.iter().filter(|it| it.piece.path == *source).filter_map(|it| it.needed_by.as_ref());
            let is_known = needing.cartesian_product(tests).any(|(needing, test)| *needing == NeedingTest::from(test));
            if is_known || !self.budget.is_spent() && self.fail_without(bench, source, tests)? {
                needed.insert(source.clone());
            }
        }
        Ok(needed)
    }

    /// Whether a test fails at the head once all the pieces of one file are undone.
    fn fail_without(&self, bench: &mut Bench, source: &RepoPath, tests: &[NewTest]) -> Result<bool> {
        let tests = tests.iter().collect_vec();
        let limits = RunLimits { stops_at_first_failure: true, ..self.usual_limits() };
        for edits in &self.code.pieces.file_undone(source) {
            let code = CodeVariant { side: self.head, edits };
            if bench.run_tests(Experiment { code, tests: &tests, limits })?.contains(&TestOutcome::Failed) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_failure(outcome: &TestOutcome) -> bool {
    matches!(outcome, TestOutcome::Failed | TestOutcome::Unbuilt) || outcome.is_timed_out()
}
