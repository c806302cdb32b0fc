use jiff::SignedDuration;

use super::call::{self, GatedCall};
use crate::model::event::{Event, EventKind};
use crate::model::finding::Level;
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
        let mut last_run = None;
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
            match last_run.map(|run| Some(event.time?.duration_since(run.time?))) {
                Some(Some(age)) if age <= recent => {}
                Some(None) => {
                    judgement
                        .unaudited
                        .push(call.unaudited("with no times, the age of the last test run is not known"));
                    continue;
                }
                _ => {
                    let window = text::counted(options.minutes as usize, "minute");
                    let runner = text::listed(agents.test_runners.entries(), "or");
                    let or_runner = runner.map(|runner| format!(", or delegate to {runner},")).unwrap_or_default();
                    judgement.findings.push(call.finding(
                        RULE.id,
                        Level::Warning,
                        "",
                        format!("handed implementation to {target} with no test run in the {window} before"),
                        format!("run the tests{or_runner} before handing off implementation"),
                    ));
                }
            }
            judgement.checked += 1;
        }
    })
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
