//! Runs the range's new tests with and without its change.

mod borrow;
mod cargo_cache;
pub mod drivers;
pub mod libtest;
mod mirror;
pub mod outcome;
mod process;
mod python;
mod rewrite;
mod scratch;
mod watchdog;
mod without_change;

use serde::Serialize;
use strum::Display;

pub use self::drivers::can_run;
use self::drivers::{RunLimits, Suite};
use self::outcome::{RunError, TestOutcome};
use self::scratch::Scratch;
use crate::model::error::{Error, Result, refuse};
use crate::model::path::RepoPath;
use crate::read::code::{CodeChanges, NewTest};
use crate::read::input::AuditInput;
use crate::text::counted;
use crate::ui::progress::Progress;

#[derive(Debug, Default)]
pub struct Proof {
    /// A proof for each of `CodeChanges::new_tests`, in that order. A range with no base has none.
    pub tests: Vec<TestProof>,
}

#[derive(Debug, Serialize)]
pub struct TestProof {
    pub test: String,
    pub scope: Vec<String>,
    pub path: RepoPath,
    pub line: usize,
    #[serde(skip)]
    pub package: String,
    pub verdict: ProofVerdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ProofVerdict {
    Proven,
    NeedsChangeToBuild,
    PassesWithoutChange,
    NotRun,
}

#[derive(Clone, Copy, Display)]
enum ExperimentSide {
    #[strum(to_string = "at the head")]
    Head,
    #[strum(to_string = "without the change")]
    Base,
}

/// A verdict, or why there is none.
type VerdictOrCause = Result<ProofVerdict, String>;

pub fn run(input: AuditInput, code: &CodeChanges) -> Result<Proof> {
    if input.host.pull_request().is_some_and(|request| request.privileged) {
        return Err(refuse(
            "--prove runs the change's own code, and under pull_request_target that code would get the job's secrets",
            "run --prove from a workflow on pull_request",
        ));
    }
    let tests: Vec<_> = code.new_tests().iter().collect();
    let Some(base) = input.history.base else { return Ok(Proof::default()) };
    if tests.is_empty() {
        return Ok(Proof::default());
    }
    let head = input.repo.snapshot(input.history.head())?;
    let base = without_change::files(input, &head, &input.repo.snapshot(base)?)?;
    let mut scratch = Scratch::new(input, &head, &base)?;

    scratch.show(&head)?;
    let at_head = run_side(&scratch, &tests, ExperimentSide::Head)?;
    let outcomes = tests.iter().zip(&at_head);
    let passing: Vec<_> = outcomes.filter(|(_, got)| **got == TestOutcome::Passed).map(|(test, _)| *test).collect();
    let at_base = if base == head || passing.is_empty() {
        vec![TestOutcome::Passed; passing.len()]
    } else {
        scratch.show(&base)?;
        run_side(&scratch, &passing, ExperimentSide::Base)?
    };
    scratch.close()?;

    let mut at_base = at_base.into_iter();
    let mut judged = Vec::new();
    for (test, outcome) in tests.iter().zip(at_head) {
        judged.push(match outcome {
            TestOutcome::Passed => judge(test, at_base.next().unwrap_or(TestOutcome::Unreported)),
            other => Err(cause(test, &other, ExperimentSide::Head)),
        });
    }
    conclude(input, &tests, judged)
}

/// Runs the tests on the side that is shown. Gives one outcome for each, in order.
fn run_side(scratch: &Scratch, tests: &[&NewTest], side: ExperimentSide) -> Result<Vec<TestOutcome>> {
    let progress = Progress::start(&format!("Running {} {side}", counted(tests.len(), "new test")), Some(tests.len()));
    let mut outcomes = vec![TestOutcome::Unreported; tests.len()];
    match drivers::prepare(scratch, tests) {
        Ok(suites) => {
            for Suite { driver, members } in suites {
                let chosen: Vec<_> = members.iter().map(|&member| tests[member]).collect();
                for (&member, outcome) in
                    members.iter().zip(driver.run(scratch, &chosen, RunLimits::of_policy(scratch)))
                {
                    outcomes[member] = outcome;
                }
                progress.advance(members.len());
            }
        }
        Err(error) => outcomes.fill(TestOutcome::Error(error)),
    }
    watchdog::refuse_if_interrupted()?;
    Ok(outcomes)
}

/// The verdict on a test that passes at the head.
fn judge(test: &NewTest, without_change: TestOutcome) -> VerdictOrCause {
    match without_change {
        TestOutcome::Failed => Ok(ProofVerdict::Proven),
        TestOutcome::Unbuilt => Ok(ProofVerdict::NeedsChangeToBuild),
        TestOutcome::Passed => Ok(ProofVerdict::PassesWithoutChange),
        // The change declares the module that holds it.
        TestOutcome::Unreported if test.path.ends_with(".rs") => Ok(ProofVerdict::NeedsChangeToBuild),
        other => Err(cause(test, &other, ExperimentSide::Base)),
    }
}

fn cause(test: &NewTest, outcome: &TestOutcome, side: ExperimentSide) -> String {
    let name = &test.name;
    match outcome {
        TestOutcome::Error(error @ RunError::NoRunner) => format!("{name} was not run: {error}"),
        TestOutcome::Error(error) => format!("{name} was not run {side}: {error}"),
        outcome => format!("{name} {outcome} {side}"),
    }
}

fn conclude(input: AuditInput, tests: &[&NewTest], judged: Vec<VerdictOrCause>) -> Result<Proof> {
    let unjudged: Vec<_> =
        tests.iter().zip(&judged).filter_map(|(test, judged)| Some((*test, judged.as_ref().err()?))).collect();
    if unjudged.len() == tests.len() {
        return Err(nothing_judged(unjudged));
    }
    for (test, cause) in unjudged {
        input.gaps.add(&test.path, cause);
    }
    let proofs =
        tests.iter().zip(judged).map(|(test, judged)| test_proof(test, judged.unwrap_or(ProofVerdict::NotRun)));
    Ok(Proof { tests: proofs.collect() })
}

fn test_proof(test: &NewTest, verdict: ProofVerdict) -> TestProof {
    let NewTest { name, scope, path, line, package, .. } = test.clone();
    TestProof { test: name, scope, path, line, package, verdict }
}

fn nothing_judged(causes: Vec<(&NewTest, &String)>) -> Error {
    const LISTED: usize = 10;
    let lines = causes.iter().take(LISTED).map(|(test, cause)| format!("\n  {}:{}: {cause}", test.path, test.line));
    let rest = (causes.len() > LISTED).then(|| format!("\n  and {} more", causes.len() - LISTED));
    refuse(
        format!("--prove could judge no new test{}", lines.chain(rest).collect::<String>()),
        format!(
            "make them pass in a fresh clone, or set prove.setup or prove.command; {}=1 shows what the runner printed",
            process::SHOW_RUNS
        ),
    )
}
