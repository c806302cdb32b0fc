use std::collections::{HashMap, HashSet};

use strum::IntoStaticStr;

use super::call::{self, GatedCall};
use crate::model::event::{EventKind, Write, WriteEffect};
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::model::session::Session;
use crate::policy::gates::PlanWriteOptions;
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};
use crate::text;

pub const RULE: Rule = Rule {
    id: RuleId::PlanWrite,
    page: include_str!("../../../docs/rules/plan-write.md"),
    reads: &[RuleInput::Sessions],
    unit: "plan write",
    check,
};

#[derive(Clone, Copy, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum PlanReason {
    NoTrigger,
    NoTodos,
}

fn check(facts: &AuditFacts) -> Judgement {
    call::replay(facts, |session, judgement| judge(session, &facts.policy.plan_write, judgement))
}

fn judge(session: &Session, options: &PlanWriteOptions, judgement: &mut Judgement) {
    let mut has_person_spoken = false;
    let mut is_asked = options.triggers.entries().is_empty();
    let mut todos = HashMap::new();
    let mut reported = HashSet::new();
    let uses_todos = session.events.iter().any(|event| matches!(event.kind, EventKind::Todos { .. }));
    for event in &session.events {
        match &event.kind {
            EventKind::UserMessage(message) => {
                has_person_spoken = true;
                is_asked |= !message.triggers.is_empty();
            }
            EventKind::Todos { count } => {
                todos.insert(event.source.thread.as_deref(), *count);
            }
            _ => {}
        }
        let Some((write, path)) = call::written(event).filter(|(write, _)| write.effect != WriteEffect::Delete) else {
            continue;
        };
        if !options.planners.contains(&event.source.agent) || !options.is_plan(write) {
            continue;
        }
        judgement.checked += 1;
        // A subagent that keeps no list of its own works from the session's.
        let has_todos = todos.get(&event.source.thread.as_deref()).or(todos.get(&None)).is_some_and(|&count| count > 0);
        let owes_todos = options.needs_todos && (uses_todos || !write.may_lack_todo_tool);
        let reason = match (is_asked, has_todos || !owes_todos) {
            (false, _) => PlanReason::NoTrigger,
            (true, false) => PlanReason::NoTodos,
            (true, true) => continue,
        };
        let call = GatedCall { session, event };
        if !has_person_spoken && reason == PlanReason::NoTrigger {
            judgement.unaudited.push(
                call.unaudited("no message from a person precedes this plan write, so who asked for it is not known"),
            );
        } else if reported.insert(path) {
            judgement.findings.push(finding(call, write, path, reason, options));
        }
    }
}

fn finding(call: GatedCall, write: &Write, path: &str, reason: PlanReason, options: &PlanWriteOptions) -> Finding {
    let (fault, help) = match reason {
        PlanReason::NoTrigger => {
            let phrases = options.triggers.entries().iter().map(|phrase| format!("\"{phrase}\""));
            let phrases = text::listed(phrases, "or").unwrap_or_default();
            ("before a person asked for it", format!("have the planner keep to drafts until a person says {phrases}"))
        }
        PlanReason::NoTodos => {
            ("with an empty todo list", "have the planner register its steps with todowrite first".to_owned())
        }
    };
    let finding =
        call.finding(RULE.id, Level::Error, write.stable_path(), format!("wrote the plan {path} {fault}"), help);
    call::at_file(finding, path).because(reason)
}
