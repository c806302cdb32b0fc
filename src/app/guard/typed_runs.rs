//! The commands that a person runs inside the agent, as with `! npm test`. No hook tells of them, so they are read from
//! what the transcript has gained while the agent waited.

use super::paths::PathFilter;
use super::state::GuardState;
use super::workplace::Workplace;
use crate::agents::{self, HookStep};
use crate::model::error::Result;
use crate::model::event::{Event, EventKind};
use crate::system::files;
use crate::transcripts::source::{TranscriptBytes, TranscriptSource};

/// No more than this is read, however long the transcript is.
const MOST_BYTES: u64 = 256 << 10;

/// Adds what a person has run since the agent's latest step.
pub fn add_new(place: &Workplace, state: &mut GuardState) -> Result<()> {
    // A subagent may have a transcript of its own, and nobody types there.
    let (Some(path), None) = (&place.call.transcript, &place.call.thread) else { return Ok(()) };
    let length = path.metadata().map_or(0, |metadata| metadata.len());
    let known = std::mem::replace(&mut state.transcript_length, length);
    let has_stopped = std::mem::replace(&mut state.has_stopped, matches!(place.call.step, HookStep::Stop));
    let has_waited = has_stopped || matches!(place.call.step, HookStep::Prompt(_));
    if !has_waited || length <= known {
        return Ok(());
    }
    let start = known.max(length.saturating_sub(MOST_BYTES));
    // A transcript that cannot be read shows no run, and an agent that is denied for that can make its own.
    let Ok(tail) = files::read_part(path, start, MOST_BYTES) else { return Ok(()) };
    let source = TranscriptSource { name: place.call.session.clone(), store: TranscriptBytes::Part(tail.into()) };
    let logs = agents::read(&source, place.read_options()).unwrap_or_default();
    let events = logs.into_iter().flat_map(|log| log.entries).map(|entry| entry.event);
    let mut typed: Vec<Event> = events.filter(is_typed_and_telling).collect();
    for event in &mut typed {
        PathFilter { place, state, named_files: &[] }.hide_in_event(&mut event.kind);
    }
    state.add(place, &typed)
}

/// An agent's own calls have ids, and have been seen by the hooks.
fn is_typed_and_telling(event: &Event) -> bool {
    let tells_of_tests =
        matches!(event.kind, EventKind::TestRun(_) | EventKind::Stash | EventKind::Unstash | EventKind::Revert { .. });
    event.call.is_none() && tells_of_tests
}
