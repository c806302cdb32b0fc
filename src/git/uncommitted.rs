//! Work that is not committed, as commits that exist only in memory.

use std::sync::OnceLock;

use gix::ObjectId;
use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::{Flags, Stage};
use gix::objs;
use gix::objs::tree::{Editor, EntryKind};

use super::diff::TreeDiffer;
use super::objects::ObjectReader;
use super::{Commit, History, Range, Repository, saved_files};
use crate::model::error::{Result, refuse};
use crate::model::ids::CommitId;
use crate::model::path::RepoPath;

/// What an audit adds to its range, as one more commit.
#[derive(Clone, Debug, Default)]
pub enum UncommittedWork {
    #[default]
    LeftOut,
    Staged,
    /// What `git add --all` would stage, once these files are written too.
    WorkTree(Vec<FileText>),
}

/// What a file holds, or is about to.
#[derive(Clone, Debug)]
pub struct FileText {
    pub path: RepoPath,
    /// None if there is no such file.
    pub text: Option<String>,
}

impl Repository {
    /// A commit with the files that the next one would have.
    pub fn staged_or_head(&self) -> Result<Option<CommitId>> {
        let Some(head) = self.find("HEAD") else { return Ok(None) };
        Ok(Some(self.uncommitted_commit(head, &UncommittedWork::Staged)?.map_or(head, |staged| staged.id)))
    }

    /// A commit on top of `head` with the work, or `None` if there is no such work.
    pub(super) fn uncommitted_commit(&self, head: CommitId, work: &UncommittedWork) -> Result<Option<Commit>> {
        let (flag, subject) = match work {
            UncommittedWork::LeftOut => return Ok(None),
            UncommittedWork::Staged => ("--staged", "Staged changes"),
            UncommittedWork::WorkTree(_) => ("--work-tree", "Uncommitted changes"),
        };
        let (Some(root), true) = (self.work_tree(), self.find("HEAD") == Some(head)) else {
            let cause = format!("{flag} needs a range that ends at a checked-out HEAD");
            return Err(refuse(cause, format!("leave out {flag}")));
        };
        let tree = self.objects.with(|reader| {
            let mut editor = Editor::new(objs::Tree::empty(), &reader.git.objects, reader.git.object_hash());
            if let UncommittedWork::WorkTree(pending) = work {
                saved_files::add_all(reader, root, &mut editor)?;
                put_texts(reader, pending, &mut editor)?;
            } else {
                add_staged(reader, &mut editor)?;
            }
            editor.write(|tree| reader.keep_in_memory(tree))
        })?;
        let parents: Vec<_> = [head].into_iter().chain(self.find("MERGE_HEAD")).collect();
        let commit = self.commit_in_memory(tree, &parents, subject)?;
        Ok(if commit.changes.is_empty() { None } else { Some(commit) })
    }

    /// A history of one commit, which changes some files from one text to another. The others are as HEAD has them.
    /// It reads nothing of the work tree, so its cost does not depend on the size of that.
    pub fn history_of_edit(&self, before: &[FileText], after: &[FileText]) -> Result<History> {
        let head = self.find("HEAD");
        let head_tree = head.map(|head| self.commit(head)).transpose()?.map(|head| head.tree);
        let tree_before = self.tree_with(head_tree, &[before])?;
        let tree_after = self.tree_with(head_tree, &[before, after])?;
        let base = self.commit_without_changes(tree_before, head.as_slice(), "Before the edit")?;
        let edit = self.commit_in_memory(tree_after, &[base.id], "The edit")?;
        Ok(History {
            range: Range::empty_at(base.id),
            base: Some(base.id),
            changes: self.diff(Some(base.id), edit.id)?,
            staged: Some(edit.id),
            has_work_tree: true,
            commits: vec![edit],
            positions: OnceLock::new(),
        })
    }

    /// A tree with each list of files written over it in turn. With no tree given, it holds only those files.
    fn tree_with(&self, tree: Option<ObjectId>, lists: &[&[FileText]]) -> Result<ObjectId> {
        self.objects.with(|reader| {
            let root = match tree {
                Some(tree) => objs::TreeRef::from_bytes(&reader.read(&tree)?, tree.kind())?.into(),
                None => objs::Tree::empty(),
            };
            let mut editor = Editor::new(root, &reader.git.objects, reader.git.object_hash());
            for files in lists {
                put_texts(reader, files, &mut editor)?;
            }
            editor.write(|tree| reader.keep_in_memory(tree))
        })
    }

    fn commit_in_memory(&self, tree: ObjectId, parents: &[CommitId], subject: &str) -> Result<Commit> {
        let commit = self.commit_without_changes(tree, parents, subject)?;
        let parent_trees = parents.iter().map(|&id| Ok(self.commit(id)?.tree)).collect::<Result<Vec<_>>>()?;
        let changes = self.objects.with(|reader| TreeDiffer::new(reader).changes(&parent_trees, tree))?;
        Ok(Commit { changes, ..commit })
    }

    fn commit_without_changes(&self, tree: ObjectId, parents: &[CommitId], subject: &str) -> Result<Commit> {
        let now = gix::actor::Signature { time: gix::date::Time::now_utc(), ..Default::default() };
        let commit = objs::Commit {
            tree,
            parents: parents.iter().map(|id| id.0).collect(),
            author: now.clone(),
            committer: now,
            encoding: None,
            message: subject.into(),
            extra_headers: Vec::new(),
        };
        self.commit(CommitId(self.objects.with(|reader| reader.keep_in_memory(&commit))?))
    }
}

fn add_staged(reader: &ObjectReader, editor: &mut Editor) -> Result<()> {
    let index = reader.git.index_or_empty()?;
    for entry in index.entries() {
        let path = entry.path(&index);
        if entry.stage() != Stage::Unconflicted {
            return Err(refuse(format!("{path} has an unresolved conflict"), "resolve it and `git add` it"));
        }
        if let Some(mode) = entry.mode.to_tree_entry_mode()
            && !entry.flags.contains(Flags::INTENT_TO_ADD)
        {
            editor.upsert(names_in(path), mode.kind(), entry.id)?;
        }
    }
    Ok(())
}

fn put_texts(reader: &ObjectReader, files: &[FileText], editor: &mut Editor) -> Result<()> {
    for FileText { path, text } in files {
        let names = names_in(path.as_bytes().as_bstr());
        match text {
            Some(text) => {
                let blob = reader.keep_in_memory(&objs::BlobRef { data: text.as_bytes() })?;
                editor.upsert(names, EntryKind::Blob, blob)?
            }
            None => editor.remove(names)?,
        };
    }
    Ok(())
}

/// The folders of a path, and then its last name. A sparse index names a whole folder, with a slash at its end.
pub(super) fn names_in(path: &BStr) -> impl Iterator<Item = &BStr> {
    path.split_str("/").filter(|name| !name.is_empty()).map(ByteSlice::as_bstr)
}
