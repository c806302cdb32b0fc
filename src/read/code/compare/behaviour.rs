//! Which files of a range may do something new, so that a test is due.
//!
//! None is due where code is only deleted, moved or renamed. Nor is one due for a rewrite that shows no sign of new
//! behaviour: it brings no choice, no value and no operator, and does not grow much.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::FunctionInFile;
use super::multiset::{self, Multiset};
use crate::model::path::RepoPath;
use crate::read::code::changed::{ChangedFile, FileVersion};
use crate::read::code::syntax::{self, Statement, Token, TokenClass};

/// A change to no more statements than this is a correction, and no rewrite.
const MAX_CORRECTED: usize = 3;
/// A rewrite has at most so many terms for every hundred that it replaces.
const MAX_GROWTH_PERCENT: usize = 150;
/// The operators that a rewrite has no reason to bring.
const TELLING_OPERATORS: [&str; 9] = ["+", "-", "/", "%", "<=", ">=", "<<", ">>", "^"];
const ASSIGNMENTS: [&str; 3] = ["=", ":=", "in"];

/// A function, or a statement outside all functions.
struct CodeUnit<'a> {
    file: &'a ChangedFile,
    /// The function's name.
    name: Option<u64>,
    statements: Vec<KeyedStatement<'a>>,
    key: u64,
}

struct KeyedStatement<'a> {
    statement: &'a Statement,
    /// The same for statements that differ only in names which the range replaces.
    key: u64,
}

/// The units of one package that the other side of the range lacks.
#[derive(Default)]
struct PackageEdit<'a> {
    old: Vec<CodeUnit<'a>>,
    new: Vec<CodeUnit<'a>>,
}

/// `gained` are the functions that are new, and were not drawn out of other code.
pub fn files_that_change_behaviour<'a>(files: &'a [ChangedFile], gained: &[FunctionInFile]) -> FxHashSet<&'a RepoPath> {
    let changed = files.iter().filter(|file| file.changes_production());
    let (parsed, unparsed): (Vec<_>, Vec<_>) = changed.partition(|file| file.is_parsed);
    let mut found: FxHashSet<_> =
        unparsed.into_iter().filter(|file| gains_lines(file)).map(|file| &file.path).collect();
    let gained: FxHashSet<u64> = gained.iter().map(|function| Token::name(&function.name).id).collect();
    for mut edit in edits_by_package(&parsed).into_values() {
        edit.set_deletions_aside();
        if edit.adds_uncalled_function(&gained) || edit.may_do_something_new() {
            found.extend(edit.new.iter().map(|unit| &unit.file.path));
        }
    }
    found
}

/// For a file that is not parsed. The text of one that is too large is empty.
fn gains_lines(file: &ChangedFile) -> bool {
    let new_lines = file.new.text.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_too_large = !file.is_deleted && file.new.text.is_empty() && file.unaudited.is_some();
    is_too_large || !is_subsequence(new_lines, file.old.text.lines().map(str::trim))
}

fn is_subsequence<T: PartialEq>(mut part: impl Iterator<Item = T>, mut whole: impl Iterator<Item = T>) -> bool {
    part.all(|wanted| whole.any(|item| item == wanted))
}

/// Leaves out the units that both sides have, in whatever file or package.
fn edits_by_package<'a>(files: &[&'a ChangedFile]) -> FxHashMap<&'a str, PackageEdit<'a>> {
    let renamed = renamed_names(files);
    let old = files.iter().flat_map(|file| units(file, &file.old, &renamed)).collect_vec();
    let new = files.iter().flat_map(|file| units(file, &file.new, &renamed)).collect_vec();
    let mut old_keys: Multiset = old.iter().map(|unit| unit.key).collect();
    let mut new_keys: Multiset = new.iter().map(|unit| unit.key).collect();
    let mut edits: FxHashMap<&str, PackageEdit> = FxHashMap::default();
    for unit in old.into_iter().filter(|unit| !new_keys.take(unit.key)) {
        edits.entry(&unit.file.package).or_default().old.push(unit);
    }
    for unit in new.into_iter().filter(|unit| !old_keys.take(unit.key)) {
        edits.entry(&unit.file.package).or_default().new.push(unit);
    }
    edits
}

impl PackageEdit<'_> {
    /// Forgets the functions that are deleted or only lose statements, so that they cannot offset an edit elsewhere.
    /// They stay if a function is added, since their code may have gone into it.
    fn set_deletions_aside(&mut self) {
        let old_by_name = self.old.iter().filter(|unit| unit.name.is_some()).into_group_map_by(|unit| unit.name);
        let mut shortened = FxHashSet::default();
        let adds_function = self.new.iter().any(|unit| unit.name.is_some() && !old_by_name.contains_key(&unit.name));
        self.new.retain(|unit| {
            let mut namesakes = old_by_name.get(&unit.name).into_iter().flatten();
            let former = namesakes.find(|old| is_subsequence(unit.placed_keys(), old.placed_keys()));
            shortened.extend(former.map(|old| old.key));
            former.is_none() || adds_function
        });
        if adds_function {
            return;
        }
        self.old.retain(|unit| !shortened.contains(&unit.key));
        let kept: FxHashSet<u64> = self.new.iter().filter_map(|unit| unit.name).collect();
        let callers = self.old.iter().filter(|unit| unit.name.is_some_and(|name| kept.contains(&name)));
        let called: FxHashSet<u64> = callers.flat_map(CodeUnit::tokens).map(|token| token.id).collect();
        self.old.retain(|unit| unit.name.is_none_or(|name| kept.contains(&name) || called.contains(&name)));
    }

    /// A new function that takes over no work from an old one is new behaviour, however small it is.
    fn adds_uncalled_function(&self, gained: &FxHashSet<u64>) -> bool {
        let mut called = FxHashSet::default();
        for unit in &self.new {
            called.extend(unit.tokens().map(|token| token.id).filter(|&id| Some(id) != unit.name));
        }
        self.new.iter().filter_map(|unit| unit.name).any(|name| gained.contains(&name) && !called.contains(&name))
    }

    fn may_do_something_new(&self) -> bool {
        let gained = statements_beyond(&self.new, &self.old);
        let lost = statements_beyond(&self.old, &self.new);
        if choices(&gained) > choices(&lost) || self.brings_value_or_operator(&gained) {
            return true;
        }
        let old_names: FxHashSet<u64> = self.old.iter().filter_map(|unit| unit.name).collect();
        let new_names: FxHashSet<u64> = self.new.iter().filter_map(|unit| unit.name).collect();
        if new_names.len() <= old_names.len() {
            let is_correction = gained.len() <= MAX_CORRECTED && lost.len() <= gained.len();
            let is_restyled = only_names_a_value(&gained, &lost) || is_rephrased(&gained, &lost);
            return is_correction && !is_restyled || is_much_larger(&gained, &lost);
        }
        // Drawing out a function takes a heading and a call, and neither is growth.
        let added: FxHashSet<u64> = new_names.difference(&old_names).copied().collect();
        let mut own_work = gained;
        own_work.retain(|statement| !ids(statement).any(|id| added.contains(&id)));
        is_much_larger(&own_work, &lost)
    }

    fn brings_value_or_operator(&self, gained: &[&Statement]) -> bool {
        let operators = TELLING_OPERATORS.map(Token::name);
        let known: FxHashSet<Token> = self.old.iter().flat_map(CodeUnit::tokens).collect();
        let mut tokens = gained.iter().flat_map(|statement| &statement.terms).map(|term| term.token);
        tokens
            .any(|token| (token.class == TokenClass::Literal || operators.contains(&token)) && !known.contains(&token))
    }
}

/// The statements of some units that others lack.
fn statements_beyond<'a>(units: &[CodeUnit<'a>], others: &[CodeUnit]) -> Vec<&'a Statement> {
    let mut spare: Multiset = others.iter().flat_map(|unit| &unit.statements).map(|keyed| keyed.key).collect();
    let statements = units.iter().flat_map(|unit| &unit.statements);
    statements.filter(|keyed| !spare.take(keyed.key)).map(|keyed| keyed.statement).collect()
}

fn choices(statements: &[&Statement]) -> usize {
    statements.iter().map(|statement| statement.choices).sum()
}

/// Whether an expression is only given a name: a variable is added, and all other terms were there before.
fn only_names_a_value(gained: &[&Statement], lost: &[&Statement]) -> bool {
    let mut allowed: FxHashSet<u64> = gained.iter().flat_map(|statement| assigned_names(statement)).collect();
    allowed.extend(ASSIGNMENTS.map(|sign| Token::name(sign).id));
    let [new, old] = [gained, lost].map(all_tokens);
    let brought = Multiset::from_iter(multiset::ids(&new)).without(multiset::ids(&old));
    let only_variables = brought.into_things().all(|id| allowed.contains(&id));
    let drops_nothing = Multiset::from_iter(multiset::ids(&old)).without(multiset::ids(&new)).is_empty();
    !lost.is_empty() && gained.len() > lost.len() && drops_nothing && only_variables
}

/// Whether statements get other names and another form, as when `map(…).compact` becomes `filter_map(…)`.
/// A correction swaps, adds or drops a few terms, and leaves the form alone.
fn is_rephrased(gained: &[&Statement], lost: &[&Statement]) -> bool {
    let [gained, lost] = [gained, lost].map(all_tokens);
    let has_own_name = |own: &[Token], other: &[Token]| {
        !Multiset::from_iter(multiset::names(own)).without(multiset::names(other)).is_empty()
    };
    gained.len() != lost.len() && has_own_name(&gained, &lost) && has_own_name(&lost, &gained)
}

fn all_tokens(statements: &[&Statement]) -> Vec<Token> {
    statements.iter().flat_map(|statement| &statement.terms).map(|term| term.token).collect()
}

fn is_much_larger(gained: &[&Statement], lost: &[&Statement]) -> bool {
    let [gained, lost] = [gained, lost].map(|side| side.iter().map(|statement| statement.terms.len()).sum::<usize>());
    100 * gained > MAX_GROWTH_PERCENT * lost
}

impl CodeUnit<'_> {
    fn tokens(&self) -> impl Iterator<Item = Token> {
        self.statements.iter().flat_map(|keyed| &keyed.statement.terms).map(|term| term.token)
    }

    fn placed_keys(&self) -> impl Iterator<Item = (u64, usize)> {
        self.statements.iter().map(|keyed| (keyed.key, keyed.statement.depth))
    }
}

fn ids(statement: &Statement) -> impl Iterator<Item = u64> {
    statement.terms.iter().map(|term| term.token.id)
}

fn units<'a>(file: &'a ChangedFile, version: &'a FileVersion, renamed: &FxHashSet<u64>) -> Vec<CodeUnit<'a>> {
    let mut units: Vec<CodeUnit> = Vec::new();
    for statement in &version.outline.statements {
        let name = statement.function.map(|name| name.id);
        let keyed = KeyedStatement { statement, key: statement_key(statement, renamed) };
        match units.last_mut() {
            Some(unit) if name.is_some() && unit.name == name && !statement.is_heading => unit.statements.push(keyed),
            _ => units.push(CodeUnit { file, name, statements: vec![keyed], key: 0 }),
        }
    }
    for unit in &mut units {
        let key = syntax::digest(unit.placed_keys().flat_map(|(key, depth)| [key, depth as u64]));
        unit.key = key;
    }
    units
}

fn statement_key(statement: &Statement, renamed: &FxHashSet<u64>) -> u64 {
    syntax::digest(statement.terms.iter().flat_map(|term| {
        let id = if renamed.contains(&term.token.id) { 0 } else { term.token.id };
        [id, term.nesting as u64]
    }))
}

/// The names that the changed code itself defines, and that only one side has.
fn renamed_names(files: &[&ChangedFile]) -> FxHashSet<u64> {
    let mut renamed = FxHashSet::default();
    let old = files.iter().map(|file| &file.old).collect_vec();
    let new = files.iter().map(|file| &file.new).collect_vec();
    for (own, other) in [(&old, &new), (&new, &old)] {
        let in_other: FxHashSet<u64> =
            other.iter().flat_map(|version| &version.outline.statements).flat_map(ids).collect();
        renamed.extend(own.iter().flat_map(|version| defined_names(version)).filter(|name| !in_other.contains(name)));
    }
    renamed
}

/// The names of a file's definitions, parameters and variables.
fn defined_names(version: &FileVersion) -> Vec<u64> {
    let mut names = version.outline.definitions.iter().map(|name| name.id).collect_vec();
    for statement in &version.outline.statements {
        if statement.is_heading {
            names.extend(multiset::names(&outermost_tokens(statement)));
        } else {
            names.extend(assigned_names(statement));
        }
    }
    names
}

/// The variables that a statement gives a value to. `cart.size = 1` has none.
fn assigned_names(statement: &Statement) -> Vec<u64> {
    let signs = ASSIGNMENTS.map(Token::name);
    let tokens = outermost_tokens(statement);
    let target = &tokens[..tokens.iter().position(|token| signs.contains(token)).unwrap_or(0)];
    if target.contains(&Token::name(".")) { Vec::new() } else { multiset::names(target).collect() }
}

fn outermost_tokens(statement: &Statement) -> Vec<Token> {
    statement.terms.iter().filter(|term| term.nesting == 0).map(|term| term.token).collect()
}
