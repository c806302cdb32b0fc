//! Gemini CLI: a journal of JSON lines, or in older versions one document.

mod hook;
mod journal;
mod project;
mod reader;
mod record;
mod setup;
mod shell;
mod store;
mod tools;

use std::path::{Path, PathBuf};

use self::reader::GeminiReader;
use self::record::GeminiRecord;
use super::{Agent, AgentProfile, OpenedReader, RecordFields};
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;

/// The type of the model's messages.
const REPLY: &str = "gemini";

pub struct GeminiCli;

impl Agent for GeminiCli {
    fn profile(&self) -> AgentProfile {
        AgentProfile::supported("Gemini CLI").with_hooks(&setup::SETUP, hook::read).with_store(store::sessions)
    }

    fn is_side_file(&self, path: &str) -> bool {
        path.ends_with(project::ROOT_FILE)
    }

    fn subagent_folder(&self, transcript: &Path) -> Option<PathBuf> {
        store::subagent_folder(transcript)
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        // A checkpoint may hold some of a chat's messages without its header.
        record.has_value("projectHash")
            || record.kind().as_deref() == Some(REPLY)
            || record.get("messages").read::<Vec<GeminiRecord>>().is_some_and(|messages| messages.iter().any(is_reply))
    }

    fn record_reader<'a>(&self, source: &'a TranscriptSource, options: ReadOptions<'a>) -> OpenedReader<'a> {
        Ok(Box::new(GeminiReader::new(source, options)))
    }
}

fn is_reply(message: &GeminiRecord) -> bool {
    &*message.r#type == REPLY
}
