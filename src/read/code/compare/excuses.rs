//! The new functions that need no test of their own. What they change in old code is weighed as any edit is.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::items;
use super::matching::{FunctionInFile, FunctionPairs};
use super::multiset::{self, Multiset};
use crate::activity::edit::is_unwritten_body;
use crate::read::code::changed::{ChangedFile, FileVersion};
use crate::read::code::intent::{StatedIntent, StatedIntents};
use crate::read::code::syntax::{self, Statement, Token};

/// A package is rewritten if it loses one token for so many that it gains.
const LOST_ONE_IN: usize = 2;
const MAX_STUB_LINES: usize = 12;

/// The names of the excused functions.
pub fn find(files: &[ChangedFile], functions: &FunctionPairs, intents: &StatedIntents) -> FxHashSet<String> {
    if functions.gained.is_empty() {
        return FxHashSet::default();
    }
    let replaced = names_called_before(functions);
    let former_fields = former_fields(files);
    let helpers = called_by(functions.pairs.iter().map(|&(_, new)| new), files);
    let statements = files.iter().flat_map(|file| &file.new.outline.statements);
    let statement_counts = statements.filter_map(|statement| statement.function).counts();
    let old_names: Multiset = files.iter().flat_map(|file| syntax::word_ids(&file.old.text)).collect();
    let rewritten = rewritten_packages(files);
    let lost_functions = functions.lost.iter().counts_by(|old| old.file.package.as_str());
    let new_functions = functions.gained.iter().counts_by(|new| new.file.package.as_str());

    let mut excused = FxHashSet::default();
    for &function in &functions.gained {
        let name = Token::name(&function.name);
        let owner = function.scope.last().map(|owner| Token::name(owner).id);
        let is_of_new_helper_type = owner.is_some_and(|owner| helpers.contains(&owner) && !old_names.has(owner));
        let package = function.file.package.as_str();
        let serves_old_code = helpers.contains(&name.id) || is_of_new_helper_type;
        let only_rearranges = match intents.of(&function.file.path) {
            StatedIntent::Upkeep => {
                serves_old_code || 2 * lost_functions.get(package).unwrap_or(&0) >= new_functions[package]
            }
            StatedIntent::Other => serves_old_code && rewritten.contains(package),
            StatedIntent::Behaviour | StatedIntent::Unstated => false,
        };
        let does_nothing = match statement_counts.get(&name) {
            None => true,
            Some(&count) => count <= 2 && is_stub(function),
        };
        let has_forerunner = replaced.contains(&name.id) || former_fields.has(name.id);
        if only_rearranges || does_nothing || has_forerunner {
            excused.insert(function.name.clone());
        }
    }
    excused
}

/// The packages that lose much code for what they gain.
fn rewritten_packages(files: &[ChangedFile]) -> FxHashSet<&str> {
    let mut rewritten = FxHashSet::default();
    for (package, files) in files.iter().into_group_map_by(|file| file.package.as_str()) {
        let lost: usize = files.iter().map(|file| tokens_beyond(&file.old, &file.new)).sum();
        let gained: usize = files.iter().map(|file| tokens_beyond(&file.new, &file.old)).sum();
        if LOST_ONE_IN * lost >= gained {
            rewritten.insert(package);
        }
    }
    rewritten
}

fn tokens_beyond(version: &FileVersion, other: &FileVersion) -> usize {
    let own: Multiset = multiset::ids(&version.outline.production).collect();
    own.without(multiset::ids(&other.outline.production)).into_things().count()
}

/// Whether a function of one statement only says that it is not written.
fn is_stub(FunctionInFile { file, function }: FunctionInFile) -> bool {
    let Some(language) = file.language else { return false };
    let lines = file.new.lines(function.line..=function.line + MAX_STUB_LINES).lines().map(str::trim);
    let mut parts = lines.take_while(|line| !line.is_empty()).flat_map(|line| line.split(['=', '{', '>']));
    parts.any(|part| is_unwritten_body(part.trim(), &language.patterns().lines))
}

/// The names that some functions use, by themselves or through other changed functions.
pub fn called_by<'a>(callers: impl Iterator<Item = FunctionInFile<'a>>, files: &'a [ChangedFile]) -> FxHashSet<u64> {
    let [_, at_head] = items(files, |outline| &outline.functions);
    let mut by_name: FxHashMap<u64, Vec<FunctionInFile>> =
        at_head.into_iter().into_group_map_by(|function| Token::name(&function.name).id).into_iter().collect();
    let mut called = FxHashSet::default();
    let mut waiting = callers.collect_vec();
    while let Some(caller) = waiting.pop() {
        for name in multiset::ids(&caller.body.tokens) {
            called.insert(name);
            waiting.extend(by_name.remove(&name).into_iter().flatten());
        }
    }
    called
}

/// What the changed code already called, as it would a library's function or an overload.
fn names_called_before(functions: &FunctionPairs) -> FxHashSet<u64> {
    let changed = functions.pairs.iter().filter(|(old, new)| old.body.tokens != new.body.tokens);
    let mut called = FxHashSet::default();
    for (old, new) in changed {
        let still_used: Multiset = multiset::names(&new.body.tokens).collect();
        let drops_name = multiset::names(&old.body.tokens).any(|name| !still_used.has(name));
        if drops_name {
            called.extend(multiset::names(&old.body.tokens));
        }
    }
    called
}

/// The fields and constants that the range takes away, perhaps to make them properties.
fn former_fields(files: &[ChangedFile]) -> Multiset {
    let before: Multiset = files.iter().flat_map(|file| fields(&file.old.outline.statements)).collect();
    before.without(files.iter().flat_map(|file| fields(&file.new.outline.statements)))
}

fn fields(statements: &[Statement]) -> impl Iterator<Item = u64> {
    statements.iter().filter(|statement| statement.function.is_none()).flat_map(Statement::assigned_names)
}
