//! The objects that were last taken out of the packs, for all threads.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{EntryPlace, SharedBytes};

/// Each shard has a lock of its own, so threads seldom wait.
const SHARDS: usize = 16;
/// The size of one generation of one shard.
const GENERATION_BYTES: usize = 192 << 10;
/// What the cache spends on an object, beside its content.
const OVERHEAD_BYTES: usize = 100;

#[derive(Default)]
pub struct RecentEntries([Mutex<CacheShard>; SHARDS]);

/// When the young generation is full, it becomes the old one. An old object that is used again is young again.
#[derive(Default)]
struct CacheShard {
    young: FxHashMap<EntryPlace, SharedBytes>,
    old: FxHashMap<EntryPlace, SharedBytes>,
    young_bytes: usize,
}

impl RecentEntries {
    pub fn get(&self, place: EntryPlace) -> Option<SharedBytes> {
        let mut shard = self.shard_of(place);
        if let Some(object) = shard.young.get(&place) {
            return Some(Arc::clone(object));
        }
        let object = shard.old.remove(&place)?;
        shard.insert(place, &object);
        Some(object)
    }

    pub fn keep(&self, place: EntryPlace, object: Vec<u8>) -> SharedBytes {
        let object = Arc::new(object);
        self.shard_of(place).insert(place, &object);
        object
    }

    fn shard_of(&self, place: EntryPlace) -> MutexGuard<'_, CacheShard> {
        // The maps use the lowest and the highest bits of the same hash.
        let shard = (FxBuildHasher.hash_one(place) >> 20) as usize % SHARDS;
        self.0[shard].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl CacheShard {
    fn insert(&mut self, place: EntryPlace, object: &SharedBytes) {
        if self.young_bytes > GENERATION_BYTES {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += object.len() + OVERHEAD_BYTES;
        self.young.insert(place, Arc::clone(object));
    }
}
