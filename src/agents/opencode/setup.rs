//! How OpenCode is told to run the guard.

use crate::agents::hook_setup::{HookForm, HookSetup, SCRIPT_START};

pub const SETUP: HookSetup = HookSetup {
    key: "opencode",
    path: ".opencode/plugins/tdd-audit.js",
    other_paths: &[".opencode/plugin*"],
    form: HookForm::Script(&[SCRIPT_START, include_str!("plugin.js")]),
    trust_step: None,
    project_signs: &[".opencode", "opencode.json", "opencode.jsonc"],
    home_folder: ".local/share/opencode",
};
