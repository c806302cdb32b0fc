//! The code that picks a runner's tests and reads its report. A runner's file names its driver.
//!
//! After `Scratch::show`, call [`prepare`] once. Its drivers, and those of [`whole_suites`], stay valid while
//! `Scratch::rewrite` changes source files. Call [`rebuild`] between such a change and the next run.

mod cargo;
mod cargo_features;
mod cases;
mod command;
mod go;
mod javascript;
mod jest;
mod node;
mod project;
mod pytest;
mod recipe;
mod report_files;
mod suite_result;
mod titles;
mod vitest;
pub mod xml_report;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use self::suite_result::SuiteResult;
use super::borrow;
use super::outcome::{RunError, TestOutcome};
use super::process::FinishedProcess;
use super::scratch::Scratch;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::policy::Policy;
use crate::read::code::NewTest;
use crate::runners::RUNNERS;
use crate::runners::file::{DriverKind, RunnerFile};

/// One outcome for each test, in order.
type SuiteOutcomes = Result<Vec<TestOutcome>, RunError>;

/// When a run ends early.
#[derive(Clone, Copy)]
pub struct RunLimits {
    /// The time for each command, compilation included. A run that exceeds it gives `RunError::TimedOut`.
    pub time: Duration,
    /// Whether the runner may stop once a test has failed. The outcomes of the other tests then mean nothing.
    pub stops_at_first_failure: bool,
}

impl RunLimits {
    fn run(self, scratch: &Scratch, program: &str, command: Command) -> Result<FinishedProcess, RunError> {
        scratch.run_within(self.time, program, command)
    }

    /// The arguments that start a runner, and tell it whether to go on after a failure.
    fn arguments(self, runner: &RunnerFile) -> impl Iterator<Item = &'static str> + use<> {
        let on_failure = if self.stops_at_first_failure { runner.prove.stop_early } else { runner.prove.keep_going };
        runner.prove.arguments.iter().chain(on_failure).copied()
    }
}

/// How to run a test. Tests with equal drivers share one command.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Driver {
    Cargo(&'static RunnerFile, cargo::CargoDriver),
    Pytest(&'static RunnerFile, pytest::PytestDriver),
    Go(&'static RunnerFile, go::GoDriver),
    JavaScript(&'static RunnerFile, javascript::JavaScriptLaunch),
    Recipe(recipe::RecipeDriver),
    Command(command::CommandDriver),
    /// Nothing can run the test, and this is its outcome.
    Settled(TestOutcome),
}

/// Tests that one command runs.
pub struct Suite {
    pub driver: Driver,
    /// The tests' places in the list of all tests.
    pub members: Vec<usize>,
}

/// All the tests that one runner has in one package. For Go, that is a module.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct WholeSuite(Driver);

/// Gets the shown side ready, and shares out its tests.
pub fn prepare(scratch: &Scratch, tests: &[&NewTest]) -> Result<Vec<Suite>, RunError> {
    let mut packages = cargo::CargoPackages::default();
    let prove = &scratch.input.policy.prove;
    if prove.setup.is_some() || prove.command.is_some() {
        // Either may run cargo, whose build folder is prepared when a test's package is first looked up.
        for test in tests {
            if let Some(runner) = runners_for(&test.path).find(|runner| runner.prove.driver == Some(DriverKind::Cargo))
            {
                let _ = packages.driver(runner, scratch, &test.path);
            }
        }
    }
    rebuild(scratch)?;
    borrow::environments(scratch)?;
    let mut suites = BTreeMap::<_, Vec<_>>::new();
    for (place, test) in tests.iter().enumerate() {
        let driver = match &prove.command {
            Some(line) => Ok(Driver::Command(command::CommandDriver::for_test(line, test))),
            None => built_in_driver(scratch, &test.path, &mut packages),
        };
        let driver = match driver {
            Ok(Driver::Cargo(runner, cargo)) => Driver::Cargo(runner, cargo.with_features_of_test(scratch, test)),
            Ok(driver) => driver,
            Err(error) => Driver::Settled(TestOutcome::Error(error)),
        };
        suites.entry(driver).or_default().push(place);
    }
    Ok(suites.into_iter().map(|(driver, members)| Suite { driver, members }).collect())
}

/// Runs `prove.setup`, if there is one, so that what it builds follows the files of the tree.
pub fn rebuild(scratch: &Scratch) -> Result<(), RunError> {
    command::set_up(scratch)
}

/// The suites of the packages that hold these files, each once. Give a package's test files as well as its changed
/// sources, since some runners are known only by what a test imports. A file that no runner fits adds nothing.
pub fn whole_suites<'p>(scratch: &Scratch, files: impl IntoIterator<Item = &'p RepoPath>) -> Vec<WholeSuite> {
    let mut packages = cargo::CargoPackages::default();
    let mut suites = BTreeSet::new();
    for file in files {
        let driver = match &scratch.input.policy.prove.command {
            Some(line) => command::CommandDriver::for_suite(scratch, line, file).map(Driver::Command),
            None => built_in_driver(scratch, file, &mut packages).ok(),
        };
        match driver {
            Some(Driver::Cargo(runner, cargo)) => {
                if scratch.input.history.change(file).is_some() {
                    // The change may be to code that only a feature compiles.
                    let featured = cargo.clone().with_features_of_file(scratch, file);
                    suites.insert(Driver::Cargo(runner, featured.for_whole_package()));
                }
                suites.insert(Driver::Cargo(runner, cargo.for_whole_package()))
            }
            // A module with no tests, as is usual in .NET, would be built for nothing.
            Some(Driver::Recipe(_)) if scratch.input.policy.paths.role(file) != Role::Test => continue,
            Some(Driver::Settled(_)) | None => continue,
            Some(driver) => suites.insert(driver),
        };
    }
    suites.into_iter().map(WholeSuite).collect()
}

/// Whether there is a way to run the tests of a file.
pub fn can_run(test_file: &RepoPath, policy: &Policy) -> bool {
    policy.prove.command.is_some() || runners_for(test_file).any(|runner| runner.prove.driver.is_some())
}

/// The runners whose files list the extension of a file.
fn runners_for(file: &RepoPath) -> impl Iterator<Item = &'static RunnerFile> {
    let extension = file.rsplit('.').next().unwrap_or_default();
    RUNNERS.iter().filter(move |runner| runner.prove.extensions.contains(&extension))
}

fn built_in_driver(
    scratch: &Scratch,
    file: &RepoPath,
    packages: &mut cargo::CargoPackages,
) -> Result<Driver, RunError> {
    let runner = runners_for(file).next().ok_or(RunError::NoRunner)?;
    match runner.prove.driver.ok_or(RunError::NoRunner)? {
        DriverKind::Cargo => packages.driver(runner, scratch, file),
        DriverKind::Pytest => Ok(Driver::Pytest(runner, pytest::PytestDriver::new(scratch, file))),
        DriverKind::Go => Ok(Driver::Go(runner, go::GoDriver::new(scratch, file)?)),
        DriverKind::Vitest | DriverKind::Jest | DriverKind::Node => javascript::driver(scratch, file),
        DriverKind::Recipe => {
            let (runner, project) = project::find(scratch, file).ok_or(RunError::NoRunner)?;
            Ok(Driver::Recipe(recipe::RecipeDriver { runner, project, script: None }))
        }
    }
}

impl Driver {
    /// Runs the chosen tests, and gives one outcome for each.
    ///
    /// A test whose run broke off is run again alone. If that breaks off too, it is the cause.
    pub fn run(&self, scratch: &Scratch, tests: &[&NewTest], limits: RunLimits) -> Vec<TestOutcome> {
        let mut outcomes = match self.run_once(scratch, tests, limits) {
            Ok(outcomes) => outcomes,
            Err(error) => return vec![TestOutcome::Error(error); tests.len()],
        };
        for (place, test) in tests.iter().enumerate() {
            if outcomes[place] != TestOutcome::CutShort {
                continue;
            }
            outcomes[place] = if tests.len() == 1 {
                TestOutcome::Failed
            } else if limits.stops_at_first_failure && outcomes.contains(&TestOutcome::Failed) {
                TestOutcome::Unreported
            } else {
                self.run(scratch, &[test], limits).remove(0)
            };
        }
        outcomes
    }

    fn run_once(&self, scratch: &Scratch, tests: &[&NewTest], limits: RunLimits) -> SuiteOutcomes {
        match self {
            Self::Cargo(runner, cargo) => cargo.run(runner, scratch, tests, limits),
            Self::Pytest(runner, pytest) => pytest.run(runner, scratch, tests, limits),
            Self::Go(runner, go) => go.run(runner, scratch, tests, limits),
            Self::JavaScript(runner, launch) => launch.run(runner, scratch, tests, limits),
            Self::Recipe(recipe) => recipe.run(scratch, tests, limits),
            Self::Command(line) => line.run(scratch, tests, limits),
            Self::Settled(outcome) => Ok(vec![outcome.clone(); tests.len()]),
        }
    }
}

impl WholeSuite {
    pub fn run(&self, scratch: &Scratch, limits: RunLimits) -> SuiteResult {
        let result = match &self.0 {
            Driver::Cargo(runner, cargo) => cargo.run_suite(runner, scratch, limits),
            Driver::Pytest(runner, pytest) => pytest.run_suite(runner, scratch, limits),
            Driver::Go(runner, go) => go.run_suite(runner, scratch, limits),
            Driver::JavaScript(runner, launch) => launch.run_suite(runner, scratch, limits),
            Driver::Recipe(recipe) => recipe.run_suite(scratch, limits),
            Driver::Command(line) => line.run_suite(scratch, limits),
            Driver::Settled(outcome) => Ok(SuiteResult::unnamed(outcome.clone())),
        };
        result.unwrap_or_else(|error| SuiteResult::unnamed(TestOutcome::Error(error)))
    }
}

/// Makes a command, and all that it starts, look for programs in these folders before any other.
fn search_first(command: &mut Command, folders: impl IntoIterator<Item = PathBuf>) {
    let inherited = command.get_envs().find(|(name, _)| name.eq_ignore_ascii_case("PATH")).and_then(|(_, path)| path);
    if let Ok(path) = env::join_paths(folders.into_iter().chain(inherited.into_iter().flat_map(env::split_paths))) {
        command.env("PATH", path);
    }
}

/// Where a runner is to write its report. No earlier one is there.
fn report_file(scratch: &Scratch) -> PathBuf {
    let path = scratch.own("report.json");
    let _ = std::fs::remove_file(&path);
    path
}

fn file_of(scratch: &Scratch, test: &NewTest) -> PathBuf {
    in_tree(scratch, &test.path)
}

fn in_tree(scratch: &Scratch, file: &RepoPath) -> PathBuf {
    scratch.tree.join(Path::new(&**file)).components().collect()
}
