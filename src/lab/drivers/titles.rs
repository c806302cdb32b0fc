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

pub fn outcome(scratch: &Scratch, test: &NewTest, cases: &[TitledCase]) -> TestOutcome {
    let file = file_of(scratch, test);
    let source = scratch.read(&*test.path);
    let written: Vec<_> = test.scope.iter().chain([&test.name]).collect();
    let patterns: Vec<_> = written
        .iter()
        .filter_map(|title| Regex::new(&format!(r"^\s*{}\s*$", title_pattern(title, &source))).ok())
        .collect();
    let is_exact = |case: &TitledCase| case.titles.iter().eq(written.iter().copied());
    // A pattern must not claim a test that the file spells out by another title.
    let is_another = |title: &String| !is_name_of(test, title) && is_quoted(title, "(", &source);
    let fits_somewhere = |case: &TitledCase| {
        let mut titles = case.titles.iter().rev().peekable();
        titles.peek().zip(patterns.last()).is_some_and(|(title, own)| own.is_match(title) && !is_another(title))
            && patterns.iter().rev().all(|pattern| titles.any(|title| pattern.is_match(title)))
    };
    // Preferred, though a helper may wrap a test in blocks that its source does not show.
    let fits = |case: &TitledCase| case.titles.len() == patterns.len() && fits_somewhere(case);
    let is_whole_file = |case: &TitledCase| case.titles.is_empty();
    let matchers: [&dyn Fn(&TitledCase) -> bool; 4] = [&is_exact, &fits, &fits_somewhere, &is_whole_file];
    let matching = |matches: &&dyn Fn(&TitledCase) -> bool| {
        TestOutcome::of_cases(
            cases.iter().filter(|case| case.file == file && matches(case)).map(|case| case.outcome.clone()),
        )
    };
    matchers.iter().find_map(matching).unwrap_or(TestOutcome::Unreported)
}

/// The outcome of a failed case. A bundler turns the import of a name that is missing
/// into a failure at its first use.
pub fn failure(message: &str) -> TestOutcome {
    let unimported = pattern!(
        r"^TypeError: (\(0 ?, ?[\w$.]+\)|__vi(te_ssr)?_import_\w+\.[\w$]+) is not a (function|constructor)|^(Error: )?Cannot find (module|package) "
    );
    if unimported.is_match(message) { TestOutcome::Unbuilt } else { TestOutcome::Failed }
}
