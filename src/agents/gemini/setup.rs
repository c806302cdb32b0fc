//! How Gemini CLI is told to run the guard.

use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use crate::agents::hook_setup::{
    GUARD_COMMAND, HookForm, HookSettings, HookSetup, JsonExtra, TIMEOUT_SECONDS, group_of,
};

pub const SETUP: HookSetup = HookSetup {
    key: "gemini",
    path: ".gemini/settings.json",
    other_paths: &[],
    form: HookForm::Settings(HookSettings {
        version: None,
        events: &["BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"],
        entry,
        off_switch: Some(("/hooksConfig/enabled", false)),
        rejects: &[JsonExtra::ByteOrderMark, JsonExtra::TrailingCommas],
    }),
    trust_step: Some("Start Gemini CLI again in the repository's root, and trust the folder if it asks."),
    project_signs: &[".gemini", "GEMINI.md"],
    home_folder: ".gemini",
};

fn entry(_event: &str) -> CstInputValue {
    let milliseconds = TIMEOUT_SECONDS * 1000;
    group_of(json!({ "name": "tdd-audit", "type": "command", "command": GUARD_COMMAND, "timeout": milliseconds }))
}
