//! Files that are a sequence of JSON records, as most agents write them.

use std::collections::BTreeMap;

use crate::transcripts::error::TranscriptError;
use crate::transcripts::json::{JsonText, LazyJson};
use crate::transcripts::log::SessionLog;
use crate::transcripts::log_builder::LogBuilder;
use crate::transcripts::stream::{RawRecord, RecordStream};

/// Turns one file's records, in order, into a log.
pub(super) trait RecordReader<'a> {
    fn read(&mut self, raw: &RawRecord) -> Result<(), TranscriptError>;
    fn builder(&mut self) -> &mut LogBuilder<'a>;
    fn finish(self: Box<Self>) -> SessionLog;
}

/// A reader for one file, or the reason why that file cannot be read.
pub(super) type OpenedReader<'a> = Result<Box<dyn RecordReader<'a> + 'a>, TranscriptError>;

/// The top-level fields of a record, by which an agent recognises it.
pub(super) struct RecordFields<'a>(BTreeMap<String, LazyJson<'a>>);

impl<'a> RecordFields<'a> {
    /// Returns `None` unless the text is a JSON object.
    pub fn parse(record: &'a str) -> Option<Self> {
        serde_json::from_str(record).ok().map(Self)
    }

    /// A field's value. An absent field reads as `null`.
    pub fn get(&self, key: &str) -> LazyJson<'a> {
        self.0.get(key).copied().unwrap_or_default()
    }

    /// Whether a field is there, even as `null`.
    pub fn has_key(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// Whether a field is there, and is not `null`.
    pub fn has_value(&self, key: &str) -> bool {
        self.get(key).is_present()
    }

    /// The `type` field, if it is a string.
    pub fn kind(&self) -> Option<JsonText<'a>> {
        self.get("type").text()
    }
}

/// How a file sets its records apart.
#[derive(Clone, Copy)]
pub(super) enum Framing {
    Lines,
    /// One array, or objects laid out over many lines.
    Values,
}

impl Framing {
    /// The framing of the records that start at `ahead`, or `None` if no JSON record starts there.
    pub fn of(ahead: &[u8]) -> Option<Self> {
        let (mark, rest) = ahead.split_first()?;
        let inside = rest.trim_ascii_start();
        match (mark, inside.first()?) {
            (b'[', b'{') => Some(Self::Values),
            (b'{', b'"') if rest[..rest.len() - inside.len()].contains(&b'\n') => Some(Self::Values),
            (b'{', b'"') => Some(Self::Lines),
            _ => None,
        }
    }

    pub fn next<'s>(self, stream: &'s mut RecordStream) -> Result<Option<RawRecord<'s>>, TranscriptError> {
        match self {
            Self::Lines => stream.line(),
            Self::Values => {
                while stream.eat(b',')? || stream.eat(b'[')? || stream.eat(b']')? {}
                stream.value()
            }
        }
    }
}
