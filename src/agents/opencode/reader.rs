//! Turns OpenCode's messages and parts into a log, whichever container they came from.

use arcstr::ArcStr;

use super::model::{MessagePart, OpenCodeMessage, SessionInfo, ToolMetadata, timestamp};
use super::tools;
use crate::activity::CallEnding;
use crate::model::path::last_written_name;
use crate::transcripts::guard_text::is_denial;
use crate::transcripts::json::{JsonText, LazyJson};
use crate::transcripts::log::{SessionLog, Thread};
use crate::transcripts::log_builder::{LogBuilder, PendingCall};
use crate::transcripts::options::ReadOptions;
use crate::transcripts::tool_call::{TextEdit, ToolAction, ToolResult};

/// Programs that edit files in ways which their command line does not show.
const INTERPRETERS: [&str; 5] = ["python", "python3", "node", "ruby", "perl"];

/// Reads one session's messages and parts, in order.
pub struct OpenCodeReader<'a> {
    pub builder: LogBuilder<'a>,
    is_person: bool,
    /// The scripts of this message in which no write or test run was seen.
    opaque_scripts: Vec<String>,
}

impl<'a> OpenCodeReader<'a> {
    pub fn new(info: &SessionInfo, file: &ArcStr, options: ReadOptions<'a>) -> Self {
        let mut builder = LogBuilder::new(options, file, "build");
        builder.log.session = info.id.as_str().into();
        builder.enter(&info.directory);
        if let Some(parent) = &info.parent {
            builder.become_child(parent, Thread { id: builder.log.session.clone(), known_by: None });
        }
        Self { builder, is_person: false, opaque_scripts: Vec::new() }
    }

    pub fn message(&mut self, message: &OpenCodeMessage, line: Option<usize>) {
        self.builder.advance(line, timestamp(message.time.created));
        self.builder.act_as(&message.agent.text().or(message.mode.text()).unwrap_or_default());
        if let Some(folders) = &message.path {
            self.builder.enter(&folders.cwd);
        }
        self.is_person = &*message.role == "user" && self.builder.log.parent.is_none();
        self.opaque_scripts.clear();
        if self.is_person {
            self.builder.message(&message.text.joined_text());
        }
        for part in message.content.read::<Vec<LazyJson>>().unwrap_or_default() {
            self.part(part.source(), line);
        }
    }

    pub fn part(&mut self, json: &str, line: Option<usize>) {
        let Ok(part) = serde_json::from_str::<MessagePart>(json) else { return self.builder.skip(line) };
        let started = part.state.time.created.or(part.time.and_then(|time| time.created));
        self.builder.advance(line, timestamp(started));
        match &*part.r#type {
            "text" if self.is_person && part.synthetic != Some(true) => self.builder.message(&part.text.joined_text()),
            "tool" => self.tool(&part),
            "patch" => self.changed_files(&part.files.read::<Vec<JsonText>>().unwrap_or_default()),
            _ => {}
        }
    }

    fn tool(&mut self, part: &MessagePart) {
        let tool = part.tool_name();
        let state = &part.state;
        self.builder.may_lack_todo_tool = part.is_from_version_2();
        if tool == "question" {
            let answers: Vec<Vec<String>> = state.tool_metadata().answers.read().unwrap_or_default();
            return self.builder.message(&answers.concat().join("\n"));
        }
        let id = part.call_id.as_deref().or(part.id.as_deref());
        let Some(action) = tools::action(tool, state.input) else {
            let has_run = matches!(&*state.status, "completed" | "running");
            if has_run && tools::may_write_or_run(tool, state.input) {
                self.builder.add_unread(&self.builder.here.clone(), id.map(Into::into));
            }
            return;
        };
        let call = self.builder.begin(id, action);
        let metadata = state.tool_metadata();
        let child = metadata.child.text();
        let before = metadata.filediff.as_ref().and_then(|diff| diff.before.text());
        let original = match before.as_deref() {
            None if metadata.exists.read() == Some(false) => Some(""),
            original => original,
        };
        let done = ToolResult { child: child.as_deref(), original, ..ToolResult::DONE };
        match (&*state.status, &call.action) {
            (_, ToolAction::Delegation(_)) if child.is_some() => self.builder.finish(call, done),
            ("error", _) if is_denial(state.error.source()) => self.builder.finish(call, ToolResult::BLOCKED),
            ("error", ToolAction::Shell { .. }) if state.error.source().contains("aborted") => {
                self.builder.finish(call, ToolResult::ended(CallEnding::Killed, ""));
            }
            ("completed", ToolAction::McpShell { .. }) => self.builder.finish_mcp(call, false, &state.text()),
            ("error", ToolAction::McpShell { .. }) => self.builder.finish_mcp(call, true, &state.error.joined_text()),
            ("error", _) => self.builder.finish(call, ToolResult::BLOCKED),
            ("completed", ToolAction::Shell { .. }) => self.finish_command(call, &state.text(), &metadata),
            ("completed", _) => self.builder.finish(call, done),
            _ => self.builder.abandon(call),
        }
    }

    fn finish_command(&mut self, call: PendingCall, output: &str, metadata: &ToolMetadata) {
        let ending = match metadata.exit.read() {
            Some(status) => CallEnding::Exited(status),
            None if metadata.status.text().as_deref() == Some("running") => return self.builder.abandon(call),
            // That is where a timeout or an abort is noted.
            None if output.contains("<bash_metadata>") => CallEnding::Killed,
            None => CallEnding::Unknown,
        };
        let script = match &call.action {
            ToolAction::Shell { command, .. }
                if command.split_whitespace().any(|word| INTERPRETERS.contains(&word)) =>
            {
                Some(command.clone())
            }
            _ => None,
        };
        let entries = self.builder.log.entries.len();
        self.builder.finish(call, ToolResult::ended(ending, output));
        if self.builder.log.entries.len() == entries {
            self.opaque_scripts.extend(script);
        }
    }

    /// Reads the files that changed during a step. A formatter, git or a person may have changed some, so a file
    /// counts as written only if a script named it.
    fn changed_files(&mut self, files: &[JsonText]) {
        for path in files {
            let name = last_written_name(path);
            if self.opaque_scripts.iter().any(|script| script.contains(name)) {
                let write = ToolAction::Write { path: (**path).into(), edits: vec![TextEdit::default()] };
                self.builder.finish(self.builder.begin(None, write), ToolResult::DONE);
            }
        }
    }

    pub fn finish(self) -> SessionLog {
        self.builder.into_log()
    }
}
