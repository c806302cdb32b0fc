//! From a range to its commits. One thread follows parents while the others compare trees.

use std::collections::BinaryHeap;
use std::sync::{OnceLock, mpsc};

use gix::ObjectId;
use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::diff::TreeDiffer;
use super::objects::{ObjectReader, unwalkable};
use super::shallow::ShallowBoundary;
use super::{Change, Commit, History, Range, Repository, UncommittedWork};
use crate::model::error::Result;
use crate::model::ids::CommitId;
use crate::system::host::Host;
use crate::ui::progress::Progress;

/// How many commits a thread compares at once. A short history needs small batches to keep all threads busy, and
/// large ones make better use of a thread's cache.
const MIN_BATCH: usize = 32;
const MAX_BATCH: usize = 512;

impl Repository {
    pub fn history(&self, range: Range, uncommitted: &UncommittedWork, host: &Host) -> Result<History> {
        let boundary = ShallowBoundary::of(self, host)?;
        let sum_up = |commits: &[Commit]| {
            boundary.check_hidden_side(&range, commits.iter())?;
            let base = self.base(&range, commits)?;
            let staged = self.uncommitted_commit(range.head, uncommitted)?;
            let changes = self.diff(base, staged.as_ref().map_or(range.head, |commit| commit.id))?;
            Ok((base, staged, changes))
        };
        let (mut commits, (base, staged_commit, mut changes)) = self.commits(&range, &boundary, sum_up)?;
        let staged = staged_commit.as_ref().map(|commit| commit.id);
        commits.extend(staged_commit);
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

    /// A range's commits with their changes, parents first.
    ///
    /// `meanwhile` is given them in no order and without changes, while other threads still compare their trees.
    fn commits<T: Send>(
        &self,
        range: &Range,
        boundary: &ShallowBoundary,
        meanwhile: impl FnOnce(&[Commit]) -> Result<T> + Send,
    ) -> Result<(Vec<Commit>, T)> {
        let members = self.objects.with(|reader| members(reader, range))?;
        let total = members.as_ref().map(FxHashSet::len);
        // A display costs a thread, which is much for the few commits of an ordinary change.
        let is_short = total.is_some_and(|total| total <= MIN_BATCH);
        let progress = if is_short { None } else { Some(Progress::start("Reading commits", total)) };
        let mut walk =
            CommitWalk { members, boundary, commits: Vec::new(), queue: BinaryHeap::new(), met: FxHashMap::default() };
        let (sender, compared) = mpsc::channel();
        let (positions, outcome) = rayon::scope_fifo(|scope| -> Result<_> {
            self.objects.with(|reader| walk.meet(reader, range.head))?;
            while let Some(jobs) = self.objects.with(|reader| walk.batch(reader))? {
                scope.spawn_fifo(|_| {
                    progress.iter().for_each(|progress| progress.advance(jobs.len()));
                    _ = sender.send(self.objects.with(|reader| changes_of(reader, jobs)));
                });
            }
            Ok((walk.positions(), meanwhile(&walk.commits)))
        })?;
        let mut commits = walk.commits;
        for batch in compared.try_iter() {
            for (number, changes) in batch? {
                commits[number].changes = changes;
            }
        }
        rearrange(&mut commits, positions);
        Ok((commits, outcome?))
    }

    /// The newest of the commits at which the range meets the older history.
    fn base(&self, range: &Range, commits: &[Commit]) -> Result<Option<CommitId>> {
        if commits.is_empty() {
            return Ok(Some(range.head));
        }
        if range.hidden.is_empty() {
            return Ok(None);
        }
        let inside: FxHashSet<CommitId> = commits.iter().map(|commit| commit.id).collect();
        let parents = commits.iter().flat_map(|commit| &commit.parents);
        let outside = parents.filter(|id| !inside.contains(id)).map(|id| id.0).sorted().dedup().collect_vec();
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
    /// The commits of the range that have been met. A commit's number is its place here, and the head's is 0.
    commits: Vec<Commit>,
    /// Those whose parents are still to be met, with their numbers.
    queue: BinaryHeap<(Timestamp, CommitId, usize)>,
    met: FxHashMap<CommitId, MetCommit>,
}

#[derive(Clone, Copy)]
struct MetCommit {
    tree: ObjectId,
    /// None if the commit is outside the range.
    number: Option<usize>,
}

/// The trees to compare for the commit of this number.
struct DiffJob {
    number: usize,
    tree: ObjectId,
    parent_trees: Vec<ObjectId>,
}

impl CommitWalk<'_> {
    /// Queues a commit of the range the first time that it is met, and gives its tree.
    fn meet(&mut self, reader: &ObjectReader, id: CommitId) -> Result<ObjectId> {
        if let Some(met) = self.met.get(&id) {
            return Ok(met.tree);
        }
        let commit = reader.commit(id)?;
        let mut met = MetCommit { tree: commit.tree, number: None };
        if self.members.as_ref().is_none_or(|members| members.contains(&id)) {
            self.boundary.check_member(&commit)?;
            met.number = Some(self.commits.len());
            self.queue.push((commit.commit_time, id, self.commits.len()));
            self.commits.push(commit);
        }
        self.met.insert(id, met);
        Ok(met.tree)
    }

    fn batch(&mut self, reader: &ObjectReader) -> Result<Option<Vec<DiffJob>>> {
        let size = (self.commits.len() / 8).clamp(MIN_BATCH, MAX_BATCH);
        let mut jobs = Vec::new();
        while jobs.len() < size
            && let Some((_, _, number)) = self.queue.pop()
        {
            let parents = self.commits[number].parents.clone();
            let parent_trees = parents.into_iter().map(|parent| self.meet(reader, parent)).try_collect()?;
            jobs.push(DiffJob { number, tree: self.commits[number].tree, parent_trees });
        }
        Ok(if jobs.is_empty() { None } else { Some(jobs) })
    }

    /// Each commit's position once parents come before their children. Dates can be wrong, so they are not used.
    fn positions(&self) -> Vec<usize> {
        let mut positions = vec![0; self.commits.len()];
        let mut placed = 0;
        let mut is_reached = vec![false; self.commits.len()];
        let mut stack = Vec::new();
        if let Some(head) = self.commits.first() {
            is_reached[0] = true;
            stack.push((0, head.parents.iter()));
        }
        while let Some((number, parents)) = stack.last_mut() {
            let mut numbers = parents.filter_map(|parent| self.met.get(parent)?.number);
            match numbers.find(|&parent| !is_reached[parent]) {
                Some(parent) => {
                    is_reached[parent] = true;
                    stack.push((parent, self.commits[parent].parents.iter()));
                }
                None => {
                    positions[*number] = placed;
                    placed += 1;
                    stack.pop();
                }
            }
        }
        positions
    }
}

/// Each job's number, with what its commit changes.
fn changes_of(reader: &ObjectReader, jobs: Vec<DiffJob>) -> Result<Vec<(usize, Vec<Change>)>> {
    let mut differ = TreeDiffer::new(reader);
    jobs.into_iter().map(|job| Ok((job.number, differ.changes(&job.parent_trees, job.tree)?))).collect()
}

/// Moves each commit to its position, with no second copy of a long history.
fn rearrange(commits: &mut [Commit], mut positions: Vec<usize>) {
    for here in 0..commits.len() {
        while positions[here] != here {
            let there = positions[here];
            commits.swap(here, there);
            positions.swap(here, there);
        }
    }
}
