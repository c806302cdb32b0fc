//! OpenCode: one model, in an export, a tree of JSON files, a database of either schema, or a run's output.

mod database;
mod export;
mod hook;
mod model;
mod reader;
mod run_output;
mod setup;
mod store;
mod tools;
mod tree;

use std::path::Path;

use rusqlite::Connection;

use self::run_output::RunOutputReader;
use super::{Agent, AgentProfile, OpenedReader, RecordFields};
use crate::transcripts::error::TranscriptError;
use crate::transcripts::log::SessionLog;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;
use crate::transcripts::stream::RecordStream;

pub struct OpenCode;

impl Agent for OpenCode {
    fn profile(&self) -> AgentProfile {
        AgentProfile::supported("OpenCode").with_hooks(&setup::SETUP, hook::read).with_store(store::sessions)
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        run_output::is_event(record)
    }

    fn record_reader<'a>(&self, source: &'a TranscriptSource, options: ReadOptions<'a>) -> OpenedReader<'a> {
        Ok(Box::new(RunOutputReader::new(source, options)?))
    }

    fn wrote_document(&self, start: &[u8]) -> bool {
        export::is_export(start)
    }

    fn read_document<'a>(
        &self,
        stream: &mut RecordStream<'a>,
        source: &TranscriptSource<'a>,
        options: ReadOptions,
    ) -> Result<SessionLog, TranscriptError> {
        export::read(stream, source, options)
    }

    fn wrote_folder(&self, folder: &Path) -> bool {
        tree::is_storage(folder)
    }

    fn read_folder(&self, folder: &Path, options: ReadOptions) -> Result<Vec<SessionLog>, TranscriptError> {
        Ok(tree::read(folder, options)?)
    }

    fn wrote_database(&self, database: &Connection) -> rusqlite::Result<bool> {
        database::has_known_schema(database)
    }

    fn read_database(
        &self,
        database: &Connection,
        source: &TranscriptSource,
        options: ReadOptions,
    ) -> Result<Vec<SessionLog>, TranscriptError> {
        Ok(database::read(database, source, options)?)
    }
}
