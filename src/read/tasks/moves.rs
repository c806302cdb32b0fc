//! Tasks that move from one list to another. The commit that moves one neither adds, ticks nor deletes it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::keywords::Lexicon;
use super::list::Task;
use super::list_paths::{ListCommit, ListPaths};
use super::parser::ListParser;
use super::read_once::ReadOnce;
use super::{names, sources};
use crate::git::{Change, Repository};
use crate::model::error::Result;
use crate::model::ids::{BlobId, CommitId};
use crate::read::input::AuditInput;

/// A hash of a line and its mark, which renumbering and indenting do not change.
pub fn line_key(line: &str) -> u64 {
    let kept = line.chars().filter(|c| !c.is_ascii_digit() && !c.is_whitespace() && !"-*+".contains(*c));
    names::hash(kept.collect::<String>().to_lowercase())
}

pub struct Moves<'a> {
    repo: &'a Repository,
    by_commit: FxHashMap<CommitId, ListChanges<'a>>,
    in_range: ListChanges<'a>,
}

impl<'a> Moves<'a> {
    pub fn new(input: AuditInput<'a>, paths: &ListPaths, commits: Vec<ListCommit<'a>>) -> Self {
        let with_several_lists = commits.into_iter().filter(|found| found.lists.len() > 1);
        let by_commit = with_several_lists.map(|found| (found.commit.id, ListChanges::new(found.lists))).collect();
        Self { repo: input.repo, by_commit, in_range: ListChanges::new(paths.lists_among(&input.history.changes)) }
    }

    /// Whether the commit took this line out of some list.
    pub fn is_moved_by(&self, commit: CommitId, line: &str) -> Result<bool> {
        self.by_commit.get(&commit).map_or(Ok(false), |lists| lists.removes(self.repo, line))
    }

    /// Whether some list had this line before the range, and has it no longer.
    pub fn is_from_base(&self, line: &str) -> Result<bool> {
        self.in_range.removes(self.repo, line)
    }

    /// Whether a task that left the list at `path` went into another one, where `commit` has it ticked.
    pub fn is_ticked_elsewhere(&self, task: &Task, path: &str, commit: CommitId, lexicon: &Lexicon) -> Result<bool> {
        let moves = self.by_commit.values().filter(|lists| lists.changes.iter().any(|change| &*change.path == path));
        for change in moves.flat_map(|lists| &lists.changes) {
            let is_destination = self.same_task_in(change.after, task, lexicon)?.is_some()
                && self.same_task_in(change.before, task, lexicon)?.is_none();
            if is_destination {
                let moved = self.same_task_in(self.repo.file(commit, &change.path)?, task, lexicon)?;
                if moved.is_some_and(|moved| moved.is_ticked()) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The task of a list that has the words of `task`.
    fn same_task_in(&self, list: Option<BlobId>, task: &Task, lexicon: &Lexicon) -> Result<Option<Task>> {
        let Some(list) = list else { return Ok(None) };
        let list = ListParser::new(lexicon).parse(sources::read(self.repo, list)?.unwrap_or_default());
        let words = task.wording.plain();
        Ok(list.tasks.into_iter().find(|other| other.wording.plain() == words))
    }
}

struct ListChanges<'a> {
    changes: Vec<&'a Change>,
    removed: ReadOnce<FxHashSet<u64>>,
}

impl<'a> ListChanges<'a> {
    fn new(changes: Vec<&'a Change>) -> Self {
        Self { changes, removed: ReadOnce::unread() }
    }

    fn removes(&self, repo: &Repository, line: &str) -> Result<bool> {
        Ok(self.removed.get(|| self.removed_lines(repo))?.contains(&line_key(line)))
    }

    fn removed_lines(&self, repo: &Repository) -> Result<FxHashSet<u64>> {
        let mut removed = FxHashSet::default();
        for change in self.changes.iter().filter(|change| change.before.is_some()) {
            removed.extend(line_keys(repo, change.before)?.difference(&line_keys(repo, change.after)?));
        }
        Ok(removed)
    }
}

fn line_keys(repo: &Repository, blob: Option<BlobId>) -> Result<FxHashSet<u64>> {
    let Some(blob) = blob else { return Ok(FxHashSet::default()) };
    Ok(sources::read(repo, blob)?.unwrap_or_default().lines().map(line_key).collect())
}
