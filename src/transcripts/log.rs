//! What one transcript holds, before it is joined to the others.

use arcstr::ArcStr;
use rustc_hash::FxHashSet;

use super::added_text::AddedText;
use crate::model::event::{Event, EventKind};
use crate::model::evidence::EvidenceFacts;
use crate::model::finding::Unaudited;
use crate::model::path::RepoPath;

#[derive(Clone, Debug, Default)]
pub struct SessionLog {
    pub session: ArcStr,
    /// The agent that wrote the transcript, such as `Codex`.
    pub product: Option<&'static str>,
    /// The ids under which the session was resumed.
    pub aliases: Vec<ArcStr>,
    /// The session or thread that started it, if the transcript is a subagent's.
    pub parent: Option<ArcStr>,
    /// The file that it came from; the main one, once it is joined.
    pub file: ArcStr,
    /// The first working folder.
    pub folder: Option<ArcStr>,
    pub beginning: StartingFolder,
    /// The branch at the start, for an agent that does not log later ones.
    pub first_branch: Option<ArcStr>,
    /// How many records were read, which tells the latest of several copies.
    pub records: u32,
    pub entries: Vec<LogEntry>,
    /// The subagents whose steps are here.
    pub threads: Vec<Thread>,
    pub gaps: Vec<Unaudited>,
    /// Some of it could not be read.
    pub is_damaged: bool,
    /// The user named it with `--transcripts`, now or when it was recorded.
    pub is_named: bool,
    /// Set if it is in the neutral format.
    pub record: Option<RecordPart>,
    pub evidence: Option<EvidenceFacts>,
    /// The paths that the agent's own write tool named, or that a record holds already.
    pub showable_paths: FxHashSet<RepoPath>,
    /// The files that its record says were committed with it.
    pub committed_files: FxHashSet<RepoPath>,
    /// The absolute paths that its write tools named. Filled only for the sessions that a search of this machine finds.
    pub absolute_paths: FxHashSet<String>,
    /// Filled only for the sessions that a search of this machine finds.
    pub added_text: AddedText,
}

/// Where a session began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StartingFolder {
    #[default]
    InRepository,
    /// In a folder that holds the repository, and perhaps others.
    AboveRepository,
    InRemovedWorkTree,
}

/// What the header of a record says about its place in the session.
#[derive(Clone, Copy, Debug, Default)]
pub struct RecordPart {
    /// Of two parts that hold one call, the later has the higher number. None if the file is the whole session.
    pub number: Option<u32>,
    /// How many events, other than commits, the session had when the part was written.
    pub session_length: usize,
    /// Some of the transcript could not be read then.
    pub is_partial: bool,
    /// Its facts were worked out under another policy than the audit's.
    pub is_under_other_policy: bool,
}

#[derive(Clone, Debug)]
pub struct LogEntry {
    pub event: Event,
    /// The branch that was checked out, where the transcript says.
    pub branch: Option<ArcStr>,
    /// Ranks the entries of one transcript by when they began.
    pub order: u32,
    /// It is a copy with less detail, which gives way to the original.
    pub is_copy: bool,
    /// It writes a file that was not there.
    pub creates: bool,
}

#[derive(Clone, Debug)]
pub struct Thread {
    pub id: ArcStr,
    /// What its delegation knows it by, where that is not its id: the call's id, or a task's name.
    pub known_by: Option<ArcStr>,
}

impl SessionLog {
    pub fn events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.entries.iter().map(|entry| &entry.event)
    }

    /// The number of its latest part, if it comes from a record in parts.
    pub fn part_number(&self) -> Option<u32> {
        self.record?.number
    }

    pub fn ids(&self) -> impl Iterator<Item = &ArcStr> {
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

/// The count that tells whether all the parts of a record are there. Recording adds commits, so they are left out.
pub fn session_length(events: &[Event]) -> usize {
    events.iter().filter(|event| !event.kind.is_commit()).count()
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
