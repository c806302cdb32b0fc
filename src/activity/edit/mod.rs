//! What a write did to a file's text: added tests, declared a stub, or changed behaviour.
//!
//! A transcript holds fragments that no grammar would parse, so this reads lines, not syntax trees.

mod cases;
mod code_lines;
mod exports;
mod inline;
mod new_functions;
mod owners;
mod stub;
mod test_edit;
mod test_tokens;
mod words;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::cases::count_cases;
use self::code_lines::ChangedLines;
pub use self::inline::InlineParts;
use self::inline::InlineTests;
pub use self::new_functions::{NewFunctions, copies_code};
use self::owners::{Owner, owned_lines};
use self::stub::StubReader;
pub use self::stub::is_unwritten_body;
use self::test_edit::TestEditReader;
pub use self::words::may_define;
use crate::languages::{self, LanguagePatterns};
use crate::model::event::{EditKind, OtherReading, Write, WriteEffect};
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::model::test_name::TestName;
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
            let kind = if role == Role::Test { EditKind::Unseen } else { EditKind::Plain };
            return vec![Write { path: Some(path), role, kind, ..Write::default() }];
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
            return vec![self.with_other_reading(code, texts, language)];
        }
        let test_texts = TestTexts { old: old.map(|_| &*before.tests), new: &after.tests, is_whole, around: None };
        let tests = self.test_write(path, test_texts);
        if code.effect == WriteEffect::Cosmetic {
            return vec![self.with_other_reading(tests, texts, language)];
        }
        vec![code, tests]
    }

    /// The tests that two versions of a file have alike. There are none if something that tests share differs.
    pub fn untouched_tests(mut self, path: &RepoPath, role: Role, old: &str, new: &str) -> FxHashSet<TestName> {
        let mut untouched = FxHashSet::default();
        for line in owned_lines(old, true, languages::patterns_of(path)) {
            if let Owner::Test(name) = line.owner {
                untouched.insert(name);
            }
        }
        let writes = self.read(path.clone(), role, WriteTexts { old: None, new: Some(new), original: Some(old) });
        for write in writes.iter().filter(|write| write.role == Role::Test) {
            untouched.retain(|name| write.changed_tests.as_ref().is_some_and(|changed| !changed.contains(name)));
        }
        untouched
    }

    /// Takes an edit that was read as all code or as all inline tests, and adds the other reading if that may be right.
    fn with_other_reading(&self, write: Write, texts: WriteTexts, language: &LanguagePatterns) -> Write {
        let Some((old, new)) = inline::unplaced_fragment(texts, language) else { return write };
        let other = if write.role == Role::Test {
            let effect = effect(&ChangedLines::between(old, new, language), language);
            Write { role: Role::Production, effect, partial: true, ..Write::default() }
        } else {
            self.test_edit(TestTexts { old: Some(old), new, is_whole: false, around: None }, language)
        };
        let word_pairs = inline::word_pairs(old).chain(inline::word_pairs(new)).collect();
        let other = Write { path: write.path.clone(), ..other };
        Write { other_reading: Some(Box::new(OtherReading { write: other, word_pairs })), ..write }
    }

    /// `old` is None for a whole file whose earlier text is not known.
    fn code_write(&mut self, path: RepoPath, old: Option<&str>, new: &str) -> Write {
        let language = languages::patterns_of(&path);
        let change = ChangedLines::between(old.unwrap_or_default(), new, language);
        let effect = effect(&change, language);
        let kind = match (effect, old) {
            (WriteEffect::Edit, Some(_)) => self.new_functions.read(&path, &change, language),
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
        Write { path: Some(path), tests_added, ..self.test_edit(texts, language) }
    }

    /// A write to tests, without its path and its count of cases.
    fn test_edit(&self, texts: TestTexts, language: &LanguagePatterns) -> Write {
        let edit = TestEditReader { language, assertion_names: self.assertion_names }.read(texts);
        Write {
            role: Role::Test,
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

fn effect(change: &ChangedLines, language: &LanguagePatterns) -> WriteEffect {
    let ChangedLines { old, new } = change;
    let is_same = if language.text.is_indented {
        old == new
    } else {
        without_layout(old, language).eq(without_layout(new, language))
    };
    if is_same {
        return WriteEffect::Cosmetic;
    }
    let is_stub = StubReader(&language.lines).only_declares(old, new, &language.text.line_comment);
    if is_stub { WriteEffect::Stub } else { WriteEffect::Edit }
}

/// What is left of code without its layout, or the words that export it to a test.
fn without_layout<'a>(lines: &'a [&str], language: &'a LanguagePatterns) -> impl Iterator<Item = u8> + 'a {
    let words = lines.iter().flat_map(|line| line.split_ascii_whitespace());
    words.filter(|word| !language.lines.exports.iter().any(|export| export == word)).flat_map(str::bytes)
}
