//! An open repository: its revisions, refs and files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::{BStr, ByteSlice};
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryMode;

use super::diff::TreeDiffer;
use super::objects::{ObjectReader, ObjectStore};
use super::{Change, Commit, History};
use crate::model::error::{Result, refuse};
use crate::model::ids::{BlobId, CommitId};
use crate::model::path::RepoPath;

/// An open git repository. Cloning this value gives another handle on the same repository.
#[derive(Clone)]
pub struct Repository {
    pub(super) objects: Arc<ObjectStore>,
    work_tree: Option<PathBuf>,
}

impl Repository {
    /// The repository around the current folder.
    pub fn discover() -> Result<Self> {
        Self::around(&std::env::current_dir()?)
    }

    /// The repository around a folder.
    pub fn around(here: &Path) -> Result<Self> {
        let opened = gix::ThreadSafeRepository::discover_with_environment_overrides_opts(
            here,
            Default::default(),
            with_our_settings,
        );
        let shared = opened.map_err(|error| {
            refuse(
                format!("cannot open a git repository at {}: {error}", here.display()),
                "run this inside a repository, or name one with -C DIR",
            )
        })?;
        let storage = shared.to_thread_local().config_snapshot().string("extensions.refStorage");
        if let Some(storage) = storage.filter(|storage| storage != "files") {
            let fix = "run `git refs migrate --ref-format=files`, or audit a clone made with --ref-format=files";
            return Err(refuse(format!("this repository keeps its refs as {storage}, which cannot be read"), fix));
        }
        let work_tree = shared.work_dir().map(dunce::canonicalize).transpose()?;
        Ok(Self { objects: Arc::new(ObjectStore::new(shared)), work_tree })
    }

    /// The root of the work tree. A bare repository has none.
    pub fn work_tree(&self) -> Option<&Path> {
        self.work_tree.as_deref()
    }

    /// The work tree, for a command that writes to it.
    pub fn writable_work_tree(&self) -> Result<&Path> {
        self.work_tree().ok_or_else(|| refuse("a bare repository has no files to write to", "run this in a clone"))
    }

    /// The branch that is checked out.
    pub fn branch(&self) -> Option<String> {
        self.objects.with(|reader| Some(reader.git.head_name().ok()??.shorten().to_string()))
    }

    /// The commit that a revision names, through any tags.
    pub fn find(&self, revision: &str) -> Option<CommitId> {
        self.objects.with(|reader| {
            let object = reader.git.rev_parse_single(revision).ok()?.object().ok()?;
            Some(CommitId(object.peel_to_commit().ok()?.id))
        })
    }

    /// The full names of the refs under a prefix such as `refs/remotes/`.
    pub fn refs(&self, prefix: &str) -> Result<Vec<String>> {
        self.objects.with(|reader| {
            let references = reader.git.references()?;
            // Git too passes over a ref that it cannot read.
            let readable = references.prefixed(prefix)?.flatten();
            Ok(readable.map(|reference| reference.name().as_bstr().to_string()).collect())
        })
    }

    pub fn is_ancestor(&self, ancestor: CommitId, of: CommitId) -> bool {
        self.objects.with(|reader| reader.git.is_ancestor(ancestor.0, of.0).unwrap_or(false))
    }

    /// Whether two commits have an ancestor in common.
    pub(super) fn share_history(&self, one: CommitId, other: CommitId) -> bool {
        self.objects.with(|reader| matches!(reader.git.merge_base(one.0, other.0), Ok(Some(_))))
    }

    /// The newest commits that two commits have in common.
    pub(super) fn merge_bases(&self, one: CommitId, other: CommitId) -> Vec<CommitId> {
        self.objects.with(|reader| {
            let bases = reader.git.merge_bases_many(one.0, &[other.0]).unwrap_or_default();
            bases.into_iter().map(|id| CommitId(id.detach())).collect()
        })
    }

    /// A commit's first parent. A root commit has none, and neither has one that this clone lacks.
    pub(super) fn first_parent(&self, id: CommitId) -> Option<CommitId> {
        self.commit(id).ok()?.parents.first().copied()
    }

    /// A value of git's configuration. It may come from another user's file, so it must not name a program or a path.
    pub(super) fn setting(&self, key: &str) -> Option<String> {
        self.objects.with(|reader| reader.git.config_snapshot().string(key).map(|value| value.to_string()))
    }

    /// Any commit, in the range or not, without its changes.
    pub fn commit(&self, id: CommitId) -> Result<Commit> {
        self.objects.with(|reader| reader.commit(id))
    }

    pub fn blob(&self, id: BlobId) -> Result<Vec<u8>> {
        self.objects.with(|reader| reader.read(&id.0)).map(Arc::unwrap_or_clone)
    }

    /// A file's content, which is empty for a file that does not exist.
    pub fn blob_or_empty(&self, id: Option<BlobId>) -> Result<Vec<u8>> {
        match id {
            Some(id) => self.blob(id),
            None => Ok(Vec::new()),
        }
    }

    /// A blob's size in bytes, found without reading its content.
    pub fn blob_size(&self, id: BlobId) -> Result<u64> {
        self.objects.with(|reader| reader.size(id.0))
    }

    pub fn file(&self, commit: CommitId, path: &str) -> Result<Option<BlobId>> {
        let entry = self.objects.with(|reader| entry(reader, commit, path))?;
        Ok(entry.filter(|(mode, _)| mode.is_blob()).map(|(_, id)| BlobId(id)))
    }

    pub fn is_link(&self, commit: CommitId, path: &str) -> Result<bool> {
        Ok(self.objects.with(|reader| entry(reader, commit, path))?.is_some_and(|(mode, _)| mode.is_link()))
    }

    pub fn read(&self, commit: CommitId, path: &str) -> Result<Option<Vec<u8>>> {
        self.file(commit, path)?.map(|id| self.blob(id)).transpose()
    }

    /// Every file under a folder of a commit, or of the whole commit if `folder` is empty.
    pub fn files(&self, commit: CommitId, folder: &str) -> Result<Vec<(RepoPath, BlobId)>> {
        self.objects.with(|reader| {
            let Some(tree) = tree_at(reader, commit, folder)? else { return Ok(Vec::new()) };
            let changes = TreeDiffer::new(reader).under(folder).changes(&[], tree)?;
            Ok(changes.into_iter().filter_map(|change| Some((change.path, change.after?))).collect())
        })
    }

    /// The path of every file at the head of a range.
    pub fn paths_at_head(&self, history: &History) -> Result<Vec<RepoPath>> {
        if history.base.is_none() {
            return Ok(history.changes.iter().map(|change| change.path.clone()).collect());
        }
        Ok(self.files(history.head(), "")?.into_iter().map(|(path, _)| path).collect())
    }

    /// The names of the files directly in a folder.
    pub fn file_names(&self, commit: CommitId, folder: &str) -> Result<Vec<String>> {
        self.objects.with(|reader| {
            let Some(tree) = tree_at(reader, commit, folder)? else { return Ok(Vec::new()) };
            let bytes = reader.read(&tree)?;
            let entries = TreeRefIter::from_bytes(&bytes, tree.kind()).entries()?;
            Ok(entries.iter().filter(|entry| !entry.mode.is_tree()).map(|entry| entry.filename.to_string()).collect())
        })
    }

    /// The paths of the files and links with a wanted name, in the folders below the root that `enters` allows.
    pub fn files_named(
        &self,
        commit: CommitId,
        is_wanted: impl Fn(&str) -> bool,
        enters: impl Fn(&str) -> bool,
    ) -> Result<Vec<RepoPath>> {
        self.objects.with(|reader| {
            let mut found = Vec::new();
            let mut pending = vec![(String::new(), reader.tree_of(commit)?)];
            while let Some((folder, tree)) = pending.pop() {
                for entry in TreeRefIter::from_bytes(&reader.read(&tree)?, tree.kind()) {
                    let entry = entry?;
                    let name = entry.filename.to_str_lossy();
                    if entry.mode.is_tree() {
                        let inner = folder.clone() + &name;
                        if enters(&inner) {
                            pending.push((inner + "/", entry.oid.to_owned()));
                        }
                    } else if is_wanted(&name) {
                        found.push(format!("{folder}{name}").as_str().into());
                    }
                }
            }
            Ok(found)
        })
    }

    /// What a commit changes from its first parent.
    pub fn changes_of(&self, commit: &Commit) -> Result<Vec<Change>> {
        self.diff(commit.parents.first().copied(), commit.id)
    }

    /// What differs between two commits, by path.
    pub fn diff(&self, base: Option<CommitId>, head: CommitId) -> Result<Vec<Change>> {
        self.objects.with(|reader| {
            let mut changes = TreeDiffer::new(reader).between(base, head)?;
            changes.sort_by(|a, b| a.path.cmp(&b.path));
            Ok(changes)
        })
    }
}

fn with_our_settings(options: gix::open::Options, _: gix::sec::Trust) -> gix::open::Options {
    let settings = [
        // In a checkout that another user owns, as in a container's job, gix limits the size of an object and the
        // number of packs. Only those limits are lifted: paths and programs in its configuration stay untrusted.
        "gitoxide.objects.allocLimitIfReducedTrust=0",
        // Git does not check the index's checksum when it reads it, and that would be a sixth of a small audit.
        "index.skipHash=true",
    ];
    options.object_store_slots(Default::default()).config_overrides(settings)
}

/// Whether a file's name is this one, once any bytes that are not UTF-8 are replaced.
fn is_shown_as(file_name: &BStr, name: &str) -> bool {
    file_name == name || !name.is_ascii() && file_name.to_str_lossy() == name
}

/// The tree that a commit has at a path, if it has a folder there.
fn tree_at(reader: &ObjectReader, commit: CommitId, folder: &str) -> Result<Option<gix::ObjectId>> {
    Ok(entry(reader, commit, folder)?.filter(|(mode, _)| mode.is_tree()).map(|(_, id)| id))
}

/// The mode and the id of what a commit has at a path.
fn entry(reader: &ObjectReader, commit: CommitId, path: &str) -> Result<Option<(EntryMode, gix::ObjectId)>> {
    let mut found = (gix::objs::tree::EntryKind::Tree.into(), reader.tree_of(commit)?);
    for name in path.split('/').filter(|name| !name.is_empty()) {
        let (mode, id): (EntryMode, _) = found;
        let tree = if mode.is_tree() { reader.read(&id)? } else { Arc::default() };
        let mut entries = TreeRefIter::from_bytes(&tree, id.kind());
        match entries
            .find(|entry| entry.as_ref().map_or(true, |entry| is_shown_as(entry.filename, name)))
            .transpose()?
        {
            Some(entry) => found = (entry.mode, entry.oid.to_owned()),
            None => return Ok(None),
        }
    }
    Ok(Some(found))
}
