use std::collections::HashMap;

use strum::IntoStaticStr;

use super::call::{self, GatedCall};
use crate::model::delegation::{Brief, BriefPart, Delegation, PromptOrder};
use crate::model::event::{EventKind, WriteEffect};
use crate::model::finding::{Finding, Level};
use crate::model::role::Role;
use crate::model::rule_id::RuleId;
use crate::model::session::Session;
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};
use crate::text;

pub const RULE: Rule = Rule {
    id: RuleId::DelegationBrief,
    page: include_str!("../../../docs/rules/delegation-brief.md"),
    reads: &[RuleInput::Sessions],
    unit: "delegation",
    check,
};

#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum BriefReason {
    TooShort,
    NoBrief,
    Partial,
}

/// What a subagent's own transcript shows that it wrote, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SubagentWrites {
    Nothing,
    Something,
    ProductionCode,
}

fn check(facts: &AuditFacts) -> Judgement {
    let min_length = facts.policy.delegation_brief.min_length;
    call::replay(facts, |session, judgement| {
        let writes = writes_by_thread(session);
        for event in &session.events {
            let Some(delegation) = call::delegated(event) else { continue };
            let call = GatedCall { session, event };
            let Some(brief) = &delegation.brief else {
                judgement.unaudited.push(call.unreadable_prompt());
                continue;
            };
            judgement.checked += 1;
            let wrote =
                delegation.child.as_deref().map(|child| writes.get(child).copied().unwrap_or(SubagentWrites::Nothing));
            let level = highest_level(delegation, brief, wrote);
            judgement.findings.extend(level.and_then(|level| finding(call, delegation, brief, level, min_length)));
        }
    })
}

/// The highest level that a poor brief can draw, unless the delegation needs no brief.
fn highest_level(delegation: &Delegation, brief: &Brief, wrote: Option<SubagentWrites>) -> Option<Level> {
    match (brief.order, wrote) {
        _ if brief.length == 0 => None,
        (PromptOrder::PlanFile | PromptOrder::ReadOnly, _) => None,
        (_, Some(SubagentWrites::ProductionCode)) => Some(Level::Error),
        _ if delegation.read_only && !brief.risky => None,
        (PromptOrder::Change, Some(SubagentWrites::Nothing)) | (PromptOrder::LikelyChange, _) => Some(Level::Warning),
        (PromptOrder::Change, _) => Some(Level::Error),
        (PromptOrder::Documents | PromptOrder::Inquiry | PromptOrder::Unclear, _) => None,
    }
}

fn finding(
    call: GatedCall,
    delegation: &Delegation,
    brief: &Brief,
    level: Level,
    min_length: usize,
) -> Option<Finding> {
    let missing = text::listed(BriefPart::ALL.iter().filter(|part| !brief.parts.contains(part)), "or");
    let (reason, level, fault) = if brief.length < min_length {
        let length = text::counted(brief.length, "character");
        (BriefReason::TooShort, level, format!("in {length}, where a brief takes at least {min_length}"))
    } else if brief.parts.is_empty() {
        (BriefReason::NoBrief, level, format!("with no {}", missing?))
    } else {
        (BriefReason::Partial, Level::Warning, format!("with no {}", missing?))
    };
    let deed = format!("handed a change to {} {fault}", delegation.target.as_deref().unwrap_or("a subagent"));
    let help = "give a subagent that changes code a goal, its steps as a list, and a check that says when it is done";
    Some(call.finding(RULE.id, level, "", deed, help).because(reason))
}

fn writes_by_thread(session: &Session) -> HashMap<&str, SubagentWrites> {
    let mut writes = HashMap::new();
    for event in &session.events {
        let wrote = match &event.kind {
            EventKind::Write(write) if write.blocked => continue,
            EventKind::Write(write) if write.role == Role::Production && write.effect != WriteEffect::Unknown => {
                SubagentWrites::ProductionCode
            }
            EventKind::Write(_) | EventKind::UnreadCommand => SubagentWrites::Something,
            // It may have had the code written by another.
            EventKind::Delegation(delegation) if !delegation.blocked && delegation.may_change_code() => {
                SubagentWrites::Something
            }
            _ => continue,
        };
        if let Some(thread) = event.source.thread.as_deref() {
            let most = writes.entry(thread).or_insert(wrote);
            *most = wrote.max(*most);
        }
    }
    writes
}
