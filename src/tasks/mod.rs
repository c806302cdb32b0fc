//! Markdown task lists, and what each commit did to them.
//!
//! A line is read by itself (`opening`, `sentence`, `clue`, `names`, gathered in `wording`), then in
//! its place (`parser`, `blocks`, `outline`, `kind`), then beside the other tasks (`ties`, `stated`, `namesakes`).
//! `lineage` finds each list's revisions, and `replay` goes through them (`follow`, `version`, `ticks`).

mod blocks;
mod clue;
mod cues;
mod follow;
mod kind;
mod lineage;
mod list;
mod listing;
mod names;
mod namesakes;
mod opening;
mod outline;
mod parser;
mod record;
mod replay;
mod sentence;
mod skips;
mod sources;
mod stated;
mod test_files;
mod ticks;
mod ties;
mod version;
mod wording;

use std::fmt::Display;

use rayon::prelude::*;

use self::cues::Lexicon;
pub use self::kind::Kind;
pub use self::listing::{Listed, Listing};
pub use self::record::{AuditedList, EarlyTick, Line, OpenTest, Progress, Row, TaskLists, Tie, Unbacked, Untested};
use self::replay::Replay;
use self::test_files::TestFiles;
use crate::error::{Error, Result, refuse};
use crate::input::Input;
use crate::report::progress;

pub const MAX_LIST_BYTES: u64 = 8 << 20;

/// Said of a line that holds a task whose status cannot be known.
pub const UNREAD: &str = "holds a task with no checkbox, or one in a fence or comment that is never closed";

pub fn read(input: Input) -> Result<TaskLists> {
    let uncommitted = || {
        let may_hold = |folder: &str| !input.policy.paths.is_backstage(folder);
        input.repo.uncommitted(input.history, |path| input.policy.is_task_list(path), may_hold)
    };
    let (lists, uncommitted) = rayon::join(|| replay_all(input), uncommitted);
    for path in uncommitted? {
        input.gaps.add(path, "has uncommitted changes: commit them, or stage them and pass --staged");
    }
    Ok(TaskLists { lists: lists?, variable: skips::variable(input.policy) })
}

fn replay_all(input: Input) -> Result<Vec<AuditedList>> {
    let lineages = lineage::find(input)?;
    if lineages.is_empty() {
        return Ok(Vec::new());
    }
    let (lexicon, files) = (Lexicon::new(input.policy), TestFiles::new(input));
    let progress = progress::Progress::start("Reading task lists", Some(lineages.len()));
    let replay = |lineage| Replay::new(input, &lexicon, &files).run(lineage).inspect(|_| progress.advance(1));
    // Gathered first, so that of several errors it is always the same one that is told.
    let results: Vec<_> = lineages.par_iter().with_max_len(1).map(replay).collect();
    let mut lists = results.into_iter().filter_map(Result::transpose).collect::<Result<Vec<_>>>()?;
    lists.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(lists)
}

pub fn too_large(path: impl Display) -> Error {
    refuse(
        format!("{path} is over the limit of {} MiB for a task list", MAX_LIST_BYTES >> 20),
        "split it, or name it under `ignore` in the policy's [tasks] table",
    )
}
