//! The files and folders that the user names.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::agents;
use crate::model::error::{Result, refuse};
use crate::model::gaps::Gaps;
use crate::read::sessions::batch::{self, ReadResult};
use crate::text::counted;
use crate::transcripts::error::TranscriptError;
use crate::transcripts::log::SessionLog;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::{TranscriptSource, shown};

/// Reads the sessions at each path. A path that holds none is an error.
pub fn read(paths: &[PathBuf], options: ReadOptions, gaps: &Gaps) -> Result<Vec<SessionLog>> {
    let mut sources_by_path = Vec::new();
    for path in paths {
        sources_by_path.push(sources(path).map_err(|error| agents::refusal(&error, &shown(path)))?);
    }
    let mut results = batch::read(&sources_by_path.concat(), options, None).into_iter();
    let mut logs = Vec::new();
    for (path, sources) in paths.iter().zip(&sources_by_path) {
        logs.extend(logs_at(path, sources.iter().zip(&mut results), gaps)?);
    }
    Ok(logs)
}

/// The sessions that were read at one named path. In a folder, a file that is no transcript is a gap, not an error.
fn logs_at<'a>(
    path: &Path,
    results: impl Iterator<Item = (&'a TranscriptSource<'a>, ReadResult)>,
    gaps: &Gaps,
) -> Result<Vec<SessionLog>> {
    let mut logs = Vec::new();
    let mut other_files = 0;
    let mut first_error = None;
    for (source, result) in results {
        let is_named = source.path() == Some(path);
        match result {
            Ok(read) => logs.extend(read),
            Err(TranscriptError::NoTranscript) if !is_named && !agents::has_transcript_extension(&source.name) => {
                other_files += 1;
            }
            Err(error @ (TranscriptError::NoTranscript | TranscriptError::Unsupported(_))) if !is_named => {
                gaps.add(&source.name, &error);
                first_error.get_or_insert_with(|| agents::refusal(&error, &source.name));
            }
            Err(error) => return Err(agents::refusal(&error, &source.name)),
        }
    }
    if logs.is_empty() {
        let fix = "name a transcript, or a folder that holds some";
        return Err(first_error.unwrap_or_else(|| refuse(format!("there is no session in {}", shown(path)), fix)));
    }
    if other_files > 0 {
        gaps.add(shown(path), format!("passed over {} in which no transcript was found", counted(other_files, "file")));
    }
    Ok(logs)
}

/// The sources at a path: all that a folder holds, or a file and its subagents' files.
pub fn sources(path: &Path) -> Result<Vec<TranscriptSource<'static>>, TranscriptError> {
    if path.metadata()?.is_dir() {
        return Ok(walk(path)?);
    }
    let mut sources = vec![TranscriptSource::on_disk(path.into())];
    for folder in agents::subagent_folders(path) {
        sources.extend(walk(&folder)?);
    }
    Ok(sources)
}

fn walk(folder: &Path) -> std::io::Result<Vec<TranscriptSource<'static>>> {
    let mut sources = Vec::new();
    let mut entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next().transpose()? {
        let below = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        if !entry.file_type().is_dir() {
            if entry.path().is_file() && !agents::is_side_file(&below.to_string_lossy()) {
                sources.push(TranscriptSource::on_disk(entry.into_path()));
            }
        } else if entry.file_name() == ".git" {
            entries.skip_current_dir();
        } else if agents::is_session_folder(entry.path()) {
            entries.skip_current_dir();
            sources.push(TranscriptSource::on_disk(entry.into_path()));
        }
    }
    Ok(sources)
}
