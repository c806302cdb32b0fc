//! What `opencode export` prints: one document, read a message at a time.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::model::{OpenCodeMessage, SessionInfo};
use super::reader::OpenCodeReader;
use crate::text::lines::LineCursor;
use crate::transcripts::error::TranscriptError;
use crate::transcripts::log::SessionLog;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::{TranscriptContent, TranscriptSource};
use crate::transcripts::stream::{RawRecord, RecordStream};

pub fn is_export(start: &[u8]) -> bool {
    let inside = start.strip_prefix(b"{").unwrap_or_default().trim_ascii_start();
    inside.starts_with(b"\"info\"") || inside.starts_with(b"\"messages\"")
}

pub fn read<'a>(
    stream: &mut RecordStream<'a>,
    source: &TranscriptSource<'a>,
    options: ReadOptions,
) -> Result<SessionLog, TranscriptError> {
    stream.eat(b'{')?;
    let messages_came_first = !stream.ahead()?.starts_with(b"\"info\"");
    find_key(stream, "info")?;
    let info: Option<SessionInfo> = stream.value()?.and_then(|raw| serde_json::from_str(&raw.text).ok());
    let mut reader = OpenCodeReader::new(&info.ok_or(TranscriptError::NoTranscript)?, &source.name, options);
    if messages_came_first && let TranscriptContent::Text(again) = source.open()? {
        *stream = again;
        stream.eat(b'{')?;
    }
    find_key(stream, "messages")?;
    stream.eat(b'[')?;
    while !stream.eat(b']')? {
        match stream.value()?.filter(|raw| !raw.is_cut) {
            Some(raw) => read_message(&mut reader, &raw).unwrap_or_else(|| reader.builder.skip_piece(&raw)),
            None => {
                reader.builder.cut_off();
                return Ok(reader.finish());
            }
        }
        stream.eat(b',')?;
    }
    // After a broken message, a `]` inside it ends the list too soon.
    if stream.eat(b'}')? && !stream.ahead()?.is_empty() || reader.builder.log.is_damaged {
        reader.builder.log.is_damaged = true;
        reader.builder.note(format!("nothing after line {} was read", stream.line_number()));
    }
    Ok(reader.finish())
}

/// Moves to the value of a key of the document.
fn find_key(stream: &mut RecordStream, wanted: &str) -> Result<(), TranscriptError> {
    loop {
        stream.eat(b',')?;
        let key: Option<String> = stream.value()?.and_then(|raw| serde_json::from_str(&raw.text).ok());
        stream.eat(b':')?;
        if key.ok_or(TranscriptError::NoTranscript)? == wanted {
            return Ok(());
        }
        stream.value()?;
    }
}

/// Reads one message and its parts. Returns `None` if the record is no message.
fn read_message(reader: &mut OpenCodeReader, raw: &RawRecord) -> Option<()> {
    #[derive(Deserialize)]
    #[serde(bound(deserialize = "'de: 'a"))]
    struct WithParts<'a> {
        info: Option<OpenCodeMessage<'a>>,
        #[serde(default)]
        parts: Vec<&'a RawValue>,
    }
    let WithParts { info, parts } = serde_json::from_str(&raw.text).ok()?;
    let message = match info {
        Some(message) => message,
        None => version_2_message(&raw.text)?,
    };
    reader.message(&message, Some(raw.line));
    let mut cursor = LineCursor::new(&raw.text, raw.line);
    for part in parts.into_iter().map(RawValue::get) {
        reader.part(part, Some(cursor.move_to_slice(part)));
    }
    Some(())
}

/// In 2.x a message has no `info` around it, and is known by its time.
fn version_2_message(json: &str) -> Option<OpenCodeMessage<'_>> {
    serde_json::from_str::<OpenCodeMessage>(json).ok().filter(|message| message.time.created.is_some())
}
