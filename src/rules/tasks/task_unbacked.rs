use itertools::Itertools;

use super::{MAX_SHOWN, judge_lists, some_of};
use crate::model::finding::{Finding, Level, Location};
use crate::model::role::Role;
use crate::model::rule_id::RuleId;
use crate::read::tasks::{AuditedList, UnbackedTask};
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};

pub const RULE: Rule = Rule {
    id: RuleId::TaskUnbacked,
    page: include_str!("../../../docs/rules/task-unbacked.md"),
    reads: &[RuleInput::Tasks],
    unit: "ticked task",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    judge_lists(facts, |list| list.ticked_with_files, faults)
}

/// The tasks of one story that one commit ticks are one finding. So are its implementation tasks with no story.
fn faults(list: &AuditedList) -> Vec<Finding> {
    let groups = list.unbacked.iter().enumerate().into_group_map_by(|&(position, unbacked)| {
        let stands_alone = unbacked.story.is_none() && unbacked.role == Role::Test;
        (unbacked.commit, &unbacked.story, if stands_alone { Some(position) } else { None })
    });
    let in_order = groups.into_values().sorted_by_key(|group| group[0].0);
    in_order.map(|group| finding(&group.into_iter().map(|(_, unbacked)| unbacked).collect_vec())).collect()
}

fn finding(tasks: &[&UnbackedTask]) -> Finding {
    let first = tasks[0];
    let names = some_of(tasks.iter().map(|unbacked| unbacked.task.name()));
    let files = some_of(tasks.iter().map(|unbacked| unbacked.file.clone()));
    let content = if first.role == Role::Test { "test" } else { "code" };
    let (message, help) = match tasks {
        [_] => (
            format!("{names} was ticked, but no file named {files} is in that commit or at the head"),
            format!("commit {files}, or correct the task to name the file that holds the {content}"),
        ),
        _ => (
            format!("{names} were ticked, but {files} are neither in that commit nor at the head"),
            format!("commit {files}, or correct the tasks to name the files that hold the work"),
        ),
    };
    let mut finding = Finding::new(RULE.id, Level::Warning, &[&first.task.identity], ticked(first), message, help);
    for other in &tasks[1..] {
        finding = finding.formerly(&[&other.task.identity]);
    }
    finding.in_commit(first.commit).with_related(tasks[1..].iter().take(MAX_SHOWN).map(|other| ticked(other)))
}

fn ticked(unbacked: &UnbackedTask) -> Location {
    unbacked.task.location(&unbacked.path).labelled("ticked in this commit")
}
