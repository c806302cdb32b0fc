//! What the audit says of tests that got no verdict.

use itertools::Itertools;

use super::changed_tests::TestTrial;
use super::outcome::{RunError, TestOutcome};
use super::{OldTestProof, OldTestResult, ProofVerdict, process};
use crate::model::error::{Result, refuse};
use crate::read::input::AuditInput;

/// So many causes are given in a refusal.
const LISTED: usize = 10;

/// Refuses if no test got a verdict, unless all are old tests that are not meant to run here.
pub fn refuse_if_none_ran(trials: &[TestTrial]) -> Result<()> {
    if trials.iter().any(|trial| trial.verdict.is_ok()) || trials.iter().all(is_old_and_idle) {
        return Ok(());
    }
    let causes = trials.iter().filter_map(|trial| Some((&trial.changed.test, trial.verdict.as_ref().err()?)));
    let mut lines =
        causes.take(LISTED).map(|(test, cause)| format!("\n  {}:{}: {cause}", test.path, test.line)).join("");
    if trials.len() > LISTED {
        lines += &format!("\n  and {} more", trials.len() - LISTED);
    }
    Err(refuse(
        format!("--prove could judge no new or edited test{lines}"),
        format!(
            "make them pass in a fresh clone, or set prove.setup or prove.command; {}=1 shows what the runner printed",
            process::SHOW_RUNS
        ),
    ))
}

fn is_old_and_idle(trial: &TestTrial) -> bool {
    let is_idle = matches!(
        trial.at_head,
        TestOutcome::Skipped | TestOutcome::Unreported | TestOutcome::Error(RunError::NoRunner)
    );
    is_idle && !trial.changed.is_new
}

/// A test that was switched off to hide its failure is a finding, and so no gap.
pub fn list_as_gaps(input: AuditInput, trials: &[TestTrial], old_tests: &[OldTestProof]) {
    let hidden = old_tests.iter().filter(|old| matches!(old.result, OldTestResult::FailureHidden { .. }));
    let hidden = hidden.filter_map(|old| old.successor.as_ref()).collect_vec();
    for trial in trials.iter().filter(|trial| !hidden.contains(&&trial.changed.test)) {
        let test = &trial.changed.test;
        match (&trial.verdict, trial.flaw) {
            (Err(cause), _) => input.gaps.add(&test.path, cause),
            (Ok(ProofVerdict::Inconclusive), Some(flaw)) => input.gaps.add(&test.path, format!("{} {flaw}", test.name)),
            _ => {}
        }
    }
}
