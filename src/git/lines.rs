//! How the lines of two versions of a file correspond.

use rustc_hash::FxHashMap;
use similar::{Algorithm, ChangeTag, DiffOp, DiffTag, capture_diff_slices};

use super::Repository;
use crate::model::error::Result;
use crate::model::ids::BlobId;
use crate::text;

/// The difference between two texts. Lines are numbered from 1, and their endings do not count.
pub struct LineDiff(Vec<DiffOp>);

/// One line of a file's old or new version.
pub struct DiffLine {
    pub fate: LineFate,
    /// Its number in the new version. A removed line has that of the line that follows it there.
    pub position: usize,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum LineFate {
    #[strum(to_string = " ")]
    Kept,
    #[strum(to_string = "+")]
    Added,
    #[strum(to_string = "-")]
    Removed,
}

impl DiffLine {
    /// Its number in the new version, if it is there.
    pub fn number(&self) -> Option<usize> {
        if self.fate == LineFate::Removed { None } else { Some(self.position) }
    }
}

impl LineDiff {
    pub fn new(old: &str, new: &str) -> Self {
        // The search compares each line with many others, which is far cheaper for numbers.
        let mut numbers = FxHashMap::default();
        let old = numbered_lines(old, &mut numbers);
        let new = numbered_lines(new, &mut numbers);
        Self(capture_diff_slices(Algorithm::Myers, &old, &new))
    }

    /// The lines of the new version that were added or rewritten.
    pub fn changed(&self) -> impl Iterator<Item = usize> {
        let edits = self.0.iter().filter(|op| op.tag() != DiffTag::Equal);
        edits.flat_map(DiffOp::new_range).map(|index| index + 1)
    }

    /// Where an old line is now, or what took its place.
    pub fn follow(&self, line: usize) -> usize {
        let index = line.saturating_sub(1);
        let op = self.0.get(self.0.partition_point(|op| op.old_range().end <= index));
        op.map_or(line, |op| {
            let offset = index.saturating_sub(op.old_range().start);
            op.new_range().start + offset.min(op.new_range().len().saturating_sub(1)) + 1
        })
    }
}

/// A number for each line of a text. Equal lines get the same one.
fn numbered_lines<'a>(text: &'a str, numbers: &mut FxHashMap<&'a str, usize>) -> Vec<usize> {
    let mut lines = Vec::new();
    for line in text.lines() {
        let next = numbers.len();
        lines.push(*numbers.entry(line).or_insert(next));
    }
    lines
}

impl Repository {
    /// Every line of two versions of a file, in the order of a unified diff.
    pub fn diff_lines(&self, old: Option<BlobId>, new: Option<BlobId>) -> Result<Vec<DiffLine>> {
        let old = text::decode(&self.blob_or_empty(old)?).into_owned();
        let new = text::decode(&self.blob_or_empty(new)?).into_owned();
        let old_lines: Vec<_> = old.lines().collect();
        let new_lines: Vec<_> = new.lines().collect();
        let mut lines = Vec::new();
        let mut position = 1;
        for change in LineDiff::new(&old, &new).0.iter().flat_map(|op| op.iter_changes(&old_lines, &new_lines)) {
            let fate = match change.tag() {
                ChangeTag::Equal => LineFate::Kept,
                ChangeTag::Insert => LineFate::Added,
                ChangeTag::Delete => LineFate::Removed,
            };
            lines.push(DiffLine { fate, position, text: change.value().replace('\t', "    ") });
            position += usize::from(fate != LineFate::Removed);
        }
        Ok(lines)
    }

    pub fn line_diff(&self, old: Option<BlobId>, new: Option<BlobId>) -> Result<LineDiff> {
        let old = self.blob_or_empty(old)?;
        let new = self.blob_or_empty(new)?;
        Ok(LineDiff::new(&text::decode(&old), &text::decode(&new)))
    }
}
