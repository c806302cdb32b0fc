use rustc_hash::FxHashSet;

use super::credit::WhyUnshown;
use super::facts::AuditFacts;
use super::{Judgement, Rule, RuleInput, remedies};
use crate::git::Change;
use crate::model::finding::{Finding, Level, Location};
use crate::model::rule_id::RuleId;

pub const RULE: Rule = Rule {
    id: RuleId::TestFirstUnshown,
    page: include_str!("../../docs/rules/test-first-unshown.md"),
    reads: &[RuleInput::Sessions, RuleInput::Code],
    unit: "source file",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    if !facts.policy.is_asked_for_anywhere(RULE.id) {
        return Judgement::default();
    }
    let with_new_code: FxHashSet<_> = facts.code.packages.iter().flat_map(|package| &package.changed_sources).collect();
    // Without a base, files are not compared, and all of each is new.
    let is_all_new = facts.history.base.is_none();

    let mut judgement = Judgement::default();
    for file in facts.credits() {
        if file.test_first == Err(WhyUnshown::Refactored) || !(is_all_new || with_new_code.contains(&file.path)) {
            continue;
        }
        if !facts.policy.is_asked_for(RULE.id, &file.path) {
            continue;
        }
        judgement.checked += 1;
        if let (Err(why), Some(change)) = (file.test_first, facts.history.change(&file.path)) {
            judgement.findings.push(finding(change, why, facts).offering(facts.code.refactor_waiver()));
        }
    }
    judgement
}

fn finding(change: &Change, why: WhyUnshown, facts: &AuditFacts) -> Finding {
    let path = &change.path;
    // The file as the base has it, so that a waiver does not cover the next pull request.
    let content = change.before.map(|id| id.to_string()).unwrap_or_default();
    let message = format!("nothing shows that {path} was built test-first: {why}");
    let help = if why == WhyUnshown::NoSession {
        "if an agent wrote it, run tdd-audit record where it worked, and commit what that writes;\n\
         otherwise commit its test before its code"
            .into()
    } else {
        let command = remedies::restore_command(path, facts);
        format!("have the agent take the code back{command},\nsee its test fail, and write it again")
    };
    Finding::new(RULE.id, Level::Warning, &[path, &content], Location::file(path), message, help)
}
