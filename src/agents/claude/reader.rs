//! Turns Claude Code's records into a log.

use std::collections::VecDeque;
use std::path::Path;

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use super::background::BackgroundTasks;
use super::record::{BlockKind, ClaudeRecord, ClaudeRecordKind, ContentBlock, RecordOutline, without_object_contents};
use super::results::EarlyResult;
use super::side_files::{self, SubagentMeta};
use super::tools::{ClaudeRequest, FollowUp};
use super::{speech, tools};
use crate::agents::{RecordReader, versions};
use crate::transcripts::error::TranscriptError;
use crate::transcripts::json::TextOrList;
use crate::transcripts::log::{SessionLog, Thread};
use crate::transcripts::log_builder::{CallSite, LogBuilder, PendingCall, UNNAMED};
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;
use crate::transcripts::stream::RawRecord;

/// Starts the id of the helper that compacts a conversation. It repeats its parent and does no work.
const COMPACTOR: &str = "acompact";
/// From this release on, the newer models are given no todo tool unless the user asks for one.
const OPTIONAL_TODOS_SINCE: [u32; 3] = [2, 1, 216];

/// A tool call whose result has not come yet.
pub enum ClaudePending {
    Call(PendingCall),
    Follow(FollowUp),
    /// Kept so that its result is not taken for one that came early.
    Ignored,
}

pub struct ClaudeReader<'a> {
    pub builder: LogBuilder<'a>,
    pub path: Option<&'a Path>,
    main_agent: ArcStr,
    /// The agent of each subagent's thread.
    agents: FxHashMap<ArcStr, ArcStr>,
    has_main_thread: bool,
    pub pending: FxHashMap<String, ClaudePending>,
    pub early: VecDeque<EarlyResult>,
    pub background: BackgroundTasks,
    /// What was typed mid-turn. Most of it is never logged again.
    queued: FxHashMap<String, CallSite>,
    pub todos: usize,
    /// A command that a person typed, and whose output has not come yet.
    pub typed_command: Option<PendingCall>,
}

impl<'a> RecordReader<'a> for ClaudeReader<'a> {
    fn read(&mut self, raw: &RawRecord) -> Result<(), TranscriptError> {
        if !raw.is_cut && self.read_without_parsing(&raw.text) {
            self.builder.advance(Some(raw.line), None);
            return Ok(());
        }
        if let Ok(record) = serde_json::from_str(&raw.text) {
            self.record(&record, raw.line);
        } else if let Some(line) = without_object_contents(&raw.text)
            && let Ok(record) = serde_json::from_str(&line)
        {
            self.record(&record, raw.line);
        } else {
            // Records of other types may use the same keys for other things.
            let kind = serde_json::from_str::<RecordOutline>(&raw.text).map(|outline| outline.r#type);
            if matches!(kind, Ok(ClaudeRecordKind::User | ClaudeRecordKind::Assistant) | Err(_)) {
                self.builder.skip_piece(raw);
            }
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut LogBuilder<'a> {
        &mut self.builder
    }

    fn finish(mut self: Box<Self>) -> SessionLog {
        self.finish_typed_command("");
        let Self { mut builder, pending, background, queued, has_main_thread, agents, .. } = *self;
        background.finish(&mut builder);
        for pending in pending.into_values() {
            if let ClaudePending::Call(call) = pending {
                builder.abandon(call);
            }
        }
        for (text, site) in &queued {
            builder.message_at(site, text);
        }
        let mut log = builder.into_log();
        if !has_main_thread && !agents.is_empty() {
            log.parent = Some(log.session.clone());
        }
        log
    }
}

impl<'a> ClaudeReader<'a> {
    pub fn new(source: &'a TranscriptSource, options: ReadOptions<'a>) -> Self {
        let builder = LogBuilder::new(options, &source.name, "claude");
        Self {
            main_agent: builder.here.agent.clone(),
            builder,
            path: source.path(),
            agents: FxHashMap::default(),
            has_main_thread: false,
            pending: FxHashMap::default(),
            early: VecDeque::new(),
            background: BackgroundTasks::default(),
            queued: FxHashMap::default(),
            todos: 0,
            typed_command: None,
        }
    }

    fn record(&mut self, record: &ClaudeRecord, line: usize) {
        self.builder.advance(Some(line), record.timestamp.time());
        if let Some(folder) = &record.cwd {
            self.builder.enter(folder);
        }
        if let Some(version) = record.version.text() {
            self.builder.may_lack_todo_tool = versions::is_at_least(&version, OPTIONAL_TODOS_SINCE);
        }
        if let Some(branch) = &record.git_branch {
            self.builder.check_out(branch);
        }
        // A resumed session starts with records that still carry the old id.
        let session = record.session_id.as_deref().or(record.stream_session_id.as_deref());
        if let Some(session) = session.filter(|&id| *self.builder.log.session != *id) {
            self.builder.log.session = session.into();
        }
        match record.r#type {
            ClaudeRecordKind::User | ClaudeRecordKind::Assistant => {
                let call = record.within_call.as_deref();
                let is_sidechain = record.is_sidechain == Some(true);
                let thread = if is_sidechain { Some(record.agent_id.as_deref().unwrap_or(UNNAMED)) } else { call };
                self.turn(record, thread, call, false);
            }
            ClaudeRecordKind::Progress => {
                if let Some(progress) = &record.data
                    && let Some(inner) = &progress.message
                {
                    let call = record.progress_of.as_deref();
                    self.turn(inner, progress.agent_id.as_deref().or(call).or(Some(UNNAMED)), call, true);
                }
            }
            ClaudeRecordKind::Attachment => self.attachment(record),
            ClaudeRecordKind::QueueOperation => self.queue(record),
            ClaudeRecordKind::AgentSetting => {
                self.main_agent = record.agent_setting.text().map_or(self.main_agent.clone(), |name| (*name).into());
            }
            ClaudeRecordKind::System if record.subtype.text().as_deref() == Some("task_notification") => {
                let task = record.task_id.text().unwrap_or_default();
                let summary = record.summary.text().unwrap_or_default();
                self.background.conclude(&task, &summary, &mut self.builder);
            }
            _ => {}
        }
    }

    /// Reads a message of the user or the assistant. `call` is the delegation that started `thread`.
    fn turn(&mut self, record: &ClaudeRecord, thread: Option<&str>, call: Option<&str>, is_copy: bool) {
        let Some(message) = &record.message else { return };
        self.switch_to(thread, call);
        if thread.is_some_and(|id| id.starts_with(COMPACTOR)) {
            return;
        }
        self.builder.here.is_copy = is_copy;
        let is_user = record.r#type == ClaudeRecordKind::User;
        let is_person = thread.is_none() && speech::is_from_a_person(record);
        match &message.content {
            TextOrList::Text(text) if is_user => self.user_text([&**text], is_person),
            TextOrList::Text(_) => {}
            TextOrList::List(blocks) => {
                for block in blocks_of(blocks, BlockKind::ToolUse) {
                    self.call(block);
                }
                for block in blocks_of(blocks, BlockKind::ToolResult) {
                    self.result(block, record.tool_use_result);
                }
                if is_user {
                    let texts: Vec<_> =
                        blocks_of(blocks, BlockKind::Text).filter_map(|block| block.text.text()).collect();
                    let has_result = blocks_of(blocks, BlockKind::ToolResult).next().is_some();
                    self.user_text(texts.iter().map(|text| &**text), is_person && !has_result);
                }
            }
        }
    }

    fn switch_to(&mut self, thread: Option<&str>, call: Option<&str>) {
        let Some(id) = thread else {
            self.has_main_thread = true;
            return self.leave_thread();
        };
        if !self.agents.contains_key(id) {
            let has_own_file = !self.has_main_thread && call.is_none();
            let meta = match self.path {
                Some(path) if has_own_file => side_files::subagent_meta(path).unwrap_or_default(),
                _ => SubagentMeta::default(),
            };
            let known_by = call.or(meta.tool_use_id.as_deref()).map(Into::into);
            self.builder.log.threads.push(Thread { id: id.into(), known_by });
            self.agents.insert(id.into(), meta.agent_type.as_deref().unwrap_or(UNNAMED).into());
        }
        if let Some((id, agent)) = self.agents.get_key_value(id) {
            self.builder.here.thread = Some(id.clone());
            self.builder.here.agent = agent.clone();
        }
    }

    fn leave_thread(&mut self) {
        let here = &mut self.builder.here;
        here.thread = None;
        here.agent = self.main_agent.clone();
        here.is_copy = false;
    }

    fn call(&mut self, block: &ContentBlock) {
        let id = block.id.as_deref().unwrap_or_default();
        let pending = match tools::request(&block.name, block.input) {
            Some(ClaudeRequest::Act(action)) => ClaudePending::Call(self.builder.begin(block.id.as_deref(), action)),
            Some(ClaudeRequest::Follow(follow)) => ClaudePending::Follow(follow),
            None if self.pending.contains_key(id) => return,
            None => ClaudePending::Ignored,
        };
        // Redaction can give two calls one id.
        if let Some(ClaudePending::Call(earlier)) = self.pending.insert(id.into(), pending) {
            self.builder.abandon(earlier);
        }
        self.claim_early_result(id);
    }

    /// Reads text in the user's role, which is a message only if a person typed it.
    fn user_text<'t>(&mut self, texts: impl IntoIterator<Item = &'t str>, is_person: bool) {
        let mut typed = Vec::new();
        for text in texts {
            self.background.notice(text, &mut self.builder);
            if is_person {
                self.read_typed_command(text);
                typed.extend(speech::typed(text));
            }
        }
        let typed = typed.join("\n");
        self.queued.remove(&typed);
        self.builder.message(&typed);
    }

    fn attachment(&mut self, record: &ClaudeRecord) {
        let Some(attachment) = record.attachment.as_ref().filter(|found| &*found.r#type == "queued_command") else {
            return;
        };
        let is_prompt = attachment.command_mode.text().is_none_or(|mode| &*mode == "prompt");
        let is_person = speech::is_human(attachment.origin.as_ref()).unwrap_or(is_prompt);
        self.leave_thread();
        self.user_text([&*attachment.prompt.joined_text()], is_person && record.is_sidechain != Some(true));
    }

    fn queue(&mut self, record: &ClaudeRecord) {
        let text = record.content.joined_text();
        self.background.notice(&text, &mut self.builder);
        let Some(typed) = speech::typed(&text) else { return };
        self.leave_thread();
        match record.operation.text().as_deref() {
            Some("enqueue") => {
                self.queued.entry(typed).or_insert_with(|| self.builder.here.clone());
            }
            Some("popAll") => {
                self.queued.remove(&typed);
            }
            _ => {}
        }
    }
}

fn blocks_of<'b, 'a>(blocks: &'b [ContentBlock<'a>], kind: BlockKind) -> impl Iterator<Item = &'b ContentBlock<'a>> {
    blocks.iter().filter(move |block| block.r#type == kind)
}
