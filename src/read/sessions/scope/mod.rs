//! Decides which of a session's events are the range's work.
//!
//! A write belongs to the first commit made after it that changes its file. Every other event goes with the writes
//! around it.

mod amends;
mod attribution;
mod branches;
mod discarded;
mod former;
mod period;
mod stray;

use jiff::Timestamp;
use rustc_hash::FxHashSet;

use self::attribution::{CommittedWrite, WriteAttribution, WriteOrigin};
use self::branches::{BranchRelation, BranchRelations};
use self::former::FormerCommits;
use self::period::RangePeriod;
use super::find::committed::records_in_base;
use super::record;
use super::versions::CommittedVersions;
use crate::git::HeadLog;
use crate::model::error::Result;
use crate::model::event::{Event, EventKind, WriteEffect};
use crate::model::hook::HookedCommand;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::input::AuditInput;
use crate::transcripts::log::{LogEntry, SessionLog, StartingFolder, written};

/// How a session was found, which says how surely it has to do with the range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SessionLink {
    /// It ran in this repository, on this machine.
    Local,
    /// A commit's trailer points to it. It may run past that commit.
    Checkpoint,
    /// The range commits it, so all of it is judged except what is shown to be other work.
    Committed,
}

/// What is known of the range when its sessions are looked for.
pub struct RangeScope<'a> {
    pub input: AuditInput<'a>,
    pub period: RangePeriod,
    pub reflogs: &'a [HeadLog],
    pub former: FormerCommits,
}

/// A session's log, with how the branch of each of its entries relates to the range.
struct LogOnBranches {
    log: SessionLog,
    relations: Vec<BranchRelation>,
}

impl<'a> RangeScope<'a> {
    pub fn new(input: AuditInput<'a>, reflogs: &'a [HeadLog]) -> Self {
        let former = FormerCommits::find(input, reflogs);
        Self { input, period: RangePeriod::of(input, reflogs, &former), reflogs, former }
    }

    /// Sets `in_range` on each event, and drops the sessions that are neither judged nor this branch's context.
    pub fn narrow(&self, logs: Vec<SessionLog>, link: SessionLink) -> Result<Vec<SessionLog>> {
        if logs.is_empty() {
            return Ok(logs);
        }
        let mut branches = BranchRelations::new(self.input, self.reflogs, &self.former.squashed_branches);
        let mut sessions = Vec::new();
        for mut log in logs {
            let relations = branches.relations(&mut log, link);
            sessions.push(LogOnBranches { log, relations });
        }
        let mut attribution = self.attribution(&sessions, link)?;
        let mut merged_records = Vec::new();
        if link == SessionLink::Committed {
            merged_records = records_in_base(self.input)?;
            stray::leave_out(
                self.input,
                sessions.iter_mut().map(|session| &mut session.log).collect(),
                &mut attribution,
            );
        }
        let versions = CommittedVersions::new(self.input);

        let mut kept = Vec::new();
        for mut session in sessions {
            let is_trusted = is_trusted_record(&session.log, &merged_records);
            let discarded = discarded::files(&session.log, &versions, self.input.repo);
            let mut commits = session.commits_of_writes(&attribution, &discarded, is_trusted);
            leave_out_amended(&session.log, &attribution, &mut commits);
            match link {
                SessionLink::Local => self.leave_out_uncommitted(&session.log, &mut commits),
                SessionLink::Checkpoint => leave_out_later_work(&session.log, &mut commits),
                SessionLink::Committed => {}
            }
            self.mark(&mut session, &commits, link);
            session.drop_later_runs_on_other_branches();
            if link != SessionLink::Local || session.concerns_range() {
                kept.push(session.log);
            }
        }
        if link == SessionLink::Local {
            discarded::add_reverts(&mut kept, &attribution);
        }
        Ok(kept)
    }

    fn attribution(&self, sessions: &[LogOnBranches], link: SessionLink) -> Result<WriteAttribution> {
        let mut earliest: Option<Timestamp> = None;
        let mut has_unknown_branch = false;
        for (event, relation) in sessions.iter().flat_map(LogOnBranches::events) {
            if written(event).is_some() && relation != BranchRelation::Foreign {
                earliest = earliest.into_iter().chain(event.time).min();
                has_unknown_branch |= relation == BranchRelation::Unknown;
            }
        }
        if link == SessionLink::Local {
            Ok(WriteAttribution::new(self, earliest, has_unknown_branch)?.with_reflogs(self, earliest))
        } else {
            WriteAttribution::new(self, earliest, false)
        }
    }

    /// Takes from the range each source file that no commit took up, and that is still in the work tree: it is the work
    /// of a later commit. One that is gone was a scratch file or was moved, and goes with the writes around it.
    fn leave_out_uncommitted(&self, log: &SessionLog, commits: &mut [Option<CommittedWrite>]) {
        let Some(root) = self.input.repo.work_tree() else { return };
        for (event, commit) in log.events().zip(commits) {
            if commit.is_none() && writes_source(event) && written(event).is_some_and(|path| root.join(path).exists()) {
                *commit = Some(CommittedWrite::never(event));
            }
        }
    }

    /// Sets `in_range` on a session's events. `commits` has, for each entry that is a write, the commit that
    /// took it up.
    fn mark(&self, session: &mut LogOnBranches, commits: &[Option<CommittedWrite>], link: SessionLink) {
        let has_work_here = commits.iter().flatten().any(|commit| commit.in_range);
        let works_on_something_else = !has_work_here && session.log.events().any(writes_source);

        // Events go with their neighbours only as far as the next commit or change of branch.
        let mut verdicts = Vec::with_capacity(commits.len());
        for stretch in session.log.entries.chunk_by(|a, b| !a.event.kind.is_commit() && a.branch == b.branch) {
            let start = verdicts.len();
            verdicts.extend(by_neighbours(stretch, &commits[start..start + stretch.len()]));
        }
        follow_pushed_work(&session.log, commits, &mut verdicts);
        for ((entry, verdict), &relation) in session.log.entries.iter_mut().zip(verdicts).zip(&session.relations) {
            let event = &mut entry.event;
            event.in_range &= match verdict {
                _ if relation == BranchRelation::Foreign => false,
                Some(verdict) => verdict,
                None if link == SessionLink::Committed => true,
                None if works_on_something_else || writes_source(event) => false,
                None => {
                    let is_on_own_branch = relation == BranchRelation::Own || link == SessionLink::Checkpoint;
                    is_on_own_branch && self.period.holds(event.time)
                }
            };
        }
    }
}

impl LogOnBranches {
    fn events(&self) -> impl Iterator<Item = (&Event, BranchRelation)> {
        self.log.events().zip(self.relations.iter().copied())
    }

    /// For each entry, the commit that took it up, if it is a write.
    fn commits_of_writes(
        &self,
        attribution: &WriteAttribution,
        discarded: &FxHashSet<RepoPath>,
        is_trusted: bool,
    ) -> Vec<Option<CommittedWrite>> {
        let has_neighbours = self.log.beginning == StartingFolder::AboveRepository;
        let mut commits = Vec::with_capacity(self.relations.len());
        for (event, relation) in self.events() {
            let not_ours = Some(CommittedWrite::never(event));
            commits.push(match (written(event), relation) {
                (None, _) if has_neighbours && writes_elsewhere(event) => not_ours,
                (Some(path), _) if discarded.contains(path) => not_ours,
                (None, _) | (_, BranchRelation::Foreign) => None,
                (Some(path), _) if is_trusted && event.in_range => {
                    attribution.of(path, event.time, WriteOrigin::Recorded)
                }
                (Some(path), BranchRelation::Own) => attribution.of(path, event.time, WriteOrigin::OwnBranch),
                (Some(path), BranchRelation::Unknown) => attribution.of(path, event.time, WriteOrigin::Unknown),
            });
        }
        commits
    }

    /// What a session went on to run on another branch says nothing of this one.
    fn drop_later_runs_on_other_branches(&mut self) {
        let last_here = self.relations.iter().rposition(|&relation| relation != BranchRelation::Foreign);
        let later = last_here.map_or(0, |last| last + 1)..;
        self.log.entries.extract_if(later, |entry| matches!(entry.event.kind, EventKind::TestRun(_))).for_each(drop);
    }

    /// Whether a session on this machine is judged, gives context, or is too damaged to tell.
    fn concerns_range(&self) -> bool {
        self.log.is_judged()
            || self.relations.contains(&BranchRelation::Own)
            || self.log.beginning == StartingFolder::AboveRepository
            || self.log.is_damaged && self.log.records == 0
    }
}

/// Takes from the range the writes that an amend folded into an earlier commit.
fn leave_out_amended(log: &SessionLog, attribution: &WriteAttribution, commits: &mut [Option<CommittedWrite>]) {
    let mut next_amend = None;
    for (LogEntry { event, .. }, commit) in log.entries.iter().zip(commits).rev() {
        if let EventKind::Commit { amends } = event.kind {
            next_amend = if amends { event.time } else { None };
        }
        if let Some((path, time)) = written(event).zip(event.time)
            && commit.is_none_or(|commit| commit.in_range)
            && let Some(amended) = attribution.by_amend(path, time, next_amend)
        {
            *commit = Some(amended);
        }
    }
}

/// Takes from the range each source file of a checkpoint that no commit took up, unless the session goes on to delete
/// it, or moves a file that may be this one. It is a later commit's work, and there is no work tree to look in.
fn leave_out_later_work(log: &SessionLog, commits: &mut [Option<CommittedWrite>]) {
    let mut deleted = FxHashSet::default();
    for (LogEntry { event, .. }, commit) in log.entries.iter().zip(commits).rev() {
        let (EventKind::Write(write), Some(path)) = (&event.kind, written(event)) else { continue };
        match write.effect {
            WriteEffect::Move if commit.is_some_and(|commit| commit.in_range) => return,
            WriteEffect::Delete => _ = deleted.insert(path),
            _ => {}
        }
        if commit.is_none() && writes_source(event) && !deleted.contains(path) {
            *commit = Some(CommittedWrite::never(event));
        }
    }
}

/// Gives what a hook did to a push the verdict of the last committed write, since a push comes after its commits.
fn follow_pushed_work(log: &SessionLog, commits: &[Option<CommittedWrite>], verdicts: &mut [Option<bool>]) {
    let mut last_write = None;
    for ((event, commit), verdict) in log.events().zip(commits).zip(verdicts) {
        last_write = commit.or(last_write);
        if let Some(write) = last_write
            && matches!(event.kind, EventKind::Hook(hook) if hook.command == HookedCommand::Push)
        {
            *verdict = Some(write.in_range);
        }
    }
}

/// Whether a record can be believed about which of its events are the range's. One that holds a whole session may
/// repeat work that has been merged since. A part never does.
fn is_trusted_record(log: &SessionLog, merged_records: &[String]) -> bool {
    if log.part_number().is_some() {
        return true;
    }
    log.record.is_some() && !merged_records.iter().any(|name| record::is_of(name, log.ids()))
}

/// For each entry, whether it goes with a write of the range. An event goes with the write before it while that is
/// still uncommitted, or else with the next. It has no verdict if there is neither.
fn by_neighbours(stretch: &[LogEntry], commits: &[Option<CommittedWrite>]) -> Vec<Option<bool>> {
    let mut verdicts = vec![None; stretch.len()];
    let mut next = None;
    for (verdict, commit) in verdicts.iter_mut().zip(commits).rev() {
        next = commit.map(|commit| commit.in_range).or(next);
        *verdict = next;
    }
    let mut previous: Option<CommittedWrite> = None;
    for ((verdict, commit), LogEntry { event, .. }) in verdicts.iter_mut().zip(commits).zip(stretch) {
        previous = commit.or(previous);
        if let Some(write) = previous
            && event.time.is_none_or(|time| is_by(time, write.time))
        {
            // A run between two owners' writes serves both.
            let is_shared = matches!(event.kind, EventKind::TestRun(_)) && *verdict == Some(true);
            *verdict = Some(write.in_range || is_shared);
        }
    }
    verdicts
}

/// When `git commit` was run in this clone.
fn commit_times(reflogs: &[HeadLog]) -> impl Iterator<Item = Timestamp> {
    let entries = reflogs.iter().flat_map(|log| &log.entries);
    entries.filter(|entry| entry.is_commit()).map(|entry| entry.time)
}

/// Whether a branch is one on which Entire keeps snapshots of uncommitted work.
fn holds_snapshots(branch: &str) -> bool {
    branch.starts_with("entire/")
}

/// Whether an event came no later than a commit. Git counts whole seconds.
pub fn is_by(event: Timestamp, commit: Timestamp) -> bool {
    event.as_second() <= commit.as_second()
}

/// Whether an event writes production code or tests.
fn writes_source(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Write(write) if !write.blocked && write.role != Role::Other)
}

/// Whether an event writes a file outside the repository.
fn writes_elsewhere(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Write(write) if write.path.is_none() && write.effect != WriteEffect::Unknown)
}
