use std::collections::HashSet;

use super::call::{self, GatedCall};
use crate::model::finding::Level;
use crate::model::rule_id::RuleId;
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};
use crate::text;

pub const RULE: Rule = Rule {
    id: RuleId::PlannerScope,
    page: include_str!("../../../docs/rules/planner-scope.md"),
    reads: &[RuleInput::Sessions],
    unit: "planner write",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    let options = &facts.policy.planner_scope;
    call::replay(facts, |session, judgement| {
        let mut reported = HashSet::new();
        for event in &session.events {
            let Some((write, path)) = call::written(event) else { continue };
            if !options.planners.contains(&event.source.agent) {
                continue;
            }
            judgement.checked += 1;
            if !options.allows(write) && reported.insert(path) {
                let allowed = text::listed(options.paths.patterns(), "or").unwrap_or_else(|| "reading".into());
                let finding = GatedCall { session, event }.finding(
                    RULE.id,
                    Level::Error,
                    write.stable_path(),
                    format!("is a planner, and changed {path}, which is no plan"),
                    format!("leave this file to an agent that implements, and keep planners to {allowed}"),
                );
                judgement.findings.push(call::at_file(finding, path));
            }
        }
    })
}
