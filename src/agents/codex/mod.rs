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

use std::path::PathBuf;

use self::exec_output::ExecOutputReader;
use self::reader::CodexReader;
use self::record::ENVELOPES;
use super::{Agent, HookCall, HookSetup, RecordFields, RecordReader, SessionFinder};
use crate::transcripts::error::TranscriptError;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;

pub struct Codex;

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "Codex"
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
        let is_envelope = record.kind().is_some_and(|kind| ENVELOPES.contains(&&*kind)) && record.has_key("payload");
        // The oldest rollouts have no envelopes.
        let is_bare_header = ["id", "timestamp", "instructions"].iter().all(|key| record.has_key(key));
        is_envelope || is_bare_header || record.has_key("record_type")
    }

    fn record_reader<'a>(
        &self,
        source: &'a TranscriptSource,
        options: ReadOptions<'a>,
    ) -> Result<Box<dyn RecordReader<'a> + 'a>, TranscriptError> {
        Ok(Box::new(CodexReader::new(source, options)))
    }
}

/// Codex again, for the second kind of record that it writes: the output of `codex exec --json`.
pub struct CodexExec;

impl Agent for CodexExec {
    fn name(&self) -> &'static str {
        Codex.name()
    }

    fn is_supported(&self) -> bool {
        true
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        exec_output::is_event(record)
    }

    fn record_reader<'a>(
        &self,
        source: &'a TranscriptSource,
        options: ReadOptions<'a>,
    ) -> Result<Box<dyn RecordReader<'a> + 'a>, TranscriptError> {
        Ok(Box::new(ExecOutputReader::new(source, options)?))
    }
}
