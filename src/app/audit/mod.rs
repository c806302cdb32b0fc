//! One audit, from start to end: read, judge, settle.

mod anchor;
mod diffs;
pub mod each;
mod join;
pub mod live;
mod no_base;
mod settle;
mod setup;
mod stray_policies;

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rayon::prelude::*;

use self::anchor::Anchors;
pub use self::setup::{AuditSetup, SharedSetup};
use super::waivers::Waivers;
use crate::cycle::{self, CycleOutcome};
use crate::git::RangeRequest;
use crate::lab;
use crate::model::error::Result;
use crate::model::session::{Session, Sessions};
use crate::policy::Policy;
use crate::read::coverage;
use crate::read::evidence::Evidence;
use crate::read::input::{AuditInput, AuditRequest};
use crate::read::reach::ReachMap;
use crate::read::{checks, code, evidence, sessions, tasks};
use crate::report::{Report, RuleRun};
use crate::rules::facts::AuditFacts;
use crate::rules::{self, Judgement, Rule, RuleInput};

pub fn run(request: &AuditRequest) -> Result<Report> {
    judge(request, AuditSetup::open(request)?, AuditUse::Report)
}

/// What the caller wants of an audit.
#[derive(Clone, Copy)]
enum AuditUse {
    Report,
    FindingsOnly,
}

fn judge(request: &AuditRequest, mut setup: AuditSetup, use_of_audit: AuditUse) -> Result<Report> {
    let (pending_session, pending_writes) = setup.pending.take().map(|call| (call.session, call.writes)).unzip();
    no_base::refuse_checks_that_need_one(request, &setup.history)?;
    let policy_edits = setup.policy_edits()?;
    let rules: Vec<_> = rules::all().filter(|rule| is_wanted(rule, setup.input(request))).collect();

    let input = setup.input(request);
    let needed: HashSet<RuleInput> = rules.iter().flat_map(|rule| rule.reads).copied().collect();
    let ((code, agents), (tasks, (checks, stray_policies))) = rayon::join(
        || {
            rayon::join(
                || read_if(needed.contains(&RuleInput::Code) || request.prove, || code::read(input)),
                || read_agents(input, &needed, pending_session),
            )
        },
        || {
            rayon::join(
                || read_if(needed.contains(&RuleInput::Tasks), || tasks::read(input)),
                || {
                    (
                        read_if(needed.contains(&RuleInput::Checks), || checks::read(input)),
                        stray_policies::notices(input),
                    )
                },
            )
        },
    );
    let tasks = tasks?;
    let (sessions, evidence) = agents?;
    let code = code?;
    let stray_policies = stray_policies?;
    let checks = checks?;
    let coverage = coverage::read(input)?;
    let running_rules: Vec<_> = rules.iter().map(|rule| rule.id).collect();
    let reach = ReachMap::with_store(Arc::clone(&setup.sources), setup.history.head());
    let proof = if request.prove { Some(lab::run(input, &code, &reach, &running_rules)?) } else { None };

    let AuditSetup { host, repo, policy, history, series, mut notices, gaps, .. } = setup;
    let newest_change = series.map(|series| series.range.head);
    notices.extend(no_base::notice(request, &history, &running_rules, newest_change.is_some()));
    notices.extend(notices_of_rules_switched_off(request, &policy));
    notices.extend(stray_policies);
    let cycle = match pending_writes {
        Some(pending_writes) => CycleOutcome { pending_writes, ..CycleOutcome::default() },
        None => cycle::replay(&sessions, &history),
    };
    let facts = AuditFacts {
        cycle,
        credits: OnceLock::new(),
        host,
        policy,
        policy_edits,
        running_rules,
        history,
        tasks,
        sessions,
        evidence,
        code,
        checks,
        reach,
        coverage,
        proof,
    };
    let anchors = Anchors::new(&repo, &facts.history, request.anchors_to_lines);
    let judgements = apply_rules(&rules, &facts, &anchors, use_of_audit);

    let mut findings = Vec::new();
    let mut runs = Vec::new();
    let mut notes = facts.proof.as_ref().map(|proof| proof.omissions.clone()).unwrap_or_default();
    for (rule, judgement) in rules.into_iter().zip(judgements) {
        runs.push(RuleRun { rule, checked: judgement.checked });
        findings.extend(judgement.findings);
        notices.extend(judgement.notices);
        notes.extend(judgement.notes);
        for gap in judgement.unaudited {
            gaps.add(gap.path, gap.why);
        }
    }
    for gap in rules::unread_commands(&facts) {
        gaps.add(gap.path, gap.why);
    }
    // What a push or a CI job carries is only what was committed.
    let is_by_hand = facts.host.ci.is_none() && !matches!(request.selection, RangeRequest::Outgoing { .. });
    let work_tree = if is_by_hand { repo.work_tree() } else { None };
    let mode = facts.policy.waivers;
    let waivers = Waivers { mode, repo: &repo, history: &facts.history, host: &facts.host, work_tree, newest_change };
    let findings = settle::settle(findings, &facts, &waivers, &anchors)?;

    let passed = !findings.iter().any(|finding| request.fail_on.is_met_by(finding));
    let notices = notices.into_iter().unique().collect();
    let notes = notes.into_iter().unique().collect();
    Ok(Report {
        passed,
        fail_on: request.fail_on,
        notices,
        findings,
        runs,
        notes,
        unaudited: gaps.into_sorted(),
        diffs: diffs::read(&repo, &facts)?,
        model: facts,
    })
}

fn apply_rules(rules: &[&Rule], facts: &AuditFacts, anchors: &Anchors, use_of_audit: AuditUse) -> Vec<Judgement> {
    let judgements = rules.par_iter().with_max_len(1).map(|rule| (rule.check)(facts));
    let judgements = judgements.inspect(|judgement| anchors.prepare_for(&judgement.findings));
    match use_of_audit {
        // Every report tells which files are test-first, and another core can work that out meanwhile.
        AuditUse::Report => rayon::join(|| judgements.collect(), || facts.credits()).0,
        AuditUse::FindingsOnly => judgements.collect(),
    }
}

/// Reads what the agents left behind: their sessions, and the evidence that those lead to.
fn read_agents(
    input: AuditInput,
    needed: &HashSet<RuleInput>,
    pending: Option<Session>,
) -> Result<(Sessions, Evidence)> {
    let is_pending = pending.is_some();
    let mut sessions = match pending {
        Some(session) => Sessions { all: vec![session], ..Sessions::default() },
        None => read_if(needed.contains(&RuleInput::Sessions), || sessions::read(input))?,
    };
    let mut evidence = read_if(needed.contains(&RuleInput::Evidence), || evidence::read(input, &sessions))?;
    // Only the agent that named the paths of a pending call reads of them.
    if !is_pending {
        sessions::hide_unknown_paths(input, &mut sessions, &mut evidence)?;
    }
    Ok((sessions, evidence))
}

fn is_wanted(rule: &Rule, AuditInput { request, policy, .. }: AuditInput) -> bool {
    let is_chosen = request.only.is_empty() || request.only.contains(&rule.id);
    is_chosen && !request.skip.contains(&rule.id) && !policy.is_off(rule.id)
}

fn notices_of_rules_switched_off(request: &AuditRequest, policy: &Policy) -> Vec<String> {
    let switched_off = request.only.iter().filter(|&&rule| policy.is_off(rule));
    switched_off.map(|rule| format!("{rule} was asked for and did not run: the policy switches it off.")).collect()
}

fn read_if<T: Default>(needed: bool, read: impl FnOnce() -> Result<T>) -> Result<T> {
    if needed { read() } else { Ok(T::default()) }
}
