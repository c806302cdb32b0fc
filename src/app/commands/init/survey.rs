//! What a repository holds that bears on setting up its audit.

use std::path::Path;

use itertools::Itertools;

use super::toolchains::{self, ProvableProject};
use super::workflows::{self, Workflow};
use crate::agents::{self, GuardedAgent};
use crate::git::{RangeRequest, RangeSelector, Repository};
use crate::model::error::Result;
use crate::model::ids::CommitId;
use crate::model::role::Role;
use crate::policy::{Policy, skill_rules};
use crate::read::policy_files;
use crate::system::host::Host;
use crate::text::{self, counted};

const HOOK_MANAGERS: [(&str, &str); 5] = [
    (".pre-commit-config.yaml", "pre-commit"),
    ("lefthook.yml", "lefthook"),
    ("lefthook.yaml", "lefthook"),
    (".lefthook.yml", "lefthook"),
    (".husky", "husky"),
];

pub struct Survey {
    /// One line for each thing to tell.
    pub found: Vec<String>,
    /// The tip of the base branch. A commit of a feature branch would be gone after a squash merge.
    pub since: Option<CommitId>,
    /// The workflows that already run the audit.
    pub workflows: Vec<Workflow>,
    /// The projects whose tests `--prove` can run.
    pub projects: Vec<ProvableProject>,
    pub hook_manager: Option<&'static str>,
    pub uses_gitlab: bool,
    /// The coding agents that the repository or this machine shows to be in use.
    pub agents: Vec<GuardedAgent>,
}

impl Survey {
    pub fn of(repo: &Repository, root: &Path) -> Result<Self> {
        let policy = policy_files::nearby(Some(repo), None)?;
        let mut found = Vec::new();
        let mut since = None;
        let mut projects = Vec::new();
        if let Some(head) = repo.find("HEAD") {
            let host = Host::default();
            let range = RangeSelector::new(repo, &host, &policy.bases)?.select(&RangeRequest::Automatic, None)?;
            let base = range.hidden.first().copied().unwrap_or(head);
            since = Some(base);
            found.push(format!("history up to {}", base.short()));
            found.extend(contents(repo, head, &policy)?);
            let files = repo.files(head, "")?;
            projects = toolchains::find(&files.iter().map(|(path, _)| path).collect_vec(), &policy)?;
            let kinds = text::listed(toolchains::kinds(&projects), "and");
            found.extend(kinds.map(|kinds| format!("{kinds} tests, which --prove can run")));
        } else {
            found.push("no commits yet".into());
        }
        let hook_manager = HOOK_MANAGERS.iter().find(|(path, _)| root.join(path).exists()).map(|&(_, name)| name);
        let uses_gitlab = root.join(".gitlab-ci.yml").exists();
        let has_skill_rules = policy.skill_rules != skill_rules::SkillRules::default();
        if has_skill_rules {
            found.push(format!("TDD settings in {}, which apply too", skill_rules::FILE));
        }
        found.extend(hook_manager.map(|name| format!("hooks managed by {name}")));
        if uses_gitlab {
            found.push("a GitLab pipeline".into());
        }
        let agents = agents::guarded_agents().filter(|agent| agent.setup.is_agent_in_use(root)).collect_vec();
        let names = text::listed(agents.iter().map(|agent| agent.name), "and");
        found.extend(names.map(|names| format!("signs of {names}")));
        Ok(Self {
            found,
            since,
            projects,
            workflows: workflows::running_the_audit(root),
            hook_manager,
            uses_gitlab,
            agents,
        })
    }
}

fn contents(repo: &Repository, head: CommitId, policy: &Policy) -> Result<[String; 2]> {
    let files = repo.files(head, "")?;
    let roles = files.iter().map(|(path, _)| policy.paths.role(path)).collect_vec();
    let sources = roles.iter().filter(|&&role| role == Role::Production).count();
    let tests = roles.iter().filter(|&&role| role == Role::Test).count();
    let lists = files.iter().map(|(path, _)| path).filter(|path| policy.is_task_list(path)).collect_vec();
    let lists = match lists.first() {
        Some(first) => format!("{}, such as {first}", counted(lists.len(), "task list")),
        None => "no task lists; if you keep some, name them under `tasks.paths`".into(),
    };
    Ok([format!("{} and {}", counted(sources, "source file"), counted(tests, "test file")), lists])
}
