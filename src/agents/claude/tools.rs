//! What Claude Code's tools are asked, and how they answer.

use std::borrow::Cow;

use serde::Deserialize;

use super::record::ToolUseResult;
use crate::activity::{CallEnding, is_named_like_a_log};
use crate::agents::added_tools;
use crate::model::path::last_written_name;
use crate::text::pattern;
use crate::transcripts::json::{JsonText, LazyJson};
use crate::transcripts::tool_call::{DelegationCall, TextEdit, ToolAction};

/// The tools that write a file or run a command.
const ACTING_TOOLS: [&str; 6] = ["Bash", "PowerShell", "Write", "Edit", "MultiEdit", "NotebookEdit"];
/// The tools that only look around, and those whose `command` is a prompt.
const HARMLESS_TOOLS: [&str; 5] = ["Read", "Grep", "Glob", "SlashCommand", "Skill"];

pub enum ClaudeRequest {
    Act(ToolAction),
    /// Something that matters only for its result.
    Follow(FollowUp),
}

pub enum FollowUp {
    /// Asks how a background task is doing.
    Poll(String),
    /// Reads a background task's output file.
    Peek(String),
    /// Reads a file that may be the log of a run.
    ReadLog(String),
    Stop(String),
    AddTodo,
    DropTodo,
    Question,
}

/// The arguments of any tool that is read.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ClaudeArguments<'a> {
    command: Option<JsonText<'a>>,
    #[serde(alias = "notebook_path")]
    file_path: Option<JsonText<'a>>,
    #[serde(alias = "new_source")]
    content: Option<JsonText<'a>>,
    old_string: Option<JsonText<'a>>,
    new_string: Option<JsonText<'a>>,
    edits: Vec<ClaudeArguments<'a>>,
    todos: LazyJson<'a>,
    #[serde(alias = "bash_id", alias = "shell_id")]
    task_id: Option<JsonText<'a>>,
    status: LazyJson<'a>,
}

/// What a call asks for. Returns `None` for a tool that changes nothing.
pub fn request(tool: &str, input: LazyJson) -> Option<ClaudeRequest> {
    if let Some(follow_up) = follow_up(tool, input) {
        return Some(ClaudeRequest::Follow(follow_up));
    }
    match action(tool, input) {
        None if ACTING_TOOLS.contains(&tool) => Some(ClaudeRequest::Act(ToolAction::Unreadable)),
        action => action.map(ClaudeRequest::Act),
    }
}

/// What a call of `Read` may tell of an earlier command.
fn reading(input: LazyJson) -> Option<FollowUp> {
    if let Some(task) = output_file_task(input.source()) {
        return Some(FollowUp::Peek(task.into()));
    }
    let path = input.read::<ClaudeArguments>()?.file_path?;
    if is_named_like_a_log(&path) { Some(FollowUp::ReadLog(path.into())) } else { None }
}

fn follow_up(tool: &str, input: LazyJson) -> Option<FollowUp> {
    match tool {
        "TaskCreate" => Some(FollowUp::AddTodo),
        "TaskUpdate" if &*input.read::<ClaudeArguments>()?.status.text()? == "deleted" => Some(FollowUp::DropTodo),
        "TaskOutput" | "BashOutput" => Some(FollowUp::Poll(input.read::<ClaudeArguments>()?.task_id?.into())),
        "TaskStop" | "KillShell" | "KillBash" => Some(FollowUp::Stop(input.read::<ClaudeArguments>()?.task_id?.into())),
        "Read" => reading(input),
        "AskUserQuestion" => Some(FollowUp::Question),
        _ => None,
    }
}

fn action(tool: &str, input: LazyJson) -> Option<ToolAction> {
    match tool {
        "PowerShell" => Some(ToolAction::PowerShell(input.read::<ClaudeArguments>()?.command?.into())),
        "Bash" | "Monitor" => {
            Some(ToolAction::Shell { command: input.read::<ClaudeArguments>()?.command?.into(), folder: None })
        }
        "Write" => {
            let arguments: ClaudeArguments = input.read()?;
            ToolAction::write(arguments.file_path, vec![TextEdit::of(None, arguments.content)])
        }
        "Edit" => {
            let mut arguments: ClaudeArguments = input.read()?;
            ToolAction::write(arguments.file_path.take(), vec![text_edit(arguments)])
        }
        "MultiEdit" => {
            let arguments: ClaudeArguments = input.read()?;
            ToolAction::write(arguments.file_path, arguments.edits.into_iter().map(text_edit).collect())
        }
        "NotebookEdit" => ToolAction::write(input.read::<ClaudeArguments>()?.file_path, vec![TextEdit::default()]),
        "TodoWrite" => Some(ToolAction::Todos(input.read::<ClaudeArguments>()?.todos.count()?)),
        _ => match DelegationCall::of(tool, input) {
            Some(delegation) => Some(ToolAction::Delegation(delegation.or_to("general-purpose"))),
            None if HARMLESS_TOOLS.contains(&tool) => None,
            None => added_tools::action(tool, input),
        },
    }
}

fn text_edit(arguments: ClaudeArguments) -> TextEdit {
    TextEdit::of(arguments.old_string, arguments.new_string)
}

/// The background task whose output file, `<id>.output`, a text names.
pub fn output_file_task(text: &str) -> Option<&str> {
    Some(last_written_name(text.split_once(".output")?.0))
}

/// A file's text, without the line numbers that `Read` adds.
pub fn without_line_numbers(shown: &str) -> Cow<'_, str> {
    pattern!(r"(?m)^ *[0-9]+[→\t]").replace_all(shown, "")
}

/// How a command ended, and what it printed.
pub fn shell_ending<'a>(text: &'a str, is_error: bool, detail: &ToolUseResult) -> (CallEnding, &'a str) {
    if !is_error {
        let ending = match detail.interrupted {
            Some(true) => CallEnding::Killed,
            // The status was not 0, and is not given.
            _ if detail.return_code_interpretation.is_present() => CallEnding::Unknown,
            _ => CallEnding::Exited(0),
        };
        return (ending, text);
    }
    let text = text.strip_prefix("Error: ").unwrap_or(text);
    let (first, output) = text.split_once('\n').unwrap_or((text, ""));
    match first.strip_prefix("Exit code ").and_then(|status| status.trim().parse().ok()) {
        Some(_) if is_killed(output) => (CallEnding::Killed, output),
        Some(status) => (CallEnding::Exited(status), output),
        None if is_killed(text) => (CallEnding::Killed, output),
        None => (CallEnding::Blocked, ""),
    }
}

fn is_killed(text: &str) -> bool {
    text.starts_with("Command timed out") || text.starts_with("[Request interrupted")
}

/// The word after `marker`, as in `agentId: a1b2c3`.
pub fn word_after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    let (_, rest) = text.rsplit_once(marker)?;
    rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next().filter(|word| !word.is_empty())
}
