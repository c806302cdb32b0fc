//! What the old tests, run on the new code, add to `test-weakened` and take from it.

use itertools::Itertools;

use crate::lab::{FailureHiding, OldTestProof, OldTestResult};
use crate::model::finding::{Finding, Level, Location};
use crate::model::rule_id::RuleId;
use crate::read::code::WeakenedTest;
use crate::rules::facts::AuditFacts;

const REASON: &str = "hides-failure";
/// The reasons that an old version which passes shows to be harmless.
const CLEARED_BY_A_PASS: [&str; 2] = ["loosened", "case-removed"];

/// Takes the findings from reading the tests, each with the tests that it is about.
pub fn settle<'a>(facts: &AuditFacts, read: impl Iterator<Item = (Finding, Vec<&'a WeakenedTest>)>) -> Vec<Finding> {
    let old_tests = facts.proof.as_ref().map_or(&[][..], |proof| &proof.old_tests);
    let mut hidden = old_tests.iter().filter_map(|old| Some((old, finding(facts, old)?))).collect_vec();
    let mut findings = Vec::new();
    for (finding, tests) in read {
        let passes = |test: &&WeakenedTest| {
            old_tests.iter().any(|old| old.result == OldTestResult::Passes && is_same(old, test))
        };
        if finding.reason.is_some_and(|reason| CLEARED_BY_A_PASS.contains(&reason)) && tests.iter().all(passes) {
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

fn is_same(proof: &OldTestProof, test: &WeakenedTest) -> bool {
    origin(proof) == test.origin
}

fn origin(OldTestProof { old, .. }: &OldTestProof) -> String {
    [&*old.path].into_iter().chain(old.scope.iter().chain([&old.name]).map(String::as_str)).join("\n")
}

fn finding(facts: &AuditFacts, proof: &OldTestProof) -> Option<Finding> {
    let OldTestResult::FailureHidden { by, is_doubtful } = proof.result else { return None };
    let level = if is_doubtful || is_revert(facts) { Level::Warning } else { Level::Error };
    let location = match &proof.successor {
        Some(test) => Location::line(&test.path, test.line),
        None => Location::file(&proof.old.path),
    };
    let message = format!("the change breaks the test `{}`, which {by}", proof.old.name);
    let help = match by {
        FailureHiding::Loosened => "restore the test and fix the code, or make the test assert the new behaviour",
        _ => "bring the test back and fix the code, or make the test assert the new behaviour",
    };
    Some(Finding::new(RuleId::TestWeakened, level, &[REASON, &origin(proof)], location, message, help).because(REASON))
}

fn is_revert(facts: &AuditFacts) -> bool {
    let mut with_changes = facts.history.commits.iter().filter(|commit| !commit.changes.is_empty());
    with_changes.all(|commit| commit.subject.to_lowercase().split([' ', ':', '(']).next() == Some("revert"))
}
