//! The lines of code in a text or a fragment of one, without its comments.

use crate::languages::LanguagePatterns;
use crate::text::{begins_with, lines_of};

/// The lines of code of two texts, without those with which both start and both end.
pub struct ChangedLines<'a> {
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
}

impl<'a> ChangedLines<'a> {
    pub fn between(old: &'a str, new: &'a str, language: &'a LanguagePatterns) -> Self {
        let mut old: Vec<_> = code_lines(old, language).collect();
        let mut new: Vec<_> = code_lines(new, language).collect();
        let same_start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        old.drain(..same_start);
        new.drain(..same_start);
        while !old.is_empty() && old.last() == new.last() {
            old.pop();
            new.pop();
        }
        Self { old, new }
    }
}

/// The lines that are neither blank nor comments.
pub fn code_lines<'a>(text: &'a str, language: &'a LanguagePatterns) -> impl Iterator<Item = &'a str> {
    let mut comments = CommentReader { language, closer: None, may_document: true };
    lines_of(text.trim_start_matches('\u{feff}'))
        .map(str::trim_ascii_end)
        .filter(move |line| comments.is_code(line.trim_ascii_start()))
}

/// Follows the comments of a text from line to line.
struct CommentReader<'a> {
    language: &'a LanguagePatterns,
    /// What ends the comment that is open.
    closer: Option<&'a str>,
    /// Whether the next line is at the top of a file or a block. Anywhere else, three quotes start a string.
    may_document: bool,
}

impl<'a> CommentReader<'a> {
    fn is_code(&mut self, line: &'a str) -> bool {
        let comment = match self.closer {
            Some(closer) => Some((line, closer)),
            None => self.opened_comment(line),
        };
        self.may_document = line.ends_with(':');
        let Some((rest, closer)) = comment else { return !line.is_empty() && !self.is_comment_line(line) };
        let after = rest.split_once(closer).map(|(_, after)| after);
        self.closer = if after.is_some() { None } else { Some(closer) };
        after.is_some_and(|code| !code.is_empty())
    }

    /// If a line opens a comment that may span lines, the rest of the line and what ends the comment.
    fn opened_comment(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        const QUOTES: &str = "\"\"\"";
        let text = &self.language.text;
        if text.has_docstrings && self.may_document {
            return Some((line.strip_prefix(QUOTES)?, QUOTES));
        }
        let comment = text.block_comment.as_ref()?;
        if begins_with(line, &comment.open) { Some((&line[comment.open.len()..], &comment.close)) } else { None }
    }

    fn is_comment_line(&self, line: &str) -> bool {
        let LanguagePatterns { text, lines, .. } = self.language;
        // An edit may start inside a block comment.
        let continues_block = text.block_comment.is_some() && (matches!(line, "*" | "*/") || line.starts_with("* "));
        continues_block
            || begins_with(line, &text.line_comment)
            || lines.comments.iter().any(|start| begins_with(line, start) || line == start.trim_ascii_end())
    }
}
