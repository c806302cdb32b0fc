//! `tdd-audit init`: writes a policy and a workflow, and says what to do next.

mod survey;
mod toolchains;
mod workflows;

use std::path::Path;

use itertools::Itertools;

use self::survey::Survey;
use self::workflows::Workflow;
use super::hook;
use crate::agents::GuardedAgent;
use crate::app::{audit, waivers};
use crate::git::{RangeRequest, Repository};
use crate::model::error::{Result, cause};
use crate::policy;
use crate::read::input::AuditRequest;
use crate::report::history;
use crate::system::files;
use crate::text::pattern;
use crate::ui::console;

const WORKFLOW: &str = ".github/workflows/tdd-audit.yml";
/// How many changes are audited to show what the check would say.
const RECENT_CHANGES: usize = 50;
/// Stands for the Action's home while Cargo.toml names no `repository` on GitHub.
const UNKNOWN_HOME: &str = "OWNER/tdd-audit";

#[derive(clap::Args)]
pub struct InitArgs {
    /// The Action that the workflow uses [default: this version, at the project's home]
    #[arg(long, value_name = "OWNER/REPO@REF", value_parser = action_name)]
    action: Option<String>,
}

pub fn run(args: InitArgs) -> Result<()> {
    let repo = Repository::discover()?;
    let root = repo.writable_work_tree()?;
    let survey = Survey::of(&repo, root)?;
    console::say(&format!("Found:\n  {}\n", survey.found.join("\n  ")))?;

    if survey.since.is_some() {
        console::say(&format!("{}\n", look_back()))?;
    }

    let since = survey.since.map_or("# since = \"<commit>\"".into(), |id| format!("since = \"{id}\""));
    let mut written = Vec::new();
    written.extend(create(root, policy::FILE, &include_str!("policy.toml").replace("@SINCE@", &since))?);
    let action = args.action.unwrap_or_else(own_action);
    match survey.workflows.first() {
        Some(Workflow { path, .. }) => console::say(&format!("Kept {path}, which already runs tdd-audit"))?,
        None => written.extend(create(root, WORKFLOW, &workflow(&survey, &action))?),
    }

    let mut steps = next_steps(&survey, &written, &action);
    steps.extend(guard_offer(&survey.agents, root));
    console::say(&format!("\nNext:\n  - {}", steps.join("\n  - ")))
}

/// What a required check would have said about the latest changes. It sees no sessions on this machine, as in CI.
fn look_back() -> String {
    let request = AuditRequest { selection: RangeRequest::All, no_discover: true, ..AuditRequest::default() };
    match audit::each::run(&request, Some(RECENT_CHANGES)) {
        Ok(report) => history::first_look(&report),
        Err(error) => format!("The latest changes could not be audited: {}.", cause(&error)),
    }
}

/// The workflow's text. It turns `prove` on if the repository has a project whose tests can be run.
fn workflow(survey: &Survey, action: &str) -> String {
    let inputs = if survey.projects.is_empty() { "" } else { "        with:\n          prove: true\n" };
    let text = include_str!("workflow.yml").replace("@ACTION@", action).replace("@INPUTS@", inputs);
    text.replace("@INSTALL@", &toolchains::install_steps(&survey.projects))
}

/// What is left for the user to do, after the files in `written` were written.
fn next_steps(survey: &Survey, written: &[&str], action: &str) -> Vec<String> {
    let mut steps: Vec<String> = survey.workflows.iter().filter_map(trigger_advice).collect();
    if written.contains(&WORKFLOW) && action.starts_with(UNKNOWN_HOME) {
        steps.push(format!(
            "In {WORKFLOW}, replace {action} with the GitHub repository and ref that hold your copy of tdd-audit."
        ));
    }
    if written.contains(&WORKFLOW) && !survey.projects.is_empty() {
        steps.push(format!("{WORKFLOW} runs your tests, to prove each change. Check that it installs all they need."));
    }
    if !written.is_empty() {
        steps.push(format!("Commit {}.", written.join(" and ")));
    }
    if survey.uses_gitlab {
        steps.push("For GitLab, add the job in tdd-audit's docs/github-action.md to .gitlab-ci.yml.".into());
    }
    steps.push(format!("Make tdd-audit a required check, and create the label {}.", waivers::LABEL));
    if let Some(manager) = survey.hook_manager {
        steps.push(format!("To audit before each push, follow the {manager} recipe in tdd-audit's docs/hooks.md."));
        steps.push("To let CI see your agents' sessions, have it run `tdd-audit record` as that page shows.".into());
    } else {
        steps.push("To audit before each push: tdd-audit hook install".into());
        steps.push("To let CI see your agents' sessions too: tdd-audit hook install --record".into());
    }
    steps
}

/// The command that guards the agents in use. Returns `None` if none of them lacks the guard.
fn guard_offer(agents: &[GuardedAgent], root: &Path) -> Option<String> {
    let unguarded = agents.iter().filter(|&&agent| !hook::agents::is_installed(agent, root));
    let flags = unguarded.map(|agent| format!("--agent {}", agent.setup.key)).join(" ");
    if flags.is_empty() {
        return None;
    }
    Some(format!("To guard your agents while they work: tdd-audit hook install {flags}"))
}

fn trigger_advice(workflow: &Workflow) -> Option<String> {
    if workflow.missing_types.is_empty() {
        return None;
    }
    Some(format!(
        "{} does not run on {}. A pull request then keeps its verdict when its base or its labels change, so give \
         its trigger `types: [opened, synchronize, reopened, edited, labeled, unlabeled]`.",
        workflow.path,
        workflow.missing_types.join(", ")
    ))
}

/// Writes a file unless it exists. Returns its path if it was written.
fn create(root: &Path, path: &'static str, content: &str) -> Result<Option<&'static str>> {
    if root.join(path).symlink_metadata().is_ok() {
        console::say(&format!("Kept {path} as it is"))?;
        return Ok(None);
    }
    files::write_atomically(&root.join(path), content.as_bytes())?;
    console::say(&format!("Wrote {path}"))?;
    Ok(Some(path))
}

fn own_action() -> String {
    let home = env!("CARGO_PKG_REPOSITORY").strip_prefix("https://github.com/").unwrap_or(UNKNOWN_HOME);
    format!("{}@v{}", home.trim_end_matches('/').trim_end_matches(".git"), env!("CARGO_PKG_VERSION"))
}

fn action_name(text: &str) -> Result<String, &'static str> {
    let is_valid = pattern!(r"(?-u)^([\w.-]+/[\w./-]+@[\w./+-]+|\./[\w./-]*)$").is_match(text);
    if !is_valid {
        return Err("write it as OWNER/REPO@REF, or as ./PATH for a copy in this repository");
    }
    Ok(text.into())
}
