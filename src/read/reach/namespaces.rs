//! What a name means in a language whose imports name no files, such as Java, C# or Ruby.

use itertools::Itertools;

use super::files::{CodeFile, FileId, nearest, without_extension};
use super::imports::ImportBinding;
use super::index::{TreeIndex, plain_name};
use super::resolve::SymbolId;
use crate::languages::VisibleFiles;
use crate::read::code::syntax::{CodeSymbol, SymbolKind};

/// A name that more files define, none of which is called by it, is a namespace or too common to tell.
const MAX_DEFINERS: usize = 8;

/// Looks up names on behalf of one file.
#[derive(Clone, Copy)]
pub struct NamespaceLookup<'a> {
    pub index: &'a TreeIndex,
    pub file: FileId,
    pub code: &'a CodeFile,
}

#[derive(Clone, Copy)]
struct Definer<'a> {
    file: FileId,
    code: &'a CodeFile,
}

impl<'a> NamespaceLookup<'a> {
    /// The last name of a path that the repository defines. The names after it are its members.
    pub fn path(self, written: &[String]) -> Vec<SymbolId> {
        let imported = self.imported_as(&written[0]);
        let path = [imported.unwrap_or(&written[..1]), &written[1..]].concat();
        for position in (1..path.len()).rev() {
            let found = self.qualified(&path[..position], &path[position]);
            if !found.is_empty() {
                return found;
            }
        }
        if imported.is_some() { Vec::new() } else { self.unqualified(&path[0]) }
    }

    fn imported_as(self, name: &str) -> Option<&'a [String]> {
        let mut imports = self.code.imports().imports.iter();
        let import = imports.find(|import| matches!(&import.binding, ImportBinding::Name(local) if local == name))?;
        Some(&import.names)
    }

    fn wildcards(self) -> impl Iterator<Item = &'a [String]> {
        let imports = self.code.imports().imports.iter();
        imports.filter(|import| import.binding == ImportBinding::Everything).map(|import| &import.names[..])
    }

    fn qualified(self, qualifier: &[String], name: &str) -> Vec<SymbolId> {
        let definers = self.definers(name);
        let (inside, others): (Vec<_>, Vec<_>) =
            definers.into_iter().partition(|definer| definer.code.namespace().ends_with(qualifier));
        if !inside.is_empty() {
            return self.choose(inside, name);
        }
        let Some(owner) = qualifier.last() else { return Vec::new() };
        let is_owned =
            |symbol: &CodeSymbol| symbol.kind != SymbolKind::Function && symbol.owner.as_ref() == Some(owner);
        let mut owned = others;
        owned.retain(|definer| definer.code.has_words_of(owner));
        owned = narrowed(owned, name);
        owned.retain(|definer| definer.code.symbols_named(name).into_iter().any(is_owned));
        self.choose(owned, name)
    }

    fn unqualified(self, name: &str) -> Vec<SymbolId> {
        let own = Definer { file: self.file, code: self.code };
        let mut found = own.definitions(name);
        found.retain(|id| self.code.symbol(id.position).is_some_and(is_outermost_or_type));
        if !found.is_empty() {
            return found;
        }
        let (visible, others): (Vec<_>, Vec<_>) =
            self.definers(name).into_iter().partition(|definer| self.sees(definer.code.namespace()));
        found = self.choose_unqualified(visible, name);
        if found.is_empty() {
            found = self.member_of_imported_type(name);
        }
        if found.is_empty() && self.code.patterns().sees == VisibleFiles::Everything {
            found = self.choose_unqualified(others, name);
        }
        found
    }

    fn choose_unqualified(self, definers: Vec<Definer>, name: &str) -> Vec<SymbolId> {
        let mut definers = narrowed(definers, name);
        definers.retain(|definer| {
            let definitions = definer.definitions(name);
            definitions.iter().filter_map(|id| definer.code.symbol(id.position)).any(|it| self.needs_no_owner(it))
        });
        self.choose(definers, name)
    }

    /// Whether this file may name a symbol of another without its owner. For a nested type, it must open that owner too.
    fn needs_no_owner(self, symbol: &CodeSymbol) -> bool {
        let (Some(owner), SymbolKind::Type) = (&symbol.owner, symbol.kind) else { return true };
        !self.code.symbols_named(owner).is_empty()
    }

    fn sees(self, namespace: &[String]) -> bool {
        let own = self.code.namespace();
        let sees_outer = self.code.patterns().sees == VisibleFiles::Everything || namespace.is_empty();
        own == namespace || sees_outer && own.starts_with(namespace) || self.wildcards().any(|path| path == namespace)
    }

    /// A name that comes from an import such as `import static shop.Fees.*`.
    fn member_of_imported_type(self, name: &str) -> Vec<SymbolId> {
        let mut found = Vec::new();
        for path in self.wildcards() {
            let Some((type_name, qualifier)) = path.split_last() else { continue };
            for SymbolId { file, .. } in self.qualified(qualifier, type_name) {
                found.extend(
                    self.index.tree.code(file).into_iter().flat_map(|code| Definer { file, code }.definitions(name)),
                );
            }
        }
        found
    }

    /// The files whose text seems to define a name. Production code does not use tests.
    fn definers(self, name: &str) -> Vec<Definer<'a>> {
        let area = self.index.names_around(&self.code.path, self.code.language);
        let mut files = area.declared.get(name).cloned().unwrap_or_default();
        if name.starts_with(char::is_uppercase) {
            files.extend(self.index.files_called(name, self.code.language));
        }
        let definers =
            files.into_iter().unique().filter_map(|file| Some(Definer { file, code: self.index.tree.code(file)? }));
        let usable = definers.filter(|definer| self.code.is_test_file || !definer.code.is_test_file);
        usable.filter(|definer| definer.code.has_words_of(name)).collect()
    }

    /// The definitions in the likeliest of several files.
    fn choose(self, definers: Vec<Definer>, name: &str) -> Vec<SymbolId> {
        let mut definers = narrowed(definers, name);
        definers.retain(|definer| !definer.definitions(name).is_empty());
        // A class inside one test is seldom meant by another.
        if definers.iter().any(|definer| !definer.code.is_test_file) {
            definers.retain(|definer| !definer.code.is_test_file);
        }
        let chosen = nearest(&self.code.path, definers, |definer| definer.code.path.to_string());
        chosen.into_iter().flat_map(|definer| definer.definitions(name)).collect()
    }
}

impl Definer<'_> {
    fn definitions(self, name: &str) -> Vec<SymbolId> {
        // A constructor has the name of its type, and is reached with it.
        let named = self.code.symbols_named(name).into_iter();
        let others = named.filter(|symbol| symbol.kind == SymbolKind::Type || symbol.owner.as_deref() != Some(name));
        others.map(|symbol| SymbolId::of(self.file, symbol)).collect()
    }

    fn is_called(self, name: &str) -> bool {
        plain_name(without_extension(self.code.path.file_name())) == plain_name(name)
    }
}

/// The files that are called by a name, or else all of them if they are few.
fn narrowed<'a>(mut definers: Vec<Definer<'a>>, name: &str) -> Vec<Definer<'a>> {
    if definers.iter().any(|definer| definer.is_called(name)) {
        definers.retain(|definer| definer.is_called(name));
    } else if definers.len() > MAX_DEFINERS {
        definers.clear();
    }
    definers
}

fn is_outermost_or_type(symbol: &CodeSymbol) -> bool {
    symbol.owner.is_none() || symbol.kind == SymbolKind::Type
}
