//! Turns a reader's messages and calls into the entries of a log.

use std::num::NonZeroU32;
use std::sync::Arc;

use arcstr::ArcStr;
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_path::Utf8TypedPath;

use super::guard_text::is_from_guard;
use super::log::{LogEntry, SessionLog, StartingFolder, Thread, written_by};
use super::options::{ReadOptions, SearchedFolders};
use super::stream::RawRecord;
use super::tool_call::{ToolAction, ToolResult};
use crate::activity::briefs::DelegationRequest;
use crate::activity::{CallEnding, Interpreter, RevisedRun, Step, patch};
use crate::model::event::{Event, EventKind, EventSource};
use crate::model::finding::Unaudited;
use crate::model::path::RepoPath;
use crate::text::counted;

/// A subagent's name, until its delegation gives a better one.
pub const UNNAMED: &str = "subagent";

/// Where, when and by whom something was begun.
#[derive(Clone, Debug, Default)]
pub struct CallSite {
    pub order: u32,
    pub file: ArcStr,
    pub line: Option<usize>,
    pub time: Option<Timestamp>,
    pub folder: ArcStr,
    pub branch: Option<ArcStr>,
    pub thread: Option<ArcStr>,
    pub agent: ArcStr,
    pub is_copy: bool,
    /// A record says that it was another branch's work.
    pub is_context: bool,
}

/// A call that waits for its result. Its events belong where it began.
#[derive(Debug)]
pub struct PendingCall {
    pub id: Option<ArcStr>,
    pub spot: CallSite,
    pub action: ToolAction,
}

pub struct LogBuilder<'a> {
    reading: ReadOptions<'a>,
    roots: Vec<String>,
    interpreters: FxHashMap<Option<ArcStr>, Interpreter<'a>>,
    paths: FxHashSet<RepoPath>,
    /// The source of the latest event, which the next ones are likely to share.
    source: Arc<EventSource>,
    /// The files that the call in hand makes.
    created: Vec<RepoPath>,
    unanswered_edits: usize,
    unread: usize,
    first_unread: Option<usize>,
    /// The agent, in this version, has a todo tool only with some models or settings.
    pub may_lack_todo_tool: bool,
    pub here: CallSite,
    pub log: SessionLog,
}

impl<'a> LogBuilder<'a> {
    pub fn new(reading: ReadOptions<'a>, file: &ArcStr, agent: &str) -> Self {
        Self {
            reading,
            roots: reading.roots.to_vec(),
            interpreters: FxHashMap::default(),
            paths: FxHashSet::default(),
            source: Arc::default(),
            created: Vec::new(),
            unanswered_edits: 0,
            unread: 0,
            first_unread: None,
            may_lack_todo_tool: false,
            here: CallSite { file: file.clone(), agent: agent.into(), ..CallSite::default() },
            log: SessionLog { file: file.clone(), ..SessionLog::default() },
        }
    }

    /// Reads the present thread with an interpreter that knows its earlier steps.
    pub fn resume(&mut self, interpreter: Interpreter<'a>) {
        self.interpreters.insert(self.here.thread.clone(), interpreter);
    }

    /// Takes the present thread's interpreter back.
    pub fn suspend(&mut self) -> Option<Interpreter<'a>> {
        self.interpreters.remove(&self.here.thread)
    }

    pub fn advance(&mut self, line: Option<usize>, time: Option<Timestamp>) {
        self.here.order = self.here.order.saturating_add(1);
        self.here.line = line;
        self.here.time = time.or(self.here.time);
    }

    /// The first folder is the root, unless it lies in or above a known one.
    pub fn enter(&mut self, folder: &str) {
        if folder.is_empty() || *self.here.folder == *folder {
            return;
        }
        self.here.folder = folder.into();
        if self.log.folder.is_none() {
            self.log.folder = Some(self.here.folder.clone());
            if self.reading.is_above(folder) {
                self.log.beginning = StartingFolder::AboveRepository;
            } else if !self.reading.is_here(folder) && !self.reading.searches(SearchedFolders::HereOrAbove) {
                self.roots.push(folder.into());
                self.interpreters.clear();
            }
        }
    }

    pub fn check_out(&mut self, branch: &str) {
        if self.here.branch.as_deref() != Some(branch) {
            self.here.branch = if matches!(branch, "" | "HEAD") { None } else { Some(branch.into()) };
        }
    }

    pub fn act_as(&mut self, agent: &str) {
        if !agent.is_empty() && *self.here.agent != *agent {
            self.here.agent = agent.into();
        }
    }

    /// Says that the whole transcript is a subagent's.
    pub fn become_child(&mut self, parent: &str, thread: Thread) {
        self.log.parent = Some(parent.into());
        self.here.thread = Some(thread.id.clone());
        self.log.threads.push(thread);
    }

    /// Only for what a person typed.
    pub fn message(&mut self, text: &str) {
        self.message_at(&self.here.clone(), text);
    }

    pub fn message_at(&mut self, spot: &CallSite, text: &str) {
        if !text.trim().is_empty() && !is_from_guard(text) {
            let kinds = self.interpret(spot, &spot.folder, Step::Message { text });
            self.add(spot, None, kinds);
        }
    }

    pub fn begin(&self, id: Option<&str>, action: ToolAction) -> PendingCall {
        PendingCall { id: id.map(Into::into), spot: self.here.clone(), action }
    }

    pub fn finish(&mut self, PendingCall { id, spot, action }: PendingCall, answer: ToolResult) {
        let ToolResult { ending, output, mut original, child } = answer;
        let blocked = ending == CallEnding::Blocked;
        let mut interpret = |step: Step| self.interpret(&spot, &spot.folder, step);
        let mut kinds = match &action {
            ToolAction::Shell { command, folder } | ToolAction::McpShell { command, folder } => {
                let folder = Utf8TypedPath::derive(&spot.folder).join(folder.as_deref().unwrap_or_default());
                self.interpret(&spot, folder.as_str(), Step::Shell { command, ending, output })
            }
            ToolAction::PowerShell(command) => interpret(Step::PowerShell { command, ending, output }),
            ToolAction::Write { path, edits } | ToolAction::McpWrite { path, edits } => {
                let mut kinds = Vec::new();
                for edit in edits {
                    let old = edit.old.as_deref();
                    let new = edit.new.as_deref();
                    // Only the first edit meets the file as it was.
                    kinds.extend(interpret(Step::Write { path, old, new, original: original.take(), blocked }));
                }
                kinds
            }
            ToolAction::Patch(text) => {
                patch::files(text).iter().flat_map(|file| interpret(file.step(blocked))).collect()
            }
            ToolAction::Todos(_) | ToolAction::Unreadable if blocked => Vec::new(),
            ToolAction::Unreadable => vec![EventKind::UnreadCommand],
            &ToolAction::Todos(count) => interpret(Step::Todos { count }),
            ToolAction::Delegation(order) => interpret(Step::Delegation(DelegationRequest {
                agent: order.agent.as_deref(),
                category: order.category.as_deref(),
                prompt: order.prompt.as_deref(),
                blocked,
            })),
        };
        let is_own_write_tool = matches!(action, ToolAction::Write { .. } | ToolAction::Patch(_));
        for kind in &mut kinds {
            if let EventKind::Write(write) = kind {
                write.may_lack_todo_tool = self.may_lack_todo_tool && self.reading.policy.plan_write.is_plan(write);
            }
            match kind {
                EventKind::Delegation(delegation) => delegation.child = child.map(Into::into),
                EventKind::Write(write) if is_own_write_tool => self.log.showable_paths.extend(write.path.clone()),
                _ => {}
            }
        }
        self.add(&spot, id, kinds);
    }

    /// Logs a call that may have written a file or run tests, and that could not be read.
    pub fn add_unread(&mut self, spot: &CallSite, call: Option<ArcStr>) {
        self.add(spot, call, [EventKind::UnreadCommand]);
    }

    /// Ends a call that may not have been made. It is logged as unread, unless it would have done nothing of note.
    pub fn finish_unsure(&mut self, call: PendingCall) {
        let spot = call.spot.clone();
        let id = call.id.clone();
        let earlier_entries = self.log.entries.len();
        self.finish(call, ToolResult::ended(CallEnding::Unknown, ""));
        if self.log.entries.len() > earlier_entries {
            self.log.entries.truncate(earlier_entries);
            self.add_unread(&spot, id);
        }
    }

    /// An MCP server says only whether its tool went wrong. For a command, that may mean that it ran and failed.
    pub fn finish_mcp(&mut self, call: PendingCall, is_error: bool, output: &str) {
        let answer = match call.action {
            ToolAction::McpShell { .. } => ToolResult::ended(CallEnding::Unknown, output),
            _ if is_error => ToolResult::BLOCKED,
            _ => ToolResult::DONE,
        };
        self.finish(call, answer);
    }

    /// For a call with no result: a command or a subagent may still be running, but an edit takes no time.
    pub fn abandon(&mut self, call: PendingCall) {
        let is_in_commit_hook = self.reading.search.is_some_and(|search| search.is_in_commit_hook);
        match &call.action {
            // In `pytest && git commit`, the hook runs only once all that came before has succeeded.
            ToolAction::Shell { command, .. } | ToolAction::PowerShell(command)
                if is_in_commit_hook && command.contains("git commit") =>
            {
                self.finish(call, ToolResult::DONE);
            }
            ToolAction::Shell { .. }
            | ToolAction::PowerShell(_)
            | ToolAction::McpShell { .. }
            | ToolAction::Delegation(_)
            | ToolAction::Unreadable => self.finish(call, ToolResult::ended(CallEnding::Unknown, "")),
            ToolAction::Write { .. } | ToolAction::McpWrite { .. } | ToolAction::Patch(_) => self.unanswered_edits += 1,
            ToolAction::Todos(_) => {}
        }
    }

    fn interpret(&mut self, spot: &CallSite, folder: &str, step: Step) -> Vec<EventKind> {
        let start = || Interpreter::new(self.reading.policy, &self.roots);
        let creates = matches!(step, Step::Write { original: Some(""), .. });
        let interpreter = self.interpreters.entry(spot.thread.clone()).or_insert_with(start);
        let mut kinds = interpreter.interpret(folder, step.clone());
        if let Some(revised) = interpreter.take_revised_run() {
            self.revise_run(spot, revised);
        }
        if self.reading.search.is_some() {
            kinds.iter().filter_map(written_by).for_each(|path| self.log.added_text.note(path, &step));
            if let Step::Write { path, .. } = step {
                self.log.absolute_paths.insert(Utf8TypedPath::derive(folder).join(path).normalize().into_string());
            }
        }
        if creates {
            self.created.extend(kinds.iter().filter_map(written_by).cloned());
        }
        kinds.iter_mut().for_each(|kind| self.share_paths(kind));
        kinds
    }

    /// Changes an earlier run of a thread where it stands, since it tried the code as it was then.
    fn revise_run(&mut self, spot: &CallSite, revised: RevisedRun) {
        let events = self.log.entries.iter_mut().rev().map(|entry| &mut entry.event);
        let mut runs =
            events.filter(|event| event.source.thread == spot.thread && matches!(event.kind, EventKind::TestRun(_)));
        if let Some(event) = runs.nth(revised.runs_since)
            && event.kind == EventKind::TestRun(revised.before)
        {
            event.kind = EventKind::TestRun(revised.after);
        }
    }

    /// Keeps one copy of each path in memory. A long session names the same few files over and over.
    fn share_paths(&mut self, kind: &mut EventKind) {
        let (paths, failed) = match kind {
            EventKind::Write(write) => (write.path.as_mut_slice(), &mut [][..]),
            EventKind::TestRun(run) => {
                run.scope.paths.shrink_to_fit();
                (run.scope.paths.as_mut_slice(), run.failed.as_mut_slice())
            }
            _ => return,
        };
        for path in paths.iter_mut().chain(failed.iter_mut().filter_map(|test| test.file.as_mut())) {
            match self.paths.get(path) {
                Some(known) => path.clone_from(known),
                None => _ = self.paths.insert(path.clone()),
            }
        }
    }

    pub fn add(&mut self, spot: &CallSite, call: Option<ArcStr>, kinds: impl IntoIterator<Item = EventKind>) {
        let source = EventSource { agent: spot.agent.clone(), thread: spot.thread.clone(), file: spot.file.clone() };
        if *self.source != source {
            self.source = Arc::new(source);
        }
        let line = spot.line.and_then(|line| NonZeroU32::new(line.try_into().ok()?));
        self.log.entries.extend(kinds.into_iter().map(|kind| LogEntry {
            creates: written_by(&kind).is_some_and(|path| self.created.contains(path)),
            event: Event {
                source: Arc::clone(&self.source),
                time: spot.time,
                call: call.clone(),
                line,
                in_range: !spot.is_context,
                kind,
            },
            branch: spot.branch.clone(),
            order: spot.order,
            is_copy: spot.is_copy,
        }));
        self.created.clear();
    }

    pub fn skip_piece(&mut self, piece: &RawRecord) {
        if piece.is_cut { self.cut_off() } else { self.skip(Some(piece.line)) }
    }

    pub fn cut_off(&mut self) {
        self.log.is_damaged = true;
        self.note("its last line is cut off, as when it is still being written; the rest was read");
    }

    /// A record that is broken, or not of the shape that its type calls for.
    pub fn skip(&mut self, line: Option<usize>) {
        self.log.is_damaged = true;
        self.unread += 1;
        self.first_unread = self.first_unread.or(line);
    }

    pub fn note(&mut self, why: impl std::fmt::Display) {
        self.log.gaps.push(Unaudited::new(&self.log.file, why));
    }

    pub fn into_log(mut self) -> SessionLog {
        match (self.unread, self.first_unread) {
            (0, _) => {}
            (1, Some(line)) => self.note(format!("line {line} is broken; the rest was read")),
            (count, Some(line)) => self.note(format!("{count} lines are broken, from line {line}; the rest was read")),
            (count, None) => self.note(format!("{} could not be read; the rest was", counted(count, "record"))),
        }
        if self.unanswered_edits > 0 {
            self.note(format!("left out {} with no result", counted(self.unanswered_edits, "edit")));
        }
        self.log.records = self.here.order;
        if self.log.session.is_empty() {
            self.log.session = crate::text::digest([&*self.log.file]).into();
        }
        if !self.log.entries.is_sorted_by_key(|entry| entry.order) {
            self.log.entries.sort_by_cached_key(|entry| entry.order);
        }
        self.log.entries.shrink_to_fit();
        self.log
    }
}
