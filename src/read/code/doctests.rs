//! The examples in a source file's documentation that run as tests.

use itertools::Itertools;
use memchr::memmem::find_iter;

use crate::languages::Language;
use crate::text::lines;

const FENCE: &str = "```";

/// The trimmed lines of the examples' code.
pub fn example_lines(text: &str, language: Language) -> Vec<&str> {
    let patterns = &language.patterns().text;
    let mut found = Vec::new();
    if let Some(prompt) = &patterns.doctest_prompt {
        found.extend(lines::holding(text, prompt).into_iter().filter(|line| line.starts_with(prompt)));
    }
    if patterns.doctest_tags.is_empty() {
        return found;
    }
    let is_in_comment = |&start: &usize| {
        let lead = text[..start].rsplit('\n').next().unwrap_or_default().trim();
        lead.starts_with(&patterns.line_comment) && !lead.contains(' ')
    };
    for (open, close) in find_iter(text.as_bytes(), FENCE).filter(is_in_comment).tuples() {
        let (tags, code) = text[open..close].trim_start_matches('`').split_once('\n').unwrap_or_default();
        if tags.split(',').map(str::trim).all(|tag| tag.is_empty() || patterns.doctest_tags.is_match(tag)) {
            found.extend(lines::trimmed(code));
        }
    }
    found
}
