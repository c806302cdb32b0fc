//! The lines of a text: which of them another version lacks, and on which of them a part stands.

use rustc_hash::FxHashSet;

/// The number and the trimmed text of each line of `text` that is nowhere in `other`.
pub fn lacking_from<'a>(text: &'a str, other: &str) -> Vec<(usize, &'a str)> {
    let own = trimmed(text);
    let other = trimmed(other);
    // Most edits leave the start and the end alone, and comparing a line is cheaper than keeping it in a set.
    let same_start = own.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let same_end = own[same_start..].iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let middle = &own[same_start..own.len() - same_end];
    let mut lacking: FxHashSet<&str> = middle.iter().copied().collect();
    for line in other {
        lacking.remove(line);
    }
    (same_start + 1..).zip(middle.iter().copied()).filter(|(_, line)| lacking.contains(line)).collect()
}

/// The same lines, without their numbers.
pub fn lines_only_in<'a>(text: &'a str, other: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    lacking_from(text, other).into_iter().map(|(_, line)| line)
}

/// The trimmed lines of a text that hold a part.
pub fn holding<'a>(text: &'a str, part: &str) -> FxHashSet<&'a str> {
    let mut lines = FxHashSet::default();
    let mut end = 0;
    for offset in memchr::memmem::find_iter(text.as_bytes(), part) {
        if offset >= end {
            let start = text[..offset].rfind('\n').map_or(0, |previous| previous + 1);
            end = text[offset..].find('\n').map_or(text.len(), |length| offset + length);
            lines.insert(text[start..end].trim());
        }
    }
    lines.retain(|line| line.contains(part));
    lines
}

/// The lines of a text, without the space around them.
pub fn trimmed(text: &str) -> Vec<&str> {
    super::lines_of(text).map(|line| line.trim_ascii().trim()).collect()
}

/// Gives the lines of places in a text, which are asked for in order. It counts each line break once.
pub struct LineCursor<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCursor<'a> {
    pub fn new(text: &'a str, first_line: usize) -> Self {
        Self { text, offset: 0, line: first_line }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    /// Moves to a byte, and gives its line. It never moves back, or out of the text.
    pub fn move_to(&mut self, offset: usize) -> usize {
        if let Some(passed) = self.text.as_bytes().get(self.offset..offset) {
            self.line += memchr::memchr_iter(b'\n', passed).count();
            self.offset = offset;
        }
        self.line
    }

    /// Moves to the start of a slice that was borrowed from the text, and gives its line.
    pub fn move_to_slice(&mut self, slice: &str) -> usize {
        self.move_to(slice.as_ptr().addr().saturating_sub(self.text.as_ptr().addr()))
    }
}
