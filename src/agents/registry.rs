//! The list of agents, and the questions that are put to all of them.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use super::hook_call::HookCall;
use super::hook_setup::{GuardedAgent, HookSetup};
use super::profile::AgentProfile;
use super::records::RecordFields;
use super::search::SessionFinder;
use super::{
    Agent, antigravity, claude, codex, copilot, copilot_chat, cursor, database, droid, gemini, kiro, opencode, pi,
};
use crate::model::error::{Error, refuse};
use crate::model::gaps::Gaps;
use crate::text;
use crate::transcripts::error::TranscriptError;
use crate::transcripts::options::ReadOptions;

/// The first agent that recognises a file reads it. Claude Code comes last, because its records look the most general.
pub(super) const AGENTS: &[&dyn Agent] = &[
    &codex::Codex,
    &codex::CodexExec,
    &opencode::OpenCode,
    &gemini::GeminiCli,
    // Its event log looks like that of Copilot CLI, but for one field.
    &copilot_chat::CopilotChat,
    &copilot::CopilotCli,
    &pi::Pi,
    &cursor::Cursor,
    &droid::FactoryDroid,
    &antigravity::AntigravityCli,
    &kiro::Kiro,
    &claude::ClaudeCode,
];

fn profiles() -> impl Iterator<Item = AgentProfile> {
    AGENTS.iter().map(|agent| agent.profile())
}

/// The files and folders on this machine that may hold the sessions that `options` asks for, sorted.
/// Folders that cannot be read are added to `gaps`.
pub fn local_sessions(options: ReadOptions, gaps: &Gaps) -> Vec<PathBuf> {
    let finder = SessionFinder::new(options, gaps);
    let mut paths: Vec<PathBuf> =
        AGENTS.par_iter().flat_map_iter(|agent| (agent.profile().local_sessions)(&finder)).collect();
    paths.sort();
    paths
}

/// The folders on this machine in which the agents' plugins keep their data.
pub fn plugin_folders() -> Vec<PathBuf> {
    AGENTS.iter().flat_map(|agent| agent.plugin_folders()).unique().collect()
}

/// The agents for which the guard can be installed, by name.
pub fn guarded_agents() -> impl Iterator<Item = GuardedAgent> {
    let agents = profiles().filter_map(|agent| Some(GuardedAgent { name: agent.name, setup: agent.hook_setup? }));
    agents.sorted_by_key(|agent| agent.setup.key)
}

pub fn hook_setups() -> impl Iterator<Item = &'static HookSetup> {
    profiles().filter_map(|agent| agent.hook_setup)
}

/// What a hook tells the guard. Returns `None` unless the payload is that of a known agent.
pub fn read_hook_call(payload: &str) -> Option<HookCall> {
    let fields = RecordFields::parse(payload)?;
    profiles().find_map(|agent| (agent.hook_call)(&fields))
}

/// Whether a file lies among transcripts without being one.
pub fn is_side_file(path: &str) -> bool {
    path.ends_with(".DS_Store") || database::is_side_file(path) || AGENTS.iter().any(|agent| agent.is_side_file(path))
}

/// Whether a file's name is that of a subagent's transcript.
pub fn is_subagent_file(name: &str) -> bool {
    AGENTS.iter().any(|agent| agent.is_subagent_file(name))
}

/// The existing folders that hold the transcripts of a session's subagents.
pub fn subagent_folders(transcript: &Path) -> Vec<PathBuf> {
    AGENTS.iter().filter_map(|agent| agent.subagent_folder(transcript)).filter(|folder| folder.is_dir()).collect()
}

/// Whether a folder is read as one source, rather than a file at a time.
pub fn is_session_folder(folder: &Path) -> bool {
    AGENTS.iter().any(|agent| agent.wrote_folder(folder))
}

/// The error that stops a command because `file` cannot be read, with what to do about it.
pub fn refusal(error: &TranscriptError, file: &str) -> Error {
    let fix = match error {
        TranscriptError::NoTranscript | TranscriptError::Unsupported(_) => &format!(
            "give a transcript of {}, or one in the neutral format (docs/session-format.md)",
            supported_names()
        ),
        TranscriptError::NewerVersion(_) => "upgrade tdd-audit",
        TranscriptError::TooLong { .. } => "remove that line from a copy of the transcript, and audit the copy",
        TranscriptError::Invalid { .. } => "correct the line (docs/session-format.md), or run `tdd-audit record` again",
        TranscriptError::Failed(_) => "check the path and its permissions",
    };
    refuse(format!("cannot read {file}: {error}"), fix)
}

/// The agents whose transcripts are read, as `A, B or C`.
fn supported_names() -> String {
    let names = profiles().filter(|agent| agent.is_supported).map(|agent| agent.name).sorted().dedup();
    text::listed(names, "or").unwrap_or_default()
}
