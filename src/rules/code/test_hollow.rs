use itertools::Itertools;

use super::listed;
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::read::code::{CodeChanges, HollowTest, Hollowness};
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};

pub const RULE: Rule = Rule {
    id: RuleId::TestHollow,
    page: include_str!("../../../docs/rules/test-hollow.md"),
    reads: &[RuleInput::Code],
    unit: "new test",
    check,
};

/// How many further tests a finding points to.
const MAX_RELATED: usize = 4;

fn check(AuditFacts { code, .. }: &AuditFacts) -> Judgement {
    let reported = code.hollow_tests.iter().filter(|test| is_worth_reporting(test, code));
    let groups = reported.into_group_map_by(|test| (&test.path, test.hollowness)).into_values();
    let findings = groups.sorted_by_key(|tests| &tests[0].location).map(|tests| finding(&tests));
    Judgement::new(code.new_tests().len(), findings)
}

fn is_worth_reporting(test: &HollowTest, code: &CodeChanges) -> bool {
    match test.hollowness {
        // Beside no change to the code, a skipped test is a record of work to do, and stands for nothing.
        Hollowness::Skipped => !test.is_run_by_hand && !code.changed_sources(&test.package).is_empty(),
        Hollowness::Empty => !test.is_from_template,
        _ => true,
    }
}

/// The tests of one file that are hollow in one way are one fault.
fn finding(tests: &[&HollowTest]) -> Finding {
    let first = tests[0];
    let names = tests.iter().map(|test| format!("`{}`", test.name)).collect_vec();
    let identity = [first.hollowness.into(), &*first.path].into_iter().chain(names.iter().map(String::as_str).sorted());
    let (noun, pronoun) = if tests.len() == 1 { ("test", "it") } else { ("tests", "each") };
    let (fault, help) = fault_and_help(first.hollowness);
    let message = format!("the new {noun} {} cannot fail: {pronoun} {fault}", listed(&names));
    let related = tests.iter().skip(1).take(MAX_RELATED).map(|test| test.location.clone().labelled("also hollow"));
    Finding::new(RULE.id, Level::Warning, &identity.collect_vec(), first.location.clone(), message, help)
        .because(first.hollowness)
        .with_related(related)
}

fn fault_and_help(hollowness: Hollowness) -> (&'static str, &'static str) {
    match hollowness {
        Hollowness::Constant => ("asserts only constants", "assert on what the code returns or does"),
        Hollowness::AlwaysTrue => ("accepts any result", "assert on the value that the code should give"),
        Hollowness::Swallowed => ("has no assertion whose failure gets out", "let a failed assertion fail the test"),
        Hollowness::NameOnly => ("only checks that a name exists", "call the code, and assert on the result"),
        Hollowness::Skipped => ("is skipped or expected to fail", "make the test run and pass, or leave it out"),
        Hollowness::Empty => ("is empty", "write the test, or leave it out"),
        Hollowness::Mock => {
            ("asserts on the answer of its own stub", "call the real function, and stub only what it uses")
        }
        Hollowness::Copy => ("tests its own copy of the function", "delete the copy, and use the real function"),
        Hollowness::ResultIgnored => ("ignores what the new function returns", "assert on the result"),
    }
}
