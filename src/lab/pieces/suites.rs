//! Runs the whole suites around a piece that is undone.
//!
//! A suite that passes needs no more. A failure is confirmed by running the failed test alone. If that settles nothing,
//! the suite is run at the head, to learn which of its tests fail anyway and how long it takes, and then once more.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use super::trial::{PieceResult, shows_need};
use crate::lab::drivers::{RunLimits, SuiteResult, WholeSuite};
use crate::lab::experiment::{Bench, CodeVariant, Experiment};
use crate::lab::outcome::{RunError, TestOutcome};
use crate::lab::{Lab, NeedingTest, WhyNotTried};
use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::read::code::NewTest;
use crate::read::code::pieces::{FileTexts, Piece};

/// A suite whose length is not known is taken to need this long, until it has been timed at the head.
const PRESUMED_LENGTH: Duration = Duration::from_secs(10);

#[derive(Clone)]
struct SuiteAtHead {
    result: SuiteResult,
    time: Duration,
}

pub struct SuiteTrials<'a> {
    lab: &'a Lab<'a>,
    /// For each source file, itself and the test files around it.
    files: Mutex<BTreeMap<RepoPath, Vec<RepoPath>>>,
    at_head: Mutex<BTreeMap<WholeSuite, SuiteAtHead>>,
    /// A failure counts only if it comes while no other bench runs tests, which might hold a port or a file.
    machine: RwLock<()>,
}

impl<'a> SuiteTrials<'a> {
    pub(super) fn new(lab: &'a Lab<'a>) -> Self {
        Self { lab, files: Mutex::default(), at_head: Mutex::default(), machine: RwLock::default() }
    }

    pub fn share_the_machine(&self) -> RwLockReadGuard<'_, ()> {
        self.machine.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn try_suites(&self, bench: &mut Bench, piece: &Piece, edits: &FileTexts) -> Result<PieceResult> {
        let code = CodeVariant { side: self.lab.head, edits };
        let Some(suites) = bench.suites_of(code, &self.files_around(&piece.path))? else {
            return Ok(PieceResult::NotTried(WhyNotTried::Unbuilt));
        };
        let mut has_passing_suite = false;
        let mut doubt = None;
        for suite in &suites {
            match self.try_suite(bench, piece, code, suite)? {
                Some(PieceResult::Unneeded) => has_passing_suite = true,
                Some(PieceResult::NotTried(why)) => doubt = doubt.or(Some(why)),
                Some(needed) => return Ok(needed),
                None => {}
            }
        }
        Ok(match doubt {
            Some(why) => PieceResult::NotTried(why),
            None if has_passing_suite => PieceResult::Unneeded,
            None => PieceResult::NotTried(WhyNotTried::NoSuite),
        })
    }

    /// Whether the suites are built without a piece, as they are if it is for another platform. Its tests may be too.
    pub fn leave_out(&self, bench: &mut Bench, piece: &Piece) -> Result<bool> {
        let Some(edits) = self.lab.code.pieces.made_unbuildable(piece) else { return Ok(false) };
        // A user's command need not build anything.
        if self.lab.input.policy.prove.command.is_some() {
            return Ok(false);
        }
        let code = CodeVariant { side: self.lab.head, edits: &edits };
        let Some(suites) = bench.suites_of(code, &self.files_around(&piece.path))? else { return Ok(false) };
        for suite in &suites {
            let known = self.known_at_head(suite);
            let result = bench.run_suite(code, suite, self.limits(known.as_ref()))?;
            let outcome = known.map_or(result.outcome(), |known| result.outcome_since(&known.result));
            if outcome > TestOutcome::Passed {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn files_around(&self, source: &RepoPath) -> Vec<RepoPath> {
        let mut known = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let files = known
            .entry(source.clone())
            .or_insert_with(|| [source.clone()].into_iter().chain(self.lab.reach.test_files_around(source)).collect());
        files.clone()
    }

    /// None if the suite has no tests.
    fn try_suite(
        &self,
        bench: &mut Bench,
        piece: &Piece,
        code: CodeVariant,
        suite: &WholeSuite,
    ) -> Result<Option<PieceResult>> {
        let budget = self.lab.budget;
        if budget.is_spent() {
            return Ok(Some(PieceResult::NotTried(WhyNotTried::Budget)));
        }
        let known = self.known_at_head(suite);
        let first = {
            let _beside_others = self.share_the_machine();
            bench.run_suite(code, suite, self.limits(known.as_ref()))?
        };
        let outcome = known.as_ref().map_or(first.outcome(), |known| first.outcome_since(&known.result));
        match outcome {
            TestOutcome::Passed => return Ok(Some(PieceResult::Unneeded)),
            TestOutcome::Unreported | TestOutcome::Skipped if first.outcome() == outcome => return Ok(None),
            _ if budget.is_spent() => return Ok(Some(PieceResult::NotTried(WhyNotTried::Budget))),
            _ => {}
        }
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(test) = self.failed_test(&first, known.as_ref())
            && self.fails_only_on(bench, code, test)?
        {
            return Ok(Some(PieceResult::Needed(Some(test.into()))));
        }
        let at_head = self.at_head(bench, suite)?;
        self.confirm(bench, piece, code, suite, &first, &at_head).map(Some)
    }

    /// Whether a test, run alone, fails on this code and passes at the head. That spares two runs of its suite.
    fn fails_only_on(&self, bench: &mut Bench, code: CodeVariant, test: &NewTest) -> Result<bool> {
        let experiment = Experiment { code, tests: &[test], limits: self.limits(None) };
        if bench.run_tests(experiment)? != [TestOutcome::Failed] {
            return Ok(false);
        }
        let at_head = Experiment { code: CodeVariant::unedited(self.lab.head), ..experiment };
        Ok(bench.run_tests(at_head)? == [TestOutcome::Passed])
    }

    fn confirm(
        &self,
        bench: &mut Bench,
        piece: &Piece,
        code: CodeVariant,
        suite: &WholeSuite,
        first: &SuiteResult,
        at_head: &SuiteAtHead,
    ) -> Result<PieceResult> {
        let budget = self.lab.budget;
        let first_outcome = first.outcome_since(&at_head.result);
        let had_new_failure = shows_need(piece, &first_outcome);
        match (at_head.result.outcome(), first_outcome) {
            (TestOutcome::Error(_), _) if budget.is_spent() => return Ok(PieceResult::NotTried(WhyNotTried::Budget)),
            (TestOutcome::Error(_), _) => return Ok(PieceResult::NotTried(WhyNotTried::NoSuite)),
            (_, TestOutcome::Unbuilt) if !had_new_failure => return Ok(PieceResult::NotTried(WhyNotTried::Unbuilt)),
            _ => {}
        }
        let second = bench.run_suite(code, suite, self.limits(Some(at_head)))?;
        Ok(match second.outcome_since(&at_head.result) {
            TestOutcome::Passed if had_new_failure => PieceResult::NotTried(WhyNotTried::Flaky),
            TestOutcome::Passed => PieceResult::Unneeded,
            outcome if had_new_failure && shows_need(piece, &outcome) => {
                PieceResult::Needed(self.failed_test(&second, Some(at_head)).map(NeedingTest::from))
            }
            // The first run stopped at a test that fails anyway, so this failure has come only once.
            outcome if shows_need(piece, &outcome) => self.confirm(bench, piece, code, suite, &second, at_head)?,
            TestOutcome::Unbuilt => PieceResult::NotTried(WhyNotTried::Unbuilt),
            TestOutcome::Error(RunError::TimedOut { .. }) if budget.is_spent() => {
                PieceResult::NotTried(WhyNotTried::Budget)
            }
            TestOutcome::Error(RunError::TimedOut { .. }) if budget.shows_hang(at_head.time) => {
                PieceResult::Needed(None)
            }
            _ => PieceResult::NotTried(WhyNotTried::NoSuite),
        })
    }

    fn limits(&self, at_head: Option<&SuiteAtHead>) -> RunLimits {
        let budget = self.lab.budget;
        let usual = at_head.map_or(PRESUMED_LENGTH.max(self.lab.first_run.unwrap_or_default()), |known| known.time);
        RunLimits {
            time: budget.until_hang(usual).time.min(budget.left()),
            stops_at_first_failure: at_head.is_none_or(|known| known.result.outcome() == TestOutcome::Passed),
        }
    }

    fn known_at_head(&self, suite: &WholeSuite) -> Option<SuiteAtHead> {
        self.at_head.lock().unwrap_or_else(PoisonError::into_inner).get(suite).cloned()
    }

    fn at_head(&self, bench: &mut Bench, suite: &WholeSuite) -> Result<SuiteAtHead> {
        if let Some(known) = self.known_at_head(suite) {
            return Ok(known);
        }
        let started = Instant::now();
        let result = bench.run_suite(CodeVariant::unedited(self.lab.head), suite, self.lab.budget.rest())?;
        let run = SuiteAtHead { result, time: started.elapsed() };
        self.at_head.lock().unwrap_or_else(PoisonError::into_inner).insert(suite.clone(), run.clone());
        Ok(run)
    }

    /// The first test that has failed, and is not known to fail at the head. A runner's name for a test may hold any
    /// text, so only a test that the repository has is given.
    fn failed_test(&self, result: &SuiteResult, at_head: Option<&SuiteAtHead>) -> Option<&NewTest> {
        let fails_anyway = |name: &str| at_head.is_some_and(|known| known.result.failed_tests().any(|old| old == name));
        let name = result.failed_tests().find(|name| !fails_anyway(name))?;
        self.lab.head_tests.named(name).first().copied()
    }
}
