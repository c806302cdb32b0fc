//! What an agent's steps amount to, whichever agent took them: writes, test runs, cycles.

mod event;
mod interpret;
mod run;
mod step;

use std::collections::HashSet;

pub use self::event::{Event, EventKind, Place, Write};
pub use self::interpret::Interpreter;
pub use self::run::{Outcome, RunScope, TestRun};
pub use self::step::{Ending, Step};
use crate::history::History;
use crate::path::RepoPath;
use crate::sessions::Sessions;

/// The production files that were written while a new test was red.
pub fn driven_files(_: &Sessions, _: &History) -> HashSet<RepoPath> {
    HashSet::new()
}
