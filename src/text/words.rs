//! Lists of words and phrases, and how they match.

use std::ops::Deref;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Deserialize;

use super::stems::{StemIndex, StemMatch};

/// Words and phrases. Each matches whole, in any letter case, and in the plural.
/// A final `*` allows any ending.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct WordList {
    entries: Vec<String>,
    #[serde(skip)]
    searcher: OnceLock<StemIndex>,
}

/// Text in lower case, folded once for any number of lists.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LowerCaseText(String);

impl LowerCaseText {
    pub fn new(text: &str) -> Self {
        Self(text.to_lowercase())
    }

    /// The part between two byte offsets, such as those of a match.
    pub fn slice(&self, range: std::ops::Range<usize>) -> Self {
        Self(self.0[range].into())
    }
}

impl Deref for LowerCaseText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WordMatch<'a> {
    /// The entry that matched, as the list spells it.
    pub entry: &'a str,
    /// The entry's place in the list.
    pub index: usize,
    pub start: usize,
    pub end: usize,
}

impl FromIterator<String> for WordList {
    fn from_iter<I: IntoIterator<Item = String>>(entries: I) -> Self {
        Self { entries: entries.into_iter().collect(), searcher: OnceLock::new() }
    }
}

impl WordList {
    pub fn entries(&self) -> &[String] {
        &self.entries
    }

    pub fn is_match(&self, text: &LowerCaseText) -> bool {
        self.matches(text).next().is_some()
    }

    /// Every match, overlapping ones too, in the order in which their entries end. Of two that end together, the
    /// longer comes first.
    pub fn matches<'a>(&'a self, text: &LowerCaseText) -> impl Iterator<Item = WordMatch<'a>> {
        let mut stems = self.stems_in(text);
        stems.sort_unstable_by_key(|found| (found.end, found.start, found.index));
        stems.into_iter().filter_map(|found| self.whole_word(text, found))
    }

    /// The entries, without their `*`, that start where a word does.
    fn stems_in(&self, text: &str) -> Vec<StemMatch> {
        let stems = self.entries.iter().map(|entry| entry.trim_end_matches('*').to_lowercase());
        let index = self.searcher.get_or_init(|| StemIndex::new(stems));
        let mut found = Vec::new();
        let mut is_in_word = false;
        for (start, character) in text.char_indices() {
            let runs_on = is_in_word && joins(character);
            if !runs_on {
                index.add_matches_at(text, start, &mut found);
                is_in_word = joins(character);
            }
        }
        found
    }

    /// Extends an entry's occurrence over its ending. Returns `None` if it is only the start of another word.
    fn whole_word(&self, text: &str, found: StemMatch) -> Option<WordMatch<'_>> {
        let StemMatch { index, start, end } = found;
        let entry = &self.entries[index];
        let mut ending = "";
        if text[start..end].ends_with(joins) {
            let after = &text[end..];
            ending = &after[..after.find(|character| !joins(character)).unwrap_or(after.len())];
        }
        if !entry.ends_with('*') && !matches!(ending.as_bytes(), [] | [b's'] | [b'e', b's']) {
            return None;
        }
        Some(WordMatch { entry, index, start, end: end + ending.len() })
    }
}

/// Whether a character runs on into its neighbours. Chinese and Japanese have no spaces between
/// words, and Korean attaches its particles, so from U+2E80 on each character stands alone.
fn joins(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || character == '_';
    }
    character < '\u{2e80}' && character.is_alphanumeric()
}
