//! Finds the lines of a failed run's output that a runner's `[failures]` table describes.

use std::cell::RefCell;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::file::{FailureLine, RunnerFile};
use super::lines::{printed_lines, without_colour};
use super::matcher::{LineMatcher, MatcherCache, with_groups};
use super::{COMMON, RUNNERS};
use crate::text::pattern;

/// This many lines above the first sign of trouble are read too, since they may name the test or its file.
const LINES_BEFORE_TROUBLE: usize = 100;

thread_local! {
    /// For each file, by its name.
    static CACHES: RefCell<FxHashMap<&'static str, MatcherCache>> = RefCell::default();
}

/// An output without colour, blank lines, or spaces around its lines. So a pattern can span lines with a plain `\n`.
pub struct PlainOutput {
    text: String,
    line_starts: Vec<usize>,
}

/// A match of one pattern.
pub struct FailureMatch<'a> {
    pub kind: FailureLine,
    /// The pattern's place in its file.
    pub pattern: usize,
    /// The number of the line on which it begins.
    pub line: usize,
    /// The task runner's label before it, which may be empty.
    pub label: &'a str,
    pub whole: &'a str,
    regex: &'static Regex,
    groups: Option<Captures<'a>>,
}

/// The patterns of one file.
struct FailurePatterns {
    patterns: Vec<FailurePattern>,
    matcher: LineMatcher,
}

struct FailurePattern {
    kind: FailureLine,
    source: &'static str,
    /// The pattern alone, compiled when it first matches.
    with_groups: OnceLock<Regex>,
}

impl PlainOutput {
    /// With `skips_calm_start`, it leaves out what was printed long before anything went wrong.
    pub fn new(output: &str, skips_calm_start: bool) -> Self {
        let output = without_colour(output);
        let output = if skips_calm_start { &output[start_of_trouble(&output)..] } else { &output };
        let mut text = String::with_capacity(output.len());
        let mut line_starts = Vec::new();
        for line in printed_lines(output) {
            line_starts.push(text.len());
            text.push_str(line);
            text.push('\n');
        }
        Self { text, line_starts }
    }

    /// The matches of a file's patterns, in order. They do not overlap.
    pub fn matches(&self, file: &'static RunnerFile) -> Vec<FailureMatch<'_>> {
        let Some(patterns) = FailurePatterns::of(file) else { return Vec::new() };
        CACHES.with_borrow_mut(|caches| {
            self.scan(patterns, caches.entry(file.name).or_insert_with(|| patterns.matcher.cache()))
        })
    }

    fn scan(&self, patterns: &'static FailurePatterns, cache: &mut MatcherCache) -> Vec<FailureMatch<'_>> {
        let mut matches = Vec::new();
        let mut read_up_to = 0;
        for (line, &start) in self.line_starts.iter().enumerate() {
            if start < read_up_to {
                continue;
            }
            let rest = &self.text[start..];
            let Some(found) = patterns.matcher.find(cache, rest) else { continue };
            let Some(whole) = rest.get(found.start..found.end) else { continue };
            read_up_to = start + found.end;
            let pattern = &patterns.patterns[found.pattern];
            let regex = pattern.with_groups.get_or_init(|| with_groups(pattern.source));
            matches.push(FailureMatch {
                kind: pattern.kind,
                pattern: found.pattern,
                line,
                label: &rest[..found.start],
                whole,
                regex,
                groups: regex.captures(&rest.as_bytes()[found.start..]),
            });
        }
        matches
    }
}

/// Where reading must begin so as to miss no failure.
fn start_of_trouble(output: &str) -> usize {
    let sign = pattern!(r"fail|Fail|FAIL|rror|ERROR|panic|not ok|\[E\]|\[-\]|==> X|✕|✖|✗|✘|●|× ");
    let Some(first) = sign.find(output) else { return 0 };
    let mut line_ends = memchr::memrchr_iter(b'\n', &output.as_bytes()[..first.start()]);
    line_ends.nth(LINES_BEFORE_TROUBLE).map_or(0, |end| end + 1)
}

impl<'a> FailureMatch<'a> {
    /// The texts of the groups whose names begin with `prefix`. One pattern cannot give two groups the same name.
    pub fn groups(&self, prefix: &str) -> impl Iterator<Item = &'a str> {
        let names = self.regex.capture_names().flatten().filter(move |name| name.starts_with(prefix));
        names.filter_map(|name| str::from_utf8(self.groups.as_ref()?.name(name)?.as_bytes()).ok())
    }

    pub fn group(&self, prefix: &str) -> Option<&'a str> {
        self.groups(prefix).next()
    }
}

impl FailurePatterns {
    fn of(file: &RunnerFile) -> Option<&'static Self> {
        static BY_NAME: LazyLock<FxHashMap<&str, OnceLock<FailurePatterns>>> =
            LazyLock::new(|| RUNNERS.iter().chain([&COMMON]).map(|file| (file.name, OnceLock::new())).collect());
        if file.failures.is_empty() {
            return None;
        }
        Some(BY_NAME.get(file.name)?.get_or_init(|| Self::new(file)))
    }

    fn new(file: &RunnerFile) -> Self {
        let mut patterns = Vec::new();
        for &(kind, sources) in file.failures {
            patterns.extend(sources.iter().map(|source| FailurePattern { kind, source, with_groups: OnceLock::new() }));
        }
        Self { matcher: LineMatcher::new(patterns.iter().map(|pattern| pattern.source)), patterns }
    }
}
