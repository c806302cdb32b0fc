//! Pairs each tool result with its call.

use std::borrow::Cow;

use super::reader::{ClaudePending, ClaudeReader};
use super::record::{ContentBlock, ToolUseResult};
use super::skim::{self, SkimmedLine};
use super::tools::{self, FollowUp};
use super::{side_files, speech};
use crate::activity::CallEnding;
use crate::transcripts::json::LazyJson;
use crate::transcripts::log::is_unique_call;
use crate::transcripts::log_builder::PendingCall;
use crate::transcripts::tool_call::{ToolAction, ToolResult};

/// How many results may wait for their calls. Some never get one, as after a rewind.
const EARLY_RESULTS: usize = 16;

/// Claude Code sometimes logs a result a line or two ahead of its call.
pub struct EarlyResult {
    id: String,
    is_error: bool,
    content: String,
    /// The record's `toolUseResult`, as JSON.
    detail: String,
}

impl ClaudeReader<'_> {
    /// Deals with a line that a search tells enough about. Returns false if the line must be parsed.
    pub(super) fn read_without_parsing(&mut self, line: &str) -> bool {
        let id = match skim::classify(line) {
            Some(SkimmedLine::Success(id)) => id,
            other => return other.is_some(),
        };
        match self.pending.get(id) {
            Some(ClaudePending::Ignored) => {}
            Some(ClaudePending::Call(call)) if call.action.needs_only_success() => {}
            _ => return false,
        }
        if let Some(ClaudePending::Call(call)) = self.pending.remove(id) {
            self.builder.finish(call, ToolResult::DONE);
        }
        true
    }

    pub(super) fn result(&mut self, block: &ContentBlock, detail: LazyJson) {
        let is_error = block.is_error == Some(true);
        if is_error && let Some(said) = speech::feedback(block.result_text()) {
            self.builder.message(said);
        }
        let id = &*block.tool_use_id;
        if let Some(pending) = self.pending.remove(id) {
            self.answer(pending, block.result_text(), is_error, detail);
        } else if is_unique_call(id) {
            let content = block.result_text().to_owned();
            let detail = detail.source().into();
            self.early.truncate(EARLY_RESULTS - 1);
            self.early.push_front(EarlyResult { id: id.into(), is_error, content, detail });
        }
    }

    pub(super) fn claim_early_result(&mut self, id: &str) {
        if let Some(result) = self.early.iter().position(|result| result.id == id).and_then(|at| self.early.remove(at))
            && let Some(pending) = self.pending.remove(id)
        {
            let detail = serde_json::from_str(&result.detail).unwrap_or_default();
            self.answer(pending, &result.content, result.is_error, detail);
        }
    }

    fn answer(&mut self, pending: ClaudePending, content: &str, is_error: bool, detail: LazyJson) {
        match pending {
            ClaudePending::Ignored => {}
            ClaudePending::Follow(_) if is_error => {}
            ClaudePending::Follow(follow) => self.finish_follow_up(follow, content, &ToolUseResult::of(detail)),
            ClaudePending::Call(call) => match call.action {
                ToolAction::Shell { .. } | ToolAction::PowerShell(_) => {
                    self.finish_command(call, content.into(), is_error, &ToolUseResult::of(detail))
                }
                ToolAction::Delegation(_) => {
                    self.finish_delegation(call, content, is_error, &ToolUseResult::of(detail))
                }
                ToolAction::McpShell { .. } => self.builder.finish_mcp(call, is_error, content),
                _ if is_error => self.builder.finish(call, ToolResult::BLOCKED),
                _ if call.action.needs_only_success() => self.builder.finish(call, ToolResult::DONE),
                _ => {
                    let detail = ToolUseResult::of(detail);
                    let is_new = detail.r#type.text().as_deref() == Some("create");
                    let original = match detail.original_file.as_deref() {
                        None if is_new => Some(""),
                        original => original,
                    };
                    self.builder.finish(call, ToolResult { original, ..ToolResult::DONE });
                }
            },
        }
    }

    fn finish_command(&mut self, call: PendingCall, mut text: Cow<str>, is_error: bool, detail: &ToolUseResult) {
        if !is_error && text.starts_with("Monitor started") {
            let id = detail.task_id.text();
            let task = id.as_deref().or_else(|| tools::word_after(&text, "(task ")).unwrap_or_default();
            return self.background.start_monitor(task, call, &mut self.builder);
        }
        let task = detail.background_task_id.text();
        if !is_error && let Some(task) = task.as_deref().or_else(|| announced_task(&text)) {
            return self.background.start(task, call, &mut self.builder);
        }
        if text.starts_with("<persisted-output>") {
            text = self.whole_output(&text, detail).unwrap_or_default().into();
        }
        let (ending, output) = tools::shell_ending(&text, is_error, detail);
        if let Some(command) = call.action.command() {
            self.background.show_through(command, output);
        }
        self.builder.finish(call, ToolResult::ended(ending, output));
    }

    /// The output of which `preview` shows only the start. That start is not a run's verdict, so it is never used.
    fn whole_output(&self, preview: &str, detail: &ToolUseResult) -> Option<String> {
        if let Some(output) = self.path.and_then(|path| side_files::spilled_output(path, preview)) {
            return Some(output);
        }
        if detail.persisted_output_path.is_present() {
            return None;
        }
        detail.stdout.text().map(Into::into)
    }

    fn finish_delegation(&mut self, call: PendingCall, text: &str, is_error: bool, detail: &ToolUseResult) {
        let id = detail.agent_id.text();
        let child = id.as_deref().or_else(|| tools::word_after(text, "agentId: "));
        let was_interrupted = text.starts_with("[Request interrupted");
        let ending = if is_error && !was_interrupted { CallEnding::Blocked } else { CallEnding::Exited(0) };
        self.builder.finish(call, ToolResult { child, ..ToolResult::ended(ending, "") });
    }

    fn finish_follow_up(&mut self, follow: FollowUp, text: &str, detail: &ToolUseResult) {
        match follow {
            FollowUp::Poll(task) => self.background.poll(&task, text, &mut self.builder),
            FollowUp::Peek(task) => self.background.peek(&task, &tools::without_line_numbers(text)),
            FollowUp::ReadLog(path) => self.read_log(&path, text),
            FollowUp::Stop(task) => self.background.stop(&task, &mut self.builder),
            FollowUp::AddTodo => self.count_todos(self.todos + 1),
            FollowUp::DropTodo => self.count_todos(self.todos.saturating_sub(1)),
            FollowUp::Question => self.builder.message(&detail.joined_answers()),
        }
    }

    /// Reading a file shows what `cat` would.
    fn read_log(&mut self, path: &str, shown: &str) {
        let Ok(command) = shlex::try_join(["cat", path]) else { return };
        let call = self.builder.begin(None, ToolAction::Shell { command, folder: None });
        self.finish_command(call, tools::without_line_numbers(shown), false, &ToolUseResult::default());
    }

    fn count_todos(&mut self, count: usize) {
        self.todos = count;
        self.builder.finish(self.builder.begin(None, ToolAction::Todos(count)), ToolResult::DONE);
    }
}

/// The task's id, if a result says that its command goes on in the background.
fn announced_task(result: &str) -> Option<&str> {
    if !result.starts_with("Command ") || !result.lines().next()?.contains("background") {
        return None;
    }
    tools::word_after(result, "ID: ")
}
