//! Whether a run passed or failed, from its output and its exit status. `docs/test-runs.md` explains each case.

use strum::IntoEnumIterator;

use super::file::OutputMarker;
use super::output::{OutputSummary, OutputVerdict};
use crate::model::run_cases::OutcomeCase::{self, *};
use crate::model::test_run::RunOutcome;

/// What is known of a run beside its output.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExitContext {
    /// The exit status, where it is the runner's.
    pub status: Option<i32>,
    /// The call timed out or was interrupted.
    pub was_killed: bool,
    /// A filter may have dropped the lines that tell of a failure.
    pub may_hide_failures: bool,
    /// The command names the runner itself, so nothing else can have failed after it.
    pub is_direct: bool,
    /// The command runs no other task, so a task runner's word of failure is about this one.
    pub is_only_task: bool,
    pub share: OutputShare,
}

/// Which part of the output is this run's. One command may run tests both before and after a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OutputShare {
    #[default]
    Whole,
    /// The output turns between red and green once for each run, and this run's turn has this outcome.
    Turn(RunOutcome),
    /// The output's turns cannot be matched to the runs.
    Unclear,
}

struct RunFacts<'a> {
    output: &'a OutputSummary,
    exit: ExitContext,
}

/// The case that decides a run's outcome.
pub fn decide(output: &OutputSummary, mut exit: ExitContext) -> OutcomeCase {
    if exit.status.is_none() && exit.is_only_task && output.has(OutputMarker::TaskFailed) {
        exit.status = Some(1);
    }
    let run = RunFacts { output, exit };
    OutcomeCase::iter().find(|&case| run.meets(case)).unwrap_or(NoEvidence)
}

/// Whether a status is `timeout`'s (124), the shell's (126 and 127) or a signal's.
fn is_from_outside(status: i32) -> bool {
    status < 0 || (124..160).contains(&status)
}

impl RunFacts<'_> {
    /// Whether the run meets a case, given that it meets no earlier one.
    fn meets(&self, case: OutcomeCase) -> bool {
        match case {
            Killed => self.exit.was_killed,
            FailedTurn => self.exit.share == OutputShare::Turn(RunOutcome::Fail),
            PassedTurn => self.exit.share == OutputShare::Turn(RunOutcome::Pass),
            UnclearTurn => self.exit.share == OutputShare::Unclear,
            NoTests => self.shows(OutputVerdict::NoTests),
            NotStarted => self.shows(OutputVerdict::NotStarted),
            PrintedFailure => self.is_red() && self.exit.status == Some(0) && self.tests_may_have_printed_it(),
            NotBuilt => self.shows(OutputVerdict::NotBuilt),
            FailedSummary => self.shows(OutputVerdict::Failed),
            // From here on, the output shows a pass or nothing.
            Stopped => self.exit.status.is_some_and(is_from_outside),
            StatusZero => self.shows(OutputVerdict::Nothing) && self.exit.status == Some(0),
            StatusNonzero => self.shows(OutputVerdict::Nothing) && self.exited_nonzero(),
            FailedTest => self.exited_nonzero() && self.output.has(OutputMarker::CaseFailed),
            FailedPart => self.exited_nonzero() && self.passed_only_parts() && self.exit.is_direct,
            FailedAfterTests => self.exited_nonzero(),
            FilteredPass => self.exit.status.is_none() && self.passed_only_parts() && self.exit.may_hide_failures,
            PassedSummary => self.shows(OutputVerdict::Passed),
            NoEvidence => true,
        }
    }

    fn shows(&self, verdict: OutputVerdict) -> bool {
        self.output.verdict == verdict
    }

    fn is_red(&self) -> bool {
        self.output.verdict.outcome() == RunOutcome::Fail
    }

    fn exited_nonzero(&self) -> bool {
        self.exit.status.is_some_and(|status| status != 0)
    }

    /// Whether the output shows passes for some packages, but none for the whole run.
    fn passed_only_parts(&self) -> bool {
        self.shows(OutputVerdict::Passed)
            && !self.output.has(OutputMarker::Passed)
            && !self.output.has(OutputMarker::BuildPassed)
    }

    /// Whether the failure in the output may be text that passing tests printed.
    fn tests_may_have_printed_it(&self) -> bool {
        !self.output.shows_tests() || self.exit.is_direct && self.output.has_pass()
    }
}
