//! A package is what lies under the nearest manifest, or else the repository.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::CommitFiles;
use crate::model::error::Result;
use crate::model::folders::folders_around;
use crate::model::ids::CommitId;
use crate::read::input::AuditInput;

/// The packages of one commit.
pub struct Packages<'a> {
    input: AuditInput<'a>,
    commit: CommitId,
    files: CommitFiles<'a>,
    has_manifest: RefCell<FxHashMap<String, bool>>,
}

impl<'a> Packages<'a> {
    pub fn new(input: AuditInput<'a>, commit: CommitId) -> Self {
        Self { input, commit, files: CommitFiles::new(input.repo, commit), has_manifest: RefCell::default() }
    }

    /// Looks for the manifests around many files in one walk, which is cheaper than a look-up for each folder.
    pub fn prepare_for<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Result<()> {
        let folders: FxHashSet<&str> = paths.flat_map(folders_around).filter(|folder| !folder.is_empty()).collect();
        if folders.is_empty() {
            return Ok(());
        }
        let is_manifest = |name: &str| self.input.policy.paths.is_manifest(name);
        let manifests = self.input.repo.files_named(self.commit, is_manifest, |folder| folders.contains(folder))?;
        let mut known = self.has_manifest.borrow_mut();
        known.extend(folders.iter().map(|&folder| (folder.into(), false)));
        known.extend(manifests.iter().map(|manifest| (manifest.folder().into(), true)));
        Ok(())
    }

    /// The folder of a file's package; empty for the repository's root.
    pub fn of(&self, path: &str) -> Result<String> {
        for folder in folders_around(path) {
            if !folder.is_empty() && self.has_manifest(folder)? {
                return Ok(folder.into());
            }
        }
        Ok(String::new())
    }

    fn has_manifest(&self, folder: &str) -> Result<bool> {
        if let Some(&known) = self.has_manifest.borrow().get(folder) {
            return Ok(known);
        }
        let found = self.files.file_names(folder)?.iter().any(|name| self.input.policy.paths.is_manifest(name));
        self.has_manifest.borrow_mut().insert(folder.into(), found);
        Ok(found)
    }
}
