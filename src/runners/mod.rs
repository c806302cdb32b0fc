//! What is known about each test runner. `docs/contributing/runners.md` says how to add one.

pub mod config;
mod failure_lines;
pub mod failures;
pub mod file;
pub mod flags;
mod lines;
mod matcher;
pub mod name_filters;
pub mod outcome;
pub mod output;
pub mod selection;

use std::path::Path;

use self::config::RunnerConfig;
use self::file::{
    BareWords, DriverKind, FailureLine, LinePair, OutputMarker, PrintedOutcome, ProveRecipe, RunnerFile, RunnerFlags,
    RunnerGoals, RunnerLauncher,
};
use crate::model::test_run::RunnerName;

/// Every runner, in the order of `registry.txt`.
#[allow(clippy::needless_update, reason = "the build script does not know which tables are complete")]
pub static RUNNERS: &[RunnerFile] = include!(concat!(env!("OUT_DIR"), "/runner_files.rs"));

/// The flags and lines that belong to no one runner.
pub static COMMON: RunnerFile = include!(concat!(env!("OUT_DIR"), "/runner_common.rs"));

pub fn named(name: &str) -> Option<&'static RunnerFile> {
    RUNNERS.iter().find(|runner| runner.name == name)
}

/// Whether a runner may run the tests of a file. It may, unless the file is in a language that only others run.
pub fn may_run(runner: RunnerName, path: &str) -> bool {
    let extension = Path::new(path).extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    let mut takers = RUNNERS.iter().filter(|file| file.extensions.contains(&extension)).peekable();
    takers.peek().is_none() || takers.any(|file| file.name == runner.as_str())
}

impl RunnerFile {
    /// The name in the form that events hold. [`COMMON`] has none.
    pub fn stored_name(&self) -> Option<RunnerName> {
        RunnerName::new(self.name)
    }
}
