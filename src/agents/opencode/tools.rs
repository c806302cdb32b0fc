//! What OpenCode's tools are asked.

use super::model::OpenCodeArguments;
use crate::agents::added_tools;
use crate::text::pattern;
use crate::transcripts::json::LazyJson;
use crate::transcripts::mcp;
use crate::transcripts::tool_call::{DelegationCall, TextEdit, ToolAction};

/// What a call asks for. Returns `None` for a tool that changes nothing, or for arguments that OpenCode refuses.
pub fn action(tool: &str, input: LazyJson) -> Option<ToolAction> {
    match tool {
        "bash" | "shell" => {
            let arguments: OpenCodeArguments = input.read()?;
            Some(ToolAction::Shell { command: arguments.command?.into(), folder: arguments.workdir.map(Into::into) })
        }
        "write" => {
            let arguments: OpenCodeArguments = input.read()?;
            ToolAction::write(arguments.file_path, vec![TextEdit::of(None, arguments.content)])
        }
        "edit" => {
            let mut arguments: OpenCodeArguments = input.read()?;
            ToolAction::write(arguments.file_path.take(), vec![text_edit(arguments)])
        }
        "multiedit" => {
            let arguments: OpenCodeArguments = input.read()?;
            ToolAction::write(arguments.file_path, arguments.edits.into_iter().map(text_edit).collect())
        }
        "apply_patch" | "patch" => Some(ToolAction::Patch(input.read::<OpenCodeArguments>()?.patch_text?.into())),
        "todowrite" => Some(ToolAction::Todos(input.read::<OpenCodeArguments>()?.todos.count()?)),
        _ => match DelegationCall::of(tool, input) {
            Some(delegation) => Some(ToolAction::Delegation(delegation)),
            None => mcp::action(tool, input),
        },
    }
}

/// Whether a call for which [`action`] gives nothing may still have written a file or run tests.
pub fn may_write_or_run(tool: &str, input: LazyJson) -> bool {
    match tool {
        "bash" | "shell" | "write" | "edit" | "multiedit" | "apply_patch" | "patch" => true,
        // A script that calls other tools.
        "execute" => {
            pattern!(r"tools[.\[][^(]*(?i-u:write|edit|patch|replace|shell|bash|exec|command)").is_match(input.source())
        }
        _ => added_tools::is_opaque(tool, input),
    }
}

fn text_edit(arguments: OpenCodeArguments) -> TextEdit {
    TextEdit::of(arguments.old_string, arguments.new_string)
}
