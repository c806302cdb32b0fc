//! Which of the JavaScript runners a project uses, and how its test script starts it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::project::RecipeProject;
use super::recipe::RecipeDriver;
use super::titles::{self, CaseReport};
use super::{Driver, RunLimits, SuiteOutcomes, SuiteResult, jest, node, runners_for, search_first, vitest};
use crate::lab::outcome::{RunError, TestOutcome};
use crate::lab::scratch::Scratch;
use crate::lab::sides::repo_path;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::code::NewTest;
use crate::runners::RUNNERS;
use crate::runners::file::{DriverKind, ProveRecipe, RunnerFile};
use crate::text::pattern;

/// What is kept of the test script: all that bears on loading a test, and nothing that selects one.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct JavaScriptLaunch {
    folder: PathBuf,
    program: String,
    variables: BTreeMap<String, String>,
    options: Vec<String>,
}

const PROGRAMS: &str = "node_modules/.bin";
const CONFIG_EXTENSIONS: [&str; 7] = ["js", "mjs", "cjs", "ts", "mts", "cts", "json"];
const TEST_SCRIPTS: [&str; 4] = ["test", "test:unit", "test:run", "unit"];

/// The runner that the test imports, else the one that the nearest `package.json` with a runner uses.
pub fn driver(scratch: &Scratch, file: &RepoPath) -> Result<Driver, RunError> {
    let imported = imported_runner(scratch, file);
    let candidates = imported.map_or_else(|| runners_for(file).collect(), |runner| vec![runner]);
    for folder in Path::new(file.folder()).ancestors() {
        if let Some((runner, launch)) = package_runner(scratch, folder, &candidates) {
            return Ok(driver_of(runner, JavaScriptLaunch { folder: folder.into(), ..launch }));
        }
    }
    let runner = imported.ok_or(RunError::NoRunner)?;
    let folder = scratch.nearest(file.folder(), &["package.json"]).map(Into::into).unwrap_or_default();
    Ok(driver_of(runner, JavaScriptLaunch { folder, ..plain_launch(runner) }))
}

fn driver_of(runner: &'static RunnerFile, launch: JavaScriptLaunch) -> Driver {
    if runner.prove.driver == Some(DriverKind::Recipe) {
        return Driver::Recipe(RecipeDriver {
            runner,
            project: RecipeProject::at(&launch.folder),
            script: Some(launch),
        });
    }
    Driver::JavaScript(runner, launch)
}

fn imported_runner(scratch: &Scratch, file: &RepoPath) -> Option<&'static RunnerFile> {
    let source = scratch.read(&**file);
    let mut imports = pattern!(r#"(?:from|require\(|import\()\s*["']([^"'\s]+)["']"#).captures_iter(&source);
    imports.find_map(|import| runners_for(file).find(|runner| runner.prove.module == &import[1]))
}

/// The runner that a folder's test script starts, else the first that the folder has set up.
fn package_runner(
    scratch: &Scratch,
    folder: &Path,
    candidates: &[&'static RunnerFile],
) -> Option<(&'static RunnerFile, JavaScriptLaunch)> {
    let manifest: Value = serde_json::from_str(&scratch.read(folder.join("package.json"))).ok()?;
    for words in scripts(&manifest) {
        for runner in candidates {
            if let Some(launch) = scripted_launch(runner, &words) {
                return Some((runner, launch));
            }
        }
    }
    let runner = candidates.iter().find(|runner| is_set_up(runner, scratch, folder, &manifest))?;
    Some((runner, plain_launch(runner)))
}

/// The simple commands of the scripts that run tests, those of `test` itself first.
fn scripts(manifest: &Value) -> impl Iterator<Item = Vec<String>> {
    let lines = TEST_SCRIPTS.into_iter().filter_map(|name| manifest["scripts"][name].as_str());
    lines.flat_map(|line| pattern!(r"&&|\|\||;").split(line)).filter_map(shlex::split)
}

/// Whether a runner is Node itself, and not a package that Node runs.
fn is_node(runner: &RunnerFile) -> bool {
    runner.prove.driver == Some(DriverKind::Node)
}

/// Whether a package depends on a runner, or configures it.
fn is_set_up(runner: &RunnerFile, scratch: &Scratch, folder: &Path, manifest: &Value) -> bool {
    let name = runner.name;
    let tables = [&manifest["devDependencies"], &manifest["dependencies"], manifest];
    let is_listed = tables.iter().any(|table| table.get(name).is_some());
    let mut configs = CONFIG_EXTENSIONS.iter().map(|extension| folder.join(format!("{name}.config.{extension}")));
    !is_node(runner) && (is_listed || configs.any(|config| scratch.files.contains_key(&config)))
}

fn plain_launch(runner: &RunnerFile) -> JavaScriptLaunch {
    JavaScriptLaunch { program: runner.name.into(), ..JavaScriptLaunch::default() }
}

/// How one command of a test script starts a runner, if it does.
fn scripted_launch(runner: &RunnerFile, words: &[String]) -> Option<JavaScriptLaunch> {
    let (before, from_runner) = words.split_at(words.iter().position(|word| starts_runner(runner, word, words))?);
    let mut launch = plain_launch(runner);
    let assignments = before.iter().filter_map(|word| word.split_once('=')).filter(|(name, _)| !name.starts_with('-'));
    launch.variables = assignments.map(|(name, value)| (name.into(), without_inherited(value))).collect();
    launch.options = loading_options(runner, &from_runner[1..]);
    if is_node(runner) {
        launch.program.clone_from(&from_runner[0]);
        return Some(launch);
    }
    // In `node --import tsx node_modules/.bin/jest`, the options before the runner are Node's.
    let node = RUNNERS.iter().find(|runner| is_node(runner))?;
    let for_node = loading_options(node, before.splitn(2, |word| word == node.name).nth(1).unwrap_or_default());
    if !for_node.is_empty() {
        launch.variables.entry("NODE_OPTIONS".into()).or_default().push_str(&format!(" {}", for_node.join(" ")));
    }
    Some(launch)
}

/// Whether one of a command's words is the program that starts a runner.
fn starts_runner(runner: &RunnerFile, word: &str, words: &[String]) -> bool {
    runner.commands.iter().any(|command| match command.split_once(" ... ").or(command.split_once(' ')) {
        Some((program, flag)) => word == program && words.iter().any(|word| word == flag),
        None => Path::new(word).file_stem().is_some_and(|stem| stem == *command),
    })
}

/// The options among a script's words that bear on loading a test.
fn loading_options(runner: &RunnerFile, words: &[String]) -> Vec<String> {
    let ProveRecipe { loading_flags, loading_switches, .. } = runner.prove;
    let mut kept = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        if loading_flags.contains(&word.as_str()) {
            kept.extend([word].into_iter().chain(words.next()).cloned());
        } else if word.split_once('=').is_some_and(|(name, _)| loading_flags.contains(&name))
            || loading_switches.iter().any(|switch| word.starts_with(switch))
        {
            kept.push(word.clone());
        }
    }
    kept
}

/// `"$NODE_OPTIONS --flag"` is `--flag`, since no shell expands it here.
fn without_inherited(value: &str) -> String {
    pattern!(r"\$\{?\w+\}?").replace_all(value, "").trim().into()
}

impl JavaScriptLaunch {
    pub fn run(&self, runner: &RunnerFile, scratch: &Scratch, tests: &[&NewTest], limits: RunLimits) -> SuiteOutcomes {
        let CaseReport { cases, has_succeeded } = self.report(runner, scratch, tests, limits)?;
        let has_failed_case =
            cases.iter().any(|case| matches!(case.outcome, TestOutcome::Failed | TestOutcome::Unbuilt));
        if !has_succeeded && !has_failed_case {
            // A hook failed, an error was left unhandled, or the process crashed.
            return Ok(vec![TestOutcome::CutShort; tests.len()]);
        }
        Ok(tests.iter().map(|test| titles::outcome(scratch, test, &cases)).collect())
    }

    pub fn run_suite(
        &self,
        runner: &RunnerFile,
        scratch: &Scratch,
        limits: RunLimits,
    ) -> Result<SuiteResult, RunError> {
        let report = self.report(runner, scratch, &[], limits)?;
        let cases = report.cases.into_iter().map(|case| (case.name(scratch), case.outcome));
        Ok(SuiteResult::new(cases, report.has_succeeded))
    }

    /// Runs the tests, or the whole suite if none is chosen.
    fn report(
        &self,
        runner: &RunnerFile,
        scratch: &Scratch,
        tests: &[&NewTest],
        limits: RunLimits,
    ) -> Result<CaseReport, RunError> {
        match runner.prove.driver {
            Some(DriverKind::Vitest) => vitest::run(runner, self, scratch, tests, limits),
            Some(DriverKind::Jest) => jest::run(runner, self, scratch, tests, limits),
            Some(DriverKind::Node) => node::run(runner, self, scratch, tests, limits),
            _ => Err(RunError::NoRunner),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The package's test files that import a runner's module.
    pub fn files_importing(&self, runner: &RunnerFile, scratch: &Scratch) -> Vec<RepoPath> {
        let mut files = Vec::new();
        for path in scratch.files.keys().filter(|path| path.starts_with(&self.folder)) {
            let file = repo_path(path);
            let is_test =
                runners_for(&file).any(|it| it == runner) && scratch.input.policy.paths.role(&file) == Role::Test;
            if is_test && imported_runner(scratch, &file) == Some(runner) {
                files.push(file);
            }
        }
        files
    }

    pub fn program(&self) -> &str {
        &self.program
    }

    /// The nearest installed copy of the program, else the one on the search path.
    pub fn command(&self, scratch: &Scratch) -> Command {
        let file = format!("{PROGRAMS}/{}{}", self.program, if cfg!(windows) { ".cmd" } else { "" });
        let installed =
            self.folder.ancestors().map(|folder| scratch.tree.join(folder).join(&file)).find(|path| path.is_file());
        let mut command = scratch.command(installed.map_or(OsString::from(&self.program), Into::into), &self.folder);
        // As under `npm test`.
        search_first(&mut command, self.folder.ancestors().map(|folder| scratch.tree.join(folder).join(PROGRAMS)));
        command.envs(&self.variables).args(&self.options);
        command
    }
}
