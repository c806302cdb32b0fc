//! Tells a source file's inline tests from its code.

use std::hash::BuildHasher;

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::words::is_name_character;
use super::{WriteTexts, count_cases};
use crate::activity::patch::HUNK_BREAK;
use crate::languages::{LanguagePatterns, Quote};
use crate::model::role::Role;
use crate::text::{begins_with, lines_of};

pub struct CodeAndTests {
    pub code: String,
    pub tests: String,
}

/// The lines seen in each file's test modules, hashed.
#[derive(Default)]
pub struct InlineTests(FxHashSet<u64>);

impl InlineTests {
    /// The text before and after a write.
    pub fn split(
        &mut self,
        path: &str,
        WriteTexts { old, new, original }: WriteTexts,
        language: &LanguagePatterns,
    ) -> (CodeAndTests, CodeAndTests) {
        let new = new.unwrap_or_default();
        let (before, after) = match (old, original) {
            (None, _) => (split(original.unwrap_or_default(), language), split(new, language)),
            (Some(old), Some(original)) if !old.is_empty() && original.contains(old) => {
                (split(original, language), split(&original.replacen(old, new, 1), language))
            }
            (Some(old), _) => self.split_hunks(path, old, new, language),
        };
        self.0.extend(telling_lines(path, &after.tests));
        if !self.0.is_empty() {
            for line in telling_lines(path, &after.code) {
                self.0.remove(&line);
            }
        }
        (before, after)
    }

    /// Tests come last in a file, so the first hunk that lies among them takes the rest with it.
    fn split_hunks(
        &self,
        path: &str,
        old: &str,
        new: &str,
        language: &LanguagePatterns,
    ) -> (CodeAndTests, CodeAndTests) {
        let hunks = old.split_inclusive(HUNK_BREAK).zip_longest(new.split_inclusive(HUNK_BREAK));
        let mut old_end = 0;
        let mut new_end = 0;
        for (old_hunk, new_hunk) in hunks.map(EitherOrBoth::or_default) {
            if self.is_inside_tests(path, old_hunk, new_hunk, language) {
                break;
            }
            old_end += old_hunk.len();
            new_end += new_hunk.len();
        }
        (split_up_to(old, old_end, language), split_up_to(new, new_end, language))
    }

    /// Whether a fragment that does not show where its module begins lies among the tests.
    fn is_inside_tests(&self, path: &str, old: &str, new: &str, language: &LanguagePatterns) -> bool {
        if lines_of(old).chain(lines_of(new)).any(|line| opens_tests(line, language)) {
            return false;
        }
        let mut lines = telling_lines(path, old).peekable();
        let is_familiar = lines.peek().is_some() && lines.all(|line| self.0.contains(&line));
        let asserts = lines_of(old).any(|line| line.trim_ascii_start().starts_with("assert"));
        is_familiar || asserts || count_cases(old, language) > 0 || count_cases(new, language) > 0
    }
}

/// The old and the new text of an edit that does not show whether it lies among a file's tests.
pub fn unplaced_fragment<'a>(texts: WriteTexts<'a>, language: &LanguagePatterns) -> Option<(&'a str, &'a str)> {
    let (old, new) = texts.old.zip(texts.new)?;
    let is_in_original = texts.original.is_some_and(|original| original.contains(old));
    let shows_tests = [old, new]
        .iter()
        .any(|text| count_cases(text, language) > 0 || lines_of(text).any(|line| opens_tests(line, language)));
    if old.is_empty() || is_in_original || shows_tests { None } else { Some((old, new)) }
}

/// A digest of each two words in a row. A formatter changes none of them.
pub fn word_pairs(text: &str) -> impl Iterator<Item = u64> {
    let words = text.split(|c: char| !is_name_character(c)).filter(|word| !word.is_empty());
    words.tuple_windows().map(|pair: (&str, &str)| FxBuildHasher.hash_one(pair))
}

/// The pairs of words in the code and in the inline tests of some versions of one file.
#[derive(Default)]
pub struct InlineParts {
    code: FxHashSet<u64>,
    tests: FxHashSet<u64>,
}

impl InlineParts {
    pub fn add_version(&mut self, text: &str, language: &LanguagePatterns) {
        let parts = split(text, language);
        self.code.extend(word_pairs(&parts.code));
        self.tests.extend(word_pairs(&parts.tests));
    }

    /// Whether an edit lies in the part with this role: that has most of its pairs, and all that tell the parts apart.
    pub fn places_in(&self, role: Role, pairs: &[u64]) -> bool {
        let (part, other) = if role == Role::Test { (&self.tests, &self.code) } else { (&self.code, &self.tests) };
        let (found, missing): (Vec<&u64>, Vec<&u64>) = pairs.iter().partition(|pair| part.contains(pair));
        found.len() >= missing.len()
            && found.iter().any(|pair| !other.contains(pair))
            && !missing.iter().any(|pair| other.contains(pair))
    }
}

fn telling_lines(path: &str, text: &str) -> impl Iterator<Item = u64> {
    let lines = lines_of(text).map(str::trim_ascii).filter(|line| line.contains(char::is_alphanumeric));
    let file = FxBuildHasher.hash_one(path);
    lines.map(move |line| FxBuildHasher.hash_one((file, line)))
}

fn opens_tests(line: &str, language: &LanguagePatterns) -> bool {
    let line = line.trim_ascii_start();
    language.lines.inline_openers.iter().any(|start| begins_with(line, start))
}

fn opens_test_item(line: &str, language: &LanguagePatterns) -> bool {
    let is_attribute = language.lines.attributes.iter().any(|start| begins_with(line, start));
    opens_tests(line, language) || is_attribute && count_cases(line, language) > 0
}

/// Splits the start of a text. All that follows `end` counts as tests.
fn split_up_to(text: &str, end: usize, language: &LanguagePatterns) -> CodeAndTests {
    let mut parts = split(&text[..end], language);
    parts.tests += &text[end..];
    parts
}

/// A test item runs from its attribute to the first `}` or `;` that ends a line at the same indent.
fn split(text: &str, language: &LanguagePatterns) -> CodeAndTests {
    let mut parts = CodeAndTests { code: String::with_capacity(text.len() + 1), tests: String::new() };
    let mut item_indent = None;
    let mut raw_string = None;
    for line in lines_of(text) {
        let trimmed = line.trim_ascii_start();
        let indent = line.len() - trimmed.len();
        if item_indent.is_none() && opens_test_item(trimmed, language) {
            item_indent = Some(indent);
        }
        if item_indent.is_none() {
            parts.code.push_str(line);
            parts.code.push('\n');
            continue;
        }
        parts.tests.push_str(line);
        parts.tests.push('\n');
        if item_indent == Some(indent) && raw_string.is_none() && line.trim_ascii_end().ends_with(['}', ';']) {
            item_indent = None;
        } else if line.contains('"') {
            raw_string = raw_string_after(line, raw_string, language);
        }
    }
    parts
}

/// The raw string that is open at the end of a line. Tests keep unindented code in such strings.
fn raw_string_after<'a>(line: &str, open: Option<&'a Quote>, language: &'a LanguagePatterns) -> Option<&'a Quote> {
    let quotes = language.chunks.iter().flat_map(|chunks| &chunks.quotes);
    let mut raw_quotes = quotes.filter(|quote| quote.raw && quote.close.len() > 1);
    let quote = open.or_else(|| raw_quotes.find(|quote| line.contains(&quote.open)))?;
    if line.contains(&quote.close) { None } else { Some(quote) }
}
