//! The commits under audit and what each changed. Only this module knows gix.

mod bases;
mod diff;
pub mod export;
mod hooks;
mod index;
mod known;
pub mod lines;
mod objects;
mod packs;
mod range;
mod reflog;
mod repository;
mod saved_files;
mod shallow;
mod sparse;
mod uncommitted;
mod walk;
mod work_tree;

use std::sync::OnceLock;

use gix::ObjectId;
use jiff::Timestamp;
use rustc_hash::FxHashMap;

pub use self::known::KnownPaths;
pub use self::range::{Range, RangeRequest, RangeSelector};
pub use self::reflog::{HeadLog, ReflogEntry};
pub use self::repository::Repository;
pub use self::uncommitted::{FileText, UncommittedWork};
pub use self::work_tree::SavedNames;
use crate::model::ids::{BlobId, CommitId};
use crate::model::path::RepoPath;

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: CommitId,
    pub parents: Vec<CommitId>,
    pub author_time: Timestamp,
    pub commit_time: Timestamp,
    pub subject: String,
    /// The values of the message's `Entire-Checkpoint` trailers.
    pub checkpoints: Vec<String>,
    /// What differs from every parent. Renames are a deletion and an addition.
    pub changes: Vec<Change>,
    tree: ObjectId,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub path: RepoPath,
    /// The file in the first parent.
    pub before: Option<BlobId>,
    /// The file in each further parent of a merge.
    pub merged: Box<[Option<BlobId>]>,
    pub after: Option<BlobId>,
}

#[derive(Debug)]
pub struct History {
    pub range: Range,
    /// Where the range leaves the older history; none for a whole history.
    pub base: Option<CommitId>,
    /// The range's commits, with parents before their children.
    pub commits: Vec<Commit>,
    /// What differs between the base and the head, sorted by path. With no base, every file is new.
    pub changes: Vec<Change>,
    /// The commit, held in memory, that stands for what is staged or is in the work tree.
    pub staged: Option<CommitId>,
    /// The head has the files as they are saved, so no uncommitted work is left out.
    pub has_work_tree: bool,
    positions: OnceLock<FxHashMap<CommitId, usize>>,
}

impl History {
    pub fn head(&self) -> CommitId {
        self.staged.unwrap_or(self.range.head)
    }

    /// A commit's place in `commits`, if it is in the range.
    pub fn position(&self, id: CommitId) -> Option<usize> {
        let positions = self
            .positions
            .get_or_init(|| self.commits.iter().enumerate().map(|(position, commit)| (commit.id, position)).collect());
        positions.get(&id).copied()
    }

    pub fn commit(&self, id: CommitId) -> Option<&Commit> {
        self.position(id).map(|position| &self.commits[position])
    }

    /// What the range as a whole does to a file.
    pub fn change(&self, path: &str) -> Option<&Change> {
        let found = self.changes.binary_search_by(|change| (*change.path).cmp(path));
        found.ok().map(|position| &self.changes[position])
    }
}
