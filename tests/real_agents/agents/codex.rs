use std::path::Path;

use serde_json::{Value, json};

use super::command_line;
use crate::harness::{DUMMY_KEY, Launch, MODEL_URL, Move, RealAgent};
use crate::support::Repo;

/// The model's name decides how Codex offers its tools.
pub enum Codex {
    DirectTools,
    /// The model writes a script that calls the tools.
    CodeMode,
}

impl RealAgent for Codex {
    fn hooks(&self) -> &'static [&'static str] {
        &["codex"]
    }

    fn prepare(&self, repo: &Repo) -> Launch {
        let model = match self {
            Self::DirectTools => "gpt-5.5",
            Self::CodeMode => "gpt-6.3-astra",
        };
        let root = repo.path.display();
        let settings = format!(
            r#"
            model = "{model}"
            model_provider = "scripted"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            otel.metrics_exporter = "none"
            sandbox_workspace_write.exclude_slash_tmp = true
            projects."{root}".trust_level = "trusted"

            [model_providers.scripted]
            name = "scripted"
            base_url = "{MODEL_URL}/v1"
            env_key = "MODEL_KEY"
            wire_api = "responses"

            [features]
            apps = false
            plugins = false
            remote_plugin = false
            daemon_auto_start = false
            daemon_updates = false
            api_key_model_discovery = false
            "#
        );
        repo.write_home(".codex/config.toml", settings);
        Launch {
            // The flag stands in for the user, who would trust each hook under /hooks.
            command: command_line(
                "codex/node_modules/@openai/codex/bin/codex.js",
                "exec -s workspace-write --dangerously-bypass-hook-trust",
            ),
            variables: vec![("MODEL_KEY", DUMMY_KEY)],
        }
    }

    fn call(&self, step: Move, _root: &Path) -> Option<(&'static str, Value)> {
        let (tool, input) = match step {
            Move::Create { path, text } => patch(&format!("*** Add File: {path}\n{}", marked('+', text))),
            Move::Replace { path, old, new } => {
                patch(&format!("*** Update File: {path}\n@@\n{}{}", marked('-', old), marked('+', new)))
            }
            // Codex would otherwise leave a slow command running, and report back without its result.
            Move::Shell(command) => ("exec_command", json!({ "cmd": command, "yield_time_ms": 30_000 })),
            Move::Delegate(brief) => {
                let input = json!({ "task_name": "fee", "message": brief, "fork_turns": "none" });
                return Some(("collaboration.spawn_agent", input));
            }
            Move::Report | Move::Finish => return None,
        };
        Some(match self {
            Self::DirectTools => (tool, input),
            Self::CodeMode => ("exec", json!(format!("text(await tools.{tool}({input}))"))),
        })
    }
}

fn patch(body: &str) -> (&'static str, Value) {
    ("apply_patch", json!(format!("*** Begin Patch\n{body}*** End Patch\n")))
}

fn marked(mark: char, text: &str) -> String {
    text.lines().map(|line| format!("{mark}{line}\n")).collect()
}
