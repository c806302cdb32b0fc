//! Adding files to the next commit. Only `tdd-audit record` does so.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gix::state::InProgress;
use gix::worktree::stack::state::ignore::Source;

use super::Repository;
use crate::model::error::{Context, Result, refuse};
use crate::text;

impl Repository {
    /// Whether git is in the middle of a rebase, a pick, a revert, a merge or `git am`.
    /// A commit made then repeats earlier work.
    pub fn is_replaying(&self) -> bool {
        self.objects.with(|reader| reader.git.state()).is_some_and(|state| state != InProgress::Bisect)
    }

    /// Whether git has started this process for a commit. It then names the index that it will commit.
    pub fn is_in_commit_hook(&self) -> bool {
        env::var_os("GIT_INDEX_FILE").is_some()
    }

    /// A folder for this work tree's own notes. It lies in git's folder, so it is never committed.
    pub fn private_folder(&self) -> PathBuf {
        self.objects.with(|reader| reader.git.git_dir().join("tdd-audit"))
    }

    /// The folder of the guard's notes. All work trees share it, as one session may work in several.
    pub fn guard_folder(&self) -> PathBuf {
        self.objects.with(|reader| reader.git.common_dir().join("tdd-audit").join("guard"))
    }

    /// Whether an ignore rule makes `git add` pass over a file.
    pub fn is_ignored(&self, path: &str) -> Result<bool> {
        self.objects.with(|reader| {
            let index = reader.git.index_or_empty()?;
            let mut rules = reader.git.excludes(&index, None, Source::WorktreeThenIdMappingIfNotSkipped)?;
            Ok(rules.at_path(path, None)?.is_excluded())
        })
    }

    /// Stages these files as the work tree has them, whatever is ignored. One that is gone is unstaged.
    pub fn stage(&self, paths: &[String]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let root = self.writable_work_tree()?;
        update_index(root, paths, None)?;
        // `git commit FILE` commits from a scratch index, and meanwhile keeps the real one in `index.lock`.
        let index = env::var_os("GIT_INDEX_FILE").map(PathBuf::from).unwrap_or_default();
        if index.file_name().is_some_and(|name| name.to_string_lossy().starts_with("next-index-")) {
            update_index(root, paths, Some(&index.with_file_name("index.lock")))?;
        }
        Ok(())
    }
}

/// Git itself writes the index, because gix would drop the parts of it that it does not know.
fn update_index(root: &Path, paths: &[String], index: Option<&Path>) -> Result<()> {
    let mut git = Command::new("git");
    git.args(["-c", "core.safecrlf=false", "update-index", "--add", "--remove", "--"]).args(paths);
    git.current_dir(root).stdin(Stdio::null());
    if let Some(index) = index {
        git.env("GIT_INDEX_FILE", index);
    }
    let output = git.output().context("cannot start git to stage the records")?;
    if output.status.success() {
        return Ok(());
    }
    let cause = format!("git could not stage the records: {}", text::decode(&output.stderr).trim());
    Err(refuse(cause, format!("run `git add --force {}`", paths.join(" "))))
}
