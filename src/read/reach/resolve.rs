//! What a name means in a file, by way of its imports.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::files::{CodeFile, FileId, joined};
use super::imports::{Import, ImportBinding};
use super::index::TreeIndex;
use super::modules::ModuleFinder;
use super::namespaces::NamespaceLookup;
use crate::languages::VisibleFiles;
use crate::model::folders::folders_around;
use crate::read::code::syntax::{CodeSymbol, SymbolKind};

/// A name that is handed on more often than this is not followed.
const MAX_IMPORT_DEPTH: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId {
    pub file: FileId,
    pub position: usize,
}

impl SymbolId {
    pub fn of(file: FileId, symbol: &CodeSymbol) -> Self {
        Self { file, position: symbol.position }
    }

    /// The code of a file outside its definitions.
    pub fn loose_code(file: FileId) -> Self {
        Self { file, position: 0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NameTarget {
    Symbol(SymbolId),
    Module(String),
    /// A file that only hands the name on.
    Passage(FileId),
}

/// What one search has worked out.
#[derive(Default)]
pub struct KnownNames {
    names: FxHashMap<(FileId, String), Vec<NameTarget>>,
    modules: FxHashMap<(FileId, String), Option<String>>,
    depth: usize,
}

pub struct NameResolver<'a> {
    pub index: &'a TreeIndex,
    pub known: &'a mut KnownNames,
}

impl<'a> NameResolver<'a> {
    fn finder(&self, code: &'a CodeFile) -> ModuleFinder<'a> {
        ModuleFinder { index: self.index, from: &code.path, language: code.language }
    }

    /// What a path such as `shop.fee.total` leads to. It ends at the first name that is no module.
    pub fn path(&mut self, file: FileId, path: &[String]) -> Vec<NameTarget> {
        let (Some(code), [first, rest @ ..]) = (self.index.tree.code(file), path) else { return Vec::new() };
        if matches!(code.patterns().sees, VisibleFiles::Namespace | VisibleFiles::Everything) {
            let symbols = NamespaceLookup { index: self.index, file, code }.path(path);
            return symbols.into_iter().map(NameTarget::Symbol).collect();
        }
        let mut targets = self.name_in_file(file, first);
        if targets.is_empty() && code.is_test_file {
            targets = self.fixture(code, first);
        }
        if targets.is_empty() && !rest.is_empty() {
            targets.extend(self.finder(code).starting_with(first).map(NameTarget::Module));
        }
        self.descend(code, targets, rest)
    }

    /// What an import brings in.
    pub fn import(&mut self, file: FileId, import: &Import) -> Vec<NameTarget> {
        let Some(code) = self.index.tree.code(file) else { return Vec::new() };
        let Some(path) = &import.path else { return self.import_without_path(file, code, import) };
        let finder = self.finder(code);
        let module = self.known.modules.entry((file, path.clone())).or_insert_with(|| finder.imported(path)).clone();
        self.descend(code, module.map(NameTarget::Module).into_iter().collect(), &import.names)
    }

    fn import_without_path(&mut self, file: FileId, code: &'a CodeFile, import: &Import) -> Vec<NameTarget> {
        let (Some(words), [first, rest @ ..]) = (&code.patterns().module_words, &import.names[..]) else {
            return self.path(file, &import.names);
        };
        // The parent of a module of inline tests is the file around it.
        let is_in_inline_module = *first == words.parent && {
            let around = code.parsed_for(first).around(import.offset);
            around.kind == SymbolKind::Type || around.is_test && around.parent.is_some()
        };
        let first = if is_in_inline_module { &words.own } else { first };
        match self.finder(code).starting_with(first) {
            Some(module) => self.descend(code, vec![NameTarget::Module(module)], rest),
            None => self.path(file, &import.names),
        }
    }

    /// Follows names down from modules. A file that is asked for a name which it does not show may make it as it runs.
    fn descend(&mut self, code: &'a CodeFile, mut targets: Vec<NameTarget>, names: &[String]) -> Vec<NameTarget> {
        for (position, name) in names.iter().enumerate() {
            let mut next = Vec::new();
            for target in targets {
                let NameTarget::Module(module) = &target else {
                    next.push(target);
                    continue;
                };
                let mut found = self.name_in_module(code, module, name);
                if found.is_empty() || position + 1 < names.len() {
                    found.extend(self.finder(code).child(module, name).map(NameTarget::Module));
                }
                if found.is_empty() {
                    found = self.whole_module(code, module);
                }
                next.extend(found);
            }
            targets = next.into_iter().unique().collect();
        }
        targets
    }

    /// What a module stands for where it is used as a value.
    pub fn whole_module(&mut self, code: &'a CodeFile, module: &str) -> Vec<NameTarget> {
        if let Some(default) = &code.patterns().default_export {
            let found = self.name_in_module(code, module, default);
            if !found.is_empty() {
                return found;
            }
        }
        let files = self.finder(code).files(module);
        files.into_iter().map(|file| NameTarget::Symbol(SymbolId::loose_code(file))).collect()
    }

    fn name_in_module(&mut self, code: &'a CodeFile, module: &str, name: &str) -> Vec<NameTarget> {
        if code.patterns().sees == VisibleFiles::Folder {
            return self.name_in_folder(code, module, name);
        }
        let mut targets = Vec::new();
        for file in self.finder(code).files(module) {
            let found = self.name_in_file(file, name);
            if !found.is_empty() {
                targets.push(NameTarget::Passage(file));
                targets.extend(found);
            }
        }
        targets
    }

    fn name_in_folder(&self, code: &CodeFile, folder: &str, name: &str) -> Vec<NameTarget> {
        let sees_tests = code.is_test_file && code.path.folder() == folder;
        let mut targets = Vec::new();
        for &file in self.index.names_in(folder, code.language).declared.get(name).into_iter().flatten() {
            if let Some(other) = self.index.tree.code(file).filter(|other| sees_tests || !other.is_test_file) {
                targets.extend(own_definitions(file, other, name));
            }
        }
        targets
    }

    fn name_in_file(&mut self, file: FileId, name: &str) -> Vec<NameTarget> {
        let key = (file, name.to_owned());
        if let Some(known) = self.known.names.get(&key) {
            return known.clone();
        }
        let Some(code) = self.index.tree.code(file) else { return Vec::new() };
        if self.known.depth >= MAX_IMPORT_DEPTH {
            return Vec::new();
        }
        // Imports that go round in a circle find this empty answer.
        self.known.names.insert(key.clone(), Vec::new());
        self.known.depth += 1;
        let targets: Vec<_> = self.look_up(file, code, name).into_iter().unique().collect();
        self.known.depth -= 1;
        self.known.names.insert(key, targets.clone());
        targets
    }

    fn look_up(&mut self, file: FileId, code: &'a CodeFile, name: &str) -> Vec<NameTarget> {
        let imports = &code.imports().imports;
        let mut targets = Vec::new();
        let mut is_imported = false;
        for import in imports {
            if matches!(&import.binding, ImportBinding::Name(local) if local == name) {
                is_imported = true;
                targets.extend(self.import(file, import));
            }
        }
        if is_imported {
            // The import may be a mere example, in the comment on the name's own definition.
            let is_definition = |symbol: &&CodeSymbol| matches!(symbol.kind, SymbolKind::Function | SymbolKind::Type);
            let own = outermost_symbols(code, name).filter(is_definition);
            targets.extend(own.map(|symbol| NameTarget::Symbol(SymbolId::of(file, symbol))));
            return targets;
        }
        targets = own_definitions(file, code, name);
        if targets.is_empty() && code.patterns().sees == VisibleFiles::Folder {
            targets = self.name_in_folder(code, code.path.folder(), name);
        }
        if targets.is_empty() { self.name_in_wildcards(file, code, name) } else { targets }
    }

    /// Of several ways to a name, the shortest. The others lead through files that only import it for themselves.
    fn name_in_wildcards(&mut self, file: FileId, code: &'a CodeFile, name: &str) -> Vec<NameTarget> {
        let mut ways = Vec::new();
        for import in code.imports().imports.iter().filter(|import| import.binding == ImportBinding::Everything) {
            for target in self.import(file, import) {
                if let NameTarget::Module(module) = target {
                    ways.push(self.name_in_module(code, &module, name));
                }
            }
        }
        ways.into_iter().filter(|way| !way.is_empty()).min_by_key(Vec::len).unwrap_or_default()
    }

    /// A name from the nearest file of fixtures that has it.
    fn fixture(&mut self, code: &CodeFile, name: &str) -> Vec<NameTarget> {
        let Some(file_name) = &code.patterns().fixture_file else { return Vec::new() };
        for folder in folders_around(&code.path) {
            let Some(file) = self.index.tree.find(&joined(folder, file_name)) else { continue };
            let targets = self.name_in_file(file, name);
            if targets.iter().any(|target| matches!(target, NameTarget::Symbol(_))) {
                return targets;
            }
        }
        Vec::new()
    }
}

/// The definitions of a name at the top of a file.
fn own_definitions(file: FileId, code: &CodeFile, name: &str) -> Vec<NameTarget> {
    outermost_symbols(code, name).map(|symbol| NameTarget::Symbol(SymbolId::of(file, symbol))).collect()
}

fn outermost_symbols<'a>(code: &'a CodeFile, name: &str) -> impl Iterator<Item = &'a CodeSymbol> + use<'a> {
    code.symbols_named(name).into_iter().filter(|symbol| symbol.owner.is_none())
}
