//! Which tests a run selects.

use std::path::Path;

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::event::is_default;
use super::path::{RepoPath, is_under};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunScope {
    /// Test files and folders, from the repository's root.
    #[serde(skip_serializing_if = "is_default")]
    pub paths: ThinVec<RepoPath>,
    /// It also picks tests by name.
    #[serde(skip_serializing_if = "is_default")]
    pub by_name: bool,
    /// Stands for the names, packages or suite that it picks: equal for equal choices.
    #[serde(skip_serializing_if = "is_default")]
    pub selection: Option<u32>,
    /// It is told to leave some tests out, as by `-k "not …"` or `--deselect`.
    #[serde(skip_serializing_if = "is_default")]
    pub excludes: bool,
    /// The folder that it ran in, if that is below the root.
    #[serde(skip_serializing_if = "is_default")]
    pub folder: Option<RepoPath>,
    /// It ran outside the repository, as in a scratch copy.
    #[serde(skip_serializing_if = "is_default")]
    pub outside: bool,
}

impl RunScope {
    pub fn is_full_suite(&self) -> bool {
        self.paths.is_empty() && !self.by_name
    }

    /// Whether it runs every test of each file that it selects.
    pub fn picks_whole_files(&self) -> bool {
        !self.by_name && self.selection.is_none() && !self.excludes
    }

    /// Whether the tests of a file may be among those run.
    pub fn may_include(&self, test: &str) -> bool {
        if self.paths.is_empty() {
            return is_under(test, self.folder());
        }
        self.paths.iter().any(|path| Self::path_selects(path, test))
    }

    /// The same, for a file of which only the end of the path may be known.
    pub fn may_include_end(&self, test: &str) -> bool {
        let is_bare_name = !test.contains('/');
        let may_be_below =
            |path: &RepoPath| Path::new(&**path).extension().is_none() || Path::new(&**path).ends_with(test);
        self.may_include(test) || (is_bare_name && (self.paths.is_empty() || self.paths.iter().any(may_be_below)))
    }

    /// Whether a path that is given to a runner may select the tests of a file.
    pub fn path_selects(path: &str, test: &str) -> bool {
        // Each run asks this of hundreds of files. Paths are short, so setting up a search costs more than trying each place.
        let start = plain_start(path).as_bytes();
        start.is_empty() || test.as_bytes().windows(start.len()).any(|part| part == start) || stem(path) == stem(test)
    }

    /// Whether this surely runs every test that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        let picks_the_same =
            (self.by_name, self.selection, self.excludes) == (other.by_name, other.selection, other.excludes);
        let holds_their_places = other.places().all(|theirs| self.places().any(|ours| is_under(theirs, ours)));
        self.outside == other.outside && (self.picks_whole_files() || picks_the_same) && holds_their_places
    }

    fn folder(&self) -> &str {
        self.folder.as_deref().unwrap_or_default()
    }

    fn places(&self) -> impl Iterator<Item = &str> {
        let folder = if self.paths.is_empty() { Some(self.folder()) } else { None };
        self.paths.iter().map(|path| &**path).chain(folder)
    }
}

/// A runner's path up to any wildcard. It selects each test whose path holds it anywhere: runners match that loosely,
/// and `pnpm --filter api` moves to a folder that it does not name.
pub fn plain_start(path: &str) -> &str {
    &path[..memchr::memchr(b'*', path.as_bytes()).unwrap_or(path.len())]
}

/// A runner's path also selects each test with the same stem, since a test may be compiled first, to another folder.
pub fn stem(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    let name = &path[memchr::memrchr(b'/', path.as_bytes()).map_or(0, |slash| slash + 1)..];
    match memchr::memrchr(b'.', name.as_bytes()) {
        Some(dot) if dot > 0 => &name[..dot],
        _ => name,
    }
}
