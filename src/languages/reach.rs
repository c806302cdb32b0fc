//! The `[reach]` table of a data file: how the code of one file names the code of another.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::text::names::NamePatterns;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReachPatterns {
    /// Which other files' names a file may use without an import.
    pub sees: VisibleFiles,
    pub imports: Vec<ImportForm>,
    /// Captures the namespace that a file declares.
    pub namespace: Option<LazyPattern>,
    /// Each group captures a name that a file defines for others. Only files that match are parsed.
    pub declarations: Vec<LazyPattern>,
    /// Each group captures a type to which a file adds methods.
    pub extenders: Vec<LazyPattern>,
    /// The keywords of a block that has a type's name, and only adds to that type.
    pub extension_words: Vec<String>,
    /// Whether a method can be called without a receiver.
    pub has_implicit_receiver: bool,
    /// Whether `value.name()` may call a function that is defined outside the value's type.
    pub has_extension_functions: bool,
    /// Whether an import's path is written with dots, and starts with dots if it is relative.
    pub has_dotted_paths: bool,
    /// Whether a file may be imported by the end of its path, from a root that the project sets somewhere.
    pub has_search_path: bool,
    /// Matches, in a type's heading, just before the parents whose methods it may replace without saying so.
    pub parents_start: Option<LazyPattern>,
    /// Parents from the standard library that call no method of a type, beside `tests.implicit_methods`.
    pub plain_parents: NamePatterns,
    /// The words that start a path of modules in code.
    pub module_words: Option<ModuleWords>,
    /// The files that stand for their folder in an import, without their extension.
    pub entry_files: Vec<String>,
    /// Captures, in a manifest, the name by which other packages import this one.
    pub package_name: Option<LazyPattern>,
    /// The folders of a package in which the paths of imports start.
    pub source_roots: Vec<String>,
    /// Files that give paths other names. A `*` at either end stands for anything.
    pub alias_files: Vec<String>,
    /// Captures, in such a file, a name and the path that it stands for.
    pub alias: Option<LazyPattern>,
    /// First parts of a path that stand for a project's sources by custom.
    pub alias_roots: Vec<String>,
    /// A file whose names the tests in and below its folder use without an import.
    pub fixture_file: Option<String>,
    /// The name under which a module offers its one main value.
    pub default_export: Option<String>,
    /// Functions that a framework or another process calls by their name alone.
    pub entry_points: NamePatterns,
    /// Attributes that hand a function to nothing, beside `behaviour.inert_attributes`.
    pub plain_attributes: NamePatterns,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VisibleFiles {
    #[default]
    Nothing,
    /// The files of its folder. An import names a folder too.
    Folder,
    /// The files that declare its namespace, or one that it imports.
    Namespace,
    /// Any file, though those of its namespace come first.
    Everything,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModuleWords {
    pub own: String,
    pub parent: String,
    pub root: String,
}

/// One way to write an import or an export. docs/contributing/reach.md explains the pattern's groups.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportForm {
    pub pattern: LazyPattern,
    #[serde(default)]
    pub brings: ImportEffect,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImportEffect {
    /// The names in the pattern's groups.
    #[default]
    Names,
    /// The module, under the last part of its path.
    Module,
    /// Every name of the module.
    Everything,
    /// No name: the code around the import may run any of the module.
    Code,
}

/// A regular expression that is compiled when first used. `^` and `$` match at each line.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct LazyPattern {
    source: String,
    compiled: OnceLock<Regex>,
}

impl From<String> for LazyPattern {
    fn from(source: String) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

impl LazyPattern {
    #[allow(clippy::expect_used)]
    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            // The Unicode forms of these classes take milliseconds to compile.
            let source = self.source.replace(r"\w", r"[0-9A-Za-z_[^\x00-\x7F]]").replace(r"\b", r"(?-u:\b)");
            RegexBuilder::new(&source).multi_line(true).build().expect("a built-in pattern is valid")
        })
    }

    /// The text of every group of every match.
    pub fn captured<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let mut captured = Vec::new();
        for groups in self.regex().captures_iter(text) {
            captured.extend(groups.iter().skip(1).flatten().map(|group| group.as_str()));
        }
        captured
    }
}
