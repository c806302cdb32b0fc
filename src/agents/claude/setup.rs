//! How Claude Code is told to run the guard.

use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use crate::agents::hook_setup::{
    GUARD_COMMAND, HookForm, HookSettings, HookSetup, JsonExtra, START_COMMAND, TIMEOUT_SECONDS, group_of,
};

pub const SETUP: HookSetup = HookSetup {
    key: "claude",
    path: ".claude/settings.json",
    other_paths: &[".claude/settings.local.json"],
    form: HookForm::Settings(HookSettings {
        version: None,
        events: &[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
            "SubagentStop",
            "Stop",
        ],
        entry,
        off_switch: Some(("/disableAllHooks", true)),
        rejects: &[JsonExtra::Comments, JsonExtra::TrailingCommas],
    }),
    trust_step: Some("Start Claude Code again in the repository's root, and trust the folder if it asks."),
    project_signs: &[".claude", "CLAUDE.md"],
    home_folder: ".claude",
};

fn entry(event: &str) -> CstInputValue {
    let command = if event == "SessionStart" { START_COMMAND } else { GUARD_COMMAND };
    group_of(json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS }))
}
