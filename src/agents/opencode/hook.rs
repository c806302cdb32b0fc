//! What OpenCode's plugin tells the guard.

use super::{setup, tools};
use crate::activity::CallEnding;
use crate::agents::RecordFields;
use crate::agents::hook_call::{HookCall, HookContract, HookStep};
use crate::agents::script_hook::{self, ScriptResponse};
use crate::transcripts::json::LazyJson;
use crate::transcripts::tool_call::ToolAction;

const CONTRACT: HookContract = script_hook::contract("build", true);

pub fn read(payload: &RecordFields) -> Option<HookCall> {
    let mut step = script_hook::step(payload, setup::SETUP.key, actions, after)?;
    if &*payload.get("tool_name").joined_text() == "question"
        && let Some(response) = payload.get("tool_response").read::<ScriptResponse>()
    {
        step = HookStep::Prompt(answers(&response.output.joined_text()));
    }
    // Version 1, which always has a todo tool, calls a file's path `filePath`.
    let arguments = RecordFields::parse(payload.get("tool_input").source());
    let may_lack_todo_tool = !arguments.is_some_and(|arguments| arguments.has_value("filePath"));
    Some(HookCall { may_lack_todo_tool, ..HookCall::new(payload, &CONTRACT, step) })
}

fn actions(tool: &str, input: LazyJson) -> Vec<ToolAction> {
    match tools::action(tool, input) {
        Some(action) => vec![action],
        None if tools::may_write_or_run(tool, input) => vec![ToolAction::Unreadable],
        None => Vec::new(),
    }
}

fn after(actions: Vec<ToolAction>, response: &ScriptResponse) -> HookStep {
    let is_command = actions.iter().any(|action| action.command().is_some());
    let ending = match response.exit {
        Some(status) => CallEnding::Exited(status),
        None if is_command => CallEnding::Unknown,
        None if response.is_error == Some(true) => CallEnding::Blocked,
        None => CallEnding::Exited(0),
    };
    HookStep::after(actions, ending, &response.output.joined_text())
}

/// The answers in the result of `question`, which gives each as `"question"="answer"`.
fn answers(result: &str) -> String {
    let answers = result.split("\"=\"").skip(1).filter_map(|rest| rest.split('"').next());
    answers.collect::<Vec<_>>().join("\n")
}
