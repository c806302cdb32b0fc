//! Lists of patterns for a single name, such as that of a file, a folder or a function.

use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Deserialize;

/// Single names. A `*` at either end stands for anything, and a name with no capital matches in
/// any letter case.
// Not `Globs`: every audit asks for roles, and these need no compiling.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct NamePatterns {
    patterns: Vec<String>,
    /// One for each 64 patterns.
    #[serde(skip)]
    sieves: OnceLock<Box<[EdgeSieve]>>,
}

impl NamePatterns {
    pub fn is_match(&self, name: &str) -> bool {
        let groups = self.patterns.chunks(u64::BITS as usize);
        let sieves = self.sieves.get_or_init(|| groups.clone().map(EdgeSieve::new).collect());
        for (patterns, sieve) in groups.zip(sieves) {
            let mut candidates = sieve.candidates(name);
            while candidates != 0 {
                if fits_in_any_case(patterns[candidates.trailing_zeros() as usize].as_bytes(), name.as_bytes()) {
                    return true;
                }
                candidates &= candidates - 1;
            }
        }
        false
    }

    /// Whether the list spells this very name, and does not only match it by a `*`.
    pub fn spells(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern == name)
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn extend(&mut self, patterns: &[String]) {
        self.patterns.extend_from_slice(patterns);
        self.sieves.take();
    }
}

/// Rules out most patterns by a name's first and last bytes. A set of patterns is a number with one bit for each.
#[derive(Debug, Default)]
struct EdgeSieve {
    by_first: [u64; BYTE_CLASSES],
    by_last: [u64; BYTE_CLASSES],
    with_any_first: u64,
    with_any_last: u64,
}

/// The two cases of a letter are this far apart, so they fall in one class.
const BYTE_CLASSES: usize = 32;

impl EdgeSieve {
    fn new(patterns: &[String]) -> Self {
        let mut sieve = Self::default();
        for (index, pattern) in patterns.iter().enumerate() {
            let (first, last) = edge_classes(pattern);
            sieve.by_first[first] |= 1 << index;
            sieve.by_last[last] |= 1 << index;
            sieve.with_any_first |= u64::from(pattern.starts_with('*')) << index;
            sieve.with_any_last |= u64::from(pattern.ends_with('*')) << index;
        }
        sieve
    }

    fn candidates(&self, name: &str) -> u64 {
        let (first, last) = edge_classes(name);
        (self.by_first[first] | self.with_any_first) & (self.by_last[last] | self.with_any_last)
    }
}

fn edge_classes(text: &str) -> (usize, usize) {
    match text.as_bytes() {
        [] => (0, 0),
        bytes => (usize::from(bytes[0]) % BYTE_CLASSES, usize::from(bytes[bytes.len() - 1]) % BYTE_CLASSES),
    }
}

fn fits_in_any_case(pattern: &[u8], name: &[u8]) -> bool {
    match pattern {
        [b'*'] | [b'*', b'*'] => true,
        [b'*', middle @ .., b'*'] => name.windows(middle.len()).any(|part| is_spelling_of(middle, part)),
        [b'*', end @ ..] => name.len() >= end.len() && is_spelling_of(end, &name[name.len() - end.len()..]),
        [start @ .., b'*'] => name.get(..start.len()).is_some_and(|part| is_spelling_of(start, part)),
        _ => is_spelling_of(pattern, name),
    }
}

fn is_spelling_of(pattern: &[u8], name: &[u8]) -> bool {
    pattern.eq_ignore_ascii_case(name) && (pattern == name || !pattern.iter().any(u8::is_ascii_uppercase))
}

/// Whether one pattern matches a name, in the same letter case.
pub fn fits(pattern: &str, name: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(rest), Some(_)) => name.contains(rest.trim_end_matches('*')),
        (Some(end), None) => name.ends_with(end),
        (None, Some(start)) => name.starts_with(start),
        (None, None) => name == pattern,
    }
}
