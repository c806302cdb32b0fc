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
use super::{Agent, HookCall, HookSetup, RecordFields, RecordReader, SessionFinder};
use crate::transcripts::error::TranscriptError;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;

pub struct Pi;

impl Agent for Pi {
    fn name(&self) -> &'static str {
        "Pi"
    }

    fn is_supported(&self) -> bool {
        true
    }

    fn hook_setup(&self) -> Option<&'static HookSetup> {
        Some(&setup::SETUP)
    }

    fn hook_call(&self, payload: &RecordFields) -> Option<HookCall> {
        hook::read(payload)
    }

    fn local_sessions(&self, finder: &SessionFinder) -> Vec<PathBuf> {
        store::sessions(finder)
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

    fn record_reader<'a>(
        &self,
        source: &'a TranscriptSource,
        options: ReadOptions<'a>,
    ) -> Result<Box<dyn RecordReader<'a> + 'a>, TranscriptError> {
        Ok(Box::new(PiReader::new(source, options)))
    }
}
