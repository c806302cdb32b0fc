//! What Pi's tools are asked, and how they answer. Todos and subagents come from extensions.

use serde::Deserialize;

use crate::activity::CallEnding;
use crate::agents::added_tools;
use crate::text::pattern;
use crate::transcripts::guard_text::is_denial;
use crate::transcripts::json::{JsonText, LazyJson};
use crate::transcripts::tool_call::{DelegationCall, TextEdit, ToolAction};

/// The arguments of any tool that is read.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct PiArguments<'a> {
    command: LazyJson<'a>,
    path: LazyJson<'a>,
    content: LazyJson<'a>,
    old_text: LazyJson<'a>,
    new_text: LazyJson<'a>,
    edits: LazyJson<'a>,
    #[serde(alias = "patch", alias = "patchText")]
    input: LazyJson<'a>,
    todos: LazyJson<'a>,
    /// Set if a subagent tool only lists, steers or stops its subagents.
    action: LazyJson<'a>,
    agent: LazyJson<'a>,
    #[serde(alias = "prompt")]
    task: LazyJson<'a>,
    #[serde(alias = "chain")]
    tasks: LazyJson<'a>,
}

/// What a call asks for: nothing, one action, or several delegations.
pub fn actions(tool: &str, input: LazyJson) -> Vec<ToolAction> {
    let arguments: PiArguments = input.read().unwrap_or_default();
    let action = match tool {
        "bash" | "powershell" => {
            arguments.command.text().map(|command| ToolAction::Shell { command: command.into(), folder: None })
        }
        "write" => write(&arguments, vec![TextEdit::of(None, arguments.content.text())]),
        "edit" => write(&arguments, edits(&arguments)),
        "apply_patch" => arguments.input.text().map(|patch| ToolAction::Patch(patch.into())),
        "subagent" | "spawn_pi" => return delegations(&arguments),
        _ => return Vec::from_iter(extension_action(tool, input, &arguments)),
    };
    vec![action.unwrap_or(ToolAction::Unreadable)]
}

fn extension_action(tool: &str, input: LazyJson, arguments: &PiArguments) -> Option<ToolAction> {
    if let Some(count) = arguments.todos.count() {
        return Some(ToolAction::Todos(count));
    }
    match DelegationCall::of(tool, input) {
        Some(delegation) => Some(ToolAction::Delegation(delegation)),
        None => added_tools::action(tool, input),
    }
}

fn write(arguments: &PiArguments, edits: Vec<TextEdit>) -> Option<ToolAction> {
    let given = arguments.path.text()?;
    // Pi drops the `@` with which a prompt names a file.
    let path = given.strip_prefix('@').unwrap_or(&given);
    Some(ToolAction::Write { path: path.into(), edits })
}

/// The list of edits, or in older versions the only one.
fn edits(arguments: &PiArguments) -> Vec<TextEdit> {
    match arguments.edits.read::<Vec<PiArguments>>() {
        Some(list) if !list.is_empty() => list.iter().map(text_edit).collect(),
        _ => vec![text_edit(arguments)],
    }
}

fn text_edit(arguments: &PiArguments) -> TextEdit {
    TextEdit::of(arguments.old_text.text(), arguments.new_text.text())
}

fn delegations(arguments: &PiArguments) -> Vec<ToolAction> {
    if arguments.action.is_present() {
        return Vec::new();
    }
    match arguments.tasks.read::<Vec<PiArguments>>() {
        Some(tasks) if !tasks.is_empty() => tasks.iter().map(delegation).collect(),
        _ => vec![delegation(arguments)],
    }
}

/// A script may start the subagents. Their names and briefs are then not known.
fn delegation(arguments: &PiArguments) -> ToolAction {
    ToolAction::Delegation(DelegationCall {
        agent: arguments.agent.text().map(JsonText::into),
        category: None,
        prompt: arguments.task.text().map(JsonText::into),
    })
}

/// How a command ended whose result is an error, and what it printed. `None` if nothing shows that it ran.
pub fn failed_command(text: &str) -> Option<(CallEnding, &str)> {
    let last_words = pattern!(r"(?m)^Command (?:exited with code (-?[0-9]+)|aborted|timed out after .*)\r?$");
    if let Some(found) = last_words.captures_iter(text).last() {
        let ending = match found.get(1) {
            Some(status) => CallEnding::Exited(status.as_str().parse().unwrap_or(1)),
            None => CallEnding::Killed,
        };
        return Some((ending, &text[..found.get_match().start()]));
    }
    // An extension may cut a run's output down to its counts, and drop the status. A denial is prose.
    let counts = pattern!(r"(?m)^(?:Test Results:)?[^a-zA-Z0-9\n]*[0-9]+ (?:passed|failed)(?:\r?$|,| in | \()");
    if is_denial(text) || !counts.is_match(text) {
        return None;
    }
    if pattern!(r"[1-9][0-9]* failed").is_match(text) {
        return Some((CallEnding::Exited(1), text));
    }
    // The counts show only passes, so they do not explain the error.
    Some((CallEnding::Unknown, ""))
}
