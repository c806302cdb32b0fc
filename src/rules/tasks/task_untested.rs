use itertools::Itertools;

use super::{MAX_SHOWN, judge_lists, some_of};
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::read::tasks::{AuditedList, UntestedTask};
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};

pub const RULE: Rule = Rule {
    id: RuleId::TaskUntested,
    page: include_str!("../../../docs/rules/task-untested.md"),
    reads: &[RuleInput::Tasks],
    unit: "implementation task",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    judge_lists(facts, |list| list.touched_code, faults)
}

/// The findings in a list: one for each story, and one for all the tasks that have none.
fn faults(list: &AuditedList) -> Vec<Finding> {
    let owing = list.untested.iter().filter(|untested| list.mandates_tests || untested.is_ticked);
    let stories = owing.into_group_map_by(|untested| &untested.story).into_values();
    let mut findings = Vec::new();
    for with_upkeep in stories.sorted_by_key(|tasks| tasks[0].task.number) {
        let tasks = with_upkeep.iter().copied().filter(|untested| !untested.is_upkeep).collect_vec();
        if !tasks.is_empty() {
            findings.push(finding(list, &tasks).formerly(&identity(&with_upkeep)));
        }
    }
    findings
}

/// Of them all: a waiver must not cover a task that is added later.
fn identity<'a>(tasks: &[&'a UntestedTask]) -> Vec<&'a str> {
    tasks.iter().map(|untested| &*untested.task.identity).sorted().collect()
}

fn finding(list: &AuditedList, tasks: &[&UntestedTask]) -> Finding {
    let story = &tasks[0].story;
    let names = some_of(tasks.iter().map(|untested| untested.task.name()));
    let (have, them) = if tasks.len() == 1 { ("has", "it") } else { ("have", "them") };
    let (place, remedy) = match story {
        Some(story) => (format!(" in story {story}"), format!("add a test task tagged [{story}] before {them}")),
        None => (String::new(), format!("add a test task before {them}, in the same section")),
    };
    let shown = |untested: &&UntestedTask| untested.task.location(&list.path).labelled("no test task covers this");
    Finding::new(
        RULE.id,
        if list.mandates_tests { Level::Error } else { Level::Warning },
        &identity(tasks),
        shown(&tasks[0]),
        format!("{names} {have} no test task{place}"),
        remedy,
    )
    .with_related(tasks[1..].iter().take(MAX_SHOWN).map(shown))
}
