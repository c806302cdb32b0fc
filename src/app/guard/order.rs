//! Which of a call's writes would run ahead of their tests.

use std::fs;

use itertools::Itertools;

use super::state::GuardState;
use super::workplace::Workplace;
use crate::activity::edit::copies_code;
use crate::activity::{Draft, FileContent};
use crate::cycle::{Cycle, EventId, FileWrite, Haste, PendingWrite};
use crate::languages::Language;
use crate::model::event::{EditKind, Event, EventKind, Write};
use crate::model::folders::folders_around;
use crate::model::path::RepoPath;
use crate::model::role::Role;

/// How many files are searched for the code that a new function was drawn out of.
const MOST_ORIGINS: usize = 48;

pub struct OrderCheck<'a> {
    pub place: &'a Workplace<'a>,
    pub state: &'a GuardState,
    pub drafts: &'a [Draft],
}

impl OrderCheck<'_> {
    /// Applies the call's events to a copy of the cycle. Their ids are those of a session that the gates' context begins.
    pub fn hasty_writes(&self, events: &[Event]) -> Vec<PendingWrite> {
        let mut cycle = self.state.cycle.clone();
        for run in self.state.open_runs() {
            cycle.apply(&self.place.event(EventKind::TestRun(run.clone())));
        }
        let mut hasty = Vec::new();
        for (position, event) in tests_first(events) {
            if let EventKind::Write(write) = &event.kind
                && let Some(path) = &write.path
                && let Some(haste) = self.haste_of(write, path, &cycle)
            {
                let at = EventId { session: 0, position: self.state.gates.event_count() + position };
                hasty.push(PendingWrite { write: FileWrite { at, path: path.clone() }, unit: self.state.units, haste });
            }
            cycle.apply(event);
        }
        hasty
    }

    fn haste_of(&self, write: &Write, path: &RepoPath, cycle: &Cycle) -> Option<Haste> {
        let haste = cycle.haste_of(write, |test| self.awaits_run(test))?;
        // An audit sees the old code go in a later edit. The guard must look for where it still is.
        let as_plain_edit = Write { kind: EditKind::Plain, ..write.clone() };
        let would_be_refactor = cycle.haste_of(&as_plain_edit, |test| self.awaits_run(test)).is_none();
        if would_be_refactor && self.copies_old_code(path) {
            return None;
        }
        if self.place.is_ignored(path) { None } else { Some(haste) }
    }

    /// Whether the agent that acts must run the new tests of a file. Another subagent's are that one's business.
    fn awaits_run(&self, test: &RepoPath) -> bool {
        let writer = self.state.writer_of(test).and_then(|file| file.thread.as_ref());
        let is_anothers = writer.zip(self.place.call.thread.as_ref()).is_some_and(|(theirs, ours)| theirs != ours);
        let is_there = self.place.exists(test) || self.drafts.iter().any(|draft| draft.path == *test);
        is_there && !is_anothers && !self.place.is_ignored(test)
    }

    fn copies_old_code(&self, path: &RepoPath) -> bool {
        let Some(draft) = self.drafts.iter().find(|draft| draft.path == *path) else { return false };
        let (Some(before), Some(after)) = (draft.before.text(), draft.after.text()) else { return false };
        let origins = self.likely_origins(path).into_iter().map(|file| FileContent::read(&self.place.root.join(file)));
        copies_code(path, before, after, origins.filter_map(|content| content.text().map(String::from)))
    }

    /// The file itself, those that the session wrote, and those in its folder and the one above.
    fn likely_origins(&self, path: &RepoPath) -> Vec<String> {
        let mut files = vec![path.to_string()];
        files.extend(self.state.written.iter().take(MOST_ORIGINS / 4).map(|file| file.path.to_string()));
        for folder in folders_around(path).take(2) {
            for entry in fs::read_dir(self.place.root.join(folder)).into_iter().flatten().flatten() {
                let name = entry.file_name();
                files.push([folder, &name.to_string_lossy()].join("/").trim_start_matches('/').into());
            }
        }
        let paths = &self.place.shared.policy.paths;
        files.retain(|file| Language::of(file) == Language::of(path) && paths.role(file) == Role::Production);
        files.into_iter().unique().take(MOST_ORIGINS).collect()
    }
}

/// The events with their positions. Writes with nothing between them happen at once, so their tests are taken first.
fn tests_first(events: &[Event]) -> Vec<(usize, &Event)> {
    let mut ordered = events.iter().enumerate().collect_vec();
    for writes in ordered.split_mut(|(_, event)| !matches!(event.kind, EventKind::Write(_))) {
        writes.sort_by_key(|(_, event)| !is_test_write(event));
    }
    ordered
}

pub fn is_test_write(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Write(write) if write.role == Role::Test)
}
