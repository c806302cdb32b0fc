//! The payloads of a Claude Code session, for the guard.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use crate::timing::{Job, Machine};

const SOURCE: &str = "src/area0/part0/module0.py";
const TEST: &str = "tests/area0/part0/test_module0.py";
const FAILED: &str = "FAILED tests/area0/part0/test_module0.py::test_halves - assert 0 == 2\n1 failed in 0.03s\n";

/// How many times the guard is called in one red-green cycle.
pub const CALLS_IN_A_CYCLE: usize = 8;

/// A session in a generated repository.
pub struct GuardedSession<'a> {
    pub machine: &'a Machine,
    pub repo: &'a Path,
    pub id: &'a str,
}

impl GuardedSession<'_> {
    /// The payloads before and after each of four calls: a new test, a failing run, the code and a passing run.
    pub fn cycle(&self, number: usize) -> [Value; CALLS_IN_A_CYCLE] {
        let new_test = format!("def test_halves():\n    assert halve{number}(4) == 2\n\n\ndef test_scale0():");
        let new_code = format!("def halve{number}(amount):\n    return amount // 2\n\n\ndef scale0(amount):");
        let test = self.edit(TEST, "def test_scale0():", &new_test);
        let code = self.edit(SOURCE, "def scale0(amount):", &new_code);
        let run = json!({ "tool_name": "Bash", "tool_input": { "command": format!("pytest -q {TEST}") } });
        let failed = json!({ "error": format!("Exit code 1\n{FAILED}") });
        let passed = json!({ "tool_response": { "stdout": "5 passed in 0.02s\n" } });
        let done = json!({ "tool_response": {} });
        [
            self.payload("PreToolUse", 4 * number, &[&test]),
            self.payload("PostToolUse", 4 * number, &[&test, &done]),
            self.payload("PreToolUse", 4 * number + 1, &[&run]),
            self.payload("PostToolUseFailure", 4 * number + 1, &[&run, &failed]),
            self.payload("PreToolUse", 4 * number + 2, &[&code]),
            self.payload("PostToolUse", 4 * number + 2, &[&code, &done]),
            self.payload("PreToolUse", 4 * number + 3, &[&run]),
            self.payload("PostToolUse", 4 * number + 3, &[&run, &passed]),
        ]
    }

    /// A job that gives the guard the next of these payloads each time that it runs.
    pub fn job(&self, payloads: &[Value]) -> Result<Job> {
        let folder = self.machine.folder()?;
        let mut files: Vec<PathBuf> = Vec::new();
        for (number, payload) in payloads.iter().enumerate() {
            files.push(folder.join(number.to_string()));
            fs::write(&files[number], payload.to_string())?;
        }
        Ok(self.machine.audit(self.repo, &["guard"]).reading_in_turn(files))
    }

    /// Gives the guard each payload once.
    pub fn play(&self, payloads: &[Value]) -> Result<()> {
        let job = self.job(payloads)?;
        for _ in payloads {
            job.output()?;
        }
        Ok(())
    }

    fn edit(&self, path: &str, old: &str, new: &str) -> Value {
        let input = json!({ "file_path": self.repo.join(path), "old_string": old, "new_string": new });
        json!({ "tool_name": "Edit", "tool_input": input })
    }

    fn payload(&self, event: &str, call: usize, parts: &[&Value]) -> Value {
        let call = format!("toolu_{call:08}");
        let mut payload =
            json!({ "hook_event_name": event, "session_id": self.id, "cwd": self.repo, "tool_use_id": call });
        for (key, value) in parts.iter().filter_map(|part| part.as_object()).flatten() {
            payload[key] = value.clone();
        }
        payload
    }
}
