//! The production code that a range gains and loses.

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::{FunctionInFile, FunctionPairs};
use super::multiset::{self, Multiset};
use super::{excuses, items, withdrawn};
use crate::languages::{Language, Subject};
use crate::model::role::Role;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::{self, Assertion, Body, Function, Token, TokenClass};

/// Other code must have lost one in so many of a function's terms, for it to be drawn out of that code.
const EXTRACTED_ONE_IN: usize = 3;
/// A shorter word of a test's name says nothing of what it tests.
const MIN_WORD: usize = 4;

/// Follows the production functions from the base to the head.
/// It leaves out the new ones that were only drawn out of other code, take its place, are one platform's version of it,
/// were empty before, are called by the language on an old type, or may come from a file that was not parsed.
pub fn follow(files: &[ChangedFile]) -> FunctionPairs<'_> {
    let [old, new] = items(files, |outline| &outline.functions);
    let mut matching = FunctionPairs::new(old, new);
    if matching.gained.is_empty() {
        return matching;
    }
    let before = || files.iter().flat_map(|file| multiset::ids(&file.old.outline.production));
    let after = files.iter().flat_map(|file| multiset::ids(&file.new.outline.production));
    let gained = matching.gained.iter().flat_map(|new| multiset::ids(&new.function.body.tokens));
    let vacated = Multiset::from_iter(before()).without(Multiset::from_iter(after).without(gained).into_things());
    let called = excuses::called_by(matching.pairs.iter().map(|&(_, new)| new), files);
    let is_drawn_out = |new: &FunctionInFile| {
        let terms = terms(new);
        let moved = terms.iter().filter(|&&term| vacated.has(term)).count();
        // With no old caller, it must be old code through and through.
        let needed = if called.contains(&Token::name(&new.name).id) {
            terms.len().div_ceil(EXTRACTED_ONE_IN)
        } else {
            terms.len()
        };
        moved >= needed.max(1)
    };
    let unread = files.iter().filter(|file| file.is_partly_unread() && file.role == Role::Production);
    let unread: FxHashSet<_> = unread.flat_map(|file| syntax::words(&file.old.text)).collect();
    let stand_ins: Multiset = matching.pairs.iter().flat_map(|(old, new)| called_instead(old, new)).collect();
    let defined = |file: &ChangedFile| {
        Multiset::from_iter(multiset::ids(&file.new.outline.definitions))
            .without(multiset::ids(&file.old.outline.definitions))
    };
    let defined: Multiset = files.iter().flat_map(|file| defined(file).into_things()).collect();
    drop_further_versions(&mut matching);
    matching.gained.retain(|new| {
        let name = Token::name(&new.name).id;
        let is_defined = handles(*new).iter().all(|handle| defined.has(Token::name(handle).id));
        is_defined && !stand_ins.has(name) && !is_drawn_out(new) && !unread.contains(&*new.name)
    });
    matching
}

/// Drops the new functions that have the name of one that leaves its file or gets another name, as when one function
/// becomes a version for each platform. An overload, which lies beside an old function of its name, stays new.
fn drop_further_versions(matching: &mut FunctionPairs) {
    let moved = matching.pairs.iter().filter(|(old, new)| old.file.path != new.file.path || old.name != new.name);
    let moved: FxHashSet<_> =
        moved.map(|(old, _)| (&old.file.package, &old.function.scope, &old.function.name)).collect();
    let placed: FxHashSet<_> = matching.pairs.iter().map(|(_, new)| (&new.file.path, &new.function.name)).collect();
    matching.gained.retain(|new| {
        !moved.contains(&(&new.file.package, &new.scope, &new.name)) || placed.contains(&(&new.file.path, &new.name))
    });
}

/// The names that a function takes up, if it also drops one: it does its old work in a new way.
fn called_instead(old: &Function, new: &Function) -> Vec<u64> {
    let (before, after) = (|| multiset::names(&old.body.tokens), || multiset::names(&new.body.tokens));
    let drops_one = !Multiset::from_iter(before()).without(after()).is_empty();
    if drops_one { Multiset::from_iter(after()).without(before()).into_things().collect() } else { Vec::new() }
}

/// What a test says to run it: its name, or also its type's if the language calls it.
fn handles(FunctionInFile { file, function }: FunctionInFile<'_>) -> [&str; 2] {
    let is_operator = syntax::words(&function.name).next().is_none();
    let is_implicit =
        |language: Language| is_operator || language.patterns().tests.implicit_methods.is_match(&function.name);
    let owner = if file.language.is_some_and(is_implicit) { function.scope.last() } else { None };
    [&function.name, owner.unwrap_or(&function.name)]
}

/// The names and values in a function, other than its parameters and their types unless it has no others.
fn terms(function: &Function) -> Vec<u64> {
    let (heading, rest) = function.body.tokens.split_at(function.body.heading);
    let heading: Multiset = multiset::ids(heading).collect();
    let terms = rest.iter().filter(|token| token.class != TokenClass::Symbol).map(|token| token.id);
    let (given, own): (Vec<_>, Vec<_>) = terms.unique().partition(|&term| heading.has(term));
    if own.is_empty() { given } else { own }
}

/// The production code that is there no longer.
pub struct RemovedCode<'a> {
    /// The names that the removed code defined.
    names: FxHashSet<u64>,
    /// The names that the changed code still defines.
    kept: FxHashSet<u64>,
    /// The new name of each function that gets one, by its old name.
    new_names: FxHashMap<&'a str, &'a str>,
    /// The subjects of its deleted files.
    files: FxHashSet<Subject>,
    /// The subjects of the source files that change, each with its package, unless that loses a file of the subject.
    kept_files: FxHashSet<(&'a str, Subject)>,
    /// For each package whose production code shrinks, the files that change and the words that they lose.
    shrinking: FxHashMap<&'a str, (Vec<&'a ChangedFile>, OnceCell<Multiset>)>,
}

impl<'a> RemovedCode<'a> {
    pub fn new(files: &'a [ChangedFile], functions: &FunctionPairs<'a>) -> Self {
        let mut names: FxHashSet<_> =
            files.iter().flat_map(|file| multiset::ids(&file.old.outline.definitions)).collect();
        let kept: FxHashSet<_> = files.iter().flat_map(|file| multiset::ids(&file.new.outline.definitions)).collect();
        let renamed = functions.pairs.iter().map(|(old, _)| Token::name(&old.name).id);
        renamed.chain(kept.iter().copied()).for_each(|name| _ = names.remove(&name));
        let sources = || files.iter().filter(|file| file.role == Role::Production);
        let mut deleted: FxHashSet<_> =
            sources().filter(|file| file.is_deleted).map(|file| Subject::of(&file.path)).collect();
        sources().filter(|file| file.is_added).for_each(|file| _ = deleted.remove(&Subject::of(&file.path)));
        let placed = |file: &'a ChangedFile| (file.package.as_str(), Subject::of(&file.path));
        let mut kept_files: FxHashSet<_> = sources().map(placed).collect();
        for file in sources().filter(|file| file.is_deleted) {
            kept_files.remove(&placed(file));
        }
        let growth = |file: &&ChangedFile| {
            file.new.outline.production.len() as isize - file.old.outline.production.len() as isize
        };
        let by_package = sources().into_group_map_by(|file| file.package.as_str()).into_iter();
        let shrinking = by_package.filter(|(_, files)| files.iter().map(growth).sum::<isize>() < 0);
        let pairs = functions.pairs.iter().map(|(old, new)| (old.function.name.as_str(), new.function.name.as_str()));
        Self {
            names,
            kept,
            new_names: pairs.filter(|(old, new)| old != new).collect(),
            files: deleted,
            kept_files,
            shrinking: shrinking.map(|(folder, files)| (folder, (files, OnceCell::new()))).collect(),
        }
    }

    pub fn is_still_defined(&self, name: &str) -> bool {
        self.kept.contains(&Token::name(name).id)
    }

    /// Whether an assertion is a call of a production function, which a test now calls by its new name.
    pub fn is_call_renamed(&self, assertion: &Assertion, test: &Body) -> bool {
        let new_name = assertion.callee.as_deref().and_then(|callee| self.new_names.get(callee));
        new_name.is_some_and(|&name| test.callees().contains(name))
    }

    pub fn is_named_in(&self, tokens: &[Token]) -> bool {
        tokens.iter().any(|token| self.names.contains(&token.id))
    }

    /// Whether a test's package shrinks and loses a word of the test's name or its file's, as when an option goes.
    pub fn may_have_been_tested_by(&self, test: FunctionInFile) -> bool {
        let Some((files, lost)) = self.shrinking.get(&*test.file.package) else { return false };
        let lost = lost.get_or_init(|| withdrawn::lost_word_parts(files));
        let file = test.file.path.file_name().split('.').next().unwrap_or_default();
        word_parts(&format!("{} {file}", test.name)).into_iter().any(|word| lost.has(word))
    }

    pub fn shrinks(&self, package: &str) -> bool {
        self.shrinking.contains_key(package)
    }

    /// Whether the source file that a test file is named after is deleted.
    pub fn has_subject_of(&self, test_file: &ChangedFile) -> bool {
        let subject = Subject::of(&test_file.path);
        self.files.contains(&subject) && !self.kept_files.contains(&(test_file.package.as_str(), subject))
    }

    pub fn was_tested_by(&self, test: FunctionInFile) -> bool {
        self.is_named_in(&test.body.tokens) || self.has_subject_of(test.file)
    }
}

/// The words that the names in a text are made of, without a plural's `s`.
pub fn word_parts(text: &str) -> Vec<u64> {
    syntax::words(&syntax::spaced(text))
        .filter(|word| word.len() >= MIN_WORD && !word.starts_with("test"))
        .map(|word| Token::name(word.trim_end_matches('s')).id)
        .collect()
}
