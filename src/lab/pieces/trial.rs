//! Tries one piece: first with the range's own tests, and only if it survives those with the whole suites.

use itertools::Itertools;

use super::suites::SuiteTrials;
use crate::lab::changed_tests::{TestFlaw, TestTrial};
use crate::lab::drivers::RunLimits;
use crate::lab::experiment::{Bench, CodeVariant, Experiment};
use crate::lab::outcome::{RunError, TestOutcome};
use crate::lab::{Lab, NeedingTest, WhyNotTried, sides};
use crate::model::error::Result;
use crate::read::code::NewTest;
use crate::read::code::pieces::{FileTexts, Piece, ShowsOnly};

/// Files with these extensions are only read by people.
const PROSE_EXTENSIONS: [&str; 3] = [".md", ".rst", ".adoc"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PieceResult {
    Needed(Option<NeedingTest>),
    Unneeded,
    NotTried(WhyNotTried),
}

const UNBUILT: PieceResult = PieceResult::NotTried(WhyNotTried::Unbuilt);

pub struct PieceTrials<'a> {
    lab: &'a Lab<'a>,
    /// The changed tests that pass at the head. Those that need the change come first.
    tests: Vec<&'a TestTrial>,
    /// The changed tests that ask for something new, but cannot run on this machine or fail at the head.
    not_run: Vec<&'a TestTrial>,
    /// The changed tests whose failure says nothing of a piece.
    flawed: Vec<(&'a TestTrial, TestFlaw)>,
    suites: SuiteTrials<'a>,
}

impl<'a> PieceTrials<'a> {
    pub(super) fn new(lab: &'a Lab<'a>, trials: &'a [TestTrial]) -> Self {
        let passing = trials.iter().filter(|trial| trial.at_head == TestOutcome::Passed && trial.flaw.is_none());
        let not_passing = trials.iter().filter(|trial| trial.at_head != TestOutcome::Passed);
        Self {
            lab,
            tests: passing.sorted_by_key(|trial| !trial.needs_change()).collect(),
            not_run: not_passing.filter(|trial| trial.changed.asks_more && !trial.changed.is_skipped).collect(),
            flawed: trials.iter().filter_map(|trial| Some((trial, trial.flaw?))).collect(),
            suites: SuiteTrials::new(lab),
        }
    }

    pub fn own_tests(&self) -> Vec<&'a NewTest> {
        self.tests.iter().map(|trial| &trial.changed.test).collect()
    }

    pub fn try_piece(&self, bench: &mut Bench, piece: &Piece) -> Result<PieceResult> {
        let mut result = self.undo(bench, piece)?;
        // An installed package may have loaded the checkout's code, in which the piece is not undone.
        if result == PieceResult::Unneeded && bench.may_load_checkout() {
            bench.expect_undeclared_imports(true);
            result = self.undo(bench, piece)?;
        }
        let PieceResult::Needed(Some(test)) = &result else { return Ok(result) };
        Ok(match self.flawed.iter().find(|(trial, _)| NeedingTest::from(&trial.changed.test) == *test) {
            Some((_, TestFlaw::Flaky)) => PieceResult::NotTried(WhyNotTried::Flaky),
            Some((_, TestFlaw::ReadsText)) => PieceResult::NotTried(WhyNotTried::TextOnly),
            None => result,
        })
    }

    fn undo(&self, bench: &mut Bench, piece: &Piece) -> Result<PieceResult> {
        if self.lab.budget.is_spent() {
            return Ok(PieceResult::NotTried(WhyNotTried::Budget));
        }
        if let Some(test) = self.test_that_needs_the_only_change(piece) {
            return Ok(PieceResult::Needed(Some(test.into())));
        }
        // For each undoing, its spellings from the first under which the own tests build and pass.
        let mut survivors = Vec::new();
        let undoings = self.lab.code.pieces.undoings(piece);
        for undoing in &undoings {
            match first_that_builds(&undoing.spellings, |edits| self.try_own_tests(bench, piece, edits))? {
                (PieceResult::Unneeded, spellings) => survivors.push(spellings),
                (result, _) => return Ok(result),
            }
        }
        for spellings in &survivors {
            match first_that_builds(spellings, |edits| self.suites.try_suites(bench, piece, edits))? {
                (PieceResult::Unneeded, _) => {}
                (result, _) => return Ok(result),
            }
        }
        Ok(if survivors.is_empty() {
            UNBUILT
        } else if self.not_run.iter().any(|trial| self.may_run(trial, piece)) {
            PieceResult::NotTried(WhyNotTried::TestNotRun)
        } else if self.flawed.iter().any(|(trial, flaw)| *flaw == TestFlaw::Flaky && self.may_run(trial, piece)) {
            PieceResult::NotTried(WhyNotTried::Flaky)
        } else if self.suites.leave_out(bench, piece)? {
            PieceResult::NotTried(WhyNotTried::NotInBuild)
        } else if piece.shows == Some(ShowsOnly::OnSomePlatforms) {
            PieceResult::NotTried(WhyNotTried::OtherPlatform)
        } else {
            PieceResult::Unneeded
        })
    }

    fn may_run(&self, trial: &TestTrial, piece: &Piece) -> bool {
        let test = &trial.changed.test;
        test.package == piece.package || self.lab.reach.file_reaches(&test.path, &piece.path)
    }

    /// If one function is all that changes, the run without the change has undone it already.
    fn test_that_needs_the_only_change(&self, piece: &Piece) -> Option<&NewTest> {
        if piece.holder.is_some() || !self.lab.code.pieces.is_one_change() {
            return None;
        }
        let mut changed = sides::differences(self.lab.head, &self.lab.without_change).map(|(_, path)| path);
        if !changed.all(|path| path == piece.path || PROSE_EXTENSIONS.iter().any(|end| path.ends_with(end))) {
            return None;
        }
        let failed = self.tests.iter().find(|trial| trial.on_old_code == TestOutcome::Failed)?;
        Some(&failed.changed.test)
    }

    fn try_own_tests(&self, bench: &mut Bench, piece: &Piece, edits: &FileTexts) -> Result<PieceResult> {
        let lab = self.lab;
        let mut trials = self.tests.clone();
        trials.retain(|trial| self.may_run(trial, piece));
        let tests = trials.iter().map(|trial| &trial.changed.test).collect_vec();
        let limits = RunLimits { stops_at_first_failure: true, ..lab.usual_limits() };
        let experiment = Experiment { code: CodeVariant { side: lab.head, edits }, tests: &tests, limits };
        let _beside_others = self.suites.share_the_machine();
        let outcomes = bench.run_tests(experiment)?;

        if let Some(first) = outcomes.iter().position(|outcome| shows_need(piece, outcome)) {
            // A test that also fails without the whole change has confirmed this failure already.
            let is_confirmed = trials[first].needs_change() || shows_need(piece, &bench.run_tests(experiment)?[first]);
            let needed = PieceResult::Needed(Some(tests[first].into()));
            return Ok(if is_confirmed { needed } else { PieceResult::NotTried(WhyNotTried::Flaky) });
        }
        if outcomes.iter().any(TestOutcome::is_timed_out) && lab.first_run.is_some_and(|it| lab.budget.shows_hang(it)) {
            return Ok(PieceResult::Needed(tests.into_iter().exactly_one().ok().map(Into::into)));
        }
        Ok(match TestOutcome::of_cases(outcomes) {
            Some(TestOutcome::Unbuilt | TestOutcome::Error(RunError::SetupFailed)) => UNBUILT,
            Some(TestOutcome::Error(_)) => PieceResult::NotTried(WhyNotTried::NoSuite),
            _ => PieceResult::Unneeded,
        })
    }
}

/// Whether a test with this outcome has failed for want of a piece.
pub fn shows_need(piece: &Piece, outcome: &TestOutcome) -> bool {
    *outcome == TestOutcome::Failed || *outcome == TestOutcome::Unbuilt && piece.is_needed_if_loading_fails()
}

/// The result of the first spelling that builds, and the spellings from that one on.
fn first_that_builds(
    spellings: &[FileTexts],
    mut attempt: impl FnMut(&FileTexts) -> Result<PieceResult>,
) -> Result<(PieceResult, &[FileTexts])> {
    for (place, edits) in spellings.iter().enumerate() {
        let result = attempt(edits)?;
        if result != UNBUILT {
            return Ok((result, &spellings[place..]));
        }
    }
    Ok((UNBUILT, &[]))
}
