//! The red-green cycle of a session: which tests are failing, and what code was written while they were.
//!
//! A [`Cycle`] takes one event at a time, never looks ahead, and can be saved between any two events. What it has
//! concluded is provisional until it is finished: a later pass can show that a write was a refactor, for example.

mod changes;
mod inclusion;
mod late_tests;
mod leading_tests;
mod machine;
mod open_reds;
mod outcome;
mod pending;
mod phase;
mod red;
mod replay;
mod session_end;
mod stretch;

use serde::{Deserialize, Serialize};

pub use self::changes::{CodeChange, Preceded};
pub use self::late_tests::NeverFailed;
pub use self::leading_tests::TestsOfFile;
pub use self::machine::Cycle;
pub use self::outcome::{CycleOutcome, EarlyWrite, WorkUnit};
pub use self::pending::{Haste, PendingWrite};
pub use self::red::{Bend, BendingStep, LeftFailing};
pub use self::replay::replay;
pub use self::session_end::{LatestRuns, SessionEnd};
use crate::model::event::Event;
use crate::model::path::RepoPath;
use crate::model::session::{Session, Sessions};

/// The place of an event among those that a cycle was given. Earlier events have smaller ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EventId {
    pub session: usize,
    pub position: usize,
}

impl EventId {
    /// The event and its session, among the sessions that were replayed.
    pub fn find(self, sessions: &Sessions) -> (&Session, &Event) {
        let session = &sessions.all[self.session];
        (session, &session.events[self.position])
    }
}

/// One write of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileWrite {
    pub at: EventId,
    pub path: RepoPath,
}
