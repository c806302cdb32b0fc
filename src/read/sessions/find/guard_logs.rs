//! The sessions as the guard saw them, for agents whose own transcripts fall short.

use std::fs;
use std::path::PathBuf;

use crate::git::Repository;
use crate::read::sessions::batch;
use crate::read::sessions::scope::RangeScope;
use crate::transcripts::log::SessionLog;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::{TranscriptSource, modified};

/// The folder of the logs that stand in for a transcript. Every audit on this machine reads them.
pub fn guard_log_folder(repo: &Repository) -> PathBuf {
    repo.guard_folder().join("sessions")
}

pub fn read(scope: &RangeScope, options: ReadOptions) -> Vec<SessionLog> {
    let input = scope.input;
    let entries = fs::read_dir(guard_log_folder(input.repo)).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).chain(input.request.guard_log.clone()).collect();
    paths.retain(|path| modified(path).is_some_and(|time| time >= scope.period.horizon));
    paths.sort();

    let sources: Vec<_> = paths.into_iter().map(TranscriptSource::on_disk).collect();
    let mut logs = batch::readable(&sources, batch::read(&sources, options, input.transcripts), input.gaps);
    for log in &mut logs {
        // It is in the format of a record, but nothing has decided yet whose work it holds, or what may be shown.
        log.record = None;
        log.showable_paths.clear();
    }
    logs
}
