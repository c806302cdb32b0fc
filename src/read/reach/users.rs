//! Goes the other way: from a function, through the code that uses it, to a test.
//!
//! A finding rests on the answer, so this search gives the benefit of the doubt where the forward one gives none.
//! A name counts unless it is known to mean something else, and a search that grows too wide says yes.

use std::collections::VecDeque;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::callbacks::{
    Caller, has_example_of, hidden_caller, is_in_template, is_named_by_macro, is_named_by_string, is_named_by_symbol,
    is_named_inside_string, parent_classes,
};
use super::files::{CodeFile, FileId};
use super::imports::ImportBinding;
use super::index::TreeIndex;
use super::resolve::{KnownNames, NameResolver, NameTarget, SymbolId};
use super::search::symbol_of;
use crate::languages::{Language, VisibleFiles};
use crate::model::folders::folders_around;
use crate::model::path::RepoPath;
use crate::read::code::syntax::{CodeSymbol, Mention, SymbolKind, words};
use crate::read::code::{CodeChanges, NamedFunction};

/// One search asks for the users of so many old definitions at most.
const MAX_OLD_SYMBOLS: usize = 8;
/// So many of the range's files are looked at before the others.
const MAX_FIRST_FILES: usize = 64;

/// What may lie between a test and a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestRoute {
    /// Any code, a framework or a process.
    AnyCode,
    /// Only the range's other new functions.
    NewCode,
    /// The same, but any word of a test file counts, as it did for the fingerprints of the first release.
    NewCodeByWords,
}

pub struct UserSearch<'a> {
    index: &'a TreeIndex,
    route: TestRoute,
    /// Says which tests are hollow.
    changes: &'a CodeChanges,
    /// The range's files, which are looked at first.
    changed: Vec<FileId>,
    new_functions: FxHashSet<(FileId, &'a str)>,
    known_names: KnownNames,
    answers: FxHashMap<SymbolId, bool>,
}

/// The definitions that one search has met, and those of them whose users it has yet to look for.
#[derive(Default)]
struct UserTrail {
    seen: FxHashSet<SymbolId>,
    waiting: VecDeque<SymbolId>,
    old_symbols: usize,
}

impl<'a> UserSearch<'a> {
    pub fn new(
        index: &'a TreeIndex,
        route: TestRoute,
        functions: &'a [NamedFunction],
        changed: &[&RepoPath],
        changes: &'a CodeChanges,
    ) -> Self {
        let mut new_functions = FxHashSet::default();
        for function in functions {
            new_functions.extend(index.tree.find(&function.location.path).map(|file| (file, function.name.as_str())));
        }
        let changed = changed.iter().take(MAX_FIRST_FILES).filter_map(|path| index.tree.find(path)).collect();
        Self {
            index,
            route,
            changes,
            changed,
            new_functions,
            known_names: KnownNames::default(),
            answers: FxHashMap::default(),
        }
    }

    /// Parses, on all cores, what the search for each function starts with: its own file, and its first likely user.
    pub fn prepare_for(&self, functions: &[NamedFunction]) {
        let tree = &self.index.tree;
        functions.par_iter().for_each(|NamedFunction { name, location }| {
            let home = tree.find(&location.path).and_then(|file| tree.code(file));
            let user = self.changed.iter().filter_map(|&file| tree.code(file)).find(|code| code.has_name(name));
            rayon::join(|| home.map(|code| code.parsed_for(name)), || user.map(|code| code.parsed_for(name)));
        });
    }

    pub fn finds_test_for(&mut self, function: &NamedFunction) -> bool {
        let Some(file) = self.index.tree.find(&function.location.path) else { return true };
        let Some(code) = self.index.tree.code(file) else { return true };
        let line = function.location.line.unwrap_or_default();
        let namesakes = code.symbols_named(&function.name).into_iter();
        let is_quoted = function.name.starts_with(['"', '\'']);
        let Some(symbol) = namesakes.min_by_key(|symbol| symbol.line.abs_diff(line)).filter(|_| !is_quoted) else {
            // The map cannot follow a name in quotes, nor tell a method of an object literal from the code around it.
            return self.route == TestRoute::AnyCode || self.is_word_of_a_test(&function.name, code.language);
        };
        let start = SymbolId::of(file, symbol);
        let mut trail = UserTrail::default();
        let is_found = self.meet(start, &mut trail) || self.follow(&mut trail) || self.library_may_call(&trail);
        if is_found {
            self.answers.insert(start, true);
        } else {
            self.answers.extend(trail.seen.into_iter().map(|id| (id, false)));
        }
        is_found
    }

    /// Most answers lie in the range's own files, so the others are read only when those have none.
    fn follow(&mut self, trail: &mut UserTrail) -> bool {
        let mut unfinished = VecDeque::new();
        loop {
            if let Some(id) = trail.waiting.pop_front() {
                unfinished.push_back(id);
                if self.meet_users(id, self.changed.clone(), trail) {
                    return true;
                }
            } else if let Some(id) = unfinished.pop_front() {
                if self.meet_users(id, self.other_files_for(id), trail) {
                    return true;
                }
            } else {
                return false;
            }
        }
    }

    /// Whether the trail has a method that may replace one of a library's class, and so be called by that library.
    fn library_may_call(&mut self, trail: &UserTrail) -> bool {
        if self.route != TestRoute::AnyCode {
            return false;
        }
        let index = self.index;
        for &id in &trail.seen {
            let (Some(code), Some(symbol)) = (index.tree.code(id.file), symbol_of(index, id)) else { continue };
            if parent_classes(code, symbol).into_iter().any(|parent| self.definers(id.file, parent).is_empty()) {
                return true;
            }
        }
        false
    }

    /// The files that define what a path means in a file.
    fn definers(&mut self, file: FileId, path: &[String]) -> Vec<FileId> {
        let mut definers = Vec::new();
        for target in (NameResolver { index: self.index, known: &mut self.known_names }).path(file, path) {
            if let NameTarget::Symbol(id) = target
                && id != SymbolId::loose_code(id.file)
            {
                definers.push(id.file);
            }
        }
        definers
    }

    /// The files that may use a definition, tests first.
    fn other_files_for(&self, id: SymbolId) -> Vec<FileId> {
        let Some(code) = self.index.tree.code(id.file) else { return Vec::new() };
        let users = self.index.possible_users(code.language, &self.names_of(id));
        let mut files = users.tests.clone();
        if self.route == TestRoute::AnyCode {
            files.extend(&users.others);
        } else if code.language.has_inline_tests() {
            let package = self.index.package_of(&code.path);
            files.extend(
                users.others.iter().filter(|&&file| folders_around(self.index.tree.path(file)).contains(&package)),
            );
        }
        files
    }

    /// Notes a definition that leads to the function. Says whether that settles the search.
    fn meet(&mut self, id: SymbolId, trail: &mut UserTrail) -> bool {
        if let Some(&answer) = self.answers.get(&id) {
            return answer;
        }
        let (Some(code), Some(symbol)) = (self.index.tree.code(id.file), symbol_of(self.index, id)) else {
            return false;
        };
        if symbol.is_test {
            return !self.changes.is_in_hollow_test(&code.path, symbol.line);
        }
        let is_new = self.new_functions.contains(&(id.file, symbol.name.as_str()));
        if !is_new && self.route != TestRoute::AnyCode || !trail.seen.insert(id) {
            return false;
        }
        if has_example_of(code, &symbol.name) {
            return true;
        }
        trail.old_symbols += usize::from(!is_new);
        if trail.old_symbols > MAX_OLD_SYMBOLS {
            return true;
        }
        trail.waiting.push_back(id);
        self.route == TestRoute::AnyCode && hidden_caller(code, symbol) == Some(Caller::Outside)
    }

    /// The names by which other code may get to a definition.
    fn names_of(&self, id: SymbolId) -> Vec<&'a str> {
        let index = self.index;
        let (Some(code), Some(symbol)) = (index.tree.code(id.file), symbol_of(index, id)) else { return Vec::new() };
        let mut names = vec![called_name(symbol)];
        match hidden_caller(code, symbol) {
            Some(Caller::Language) => names.extend(symbol.owner.as_deref()),
            Some(Caller::Interface) if self.route == TestRoute::AnyCode => names.extend(symbol.owner.as_deref()),
            _ => {}
        }
        names
    }

    fn meet_users(&mut self, id: SymbolId, files: Vec<FileId>, trail: &mut UserTrail) -> bool {
        let names = self.names_of(id);
        for (name, file) in names.into_iter().cartesian_product(files) {
            if self.meet_users_in(file, name, id.file, trail) {
                return true;
            }
        }
        false
    }

    /// Meets the definitions of one file that use a name which `home` defines.
    fn meet_users_in(&mut self, file: FileId, name: &str, home: FileId, trail: &mut UserTrail) -> bool {
        let index = self.index;
        let Some(code) = index.tree.code(file) else {
            let may_run_it = self.route == TestRoute::AnyCode && index.may_call_code(file);
            return may_run_it && is_in_template(&index.unparsed_text(file), name);
        };
        if !code.has_name(name) {
            return false;
        }
        // The older tests of such a file cannot name a new function.
        if self.route == TestRoute::NewCode && self.changes.gains_only_hollow_tests(&code.path) {
            return false;
        }
        let paths = &index.tree.store.policy.paths;
        if paths.is_test_data(&code.path) || code.is_test_file && self.route == TestRoute::NewCodeByWords {
            return true;
        }
        if code.is_test_file && is_named_by_symbol(code, name) {
            return true;
        }
        let local_names = local_names(code, name);
        if self.route == TestRoute::AnyCode && !code.is_test_file {
            let is_main_export =
                local_names.iter().any(|local| code.patterns().default_export.as_deref() == Some(local));
            if is_main_export || is_named_by_string(code, name) || is_named_by_macro(code, name) {
                return true;
            }
        }
        let is_renamed = local_names.iter().any(|local| *local != name);
        let parsed = if is_renamed { code.parsed() } else { code.parsed_for(name) };
        let mut has_user = false;
        for symbol in parsed.involving(&local_names) {
            let is_user = symbol.mentions.iter().any(|mention| self.may_mean(mention, &local_names, file, home));
            has_user |= is_user;
            if is_user && self.meet_user(SymbolId::of(file, symbol), symbol, trail) {
                return true;
            }
        }
        !has_user && self.route == TestRoute::AnyCode && is_named_inside_string(code, name)
    }

    fn meet_user(&mut self, id: SymbolId, symbol: &CodeSymbol, trail: &mut UserTrail) -> bool {
        match symbol.kind {
            // Such code runs whenever its file is loaded, or is a property whose uses are not followed.
            SymbolKind::Loose | SymbolKind::Extension => symbol.is_test || self.route == TestRoute::AnyCode,
            SymbolKind::Function | SymbolKind::Type | SymbolKind::Value => self.meet(id, trail),
        }
    }

    fn may_mean(&mut self, mention: &Mention, names: &[&str], file: FileId, home: FileId) -> bool {
        let path = match mention {
            Mention::Member(member) => return names.contains(&member.as_str()),
            Mention::Path(path) => path,
        };
        if path[1..].iter().any(|part| names.contains(&part.as_str())) {
            return true;
        }
        if !names.contains(&path[0].as_str()) {
            return false;
        }
        if file == home || self.index.tree.code(file).is_some_and(|code| code.patterns().sees != VisibleFiles::Nothing)
        {
            return true;
        }
        let definers = self.definers(file, &path[..1]);
        definers.is_empty() || definers.contains(&home)
    }

    fn is_word_of_a_test(&self, name: &str, language: Language) -> bool {
        let word = words(name).next().unwrap_or(name);
        let users = self.index.possible_users(language, &[word]);
        users.tests.iter().filter_map(|&file| self.index.tree.code(file)).any(|code| code.has_words_of(word))
    }
}

/// The name by which code calls a function. For the setter `size=`, it is `size`.
fn called_name(symbol: &CodeSymbol) -> &str {
    match symbol.name.strip_suffix('=') {
        Some(name) if name.ends_with(char::is_alphanumeric) => name,
        _ => &symbol.name,
    }
}

/// A name, and the others that a file's imports and exports give to it.
fn local_names<'a>(code: &'a CodeFile, name: &'a str) -> Vec<&'a str> {
    let mut names = vec![name];
    for import in &code.imports().imports {
        if let ImportBinding::Name(local) = &import.binding
            && import.names.last().is_some_and(|last| last == name)
        {
            names.push(local);
        }
    }
    names
}
