//! The policy and the range, each of which depends on the other.

use std::sync::Arc;

use super::live::PendingSession;
use crate::git::{Commit, History, Range, RangeRequest, RangeSelector, Repository};
use crate::model::error::Result;
use crate::model::gaps::Gaps;
use crate::policy::skill_rules::{self, SkillRules};
use crate::policy::{self, Policy};
use crate::read::input::{AuditInput, AuditRequest};
use crate::read::policy_files;
use crate::read::policy_files::PolicyOrigin;
use crate::read::reach::FileStore;
use crate::read::sessions::TranscriptMemo;
use crate::system::host::Host;
use crate::text;
use crate::text::globs::Globs;

/// What does not depend on the range. One thread may use it for one audit after another.
#[derive(Clone)]
pub struct SharedSetup {
    pub host: Host,
    pub repo: Repository,
    pub policy: Arc<Policy>,
    pub sources: Arc<FileStore>,
    pub notices: Vec<String>,
}

impl SharedSetup {
    pub fn open(repo: Repository, host: Host, request: &AuditRequest) -> Result<Self> {
        let mut notices = Vec::new();
        let policy = Arc::new(load_policy(&repo, &host, request, &mut notices)?);
        let sources = Arc::new(FileStore::new(repo.clone(), Arc::clone(&policy)));
        Ok(Self { host, repo, policy, sources, notices })
    }
}

/// What all the audits of `--each` share, on any thread.
pub struct ChangeSeries {
    /// The range whose first-parent changes are audited.
    pub range: Range,
    pub transcripts: TranscriptMemo,
}

/// All that is settled before any reader starts.
pub struct AuditSetup {
    pub host: Host,
    pub repo: Repository,
    pub policy: Arc<Policy>,
    pub sources: Arc<FileStore>,
    pub history: History,
    /// Set if this is one of the audits of `--each`.
    pub series: Option<Arc<ChangeSeries>>,
    /// What a reader of the report must know before anything else.
    pub notices: Vec<String>,
    pub gaps: Gaps,
    /// For the guard, the call that is judged in place of any session.
    pub pending: Option<PendingSession>,
}

impl AuditSetup {
    pub fn open(request: &AuditRequest) -> Result<Self> {
        let repo = Repository::discover()?;
        // A push made from a CI job is not that job's event.
        let is_hook = matches!(request.selection, RangeRequest::Outgoing { .. });
        let host = if is_hook { Host::default() } else { Host::detect()? };
        let shared = SharedSetup::open(repo, host, request)?;
        let SharedSetup { host, repo, policy, .. } = &shared;
        let range =
            RangeSelector::new(repo, host, &policy.bases)?.select(&request.selection, policy.since.as_deref())?;
        let history = repo.history(range, &request.uncommitted, host)?;
        Ok(Self::new(shared, history))
    }

    /// The setup for one of the first-parent changes of a range.
    pub fn of_change(shared: &SharedSetup, series: &Arc<ChangeSeries>, commit: &Commit) -> Result<Self> {
        let history = shared.repo.history_of_change(commit, &series.range, &shared.host)?;
        Ok(Self { series: Some(Arc::clone(series)), ..Self::new(shared.clone(), history) })
    }

    pub(super) fn new(SharedSetup { host, repo, policy, sources, notices }: SharedSetup, history: History) -> Self {
        policy_files::learn_layout(&policy, &repo, [history.head()].into_iter().chain(history.base).collect());
        Self { host, repo, policy, sources, history, series: None, notices, gaps: Gaps::default(), pending: None }
    }

    pub fn input<'a>(&'a self, request: &'a AuditRequest) -> AuditInput<'a> {
        let Self { host, repo, policy, history, gaps, .. } = self;
        let transcripts = self.series.as_deref().map(|series| &series.transcripts);
        AuditInput { request, host, repo, policy, history, gaps, transcripts }
    }

    /// In CI, checks the policy that the range leaves behind, and names the files that alter it.
    pub fn policy_edits(&self) -> Result<Vec<&'static str>> {
        let policy_change = self.history.change(policy::FILE);
        let skills_change = self.history.change(skill_rules::FILE);
        if self.host.ci.is_none() || (policy_change.is_none() && skills_change.is_none()) {
            return Ok(Vec::new());
        }
        let at_head = policy_files::load(Some(PolicyOrigin::Commit(&self.repo, self.history.head())), None)?;
        let mut edited = Vec::new();
        if policy_change.is_some() {
            edited.push(policy::FILE);
        }
        if let Some(change) = skills_change {
            let before = SkillRules::parse(&text::decode(&self.repo.blob_or_empty(change.before)?));
            if before.ok() != Some(at_head.skill_rules) {
                edited.push(skill_rules::FILE);
            }
        }
        Ok(edited)
    }
}

fn load_policy(repo: &Repository, host: &Host, request: &AuditRequest, notices: &mut Vec<String>) -> Result<Policy> {
    let config = request.config.as_deref();
    if let (None, Some(root)) = (host.ci, repo.work_tree()) {
        return policy_files::load(Some(PolicyOrigin::WorkTree(repo, root)), config);
    }
    let selector = RangeSelector::new(repo, host, &Globs::default())?;
    let trusted = if host.ci.is_some() { selector.trusted_commit(&request.selection)? } else { None };
    let Some(base) = trusted else {
        let head = selector.select(&request.selection, None)?.head;
        return policy_files::load(Some(PolicyOrigin::Commit(repo, head)), config);
    };
    policy_files::load_from_base(PolicyOrigin::Commit(repo, base), config, notices)
}
