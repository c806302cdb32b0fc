//! Finds which of many short texts start at one place of a longer text.
//!
//! An automaton would take longer to build than a small audit takes to search, and would also find the many stems
//! that start inside words.

use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub struct StemIndex {
    stems: Vec<String>,
    /// The stems of one byte, which no pair of bytes leads to.
    single_bytes: Vec<StemHead>,
    by_first_pair: FxHashMap<u16, Vec<StemHead>>,
}

/// A stem's first eight bytes as a number, which is compared in one step.
#[derive(Clone, Debug)]
struct StemHead {
    bytes: u64,
    /// The bits of `bytes` that the stem is long enough to fill.
    mask: u64,
    index: usize,
}

#[derive(Clone, Copy)]
pub struct StemMatch {
    /// The stem's place among those that the index was made of.
    pub index: usize,
    pub start: usize,
    pub end: usize,
}

impl StemIndex {
    pub fn new(stems: impl Iterator<Item = String>) -> Self {
        let stems: Vec<String> = stems.collect();
        let mut single_bytes = Vec::new();
        let mut by_first_pair: FxHashMap<u16, Vec<StemHead>> = FxHashMap::default();
        for (index, stem) in stems.iter().enumerate() {
            let mask = head_of(&[u8::MAX; 8][..stem.len().min(8)]);
            let head = StemHead { bytes: head_of(stem.as_bytes()), mask, index };
            match stem.len() {
                0 => {}
                1 => single_bytes.push(head),
                _ => by_first_pair.entry(head.bytes as u16).or_default().push(head),
            }
        }
        Self { stems, single_bytes, by_first_pair }
    }

    pub fn add_matches_at(&self, text: &str, start: usize, found: &mut Vec<StemMatch>) {
        let rest = &text.as_bytes()[start..];
        let bytes = head_of(rest);
        let longer = self.by_first_pair.get(&(bytes as u16)).map_or(&[][..], Vec::as_slice);
        for heads in [&self.single_bytes[..], longer] {
            for head in heads {
                if bytes & head.mask == head.bytes && rest.starts_with(self.stems[head.index].as_bytes()) {
                    found.push(StemMatch { index: head.index, start, end: start + self.stems[head.index].len() });
                }
            }
        }
    }
}

/// The first eight bytes, lowest first. A shorter text is filled up with zeros.
fn head_of(text: &[u8]) -> u64 {
    match text.first_chunk() {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => text.iter().rev().fold(0, |head, &byte| head << 8 | u64::from(byte)),
    }
}
