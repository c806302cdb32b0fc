//! Which files of a range may do something new, so that a test is due.
//!
//! None is due where code is only deleted, moved or renamed. `signs.rs` weighs what is left.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::FunctionInFile;
use super::multiset::Multiset;
use super::signs::{BehaviourSign, StatementEdit};
use crate::model::path::RepoPath;
use crate::read::code::changed::{ChangedFile, FileVersion};
use crate::read::code::syntax::{self, Statement, Token};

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

/// How surely each file changes behaviour. `gained` are the functions that are new, and were not drawn out of other code.
pub fn signs_by_file<'a>(
    files: &'a [ChangedFile],
    gained: &[FunctionInFile],
) -> FxHashMap<&'a RepoPath, BehaviourSign> {
    let changed = files.iter().filter(|file| file.changes_production());
    let (parsed, unparsed): (Vec<_>, Vec<_>) = changed.partition(|file| file.is_parsed);
    let mut signs = FxHashMap::default();
    for file in unparsed.into_iter().filter(|file| gains_lines(file)) {
        signs.insert(&file.path, BehaviourSign::Likely);
    }
    let gained: FxHashSet<u64> = gained.iter().map(|function| Token::name(&function.name).id).collect();
    for mut edit in edits_by_package(&parsed).into_values() {
        edit.set_deletions_aside();
        let sign =
            if edit.adds_uncalled_function(&gained) { BehaviourSign::Likely } else { edit.of_statements().sign() };
        signs.extend(edit.new.iter().map(|unit| (&unit.file.path, sign)));
    }
    signs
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

    fn of_statements(&self) -> StatementEdit<'_> {
        let old_names: FxHashSet<u64> = self.old.iter().filter_map(|unit| unit.name).collect();
        let mut added_functions: FxHashSet<u64> = self.new.iter().filter_map(|unit| unit.name).collect();
        if added_functions.len() <= old_names.len() {
            added_functions.clear();
        }
        added_functions.retain(|name| !old_names.contains(name));
        StatementEdit {
            gained: statements_beyond(&self.new, &self.old),
            lost: statements_beyond(&self.old, &self.new),
            known: self.old.iter().flat_map(CodeUnit::tokens).collect(),
            added_functions,
        }
    }
}

/// The statements of some units that others lack.
fn statements_beyond<'a>(units: &[CodeUnit<'a>], others: &[CodeUnit]) -> Vec<&'a Statement> {
    let mut spare: Multiset = others.iter().flat_map(|unit| &unit.statements).map(|keyed| keyed.key).collect();
    let statements = units.iter().flat_map(|unit| &unit.statements);
    statements.filter(|keyed| !spare.take(keyed.key)).map(|keyed| keyed.statement).collect()
}

impl CodeUnit<'_> {
    fn tokens(&self) -> impl Iterator<Item = Token> {
        self.statements.iter().flat_map(|keyed| keyed.statement.tokens())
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
    let definitions = version.outline.definitions.iter().map(|name| name.id);
    definitions.chain(version.outline.statements.iter().flat_map(Statement::assigned_names)).collect()
}
