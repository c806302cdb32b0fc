//! What Copilot CLI tells its hooks, and how they answer.
//!
//! Its own hooks get a payload in camel case, which does not name its event. It also runs the hooks of another agent's
//! settings. Those get snake case, and that agent's names for the tools.

use serde::Deserialize;
use serde_json::{Value, json};

use super::tools::{self, CopilotFollowUp, CopilotRequest};
use super::{shells, todos};
use crate::activity::CallEnding;
use crate::agents::RecordFields;
use crate::agents::hook_call::{
    GuardAnswer, HookCall, HookContract, HookStep, TranscriptQuality, first_text, unquoted,
};
use crate::agents::late_transcript::LateTranscript;
use crate::transcripts::json::{JsonText, LazyJson};
use crate::transcripts::log_builder::UNNAMED;
use crate::transcripts::tool_call::ToolAction;

const CONTRACT: HookContract = HookContract {
    main_agent: "copilot",
    spell,
    takes_advice_before_call: true,
    // Older versions do not say whose subagent makes a call.
    shows_subagents: false,
    transcript: TranscriptQuality::Current,
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct CopilotToolResult<'a> {
    #[serde(alias = "resultType")]
    result_type: JsonText<'a>,
    #[serde(alias = "textResultForLlm")]
    text_result_for_llm: LazyJson<'a>,
}

pub fn read(payload: &RecordFields) -> Option<HookCall> {
    let is_own_format = payload.has_value("sessionId") && !payload.has_value("hook_event_name");
    let is_borrowed_format = payload.has_value("timestamp")
        && (payload.has_value("stop_reason") || !payload.has_key("transcript_path"))
        && !payload.has_value("tool_use_id")
        && payload.has_value("session_id");
    if !is_own_format && !is_borrowed_format {
        return None;
    }
    let subagent = first_text(payload, &["agentId", "agent_id"]);
    let step = match first_text(payload, &["toolName", "tool_name"]) {
        Some(tool) => tool_step(&tool, payload),
        // A subagent's prompt is its brief.
        None if payload.has_value("prompt") && subagent.is_none() => {
            HookStep::Prompt(payload.get("prompt").joined_text().into())
        }
        // The event of a subagent's stop names the agent. It follows the usual one, which is enough.
        None if first_text(payload, &["agentName", "agent_name"]).is_some() => HookStep::Nothing,
        None if is_own_format && payload.has_value("stopReason") => HookStep::Stop,
        None => HookStep::between_calls(&payload.get("hook_event_name").joined_text(), payload),
    };
    let mut call = HookCall::new(payload, &CONTRACT, step);
    call.late_transcript = late_transcript(payload);
    if let Some(parent) = first_text(payload, &["parentAgentId", "parent_agent_id"]) {
        call.session = parent.into();
        call.thread = subagent.map(Into::into);
        call.agent = first_text(payload, &["agentType", "agent_type"]).as_deref().unwrap_or(UNNAMED).into();
    }
    Some(call)
}

/// Copilot CLI saves its records in batches. It makes one for the start of each hook, with the payload's time.
fn late_transcript(payload: &RecordFields) -> Option<LateTranscript> {
    let path = first_text(payload, &["transcriptPath", "transcript_path"])?;
    Some(LateTranscript { path: path.into(), complete_at: payload.get("timestamp").time()? })
}

fn tool_step(tool: &str, payload: &RecordFields) -> HookStep {
    let input = unquoted(either(payload, "toolArgs", "tool_input"));
    let input: LazyJson = serde_json::from_str(&input).unwrap_or_default();
    let request = tools::request(own_name(tool, input), input);
    let result = either(payload, "toolResult", "tool_result");
    if !result.is_present() && !payload.has_value("error") {
        return match request {
            CopilotRequest::Act(action) => HookStep::before([action]),
            CopilotRequest::Follow(_) => HookStep::Nothing,
        };
    }
    let result: CopilotToolResult = result.read().unwrap_or_default();
    let has_succeeded = &*result.result_type == "success";
    let text = first_text(payload, &["error"]).unwrap_or_else(|| result.text_result_for_llm.joined_text().into());
    match request {
        CopilotRequest::Act(action @ ToolAction::Shell { .. }) if &*result.result_type != "denied" => {
            let (ending, output) = shells::stated_ending(&text);
            HookStep::after([action], ending, output)
        }
        CopilotRequest::Act(action) if has_succeeded => HookStep::after([action], CallEnding::Exited(0), &text),
        CopilotRequest::Act(action) => HookStep::after([action], CallEnding::Blocked, &text),
        CopilotRequest::Follow(CopilotFollowUp::Query(query)) => {
            todos::rows_added(&query, &text).map_or(HookStep::Nothing, HookStep::TodosAdded)
        }
        CopilotRequest::Follow(CopilotFollowUp::Question) => {
            HookStep::Prompt(tools::answer(&text).unwrap_or_default().into())
        }
        CopilotRequest::Follow(_) => HookStep::Nothing,
    }
}

fn either<'a>(payload: &RecordFields<'a>, key: &str, other_key: &str) -> LazyJson<'a> {
    if payload.has_value(key) { payload.get(key) } else { payload.get(other_key) }
}

/// The tool's name in Copilot CLI. A payload in snake case changes only the name, and keeps the arguments.
fn own_name<'t>(tool: &'t str, input: LazyJson) -> &'t str {
    match tool {
        "Bash" => "bash",
        "Write" => "create",
        "Edit" if RecordFields::parse(input.source()).is_some_and(|fields| fields.has_value("path")) => "edit",
        "Edit" => "apply_patch",
        "TodoWrite" => "update_todo",
        "AskUserQuestion" => "ask_user",
        _ => tool,
    }
}

fn spell(step: &HookStep, answer: &GuardAnswer) -> Option<Value> {
    match (answer, step) {
        (GuardAnswer::Objection(text), HookStep::Stop) => Some(json!({ "decision": "block", "reason": text })),
        (GuardAnswer::Objection(text), _) => {
            Some(json!({ "permissionDecision": "deny", "permissionDecisionReason": text }))
        }
        (GuardAnswer::Advice(text), _) => Some(json!({ "additionalContext": text })),
        (GuardAnswer::Notice(_), _) => None,
    }
}
