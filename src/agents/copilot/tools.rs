//! What Copilot CLI's tools are asked.

use serde::Deserialize;

use super::todos;
use crate::agents::added_tools;
use crate::transcripts::json::LazyJson;
use crate::transcripts::tool_call::{DelegationCall, TextEdit, ToolAction};

pub enum CopilotRequest {
    Act(ToolAction),
    /// Something that matters only for its result.
    Follow(CopilotFollowUp),
}

pub enum CopilotFollowUp {
    /// Reads the output of the shell with this id.
    Poll(String),
    Stop(String),
    /// Runs this query on the session's database, which holds the todos.
    Query(String),
    Question,
    /// Any other tool. Its result may name files that it changed.
    Other,
}

/// The arguments of any tool that is read.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct CopilotArguments<'a> {
    command: LazyJson<'a>,
    path: LazyJson<'a>,
    file_text: LazyJson<'a>,
    old_str: LazyJson<'a>,
    new_str: LazyJson<'a>,
    /// A patch, or the keys that are sent to a running command.
    #[serde(alias = "patch")]
    input: LazyJson<'a>,
    #[serde(rename = "shellId", alias = "sessionId")]
    shell: LazyJson<'a>,
    query: LazyJson<'a>,
    todos: LazyJson<'a>,
}

pub fn request(tool: &str, input: LazyJson) -> CopilotRequest {
    let arguments: CopilotArguments = input.read().unwrap_or_default();
    let follow_up = match tool {
        // What is typed into a running shell may be a whole command, whose end is not shown.
        "write_bash" | "write_powershell" if text(arguments.input).trim().contains(' ') => {
            return CopilotRequest::Act(ToolAction::Unreadable);
        }
        "read_bash" | "read_powershell" | "write_bash" | "write_powershell" => {
            CopilotFollowUp::Poll(text(arguments.shell))
        }
        "stop_bash" | "stop_powershell" => CopilotFollowUp::Stop(text(arguments.shell)),
        "sql" => CopilotFollowUp::Query(text(arguments.query)),
        "ask_user" => CopilotFollowUp::Question,
        _ => match action(tool, input, &arguments) {
            Some(action) => return CopilotRequest::Act(action),
            None => CopilotFollowUp::Other,
        },
    };
    CopilotRequest::Follow(follow_up)
}

fn action(tool: &str, input: LazyJson, arguments: &CopilotArguments) -> Option<ToolAction> {
    let action = match tool {
        "bash" | "powershell" | "local_shell" => {
            arguments.command.text().map(|command| ToolAction::Shell { command: command.into(), folder: None })
        }
        "create" => write(arguments, TextEdit::of(None, arguments.file_text.text())),
        "edit" | "str_replace" => write(arguments, TextEdit::of(arguments.old_str.text(), arguments.new_str.text())),
        "insert" => write(arguments, TextEdit::of(Some(Default::default()), arguments.new_str.text())),
        // This older tool takes the name of one of the three above as its command.
        "str_replace_editor" => match &*text(arguments.command) {
            "view" => return None,
            command @ ("create" | "str_replace" | "insert") => action(command, input, arguments),
            _ => None,
        },
        "apply_patch" => input.text().or(arguments.input.text()).map(|patch| ToolAction::Patch(patch.into())),
        "update_todo" => Some(ToolAction::Todos(todos::checkboxes(&text(arguments.todos)))),
        _ => {
            return DelegationCall::of(tool, input)
                .map(ToolAction::Delegation)
                .or_else(|| added_tools::action(tool, input));
        }
    };
    Some(action.unwrap_or(ToolAction::Unreadable))
}

fn write(arguments: &CopilotArguments, edit: TextEdit) -> Option<ToolAction> {
    ToolAction::write(arguments.path.text(), vec![edit])
}

fn text(argument: LazyJson) -> String {
    argument.text().unwrap_or_default().into()
}

/// What a person answered to a question. When nobody is there, Copilot CLI answers in their place.
pub fn answer(result: &str) -> Option<&str> {
    let answer = result.strip_prefix("User responded: ").or(result.strip_prefix("User selected: "))?;
    if answer.starts_with("The user is not available") { None } else { Some(answer) }
}
