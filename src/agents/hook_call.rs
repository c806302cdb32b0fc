//! What an agent's hook tells the guard, and what the guard can answer.

use std::path::PathBuf;

use arcstr::ArcStr;
use serde_json::{Value, json};

use super::RecordFields;
use super::late_transcript::LateTranscript;
use crate::activity::CallEnding;
use crate::transcripts::json::LazyJson;
use crate::transcripts::log_builder::UNNAMED;
use crate::transcripts::tool_call::ToolAction;

/// One call of the guard by an agent.
pub struct HookCall {
    pub session: ArcStr,
    /// The working folder.
    pub folder: Option<String>,
    pub transcript: Option<PathBuf>,
    /// The subagent that acts, if the payload names one.
    pub thread: Option<ArcStr>,
    /// The name of the agent that acts, as the gates know it.
    pub agent: ArcStr,
    /// The id of the tool call. Some agents give none.
    pub id: Option<ArcStr>,
    /// The agent may have been given no tool with which to make todos.
    pub may_lack_todo_tool: bool,
    pub step: HookStep,
    /// The transcript that an audit must wait for.
    pub late_transcript: Option<LateTranscript>,
    pub contract: &'static HookContract,
}

pub enum HookStep {
    /// What a person typed, or chose in answer to a question.
    Prompt(String),
    BeforeCall(Vec<ToolAction>),
    AfterCall(Vec<ToolAction>, EndOfCall),
    /// The todo list grew or shrank by this many.
    TodosAdded(isize),
    /// The agent, or the subagent that acts, is about to stop.
    Stop,
    /// It is of no concern to the guard.
    Nothing,
}

pub struct EndOfCall {
    pub ending: CallEnding,
    pub output: String,
}

/// What the guard has to say. To allow a call, it says nothing.
pub enum GuardAnswer {
    /// Denies the call, or sends the agent back from its stop.
    Objection(String),
    /// Goes to the model, and holds nothing up.
    Advice(String),
    /// Goes to the user.
    Notice(String),
}

/// What differs between the agents' hooks, beside their payloads.
pub struct HookContract {
    /// The name of the main agent, unless the payload gives one.
    pub main_agent: &'static str,
    /// Puts an answer in the agent's own format. Returns `None` if the agent has no way to take it.
    pub spell: fn(&HookStep, &GuardAnswer) -> Option<Value>,
    /// If not, advice waits until the call has ended.
    pub takes_advice_before_call: bool,
    /// A subagent's calls reach the guard under the id of its session.
    pub shows_subagents: bool,
    pub transcript: TranscriptQuality,
}

/// How well the agent's own transcript serves an audit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TranscriptQuality {
    Current,
    /// Its last calls may be missing when the agent stops.
    Lagging,
    /// It holds no results, so what the guard saw stands in for it.
    Unusable,
}

impl HookCall {
    /// A call with the fields that most agents' payloads share.
    pub(super) fn new(payload: &RecordFields, contract: &'static HookContract, step: HookStep) -> Self {
        let thread = first_text(payload, &["agent_id"]);
        let unnamed = if thread.is_some() { UNNAMED } else { contract.main_agent };
        Self {
            session: first_text(payload, &["conversation_id", "session_id", "sessionId"]).unwrap_or_default().into(),
            folder: first_text(payload, &["cwd"]),
            transcript: first_text(payload, &["transcript_path"]).map(Into::into),
            thread: thread.map(Into::into),
            agent: first_text(payload, &["agent_type"]).as_deref().unwrap_or(unnamed).into(),
            id: first_text(payload, &["tool_use_id"]).map(Into::into),
            may_lack_todo_tool: true,
            step,
            late_transcript: None,
            contract,
        }
    }
}

impl HookStep {
    pub(super) fn before(actions: impl IntoIterator<Item = ToolAction>) -> Self {
        let actions = Vec::from_iter(actions);
        if actions.is_empty() { Self::Nothing } else { Self::BeforeCall(actions) }
    }

    pub(super) fn after(actions: impl IntoIterator<Item = ToolAction>, ending: CallEnding, output: &str) -> Self {
        let actions = Vec::from_iter(actions);
        if actions.is_empty() {
            return Self::Nothing;
        }
        Self::AfterCall(actions, EndOfCall { ending, output: output.into() })
    }

    /// The step of an event that is no tool's, by the names that most agents give them.
    pub(super) fn between_calls(event: &str, payload: &RecordFields) -> Self {
        let is_subagent = payload.has_value("agent_id");
        match event {
            // A subagent's prompt is its brief.
            "UserPromptSubmit" if !is_subagent => Self::Prompt(payload.get("prompt").joined_text().into()),
            "SubagentStop" if is_subagent => Self::Stop,
            "Stop" => Self::Stop,
            _ => Self::Nothing,
        }
    }
}

/// The first of these fields that holds any text.
pub(super) fn first_text(fields: &RecordFields, keys: &[&str]) -> Option<String> {
    keys.iter().filter_map(|key| fields.get(key).text()).find(|text| !text.is_empty()).map(Into::into)
}

/// A value that may have been put in a string, as JSON.
pub(super) fn unquoted(value: LazyJson) -> String {
    match value.text() {
        Some(text) if text.trim_start().starts_with('{') => text.into(),
        _ => value.source().into(),
    }
}

/// An answer in the format that Claude Code began, and that others have taken up.
pub(super) fn spell_nested(step: &HookStep, answer: &GuardAnswer) -> Option<Value> {
    let details = match (answer, step) {
        (GuardAnswer::Notice(text), _) => return Some(json!({ "systemMessage": text })),
        (GuardAnswer::Objection(text), HookStep::Stop) => return Some(json!({ "decision": "block", "reason": text })),
        (GuardAnswer::Objection(text), _) => {
            json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": text })
        }
        (GuardAnswer::Advice(text), HookStep::BeforeCall(_)) => {
            json!({ "hookEventName": "PreToolUse", "additionalContext": text })
        }
        (GuardAnswer::Advice(text), _) => json!({ "hookEventName": "PostToolUse", "additionalContext": text }),
    };
    Some(json!({ "hookSpecificOutput": details }))
}
