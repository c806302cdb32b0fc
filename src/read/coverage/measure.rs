//! Counts the changed lines of one file that ran, and finds those that did not.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::FileCoverage;
use super::report::LineHits;
use super::version::MeasuredVersion;
use crate::languages::Language;
use crate::model::finding::Location;
use crate::read::code::syntax::{self, LineContent};

/// `listed` is what the reports say of a version, and `changed` gives the numbers of its changed lines, in order.
pub fn measure(version: &MeasuredVersion, listed: &LineHits, changed: impl Iterator<Item = usize>) -> FileCoverage {
    let path = version.path;
    let contents = syntax::line_contents(version.text, Language::of(path), |line| listed.contains_key(&line));
    let tests = inline_tests(version);
    let mut file = FileCoverage { path: path.clone(), covered: 0, uncovered: Vec::new(), comments: Vec::new() };
    let mut counted = FxHashSet::default();
    for line in changed {
        let Some((quote, &content)) = version.line(line).zip(contents.get(line - 1)) else { continue };
        // Inline tests always run, and would pad the share.
        let next_test = tests.get(tests.partition_point(|test| *test.end() < line));
        if next_test.is_some_and(|test| test.contains(&line)) {
            continue;
        }
        let listed_line = match content {
            LineContent::Continues(first) if !listed.contains_key(&line) => first,
            _ => line,
        };
        let Some(&ran) = listed.get(&listed_line) else { continue };
        if content == LineContent::NoCode {
            if !ran {
                file.comments.push(quote.into());
            }
        } else if counted.insert(listed_line) {
            if ran {
                file.covered += 1;
            } else {
                file.uncovered.push(Location { quote: Some(quote.into()), ..Location::line(path, line) });
            }
        }
    }
    file
}

/// The lines of each item that only tests build, in order.
fn inline_tests(version: &MeasuredVersion) -> Vec<RangeInclusive<usize>> {
    let language = Language::of(version.path).filter(|language| language.may_have_inline_tests(version.text));
    let items = language.and_then(|language| syntax::test_items(version.text, language)).unwrap_or_default();
    items.iter().map(|item| version.lines_of(&item.bytes)).collect()
}

/// The names of the functions that the head adds, and of which no line is listed.
pub fn unlisted_new_functions<'a>(
    base: &MeasuredVersion,
    head: &'a MeasuredVersion,
    listed: &LineHits,
) -> Vec<&'a str> {
    let mut names = Vec::new();
    for function in head.functions().filter(|function| !function.bodies.is_empty()) {
        let is_listed = listed.range(head.lines_of(&function.bytes)).next().is_some();
        if !is_listed && !base.functions().any(|old| old.key == function.key && old.scope == function.scope) {
            names.extend(function.name());
        }
    }
    names
}
