//! From a range to its commits. One thread follows parents while the others compare trees.

use std::collections::BinaryHeap;
use std::sync::OnceLock;

use gix::ObjectId;
use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::diff::TreeDiffer;
use super::objects::{ObjectReader, unwalkable};
use super::shallow::ShallowBoundary;
use super::{Commit, History, Range, Repository, UncommittedWork};
use crate::model::error::Result;
use crate::model::ids::CommitId;
use crate::system::host::Host;
use crate::ui::progress::Progress;

/// How many commits a thread compares at once: enough for a thread's caches to pay off.
const BATCH: usize = 512;

/// A commit, and the trees of its parents.
type DiffJob = (Box<Commit>, Vec<ObjectId>);
type CommitsById = FxHashMap<CommitId, Box<Commit>>;

impl Repository {
    pub fn history(&self, range: Range, uncommitted: &UncommittedWork, host: &Host) -> Result<History> {
        let boundary = ShallowBoundary::of(self, host)?;
        let mut found = self.commits(&range, &boundary)?;
        boundary.check_hidden_side(&range, found.values().map(AsRef::as_ref))?;
        let base = self.base(&range, &found)?;
        let staged_commit = self.uncommitted_commit(range.head, uncommitted)?;
        let staged = staged_commit.as_ref().map(|commit| commit.id);
        found.extend(staged.zip(staged_commit.map(Box::new)));
        let head = staged.unwrap_or(range.head);
        let (commits, changes) = rayon::join(|| parents_first(head, found), || self.diff(base, head));
        let mut changes = changes?;
        if base.is_some() {
            // A range that merges two hidden lines differs from either of them in others' work.
            let own: FxHashSet<_> =
                commits.iter().flat_map(|commit| &commit.changes).map(|change| &change.path).collect();
            changes.retain(|change| own.contains(&change.path));
        }
        let has_work_tree = matches!(uncommitted, UncommittedWork::WorkTree(_));
        Ok(History { range, base, commits, changes, staged, has_work_tree, positions: OnceLock::new() })
    }

    /// The range's head, its first parent, and so on, without their changes. A shallow clone's cut ends the list.
    pub fn first_parents(&self, range: &Range, most: Option<usize>) -> Result<Vec<Commit>> {
        let members = self.objects.with(|reader| members(reader, range))?;
        let host = Host::default();
        let boundary = ShallowBoundary::of(self, &host)?;
        let mut commits = Vec::new();
        let mut next = Some(range.head);
        while let Some(id) = next
            && members.as_ref().is_none_or(|members| members.contains(&id))
            && most.is_none_or(|most| commits.len() < most)
        {
            let commit = self.commit(id)?;
            next = if boundary.check_member(&commit).is_ok() { commit.parents.first().copied() } else { None };
            commits.push(commit);
        }
        Ok(commits)
    }

    /// What one of the [`first_parents`](Self::first_parents) of `whole` adds to the one before it.
    pub fn history_of_change(&self, commit: &Commit, whole: &Range, host: &Host) -> Result<History> {
        ShallowBoundary::of(self, host)?.check_member(commit)?;
        let id = commit.id.short();
        let range = Range {
            head: commit.id,
            hidden: Vec::from_iter(commit.parents.first().copied()),
            name: format!("{id}~1..{id}"),
            why: format!("one change of {}", whole.name),
            branch: None,
            base_branches: whole.base_branches.clone(),
        };
        self.history(range, &UncommittedWork::LeftOut, host)
    }

    fn commits(&self, range: &Range, boundary: &ShallowBoundary) -> Result<CommitsById> {
        let members = self.objects.with(|reader| members(reader, range))?;
        let progress = Progress::start("Reading commits", members.as_ref().map(FxHashSet::len));
        let mut walk = CommitWalk {
            members,
            boundary,
            queue: BinaryHeap::new(),
            waiting: CommitsById::default(),
            trees: FxHashMap::default(),
        };
        self.objects.with(|reader| walk.meet(reader, range.head))?;
        let batches: Vec<Vec<DiffJob>> =
            std::iter::from_fn(|| self.objects.with(|reader| walk.batch(reader)).transpose())
                .par_bridge()
                .map(|jobs| {
                    let mut jobs = jobs?;
                    self.objects.with(|reader| fill_in_changes(reader, &mut jobs))?;
                    progress.advance(jobs.len());
                    Ok(jobs)
                })
                .collect::<Result<_>>()?;
        let mut commits = CommitsById::with_capacity_and_hasher(batches.iter().map(Vec::len).sum(), FxBuildHasher);
        commits.extend(batches.into_iter().flatten().map(|(commit, _)| (commit.id, commit)));
        Ok(commits)
    }

    /// The newest of the commits at which the range meets the older history.
    fn base(&self, range: &Range, commits: &CommitsById) -> Result<Option<CommitId>> {
        if commits.is_empty() {
            return Ok(Some(range.head));
        }
        if range.hidden.is_empty() {
            return Ok(None);
        }
        let parents = commits.values().flat_map(|commit| &commit.parents);
        let outside = parents.filter(|id| !commits.contains_key(id)).map(|id| id.0).sorted().dedup().collect_vec();
        if outside.len() < 2 {
            return Ok(outside.first().copied().map(CommitId));
        }
        self.objects.with(|reader| {
            let best = reader.git.merge_bases_many(range.head.0, &outside).map_err(unwalkable)?;
            Ok(best.first().map(|id| CommitId(id.detach())))
        })
    }
}

/// The ids of a range's commits. Returns `None` if nothing is hidden, so that a whole history is walked only once.
fn members(reader: &ObjectReader, range: &Range) -> Result<Option<FxHashSet<CommitId>>> {
    if range.hidden.is_empty() {
        return Ok(None);
    }
    let walk = reader.git.rev_walk([range.head.0]).with_hidden(range.hidden.iter().map(|id| id.0));
    let ids = walk.all().and_then(|walk| walk.map_ok(|info| CommitId(info.id)).collect());
    ids.map(Some).map_err(unwalkable)
}

/// A walk from the newest commit to the oldest, the order in which packs store their objects.
struct CommitWalk<'a> {
    members: Option<FxHashSet<CommitId>>,
    boundary: &'a ShallowBoundary<'a>,
    queue: BinaryHeap<(Timestamp, CommitId)>,
    waiting: CommitsById,
    trees: FxHashMap<CommitId, ObjectId>,
}

impl CommitWalk<'_> {
    /// Queues a commit of the range the first time that it is met, and gives its tree.
    fn meet(&mut self, reader: &ObjectReader, id: CommitId) -> Result<ObjectId> {
        if let Some(&tree) = self.trees.get(&id) {
            return Ok(tree);
        }
        let commit = reader.commit(id)?;
        let tree = commit.tree;
        self.trees.insert(id, tree);
        if self.members.as_ref().is_none_or(|members| members.contains(&id)) {
            self.boundary.check_member(&commit)?;
            self.queue.push((commit.commit_time, id));
            self.waiting.insert(id, Box::new(commit));
        }
        Ok(tree)
    }

    fn batch(&mut self, reader: &ObjectReader) -> Result<Option<Vec<DiffJob>>> {
        let mut jobs = Vec::new();
        while jobs.len() < BATCH
            && let Some(commit) = self.queue.pop().and_then(|(_, id)| self.waiting.remove(&id))
        {
            let trees = commit.parents.iter().map(|&parent| self.meet(reader, parent)).try_collect()?;
            jobs.push((commit, trees));
        }
        Ok(Some(jobs).filter(|jobs| !jobs.is_empty()))
    }
}

fn fill_in_changes(reader: &ObjectReader, jobs: &mut [DiffJob]) -> Result<()> {
    let mut differ = TreeDiffer::new(reader);
    for (commit, parents) in jobs {
        commit.changes = differ.changes(parents, commit.tree)?;
    }
    Ok(())
}

/// Orders commits so that parents come before their children. Dates can be wrong, so they are not used.
fn parents_first(head: CommitId, mut unplaced: CommitsById) -> Vec<Commit> {
    let mut ordered = Vec::with_capacity(unplaced.len());
    let mut stack = Vec::from_iter(unplaced.remove(&head));
    while let Some(commit) = stack.last() {
        match commit.parents.iter().find_map(|parent| unplaced.remove(parent)) {
            Some(parent) => stack.push(parent),
            None => ordered.extend(stack.pop().map(|commit| *commit)),
        }
    }
    ordered
}
