use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::git::Change;
use crate::model::event::EventKind;
use crate::model::finding::{Finding, Level, Location};
use crate::model::role::Role;
use crate::model::rule_id::RuleId;
use crate::policy::Preset;
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};

pub const RULE: Rule = Rule {
    id: RuleId::SessionMissing,
    page: include_str!("../../../docs/rules/session-missing.md"),
    reads: &[RuleInput::Sessions],
    unit: "source file",
    check,
};

fn check(AuditFacts { policy, history, sessions, .. }: &AuditFacts) -> Judgement {
    let is_on_everywhere = sessions.are_expected || policy.preset == Preset::Strict;
    if !is_on_everywhere && !policy.is_asked_for_anywhere(RULE.id) {
        return Judgement::default();
    }
    let events = sessions.all.iter().flat_map(|session| &session.events).filter(|event| event.in_range);
    let written: FxHashSet<_> = events
        .filter_map(|event| match &event.kind {
            EventKind::Write(write) if !write.blocked => write.path.as_ref(),
            _ => None,
        })
        .collect();
    // What a deleted file held is nobody's new work when it turns up under another name.
    let moved: FxHashSet<_> =
        history.changes.iter().filter(|change| change.after.is_none()).map(|change| change.before).collect();
    let is_new_code = |change: &&Change| {
        change.after.is_some() && !moved.contains(&change.after) && policy.paths.role(&change.path) == Role::Production
    };
    let mut changed = history.changes.iter().filter(is_new_code).collect_vec();
    changed.retain(|change| is_on_everywhere || policy.is_asked_for(RULE.id, &change.path));
    let finding = |change: &&Change| {
        // Of the file as the base has it: a waiver must not cover the next pull request.
        let content = change.before.map(|id| id.to_string()).unwrap_or_default();
        Finding::new(
            RULE.id,
            Level::Warning,
            &[&change.path, &content],
            Location::file(&change.path),
            format!("{} changed, and no session wrote it", change.path),
            "run tdd-audit record where the agent worked, and commit what it writes",
        )
    };
    Judgement::new(changed.len(), changed.iter().filter(|change| !written.contains(&change.path)).map(finding))
}
