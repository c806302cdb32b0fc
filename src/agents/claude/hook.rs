//! What Claude Code tells its hooks.

use super::record::ToolUseResult;
use super::speech;
use super::tools::{self, ClaudeRequest, FollowUp};
use crate::activity::CallEnding;
use crate::agents::RecordFields;
use crate::agents::hook_call::{
    GuardAnswer, HookCall, HookContract, HookStep, TranscriptQuality, first_text, spell_nested,
};
use crate::transcripts::tool_call::ToolAction;

const CONTRACT: HookContract = HookContract {
    main_agent: "claude",
    spell: spell_nested,
    takes_advice_before_call: true,
    shows_subagents: true,
    transcript: TranscriptQuality::Lagging,
};

/// The answer to a failed call must name that event.
const CONTRACT_AFTER_FAILURE: HookContract = HookContract { spell: spell_after_failure, ..CONTRACT };

const FAILURE_EVENT: &str = "PostToolUseFailure";

pub fn read(payload: &RecordFields) -> Option<HookCall> {
    let event = payload.get("hook_event_name").text()?;
    let tool = payload.get("tool_name").text().unwrap_or_default();
    let step = match (&*event, tools::request(&tool, payload.get("tool_input"))) {
        ("PreToolUse", Some(ClaudeRequest::Act(action))) => HookStep::before([action]),
        ("PostToolUse", Some(ClaudeRequest::Act(action))) => after_success(action, payload),
        ("PostToolUse", Some(ClaudeRequest::Follow(follow_up))) => after_follow_up(&follow_up, payload),
        (FAILURE_EVENT, Some(ClaudeRequest::Act(action))) => after_failure(action, payload),
        // The work goes on, and another stop will follow.
        ("Stop", _) if payload.get("background_tasks").count().is_some_and(|count| count > 0) => HookStep::Nothing,
        (event, _) => match HookStep::between_calls(event, payload) {
            HookStep::Prompt(text) => speech::typed(&text).map_or(HookStep::Nothing, HookStep::Prompt),
            step => step,
        },
    };
    let contract = if &*event == FAILURE_EVENT { &CONTRACT_AFTER_FAILURE } else { &CONTRACT };
    Some(HookCall::new(payload, contract, step))
}

fn after_success(action: ToolAction, payload: &RecordFields) -> HookStep {
    let response = payload.get("tool_response");
    if !matches!(action, ToolAction::Shell { .. } | ToolAction::PowerShell(_)) {
        return HookStep::after([action], CallEnding::Exited(0), &response.joined_text());
    }
    let detail = ToolUseResult::of(response);
    if detail.background_task_id.is_present() || detail.task_id.is_present() {
        return HookStep::after([action], CallEnding::Unknown, "");
    }
    let mut output = format!("{}\n{}", detail.stdout.joined_text(), detail.stderr.joined_text());
    if detail.persisted_output_path.is_present() {
        // Only the start of the output is here, and that is not a run's verdict.
        output.clear();
    }
    let (ending, output) = tools::shell_ending(&output, false, &detail);
    HookStep::after([action], ending, output)
}

fn after_failure(action: ToolAction, payload: &RecordFields) -> HookStep {
    let error = first_text(payload, &["error"]).unwrap_or_default();
    let (ending, output) = match tools::shell_ending(&error, true, &ToolUseResult::default()) {
        _ if action.command().is_none() => (CallEnding::Blocked, ""),
        _ if payload.get("is_interrupt").read() == Some(true) => (CallEnding::Killed, ""),
        // This hook does not fire for a call that was denied, so the command did run.
        (CallEnding::Blocked, _) => (CallEnding::Unknown, error.as_str()),
        ended => ended,
    };
    HookStep::after([action], ending, output)
}

fn after_follow_up(follow_up: &FollowUp, payload: &RecordFields) -> HookStep {
    match follow_up {
        FollowUp::AddTodo => HookStep::TodosAdded(1),
        FollowUp::DropTodo => HookStep::TodosAdded(-1),
        FollowUp::Question => HookStep::Prompt(ToolUseResult::of(payload.get("tool_response")).joined_answers()),
        FollowUp::Poll(_) | FollowUp::Peek(_) | FollowUp::ReadLog(_) | FollowUp::Stop(_) => HookStep::Nothing,
    }
}

fn spell_after_failure(step: &HookStep, answer: &GuardAnswer) -> Option<serde_json::Value> {
    let mut reply = spell_nested(step, answer)?;
    if let Some(event) = reply.pointer_mut("/hookSpecificOutput/hookEventName") {
        *event = FAILURE_EVENT.into();
    }
    Some(reply)
}
