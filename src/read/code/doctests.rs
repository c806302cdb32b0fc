//! The examples in a source file's documentation that run as tests.

use itertools::Itertools;
use memchr::memmem::find_iter;

use crate::languages::Language;
use crate::text::lines;

const FENCE: &str = "```";
/// A line of documentation starts with a comment's mark and one more sign, as in `///` and `//!`.
const DOC_MARK_BYTES: usize = 3;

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
    let mut read_up_to = 0;
    for fence in find_iter(text.as_bytes(), FENCE) {
        let before = text[..fence].trim_end_matches(' ');
        let lead = before.get(before.len().saturating_sub(DOC_MARK_BYTES)..).unwrap_or_default();
        if fence < read_up_to || !lead.starts_with(&patterns.line_comment) {
            continue;
        }
        let mut rest = text[fence..].split_inclusive('\n');
        let opening = rest.next().unwrap_or_default();
        // A block that is never closed ends with its comment.
        let comment = rest.take_while(|line| line.trim_start().starts_with(lead));
        let block = comment.take_while_inclusive(|line| !line.contains(FENCE)).collect_vec();
        read_up_to = fence + opening.len() + block.iter().map(|line| line.len()).sum::<usize>();
        let mut tags = opening.trim_start_matches('`').split(',').map(str::trim);
        if tags.all(|tag| tag.is_empty() || patterns.doctest_tags.is_match(tag)) {
            found.extend(block.into_iter().map(str::trim));
        }
    }
    found
}
