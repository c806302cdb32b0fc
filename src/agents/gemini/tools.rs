//! What Gemini CLI's tools are asked, and how they answer.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::record::GeminiCall;
use super::shell;
use crate::activity::CallEnding;
use crate::agents::added_tools;
use crate::transcripts::json::{JsonText, LazyJson};
use crate::transcripts::tool_call::{DelegationCall, TextEdit, ToolAction};

/// Built-in subagents that older versions offer as tools of their own.
const SUBAGENT_TOOLS: [&str; 2] = ["codebase_investigator", "generalist"];

/// The arguments of any tool that is read.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct GeminiArguments<'a> {
    command: LazyJson<'a>,
    #[serde(alias = "directory")]
    dir_path: LazyJson<'a>,
    #[serde(alias = "absolute_path")]
    file_path: LazyJson<'a>,
    content: LazyJson<'a>,
    old_string: LazyJson<'a>,
    new_string: LazyJson<'a>,
    todos: LazyJson<'a>,
    agent_name: LazyJson<'a>,
    prompt: LazyJson<'a>,
    request: LazyJson<'a>,
    objective: LazyJson<'a>,
}

/// What a call asks for. Returns `None` for a tool that changes nothing.
pub fn action(call: &GeminiCall) -> Option<ToolAction> {
    let arguments: GeminiArguments = call.args.read().unwrap_or_default();
    let action = match &*call.name {
        "run_shell_command" => arguments.command.text().map(|command| ToolAction::Shell {
            command: command.into(),
            folder: arguments.dir_path.text().map(Into::into),
        }),
        "write_file" => write(&arguments, TextEdit::of(None, arguments.content.text())),
        "replace" => {
            // With nothing to replace, the tool creates the file.
            let old = arguments.old_string.text().filter(|old| !old.is_empty());
            write(&arguments, TextEdit::of(old, arguments.new_string.text()))
        }
        "write_todos" => return arguments.todos.count().map(ToolAction::Todos),
        "invoke_agent" | "delegate_to_agent" => Some(delegation(arguments.agent_name.text(), &arguments)),
        tool if call.agent_id.is_some() || SUBAGENT_TOOLS.contains(&tool) => {
            Some(delegation(Some(call.name.clone()), &arguments))
        }
        tool => return added_tools::action(tool, call.args),
    };
    Some(action.unwrap_or(ToolAction::Unreadable))
}

fn write(arguments: &GeminiArguments, edit: TextEdit) -> Option<ToolAction> {
    ToolAction::write(arguments.file_path.text(), vec![edit])
}

fn delegation(agent: Option<JsonText>, arguments: &GeminiArguments) -> ToolAction {
    let prompt = [arguments.prompt, arguments.request, arguments.objective].into_iter().find_map(LazyJson::text);
    ToolAction::Delegation(DelegationCall {
        agent: agent.map(Into::into),
        category: None,
        prompt: prompt.map(Into::into),
    })
}

/// The file or folder that a call names.
pub fn named_path(call: &GeminiCall) -> Option<String> {
    let arguments: GeminiArguments = call.args.read()?;
    arguments.file_path.text().or(arguments.dir_path.text()).map(Into::into)
}

/// The full path of the written file, and whatever follows it, if a result gives one.
pub fn reported_path(result: &str) -> Option<&str> {
    let (_, rest) = result.lines().next()?.strip_prefix("Successfully ")?.split_once("file: ")?;
    Some(rest)
}

/// How a call with a final status ended, and for a command what it printed.
pub fn ending<'t>(action: &ToolAction, status: &str, result: &'t str) -> (CallEnding, &'t str) {
    let was_stopped = status == "cancelled" && !result.contains("User denied");
    match action {
        ToolAction::Shell { .. } => match shell::ending(result) {
            Some(ended) => ended,
            // It went to the background, or a model summarised its output.
            None if status == "success" => (CallEnding::Unknown, ""),
            None if was_stopped => (CallEnding::Killed, ""),
            None => (CallEnding::Blocked, ""),
        },
        ToolAction::McpShell { .. } => (CallEnding::Unknown, result),
        ToolAction::Delegation(_) if was_stopped => (CallEnding::Exited(0), ""),
        _ if status == "success" => (CallEnding::Exited(0), ""),
        _ => (CallEnding::Blocked, ""),
    }
}

/// The user's answers in the result of `ask_user`.
pub fn answers(result: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct GeminiAnswers {
        answers: BTreeMap<String, String>,
    }
    let given: GeminiAnswers = serde_json::from_str(result).ok()?;
    Some(Vec::from_iter(given.answers.into_values()).join("\n"))
}
