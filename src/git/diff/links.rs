//! Files that stand for content elsewhere: symbolic links, and pointers into Git LFS.

use std::path::PathBuf;

use super::{EntryFilter, TreeDiffer};
use crate::git::{Change, Repository};
use crate::model::error::Result;
use crate::model::ids::CommitId;

impl Repository {
    /// The symbolic links that differ between two commits; with no base, all of the head's.
    /// A link's blob holds its target.
    pub fn changed_links(&self, base: Option<CommitId>, head: CommitId) -> Result<Vec<Change>> {
        self.objects
            .with(|reader| TreeDiffer { entries: EntryFilter::Links, ..TreeDiffer::new(reader) }.between(base, head))
    }

    /// Where Git LFS keeps the content that it has fetched.
    pub fn lfs_objects(&self) -> PathBuf {
        self.objects.with(|reader| {
            let storage = reader.git.config_snapshot().trusted_path("lfs.storage").ok().flatten();
            reader.git.common_dir().join(storage.unwrap_or_else(|| "lfs".into())).join("objects")
        })
    }
}
