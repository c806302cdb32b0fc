//! Notes in a session where its work was committed.
//!
//! A commit ends a unit of work. One that a person made is in no transcript, and a squash takes it out of the history.

use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::FxHashSet;

use crate::git::{Commit, History};
use crate::model::event::{Event, EventKind, EventSource};
use crate::model::path::RepoPath;
use crate::read::sessions::scope::is_by;
use crate::transcripts::log::written_by;

/// The events, with a `commit` wherever a commit of the range took up a write and the transcript shows none.
pub fn with_commits(events: Vec<Event>, history: &History) -> Vec<Event> {
    let mut commits = history.commits.iter().sorted_by_key(|commit| commit.author_time).peekable();
    let mut timeline = EventsWithCommits::default();
    for event in events {
        while let Some(commit) = commits.next_if(|commit| event.time.is_some_and(|at| !is_by(at, commit.author_time))) {
            timeline.add_commit(commit);
        }
        timeline.add_event(event);
    }
    commits.for_each(|commit| timeline.add_commit(commit));
    timeline.events
}

#[derive(Default)]
struct EventsWithCommits {
    events: Vec<Event>,
    /// The files written since the last commit.
    uncommitted: FxHashSet<RepoPath>,
    latest: Option<Timestamp>,
}

impl EventsWithCommits {
    fn add_event(&mut self, event: Event) {
        if event.kind.is_commit() {
            self.uncommitted.clear();
        }
        self.uncommitted.extend(written_by(&event.kind).cloned());
        self.latest = self.latest.max(event.time);
        self.events.push(event);
    }

    /// Adds an event for a commit that takes up a write. It has the time of the event before it, so it is the same
    /// whenever it is worked out.
    fn add_commit(&mut self, commit: &Commit) {
        let takes_up_a_write = commit.changes.iter().any(|change| self.uncommitted.contains(&change.path));
        if let Some(first) = self.events.first()
            && takes_up_a_write
            && self.latest.is_some()
        {
            let kind = EventKind::Commit { amends: false };
            let source = Arc::new(EventSource { thread: None, ..EventSource::clone(&first.source) });
            self.add_event(Event { source, time: self.latest, call: None, line: first.line, in_range: false, kind });
        }
    }
}
