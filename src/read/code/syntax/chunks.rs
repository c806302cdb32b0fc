//! Cuts a file into its items, so that only those that matter are parsed. Parsing is a hundred
//! times slower than cutting, and most of a changed file has not changed.

use std::hash::BuildHasher;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::lines::{self, LogicalLine};
use crate::languages::{ChunkPatterns, TextPatterns};
use crate::text::multiset::Multiset;

/// Containers that lie deeper are kept whole.
const MAX_NESTING: usize = 8;

/// One or more whole items, with the comments above them. A container's items follow it.
struct TextChunk {
    bytes: Range<usize>,
    /// A hash of the chunk's text, and of the headings of the containers around it.
    key: u64,
    /// How many of the next chunks lie inside it.
    inner: usize,
    /// The bytes of those chunks. A container's heading comes before them, and its closing bracket after.
    inner_bytes: Range<usize>,
}

pub struct TextChunks<'a> {
    text: &'a str,
    is_indented: bool,
    patterns: &'a ChunkPatterns,
    chunks: Vec<TextChunk>,
}

/// A text without some of its items. What is left stays on its line.
#[derive(Default)]
pub struct Excerpt {
    pub text: String,
    /// For each stretch that is kept, its offsets here and in the whole text.
    stretches: Vec<(usize, usize)>,
    /// How many bytes those stretches have.
    pub kept_bytes: usize,
    /// The offsets here of the kept items that lie in no container.
    item_starts: Vec<usize>,
}

impl Excerpt {
    /// The items that lie in no container, each with its offset, and without the empty lines around it.
    pub fn items(&self) -> impl Iterator<Item = (usize, &str)> {
        let bounds = [0].into_iter().chain(self.item_starts.iter().copied()).chain([self.text.len()]);
        let items = bounds.tuple_windows().map(|(start, end)| {
            let item = self.text[start..end].trim_start_matches('\n');
            (end - item.len(), item.trim_end_matches('\n'))
        });
        items.filter(|(_, item)| !item.is_empty())
    }

    /// Where some of its bytes lie in the whole text.
    pub fn in_whole(&self, bytes: Range<usize>) -> Range<usize> {
        let start = self.offset_in_whole(bytes.start);
        if bytes.is_empty() { start..start } else { start..self.offset_in_whole(bytes.end - 1) + 1 }
    }

    pub fn offset_in_whole(&self, offset: usize) -> usize {
        let next = self.stretches.partition_point(|&(here, _)| here <= offset);
        self.stretches[..next].last().map_or(offset, |(here, in_whole)| offset - here + in_whole)
    }

    fn keep(&mut self, whole: &str, bytes: Range<usize>) {
        self.stretches.push((self.text.len(), bytes.start));
        self.kept_bytes += bytes.len();
        self.text += &whole[bytes];
    }
}

impl<'a> TextChunks<'a> {
    pub fn cut(text: &'a str, syntax: &TextPatterns, patterns: &'a ChunkPatterns) -> Self {
        let mut chunks = Self { text, is_indented: syntax.is_indented, patterns, chunks: Vec::new() };
        chunks.add(&lines::scan(text, syntax, patterns).unwrap_or_default(), 0, 0, 0);
        chunks
    }

    /// Whether no item was found, as in a text whose brackets do not pair up.
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// The text without the items that the other version has too.
    pub fn unlike(&self, other: &Self) -> Excerpt {
        let mut shared: Multiset = other.chunks.iter().map(|chunk| chunk.key).collect();
        self.without(|chunk| shared.take(chunk.key))
    }

    /// The text without the items that are not wanted.
    pub fn only(&self, is_wanted: impl Fn(&str) -> bool) -> Excerpt {
        self.without(|chunk| !is_wanted(&self.text[chunk.bytes.clone()]))
    }

    /// The text with only the items that pass a check, and the text with only the others.
    /// Each item is checked by itself, inside the containers that it lies in.
    pub fn partition(&self, passes: impl Fn(&str) -> bool) -> [Excerpt; 2] {
        let mut passing_starts = Vec::new();
        let mut failing_starts = Vec::new();
        let mut containers: Vec<&TextChunk> = Vec::new();
        for chunk in &self.chunks {
            containers.retain(|container| chunk.bytes.start < container.bytes.end);
            if chunk.inner > 0 {
                containers.push(chunk);
            } else if self.has_inner_attribute(&self.text[chunk.bytes.clone()]) {
                // It bears on the items of both parts.
                passing_starts.push(chunk.bytes.start);
                failing_starts.push(chunk.bytes.start);
            } else if passes(&self.alone_in(&containers, chunk)) {
                passing_starts.push(chunk.bytes.start);
            } else {
                failing_starts.push(chunk.bytes.start);
            }
        }
        [self.only_around(&passing_starts), self.only_around(&failing_starts)]
    }

    /// The text of some nested containers, if one item were all that they held.
    fn alone_in(&self, containers: &[&TextChunk], item: &TextChunk) -> String {
        let headings = containers.iter().map(|container| container.bytes.start..container.inner_bytes.start);
        let endings = containers.iter().rev().map(|container| container.inner_bytes.end..container.bytes.end);
        headings.chain([item.bytes.clone()]).chain(endings).map(|bytes| &self.text[bytes]).collect()
    }

    /// The text with only the items that hold one of some offsets, which must be in order.
    fn only_around(&self, offsets: &[usize]) -> Excerpt {
        self.without(|chunk| {
            let next = offsets.get(offsets.partition_point(|&offset| offset < chunk.bytes.start));
            next.is_none_or(|offset| !chunk.bytes.contains(offset))
        })
    }

    /// Whether some code may have an attribute such as `#![cfg(test)]`, which makes tests of the items around it.
    pub fn has_inner_attribute(&self, code: &str) -> bool {
        let Some(start) = &self.patterns.attribute_start else { return false };
        let mut marks = memchr::memmem::find_iter(code.as_bytes(), b"![");
        marks.any(|at| code[..at].ends_with(start) && code[at..].lines().next().is_some_and(|it| it.contains("test")))
    }

    fn without(&self, mut is_dropped: impl FnMut(&TextChunk) -> bool) -> Excerpt {
        let mut kept = Excerpt::default();
        let mut copied = 0;
        let mut index = 0;
        let mut outermost_end = 0;
        while let Some(chunk) = self.chunks.get(index) {
            index += 1;
            if is_dropped(chunk) {
                kept.keep(self.text, copied..chunk.bytes.start);
                let lines = memchr::memchr_iter(b'\n', self.text[chunk.bytes.clone()].as_bytes()).count();
                kept.text.extend(std::iter::repeat_n('\n', lines));
                copied = chunk.bytes.end;
                index += chunk.inner;
            } else if chunk.bytes.start >= outermost_end {
                kept.item_starts.push(kept.text.len() + chunk.bytes.start - copied);
                outermost_end = chunk.bytes.end;
            }
        }
        kept.keep(self.text, copied..self.text.len());
        kept
    }

    /// Cuts only at a blank line, and never after an attribute: too large a chunk only costs time.
    fn add(&mut self, lines: &[LogicalLine], mut start: usize, around: u64, nesting: usize) {
        let Some(level) = lines.first().map(|line| line.level) else { return };
        let mut first = 0;
        let mut is_after_attribute = false;
        for index in 0..=lines.len() {
            let line = lines.get(index);
            if line.is_some_and(|line| line.level != level) {
                continue;
            }
            if index > first && line.is_none_or(|line| line.follows_blank && !is_after_attribute) {
                self.add_item(&lines[first..index], start, around, nesting);
                (first, start) = (index, lines[index - 1].end);
            }
            is_after_attribute = line.is_some_and(|line| self.is_attribute(line));
        }
    }

    fn add_item(&mut self, lines: &[LogicalLine], start: usize, around: u64, nesting: usize) {
        let text = self.text;
        let key = |end: usize| FxBuildHasher.hash_one((around, text[start..end].trim()));
        let end = lines.last().map_or(start, |line| line.end);
        let index = self.chunks.len();
        self.chunks.push(TextChunk { bytes: start..end, key: key(end), inner: 0, inner_bytes: end..end });
        if nesting < MAX_NESTING
            && let Some(body) = self.body(lines)
        {
            let inner_bytes = lines[body.start - 1].end..lines[body.end - 1].end;
            self.add(&lines[body], inner_bytes.start, key(inner_bytes.start), nesting + 1);
            self.chunks[index].inner = self.chunks.len() - index - 1;
            self.chunks[index].inner_bytes = inner_bytes;
        }
    }

    /// The lines inside the container that ends these lines, if one does.
    fn body(&self, lines: &[LogicalLine]) -> Option<Range<usize>> {
        let level = lines.first()?.level;
        let (inner, end) = match self.is_indented {
            true => (level + 1, lines.len()),
            false => (lines.last()?.level, lines.len() - 1),
        };
        let opener = lines[..end].iter().rposition(|line| line.low < inner)?;
        let is_heading_end = |line: &&LogicalLine| self.code(line).ends_with([';', '}']);
        let earlier = lines[..opener].iter().rev().take_while(|line| !is_heading_end(line));
        let heading = [&lines[opener]].into_iter().chain(earlier).filter(|line| line.level == level);
        // The first line with brackets or a colon says what the item is; `where` and `{` do not.
        let mut lead = heading.filter(|line| !self.is_attribute(line)).map(|line| self.code(line));
        let lead = lead.find(|code| code.contains(['(', ':']) || self.opens_container(code))?;
        if inner > level && self.opens_container(lead) { Some(opener + 1..end) } else { None }
    }

    fn opens_container(&self, code: &str) -> bool {
        let code = code.strip_prefix("pub(crate)").unwrap_or(code);
        let mut words = code.split(['(', '=']).next().unwrap_or_default().split([' ', '.', '<']);
        words.any(|word| self.patterns.containers.iter().any(|container| container == word))
    }

    fn is_attribute(&self, line: &LogicalLine) -> bool {
        self.patterns.attribute_start.as_ref().is_some_and(|start| self.code(line).starts_with(start))
    }

    fn code(&self, line: &LogicalLine) -> &'a str {
        self.text[line.start..line.end].trim_end()
    }
}
