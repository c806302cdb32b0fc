//! Finds an id in a pack's sorted list of ids.
//!
//! Halving the list takes about ten steps, and each waits for memory. Ids are spread evenly, so a table of where
//! each small share of them starts leads to the place in one step.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use gix::odb::pack::index;
use gix::oid;

/// One search by halving costs about as much as putting this many ids in the table.
const IDS_FOR_A_SEARCH: u32 = 128;

pub struct PackIndex {
    file: index::File,
    /// For each share, the position of its first id. One more entry ends the last share.
    share_starts: OnceLock<Vec<u32>>,
    /// How many searches were made without that table.
    searches: AtomicU32,
}

impl PackIndex {
    pub fn new(file: index::File) -> Self {
        Self { file, share_starts: OnceLock::new(), searches: AtomicU32::new(0) }
    }

    pub fn offset_of(&self, id: &oid) -> Option<u64> {
        let position = match self.share_starts() {
            Some(starts) => {
                let share = self.share_of(id);
                (starts[share]..starts[share + 1]).find(|&position| self.file.oid_at_index(position) == id)
            }
            None => self.file.lookup(id),
        };
        Some(self.file.pack_offset_at_index(position?))
    }

    /// Counts a search, and gives the table once there have been enough searches to repay making it.
    fn share_starts(&self) -> Option<&[u32]> {
        let enough = self.file.num_objects() / IDS_FOR_A_SEARCH;
        if self.share_starts.get().is_none() && self.searches.fetch_add(1, Ordering::Relaxed) < enough {
            return None;
        }
        Some(self.share_starts.get_or_init(|| self.find_share_starts()))
    }

    fn find_share_starts(&self) -> Vec<u32> {
        let mut starts = vec![0; self.share_count() + 1];
        for position in 0..self.file.num_objects() {
            starts[self.share_of(self.file.oid_at_index(position)) + 1] += 1;
        }
        for share in 1..starts.len() {
            starts[share] += starts[share - 1];
        }
        starts
    }

    fn share_count(&self) -> usize {
        self.file.num_objects() as usize / 2 + 1
    }

    fn share_of(&self, id: &oid) -> usize {
        let leading_bits = id.as_bytes().first_chunk().map_or(0, |&bytes| u32::from_be_bytes(bytes));
        ((u64::from(leading_bits) * self.share_count() as u64) >> u32::BITS) as usize
    }
}
