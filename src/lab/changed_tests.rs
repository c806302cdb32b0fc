//! The new and edited tests, with and without the change.

use std::sync::Arc;
use std::time::Instant;

use itertools::{Itertools, izip};
use strum::Display;

use super::drivers::{RunLimits, SuiteResult};
use super::experiment::{Bench, CodeVariant, Experiment};
use super::outcome::{RunError, TestOutcome};
use super::{Lab, OldTestProof, OldTestResult, OldVersion, ProofVerdict, TestProof, sides};
use crate::git::export::Snapshot;
use crate::model::error::Result;
use crate::read::code::pieces::{FileTexts, Gutting};
use crate::read::code::{ChangedTest, NewTest};
use crate::text::counted;
use crate::ui::progress::Progress;

/// Of the failures of a whole suite, so many are looked into.
pub(super) const MAX_FAILURES: usize = 200;

pub struct TestTrial {
    pub changed: ChangedTest,
    pub at_head: TestOutcome,
    /// What it does on the base's code, to which nothing is added.
    pub on_old_code: TestOutcome,
    /// The verdict, or why there is none.
    pub verdict: Result<ProofVerdict, String>,
    /// How the new functions were gutted when it failed, if that is what proves it.
    pub failed_on_gutted_code: Option<Gutting>,
    pub flaw: Option<TestFlaw>,
}

/// Why a test's failure does not show that it needs what some code does.
#[derive(Clone, Copy, PartialEq, Eq, Display)]
pub enum TestFlaw {
    #[strum(to_string = "both fails and passes without the change")]
    Flaky,
    #[strum(to_string = "may need only the source's text, and not what the change does")]
    ReadsText,
}

impl TestTrial {
    pub fn doubt(&mut self, flaw: TestFlaw) {
        self.flaw = Some(flaw);
        self.verdict = Ok(ProofVerdict::Inconclusive);
    }

    fn note_failure_on(&mut self, gutting: Gutting) {
        self.failed_on_gutted_code = Some(gutting);
        self.verdict = Ok(ProofVerdict::Proven);
    }

    pub fn needs_change(&self) -> bool {
        self.verdict.as_ref().is_ok_and(|verdict| verdict.needs_change())
    }

    pub fn proof(&self, old_tests: &[OldTestProof]) -> TestProof {
        let old = old_tests.iter().find(|old| old.successor.as_ref() == Some(&self.changed.test));
        let NewTest { name, scope, path, line, package } = self.changed.test.clone();
        TestProof {
            test: name,
            scope,
            path,
            line,
            package,
            verdict: self.verdict.clone().unwrap_or(ProofVerdict::NotRun),
            old_version: old.map(|old| match old.result {
                OldTestResult::Passes => OldVersion::Passes,
                _ => OldVersion::Fails,
            }),
            is_new: self.changed.is_new,
            asks_more: self.changed.asks_more,
        }
    }
}

impl Lab<'_> {
    pub(super) fn try_changed_tests(&mut self, bench: &mut Bench, changed: Vec<ChangedTest>) -> Result<Vec<TestTrial>> {
        if changed.is_empty() {
            return Ok(Vec::new());
        }
        let progress = Progress::start(&format!("Running {} at the head", counted(changed.len(), "test")), None);
        let tests = changed.iter().map(|changed| &changed.test).collect_vec();
        let started = Instant::now();
        let code = CodeVariant::unedited(self.head);
        let outcomes = bench.run_tests(Experiment { code, tests: &tests, limits: self.budget.unlimited() })?;
        self.first_run = self.first_run.max(Some(started.elapsed()));
        drop(progress);

        let mut trials = Vec::new();
        for (changed, at_head) in changed.into_iter().zip(outcomes) {
            let verdict = Err(cause(&changed.test, &at_head, "at the head"));
            trials.push(TestTrial {
                changed,
                at_head,
                on_old_code: TestOutcome::Unreported,
                verdict,
                failed_on_gutted_code: None,
                flaw: None,
            });
        }
        let mut passing = trials.iter_mut().filter(|trial| trial.at_head == TestOutcome::Passed).collect_vec();
        let _progress =
            Progress::start(&format!("Running {} without the change", counted(passing.len(), "test")), None);
        self.try_on_old_code(bench, &mut passing)?;
        self.try_apart_from_checkout(bench, &mut passing)?;
        passing.retain(|trial| trial.flaw.is_none() && self.may_only_need_new_names(trial));
        self.try_on_gutted_code(bench, passing)?;
        Ok(trials)
    }

    fn try_on_old_code(&self, bench: &mut Bench, trials: &mut [&mut TestTrial]) -> Result<()> {
        let trials = trials.iter_mut().map(|trial| &mut **trial);
        let results = if self.without_change == *self.head {
            trials.map(|trial| (trial, TestOutcome::Passed)).collect()
        } else {
            self.run_and_confirm(bench, &self.without_change, trials.collect())?
        };
        for (trial, outcome) in results {
            trial.verdict = verdict(&trial.changed.test, &outcome);
            trial.on_old_code = outcome;
        }
        Ok(())
    }

    /// A test may have passed on the old code because an installed package loaded the checkout's code for it.
    fn try_apart_from_checkout(&self, bench: &mut Bench, trials: &mut [&mut TestTrial]) -> Result<()> {
        let trials = trials.iter_mut().map(|trial| &mut **trial);
        let mut passed = trials.filter(|trial| trial.on_old_code == TestOutcome::Passed).collect_vec();
        if passed.is_empty() || !bench.may_load_checkout() {
            return Ok(());
        }
        bench.expect_undeclared_imports(true);
        self.try_on_old_code(bench, &mut passed)?;
        if passed.iter().all(|trial| trial.on_old_code == TestOutcome::Passed) {
            bench.expect_undeclared_imports(false);
        }
        Ok(())
    }

    /// Runs tests that pass at the head, and once more if an outcome may earn a proof or draw an error.
    /// A test whose outcome varies is marked as flaky, and is not returned.
    fn run_and_confirm<'t>(
        &self,
        bench: &mut Bench,
        side: &Arc<Snapshot>,
        trials: Vec<&'t mut TestTrial>,
    ) -> Result<Vec<(&'t mut TestTrial, TestOutcome)>> {
        let tests = trials.iter().map(|trial| &trial.changed.test).collect_vec();
        let first = self.run_counting_hangs(bench, side, &tests)?;
        let has_idle_test =
            izip!(&trials, &first).any(|(trial, it)| trial.changed.asks_more && *it == TestOutcome::Passed);
        let may_draw_error = has_idle_test && self.changes_production();
        if !may_draw_error && !first.contains(&TestOutcome::Failed) {
            return Ok(izip!(trials, first).collect());
        }
        let second = self.run_counting_hangs(bench, side, &tests)?;
        let mut is_flaky = izip!(&first, &second).map(|(first, second)| disagree(first, second)).collect_vec();
        if is_flaky.contains(&true) {
            // The second run may have met what the first one wrote. If so, the same happens again in a clean folder.
            bench.start_afresh();
            let third = self.run_counting_hangs(bench, side, &tests)?;
            let fourth = self.run_counting_hangs(bench, side, &tests)?;
            let pairs = izip!(&first, &third, &second, &fourth);
            is_flaky = pairs
                .map(|(first, third, second, fourth)| disagree(first, third) || disagree(second, fourth))
                .collect();
        }
        let mut steady = Vec::new();
        for (trial, outcome, is_flaky) in izip!(trials, first, is_flaky) {
            if is_flaky {
                trial.doubt(TestFlaw::Flaky);
            } else {
                steady.push((trial, outcome));
            }
        }
        Ok(steady)
    }

    /// Whether a test may have failed on the old code only because a new function is not there.
    fn may_only_need_new_names(&self, trial: &TestTrial) -> bool {
        match trial.on_old_code {
            TestOutcome::Passed | TestOutcome::Error(RunError::TimedOut { .. }) => false,
            TestOutcome::Failed => {
                self.code.pieces.new_function_names().iter().any(|name| trial.changed.mentions(name))
            }
            _ => !self.code.pieces.new_function_names().is_empty(),
        }
    }

    /// A test keeps the verdict that it has if it does not build on the gutted code either.
    fn try_on_gutted_code(&self, bench: &mut Bench, trials: Vec<&mut TestTrial>) -> Result<()> {
        let mut gutted = GuttedRuns { lab: self, done: Vec::new() };
        let mut unbuilt = Vec::new();
        let mut passing = Vec::new();
        for (trial, outcome) in gutted.run(bench, Gutting::Default, trials)? {
            match outcome {
                TestOutcome::Failed => trial.note_failure_on(Gutting::Default),
                TestOutcome::Passed => passing.push(trial),
                _ => unbuilt.push(trial),
            }
        }
        // The default may be the very value that a test expects.
        for (trial, outcome) in gutted.run(bench, Gutting::OtherValue, passing)? {
            match outcome {
                TestOutcome::Unbuilt => unbuilt.push(trial),
                TestOutcome::Failed => trial.note_failure_on(Gutting::OtherValue),
                _ => self.note_pass_on_gutted_code(trial),
            }
        }
        for (trial, outcome) in gutted.run(bench, Gutting::Failure, unbuilt)? {
            match outcome {
                TestOutcome::Failed => trial.note_failure_on(Gutting::Failure),
                TestOutcome::Passed => self.note_pass_on_gutted_code(trial),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn with_gutted_functions(&self, gutted: FileTexts) -> Snapshot {
        sides::with_gutted_functions(&self.without_change, self.head, &self.base, gutted)
    }

    /// A test of a new constant passes on the gutted code, and still needs the change.
    fn note_pass_on_gutted_code(&self, trial: &mut TestTrial) {
        if !self.code.pieces.names_left_whole().iter().any(|name| trial.changed.mentions(name)) {
            trial.verdict = Ok(ProofVerdict::PassesWithoutChange);
        }
    }

    /// Runs tests that pass at the head. One that hangs has failed.
    fn run_counting_hangs(
        &self,
        bench: &mut Bench,
        side: &Arc<Snapshot>,
        tests: &[&NewTest],
    ) -> Result<Vec<TestOutcome>> {
        let code = CodeVariant::unedited(side);
        let mut outcomes = bench.run_tests(Experiment { code, tests, limits: self.usual_limits() })?;
        if !self.first_run.is_some_and(|usual| self.budget.shows_hang(usual)) {
            return Ok(outcomes);
        }
        let stopped = outcomes.iter().positions(TestOutcome::is_timed_out).collect_vec();
        for &place in &stopped {
            outcomes[place] = match stopped.len() {
                1 => TestOutcome::Failed,
                _ => self.run_counting_hangs(bench, side, &[tests[place]])?.remove(0),
            };
        }
        Ok(outcomes)
    }

    /// For a run of tests like those that the range changes.
    pub(super) fn usual_limits(&self) -> RunLimits {
        self.first_run.map_or(self.budget.unlimited(), |usual| self.budget.until_hang(usual))
    }

    /// A new row in a shared table, a fixture or a snapshot changes a test whose own text stays. Where a package has no
    /// other test that needs the change, this looks for such tests: they fail without the change.
    pub(super) fn find_tests_of_shared_code(
        &mut self,
        bench: &mut Bench,
        trials: &mut Vec<TestTrial>,
        omissions: &mut Vec<String>,
    ) -> Result<()> {
        let proven =
            trials.iter().filter(|trial| trial.needs_change()).map(|trial| &trial.changed.test.package).collect_vec();
        let mut changed_packages = self.code.packages.iter().filter(|package| !package.changed_sources.is_empty());
        if !self.code.revisions.changes_shared_code || changed_packages.all(|package| proven.contains(&&package.folder))
        {
            return Ok(());
        }
        let _progress = Progress::start("Running all tests without the change", None);
        let Some(results) = self.run_affected_suites(bench, &self.without_change)? else {
            omissions.push("prove.budget ran out before the tests of changed helpers and data were found.".into());
            return Ok(());
        };
        let names = results.iter().flat_map(SuiteResult::failed_tests).take(MAX_FAILURES);
        let mut found = names.flat_map(|name| self.head_tests.perhaps_named(name)).cloned().collect_vec();
        found.retain(|test| trials.iter().all(|trial| trial.changed.test != *test));
        let found = self.without_those_failing_at_base(bench, found.iter().unique().collect())?;
        let found = found.into_iter().map(ChangedTest::through_shared_code).collect();
        let mut found = self.try_changed_tests(bench, found)?;
        self.find_tests_of_text(bench, &mut found)?;
        trials.extend(found.into_iter().filter(|trial| trial.needs_change() || trial.flaw.is_some()));
        Ok(())
    }

    /// A test that fails at the base too is none that the range has changed.
    fn without_those_failing_at_base(&self, bench: &mut Bench, tests: Vec<&NewTest>) -> Result<Vec<NewTest>> {
        let code = CodeVariant::unedited(&self.base);
        let outcomes = bench.run_tests(Experiment { code, tests: &tests, limits: self.usual_limits() })?;
        let passing = tests.into_iter().zip(outcomes).filter(|(_, outcome)| *outcome <= TestOutcome::Passed);
        Ok(passing.map(|(test, _)| test.clone()).collect())
    }

    /// Runs all the tests that may run the changed code. None if that takes over half of what is left of the budget.
    pub(super) fn run_affected_suites(
        &self,
        bench: &mut Bench,
        side: &Arc<Snapshot>,
    ) -> Result<Option<Vec<SuiteResult>>> {
        let code = CodeVariant::unedited(side);
        let deadline = Instant::now() + self.budget.left() / 2;
        if self.budget.is_spent() {
            return Ok(None);
        }
        let mut results = Vec::new();
        for suite in bench.suites_of(code, &self.files_of_affected_suites())?.unwrap_or_default() {
            let result = bench.run_suite(code, &suite, self.budget.ending_at(deadline).rest())?;
            if result.outcome().is_timed_out() {
                return Ok(None);
            }
            results.push(result);
        }
        Ok(Some(results))
    }
}

/// Runs tests on gutted code. Two ways of gutting may give the same code, which is not run twice.
struct GuttedRuns<'a> {
    lab: &'a Lab<'a>,
    done: Vec<FileTexts>,
}

impl GuttedRuns<'_> {
    /// A test is `Unreported` if the code has been run already.
    fn run<'t>(
        &mut self,
        bench: &mut Bench,
        gutting: Gutting,
        trials: Vec<&'t mut TestTrial>,
    ) -> Result<Vec<(&'t mut TestTrial, TestOutcome)>> {
        if trials.is_empty() {
            return Ok(Vec::new());
        }
        let lab = self.lab;
        let texts = lab.code.pieces.with_new_functions_gutted(gutting);
        if self.done.contains(&texts) {
            return Ok(trials.into_iter().map(|trial| (trial, TestOutcome::Unreported)).collect());
        }
        self.done.push(texts.clone());
        let side = Arc::new(lab.with_gutted_functions(texts));
        lab.run_and_confirm(bench, &side, trials)
    }
}

/// Whether a test passed in one run and failed in the other.
fn disagree(one: &TestOutcome, other: &TestOutcome) -> bool {
    matches!((one, other), (TestOutcome::Passed, TestOutcome::Failed) | (TestOutcome::Failed, TestOutcome::Passed))
}

/// The verdict on a test that passes at the head.
fn verdict(test: &NewTest, without_change: &TestOutcome) -> Result<ProofVerdict, String> {
    match without_change {
        TestOutcome::Failed => Ok(ProofVerdict::Proven),
        TestOutcome::Unbuilt => Ok(ProofVerdict::NeedsChangeToBuild),
        TestOutcome::Passed => Ok(ProofVerdict::PassesWithoutChange),
        // The change declares the module that holds it.
        TestOutcome::Unreported if test.path.ends_with(".rs") => Ok(ProofVerdict::NeedsChangeToBuild),
        other => Err(cause(test, other, "without the change")),
    }
}

fn cause(test: &NewTest, outcome: &TestOutcome, side: &str) -> String {
    let name = &test.name;
    match outcome {
        TestOutcome::Error(error @ RunError::NoRunner) => format!("{name} was not run: {error}"),
        TestOutcome::Error(error) => format!("{name} was not run {side}: {error}"),
        outcome => format!("{name} {outcome} {side}"),
    }
}
