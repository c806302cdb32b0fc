//! Self-reported red, green, refactor chains, in the layout that ultrawork writes.

mod entry;
mod find;
mod folder;
mod log;
pub mod task_file;
mod timeline;

use arcstr::ArcStr;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::find::read;
use crate::model::event::{Event, EventKind};
use crate::model::evidence::{EvidenceFacts, EvidenceTask, WorkPeriods};
use crate::model::folders::suffixes;
use crate::model::path::RepoPath;
use crate::model::session::Session;

#[derive(Debug, Default)]
pub struct Evidence {
    pub groups: Vec<EvidenceGroup>,
    by_session: FxHashMap<ArcStr, SessionTasks>,
    /// The implementation files of the tasks that belong to no session.
    loose_implementation: FxHashSet<RepoPath>,
}

/// What the tasks of one session demand of its writes.
#[derive(Debug)]
struct SessionTasks {
    /// The position of the session's group.
    group: usize,
    implementation: FxHashSet<RepoPath>,
    test_first_work: WorkPeriods,
    other_work: WorkPeriods,
}

/// The evidence of one session, or a task file that stands alone.
#[derive(Debug)]
pub struct EvidenceGroup {
    /// The id of the transcript that the evidence belongs to.
    pub session: Option<ArcStr>,
    pub facts: EvidenceFacts,
}

impl Evidence {
    /// Indexes some groups, no two of which may have the same session.
    pub fn new(groups: Vec<EvidenceGroup>) -> Self {
        let mut evidence = Self::default();
        for (position, EvidenceGroup { session, facts }) in groups.iter().enumerate() {
            let implementation = facts.tasks.iter().flat_map(|task| &task.implementation).cloned();
            let Some(session) = session else {
                evidence.loose_implementation.extend(implementation);
                continue;
            };
            let tasks = SessionTasks {
                group: position,
                implementation: implementation.collect(),
                test_first_work: facts.task_periods(),
                other_work: WorkPeriods::new(facts.other_work.iter().copied()),
            };
            evidence.by_session.insert(session.clone(), tasks);
        }
        Self { groups, ..evidence }
    }

    /// How many tasks are judged.
    pub fn audited(&self) -> usize {
        self.tasks().count()
    }

    pub fn tasks(&self) -> impl Iterator<Item = (&EvidenceGroup, &EvidenceTask)> {
        self.groups.iter().flat_map(|group| group.facts.tasks.iter().map(move |task| (group, task)))
    }

    /// Whether this write was made for a TDD task, or to a file that one names as its implementation.
    pub fn demands_red(&self, session: &Session, write: &Event) -> bool {
        let path = match &write.kind {
            EventKind::Write(write) => write.path.as_deref(),
            _ => None,
        };
        let tasks = self.by_session.get(&session.id);
        // A task may name its file from below the root, as in a package of a monorepo.
        let is_named = path.into_iter().flat_map(suffixes).any(|path| {
            self.loose_implementation.contains(path) || tasks.is_some_and(|tasks| tasks.implementation.contains(path))
        });
        // While another kind of task was open too, the write may have been for that one.
        is_named
            || tasks
                .zip(write.time)
                .is_some_and(|(tasks, time)| tasks.test_first_work.hold(time) && !tasks.other_work.hold(time))
    }

    /// Whether the session's evidence says that its work is complete.
    pub fn is_complete(&self, session: &Session) -> bool {
        self.of(session).is_some_and(|facts| facts.complete)
    }

    pub fn to_record(&self, session: &Session) -> Option<EvidenceFacts> {
        self.of(session).cloned()
    }

    fn of(&self, session: &Session) -> Option<&EvidenceFacts> {
        self.by_session.get(&session.id).map(|tasks| &self.groups[tasks.group].facts)
    }
}
