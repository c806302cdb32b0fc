//! Copilot CLI: a session's `events.jsonl`, which holds the events of its subagents too.

mod hook;
mod reader;
mod record;
mod setup;
mod shells;
mod store;
mod todos;
mod tools;

use std::path::PathBuf;

use self::reader::CopilotReader;
use super::{Agent, HookCall, HookSetup, RecordFields, RecordReader, SessionFinder};
use crate::transcripts::error::TranscriptError;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;

pub struct CopilotCli;

impl Agent for CopilotCli {
    fn name(&self) -> &'static str {
        "Copilot CLI"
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

    fn wrote_record(&self, record: &RecordFields) -> bool {
        let kind = record.kind();
        matches!(kind.as_deref(), Some("session.start" | "session.resume" | "user.message" | "tool.execution_start"))
            && record.has_value("data")
    }

    fn record_reader<'a>(
        &self,
        source: &'a TranscriptSource,
        options: ReadOptions<'a>,
    ) -> Result<Box<dyn RecordReader<'a> + 'a>, TranscriptError> {
        Ok(Box::new(CopilotReader::new(source, options)))
    }
}
