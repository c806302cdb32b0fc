//! What Cursor tells its hooks, and how they answer.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::activity::CallEnding;
use crate::agents::hook_call::{
    GuardAnswer, HookCall, HookContract, HookStep, TranscriptQuality, first_text, unquoted,
};
use crate::agents::{RecordFields, added_tools};
use crate::transcripts::json::LazyJson;
use crate::transcripts::tool_call::{DelegationCall, TextEdit, ToolAction};

const CONTRACT: HookContract = HookContract {
    main_agent: "cursor",
    spell,
    takes_advice_before_call: false,
    shows_subagents: false,
    transcript: TranscriptQuality::Unusable,
};

/// The arguments of any tool that is read.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct CursorArguments<'a> {
    command: LazyJson<'a>,
    working_directory: LazyJson<'a>,
    cwd: LazyJson<'a>,
    #[serde(alias = "path")]
    file_path: LazyJson<'a>,
    #[serde(alias = "contents")]
    content: LazyJson<'a>,
    old_string: LazyJson<'a>,
    new_string: LazyJson<'a>,
    edits: Vec<CursorArguments<'a>>,
    patch: LazyJson<'a>,
    todos: LazyJson<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct CursorOutput<'a> {
    exit_code: Option<i32>,
    output: LazyJson<'a>,
    stdout: LazyJson<'a>,
    stderr: LazyJson<'a>,
}

pub fn read(payload: &RecordFields) -> Option<HookCall> {
    if !payload.has_value("cursor_version") && !payload.has_value("workspace_roots") {
        return None;
    }
    let input = unquoted(payload.get("tool_input"));
    let action = action(&payload.get("tool_name").joined_text(), serde_json::from_str(&input).unwrap_or_default());
    let step = match (&*payload.get("hook_event_name").joined_text(), action) {
        ("beforeSubmitPrompt", _) => HookStep::Prompt(payload.get("prompt").joined_text().into()),
        ("preToolUse", action) => HookStep::before(action),
        ("postToolUse", Some(action)) => after_success(action, payload.get("tool_output")),
        ("postToolUseFailure", Some(action)) => after_failure(action, payload),
        // The user may have interrupted the agent, or its model may have failed.
        ("stop", _) if payload.get("status").text().is_none_or(|status| &*status == "completed") => HookStep::Stop,
        _ => HookStep::Nothing,
    };
    let mut call = HookCall::new(payload, &CONTRACT, step);
    call.folder = call.folder.or_else(|| first_workspace(payload));
    Some(call)
}

/// On Windows, a workspace is given as `/c:/shop`.
fn first_workspace(payload: &RecordFields) -> Option<String> {
    let root = payload.get("workspace_roots").read::<Vec<String>>()?.into_iter().next()?;
    match root.as_bytes() {
        [b'/', _, b':', ..] => Some(root[1..].into()),
        _ => Some(root),
    }
}

/// What a call asks for. Returns `None` for a tool that changes nothing.
fn action(tool: &str, input: LazyJson) -> Option<ToolAction> {
    let arguments: CursorArguments = input.read().unwrap_or_default();
    let path = arguments.file_path.text().map(String::from);
    let action = match tool {
        "Shell" => {
            let folder = arguments.working_directory.text().or(arguments.cwd.text()).map(Into::into);
            arguments.command.text().map(|command| ToolAction::Shell { command: command.into(), folder })
        }
        "Write" | "StrReplace" | "Edit" => path.map(|path| ToolAction::Write { path, edits: edits(&arguments) }),
        "Delete" => path.map(|path| ToolAction::delete(&path)),
        "ApplyPatch" => input.text().or(arguments.patch.text()).map(|patch| ToolAction::Patch(patch.into())),
        "TodoWrite" => return arguments.todos.count().map(ToolAction::Todos),
        "Task" | "Subagent" => return DelegationCall::of("Task", input).map(ToolAction::Delegation),
        _ => return added_tools::action(tool, input),
    };
    Some(action.unwrap_or(ToolAction::Unreadable))
}

fn edits(arguments: &CursorArguments) -> Vec<TextEdit> {
    if !arguments.edits.is_empty() {
        return arguments.edits.iter().flat_map(edits).collect();
    }
    vec![TextEdit::of(arguments.old_string.text(), arguments.new_string.text().or(arguments.content.text()))]
}

fn after_success(action: ToolAction, output: LazyJson) -> HookStep {
    if action.command().is_none() {
        return HookStep::after([action], CallEnding::Exited(0), "");
    }
    let json = unquoted(output);
    let fields: CursorOutput = serde_json::from_str(&json).unwrap_or_default();
    let mut printed = [fields.output, fields.stdout, fields.stderr].map(LazyJson::joined_text).join("\n");
    if printed.trim().is_empty() && fields.exit_code.is_none() {
        printed = output.joined_text().into();
    }
    HookStep::after([action], fields.exit_code.map_or(CallEnding::Unknown, CallEnding::Exited), &printed)
}

fn after_failure(action: ToolAction, payload: &RecordFields) -> HookStep {
    let ending = match &*payload.get("failure_type").joined_text() {
        _ if action.command().is_none() => CallEnding::Blocked,
        "permission_denied" => CallEnding::Blocked,
        "timeout" => CallEnding::Killed,
        _ if payload.get("is_interrupt").read() == Some(true) => CallEnding::Killed,
        _ => CallEnding::Unknown,
    };
    HookStep::after([action], ending, &first_text(payload, &["error_message"]).unwrap_or_default())
}

fn spell(step: &HookStep, answer: &GuardAnswer) -> Option<Value> {
    match (answer, step) {
        (GuardAnswer::Objection(text), HookStep::Stop) => Some(json!({ "followup_message": text })),
        (GuardAnswer::Objection(text), _) => {
            Some(json!({ "permission": "deny", "agent_message": text, "user_message": text }))
        }
        (GuardAnswer::Advice(text), _) => Some(json!({ "additional_context": text })),
        (GuardAnswer::Notice(_), _) => None,
    }
}
