//! A package is what lies under the nearest manifest, or else the repository.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::history::CommitId;
use crate::input::Input;

pub struct Packages<'a> {
    input: Input<'a>,
    has_manifest: RefCell<FxHashMap<(CommitId, String), bool>>,
}

impl<'a> Packages<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, has_manifest: RefCell::default() }
    }

    /// The folder of a file's package; empty for the repository's root.
    pub fn of(&self, path: &str, commit: CommitId) -> Result<String> {
        for (end, _) in path.rmatch_indices('/') {
            if self.has_manifest(commit, &path[..end])? {
                return Ok(path[..end].into());
            }
        }
        Ok(String::new())
    }

    fn has_manifest(&self, commit: CommitId, folder: &str) -> Result<bool> {
        let key = (commit, folder.to_owned());
        if let Some(&known) = self.has_manifest.borrow().get(&key) {
            return Ok(known);
        }
        let names = self.input.repo.file_names(commit, folder)?;
        let found = names.iter().any(|name| self.input.policy.paths.is_manifest(name));
        self.has_manifest.borrow_mut().insert(key, found);
        Ok(found)
    }
}

/// Whether a package lies inside another, or is it.
pub fn is_within(inner: &str, outer: &str) -> bool {
    outer.is_empty() || inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
