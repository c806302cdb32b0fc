//! What people and agents said, reduced to the facts that the gates need.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::policy::Policy;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {}

impl Message {
    pub fn read(_text: &str, _: &Policy) -> Self {
        Self {}
    }
}

/// A delegation as the transcript has it.
#[derive(Clone, Copy, Debug)]
pub struct Handoff<'a> {
    /// The first of `agent`, `subagent_type` and `name`.
    pub agent: Option<&'a str>,
    pub category: Option<&'a str>,
    /// None if it is encrypted.
    pub prompt: Option<&'a str>,
    pub blocked: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delegation {
    pub target: Option<String>,
    #[serde(default)]
    pub blocked: bool,
    /// The subagent's thread, set by the session's reader only if its transcript was read.
    #[serde(default)]
    pub child: Option<Arc<str>>,
}

impl Delegation {
    pub fn read(handoff: Handoff, _: &Policy) -> Self {
        Self { target: handoff.agent.map(Into::into), blocked: handoff.blocked, child: None }
    }

    /// Whether the subagent may have been asked to write code.
    pub fn may_change_code(&self) -> bool {
        true
    }
}

/// Changes whenever the policy would give other facts for the same words.
pub fn policy_digest(_: &Policy) -> String {
    String::new()
}
