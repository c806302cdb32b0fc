//! How Codex is told to run the guard.

use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use crate::agents::hook_setup::{
    GUARD_COMMAND, HookForm, HookSettings, HookSetup, JsonExtra, START_COMMAND, TIMEOUT_SECONDS, group_of,
};

/// On Windows, Codex may give a hook to `cmd`, which does not end a command at `;`.
const WINDOWS_COMMAND: &str = r#"cmd /d /c "tdd-audit guard || exit 0""#;

pub const SETUP: HookSetup = HookSetup {
    key: "codex",
    path: ".codex/hooks.json",
    other_paths: &[".codex/config.toml"],
    form: HookForm::Settings(HookSettings {
        version: None,
        events: &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStop", "Stop"],
        entry,
        off_switch: None,
        rejects: &[JsonExtra::ByteOrderMark, JsonExtra::Comments, JsonExtra::TrailingCommas],
    }),
    trust_step: Some(
        "Start Codex, trust the project, and then trust each hook under /hooks. It skips them in silence until then.",
    ),
    project_signs: &[".codex"],
    home_folder: ".codex",
};

/// A user's trust is tied to a hook's command and time-out. If a release changes either, Codex skips the hook.
fn entry(event: &str) -> CstInputValue {
    let command = if event == "SessionStart" { START_COMMAND } else { GUARD_COMMAND };
    group_of(json!({
        "type": "command",
        "command": command,
        "commandWindows": WINDOWS_COMMAND,
        "timeout": TIMEOUT_SECONDS
    }))
}
