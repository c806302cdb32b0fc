//! How Copilot CLI is told to run the guard.

use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use crate::agents::hook_setup::{GUARD_COMMAND, HookForm, HookSettings, HookSetup, JsonExtra, TIMEOUT_SECONDS};

pub const SETUP: HookSetup = HookSetup {
    key: "copilot",
    path: ".github/hooks/tdd-audit.json",
    other_paths: &[".github/hooks/*"],
    form: HookForm::Settings(HookSettings {
        version: Some(1),
        events: &[
            "userPromptSubmitted",
            "preToolUse",
            "postToolUse",
            "postToolUseFailure",
            "subagentStop",
            "agentStop",
        ],
        entry,
        off_switch: Some(("/disableAllHooks", true)),
        rejects: &[JsonExtra::ByteOrderMark, JsonExtra::Comments, JsonExtra::TrailingCommas],
    }),
    trust_step: Some(
        "Start Copilot CLI again, and trust the folder. With -p it runs hooks only in a folder that is already trusted.",
    ),
    project_signs: &[".github/copilot-instructions.md", ".github/copilot"],
    home_folder: ".copilot",
};

fn entry(_event: &str) -> CstInputValue {
    json!({ "type": "command", "bash": GUARD_COMMAND, "powershell": GUARD_COMMAND, "timeoutSec": TIMEOUT_SECONDS })
}
