//! One version of a source file, by the lines and the functions that a report speaks of.

use std::cell::OnceCell;
use std::ops::{Range, RangeInclusive};

use itertools::Itertools;

use crate::languages::Language;
use crate::model::path::RepoPath;
use crate::policy::Policy;
use crate::read::code::syntax::{CodePart, PartRole, SourceFile};

pub struct MeasuredVersion<'a> {
    pub path: &'a RepoPath,
    pub text: &'a str,
    pub lines: Vec<&'a str>,
    policy: &'a Policy,
    line_breaks: Vec<usize>,
    parts: OnceCell<Vec<CodePart>>,
}

impl<'a> MeasuredVersion<'a> {
    pub fn new(path: &'a RepoPath, text: &'a str, policy: &'a Policy) -> Self {
        let line_breaks = text.match_indices('\n').map(|(offset, _)| offset).collect_vec();
        Self { path, text, lines: text.lines().collect(), policy, line_breaks, parts: OnceCell::new() }
    }

    /// The text of a line. They count from 1.
    pub fn line(&self, number: usize) -> Option<&'a str> {
        self.lines.get(number.checked_sub(1)?).copied()
    }

    /// The numbers of the lines on which some bytes lie.
    pub fn lines_of(&self, bytes: &Range<usize>) -> RangeInclusive<usize> {
        let line_at = |offset: usize| self.line_breaks.partition_point(|&line_break| line_break < offset) + 1;
        line_at(bytes.start)..=line_at(bytes.end)
    }

    /// The file's functions, without those inside other functions and without inline tests.
    pub fn functions(&self) -> impl Iterator<Item = &CodePart> {
        let parts = self.parts.get_or_init(|| self.parse().unwrap_or_default());
        parts.iter().filter(|part| part.role == PartRole::Function)
    }

    fn parse(&self) -> Option<Vec<CodePart>> {
        let language = Language::of(self.path)?;
        let name = self.path.file_name();
        SourceFile { text: self.text, name, language, is_test_file: false, options: &self.policy.code }.parts()
    }
}
