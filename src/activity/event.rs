//! The facts that rules see. They hold no free text, so a record can store all of them.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::TestRun;
use crate::briefs::{Delegation, Message};
use crate::finding::Location;
use crate::path::RepoPath;
use crate::policy::paths::Role;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The agent's name, such as `build` or `Explore`.
    pub agent: Arc<str>,
    /// The id of the subagent's own thread; none on the session's main thread.
    pub thread: Option<Arc<str>>,
    pub time: Option<Timestamp>,
    /// The id of the tool call that began it.
    pub call: Option<Arc<str>>,
    pub place: Place,
    /// Otherwise it is only context, and draws no finding.
    pub in_range: bool,
    pub kind: EventKind,
}

/// Where in a transcript or record. A database has no lines.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub file: Arc<str>,
    pub line: Option<usize>,
}

impl Place {
    pub fn location(&self) -> Location {
        Location { line: self.line, ..Location::file(&self.file) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EventKind {
    UserMessage(Message),
    Write(Write),
    TestRun(TestRun),
    Commit,
    Todos { count: usize },
    Delegation(Delegation),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Write {
    /// None outside the repository.
    pub path: Option<RepoPath>,
    pub role: Role,
    /// It was attempted, and did not happen.
    #[serde(default)]
    pub blocked: bool,
}
