//! Paths inside a repository.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};

/// Relative to the repository's root, with forward slashes on every platform.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RepoPath(ArcStr);

/// What follows the last slash. In git a backslash is part of a name.
pub fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// All of a path but its last name. Empty for a path in the root.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The same, for a path that a person or an agent wrote, with either slash.
pub fn last_written_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Each folder of a path, outermost first, and then the path itself: `a`, `a/b`, `a/b/c`.
pub fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash]).chain([path])
}

const PLACEHOLDER_START: &str = "<name ";

/// What stands in a path for a name that may not be shown.
pub fn placeholder(number: usize) -> String {
    format!("{PLACEHOLDER_START}{number}>")
}

impl RepoPath {
    pub fn has_placeholder(&self) -> bool {
        self.contains(PLACEHOLDER_START)
    }

    pub fn file_name(&self) -> &str {
        last_name(self)
    }

    /// Empty for a file at the root.
    pub fn folder(&self) -> &str {
        self.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}

impl From<&str> for RepoPath {
    fn from(path: &str) -> Self {
        Self(path.into())
    }
}

impl Deref for RepoPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

/// Whether a path is a folder, or lies below it. The root is the empty folder.
pub fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
