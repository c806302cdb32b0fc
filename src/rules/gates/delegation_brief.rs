use std::collections::HashMap;

use strum::IntoStaticStr;

use super::call::{self, Call};
use crate::activity::{Effect, EventKind};
use crate::briefs::{Brief, Delegation, Order, Part};
use crate::finding::{Finding, Level};
use crate::model::Model;
use crate::policy::paths::Role;
use crate::rule_id::RuleId;
use crate::rules::{Judgement, Rule, Source};
use crate::sessions::Session;
use crate::text;

pub const RULE: Rule = Rule {
    id: RuleId::DelegationBrief,
    page: include_str!("../../../docs/rules/delegation-brief.md"),
    reads: &[Source::Sessions],
    unit: "delegation",
    check,
};

#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum Reason {
    TooShort,
    NoBrief,
    Partial,
}

/// What a subagent's own transcript shows that it wrote, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wrote {
    Nothing,
    Something,
    ProductionCode,
}

fn check(model: &Model) -> Judgement {
    let min_length = model.policy.delegation_brief.min_length;
    call::replay(model, |session, judgement| {
        let writes = writes_by_thread(session);
        for event in &session.events {
            let Some(delegation) = call::delegated(event) else { continue };
            let call = Call { session, event };
            let Some(brief) = &delegation.brief else {
                judgement.unaudited.push(call.unreadable_prompt());
                continue;
            };
            judgement.checked += 1;
            let wrote = delegation.child.as_deref().map(|child| writes.get(child).copied().unwrap_or(Wrote::Nothing));
            let level = highest_level(delegation, brief, wrote);
            judgement.findings.extend(level.and_then(|level| finding(call, delegation, brief, level, min_length)));
        }
    })
}

/// None if the delegation needs no brief.
fn highest_level(delegation: &Delegation, brief: &Brief, wrote: Option<Wrote>) -> Option<Level> {
    match (brief.order, wrote) {
        _ if brief.length == 0 => None,
        (Order::PlanFile | Order::ReadOnly, _) => None,
        (_, Some(Wrote::ProductionCode)) => Some(Level::Error),
        _ if delegation.read_only && !brief.risky => None,
        (Order::Change, Some(Wrote::Nothing)) | (Order::LikelyChange, _) => Some(Level::Warning),
        (Order::Change, _) => Some(Level::Error),
        (Order::Documents | Order::Inquiry | Order::Unclear, _) => None,
    }
}

fn finding(call: Call, delegation: &Delegation, brief: &Brief, level: Level, min_length: usize) -> Option<Finding> {
    let missing = text::listed(Part::ALL.iter().filter(|part| !brief.parts.contains(part)), "or");
    let (reason, level, fault) = if brief.length < min_length {
        let length = text::counted(brief.length, "character");
        (Reason::TooShort, level, format!("in {length}, where a brief takes at least {min_length}"))
    } else if brief.parts.is_empty() {
        (Reason::NoBrief, level, format!("with no {}", missing?))
    } else {
        (Reason::Partial, Level::Warning, format!("with no {}", missing?))
    };
    let deed = format!("handed a change to {} {fault}", delegation.target.as_deref().unwrap_or("a subagent"));
    let help = "give a subagent that changes code a goal, its steps as a list, and a check that says when it is done";
    Some(call.finding(RULE.id, level, "", deed, help).because(reason))
}

fn writes_by_thread(session: &Session) -> HashMap<&str, Wrote> {
    let mut writes = HashMap::new();
    for event in &session.events {
        let wrote = match &event.kind {
            EventKind::Write(write) if write.blocked => continue,
            EventKind::Write(write) if write.role == Role::Production && write.effect != Effect::Unknown => {
                Wrote::ProductionCode
            }
            EventKind::Write(_) | EventKind::UnreadCommand => Wrote::Something,
            // It may have had the code written by another.
            EventKind::Delegation(delegation) if !delegation.blocked && delegation.may_change_code() => {
                Wrote::Something
            }
            _ => continue,
        };
        if let Some(thread) = event.thread.as_deref() {
            let most = writes.entry(thread).or_insert(wrote);
            *most = wrote.max(*most);
        }
    }
    writes
}
