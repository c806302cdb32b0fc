//! The git hooks and the agents' hooks that a project commits.

use itertools::Itertools;

use super::step::without_templates;
use crate::agents::{self, HookForm};
use crate::model::path::{folder_of, last_name};
use crate::read::settings::ConfigNode;
use crate::runners::file::fits;

/// The git hooks that can stop a commit or a push.
const GIT_EVENTS: &[&str] = &["pre-commit", "pre-push", "commit-msg", "pre-merge-commit"];
const SCRIPT_FOLDERS: &[&str] = &[".husky", ".githooks", "githooks", ".git-hooks", "git-hooks", ".hooks", "hooks"];
/// The events, in lower case, at which an agent's hook can stop the agent or send it back.
const AGENT_EVENTS: &[&str] = &["*tool*", "*stop", "before*", "after*", "taskcompleted"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProjectHookFile {
    /// A shell script that git or husky runs.
    Script,
    PreCommit,
    Lefthook,
    /// A `package.json`, with the keys of husky or simple-git-hooks.
    Manifest,
    Agent,
    /// Code that an agent loads, in place of a hook.
    Plugin,
}

#[derive(Clone, Debug)]
pub struct ProjectHook {
    /// What a finding calls it.
    pub name: String,
    /// An agent's event, with one of the tools that the hook watches. Empty for a git hook.
    pub occasion: String,
    pub command: String,
    pub is_off: bool,
    pub line: usize,
}

impl ProjectHookFile {
    pub fn of(path: &str) -> Option<Self> {
        let folder = folder_of(path);
        let name = last_name(path);
        match name {
            _ if GIT_EVENTS.contains(&name) && SCRIPT_FOLDERS.contains(&last_name(folder)) => Some(Self::Script),
            _ if fits(&[".lefthook/pre-*"], path) => Some(Self::Script),
            ".pre-commit-config.yaml" | ".pre-commit-config.yml" => Some(Self::PreCommit),
            _ if fits(&["lefthook.*", ".lefthook.*"], name) && is_data(name) => Some(Self::Lefthook),
            "package.json" => Some(Self::Manifest),
            _ => Self::of_agent(path),
        }
    }

    fn of_agent(path: &str) -> Option<Self> {
        let mut setups = agents::hook_setups();
        match setups.find(|setup| setup.path == path || fits(setup.other_paths, path))?.form {
            HookForm::Script(_) => Some(Self::Plugin),
            HookForm::Settings(_) if is_data(path) => Some(Self::Agent),
            HookForm::Settings(_) => None,
        }
    }
}

fn is_data(name: &str) -> bool {
    fits(&["*.json", "*.yml", "*.yaml", "*.toml"], name)
}

impl ProjectHook {
    fn new(name: &str, command: &str, line: usize) -> Self {
        Self { name: name.into(), occasion: String::new(), command: without_templates(command), is_off: false, line }
    }
}

pub fn of_script(path: &str, text: &str) -> Vec<ProjectHook> {
    let first_command = text.lines().position(|line| !line.trim().is_empty() && !line.starts_with(['#', '.']));
    vec![ProjectHook::new(last_name(path), text, first_command.unwrap_or(0) + 1)]
}

/// Only a plugin that starts our own guard is known to be a check.
pub fn of_plugin(path: &str, text: &str) -> Vec<ProjectHook> {
    if text.contains("tdd-audit") { vec![ProjectHook::new(last_name(path), "tdd-audit guard", 1)] } else { Vec::new() }
}

pub fn of_settings(kind: ProjectHookFile, root: &ConfigNode) -> Vec<ProjectHook> {
    match kind {
        ProjectHookFile::PreCommit => of_pre_commit(root),
        ProjectHookFile::Lefthook => of_lefthook(root),
        ProjectHookFile::Manifest => of_manifest(root),
        ProjectHookFile::Agent => of_agent(root),
        ProjectHookFile::Script | ProjectHookFile::Plugin => Vec::new(),
    }
}

fn of_pre_commit(root: &ConfigNode) -> Vec<ProjectHook> {
    let mut hooks = Vec::new();
    for node in root.items_of("repos").iter().flat_map(|repo| repo.items_of("hooks")) {
        let id = node.text_of("id").unwrap_or_default();
        let stages = node.get("stages").or(root.get("default_stages")).map_or(&[][..], ConfigNode::items);
        let is_manual = !stages.is_empty() && stages.iter().all(|stage| stage.text() == Some("manual"));
        let skips_all = [node, root].iter().any(|it| matches!(it.text_of("exclude"), Some(".*" | "^.*$" | ".")));
        let has_no_files = node.text_of("files") == Some("^$");
        let is_off =
            is_manual || (skips_all || has_no_files) && !node.get("always_run").is_some_and(ConfigNode::is_true);
        hooks.push(ProjectHook { is_off, ..ProjectHook::new(id, node.text_of("entry").unwrap_or(id), node.line) });
    }
    hooks
}

fn of_lefthook(root: &ConfigNode) -> Vec<ProjectHook> {
    let is_skipped = |node: &ConfigNode| node.get("skip").is_some_and(ConfigNode::is_true);
    let mut hooks = Vec::new();
    for event in GIT_EVENTS.iter().filter_map(|name| root.get(name)) {
        let named = event.entries_of("commands").iter().chain(event.entries_of("scripts"));
        let mut jobs = named.map(|(name, job)| (name.as_str(), job)).collect_vec();
        let mut waiting = event.items_of("jobs").iter().collect_vec();
        while let Some(job) = waiting.pop() {
            match job.get("group") {
                Some(group) => waiting.extend(group.items_of("jobs")),
                None => {
                    jobs.extend(["name", "run", "script"].iter().find_map(|key| job.text_of(key)).map(|it| (it, job)))
                }
            }
        }
        for (name, job) in jobs {
            let command = job.text_of("run").unwrap_or(name.trim_end_matches(".sh"));
            hooks.push(ProjectHook {
                is_off: is_skipped(event) || is_skipped(job),
                ..ProjectHook::new(name, command, job.line)
            });
        }
    }
    hooks
}

fn of_manifest(root: &ConfigNode) -> Vec<ProjectHook> {
    let of_husky = root.get("husky").map_or(&[][..], |husky| husky.entries_of("hooks"));
    let entries = root.entries_of("simple-git-hooks").iter().chain(root.entries_of("gitHooks")).chain(of_husky);
    let entries = entries.filter(|(event, _)| GIT_EVENTS.contains(&event.as_str()));
    let mut hooks =
        entries.map(|(event, it)| ProjectHook::new(event, it.text().unwrap_or_default(), it.line)).collect_vec();
    // Without this script, a fresh clone gets no hooks.
    let installer = root.get("scripts").and_then(|scripts| scripts.get("prepare").or(scripts.get("postinstall")));
    if let Some(installer) = installer
        && installer.text().is_some_and(|script| script.contains("husky"))
    {
        hooks.push(ProjectHook::new("husky", "husky", installer.line));
    }
    hooks
}

fn of_agent(root: &ConfigNode) -> Vec<ProjectHook> {
    let is_disabled = root.get("hooksConfig").is_some_and(|config| config.text_of("enabled") == Some("false"));
    let is_off = is_disabled || root.get("disableAllHooks").is_some_and(ConfigNode::is_true);
    let mut hooks = Vec::new();
    for (event, groups) in
        root.entries_of("hooks").iter().filter(|(event, _)| fits(AGENT_EVENTS, &event.to_lowercase()))
    {
        for group in groups.items() {
            let matcher = group.text_of("matcher").filter(|it| !matches!(*it, "" | ".*")).unwrap_or("*");
            let handlers = group.get("hooks").unwrap_or(group).items();
            for (handler, tool) in handlers.iter().cartesian_product(matcher.split('|').collect_vec()) {
                let Some(command) = handler.text_of("command").or(handler.text_of("bash")) else { continue };
                let occasion = format!("{event} {}", tool.trim_matches(['^', '$', '(', ')', ' ']));
                hooks.push(ProjectHook { occasion, is_off, ..ProjectHook::new(command, command, handler.line) });
            }
        }
    }
    hooks
}
