//! Which commit took up a write: one of the range, or one outside it.

use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::amends::Amends;
use super::{RangeScope, commit_times, holds_snapshots, is_by};
use crate::git::Commit;
use crate::model::error::Result;
use crate::model::event::Event;
use crate::model::ids::CommitId;
use crate::model::path::RepoPath;
use crate::read::input::AuditInput;

/// The commit that took up a write.
#[derive(Clone, Copy)]
pub struct CommittedWrite {
    pub in_range: bool,
    pub time: Timestamp,
}

impl CommittedWrite {
    /// For a write that is known not to be the range's, though no commit took it up. No later event goes with it.
    pub fn never(write: &Event) -> Self {
        Self { in_range: false, time: write.time.unwrap_or_default() }
    }
}

/// For each file, when commits changed it, in order.
#[derive(Default)]
struct CommitTimes(FxHashMap<RepoPath, Vec<Timestamp>>);

impl CommitTimes {
    fn of(commits: &[Commit], time: fn(&Commit) -> Timestamp) -> Self {
        let mut times: FxHashMap<RepoPath, Vec<Timestamp>> = FxHashMap::default();
        for commit in commits {
            for change in &commit.changes {
                times.entry(change.path.clone()).or_default().push(time(commit));
            }
        }
        times.values_mut().for_each(|times| times.sort_unstable());
        Self(times)
    }

    fn first_after(&self, path: &str, write: Timestamp) -> Option<Timestamp> {
        let times = self.0.get(path)?;
        times.get(times.partition_point(|&commit| !is_by(write, commit))).copied()
    }
}

/// What is known of a write, beside its file and time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteOrigin {
    Unknown,
    /// It was made on the range's own branch, so no commit on another branch took it up.
    OwnBranch,
    /// Its record gives it to the range, and no work of that session is merged.
    Recorded,
}

#[derive(Default)]
pub struct WriteAttribution {
    /// The range's commits by their author times, which survive a rebase.
    authored: CommitTimes,
    /// The same by their commit times. An amended commit holds writes that are later than its author time.
    amended: CommitTimes,
    /// The commits on the base.
    merged: CommitTimes,
    amends: Amends,
    on_other_branches: CommitTimes,
    /// The commits that the branch once had.
    former: CommitTimes,
    /// The new path of each file that was renamed after it was written.
    renames: FxHashMap<RepoPath, RepoPath>,
    /// When this clone's reflogs began, and when commits were made in it, in order.
    made_here: Vec<Timestamp>,
}

impl WriteAttribution {
    /// `earliest` is the time of the first write. Other branches are looked at only `with_branches`.
    pub fn new(scope: &RangeScope, earliest: Option<Timestamp>, with_branches: bool) -> Result<Self> {
        let input = scope.input;
        let mut attribution = Self {
            authored: CommitTimes::of(&input.history.commits, |commit| commit.author_time),
            amended: CommitTimes::of(&input.history.commits, |commit| commit.commit_time),
            former: CommitTimes::of(&scope.former.commits, |commit| commit.commit_time),
            ..Self::default()
        };
        let Some(earliest) = earliest else { return Ok(attribution) };
        let mut outside = OutsideCommits { input, earliest, end: scope.period.end, seen: FxHashSet::default() };
        let merged = outside.behind(input.history.range.hidden.clone());
        attribution.merged = CommitTimes::of(&merged, |commit| commit.author_time);
        merged.iter().for_each(|commit| attribution.follow_renames_in(commit));
        attribution.amends = Amends::new(input, merged);
        if with_branches {
            // A branch that was squashed into the range takes no write away from it.
            outside.seen.extend(scope.former.commits.iter().map(|commit| commit.id));
            let branches = input.repo.refs("refs/heads/")?;
            let branches = branches.par_iter().filter(|name| !holds_snapshots(name.trim_start_matches("refs/heads/")));
            let others = outside.behind(branches.filter_map(|name| input.repo.find(name)).collect());
            attribution.on_other_branches = CommitTimes::of(&others, |commit| commit.author_time);
        }
        Ok(attribution)
    }

    /// Adds what the reflogs know. That holds only for sessions that ran in this clone.
    pub fn with_reflogs(mut self, scope: &RangeScope, earliest: Option<Timestamp>) -> Self {
        let reflogs = scope.reflogs;
        if let Some(earliest) = earliest {
            self.amends.read_reflogs(scope.input, reflogs, earliest);
        }
        let starts = reflogs.iter().filter_map(|log| Some(log.entries.first()?.time));
        self.made_here = commit_times(reflogs).chain(starts).collect();
        self.made_here.sort_unstable();
        self
    }

    /// A rebase carries the range's change over to a file that the base has renamed.
    fn follow_renames_in(&mut self, commit: &Commit) {
        let added = commit.changes.iter().filter(|change| change.before.is_none());
        let added: FxHashMap<_, _> = added.map(|change| (change.after, &change.path)).collect();
        for deleted in commit.changes.iter().filter(|change| change.after.is_none()) {
            if let Some(&new_path) = added.get(&deleted.before) {
                self.follow_rename(&deleted.path, new_path);
            }
        }
    }

    pub fn follow_rename(&mut self, from: &RepoPath, to: &RepoPath) {
        if !self.authored.0.contains_key(from) {
            self.renames.insert(from.clone(), to.clone());
        }
    }

    fn present_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.renames.get(path).map_or(path, |renamed| renamed)
    }

    /// Whether a commit of the range changes a file, under its old name or its new one.
    pub fn is_changed_by_range(&self, path: &str) -> bool {
        self.authored.0.contains_key(self.present_path(path))
    }

    /// The amended commit behind the range that took up a write, if one did. See [`Amends::taking_up`].
    pub fn by_amend(&self, path: &str, written: Timestamp, in_session: Option<Timestamp>) -> Option<CommittedWrite> {
        let time = self.amends.taking_up(path, written, in_session)?;
        Some(CommittedWrite { in_range: false, time })
    }

    /// The commit that took up a write, if any did.
    pub fn of(&self, path: &str, time: Option<Timestamp>, origin: WriteOrigin) -> Option<CommittedWrite> {
        let written = time.unwrap_or(Timestamp::MIN);
        let present_path = self.present_path(path);
        let in_range = self
            .authored
            .first_after(present_path, written)
            .or_else(|| self.amended.first_after(present_path, written));
        let outside = match origin {
            _ if time.is_none() => None,
            WriteOrigin::Recorded if in_range.is_some() => None,
            WriteOrigin::Recorded => self.merged.first_after(path, written),
            WriteOrigin::OwnBranch => self.merged.first_after(path, self.first_chance(written)),
            WriteOrigin::Unknown => [&self.merged, &self.on_other_branches]
                .iter()
                .filter_map(|times| times.first_after(path, written))
                .min(),
        };
        match (in_range, outside) {
            (Some(time), _) if outside.is_none_or(|other| time <= other) => {
                Some(CommittedWrite { in_range: true, time })
            }
            (_, Some(time)) => Some(CommittedWrite { in_range: false, time }),
            // Its commit may have been dropped.
            (_, None) => self.former.first_after(path, written).map(|time| CommittedWrite { in_range: false, time }),
        }
    }

    /// The first time at which a write can have left this clone. It leaves only by a commit, so until the next one a
    /// change to its file on the base is someone else's.
    fn first_chance(&self, write: Timestamp) -> Timestamp {
        match self.made_here.partition_point(|&commit| !is_by(write, commit)) {
            // The reflog is off, or does not go back that far.
            0 => write,
            next => self.made_here.get(next).copied().unwrap_or(Timestamp::MAX),
        }
    }
}

/// Finds the commits outside the range that were made between `earliest` and `end`.
struct OutsideCommits<'a> {
    input: AuditInput<'a>,
    earliest: Timestamp,
    end: Timestamp,
    seen: FxHashSet<CommitId>,
}

impl OutsideCommits<'_> {
    /// The commits behind some tips, with their changes. A shallow clone may lack some, and those take up nothing.
    fn behind(&mut self, mut tips: Vec<CommitId>) -> Vec<Commit> {
        let repo = self.input.repo;
        let mut commits = Vec::new();
        while let Some(id) = tips.pop() {
            if self.input.history.position(id).is_none()
                && self.seen.insert(id)
                && let Ok(commit) = repo.commit(id)
                && is_by(self.earliest, commit.commit_time)
            {
                tips.extend(&commit.parents);
                if commit.parents.len() < 2 && commit.author_time <= self.end {
                    commits.push(commit);
                }
            }
        }
        commits.par_iter_mut().for_each(|commit| {
            commit.changes = repo.changes_of(commit).unwrap_or_default();
        });
        commits
    }
}
