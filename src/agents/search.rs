//! What every agent needs to search its data folder. Most of what that holds is passed over unopened.

use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memchr::memmem;
use rayon::prelude::*;

use crate::model::gaps::Gaps;
use crate::system::{files, host};
use crate::transcripts::json::LazyJson;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::{TranscriptContent, TranscriptSource, shown};

/// How many bytes of a file's start or end are looked at: a few, and then more.
const SAMPLE_SIZES: [u64; 2] = [1 << 10, 64 << 10];

/// The folder that an environment variable names, or else the usual one below the home folder.
pub(super) fn data_folder(variable: &str, usual: &str) -> Option<PathBuf> {
    match host::variable(variable) {
        Some(folder) => Some(folder.into()),
        None => Some(std::env::home_dir()?.join(usual)),
    }
}

/// Whether a file is named as a file of records is. How a file is read depends only on its content.
pub fn has_transcript_extension(name: &str) -> bool {
    [".jsonl", ".ndjson", ".zst"].iter().any(|extension| name.ends_with(extension))
}

/// One search of the agents' data folders.
pub(super) struct SessionFinder<'a> {
    /// Says which sessions are wanted.
    pub options: ReadOptions<'a>,
    /// Takes the folders that cannot be read.
    gaps: &'a Gaps,
}

impl<'a> SessionFinder<'a> {
    pub fn new(options: ReadOptions<'a>, gaps: &'a Gaps) -> Self {
        Self { options, gaps }
    }

    /// The entries of a folder. A folder that is absent holds nothing, and one that cannot be read is a gap.
    pub fn entries(&self, folder: &Path) -> Vec<DirEntry> {
        match fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
            Ok(entries) => entries,
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            Err(error) => {
                // A stray file among the projects, such as `.DS_Store`, holds no session.
                if !folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.')) {
                    self.gaps.add(shown(folder), format!("this folder may hold sessions, and cannot be read: {error}"));
                }
                Vec::new()
            }
        }
    }

    /// The folders in a folder, and the links to folders.
    pub fn subfolders(&self, folder: &Path) -> Vec<PathBuf> {
        self.entries(folder).iter().map(DirEntry::path).filter(|path| path.is_dir()).collect()
    }

    /// The files of records, among `files`, that may hold a wanted session.
    pub fn wanted(&self, files: Vec<DirEntry>) -> Vec<PathBuf> {
        self.wanted_paths(files.iter().map(DirEntry::path).collect())
    }

    /// As [`Self::wanted`], for files that were not listed.
    pub fn wanted_paths(&self, files: Vec<PathBuf>) -> Vec<PathBuf> {
        files.into_par_iter().with_min_len(32).filter(|path| self.wants(path)).collect()
    }

    /// Whether a file holds anything, and was written since the time that the search goes back to. In doubt, it was.
    pub fn was_changed_recently(&self, path: &Path) -> bool {
        path.metadata().map_or(true, |metadata| self.is_fresh(&metadata))
    }

    fn is_fresh(&self, metadata: &Metadata) -> bool {
        let modified = metadata.modified().ok().and_then(|time| time.try_into().ok());
        metadata.len() > 0 && self.options.is_recent(modified)
    }

    /// Judges by the file's time, then its first `cwd`, then its last `timestamp`. In doubt, the file is wanted.
    fn wants(&self, path: &Path) -> bool {
        if !has_transcript_extension(&path.to_string_lossy()) {
            return false;
        }
        let Ok(metadata) = path.metadata() else { return true };
        self.is_fresh(&metadata)
            && first_folder(path).is_none_or(|folder| self.options.wants_folder(&folder))
            && self.options.is_recent(last_time(path))
    }
}

/// The first working folder that a file names.
fn first_folder(path: &Path) -> Option<String> {
    if path.extension()? != "zst" {
        return SAMPLE_SIZES.into_iter().find_map(|length| first_folder_in(&files::read_part(path, 0, length).ok()?));
    }
    match TranscriptSource::on_disk(path.into()).open().ok()? {
        TranscriptContent::Text(mut stream) => first_folder_in(stream.ahead().ok()?),
        TranscriptContent::Database(_) => None,
    }
}

fn first_folder_in(bytes: &[u8]) -> Option<String> {
    Some(values_after(bytes, b"\"cwd\":").next()?.text()?.into())
}

/// The latest time near a file's end. The file's own time is later if it was copied or restored.
pub(super) fn last_time(path: &Path) -> Option<Timestamp> {
    SAMPLE_SIZES.into_iter().find_map(|length| {
        let end = files::read_tail(path, length).ok()?;
        values_after(&end, b"\"timestamp\":").filter_map(LazyJson::time).max()
    })
}

/// The value after each occurrence of a quoted key. Text inside a string never matches, as its quotes are escaped.
fn values_after<'a>(bytes: &'a [u8], key: &'a [u8]) -> impl Iterator<Item = LazyJson<'a>> {
    memmem::find_iter(bytes, key).filter_map(|position| {
        let rest = &bytes[position + key.len()..];
        serde_json::Deserializer::from_slice(rest).into_iter().next()?.ok()
    })
}
