//! What Pi's extension tells the guard.

use super::{setup, tools};
use crate::activity::CallEnding;
use crate::agents::RecordFields;
use crate::agents::hook_call::{HookCall, HookContract, HookStep};
use crate::agents::script_hook::{self, ScriptResponse};
use crate::transcripts::tool_call::ToolAction;

/// A subagent is another process, with a session of its own.
const CONTRACT: HookContract = script_hook::contract("pi", false);

pub fn read(payload: &RecordFields) -> Option<HookCall> {
    let step = script_hook::step(payload, setup::SETUP.key, tools::actions, after)?;
    Some(HookCall::new(payload, &CONTRACT, step))
}

fn after(actions: Vec<ToolAction>, response: &ScriptResponse) -> HookStep {
    let text = response.output.joined_text();
    let (ending, output) = if response.is_error != Some(true) {
        (CallEnding::Exited(response.exit.unwrap_or(0)), &*text)
    } else if actions.iter().any(|action| action.command().is_some()) {
        // A call that was denied has no result, so this command did run.
        tools::failed_command(&text).unwrap_or((response.exit.map_or(CallEnding::Unknown, CallEnding::Exited), &text))
    } else {
        (CallEnding::Blocked, "")
    };
    HookStep::after(actions, ending, output)
}
