//! Where the audit runs: by hand, or in a CI job and for which event.

use std::{env, fs};

use serde::Deserialize;

use crate::model::error::{Result, refuse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ci {
    GitHub,
    GitLab,
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Host {
    pub ci: Option<Ci>,
    pub event: Option<CiEvent>,
    pub default_branch: Option<String>,
}

#[derive(Clone, Debug)]
pub enum CiEvent {
    PullRequest(PullRequest),
    Push(Push),
    MergeQueue { base: String, head: String },
}

#[derive(Clone, Debug)]
pub struct PullRequest {
    pub base: PullRequestSide,
    pub head: PullRequestSide,
    /// The commit that the job checks out by default, which may be a merge of the head with the base.
    pub job_commit: Option<String>,
    pub labels: Vec<String>,
    /// The labels that this very event put on. The others may be older than the head.
    pub added_labels: Vec<String>,
    /// Whether the event is `pull_request_target`. That job holds secrets, so the change's code must not run.
    pub privileged: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub struct PullRequestSide {
    pub sha: String,
    #[serde(rename = "ref")]
    pub branch: Option<String>,
}

/// One ref that moved. An id of zeros stands for a ref that did not, or does not, exist.
#[derive(Clone, Debug, Deserialize)]
pub struct Push {
    #[serde(rename = "ref")]
    pub name: String,
    pub before: String,
    pub after: String,
}

impl Push {
    pub fn deletes(&self) -> bool {
        self.after.bytes().all(|digit| digit == b'0')
    }

    pub fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }
}

/// The value of an environment variable, unless it is unset or empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether an environment variable is set to anything but a word for no.
pub fn is_switched_on(name: &str) -> bool {
    variable(name).is_some_and(|value| !["0", "false", "no", "off"].contains(&value.to_lowercase().trim()))
}

impl Host {
    pub fn detect() -> Result<Self> {
        if is_switched_on("GITHUB_ACTIONS") {
            github().map_err(|error| {
                refuse(
                    format!("cannot read the event that GITHUB_EVENT_PATH names: {error}"),
                    "mount that file if the job runs in a container, or unset GITHUB_ACTIONS and name a range",
                )
            })
        } else if is_switched_on("GITLAB_CI") {
            let default_branch = variable("CI_DEFAULT_BRANCH");
            Ok(Self { ci: Some(Ci::GitLab), event: gitlab_event(), default_branch })
        } else {
            let ci = if is_switched_on("CI") { Some(Ci::Other) } else { None };
            Ok(Self { ci, ..Self::default() })
        }
    }

    pub fn pull_request(&self) -> Option<&PullRequest> {
        match &self.event {
            Some(CiEvent::PullRequest(request)) => Some(request),
            _ => None,
        }
    }

    /// How to get the commits that this checkout lacks.
    pub fn how_to_fetch(&self) -> &'static str {
        match self.ci {
            Some(Ci::GitHub) => "give actions/checkout `fetch-depth: 0`",
            Some(Ci::GitLab) => "set `GIT_DEPTH: 0` in the job's variables",
            _ => "run `git fetch --unshallow`",
        }
    }
}

fn github() -> Result<Host> {
    #[derive(Deserialize)]
    struct LabelPayload {
        name: String,
    }
    #[derive(Deserialize)]
    struct PullRequestPayload {
        base: PullRequestSide,
        head: PullRequestSide,
        #[serde(default)]
        labels: Vec<LabelPayload>,
    }
    #[derive(Deserialize)]
    struct MergeGroupPayload {
        base_sha: String,
        head_sha: String,
    }

    let file = fs::read(env::var("GITHUB_EVENT_PATH")?)?;
    let payload: serde_json::Value = serde_json::from_slice(&file)?;
    let name = variable("GITHUB_EVENT_NAME").unwrap_or_default();
    let event = match name.as_str() {
        "push" => Some(CiEvent::Push(Push::deserialize(&payload)?)),
        "merge_group" => {
            let MergeGroupPayload { base_sha: base, head_sha: head } =
                MergeGroupPayload::deserialize(&payload["merge_group"])?;
            Some(CiEvent::MergeQueue { base, head })
        }
        // Reviews and review comments carry the pull request too.
        name if name.starts_with("pull_request") => {
            let PullRequestPayload { base, head, labels } = PullRequestPayload::deserialize(&payload["pull_request"])?;
            let labels: Vec<_> = labels.into_iter().map(|label| label.name).collect();
            let added_labels = added_labels(&payload, &labels);
            let job_commit = variable("GITHUB_SHA");
            let privileged = name == "pull_request_target";
            Some(CiEvent::PullRequest(PullRequest { base, head, job_commit, labels, added_labels, privileged }))
        }
        _ => None,
    };
    let default_branch = payload["repository"]["default_branch"].as_str().map(Into::into);
    Ok(Host { ci: Some(Ci::GitHub), event, default_branch })
}

/// The labels, among a pull request's `labels`, that the event in `payload` put on.
fn added_labels(payload: &serde_json::Value, labels: &[String]) -> Vec<String> {
    match payload["action"].as_str() {
        Some("opened") => labels.to_vec(),
        Some("labeled") => labels.iter().filter(|label| payload["label"]["name"] == **label).cloned().collect(),
        _ => Vec::new(),
    }
}

fn gitlab_event() -> Option<CiEvent> {
    let commit = variable("CI_COMMIT_SHA")?;
    if let Some(sha) = variable("CI_MERGE_REQUEST_DIFF_BASE_SHA") {
        let labels = variable("CI_MERGE_REQUEST_LABELS").unwrap_or_default();
        return Some(CiEvent::PullRequest(PullRequest {
            base: PullRequestSide { sha, branch: variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME") },
            head: PullRequestSide {
                // In a merged-results pipeline, CI_COMMIT_SHA is a synthetic merge.
                sha: variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").unwrap_or_else(|| commit.clone()),
                branch: variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"),
            },
            job_commit: Some(commit),
            labels: labels.split(',').map(Into::into).collect(),
            // GitLab starts no pipeline for a label.
            added_labels: Vec::new(),
            privileged: false,
        }));
    }
    let name = match variable("CI_COMMIT_TAG") {
        Some(tag) => format!("refs/tags/{tag}"),
        None => format!("refs/heads/{}", variable("CI_COMMIT_BRANCH").or(variable("CI_COMMIT_REF_NAME"))?),
    };
    Some(CiEvent::Push(Push { name, before: variable("CI_COMMIT_BEFORE_SHA")?, after: commit }))
}
