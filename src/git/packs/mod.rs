//! Takes many related objects out of the packs, and inflates each entry only once.
//!
//! Git stores most objects as a chain of deltas. gix remembers only the object at the end of a chain, so it inflates
//! the other links again for each relative. That is most of the work in a long history.
//!
//! This is only a shortcut. Whatever is not found here, or is large or damaged, is left to gix, which words the error.

mod delta;
mod index;
mod recent;

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::odb::pack::Bundle;
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::data::{self, Entry};
use gix::oid;
use gix::zlib::Inflate;

use self::index::PackIndex;
use self::recent::RecentEntries;

/// An object's content, which caches and their users hold together.
pub(super) type SharedBytes = Arc<Vec<u8>>;

/// A partial clone may have thousands of packs. The largest few hold nearly all of its history.
const MAX_PACKS: usize = 16;
/// A larger object would crowd the others out of the cache.
const MAX_OBJECT_BYTES: usize = 1 << 20;
/// Git makes no longer chain, so one that is longer is a loop.
const MAX_CHAIN: usize = 4096;

pub(super) struct Packs {
    /// The largest comes first.
    files: Vec<(PackIndex, data::File)>,
    recent: RecentEntries,
}

/// Where an object's entry starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct EntryPlace {
    pack: usize,
    offset: u64,
}

impl Packs {
    pub fn open(store: &gix::odb::Store) -> Self {
        let mut folders = store.alternate_db_paths().unwrap_or_default();
        folders.push(store.path().into());
        let mut indexes: Vec<PathBuf> = folders.iter().flat_map(|folder| index_files(folder)).collect();
        indexes.sort_by_cached_key(|index| Reverse(fs::metadata(index).map_or(0, |file| file.len())));
        let opened = indexes.iter().take(MAX_PACKS).filter_map(|index| Bundle::at(index, store.object_hash()).ok());
        let files = opened.map(|bundle| (PackIndex::new(bundle.index), bundle.pack)).collect();
        Self { files, recent: RecentEntries::default() }
    }

    pub fn read(&self, id: &oid, inflate: &mut Inflate) -> Option<SharedBytes> {
        let mut place = self.place_of(id)?;
        let mut deltas = Vec::new();
        let mut object = loop {
            if let Some(object) = self.recent.get(place) {
                break object;
            }
            let entry = self.entry(place)?;
            if entry.header.is_base() {
                break self.recent.keep(place, self.inflated(place, &entry, inflate)?);
            }
            if deltas.len() == MAX_CHAIN {
                return None;
            }
            let base = self.base_of(place, &entry)?;
            deltas.push((place, entry));
            place = base;
        };
        while let Some((place, entry)) = deltas.pop() {
            let delta = self.inflated(place, &entry, inflate)?;
            object = self.recent.keep(place, delta::apply(&object, &delta, MAX_OBJECT_BYTES)?);
        }
        Some(object)
    }

    pub fn size(&self, id: &oid, inflate: &mut Inflate) -> Option<u64> {
        let place = self.place_of(id)?;
        let entry = self.entry(place)?;
        if entry.header.is_base() {
            return Some(entry.decompressed_size);
        }
        delta::result_size(&self.inflated(place, &entry, inflate)?)
    }

    fn place_of(&self, id: &oid) -> Option<EntryPlace> {
        let mut files = self.files.iter().enumerate();
        files.find_map(|(pack, (index, _))| Some(EntryPlace { pack, offset: index.offset_of(id)? }))
    }

    fn data(&self, place: EntryPlace) -> &data::File {
        &self.files[place.pack].1
    }

    fn entry(&self, place: EntryPlace) -> Option<Entry> {
        self.data(place).entry(place.offset).ok()
    }

    fn base_of(&self, place: EntryPlace, delta: &Entry) -> Option<EntryPlace> {
        match delta.header {
            Header::OfsDelta { base_distance } => {
                Some(EntryPlace { offset: delta.checked_base_pack_offset(base_distance)?, ..place })
            }
            Header::RefDelta { base_id } => self.place_of(&base_id),
            _ => None,
        }
    }

    fn inflated(&self, place: EntryPlace, entry: &Entry, inflate: &mut Inflate) -> Option<Vec<u8>> {
        if entry.decompressed_size > MAX_OBJECT_BYTES as u64 {
            return None;
        }
        let mut bytes = vec![0; entry.decompressed_size as usize];
        self.data(place).decompress_entry(entry, inflate, &mut bytes).ok()?;
        Some(bytes)
    }
}

fn index_files(objects: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(objects.join("pack")).into_iter().flatten().flatten().map(|file| file.path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "idx")).collect()
}
