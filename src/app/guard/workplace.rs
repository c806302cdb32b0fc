//! The repository in which an agent works, and what its calls amount to there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::store::SessionStore;
use crate::activity::{CallEnding, Drafts, Interpreter, InterpreterMemory};
use crate::agents::HookCall;
use crate::app::audit::SharedSetup;
use crate::git::Repository;
use crate::model::error::Result;
use crate::model::event::{Event, EventKind, EventSource};
use crate::model::ids::CommitId;
use crate::model::path::RepoPath;
use crate::read::input::AuditRequest;
use crate::read::policy_files;
use crate::system::host::Host;
use crate::transcripts::log_builder::LogBuilder;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::tool_call::{ToolAction, ToolResult};

pub struct Workplace<'a> {
    pub call: &'a HookCall,
    pub store: &'a SessionStore,
    pub shared: SharedSetup,
    /// The root of the work tree that holds the agent's working folder.
    pub root: PathBuf,
    pub head: Option<CommitId>,
    pub now: Timestamp,
    folder: String,
    /// The root as it really is, and as the agent spells it if that leads through a link.
    spellings: Vec<String>,
    /// Those, and every other work tree of the repository.
    roots: Vec<String>,
}

/// What a call does, or would do.
pub struct CallReading {
    pub events: Vec<Event>,
    /// The files that the agent's own write tool named.
    pub named_files: Vec<RepoPath>,
    pub memory: InterpreterMemory,
    pub drafts: Option<Drafts>,
}

/// The repository around the agent's working folder, if there is one with a work tree.
pub fn repository_of(call: &HookCall) -> Option<Repository> {
    let repo = Repository::around(&working_folder(call)?).ok()?;
    repo.work_tree()?;
    Some(repo)
}

fn working_folder(call: &HookCall) -> Option<PathBuf> {
    std::path::absolute(call.folder.as_deref().unwrap_or(".")).ok()
}

impl<'a> Workplace<'a> {
    pub fn open(call: &'a HookCall, repo: Repository, store: &'a SessionStore) -> Result<Self> {
        let root = repo.writable_work_tree()?.to_owned();
        let folder = working_folder(call).unwrap_or_else(|| root.clone());
        let spellings: Vec<_> = [root.as_path()].into_iter().chain(linked_root(&folder, &root)).map(text_of).collect();
        let roots = repo.work_trees().iter().map(|root| text_of(root)).chain(spellings.clone()).collect();
        let head = repo.find("HEAD");
        // An agent may work inside a CI job, but its work is not that job's event.
        let shared = SharedSetup::open(repo, Host::default(), &AuditRequest::default())?;
        policy_files::learn_layout(&shared.policy, &shared.repo, Vec::from_iter(head));
        Ok(Self { call, store, shared, root, head, now: Timestamp::now(), folder: text_of(&folder), spellings, roots })
    }

    /// Reads a call that has not been made, as if it were to succeed.
    pub fn foresee(&self, actions: &[ToolAction], memory: InterpreterMemory) -> CallReading {
        let drafts = Drafts::new(&self.root, &self.spellings);
        self.read(memory, Some(drafts), |builder| finish_all(builder, self.call, actions, ToolResult::DONE))
    }

    pub fn read_call(&self, actions: &[ToolAction], result: ToolResult, memory: InterpreterMemory) -> CallReading {
        self.read(memory, None, |builder| finish_all(builder, self.call, actions, result))
    }

    /// The event of a prompt. There is none if the words are the guard's own.
    pub fn read_prompt(&self, text: &str) -> Vec<Event> {
        self.read(InterpreterMemory::default(), None, |builder| builder.message(text)).events
    }

    /// Reads steps with the builder that reads transcripts, so that the guard and the audit see the same events.
    fn read(
        &self,
        memory: InterpreterMemory,
        drafts: Option<Drafts>,
        add: impl FnOnce(&mut LogBuilder),
    ) -> CallReading {
        let policy = &self.shared.policy;
        let mut builder = LogBuilder::new(self.read_options(), &self.call.session, &self.call.agent);
        builder.may_lack_todo_tool = self.call.may_lack_todo_tool;
        builder.here.folder = self.folder.as_str().into();
        builder.here.thread = self.call.thread.clone();
        builder.advance(None, Some(self.now));
        builder.resume(Interpreter::resume(policy, &self.roots, memory, drafts));
        add(&mut builder);
        let (memory, drafts) = builder.suspend().map(Interpreter::suspend).unwrap_or_default();
        let log = builder.into_log();
        let events = log.entries.into_iter().map(|entry| entry.event).collect();
        CallReading { events, named_files: log.showable_paths.into_iter().collect(), memory, drafts }
    }

    pub fn read_options(&self) -> ReadOptions<'_> {
        ReadOptions { policy: &self.shared.policy, roots: &self.roots, search: None }
    }

    /// An event of the agent that acts, at this moment.
    pub fn event(&self, kind: EventKind) -> Event {
        let HookCall { session, thread, agent, .. } = self.call;
        let source = Arc::new(EventSource { agent: agent.clone(), thread: thread.clone(), file: session.clone() });
        Event { source, time: Some(self.now), call: None, line: None, in_range: true, kind }
    }

    /// Whether a file or a folder is in any work tree of the repository.
    pub fn exists(&self, path: &str) -> bool {
        self.roots.iter().any(|root| Path::new(root).join(path).exists())
    }

    pub fn is_committed(&self, path: &str) -> bool {
        self.head.is_some_and(|head| matches!(self.shared.repo.file(head, path), Ok(Some(_))))
    }

    /// Whether git passes over a file, so that no audit will see it.
    pub fn is_ignored(&self, path: &str) -> bool {
        !self.is_committed(path) && self.shared.repo.is_ignored(path).unwrap_or(false)
    }
}

fn finish_all(builder: &mut LogBuilder, call: &HookCall, actions: &[ToolAction], result: ToolResult) {
    for action in actions {
        let begun = builder.begin(call.id.as_deref(), action.clone());
        match action {
            ToolAction::McpShell { .. } => {
                builder.finish_mcp(begun, result.ending == CallEnding::Blocked, result.output)
            }
            _ => builder.finish(begun, result),
        }
    }
}

/// The folder above `folder` that is the root under another name.
fn linked_root<'p>(folder: &'p Path, root: &Path) -> Option<&'p Path> {
    if folder.starts_with(root) {
        return None;
    }
    folder.ancestors().find(|above| dunce::canonicalize(above).is_ok_and(|real| real == root))
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().into()
}
