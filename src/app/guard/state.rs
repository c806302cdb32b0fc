//! What the guard remembers of a session between two steps. It holds no text of a prompt, a command or an output,
//! and no list in it grows with the number of steps.

use std::collections::VecDeque;

use arcstr::ArcStr;
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::gate_context::GateContext;
use super::typed_runs;
use super::workplace::Workplace;
use crate::activity::InterpreterMemory;
use crate::agents::HookStep;
use crate::cycle::Cycle;
use crate::model::error::Result;
use crate::model::event::{Event, EventKind, Write, WriteEffect};
use crate::model::path::RepoPath;
use crate::model::test_run::TestRun;
use crate::text;
use crate::transcripts::tool_call::ToolAction;

const MOST_OPEN_CALLS: usize = 16;
const MOST_WRITTEN_FILES: usize = 256;
const MOST_ADVICE: usize = 256;

#[derive(Default, Serialize, Deserialize)]
pub struct GuardState {
    /// Goes into each digest, so that none confirms a guess at a command once it has left this machine.
    salt: u32,
    pub cycle: Cycle,
    /// How many units of work have ended.
    pub units: usize,
    pub memory: InterpreterMemory,
    pub gates: GateContext,
    pub todos: usize,
    /// The commit that was checked out when the session began, and the one that was at its latest step.
    pub first_head: Option<String>,
    latest_head: Option<SeenHead>,
    /// The calls that were allowed and have not ended, oldest first.
    open_calls: VecDeque<OpenCall>,
    /// A digest of the call that ended last, with its result.
    pub last_result: Option<u32>,
    /// The files that the session wrote, newest first.
    pub written: VecDeque<WrittenFile>,
    /// It may have written other files too.
    pub has_unlisted_writes: bool,
    /// Digests of the advice that was given, newest first.
    advice_given: VecDeque<u32>,
    /// Code was denied for want of a run, and none has been seen since.
    pub awaits_run: bool,
    pub stops: StopLedger,
    /// How many bytes the transcript had at the latest step, and whether that step was a stop.
    pub transcript_length: u64,
    pub has_stopped: bool,
    /// A step was not seen, and the cycle has not been told yet.
    #[serde(skip)]
    pub has_missed_step: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SeenHead {
    /// A digest of the work tree's path.
    work_tree: u32,
    commit: String,
}

#[derive(Serialize, Deserialize)]
pub struct WrittenFile {
    pub path: RepoPath,
    /// The subagent that wrote it last.
    pub thread: Option<ArcStr>,
}

/// What was worked out before a call, and cannot be once it has changed the files.
#[derive(Serialize, Deserialize)]
pub struct OpenCall {
    /// See [`GuardState::key_of`].
    pub key: u32,
    pub began: Timestamp,
    pub thread: Option<ArcStr>,
    pub writes: Vec<ForeseenWrite>,
    /// Its test runs, which have no outcome yet.
    pub runs: Vec<TestRun>,
    /// The guard's own words, for an agent that takes none before a call.
    pub advice: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct ForeseenWrite {
    /// A digest of the path, which `write` lacks. The file may never come to be.
    pub file: u32,
    pub write: Write,
    /// The call does not show what the file will hold.
    pub is_unread: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct StopLedger {
    /// The agent has done something since an audit at its stop last let it go.
    pub has_news: bool,
    /// A finding's fingerprint, once for each time that the agent was sent back for it. Newest first.
    pub sent_back_for: VecDeque<String>,
    /// How often the agent was sent back since it was last let go, or a person spoke.
    pub in_a_row: usize,
}

impl GuardState {
    pub fn new() -> Self {
        let salt = text::number([&*Timestamp::now().as_nanosecond().to_string(), &*std::process::id().to_string()]);
        Self { salt, ..Self::default() }
    }

    /// The state of a session that takes up the work of this one.
    pub fn into_successor(self) -> Self {
        Self { salt: self.salt, cycle: self.cycle, latest_head: self.latest_head, ..Self::default() }
    }

    pub fn digest(&self, text: &str) -> u32 {
        text::number([&*self.salt.to_string(), text])
    }

    /// What the hooks before and after a call have in common: its id, or else what it asks for.
    pub fn key_of(&self, place: &Workplace, actions: &[ToolAction]) -> u32 {
        match &place.call.id {
            Some(id) => self.digest(&format!("{:?} {id}", place.call.thread)),
            None => self.digest(&format!("{:?} {actions:?}", place.call.thread)),
        }
    }

    /// Tells the cycle of what no hook showed: a step that the guard missed, a run that a person typed, or a
    /// commit by someone else.
    pub fn catch_up(&mut self, place: &Workplace) -> Result<()> {
        if std::mem::take(&mut self.has_missed_step) {
            self.add(place, &[place.event(EventKind::TestRun(TestRun::default()))])?;
        }
        typed_runs::add_new(place, self)?;
        let Some(head) = place.head else { return Ok(()) };
        let seen = SeenHead { work_tree: self.digest(&place.root.to_string_lossy()), commit: head.to_string() };
        self.first_head.get_or_insert_with(|| seen.commit.clone());
        if let Some(earlier) = self.latest_head.replace(seen.clone())
            && earlier.work_tree == seen.work_tree
            && earlier.commit != seen.commit
        {
            let repo = &place.shared.repo;
            let changes = repo.diff(repo.find(&earlier.commit), head)?;
            self.cycle.outside_commit(changes.iter().map(|change| &change.path));
            self.units += self.cycle.forget_the_past();
        }
        Ok(())
    }

    /// Adds events that have happened. Their paths must be ones that may be kept.
    pub fn add(&mut self, place: &Workplace, events: &[Event]) -> Result<()> {
        for event in events {
            self.cycle.apply(event);
            self.gates.remember(event);
            match &event.kind {
                EventKind::Write(write) if !write.blocked => self.add_write(write, event),
                EventKind::TestRun(_) | EventKind::UnreadCommand => self.awaits_run = false,
                EventKind::Todos { count } => self.todos = *count,
                _ => {}
            }
            self.stops.has_news |= !matches!(event.kind, EventKind::UserMessage(_));
        }
        self.units += self.cycle.forget_the_past();
        place.store.log(events)
    }

    fn add_write(&mut self, write: &Write, event: &Event) {
        self.has_unlisted_writes |= write.effect == WriteEffect::Unknown;
        let Some(path) = &write.path else { return };
        self.written.retain(|file| file.path != *path);
        self.written.push_front(WrittenFile { path: path.clone(), thread: event.source.thread.clone() });
        self.has_unlisted_writes |= self.written.len() > MOST_WRITTEN_FILES;
        self.written.truncate(MOST_WRITTEN_FILES);
    }

    pub fn writer_of(&self, path: &str) -> Option<&WrittenFile> {
        self.written.iter().find(|file| &*file.path == path)
    }

    /// An agent that runs two sets of hooks shows a call twice. The advice that waits from the first time is kept.
    pub fn open_call(&mut self, mut call: OpenCall) {
        if let Some(earlier) = self.close_call(call.key) {
            call.advice = call.advice.or(earlier.advice);
        }
        if self.open_calls.len() == MOST_OPEN_CALLS {
            self.open_calls.pop_front();
        }
        self.open_calls.push_back(call);
    }

    pub fn close_call(&mut self, key: u32) -> Option<OpenCall> {
        let position = self.open_calls.iter().position(|call| call.key == key)?;
        self.open_calls.remove(position)
    }

    /// The runs that have begun, and whose end has not been seen.
    pub fn open_runs(&self) -> impl Iterator<Item = &TestRun> {
        self.open_calls.iter().flat_map(|call| &call.runs)
    }

    /// Adds the open runs of the agent that acts, as runs with no result. It has moved on, so none may come.
    /// The main agent's stop gives up on those of its subagents too.
    pub fn give_up_on_runs(&mut self, place: &Workplace) -> Result<()> {
        let ends_all = matches!(place.call.step, HookStep::Stop) && place.call.thread.is_none();
        let own_calls = self.open_calls.iter_mut().filter(|call| ends_all || call.thread == place.call.thread);
        let runs = own_calls.flat_map(|call| std::mem::take(&mut call.runs));
        let events = runs.map(|run| place.event(EventKind::TestRun(run))).collect_vec();
        self.add(place, &events)
    }

    /// Notes that advice is given. Returns false if it was given before.
    pub fn is_new_advice(&mut self, subject: &str) -> bool {
        let digest = self.digest(subject);
        if self.advice_given.contains(&digest) {
            return false;
        }
        self.advice_given.push_front(digest);
        self.advice_given.truncate(MOST_ADVICE);
        true
    }
}
