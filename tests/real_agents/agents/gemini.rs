use std::path::Path;

use serde_json::{Value, json};

use super::command_line;
use crate::harness::{DUMMY_KEY, Launch, MODEL_URL, Move, RealAgent};
use crate::support::Repo;

pub struct GeminiCli;

impl RealAgent for GeminiCli {
    fn hooks(&self) -> &'static [&'static str] {
        &["gemini"]
    }

    fn prepare(&self, repo: &Repo) -> Launch {
        let settings = json!({
            "security": { "auth": { "selectedType": "gemini-api-key" } },
            "privacy": { "usageStatisticsEnabled": false },
            "telemetry": { "enabled": false },
            "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
            "tools": { "useRipgrep": false },
        });
        repo.write_home(".gemini/settings.json", settings.to_string());
        Launch {
            command: command_line(
                "gemini/node_modules/@google/gemini-cli/bundle/gemini.js",
                "-m gemini-2.5-flash --approval-mode yolo -p",
            ),
            variables: vec![
                ("GOOGLE_GEMINI_BASE_URL", MODEL_URL),
                ("GEMINI_API_KEY", DUMMY_KEY),
                ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
                ("GEMINI_CLI_NO_RELAUNCH", "true"),
            ],
        }
    }

    fn call(&self, step: Move, _root: &Path) -> Option<(&'static str, Value)> {
        Some(match step {
            Move::Create { path, text } => ("write_file", json!({ "file_path": path, "content": text })),
            Move::Replace { path, old, new } => {
                ("replace", json!({ "file_path": path, "old_string": old, "new_string": new, "instruction": "Edit." }))
            }
            Move::Shell(command) => ("run_shell_command", json!({ "command": command })),
            Move::Delegate(brief) => ("invoke_agent", json!({ "agent_name": "generalist", "prompt": brief })),
            Move::Report => ("complete_task", json!({ "result": { "response": "Done." } })),
            Move::Finish => return None,
        })
    }
}
