//! Finds the lines of an output that say how a run went. One pass serves all runners.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::Regex;

use super::file::{OutputMarker, RunnerFile};
use super::matcher::{LineMatcher, MatcherCache, with_groups};
use super::{COMMON, RUNNERS};
use crate::model::test_run::RunnerName;
use crate::text::pattern;

/// A line that means something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MarkedLine {
    /// The runner that printed it, if no other program prints such a line.
    pub runner: Option<RunnerName>,
    pub marker: OutputMarker,
}

/// One pattern of a runner's file.
struct LinePattern {
    file: &'static RunnerFile,
    source: &'static str,
    /// What a matching line means by itself. A line that is only half of a pair means nothing.
    meaning: Option<MarkedLine>,
    /// The pattern alone, compiled when the groups that count its tests are first read.
    with_groups: OnceLock<Regex>,
}

static PATTERNS: LazyLock<Vec<LinePattern>> =
    LazyLock::new(|| RUNNERS.iter().chain([&COMMON]).flat_map(patterns_of).collect());
static LINES: LazyLock<LineMatcher> = LazyLock::new(|| LineMatcher::new(PATTERNS.iter().map(|pattern| pattern.source)));

thread_local! {
    static CACHE: RefCell<MatcherCache> = RefCell::new(LINES.cache());
}

#[derive(Default)]
pub struct ScannedOutput {
    /// The lines that mean something, in order. Neighbours that mean the same are given once.
    pub lines: Vec<MarkedLine>,
    /// The files whose patterns matched a line.
    pub matched_files: Vec<&'static RunnerFile>,
}

pub fn scan_output(output: &str) -> ScannedOutput {
    if output.trim_start().is_empty() {
        return ScannedOutput::default();
    }
    CACHE.with_borrow_mut(|cache| scan(&without_colour(output), cache))
}

pub fn without_colour(output: &str) -> Cow<'_, str> {
    if !output.contains('\x1b') {
        return output.into();
    }
    pattern!(r"(?-u)\x1b\[[0-9;?]*[A-Za-z]").replace_all(output, "")
}

/// The lines of an output that are not blank, without the space around them. A carriage return ends a line too.
pub fn printed_lines(output: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', output.as_bytes()).chain([output.len()]);
    let lines = ends.map(move |end| output[std::mem::replace(&mut start, end + 1)..end].trim_ascii().trim());
    lines.filter(|line| !line.is_empty())
}

fn scan(output: &str, cache: &mut MatcherCache) -> ScannedOutput {
    let mut found = Vec::new();
    let mut matched_files: Vec<&RunnerFile> = Vec::new();
    let mut previous: Option<&LinePattern> = None;
    for line in printed_lines(output) {
        let Some(matched) = LINES.find(cache, line) else { continue };
        let pattern = &PATTERNS[matched.pattern];
        if !matched_files.iter().any(|file| file.name == pattern.file.name) {
            matched_files.push(pattern.file);
        }
        let paired = previous.and_then(|first| pattern.meaning_after(first));
        // The second line of one pair does not begin another.
        previous = if paired.is_some() { None } else { Some(pattern) };
        if let Some(meaning) = paired.or_else(|| pattern.meaning_of(&line[matched.start..]))
            && found.last() != Some(&meaning)
        {
            found.push(meaning);
        }
    }
    ScannedOutput { lines: found, matched_files }
}

fn patterns_of(file: &'static RunnerFile) -> Vec<LinePattern> {
    let mut patterns = Vec::new();
    for (lines, runner) in [(file.output, file.stored_name()), (file.shared_output, None)] {
        for &(marker, sources) in lines {
            let meaning = Some(MarkedLine { runner, marker });
            patterns.extend(sources.iter().map(|source| LinePattern::new(file, source, meaning)));
        }
    }
    for source in file.pairs.iter().flat_map(|pair| [pair.first, pair.then]) {
        if patterns.iter().all(|known| known.source != source) {
            patterns.push(LinePattern::new(file, source, None));
        }
    }
    patterns
}

impl LinePattern {
    fn new(file: &'static RunnerFile, source: &'static str, meaning: Option<MarkedLine>) -> Self {
        Self { file, source, meaning, with_groups: OnceLock::new() }
    }

    /// What a matching line means, if it makes a pair with the known line before it.
    fn meaning_after(&self, first: &Self) -> Option<MarkedLine> {
        let pair = self.file.pairs.iter().find(|pair| pair.first == first.source && pair.then == self.source)?;
        Some(MarkedLine { runner: self.file.stored_name(), marker: pair.means })
    }

    fn meaning_of(&self, line: &str) -> Option<MarkedLine> {
        let meaning = self.meaning?;
        if meaning.marker.is_pass() && self.source.contains("(?<ran>") && self.skipped_every_test(line) {
            return Some(MarkedLine { marker: OutputMarker::NoTests, ..meaning });
        }
        Some(meaning)
    }

    /// Whether the groups named `skipped…` add up to those named `ran…`.
    fn skipped_every_test(&self, line: &str) -> bool {
        let regex = self.with_groups.get_or_init(|| with_groups(self.source));
        let Some(groups) = regex.captures(line.as_bytes()) else { return false };
        let mut balance = 0_i64;
        for name in regex.capture_names().flatten() {
            let digits = groups.name(name).and_then(|group| str::from_utf8(group.as_bytes()).ok());
            let count = i64::from(digits.and_then(|digits| digits.parse::<u32>().ok()).unwrap_or(0));
            balance += if name.starts_with("ran") { count } else { -count };
        }
        balance <= 0
    }
}
