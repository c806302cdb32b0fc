//! Follows the names that a test file uses, nearest first.
//!
//! Nothing here knows the type of a value. A method is reached when code on the way uses its type, and code on the
//! way calls a method of its name.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{CodeFile, FileId};
use super::imports::ImportBinding;
use super::index::TreeIndex;
use super::modules::ModuleFinder;
use super::resolve::{KnownNames, NameResolver, NameTarget, SymbolId};
use crate::read::code::syntax::{CodeSymbol, Mention, SymbolKind};

/// A search ends when it has gone through so many files.
const MAX_FILES: usize = 400;

/// A search that can stop at an answer, and go on for the next question.
#[derive(Default)]
pub struct ReachSearch {
    known: KnownNames,
    waiting: VecDeque<SymbolId>,
    symbols: FxHashSet<SymbolId>,
    /// The symbols that test code names itself.
    named_by_tests: FxHashSet<SymbolId>,
    files: FxHashSet<FileId>,
    /// The files that were parsed to go through them.
    opened: FxHashSet<FileId>,
    /// The names that code on the way uses as members.
    members: FxHashSet<String>,
    /// Those of them that test code uses itself.
    members_in_tests: FxHashSet<String>,
    /// The members of reached types that nothing has called yet, by name.
    uncalled: FxHashMap<String, Vec<SymbolId>>,
}

impl ReachSearch {
    /// Starts from all of a test file, or from the inline tests of a source file.
    pub fn from_tests_of(index: &TreeIndex, file: FileId) -> Self {
        let mut search = Self::default();
        let symbols = index.tree.code(file).map_or(&[][..], CodeFile::symbols);
        let has_tests = symbols.iter().any(|symbol| symbol.is_test);
        for symbol in symbols {
            // A file that a runner names, and that has no test that can be told apart, is a test as a whole.
            if symbol.is_test || !has_tests {
                search.reach(SymbolId::of(file, symbol));
            }
        }
        search
    }

    pub fn reaches_file(&mut self, index: &TreeIndex, file: FileId) -> bool {
        while !self.files.contains(&file) && self.step(index) {}
        self.files.contains(&file)
    }

    pub fn finish(&mut self, index: &TreeIndex) {
        while self.step(index) {}
    }

    pub fn symbols(&self) -> &FxHashSet<SymbolId> {
        &self.symbols
    }

    /// Whether test code itself uses a symbol that the search has reached.
    pub fn is_used_by_tests(&self, id: SymbolId, symbol: &CodeSymbol) -> bool {
        let is_called_member = symbol.owner.is_some() && self.members_in_tests.contains(&symbol.name);
        self.named_by_tests.contains(&id) || is_called_member && self.symbols.contains(&id)
    }

    /// Goes through one more symbol. False if the search is over.
    fn step(&mut self, index: &TreeIndex) -> bool {
        if self.opened.len() > MAX_FILES {
            return false;
        }
        let Some(id) = self.waiting.pop_front() else { return false };
        if let Some(code) = index.tree.code(id.file) {
            self.opened.insert(id.file);
            self.visit(index, id, code);
        }
        true
    }

    fn reach(&mut self, symbol: SymbolId) {
        self.files.insert(symbol.file);
        if self.symbols.insert(symbol) {
            self.waiting.push_back(symbol);
        }
    }

    fn visit(&mut self, index: &TreeIndex, id: SymbolId, code: &CodeFile) {
        let Some(symbol) = code.parsed().at(id.position) else { return };
        self.reach(SymbolId { position: symbol.parent.unwrap_or(0), ..id });
        for mention in &symbol.mentions {
            match mention {
                Mention::Path(path) => self.follow_path(index, id, code, path),
                Mention::Member(name) => self.follow_member(index, id, code, name),
            }
        }
        self.follow_loaded_modules(index, id, code);
        match symbol.kind {
            SymbolKind::Loose => self.reach_registered(id.file, code),
            SymbolKind::Extension => {}
            SymbolKind::Function | SymbolKind::Type | SymbolKind::Value => self.offer_members(index, id, code, symbol),
        }
    }

    fn follow_path(&mut self, index: &TreeIndex, from: SymbolId, code: &CodeFile, path: &[String]) {
        let is_found = self.follow(index, from, code, path);
        if !is_found {
            self.reach_siblings(from, code, &path[0]);
        }
        if code.patterns().has_implicit_receiver {
            self.call(&path[0]);
        }
        for name in &path[1..] {
            self.follow_member(index, from, code, name);
        }
    }

    fn follow_member(&mut self, index: &TreeIndex, from: SymbolId, code: &CodeFile, name: &str) {
        self.call(name);
        if is_test(code, from) {
            self.members_in_tests.insert(name.into());
        }
        if code.patterns().has_extension_functions {
            let targets = NameResolver { index, known: &mut self.known }.path(from.file, &[name.into()]);
            for target in targets {
                if let NameTarget::Symbol(id) = target
                    && symbol_of(index, id).is_some_and(|symbol| symbol.kind != SymbolKind::Type)
                {
                    self.reach(id);
                }
            }
        }
    }

    /// Reaches what a path names, and says whether it names anything.
    fn follow(&mut self, index: &TreeIndex, from: SymbolId, code: &CodeFile, path: &[String]) -> bool {
        let mut resolver = NameResolver { index, known: &mut self.known };
        let mut targets = Vec::new();
        for target in resolver.path(from.file, path) {
            match target {
                NameTarget::Module(module) => targets.extend(resolver.whole_module(code, &module)),
                _ => targets.push(target),
            }
        }
        for target in &targets {
            match *target {
                NameTarget::Symbol(id) => {
                    if is_test(code, from) {
                        self.named_by_tests.insert(id);
                    }
                    self.reach(id);
                }
                NameTarget::Passage(file) => _ = self.files.insert(file),
                NameTarget::Module(_) => {}
            }
        }
        !targets.is_empty()
    }

    /// Code in a module inside a file uses the module's other members by their names alone.
    fn reach_siblings(&mut self, from: SymbolId, code: &CodeFile, name: &str) {
        let parent = code.symbol(from.position).and_then(|symbol| symbol.parent);
        if !parent.and_then(|parent| code.symbol(parent)).is_some_and(|parent| parent.kind == SymbolKind::Type) {
            return;
        }
        for symbol in code.symbols_named(name) {
            if symbol.parent == parent {
                self.reach(SymbolId::of(from.file, symbol));
            }
        }
    }

    /// Follows the imports in a symbol that run a module without naming anything of it.
    fn follow_loaded_modules(&mut self, index: &TreeIndex, id: SymbolId, code: &CodeFile) {
        let finder = ModuleFinder { index, from: &code.path, language: code.language };
        for import in &code.imports().imports {
            if import.binding != ImportBinding::Code || code.parsed().around(import.offset).position != id.position {
                continue;
            }
            let module = import.path.as_ref().and_then(|path| finder.imported(path));
            for file in module.iter().flat_map(|module| finder.files(module)) {
                self.reach(SymbolId::loose_code(file));
                let symbols = index.tree.code(file).map_or(&[][..], CodeFile::symbols);
                for symbol in symbols {
                    if symbol.owner.is_none() {
                        self.reach(SymbolId::of(file, symbol));
                    }
                }
            }
        }
    }

    /// Reaches the functions that a file hands to one of its own values, as by `@app.route("/")`.
    fn reach_registered(&mut self, file: FileId, code: &CodeFile) {
        let is_own_value = |name: &String| code.symbols_named(name).iter().any(|own| own.kind == SymbolKind::Value);
        for symbol in code.symbols() {
            if symbol.decorators.iter().any(is_own_value) {
                self.reach(SymbolId::of(file, symbol));
            }
        }
    }

    /// Lets the members of a symbol be called, in its own file and in those that add to it.
    fn offer_members(&mut self, index: &TreeIndex, id: SymbolId, code: &CodeFile, owner: &CodeSymbol) {
        self.offer_members_in(id.file, code, owner, true);
        if owner.kind == SymbolKind::Function || code.patterns().extenders.is_empty() {
            return;
        }
        let area = index.names_around(&code.path, code.language);
        for &file in area.extended.get(&owner.name).into_iter().flatten() {
            let Some(other) = index.tree.code(file) else { continue };
            if file == id.file || other.is_test_file && !code.is_test_file || self.opened.len() > MAX_FILES {
                continue;
            }
            self.opened.insert(file);
            let has_namesake = other.symbols_named(&owner.name).iter().any(|own| own.kind == SymbolKind::Type);
            // A type of the same name is another type, unless both are parts in one namespace.
            if !has_namesake || !code.namespace().is_empty() && code.namespace() == other.namespace() {
                self.offer_members_in(file, other, owner, false);
            }
        }
    }

    fn offer_members_in(&mut self, file: FileId, code: &CodeFile, owner: &CodeSymbol, is_home: bool) {
        let implicit = &code.language.patterns().tests.implicit_methods;
        for member in code.symbols() {
            let is_extension_elsewhere = member.kind == SymbolKind::Extension && !is_home;
            if member.owner.as_ref() != Some(&owner.name) || member.is_test && !owner.is_test || is_extension_elsewhere
            {
                continue;
            }
            let id = SymbolId::of(file, member);
            if member.name == owner.name || implicit.is_match(&member.name) || self.members.contains(&member.name) {
                self.reach(id);
            } else {
                self.uncalled.entry(member.name.clone()).or_default().push(id);
            }
        }
    }

    fn call(&mut self, name: &str) {
        if self.members.insert(name.into()) {
            for member in self.uncalled.remove(name).unwrap_or_default() {
                self.reach(member);
            }
        }
    }
}

pub fn symbol_of(index: &TreeIndex, id: SymbolId) -> Option<&CodeSymbol> {
    index.tree.code(id.file)?.symbol(id.position)
}

fn is_test(code: &CodeFile, id: SymbolId) -> bool {
    code.symbol(id.position).is_some_and(|symbol| symbol.is_test)
}
