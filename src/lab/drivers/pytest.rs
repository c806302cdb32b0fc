//! pytest, with a plugin that selects the tests and reports on each.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{RunLimits, SuiteOutcomes, SuiteResult, file_of, report_file, search_first};
use crate::lab::outcome::{RunError, TestOutcome};
use crate::lab::python;
use crate::lab::scratch::Scratch;
use crate::model::path::RepoPath;
use crate::read::code::NewTest;
use crate::runners::file::RunnerFile;
use crate::system::host;

/// The exit status of a run in which no test was collected.
const NO_TESTS: i32 = 5;
const INTERPRETER: &str = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PytestDriver {
    folder: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum PytestEvent {
    Collected,
    Passed,
    Failed,
    Skipped,
    Unbuilt,
}

impl PytestDriver {
    pub fn new(scratch: &Scratch, file: &RepoPath) -> Self {
        Self { folder: scratch.nearest(file.folder(), &python::MANIFESTS).map(Into::into).unwrap_or_default() }
    }

    /// The environment that `prove.setup` made, else the active one, else the nearest in the checkout,
    /// else the one that Poetry or Pipenv keeps.
    fn interpreter(&self, scratch: &Scratch) -> Option<PathBuf> {
        let names = &scratch.input.policy.prove.environments;
        let places = self
            .folder
            .ancestors()
            .flat_map(|folder| names.iter().map(move |name| scratch.tree.join(folder).join(name)));
        let (borrowed, made): (Vec<_>, Vec<_>) = places.partition(|folder| folder.is_symlink());
        let borrowed = borrowed.iter().filter_map(|link| fs::read_link(link).ok());
        let environments = made.into_iter().chain(host::variable("VIRTUAL_ENV").map(Into::into)).chain(borrowed);
        let found = environments.map(|folder| folder.join(INTERPRETER)).find(|interpreter| interpreter.is_file());
        found.or_else(|| Some(python::managed_environment(scratch, &self.folder)?.join(INTERPRETER)))
    }

    pub fn run(&self, runner: &RunnerFile, scratch: &Scratch, tests: &[&NewTest], limits: RunLimits) -> SuiteOutcomes {
        let (events, _) = self.events::<usize>(runner, scratch, tests, limits)?;
        let events = events.into_iter().into_group_map();
        Ok((0..tests.len())
            .map(|index| events.get(&index).map_or(TestOutcome::Unreported, |events| outcome(events)))
            .collect())
    }

    pub fn run_suite(
        &self,
        runner: &RunnerFile,
        scratch: &Scratch,
        limits: RunLimits,
    ) -> Result<SuiteResult, RunError> {
        let (events, status) = self.events::<String>(runner, scratch, &[], limits)?;
        let cases = events.into_iter().map(|(name, event)| (name, outcome(&[event])));
        Ok(SuiteResult::new(cases, is_clean(status)))
    }

    /// Runs the tests, and gives what the plugin reports under each one's index.
    /// If no test is chosen, it runs them all, and the plugin reports under pytest's own names.
    fn events<Key: DeserializeOwned>(
        &self,
        runner: &RunnerFile,
        scratch: &Scratch,
        tests: &[&NewTest],
        limits: RunLimits,
    ) -> Result<(Vec<(Key, PytestEvent)>, ExitStatus), RunError> {
        let wanted = scratch.own("tests.json");
        let report = report_file(scratch);
        let place = |test: &&NewTest| {
            (file_of(scratch, test).display().to_string(), test.scope.iter().chain([&test.name]).join("."))
        };
        fs::write(&wanted, serde_json::json!(tests.iter().map(place).collect::<Vec<_>>()).to_string())?;

        let interpreter = self.interpreter(scratch);
        let mut command = scratch.command(interpreter.as_deref().unwrap_or("pytest".as_ref()), &self.folder);
        // As in an activated environment, where a test can start the project's own scripts by name.
        search_first(&mut command, interpreter.as_deref().and_then(Path::parent).map(Into::into));
        command.args(interpreter.map(|_| ["-m", "pytest"]).into_iter().flatten());
        command.args(["-p", "tdd_audit_pytest"]).args(limits.arguments(runner));
        if !host::is_switched_on(crate::lab::process::SHOW_RUNS) {
            // Explaining a failure can take longer than the tests.
            command.args(["--tb=no", "--assert=plain"]);
        }
        command.args(scratch.input.policy.prove.arguments.of(runner));
        command.args(tests.iter().map(|test| file_of(scratch, test)).unique());
        command.env("TDD_AUDIT_TESTS", wanted).env("TDD_AUDIT_REPORT", &report);
        let finished = limits.run(scratch, "pytest", command)?;

        let report = fs::read_to_string(report).map_err(|_| RunError::NotStarted { program: "pytest".into() })?;
        let events: Vec<_> = report.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        if events.is_empty() && !is_clean(finished.status) {
            return Err(RunError::NoReport { program: "pytest".into() });
        }
        Ok((events, finished.status))
    }
}

fn is_clean(status: ExitStatus) -> bool {
    status.success() || status.code() == Some(NO_TESTS)
}

fn outcome(events: &[PytestEvent]) -> TestOutcome {
    let cases = events.iter().filter_map(|event| match event {
        PytestEvent::Collected => None,
        PytestEvent::Passed => Some(TestOutcome::Passed),
        PytestEvent::Failed => Some(TestOutcome::Failed),
        PytestEvent::Skipped => Some(TestOutcome::Skipped),
        PytestEvent::Unbuilt => Some(TestOutcome::Unbuilt),
    });
    TestOutcome::of_cases(cases).unwrap_or(TestOutcome::CutShort)
}
