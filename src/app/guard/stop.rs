//! Audits the work tree when an agent stops, and sends it back for an error.

use super::state::GuardState;
use super::words::{self, MOST_REMARKS, Remark};
use super::workplace::Workplace;
use crate::agents::GuardAnswer;
use crate::app::audit::live;
use crate::model::error::Result;
use crate::model::finding::{Finding, Level};
use crate::read::input::AuditRequest;

const MOST_FOR_ONE_FINDING: usize = 2;
/// A finding's fingerprint may change with each attempt to mend it.
const MOST_IN_A_ROW: usize = 4;
const MOST_REMEMBERED: usize = 128;

/// What is due at a stop.
enum StopAudit {
    NotNeeded,
    /// The session began at this commit.
    Since(Option<String>),
}

pub fn judge(place: &Workplace) -> Result<Option<GuardAnswer>> {
    let StopAudit::Since(start) = place.store.update(|state| prepare(place, state))? else { return Ok(None) };
    if let Some(transcript) = &place.call.late_transcript {
        transcript.wait();
    }
    // The state is not held meanwhile, since other subagents may be at work.
    let request = AuditRequest { guard_log: place.store.log_ahead_of_transcript(), ..AuditRequest::default() };
    let findings = live::audit_work_tree(&place.shared, &request, start.as_deref(), Vec::new())?;
    place.store.update(|state| Ok(answer(place, state, findings)))
}

fn prepare(place: &Workplace, state: &mut GuardState) -> Result<StopAudit> {
    state.catch_up(place)?;
    state.give_up_on_runs(place)?;
    let mut has_written = state.has_unlisted_writes || !state.written.is_empty();
    if let Some(thread) = &place.call.thread {
        state.cycle.end_thread(thread);
        has_written = state.written.iter().any(|file| file.thread == place.call.thread);
    }
    let is_needed = has_written && state.stops.has_news && state.stops.in_a_row < MOST_IN_A_ROW && place.head.is_some();
    Ok(if is_needed { StopAudit::Since(state.first_head.clone()) } else { StopAudit::NotNeeded })
}

fn answer(place: &Workplace, state: &mut GuardState, mut findings: Vec<Finding>) -> Option<GuardAnswer> {
    findings.retain(|finding| {
        let earlier = state.stops.sent_back_for.iter().filter(|earlier| *earlier == finding.fingerprint.as_str());
        finding.level == Level::Error && earlier.count() < MOST_FOR_ONE_FINDING && is_own_doing(place, state, finding)
    });
    findings.truncate(MOST_REMARKS);
    let stops = &mut state.stops;
    if findings.is_empty() {
        // A subagent answers for only a part of the work.
        stops.has_news &= place.call.thread.is_some();
        stops.in_a_row = 0;
        return None;
    }
    for finding in &findings {
        stops.sent_back_for.push_front(finding.fingerprint.to_string());
    }
    stops.sent_back_for.truncate(MOST_REMEMBERED);
    stops.in_a_row += 1;
    let remarks: Vec<_> = findings.iter().map(Remark::of_finding).collect();
    Some(GuardAnswer::Objection(words::send_back(&remarks)))
}

/// Whether a finding is about the work of the agent that stops. The branch may hold other people's too.
fn is_own_doing(place: &Workplace, state: &GuardState, finding: &Finding) -> bool {
    let places = std::iter::once(&finding.location).chain(&finding.related);
    let mut written = places.filter_map(|location| state.writer_of(&location.path));
    if place.call.thread.is_some() {
        return written.any(|file| file.thread == place.call.thread);
    }
    let is_of_session = finding.session.as_deref() == Some(&place.call.session);
    is_of_session || written.next().is_some() || (state.has_unlisted_writes && finding.session.is_none())
}
