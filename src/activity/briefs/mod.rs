//! Reads a person's messages and a delegation's prompt into the facts that the gates need.

mod agent_name;
mod clause;
mod object;
mod order;
mod order_cases;
mod outline;
mod parts;
mod topics;

use itertools::Itertools;

pub use self::order_cases::{OrderCase, order_cases};
use crate::model::delegation::{Brief, Delegation, UserMessage};
use crate::policy::Policy;
use crate::text::words::LowerCaseText;

/// A delegation as the transcript has it.
#[derive(Clone, Copy, Debug)]
pub struct DelegationRequest<'a> {
    /// The first of `agent`, `subagent_type` and `name`.
    pub agent: Option<&'a str>,
    pub category: Option<&'a str>,
    /// The prompt, unless it is encrypted.
    pub prompt: Option<&'a str>,
    pub blocked: bool,
}

pub fn read_message(text: &str, policy: &Policy) -> UserMessage {
    let text = LowerCaseText::new(&text.split_whitespace().join(" "));
    UserMessage { triggers: policy.plan_write.triggers.matches(&text).map(|found| found.entry.into()).collect() }
}

pub fn read_delegation(request: DelegationRequest, policy: &Policy) -> Delegation {
    let mut delegation = Delegation {
        target: None,
        original_target: None,
        blocked: request.blocked,
        child: None,
        unknown_category: None,
        read_only: false,
        brief: request.prompt.map(|prompt| Box::new(read_brief(prompt, policy))),
    };
    if let Some(agent) = unless_blank(request.agent) {
        let shown = agent_name::shown_target(agent, policy);
        if shown != agent {
            delegation.original_target = Some(agent.to_owned());
        }
        delegation.target = Some(shown);
    } else if let Some(category) = unless_blank(request.category) {
        match policy.agents.categories.iter().find(|(name, _)| name.eq_ignore_ascii_case(category)) {
            Some((_, agent)) => delegation.target = Some(agent.clone()),
            None => delegation.unknown_category = Some(agent_name::shown_category(category).to_owned()),
        }
    }
    let read_only_agents = &policy.delegation_brief.read_only_agents;
    delegation.read_only = delegation.target.as_ref().is_some_and(|target| read_only_agents.contains(target));
    delegation
}

fn unless_blank(field: Option<&str>) -> Option<&str> {
    field.map(str::trim).filter(|text| !text.is_empty())
}

fn read_brief(prompt: &str, policy: &Policy) -> Brief {
    // One line ending, so that a prompt is as long on Windows as anywhere else.
    let prompt = prompt.trim().replace("\r\n", "\n");
    let lines = outline::read(&prompt, &policy.delegation_brief.parts);
    let orders = order::read(&lines, policy);
    Brief {
        length: prompt.chars().count(),
        order: orders.case.order,
        decided_by: Some(orders.case.name),
        risky: orders.is_risky,
        parts: parts::read(&lines, &orders, policy),
        topics: topics::read(&lines, policy),
    }
}
