//! The coding agents. Each is one module that implements [`Agent`], and one line in `registry.rs`.

mod antigravity;
mod claude;
mod codex;
mod copilot;
mod copilot_chat;
mod cursor;
mod droid;
mod gemini;
mod kiro;
mod opencode;
mod pi;

mod added_tools;
mod database;
mod dispatch;
mod hook_call;
mod hook_setup;
mod late_transcript;
pub mod neutral;
mod profile;
mod records;
mod registry;
mod script_hook;
mod search;
mod signatures;
mod unplaced;
mod versions;

use std::path::{Path, PathBuf};

use rusqlite::Connection;

pub use self::dispatch::read;
pub use self::hook_call::{EndOfCall, GuardAnswer, HookCall, HookStep, TranscriptQuality};
pub use self::hook_setup::{GuardedAgent, HookForm, HookSettings, HookSetup, JsonExtra};
use self::profile::AgentProfile;
use self::records::{OpenedReader, RecordFields, RecordReader};
pub use self::registry::{
    guarded_agents, hook_setups, is_session_folder, is_side_file, is_subagent_file, local_sessions, plugin_folders,
    read_hook_call, refusal, subagent_folders,
};
pub use self::search::has_transcript_extension;
pub use self::signatures::that_signed;
use crate::transcripts::error::TranscriptError;
use crate::transcripts::log::SessionLog;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;
use crate::transcripts::stream::RecordStream;

/// All that is known of one coding agent. An agent implements only the methods that apply to it.
///
/// Sessions come in four containers: a file of JSON records, one JSON document, a folder of files, and an SQLite
/// database. For each, one method recognises the agent's data and another reads it.
trait Agent: Sync {
    fn profile(&self) -> AgentProfile;

    /// The folders on this machine in which its plugins keep their data.
    fn plugin_folders(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether it keeps the file at this relative path beside its transcripts, for another purpose.
    fn is_side_file(&self, _path: &str) -> bool {
        false
    }

    /// Whether it gives this name to a subagent's transcript.
    fn is_subagent_file(&self, _name: &str) -> bool {
        false
    }

    /// The folder in which it would keep the transcripts of a session's subagents.
    fn subagent_folder(&self, _transcript: &Path) -> Option<PathBuf> {
        None
    }

    /// Whether it wrote this record, which is one of the first in a file.
    fn wrote_record(&self, _record: &RecordFields) -> bool {
        false
    }

    /// A reader for a file in which [`Agent::wrote_record`] recognised a record.
    fn record_reader<'a>(&self, _source: &'a TranscriptSource, _options: ReadOptions<'a>) -> OpenedReader<'a> {
        Err(TranscriptError::Unsupported(self.profile().name))
    }

    /// Whether it wrote the JSON document that starts with these bytes.
    fn wrote_document(&self, _start: &[u8]) -> bool {
        false
    }

    /// Reads a document that [`Agent::wrote_document`] recognised. `stream` stands at the document's start.
    fn read_document<'a>(
        &self,
        _stream: &mut RecordStream<'a>,
        _source: &TranscriptSource<'a>,
        _options: ReadOptions,
    ) -> Result<SessionLog, TranscriptError> {
        Err(TranscriptError::Unsupported(self.profile().name))
    }

    /// Whether it spread its sessions over the files of this folder.
    fn wrote_folder(&self, _folder: &Path) -> bool {
        false
    }

    /// Reads a folder that [`Agent::wrote_folder`] recognised.
    fn read_folder(&self, _folder: &Path, _options: ReadOptions) -> Result<Vec<SessionLog>, TranscriptError> {
        Err(TranscriptError::Unsupported(self.profile().name))
    }

    /// Whether this database has its tables.
    fn wrote_database(&self, _database: &Connection) -> rusqlite::Result<bool> {
        Ok(false)
    }

    /// Reads a database that [`Agent::wrote_database`] recognised.
    fn read_database(
        &self,
        _database: &Connection,
        _source: &TranscriptSource,
        _options: ReadOptions,
    ) -> Result<Vec<SessionLog>, TranscriptError> {
        Err(TranscriptError::Unsupported(self.profile().name))
    }
}
