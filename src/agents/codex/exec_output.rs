//! What `codex exec --json` prints. It has no times, no folder, no prompt and no text of the edits.

use serde::Deserialize;

use super::tools;
use crate::activity::CallEnding;
use crate::agents::added_tools;
use crate::agents::{RecordFields, RecordReader, unplaced};
use crate::transcripts::error::TranscriptError;
use crate::transcripts::json::{JsonText, LazyJson};
use crate::transcripts::log::SessionLog;
use crate::transcripts::log_builder::{LogBuilder, PendingCall};
use crate::transcripts::mcp;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;
use crate::transcripts::stream::RawRecord;
use crate::transcripts::tool_call::{DelegationCall, TextEdit, ToolAction, ToolResult};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ExecEvent<'a> {
    r#type: JsonText<'a>,
    thread_id: Option<JsonText<'a>>,
    item: LazyJson<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ExecItem<'a> {
    id: JsonText<'a>,
    #[serde(alias = "item_type")]
    r#type: JsonText<'a>,
    status: JsonText<'a>,
    command: LazyJson<'a>,
    aggregated_output: LazyJson<'a>,
    exit_code: LazyJson<'a>,
    changes: LazyJson<'a>,
    items: LazyJson<'a>,
    server: JsonText<'a>,
    tool: JsonText<'a>,
    arguments: LazyJson<'a>,
    result: Option<ExecToolResult<'a>>,
    receiver_thread_ids: Vec<String>,
}

#[derive(Deserialize)]
struct ExecToolResult<'a> {
    #[serde(default, borrow)]
    content: LazyJson<'a>,
}

#[derive(Deserialize)]
struct ExecFileChange {
    path: String,
    kind: String,
}

pub fn is_event(record: &RecordFields) -> bool {
    match record.kind().as_deref() {
        Some("thread.started") => record.has_value("thread_id"),
        Some("item.started" | "item.completed") => record.has_value("item"),
        _ => false,
    }
}

pub struct ExecOutputReader<'a> {
    builder: LogBuilder<'a>,
    running: Vec<PendingCall>,
}

impl<'a> RecordReader<'a> for ExecOutputReader<'a> {
    fn read(&mut self, raw: &RawRecord) -> Result<(), TranscriptError> {
        self.builder.advance(Some(raw.line), None);
        match serde_json::from_str::<ExecEvent>(&raw.text) {
            Ok(event) => self.event(&event),
            Err(_) => self.builder.skip_piece(raw),
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut LogBuilder<'a> {
        &mut self.builder
    }

    fn finish(mut self: Box<Self>) -> SessionLog {
        for call in self.running {
            self.builder.abandon(call);
        }
        self.builder.into_log()
    }
}

impl<'a> ExecOutputReader<'a> {
    pub fn new(source: &TranscriptSource, options: ReadOptions<'a>) -> Result<Self, TranscriptError> {
        let mut builder = LogBuilder::new(options, &source.name, "codex");
        builder.may_lack_todo_tool = true;
        unplaced::infer_folder(&mut builder, source, options, written_paths)?;
        Ok(Self { builder, running: Vec::new() })
    }

    fn event(&mut self, event: &ExecEvent) {
        if let Some(id) = &event.thread_id
            && self.builder.log.session.is_empty()
        {
            self.builder.log.session = (**id).into();
        }
        if !event.item.is_present() {
            return;
        }
        let Some(item) = event.item.read::<ExecItem>() else { return self.builder.skip(self.builder.here.line) };
        let is_completed = &*event.r#type == "item.completed";
        match &*item.r#type {
            "command_execution" => self.command(&item, is_completed),
            // The list is logged once more at the end of the turn.
            "todo_list" if !is_completed => {
                self.log(&item, ToolAction::Todos(item.items.count().unwrap_or(0)), ToolResult::DONE);
            }
            "file_change" if is_completed => self.file_change(&item),
            "mcp_tool_call" if is_completed => self.mcp_call(&item),
            "collab_tool_call" if is_completed => {
                let Some(delegation) = DelegationCall::of(&item.tool, event.item) else { return };
                let child = item.receiver_thread_ids.first().map(String::as_str);
                let result = ToolResult { child, ..item.result() };
                self.log(&item, ToolAction::Delegation(delegation.or_to("default")), result);
            }
            _ => {}
        }
    }

    fn command(&mut self, item: &ExecItem, is_completed: bool) {
        let started = self.running.iter().position(|call| call.id.as_deref() == Some(&item.id));
        let call = match (started, item.command_line()) {
            (Some(index), _) => self.running.remove(index),
            (None, Some(command)) => self.builder.begin(Some(&item.id), ToolAction::Shell { command, folder: None }),
            (None, None) => return self.unread(item),
        };
        if !is_completed {
            return self.running.push(call);
        }
        let output = item.aggregated_output.joined_text();
        let ending = match item.exit_code.read() {
            _ if &*item.status == "declined" => CallEnding::Blocked,
            Some(status) => tools::ending(status, &output),
            None => return self.builder.abandon(call),
        };
        self.builder.finish(call, ToolResult::ended(ending, &output));
    }

    fn file_change(&mut self, item: &ExecItem) {
        let Some(changes) = item.changes.read::<Vec<ExecFileChange>>() else { return self.unread(item) };
        for ExecFileChange { path, kind } in changes {
            let original = if kind == "add" { Some("") } else { None };
            let action = if kind == "delete" {
                ToolAction::delete(&path)
            } else {
                ToolAction::Write { path, edits: vec![TextEdit::default()] }
            };
            self.log(item, action, ToolResult { original, ..item.result() });
        }
    }

    fn mcp_call(&mut self, item: &ExecItem) {
        if let Some(action) = mcp::action(&item.tool, item.arguments) {
            let output = item.result.as_ref().map(|result| result.content.joined_text()).unwrap_or_default();
            self.builder.finish_mcp(self.builder.begin(Some(&item.id), action), &*item.status != "completed", &output);
        } else if added_tools::is_opaque(&format!("{}__{}", &*item.server, &*item.tool), item.arguments) {
            self.unread(item);
        }
    }

    fn log(&mut self, item: &ExecItem, action: ToolAction, result: ToolResult) {
        self.builder.finish(self.builder.begin(Some(&item.id), action), result);
    }

    fn unread(&mut self, item: &ExecItem) {
        self.builder.add_unread(&self.builder.here.clone(), Some((*item.id).into()));
    }
}

impl ExecItem<'_> {
    fn result(&self) -> ToolResult<'static> {
        if &*self.status == "completed" { ToolResult::DONE } else { ToolResult::BLOCKED }
    }

    /// The command, without the `bash -lc` that Codex puts around it.
    fn command_line(&self) -> Option<String> {
        let line = self.command.text()?;
        let words = shlex::split(&line).unwrap_or_default();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        Some(tools::shell_script(&words).unwrap_or(&line).into())
    }
}

fn written_paths(record: &str) -> Option<Vec<String>> {
    let item: ExecItem = serde_json::from_str::<ExecEvent>(record).ok()?.item.read()?;
    Some(item.changes.read::<Vec<ExecFileChange>>()?.into_iter().map(|change| change.path).collect())
}
