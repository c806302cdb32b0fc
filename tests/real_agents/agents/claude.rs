use std::path::Path;

use serde_json::{Value, json};

use super::command_line;
use crate::harness::{DUMMY_KEY, Launch, MODEL_URL, Move, RealAgent};
use crate::support::Repo;

/// By where it finds the hooks.
pub enum ClaudeCode {
    Settings,
    Plugin,
}

impl RealAgent for ClaudeCode {
    fn hooks(&self) -> &'static [&'static str] {
        match self {
            Self::Settings => &["claude"],
            Self::Plugin => &[],
        }
    }

    fn prepare(&self, _repo: &Repo) -> Launch {
        let mut command = command_line(
            "claude/node_modules/@anthropic-ai/claude-code-linux-CPU/claude",
            "--allowedTools Bash,Write,Edit,Agent --permission-mode acceptEdits -p",
        );
        if matches!(self, Self::Plugin) {
            command.push(concat!("--plugin-dir=", env!("CARGO_MANIFEST_DIR"), "/plugin").into());
        }
        Launch {
            command,
            variables: vec![
                ("ANTHROPIC_BASE_URL", MODEL_URL),
                ("ANTHROPIC_API_KEY", DUMMY_KEY),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                ("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1"),
            ],
        }
    }

    fn call(&self, step: Move, root: &Path) -> Option<(&'static str, Value)> {
        Some(match step {
            Move::Create { path, text } => ("Write", json!({ "file_path": root.join(path), "content": text })),
            Move::Replace { path, old, new } => {
                ("Edit", json!({ "file_path": root.join(path), "old_string": old, "new_string": new }))
            }
            Move::Shell(command) => ("Bash", json!({ "command": command })),
            Move::Delegate(brief) => {
                ("Agent", json!({ "description": "Fee", "prompt": brief, "subagent_type": "general-purpose" }))
            }
            Move::Report | Move::Finish => return None,
        })
    }
}
