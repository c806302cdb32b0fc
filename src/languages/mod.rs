//! What is known about each language: one data file each, read when first needed.
//!
//! The files name kinds of nodes, and one walk applies them. They are not tree-sitter queries,
//! because compiling even a small one takes milliseconds, of which an ordinary audit has few.

mod behaviour;
mod data_file;
mod file_names;
mod grammar;
mod matchers;
mod patterns;
mod pieces;
mod reach;
mod registry;
mod rigging;
mod subject;

use std::sync::{LazyLock, OnceLock};

pub use self::behaviour::BehaviourPatterns;
pub use self::file_names::{Collection, FileNames};
pub use self::grammar::{Field, Grammar, NodeKind};
pub use self::matchers::{MatcherWords, WordMeaning, WordMeanings};
pub use self::patterns::{
    ChunkPatterns, LanguagePatterns, LinePatterns, ModulePatterns, Quote, QuoteSpan, TestPatterns, TextPatterns,
};
pub use self::pieces::{PiecePatterns, StubStatements, TextRewrite};
pub use self::reach::{ImportEffect, ImportForm, LazyPattern, ReachPatterns, VisibleFiles};
use self::registry::{REGISTRY, Registration};
pub use self::rigging::{CodePattern, RiggingPatterns};
pub use self::subject::{Subject, without_test_affixes};

/// A language that is parsed, by its position in the registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Language(usize);

impl Language {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..REGISTRY.len()).map(Self)
    }

    /// The language of a file, going by its extension.
    pub fn of(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        Self::all().find(|language| language.files().extensions.iter().any(|own| own.eq_ignore_ascii_case(extension)))
    }

    fn named(name: &str) -> Option<Self> {
        Self::all().find(|language| language.name() == name)
    }

    /// The name of the language's data file, without `.toml`.
    pub fn name(self) -> &'static str {
        self.registration().name
    }

    /// One language for all those that call each other's functions.
    pub fn family(self) -> Self {
        let files = self.files();
        let relative = files.family.as_deref().or(files.extends.as_deref());
        relative.and_then(Self::named).map_or(self, Self::family)
    }

    pub fn has_inline_tests(self) -> bool {
        !self.files().inline_test_marks.is_empty()
    }

    /// Whether a source file's text may hold tests beside its code.
    pub fn may_have_inline_tests(self, text: &str) -> bool {
        self.inline_tests(text).is_some()
    }

    /// The text from where inline tests may start, if it may have any.
    pub fn inline_tests(self, text: &str) -> Option<&str> {
        let marks = self.files().inline_test_marks.iter();
        let start = marks.filter_map(|mark| memchr::memmem::find(text.as_bytes(), mark.as_bytes())).min()?;
        Some(&text[start..])
    }

    /// Whether the language's runners look for tests in a file of this name.
    pub fn collection(self, file_name: &str) -> Collection {
        match self.parent() {
            Some(parent) => parent.collection(file_name),
            None => self.files().collection(file_name),
        }
    }

    /// How the language's files are named. Every audit reads this much of every data file.
    pub fn files(self) -> &'static FileNames {
        static LOADED: LazyLock<Vec<FileNames>> =
            LazyLock::new(|| REGISTRY.iter().map(|language| language.data.file_names()).collect());
        &LOADED[self.0]
    }

    /// The rest of the data file. Reading it does not touch the grammar.
    pub fn patterns(self) -> &'static LanguagePatterns {
        static LOADED: [OnceLock<LanguagePatterns>; REGISTRY.len()] = [const { OnceLock::new() }; REGISTRY.len()];
        LOADED[self.0].get_or_init(|| self.registration().data.patterns())
    }

    pub fn grammar(self) -> &'static Grammar {
        static LOADED: [OnceLock<Grammar>; REGISTRY.len()] = [const { OnceLock::new() }; REGISTRY.len()];
        LOADED[self.0].get_or_init(|| Grammar::new((self.registration().parser)(), self.patterns()))
    }

    /// The node names, field names and repairs of the language's own data file that cannot be used.
    pub fn faults(self) -> Vec<String> {
        let own = self.registration().data.own_patterns();
        let mut faults = self.grammar().names_lacking_from(&own);
        faults.extend(own.text.repairs.iter().filter_map(|repair| repair.fault()));
        let relatives = [&self.files().extends, &self.files().family];
        faults.extend(relatives.into_iter().flatten().filter(|name| Self::named(name).is_none()).cloned());
        faults
    }

    fn parent(self) -> Option<Self> {
        Self::named(self.files().extends.as_deref()?)
    }

    fn registration(self) -> &'static Registration {
        &REGISTRY[self.0]
    }
}

/// The patterns for a file's text, also in a language that is not parsed.
pub fn patterns_of(path: &str) -> &'static LanguagePatterns {
    static UNPARSED: LazyLock<LanguagePatterns> = LazyLock::new(|| data_file::data_file!("unparsed").patterns());
    match Language::of(path) {
        Some(language) => language.patterns(),
        None => &UNPARSED,
    }
}
