//! Small operations on text that every part needs.

pub mod globs;
pub mod lines;
pub mod multiset;
pub mod names;
mod stems;
pub mod words;

use std::borrow::Cow;

use sha2::{Digest, Sha256};

/// Decodes bytes as UTF-8, or as whatever a byte order mark announces.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Decodes source code, and ends each of its lines with a plain line feed.
pub fn decode_source(bytes: &[u8]) -> String {
    let text = decode(bytes);
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return text.into_owned();
    }
    if text.contains('\n') { text.replace("\r\n", "\n") } else { text.replace('\r', "\n") }
}

/// A number with its noun: `1 commit`, `2 commits`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Joins items as `a, b and c`. Returns `None` if there are none.
pub fn listed(items: impl IntoIterator<Item = impl ToString>, conjunction: &str) -> Option<String> {
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop()?;
    Some(if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) })
}

/// The number, from 1, of the line that holds a byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
}

/// Eight hex digits that are the same on every machine and in every release.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    hex::encode(number(parts).to_be_bytes())
}

/// The [`digest`] of some texts, as a number.
pub fn number<'a>(parts: impl IntoIterator<Item = &'a str>) -> u32 {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
        hasher.update([0]);
    }
    let hash = hasher.finalize();
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
}

/// A constant regular expression, compiled the first time that it is used.
#[macro_export]
macro_rules! pattern {
    ($source:expr) => {{
        #[allow(clippy::expect_used)]
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("a constant pattern is valid"));
        // Threads that share one pattern contend for its scratch space. A clone shares the rest.
        thread_local!(static OWN: &'static regex::Regex = Box::leak(Box::new(PATTERN.clone())));
        OWN.with(|own| *own)
    }};
}
pub use pattern;

/// The lines of a text, as `str::lines` gives them. It finds their ends several times as fast.
pub fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let Some(end) = memchr::memchr(b'\n', rest.as_bytes()) else { return Some(std::mem::take(&mut rest)) };
        let line = &rest[..end];
        rest = &rest[end + 1..];
        Some(line.strip_suffix('\r').unwrap_or(line))
    })
}

/// The same as `str::starts_with`. It is faster where most texts differ from `start` in their first bytes.
#[inline]
pub fn begins_with(text: &str, start: &str) -> bool {
    let mut own = text.bytes();
    start.bytes().all(|wanted| own.next() == Some(wanted))
}
