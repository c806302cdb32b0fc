//! The commits that held the range's work before a rebase, an amend or a squash replaced them.

use std::cmp::Reverse;

use itertools::Itertools;

use super::holds_snapshots;
use crate::git::{Change, Commit, HeadLog, Range, UncommittedWork};
use crate::model::ids::CommitId;
use crate::model::role::Role;
use crate::read::input::AuditInput;

/// How many entries of a branch's reflog are looked at, from its newest.
const MOST_ENTRIES: usize = 200;
/// How many other branches, from the newest, may have been squashed into the range.
const MOST_BRANCHES: usize = 20;
/// How many of the range's files are looked for in each of them.
const MOST_FILES: usize = 8;

#[derive(Default)]
pub struct FormerCommits {
    /// With their changes. Some may have been dropped rather than replaced.
    pub commits: Vec<Commit>,
    /// The other branches whose whole work the range holds, as after `git merge --squash`.
    pub squashed_branches: Vec<String>,
}

impl FormerCommits {
    /// Only this clone knows them, so there are none unless its own sessions are looked for.
    pub fn find(input: AuditInput, reflogs: &[HeadLog]) -> Self {
        let mut former = Self::default();
        if !input.discovers() || input.history.base.is_none() {
            return former;
        }
        if let Some(branch) = &input.history.range.branch {
            former.commits = from_reflog(input, branch);
        }
        // `git merge --squash` leaves no entry in a reflog, but it always sets `ORIG_HEAD`.
        if input.repo.find("ORIG_HEAD").is_some() {
            for (name, tip) in other_branches(input, reflogs) {
                if let Some(commits) = squashed_commits(input, tip) {
                    former.commits.extend(commits);
                    former.squashed_branches.push(name);
                }
            }
        }
        former
    }
}

/// The commits made on a branch, since it last began, that are neither in the range nor merged.
fn from_reflog(AuditInput { repo, history, .. }: AuditInput, branch: &str) -> Vec<Commit> {
    let reflog = repo.reflog(&format!("refs/heads/{branch}"));
    let entries = reflog.iter().rev().take(MOST_ENTRIES).take_while(|entry| !entry.starts_branch());
    let mut commits = Vec::new();
    for entry in entries.filter(|entry| entry.is_commit() && history.position(entry.after).is_none()) {
        if history.range.hidden.iter().any(|&base| repo.is_ancestor(entry.after, base)) {
            break;
        }
        // Git may have pruned the commit by now.
        if let Ok(mut commit) = repo.commit(entry.after)
            && commit.parents.len() == 1
            && let Ok(changes) = repo.changes_of(&commit)
        {
            commit.changes = changes;
            commits.push(commit);
        }
    }
    commits
}

/// The newest of the branches that exist, or that were checked out until lately, each with its tip.
fn other_branches(AuditInput { repo, history, .. }: AuditInput, reflogs: &[HeadLog]) -> Vec<(String, CommitId)> {
    let mut tips: Vec<(String, CommitId)> = Vec::new();
    for name in repo.refs("refs/heads/").unwrap_or_default() {
        tips.extend(repo.find(&name).map(|tip| (name.trim_start_matches("refs/heads/").into(), tip)));
    }
    for log in reflogs {
        let left = log.entries.iter().rev().filter_map(|entry| Some((entry.checkout()?.0.into(), entry.before)));
        tips.extend(left.take(MOST_BRANCHES));
    }
    tips.retain(|(name, tip)| {
        let is_own = history.range.branch.as_ref() == Some(name) || history.position(*tip).is_some();
        !is_own && !history.range.is_base_branch(name) && !holds_snapshots(name)
    });
    let newest_first = tips
        .into_iter()
        .unique()
        .sorted_by_cached_key(|&(_, tip)| Reverse(repo.commit(tip).ok().map(|commit| commit.commit_time)));
    newest_first.take(MOST_BRANCHES).collect()
}

/// The commits of a branch, if the range changes every file that they do and leaves a source file just as they did.
fn squashed_commits(input: AuditInput, tip: CommitId) -> Option<Vec<Commit>> {
    let AuditInput { repo, history, host, policy, .. } = input;
    let is_source = |change: &&Change| change.after.is_some() && policy.paths.role(&change.path) != Role::Other;
    let mut sources = history.changes.iter().filter(is_source).take(MOST_FILES);
    if !sources.any(|change| repo.file(tip, &change.path).ok().flatten() == change.after) {
        return None;
    }
    let branch = repo.history(Range { head: tip, ..history.range.clone() }, &UncommittedWork::LeftOut, host).ok()?;
    let continues_range = branch.commits.iter().any(|commit| history.position(commit.id).is_some());
    let is_covered = branch.changes.iter().all(|change| history.change(&change.path).is_some());
    if continues_range || !is_covered || branch.changes.is_empty() {
        return None;
    }
    Some(branch.commits)
}
