//! What one transcript holds, before it is joined to the others.

use std::sync::Arc;

use crate::activity::{Event, EventKind};
use crate::evidence::Recorded;
use crate::finding::Unaudited;
use crate::path::RepoPath;

#[derive(Debug, Default)]
pub struct Log {
    pub session: Arc<str>,
    /// The ids under which the session was resumed.
    pub aliases: Vec<Arc<str>>,
    /// The session or thread that started it, if the transcript is a subagent's.
    pub parent: Option<Arc<str>>,
    /// The file that it came from; the main one, once it is joined.
    pub file: Arc<str>,
    /// The first working folder.
    pub folder: Option<Arc<str>>,
    /// The branch at the start, for an agent that does not log later ones.
    pub first_branch: Option<Arc<str>>,
    /// How many records were read, which tells the latest of several copies.
    pub records: u32,
    pub entries: Vec<Entry>,
    /// The subagents whose steps are here.
    pub threads: Vec<Thread>,
    pub gaps: Vec<Unaudited>,
    /// Some of it could not be read.
    pub is_damaged: bool,
    /// It is in the neutral format.
    pub is_record: bool,
    pub evidence: Option<Recorded>,
}

#[derive(Debug)]
pub struct Entry {
    pub event: Event,
    /// The branch that was checked out, where the transcript says.
    pub branch: Option<Arc<str>>,
    /// Ranks the entries of one transcript by when they began.
    pub order: u32,
    /// It is a copy with less detail, which gives way to the original.
    pub is_copy: bool,
    /// It writes a file that was not there.
    pub creates: bool,
}

#[derive(Clone, Debug)]
pub struct Thread {
    pub id: Arc<str>,
    /// What its delegation knows it by, where that is not its id: the call's id, or a task's name.
    pub known_by: Option<Arc<str>>,
}

impl Log {
    pub fn events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.entries.iter().map(|entry| &entry.event)
    }

    pub fn ids(&self) -> impl Iterator<Item = &Arc<str>> {
        std::iter::once(&self.session).chain(&self.aliases)
    }

    pub fn start(&self) -> Option<jiff::Timestamp> {
        self.events().find_map(|event| event.time)
    }

    pub fn is_judged(&self) -> bool {
        self.events().any(|event| event.in_range)
    }
}

/// Some models only number their calls, and redaction gives many calls one id.
pub fn is_unique_call(id: &str) -> bool {
    id.len() >= 12 && !id.contains(':') && !id.contains("REDACTED")
}

/// The file of the repository that an event changed.
pub fn written(event: &Event) -> Option<&str> {
    written_by(&event.kind).map(|path| &**path)
}

pub fn written_by(kind: &EventKind) -> Option<&RepoPath> {
    match kind {
        EventKind::Write(write) if !write.blocked => write.path.as_ref(),
        _ => None,
    }
}
