//! The files of the work tree, as `git add --all` would stage them.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::Path;

use gix::ObjectId;
use gix::bstr::{BStr, ByteSlice};
use gix::filter::plumbing::Pipeline;
use gix::filter::plumbing::pipeline::CrlfRoundTripCheck;
use gix::index::entry::{Flags, Stage, Stat, stat};
use gix::index::fs::Metadata;
use gix::index::{Entry, State};
use gix::objs::BlobRef;
use gix::objs::tree::{Editor, EntryKind};

use super::objects::ObjectReader;
use super::uncommitted::names_in;
use super::work_tree::untracked_names;
use crate::model::error::{Context, Result};

/// A larger file stays on the disk until a reader asks for it. Most such files are data that none does.
const MOST_BYTES_IN_MEMORY: u64 = 8 << 20;

/// Adds each tracked file as it is saved, and each untracked one that is not ignored.
pub(super) fn add_all(reader: &ObjectReader, root: &Path, editor: &mut Editor) -> Result<()> {
    let index = reader.git.index_or_empty()?;
    let mut files = SavedFiles::new(reader, root, &index)?;
    for entry in index.entries() {
        if let Some((kind, id)) = files.tracked(entry)? {
            editor.upsert(names_in(entry.path(&index)), kind, id)?;
        }
    }
    for name in untracked_names(reader, &index, |_| true)? {
        if let Some((kind, id)) = files.read(name.as_ref())? {
            editor.upsert(names_in(name.as_ref()), kind, id)?;
        }
    }
    Ok(())
}

struct SavedFiles<'a> {
    reader: &'a ObjectReader<'a>,
    root: &'a Path,
    index: &'a State,
    stat_options: stat::Options,
    /// Converts line endings and encodings.
    conversions: Pipeline,
    attributes: gix::worktree::Stack,
}

impl<'a> SavedFiles<'a> {
    fn new(reader: &'a ObjectReader<'a>, root: &'a Path, index: &'a State) -> Result<Self> {
        let (mut conversions, attributes) = reader.git.filter_pipeline(None)?.0.into_parts();
        // A filter is a program, and an audit starts none.
        conversions.options_mut().drivers.clear();
        conversions.options_mut().crlf_roundtrip_check = CrlfRoundTripCheck::Skip;
        Ok(Self { reader, root, index, stat_options: reader.git.stat_options()?, conversions, attributes })
    }

    /// What the work tree has for an entry of the index. Returns `None` if the file was deleted.
    fn tracked(&mut self, entry: &Entry) -> Result<Option<(EntryKind, ObjectId)>> {
        let Some(kind) = entry.mode.to_tree_entry_mode().map(|mode| mode.kind()) else { return Ok(None) };
        let is_passed_over = entry.flags.intersects(Flags::SKIP_WORKTREE | Flags::ASSUME_VALID);
        if is_passed_over || matches!(kind, EntryKind::Commit | EntryKind::Tree) || self.is_untouched(entry) {
            return Ok(Some((kind, entry.id)));
        }
        let saved = self.read(entry.path(self.index))?;
        // Where there are no symbolic links, git checks one out as a file that holds its target.
        Ok(saved.map(|(saved_kind, id)| if id == entry.id { (kind, id) } else { (saved_kind, id) }))
    }

    /// Whether a file's size and times show that it is as it was staged.
    fn is_untouched(&self, entry: &Entry) -> bool {
        let has_content = entry.stage() == Stage::Unconflicted && !entry.flags.contains(Flags::INTENT_TO_ADD);
        if !has_content || entry.stat.is_racy(self.index.timestamp(), self.stat_options) {
            return false;
        }
        let path = self.root.join(entry.path(self.index).to_path_lossy());
        let Ok(metadata) = Metadata::from_path_no_follow(&path) else { return false };
        Stat::from_fs(&metadata).is_ok_and(|saved| saved.matches(&entry.stat, self.stat_options))
    }

    /// Keeps a file or a link as a blob. Returns `None` if there is neither at that path.
    fn read(&mut self, name: &BStr) -> Result<Option<(EntryKind, ObjectId)>> {
        let path = self.root.join(name.to_path_lossy());
        let cannot_read = || format!("cannot read {name}");
        let metadata = match fs::symlink_metadata(&path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            found => found.with_context(cannot_read)?,
        };
        if metadata.is_symlink() {
            let target = fs::read_link(&path).with_context(cannot_read)?;
            let id = self.reader.keep_in_memory(&BlobRef { data: target.as_os_str().as_encoded_bytes() })?;
            return Ok(Some((EntryKind::Link, id)));
        }
        if !metadata.is_file() {
            return Ok(None);
        }
        if metadata.len() > MOST_BYTES_IN_MEMORY {
            return Ok(Some((EntryKind::Blob, self.reader.keep_on_disk(path, metadata.len())?)));
        }
        let saved = fs::read(&path).with_context(cannot_read)?;
        let converted = self.converted(name, &saved).with_context(cannot_read)?;
        Ok(Some((EntryKind::Blob, self.reader.keep_in_memory(&BlobRef { data: &converted })?)))
    }

    /// A file's content as git would store it.
    fn converted(&mut self, name: &BStr, saved: &[u8]) -> Result<Vec<u8>> {
        let staged = match self.index.entry_by_path(name) {
            Some(entry) => self.reader.read(&entry.id).ok(),
            None => None,
        };
        let attributes = self.attributes.at_entry(name, None, &self.reader.git.objects)?;
        let mut outcome = self.conversions.convert_to_git(
            saved,
            &name.to_path_lossy(),
            &mut |_, wanted| _ = attributes.matching_attributes(wanted),
            &mut |buffer| Ok(staged.as_ref().map(|staged| buffer.clone_from(&**staged))),
        )?;
        let mut converted = Vec::new();
        outcome.read_to_end(&mut converted)?;
        Ok(converted)
    }
}
