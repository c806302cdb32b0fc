//! Spares one audit after another the reading of the same transcripts on this machine.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use super::batch::ReadResult;
use crate::agents;
use crate::transcripts::log::SessionLog;
use crate::transcripts::options::{ReadOptions, SearchedFolders};
use crate::transcripts::source::TranscriptSource;

/// All that decides what is read from a transcript under one policy.
#[derive(PartialEq, Eq, Hash)]
struct TranscriptReading {
    file: ArcStr,
    roots: Vec<String>,
    folders: SearchedFolders,
}

/// The logs that a search of this machine has read. A transcript that could not be read has none.
#[derive(Default)]
pub struct TranscriptMemo(Mutex<FxHashMap<TranscriptReading, Arc<Vec<SessionLog>>>>);

impl TranscriptMemo {
    fn entries(&self) -> MutexGuard<'_, FxHashMap<TranscriptReading, Arc<Vec<SessionLog>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reads a source, or takes what `memo` has of it.
pub fn read(source: &TranscriptSource, options: ReadOptions, memo: Option<&TranscriptMemo>) -> ReadResult {
    // What is read from a database or a folder depends on how far back the search goes.
    let (Some(memo), Some(search), true) = (memo, options.search, agents::has_transcript_extension(&source.name))
    else {
        return agents::read(source, options);
    };
    let reading = TranscriptReading { file: source.name.clone(), roots: options.roots.into(), folders: search.folders };
    let known = memo.entries().get(&reading).cloned();
    if let Some(logs) = known {
        return Ok(logs.to_vec());
    }
    let logs = agents::read(source, options)?;
    memo.entries().insert(reading, Arc::new(logs.clone()));
    Ok(logs)
}
