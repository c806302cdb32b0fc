//! Where a transcript's bytes are, and how they are packed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arcstr::ArcStr;
use encoding_rs_io::DecodeReaderBytesBuilder;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use super::error::TranscriptError;
use super::stream::RecordStream;
use crate::git::Repository;
use crate::model::error::cause;
use crate::model::ids::BlobId;

const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";

#[derive(Clone)]
pub struct TranscriptSource<'a> {
    /// The name that reports show.
    pub name: ArcStr,
    pub store: TranscriptBytes<'a>,
}

#[derive(Clone)]
pub enum TranscriptBytes<'a> {
    /// A file, or a folder that an agent reads as a whole.
    Disk(PathBuf),
    /// The parts of one file, in order.
    Git(&'a Repository, Vec<BlobId>),
    /// The end of a file, which has been read already.
    Part(Arc<[u8]>),
}

pub enum TranscriptContent<'a> {
    Text(RecordStream<'a>),
    Database(Box<dyn BufRead + 'a>),
}

impl<'a> TranscriptSource<'a> {
    /// A source on this machine. Its name leaves out the home folder, and with it the user's name.
    pub fn on_disk(path: PathBuf) -> Self {
        Self { name: shown(&path).into(), store: TranscriptBytes::Disk(path) }
    }

    /// A transcript that git holds, in one blob or in several that follow each other.
    pub fn in_git(name: impl Into<ArcStr>, repo: &'a Repository, parts: Vec<BlobId>) -> Self {
        Self { name: name.into(), store: TranscriptBytes::Git(repo, parts) }
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.store {
            TranscriptBytes::Disk(path) => Some(path),
            TranscriptBytes::Git(..) | TranscriptBytes::Part(_) => None,
        }
    }

    pub fn open(&self) -> Result<TranscriptContent<'a>, TranscriptError> {
        let mut bytes: Box<dyn BufRead> = match &self.store {
            TranscriptBytes::Disk(path) => Box::new(BufReader::new(File::open(path)?)),
            TranscriptBytes::Git(repo, parts) => Box::new(io::Cursor::new(joined(repo, parts)?)),
            TranscriptBytes::Part(bytes) => Box::new(io::Cursor::new(Arc::clone(bytes))),
        };
        let start = bytes.fill_buf()?;
        if start.starts_with(SQLITE_MAGIC) {
            return Ok(TranscriptContent::Database(bytes));
        }
        let plain: Box<dyn Read> =
            if start.starts_with(ZSTD_MAGIC) { Box::new(ZstdFrames::open(bytes)?) } else { bytes };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain);
        Ok(TranscriptContent::Text(RecordStream::new(Box::new(text))))
    }
}

/// A path as reports show it, with `~` for the home folder.
pub fn shown(path: &Path) -> String {
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    match home.and_then(|home| path.strip_prefix(home).ok()) {
        Some(below) => Path::new("~").join(below).display().to_string(),
        None => path.display().to_string(),
    }
}

pub fn modified(path: &Path) -> Option<jiff::Timestamp> {
    path.metadata().ok()?.modified().ok()?.try_into().ok()
}

/// Joins the parts of a transcript, and puts back the line breaks at which it was split.
pub fn joined(repo: &Repository, parts: &[BlobId]) -> Result<Vec<u8>, TranscriptError> {
    let mut parts = parts.iter().map(|&id| repo.blob(id).map_err(|error| TranscriptError::Failed(cause(&error))));
    let mut whole = parts.next().transpose()?.unwrap_or_default();
    for part in parts {
        if !whole.ends_with(b"\n") {
            whole.push(b'\n');
        }
        whole.append(&mut part?);
    }
    Ok(whole)
}

/// Every frame of a zstd file: the library's decoder stops after the first.
struct ZstdFrames<R: BufRead>(Option<StreamingDecoder<R, FrameDecoder>>);

impl<R: BufRead> ZstdFrames<R> {
    fn open(mut packed: R) -> io::Result<Self> {
        if packed.fill_buf()?.is_empty() {
            return Ok(Self(None));
        }
        StreamingDecoder::new(packed).map(|frame| Self(Some(frame))).map_err(io::Error::other)
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(frame) = &mut self.0 {
            let count = frame.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            if let Some(finished) = self.0.take() {
                *self = Self::open(finished.into_inner())?;
            }
        }
        Ok(0)
    }
}
