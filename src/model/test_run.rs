//! A run of tests.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use strum::Display;
use thin_vec::ThinVec;

use super::event::is_default;
use super::path::RepoPath;
use super::run_cases::RunCases;
use super::run_scope::RunScope;
use super::test_name::TestName;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestRun {
    pub outcome: RunOutcome,
    /// The runner, if the command or its output shows which one it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner: Option<RunnerName>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scope: RunScope,
    /// Why a run that failed did so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cause: FailureCause,
    /// The tests that its output names as failed. For a failed build, the files that the errors are in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed: ThinVec<FailedTest>,
    /// More tests may have failed than `failed` holds: the output was cut or filtered, or it counts more.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_unnamed_failures: bool,
    /// For a run that picks tests by name: the tests that failed in earlier runs, and that it surely picks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub picked: ThinVec<TestName>,
    /// It overwrote snapshots with what the code now gives, or was told to and does not say that it left them alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub updates_snapshots: bool,
    /// The cases that decided, for a run that was read from a command and its output.
    #[serde(skip)]
    pub decided_by: Option<RunCases>,
}

impl TestRun {
    /// A run with the same runner and scope, and nothing else.
    pub fn without_results(&self) -> Self {
        Self { runner: self.runner, scope: self.scope.clone(), ..Self::default() }
    }
}

/// A run equals its copy in a record, which lacks `decided_by`.
impl PartialEq for TestRun {
    fn eq(&self, other: &Self) -> bool {
        let Self { outcome, runner, scope, cause, failed, has_unnamed_failures, picked, updates_snapshots, .. } = self;
        (outcome, runner, scope) == (&other.outcome, &other.runner, &other.scope)
            && (cause, failed, has_unnamed_failures) == (&other.cause, &other.failed, &other.has_unnamed_failures)
            && (picked, updates_snapshots) == (&other.picked, &other.updates_snapshots)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureCause {
    /// The run did not fail, or nothing says why it did.
    #[default]
    Unexplained,
    /// Tests ran, and some failed.
    Tests,
    /// Tests could not be compiled, imported or collected.
    Build,
    /// Something else failed: a linter, a formatter, an install, or a limit on coverage.
    NotTests,
}

/// A test that failed, as far as the output names it. It has a file, a name, or both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FailedTest {
    /// Its file, as the runner printed it. That may be only the end of its path: see [`FailedTest::may_be_in`].
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<RepoPath>,
    /// None where the output does not set the test's own name apart from those of its groups.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<TestName>,
}

impl FailedTest {
    /// Whether it has a file or a name. One with neither stands for the failures that an output does not name.
    pub fn is_named(&self) -> bool {
        self.file.is_some() || self.name.is_some()
    }

    /// Whether the test may be in a file. Runners print paths from the folder of their package, whichever that is.
    pub fn may_be_in(&self, path: &str) -> bool {
        self.file.as_ref().is_none_or(|file| Self::file_means(file, path))
    }

    /// Whether a failed test's `file` may be the one at `path`. A class, a module or a compiled file gives no extension.
    pub fn file_means(file: &str, path: &str) -> bool {
        let path = Path::new(path);
        path.ends_with(file) || path.with_extension("").ends_with(file)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RunOutcome {
    Pass,
    Fail,
    #[default]
    Unknown,
}

/// The name of a file in `src/runners`. It is held as its place in the registry, and stored as text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RunnerName(u8);

const RUNNER_NAMES: &[&str] = include!(concat!(env!("OUT_DIR"), "/runner_names.rs"));

impl RunnerName {
    pub fn new(name: &str) -> Option<Self> {
        let place = RUNNER_NAMES.iter().position(|known| *known == name)?;
        place.try_into().ok().map(Self)
    }

    pub fn as_str(self) -> &'static str {
        RUNNER_NAMES[usize::from(self.0)]
    }
}

impl fmt::Debug for RunnerName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl Serialize for RunnerName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for RunnerName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::new(&name).ok_or_else(|| de::Error::unknown_variant(&name, RUNNER_NAMES))
    }
}
