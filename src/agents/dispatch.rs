//! Tells by a source's content which agent wrote it, and has that agent read it.

use std::io::Read;
use std::path::Path;

use serde::de::IgnoredAny;

use super::database::ReadOnlyDatabase;
use super::records::{Framing, RecordFields, RecordReader};
use super::registry::AGENTS;
use super::{Agent, neutral};
use crate::transcripts::error::TranscriptError;
use crate::transcripts::log::SessionLog;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::{TranscriptContent, TranscriptSource};
use crate::transcripts::stream::RecordStream;

/// A file that shows nothing of a transcript within this many lines or records is not one.
const MAX_UNRECOGNISED: usize = 1000;

/// Reads the sessions in a file, a folder or a database.
pub fn read(source: &TranscriptSource, options: ReadOptions) -> Result<Vec<SessionLog>, TranscriptError> {
    if let Some(folder) = source.path().filter(|path| path.is_dir()) {
        return read_folder(folder, options);
    }
    match source.open()? {
        TranscriptContent::Database(bytes) => read_database(bytes, source, options),
        TranscriptContent::Text(mut stream) => Ok(vec![read_text(&mut stream, source, options)?]),
    }
}

fn written_by(agent: &dyn Agent, logs: Vec<SessionLog>) -> Vec<SessionLog> {
    logs.into_iter().map(|log| SessionLog { product: Some(agent.profile().name), ..log }).collect()
}

fn read_folder(folder: &Path, options: ReadOptions) -> Result<Vec<SessionLog>, TranscriptError> {
    match AGENTS.iter().find(|agent| agent.wrote_folder(folder)) {
        Some(agent) => Ok(written_by(*agent, agent.read_folder(folder, options)?)),
        None => Err(TranscriptError::NoTranscript),
    }
}

fn read_database(
    bytes: impl Read,
    source: &TranscriptSource,
    options: ReadOptions,
) -> Result<Vec<SessionLog>, TranscriptError> {
    let database = ReadOnlyDatabase::open(source.path(), bytes)?;
    let snapshot = database.snapshot()?;
    for agent in AGENTS {
        if agent.wrote_database(&snapshot)? {
            return Ok(written_by(*agent, agent.read_database(&snapshot, source, options)?));
        }
    }
    Err(TranscriptError::NoTranscript)
}

fn read_text<'a>(
    stream: &mut RecordStream<'a>,
    source: &TranscriptSource<'a>,
    options: ReadOptions,
) -> Result<SessionLog, TranscriptError> {
    // What a shell printed may come before the JSON.
    let mut skipped_lines = Vec::new();
    let framing = loop {
        if let Some(framing) = Framing::of(stream.ahead()?) {
            break framing;
        }
        match stream.line()? {
            Some(raw) if skipped_lines.len() < MAX_UNRECOGNISED => skipped_lines.push(raw.line),
            _ => return Err(TranscriptError::NoTranscript),
        }
    };
    let start = stream.ahead()?;
    let Some(agent) = AGENTS.iter().find(|agent| agent.wrote_document(start)) else {
        return read_records(stream, framing, skipped_lines, source, options);
    };
    match agent.read_document(stream, source, options) {
        // Another agent's record may start with the same key.
        Err(TranscriptError::NoTranscript) => match source.open()? {
            TranscriptContent::Text(mut again) => read_records(&mut again, framing, Vec::new(), source, options),
            TranscriptContent::Database(_) => Err(TranscriptError::NoTranscript),
        },
        result => Ok(SessionLog { product: Some(agent.profile().name), ..result? }),
    }
}

/// Reads from the first record that is recognised. `skipped_lines` are the lines before the first JSON.
fn read_records(
    stream: &mut RecordStream,
    framing: Framing,
    mut skipped_lines: Vec<usize>,
    source: &TranscriptSource,
    options: ReadOptions,
) -> Result<SessionLog, TranscriptError> {
    for _ in 0..MAX_UNRECOGNISED {
        let Some(first) = framing.next(stream)? else { break };
        if let Some(ChosenReader { mut reader, product }) = reader_for(&first.text, source, options)? {
            for line in skipped_lines {
                reader.builder().skip(Some(line));
            }
            reader.read(&first)?;
            while let Some(raw) = framing.next(stream)? {
                reader.read(&raw)?;
            }
            return Ok(SessionLog { product, ..reader.finish() });
        }
        if serde_json::from_str::<IgnoredAny>(&first.text).is_err() {
            skipped_lines.push(first.line);
        }
    }
    Err(TranscriptError::NoTranscript)
}

struct ChosenReader<'a> {
    reader: Box<dyn RecordReader<'a> + 'a>,
    /// The agent whose format it reads. The neutral format names none.
    product: Option<&'static str>,
}

/// A reader for the format that a record belongs to, if it is recognised.
fn reader_for<'a>(
    record: &str,
    source: &'a TranscriptSource,
    options: ReadOptions<'a>,
) -> Result<Option<ChosenReader<'a>>, TranscriptError> {
    let Some(fields) = RecordFields::parse(record) else { return Ok(None) };
    if neutral::is_header(&fields) {
        return Ok(Some(ChosenReader {
            reader: Box::new(neutral::NeutralReader::new(source, options)),
            product: None,
        }));
    }
    match AGENTS.iter().find(|agent| agent.wrote_record(&fields)) {
        Some(agent) => Ok(Some(ChosenReader {
            reader: agent.record_reader(source, options)?,
            product: Some(agent.profile().name),
        })),
        None => Ok(None),
    }
}
