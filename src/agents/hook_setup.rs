//! How an agent is told to run the guard. Each agent's own facts are in the `setup.rs` of its module.

use std::path::Path;

use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

/// What a hook runs. Agents take a failed hook for a denial, so this exits 0 even if the binary is missing, is too old
/// or crashes. It means the same to a Unix shell and to PowerShell.
pub(super) const GUARD_COMMAND: &str = "tdd-audit guard; exit 0";

/// What a hook runs when a session starts. It tells the user, once, if the other hooks will do nothing.
pub(super) const START_COMMAND: &str =
    r#"tdd-audit guard || echo '{"systemMessage": "tdd-audit is missing or too old, so its guard is off."}'"#;

/// How long an agent waits for the guard before it goes on. The audit at a stop takes longest.
pub(super) const TIMEOUT_SECONDS: usize = 60;

/// The part of a [`HookForm::Script`] that starts the guard.
pub(super) const SCRIPT_START: &str = include_str!("ask_guard.js");

/// An agent for which the guard can be installed.
#[derive(Clone, Copy)]
pub struct GuardedAgent {
    /// The name that messages show.
    pub name: &'static str,
    pub setup: &'static HookSetup,
}

/// Where and how the guard is installed for one agent.
pub struct HookSetup {
    /// The name that `--agent` takes.
    pub key: &'static str,
    /// The file that holds the hooks, from the repository's root.
    pub path: &'static str,
    /// Patterns of the other files from which the agent takes a project's hooks.
    pub other_paths: &'static [&'static str],
    pub form: HookForm,
    /// What the user must do before the agent runs the hooks.
    pub trust_step: Option<&'static str>,
    /// The files and folders of a repository that show that the agent is used in it.
    pub(super) project_signs: &'static [&'static str],
    /// The agent's folder below the user's home.
    pub(super) home_folder: &'static str,
}

pub enum HookForm {
    /// Entries in a JSON file, which may hold other settings too.
    Settings(HookSettings),
    /// A JavaScript file of our own, given in parts.
    Script(&'static [&'static str]),
}

pub struct HookSettings {
    /// The `version` that the file must state.
    pub version: Option<usize>,
    /// The events that run the guard.
    pub events: &'static [&'static str],
    /// Makes what is added to an event's list.
    pub entry: fn(event: &str) -> CstInputValue,
    /// The setting that switches off every hook: its JSON pointer, and the value that does it.
    pub off_switch: Option<(&'static str, bool)>,
    /// The agent reads nothing from a file that has one of these.
    pub rejects: &'static [JsonExtra],
}

/// What editors allow in a JSON file, and JSON does not.
#[derive(Clone, Copy, strum::Display)]
pub enum JsonExtra {
    #[strum(to_string = "a byte order mark")]
    ByteOrderMark,
    #[strum(to_string = "comments")]
    Comments,
    #[strum(to_string = "trailing commas")]
    TrailingCommas,
}

impl HookSetup {
    /// Whether the repository at `root`, or the user's home, shows that the agent is in use.
    pub fn is_agent_in_use(&self, root: &Path) -> bool {
        let is_in_project = self.project_signs.iter().any(|sign| root.join(sign).exists());
        is_in_project || std::env::home_dir().is_some_and(|home| home.join(self.home_folder).is_dir())
    }
}

/// An entry for the agents that list their hooks in groups. With no `matcher`, the group applies to every tool.
pub(super) fn group_of(hook: CstInputValue) -> CstInputValue {
    json!({ "hooks": [hook] })
}
