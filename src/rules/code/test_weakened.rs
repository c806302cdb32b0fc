use std::collections::HashMap;

use itertools::Itertools;

use super::listed;
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::read::code::{PackageChange, WeakenedItem, WeakenedTest, Weakness};
use crate::rules::facts::AuditFacts;
use crate::rules::proof::hidden_failures;
use crate::rules::{Judgement, Rule, RuleInput};
use crate::text::counted;

pub const RULE: Rule = Rule {
    id: RuleId::TestWeakened,
    page: include_str!("../../../docs/rules/test-weakened.md"),
    reads: &[RuleInput::Code],
    unit: "test file",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    let code = &facts.code;
    // One skip or focus on a group of tests is one fault.
    let place = |(index, test): &(usize, &WeakenedTest)| {
        let is_mark = matches!(test.weakness, Weakness::Skipped | Weakness::Focused);
        (test.weakness, test.location.path.clone(), test.location.line, if is_mark { None } else { Some(*index) })
    };
    let faults = code.weakened.iter().enumerate().into_group_map_by(place).into_values();
    let mut namesakes: HashMap<_, usize> = HashMap::new();
    let findings = faults.sorted_by_key(|tests| tests[0].0).map(|tests| {
        let tests = tests.into_iter().map(|(_, test)| test).collect_vec();
        let test = tests[0];
        let repeat = namesakes.entry((test.weakness, &test.origin)).and_modify(|count| *count += 1).or_default();
        let repeat = repeat.to_string();
        let origins = tests.iter().map(|test| test.origin.as_str()).sorted();
        let identity = [test.weakness.into(), repeat.as_str()].into_iter().chain(origins).collect_vec();
        let level = code.package(&test.package).map_or(Level::Warning, |package| level(test, package));
        let finding = Finding::new(RULE.id, level, &identity, test.location.clone(), message(&tests), help(test));
        (finding.because(test.weakness), tests)
    });
    Judgement::new(code.test_files, hidden_failures::settle(facts, findings))
}

fn level(test: &WeakenedTest, package: &PackageChange) -> Level {
    let is_given_up = match test.weakness {
        Weakness::Skipped | Weakness::Focused | Weakness::Emptied => true,
        Weakness::Removed => !package.gains_test && !package.loses_function,
        Weakness::FewerAssertions => false,
    };
    if is_given_up && !test.is_doubtful && !package.changed_sources.is_empty() { Level::Error } else { Level::Warning }
}

fn message(tests: &[&WeakenedTest]) -> String {
    let names = listed(&tests.iter().map(|test| format!("`{}`", test.name)).collect_vec());
    let subject = if tests.len() == 1 { format!("the test {names} is") } else { format!("the tests {names} are") };
    let [before, after] = tests[0].assertions;
    match tests[0].weakness {
        Weakness::Skipped if tests[0].item == WeakenedItem::Helper => {
            format!("the helper {names} now skips the tests that use it")
        }
        Weakness::Skipped if tests[0].is_doubtful => format!("{subject} now skipped on a condition"),
        Weakness::Skipped => format!("{subject} now skipped"),
        Weakness::Focused => format!("{subject} focused, so the others do not run"),
        Weakness::Emptied => format!("{names} has no assertion left that can fail"),
        Weakness::Removed if tests[0].location.line.is_some() => {
            format!("the test {names} is now where its runner does not look by default")
        }
        Weakness::Removed if tests[0].item == WeakenedItem::File => format!("the test file {names} was deleted"),
        Weakness::Removed => format!("the test {names} was removed"),
        Weakness::FewerAssertions => {
            format!("the test {names} had {} and now has {after}", counted(before, "assertion"))
        }
    }
}

fn help(test: &WeakenedTest) -> &'static str {
    match test.weakness {
        Weakness::Skipped => "take the skip away and make the test pass",
        Weakness::Focused => "take the focus away",
        Weakness::Emptied | Weakness::FewerAssertions => {
            "restore the assertions, or assert the new behaviour in their place"
        }
        Weakness::Removed => "restore the test, and update it if the behaviour is meant to change",
    }
}
