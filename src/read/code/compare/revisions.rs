//! The tests that a range adds, edits and removes, as `--prove` needs to know them.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::functions::{self, RemovedCode};
use super::matching::{FunctionInFile, FunctionPairs};
use super::merges::MergedTests;
use super::multiset::{self, Multiset};
use super::{items, new_test};
use crate::model::role::Role;
use crate::read::code::NewTest;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::{Body, MarkEffect, Outline, Token, TokenClass, word_ids};

#[derive(Debug, Default)]
pub struct TestRevisions {
    /// The new and edited tests, in the order of their files and lines.
    pub changed: Vec<ChangedTest>,
    /// The base's version of each test that the range edits or removes.
    pub revised: Vec<RevisedTest>,
    /// Whether the range changes anything that tests share: a helper, a table, a fixture or a snapshot.
    pub changes_shared_code: bool,
    /// Whether it does more to that than add to it.
    pub revises_shared_code: bool,
}

/// A test of the head that the range adds or edits.
#[derive(Clone, Debug)]
pub struct ChangedTest {
    pub test: NewTest,
    pub is_new: bool,
    /// Whether it is new, or gains an assertion, a row or an expected value. A tidied test does not.
    pub asks_more: bool,
    /// Whether its own text switches it off, on every machine.
    pub is_skipped: bool,
    /// The names in it, and the words of its strings.
    words: FxHashSet<u64>,
}

impl ChangedTest {
    /// A test whose own text stays, though something that it uses changes.
    pub fn through_shared_code(test: NewTest) -> Self {
        Self { test, is_new: false, asks_more: false, is_skipped: false, words: FxHashSet::default() }
    }

    pub fn mentions(&self, name: &str) -> bool {
        word_ids(name).next().is_some_and(|first| self.words.contains(&first))
            || self.words.contains(&Token::name(name).id)
    }

    fn new(test: NewTest, body: Option<&Body>) -> Self {
        let words = body.into_iter().flat_map(|body| multiset::names(&body.tokens).chain(body.values.iter().copied()));
        let is_skipped = body.is_some_and(|body| body.marks.iter().any(|mark| mark.effect == MarkEffect::Skips));
        Self { test, is_new: true, asks_more: true, is_skipped, words: words.collect() }
    }
}

/// A test of the base that the range edits or removes.
#[derive(Clone, Debug)]
pub struct RevisedTest {
    pub old: NewTest,
    /// What it became, however it was renamed or moved.
    pub successor: Option<NewTest>,
    /// The changed tests that call what it called, and so may have taken over its work.
    pub relatives: Vec<NewTest>,
    /// Whether its values or its assertions turn up in other test code.
    pub is_merged: bool,
    pub subject: SubjectFate,
}

impl RevisedTest {
    /// A test whose own text stays, though its configuration or something that it uses changes.
    pub fn through_shared_code(old: NewTest, successor: NewTest) -> Self {
        Self { old, successor: Some(successor), relatives: Vec::new(), is_merged: false, subject: SubjectFate::Kept }
    }
}

/// What the range does to the code that a test was about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubjectFate {
    Kept,
    /// The code loses a name that the test used, as when an option goes.
    PartlyRemoved,
    Removed,
}

impl TestRevisions {
    pub(in crate::read::code) fn read(files: &[ChangedFile], new_tests: &[NewTest]) -> Self {
        let [old, new] = items(files, |outline| &outline.tests);
        let tests = FunctionPairs::of_tests(old, new);
        let edited = tests.pairs.iter().copied().filter(|(old, new)| is_edited(*old, *new)).collect_vec();

        let gained_by_place = tests.gained.iter().into_group_map_by(|new| (&new.file.path, new.line));
        let mut changed = Vec::new();
        for test in new_tests {
            let written = gained_by_place.get(&(&test.path, test.line)).and_then(|gained| gained.first());
            changed.push(ChangedTest::new(test.clone(), written.map(|new| &new.function.body)));
        }
        let new_tests: FxHashSet<&NewTest> = new_tests.iter().collect();
        for &table in tests.gained.iter().filter(|&&new| !new_tests.contains(&new_test(new))) {
            changed.push(ChangedTest { is_new: false, asks_more: false, ..changed_test(table) });
        }
        for &(old, new) in &edited {
            changed.push(ChangedTest {
                is_new: false,
                asks_more: asks_more(&old.body, &new.body),
                ..changed_test(new)
            });
        }
        changed.sort_by(|a, b| (&a.test.path, a.test.line).cmp(&(&b.test.path, b.test.line)));

        let reviser = TestReviser::new(files, &tests, &edited);
        let with_successors = edited.iter().map(|&(old, new)| reviser.revised(old, Some(new)));
        let removed = tests.lost.iter().map(|&old| reviser.revised(old, None));
        Self {
            changed,
            revised: with_successors.chain(removed).collect(),
            changes_shared_code: files.iter().any(changes_shared_code),
            revises_shared_code: files.iter().any(revises_shared_code),
        }
    }
}

fn changed_test(test: FunctionInFile) -> ChangedTest {
    ChangedTest::new(new_test(test), Some(&test.function.body))
}

fn is_edited(old: FunctionInFile, new: FunctionInFile) -> bool {
    let [old_marks, new_marks] = [old, new].map(|test| test.body.marks.iter().map(|mark| mark.effect).collect_vec());
    old.body.tokens != new.body.tokens || old_marks != new_marks || old.file.collection() != new.file.collection()
}

fn asks_more(old: &Body, new: &Body) -> bool {
    let gains_row = new.is_table && old.is_table && new.values.len() > old.values.len();
    let gains_value = !Multiset::from_iter(asserted_values(new)).without(multiset::ids(&old.tokens)).is_empty();
    gains_row || gains_value || new.assertions.len() > old.assertions.len() && new.values.len() > old.values.len()
}

fn asserted_values(body: &Body) -> impl Iterator<Item = u64> {
    let tokens = body.assertions.iter().flat_map(|assertion| &assertion.tokens);
    tokens.filter(|token| token.class == TokenClass::Literal).map(|token| token.id).unique()
}

struct TestReviser<'a> {
    removed_code: RemovedCode<'a>,
    merges: MergedTests,
    changed: Vec<FunctionInFile<'a>>,
    /// The names that the changed production code had, and has no longer.
    lost_names: Multiset,
}

impl<'a> TestReviser<'a> {
    fn new(
        files: &'a [ChangedFile],
        tests: &FunctionPairs<'a>,
        edited: &[(FunctionInFile<'a>, FunctionInFile<'a>)],
    ) -> Self {
        let sources = files.iter().filter(|file| file.role == Role::Production);
        let kept: Multiset = sources.clone().flat_map(|file| multiset::names(&file.new.outline.production)).collect();
        let old_functions = sources.flat_map(|file| &file.old.outline.functions);
        let parameters = old_functions.flat_map(|old| multiset::names(&old.body.tokens[..old.body.heading]));
        Self {
            removed_code: RemovedCode::new(files, &functions::follow(files)),
            merges: MergedTests::new(files, tests),
            changed: edited.iter().map(|(_, new)| new).chain(&tests.gained).copied().collect(),
            lost_names: parameters.filter(|name| !kept.has(*name)).collect(),
        }
    }

    fn revised(&self, old: FunctionInFile, successor: Option<FunctionInFile>) -> RevisedTest {
        let is_merged = successor.is_none() && self.merges.has_merged(&old.body);
        let is_relative = |new: &FunctionInFile| {
            let shares_call = new.body.calls.iter().any(|call| old.body.calls.contains(call));
            new.file.package == old.file.package && (shares_call || is_merged && new.body.is_table)
        };
        let subject = if self.removed_code.was_tested_by(old) {
            SubjectFate::Removed
        } else if self.removed_code.may_have_been_tested_by(old) && successor.is_none()
            || multiset::names(&old.body.tokens).any(|name| self.lost_names.has(name) && !uses(successor, name))
        {
            SubjectFate::PartlyRemoved
        } else {
            SubjectFate::Kept
        };
        RevisedTest {
            old: new_test(old),
            successor: successor.map(new_test),
            relatives: self.changed.iter().copied().filter(is_relative).map(new_test).collect(),
            is_merged,
            subject,
        }
    }
}

fn uses(test: Option<FunctionInFile>, name: u64) -> bool {
    test.is_some_and(|test| multiset::names(&test.body.tokens).contains(&name))
}

fn shared_tokens(outline: &Outline) -> impl Iterator<Item = u64> {
    let bodies = outline.helpers.iter().map(|helper| &helper.body).chain(&outline.loose);
    bodies.flat_map(|body| multiset::ids(&body.tokens))
}

fn is_unread_test_code(file: &ChangedFile) -> bool {
    file.role != Role::Production && !file.is_parsed
}

fn changes_shared_code(file: &ChangedFile) -> bool {
    is_unread_test_code(file) || shared_tokens(&file.old.outline).ne(shared_tokens(&file.new.outline))
}

fn revises_shared_code(file: &ChangedFile) -> bool {
    if is_unread_test_code(file) {
        return !file.is_added;
    }
    let fixture_file = file.language.and_then(|language| language.patterns().reach.fixture_file.as_deref());
    // A fixture, or a hook that a test runner calls, acts on tests that do not name it.
    let may_act_unasked =
        fixture_file == Some(file.path.file_name()) || !file.is_added && file.new.outline.has_wide_mark;
    let loses_something =
        !Multiset::from_iter(shared_tokens(&file.old.outline)).without(shared_tokens(&file.new.outline)).is_empty();
    !file.is_deleted && loses_something || may_act_unasked
}
