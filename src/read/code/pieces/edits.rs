//! Changes to a text, by their place in it.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceEdit {
    pub bytes: Range<usize>,
    pub text: String,
}

impl SourceEdit {
    pub fn replace(bytes: &Range<usize>, text: impl Into<String>) -> Self {
        Self { bytes: bytes.clone(), text: text.into() }
    }

    pub fn insert(offset: usize, text: String) -> Self {
        Self { bytes: offset..offset, text }
    }
}

/// A part of a text, with the edits made that lie in it. Of edits that overlap, only the first is made.
pub fn apply_within(text: &str, part: &Range<usize>, mut edits: Vec<SourceEdit>) -> String {
    edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
    let mut edited = String::new();
    let mut copied = part.start;
    for edit in edits {
        if copied <= edit.bytes.start && edit.bytes.end <= part.end {
            edited += &text[copied..edit.bytes.start];
            edited += &edit.text;
            copied = edit.bytes.end;
        }
    }
    edited + &text[copied..part.end]
}

pub fn apply(text: &str, edits: Vec<SourceEdit>) -> String {
    apply_within(text, &(0..text.len()), edits)
}

/// The blanks before an offset, if nothing else stands before it on its line.
pub fn indentation_at(text: &str, offset: usize) -> Option<&str> {
    let lead = text[..offset].rsplit('\n').next().unwrap_or_default();
    if lead.trim().is_empty() { Some(lead) } else { None }
}
