//! The earlier events that the gates need in order to judge a call: only the latest of each sort.

use std::sync::Arc;

use arcstr::ArcStr;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::event::{Event, EventKind, EventSource};
use crate::model::session::Session;
use crate::model::test_run::TestRun;

/// How many todo lists and delegations are kept.
const MOST_EVENTS: usize = 32;

/// Oldest first.
#[derive(Default, Serialize, Deserialize)]
pub struct GateContext(Vec<ContextEvent>);

#[derive(Serialize, Deserialize)]
struct ContextEvent {
    thread: Option<ArcStr>,
    time: Option<Timestamp>,
    kind: EventKind,
}

impl GateContext {
    pub fn remember(&mut self, event: &Event) {
        let mut kind = event.kind.clone();
        match &mut kind {
            EventKind::TestRun(run) => *run = TestRun::default(),
            EventKind::Delegation(delegation) => delegation.brief = None,
            EventKind::UserMessage(_) | EventKind::Todos { .. } | EventKind::Hook(_) | EventKind::Commit { .. } => {}
            _ => return,
        }
        let later = ContextEvent { thread: event.source.thread.clone(), time: event.time, kind };
        self.0.retain(|earlier| !later.replaces(earlier));
        self.0.push(later);
        if self.0.len() > MOST_EVENTS
            && let Some(oldest) = self.0.iter().position(ContextEvent::is_one_of_many)
        {
            self.0.remove(oldest);
        }
    }

    pub fn event_count(&self) -> usize {
        self.0.len()
    }

    /// A session in which these events are context, and only the call's own are judged.
    pub fn session_with(&self, id: &ArcStr, call: &[Event]) -> Session {
        let mut events: Vec<Event> = self.0.iter().map(ContextEvent::to_event).collect();
        events.extend_from_slice(call);
        Session {
            id: id.clone(),
            product: None,
            aliases: Vec::new(),
            events,
            is_whole: false,
            evidence: None,
            is_named: false,
            showable_paths: Default::default(),
        }
    }
}

impl ContextEvent {
    fn replaces(&self, earlier: &Self) -> bool {
        match (&self.kind, &earlier.kind) {
            // A request for a plan stands, whatever is said after it.
            (EventKind::UserMessage(ours), EventKind::UserMessage(theirs)) => {
                theirs.triggers.is_empty() || !ours.triggers.is_empty()
            }
            (EventKind::Todos { .. }, EventKind::Todos { .. }) => self.thread == earlier.thread,
            (EventKind::Delegation(ours), EventKind::Delegation(theirs)) => ours.target == theirs.target,
            (EventKind::Hook(ours), EventKind::Hook(theirs)) => ours.command == theirs.command,
            (EventKind::TestRun(_), EventKind::TestRun(_)) | (EventKind::Commit { .. }, EventKind::Commit { .. }) => {
                true
            }
            _ => false,
        }
    }

    /// Whether a session may have any number of its sort.
    fn is_one_of_many(&self) -> bool {
        match self.kind {
            EventKind::Delegation(_) => true,
            EventKind::Todos { .. } => self.thread.is_some(),
            _ => false,
        }
    }

    fn to_event(&self) -> Event {
        let source = Arc::new(EventSource { thread: self.thread.clone(), ..EventSource::default() });
        Event { source, time: self.time, call: None, line: None, in_range: false, kind: self.kind.clone() }
    }
}
