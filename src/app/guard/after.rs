//! Adds what has happened to the session's state.

use itertools::Itertools;

use super::edits;
use super::paths::PathFilter;
use super::state::{ForeseenWrite, GuardState};
use super::words::{self, Remark};
use super::workplace::Workplace;
use crate::activity::{CallEnding, Draft, FileContent, only_looks_around};
use crate::agents::{EndOfCall, GuardAnswer};
use crate::app::audit::live;
use crate::model::error::Result;
use crate::model::event::{Event, EventKind, Write};
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::model::test_run::RunOutcome;
use crate::transcripts::log::written;
use crate::transcripts::log_builder::UNNAMED;
use crate::transcripts::tool_call::{ToolAction, ToolResult};

pub fn add_prompt(place: &Workplace, state: &mut GuardState, text: &str) -> Result<()> {
    state.catch_up(place)?;
    let mut events = place.read_prompt(text);
    if events.is_empty() {
        return Ok(());
    }
    state.stops.in_a_row = 0;
    if state.awaits_run {
        // The person may have run the test, where the agent cannot.
        events.push(place.event(EventKind::UnreadCommand));
    }
    state.add(place, &events)
}

pub fn add_todos(place: &Workplace, state: &mut GuardState, added: isize) -> Result<()> {
    state.catch_up(place)?;
    let count = state.todos.saturating_add_signed(added);
    state.add(place, &[place.event(EventKind::Todos { count })])
}

pub fn add_call(
    place: &Workplace,
    state: &mut GuardState,
    actions: &[ToolAction],
    EndOfCall { ending, output }: &EndOfCall,
) -> Result<Option<GuardAnswer>> {
    let key = state.key_of(place, actions);
    let opened = state.close_call(key);
    let result = Some(state.digest(&format!("{key} {ending:?} {output}")));
    // An agent that runs two sets of hooks shows a call twice.
    let is_repeat = std::mem::replace(&mut state.last_result, result) == result && opened.is_none();
    if is_repeat || *ending == CallEnding::Blocked {
        state.catch_up(place)?;
        return Ok(None);
    }

    let reading = place.read_call(actions, ToolResult::ended(*ending, output), state.memory.clone());
    let mut events = reading.events;
    let mut unread_files = Vec::new();
    let mut advice = None;
    if let Some(opened) = opened {
        unread_files = unread_edits(state, &events, &opened.writes);
        events = with_foreseen_writes(state, events, opened.writes);
        // A commit in the same call must come after the writes that it takes up.
        events.iter_mut().for_each(|event| event.time = Some(opened.began));
        advice = opened.advice;
    }
    if events.is_empty() && state.awaits_run && actions.iter().filter_map(ToolAction::command).any(may_run_tests) {
        // The agent was told to run a test, and may have done so in a way that is not known.
        events.push(place.event(EventKind::UnreadCommand));
    }
    let filter = PathFilter { place, state, named_files: &reading.named_files };
    for event in &mut events {
        filter.hide_in_event(&mut event.kind);
        if let EventKind::Delegation(delegation) = &mut event.kind
            && place.call.contract.shows_subagents
        {
            delegation.child = Some(UNNAMED.into());
        }
    }

    state.memory.take_hooks_from(reading.memory);
    if events.iter().any(|event| matches!(&event.kind, EventKind::TestRun(run) if run.outcome == RunOutcome::Pass)) {
        state.memory.forget_edits();
    }
    state.add(place, &events)?;
    state.catch_up(place)?;
    let later_advice = advice_on_saved_files(place, state, unread_files)?;
    let advice = advice.into_iter().chain(later_advice).join("\n");
    Ok(if advice.is_empty() { None } else { Some(GuardAnswer::Advice(advice)) })
}

fn may_run_tests(command: &str) -> bool {
    !only_looks_around(command)
}

/// Puts the writes that were read with their files at hand in the place of those that were read without.
fn with_foreseen_writes(state: &GuardState, events: Vec<Event>, mut foreseen: Vec<ForeseenWrite>) -> Vec<Event> {
    let mut all = Vec::with_capacity(events.len());
    let mut done: Vec<RepoPath> = Vec::new();
    for (position, event) in events.iter().enumerate() {
        let Some(path) = written(event).map(RepoPath::from) else {
            all.push(event.clone());
            continue;
        };
        // One edit may be two writes, of code and of inline tests. The file's last event takes all that are left.
        let is_last = !events[position + 1..].iter().any(|later| written(later) == Some(&path));
        let file = state.digest(&path);
        let own = foreseen.extract_if(.., |write| write.file == file).take(if is_last { usize::MAX } else { 1 });
        let own = own.collect_vec();
        if own.is_empty() && !done.contains(&path) {
            all.push(event.clone());
            continue;
        }
        for ForeseenWrite { write, .. } in own {
            all.push(Event { kind: EventKind::Write(Write { path: Some(path.clone()), ..write }), ..event.clone() });
        }
        done.push(path);
    }
    all
}

/// The tests, lists and other files that the call wrote without showing their text, as `sed -i` does.
fn unread_edits(state: &GuardState, events: &[Event], foreseen: &[ForeseenWrite]) -> Vec<RepoPath> {
    let unread = foreseen.iter().filter(|write| write.is_unread && write.write.role != Role::Production);
    let files = unread.map(|write| write.file).collect_vec();
    events
        .iter()
        .filter_map(written)
        .filter(|path| files.contains(&state.digest(path)))
        .unique()
        .map(Into::into)
        .collect()
}

/// Judges how saved files differ from the commit that is checked out. It is too late to deny anything.
fn advice_on_saved_files(place: &Workplace, state: &mut GuardState, files: Vec<RepoPath>) -> Result<Option<String>> {
    let Some(head) = place.head else { return Ok(None) };
    let mut drafts = Vec::new();
    for path in files {
        // A file that is not committed is mostly a command's output.
        let Some(committed) = place.shared.repo.read(head, &path)? else { continue };
        let after = FileContent::read(&place.root.join(&*path));
        drafts.push(Draft { path, before: FileContent::of(&committed), after });
    }
    let [before, after] = edits::texts(&drafts);
    if after.is_empty() {
        return Ok(None);
    }
    let suspects = live::audit_call(&place.shared, edits::rules(), [&before, &after], None)?;
    let remarks = edits::confirm(place, state, suspects, &[])?.iter().map(Remark::of_finding).collect();
    Ok(words::new_advice(remarks, |subject| state.is_new_advice(subject)))
}
