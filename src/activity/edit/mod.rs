//! What a write did to a file's text: added tests, declared a stub, or changed behaviour.
//!
//! A transcript holds fragments that no grammar would parse, so this reads lines, not syntax trees.

mod cases;
mod exports;
mod inline;
mod new_functions;
mod owners;
mod stub;
mod test_edit;
mod test_tokens;
mod words;

use rustc_hash::FxHashMap;

pub use self::cases::count_cases;
use self::inline::InlineTests;
pub use self::new_functions::{NewFunctions, copies_code};
use self::stub::StubReader;
use self::test_edit::TestEditReader;
pub use self::words::may_define;
use crate::languages::{self, LanguagePatterns};
use crate::model::event::{EditKind, Write, WriteEffect};
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::text::names::NamePatterns;

/// The texts of a [`super::Step::Write`].
#[derive(Clone, Copy, Debug, Default)]
pub struct WriteTexts<'a> {
    pub old: Option<&'a str>,
    pub new: Option<&'a str>,
    pub original: Option<&'a str>,
}

/// Remembers a little of each file written, for later writes whose transcript lacks the original.
pub struct EditReader<'a> {
    /// The policy's names of assertions, which hold in every language.
    assertion_names: &'a NamePatterns,
    cases: FxHashMap<RepoPath, i32>,
    inline: InlineTests,
    pub(super) new_functions: NewFunctions,
}

impl<'a> EditReader<'a> {
    pub fn new(assertion_names: &'a NamePatterns) -> Self {
        let cases = FxHashMap::default();
        Self { assertion_names, cases, inline: InlineTests::default(), new_functions: NewFunctions::default() }
    }

    /// One write, or two for a file whose code and inline tests both change.
    pub fn read(&mut self, path: RepoPath, role: Role, texts: WriteTexts) -> Vec<Write> {
        let (Some(new), Role::Test | Role::Production) = (texts.new, role) else {
            return vec![Write { path: Some(path), role, ..Write::default() }];
        };
        let old = texts.old.or(texts.original);
        let is_whole = texts.old.is_none();
        let language = languages::patterns_of(&path);
        if role == Role::Test {
            let around = if is_whole { None } else { texts.original };
            return vec![self.test_write(path, TestTexts { old, new, is_whole, around })];
        }
        let partial = texts.old.is_some_and(|old| !old.is_empty());
        if language.lines.inline_openers.is_empty() {
            return vec![Write { partial, ..self.code_write(path, old, new) }];
        }

        let (before, after) = self.inline.split(&path, texts, language);
        let code = Write { partial, ..self.code_write(path.clone(), old.map(|_| &*before.code), &after.code) };
        if before.tests == after.tests {
            return vec![code];
        }
        let test_texts = TestTexts { old: old.map(|_| &*before.tests), new: &after.tests, is_whole, around: None };
        let tests = self.test_write(path, test_texts);
        if code.effect == WriteEffect::Cosmetic { vec![tests] } else { vec![code, tests] }
    }

    /// `old` is None for a whole file whose earlier text is not known.
    fn code_write(&mut self, path: RepoPath, old: Option<&str>, new: &str) -> Write {
        let language = languages::patterns_of(&path);
        let effect = effect(language, old.unwrap_or_default(), new);
        let kind = match (effect, old) {
            (WriteEffect::Edit, Some(old)) => self.new_functions.read(&path, old, new, language),
            _ => EditKind::Plain,
        };
        Write { path: Some(path), role: Role::Production, effect, kind, ..Write::default() }
    }

    fn test_write(&mut self, path: RepoPath, texts: TestTexts) -> Write {
        let language = languages::patterns_of(&path);
        let known = self.cases.entry(path.clone()).or_default();
        let after = count_cases(texts.new, language);
        let tests_added = after - texts.old.map_or(*known, |old| count_cases(old, language));
        *known = if texts.is_whole { after } else { known.saturating_add(tests_added).max(0) };

        let edit = TestEditReader { language, assertion_names: self.assertion_names }.read(texts);
        Write {
            path: Some(path),
            role: Role::Test,
            tests_added,
            changed_tests: edit.tests.map(|names| names.as_slice().into()),
            kind: edit.kind,
            ..Write::default()
        }
    }
}

/// The test code before and after a write.
#[derive(Clone, Copy)]
struct TestTexts<'a> {
    /// None for a whole file whose earlier text is not known.
    old: Option<&'a str>,
    new: &'a str,
    is_whole: bool,
    /// The whole file beforehand, if `old` is only a fragment of it.
    around: Option<&'a str>,
}

fn effect(language: &LanguagePatterns, old: &str, new: &str) -> WriteEffect {
    let old: Vec<_> = code_lines(old, language).collect();
    let new: Vec<_> = code_lines(new, language).collect();
    let is_same = if language.text.is_indented {
        old == new
    } else {
        without_layout(&old, language).eq(without_layout(&new, language))
    };
    if is_same {
        return WriteEffect::Cosmetic;
    }
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let removed = &old[start..old.len() - end];
    let added = &new[start..new.len() - end];
    let is_stub = StubReader(&language.lines).only_declares(removed, added, &language.text.line_comment);
    if is_stub { WriteEffect::Stub } else { WriteEffect::Edit }
}

/// The lines that are neither blank nor comments.
fn code_lines<'a>(text: &'a str, language: &'a LanguagePatterns) -> impl Iterator<Item = &'a str> {
    let mut comments = CommentReader { language, closer: None, may_document: true };
    text.trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim_ascii_end)
        .filter(move |line| comments.is_code(line.trim_ascii_start()))
}

/// Follows the comments of a text from line to line.
struct CommentReader<'a> {
    language: &'a LanguagePatterns,
    /// What ends the comment that is open.
    closer: Option<&'a str>,
    /// Whether the next line is at the top of a file or a block. Anywhere else, three quotes start a string.
    may_document: bool,
}

impl<'a> CommentReader<'a> {
    fn is_code(&mut self, line: &'a str) -> bool {
        let comment = match self.closer {
            Some(closer) => Some((line, closer)),
            None => self.opened_comment(line),
        };
        self.may_document = line.ends_with(':');
        let Some((rest, closer)) = comment else { return !line.is_empty() && !self.is_comment_line(line) };
        let after = rest.split_once(closer).map(|(_, after)| after);
        self.closer = if after.is_some() { None } else { Some(closer) };
        after.is_some_and(|code| !code.is_empty())
    }

    /// If a line opens a comment that may span lines, the rest of the line and what ends the comment.
    fn opened_comment(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        const QUOTES: &str = "\"\"\"";
        let text = &self.language.text;
        if text.has_docstrings && self.may_document {
            return Some((line.strip_prefix(QUOTES)?, QUOTES));
        }
        let comment = text.block_comment.as_ref()?;
        Some((line.strip_prefix(&comment.open)?, &comment.close))
    }

    fn is_comment_line(&self, line: &str) -> bool {
        let LanguagePatterns { text, lines, .. } = self.language;
        // An edit may start inside a block comment.
        let continues_block = text.block_comment.is_some() && (matches!(line, "*" | "*/") || line.starts_with("* "));
        continues_block
            || line.starts_with(&text.line_comment)
            || lines.comments.iter().any(|start| line.starts_with(start) || line == start.trim_ascii_end())
    }
}

/// What is left of code without its layout, or the words that export it to a test.
fn without_layout<'a>(lines: &'a [&str], language: &'a LanguagePatterns) -> impl Iterator<Item = u8> + 'a {
    let words = lines.iter().flat_map(|line| line.split_ascii_whitespace());
    words.filter(|word| !language.lines.exports.iter().any(|export| export == word)).flat_map(str::bytes)
}
