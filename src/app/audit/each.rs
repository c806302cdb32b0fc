//! `--each`: every first-parent change of a range gets an audit of its own.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use itertools::Itertools;

use super::AuditUse;
use super::setup::{AuditSetup, ChangeSeries, SharedSetup};
use crate::agents;
use crate::git::{Commit, RangeRequest, RangeSelector, Repository};
use crate::model::error::{Error, Result, refuse};
use crate::read::input::AuditRequest;
use crate::read::sessions::TranscriptMemo;
use crate::report::history::{ChangeReport, HistoryReport};
use crate::system::host::Host;
use crate::text::counted;
use crate::ui::progress::Progress;

/// Each worker keeps what it has read of the repository, so memory grows with their number.
const MAX_WORKERS: usize = 8;

/// Audits the changes of the request's range, or the newest `most` of them.
pub fn run(request: &AuditRequest, most: Option<usize>) -> Result<HistoryReport> {
    let repo = Repository::discover()?;
    let host = Host::detect()?;
    let shared = SharedSetup::open(repo.clone(), host.clone(), request)?;
    let selector = RangeSelector::new(&repo, &host, &shared.policy.bases)?;
    // This is how a team looks at the time before its audit began, so only `--all` stops at `since`.
    let is_whole = matches!(request.selection, RangeRequest::All) && most.is_none();
    let since = shared.policy.since.as_deref();
    let mut range = selector.select(&request.selection, if is_whole { since } else { None })?;
    let commits = repo.first_parents(&range, most)?;

    let mut notices = shared.notices.clone();
    if let Some(most) = most
        && commits.len() == most
    {
        range.why = format!("the last {most}");
    }
    let after_since = match since.and_then(|since| repo.find(since)) {
        Some(since) => commits.partition_point(|commit| commit.id != since && !repo.is_ancestor(commit.id, since)),
        None => commits.len(),
    };
    notices.extend(notice_of_older_changes(commits.len() - after_since));
    notices.extend(super::notices_of_rules_switched_off(request, &shared.policy));

    let queue = ChangeQueue {
        repo: &repo,
        host: &host,
        request,
        series: Arc::new(ChangeSeries { range: range.clone(), transcripts: TranscriptMemo::default() }),
        commits: &commits,
        next: AtomicUsize::new(0),
        progress: Progress::start_outermost(&format!("Auditing {}", counted(commits.len(), "change")), commits.len()),
    };
    let mut changes = queue.audit_all()?;
    for (position, (change, commit)) in changes.iter_mut().zip(&commits).enumerate() {
        change.command = command_for(commit, request, position >= after_since);
    }
    Ok(HistoryReport { name: range.name, why: range.why, fail_on: request.fail_on, notices, changes })
}

/// The command that audits one change as this run did. No range holds only a first commit.
fn command_for(commit: &Commit, request: &AuditRequest, predates_audit: bool) -> Option<String> {
    if commit.parents.is_empty() {
        return None;
    }
    let mut command = format!("tdd-audit {id}~1..{id}", id = commit.id.short());
    if predates_audit {
        command += " --each --verbose";
    }
    if request.prove {
        command += " --prove";
    }
    if let Some(config) = &request.config {
        command += &format!(" --config {}", shlex::try_quote(&config.to_string_lossy()).ok()?);
    }
    Some(command)
}

fn notice_of_older_changes(count: usize) -> Option<String> {
    let verb = match count {
        0 => return None,
        1 => "predates",
        _ => "predate",
    };
    Some(format!("{count} of these changes {verb} the policy's `since`, and no other audit looks at those."))
}

/// The changes to audit, which workers take one at a time.
struct ChangeQueue<'a> {
    repo: &'a Repository,
    host: &'a Host,
    request: &'a AuditRequest,
    series: Arc<ChangeSeries>,
    /// Newest first.
    commits: &'a [Commit],
    next: AtomicUsize,
    progress: Progress,
}

impl ChangeQueue<'_> {
    /// A report for each change, in the order of `commits`.
    fn audit_all(&self) -> Result<Vec<ChangeReport>> {
        let threads = rayon::current_num_threads();
        // A project's tests may need a port, a database or all the cores to themselves.
        let most_workers = if self.request.prove { 1 } else { MAX_WORKERS };
        let workers = threads.min(most_workers).min(self.commits.len());
        let mut reports = Vec::new();
        thread::scope(|scope| {
            let running = (0..workers).map(|_| scope.spawn(|| self.work_with(threads / workers))).collect_vec();
            for worker in running {
                reports.extend(worker.join().map_err(|_| own_fault())??);
            }
            Ok::<_, Error>(())
        })?;
        reports.sort_by_key(|(position, _)| *position);
        Ok(reports.into_iter().map(|(_, report)| report).collect())
    }

    /// Works in a pool of its own. In a shared one, a thread that waits inside one audit would start another.
    fn work_with(&self, threads: usize) -> Result<Vec<(usize, ChangeReport)>> {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| self.work())
    }

    /// Audits changes until none is left. Each report comes with its change's position.
    fn work(&self) -> Result<Vec<(usize, ChangeReport)>> {
        let shared = SharedSetup::open(self.repo.clone(), self.host.clone(), self.request)?;
        let mut reports = Vec::new();
        loop {
            let position = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(commit) = self.commits.get(position) else {
                return Ok(reports);
            };
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.audit(&shared, commit)));
            let report = outcome.unwrap_or_else(|_| Err(own_fault()));
            reports.push((position, report.unwrap_or_else(|error| ChangeReport::unaudited(commit, &error))));
            shared.sources.forget_if_large();
            self.progress.advance(1);
        }
    }

    fn audit(&self, shared: &SharedSetup, commit: &Commit) -> Result<ChangeReport> {
        let setup = AuditSetup::of_change(shared, &self.series, commit)?;
        let report = super::judge(self.request, setup, AuditUse::Report)?;

        let sessions = report.model.sessions.judged();
        let mut agents = sessions.filter_map(|session| session.product).collect_vec();
        for member in &report.model.history.commits {
            let repo = &shared.repo;
            agents.extend(agents::that_signed(&repo.author_email(member.id)?, &repo.message(member.id)?));
        }
        Ok(ChangeReport::of(commit, &shared.repo.message(commit.id)?, agents, report))
    }
}

fn own_fault() -> Error {
    refuse("tdd-audit failed on this change", "please report it, with the lines on standard error")
}
