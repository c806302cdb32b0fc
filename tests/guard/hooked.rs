//! An agent that takes scripted steps, and calls the guard around each as its hooks would.

use std::cell::Cell;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::agents::{Act, Step};
use crate::support::{Repo, Run};

pub const SESSION: &str = "0b5e55ed-session";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Caller {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
    OpenCode,
    Pi,
}

impl Caller {
    pub const ALL: [Self; 7] =
        [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot, Self::Cursor, Self::OpenCode, Self::Pi];
}

/// What the model is told.
#[derive(Debug, PartialEq)]
pub enum Heard {
    Nothing,
    Advice(String),
    Denial(String),
}

impl Heard {
    #[track_caller]
    pub fn denial(&self) -> &str {
        let Self::Denial(text) = self else { panic!("no denial: {self:?}") };
        text
    }

    #[track_caller]
    pub fn advice(&self) -> &str {
        let Self::Advice(text) = self else { panic!("no advice: {self:?}") };
        text
    }
}

pub struct Hooked<'a> {
    repo: &'a Repo,
    caller: Caller,
    /// Fields that every payload gets, over its own.
    identity: Value,
    calls: Cell<usize>,
}

impl<'a> Hooked<'a> {
    pub fn new(repo: &'a Repo, caller: Caller) -> Self {
        Self { repo, caller, identity: json!({}), calls: Cell::new(0) }
    }

    pub fn claude(repo: &'a Repo) -> Self {
        Self::new(repo, Caller::Claude)
    }

    pub fn with(self, identity: Value) -> Self {
        Self { identity, ..self }
    }

    /// Takes steps that must all be allowed.
    #[track_caller]
    pub fn work(&self, steps: impl IntoIterator<Item = Step>) -> &Self {
        for step in steps {
            let heard = self.take(step.clone());
            assert!(!matches!(heard, Heard::Denial(_)), "{:?} {step:?}: {heard:?}", self.caller);
        }
        self
    }

    /// Takes steps that must all draw silence.
    #[track_caller]
    pub fn work_unheard(&self, steps: impl IntoIterator<Item = Step>) -> &Self {
        for step in steps {
            assert_eq!(self.take(step.clone()), Heard::Nothing, "{:?} {step:?}", self.caller);
        }
        self
    }

    pub fn take(&self, step: Step) -> Heard {
        if let Act::User(text) = &step.act {
            let names = ["UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt"];
            return self.heard(&self.fire(names, json!({ "prompt": text })));
        }
        let call = self.call(&step.act);
        let before = self.before(&call);
        if matches!(before, Heard::Denial(_)) {
            return before;
        }
        if let Act::Write { path, old, new } = &step.act {
            let text = old.as_ref().map_or(new.clone(), |old| self.repo.read(path).replacen(old, new, 1));
            self.repo.write(path, text);
        }
        let after = self.after(call, &step.act);
        if before == Heard::Nothing { after } else { before }
    }

    pub fn before(&self, call: &Value) -> Heard {
        self.heard(&self.fire(["PreToolUse", "BeforeTool", "preToolUse"], call.clone()))
    }

    pub fn after(&self, mut call: Value, act: &Act) -> Heard {
        let (status, output) = match act {
            Act::Shell { status, output, .. } => (*status, output.as_str()),
            _ => (0, "Success"),
        };
        let mut names = ["PostToolUse", "AfterTool", "postToolUse"];
        let (field, result) = match self.caller {
            Caller::Claude if status != 0 => {
                names[0] = "PostToolUseFailure";
                ("error", json!(format!("Exit code {status}\n{output}")))
            }
            Caller::Claude => ("tool_response", json!({ "stdout": output, "stderr": "", "interrupted": false })),
            Caller::Codex => ("tool_response", json!(output)),
            Caller::Gemini => {
                ("tool_response", json!({ "llmContent": format!("Output: {output}\nExit Code: {status}") }))
            }
            Caller::Copilot => {
                let text = format!("{output}\n<exited with exit code {status}>");
                ("toolResult", json!({ "resultType": "success", "textResultForLlm": text }))
            }
            Caller::Cursor => ("tool_output", json!(json!({ "exitCode": status, "output": output }).to_string())),
            Caller::OpenCode => ("tool_response", json!({ "output": output, "exit": status })),
            Caller::Pi if status != 0 => {
                let text = format!("{output}\nCommand exited with code {status}");
                ("tool_response", json!({ "output": text, "is_error": true }))
            }
            Caller::Pi => ("tool_response", json!({ "output": output })),
        };
        call[field] = result;
        self.heard(&self.fire(names, call))
    }

    /// Why the agent must go on, if it must.
    pub fn stop(&self) -> Option<String> {
        let reply =
            self.fire(["Stop", "AfterAgent", "stop"], json!({ "status": "completed", "stopReason": "end_turn" }));
        let reason = if self.caller == Caller::Cursor { &reply["followup_message"] } else { &reply["reason"] };
        reason.as_str().map(Into::into)
    }

    /// The fields of a payload that describe a call.
    pub fn call(&self, act: &Act) -> Value {
        let (tool, input) = match act {
            Act::Write { path, old, new } => {
                self.write(&self.repo.path.join(path).to_string_lossy(), old.as_deref(), new)
            }
            Act::Shell { command, .. } => {
                let tool = match self.caller {
                    Caller::Claude | Caller::Codex => "Bash",
                    Caller::Gemini => "run_shell_command",
                    Caller::Cursor => "Shell",
                    Caller::Copilot | Caller::OpenCode | Caller::Pi => "bash",
                };
                (tool, json!({ "command": command }))
            }
            Act::Todos(count) => ("TodoWrite", json!({ "todos": vec![json!({}); *count] })),
            Act::Delegate { prompt, agent, .. } => match self.caller {
                Caller::Claude | Caller::Cursor => ("Task", json!({ "prompt": prompt, "subagent_type": agent })),
                Caller::Codex => ("collaborationspawn_agent", json!({ "message": prompt, "agent_type": agent })),
                Caller::Gemini => ("invoke_agent", json!({ "prompt": prompt, "agent_name": agent })),
                Caller::Copilot | Caller::OpenCode => ("task", json!({ "prompt": prompt, "agent_type": agent })),
                Caller::Pi => ("subagent", json!({ "task": prompt, "agent": agent })),
            },
            other => panic!("{other:?} is no call"),
        };
        self.calls.set(self.calls.get() + 1);
        let id = format!("toolu_{}_{:08}", self.identity["agent_id"].as_str().unwrap_or("main"), self.calls.get());
        match self.caller {
            Caller::Copilot => json!({ "toolName": tool, "toolArgs": input.to_string() }),
            Caller::Gemini => json!({ "tool_name": tool, "tool_input": input }),
            _ => json!({ "tool_name": tool, "tool_input": input, "tool_use_id": id }),
        }
    }

    fn write(&self, path: &str, old: Option<&str>, new: &str) -> (&'static str, Value) {
        match (self.caller, old) {
            (Caller::Claude | Caller::Cursor, None) => ("Write", json!({ "file_path": path, "content": new })),
            (Caller::Claude, Some(old)) => ("Edit", json!({ "file_path": path, "old_string": old, "new_string": new })),
            (Caller::Cursor, Some(old)) => {
                ("StrReplace", json!({ "path": path, "old_string": old, "new_string": new }))
            }
            (Caller::Codex, _) => ("apply_patch", json!({ "command": patch(&[(path, old, new)]) })),
            (Caller::Gemini, None) => ("write_file", json!({ "file_path": path, "content": new })),
            (Caller::Gemini, Some(old)) => {
                ("replace", json!({ "file_path": path, "old_string": old, "new_string": new }))
            }
            (Caller::Copilot, None) => ("create", json!({ "path": path, "file_text": new })),
            (Caller::Copilot, Some(old)) => ("edit", json!({ "path": path, "old_str": old, "new_str": new })),
            (Caller::OpenCode, None) => ("write", json!({ "filePath": path, "content": new })),
            (Caller::OpenCode, Some(old)) => ("edit", json!({ "filePath": path, "oldString": old, "newString": new })),
            (Caller::Pi, None) => ("write", json!({ "path": path, "content": new })),
            (Caller::Pi, Some(old)) => ("edit", json!({ "path": path, "edits": [{ "oldText": old, "newText": new }] })),
        }
    }

    /// `names` are the event's names in Claude Code, Gemini CLI and Cursor.
    pub fn fire(&self, names: [&str; 3], fields: Value) -> Value {
        let cwd = &self.repo.path;
        let usual = json!({ "hook_event_name": names[0], "session_id": SESSION, "cwd": cwd });
        let (mut payload, own) = match self.caller {
            Caller::Claude => (usual, json!({ "transcript_path": "/nowhere.jsonl" })),
            Caller::Codex => (usual, json!({ "turn_id": "turn-1", "model": "large" })),
            Caller::Gemini => (usual, json!({ "hook_event_name": names[1] })),
            Caller::OpenCode => (usual, json!({ "agent": "opencode" })),
            Caller::Pi => (usual, json!({ "agent": "pi" })),
            Caller::Copilot => {
                (json!({ "sessionId": SESSION, "cwd": cwd }), json!({ "timestamp": 1_777_881_600_000_u64 }))
            }
            Caller::Cursor => (
                json!({ "hook_event_name": names[2], "conversation_id": SESSION, "cwd": "" }),
                json!({ "cursor_version": "3.1.0", "workspace_roots": [cwd] }),
            ),
        };
        for more in [own, fields, self.identity.clone()] {
            payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        }
        let run = guard(self.repo, &[], payload.to_string().as_bytes());
        assert!(!run.out.contains("\"allow\""), "that would skip the user's own prompt: {}", run.out);
        assert!(!run.err.contains("panicked"), "{}", run.err);
        if run.out.is_empty() { Value::Null } else { serde_json::from_str(&run.out).expect(&run.out) }
    }

    fn heard(&self, reply: &Value) -> Heard {
        let nested = &reply["hookSpecificOutput"];
        let (decision, reason, advice) = match self.caller {
            Caller::Gemini => (&reply["decision"], &reply["reason"], &nested["additionalContext"]),
            Caller::Copilot => {
                (&reply["permissionDecision"], &reply["permissionDecisionReason"], &reply["additionalContext"])
            }
            Caller::Cursor => (&reply["permission"], &reply["agent_message"], &reply["additional_context"]),
            _ => (&nested["permissionDecision"], &nested["permissionDecisionReason"], &nested["additionalContext"]),
        };
        if decision == "deny" {
            return Heard::Denial(reason.as_str().expect("a reason").into());
        }
        let is_dropped = self.caller == Caller::Gemini && nested["hookEventName"] == "BeforeTool";
        advice.as_str().filter(|_| !is_dropped).map_or(Heard::Nothing, |advice| Heard::Advice(advice.into()))
    }
}

/// Runs the guard, which must exit 0 whatever it is given.
pub fn guard(repo: &Repo, arguments: &[&str], input: &[u8]) -> Run {
    let mut command = repo.command(env!("CARGO_BIN_EXE_tdd-audit"));
    command.arg("guard").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // The guard may have ended without reading.
    let _ = child.stdin.take().unwrap().write_all(input);
    let run = Run::from(child.wait_with_output().unwrap());
    run.succeeded();
    run
}

/// A patch of files, each with the lines that it replaces, unless it is new.
pub fn patch(files: &[(&str, Option<&str>, &str)]) -> String {
    let mut patch = String::from("*** Begin Patch\n");
    for (path, old, new) in files {
        patch +=
            &if old.is_some() { format!("*** Update File: {path}\n@@\n") } else { format!("*** Add File: {path}\n") };
        patch.extend(old.unwrap_or_default().lines().map(|line| format!("-{line}\n")));
        patch.extend(new.lines().map(|line| format!("+{line}\n")));
    }
    patch + "*** End Patch\n"
}
