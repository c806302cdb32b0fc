//! `go test -json`, once for a module.

use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use serde::Deserialize;

use super::{RunLimits, SuiteOutcomes, SuiteResult};
use crate::lab::outcome::{RunError, TestOutcome};
use crate::lab::scratch::Scratch;
use crate::model::path::RepoPath;
use crate::read::code::NewTest;
use crate::runners::file::RunnerFile;
use crate::text::pattern;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct GoDriver {
    folder: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct GoTestEvent {
    action: String,
    package: String,
    test: String,
    output: String,
}

impl GoDriver {
    pub fn new(scratch: &Scratch, file: &RepoPath) -> Result<Self, RunError> {
        Ok(Self { folder: scratch.nearest(file.folder(), &["go.mod"]).ok_or(RunError::NoRunner)?.into() })
    }

    /// The folder of a test within its module: `""` or `"/internal/fees"`.
    fn subfolder(&self, test: &NewTest) -> String {
        let inside = Path::new(test.path.folder()).strip_prefix(&self.folder).into_iter().flatten();
        inside.flat_map(|step| ["/".into(), step.to_string_lossy()]).collect()
    }

    fn command(&self, runner: &RunnerFile, scratch: &Scratch, limits: RunLimits) -> Command {
        let mut command = scratch.command("go", &self.folder);
        command.args(limits.arguments(runner)).args(scratch.input.policy.prove.arguments.of(runner));
        command
    }

    pub fn run_suite(
        &self,
        runner: &RunnerFile,
        scratch: &Scratch,
        limits: RunLimits,
    ) -> Result<SuiteResult, RunError> {
        let mut command = self.command(runner, scratch, limits);
        command.arg("./...");
        let finished = limits.run(scratch, "go", command)?;
        let events = read_events(&finished.out);
        if events.is_empty() && !finished.status.success() {
            return Ok(SuiteResult::unnamed(TestOutcome::Unbuilt));
        }
        let unbuilt = unbuilt_packages(&finished.out);
        let mut cases: Vec<_> = unbuilt.iter().map(|package| (package.to_string(), TestOutcome::Unbuilt)).collect();
        for event in events.iter().filter(|event| !unbuilt.contains(&event.package.as_str())) {
            // A package with no tests passes too. One that fails may have crashed outside any test.
            match event.outcome() {
                Some(outcome) if !event.test.is_empty() || outcome == TestOutcome::Failed => {
                    cases.push((format!("{} {}", event.package, event.test).trim_end().into(), outcome));
                }
                _ => {}
            }
        }
        Ok(SuiteResult::new(cases, finished.status.success()))
    }

    pub fn run(&self, runner: &RunnerFile, scratch: &Scratch, tests: &[&NewTest], limits: RunLimits) -> SuiteOutcomes {
        let mut command = self.command(runner, scratch, limits);
        // The method of a suite runs below a test whose name is not known.
        if !tests.iter().any(|test| is_method(scratch, test)) {
            command.arg(format!("-run=^({})$", tests.iter().map(|test| &test.name).unique().join("|")));
        }
        command.args(tests.iter().map(|test| format!(".{}", self.subfolder(test))).unique());
        let finished = limits.run(scratch, "go", command)?;

        let events = read_events(&finished.out);
        let unbuilt = unbuilt_packages(&finished.out);
        let manifest = scratch.read(self.folder.join("go.mod"));
        let module = pattern!(r#"(?m)^\s*module\s+"?([^\s"]+)"#).captures(&manifest).map(|found| found[1].to_owned());
        let mut outcomes = Vec::new();
        for test in tests {
            let package = module.clone().unwrap_or_default() + &self.subfolder(test);
            let events: Vec<_> = events.iter().filter(|event| event.package == package).collect();
            outcomes.push(match outcome(test, is_method(scratch, test), &events) {
                Some(outcome) => outcome,
                None if unbuilt.contains(&package.as_str()) => TestOutcome::Unbuilt,
                None => missing_outcome(&events, tests.len()),
            });
        }
        Ok(outcomes)
    }
}

/// The outcome of a test that the events of its package do not name. `test_count` tests were run together.
fn missing_outcome(events: &[&GoTestEvent], test_count: usize) -> TestOutcome {
    // Before Go 1.24, one package that cannot be loaded stops them all.
    if events.is_empty() {
        return if test_count == 1 { TestOutcome::Unbuilt } else { TestOutcome::CutShort };
    }
    let has_crashed = events.iter().any(|event| event.action == "fail") && !ran_to_the_end(events);
    if has_crashed { TestOutcome::CutShort } else { TestOutcome::Unreported }
}

impl GoTestEvent {
    fn outcome(&self) -> Option<TestOutcome> {
        match self.action.as_str() {
            "pass" => Some(TestOutcome::Passed),
            "fail" => Some(TestOutcome::Failed),
            "skip" => Some(TestOutcome::Skipped),
            _ => None,
        }
    }
}

fn read_events(output: &str) -> Vec<GoTestEvent> {
    output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// The packages that did not compile. Their line is plain text in some releases of Go, and inside JSON in others.
fn unbuilt_packages(output: &str) -> Vec<&str> {
    let lines = pattern!(r"FAIL(?:\t|\\t)(\S+) \[(?:build|setup) failed\]").captures_iter(output);
    lines.filter_map(|line| line.get(1)).map(|package| package.as_str()).collect()
}

fn is_method(scratch: &Scratch, test: &NewTest) -> bool {
    !scratch.read(&*test.path).contains(&format!("func {}(", test.name))
}

fn outcome(test: &NewTest, is_method: bool, events: &[&GoTestEvent]) -> Option<TestOutcome> {
    // The name of a suite's method follows that of the test which runs the suite.
    let outer_names = usize::from(is_method);
    let own = events.iter().filter(|event| event.test.split('/').skip(outer_names).eq([test.name.as_str()]));
    TestOutcome::of_cases(own.filter_map(|event| event.outcome()))
}

/// Whether a package finished. A test binary that neither panics nor exits ends with its verdict alone on a line.
fn ran_to_the_end(events: &[&GoTestEvent]) -> bool {
    events.iter().any(|event| matches!(event.output.as_str(), "PASS\n" | "FAIL\n"))
}
