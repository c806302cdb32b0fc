//! Drives any runner whose file says how to start it, how to pick tests and where it reports on them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use itertools::Itertools;
use regex::Regex;

use super::cases::{self, ReportedCase};
use super::javascript::JavaScriptLaunch;
use super::project::RecipeProject;
use super::report_files::ReportFiles;
use super::{RunLimits, SuiteOutcomes, SuiteResult, in_tree, titles};
use crate::lab::outcome::{RunError, TestOutcome};
use crate::lab::process::FinishedProcess;
use crate::lab::scratch::Scratch;
use crate::model::path::RepoPath;
use crate::read::code::NewTest;
use crate::runners::file::{PrintedOutcome, RunnerFile};
use crate::runners::output::{OutputVerdict, read_output};
use crate::text::globs::Globs;
use crate::text::{self, pattern};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RecipeDriver {
    pub runner: &'static RunnerFile,
    pub project: RecipeProject,
    /// How a `package.json` starts the runner. It takes the place of the recipe's launchers.
    pub script: Option<JavaScriptLaunch>,
}

/// What one run shows.
enum RecipeReport {
    Cases {
        cases: Vec<ReportedCase>,
        has_succeeded: bool,
    },
    /// It failed before any test was reported.
    Unbuilt,
}

impl RecipeDriver {
    pub fn run(&self, scratch: &Scratch, tests: &[&NewTest], limits: RunLimits) -> SuiteOutcomes {
        let recipe = &self.runner.prove;
        let has_several_files = !tests.iter().map(|test| &test.path).all_equal();
        if has_several_files && recipe.takes_one_file {
            return self.run_each_file(scratch, tests, limits);
        }
        match self.report(scratch, self.picking(scratch, tests), limits)? {
            RecipeReport::Cases { cases, .. } => Ok(cases::outcomes(scratch, tests, &cases)),
            RecipeReport::Unbuilt if has_several_files && recipe.loads_only_given_files => {
                self.run_each_file(scratch, tests, limits)
            }
            RecipeReport::Unbuilt => Ok(vec![TestOutcome::Unbuilt; tests.len()]),
        }
    }

    fn run_each_file(&self, scratch: &Scratch, tests: &[&NewTest], limits: RunLimits) -> SuiteOutcomes {
        let mut outcomes = Vec::new();
        for in_one_file in tests.chunk_by(|test, next| test.path == next.path) {
            if limits.stops_at_first_failure && outcomes.contains(&TestOutcome::Failed) {
                break;
            }
            outcomes.extend(self.run(scratch, in_one_file, limits)?);
        }
        outcomes.resize(tests.len(), TestOutcome::Unreported);
        Ok(outcomes)
    }

    pub fn run_suite(&self, scratch: &Scratch, limits: RunLimits) -> Result<SuiteResult, RunError> {
        let mut files = Vec::new();
        if !self.runner.prove.test_marks.is_empty() {
            files = self.project.test_files(scratch, &self.runner.prove);
        }
        Ok(match self.report(scratch, files.iter().map(|file| full_path(scratch, file)).collect(), limits)? {
            RecipeReport::Cases { cases, has_succeeded } => cases::suite_result(cases, has_succeeded),
            RecipeReport::Unbuilt => SuiteResult::unnamed(TestOutcome::Unbuilt),
        })
    }

    /// The arguments that pick these tests, and perhaps some more.
    fn picking(&self, scratch: &Scratch, tests: &[&NewTest]) -> Vec<String> {
        let recipe = &self.runner.prove;
        let filters = tests.iter().map(|test| fill_for_test(recipe.filter, scratch, test));
        let filter = filters.unique().join(recipe.filter_separator);
        let mut arguments = Vec::new();
        for argument in recipe.pick {
            let for_each_test = tests.iter().map(|test| fill_for_test(argument, scratch, test)).unique();
            arguments.extend(for_each_test.map(|argument| argument.replace("{filter}", &filter)));
        }
        arguments
    }

    fn report(&self, scratch: &Scratch, picking: Vec<String>, limits: RunLimits) -> Result<RecipeReport, RunError> {
        let recipe = &self.runner.prove;
        fs::create_dir_all(scratch.own("reports"))?;
        if let Some((name, source)) = recipe.reporter {
            fs::write(scratch.own(name), source)?;
        }
        for step in recipe.build {
            if !limits.run(scratch, step[0], self.command(scratch, step))?.status.success() {
                return Ok(RecipeReport::Unbuilt);
            }
        }
        let reports = self.report_files(scratch)?;
        let (program, mut command) = self.launcher(scratch)?;
        command.args(limits.arguments(self.runner).map(|argument| self.fill(scratch, argument)));
        command.args(scratch.input.policy.prove.arguments.of(self.runner)).args(picking);
        let finished = limits.run(scratch, program, command);
        if recipe.has_coarse_clock {
            wait_for_the_next_second();
        }
        let FinishedProcess { status, out, err } = finished?;

        // A runner that crashes leaves its report unfinished.
        let written = if status.success() { reports.read()? } else { reports.read().unwrap_or_default() };
        let mut cases = written.unwrap_or_default();
        cases.extend(printed_cases(self.runner, &out));
        let verdict = || read_output(&format!("{out}{err}")).verdict;
        if !cases.is_empty() || status.success() || verdict() == OutputVerdict::NoTests {
            Ok(RecipeReport::Cases { cases, has_succeeded: status.success() })
        } else if verdict() == OutputVerdict::NotStarted {
            Err(RunError::NotStarted { program: program.into() })
        } else {
            Ok(RecipeReport::Unbuilt)
        }
    }

    fn report_files<'a>(&self, scratch: &'a Scratch<'a>) -> Result<ReportFiles<'a>, RunError> {
        let (folder, pattern) = match self.runner.prove.reports {
            "" => (scratch.own("reports"), "*"),
            pattern => (scratch.tree.join(&self.project.root), pattern),
        };
        ReportFiles::cleared(scratch, folder, Globs::try_from(vec![pattern.to_owned()]).unwrap_or_default())
    }

    /// The runner's command, and its program's name for messages.
    fn launcher(&self, scratch: &Scratch) -> Result<(&'static str, Command), RunError> {
        if let Some(script) = &self.script {
            return Ok((self.runner.name, script.command(scratch)));
        }
        for launcher in self.runner.prove.launchers {
            let needed = scratch.tree.join(&self.project.root).join(launcher.needs);
            if needed.exists() && (launcher.holding.is_empty() || scratch.read(needed).contains(launcher.holding)) {
                return Ok((launcher.command[0], self.command(scratch, launcher.command)));
            }
        }
        Err(RunError::NoRunner)
    }

    fn command(&self, scratch: &Scratch, words: &[&str]) -> Command {
        let mut command = scratch.command(words[0], &self.project.root);
        command.args(words[1..].iter().map(|word| self.fill(scratch, word)));
        for (name, value) in self.runner.prove.variables.iter().filter_map(|variable| variable.split_once('=')) {
            command.env(name, self.fill(scratch, value));
        }
        command
    }

    /// Fills the placeholders that are the same for all tests.
    fn fill(&self, scratch: &Scratch, word: &str) -> String {
        let RecipeProject { root, module } = &self.project;
        let value = |placeholder: &regex::Captures| {
            let path = match &placeholder[1] {
                "reports" => scratch.own("reports"),
                "reporter" => scratch.own(self.runner.prove.reporter.map_or("", |(name, _)| name)),
                "build" => scratch.own(&format!("build-{}", text::digest([self.runner.name, &root.to_string_lossy()]))),
                _ if module == root => PathBuf::from("."),
                _ => module.strip_prefix(root).unwrap_or(module).into(),
            };
            path.display().to_string()
        };
        pattern!(r"\{(reports|reporter|build|module)\}").replace_all(word, value).into_owned()
    }
}

fn fill_for_test(word: &str, scratch: &Scratch, test: &NewTest) -> String {
    let value = |placeholder: &regex::Captures| match &placeholder[1] {
        "file" => full_path(scratch, &test.path),
        "line" => test.line.to_string(),
        "name" => test.name.clone(),
        "class" => test.scope.first().cloned().unwrap_or_else(|| stem_of(&test.path)),
        _ => titles::loose_pattern(&test.name),
    };
    pattern!(r"\{(file|line|name|class|pattern)\}").replace_all(word, value).into_owned()
}

fn stem_of(file: &RepoPath) -> String {
    Path::new(file.file_name()).with_extension("").display().to_string()
}

fn full_path(scratch: &Scratch, file: &RepoPath) -> String {
    in_tree(scratch, file).display().to_string()
}

/// The cases that the runner's output names, one on a line.
fn printed_cases(runner: &RunnerFile, output: &str) -> Vec<ReportedCase> {
    let mut patterns = Vec::new();
    for (meaning, texts) in runner.prove.cases {
        let compiled = texts.iter().filter_map(|text| Regex::new(&format!("^{text}$")).ok());
        patterns.extend(compiled.map(|pattern| (*meaning, pattern)));
    }
    let mut cases = Vec::new();
    for line in output.lines() {
        cases.extend(
            patterns.iter().find_map(|(meaning, pattern)| Some(printed_case(*meaning, &pattern.captures(line)?))),
        );
    }
    cases
}

fn printed_case(meaning: PrintedOutcome, line: &regex::Captures) -> ReportedCase {
    let group = |name| line.name(name).map_or("", |found| found.as_str()).to_owned();
    let outcome = match meaning {
        PrintedOutcome::Passed => TestOutcome::Passed,
        PrintedOutcome::Failed => TestOutcome::Failed,
        PrintedOutcome::Skipped => TestOutcome::Skipped,
        PrintedOutcome::Unbuilt => TestOutcome::Unbuilt,
    };
    ReportedCase { name: group("name"), class: group("class"), file: group("file"), line: None, outcome }
}

/// Afterwards, any file that is written has a later time, in whole seconds, than all that the run built.
fn wait_for_the_next_second() {
    let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    thread::sleep(Duration::from_secs(now.as_secs() + 1) - now);
}
