//! The checked-out files.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use gix::bstr::{BString, ByteSlice};
use gix::dir::EntryRef;
use gix::dir::entry::{Kind, Status};
use gix::dir::walk::{Action, Delegate, EmissionMode, ForDeletionMode};
use rustc_hash::FxHashMap;

use super::objects::ObjectReader;
use super::{History, Repository};
use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::text;

/// Above this many files, a commit is listed rather than searched for each.
const MAX_LOOKUPS: usize = 64;

impl Repository {
    /// This work tree, the main one and every linked one.
    pub fn work_trees(&self) -> Vec<PathBuf> {
        self.objects.with(|reader| {
            let linked = reader.git.worktrees().into_iter().flatten().filter_map(|tree| tree.base().ok());
            let main = reader.git.main_repo().ok().and_then(|main| dunce::canonicalize(main.workdir()?).ok());
            let mut all: Vec<_> = self.work_tree().map(Into::into).into_iter().chain(main).chain(linked).collect();
            all.dedup();
            all
        })
    }

    /// The wanted files that are not as the range's head has them. There are none unless that head is checked out.
    /// Untracked ones are looked for only in the folders that `may_hold` allows.
    pub fn uncommitted(
        &self,
        history: &History,
        wanted: impl Fn(&str) -> bool,
        may_hold: impl Fn(&str) -> bool,
    ) -> Result<Vec<RepoPath>> {
        let Some(root) = self.work_tree() else { return Ok(Vec::new()) };
        if history.has_work_tree || self.find("HEAD") != Some(history.range.head) {
            return Ok(Vec::new());
        }
        let mut names = self.objects.with(|reader| -> Result<_> {
            let index = reader.git.index_or_empty()?;
            let untracked = untracked_names(reader, &index, may_hold)?;
            let tracked = index
                .entries()
                .iter()
                .filter(|entry| entry.mode.to_tree_entry_mode().is_some_and(|mode| mode.is_blob()));
            let names = tracked.map(|entry| entry.path(&index)).chain(untracked.iter().map(AsRef::as_ref));
            Ok(names.filter(|name| wanted(&name.to_str_lossy())).map(ToOwned::to_owned).collect::<Vec<_>>())
        })?;
        names.dedup();
        // Each look-up reads every folder on its path, so many files are found sooner in one listing.
        let mut listing = None;
        if names.len() > MAX_LOOKUPS {
            listing = Some(self.files(history.head(), "")?.into_iter().collect::<FxHashMap<_, _>>());
        }
        let mut changed = Vec::new();
        for name in names {
            // A file that is not there may only be outside a sparse checkout.
            let Ok(saved) = fs::read(root.join(name.to_path_lossy())) else { continue };
            let path = RepoPath::from(&*name.to_str_lossy());
            let blob = match &listing {
                Some(listing) => listing.get(&path).copied(),
                None => self.file(history.head(), &path)?,
            };
            if blob.map(|blob| self.blob(blob)).transpose()?.is_none_or(|committed| lines_differ(&committed, &saved)) {
                changed.push(path);
            }
        }
        Ok(changed)
    }
}

/// The files and links that git neither tracks nor ignores, in the folders that `may_hold` allows.
pub(super) fn untracked_names(
    reader: &ObjectReader,
    index: &gix::index::State,
    may_hold: impl Fn(&str) -> bool,
) -> Result<Vec<BString>> {
    let options = reader.git.dirwalk_options()?.emit_untracked(EmissionMode::Matching);
    let everything = None::<&str>;
    let mut untracked = UntrackedFiles { may_hold, names: Vec::new() };
    reader.git.dirwalk(index, everything, &AtomicBool::new(false), options, &mut untracked)?;
    Ok(untracked.names)
}

/// Whether two files differ in more than their line endings, which a checkout may convert.
fn lines_differ(one: &[u8], other: &[u8]) -> bool {
    one != other && text::decode(one).lines().ne(text::decode(other).lines())
}

struct UntrackedFiles<F> {
    may_hold: F,
    names: Vec<BString>,
}

impl<F: Fn(&str) -> bool> Delegate for UntrackedFiles<F> {
    fn emit(&mut self, entry: EntryRef<'_>, _: Option<Status>) -> Action {
        if matches!(entry.disk_kind, Some(Kind::File | Kind::Symlink)) && entry.status == Status::Untracked {
            self.names.push(entry.rela_path.to_vec().into());
        }
        Action::Continue(())
    }

    fn can_recurse(&mut self, entry: EntryRef<'_>, deletion: Option<ForDeletionMode>, is_repository: bool) -> bool {
        entry.status.can_recurse(entry.disk_kind, entry.pathspec_match, deletion, is_repository)
            && (self.may_hold)(&entry.rela_path.to_str_lossy())
    }
}
