//! What a tool call asks for, kept until its result arrives.

use serde::Deserialize;

use super::json::{JsonText, LazyJson};
use crate::activity::CallEnding;
use crate::languages::Language;

#[derive(Clone, Debug)]
pub enum ToolAction {
    Shell {
        command: String,
        folder: Option<String>,
    },
    /// A command of a tool that is known to run PowerShell.
    PowerShell(String),
    Write {
        path: String,
        edits: Vec<TextEdit>,
    },
    Patch(String),
    /// A write through an MCP server. Its path may be one of another system.
    McpWrite {
        path: String,
        edits: Vec<TextEdit>,
    },
    /// A command through an MCP server, which gives no exit status.
    McpShell {
        command: String,
        folder: Option<String>,
    },
    Todos(usize),
    Delegation(DelegationCall),
    /// It may write a file or run tests, and its arguments do not say how.
    Unreadable,
}

/// With no `old`, the whole file.
#[derive(Clone, Debug, Default)]
pub struct TextEdit {
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Clone, Debug)]
pub struct DelegationCall {
    pub agent: Option<String>,
    pub category: Option<String>,
    /// None if it is encrypted.
    pub prompt: Option<String>,
}

/// How a call ended. Any tool but the shell ends with `Exited(0)` or `Blocked`.
#[derive(Clone, Copy, Debug)]
pub struct ToolResult<'a> {
    pub ending: CallEnding,
    pub output: &'a str,
    /// The written file beforehand.
    pub original: Option<&'a str>,
    /// The thread that a delegation started.
    pub child: Option<&'a str>,
}

impl<'a> ToolResult<'a> {
    pub const DONE: Self = Self::ended(CallEnding::Exited(0), "");
    pub const BLOCKED: Self = Self::ended(CallEnding::Blocked, "");

    pub const fn ended(ending: CallEnding, output: &'a str) -> Self {
        Self { ending, output, original: None, child: None }
    }
}

impl ToolAction {
    /// A write, if the call names its file.
    pub fn write(path: Option<JsonText>, edits: Vec<TextEdit>) -> Option<Self> {
        Some(Self::Write { path: path?.into(), edits })
    }

    /// The deletion of a file, which only a patch can express.
    pub fn delete(path: &str) -> Self {
        Self::Patch(format!("*** Delete File: {path}"))
    }

    /// The command line, if it runs one.
    pub fn command(&self) -> Option<&str> {
        match self {
            Self::Shell { command, .. } | Self::McpShell { command, .. } | Self::PowerShell(command) => Some(command),
            _ => None,
        }
    }

    /// The file beforehand matters only if all of it is replaced, or if it may hold inline tests.
    pub fn needs_only_success(&self) -> bool {
        match self {
            Self::Write { path, edits } => {
                !Language::of(path).is_some_and(Language::has_inline_tests)
                    && edits.iter().all(|edit| edit.old.is_some())
            }
            Self::Patch(_) | Self::McpWrite { .. } | Self::Todos(_) | Self::Unreadable => true,
            Self::Shell { .. } | Self::PowerShell(_) | Self::McpShell { .. } | Self::Delegation(_) => false,
        }
    }
}

impl TextEdit {
    pub fn of(old: Option<JsonText>, new: Option<JsonText>) -> Self {
        Self { old: old.map(Into::into), new: new.map(Into::into) }
    }
}

const DELEGATING_TOOLS: [&str; 7] =
    ["Task", "Agent", "task", "delegate_task", "subagent", "invoke_subagent", "spawn_agent"];
/// How every Fernet token starts.
const CIPHERTEXT: &str = "gAAAAA";

impl DelegationCall {
    /// The delegation that a call makes, if its tool is one for that.
    pub fn of(tool: &str, arguments: LazyJson) -> Option<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default, bound(deserialize = "'de: 'a"))]
        struct DelegationArguments<'a> {
            agent: LazyJson<'a>,
            subagent_type: LazyJson<'a>,
            agent_type: LazyJson<'a>,
            name: LazyJson<'a>,
            category: LazyJson<'a>,
            prompt: LazyJson<'a>,
            message: LazyJson<'a>,
        }
        let server =
            DELEGATING_TOOLS.iter().filter_map(|name| tool.strip_suffix(name)).min_by_key(|rest| rest.len())?;
        let given: DelegationArguments = arguments.read().unwrap_or_default();
        let first = |fields: &[LazyJson]| {
            fields.iter().filter_map(|field| field.text()).find(|text| !text.trim().is_empty()).map(String::from)
        };
        let prompt = first(&[given.prompt, given.message]);
        // An MCP server's name comes first. `tracker_create_task` looks the same, but has no prompt.
        let is_through_mcp = server.ends_with(['_', '.', '/']) && prompt.is_some();
        let is_named_whole = !tool.ends_with("_task") || tool.ends_with("delegate_task") || tool.ends_with("__task");
        let is_delegation = server.is_empty() || is_through_mcp && is_named_whole;
        if !is_delegation {
            return None;
        }
        Some(Self {
            agent: first(&[given.agent, given.subagent_type, given.agent_type, given.name]),
            category: first(&[given.category]),
            prompt: Some(prompt.unwrap_or_default()).filter(|prompt| !prompt.starts_with(CIPHERTEXT)),
        })
    }

    /// Names the agent that the host runs when the call names none.
    pub fn or_to(mut self, default: &str) -> Self {
        if self.agent.is_none() && self.category.is_none() {
            self.agent = Some(default.into());
        }
        self
    }
}
