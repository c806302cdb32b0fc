//! Turns Copilot CLI's events into a log.

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use super::record::{CopilotData, CopilotEvent};
use super::shells::OpenShells;
use super::tools::{CopilotFollowUp, CopilotRequest};
use super::{todos, tools};
use crate::agents::RecordReader;
use crate::agents::unplaced::AssumedRoot;
use crate::transcripts::error::TranscriptError;
use crate::transcripts::log::{SessionLog, Thread};
use crate::transcripts::log_builder::{LogBuilder, PendingCall, UNNAMED};
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;
use crate::transcripts::stream::RawRecord;
use crate::transcripts::tool_call::{TextEdit, ToolAction, ToolResult};

const MAIN_AGENT: &str = "copilot";

/// A tool call whose result has not come yet.
enum CopilotPending {
    Call(PendingCall),
    Follow(CopilotFollowUp),
}

pub struct CopilotReader<'a> {
    builder: LogBuilder<'a>,
    assumed_root: AssumedRoot<'a>,
    /// The agent of each subagent's thread.
    agents: FxHashMap<ArcStr, ArcStr>,
    pending: FxHashMap<String, CopilotPending>,
    /// The id of the call that the user made last. Its start may be logged a second time.
    users_call: Option<String>,
    running: OpenShells,
    todos: usize,
}

impl<'a> RecordReader<'a> for CopilotReader<'a> {
    fn read(&mut self, raw: &RawRecord) -> Result<(), TranscriptError> {
        let Ok(event) = serde_json::from_str::<CopilotEvent>(&raw.text) else {
            self.builder.skip_piece(raw);
            return Ok(());
        };
        self.builder.advance(Some(raw.line), event.timestamp.time());
        // Hooks and the assistant's messages repeat the calls, so they are among the events that are passed over.
        let handle: fn(&mut Self, &CopilotData) = match &*event.r#type {
            "session.start" | "session.resume" | "session.context_changed" => Self::context,
            "subagent.started" => Self::subagent,
            "user.message" => Self::message,
            "tool.user_requested" => Self::users_call,
            "tool.execution_start" => Self::call,
            "tool.execution_complete" => Self::result,
            "system.notification" => Self::notification,
            _ => return Ok(()),
        };
        match event.data.read::<CopilotData>() {
            Some(data) => {
                self.switch_to(event.agent_id.as_deref().or(data.parent_tool_call_id.as_deref()));
                handle(self, &data);
            }
            None => self.builder.skip_piece(raw),
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut LogBuilder<'a> {
        &mut self.builder
    }

    fn finish(self: Box<Self>) -> SessionLog {
        let Self { mut builder, pending, running, .. } = *self;
        running.finish(&mut builder);
        for pending in pending.into_values() {
            if let CopilotPending::Call(call) = pending {
                builder.abandon(call);
            }
        }
        builder.into_log()
    }
}

impl<'a> CopilotReader<'a> {
    pub fn new(source: &TranscriptSource, options: ReadOptions<'a>) -> Self {
        Self {
            builder: LogBuilder::new(options, &source.name, MAIN_AGENT),
            assumed_root: AssumedRoot::new(options),
            agents: FxHashMap::default(),
            pending: FxHashMap::default(),
            users_call: None,
            running: OpenShells::default(),
            todos: 0,
        }
    }

    fn switch_to(&mut self, thread: Option<&str>) {
        let Some(id) = thread else {
            self.builder.here.thread = None;
            return self.builder.act_as(MAIN_AGENT);
        };
        if !self.agents.contains_key(id) {
            self.builder.log.threads.push(Thread { id: id.into(), known_by: None });
            self.agents.insert(id.into(), UNNAMED.into());
        }
        if let Some((id, agent)) = self.agents.get_key_value(id) {
            self.builder.here.thread = Some(id.clone());
            self.builder.here.agent = agent.clone();
        }
    }

    fn context(&mut self, data: &CopilotData) {
        if self.builder.here.thread.is_some() {
            return;
        }
        if let Some(id) = data.session_id.as_deref() {
            self.builder.log.session = id.into();
        }
        if let Some(context) = &data.context {
            self.builder.enter(context.git_root.as_deref().unwrap_or_default());
            self.builder.enter(context.cwd.as_deref().unwrap_or_default());
            if self.builder.log.first_branch.is_none() {
                self.builder.log.first_branch = context.branch.as_deref().map(Into::into);
            }
        }
        self.builder.enter(data.cwd.as_deref().unwrap_or_default());
    }

    /// Ties a subagent's thread to the call that started it. In older versions the thread has that call's id.
    fn subagent(&mut self, data: &CopilotData) {
        let call: ArcStr = (*data.tool_call_id).into();
        let id = self.builder.here.thread.clone().unwrap_or_else(|| call.clone());
        self.agents.insert(id.clone(), data.agent_name.as_deref().unwrap_or(UNNAMED).into());
        self.builder.log.threads.push(Thread { id, known_by: Some(call) });
    }

    fn message(&mut self, data: &CopilotData) {
        let is_person = data.source.as_deref().is_none_or(|source| source == "user")
            && data.is_autopilot_continuation != Some(true)
            && self.builder.here.thread.is_none();
        if is_person {
            self.builder.message(&data.content.joined_text());
        }
    }

    fn users_call(&mut self, data: &CopilotData) {
        self.call(data);
        self.users_call = Some(data.tool_call_id.to_string());
    }

    fn call(&mut self, data: &CopilotData) {
        let id = &*data.tool_call_id;
        if self.users_call.as_deref() == Some(id) && self.pending.contains_key(id) {
            return;
        }
        let request = match &data.mcp_tool_name {
            Some(tool) => tools::request(&format!("mcp__{}", &**tool), data.arguments),
            None => tools::request(&data.tool_name, data.arguments),
        };
        let pending = match request {
            CopilotRequest::Act(action) => CopilotPending::Call(self.begin(id, action)),
            CopilotRequest::Follow(follow_up) => CopilotPending::Follow(follow_up),
        };
        // Redaction can give two calls one id.
        if let Some(CopilotPending::Call(earlier)) = self.pending.insert(id.into(), pending) {
            self.builder.abandon(earlier);
        }
    }

    fn result(&mut self, data: &CopilotData) {
        match self.pending.remove(&*data.tool_call_id) {
            Some(CopilotPending::Call(call)) => self.finish_call(call, data),
            Some(CopilotPending::Follow(follow_up)) if data.has_succeeded() => self.finish_follow_up(follow_up, data),
            _ => self.edited_files(data),
        }
    }

    fn finish_call(&mut self, call: PendingCall, data: &CopilotData) {
        match call.action {
            ToolAction::Shell { .. } => self.running.take_result(call, data, &mut self.builder),
            ToolAction::McpShell { .. } => self.builder.finish_mcp(call, !data.has_succeeded(), &data.outcome_text()),
            _ if !data.has_succeeded() => self.builder.finish(call, ToolResult::BLOCKED),
            // `create` refuses a file that exists.
            ToolAction::Write { .. } if data.outcome_text().starts_with("Created file") => {
                self.builder.finish(call, ToolResult { original: Some(""), ..ToolResult::DONE });
            }
            _ => self.builder.finish(call, ToolResult::DONE),
        }
    }

    fn finish_follow_up(&mut self, follow_up: CopilotFollowUp, data: &CopilotData) {
        match follow_up {
            CopilotFollowUp::Poll(shell) => self.running.poll(&shell, data, &mut self.builder),
            CopilotFollowUp::Stop(shell) => self.running.stop(&shell),
            CopilotFollowUp::Query(query) => {
                if let Some(added) = todos::rows_added(&query, &data.outcome_text()) {
                    self.todos = self.todos.saturating_add_signed(added);
                    let call = self.begin(&data.tool_call_id, ToolAction::Todos(self.todos));
                    self.builder.finish(call, ToolResult::DONE);
                }
            }
            CopilotFollowUp::Question => self.builder.message(tools::answer(&data.outcome_text()).unwrap_or_default()),
            CopilotFollowUp::Other => self.edited_files(data),
        }
    }

    /// Reads the files that a tool says it changed, for a call whose arguments did not show them.
    fn edited_files(&mut self, data: &CopilotData) {
        for file in data.file_edits.iter().flatten() {
            let write = ToolAction::Write { path: file.path.to_string(), edits: vec![TextEdit::default()] };
            let call = self.begin(&data.tool_call_id, write);
            self.builder.finish(call, ToolResult::DONE);
        }
    }

    fn notification(&mut self, data: &CopilotData) {
        if let Some(notice) = &data.kind {
            self.running.notice(notice);
        }
    }

    fn begin(&mut self, id: &str, action: ToolAction) -> PendingCall {
        self.assumed_root.place(&action, &mut self.builder);
        self.builder.begin(Some(id), action)
    }
}
