use itertools::Itertools;

use super::{finding, identity, pending_finding, step};
use crate::cycle::{EarlyWrite, FileWrite, PendingWrite, WorkUnit};
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput, remedies};
use crate::text::counted;

pub const RULE: Rule = Rule {
    id: RuleId::WriteBeforeRed,
    page: include_str!("../../../docs/rules/write-before-red.md"),
    reads: &[RuleInput::Sessions, RuleInput::Evidence, RuleInput::Code],
    unit: "work unit",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    let mut findings = Vec::new();
    for (position, unit) in facts.cycle.units.iter().enumerate() {
        for writes in
            facts.policy.split_by_level(RULE.id, Level::Warning, &unit.early_writes, |early| &early.write.path)
        {
            findings.extend(report(unit, &writes, facts).map(|finding| finding.in_work_unit(position)));
        }
    }
    let pending = facts.cycle.pending_writes.iter().filter(|pending| pending.haste.lacks_red);
    findings.extend(pending.map(|pending| report_pending(pending, facts)));
    Judgement::new(super::judged_units(facts), findings)
}

/// The guard's finding on code that is about to be written.
fn report_pending(pending: &PendingWrite, facts: &AuditFacts) -> Finding {
    let (level, task) = gravity(&pending.write, facts);
    let message = format!("{} is written while no test fails{task}", pending.write.path);
    let help = "write a test of the new behaviour and see it fail first; for a refactor, run the tests first";
    pending_finding(RULE.id, level, pending, "", message, help, facts)
}

/// The level of an early write, and the words with which its message ends.
fn gravity(write: &FileWrite, facts: &AuditFacts) -> (Level, &'static str) {
    if is_demanded(write, facts) { (Level::Error, ", for a TDD task") } else { (Level::Warning, "") }
}

/// The finding for some of a unit's early writes, which the policy gives one level.
fn report(unit: &WorkUnit, writes: &[&EarlyWrite], facts: &AuditFacts) -> Option<Finding> {
    let early = to_report(writes.iter().copied(), facts)?;
    let files = writes.iter().map(|early| &early.write.path).unique().collect_vec();
    let source = &early.write.path;
    let (level, task) = gravity(&early.write, facts);
    let subject = match files.len() - 1 {
        0 => format!("{source} was"),
        others => format!("{source} and {} were", counted(others, "other file")),
    };
    let test = if early.late_failure.is_some() { "its test" } else { "any test" };
    let message = format!("{subject} written before {test} failed{task}");
    let command = remedies::restore_command(source, facts);
    let help = format!("have the agent take the code back{command},\nsee a test fail, and write it again");

    let mut timeline = vec![step(early.write.at, format!("wrote {source}"), facts)];
    if let Some(failure) = early.late_failure.or(unit.first_failure) {
        timeline.push(step(failure, "only then did a test fail", facts));
    }
    let found =
        finding(RULE.id, level, early.write.at, source, message, help, facts).about(files).with_related(timeline);

    // Release 0.1 took every write between two passes for a refactor, and its waivers name the first of the others.
    let Some(former) = to_report(unit.early_writes.iter().filter(|early| !early.is_between_passes), facts) else {
        return Some(found);
    };
    Some(if former.write == early.write { found } else { found.formerly(&identity(former.write.at, facts).former()) })
}

/// The first write that a TDD task demanded a red for, or else the first of all.
fn to_report<'a>(writes: impl Iterator<Item = &'a EarlyWrite>, facts: &AuditFacts) -> Option<&'a EarlyWrite> {
    writes.find_or_first(|early| is_demanded(&early.write, facts))
}

fn is_demanded(write: &FileWrite, facts: &AuditFacts) -> bool {
    let (session, event) = write.at.find(&facts.sessions);
    facts.evidence.demands_red(session, event)
}
