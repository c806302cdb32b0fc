//! How Cursor is told to run the guard.

use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use crate::agents::hook_setup::{GUARD_COMMAND, HookForm, HookSettings, HookSetup, TIMEOUT_SECONDS};

pub const SETUP: HookSetup = HookSetup {
    key: "cursor",
    path: ".cursor/hooks.json",
    other_paths: &[],
    form: HookForm::Settings(HookSettings {
        version: Some(1),
        events: &["beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure", "subagentStop", "stop"],
        entry,
        off_switch: None,
        rejects: &[],
    }),
    trust_step: Some("Trust the workspace in Cursor. It runs no project hook until then."),
    project_signs: &[".cursor", ".cursorrules"],
    home_folder: ".cursor",
};

fn entry(_event: &str) -> CstInputValue {
    json!({ "command": GUARD_COMMAND, "timeout": TIMEOUT_SECONDS })
}
