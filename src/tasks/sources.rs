//! The text of a list's revisions, in order.

use std::collections::VecDeque;

use super::lineage::Revision;
use super::{MAX_LIST_BYTES, parser};
use crate::error::Result;
use crate::history::{BlobId, Repository};

const BATCH_BYTES: u64 = 4 << 20;

/// None if it is over the limit.
pub fn read(repo: &Repository, blob: BlobId) -> Result<Option<String>> {
    read_sized(repo, blob, repo.blob_size(blob)?)
}

fn read_sized(repo: &Repository, blob: BlobId, size: u64) -> Result<Option<String>> {
    (size <= MAX_LIST_BYTES).then(|| Ok(parser::decode(&repo.blob(blob)?))).transpose()
}

/// Git stores a version as its difference from a later one, so a batch is read newest first.
pub struct Sources<'a> {
    repo: &'a Repository,
    unread: &'a [Revision],
    batch: VecDeque<Option<String>>,
}

impl<'a> Sources<'a> {
    pub fn new(repo: &'a Repository, revisions: &'a [Revision]) -> Self {
        Self { repo, unread: revisions, batch: VecDeque::new() }
    }

    /// Of the next revision, as `read` gives it.
    pub fn take(&mut self) -> Result<Option<String>> {
        if self.batch.is_empty() {
            let (mut sized, mut total) = (Vec::new(), 0);
            while total < BATCH_BYTES
                && let Some(revision) = self.unread.split_off_first()
            {
                let size = self.repo.blob_size(revision.after)?;
                sized.push((revision.after, size));
                total += size;
            }
            for (blob, size) in sized.into_iter().rev() {
                self.batch.push_front(read_sized(self.repo, blob, size)?);
            }
        }
        Ok(self.batch.pop_front().flatten())
    }
}
