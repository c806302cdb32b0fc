//! Finding a range's agent sessions, and reading each agent's format.

use std::sync::Arc;

use crate::activity::Event;
use crate::error::Result;
use crate::evidence::Recorded;
use crate::input::Input;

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
    pub id: Arc<str>,
    pub events: Vec<Event>,
    /// Nothing was cut or broken, and every subagent's transcript is here.
    pub is_whole: bool,
    /// What its record kept of its evidence.
    pub evidence: Option<Recorded>,
}

impl Sessions {
    pub fn judged(&self) -> impl Iterator<Item = &Session> {
        self.all.iter().filter(|session| session.events.iter().any(|event| event.in_range))
    }
}

pub fn read(_: Input) -> Result<Sessions> {
    Ok(Sessions::default())
}
