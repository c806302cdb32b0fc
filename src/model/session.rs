//! Agents' sessions, as the rules see them.

use arcstr::ArcStr;
use rustc_hash::{FxHashMap, FxHashSet};

use super::event::Event;
use super::evidence::EvidenceFacts;
use super::path::RepoPath;
use super::test_name::TestName;

#[derive(Debug, Default)]
pub struct Sessions {
    /// Oldest first, with those that are read only as context.
    pub all: Vec<Session>,
    /// The base holds a recorded session, so the team expects one for every change.
    pub are_expected: bool,
    /// For each file whose writes do not show which tests they change, the tests that the range leaves as they were.
    pub untouched_tests: FxHashMap<RepoPath, FxHashSet<TestName>>,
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

impl Session {
    /// The id and the time of an event's call, which tell it from every other call. Fingerprints depend on them.
    ///
    /// The session's id changes when it is resumed, and some providers number their calls from 0 in every session.
    pub fn call_identity<'a>(&'a self, event: &'a Event) -> (&'a str, String) {
        let when = match (event.time, &event.call, event.line) {
            (Some(time), ..) => time.as_second().to_string(),
            // Only a record written by hand has calls with neither id nor time.
            (None, None, Some(line)) => line.to_string(),
            _ => String::new(),
        };
        (event.call.as_deref().unwrap_or(&self.id), when)
    }
}

impl Sessions {
    pub fn judged(&self) -> impl Iterator<Item = &Session> {
        self.all.iter().filter(|session| session.events.iter().any(|event| event.in_range))
    }
}
