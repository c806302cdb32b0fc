//! From steps to facts.

use super::{EventKind, Step};
use crate::briefs::{Delegation, Message};
use crate::policy::Policy;

/// Reads the steps of one thread, in order.
pub struct Interpreter<'a> {
    policy: &'a Policy,
}

impl<'a> Interpreter<'a> {
    /// `roots` are the folders, on the machine where the session ran, that are the repository.
    pub fn new(policy: &'a Policy, _roots: &[String]) -> Self {
        Self { policy }
    }

    /// `folder` is the working folder at that step. Most steps amount to nothing.
    pub fn interpret(&mut self, _folder: &str, step: Step) -> Vec<EventKind> {
        match step {
            Step::Message { text } => vec![EventKind::UserMessage(Message::read(text, self.policy))],
            Step::Todos { count } => vec![EventKind::Todos { count }],
            Step::Delegation(handoff) => vec![EventKind::Delegation(Delegation::read(handoff, self.policy))],
            Step::Write { .. } | Step::Delete { .. } | Step::Shell { .. } => Vec::new(),
        }
    }
}
