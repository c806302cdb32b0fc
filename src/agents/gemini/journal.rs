//! Replays a chat's records into the steps that happened.
//!
//! A message is written again as it grows, and later records rewind or mask the model's history. None of that
//! undoes a call, so each step keeps the place where it first appeared, and the first result that it got.

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::value::RawValue;

use super::record::{GeminiCall, GeminiPart, GeminiRecord, ShownDiff};
use super::shell::{self, UsersCommand};
use super::tools;
use crate::activity::CallEnding;
use crate::text::lines::LineCursor;
use crate::transcripts::stream::RawRecord;
use crate::transcripts::tool_call::ToolAction;

/// Gemini CLI starts its own messages in the user's role with one of these.
const NOT_TYPED: [&str; 3] = ["<session_context>", "<state_snapshot>", "System: "];

#[derive(Default)]
pub struct ChatJournal {
    pub session: String,
    pub project_hash: String,
    pub is_subagent: bool,
    pub steps: Vec<ChatStep>,
    /// The paths that the chat names. The project's root probably holds one of them.
    pub paths: FxHashSet<String>,
    pub broken_lines: Vec<usize>,
    /// How many messages and versions of them were read.
    pub versions: u32,
    /// Where each step is in `steps`, by its message's id and its position in that message.
    positions: FxHashMap<(String, usize), usize>,
    tracked_tasks: usize,
}

pub struct ChatStep {
    pub line: usize,
    pub time: Option<Timestamp>,
    pub kind: ChatStepKind,
}

pub enum ChatStepKind {
    Typed(String),
    Unfinished {
        id: Option<String>,
        action: ToolAction,
    },
    Finished(FinishedCall),
    /// A message that no person typed, or a call that changes nothing.
    Nothing,
}

pub struct FinishedCall {
    pub id: Option<String>,
    pub action: ToolAction,
    pub ending: CallEnding,
    pub output: String,
    /// The written file beforehand.
    pub original: Option<String>,
    pub child: Option<String>,
}

/// How a message came into the file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ChatOrigin {
    Recorded,
    /// In a copy of the model's history, which also holds text that Gemini CLI made up.
    History,
}

impl ChatJournal {
    pub fn add(&mut self, record: &GeminiRecord, raw: &RawRecord) {
        let mut cursor = LineCursor::new(&raw.text, raw.line);
        if let Some(hash) = &record.project_hash {
            self.project_hash = hash.to_string();
            self.session = record.session_id.as_deref().unwrap_or_default().into();
            self.is_subagent = record.kind.as_deref() == Some("subagent");
            self.paths.extend(record.directories.iter().flatten().map(|folder| folder.to_string()));
        }
        self.message(record, ChatOrigin::Recorded, &mut cursor);
        self.messages(&record.messages, ChatOrigin::Recorded, &mut cursor);
        if let Some(change) = &record.set {
            self.messages(&change.messages, ChatOrigin::History, &mut cursor);
        }
    }

    fn messages(&mut self, messages: &[&RawValue], origin: ChatOrigin, cursor: &mut LineCursor) {
        for json in messages {
            let line = cursor.move_to_slice(json.get());
            match serde_json::from_str(json.get()) {
                Ok(message) => self.message(&message, origin, cursor),
                Err(_) => self.broken_lines.push(line),
            }
        }
    }

    fn message(&mut self, message: &GeminiRecord, origin: ChatOrigin, cursor: &mut LineCursor) {
        self.versions = self.versions.saturating_add(1);
        let id = message.id.as_deref().map_or_else(|| self.versions.to_string(), String::from);
        let mut time = message.timestamp.time();
        if &*message.r#type == "user"
            && let Some(index) = self.open_step(&id, 0, cursor.line(), time)
            && let Some(kind) = self.users_step(message, origin)
        {
            self.steps[index].kind = kind;
        }
        for (position, json) in message.tool_calls.iter().flatten().enumerate() {
            let line = cursor.move_to_slice(json.get());
            let Ok(call) = serde_json::from_str::<GeminiCall>(json.get()) else {
                self.broken_lines.push(line);
                continue;
            };
            if let Some(index) = self.open_step(&id, position, line, time) {
                self.steps[index].kind = self.call_step(&call);
            }
            // Only a call's end has a time, so the next call is taken to begin then.
            time = call.timestamp.time().or(time);
        }
    }

    /// The index of a step that is new or unfinished, or `None` if this version of it comes too late.
    fn open_step(&mut self, message: &str, position: usize, line: usize, time: Option<Timestamp>) -> Option<usize> {
        let index = *self.positions.entry((message.into(), position)).or_insert(self.steps.len());
        match self.steps.get(index).map(|step| &step.kind) {
            None => self.steps.push(ChatStep { line, time, kind: ChatStepKind::Nothing }),
            Some(ChatStepKind::Unfinished { .. } | ChatStepKind::Nothing) => {}
            Some(_) => return None,
        }
        Some(index)
    }

    fn users_step(&mut self, message: &GeminiRecord, origin: ChatOrigin) -> Option<ChatStepKind> {
        let parts: Vec<GeminiPart> = message.content.read().unwrap_or_default();
        if parts.iter().any(|part| part.function_response.is_some()) {
            return None;
        }
        let content = if message.display_content.is_present() { message.display_content } else { message.content };
        let text = content.joined_text();
        if let Some(UsersCommand { command, ending, output }) = UsersCommand::parse(&text) {
            let action = ToolAction::Shell { command, folder: None };
            let call = FinishedCall { id: None, action, ending, output, original: None, child: None };
            return Some(ChatStepKind::Finished(call));
        }
        if text.starts_with("<session_context>") {
            // It lists the folders of the workspace.
            self.paths.extend(text.lines().filter_map(|line| line.trim().strip_prefix("- ")).map(String::from));
        }
        if origin == ChatOrigin::History || NOT_TYPED.iter().any(|start| text.starts_with(start)) {
            return None;
        }
        let own = text.split("--- Content from referenced files ---").next().unwrap_or_default();
        Some(ChatStepKind::Typed(shell::without_hook_context(own).into()))
    }

    fn call_step(&mut self, call: &GeminiCall) -> ChatStepKind {
        self.paths.extend(tools::named_path(call));
        let id = call.id.as_deref().map(String::from);
        let action = match (&*call.name, &*call.status) {
            ("ask_user", "success") => {
                return tools::answers(&call.result_text()).map_or(ChatStepKind::Nothing, ChatStepKind::Typed);
            }
            ("tracker_create_task", "success") => {
                self.tracked_tasks += 1;
                Some(ToolAction::Todos(self.tracked_tasks))
            }
            _ => tools::action(call),
        };
        let Some(action) = action else { return ChatStepKind::Nothing };
        if !matches!(&*call.status, "success" | "error" | "cancelled") {
            return ChatStepKind::Unfinished { id, action };
        }

        let result = call.result_text();
        let diff: ShownDiff = call.result_display.read().unwrap_or_default();
        self.paths.extend(diff.file_path.as_deref().or(tools::reported_path(&result)).map(String::from));
        let is_new_file = result.starts_with("Successfully created") || result.starts_with("Created new file");
        let original = if is_new_file { Some(String::new()) } else { diff.original_content.map(Into::into) };
        let (ending, output) = tools::ending(&action, &call.status, &result);
        let child = call.agent_id.as_deref().map(String::from);
        ChatStepKind::Finished(FinishedCall { id, action, ending, output: output.into(), original, child })
    }
}
