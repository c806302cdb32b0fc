use itertools::Itertools;
use jiff::Timestamp;

use super::{finding, step};
use crate::cycle::{EventId, FileWrite, LatestRuns, LeftFailing, SessionEnd};
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::model::test_run::RunOutcome;
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};

pub const RULE: Rule = Rule {
    id: RuleId::UnverifiedChange,
    page: include_str!("../../../docs/rules/unverified-change.md"),
    reads: &[RuleInput::Sessions, RuleInput::Evidence],
    unit: "session",
    check,
};

const HELP: &str = "have the agent run the tests until they pass";

/// Orders the events of sessions that may overlap: by time, and then by the place of the session.
type TimeAndSession = (Option<Timestamp>, usize);

/// The latest passing run of all sessions, of any scope and of the full suite.
struct LatestPasses {
    any: Option<TimeAndSession>,
    of_full_suite: Option<TimeAndSession>,
}

fn check(facts: &AuditFacts) -> Judgement {
    let ends = &facts.cycle.session_ends;
    let passes = LatestPasses {
        any: ends.iter().filter_map(|end| end.passes.any).map(|at| time_of(at, facts)).max(),
        of_full_suite: ends.iter().filter_map(|end| end.passes.of_full_suite).map(|at| time_of(at, facts)).max(),
    };
    let mut findings = Vec::new();
    for (session, end) in ends.iter().enumerate() {
        let changes = last_changes(end, facts);
        let unpassed = changes.iter().filter_map(|change| without_pass(change, end, &passes, facts)).collect_vec();
        if unpassed.is_empty() {
            let left_failing = facts.cycle.left_failing.iter().rfind(|left| left.change.at.session == session);
            findings.extend(left_failing.map(|left| with_failing_test(left, facts)));
        }
        findings.extend(unpassed);
    }
    Judgement::new(facts.sessions.judged().count(), findings)
}

/// The last change of a session, for each level that the policy's overrides give to its files.
fn last_changes(end: &SessionEnd, facts: &AuditFacts) -> Vec<FileWrite> {
    let groups = facts.policy.split_by_level(RULE.id, Level::Warning, end.kept_changes(), |change| &change.path);
    groups.into_iter().filter_map(|changes| changes.into_iter().max_by_key(|change| change.at)).collect()
}

fn time_of(at: EventId, facts: &AuditFacts) -> TimeAndSession {
    let (_, event) = at.find(&facts.sessions);
    (event.time, at.session)
}

/// The finding for a session's last change, if no passing run followed it.
fn without_pass(change: &FileWrite, end: &SessionEnd, passes: &LatestPasses, facts: &AuditFacts) -> Option<Finding> {
    let (session, _) = change.at.find(&facts.sessions);
    let is_complete = facts.evidence.is_complete(session);
    let follows = |runs: LatestRuns| (if is_complete { runs.of_full_suite } else { runs.any }) > Some(change.at);
    // A later session's run checks this one's work too.
    let latest_pass = if is_complete { passes.of_full_suite } else { passes.any };
    let passed_elsewhere =
        latest_pass.is_some_and(|pass| pass.1 != change.at.session && pass > time_of(change.at, facts));
    if follows(end.passes) || passed_elsewhere || end.blind_spot > Some(change.at) {
        return None;
    }

    let source = &change.path;
    let level = if is_complete && !follows(end.unread_runs) { Level::Error } else { Level::Warning };
    let (message, help) = if is_complete {
        let message =
            format!("the session is marked complete, but the full suite did not pass after {source} was changed");
        (message, "have the agent run the full suite until it passes")
    } else {
        (format!("no passing run followed the last change to {source}"), HELP)
    };
    let mut timeline = vec![step(change.at, format!("changed {source}"), facts)];
    if let Some((at, outcome)) = end.latest_run
        && at > change.at
    {
        let label = match outcome {
            RunOutcome::Pass => "the last run passed, but ran only some of the tests",
            RunOutcome::Fail => "the last run failed",
            RunOutcome::Unknown => "the last run showed no result",
        };
        timeline.push(step(at, label, facts));
    }
    Some(finding(RULE.id, level, change.at, source, message, help.into(), facts).with_related(timeline))
}

fn with_failing_test(left: &LeftFailing, facts: &AuditFacts) -> Finding {
    let source = &left.change.path;
    let test_file = left.test_file.as_ref().filter(|file| !file.has_placeholder());
    let test = test_file.map_or("a test".into(), |file| format!("a test in {file}"));
    let message = format!("{test} was left failing after the last change to {source}");
    let mut timeline = [
        (left.change.at, format!("changed {source}")),
        (left.failure, "the test failed, and no later run that holds it passed".into()),
    ];
    timeline.sort_by_key(|(at, _)| *at);
    finding(RULE.id, Level::Warning, left.change.at, source, message, HELP.into(), facts)
        .with_related(timeline.map(|(at, label)| step(at, label, facts)))
}
