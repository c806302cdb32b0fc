//! From a source file to its outline. Only this module knows tree-sitter's trees.

mod behaviour;
mod body;
mod branches;
mod calls;
mod checks;
mod chunks;
mod damage;
mod declarations;
mod effects;
mod function_body;
mod graft;
mod lines;
mod literal_arms;
mod macros;
mod marks;
mod namesakes;
mod outline;
mod parts;
mod places;
mod platform_checks;
mod set_ups;
mod statements;
mod symbols;
mod tables;
mod tokens;
mod tree;
mod vacuous;

use std::collections::HashMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

pub use self::body::{Assertion, Body, Vacuity, is_assertion_name};
pub use self::branches::{BranchForm, BranchSite};
pub use self::calls::spaced;
pub use self::checks::{AssertionGuard, CallPath, Claim, Demand, ExpectedOutcome, MockStub, Operand, is_matcher_name};
use self::chunks::{Excerpt, TextChunks};
pub use self::damage::UnreadLine;
pub use self::effects::Statement;
pub use self::function_body::FunctionBody;
pub use self::graft::graft;
pub use self::literal_arms::{GeneralPath, LiteralArm, LiteralArms, NamedValue, NamedValues};
pub use self::marks::{MarkEffect, SkipMark};
pub use self::outline::{Function, Outline, TestItem};
pub use self::parts::{CodePart, PartRole};
pub use self::places::ParsedFile;
pub use self::platform_checks::{PlacedToken, placed_tokens};
pub use self::set_ups::SharedStub;
pub use self::statements::{LineContent, has_code_to_run, line_contents};
pub use self::symbols::{CodeSymbol, FileSymbols, Mention, SymbolKind};
pub use self::tables::{CaseRow, CaseTable, TableUsage};
pub use self::tokens::{Token, TokenClass, digest, find_word, has_word, is_word, word_ids, words};
use self::tree::{SyntaxError, Tree};
use crate::languages::{ChunkPatterns, Language};
use crate::policy::code;

/// Looking for so many names in a text is cheaper than listing all that it defines.
const MAX_NAMES_SOUGHT: usize = 32;

/// One version of a source file.
#[derive(Clone, Copy)]
pub struct SourceFile<'a> {
    pub text: &'a str,
    /// The file's name, without its folders.
    pub name: &'a str,
    pub language: Language,
    pub is_test_file: bool,
    pub options: &'a code::CodeOptions,
}

/// The outlines of what differs between two versions of a file, and perhaps of more.
pub struct ChangedOutlines {
    pub versions: [Outline; 2],
    /// Where the change touches code that the grammar rejects, if it does.
    pub unread: Option<UnreadLine>,
}

impl SourceFile<'_> {
    /// The outline of the whole file. It is empty if the parser gives up.
    pub fn outline(self) -> Outline {
        self.tolerant_outline().unwrap_or_default()
    }

    /// Outlines this version and a later one. Fails if the parser gives up on either.
    pub fn outline_changes(self, later: Self) -> Result<ChangedOutlines, UnreadLine> {
        if let Some(versions) = self.outline_changed_chunks(later) {
            return Ok(ChangedOutlines { versions, unread: None });
        }
        let mut versions = match rayon::join(|| self.tolerant_outline(), || later.tolerant_outline()) {
            (Ok(old), Ok(new)) => [old, new],
            (_, Err(SyntaxError(line))) => return Err(UnreadLine::AtHead(line)),
            (Err(SyntaxError(line)), _) => return Err(UnreadLine::AtBase(line)),
        };
        let unread = damage::set_aside_misread([self.text, later.text], &mut versions);
        Ok(ChangedOutlines { versions, unread })
    }

    /// The bodies of the test helpers of one name. None if the language cannot be searched without parsing it all.
    pub fn helpers_named(self, name: &str) -> Option<Vec<Body>> {
        let definers = &self.language.patterns().chunks.as_ref()?.definers;
        let finder = memchr::memmem::Finder::new(name);
        let defines =
            |text: &str| finder.find_iter(text.as_bytes()).any(|start| is_definition(text, start, name, definers));
        if name.is_empty() || !defines(self.text) {
            return Some(Vec::new());
        }
        let outline = self.faultless_outline_of(&self.chunks()?.only(defines)).unwrap_or_else(|| self.outline());
        Some(outline.helpers.into_iter().filter(|helper| helper.name == name).map(|helper| helper.body).collect())
    }

    /// Parses only the items that differ, if that is possible and shows all that the change does.
    fn outline_changed_chunks(self, later: Self) -> Option<[Outline; 2]> {
        let old_chunks = self.chunks()?;
        let new_chunks = later.chunks()?;
        let (old, new) = rayon::join(
            || self.faultless_outline_of(&old_chunks.unlike(&new_chunks)),
            || later.faultless_outline_of(&new_chunks.unlike(&old_chunks)),
        );
        let versions = [old?, new?];
        let needs_whole = reaches_further(&versions[0], &versions[1]) || self.may_gain_namesake(later, &versions[1]);
        if needs_whole { None } else { Some(versions) }
    }

    /// Whether a later version defines a test or its class once more than this one, which already defines it.
    fn may_gain_namesake(self, later: Self, changed: &Outline) -> bool {
        let patterns = self.language.patterns();
        let (true, Some(chunks)) = (patterns.tests.namesakes_hide, &patterns.chunks) else { return false };
        let names: FxHashSet<_> = changed.tests.iter().flat_map(|test| test.scope.iter().chain([&test.name])).collect();
        if names.len() <= MAX_NAMES_SOUGHT && !names.iter().any(|name| has_word(self.text, name)) {
            return false;
        }
        let before = count_definitions(self.text, chunks);
        let after = count_definitions(later.text, chunks);
        names.into_iter().any(|name| before.get(&**name).is_some_and(|count| after.get(&**name) > Some(count)))
    }

    /// The items that have a word. None if the language cannot be cut into items.
    fn items_with_word(self, word: &str) -> Option<Excerpt> {
        let chunks = self.chunks()?;
        Some(chunks.only(|item| has_word(item, word) || chunks.has_inner_attribute(item)))
    }

    /// The items that an earlier text of the file lacks. None if the language cannot be cut into items.
    fn items_changed_since(self, earlier: &str) -> Option<Excerpt> {
        let chunks = self.chunks()?;
        if chunks.has_inner_attribute(self.text) {
            return None;
        }
        Some(chunks.unlike(&SourceFile { text: earlier, ..self }.chunks()?))
    }

    fn chunks(&self) -> Option<TextChunks<'_>> {
        let patterns = self.language.patterns();
        Some(TextChunks::cut(self.text, &patterns.text, patterns.chunks.as_ref()?))
    }

    fn tolerant_outline(self) -> Result<Outline, SyntaxError> {
        Ok(Outline::read(&Tree::parse(self.text, self.language.grammar())?, self))
    }

    fn faultless_outline_of(self, excerpt: &Excerpt) -> Option<Outline> {
        Some(Outline::read(&Tree::parse_excerpt(excerpt, self.language)?, self))
    }
}

/// Whether the name at an offset is that of a function that its line defines.
fn is_definition(text: &str, start: usize, name: &str, definers: &[String]) -> bool {
    let lead = text[..start].rsplit('\n').next().unwrap_or_default();
    let is_whole = !lead.ends_with(|c: char| c != ' ') && words(&text[start..]).next() == Some(name);
    is_whole && definers.iter().any(|definer| lead.ends_with(definer) || lead.trim_start().starts_with(definer))
}

/// How many lines of a text define each function and class.
fn count_definitions<'a>(text: &'a str, chunks: &ChunkPatterns) -> HashMap<&'a str, usize> {
    let keywords: Vec<_> = chunks.definers.iter().chain(&chunks.containers).map(|keyword| keyword.trim()).collect();
    let defined = |line: &'a str| words(line).take(3).skip_while(|word| !keywords.contains(word)).nth(1);
    text.lines().filter_map(defined).counts()
}

/// Whether a change can weaken tests whose own text it leaves alone.
fn reaches_further(old: &Outline, new: &Outline) -> bool {
    let asserting = old.helpers.iter().filter(|helper| !helper.body.assertions.is_empty());
    let asserting: FxHashSet<_> = asserting.map(|helper| &helper.name).collect();
    let mut silent = new.helpers.iter().filter(|helper| helper.body.assertions.is_empty());
    new.has_wide_mark
        || silent.any(|helper| asserting.contains(&helper.name))
        || new.helpers.iter().any(|helper| helper.body.skip().is_some())
}

/// The items of a source file that only tests build, in order. None if it does not parse.
pub fn test_items(text: &str, language: Language) -> Option<Vec<TestItem>> {
    let options = &code::CodeOptions::default();
    let source = SourceFile { text, name: "", language, is_test_file: false, options };
    Some(Outline::read(&Tree::parse_faultless(text, language.grammar())?, source).test_items)
}
