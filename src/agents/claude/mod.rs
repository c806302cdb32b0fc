//! Claude Code: session and subagent files, stream-json, and the Action's execution file.

mod background;
mod hook;
mod reader;
mod record;
mod results;
mod setup;
mod side_files;
mod skim;
mod speech;
mod store;
mod tools;
mod typed_command;

use std::path::{Path, PathBuf};

use self::reader::ClaudeReader;
use self::record::ClaudeRecordKind;
use super::{Agent, AgentProfile, OpenedReader, RecordFields};
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;

/// The fields in which Claude Code gives a record's id, or its session's.
const ID_FIELDS: [&str; 4] = ["uuid", "sessionId", "session_id", "leafUuid"];

pub struct ClaudeCode;

impl Agent for ClaudeCode {
    fn profile(&self) -> AgentProfile {
        AgentProfile::supported("Claude Code").with_hooks(&setup::SETUP, hook::read).with_store(store::sessions)
    }

    fn plugin_folders(&self) -> Vec<PathBuf> {
        store::plugin_folders()
    }

    fn is_side_file(&self, path: &str) -> bool {
        side_files::is_side_file(path)
    }

    fn is_subagent_file(&self, name: &str) -> bool {
        name.starts_with("agent-") && name.ends_with(".jsonl")
    }

    fn subagent_folder(&self, transcript: &Path) -> Option<PathBuf> {
        Some(side_files::subagent_folder(transcript))
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        match record.get("type").read().unwrap_or_default() {
            ClaudeRecordKind::Other => false,
            ClaudeRecordKind::User | ClaudeRecordKind::Assistant => record.get("message").source().starts_with('{'),
            ClaudeRecordKind::FileHistorySnapshot => true,
            _ => ID_FIELDS.iter().any(|field| record.has_value(field)),
        }
    }

    fn record_reader<'a>(&self, source: &'a TranscriptSource, options: ReadOptions<'a>) -> OpenedReader<'a> {
        Ok(Box::new(ClaudeReader::new(source, options)))
    }
}
