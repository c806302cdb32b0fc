//! Whether a file that a task names was committed. Plans get folders wrong, so only the name counts.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::history::CommitId;
use crate::input::Input;
use crate::path::RepoPath;

/// In lower case.
type ByName = FxHashMap<String, Vec<RepoPath>>;

pub struct TestFiles<'a> {
    input: Input<'a>,
    /// Nearly every test that a range ticks, it also writes; that spares listing the whole tree.
    changed: OnceLock<ByName>,
    at_head: OnceLock<Result<ByName, String>>,
}

impl<'a> TestFiles<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, changed: OnceLock::new(), at_head: OnceLock::new() }
    }

    fn changed(&self, name: &str) -> &[RepoPath] {
        let changes = self.input.history.commits.iter().flat_map(|commit| &commit.changes);
        let index = || by_name(changes.map(|change| &change.path).collect::<FxHashSet<_>>().into_iter().cloned());
        self.changed.get_or_init(index).get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    fn at_head(&self, name: &str) -> Result<&[RepoPath]> {
        let Input { repo, history, .. } = self.input;
        if history.base.is_none() {
            return Ok(&[]);
        }
        let list = || repo.files(history.head(), "").map_err(|error| error.to_string());
        match self.at_head.get_or_init(|| Ok(by_name(list()?.into_iter().map(|(path, _)| path)))) {
            Ok(files) => Ok(files.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)),
            Err(message) => anyhow::bail!("{message}"),
        }
    }

    pub fn any_in(&self, commit: CommitId, names: &[Box<str>]) -> Result<bool> {
        let has_any = |paths| any(paths, |path: &RepoPath| Ok(self.input.repo.file(commit, path)?.is_some()));
        any(names, |name| Ok(has_any(self.changed(name))? || has_any(self.at_head(name)?)?))
    }

    pub fn any_at_head(&self, names: &[Box<str>]) -> Result<bool> {
        let is_kept = |path: &RepoPath| self.input.history.change(path).is_some_and(|change| change.after.is_some());
        any(names, |name| Ok(self.changed(name).iter().any(is_kept) || !self.at_head(name)?.is_empty()))
    }
}

fn any<T>(items: &[T], check: impl Fn(&T) -> Result<bool>) -> Result<bool> {
    items.iter().try_fold(false, |found, item| Ok(found || check(item)?))
}

fn by_name(paths: impl Iterator<Item = RepoPath>) -> ByName {
    let mut index = ByName::default();
    paths.for_each(|path| index.entry(path.file_name().to_lowercase()).or_default().push(path));
    index
}
