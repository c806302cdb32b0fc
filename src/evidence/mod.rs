//! Self-reported red, green, refactor chains, in the layout that ultrawork writes.

mod entry;
mod find;
mod folder;
mod log;
mod task;
pub mod task_file;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::find::read;
pub use self::task::{Claim, Entry, Period, Phase, Run, Task};
use crate::activity::{Event, EventKind, TestRun};
use crate::sessions::Session;

#[derive(Debug, Default)]
pub struct Evidence {
    pub groups: Vec<Group>,
}

/// The evidence of one session, or a task file that stands alone.
#[derive(Debug)]
pub struct Group {
    /// The id of the transcript that it belongs to.
    pub session: Option<Arc<str>>,
    pub facts: Recorded,
}

/// What a session's record keeps of its evidence: no free text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recorded {
    /// Its phase is `COMPLETE`.
    pub complete: bool,
    /// The tasks that are judged.
    pub tasks: Vec<Task>,
    /// When tasks that are not test-first were being worked on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_work: Vec<Period>,
    /// The different test runs in its log. None if it has no log, or a whole transcript outranks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<Vec<TestRun>>,
}

impl Evidence {
    /// How many tasks are judged.
    pub fn audited(&self) -> usize {
        self.tasks().count()
    }

    pub fn tasks(&self) -> impl Iterator<Item = (&Group, &Task)> {
        self.groups.iter().flat_map(|group| group.facts.tasks.iter().map(move |task| (group, task)))
    }

    /// Whether this write was made for a TDD task, or to a file that one names as its implementation.
    pub fn demands_red(&self, session: &Session, write: &Event) -> bool {
        let path = match &write.kind {
            EventKind::Write(write) => write.path.as_deref(),
            _ => None,
        };
        let may_be_its = |group: &Group| group.session.as_ref().is_none_or(|id| *id == session.id);
        let is_named = |path| self.tasks().any(|(group, task)| may_be_its(group) && task.implements(path));
        // While another kind of task was open too, the write may have been for that one.
        let is_for_task = |(facts, time): (&Recorded, _)| {
            facts.tasks.iter().any(|task| task.period.is_some_and(|period| period.holds(time)))
                && !facts.other_work.iter().any(|period| period.holds(time))
        };
        path.is_some_and(is_named) || self.of(session).zip(write.time).is_some_and(is_for_task)
    }

    /// Whether the session's evidence says that its work is complete.
    pub fn is_complete(&self, session: &Session) -> bool {
        self.of(session).is_some_and(|facts| facts.complete)
    }

    pub fn to_record(&self, session: &Session) -> Option<Recorded> {
        self.of(session).cloned()
    }

    fn of(&self, session: &Session) -> Option<&Recorded> {
        self.groups.iter().find(|group| group.session.as_ref() == Some(&session.id)).map(|group| &group.facts)
    }
}
