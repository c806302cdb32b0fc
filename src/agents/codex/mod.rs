//! Codex: rollouts of every generation, and what `codex exec --json` prints.

mod calls;
mod exec_output;
mod hook;
mod mcp_calls;
mod reader;
mod record;
mod script;
mod scripted_calls;
mod setup;
mod store;
mod tools;

use self::exec_output::ExecOutputReader;
use self::reader::CodexReader;
use self::record::ENVELOPES;
use super::{Agent, AgentProfile, OpenedReader, RecordFields};
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;

const NAME: &str = "Codex";

pub struct Codex;

impl Agent for Codex {
    fn profile(&self) -> AgentProfile {
        AgentProfile::supported(NAME).with_hooks(&setup::SETUP, hook::read).with_store(store::sessions)
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        let is_envelope = record.kind().is_some_and(|kind| ENVELOPES.contains(&&*kind)) && record.has_key("payload");
        // The oldest rollouts have no envelopes.
        let is_bare_header = ["id", "timestamp", "instructions"].iter().all(|key| record.has_key(key));
        is_envelope || is_bare_header || record.has_key("record_type")
    }

    fn record_reader<'a>(&self, source: &'a TranscriptSource, options: ReadOptions<'a>) -> OpenedReader<'a> {
        Ok(Box::new(CodexReader::new(source, options)))
    }
}

/// Codex again, for the second kind of record that it writes: the output of `codex exec --json`.
pub struct CodexExec;

impl Agent for CodexExec {
    fn profile(&self) -> AgentProfile {
        AgentProfile::supported(NAME)
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        exec_output::is_event(record)
    }

    fn record_reader<'a>(&self, source: &'a TranscriptSource, options: ReadOptions<'a>) -> OpenedReader<'a> {
        Ok(Box::new(ExecOutputReader::new(source, options)?))
    }
}
