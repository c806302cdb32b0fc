//! The new functions that need no test of their own. What they change in old code is weighed as any edit is.

use std::cell::LazyCell;
use std::collections::HashMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::items;
use super::matching::{FunctionInFile, FunctionPairs};
use super::multiset::{self, Multiset};
use super::turnover::TokenTurnover;
use crate::activity::edit::is_unwritten_body;
use crate::read::code::changed::ChangedFile;
use crate::read::code::intent::{StatedIntent, StatedIntents};
use crate::read::code::syntax::{self, Statement, Token};

/// A package is rewritten if it loses one token for so many that it gains.
const LOST_ONE_IN: usize = 2;

/// The names of the excused functions of each file.
#[derive(Debug, Default)]
pub struct ExcusedFunctions(FxHashMap<String, FxHashSet<String>>);

impl ExcusedFunctions {
    pub fn has(&self, path: &str, name: &str) -> bool {
        self.0.get(path).is_some_and(|names| names.contains(name))
    }
}

pub fn find(files: &[ChangedFile], functions: &FunctionPairs, intents: &StatedIntents) -> ExcusedFunctions {
    let mut excused = ExcusedFunctions::default();
    if functions.gained.is_empty() {
        return excused;
    }
    let replaced = names_called_before(files, functions);
    let former_fields = former_fields(files);
    let helpers = called_by(functions.pairs.iter().map(|&(_, new)| new), files);
    let statement_counts: FxHashMap<_, _> = files.iter().map(|file| (&file.path, statement_counts(file))).collect();
    let old_words = files.iter().flat_map(|file| syntax::word_ids(&file.old.text));
    let old_names = LazyCell::new(|| old_words.collect::<Multiset>());
    let turnovers = TokenTurnover::by_package(files);
    let lost_functions = functions.lost.iter().counts_by(|old| old.file.package.as_str());
    let new_functions = functions.gained.iter().counts_by(|new| new.file.package.as_str());

    for &function in &functions.gained {
        let name = Token::name(&function.name);
        let owner = function.scope.last().map(|owner| Token::name(owner).id);
        let is_of_new_helper_type = || owner.is_some_and(|owner| helpers.contains(&owner) && !old_names.has(owner));
        let package = function.file.package.as_str();
        let serves_old_code = || helpers.contains(&name.id) || is_of_new_helper_type();
        let only_rearranges = match intents.of(&function.file.path) {
            StatedIntent::Upkeep => {
                serves_old_code() || 2 * lost_functions.get(package).unwrap_or(&0) >= new_functions[package]
            }
            StatedIntent::Other => {
                serves_old_code() && LOST_ONE_IN * turnovers[package].lost >= turnovers[package].gained
            }
            StatedIntent::Behaviour | StatedIntent::Unstated => false,
        };
        let does_nothing = match statement_counts[&function.file.path].get(&name) {
            None => true,
            Some(&count) => count <= 2 && is_stub(function),
        };
        let has_forerunner = replaced.contains(&name.id) || former_fields.has(name.id);
        if only_rearranges || does_nothing || has_forerunner {
            excused.0.entry(function.file.path.to_string()).or_default().insert(function.name.clone());
        }
    }
    excused
}

/// How many statements of the head's version of a file belong to the functions of each name.
fn statement_counts(file: &ChangedFile) -> HashMap<Token, usize> {
    file.new.outline.statements.iter().filter_map(|statement| statement.function).counts()
}

/// Whether a function of one statement only says that it is not written.
fn is_stub(FunctionInFile { file, function }: FunctionInFile) -> bool {
    let Some(language) = file.language else { return false };
    let mut parts = file.new.lines(function.line..=function.body.last_line).split(['\n', '=', '{', '>']);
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
fn names_called_before(files: &[ChangedFile], functions: &FunctionPairs) -> FxHashSet<u64> {
    let changed = functions.pairs.iter().filter(|(old, new)| old.body.tokens != new.body.tokens);
    let mut called = FxHashSet::default();
    for (old, new) in changed {
        let still_used: Multiset = multiset::names(&new.body.tokens).collect();
        let drops_name = multiset::names(&old.body.tokens).any(|name| !still_used.has(name));
        if drops_name {
            called.extend(multiset::names(&old.body.tokens[old.body.heading..]));
        }
    }
    let statements = files.iter().flat_map(|file| &file.old.outline.statements);
    for variable in statements.filter(|statement| !statement.is_heading).flat_map(Statement::assigned_names) {
        called.remove(&variable);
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
