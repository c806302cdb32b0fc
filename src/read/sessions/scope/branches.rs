//! On which branch each event happened, and what that branch is to the range.

use std::path::Path;

use arcstr::ArcStr;
use jiff::{SignedDuration, Timestamp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{SessionLink, is_by};
use crate::git::HeadLog;
use crate::read::input::AuditInput;
use crate::transcripts::log::{LogEntry, SessionLog, StartingFolder};

/// The most time from an agent's call of `git commit` to the commit's author time.
const COMMIT_DELAY: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchRelation {
    /// The range's branch, under any of its names.
    Own,
    /// Not known, or one from which work may have come into the range. The commits decide.
    Unknown,
    Foreign,
}

pub struct BranchRelations<'a> {
    input: AuditInput<'a>,
    reflogs: &'a [HeadLog],
    known: FxHashMap<ArcStr, BranchRelation>,
    author_times: Vec<Timestamp>,
}

impl<'a> BranchRelations<'a> {
    pub fn new(input: AuditInput<'a>, reflogs: &'a [HeadLog], squashed: &[String]) -> Self {
        let mut author_times: Vec<_> = input.history.commits.iter().map(|commit| commit.author_time).collect();
        author_times.sort_unstable();
        let mut branches = Self { input, reflogs, known: FxHashMap::default(), author_times };
        branches.known.extend(squashed.iter().map(|name| (name.as_str().into(), BranchRelation::Own)));
        if let Some(own) = &input.history.range.branch {
            branches.known.insert(own.as_str().into(), BranchRelation::Own);
            reflogs.iter().for_each(|log| branches.learn_from(log));
        }
        branches
    }

    fn is_own(&self, name: &str) -> bool {
        self.known.get(name) == Some(&BranchRelation::Own)
    }

    /// Notes the former names of the range's branch, the branch that it was started from, and those merged into it.
    fn learn_from(&mut self, log: &HeadLog) {
        let mut current = log.branch.as_deref().unwrap_or_default();
        let mut origin = None;
        for entry in log.entries.iter().rev() {
            let message = &entry.message;
            let renamed = message.strip_prefix("Branch: renamed refs/heads/");
            if let Some((old, new)) = renamed.and_then(|names| names.split_once(" to refs/heads/")) {
                if self.is_own(new) {
                    self.known.insert(old.into(), BranchRelation::Own);
                }
            } else if let Some((from, to)) = entry.checkout() {
                current = from;
                if self.is_own(to) {
                    origin = Some(from);
                }
            } else if let Some(name) = entry.merged_branch()
                && self.is_own(current)
            {
                self.known.entry(name.into()).or_insert(BranchRelation::Unknown);
            }
        }
        if let Some(origin) = origin {
            self.known.entry(origin.into()).or_insert(BranchRelation::Unknown);
        }
    }

    /// The relation of each entry's branch to the range. It first fills in the branches that the transcript does not give.
    pub fn relations(&mut self, log: &mut SessionLog, link: SessionLink) -> Vec<BranchRelation> {
        self.fill_in(log, link);
        let committed_here: FxHashSet<_> = log
            .entries
            .iter()
            .filter(|entry| self.made_a_commit_of_the_range(entry))
            .map(|entry| &entry.branch)
            .collect();
        let relation = |entry: &LogEntry| match entry.branch.as_ref().map(|branch| self.relation(branch)) {
            Some(BranchRelation::Foreign) if committed_here.contains(&entry.branch) => BranchRelation::Unknown,
            relation => relation.unwrap_or(BranchRelation::Unknown),
        };
        let mut relations: Vec<_> = log.entries.iter().map(relation).collect();
        if link != SessionLink::Local {
            doubt_names(&log.entries, &mut relations);
        }
        relations
    }

    /// Gives each entry the branch that the reflog, or the start of the session, shows for it.
    fn fill_in(&self, log: &mut SessionLog, link: SessionLink) {
        if log.beginning == StartingFolder::AboveRepository {
            // The branches that it names are those of another repository.
            log.entries.iter_mut().for_each(|entry| entry.branch = None);
            return;
        }
        let has_reflog = link == SessionLink::Local && log.beginning == StartingFolder::InRepository;
        let folder = Path::new(log.folder.as_deref().unwrap_or_default());
        let around = self.reflogs.iter().filter(|reflog| has_reflog && folder.starts_with(&reflog.work_tree));
        let reflog = around.max_by_key(|reflog| reflog.work_tree.as_os_str().len());
        let checkouts = reflog.map(CheckoutHistory::of).unwrap_or_default();
        let count_at_start = checkouts.count_by(log.start());
        let mut latest = None;
        for LogEntry { event, branch, .. } in &mut log.entries {
            let count = checkouts.count_by(event.time);
            // A subagent's own work tree and branch are only a step on the way to its session's.
            let given = if event.source.thread.is_some() { latest.clone().or(branch.take()) } else { branch.take() };
            let is_on_first_branch = count == count_at_start && link == SessionLink::Local;
            *branch = match (given, &log.first_branch) {
                (Some(given), _) => Some(given),
                (None, Some(first)) if is_on_first_branch => Some(first.clone()),
                (None, _) => checkouts.branch_after(count),
            };
            latest.clone_from(branch);
        }
    }

    fn relation(&mut self, name: &ArcStr) -> BranchRelation {
        if let Some(&known) = self.known.get(name) {
            return known;
        }
        let AuditInput { history, repo, .. } = self.input;
        let takes_any_work = history.range.branch.as_deref().is_none_or(|own| history.range.is_base_branch(own));
        let is_in_range =
            || repo.find(&format!("refs/heads/{name}")).is_some_and(|tip| history.position(tip).is_some());
        let is_related = takes_any_work || history.range.is_base_branch(name) || is_in_range();
        let relation = if is_related { BranchRelation::Unknown } else { BranchRelation::Foreign };
        self.known.insert(name.clone(), relation);
        relation
    }

    fn made_a_commit_of_the_range(&self, LogEntry { event, .. }: &LogEntry) -> bool {
        if !event.kind.is_commit() {
            return false;
        }
        let Some(time) = event.time else { return false };
        let next = self.author_times.get(self.author_times.partition_point(|&commit| !is_by(time, commit)));
        next.is_some_and(|commit| commit.duration_since(time) <= COMMIT_DELAY)
    }
}

/// The checkouts that one work tree's reflog notes.
#[derive(Default)]
struct CheckoutHistory<'a> {
    /// When each happened and the branch that it left, oldest first.
    checkouts: Vec<(Timestamp, &'a str)>,
    current_branch: Option<&'a str>,
}

impl<'a> CheckoutHistory<'a> {
    fn of(reflog: &'a HeadLog) -> Self {
        let checkouts = reflog.entries.iter().filter_map(|entry| Some((entry.time, entry.checkout()?.0)));
        Self { checkouts: checkouts.collect(), current_branch: reflog.branch.as_deref() }
    }

    /// How many checkouts had happened by some time.
    fn count_by(&self, time: Option<Timestamp>) -> usize {
        self.checkouts.partition_point(|&(moved, _)| Some(moved) <= time)
    }

    /// The branch that was checked out after so many checkouts, unless the head was detached.
    fn branch_after(&self, count: usize) -> Option<ArcStr> {
        let name = self.checkouts.get(count).map(|&(_, left)| left).or(self.current_branch)?;
        if is_commit_id(name) { None } else { Some(name.into()) }
    }
}

/// Turns `Foreign` into `Unknown` where a session from another machine may have worked for the range after all.
/// There is no reflog for it. Its branch may have been pushed under another name,
/// and what it had not yet committed came along when it switched to this one.
fn doubt_names(entries: &[LogEntry], relations: &mut [BranchRelation]) {
    let was_ever_here = relations.contains(&BranchRelation::Own);
    let mut is_carried = false;
    for (entry, relation) in entries.iter().zip(relations).rev() {
        is_carried = *relation == BranchRelation::Own || is_carried && !entry.event.kind.is_commit();
        if *relation == BranchRelation::Foreign && (is_carried || !was_ever_here) {
            *relation = BranchRelation::Unknown;
        }
    }
}

fn is_commit_id(name: &str) -> bool {
    name.len() >= 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}
