//! `vitest run`.

use itertools::Itertools;

use super::javascript::JavaScriptLaunch;
use super::titles::{self, CaseReport};
use super::{RunLimits, file_of, jest, report_file};
use crate::lab::outcome::RunError;
use crate::lab::scratch::Scratch;
use crate::read::code::NewTest;
use crate::runners::file::RunnerFile;

pub fn run(
    runner: &RunnerFile,
    launch: &JavaScriptLaunch,
    scratch: &Scratch,
    tests: &[&NewTest],
    limits: RunLimits,
) -> Result<CaseReport, RunError> {
    let report = report_file(scratch);
    let mut command = launch.command(scratch);
    command.args(limits.arguments(runner));
    command.arg(format!("--outputFile.json={}", report.display()));
    if !tests.is_empty() {
        command.arg(format!("--testNamePattern={}", titles::selection(scratch, tests)));
        command.args(tests.iter().map(|test| file_of(scratch, test)).unique());
    }
    command.args(scratch.input.policy.prove.arguments.of(runner));
    let finished = limits.run(scratch, runner.name, command)?;
    Ok(CaseReport { cases: jest::read_report(runner.name, &report)?, has_succeeded: finished.status.success() })
}
