//! jest, and its JSON report, which vitest writes too.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;

use super::javascript::JavaScriptLaunch;
use super::titles::{self, CaseReport, TitledCase};
use super::{RunLimits, file_of, report_file};
use crate::lab::outcome::{RunError, TestOutcome};
use crate::lab::scratch::Scratch;
use crate::read::code::NewTest;
use crate::runners::file::RunnerFile;
use crate::text::pattern;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestReport {
    test_results: Vec<JestFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestFile {
    name: PathBuf,
    status: String,
    assertion_results: Vec<JestAssertion>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestAssertion {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

pub fn run(
    runner: &RunnerFile,
    launch: &JavaScriptLaunch,
    scratch: &Scratch,
    tests: &[&NewTest],
    limits: RunLimits,
) -> Result<CaseReport, RunError> {
    let report = report_file(scratch);
    let mut command = launch.command(scratch);
    command.args(limits.arguments(runner)).arg("--outputFile").arg(&report);
    command.args(scratch.input.policy.prove.arguments.of(runner));
    if !tests.is_empty() {
        command.arg(format!("--testNamePattern={}", titles::selection(scratch, tests)));
        command.arg("--runTestsByPath").args(tests.iter().map(|test| file_of(scratch, test)).unique());
    }
    let finished = limits.run(scratch, runner.name, command)?;
    // jest writes no report if a test ends the process. After an error that nothing handles, Node prints its version.
    if !report.exists() && pattern!(r"(?m)^Node\.js v\d|process\.exit called with").is_match(&finished.err) {
        return Ok(CaseReport { cases: Vec::new(), has_succeeded: false });
    }
    Ok(CaseReport { cases: read_report(runner.name, &report)?, has_succeeded: finished.status.success() })
}

pub fn read_report(program: &str, report: &Path) -> Result<Vec<TitledCase>, RunError> {
    let report = fs::read(report).ok().and_then(|bytes| serde_json::from_slice::<JestReport>(&bytes).ok());
    let files = report.ok_or_else(|| RunError::NoReport { program: program.into() })?.test_results;
    Ok(files.into_iter().flat_map(cases).collect())
}

fn cases(JestFile { name: file, status, assertion_results: results }: JestFile) -> Vec<TitledCase> {
    if status == "failed" && results.is_empty() {
        return vec![TitledCase { file, titles: Vec::new(), outcome: TestOutcome::Unbuilt }];
    }
    let case = |JestAssertion { ancestor_titles: mut titles, title, status, failure_messages }| {
        // Older releases of vitest count the file as a block with no title.
        titles.retain(|title| !title.is_empty());
        titles.push(title);
        let outcome = match status.as_str() {
            "passed" => TestOutcome::Passed,
            "failed" => titles::failure(&failure_messages.unwrap_or_default().concat()),
            _ => TestOutcome::Skipped,
        };
        TitledCase { file: file.clone(), titles, outcome }
    };
    results.into_iter().map(case).collect()
}
