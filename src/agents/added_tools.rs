//! Tools that an extension or an MCP server adds to an agent.

use super::RecordFields;
use crate::activity::patch;
use crate::text::pattern;
use crate::transcripts::json::LazyJson;
use crate::transcripts::mcp;
use crate::transcripts::tool_call::ToolAction;

const PATCH_ARGUMENTS: [&str; 2] = ["patch", "patchText"];
/// A tool that takes one of these runs what the model wrote.
const PROGRAM_ARGUMENTS: [&str; 3] = ["code", "script", "command"];
/// A tool with one of these in its name runs its program in a web page.
const BROWSER_WORDS: [&str; 4] = ["browser", "playwright", "puppeteer", "chrome"];
/// Tools that change files which their arguments do not name, or that type into a terminal.
const OPAQUE_TOOLS: [&str; 5] = ["interactive_bash", "ast_grep_replace", "lsp_rename", "pty_spawn", "pty_write"];
/// Tools that run a program which the model wrote. Most such programs only drive a browser and save screenshots.
const INTERPRETER_TOOLS: [&str; 2] = ["js_repl", "node_repl__js"];

/// What a call does, or `None` if nothing suggests that it writes a file or runs tests.
pub(super) fn action(tool: &str, input: LazyJson) -> Option<ToolAction> {
    if let Some(action) = mcp::action(tool, input) {
        return Some(action);
    }
    if is_opaque(tool, input) {
        return Some(ToolAction::Unreadable);
    }
    let arguments = RecordFields::parse(input.source())?;
    if let Some(text) = PATCH_ARGUMENTS.iter().find_map(|name| arguments.get(name).text()) {
        return Some(if patch::files(&text).is_empty() {
            ToolAction::Unreadable
        } else {
            ToolAction::Patch(text.into())
        });
    }
    let has_program = PROGRAM_ARGUMENTS.iter().any(|name| arguments.get(name).text().is_some());
    let is_in_browser = BROWSER_WORDS.iter().any(|word| tool.contains(word));
    if has_program && !is_in_browser { Some(ToolAction::Unreadable) } else { None }
}

/// Whether a call is of a tool that is known by name, and may write a file or run tests in a way that is not read.
/// `tool` may start with its server's name.
pub(super) fn is_opaque(tool: &str, arguments: LazyJson) -> bool {
    if INTERPRETER_TOOLS.iter().any(|name| tool.ends_with(name)) {
        let code = arguments.source();
        let writes = pattern!("writeFile|appendFile|createWriteStream").is_match(code);
        let names_image = pattern!(r"\.(?:png|jpe?g|webp)").is_match(code);
        return writes && !names_image || code.contains("child_process");
    }
    OPAQUE_TOOLS.iter().any(|name| tool.ends_with(name))
}
