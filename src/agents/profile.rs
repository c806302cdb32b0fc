//! What nearly every agent has: a name, hooks for the guard, and a place where it keeps its sessions.

use std::path::PathBuf;

use super::hook_call::HookCall;
use super::hook_setup::HookSetup;
use super::records::RecordFields;
use super::search::SessionFinder;

/// Gives what one of an agent's hooks tells the guard, if that agent sent the payload.
type ReadHookCall = fn(&RecordFields) -> Option<HookCall>;

/// Gives the files and folders on this machine that may hold the sessions that the finder looks for.
type FindSessions = fn(&SessionFinder) -> Vec<PathBuf>;

pub(super) struct AgentProfile {
    /// The name that messages show.
    pub name: &'static str,
    pub is_supported: bool,
    /// How the agent is told to run the guard.
    pub hook_setup: Option<&'static HookSetup>,
    pub hook_call: ReadHookCall,
    pub local_sessions: FindSessions,
}

impl AgentProfile {
    /// An agent whose transcripts are read.
    pub fn supported(name: &'static str) -> Self {
        Self { name, is_supported: true, hook_setup: None, hook_call: |_| None, local_sessions: |_| Vec::new() }
    }

    /// An agent whose transcripts are only recognised, so that a message can say what they are.
    pub fn unsupported(name: &'static str) -> Self {
        Self { is_supported: false, ..Self::supported(name) }
    }

    pub fn with_hooks(self, setup: &'static HookSetup, hook_call: ReadHookCall) -> Self {
        Self { hook_setup: Some(setup), hook_call, ..self }
    }

    pub fn with_store(self, local_sessions: FindSessions) -> Self {
        Self { local_sessions, ..self }
    }
}
