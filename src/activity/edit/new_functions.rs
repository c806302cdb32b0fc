//! Whether an edit of production code adds a function or a branch, or only draws one out of old code.

use std::hash::{BuildHasher, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::code_lines::{ChangedLines, code_lines};
use super::stub::StubReader;
use crate::languages::{self, LanguagePatterns};
use crate::model::event::EditKind;
use crate::text::multiset::only_in;

/// Each memory is emptied when it holds this many lines. A refactor moves far fewer.
const MOST_LINES: usize = 20_000;
/// A line with fewer letters and digits is too common to show that code moved.
const SHORTEST_TELLING_LINE: usize = 8;

/// What earlier edits did, so that the two halves of a move are matched in either order. Lines are kept as hashes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct NewFunctions {
    removed_lines: FxHashSet<u64>,
    /// The lines of new functions, each with the hash of its file's path.
    added_lines: FxHashMap<u64, u64>,
}

impl NewFunctions {
    pub(super) fn read(&mut self, path: &str, change: &ChangedLines, language: &LanguagePatterns) -> EditKind {
        let removed = lines_only_in(&change.old, &change.new);
        let added = lines_only_in(&change.new, &change.old);
        let reader = StubReader(&language.lines);
        let file = FxBuildHasher.hash_one(path);
        self.make_room();

        let removed_bodies = body_lines(&removed, &reader);
        let added_bodies = body_lines(&added, &reader);
        // Changing a new function also removes its lines. Only a net loss in the same file shows a move.
        let shrinks = added.len() < removed.len();
        let is_moved = |line: &u64| self.added_lines.get(line).is_some_and(|&to| to != file || shrinks);
        let draws_out = removed_bodies.iter().any(is_moved);
        self.removed_lines.extend(&removed_bodies);

        let count_functions = |lines: &[&str]| lines.iter().filter(|line| reader.is_signature(line)).count();
        if count_functions(&added) <= count_functions(&removed) {
            if draws_out {
                return EditKind::DrawsOut;
            }
            let count_branches = |lines: &[&str]| lines.iter().filter(|line| reader.is_branch(line)).count();
            let adds_branch = count_branches(&added) > count_branches(&removed);
            return if adds_branch { EditKind::AddsBranch } else { EditKind::Plain };
        }
        // A line that stays in the edit's text, and now lies in the new function, has moved there too.
        let is_wrapped = added_bodies.len() <= 2 && !removed.is_empty();
        let old_lines = added_bodies.iter().filter(|line| self.removed_lines.contains(line)).count();
        let replaces_old_code = !removed_bodies.is_empty() && 2 * removed_bodies.len() >= added_bodies.len();
        if is_wrapped || replaces_old_code || (old_lines > 0 && 3 * old_lines >= added_bodies.len()) {
            return EditKind::Plain;
        }
        self.added_lines.extend(added_bodies.into_iter().map(|line| (line, file)));
        EditKind::AddsFunction
    }

    pub fn line_count(&self) -> usize {
        self.removed_lines.len() + self.added_lines.len()
    }

    fn make_room(&mut self) {
        if self.removed_lines.len() > MOST_LINES {
            self.removed_lines.clear();
        }
        if self.added_lines.len() > MOST_LINES {
            self.added_lines.clear();
        }
    }
}

/// Whether one of `origins` already holds at least half of the code that a file gains from `old` to `new`.
pub fn copies_code(path: &str, old: &str, new: &str, mut origins: impl Iterator<Item = String>) -> bool {
    let language = languages::patterns_of(path);
    let reader = StubReader(&language.lines);
    let change = ChangedLines::between(old, new, language);
    let added = body_lines(&lines_only_in(&change.new, &change.old), &reader);
    if added.is_empty() {
        return false;
    }
    origins.any(|origin| {
        let lines = code_lines(&origin, language).map(str::trim_ascii_start);
        let known: FxHashSet<u64> = lines.filter_map(statement_hash).collect();
        2 * added.iter().filter(|line| known.contains(line)).count() >= added.len()
    })
}

/// The lines that `theirs` does not have as often as `ours`, without their indents.
fn lines_only_in<'a>(ours: &[&'a str], theirs: &[&'a str]) -> Vec<&'a str> {
    let places = only_in(ours, theirs, |line| line.trim_ascii_start());
    places.into_iter().map(|place| ours[place].trim_ascii_start()).collect()
}

/// The hashes of the lines that do something.
fn body_lines(lines: &[&str], reader: &StubReader) -> Vec<u64> {
    let statements = lines.iter().filter(|line| !reader.is_import(line) && !reader.is_signature(line));
    statements.copied().filter_map(statement_hash).collect()
}

/// The hash of a line that is long enough to tell. Layout is left out, and so is a `return` that a move adds.
fn statement_hash(line: &str) -> Option<u64> {
    let statement = line.strip_prefix("return ").unwrap_or(line);
    let mut hasher = FxBuildHasher.build_hasher();
    let mut length = 0;
    for letter in statement.bytes().filter(u8::is_ascii_alphanumeric) {
        hasher.write_u8(letter);
        length += 1;
    }
    if length < SHORTEST_TELLING_LINE { None } else { Some(hasher.finish()) }
}
