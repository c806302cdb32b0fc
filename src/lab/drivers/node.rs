//! `node --test`. It runs whole files, since a pattern would also skip a new test's own subtests.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;

use super::javascript::JavaScriptLaunch;
use super::titles::{self, CaseReport, TitledCase};
use super::{RunLimits, report_file};
use crate::lab::outcome::{RunError, TestOutcome};
use crate::lab::scratch::Scratch;
use crate::model::path::RepoPath;
use crate::read::code::NewTest;
use crate::runners::file::RunnerFile;
use crate::text::pattern;

/// From this release on, Node takes the path of a test file for a pattern.
const FIRST_WITH_PATTERNS: u32 = 21;

#[derive(Deserialize)]
struct NodeReportLine {
    file: PathBuf,
    titles: Vec<String>,
    skipped: bool,
    error: Option<String>,
}

pub fn run(
    runner: &RunnerFile,
    launch: &JavaScriptLaunch,
    scratch: &Scratch,
    tests: &[&NewTest],
    limits: RunLimits,
) -> Result<CaseReport, RunError> {
    let files = match tests {
        [] => launch.files_importing(runner, scratch),
        _ => tests.iter().map(|test| test.path.clone()).unique().collect(),
    };
    if files.is_empty() {
        return Ok(CaseReport { cases: Vec::new(), has_succeeded: true });
    }
    let report = report_file(scratch);
    let reporter = scratch.own("reporter.cjs");
    fs::write(&reporter, include_str!("node_reporter.cjs"))?;
    // As a URL, since Node reads the drive of a Windows path as a scheme.
    let path = reporter.display().to_string().replace('\\', "/").replace('%', "%25").replace('#', "%23");
    let mut command = launch.command(scratch);
    command.args(limits.arguments(runner));
    command.arg(format!("--test-reporter=file:///{}", path.trim_start_matches('/')));
    command.arg(format!("--test-reporter-destination={}", report.display()));
    command.args(scratch.input.policy.prove.arguments.of(runner)).args(file_arguments(launch, scratch, &files)?);
    // Set when the audit itself runs under `node --test`, and then no reporter is loaded.
    command.env_remove("NODE_TEST_CONTEXT");
    let finished = limits.run(scratch, launch.program(), command)?;

    let report = fs::read_to_string(report).map_err(|_| RunError::NoReport { program: launch.program().into() })?;
    let lines: Vec<NodeReportLine> = report.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let case = |line: &NodeReportLine| {
        let has_loaded = || lines.iter().any(|other| other.file == line.file && !other.titles.is_empty());
        let outcome = match &line.error {
            Some(_) if line.titles.is_empty() && !has_loaded() => TestOutcome::Unbuilt,
            _ if line.titles.is_empty() => TestOutcome::Unreported,
            _ if line.skipped => TestOutcome::Skipped,
            Some(error) => titles::failure(error),
            None => TestOutcome::Passed,
        };
        TitledCase { file: line.file.clone(), titles: line.titles.clone(), outcome }
    };
    Ok(CaseReport { cases: lines.iter().map(case).collect(), has_succeeded: finished.status.success() })
}

/// The arguments that name exactly these files.
fn file_arguments(launch: &JavaScriptLaunch, scratch: &Scratch, files: &[RepoPath]) -> Result<Vec<String>, RunError> {
    let special = pattern!(r"[\[(*?]");
    let mut paths = Vec::new();
    for file in files {
        let file = Path::new(&**file);
        paths.push(format!("./{}", file.strip_prefix(launch.folder()).unwrap_or(file).display()));
    }
    if paths.iter().any(|path| special.is_match(path) || path.contains('{')) && takes_patterns(launch, scratch)? {
        // Braces are expanded even inside brackets.
        return Ok(paths.iter().map(|path| special.replace_all(path, "[$0]").replace('{', "?")).collect());
    }
    Ok(paths)
}

fn takes_patterns(launch: &JavaScriptLaunch, scratch: &Scratch) -> Result<bool, RunError> {
    let mut command = launch.command(scratch);
    command.args(["--print", "process.versions.node"]);
    let printed = scratch.run(launch.program(), command)?.out;
    let major = pattern!(r"(?m)^(\d+)\.\d+\.\d").captures(&printed).and_then(|found| found[1].parse().ok());
    Ok(major.is_none_or(|major: u32| major >= FIRST_WITH_PATTERNS))
}
