//! Judges a call that is about to be made.

use itertools::Itertools;

use super::order::{OrderCheck, is_test_write};
use super::paths::PathFilter;
use super::state::{ForeseenWrite, GuardState, OpenCall};
use super::words::{self, Remark};
use super::workplace::Workplace;
use super::{edits, rigging, settings};
use crate::activity::{Draft, FileContent};
use crate::agents::GuardAnswer;
use crate::app::audit::live::{self, PendingSession};
use crate::cycle::PendingWrite;
use crate::model::error::Result;
use crate::model::event::{Event, EventKind, Write};
use crate::model::finding::{Finding, Level};
use crate::model::role::Role;
use crate::model::rule_id::RuleId;
use crate::model::test_run::RunOutcome;
use crate::rules;
use crate::transcripts::log::written;
use crate::transcripts::tool_call::ToolAction;

/// The rules that judge a write of production code by the state of the tests.
const ORDER_RULES: [RuleId; 2] = [RuleId::TestNeverFailed, RuleId::WriteBeforeRed];

pub fn judge(place: &Workplace, state: &mut GuardState, actions: &[ToolAction]) -> Result<Option<GuardAnswer>> {
    state.catch_up(place)?;
    let reading = place.foresee(actions, state.memory.clone());
    let events = reading.events.into_iter().map(without_result).collect_vec();
    let drafts = reading.drafts.map(|drafts| drafts.files).unwrap_or_default();
    if events.iter().any(|event| is_code_write(event) || is_test_write(event)) {
        state.give_up_on_runs(place)?;
    }
    let mut hasty = Vec::new();
    if events.iter().any(is_code_write) {
        hasty = OrderCheck { place, state, drafts: &drafts }.hasty_writes(&events);
    }

    let findings = findings(place, state, &events, &drafts, hasty)?;
    let setting_changes = settings::changes(place, actions, &events, &drafts);
    let remarks = findings.iter().map(Remark::of_call).chain(setting_changes.into_iter().map(Remark::of_setting));
    let (errors, warnings): (Vec<_>, Vec<_>) = remarks.partition(|remark| remark.level == Level::Error);
    if !errors.is_empty() {
        state.awaits_run |= findings.iter().any(|finding| ORDER_RULES.contains(&finding.rule));
        return Ok(Some(GuardAnswer::Objection(words::denial(&errors))));
    }

    let advice = words::new_advice(warnings, |subject| state.is_new_advice(subject));
    let mut call = open_call(place, state, actions, &events, &drafts);
    let mut answer = None;
    if place.call.contract.takes_advice_before_call {
        answer = advice.map(GuardAnswer::Advice);
    } else {
        call.advice = advice;
    }
    state.open_call(call);
    state.memory.take_edits_from(reading.memory);
    Ok(answer)
}

/// The call was read as if it had succeeded, but its runs may go either way.
fn without_result(mut event: Event) -> Event {
    if let EventKind::TestRun(run) = &mut event.kind {
        run.outcome = RunOutcome::Unknown;
    }
    // The guard tells a finding on a call by its having an id.
    event.call.get_or_insert_default();
    event
}

fn is_code_write(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Write(write) if write.role == Role::Production)
}

/// Runs the rules that can have something to say of the call, as one audit.
fn findings(
    place: &Workplace,
    state: &GuardState,
    events: &[Event],
    drafts: &[Draft],
    hasty: Vec<PendingWrite>,
) -> Result<Vec<Finding>> {
    let is_gated = events
        .iter()
        .any(|event| written(event).is_some() || matches!(event.kind, EventKind::Delegation(_) | EventKind::Hook(_)));
    if !is_gated {
        return Ok(Vec::new());
    }
    let mut running = rules::on_single_calls().collect_vec();
    let [mut before, mut after] = edits::texts(drafts.iter().filter(|draft| !is_only_code(draft, events)));
    let edit_rules = edits::rules();
    if !after.is_empty() {
        running.extend(&edit_rules);
    }
    if !hasty.is_empty() {
        running.extend(ORDER_RULES);
        let [none, tasks] = edits::texts(&evidence_files(place, state));
        before.extend(none);
        after.extend(tasks);
    }
    let pending = PendingSession { session: state.gates.session_with(&place.call.session, events), writes: hasty };
    let findings = live::audit_call(&place.shared, running, [&before, &after], Some(pending))?;

    let (suspects, mut findings): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| edit_rules.contains(&finding.rule));
    keep_first_on_order(&mut findings);
    findings.extend(edits::confirm(place, state, suspects, drafts)?);
    if findings.iter().all(|finding| finding.rule != RuleId::CodeRigged) {
        findings.extend(rigging::findings(place, state, drafts)?);
    }
    Ok(findings)
}

/// Whether a draft changes production code and no test.
fn is_only_code(draft: &Draft, events: &[Event]) -> bool {
    let writes = events.iter().filter(|event| written(event) == Some(&draft.path)).collect_vec();
    writes.iter().any(|event| is_code_write(event)) && !writes.iter().any(|event| is_test_write(event))
}

/// The evidence that the session wrote in the repository, as if it were all new. A TDD task in it demands a red.
fn evidence_files(place: &Workplace, state: &GuardState) -> Vec<Draft> {
    let evidence = &place.shared.policy.evidence;
    let mut files = Vec::new();
    for path in state.written.iter().map(|file| &file.path).filter(|path| evidence.holds(path)) {
        let after = FileContent::read(&place.root.join(&**path));
        files.push(Draft { path: path.clone(), before: FileContent::Absent, after });
    }
    files
}

/// One finding on the order of tests and code says it all. The gravest comes first.
fn keep_first_on_order(findings: &mut Vec<Finding>) {
    let mut has_one = false;
    findings.retain(|finding| !ORDER_RULES.contains(&finding.rule) || !std::mem::replace(&mut has_one, true));
}

fn open_call(
    place: &Workplace,
    state: &GuardState,
    actions: &[ToolAction],
    events: &[Event],
    drafts: &[Draft],
) -> OpenCall {
    let filter = PathFilter { place, state, named_files: &[] };
    let mut writes = Vec::new();
    let mut runs = Vec::new();
    for event in events {
        match &event.kind {
            EventKind::Write(write @ Write { path: Some(path), .. }) => writes.push(ForeseenWrite {
                file: state.digest(path),
                write: Write { path: None, ..write.clone() },
                is_unread: drafts.iter().any(|draft| draft.path == *path && draft.after == FileContent::Unknown),
            }),
            EventKind::TestRun(run) => {
                let mut run = run.without_results();
                filter.hide_in_run(&mut run);
                runs.push(run);
            }
            _ => {}
        }
    }
    let key = state.key_of(place, actions);
    OpenCall { key, began: place.now, thread: place.call.thread.clone(), writes, runs, advice: None }
}
