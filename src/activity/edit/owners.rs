//! The test that each line of a test file belongs to.

use super::cases::{CaseFinder, CaseLine};
use super::code_lines::code_lines;
use super::words::is_name_character;
use crate::activity::patch::HUNK_BREAK;
use crate::languages::LanguagePatterns;
use crate::model::test_name::TestName;

/// At most this many lines before an edit are searched for the start of its test.
const MOST_LINES_BACK: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Test(TestName),
    /// A test whose name a runner may print in another form, such as a title with parameters.
    UnnamedTest,
    /// The line is at the start of a fragment, so it may lie in any test or in none.
    Unknown,
    /// Imports, fixtures, helpers and the headings of groups.
    NoTest,
}

#[derive(Clone, Copy)]
pub struct OwnedLine<'a> {
    /// Without its indent.
    pub text: &'a str,
    pub owner: Owner,
    /// It gives the test its name.
    pub is_heading: bool,
}

/// The lines of code of a text. A whole file starts outside any test, and a fragment may start anywhere.
pub fn owned_lines<'a>(text: &'a str, is_whole: bool, language: &'a LanguagePatterns) -> Vec<OwnedLine<'a>> {
    let mut lines = Vec::new();
    let mut finder = CaseFinder::new(text, language);
    for hunk in text.split(HUNK_BREAK) {
        let mut walk =
            OwnerWalk { owner: if is_whole { Owner::NoTest } else { Owner::Unknown }, ..OwnerWalk::default() };
        for line in code_lines(hunk, language) {
            let text = line.trim_ascii_start();
            walk.step(&mut lines, text, line.len() - text.len(), finder.read(text));
        }
    }
    lines
}

struct OwnerWalk {
    owner: Owner,
    /// The indent of the current test's first line.
    test_indent: Option<usize>,
    /// The place and indent of the first attribute that still awaits its function.
    attributes: Option<(usize, usize)>,
}

impl Default for OwnerWalk {
    fn default() -> Self {
        Self { owner: Owner::Unknown, test_indent: None, attributes: None }
    }
}

impl OwnerWalk {
    fn step<'a>(&mut self, lines: &mut Vec<OwnedLine<'a>>, text: &'a str, indent: usize, kind: CaseLine) {
        let starts_statement = text.starts_with(is_name_character);
        let first_line = self.attributes.map_or(lines.len(), |(place, _)| place);
        let is_inside_test = self.test_indent.is_some_and(|outer| outer < indent);
        let test = match kind {
            // A runner names a subtest after the test around it.
            CaseLine::Declaration if is_inside_test => None,
            CaseLine::NamedFunction(name) => Some(Owner::Test(TestName::new(name))),
            CaseLine::MarkedFunction => Some(marked_test(text, &lines[first_line..])),
            CaseLine::Declaration => Some(titled_test(text)),
            CaseLine::Attribute { .. } => {
                self.attributes.get_or_insert((lines.len(), indent));
                self.owner = Owner::Unknown;
                None
            }
            CaseLine::Other => None,
        };
        let awaited_indent = self.attributes.map(|(_, indent)| indent);
        let ends_test =
            kind == CaseLine::Other && starts_statement && awaited_indent.or(self.test_indent) >= Some(indent);
        if test.is_some() || ends_test {
            self.owner = test.unwrap_or(Owner::NoTest);
            self.test_indent = test.map(|_| indent);
            self.attributes = None;
            lines[first_line..].iter_mut().for_each(|attribute| attribute.owner = self.owner);
        }
        lines.push(OwnedLine { text, owner: self.owner, is_heading: test.is_some() || kind == CaseLine::Declaration });
    }
}

/// An attribute with arguments may give its test another name.
fn marked_test(heading: &str, attributes: &[OwnedLine]) -> Owner {
    let before_parameters = heading.split_once('(').map_or("", |(before, _)| before.trim_ascii_end());
    let name = match before_parameters.strip_suffix('`') {
        Some(quoted) => quoted.rsplit('`').next(),
        None => before_parameters.rsplit(|character| !is_name_character(character)).next(),
    };
    match name {
        Some(name) if !name.is_empty() && !attributes.iter().any(|line| line.text.contains('(')) => {
            Owner::Test(TestName::new(name))
        }
        _ => Owner::UnnamedTest,
    }
}

/// Only a plain title, given first to a plain call, is printed as it is written.
fn titled_test(heading: &str) -> Owner {
    let Some(start) = heading.find(['"', '\'', '`']) else { return Owner::UnnamedTest };
    let (call, quoted) = heading.split_at(start);
    let Some((title, rest)) = quoted[1..].split_once(&quoted[..1]) else { return Owner::UnnamedTest };
    let is_plain_call = call.trim_end_matches(['(', ' ']).chars().all(is_name_character) && !call.is_empty();
    let is_plain_title = !title.contains(['%', '$', '{', '\\']) && !rest.trim_ascii_start().starts_with(['+', '.']);
    if is_plain_call && is_plain_title { Owner::Test(TestName::new(title)) } else { Owner::UnnamedTest }
}

/// The text of a file that comes before a fragment, from the start of the nearest test, and the rest of its last line.
pub fn context_of<'a>(file: &'a str, fragment: &str, language: &LanguagePatterns) -> Option<EditContext<'a>> {
    let offset = file.find(fragment)?;
    let rest = &file[offset + fragment.len()..];
    let after = if fragment.ends_with('\n') { "" } else { rest.lines().next().unwrap_or_default() };
    let mut start = offset;
    let mut has_found_test = false;
    for line in file[..offset].split_inclusive('\n').rev().take(MOST_LINES_BACK) {
        let kind = CaseFinder::new(line, language).read(line.trim_ascii());
        if has_found_test && !matches!(kind, CaseLine::Attribute { .. }) {
            break;
        }
        has_found_test |= kind != CaseLine::Other && line.ends_with('\n');
        start -= line.len();
    }
    Some(EditContext { before: &file[start..offset], after, starts_outside_tests: has_found_test || start == 0 })
}

pub struct EditContext<'a> {
    pub before: &'a str,
    pub after: &'a str,
    pub starts_outside_tests: bool,
}
