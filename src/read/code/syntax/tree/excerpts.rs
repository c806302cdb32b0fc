//! Puts the tree of an excerpt together from the trees of its items, and parses each item only once.
//!
//! The same item often comes up again: in the file that it moves to, for another reader, or at the base of the next
//! change. Its tree depends only on its language and its text, so all audits of a process share one cache.

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use clru::{CLruCache, CLruCacheConfig, WeightScale};
use rustc_hash::FxBuildHasher;

use super::{NodeData, Tree};
use crate::languages::Language;
use crate::read::code::syntax::chunks::Excerpt;
use crate::text::lines::LineCursor;

const CACHE_BYTES: usize = 32 << 20;

type ItemKey = (Language, String);
/// The first is the root.
type ItemNodes = Arc<[NodeData]>;
type ItemCache = CLruCache<ItemKey, ItemNodes, FxBuildHasher, ItemBytes>;

struct ItemBytes;

impl WeightScale<ItemKey, ItemNodes> for ItemBytes {
    fn weight(&self, (_, text): &ItemKey, nodes: &ItemNodes) -> usize {
        text.len() + size_of_val(&**nodes)
    }
}

impl<'a> Tree<'a> {
    /// The tree of an excerpt that the grammar accepts whole.
    pub fn parse_excerpt(excerpt: &'a Excerpt, language: Language) -> Option<Self> {
        let grammar = language.grammar();
        match joined_items(excerpt, language) {
            Some(entries) => {
                Some(Self { grammar, text: &excerpt.text, has_errors: false, missing_brackets: Vec::new(), entries })
            }
            // An item may not parse by itself, as an `else` after a blank line does not.
            None => Self::parse_faultless(&excerpt.text, grammar),
        }
    }

    /// Gives the tree of an excerpt the offsets of the whole text.
    pub fn placed_in<'w>(self, whole: &'w str, excerpt: &Excerpt) -> Tree<'w> {
        let Self { grammar, has_errors, mut missing_brackets, mut entries, .. } = self;
        for entry in &mut entries {
            let bytes = excerpt.in_whole(entry.bytes.start as usize..entry.bytes.end as usize);
            entry.bytes = bytes.start as u32..bytes.end as u32;
        }
        for offset in &mut missing_brackets {
            *offset = excerpt.offset_in_whole(*offset);
        }
        Tree { grammar, text: whole, has_errors, missing_brackets, entries }
    }
}

/// The nodes of all items under one root. None if there is no item, or if the grammar rejects one.
fn joined_items(excerpt: &Excerpt, language: Language) -> Option<Vec<NodeData>> {
    let mut entries: Vec<NodeData> = Vec::new();
    let mut lines = LineCursor::new(&excerpt.text, 0);
    for (offset, item) in excerpt.items() {
        let nodes = item_nodes(item, language)?;
        let lines_before = lines.move_to(offset) as u32;
        let offset = offset as u32;
        // Only the first item keeps its root.
        let nodes = if entries.is_empty() { &nodes[..] } else { &nodes[1..] };
        let index_shift = entries.len().saturating_sub(1) as u32;
        entries.extend(nodes.iter().map(|node| NodeData {
            line: node.line + lines_before,
            bytes: node.bytes.start + offset..node.bytes.end + offset,
            parent: if node.parent == 0 { 0 } else { node.parent + index_shift },
            end: node.end + index_shift,
            ..*node
        }));
    }
    let count = entries.len() as u32;
    let root = entries.first_mut()?;
    root.end = count;
    root.bytes.end = excerpt.text.len() as u32;
    Some(entries)
}

fn item_nodes(item: &str, language: Language) -> Option<ItemNodes> {
    let key = (language, item.to_owned());
    if let Some(known) = cache().get(&key) {
        return Some(Arc::clone(known));
    }
    let nodes: ItemNodes = Tree::parse_faultless(item, language.grammar())?.entries.into();
    // This fails only for an item that is larger than the cache.
    _ = cache().put_with_weight(key, Arc::clone(&nodes));
    Some(nodes)
}

fn cache() -> MutexGuard<'static, ItemCache> {
    static CACHE: LazyLock<Mutex<ItemCache>> = LazyLock::new(|| {
        let capacity = NonZeroUsize::new(CACHE_BYTES).unwrap_or(NonZeroUsize::MIN);
        let config = CLruCacheConfig::new(capacity).with_hasher(FxBuildHasher).with_scale(ItemBytes);
        Mutex::new(CLruCache::with_config(config))
    });
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}
