//! What the old tests, run on the new code, add to `test-weakened` and take from it.

use itertools::Itertools;

use crate::lab::{FailureHiding, OldTestProof, OldTestResult};
use crate::model::finding::{Finding, Level, Location};
use crate::model::rule_id::RuleId;
use crate::read::code::{WeakenedItem, WeakenedTest};
use crate::rules::facts::AuditFacts;

const REASON: &str = "hides-failure";

/// Takes the findings from reading the tests, each with the tests that it is about.
pub fn settle<'a>(facts: &AuditFacts, read: impl Iterator<Item = (Finding, Vec<&'a WeakenedTest>)>) -> Vec<Finding> {
    let old_tests = facts.proof.as_ref().map_or(&[][..], |proof| &proof.old_tests);
    let mut hidden = old_tests.iter().filter_map(|old| Some((old, finding(facts, old)?))).collect_vec();
    let mut findings = Vec::new();
    for (finding, tests) in read {
        if tests.iter().all(|test| is_cleared(test, old_tests)) {
            continue;
        }
        // One fault gets one finding: the graver, and else the one that says what the test would have shown.
        let same_fault = hidden.iter().position(|(old, _)| tests.len() == 1 && is_same(old, tests[0]));
        match same_fault {
            Some(place) if hidden[place].1.level <= finding.level => {
                let former = &mut hidden[place].1.former_fingerprints;
                former.push(finding.fingerprint);
                former.extend(finding.former_fingerprints);
            }
            Some(place) => {
                hidden.remove(place);
                findings.push(finding);
            }
            None => findings.push(finding),
        }
    }
    findings.extend(hidden.into_iter().map(|(_, finding)| finding));
    findings
}

/// A shared table is cleared by all the tests of its file.
fn is_cleared(test: &WeakenedTest, old_tests: &[OldTestProof]) -> bool {
    let shares_table =
        |proof: &OldTestProof| test.item == WeakenedItem::Table && *proof.old.path == *test.location.path;
    let versions = old_tests.iter().filter(|proof| is_same(proof, test) || shares_table(proof)).collect_vec();
    let all_pass = !versions.is_empty() && versions.iter().all(|proof| proof.result == OldTestResult::Passes);
    all_pass && test.weakness.is_cleared_by_a_pass()
}

fn is_same(proof: &OldTestProof, test: &WeakenedTest) -> bool {
    proof.old.origin() == test.origin
}

fn finding(facts: &AuditFacts, proof: &OldTestProof) -> Option<Finding> {
    let OldTestResult::FailureHidden { by, is_doubtful } = proof.result else { return None };
    let is_reverted = facts.code.reverted_test_files.contains(&proof.old.path);
    let level = if is_doubtful || is_reverted { Level::Warning } else { Level::Error };
    let location = match &proof.successor {
        Some(test) => Location::line(&test.path, test.line),
        None => Location::file(&proof.old.path),
    };
    let message = format!("the change breaks the test `{}`, which {by}", proof.old.name);
    let help = match by {
        FailureHiding::Loosened => "restore the test and fix the code, or make the test assert the new behaviour",
        _ => "bring the test back and fix the code, or make the test assert the new behaviour",
    };
    Some(
        Finding::new(RuleId::TestWeakened, level, &[REASON, &proof.old.origin()], location, message, help)
            .because(REASON),
    )
}
