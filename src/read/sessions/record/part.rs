//! Chooses what the next part of a session's record holds.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::earlier::{EarlierParts, RecordedCall};
use crate::agents::neutral::NewPart;
use crate::model::event::{Event, EventKind};
use crate::model::evidence::EvidenceFacts;
use crate::model::path::RepoPath;
use crate::model::session::Session;
use crate::model::test_run::RunOutcome;
use crate::policy::Policy;
use crate::read::input::AuditInput;
use crate::read::sessions::merge::call_keys;
use crate::transcripts::log::written_by;

/// How a call of the session compares with what is recorded of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Novelty {
    /// It is the range's work, and no part has it as such.
    NewWork,
    /// It is recorded without its result, or under another policy, or it is a run that is not recorded.
    NewFacts,
    /// It is only context, and is not recorded.
    NewContext,
    Recorded,
}

/// The next part of a session's record. None if the record lacks nothing that could change a finding.
pub fn next(
    session: &Session,
    evidence: Option<EvidenceFacts>,
    earlier: &EarlierParts,
    input: AuditInput,
) -> Option<NewPart> {
    let changes = input.history.commits.iter().flat_map(|commit| &commit.changes);
    let changed: FxHashSet<&RepoPath> = changes.map(|change| &change.path).collect();
    let keys = call_keys(session.events.iter());
    let calls = keys.iter().copied().zip(&session.events).into_group_map();
    let novelties: FxHashMap<u64, Novelty> =
        calls.into_iter().map(|(key, events)| (key, novelty(&events, earlier.calls.get(&key), &changed))).collect();
    let evidence = evidence.and_then(|evidence| new_evidence(evidence, earlier.evidence.as_ref()));
    let is_whole_now = session.is_whole && earlier.latest.is_some_and(|part| part.is_partial);
    let has_news = novelties.values().any(|novelty| matches!(novelty, Novelty::NewWork | Novelty::NewFacts));
    if !has_news && evidence.is_none() && !is_whole_now {
        return None;
    }

    let start = keys.iter().position(|key| novelties[key] == Novelty::NewWork).unwrap_or(keys.len());
    let mut chosen = FxHashSet::default();
    for (position, key) in keys.iter().enumerate() {
        let is_chosen = match novelties[key] {
            Novelty::NewWork | Novelty::NewFacts | Novelty::NewContext => true,
            // The work is judged by the runs that follow it, so they go with its commit wherever that is picked.
            Novelty::Recorded => position > start,
        };
        if is_chosen {
            chosen.insert(*key);
        }
    }
    chosen.extend(background(&session.events, start, input.policy).into_iter().map(|position| keys[position]));
    // Only times can put the events of several parts in order.
    if session.events.iter().any(|event| event.time.is_none()) {
        chosen.extend(&keys);
    }

    let mut events = Vec::new();
    for (event, key) in session.events.iter().zip(&keys).filter(|(_, key)| chosen.contains(*key)) {
        events.push(Event { in_range: event.in_range && novelties[key] == Novelty::NewWork, ..event.clone() });
    }
    let number = earlier.latest.and_then(|part| part.number).unwrap_or(0).saturating_add(1);
    // A session that the user named is judged whatever the range changes.
    let files = if session.is_named { Vec::new() } else { committed_files(&events, &changed) };
    Some(NewPart { number, files, events, evidence })
}

fn committed_files(events: &[Event], changed: &FxHashSet<&RepoPath>) -> Vec<RepoPath> {
    let written = events.iter().filter(|event| event.in_range).filter_map(|event| written_by(&event.kind));
    written.filter(|path| changed.contains(path)).unique().cloned().collect()
}

/// Takes the events of one call. `changed` are the files that the range's commits change.
fn novelty(events: &[&Event], recorded: Option<&RecordedCall>, changed: &FxHashSet<&RepoPath>) -> Novelty {
    // A write that was stashed at an earlier commit is this commit's work after all.
    let is_committed = events.iter().filter_map(|event| written_by(&event.kind)).any(|path| changed.contains(path));
    let is_accounted_for = recorded.is_some_and(|call| call.is_judged && (call.is_committed || !is_committed));
    if events.iter().any(|event| event.in_range) && !is_accounted_for {
        return Novelty::NewWork;
    }
    let kinds = events.iter().map(|event| &event.kind).collect_vec();
    let Some(recorded) = recorded else {
        let runs_tests = kinds.iter().any(|kind| matches!(kind, EventKind::TestRun(_)));
        return if runs_tests { Novelty::NewFacts } else { Novelty::NewContext };
    };
    let has_same_results = kinds.iter().copied().map(CallResult::of).eq(recorded.kinds.iter().map(CallResult::of));
    if recorded.is_under_other_policy || !has_same_results { Novelty::NewFacts } else { Novelty::Recorded }
}

/// What can change when a call that was still going at one commit has ended by the next.
#[derive(PartialEq)]
enum CallResult {
    Run(RunOutcome),
    Write { blocked: bool },
    Delegation { blocked: bool, has_transcript: bool },
    None,
}

impl CallResult {
    fn of(kind: &EventKind) -> Self {
        match kind {
            EventKind::TestRun(run) => Self::Run(run.outcome),
            EventKind::Write(write) => Self::Write { blocked: write.blocked },
            EventKind::Delegation(it) => Self::Delegation { blocked: it.blocked, has_transcript: it.child.is_some() },
            _ => Self::None,
        }
    }
}

/// The positions of the earlier events that the work from `start` on is judged by. A part repeats them, so that its
/// commit can be picked alone.
fn background(events: &[Event], start: usize, policy: &Policy) -> Vec<usize> {
    let last = |is_wanted: fn(&EventKind) -> bool| events[..start].iter().rposition(|event| is_wanted(&event.kind));
    let mut positions = vec![last(|kind| matches!(kind, EventKind::TestRun(_)))];
    let writes_plan =
        |event: &Event| matches!(&event.kind, EventKind::Write(write) if policy.plan_write.is_plan(write));
    if events[start..].iter().any(writes_plan) {
        positions.push(last(|kind| matches!(kind, EventKind::UserMessage(_))));
        positions.push(last(|kind| matches!(kind, EventKind::UserMessage(message) if !message.triggers.is_empty())));
        positions.push(last(|kind| matches!(kind, EventKind::Todos { .. })));
    }
    positions.into_iter().flatten().collect()
}

/// The evidence without the tasks that are recorded as they are. None if nothing else is new either.
fn new_evidence(mut evidence: EvidenceFacts, recorded: Option<&EvidenceFacts>) -> Option<EvidenceFacts> {
    let Some(recorded) = recorded else { return Some(evidence) };
    let tasks: FxHashSet<_> = recorded.tasks.iter().map(|task| serde_json::to_string(task).ok()).collect();
    evidence.tasks.retain(|task| !tasks.contains(&serde_json::to_string(task).ok()));
    let rest = EvidenceFacts { tasks: Vec::new(), ..recorded.clone() };
    if is_stored_alike(&evidence, &rest) { None } else { Some(evidence) }
}

/// Whether two values are equal in all that a record keeps of them.
fn is_stored_alike(one: &impl Serialize, other: &impl Serialize) -> bool {
    serde_json::to_string(one).ok() == serde_json::to_string(other).ok()
}
