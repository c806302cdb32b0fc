//! What a tree has that none of its parents has. gix compares two trees; a merge needs any number,
//! and pruning against all of them at once is what keeps merges cheap.

mod links;

use std::cmp::Ordering;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::TreeRefIter;
use gix::objs::tree::{EntryMode, EntryRef};
use rustc_hash::FxHashMap;

use super::Change;
use super::objects::{ObjectReader, damaged};
use super::packs::SharedBytes;
use crate::model::error::{Result, refuse};
use crate::model::ids::{BlobId, CommitId};

const TREE_CACHE_BYTES: usize = 3 << 20;
const MAX_DEPTH: usize = 512;

/// Which entries of a tree are compared.
#[derive(Clone, Copy)]
enum EntryFilter {
    Files,
    Links,
}

impl EntryFilter {
    fn includes(self, mode: EntryMode) -> bool {
        match self {
            Self::Files => mode.is_blob(),
            Self::Links => mode.is_link(),
        }
    }

    /// The id of one side's entry, if that side has the entry and it is a folder or is compared.
    fn id_of(self, cell: &Option<(EntryRef, &[u8])>) -> Option<ObjectId> {
        match cell {
            Some((entry, _)) if entry.mode.is_tree() || self.includes(entry.mode) => Some(entry.oid.to_owned()),
            _ => None,
        }
    }
}

pub(super) struct TreeDiffer<'a> {
    reader: &'a ObjectReader<'a>,
    entries: EntryFilter,
    /// Recently read trees. A commit's old side is the new side of its parent, which is compared next.
    trees: FxHashMap<ObjectId, SharedBytes>,
    cached_bytes: usize,
    path: Vec<u8>,
    found: Vec<Change>,
}

impl<'a> TreeDiffer<'a> {
    pub fn new(reader: &'a ObjectReader) -> Self {
        Self {
            reader,
            entries: EntryFilter::Files,
            trees: FxHashMap::default(),
            cached_bytes: 0,
            path: Vec::new(),
            found: Vec::new(),
        }
    }

    pub fn under(mut self, folder: &str) -> Self {
        for name in folder.split('/').filter(|name| !name.is_empty()) {
            self.path.extend([name, "/"].concat().bytes());
        }
        self
    }

    /// What differs between two commits. With no base, all that the head has is new.
    pub fn between(&mut self, base: Option<CommitId>, head: CommitId) -> Result<Vec<Change>> {
        let base = base.map(|base| self.reader.tree_of(base)).transpose()?;
        self.changes(base.as_slice(), self.reader.tree_of(head)?)
    }

    pub fn changes(&mut self, parents: &[ObjectId], tree: ObjectId) -> Result<Vec<Change>> {
        let mut sides: Vec<_> = [tree].iter().chain(parents).copied().map(Some).collect();
        sides.resize(sides.len().max(2), None);
        if !sides[1..].contains(&sides[0]) {
            self.compare(&sides, 0)?;
        }
        // Drained, so that a long history keeps no spare capacity.
        Ok(self.found.drain(..).collect())
    }

    fn tree(&mut self, id: Option<ObjectId>) -> Result<SharedBytes> {
        let Some(id) = id else { return Ok(SharedBytes::default()) };
        if let Some(tree) = self.trees.get(&id) {
            return Ok(tree.clone());
        }
        if self.cached_bytes > TREE_CACHE_BYTES {
            self.trees.clear();
            self.cached_bytes = 0;
        }
        let tree = self.reader.read(&id)?;
        self.cached_bytes += tree.capacity();
        self.trees.insert(id, tree.clone());
        Ok(tree)
    }

    /// Finds the changes in one folder. `sides` holds that folder as the child has it, then as each parent does.
    fn compare(&mut self, sides: &[Option<ObjectId>], depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            let path = self.path.as_bstr();
            return Err(refuse(
                format!("{path} is over {MAX_DEPTH} folders deep"),
                "audit a range that leaves it alone",
            ));
        }
        let kind = self.reader.git.object_hash();
        let compared = self.entries;
        let trees = sides.iter().map(|&id| self.tree(id)).collect::<Result<Vec<_>>>()?;
        let mut rests: Vec<&[u8]> = trees.iter().map(|tree| tree.as_slice()).collect();
        let mut row = Vec::with_capacity(sides.len());
        loop {
            skip_shared(&mut rests, kind.len_in_bytes());
            row.clear();
            for (rest, id) in rests.iter().zip(sides) {
                let mut entries = TreeRefIter::from_bytes(rest, kind);
                let entry = entries.next().transpose().map_err(|error| damaged(&id.unwrap_or(kind.null()), error))?;
                row.push(entry.map(|entry| (entry, entries.remaining_bytes())));
            }
            let Some(first) = row.iter().flatten().map(|(entry, _)| *entry).min() else {
                return Ok(());
            };
            for (cell, rest) in row.iter_mut().zip(&mut rests) {
                *cell = cell.filter(|(entry, _)| entry.cmp(&first) == Ordering::Equal);
                *rest = cell.map_or(*rest, |(_, after)| after);
            }
            let child = compared.id_of(&row[0]);
            if row[1..].iter().all(|parent| compared.id_of(parent) != child) {
                let ids: Vec<_> = row.iter().map(|cell| compared.id_of(cell)).collect();
                self.record(first, &ids, depth)?;
            }
        }
    }

    fn record(&mut self, entry: EntryRef, sides: &[Option<ObjectId>], depth: usize) -> Result<()> {
        let folder = self.path.len();
        self.path.extend_from_slice(entry.filename);
        if entry.mode.is_tree() {
            self.path.push(b'/');
            self.compare(sides, depth + 1)?;
        } else {
            self.found.push(Change {
                path: (*self.path.to_str_lossy()).into(),
                after: sides[0].map(BlobId),
                before: sides[1].map(BlobId),
                merged: sides[2..].iter().map(|id| id.map(BlobId)).collect(),
            });
        }
        self.path.truncate(folder);
        Ok(())
    }
}

/// Passes over the leading entries that all sides share, which is nearly all of them, undecoded.
fn skip_shared(rests: &mut [&[u8]], id_length: usize) {
    let first = rests[0];
    let same = rests[1..].iter().map(|rest| common_prefix(first, rest)).min().unwrap_or_default();
    let mut shared = if rests.iter().all(|rest| rest.len() == same) { same } else { 0 };
    // An entry is a mode, a name, a zero byte and an id.
    while let Some(name_end) = memchr::memchr(0, &first[shared..same])
        && shared + name_end + 1 + id_length <= same
    {
        shared += name_end + 1 + id_length;
    }
    for rest in rests {
        *rest = &rest[shared..];
    }
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 32;
    let blocks = a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0);
    let whole = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}
