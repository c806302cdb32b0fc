//! Which commits to audit, and why those.

use std::cell::RefCell;

use itertools::Itertools;

use super::Repository;
use super::bases::{AuditedWork, BaseBranch, Branches};
use super::shallow::ShallowBoundary;
use crate::model::error::{Result, refuse};
use crate::model::ids::CommitId;
use crate::system::host::{CiEvent, Host, PullRequest, Push};
use crate::text::globs::Globs;

/// What the caller asked for.
#[derive(Clone, Debug, Default)]
pub enum RangeRequest {
    /// The CI event's commits, or else the checked-out branch's.
    #[default]
    Automatic,
    All,
    /// `A..B`, or `A` for `A..HEAD`.
    Revisions(String),
    /// One ref that the pre-push hook is about to send to `remote`.
    Outgoing {
        push: Push,
        remote: String,
    },
}

/// The commits behind `head` that are behind none of `hidden`.
#[derive(Clone, Debug)]
pub struct Range {
    pub head: CommitId,
    pub hidden: Vec<CommitId>,
    /// The range's name in reports, such as `main..feature`.
    pub name: String,
    /// Why these commits were chosen.
    pub why: String,
    /// The branch whose work this is.
    pub branch: Option<String>,
    /// The names of the branches that work is merged into, with no remote in front. `branch` may be one.
    pub base_branches: Vec<String>,
}

impl Range {
    fn whole(head: CommitId, head_name: &str, branch: Option<&str>, why: &str) -> Self {
        Self {
            head,
            hidden: Vec::new(),
            name: head_name.into(),
            why: why.into(),
            branch: branch.map(Into::into),
            base_branches: Vec::new(),
        }
    }

    /// A range with no commit.
    pub(super) fn empty_at(head: CommitId) -> Self {
        Self::whole(head, "HEAD", None, "not committed").hiding("HEAD", head)
    }

    pub fn is_base_branch(&self, name: &str) -> bool {
        self.base_branches.iter().any(|base| base == name)
    }

    /// Hides what is behind `tip`. The first tip that is hidden gives the range its name, and in CI its policy.
    fn hiding(mut self, name: &str, tip: CommitId) -> Self {
        if self.hidden.is_empty() {
            self.name = format!("{name}..{}", self.name);
        }
        self.hidden.push(tip);
        self
    }

    fn hiding_bases<'a>(self, bases: impl IntoIterator<Item = &'a BaseBranch>) -> Self {
        bases.into_iter().fold(self, |range, base| range.hiding(&base.name(), base.tip))
    }

    /// If nothing is hidden, says that the range is the whole history, and why.
    fn or_whole(self, why: &str) -> Self {
        let why = if self.hidden.is_empty() { format!("the whole history: {why}") } else { self.why };
        Self { why, ..self }
    }
}

pub struct RangeSelector<'a> {
    repo: &'a Repository,
    host: &'a Host,
    branches: Branches,
    policy_bases: Globs,
    /// Choosing a range asks for the same bases more than once.
    last_bases: RefCell<Option<FoundBases>>,
}

/// The bases that were found for one head and branch.
struct FoundBases {
    head: CommitId,
    branch: Option<String>,
    bases: Vec<BaseBranch>,
}

impl<'a> RangeSelector<'a> {
    pub fn new(repo: &'a Repository, host: &'a Host, policy_bases: &Globs) -> Result<Self> {
        Ok(Self {
            repo,
            host,
            branches: Branches::list(repo)?,
            policy_bases: policy_bases.clone(),
            last_bases: RefCell::default(),
        })
    }

    /// The range that a request stands for. Nothing up to the policy's `since` is ever audited.
    pub fn select(&self, selection: &RangeRequest, since: Option<&str>) -> Result<Range> {
        let mut range = match (selection, &self.host.event) {
            (RangeRequest::All, _) => self.checked_out("the whole history")?,
            (RangeRequest::Revisions(text), _) => self.revisions(text)?,
            (RangeRequest::Outgoing { push, remote }, _) => self.outgoing(push, remote)?,
            (RangeRequest::Automatic, Some(event)) => self.event(event)?,
            (RangeRequest::Automatic, None) => self.by_hand()?,
        };
        if let Some(since) = since {
            let tip = self.resolve(since).map_err(|error| error.context("the policy's `since` cannot be used"))?;
            if range.hidden.is_empty() {
                range.why = "the history after the policy's `since`".into();
            }
            range = range.hiding(&tip.short(), tip);
        }
        range.base_branches = self.base_branches(&range)?;
        Ok(range)
    }

    /// In CI, the commit whose policy applies: one that the change under audit did not write.
    pub fn trusted_commit(&self, selection: &RangeRequest) -> Result<Option<CommitId>> {
        let range = match &self.host.event {
            Some(event) => self.event(event)?,
            None => self.select(selection, None)?,
        };
        if let Some(CiEvent::Push(_)) = &self.host.event {
            let bases = self.bases(&range)?;
            if let Some(default) = bases.first()
                && !is_on_base(&range, &bases)
            {
                return Ok(Some(default.tip));
            }
        }
        Ok(range.hidden.first().copied())
    }

    fn resolve(&self, revision: &str) -> Result<CommitId> {
        if let Some(id) = self.repo.find(revision) {
            Ok(id)
        } else if ShallowBoundary::of(self.repo, self.host)?.is_shallow() {
            Err(refuse(format!("this shallow clone has no commit `{revision}`"), self.host.how_to_fetch()))
        } else if revision == "HEAD" {
            Err(refuse("this branch has no commits yet", "make a first commit, then run the audit"))
        } else {
            Err(refuse(format!("`{revision}` names no commit here"), "check the spelling, or run `git fetch`"))
        }
    }

    fn bases(&self, range: &Range) -> Result<Vec<BaseBranch>> {
        if let Some(found) = &*self.last_bases.borrow()
            && found.head == range.head
            && found.branch == range.branch
        {
            return Ok(found.bases.clone());
        }
        let work = AuditedWork { head: range.head, branch: range.branch.as_deref() };
        let bases = self.repo.bases(&self.branches, work, self.host, &self.policy_bases)?;
        self.last_bases.replace(Some(FoundBases {
            head: range.head,
            branch: range.branch.clone(),
            bases: bases.clone(),
        }));
        Ok(bases)
    }

    /// The names of a range's base branches, including those that a CI job names and its clone may lack.
    fn base_branches(&self, range: &Range) -> Result<Vec<String>> {
        let mut names = self.bases(range)?.into_iter().map(|base| base.branch).collect_vec();
        names.extend(self.host.default_branch.clone());
        names.extend(self.host.pull_request().and_then(|request| request.base.branch.clone()));
        Ok(names.into_iter().unique().collect())
    }

    fn checked_out(&self, why: &str) -> Result<Range> {
        let branch = self.repo.branch();
        Ok(Range::whole(self.resolve("HEAD")?, branch.as_deref().unwrap_or("HEAD"), branch.as_deref(), why))
    }

    fn revisions(&self, text: &str) -> Result<Range> {
        if text.contains("...") {
            return Err(refuse(format!("`{text}` has two heads"), format!("use `{}`", text.replace("...", ".."))));
        }
        let (base, head) = text.split_once("..").unwrap_or((text, ""));
        let base = if base.is_empty() { "HEAD" } else { base };
        let head = if head.is_empty() { "HEAD" } else { head };
        let branch = match head {
            "HEAD" => self.repo.branch(),
            name => self.repo.find(&format!("refs/heads/{name}")).map(|_| name.into()),
        };
        Ok(Range::whole(self.resolve(head)?, head, branch.as_deref(), "as given").hiding(base, self.resolve(base)?))
    }

    fn by_hand(&self) -> Result<Range> {
        let range = self.checked_out("not pushed yet")?;
        let bases = self.bases(&range)?;
        if !is_on_base(&range, &bases) {
            return Ok(unmerged(range, &bases.iter().collect_vec()));
        }
        if on_remotes(&bases).any(|base| self.repo.is_ancestor(range.head, base.tip)) {
            return Ok(range.or_whole("nothing is waiting to be pushed"));
        }
        Ok(range.hiding_bases(on_remotes(&bases)).or_whole("a base branch with no remote"))
    }

    fn event(&self, event: &CiEvent) -> Result<Range> {
        match event {
            CiEvent::PullRequest(request) => self.pull_request(request),
            CiEvent::Push(push) => self.push(push),
            CiEvent::MergeQueue { base, head } => {
                let base = self.resolve(base)?;
                let head = self.resolve(head)?;
                Ok(Range::whole(head, &head.short(), None, "the merge queue's group").hiding(&base.short(), base))
            }
        }
    }

    fn pull_request(&self, request: &PullRequest) -> Result<Range> {
        let head = self.resolve(&request.head.sha)?;
        let branch = request.head.branch.as_deref();
        let target = request.base.branch.as_deref();
        let range = Range::whole(head, branch.unwrap_or(&head.short()), branch, "the pull request's own commits");
        // The event's base can lag behind the branch; but once merged, the branch hides everything.
        let tip = target.and_then(|target| self.repo.find(&format!("refs/remotes/origin/{target}")));
        let tip = tip.filter(|&tip| !self.repo.is_ancestor(head, tip));
        let tip = tip.map_or_else(|| self.resolve(&request.base.sha), Ok)?;
        let tips = [Some(tip), self.repo.find(&request.base.sha)].into_iter().flatten().dedup();
        Ok(tips.fold(range, |range, tip| range.hiding(target.unwrap_or(&tip.short()), tip)))
    }

    fn pushed(&self, push: &Push, why: &str) -> Result<Range> {
        let name = push.name.splitn(3, '/').last().unwrap_or_default();
        Ok(Range::whole(self.resolve(&push.after)?, name, push.branch(), why))
    }

    fn push(&self, push: &Push) -> Result<Range> {
        if push.deletes() {
            let range = self.checked_out("the push deletes its ref")?;
            return Ok(Range { hidden: vec![range.head], ..range });
        }
        let mut range = self.pushed(push, "new in this push")?;
        let bases = self.bases(&range)?;
        let is_base = is_on_base(&range, &bases);
        let before = self.repo.find(&push.before);
        let before = before.filter(|&before| is_base || self.repo.is_ancestor(before, range.head));
        if let Some(before) = before {
            range = range.hiding(&before.short(), before);
        }
        // The pushed branch already holds the new commits. Another base may too, and they are still new here.
        if !is_base || before.is_none() {
            range = range.hiding_bases(bases.iter().filter(|base| Some(&*base.branch) != push.branch()));
        }
        Ok(range.or_whole("the push has no base"))
    }

    fn outgoing(&self, push: &Push, remote: &str) -> Result<Range> {
        let mut range = self.pushed(push, "not on the remote yet")?;
        let bases = self.bases(&range)?;
        if push.branch().is_some() && !is_on_base(&range, &bases) {
            let published = on_remotes(&bases).collect_vec();
            return Ok(unmerged(range, &if published.is_empty() { bases.iter().collect() } else { published }));
        }
        if let Some(before) = self.repo.find(&push.before) {
            range = range.hiding(&before.short(), before);
        }
        for name in self.repo.refs("refs/remotes/")? {
            let name = name.trim_start_matches("refs/remotes/");
            if name.strip_prefix(remote).is_some_and(|rest| rest.starts_with('/'))
                && let Some(tip) = self.repo.find(&format!("refs/remotes/{name}"))
            {
                range = range.hiding(name, tip);
            }
        }
        Ok(range.hiding_bases(on_remotes(&bases)).or_whole("the remote has none of it"))
    }
}

fn is_on_base(range: &Range, bases: &[BaseBranch]) -> bool {
    bases.iter().any(|base| Some(&base.branch) == range.branch.as_ref())
}

fn on_remotes(bases: &[BaseBranch]) -> impl Iterator<Item = &BaseBranch> {
    bases.iter().filter(|base| base.remote.is_some())
}

fn unmerged(range: Range, bases: &[&BaseBranch]) -> Range {
    let why = format!("not yet on {}", bases.iter().map(|base| &base.branch).unique().join(" or "));
    Range { why, ..range }.hiding_bases(bases.iter().copied()).or_whole("no base branch was found")
}
