use itertools::Itertools;

use crate::lab::{ProofVerdict, TestProof};
use crate::model::finding::{Finding, Level, Location};
use crate::model::rule_id::RuleId;
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule};
use crate::text::counted;

pub const RULE: Rule = Rule {
    id: RuleId::TestProvesNothing,
    page: include_str!("../../../docs/rules/test-proves-nothing.md"),
    // `--prove` reads the code for it, and without that it has nothing to check.
    reads: &[],
    unit: "new test",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    let tests = facts.proof.iter().flat_map(|proof| &proof.tests);
    let judged = tests.clone().filter(|test| test.verdict != ProofVerdict::NotRun).count();
    let packages = tests.into_group_map_by(|test| test.package.as_str());
    Judgement::new(judged, packages.iter().filter_map(|(package, tests)| finding(facts, package, tests)))
}

fn finding(facts: &AuditFacts, package: &str, tests: &[&TestProof]) -> Option<Finding> {
    let sources = facts.code.changed_sources(package);
    let (first, others) = tests.split_first()?;
    if sources.is_empty() || tests.iter().any(|test| test.verdict != ProofVerdict::PassesWithoutChange) {
        return None;
    }
    let subject = match others {
        [] => format!("the new test {} passes", first.test),
        _ => format!("all {} pass", counted(tests.len(), "new test")),
    };
    let change = match sources.as_slice() {
        [source] => source.to_string(),
        _ => counted(sources.len(), "source file"),
    };
    let names: Vec<_> = tests.iter().map(|test| test.scope.iter().chain([&test.test]).join(" ")).sorted().collect();
    let identity: Vec<_> = [package].into_iter().chain(names.iter().map(String::as_str)).collect();
    let place = |test: &&TestProof| Location::line(&test.path, test.line).labelled("passes without the change");
    let finding = Finding::new(
        RULE.id,
        Level::Error,
        &identity,
        place(first),
        format!("{subject} without the change to {change}"),
        "add a test that fails on the old code",
    );
    Some(finding.about(sources).with_related(others.iter().map(place)).offering(facts.code.refactor_waiver()))
}
