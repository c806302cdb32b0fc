//! `prove.command` and `prove.setup`.

use std::path::Path;
use std::process::Command;

use super::cases::{self, ReportedCase};
use super::report_files::ReportFiles;
use super::{RunLimits, SuiteOutcomes, SuiteResult};
use crate::lab::outcome::{RunError, TestOutcome};
use crate::lab::process::FinishedProcess;
use crate::lab::python;
use crate::lab::scratch::Scratch;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::policy::prove::ReportPattern;
use crate::read::code::NewTest;
use crate::runners::output::{OutputVerdict, read_output};
use crate::system::host;
use crate::text::pattern;

/// What a shell exits with when it cannot run, or cannot find, a program.
const NOT_STARTED: [i32; 2] = [126, 127];

/// The command with its placeholders filled. Tests that give the same line share a run.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct CommandDriver {
    text: String,
    program: String,
}

impl CommandDriver {
    pub fn for_test(command: &str, test: &NewTest) -> Self {
        Self::new(command, &test.path, &test.name)
    }

    /// The line that runs every test that a file stands for, if the command can be made to do that.
    pub fn for_suite(scratch: &Scratch, command: &str, file: &RepoPath) -> Option<Self> {
        let is_test_file = scratch.input.policy.paths.role(file) == Role::Test;
        if command.contains("{test}") || command.contains("{path}") && !is_test_file {
            return None;
        }
        Some(Self::new(command, file, ""))
    }

    fn new(command: &str, path: &str, name: &str) -> Self {
        let fill = |found: &regex::Captures| {
            let value = if &found[0] == "{test}" { name } else { path };
            shlex::try_quote(value).unwrap_or_default().into_owned()
        };
        let text = pattern!(r"\{test\}|\{path\}").replace_all(command, fill).into_owned();
        let program = command.split_whitespace().find(|word| !word.contains('=')).unwrap_or("prove.command").into();
        Self { text, program }
    }

    pub fn run(&self, scratch: &Scratch, tests: &[&NewTest], limits: RunLimits) -> SuiteOutcomes {
        Ok(match self.report(scratch, limits)? {
            (outcome, None) => vec![outcome; tests.len()],
            (outcome, Some(cases)) => {
                let mut outcomes = cases::outcomes(scratch, tests, &cases);
                for (test, own) in tests.iter().zip(&mut outcomes) {
                    // A runner may name no file, and may leave out a file that it cannot build.
                    let is_settled_by_the_run = cases::is_whole_file(test) || outcome == TestOutcome::Unbuilt;
                    if *own == TestOutcome::Unreported && is_settled_by_the_run {
                        own.clone_from(&outcome);
                    }
                }
                outcomes
            }
        })
    }

    pub fn run_suite(&self, scratch: &Scratch, limits: RunLimits) -> Result<SuiteResult, RunError> {
        Ok(match self.report(scratch, limits)? {
            (outcome, None) => SuiteResult::unnamed(outcome),
            (outcome, Some(cases)) => {
                cases::suite_result(cases, matches!(outcome, TestOutcome::Passed | TestOutcome::Unreported))
            }
        })
    }

    /// The outcome of the run as a whole, and its cases if `prove.junit` is set and the tests were built.
    fn report(
        &self,
        scratch: &Scratch,
        limits: RunLimits,
    ) -> Result<(TestOutcome, Option<Vec<ReportedCase>>), RunError> {
        let Some(ReportPattern(pattern)) = &scratch.input.policy.prove.junit else {
            return Ok((self.outcome(scratch, limits)?, None));
        };
        let reports = ReportFiles::cleared(scratch, scratch.tree.clone(), pattern.clone())?;
        match (self.outcome(scratch, limits)?, reports.read()?) {
            (TestOutcome::Passed | TestOutcome::Failed, None) => {
                Err(RunError::NoReport { program: self.program.clone() })
            }
            report => Ok(report),
        }
    }

    /// The exit status decides, unless the output shows that no test ran.
    fn outcome(&self, scratch: &Scratch, limits: RunLimits) -> Result<TestOutcome, RunError> {
        if self.text.trim().is_empty() {
            return Ok(TestOutcome::Unreported);
        }
        let mut command = shell(scratch, &self.text);
        if host::variable("VIRTUAL_ENV").is_none()
            && scratch.input.policy.prove.setup.is_none()
            && let Some(environment) = python::managed_environment(scratch, Path::new(""))
        {
            // `poetry run` would make a new, empty environment for the scratch folder.
            command.env("VIRTUAL_ENV", environment);
        }
        let FinishedProcess { status, out, err } = limits.run(scratch, &self.program, command)?;
        let not_started = || Err(RunError::NotStarted { program: self.program.clone() });
        match read_output(&(out + &err)).verdict {
            _ if status.code().is_some_and(|code| NOT_STARTED.contains(&code)) => not_started(),
            OutputVerdict::NoTests => Ok(TestOutcome::Unreported),
            OutputVerdict::NotStarted if !status.success() => not_started(),
            OutputVerdict::NotBuilt if !status.success() => Ok(TestOutcome::Unbuilt),
            OutputVerdict::Failed => Ok(TestOutcome::Failed),
            _ => Ok(if status.success() { TestOutcome::Passed } else { TestOutcome::Failed }),
        }
    }
}

pub fn set_up(scratch: &Scratch) -> Result<(), RunError> {
    match &scratch.input.policy.prove.setup {
        Some(setup) if !scratch.run("prove.setup", shell(scratch, setup))?.status.success() => {
            Err(RunError::SetupFailed)
        }
        _ => Ok(()),
    }
}

fn shell(scratch: &Scratch, line: &str) -> Command {
    let mut command = scratch.command(if cfg!(unix) { "/bin/sh" } else { "sh" }, "");
    command.args(["-c", &line.replace("\r\n", "\n")]);
    if scratch.tree.join(".venv").is_symlink() {
        // `uv run` would install the scratch folder into the user's environment.
        command.env("UV_NO_SYNC", "1");
    }
    command
}
