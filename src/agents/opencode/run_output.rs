//! What `opencode run --format json` prints: each finished part on a line, with no folder, no agent and no prompt.

use serde::Deserialize;

use super::model::{MessagePart, SessionInfo};
use super::reader::OpenCodeReader;
use super::tools;
use crate::activity::patch;
use crate::agents::{RecordFields, RecordReader, unplaced};
use crate::transcripts::error::TranscriptError;
use crate::transcripts::json::{JsonText, LazyJson};
use crate::transcripts::log::SessionLog;
use crate::transcripts::log_builder::LogBuilder;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;
use crate::transcripts::stream::RawRecord;
use crate::transcripts::tool_call::ToolAction;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct RunOutputEvent<'a> {
    #[serde(rename = "sessionID")]
    session: JsonText<'a>,
    timestamp: LazyJson<'a>,
    part: LazyJson<'a>,
}

pub fn is_event(record: &RecordFields) -> bool {
    record.has_value("type") && record.has_value("sessionID") && (record.has_value("part") || record.has_value("error"))
}

pub struct RunOutputReader<'a>(OpenCodeReader<'a>);

impl<'a> RunOutputReader<'a> {
    pub fn new(source: &TranscriptSource, options: ReadOptions<'a>) -> Result<Self, TranscriptError> {
        let mut reader = OpenCodeReader::new(&SessionInfo::default(), &source.name, options);
        unplaced::infer_folder(&mut reader.builder, source, options, written_paths)?;
        Ok(Self(reader))
    }
}

impl<'a> RecordReader<'a> for RunOutputReader<'a> {
    fn read(&mut self, raw: &RawRecord) -> Result<(), TranscriptError> {
        let builder = &mut self.0.builder;
        let Ok(event) = serde_json::from_str::<RunOutputEvent>(&raw.text) else {
            builder.skip_piece(raw);
            return Ok(());
        };
        if builder.log.session.is_empty() {
            builder.log.session = (*event.session).into();
        }
        builder.advance(Some(raw.line), event.timestamp.time());
        if event.part.is_present() {
            self.0.part(event.part.source(), Some(raw.line));
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut LogBuilder<'a> {
        &mut self.0.builder
    }

    fn finish(self: Box<Self>) -> SessionLog {
        self.0.finish()
    }
}

fn written_paths(record: &str) -> Option<Vec<String>> {
    let part: MessagePart = serde_json::from_str::<RunOutputEvent>(record).ok()?.part.read()?;
    match tools::action(part.tool_name(), part.state.input)? {
        ToolAction::Write { path, .. } => Some(vec![path]),
        ToolAction::Patch(text) => Some(patch::files(&text).iter().map(|file| file.path.into()).collect()),
        _ => None,
    }
}
