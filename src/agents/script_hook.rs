//! What `ask_guard.js` tells the guard, for the agents that run a script of ours in place of a command.

use serde::Deserialize;

use super::RecordFields;
use super::hook_call::{HookContract, HookStep, TranscriptQuality, spell_nested};
use crate::transcripts::json::LazyJson;
use crate::transcripts::tool_call::ToolAction;

/// The script holds advice back until the model can read it.
pub(super) const fn contract(main_agent: &'static str, shows_subagents: bool) -> HookContract {
    HookContract {
        main_agent,
        spell: spell_nested,
        takes_advice_before_call: true,
        shows_subagents,
        transcript: TranscriptQuality::Current,
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct ScriptResponse<'a> {
    pub output: LazyJson<'a>,
    pub exit: Option<i32>,
    pub is_error: Option<bool>,
}

/// The step of a payload, if the script of the agent `key` sent it.
/// `actions` reads a tool's name and arguments, and `after` makes the step of a call that has ended.
pub(super) fn step(
    payload: &RecordFields,
    key: &str,
    actions: fn(&str, LazyJson) -> Vec<ToolAction>,
    after: fn(Vec<ToolAction>, &ScriptResponse) -> HookStep,
) -> Option<HookStep> {
    if &*payload.get("agent").text()? != key {
        return None;
    }
    let actions = actions(&payload.get("tool_name").joined_text(), payload.get("tool_input"));
    Some(match &*payload.get("hook_event_name").joined_text() {
        "PreToolUse" => HookStep::before(actions),
        "PostToolUse" => after(actions, &payload.get("tool_response").read().unwrap_or_default()),
        event => HookStep::between_calls(event, payload),
    })
}
