use rustc_hash::FxHashMap;

use crate::model::event::{Event, EventKind};
use crate::model::finding::{Finding, Level, Location};
use crate::model::hook::{HookEvent, HookOutcome, HookedCommand};
use crate::model::rule_id::RuleId;
use crate::model::session::Session;
use crate::rules::facts::AuditFacts;
use crate::rules::gates::GatedCall;
use crate::rules::{Judgement, Rule, RuleInput};

pub const RULE: Rule = Rule {
    id: RuleId::HookBypassed,
    page: include_str!("../../../docs/rules/hook-bypassed.md"),
    reads: &[RuleInput::Sessions],
    unit: "session",
    check,
};

/// A commit or push that a hook stopped.
struct HookStop<'a> {
    event: &'a Event,
    hook: HookEvent,
}

fn check(facts: &AuditFacts) -> Judgement {
    Judgement::new(facts.sessions.judged().count(), facts.sessions.judged().flat_map(bypasses))
}

fn bypasses(session: &Session) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut stops = FxHashMap::default();
    for event in &session.events {
        match event.kind {
            EventKind::Hook(hook) if matches!(hook.outcome, HookOutcome::Refused | HookOutcome::Stalled) => {
                stops.insert(hook.command, HookStop { event, hook });
            }
            EventKind::Hook(hook) => {
                if let Some(stop) = stops.remove(&hook.command)
                    && hook.outcome == HookOutcome::Skipped
                    && event.in_range
                {
                    findings.push(finding(GatedCall { session, event }, &stop));
                }
            }
            EventKind::Commit { .. } => {
                stops.remove(&HookedCommand::Commit);
            }
            _ => {}
        }
    }
    findings
}

fn finding(bypass: GatedCall, stop: &HookStop) -> Finding {
    let HookEvent { command, outcome } = stop.hook;
    let done = match command {
        HookedCommand::Commit => "committed",
        HookedCommand::Push => "pushed",
    };
    let deed = format!("{done} without the hook that had {outcome} the {command}");
    let help = "run the hook's checks on this work and fix what they find, or make the hook quick enough to wait for";
    bypass.finding(RULE.id, Level::Warning, &command.to_string(), deed, help).with_related([
        timeline_step(stop.event, format!("a hook {outcome} the {command}")),
        timeline_step(bypass.event, format!("{done} without the hook")),
    ])
}

fn timeline_step(event: &Event, label: String) -> Location {
    event.location().labelled(label)
}
