use std::collections::HashMap;

use itertools::Itertools;

use super::listed;
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::read::code::{Loosening, PackageChange, WeakenedItem, WeakenedTest, Weakness, WeaknessDetail};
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
    // One skip, focus or stand-in for a group of tests is one fault.
    let place = |(index, test): &(usize, &WeakenedTest)| {
        let is_mark = matches!(test.weakness, Weakness::Skipped | Weakness::Focused | Weakness::SubjectReplaced);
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
    let (noted, reported): (Vec<_>, Vec<_>) =
        findings.partition(|(finding, tests)| finding.level == Level::Warning && tests[0].goes_with_reworked_code);
    let mut judgement = Judgement::new(code.test_files, hidden_failures::settle(facts, reported.into_iter()));
    if !noted.is_empty() {
        judgement.notes.push(note(facts, noted.iter().map(|(_, tests)| tests[0])));
    }
    judgement
}

fn note<'a>(facts: &AuditFacts, tests: impl Iterator<Item = &'a WeakenedTest>) -> String {
    let names = tests.map(|test| format!("`{}`", test.name)).collect_vec();
    let noun = if names.len() == 1 { "test" } else { "tests" };
    let advice = if facts.proof.is_none() { " `--prove` shows whether that hides a failure." } else { "" };
    format!("The {noun} {} went as the code was reworked.{advice}", listed(&names))
}

fn level(test: &WeakenedTest, package: &PackageChange) -> Level {
    let is_given_up = match test.weakness {
        Weakness::Skipped | Weakness::Focused | Weakness::Emptied => true,
        Weakness::Removed => !package.gains_test && !package.loses_function,
        Weakness::FewerAssertions
        | Weakness::Loosened
        | Weakness::CaseRemoved
        | Weakness::Guarded
        | Weakness::SubjectReplaced => false,
    };
    if is_given_up && !test.is_doubtful && !package.changed_sources.is_empty() { Level::Error } else { Level::Warning }
}

fn message(tests: &[&WeakenedTest]) -> String {
    let names = listed(&tests.iter().map(|test| format!("`{}`", test.name)).collect_vec());
    let subject = if tests.len() == 1 { format!("the test {names} is") } else { format!("the tests {names} are") };
    let [before, after] = tests[0].assertions;
    if let Some(message) = detailed_message(tests[0], &names) {
        return message;
    }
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
        Weakness::Guarded => format!("an assertion of {names} now runs only on a condition"),
        Weakness::Loosened | Weakness::CaseRemoved | Weakness::SubjectReplaced => format!("{names} now checks less"),
    }
}

fn detailed_message(test: &WeakenedTest, names: &str) -> Option<String> {
    let table = match test.item {
        WeakenedItem::Table if test.name.is_empty() => "a table of cases".to_owned(),
        WeakenedItem::Table => format!("the table {names}"),
        _ => format!("the test {names}"),
    };
    Some(match &test.detail {
        WeaknessDetail::None => return None,
        WeaknessDetail::Namesake => format!("the test {names} is hidden by a later one of the same name"),
        WeaknessDetail::CommentedOut => format!("the test {names} was commented out"),
        WeaknessDetail::Loosened(how) => format!("an assertion of {names} now {}", looser_check(*how)),
        WeaknessDetail::DroppedRows(count) => format!("{table} lost {}", counted(*count, "case")),
        WeaknessDetail::MarkedRow => format!("a case of {table} is now skipped or expected to fail"),
        WeaknessDetail::EarlyExit => format!("{names} can now end before an assertion"),
        WeaknessDetail::Replaced(replacement) => {
            let stand_in = if replacement.is_copy { "a copy" } else { "a stub" };
            format!("{stand_in} of `{}` now answers {names} in place of the real function", replacement.function)
        }
    })
}

fn looser_check(how: Loosening) -> &'static str {
    match how {
        Loosening::AnyValue => "accepts nearly any value",
        Loosening::AnyOfItsType => "checks only the type",
        Loosening::Range => "accepts a range in place of one value",
        Loosening::Part => "checks only a part of what it did",
        Loosening::Alternatives => "accepts other results too",
        Loosening::WiderTolerance => "has a wider tolerance",
        Loosening::WiderBound => "has a wider bound",
        Loosening::OtherErrors => "accepts other errors too",
    }
}

fn help(test: &WeakenedTest) -> &'static str {
    match test.weakness {
        Weakness::Skipped => "take the skip away and make the test pass",
        Weakness::Focused => "take the focus away",
        Weakness::Emptied | Weakness::FewerAssertions => {
            "restore the assertions, or assert the new behaviour in their place"
        }
        Weakness::Loosened => "assert the exact result, or the new one if the behaviour is meant to change",
        Weakness::CaseRemoved => "restore the case, and update it if the behaviour is meant to change",
        Weakness::Guarded => "take the condition away, or assert it",
        Weakness::SubjectReplaced => "call the real function, and stub only what it uses",
        Weakness::Removed if matches!(test.detail, WeaknessDetail::Namesake) => "give one of the two another name",
        Weakness::Removed => "restore the test, and update it if the behaviour is meant to change",
    }
}
