//! `--prove`: experiments that run the range's tests on other code than the head's.
//!
//! | File | Experiment |
//! | --- | --- |
//! | `changed_tests.rs` | the new and edited tests, with and without the change |
//! | `source_text.rs` | those tests on code whose text and behaviour come from different versions |
//! | `old_tests.rs` | the old tests on the new code |
//! | `pieces/` | each piece of the change undone |
//! | `own_commit.rs` | a test at the commit that wrote it |

mod borrow;
mod budget;
mod cargo_cache;
mod changed_tests;
pub mod drivers;
mod experiment;
pub mod libtest;
mod mirror;
mod old_tests;
pub mod outcome;
mod own_commit;
mod pieces;
mod process;
mod proof;
mod python;
mod rewrite;
mod scratch;
mod sides;
mod source_text;
mod unjudged;
mod watchdog;

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use self::budget::Budget;
pub use self::drivers::can_run;
use self::experiment::Bench;
pub use self::proof::{
    FailureHiding, NeedingTest, OldTestProof, OldTestResult, OldVersion, PieceProof, PieceVerdict, Proof, ProofVerdict,
    TestProof, WhyNotTried,
};
use self::scratch::Scratch;
use crate::git::export::Snapshot;
use crate::languages::Language;
use crate::model::error::{Result, refuse};
use crate::model::path::RepoPath;
use crate::model::rule_id::RuleId;
use crate::read::code::{CodeChanges, TestCatalog};
use crate::read::input::AuditInput;
use crate::read::reach::ReachMap;

/// What all experiments on one range share.
struct Lab<'a> {
    input: AuditInput<'a>,
    code: &'a CodeChanges,
    reach: &'a ReachMap,
    head: &'a Arc<Snapshot>,
    base: Arc<Snapshot>,
    without_change: Arc<Snapshot>,
    head_tests: TestCatalog<'a>,
    base_tests: TestCatalog<'a>,
    budget: Budget,
    /// How long the changed tests took at the head, their first build included.
    first_run: Option<Duration>,
}

/// Runs the experiments that the running rules need.
pub fn run(input: AuditInput, code: &CodeChanges, reach: &ReachMap, rules: &[RuleId]) -> Result<Proof> {
    if input.host.pull_request().is_some_and(|request| request.privileged) {
        return Err(refuse(
            "--prove runs the change's own code, and under pull_request_target that code would get the job's secrets",
            "run --prove from a workflow on pull_request",
        ));
    }
    let Some(base_commit) = input.history.base else { return Ok(Proof::default()) };
    let head = Arc::new(input.repo.snapshot(input.history.head())?);
    let base = Arc::new(input.repo.snapshot(base_commit)?);
    let mut lab = Lab {
        input,
        code,
        reach,
        head: &head,
        without_change: Arc::new(sides::without_change(input, &head, &base)?),
        base,
        head_tests: TestCatalog::new(input, input.history.head()),
        base_tests: TestCatalog::new(input, base_commit),
        budget: Budget::starting_now(input.policy),
        first_run: None,
    };
    let proof = lab.experiment(rules)?;
    watchdog::refuse_if_interrupted()?;
    Ok(proof)
}

impl<'a> Lab<'a> {
    fn experiment(&mut self, rules: &[RuleId]) -> Result<Proof> {
        let mut proof = Proof::default();
        let mut bench = self.new_bench()?;
        let mut trials = self.try_changed_tests(&mut bench, self.code.revisions.changed.clone())?;
        unjudged::refuse_if_none_ran(&trials)?;

        self.budget = Budget::starting_now(self.input.policy);
        self.find_tests_of_text(&mut bench, &mut trials)?;
        self.find_tests_of_shared_code(&mut bench, &mut trials, &mut proof.omissions)?;
        if rules.contains(&RuleId::TestWeakened) {
            proof.old_tests = self.try_old_tests(&mut bench, &mut trials, &mut proof.omissions)?;
        }
        let earlier_failures = self.try_tests_at_own_commits(&mut bench, &trials, &mut proof.omissions)?;
        if rules.contains(&RuleId::CodeUnneeded) {
            proof.pieces = Some(self.try_pieces(&mut bench, &trials)?);
        }
        proof.written_after_their_tests = self.files_needed_by(&mut bench, &earlier_failures, proof.all_pieces())?;

        unjudged::list_as_gaps(self.input, &trials, &proof.old_tests);
        proof.tests = trials.iter().map(|trial| trial.proof(&proof.old_tests)).collect();
        proof.tests.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        Ok(proof)
    }

    fn new_bench(&self) -> Result<Bench<'a>> {
        Ok(Bench::new(Scratch::new(self.input, self.head, &self.without_change)?))
    }

    /// The changed source files, and the test files that may run them.
    fn files_of_affected_suites(&self) -> Vec<RepoPath> {
        let mut files = Vec::new();
        for package in &self.code.packages {
            files.extend(package.changed_sources.iter().cloned());
            for source in package.changed_sources.iter().unique_by(|source| Language::of(source)) {
                files.extend(self.reach.test_files_around(source));
            }
        }
        files.into_iter().unique().collect()
    }

    fn changes_production(&self) -> bool {
        self.code.packages.iter().any(|package| !package.changed_sources.is_empty())
    }
}
