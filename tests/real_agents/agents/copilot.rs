use std::path::Path;

use serde_json::{Value, json};

use super::command_line;
use crate::harness::{DUMMY_KEY, Launch, MODEL_URL, Move, RealAgent};
use crate::support::Repo;

pub enum CopilotCli {
    OwnHooks,
    /// It also runs the hooks in the settings of Claude Code, so the guard sees each step twice.
    ClaudesHooksToo,
}

impl RealAgent for CopilotCli {
    fn hooks(&self) -> &'static [&'static str] {
        match self {
            Self::OwnHooks => &["copilot"],
            Self::ClaudesHooksToo => &["copilot", "claude"],
        }
    }

    fn prepare(&self, repo: &Repo) -> Launch {
        repo.write_home(".copilot/config.json", json!({ "trustedFolders": [repo.path] }).to_string());
        Launch {
            command: command_line(
                "copilot/node_modules/@github/copilot-linux-CPU/copilot",
                "--allow-all-tools --no-auto-update -p",
            ),
            variables: vec![
                ("COPILOT_PROVIDER_BASE_URL", MODEL_URL),
                ("COPILOT_PROVIDER_API_KEY", DUMMY_KEY),
                ("COPILOT_MODEL", "scripted"),
                ("COPILOT_OFFLINE", "true"),
            ],
        }
    }

    fn call(&self, step: Move, root: &Path) -> Option<(&'static str, Value)> {
        Some(match step {
            Move::Create { path, text } => ("create", json!({ "path": root.join(path), "file_text": text })),
            Move::Replace { path, old, new } => {
                ("edit", json!({ "path": root.join(path), "old_str": old, "new_str": new }))
            }
            Move::Shell(command) => ("bash", json!({ "command": command, "description": "Run" })),
            Move::Delegate(brief) => (
                "task",
                json!({ "name": "fee", "description": "Fee", "prompt": brief, "agent_type": "general-purpose" }),
            ),
            Move::Report | Move::Finish => return None,
        })
    }
}
