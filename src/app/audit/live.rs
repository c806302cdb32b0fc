//! The audits that the guard runs while an agent works: of one call, and of the work tree.

use super::setup::SharedSetup;
use super::{AuditSetup, AuditUse, judge};
use crate::cycle::PendingWrite;
use crate::git::{FileText, Range, RangeRequest, RangeSelector, UncommittedWork};
use crate::model::error::Result;
use crate::model::finding::Finding;
use crate::model::rule_id::RuleId;
use crate::model::session::Session;
use crate::read::input::AuditRequest;

/// A call that has not been made yet. It takes the place of the sessions that an audit would read.
pub struct PendingSession {
    /// The call's events, after the earlier ones that the gates need.
    pub session: Session,
    pub writes: Vec<PendingWrite>,
}

/// The open findings of some rules on one call, which changes files from `before` to `after`.
pub fn audit_call(
    shared: &SharedSetup,
    rules: Vec<RuleId>,
    [before, after]: [&[FileText]; 2],
    pending: Option<PendingSession>,
) -> Result<Vec<Finding>> {
    let history = shared.repo.history_of_edit(before, after)?;
    let setup = AuditSetup { pending, ..AuditSetup::new(shared.clone(), history) };
    open_findings(&AuditRequest { only: rules, ..AuditRequest::default() }, setup)
}

/// The open findings on the branch and its work tree, once the `pending` files are written too.
/// `start` is the commit at which the session began.
pub fn audit_work_tree(
    shared: &SharedSetup,
    request: &AuditRequest,
    start: Option<&str>,
    pending: Vec<FileText>,
) -> Result<Vec<Finding>> {
    let history = shared.repo.history(range(shared, start)?, &UncommittedWork::WorkTree(pending), &shared.host)?;
    open_findings(request, AuditSetup::new(shared.clone(), history))
}

/// The branch's range. Where that would be the whole history, it is what the session added.
fn range(SharedSetup { host, repo, policy, .. }: &SharedSetup, start: Option<&str>) -> Result<Range> {
    let selector = RangeSelector::new(repo, host, &policy.bases)?;
    let branch = selector.select(&RangeRequest::Automatic, policy.since.as_deref())?;
    if !branch.hidden.is_empty() {
        return Ok(branch);
    }
    let base = match start.and_then(|start| repo.find(start)) {
        Some(start) if repo.is_ancestor(start, branch.head) => start,
        _ => branch.head,
    };
    selector.select(&RangeRequest::Revisions(base.to_string()), None)
}

fn open_findings(request: &AuditRequest, setup: AuditSetup) -> Result<Vec<Finding>> {
    let mut findings = judge(request, setup, AuditUse::FindingsOnly)?.findings;
    findings.retain(Finding::is_open);
    Ok(findings)
}
