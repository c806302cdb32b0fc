//! On which branch each event happened, and what that branch is to the range.

use std::path::Path;

use arcstr::ArcStr;
use jiff::{SignedDuration, Timestamp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{SessionLink, is_by};
use crate::git::HeadLog;
use crate::read::input::AuditInput;
use crate::transcripts::log::{LogEntry, SessionLog, StartingFolder};

/// From an agent's call of `git commit` to the commit's author time.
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

    /// The branch's former names, the one it was started from, and those merged into it.
    fn learn_from(&mut self, log: &HeadLog) {
        let is_own = |known: &FxHashMap<ArcStr, _>, name: &str| known.get(name) == Some(&BranchRelation::Own);
        let (mut current, mut origin) = (log.branch.as_deref().unwrap_or_default(), None);
        for entry in log.entries.iter().rev() {
            let message = &entry.message;
            let renamed = message.strip_prefix("Branch: renamed refs/heads/");
            if let Some((old, new)) = renamed.and_then(|names| names.split_once(" to refs/heads/")) {
                self.known.extend(is_own(&self.known, new).then(|| (old.into(), BranchRelation::Own)));
            } else if let Some((from, to)) = entry.checkout() {
                (current, origin) = (from, if is_own(&self.known, to) { Some(from) } else { origin });
            } else if let Some(name) = entry.merged_branch()
                && is_own(&self.known, current)
            {
                self.known.entry(name.into()).or_insert(BranchRelation::Unknown);
            }
        }
        if let Some(origin) = origin {
            self.known.entry(origin.into()).or_insert(BranchRelation::Unknown);
        }
    }

    /// One for each entry. Fills in the branches that the transcript does not give.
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
        let moves: Vec<_> = (reflog.iter().flat_map(|reflog| &reflog.entries))
            .filter_map(|entry| Some((entry.time, entry.checkout()?)))
            .collect();
        let moves_by = |time: Option<Timestamp>| moves.partition_point(|&(moved, _)| Some(moved) <= time);
        let from_reflog = |count: usize| {
            let next = moves.get(count).map(|&(_, (from, _))| from);
            next.or(reflog?.branch.as_deref()).filter(|name| !is_commit_id(name)).map(ArcStr::from)
        };
        let (at_start, mut latest) = (moves_by(log.start()), None);
        for LogEntry { event, branch, .. } in &mut log.entries {
            let count = moves_by(event.time);
            // A subagent's own work tree and branch are only a step on the way to its session's.
            let given = if event.source.thread.is_some() { latest.clone().or(branch.take()) } else { branch.take() };
            let first = || log.first_branch.clone().filter(|_| count == at_start && link == SessionLink::Local);
            *branch = given.or_else(first).or_else(|| from_reflog(count));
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
        *self.known.entry(name.clone()).or_insert(if is_related {
            BranchRelation::Unknown
        } else {
            BranchRelation::Foreign
        })
    }

    fn made_a_commit_of_the_range(&self, LogEntry { event, .. }: &LogEntry) -> bool {
        event.time.filter(|_| event.kind.is_commit()).is_some_and(|time| {
            let next = self.author_times.get(self.author_times.partition_point(|&commit| !is_by(time, commit)));
            next.is_some_and(|commit| commit.duration_since(time) <= COMMIT_DELAY)
        })
    }
}

/// There is no reflog for a session from another machine. Its branch may have been pushed under
/// another name, and what it had not yet committed came along when it switched to this one.
fn doubt_names(entries: &[LogEntry], relations: &mut [BranchRelation]) {
    let (was_ever_here, mut is_carried) = (relations.contains(&BranchRelation::Own), false);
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
