//! Counts the test cases in a piece of a test file, by the same names that mark a test in a commit.

use super::code_lines::code_lines;
use super::words::{first_word, is_name_character, without_modifiers};
use crate::languages::LanguagePatterns;
use crate::text::begins_with;

/// What the attributes or the comment above a function say of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Marking {
    Unmarked,
    /// The function is a case, and has been counted.
    Counted,
    NoCase,
}

/// What a line of a test file is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CaseLine<'a> {
    Attribute {
        marks_case: bool,
    },
    /// The first line of a function that an attribute has marked as a case.
    MarkedFunction,
    /// The first line of a function that is a case by its name.
    NamedFunction(&'a str),
    /// A call, a macro or a title that declares a case.
    Declaration,
    Other,
}

/// Reads the lines of code of one text, in order and without their indents.
pub struct CaseFinder<'a> {
    language: &'a LanguagePatterns,
    finds_by_name: bool,
    marking: Marking,
}

impl<'a> CaseFinder<'a> {
    pub fn new(text: &str, language: &'a LanguagePatterns) -> Self {
        let tests = &language.tests;
        let finds_by_name = text.contains(&tests.names_need) || !tests.names_followed_by.is_empty();
        Self { language, finds_by_name, marking: Marking::Unmarked }
    }

    pub fn read<'line>(&mut self, line: &'line str) -> CaseLine<'line> {
        let tests = &self.language.tests;
        if let Some(attribute) = attribute_name(line, self.language) {
            let marks_case = tests.attributes.is_match(attribute);
            if tests.not_tests.is_match(attribute) {
                self.marking = Marking::NoCase;
            } else if marks_case {
                self.marking = Marking::Counted;
            }
            return CaseLine::Attribute { marks_case };
        }
        match std::mem::replace(&mut self.marking, Marking::Unmarked) {
            Marking::Counted => return CaseLine::MarkedFunction,
            Marking::NoCase => return CaseLine::Other,
            Marking::Unmarked => {}
        }
        if self.finds_by_name
            && let Some(name) = named_case(line, self.language)
        {
            return CaseLine::NamedFunction(name);
        }
        if declares_case(line, self.language) { CaseLine::Declaration } else { CaseLine::Other }
    }
}

pub fn count_cases(text: &str, language: &LanguagePatterns) -> i32 {
    let mut finder = CaseFinder::new(text, language);
    let lines = code_lines(text, language).map(|line| finder.read(line.trim_ascii_start()));
    let cases = lines.filter(|line| {
        matches!(line, CaseLine::Attribute { marks_case: true } | CaseLine::NamedFunction(_) | CaseLine::Declaration)
    });
    cases.count().try_into().unwrap_or(i32::MAX)
}

/// The last part of the name of the attribute that starts a line.
fn attribute_name<'a>(line: &'a str, language: &LanguagePatterns) -> Option<&'a str> {
    let start = language.lines.attributes.iter().find(|start| begins_with(line, start))?;
    let rest = &line[start.len()..];
    let path = rest.split(|c: char| !is_name_character(c) && !matches!(c, '.' | ':')).next()?;
    path.rsplit(['.', ':']).next()
}

/// The name of the function that a line starts, if that makes it a test: `def test_rounds`, `func (s *Suite) TestRounds(`.
fn named_case<'a>(line: &'a str, language: &LanguagePatterns) -> Option<&'a str> {
    let tests = &language.tests;
    if tests.names.is_empty() {
        return None;
    }
    let line = without_modifiers(line, &language.lines);
    let keyword = first_word(line);
    let is_return_type = language.lines.has_bare_signatures && keyword == "void";
    if !is_return_type && !language.lines.functions.iter().any(|function| function == keyword) {
        return None;
    }
    let mut rest = line[keyword.len()..].trim_ascii_start();
    if let Some((_receiver, after)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        rest = after.trim_ascii_start();
    }
    let name = first_word(rest);
    if tests.is_test_name(name, &rest[name.len()..]) { Some(name) } else { None }
}

/// Whether a line starts a call or a macro that declares a test that runs.
fn declares_case(line: &str, language: &LanguagePatterns) -> bool {
    let tests = &language.tests;
    let line = line.strip_prefix("await ").unwrap_or(line);
    if language.lines.cases.iter().any(|start| begins_with(line, start)) || is_titled_block(line, language) {
        return true;
    }
    let name = first_word(line);
    let mut rest = &line[name.len()..];
    if tests.macros.is_match(name) {
        return rest.starts_with('(') && !tests.skips.is_match(name);
    }
    if !tests.calls.is_match(name) || tests.skips.is_match(name) {
        return false;
    }
    while let Some(after_dot) = rest.strip_prefix('.') {
        let modifier = first_word(after_dot);
        let lists = [&language.lines.case_modifiers, &tests.tables, &tests.focuses, &tests.conditional_skips];
        if !lists.iter().any(|list| list.is_match(modifier)) {
            return false;
        }
        rest = &after_dot[modifier.len()..];
    }
    rest.trim_ascii_start().starts_with(['(', '`', '"', '\'', '{']) || rest == " do"
}

/// Whether a line is a title and then a block: `"adds" {`, `it should "add" in {`.
fn is_titled_block(line: &str, language: &LanguagePatterns) -> bool {
    let tests = &language.tests;
    if !tests.has_titled_blocks && tests.infix_calls.is_empty() {
        return false;
    }
    let Some((_, after_title)) = line.strip_suffix('{').and_then(|heading| heading.rsplit_once('"')) else {
        return false;
    };
    match after_title.trim_ascii() {
        "" => tests.has_titled_blocks && line.starts_with('"'),
        word => tests.infix_calls.is_match(word) && !tests.skips.is_match(word),
    }
}
