//! `vitest run`.

use itertools::Itertools;

use super::javascript::JavaScriptLaunch;
use super::titles::{self, CaseReport};
use super::{RunLimits, file_of, jest, report_file};
use crate::lab::outcome::{RunError, TestOutcome};
use crate::lab::scratch::Scratch;
use crate::read::code::NewTest;
use crate::runners::file::RunnerFile;
use crate::text::pattern;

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
    let mut cases = jest::read_report(runner.name, &report)?;
    let has_succeeded = finished.status.success();

    // The report has a test as skipped if a hook before it failed, and as passed if it left an error unhandled.
    // Only a run of that test alone can tell whether it is to blame.
    if !has_succeeded && tests.len() > 1 {
        let has_unhandled = pattern!("Unhandled (Rejection|Error)").is_match(&(finished.out + &finished.err));
        for case in &mut cases {
            if case.outcome == TestOutcome::Skipped || case.outcome == TestOutcome::Passed && has_unhandled {
                case.outcome = TestOutcome::CutShort;
            }
        }
    }
    Ok(CaseReport { cases, has_succeeded })
}
