//! Commits that were made in this repository, but not in its main work tree.
//!
//! Their work tree may since have been removed or moved. Only they can tie a session in a folder that is gone to this
//! repository, because the folder's name says nothing.

use std::path::Path;

use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::git::Commit;
use crate::model::event::EventKind;
use crate::model::folders::suffixes;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::input::AuditInput;
use crate::read::sessions::scope::{RangeScope, is_by};
use crate::transcripts::log::{SessionLog, written};

pub struct OutsideWork {
    /// For each file that those commits change, when the last of them was made.
    committed: FxHashMap<RepoPath, Timestamp>,
    /// When the range's work can have begun.
    since: Timestamp,
}

impl OutsideWork {
    pub fn find(scope: &RangeScope) -> Self {
        let mut committed = FxHashMap::default();
        for commit in commits_of_linked_work_trees(scope) {
            for change in &commit.changes {
                let latest = committed.entry(change.path.clone()).or_insert(commit.commit_time);
                *latest = commit.commit_time.max(*latest);
            }
        }
        Self { committed, since: scope.period.horizon }
    }

    /// Stops looking for the authors of the files that these sessions wrote.
    pub fn forget_work_of(&mut self, logs: &[SessionLog]) {
        for event in logs.iter().flat_map(SessionLog::events) {
            if let Some(path) = written(event)
                && event.time.is_some_and(|time| self.took_up(path, time))
            {
                self.committed.remove(path);
            }
        }
    }

    /// Whether one of those commits changes a file after a write to it.
    fn took_up(&self, path: &str, written: Timestamp) -> bool {
        written >= self.since && self.committed.get(path).is_some_and(|&commit| is_by(written, commit))
    }

    /// The folders that are gone, and below which these sessions wrote a file of those commits.
    pub fn removed_roots(&self, logs: &[SessionLog]) -> Vec<String> {
        let mut roots = Vec::new();
        for path in logs.iter().flat_map(|log| &log.absolute_paths) {
            let path = path.replace('\\', "/");
            let file = suffixes(&path).find(|suffix| self.committed.contains_key(*suffix));
            roots.extend(file.map(|file| path[..path.len() - file.len()].trim_end_matches('/').to_owned()));
        }
        roots.into_iter().sorted().dedup().filter(|root| !root.is_empty() && !Path::new(root).exists()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.committed.is_empty()
    }

    /// Whether those commits took up most of the source files that a session wrote.
    pub fn was_done_by(&self, log: &SessionLog) -> bool {
        let mut written = FxHashSet::default();
        let mut taken_up = FxHashSet::default();
        for event in log.events() {
            if let EventKind::Write(write) = &event.kind
                && let (Some(path), Some(time)) = (&write.path, event.time)
                && write.role != Role::Other
                && !write.blocked
                && time >= self.since
            {
                written.insert(path);
                if self.took_up(path, time) {
                    taken_up.insert(path);
                }
            }
        }
        taken_up.len() * 2 > written.len()
    }
}

/// The commits, of the range or once of its branch, that a reflog shows were made outside the main work tree.
fn commits_of_linked_work_trees<'a>(scope: &'a RangeScope) -> Vec<&'a Commit> {
    let AuditInput { repo, history, .. } = scope.input;
    let (main_logs, linked_logs): (Vec<_>, Vec<_>) = scope.reflogs.iter().partition(|log| log.is_main);
    let in_main = main_logs.iter().flat_map(|log| &log.entries).collect_vec();
    let on_branch = history.range.branch.as_ref().map(|name| repo.reflog(&format!("refs/heads/{name}")));
    let elsewhere = linked_logs.iter().flat_map(|log| &log.entries).chain(on_branch.iter().flatten());
    let made_in_main: FxHashSet<_> = in_main.iter().filter(|it| it.is_commit()).map(|it| it.after).collect();
    let made_here: FxHashSet<_> = elsewhere.filter(|it| it.is_commit()).map(|it| it.after).collect();

    // A branch's own reflog goes when it is deleted, which is usual once it has been merged.
    let is_local = |name: &str| name != "FETCH_HEAD" && repo.find(&format!("refs/remotes/{name}")).is_none();
    let recent = in_main.iter().rev().take_while(|entry| entry.time >= scope.period.horizon);
    let last_merge = recent.filter(|entry| entry.merged_branch().is_some_and(is_local)).map(|entry| entry.time).next();

    let mut commits = history.commits.iter().chain(&scope.former.commits).collect_vec();
    commits.retain(|commit| {
        let may_be_merged = last_merge.is_some_and(|merge| commit.commit_time <= merge);
        !made_in_main.contains(&commit.id) && (made_here.contains(&commit.id) || may_be_merged)
    });
    commits
}
