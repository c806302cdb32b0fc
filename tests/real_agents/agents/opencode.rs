use std::path::Path;

use serde_json::{Value, json};

use super::command_line;
use crate::harness::{DUMMY_KEY, Launch, MODEL_URL, Move, RealAgent};
use crate::support::Repo;

/// By major version.
#[derive(PartialEq)]
pub enum OpenCode {
    One,
    Two,
}

impl RealAgent for OpenCode {
    fn hooks(&self) -> &'static [&'static str] {
        &["opencode"]
    }

    fn prepare(&self, repo: &Repo) -> Launch {
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": { "baseURL": format!("{MODEL_URL}/v1"), "apiKey": DUMMY_KEY },
            "models": { "model": {} },
        });
        let settings = json!({
            "model": "scripted/model",
            "provider": { "scripted": provider },
            "enabled_providers": ["scripted"],
            "share": "disabled",
            "autoupdate": false,
            "lsp": false,
            "formatter": false,
        });
        repo.write_home(".config/opencode/opencode.json", settings.to_string());
        let command = match self {
            Self::One => command_line("opencode-1/node_modules/opencode-linux-CPU/bin/opencode", "run"),
            Self::Two => {
                command_line("opencode-2/node_modules/@opencode/cli-linux-CPU/bin/opencode", "run --standalone")
            }
        };
        let variables = vec![
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
            ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
            ("OPENCODE_DISABLE_FREE_MODELS", "1"),
            // It tries to install a package when it starts.
            ("npm_config_offline", "true"),
        ];
        Launch { command, variables }
    }

    fn call(&self, step: Move, root: &Path) -> Option<(&'static str, Value)> {
        let (shell, path_key, delegate, agent_key) = match self {
            Self::One => ("bash", "filePath", "task", "subagent_type"),
            Self::Two => ("shell", "path", "subagent", "agent"),
        };
        Some(match step {
            Move::Create { path, text } => ("write", json!({ path_key: root.join(path), "content": text })),
            Move::Replace { path, old, new } => {
                ("edit", json!({ path_key: root.join(path), "oldString": old, "newString": new }))
            }
            Move::Shell(command) => (shell, json!({ "command": command })),
            Move::Delegate(brief) => (delegate, json!({ "description": "Fee", "prompt": brief, agent_key: "general" })),
            Move::Report | Move::Finish => return None,
        })
    }

    /// `opencode run` of version 1 exits without waiting for its plugins.
    fn can_be_sent_back(&self) -> bool {
        *self == Self::Two
    }
}
