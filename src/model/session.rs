//! Agents' sessions, as the rules see them.

use arcstr::ArcStr;
use rustc_hash::FxHashSet;

use super::event::Event;
use super::evidence::EvidenceFacts;
use super::path::RepoPath;

#[derive(Debug, Default)]
pub struct Sessions {
    /// Oldest first, with those that are read only as context.
    pub all: Vec<Session>,
    /// The base holds a recorded session, so the team expects one for every change.
    pub are_expected: bool,
}

/// A session and its subagents, on one timeline.
#[derive(Debug)]
pub struct Session {
    pub id: ArcStr,
    /// The agent that ran it, such as `Codex`. A record does not say.
    pub product: Option<&'static str>,
    /// The other ids under which it was resumed or forked.
    pub aliases: Vec<ArcStr>,
    pub events: Vec<Event>,
    /// Nothing was cut or broken, and every subagent's transcript is here.
    pub is_whole: bool,
    /// What its record kept of its evidence.
    pub evidence: Option<EvidenceFacts>,
    /// The user named it with `--transcripts`.
    pub is_named: bool,
    /// The paths that may be shown even if git does not know them.
    pub showable_paths: FxHashSet<RepoPath>,
}

impl Sessions {
    pub fn judged(&self) -> impl Iterator<Item = &Session> {
        self.all.iter().filter(|session| session.events.iter().any(|event| event.in_range))
    }
}
