use std::path::Path;

use serde_json::{Value, json};

use super::command_line;
use crate::harness::{DUMMY_KEY, Launch, MODEL_URL, Move, RealAgent};
use crate::support::Repo;

pub struct Pi;

impl RealAgent for Pi {
    fn hooks(&self) -> &'static [&'static str] {
        &["pi"]
    }

    fn prepare(&self, repo: &Repo) -> Launch {
        let provider = json!({
            "baseUrl": format!("{MODEL_URL}/v1"),
            "api": "openai-completions",
            "apiKey": DUMMY_KEY,
            "models": [{ "id": "model" }],
        });
        repo.write_home(".pi/agent/models.json", json!({ "providers": { "scripted": provider } }).to_string());
        Launch {
            command: command_line(
                "pi/node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js",
                "--provider scripted --model model --approve -p",
            ),
            variables: vec![("PI_OFFLINE", "1"), ("PI_TELEMETRY", "0")],
        }
    }

    fn call(&self, step: Move, _root: &Path) -> Option<(&'static str, Value)> {
        Some(match step {
            Move::Create { path, text } => ("write", json!({ "path": path, "content": text })),
            Move::Replace { path, old, new } => {
                ("edit", json!({ "path": path, "edits": [{ "oldText": old, "newText": new }] }))
            }
            Move::Shell(command) => ("bash", json!({ "command": command })),
            Move::Delegate(_) => panic!("Pi has no subagents"),
            Move::Report | Move::Finish => return None,
        })
    }
}
