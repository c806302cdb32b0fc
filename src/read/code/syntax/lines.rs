//! Finds a file's lines of code and how deep each lies, knowing only comments, quotes and brackets.

use crate::languages::{ChunkPatterns, Quote, QuoteSpan, TextPatterns};

/// A line of code, with any further lines that a string or comment in it runs on to.
#[derive(Clone, Copy, Debug)]
pub struct LogicalLine {
    /// The offset of the line's first code.
    pub start: usize,
    pub end: usize,
    /// The open brackets at its start or, where that is what counts, its indentation.
    pub level: usize,
    /// The lowest level that it reaches.
    pub low: usize,
    pub follows_blank: bool,
}

/// The lines of a text. None if brackets or quotes do not pair up.
pub fn scan(
    text: &str,
    patterns: &TextPatterns,
    ChunkPatterns { quotes, .. }: &ChunkPatterns,
) -> Option<Vec<LogicalLine>> {
    let bytes = text.as_bytes();
    let openers = quotes.iter().chain(&patterns.block_comment).map(|quote| &quote.open).chain([&patterns.line_comment]);
    let matters = byte_set(openers.filter_map(|open| open.bytes().next()).chain(*b"\n()[]{}"));
    // Every quote has one of these among its first two bytes. That spares trying the quotes at each bracket and `r`.
    let quote_marks = byte_set(quotes.iter().flat_map(|quote| quote.open.bytes().take(2).next_back()));
    let mut lines = Vec::new();
    let mut open: Option<LogicalLine> = None;
    let mut at = 0;
    let mut line_start = 0;
    let mut depth = 0usize;
    let mut follows_blank = false;
    while at < bytes.len() {
        let rest = &bytes[at..];
        if rest[0] == b'\n' {
            follows_blank |= open.is_none() && bytes[line_start..at].trim_ascii().is_empty();
            if !patterns.is_indented || (depth == 0 && !bytes[..at].ends_with(b"\\")) {
                lines.extend(open.take().map(|line| LogicalLine { end: at + 1, ..line }));
            }
            at += 1;
            line_start = at;
        } else if rest[0].is_ascii_whitespace() {
            at += 1 + rest[1..].iter().take_while(|&&byte| byte == b' ').count();
        } else if starts(rest, &patterns.line_comment) {
            at += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        } else if let Some(comment) = patterns.block_comment.as_ref().filter(|comment| starts(rest, &comment.open)) {
            at += comment_length(rest, comment)?;
        } else {
            let level = if patterns.is_indented { at - line_start } else { depth };
            let line =
                open.get_or_insert(LogicalLine { start: at, end: bytes.len(), level, low: level, follows_blank });
            follows_blank = false;
            match rest[0] {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
                _ => {}
            }
            if !patterns.is_indented {
                line.low = line.low.min(depth);
            }
            let may_be_quote = rest.iter().take(2).any(|&byte| quote_marks[usize::from(byte)]);
            let possible_quotes = if may_be_quote { &quotes[..] } else { &[] };
            at += match possible_quotes.iter().find(|quote| starts(rest, &quote.open)) {
                Some(quote) => quoted_length(&bytes[..at], rest, quote)?,
                None => 1,
            };
            at += bytes[at..].iter().take_while(|&&byte| !matters[usize::from(byte)]).count();
        }
    }
    lines.extend(open);
    if depth == 0 { Some(lines) } else { None }
}

fn byte_set(bytes: impl Iterator<Item = u8>) -> [bool; 256] {
    let mut set = [false; 256];
    for byte in bytes {
        set[usize::from(byte)] = true;
    }
    set
}

fn starts(bytes: &[u8], with: &str) -> bool {
    bytes.first() == with.as_bytes().first() && bytes.starts_with(with.as_bytes())
}

fn comment_length(rest: &[u8], comment: &Quote) -> Option<usize> {
    let mut at = comment.open.len();
    let mut depth = 1;
    while depth > 0 {
        let here = rest.get(at..)?;
        at += if starts(here, &comment.close) {
            depth -= 1;
            comment.close.len()
        } else if comment.nests && starts(here, &comment.open) {
            depth += 1;
            comment.open.len()
        } else {
            1
        };
    }
    Some(at)
}

/// 1 where the mark opens no quotation: a lifetime, a division, an apostrophe in markup.
fn quoted_length(before: &[u8], rest: &[u8], quote: &Quote) -> Option<usize> {
    const LONGEST_PATTERN: usize = 1000;
    let reach = match quote.span {
        QuoteSpan::Lines | QuoteSpan::Line => rest.len(),
        QuoteSpan::Character if rest.get(1) == Some(&b'\\') => r"'\u{10ffff}'".len(),
        QuoteSpan::Character if rest.get(1).is_some_and(u8::is_ascii) => 3,
        QuoteSpan::Character => 6,
        QuoteSpan::Pattern if before.trim_ascii_end().last().is_some_and(|last| b"(,=:[!&|?;n".contains(last)) => {
            LONGEST_PATTERN
        }
        QuoteSpan::Pattern => 0,
    };
    let mut at = quote.open.len();
    if quote.raw && quote.span == QuoteSpan::Lines {
        return Some(at + memchr::memmem::find(&rest[at..], quote.close.as_bytes())? + quote.close.len());
    }
    let mut is_in_class = false;
    while at < reach.min(rest.len()) {
        match rest[at] {
            b'\\' if !quote.raw => at += 1,
            b'\n' if quote.span != QuoteSpan::Lines => break,
            bracket @ (b'[' | b']') if quote.span == QuoteSpan::Pattern => is_in_class = bracket == b'[',
            _ if !is_in_class && starts(&rest[at..], &quote.close) => return Some(at + quote.close.len()),
            _ => {}
        }
        at += 1;
    }
    if quote.span == QuoteSpan::Lines { None } else { Some(1) }
}
