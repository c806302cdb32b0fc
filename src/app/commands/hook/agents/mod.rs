//! Adds the guard to the hooks of coding agents, and takes it out again.

mod script;
mod settings;

use std::fs;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;

use crate::agents::{self, GuardedAgent, HookForm};
use crate::git::Repository;
use crate::model::error::{Context, Error, Result, refuse};
use crate::system::files;
use crate::ui::console;

/// What is to become of an agent's file.
enum FileEdit {
    Keep,
    Write(String),
    Remove,
}

/// An edit, and what the user should know besides.
struct PlannedEdit {
    edit: FileEdit,
    warning: Option<String>,
}

impl PlannedEdit {
    fn of(edit: FileEdit) -> Self {
        Self { edit, warning: None }
    }
}

/// Reads the value of `--agent`.
pub fn name_parser() -> impl TypedValueParser<Value = GuardedAgent> {
    let keys = agents::guarded_agents().map(|agent| agent.setup.key);
    PossibleValuesParser::new(keys).try_map(|key| {
        agents::guarded_agents().find(|agent| agent.setup.key.eq_ignore_ascii_case(&key)).ok_or("no such agent")
    })
}

pub fn install(agents: &[GuardedAgent]) -> Result<()> {
    for (file, planned) in plan(agents, HookFile::plan_install)? {
        file.apply(&planned.edit)?;
        let GuardedAgent { name, setup } = file.agent;
        let state = if matches!(planned.edit, FileEdit::Keep) { "is already" } else { "is now" };
        console::say(&format!("The guard for {name} {state} in {}", setup.path))?;
        for line in planned.warning.as_deref().into_iter().chain(setup.trust_step) {
            console::say(&format!("  {line}"))?;
        }
    }
    console::say("The hooks run the tdd-audit on the agent's PATH. Commit them to guard every clone that has it.")
}

pub fn uninstall(agents: &[GuardedAgent]) -> Result<()> {
    for (file, planned) in plan(agents, HookFile::plan_uninstall)? {
        file.apply(&planned.edit)?;
        let GuardedAgent { name, setup } = file.agent;
        if !matches!(planned.edit, FileEdit::Keep) {
            console::say(&format!("Removed the guard for {name} from {}", setup.path))?;
        } else if planned.warning.is_none() {
            console::say(&format!("The guard for {name} is not installed in {}", setup.path))?;
        }
        if let Some(warning) = planned.warning {
            console::say(&warning)?;
        }
    }
    Ok(())
}

/// Whether an agent's file in the repository at `root` already holds all of the guard's hooks.
pub fn is_installed(agent: GuardedAgent, root: &Path) -> bool {
    let planned = HookFile::read(agent, root).and_then(|file| file.plan_install());
    planned.is_ok_and(|planned| matches!(planned.edit, FileEdit::Keep))
}

/// Works out every edit before any is made, so that a refusal leaves all files as they were.
fn plan(
    agents: &[GuardedAgent],
    plan_one: fn(&HookFile) -> Result<PlannedEdit>,
) -> Result<Vec<(HookFile, PlannedEdit)>> {
    let repo = Repository::discover()?;
    let root = repo.writable_work_tree()?;
    let mut plans = Vec::new();
    for &agent in agents.iter().unique_by(|agent| agent.setup.key) {
        let file = HookFile::read(agent, root)?;
        let planned = plan_one(&file)?;
        plans.push((file, planned));
    }
    Ok(plans)
}

/// The file that holds one agent's hooks.
struct HookFile {
    agent: GuardedAgent,
    root: PathBuf,
    /// Where the file really is, once links are followed.
    target: PathBuf,
    /// `None` if there is no such file.
    text: Option<String>,
}

impl HookFile {
    fn read(agent: GuardedAgent, root: &Path) -> Result<Self> {
        let path = agent.setup.path;
        let root = dunce::canonicalize(root)?;
        let target = follow_links(&root.join(path)).with_context(|| format!("cannot follow the link to {path}"))?;
        if !target.starts_with(&root) {
            let cause = format!("a link leads to {}, outside the repository", target.display());
            return Err(cannot_edit(path, &cause, "put a copy in place of the link"));
        }
        let text = files::read_if_present(&target)?.map(String::from_utf8).transpose();
        let text = text.map_err(|_| cannot_edit(path, "it is not UTF-8", "save it as UTF-8"))?;
        Ok(Self { agent, root, target, text })
    }

    fn plan_install(&self) -> Result<PlannedEdit> {
        let path = self.agent.setup.path;
        match &self.agent.setup.form {
            HookForm::Settings(wanted) => settings::add_guard(path, self.text.as_deref().unwrap_or_default(), wanted),
            HookForm::Script(parts) => script::add_guard(path, self.text.as_deref(), &parts.concat()),
        }
    }

    fn plan_uninstall(&self) -> Result<PlannedEdit> {
        let path = self.agent.setup.path;
        match (&self.agent.setup.form, &self.text) {
            (_, None) => Ok(PlannedEdit::of(FileEdit::Keep)),
            (HookForm::Settings(wanted), Some(text)) => settings::remove_guard(path, text, wanted),
            (HookForm::Script(_), Some(text)) => Ok(script::remove_guard(path, text)),
        }
    }

    fn apply(&self, edit: &FileEdit) -> Result<()> {
        match edit {
            FileEdit::Keep => Ok(()),
            FileEdit::Write(text) => files::write_atomically(&self.target, text.as_bytes()),
            FileEdit::Remove => self.remove(),
        }
    }

    /// Removes the file, and the folders that held nothing else.
    fn remove(&self) -> Result<()> {
        let path = self.root.join(self.agent.setup.path);
        files::remove_if_present(&self.target)?;
        // A link to the file would now lead nowhere.
        files::remove_if_present(&path)?;
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != self.root) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// The real place of a path whose last parts may not exist yet.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).context("no part of it exists")?;
    let mut real = dunce::canonicalize(existing)?;
    real.extend(path.strip_prefix(existing)?);
    Ok(real)
}

fn cannot_edit(path: &str, cause: &str, fix: &str) -> Error {
    refuse(format!("cannot edit {path}: {cause}; nothing was changed"), format!("{fix}, and run this again"))
}

/// What is said of a hook that `uninstall` leaves in place.
fn edited_by_hand(path: &str) -> String {
    format!("{path} runs the guard in a way that was written or edited by hand: take that out yourself")
}
