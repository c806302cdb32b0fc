use itertools::Itertools;

use super::call::{self, GatedCall};
use crate::model::delegation::{Delegation, FREE_TEXT};
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::policy::gates::{AgentNames, is_same_agent};
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};
use crate::text;

pub const RULE: Rule = Rule {
    id: RuleId::DelegationHierarchy,
    page: include_str!("../../../docs/rules/delegation-hierarchy.md"),
    reads: &[RuleInput::Sessions],
    unit: "delegation",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    call::replay(facts, |session, judgement| {
        for event in &session.events {
            let call = GatedCall { session, event };
            let Some((delegation, target)) = call.routing(facts, judgement) else { continue };
            let lists = lists_of(&event.source.agent, facts);
            if lists.is_empty() {
                continue;
            }
            judgement.checked += 1;
            if !lists.iter().any(|list| list.contains(target)) {
                judgement.findings.push(finding(call, delegation, target, &lists));
            }
        }
    })
}

/// The policy's lists of the agents that a caller may call.
fn lists_of<'a>(caller: &str, facts: &'a AuditFacts) -> Vec<&'a AgentNames> {
    let allow = &facts.policy.delegation_hierarchy.allow;
    allow.iter().filter(|(name, _)| is_same_agent(name, caller)).map(|(_, list)| list).collect()
}

fn finding(call: GatedCall, delegation: &Delegation, target: &str, lists: &[&AgentNames]) -> Finding {
    let caller = &call.event.source.agent;
    let remedy = match text::listed(lists.iter().flat_map(|list| list.entries()).unique(), "or") {
        Some(allowed) => format!("call only {allowed}"),
        None => "do the work itself".into(),
    };
    let addition = if target.contains(FREE_TEXT) { "the agent that it called" } else { target };
    let help = format!("have {caller} {remedy}, or add {addition} to its list in [delegation-hierarchy.allow]");
    let finding = call.finding(RULE.id, Level::Error, target, format!("called {target}, which it may not call"), help);
    match &delegation.original_target {
        Some(original) => call.formerly_about(original, finding),
        None => finding,
    }
}
