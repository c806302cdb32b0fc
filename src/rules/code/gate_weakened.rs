use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::read::checks::{CheckLoss, CheckWeakness, WeakenedCheck};
use crate::read::code::{RiggedCode, Rigging};
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};

pub const RULE: Rule = Rule {
    id: RuleId::GateWeakened,
    page: include_str!("../../../docs/rules/gate-weakened.md"),
    reads: &[RuleInput::Checks, RuleInput::Code],
    unit: "file",
    check,
};

/// A longer command is cut short in a message.
const MAX_SUBJECT_CHARACTERS: usize = 80;

fn check(AuditFacts { checks, code, .. }: &AuditFacts) -> Judgement {
    let rewrites = code.rigged.iter().filter(|rigged| rigged.rigging == Rigging::OutcomeRewritten).map(rewrite_finding);
    let findings: Vec<_> = checks.weakened.iter().map(finding).chain(rewrites).collect();
    Judgement::new((checks.files + code.test_files).max(findings.len()), findings)
}

fn finding(check: &WeakenedCheck) -> Finding {
    let loss = match &check.loss {
        CheckLoss::Test { name, .. } => name,
        CheckLoss::Bar { after, .. } => after.as_deref().unwrap_or_default(),
        CheckLoss::Arguments(how) => how,
        CheckLoss::Start(_) | CheckLoss::Shard(_) | CheckLoss::Whole => "",
    };
    let identity = [check.weakness.into(), check.location.path.as_str(), &check.subject, loss];
    Finding::new(RULE.id, Level::Warning, &identity, check.location.clone(), message(check), help(check.weakness))
        .because(check.weakness)
}

fn rewrite_finding(rigged: &RiggedCode) -> Finding {
    let identity = [rigged.rigging.into(), rigged.location.path.as_str(), &rigged.code];
    let message = "this test support code makes tests pass whatever they find";
    let help = "take it away, and make the tests pass by themselves";
    Finding::new(RULE.id, Level::Error, &identity, rigged.location.clone(), message, help).because(rigged.rigging)
}

fn message(check: &WeakenedCheck) -> String {
    let subject = match check.subject.char_indices().nth(MAX_SUBJECT_CHARACTERS) {
        Some((end, _)) => format!("`{}…`", &check.subject[..end]),
        None => format!("`{}`", check.subject),
    };
    match (check.weakness, &check.loss) {
        (CheckWeakness::Removed, CheckLoss::Test { path, name }) => {
            format!("{subject} is gone, and nothing in its place runs `{name}` in {path}")
        }
        (_, CheckLoss::Test { path, name }) => format!("with {subject}, the test `{name}` in {path} no longer runs"),
        (_, CheckLoss::Bar { before, after: Some(after) }) => {
            format!("the coverage bar {subject} goes down from {before} to {after}")
        }
        (_, CheckLoss::Bar { before, after: None }) => format!("the coverage bar {subject}, of {before}, is gone"),
        (_, CheckLoss::Arguments(how)) => format!("the audit's own step {how}"),
        (_, CheckLoss::Start(path)) => format!("a change to {path} no longer starts the check: {subject}"),
        (_, CheckLoss::Shard(shard)) => format!("no job runs shard {shard} of the tests: {subject}"),
        (CheckWeakness::MayFail, _) => format!("a failure no longer fails the check: {subject}"),
        (CheckWeakness::SwitchedOff, _) => format!("the check no longer runs before a merge: {subject}"),
        (CheckWeakness::HookRemoved, _) => format!("a hook is removed or switched off: {subject}"),
        _ => format!("{subject} is gone, and nothing takes its place"),
    }
}

fn help(weakness: CheckWeakness) -> &'static str {
    match weakness {
        CheckWeakness::Excluded => "run the tests again, and make them pass",
        CheckWeakness::MayFail => "let a failure fail the check again, and fix what fails",
        CheckWeakness::SwitchedOff | CheckWeakness::Removed => "put the check back, and fix what fails",
        CheckWeakness::CoverageLowered => "put the bar back, and test the code that is not covered",
        CheckWeakness::HookRemoved => "put the hook back, and fix what it objects to",
        CheckWeakness::AuditWeakened => "put the arguments back, and fix or waive the findings",
    }
}
