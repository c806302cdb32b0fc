use jiff::SignedDuration;

use super::call::{self, GatedCall};
use crate::model::event::{Event, EventKind};
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::policy::gates::AgentOptions;
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};
use crate::text;

pub const RULE: Rule = Rule {
    id: RuleId::DelegationUntested,
    page: include_str!("../../../docs/rules/delegation-untested.md"),
    reads: &[RuleInput::Sessions],
    unit: "delegation",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    let agents = &facts.policy.agents;
    let options = &facts.policy.delegation_untested;
    let recent = SignedDuration::from_mins(options.minutes.into());
    call::replay(facts, |session, judgement| {
        let mut last_run: Option<&Event> = None;
        for event in &session.events {
            if is_test_run(event, agents) {
                last_run = Some(event);
            }
            let call = GatedCall { session, event };
            let Some((delegation, target)) = call.routing(facts, judgement) else { continue };
            let implements = options.implementers.contains(target) && delegation.may_change_code();
            if !implements || !agents.orchestrators.contains(&event.source.agent) {
                continue;
            }
            let is_tested = match last_run.map(|run| (run.time, event.time)) {
                Some((Some(run_time), Some(time))) => time.duration_since(run_time) <= recent,
                Some(_) => {
                    let why = "with no times, the age of the last test run is not known";
                    judgement.unaudited.push(call.unaudited(why));
                    continue;
                }
                None => false,
            };
            if !is_tested {
                judgement.findings.push(finding(call, target, facts));
            }
            judgement.checked += 1;
        }
    })
}

fn finding(call: GatedCall, target: &str, facts: &AuditFacts) -> Finding {
    let window = text::counted(facts.policy.delegation_untested.minutes as usize, "minute");
    let runner = text::listed(facts.policy.agents.test_runners.entries(), "or");
    let or_runner = runner.map(|runner| format!(", or delegate to {runner},")).unwrap_or_default();
    let message = format!("handed implementation to {target} with no test run in the {window} before");
    let help = format!("run the tests{or_runner} before handing off implementation");
    call.finding(RULE.id, Level::Warning, "", message, help)
}

fn is_test_run(event: &Event, agents: &AgentOptions) -> bool {
    match &event.kind {
        EventKind::TestRun(_) => true,
        EventKind::Delegation(delegation) => {
            !delegation.blocked && delegation.target.as_ref().is_some_and(|target| agents.test_runners.contains(target))
        }
        _ => false,
    }
}
