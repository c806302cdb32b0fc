use itertools::Itertools;
use strum::IntoStaticStr;

use super::{MAX_SHOWN, judge_lists, some_of};
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::read::tasks::{AuditedList, EarlyTick, OpenTest, Tie};
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};
use crate::text::counted;

pub const RULE: Rule = Rule {
    id: RuleId::TaskOrder,
    page: include_str!("../../../docs/rules/task-order.md"),
    reads: &[RuleInput::Tasks],
    unit: "ticked task",
    check,
};

#[derive(IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum OrderReason {
    TestOpen,
    TestAfter,
}

fn check(facts: &AuditFacts) -> Judgement {
    let mut judgement = judge_lists(facts, |list| list.ticked_code, faults);
    for finding in &mut judgement.findings {
        // Staged ticks are not history yet.
        if let Some(commit) = finding.commit.filter(|&commit| Some(commit) != facts.history.staged) {
            let is_root = facts.history.commit(commit).is_some_and(|commit| commit.parents.is_empty());
            let from = if is_root { "--root".into() } else { format!("{}~", commit.short()) };
            finding.help += &format!(" in or before {} (git rebase -i {from})", commit.short());
        }
    }
    let together: usize = facts.tasks.lists.iter().map(|list| list.ticked_together).sum();
    if together > 0 {
        let tasks = counted(together, "task");
        judgement
            .notes
            .push(format!("Order not shown for {tasks}: test and implementation were ticked in one commit."));
    }
    judgement
}

/// What makes the ticks of one commit one finding.
#[derive(PartialEq, Eq, Hash)]
enum TickGroup<'a> {
    Story(&'a str),
    /// The identities of the open tests, for tasks with no story.
    Tests(Vec<&'a str>),
}

impl<'a> TickGroup<'a> {
    fn of(tick: &'a EarlyTick) -> Self {
        match &tick.story {
            Some(story) => Self::Story(story),
            None => Self::Tests(tick.tests.iter().map(|test| &*test.line.identity).collect()),
        }
    }
}

fn faults(list: &AuditedList) -> Vec<Finding> {
    let first_ticks = list.early_ticks.iter().enumerate().sorted_by_key(|(_, tick)| level(tick));
    let first_ticks = first_ticks.unique_by(|&(_, tick)| identity(tick));
    let groups = first_ticks.into_group_map_by(|&(_, tick)| (tick.commit, TickGroup::of(tick)));
    let mut findings = Vec::new();
    for group in groups.into_values().sorted_by_key(|group| group[0].0) {
        let ticks = group.iter().map(|&(_, tick)| tick).filter(|tick| is_at_fault(tick)).collect_vec();
        if !ticks.is_empty() {
            // Earlier releases made several findings of some groups, and any of these ticks may have led one.
            findings.push(group.iter().fold(finding(&ticks), |finding, (_, tick)| finding.formerly(&identity(tick))));
        }
    }
    findings
}

fn identity(tick: &EarlyTick) -> [&str; 2] {
    [&tick.task.identity, &tick.tests[0].line.identity]
}

fn is_at_fault(tick: &EarlyTick) -> bool {
    !tick.is_upkeep && owed_tests(tick).next().is_some()
}

/// The open tests that could have come before the task. A closing check that is listed after it could not.
fn owed_tests(tick: &EarlyTick) -> impl Iterator<Item = &OpenTest> {
    tick.tests.iter().filter(|test| tick.is_test_listed_first || !test.is_closing_check)
}

/// The level of an early tick. An error needs a tight tie, and no sign that the box is merely stale.
fn level(tick: &EarlyTick) -> Level {
    let is_proven = owed_tests(tick).any(|test| proves_fault(tick, test));
    if is_proven && !tick.is_over_open_children && !tick.has_closer_test { Level::Error } else { Level::Warning }
}

fn proves_fault(tick: &EarlyTick, test: &OpenTest) -> bool {
    let is_own_test = match test.tie {
        _ if tick.is_test_listed_first => test.tie.is_tight(),
        Tie::Name | Tie::Subject | Tie::RedGreen => true,
        // A later test waits for all that it needs, and may be a check by hand.
        Tie::Dependency => test.is_automated,
        Tie::Story => tick.is_whole_story,
        _ => false,
    };
    is_own_test && !test.is_optional && !test.has_file
}

fn finding(ticks: &[&EarlyTick]) -> Finding {
    let tick = ticks[0];
    let open = ticks.iter().flat_map(|tick| owed_tests(tick));
    let open = open.unique_by(|test| (test.line.number, &test.line.identity)).collect_vec();
    let tasks = some_of(ticks.iter().map(|tick| tick.task.name()));
    let tests = some_of(open.iter().map(|test| test.line.name()));
    let (were, their) = if ticks.len() == 1 { ("was", "its") } else { ("were", "their") };
    let (noun, verb) = if open.len() == 1 { ("test", "was") } else { ("tests", "were") };
    let is_deleted = open.iter().all(|test| test.line.quote.is_none());
    let (state, remedy) = if is_deleted { ("deleted, not done", "restore and tick") } else { ("still open", "tick") };
    let ticked = |tick: &EarlyTick| tick.task.location(&tick.path).labelled("ticked in this commit");
    let shown = open.iter().take(MAX_SHOWN).map(|test| test.line.location(&tick.path).labelled(label(test)));
    Finding::new(
        RULE.id,
        level(tick),
        &identity(tick),
        ticked(tick),
        format!("{tasks} {were} ticked while {their} {noun} {tests} {verb} {state}"),
        format!("write the {noun}, then {remedy} {tests}"),
    )
    .because(if tick.is_test_listed_first { OrderReason::TestOpen } else { OrderReason::TestAfter })
    .in_commit(tick.commit)
    .with_related(shown.chain(ticks[1..].iter().take(MAX_SHOWN).map(|tick| ticked(tick))))
}

fn label(test: &OpenTest) -> String {
    let state = match test.line.quote {
        Some(_) => ", still open".into(),
        None => format!(" {}, deleted while open", test.line.name()),
    };
    let optional = if test.is_optional { "; optional" } else { "" };
    let file = if test.has_file { "; its file is committed" } else { "" };
    format!("its test{state} ({}{optional}{file})", test.tie)
}
