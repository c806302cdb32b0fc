use super::call::{self, GatedCall};
use crate::model::delegation::{Brief, TopicMention};
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::policy::gates::{Topic, is_same_agent};
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};
use crate::text;

pub const RULE: Rule = Rule {
    id: RuleId::DelegationCompetency,
    page: include_str!("../../../docs/rules/delegation-competency.md"),
    reads: &[RuleInput::Sessions],
    unit: "delegation",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    let agents = &facts.policy.agents;
    let topics = &facts.policy.delegation_competency.topics;
    call::replay(facts, |session, judgement| {
        for event in &session.events {
            let call = GatedCall { session, event };
            let Some((delegation, target)) = call.routing(facts, judgement) else { continue };
            if !agents.orchestrators.contains(&event.source.agent) {
                continue;
            }
            let Some(brief) = &delegation.brief else {
                judgement.unaudited.push(call.unreadable_prompt());
                continue;
            };
            judgement.checked += 1;
            if delegation.read_only || agents.test_runners.contains(target) || agents.auditors.contains(target) {
                continue;
            }
            let mentioned = || brief.topics.iter().filter_map(|mention| Some((mention, topics.get(&mention.topic)?)));

            // Work on two topics can go to only one of their specialists.
            if !mentioned().any(|(mention, topic)| mention.certain && may_take(target, topic)) {
                let misrouted = mentioned().filter(|(_, topic)| !may_take(target, topic));
                judgement
                    .findings
                    .extend(misrouted.map(|(mention, topic)| finding(call, target, brief, mention, topic)));
            }
        }
    })
}

fn may_take(agent: &str, topic: &Topic) -> bool {
    is_same_agent(&topic.specialist, agent) || topic.also.contains(agent)
}

fn finding(call: GatedCall, target: &str, brief: &Brief, mention: &TopicMention, topic: &Topic) -> Finding {
    let name = &mention.topic;
    let specialist = &topic.specialist;
    let (level, work) = if mention.certain && !brief.order.spares_code() {
        (Level::Error, format!("{name} work"))
    } else {
        (Level::Warning, format!("what may be {name} work"))
    };
    let words = text::listed(&mention.words, "and").unwrap_or_default();
    let deed = format!("sent {work} ({words}) to {target}, not to {specialist}");
    call.finding(RULE.id, level, name, deed, format!("delegate {name} work to {specialist}"))
}
