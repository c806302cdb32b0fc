//! The names of the cases that decide a run's outcome and scope. `docs/test-runs.md` explains each.

use strum::{Display, EnumIter, IntoStaticStr};

use super::test_run::RunOutcome;

/// Why a run was read as it was. `events` prints it, and records do not store it.
#[derive(Clone, Copy, Debug)]
pub struct RunCases {
    pub outcome: OutcomeCase,
    pub scope: ScopeCase,
}

/// The cases that `runners::outcome` tries, in order. The first that a run meets decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum OutcomeCase {
    Killed,
    FailedTurn,
    PassedTurn,
    UnclearTurn,
    NoTests,
    NotStarted,
    PrintedFailure,
    NotBuilt,
    FailedSummary,
    Stopped,
    StatusZero,
    StatusNonzero,
    FailedTest,
    FailedPart,
    FailedAfterTests,
    FilteredPass,
    PassedSummary,
    NoEvidence,
}

impl OutcomeCase {
    pub fn outcome(self) -> RunOutcome {
        match self {
            Self::PassedTurn | Self::StatusZero | Self::PassedSummary => RunOutcome::Pass,
            Self::FailedTurn
            | Self::NotBuilt
            | Self::FailedSummary
            | Self::StatusNonzero
            | Self::FailedTest
            | Self::FailedPart => RunOutcome::Fail,
            Self::Killed
            | Self::UnclearTurn
            | Self::NoTests
            | Self::NotStarted
            | Self::PrintedFailure
            | Self::Stopped
            | Self::FailedAfterTests
            | Self::FilteredPass
            | Self::NoEvidence => RunOutcome::Unknown,
        }
    }
}

/// The ways in which a command narrows its run, the narrowest first. The first that any argument meets is the run's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, IntoStaticStr, EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum ScopeCase {
    NameFlag,
    NameGoal,
    TestInFile,
    BareName,
    Path,
    PackageFlag,
    TargetFlag,
    Setting,
    UnknownFlagValue,
    NamedTask,
    WholeSuite,
}
