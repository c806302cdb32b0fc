//! What Codex tells its hooks.

use super::tools::{self, CodexRequest, CommandProgress};
use crate::activity::CallEnding;
use crate::agents::RecordFields;
use crate::agents::hook_call::{HookCall, HookContract, HookStep, TranscriptQuality, spell_nested};
use crate::transcripts::json::LazyJson;
use crate::transcripts::tool_call::ToolAction;

const CONTRACT: HookContract = HookContract {
    main_agent: "codex",
    spell: spell_nested,
    takes_advice_before_call: true,
    shows_subagents: true,
    transcript: TranscriptQuality::Current,
};

pub fn read(payload: &RecordFields) -> Option<HookCall> {
    if !payload.has_value("turn_id") || !payload.has_value("model") {
        return None;
    }
    let event = payload.get("hook_event_name").text()?;
    let tool = payload.get("tool_name").text().unwrap_or_default();
    let response = payload.get("tool_response").joined_text();
    let step = match (&*event, request(&tool, payload.get("tool_input"))) {
        ("PreToolUse", Some(CodexRequest::Act(action))) => HookStep::before([action]),
        ("PostToolUse", Some(CodexRequest::Act(action))) => {
            let ending = ending(&action, &response);
            HookStep::after([action], ending, &response)
        }
        ("PostToolUse", Some(CodexRequest::UnreadAction(_) | CodexRequest::UnreadCode)) => {
            HookStep::after([ToolAction::Unreadable], CallEnding::Unknown, "")
        }
        ("PostToolUse", Some(CodexRequest::Question)) => HookStep::Prompt(tools::answers(&response)),
        (event, _) => HookStep::between_calls(event, payload),
    };
    Some(HookCall::new(payload, &CONTRACT, step))
}

/// Hooks know some tools by other names than a rollout does, and a patch as a `command`.
fn request(tool: &str, input: LazyJson) -> Option<CodexRequest> {
    let command = RecordFields::parse(input.source()).map(|fields| fields.get("command")).unwrap_or_default();
    let tool = if tool == "Bash" { "shell" } else { tool.strip_prefix("collaboration").unwrap_or(tool) };
    tools::named_request(tool, input, command)
}

/// The result of a command is its output alone, with no exit status.
fn ending(action: &ToolAction, response: &str) -> CallEnding {
    if action.command().is_some() {
        return CallEnding::Unknown;
    }
    let has_failed = match tools::progress(response).0 {
        CommandProgress::Ended(CallEnding::Exited(status)) => status != 0,
        _ => response.starts_with("apply_patch verification failed") || response.starts_with("patch rejected"),
    };
    if has_failed { CallEnding::Blocked } else { CallEnding::Exited(0) }
}
