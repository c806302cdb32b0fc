//! What Gemini CLI tells its hooks, and how they answer.

use serde::Deserialize;
use serde_json::{Value, json};

use super::record::GeminiCall;
use super::tools;
use crate::agents::RecordFields;
use crate::agents::hook_call::{GuardAnswer, HookCall, HookContract, HookStep, TranscriptQuality};
use crate::transcripts::json::LazyJson;

const CONTRACT: HookContract = HookContract {
    main_agent: "gemini",
    spell,
    takes_advice_before_call: false,
    shows_subagents: true,
    transcript: TranscriptQuality::Current,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct GeminiToolResponse<'a> {
    llm_content: LazyJson<'a>,
    error: LazyJson<'a>,
}

pub fn read(payload: &RecordFields) -> Option<HookCall> {
    let name = payload.get("tool_name").text().unwrap_or_default();
    let call = GeminiCall { name, args: payload.get("tool_input"), ..GeminiCall::default() };
    let step = match &*payload.get("hook_event_name").text()? {
        "BeforeAgent" => HookStep::Prompt(payload.get("prompt").joined_text().into()),
        "BeforeTool" => HookStep::before(tools::action(&call)),
        "AfterTool" => after(&call, &payload.get("tool_response").read().unwrap_or_default()),
        "AfterAgent" => HookStep::Stop,
        _ => return None,
    };
    Some(HookCall::new(payload, &CONTRACT, step))
}

fn after(call: &GeminiCall, response: &GeminiToolResponse) -> HookStep {
    let result = response.llm_content.joined_text();
    let status = if response.error.is_present() { "error" } else { "success" };
    match (&*call.name, status) {
        ("ask_user", "success") => tools::answers(&result).map_or(HookStep::Nothing, HookStep::Prompt),
        ("tracker_create_task", "success") => HookStep::TodosAdded(1),
        _ => {
            let Some(action) = tools::action(call) else { return HookStep::Nothing };
            let (ending, output) = tools::ending(&action, status, &result);
            HookStep::after([action], ending, output)
        }
    }
}

fn spell(step: &HookStep, answer: &GuardAnswer) -> Option<Value> {
    Some(match (answer, step) {
        (GuardAnswer::Objection(text), HookStep::Stop) => json!({ "decision": "block", "reason": text }),
        (GuardAnswer::Objection(text), _) => json!({ "decision": "deny", "reason": text }),
        (GuardAnswer::Advice(text), _) => {
            json!({ "hookSpecificOutput": { "hookEventName": "AfterTool", "additionalContext": text } })
        }
        (GuardAnswer::Notice(text), _) => json!({ "systemMessage": text }),
    })
}
