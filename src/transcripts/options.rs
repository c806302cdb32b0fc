//! What every reader of a transcript is told.

use std::path::Path;

use jiff::Timestamp;

use crate::activity::Roots;
use crate::policy::Policy;

#[derive(Clone, Copy)]
pub struct ReadOptions<'a> {
    pub policy: &'a Policy,
    /// The folders that are known to be the repository.
    pub roots: &'a [String],
    /// Set when an agent's own store is searched. Most of what that holds is passed over.
    pub search: Option<StoreSearch>,
}

/// Which sessions of an agent's store are read.
#[derive(Clone, Copy)]
pub struct StoreSearch {
    pub folders: SearchedFolders,
    /// A session that had ended by then is passed over.
    pub since: Timestamp,
    /// Git is running its hook, so an agent's `git commit` that has no result yet is under way.
    pub is_in_commit_hook: bool,
}

/// Where a session must have begun.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SearchedFolders {
    /// In a work tree of the repository, or in a folder that holds one.
    HereOrAbove,
    /// In a folder that is gone.
    Removed,
}

impl ReadOptions<'_> {
    /// Whether a folder is a work tree of the repository, or lies in one.
    pub fn is_here(&self, folder: &str) -> bool {
        !self.roots.is_empty() && Roots::new(self.policy, self.roots).locate("", folder).is_some()
    }

    /// Whether a folder lies outside the repository, and holds one of its work trees.
    pub fn is_above(&self, folder: &str) -> bool {
        !self.is_here(folder) && Roots::new(self.policy, self.roots).lie_below(folder)
    }

    pub fn searches(&self, folders: SearchedFolders) -> bool {
        self.search.is_some_and(|search| search.folders == folders)
    }

    /// Whether to read a session that began in a folder, and was last active at a time.
    pub fn wants(&self, folder: &str, last_active: Option<Timestamp>) -> bool {
        self.is_recent(last_active) && self.wants_folder(folder)
    }

    pub fn wants_folder(&self, folder: &str) -> bool {
        match self.search.map(|search| search.folders) {
            None => true,
            Some(SearchedFolders::HereOrAbove) => self.is_here(folder) || self.is_above(folder),
            Some(SearchedFolders::Removed) => !Path::new(folder).exists(),
        }
    }

    pub fn is_recent(&self, last_active: Option<Timestamp>) -> bool {
        self.search.zip(last_active).is_none_or(|(search, time)| time >= search.since)
    }
}
