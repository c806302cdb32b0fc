//! Pi: session files of every version, and the output of `pi --mode json`.

mod hook;
mod reader;
mod record;
mod setup;
mod store;
mod subagents;
mod tools;

use std::path::{Path, PathBuf};

use self::reader::PiReader;
use super::{Agent, AgentProfile, OpenedReader, RecordFields};
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;

pub struct Pi;

impl Agent for Pi {
    fn profile(&self) -> AgentProfile {
        AgentProfile::supported("Pi").with_hooks(&setup::SETUP, hook::read).with_store(store::sessions)
    }

    fn subagent_folder(&self, transcript: &Path) -> Option<PathBuf> {
        subagents::folder(transcript)
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        match record.kind().as_deref() {
            Some("session") => record.has_value("cwd"),
            // The file's header is missing.
            Some("message") => record.has_key("parentId") && record.has_value("message"),
            _ => false,
        }
    }

    fn record_reader<'a>(&self, source: &'a TranscriptSource, options: ReadOptions<'a>) -> OpenedReader<'a> {
        Ok(Box::new(PiReader::new(source, options)))
    }
}
