//! What one run shows of one test.

use strum::Display;

/// In rising order of weight: a test with several cases has the outcome of the weightiest.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum TestOutcome {
    #[strum(to_string = "was never reported by its runner")]
    Unreported,
    #[strum(to_string = "is skipped")]
    Skipped,
    #[strum(to_string = "passes")]
    Passed,
    /// The run broke off, perhaps through another test's fault.
    #[strum(to_string = "was cut short")]
    CutShort,
    #[strum(to_string = "does not compile or import")]
    Unbuilt,
    #[strum(to_string = "fails")]
    Failed,
    Error(RunError),
}

impl TestOutcome {
    pub fn of_cases(cases: impl IntoIterator<Item = Self>) -> Option<Self> {
        cases.into_iter().max()
    }

    pub fn is_timed_out(&self) -> bool {
        matches!(self, Self::Error(RunError::TimedOut { .. }))
    }
}

/// Why a run says nothing about any test.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum RunError {
    #[strum(to_string = "no built-in runner fits it, and prove.command is not set")]
    NoRunner,
    #[strum(to_string = "`{program}` cannot be started")]
    NotStarted { program: String },
    #[strum(to_string = "`{program}` stopped with no report")]
    NoReport { program: String },
    #[strum(to_string = "{path} is no complete JUnit report")]
    BadReport { path: String },
    #[strum(to_string = "`{program}` was stopped after {seconds} s (prove.timeout)")]
    TimedOut { program: String, seconds: u32 },
    #[strum(to_string = "`{program}` was stopped after printing {mebibytes} MiB")]
    Flooded { program: String, mebibytes: u64 },
    #[strum(to_string = "prove.setup failed")]
    SetupFailed,
    #[strum(to_string = "the audit was interrupted")]
    Interrupted,
    #[strum(to_string = "the scratch folder cannot be used: {cause}")]
    Scratch { cause: String },
}

impl From<std::io::Error> for RunError {
    fn from(error: std::io::Error) -> Self {
        Self::Scratch { cause: error.to_string() }
    }
}
