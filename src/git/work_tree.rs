//! The checked-out files.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use gix::bstr::{BStr, BString, ByteSlice};
use gix::dir::EntryRef;
use gix::dir::entry::{Kind, Status};
use gix::dir::walk::{Action, Delegate, EmissionMode, ForDeletionMode};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::objects::ObjectReader;
use super::{History, Repository};
use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::text;

/// Above this many files, a commit is listed rather than searched for each.
const MAX_LOOKUPS: usize = 64;

const MIN_NAMES_FOR_A_THREAD: usize = 512;

/// The names of the files in a work tree.
#[derive(Default)]
pub struct SavedNames {
    index: Option<gix::worktree::Index>,
    untracked: Vec<BString>,
}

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

    /// The names of the work tree's files. There are none unless the range's head is checked out.
    /// Untracked ones are looked for only in the folders that `may_hold` allows.
    pub fn saved_names(&self, history: &History, may_hold: impl Fn(&str) -> bool) -> Result<SavedNames> {
        if self.work_tree().is_none() || history.has_work_tree || self.find("HEAD") != Some(history.range.head) {
            return Ok(SavedNames::default());
        }
        self.objects.with(|reader| {
            let index = reader.git.index_or_empty()?;
            let untracked = untracked_names(reader, &index, may_hold)?;
            Ok(SavedNames { index: Some(index), untracked })
        })
    }

    /// The wanted files that are not as the range's head has them.
    pub fn uncommitted(
        &self,
        history: &History,
        names: &SavedNames,
        wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<Vec<RepoPath>> {
        let (Some(root), Some(index)) = (self.work_tree(), &names.index) else { return Ok(Vec::new()) };
        let files = index.entries().par_iter().with_min_len(MIN_NAMES_FOR_A_THREAD);
        let files = files.filter(|entry| entry.mode.to_tree_entry_mode().is_some_and(|mode| mode.is_blob()));
        let names = files.map(|entry| entry.path(index)).chain(names.untracked.par_iter().map(AsRef::as_ref));
        let mut names: Vec<&BStr> = names.filter(|name| wanted(&name.to_str_lossy())).collect();
        names.dedup();
        // Each look-up reads every folder on its path, so many files are found sooner in one listing.
        let mut listing = None;
        if names.len() > MAX_LOOKUPS && history.base.is_some() {
            listing = Some(self.files(history.head(), "")?.into_iter().collect::<FxHashMap<_, _>>());
        }
        let if_changed = |name: &&BStr| -> Result<Option<RepoPath>> {
            // A file that is not there may only be outside a sparse checkout.
            let Ok(saved) = fs::read(root.join(name.to_path_lossy())) else { return Ok(None) };
            let path = RepoPath::from(&*name.to_str_lossy());
            let blob = match &listing {
                Some(listing) => listing.get(&path).copied(),
                None if history.base.is_none() => history.change(&path).and_then(|change| change.after),
                None => self.file(history.head(), &path)?,
            };
            let committed = blob.map(|blob| self.blob(blob)).transpose()?;
            Ok(if committed.is_none_or(|committed| lines_differ(&committed, &saved)) { Some(path) } else { None })
        };
        names.par_iter().map(if_changed).filter_map(Result::transpose).collect()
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
