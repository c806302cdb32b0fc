//! Finds a JavaScript test, by the titles in its source, among the cases that a runner reports.

use std::path::PathBuf;

use itertools::Itertools;
use regex::Regex;

use super::file_of;
use crate::lab::outcome::TestOutcome;
use crate::lab::scratch::Scratch;
use crate::read::code::NewTest;
use crate::text::pattern;

const QUOTES: [char; 3] = ['"', '\'', '`'];
const ANYTHING: &str = r"[\s\S]*";

pub struct TitledCase {
    pub file: PathBuf,
    /// The titles of the blocks around the case, then its own. An outcome for the whole file has none.
    pub titles: Vec<String>,
    pub outcome: TestOutcome,
}

/// What one run reports.
pub struct CaseReport {
    pub cases: Vec<TitledCase>,
    /// What the runner's exit status says.
    pub has_succeeded: bool,
}

impl TitledCase {
    pub fn name(&self, scratch: &Scratch) -> String {
        let file = self.file.strip_prefix(&scratch.tree).unwrap_or(&self.file).display().to_string();
        [&file].into_iter().chain(&self.titles).join(" > ")
    }
}

/// Whether a source has a title as a string, directly after a text. A test's name lacks the quotes at its ends,
/// even those that are part of the title.
pub fn is_quoted(title: &str, after: &str, source: &str) -> bool {
    source.match_indices(title).any(|(start, _)| {
        let before = &source[..start];
        let is_opened = before.ends_with(QUOTES) && before.trim_end_matches(QUOTES).ends_with(after);
        is_opened && source[start + title.len()..].starts_with(QUOTES)
    })
}

/// Whether a reported title is a test's name, ignoring the quotes at its ends.
pub fn is_name_of(test: &NewTest, title: &str) -> bool {
    title.trim_matches(QUOTES) == test.name
}

/// A title as a pattern that JavaScript and Rust read alike. What is filled in at run time matches anything.
fn title_pattern(title: &str, source: &str) -> String {
    let is_expression = !is_quoted(title, "", source) && source.contains(title);
    if is_expression {
        return ANYTHING.into();
    }
    filled_in(title)
}

/// A pattern for a title in which what is filled in at run time matches anything.
pub fn filled_in(title: &str) -> String {
    let mut parts = fixed_parts(title).map(|part| pattern!(r"[\\^$.*+?()\[\]{}|]").replace_all(part, r"\$0"));
    let quotes = String::from_iter(QUOTES);
    format!("[{quotes}]*{}[{quotes}]*", parts.join(ANYTHING))
}

/// A pattern for a title that every dialect reads alike, and that fits however a runner writes its punctuation.
pub fn loose_pattern(title: &str) -> String {
    let words = fixed_parts(title).flat_map(|part| pattern!("[A-Za-z0-9]+").find_iter(part));
    let pattern = words.map(|word| word.as_str()).join(".*");
    if pattern.is_empty() { ".".into() } else { pattern }
}

fn fixed_parts(title: &str) -> impl Iterator<Item = &str> {
    pattern!(r"[$#]\{.*\}|\$[\w#.]+|%[a-zA-Z#$%]|\\.?").split(title.trim())
}

/// The value for `--testNamePattern`, which is matched against all of a test's titles joined.
pub fn selection(scratch: &Scratch, tests: &[&NewTest]) -> String {
    tests
        .iter()
        .map(|test| format!(r"{}\s*$", title_pattern(&test.name, &scratch.read(&*test.path))))
        .unique()
        .join("|")
}

/// The outcome of the cases that fit a test best.
pub fn outcome(scratch: &Scratch, test: &NewTest, cases: &[TitledCase]) -> TestOutcome {
    let file = file_of(scratch, test);
    let source = scratch.read(&*test.path);
    let titles = WrittenTitles::new(test, &source);
    let in_file = cases.iter().filter(|case| case.file == file);
    let fitting = in_file.filter_map(|case| Some((titles.fit(case)?, case))).min_set_by_key(|(fit, _)| *fit);
    let outcomes = fitting.into_iter().map(|(_, case)| case.outcome.clone());
    TestOutcome::of_cases(outcomes).unwrap_or(TestOutcome::Unreported)
}

/// How a reported case fits the titles of a test, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TitleFit {
    Exact,
    /// Each title fits its pattern.
    ByPatterns,
    /// A helper has wrapped the test in blocks that its source does not show.
    InMoreBlocks,
    WholeFile,
}

/// The titles that a test and the blocks around it have in their source.
struct WrittenTitles<'a> {
    test: &'a NewTest,
    source: &'a str,
    /// One for each title, the outermost first.
    patterns: Vec<Regex>,
}

impl<'a> WrittenTitles<'a> {
    fn new(test: &'a NewTest, source: &'a str) -> Self {
        let titles = test.scope.iter().chain([&test.name]);
        let patterns =
            titles.filter_map(|title| Regex::new(&format!(r"^\s*{}\s*$", title_pattern(title, source))).ok());
        Self { test, source, patterns: patterns.collect() }
    }

    fn fit(&self, case: &TitledCase) -> Option<TitleFit> {
        let Some(own_title) = case.titles.last() else { return Some(TitleFit::WholeFile) };
        if case.titles.iter().eq(self.test.scope.iter().chain([&self.test.name])) {
            return Some(TitleFit::Exact);
        }
        if !self.patterns.last()?.is_match(own_title) {
            return None;
        }
        // A pattern must not claim a test that the file spells out by another title.
        if !is_name_of(self.test, own_title) && is_quoted(own_title, "(", self.source) {
            return None;
        }
        let mut reported = case.titles.iter().rev();
        if !self.patterns.iter().rev().all(|pattern| reported.any(|title| pattern.is_match(title))) {
            return None;
        }
        Some(if case.titles.len() == self.patterns.len() { TitleFit::ByPatterns } else { TitleFit::InMoreBlocks })
    }
}

/// The outcome of a failed case. A bundler turns the import of a name that is missing
/// into a failure at its first use.
pub fn failure(message: &str) -> TestOutcome {
    let unimported = pattern!(
        r"^TypeError: (\(0 ?, ?[\w$.]+\)|__vi(te_ssr)?_import_\w+\.[\w$]+) is not a (function|constructor)|^(Error: )?Cannot find (module|package) "
    );
    if unimported.is_match(message) { TestOutcome::Unbuilt } else { TestOutcome::Failed }
}
