//! Which files hold task lists: those that the policy names, and those that a link with such a name leads to.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{marks, sources};
use crate::git::{Change, Commit, History};
use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::policy::Policy;
use crate::read::input::AuditInput;

/// A chain of links that is longer than this is taken for a loop.
const MAX_LINKS: usize = 40;
const MIN_COMMITS_FOR_A_THREAD: usize = 64;
const DOCUMENT_EXTENSIONS: [&str; 4] = ["md", "markdown", "mdx", "txt"];

pub struct ListPaths<'a> {
    policy: &'a Policy,
    /// For a file or a folder of the head, the links that lead to it.
    links_to: FxHashMap<String, Vec<RepoPath>>,
}

/// A commit that changes or deletes lists.
pub struct ListCommit<'a> {
    pub commit: &'a Commit,
    pub lists: Vec<&'a Change>,
}

impl<'a> ListPaths<'a> {
    /// Finds the links to lists. A new link to something that is not in the repository is reported as a gap.
    pub fn find(input: AuditInput<'a>) -> Result<Self> {
        let AuditInput { repo, history, policy, .. } = input;
        let mut paths = Self { policy, links_to: FxHashMap::default() };
        let changed_links = repo.changed_links(history.base, history.head())?;
        let is_new_list = |link: &&Change| link.after.is_some() && policy.is_task_list(&link.path);
        let new_links: Vec<&Change> = changed_links.iter().filter(is_new_list).collect();
        // With no base, these are all the links that there are.
        if history.base.is_none() && changed_links.is_empty() {
            return Ok(paths);
        }
        // Finding the older links means listing the whole tree, which most ranges have no need of.
        if new_links.is_empty() && !changes_ticked_document(input)? {
            return Ok(paths);
        }
        let links = all_links(input)?;
        for link in links.keys() {
            if let Some(target) = resolve(link, &links) {
                paths.links_to.entry(target).or_default().push(link.clone());
            }
        }
        paths.links_to.values_mut().for_each(|links| links.sort());
        for link in new_links {
            let leads_to_file = match resolve(&link.path, &links) {
                Some(target) => {
                    history.change(&target).is_some_and(|change| change.after.is_some())
                        || repo.file(history.head(), &target)?.is_some()
                }
                None => false,
            };
            if !leads_to_file {
                input.gaps.add(&link.path, "is a symbolic link to no committed file: commit the list itself");
            }
        }
        Ok(paths)
    }

    pub fn is_list(&self, path: &str) -> bool {
        self.policy.is_task_list(path) || self.linked_name(path).is_some()
    }

    pub fn lists_among<'c>(&self, changes: &'c [Change]) -> Vec<&'c Change> {
        changes.iter().filter(|change| self.is_list(&change.path)).collect()
    }

    /// The commits that touch a list, in the history's order.
    pub fn commits_of<'h>(&self, history: &'h History) -> Vec<ListCommit<'h>> {
        let commits = history.commits.par_iter().with_min_len(MIN_COMMITS_FOR_A_THREAD);
        let commits = commits.map(|commit| ListCommit { commit, lists: self.lists_among(&commit.changes) });
        commits.filter(|found| !found.lists.is_empty()).collect()
    }

    /// The name by which the policy knows a list: its own, or its path through a link.
    pub fn name(&self, path: &str) -> String {
        if self.policy.is_task_list(path) {
            return path.to_owned();
        }
        self.linked_name(path).unwrap_or_else(|| path.to_owned())
    }

    fn linked_name(&self, path: &str) -> Option<String> {
        if self.links_to.is_empty() || self.policy.tasks.ignore.is_match(path) {
            return None;
        }
        for end in memchr::memchr_iter(b'/', path.as_bytes()).chain([path.len()]) {
            let (target, rest) = path.split_at(end);
            for link in self.links_to.get(target).into_iter().flatten() {
                let name = format!("{link}{rest}");
                if self.policy.is_task_list(&name) {
                    return Some(name);
                }
            }
        }
        None
    }
}

/// Whether the range changes a document that has a tick in it, and is not a list by its own name.
fn changes_ticked_document(input: AuditInput) -> Result<bool> {
    for Change { path, after, .. } in &input.history.changes {
        let extension = path.file_name().rsplit_once('.').map_or("", |(_, extension)| extension);
        if let Some(blob) = *after
            && DOCUMENT_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
            && !input.policy.is_task_list(path)
            && sources::read(input.repo, blob)?.is_ok_and(|source| marks::may_hold_tick(&source))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Each symbolic link of the head, with its target as it is written.
fn all_links(input: AuditInput) -> Result<FxHashMap<RepoPath, String>> {
    let mut links = FxHashMap::default();
    for link in input.repo.changed_links(None, input.history.head())? {
        if let Some(blob) = link.after {
            links.insert(link.path, String::from_utf8_lossy(&input.repo.blob(blob)?).into_owned());
        }
    }
    Ok(links)
}

/// Where a path leads once every link in it is followed. None if it leaves the repository, or loops.
fn resolve(path: &str, links: &FxHashMap<RepoPath, String>) -> Option<String> {
    let mut resolved: Vec<&str> = Vec::new();
    let mut pending: Vec<&str> = path.rsplit('/').collect();
    let mut followed = 0;
    while let Some(name) = pending.pop() {
        match name {
            "" | "." => continue,
            ".." => _ = resolved.pop()?,
            _ => resolved.push(name),
        }
        if let Some(target) = links.get(resolved.join("/").as_str()) {
            followed += 1;
            if followed > MAX_LINKS || target.starts_with('/') {
                return None;
            }
            resolved.pop();
            pending.extend(target.rsplit('/'));
        }
    }
    Some(resolved.join("/"))
}
