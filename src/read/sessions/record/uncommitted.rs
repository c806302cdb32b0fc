//! Parts that are in the work tree and in no commit of the branch.
//!
//! A commit can be abandoned after its hook has run, and its parts must then not go with some other commit. A commit
//! can also be reset and made again, and its parts must then go back in.

use std::fs;
use std::path::PathBuf;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{FOLDER, is_in_folder};
use crate::git::{Change, Repository};
use crate::model::error::Result;
use crate::model::ids::CommitId;
use crate::model::path::last_written_name;
use crate::system::files;
use crate::text;

/// How many entries of each reflog are searched for the commit that took a part.
const MOST_ENTRIES: usize = 100;

/// Notes the parts that were just written for the next commit.
pub fn note(repo: &Repository, paths: &[String]) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    files::write_atomically(&list_file(repo), paths.join("\n").as_bytes())
}

/// Deletes and unstages the noted parts that no commit took. What they held is recorded again when it is staged.
pub fn take_back(repo: &Repository) -> Result<()> {
    let Some(list) = files::read_if_present(&list_file(repo))? else { return Ok(()) };
    let root = repo.writable_work_tree()?;
    let mut abandoned = Vec::new();
    for line in text::decode(&list).lines() {
        let path = format!("{FOLDER}/{}", last_written_name(line));
        if !was_committed(repo, &path) {
            files::remove_if_present(&root.join(&path))?;
            abandoned.push(path);
        }
    }
    repo.stage(&abandoned)?;
    files::remove_if_present(&list_file(repo))
}

/// Stages each untracked part whose commit was undone, if some of that commit's work is staged again.
pub fn restore(repo: &Repository) -> Result<()> {
    let Ok(entries) = fs::read_dir(repo.writable_work_tree()?.join(FOLDER)) else { return Ok(()) };
    let Some(head) = repo.find("HEAD") else { return Ok(()) };
    let mut untracked: FxHashSet<String> =
        entries.flatten().map(|it| it.file_name().to_string_lossy().into()).collect();
    for name in repo.file_names(head, FOLDER)? {
        untracked.remove(&name);
    }
    if untracked.is_empty() {
        return Ok(());
    }
    // With a conflict still open, nothing is about to be committed.
    let Ok(Some(staged)) = repo.staged_or_head() else { return Ok(()) };
    let mut restored = Vec::new();
    for commit in recent_commits(repo) {
        // Git may have pruned the commit by now.
        let changes = repo.commit(commit).and_then(|commit| repo.changes_of(&commit)).unwrap_or_default();
        let (records, work): (Vec<_>, Vec<_>) = changes.iter().partition(|change| is_in_folder(&change.path));
        let parts =
            records.iter().filter(|change| change.after.is_some() && untracked.contains(change.path.file_name()));
        let parts = parts.map(|change| change.path.to_string()).collect_vec();
        if !parts.is_empty() && work.iter().any(|change| is_made_again(repo, change, staged)) {
            restored.extend(parts);
        }
    }
    repo.stage(&restored)
}

/// Whether the staged files have a file just as an earlier commit's change left it.
fn is_made_again(repo: &Repository, change: &Change, staged: CommitId) -> bool {
    change.after.is_some() && repo.file(staged, &change.path).is_ok_and(|file| file == change.after)
}

/// The commits that were lately checked out in any work tree.
fn recent_commits(repo: &Repository) -> Vec<CommitId> {
    let logs = repo.head_logs();
    logs.iter().flat_map(|log| log.entries.iter().rev().take(MOST_ENTRIES)).map(|entry| entry.after).unique().collect()
}

/// The file in which [`note`] lists the parts.
fn list_file(repo: &Repository) -> PathBuf {
    repo.private_folder().join("uncommitted-records")
}

/// Whether any commit took a part. That commit may have been reset or left behind since, so the reflogs are asked too.
fn was_committed(repo: &Repository, path: &str) -> bool {
    let holds_it = |commit: CommitId| matches!(repo.file(commit, path), Ok(Some(_)));
    repo.find("HEAD").is_some_and(holds_it) || recent_commits(repo).into_iter().any(holds_it)
}
