//! Test-first by the order of commits: a test calls a function that only a later commit defines.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ReachMap;
use super::files::CodeFile;
use super::new_names::{newly_defined, newly_used};
use super::resolve::SymbolId;
use super::search::{ReachSearch, symbol_of};
use super::written_tests::WrittenTests;
use crate::activity::edit::{EditReader, WriteTexts};
use crate::git::{Change, Commit, History};
use crate::languages::{Language, Subject};
use crate::model::event::WriteEffect;
use crate::model::ids::{BlobId, CommitId};
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::code::syntax::{CodeSymbol, SymbolKind};
use crate::read::code::{HollowTest, renames};
use crate::text::names::NamePatterns;

/// For each source file, only so many of the changes to tests before it are read, latest first.
const MAX_TEST_CHANGES: usize = 200;

/// The production files whose first change of behaviour in the range defines what an earlier commit's test calls.
/// `reach` must be the map of the range's head.
pub fn test_first_by_commits(reach: &ReachMap, history: &History, hollow: &[HollowTest]) -> BTreeSet<RepoPath> {
    if history.commits.len() < 2 {
        return BTreeSet::new();
    }
    let mut sources: FxHashMap<&RepoPath, Vec<FileChange>> = FxHashMap::default();
    let mut tests = Vec::new();
    for (position, commit) in history.commits.iter().enumerate() {
        for change in &commit.changes {
            let is_kept = history.change(&change.path).is_some_and(|whole| whole.after.is_some());
            let (Some(language), true) = (Language::of(&change.path), is_kept) else { continue };
            let file_change = FileChange { position, commit, change, family: language.family() };
            let role = reach.store.policy.paths.role(&change.path);
            if role == Role::Production {
                sources.entry(&change.path).or_default().push(file_change);
            }
            if role == Role::Test || role == Role::Production && language.has_inline_tests() {
                tests.push(TestChange { at: file_change, words: OnceCell::new(), written: OnceCell::new() });
            }
        }
    }
    let origins = vec![OnceCell::new(); history.commits.len()];
    let order = CommitOrder { reach, history, hollow, tests, origins };
    sources.into_iter().filter(|(_, changes)| order.is_test_first(changes)).map(|(path, _)| path.clone()).collect()
}

/// The first commit of the range that changes what a source file does. A stub, a comment or a test changes nothing.
pub fn first_change_of_behaviour(reach: &ReachMap, history: &History, path: &RepoPath) -> Option<CommitId> {
    let changes_it = |change: &Change| change.path == *path && changes_behaviour(reach, change);
    history.commits.iter().find(|commit| commit.changes.iter().any(changes_it)).map(|commit| commit.id)
}

fn changes_behaviour(reach: &ReachMap, change: &Change) -> bool {
    let [before, after] = [change.before, change.after].map(|blob| reach.store.code(&change.path, blob?));
    let Some(after) = after else { return true };
    let old = before.as_ref().map(|before| before.text.as_str());
    let texts = WriteTexts { old, new: Some(&after.text), original: old };
    let no_assertions = NamePatterns::default();
    let writes = EditReader::new(&no_assertions).read(change.path.clone(), Role::Production, texts);
    writes.iter().any(|write| write.role == Role::Production && write.effect == WriteEffect::Edit)
}

/// What one commit does to one file.
#[derive(Clone, Copy)]
struct FileChange<'a> {
    /// Of the commit in the range.
    position: usize,
    commit: &'a Commit,
    change: &'a Change,
    family: Language,
}

struct TestChange<'a> {
    at: FileChange<'a>,
    /// The words of the lines that it adds.
    words: OnceCell<FxHashSet<u64>>,
    written: OnceCell<Option<WrittenTests>>,
}

struct CommitOrder<'a> {
    reach: &'a ReachMap,
    history: &'a History,
    hollow: &'a [HollowTest],
    /// In the order of their commits.
    tests: Vec<TestChange<'a>>,
    /// For each commit, where the files that it moves come from.
    origins: Vec<OnceCell<FxHashMap<&'a RepoPath, &'a Change>>>,
}

impl<'a> CommitOrder<'a> {
    /// Takes all the changes to one file, in order.
    fn is_test_first(&self, changes: &[FileChange]) -> bool {
        let [first, ..] = changes else { return false };
        let original = first.change.before;
        // So many of the changes are known to leave the file's behaviour alone.
        let mut idle = 0;
        for (position, &source) in changes.iter().enumerate() {
            let callers = self.likely_callers(source, original);
            if callers.is_empty() {
                continue;
            }
            if changes[idle..position].iter().any(|earlier| changes_behaviour(self.reach, earlier.change)) {
                return false;
            }
            idle = position;
            if self.answers_test(source, &callers, original) {
                return true;
            }
        }
        false
    }

    fn tests_before(&self, source: FileChange) -> impl Iterator<Item = &TestChange<'a>> + use<'_, 'a> {
        let earlier = &self.tests[..self.tests.partition_point(|test| test.at.position < source.position)];
        let family = source.family;
        earlier.iter().rev().filter(move |test| test.at.family == family).take(MAX_TEST_CHANGES)
    }

    /// The earlier changes to tests that, by their words, may call what a change newly defines.
    fn likely_callers(&self, source: FileChange, original: Option<BlobId>) -> Vec<&TestChange<'a>> {
        if self.tests_before(source).next().is_none() {
            return Vec::new();
        }
        let Some(after) = self.version(source.change, source.change.after) else { return Vec::new() };
        let original = self.version(source.change, original);
        let defined =
            newly_defined(original.as_ref().map_or("", |file| &file.text), &after.text, after.language.patterns());
        if defined.is_empty() {
            return Vec::new();
        }
        let uses_it = |test: &&TestChange| !self.words_added(test).is_disjoint(&defined);

        // Where tests for the code come in its own commit, only an earlier change to the same files may be its test.
        let from_own_commit = &self.tests[self.tests.partition_point(|test| test.at.position < source.position)..];
        let in_own_commit = from_own_commit.iter().take_while(|test| test.at.position == source.position);
        let own_files = in_own_commit.filter(|test| test.at.change.path != source.change.path).filter(uses_it);
        let own_files = own_files.map(|test| &test.at.change.path).collect_vec();
        let may_be_its_file = |test: &&TestChange| {
            let path = &test.at.change.path;
            own_files.is_empty() || own_files.contains(&path) || Subject::of(path) == Subject::of(&source.change.path)
        };
        self.tests_before(source).filter(may_be_its_file).filter(uses_it).collect()
    }

    fn words_added<'t>(&self, test: &'t TestChange) -> &'t FxHashSet<u64> {
        test.words.get_or_init(|| {
            let change = test.at.change;
            let before = self.version(change, change.before);
            let Some(after) = self.version(change, change.after) else { return FxHashSet::default() };
            let old = before.as_ref().map_or("", |file| &file.text);
            if after.is_test_file {
                return newly_used(old, &after.text);
            }
            let inline_tests = |text| after.language.inline_tests(text).unwrap_or_default();
            newly_used(inline_tests(old), inline_tests(&after.text))
        })
    }

    fn version(&self, change: &Change, blob: Option<BlobId>) -> Option<Arc<CodeFile>> {
        self.reach.store.code(&change.path, blob?)
    }

    /// What an added file held under its former path. The items that it keeps from there are only moved.
    fn version_before_move(&self, added: FileChange) -> Option<Arc<CodeFile>> {
        let changes = &self.history.commits[added.position].changes;
        let origins =
            self.origins[added.position].get_or_init(|| renames::origins(changes, &self.reach.store.policy.paths));
        let deletion = origins.get(&added.change.path)?;
        self.version(deletion, deletion.before)
    }

    /// Whether a change defines something that an earlier test calls. `original` is the file before the range.
    fn answers_test(&self, source: FileChange, callers: &[&TestChange], original: Option<BlobId>) -> bool {
        let Some(after) = self.version(source.change, source.change.after) else { return false };
        let before = self.version(source.change, source.change.before);
        let original = self.version(source.change, original);
        let earlier = before.clone().or_else(|| self.version_before_move(source));
        for symbol in &after.symbols_changed_since(earlier.as_deref()) {
            let is_callable = matches!(symbol.kind, SymbolKind::Function | SymbolKind::Type) && !symbol.is_test;
            if !is_callable || !callers.iter().any(|test| self.may_name(test, source, symbol)) {
                continue;
            }
            if original.as_ref().is_some_and(|original| namesake(original, symbol).is_some()) {
                continue;
            }
            if before.as_ref().is_none_or(|before| is_added_or_filled_in(symbol, before, &after))
                && callers.iter().any(|test| self.needs(test, source, symbol))
                && !self.is_moved(source, symbol)
            {
                return true;
            }
        }
        false
    }

    /// Whether a test's file has the words that it takes to call a symbol.
    fn may_name(&self, test: &TestChange, source: FileChange, symbol: &CodeSymbol) -> bool {
        let file = self.version(test.at.change, test.at.change.after);
        file.is_some_and(|file| file.has_words_of(&symbol.name) && may_mean_owner(&file, source, symbol))
    }

    /// Whether a test calls a symbol, and had nothing else of that name to call. The cheap checks come first.
    fn needs(&self, test: &TestChange, source: FileChange, symbol: &CodeSymbol) -> bool {
        let store = &self.reach.store;
        if !self.may_name(test, source, symbol) {
            return false;
        }
        let written = test.written.get_or_init(|| WrittenTests::read(store, self.history, test.at.change, self.hollow));
        written.as_ref().is_some_and(|written| written.mention(&symbol.name))
            && store.repo.is_ancestor(test.at.commit.id, source.commit.id)
            && is_used_at_head(self.reach, &test.at.change.path, &source.change.path, symbol)
            && !self.had_namesake(test.at, source, symbol)
    }

    /// Whether, at its own commit, the test file already used something of this name in another source file.
    fn had_namesake(&self, test: FileChange, source: FileChange, symbol: &CodeSymbol) -> bool {
        let then = ReachMap::with_store(Arc::clone(&self.reach.store), test.commit.id);
        let index = then.index();
        let Some(file) = index.tree.find(&test.change.path) else { return true };
        let mut search = ReachSearch::from_tests_of(index, file);
        search.finish(index);
        let elsewhere = search.symbols().iter().filter(|id| *index.tree.path(id.file) != source.change.path);
        let mut used = elsewhere.filter_map(|&id| Some((id, symbol_of(index, id)?)));
        used.any(|(id, other)| other.name == symbol.name && !other.is_test && search.is_used_by_tests(id, other))
    }

    /// Whether the commit takes a symbol of this name out of another file.
    fn is_moved(&self, source: FileChange, symbol: &CodeSymbol) -> bool {
        let mut others = source.commit.changes.iter().filter(|other| other.path != source.change.path);
        others.any(|other| self.defines(other, other.before, symbol) && !self.defines(other, other.after, symbol))
    }

    fn defines(&self, change: &Change, blob: Option<BlobId>, symbol: &CodeSymbol) -> bool {
        self.version(change, blob).is_some_and(|file| !file.is_test_file && namesake(&file, symbol).is_some())
    }
}

/// A method is known only by its name, so the test file must name its type too, or be named after its file.
fn may_mean_owner(test_file: &CodeFile, source: FileChange, symbol: &CodeSymbol) -> bool {
    let Some(owner) = &symbol.owner else { return true };
    test_file.has_words_of(owner) || Subject::of(&test_file.path) == Subject::of(&source.change.path)
}

fn is_used_at_head(reach: &ReachMap, test_file: &str, source_file: &str, symbol: &CodeSymbol) -> bool {
    let index = reach.index();
    let (Some(test), Some(source)) = (index.tree.find(test_file), index.tree.find(source_file)) else { return false };
    let Some(code) = index.tree.code(source) else { return false };
    let mut namesakes = code.symbols_named(&symbol.name);
    namesakes.retain(|other| other.owner == symbol.owner);
    reach.with_search(test, |search| {
        search.finish(index);
        namesakes.iter().any(|other| search.is_used_by_tests(SymbolId::of(source, other), other))
    })
}

/// The same symbol in another version of its file.
fn namesake<'f>(file: &'f CodeFile, symbol: &CodeSymbol) -> Option<&'f CodeSymbol> {
    file.symbols_named(&symbol.name).into_iter().find(|other| other.owner == symbol.owner && !other.is_test)
}

/// A function that an earlier commit declared was a stub. A type that it declared was whole.
fn is_added_or_filled_in(symbol: &CodeSymbol, before: &CodeFile, after: &CodeFile) -> bool {
    let Some(declared) = namesake(before, symbol) else { return true };
    let is_rewritten = before.text.get(declared.bytes.clone()) != after.text.get(symbol.bytes.clone());
    symbol.kind == SymbolKind::Function && is_rewritten
}
