//! Rows that a table of cases loses.

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::{FunctionInFile, FunctionPairs};
use super::multiset::{self, Multiset};
use crate::languages::TestPatterns;
use crate::model::role::Role;
use crate::read::code::changed::{ChangedFile, FileVersion};
use crate::read::code::syntax::{self, CaseRow, CaseTable, Outline, TableUsage, Token};
use crate::text::lines::lines_only_in;

/// A use of a table may stand so many lines below the attribute or call that it is handed to.
const MAX_LINES_TO_USE: usize = 3;
/// A shorter word says nothing of what a row is about.
const MIN_WORD: usize = 3;

pub struct LostRows<'a> {
    pub file: &'a ChangedFile,
    /// The test that the table belongs to, at the base and at the head. None for a table outside any test.
    pub test: Option<(FunctionInFile<'a>, FunctionInFile<'a>)>,
    /// The table's own name, if it has one.
    pub name: &'a str,
    pub line: usize,
    pub rows: Vec<&'a CaseRow>,
    /// The rows are still there, but marked to be skipped or to fail.
    pub are_marked: bool,
}

/// The words that test code gains and that production code loses. They are counted only if a row is lost.
struct WordChanges<'a> {
    files: &'a [ChangedFile],
    gained_by_tests: OnceCell<Multiset>,
    lost_by_production: OnceCell<Multiset>,
}

/// The tables that are still there with fewer rows that run, less the rows that moved or went with their code.
pub fn lost_rows<'a>(files: &'a [ChangedFile], tests: &FunctionPairs<'a>) -> Vec<LostRows<'a>> {
    let renamed = tests.pairs.iter().filter(|(old, new)| old.name != new.name && old.file.path == new.file.path);
    let new_names: FxHashMap<_, _> =
        renamed.map(|(old, new)| ((&old.file.path, old.function.name.as_str()), new.function.name.as_str())).collect();
    let words = WordChanges { files, gained_by_tests: OnceCell::new(), lost_by_production: OnceCell::new() };
    let mut found = Vec::new();
    for file in files {
        let later_name = |name| new_names.get(&(&file.path, name)).copied().unwrap_or(name);
        for (old, new) in edited_tables(&file.old.outline, &file.new.outline, later_name) {
            let Some(mut lost) = compare_rows(file, old, new) else { continue };
            if !lost.are_marked {
                lost.rows.retain(|row| !words.explain(row, new) && !names_parameters(row, &file.old.outline, old));
            }
            if !lost.rows.is_empty() && holds_cases(file, new) {
                found.push(lost);
            }
        }
    }
    found
}

/// The values of each row that a table of the range gains.
pub fn gained_rows(files: &[ChangedFile]) -> Vec<&[u64]> {
    let old: FxHashSet<_> = files.iter().flat_map(|file| all_rows(&file.old.outline)).map(|row| row.id).collect();
    let new = files.iter().flat_map(|file| all_rows(&file.new.outline));
    new.filter(|row| !old.contains(&row.id)).map(|row| &row.values[..]).collect()
}

fn all_rows(outline: &Outline) -> impl Iterator<Item = &CaseRow> {
    outline.tables.iter().flat_map(|table| &table.rows)
}

/// Each table that differs, with the changed table of the same test or name with which it shares the most rows.
/// `later_name` gives the head's name for a test of the base.
fn edited_tables<'a>(
    old: &'a Outline,
    new: &'a Outline,
    later_name: impl Fn(&'a str) -> &'a str,
) -> Vec<(&'a CaseTable, &'a CaseTable)> {
    let mut by_owner: FxHashMap<&str, Vec<&CaseTable>> = FxHashMap::default();
    for table in &new.tables {
        by_owner.entry(owner(table, new)).or_default().push(table);
    }
    let mut edited = Vec::new();
    for table in &old.tables {
        let Some(candidates) = by_owner.get_mut(later_name(owner(table, old))) else { continue };
        match candidates.iter().position(|other| row_ids(other).eq(row_ids(table))) {
            Some(same) => _ = candidates.remove(same),
            None => edited.push(table),
        }
    }
    let mut pairs = Vec::new();
    for table in edited {
        let Some(candidates) = by_owner.get_mut(later_name(owner(table, old))) else { continue };
        let own: Multiset = row_ids(table).collect();
        let shared = candidates.iter().map(|other| row_ids(other).filter(|&id| own.has(id)).count());
        let is_gutted = table.test.is_some() && matches!(candidates[..], [only] if only.rows.len() <= 1);
        if let Some((best, count)) = shared.enumerate().max_by_key(|&(_, count)| count)
            && (count > 0 || is_gutted)
        {
            pairs.push((table, candidates.remove(best)));
        }
    }
    pairs
}

fn owner<'a>(table: &'a CaseTable, outline: &'a Outline) -> &'a str {
    match (&table.usage, table.test) {
        (TableUsage::Named(name), _) => name,
        (TableUsage::Cases, Some(test)) => &outline.tests[test].name,
        (TableUsage::Cases, None) => "",
    }
}

fn row_ids(table: &CaseTable) -> impl Iterator<Item = u64> {
    table.rows.iter().map(|row| row.id)
}

/// None if the table runs as many rows as it did: a row that changes is an expectation that does.
fn compare_rows<'a>(file: &'a ChangedFile, old: &'a CaseTable, new: &'a CaseTable) -> Option<LostRows<'a>> {
    let before: Multiset = row_ids(old).collect();
    let after: Multiset = row_ids(new).collect();
    let dropped = old.rows.iter().filter(|row| !after.has(row.id) && !row.is_marked).collect_vec();
    let (marked, running): (Vec<_>, Vec<_>) =
        new.rows.iter().filter(|row| !before.has(row.id)).partition(|row| row.is_marked);
    let now_marked = marked.into_iter().find(|row| dropped.iter().any(|old| has_values_of(row, old)));
    if now_marked.is_none() && dropped.len() <= running.len() {
        return None;
    }
    let test = old.test.zip(new.test).map(|(before, after)| {
        let before = FunctionInFile { file, function: &file.old.outline.tests[before] };
        (before, FunctionInFile { file, function: &file.new.outline.tests[after] })
    });
    Some(LostRows {
        file,
        test,
        name: owner(new, &file.new.outline),
        line: now_marked.map_or(new.line, |row| row.line),
        rows: now_marked.map_or(dropped, |row| vec![row]),
        are_marked: now_marked.is_some(),
    })
}

fn has_values_of(row: &CaseRow, other: &CaseRow) -> bool {
    other.values.iter().all(|value| row.values.contains(value))
}

/// Whether a "row" is the name of one of the test's parameters, as in `parametrize(("n", "want"), …)`.
fn names_parameters(row: &CaseRow, outline: &Outline, table: &CaseTable) -> bool {
    let (Some(test), [name]) = (table.test, &row.values[..]) else { return false };
    let test = &outline.tests[test];
    table.line < test.line && multiset::names(&test.body.tokens).any(|id| id == *name)
}

impl WordChanges<'_> {
    /// Whether a row turns up in other test code, or has a word that the production code loses.
    fn explain(&self, row: &CaseRow, table: &CaseTable) -> bool {
        let kept: Multiset = table.rows.iter().flat_map(words_of_row).collect();
        let own = words_of_row(row).filter(|&word| !kept.has(word)).collect_vec();
        let lost = self.lost_by_production.get_or_init(|| self.lost_by_production());
        let gained = self.gained_by_tests.get_or_init(|| self.gained_by_tests());
        let telling = if own.is_empty() { words_of_row(row).collect() } else { own.clone() };
        own.iter().any(|&word| lost.has(word)) || !telling.is_empty() && telling.iter().all(|&word| gained.has(word))
    }

    /// The words of the lines that test code gains.
    fn gained_by_tests(&self) -> Multiset {
        let with_tests = self.files.iter().filter(|file| file.role == Role::Test || !file.new.outline.tests.is_empty());
        with_tests.flat_map(words_of_new_lines).collect()
    }

    /// The words that the production code has less often than it did.
    fn lost_by_production(&self) -> Multiset {
        let sources = self.files.iter().filter(|file| file.role == Role::Production);
        let before: Multiset = sources.clone().flat_map(|file| production_words(file, &file.old)).collect();
        before.without(sources.flat_map(|file| production_words(file, &file.new)))
    }
}

/// The words of a source file that are long enough to name something, less those of its comments and inline tests.
fn production_words(file: &ChangedFile, version: &FileVersion) -> Vec<u64> {
    let words = file
        .code_lines(version)
        .flat_map(syntax::words)
        .filter(|word| word.len() >= MIN_WORD && !word.starts_with(|c: char| c.is_ascii_digit()));
    let in_tests = super::test_bodies(&version.outline)
        .flat_map(|body| multiset::names(&body.tokens).chain(body.values.iter().copied()));
    words.map(|word| Token::name(word).id).collect::<Multiset>().without(in_tests).into_things().collect()
}

fn words_of_row(row: &CaseRow) -> impl Iterator<Item = u64> {
    row.values.iter().copied().chain(multiset::names(&row.tokens))
}

/// The words of the lines that a file gains.
fn words_of_new_lines(file: &ChangedFile) -> Vec<u64> {
    lines_only_in(&file.new.text, &file.old.text).flat_map(syntax::word_ids).collect()
}

fn holds_cases(file: &ChangedFile, table: &CaseTable) -> bool {
    let (TableUsage::Named(name), Some(language)) = (&table.usage, file.language) else {
        return !file.new.outline.tests.is_empty();
    };
    let tests = &language.patterns().tests;
    let lines = file.new.text.lines().collect_vec();
    let mut uses = lines.iter().positions(|line| syntax::words(line).contains(name.as_str()));
    uses.any(|position| {
        let is_alone = syntax::words(lines[position]).count() == 1;
        let first = if is_alone { position.saturating_sub(MAX_LINES_TO_USE) } else { position };
        lines[first..=position].iter().flat_map(|line| syntax::words(line)).any(|word| runs_cases(word, name, tests))
    })
}

/// Whether a word, beside the name of a list, says that a test runs for each of its rows.
fn runs_cases(word: &str, list: &str, tests: &TestPatterns) -> bool {
    if word == list {
        return false;
    }
    if tests.loop_words.is_match(word) {
        return tests.table_names.is_match(list);
    }
    tests.case_sources.is_match(word) || tests.tables.is_match(word)
}
