//! Markdown task lists, and what each commit did to them.
//!
//! A line is read by itself (`opening`, `sentence`, `first_clause`, `hints`, `names`, gathered in `wording`), then in
//! its place (`parser`, `blocks`, `outline`, `sections`, `kind`), then beside the other tasks
//! (`ties`, `stated`, `namesakes`).
//! Tasks with no checkbox are found by `marks`, `entries`, `tables` and `unboxed`.
//! `list_paths` tells which files are lists, and `sources` and `lfs` fetch their text.
//! `lineage` finds each list's revisions, and `replay` goes through them (`follow`, `version`, `moves`, `ticks`).

mod blocks;
mod emphasis;
mod entries;
mod first_clause;
mod follow;
mod hints;
mod keywords;
mod kind;
mod lfs;
mod lineage;
mod list;
mod list_paths;
mod listing;
mod marks;
mod moves;
mod named_files;
mod names;
mod namesakes;
mod opening;
mod outline;
mod parser;
mod read_once;
mod record;
mod replay;
mod sections;
mod sentence;
mod skips;
mod sources;
mod stated;
mod tables;
mod ticks;
mod ties;
mod unboxed;
mod version;
mod wording;
mod work;

use std::fmt::Display;

use rayon::prelude::*;

pub use self::hints::wording_case_names;
use self::keywords::Lexicon;
pub use self::kind::{TaskKind, place_case_names};
use self::lfs::LfsPointer;
use self::list_paths::ListPaths;
pub use self::listing::{ListedTask, TaskListing};
use self::moves::Moves;
use self::named_files::NamedFileLookup;
pub use self::record::{
    AuditedList, EarlyTick, OpenTest, TaskLine, TaskLists, TaskProgress, TaskRow, Tie, UnbackedTask, UntestedTask,
};
use self::replay::{Replay, ReplayContext};
pub use self::sections::heading_case_names;
use super::input::AuditInput;
use crate::model::error::{Error, Result, refuse};
use crate::ui::progress;

pub const MAX_LIST_BYTES: u64 = 8 << 20;

/// What a report says of a line that holds a task whose status cannot be known.
pub const UNREAD: &str = "holds a task with no status that can be read, or one inside a fence or comment";

pub fn read(input: AuditInput) -> Result<TaskLists> {
    let may_hold = |folder: &str| !input.policy.paths.is_test_or_vendored(folder);
    let (replayed, saved_names) = rayon::join(
        || ListPaths::find(input).map(|paths| (replay_all(input, &paths), paths)),
        || input.repo.saved_names(input.history, may_hold),
    );
    let (lists, paths) = replayed?;
    let uncommitted = input.repo.uncommitted(input.history, &saved_names?, |path| paths.is_list(path));
    for path in uncommitted? {
        if !is_checked_out_from_lfs(input, &path)? {
            input.gaps.add(path, "has uncommitted changes: commit them, or stage them and pass --staged");
        }
    }
    Ok(TaskLists { lists: lists?, variable: skips::variable(input.policy) })
}

/// Whether the work tree's file differs from its blob only because the blob is a pointer to it.
fn is_checked_out_from_lfs(input: AuditInput, path: &str) -> Result<bool> {
    let committed = input.repo.read(input.history.head(), path)?.unwrap_or_default();
    Ok(match (LfsPointer::parse(&committed), input.repo.work_tree()) {
        (Some(pointer), Some(root)) => pointer.content_at(&root.join(path)).is_some(),
        _ => false,
    })
}

fn replay_all(input: AuditInput, paths: &ListPaths) -> Result<Vec<AuditedList>> {
    let commits = paths.commits_of(input.history);
    let lineages = lineage::find(input, &commits)?;
    if lineages.is_empty() {
        return Ok(Vec::new());
    }
    let context = ReplayContext {
        lexicon: Lexicon::new(input.policy),
        files: NamedFileLookup::new(input),
        moves: Moves::new(input, paths, commits),
        paths,
    };
    let progress = progress::Progress::start("Reading task lists", Some(lineages.len()));
    let replay = |lineage| Replay::new(input, &context).run(lineage).inspect(|_| progress.advance(1));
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

pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    LfsPointer::parse(bytes).is_some()
}
