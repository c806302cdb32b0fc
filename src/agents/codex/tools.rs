//! What Codex's tools are asked, and how they answer.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;

use super::record::CodexPayload;
use crate::activity::{CallEnding, patch};
use crate::agents::added_tools;
use crate::model::path::last_written_name;
use crate::text::pattern;
use crate::transcripts::guard_text::is_denial;
use crate::transcripts::json::{JsonText, LazyJson, TextOrList};
use crate::transcripts::mcp;
use crate::transcripts::tool_call::{DelegationCall, ToolAction};

pub enum CodexRequest {
    Act(ToolAction),
    /// Carries on with a command that is still running.
    Resume {
        process: String,
        /// It types something that may be a command of its own.
        is_typing: bool,
    },
    Question,
    /// JavaScript that calls the other tools.
    Script(String),
    /// Waits for more output of the script with this cell id.
    Wait(String),
    /// A command or a patch whose arguments are not known.
    UnreadAction(ActionTool),
    /// A call of another tool that may write files or run tests.
    UnreadCode,
}

#[derive(Clone, Copy)]
pub enum ActionTool {
    Shell,
    Patch,
}

impl ActionTool {
    /// Whether Codex's own record may tell of a call of this tool.
    pub fn may_be(self, logged: &ToolAction) -> bool {
        matches!((self, logged), (Self::Shell, ToolAction::Shell { .. }) | (Self::Patch, ToolAction::Patch(_)))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct CodexArguments<'a> {
    #[serde(alias = "cmd")]
    command: LazyJson<'a>,
    #[serde(alias = "working_directory")]
    workdir: LazyJson<'a>,
    input: LazyJson<'a>,
    session_id: LazyJson<'a>,
    chars: LazyJson<'a>,
    cell_id: LazyJson<'a>,
    plan: LazyJson<'a>,
}

pub fn request(call: &CodexPayload) -> Option<CodexRequest> {
    let encoded = call.arguments.text();
    let arguments = encoded.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or(call.action);
    let name = call.name.text();
    let name = name.as_deref().unwrap_or("shell");
    let full_name = format!("{}__{name}", call.namespace.text().unwrap_or_default().trim_end_matches('_'));
    if added_tools::is_opaque(&full_name, if call.input.is_present() { call.input } else { arguments }) {
        return Some(CodexRequest::UnreadCode);
    }
    named_request(name, arguments, call.input)
}

/// What a call asks for. `input` is the text that some tools take in place of arguments.
pub fn named_request(tool: &str, arguments: LazyJson, input: LazyJson) -> Option<CodexRequest> {
    let fields: CodexArguments = arguments.read().unwrap_or_default();
    let action = match tool {
        "shell" | "shell_command" | "exec_command" | "container.exec" => fields.shell(),
        "apply_patch" => input.text().or(fields.input.text()).map(|patch| ToolAction::Patch(patch.into())),
        "update_plan" => Some(ToolAction::Todos(fields.plan.count()?)),
        "write_stdin" => {
            return Some(CodexRequest::Resume { process: id_text(fields.session_id), is_typing: fields.is_typing() });
        }
        "request_user_input" => return Some(CodexRequest::Question),
        "exec" if input.is_present() => return Some(CodexRequest::Script(input.text()?.into())),
        "wait" if fields.cell_id.is_present() => return Some(CodexRequest::Wait(id_text(fields.cell_id))),
        _ if added_tools::is_opaque(tool, arguments) => return Some(CodexRequest::UnreadCode),
        _ => match DelegationCall::of(tool, arguments) {
            Some(delegation) => Some(ToolAction::Delegation(delegation.or_to("default"))),
            None => Some(mcp::action(tool, arguments)?),
        },
    };
    let tool = if tool == "apply_patch" { ActionTool::Patch } else { ActionTool::Shell };
    Some(action.map_or(CodexRequest::UnreadAction(tool), CodexRequest::Act))
}

impl CodexArguments<'_> {
    fn shell(&self) -> Option<ToolAction> {
        let folder = if self.workdir.is_present() { Some(self.workdir.text()?.into()) } else { None };
        Some(ToolAction::Shell { command: command_line(self.command)?, folder })
    }

    /// Whether `write_stdin` sends more than a key or a short answer, such as `yes`.
    fn is_typing(&self) -> bool {
        match self.chars.text() {
            Some(typed) => pattern!("[A-Za-z]{4}|[A-Za-z] +[^ \r\n]").is_match(&typed),
            None => self.chars.is_present(),
        }
    }
}

/// An id that may be written as a string or as a number.
fn id_text(id: LazyJson) -> String {
    id.source().trim_matches('"').into()
}

/// Whether Codex's own record of a command or a patch tells of the one that was asked for.
pub fn is_same_call(asked: &ToolAction, logged: &ToolAction) -> bool {
    match (asked, logged) {
        (ToolAction::Shell { command: asked, .. }, ToolAction::Shell { command: logged, .. }) => asked == logged,
        // The record has absolute paths. Codex also applies a patch that is given to the shell.
        (ToolAction::Patch(asked) | ToolAction::Shell { command: asked, .. }, ToolAction::Patch(logged)) => {
            let asked_files = patch::files(asked);
            let mut asked_names = asked_files.iter().map(|file| last_written_name(file.path));
            asked.contains("*** Begin Patch") && asked_names.all(|name| logged.contains(name))
        }
        _ => false,
    }
}

/// A command line, given as a string or as the words of a command such as `bash -lc SCRIPT`.
pub fn command_line(command: LazyJson) -> Option<String> {
    let words = match command.read::<TextOrList<JsonText>>()? {
        TextOrList::Text(line) => return Some(line.into()),
        TextOrList::List(words) => words,
    };
    let words: Vec<&str> = words.iter().map(|word| &**word).collect();
    if let ["apply_patch", patch] = words[..] {
        return Some(format!("apply_patch <<'END_OF_PATCH'\n{patch}\nEND_OF_PATCH"));
    }
    shell_script(&words).map(Into::into).or_else(|| shlex::try_join(words).ok())
}

/// The script of a command such as `bash -lc SCRIPT`.
pub fn shell_script<'a>(words: &[&'a str]) -> Option<&'a str> {
    match words {
        [_, "-lc", script] | [_, .., "-Command", script] => Some(script),
        [shell, "-c", script] if shell.ends_with("sh") => Some(script),
        _ => None,
    }
}

pub enum CommandProgress {
    Ended(CallEnding),
    /// The command still runs. Later calls resume it by this id.
    Running(String),
}

/// Splits a tool's answer into its status and its output.
pub fn progress(answer: &str) -> (CommandProgress, String) {
    #[derive(Deserialize)]
    struct StructuredAnswer<'a> {
        #[serde(borrow)]
        output: JsonText<'a>,
        metadata: ExitMetadata,
    }
    #[derive(Deserialize)]
    struct ExitMetadata {
        exit_code: i32,
    }
    if let Ok(StructuredAnswer { output, metadata }) = serde_json::from_str(answer) {
        return (CommandProgress::Ended(ending(metadata.exit_code, &output)), output.into());
    }
    let (header, output) = answer.split_once("\nOutput:\n").unwrap_or((answer, ""));
    let status = header_field(header, "Exit code: ").or_else(|| header_field(header, "Process exited with code "));
    let progress =
        match (status.and_then(|status| status.parse().ok()), header_field(header, "Process running with session ID "))
        {
            _ if is_denial(header) && output.is_empty() => CommandProgress::Ended(CallEnding::Blocked),
            (Some(status), _) => CommandProgress::Ended(ending(status, output)),
            (None, Some(process)) => CommandProgress::Running(process.into()),
            _ if header.contains("aborted") => CommandProgress::Ended(CallEnding::Killed),
            _ if header.starts_with("Success") => CommandProgress::Ended(CallEnding::Exited(0)),
            _ if header_field(header, "Wall time").is_some() => CommandProgress::Ended(CallEnding::Unknown),
            _ => CommandProgress::Ended(CallEnding::Blocked),
        };
    (progress, output.into())
}

/// The value of a header's last line that starts with `name`. A `Command:` line may come first and hold anything.
pub fn header_field<'a>(header: &'a str, name: &str) -> Option<&'a str> {
    header.lines().rev().find_map(|line| line.strip_prefix(name)).map(str::trim)
}

pub fn ending(status: i32, output: &str) -> CallEnding {
    if status < 0 || output.starts_with("command timed out") { CallEnding::Killed } else { CallEnding::Exited(status) }
}

/// The files of a `FileChange` or a `patch_apply_end`, as the patch that would make them.
pub fn patch_of(changes: LazyJson) -> Option<ToolAction> {
    #[derive(Deserialize)]
    #[serde(bound(deserialize = "'de: 'a"))]
    struct CodexFileChange<'a> {
        r#type: JsonText<'a>,
        content: Option<JsonText<'a>>,
        unified_diff: Option<JsonText<'a>>,
        move_path: Option<JsonText<'a>>,
    }
    let mut patch = String::from("*** Begin Patch\n");
    for (path, change) in changes.read::<BTreeMap<String, CodexFileChange>>()? {
        match &*change.r#type {
            "add" => {
                writeln!(patch, "*** Add File: {path}").ok()?;
                change.content.unwrap_or_default().lines().try_for_each(|line| writeln!(patch, "+{line}")).ok()?;
            }
            "delete" => writeln!(patch, "*** Delete File: {path}").ok()?,
            _ => {
                writeln!(patch, "*** Update File: {path}").ok()?;
                change.move_path.iter().try_for_each(|to| writeln!(patch, "*** Move to: {}", &**to)).ok()?;
                for line in change.unified_diff.unwrap_or_default().lines() {
                    writeln!(patch, "{}", if line.starts_with("@@") { "@@" } else { line }).ok()?;
                }
            }
        }
    }
    Some(ToolAction::Patch(patch + "*** End Patch\n"))
}

/// What a person chose or typed in answer to `request_user_input`.
pub fn answers(output: &str) -> String {
    #[derive(Default, Deserialize)]
    struct Answered<T> {
        answers: T,
    }
    let all: Answered<BTreeMap<String, Answered<Vec<String>>>> = serde_json::from_str(output).unwrap_or_default();
    all.answers.into_values().flat_map(|question| question.answers).collect::<Vec<_>>().join("\n")
}
