//! Copilot CLI: a session's `events.jsonl`, which holds the events of its subagents too.

mod hook;
mod reader;
mod record;
mod setup;
mod shells;
mod store;
mod todos;
mod tools;

use self::reader::CopilotReader;
use super::{Agent, AgentProfile, OpenedReader, RecordFields};
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;

pub struct CopilotCli;

impl Agent for CopilotCli {
    fn profile(&self) -> AgentProfile {
        AgentProfile::supported("Copilot CLI").with_hooks(&setup::SETUP, hook::read).with_store(store::sessions)
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        let kind = record.kind();
        matches!(kind.as_deref(), Some("session.start" | "session.resume" | "user.message" | "tool.execution_start"))
            && record.has_value("data")
    }

    fn record_reader<'a>(&self, source: &'a TranscriptSource, options: ReadOptions<'a>) -> OpenedReader<'a> {
        Ok(Box::new(CopilotReader::new(source, options)))
    }
}
