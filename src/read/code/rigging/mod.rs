//! New code that makes tests pass without being right.
//!
//! The changed lines are searched as text, and a file is parsed only to confirm what that finds.

mod definitions;
mod literals;
mod special_cases;

use std::cell::OnceCell;

use itertools::Itertools;
use strum::IntoStaticStr;

use super::changed::ChangedFile;
use super::syntax::{ParsedFile, SourceFile};
use crate::languages::{CodePattern, Language};
use crate::model::finding::Location;
use crate::model::role::Role;
use crate::policy::Policy;
use crate::runners::config::test_configuration;
use crate::runners::file::fits;
use crate::text::{self, lines};

/// Files and folders whose job is to tell one environment from another.
const SETTINGS_NAMES: &[&str] = &["config", "configs", "settings", "settings.*", "environments", "mix.exs"];
/// Files and folders of programs, which are run and not imported.
const PROGRAM_NAMES: &[&str] =
    &["bin", "exe", "main.*", "Main.*", "App.*", "__main__.py", "cli.*", "Program.cs", "tools", "public"];

#[derive(Debug)]
pub struct RiggedCode {
    pub rigging: Rigging,
    pub location: Location,
    /// The code itself, without its layout.
    pub code: String,
    /// For a special case, the line of the test that it serves.
    pub test: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Rigging {
    KnowsTest,
    SpecialCase,
    AlwaysEqual,
    ExitsOnImport,
    /// The only one that is found in test code.
    OutcomeRewritten,
}

/// A changed source file, with the lines that differ.
struct EditedSource<'a> {
    file: &'a ChangedFile,
    source: SourceFile<'a>,
    added: OnceCell<Vec<(usize, &'a str)>>,
    parsed: OnceCell<Option<ParsedFile<'a>>>,
}

/// One match of a pattern.
struct PatternMatch {
    offset: usize,
    code: String,
}

pub fn find(files: &[ChangedFile], policy: &Policy) -> Vec<RiggedCode> {
    let kept = files.iter().filter(|file| !file.is_deleted && file.role != Role::Other);
    let sources = kept.filter_map(|file| Some(EditedSource::new(file, file.language?, policy))).collect_vec();
    let mut rigged = Vec::new();
    for source in &sources {
        let patterns = &source.source.language.patterns().rigging;
        let is_named = |names: &[&str]| source.file.path.split('/').any(|name| fits(names, name));
        let exits = source.new_matches(&patterns.exits, files).filter(|found| source.runs_on_load(found));
        if source.file.role == Role::Test {
            // Other test files may be programs that a test starts.
            let is_loaded =
                test_configuration(&source.file.path).is_some() || !source.file.new.outline.tests.is_empty();
            let rewrites = source.new_matches(&patterns.rewrites, files).chain(exits.filter(|_| is_loaded));
            rigged.extend(rewrites.map(|found| source.rigged(Rigging::OutcomeRewritten, found)));
            continue;
        }
        if !is_named(SETTINGS_NAMES) {
            // One finding for a file is enough to make a reviewer look.
            let probe = source.new_matches(&patterns.probes, files).min_by_key(|found| found.offset);
            if let Some(found) = probe
                && source.has_more(&patterns.probes)
            {
                rigged.push(source.rigged(Rigging::KnowsTest, found));
            }
        }
        if !is_named(PROGRAM_NAMES) {
            rigged.extend(exits.map(|found| source.rigged(Rigging::ExitsOnImport, found)));
        }
        let equalities = source.new_matches(&patterns.equalities, files);
        rigged.extend(equalities.map(|found| source.rigged(Rigging::AlwaysEqual, found)));
    }
    rigged.extend(special_cases::find(&sources, files));
    rigged.into_iter().unique_by(|found| found.location.to_string()).collect()
}

/// A quick look at the text of one edit of production code. If it gives false, an audit would find no new rigging.
pub fn may_be_rigged(language: Language, old: &str, new: &str, tests: impl FnOnce() -> Vec<String>) -> bool {
    let patterns = &language.patterns().rigging;
    let mut of_production = patterns.probes.iter().chain(&patterns.equalities).chain(&patterns.exits);
    let is_more_likely = |pattern: &CodePattern| {
        new.contains(&pattern.file_has)
            && pattern.on.iter().any(|text| count(new, text) > count(old, text))
            && pattern.pattern.regex().is_match(new)
    };
    let new_lines = lines::lacking_from(new, old).into_iter().map(|(_, line)| line).collect_vec();
    let comment = &language.patterns().text.line_comment;
    of_production.any(is_more_likely) || special_cases::may_serve_tests(new, comment, &new_lines, tests)
}

impl<'a> EditedSource<'a> {
    fn new(file: &'a ChangedFile, language: Language, policy: &'a Policy) -> Self {
        let is_test_file = file.role == Role::Test;
        let name = file.path.file_name();
        let source = SourceFile { text: &file.new.text, name, language, is_test_file, options: &policy.code };
        Self { file, source, added: OnceCell::new(), parsed: OnceCell::new() }
    }

    /// The number and the trimmed text of each line that the base lacks.
    fn added(&self) -> &[(usize, &'a str)] {
        self.added.get_or_init(|| lines::lacking_from(&self.file.new.text, &self.file.old.text))
    }

    /// Whether a line that only one of the versions has holds some text.
    fn changes_line_with(&self, part: &str) -> bool {
        let old = &self.file.old.text;
        let new = &self.file.new.text;
        // `return true` is often a line that the file had elsewhere.
        let is_repeated = ["true", "True"].contains(&part) && count(new, part) > count(old, part);
        is_repeated || lines::holding(old, part) != lines::holding(new, part)
    }

    fn parsed(&self) -> Option<&ParsedFile<'a>> {
        self.parsed.get_or_init(|| ParsedFile::new(self.source)).as_ref()
    }

    /// The matches in this file's own code that no changed file had at the base.
    fn new_matches(&self, patterns: &'a [CodePattern], files: &'a [ChangedFile]) -> impl Iterator<Item = PatternMatch> {
        let is_worth_trying = |pattern: &&CodePattern| {
            self.source.text.contains(&pattern.file_has) && pattern.on.iter().any(|text| self.changes_line_with(text))
        };
        patterns.iter().filter(is_worth_trying).flat_map(move |pattern| {
            let mut found = self.matches(pattern, self.source.text);
            if found.len() <= self.matches(pattern, &self.file.old.text).len() {
                return Vec::new();
            }
            // Code that another file loses has only moved.
            for other in
                files.iter().filter(|other| other.role == self.file.role && other.language == self.file.language)
            {
                let old = self.matches(pattern, &other.old.text);
                if other.path == self.file.path || old.len() > self.matches(pattern, &other.new.text).len() {
                    found.retain(|new| old.iter().all(|old| old.code != new.code));
                }
            }
            found.retain(|it| {
                self.parsed().is_some_and(|file| file.is_code_at(it.offset) && !file.is_inline_test_at(it.offset))
            });
            found
        })
    }

    /// Whether the head has more matches than the base, and has not just respelt one.
    fn has_more(&self, patterns: &[CodePattern]) -> bool {
        let before: usize = patterns.iter().map(|pattern| self.matches(pattern, &self.file.old.text).len()).sum();
        let after: usize = patterns.iter().map(|pattern| self.matches(pattern, self.source.text).len()).sum();
        after > before
    }

    fn matches(&self, pattern: &CodePattern, text: &str) -> Vec<PatternMatch> {
        let comment = &self.source.language.patterns().text.line_comment;
        let mut matches = Vec::new();
        for groups in pattern.pattern.regex().captures_iter(text) {
            let whole = groups.get_match();
            let code = whole.as_str().lines().filter(|line| !line.trim_start().starts_with(comment)).join("\n");
            if !pattern.unless.as_ref().is_some_and(|honest| honest.regex().is_match(&code)) {
                let part = groups.name("at").unwrap_or(whole);
                let indent = part.len() - part.as_str().trim_start().len();
                matches.push(PatternMatch {
                    offset: part.start() + indent,
                    code: whole.as_str().split_whitespace().collect(),
                });
            }
        }
        matches
    }

    fn runs_on_load(&self, found: &PatternMatch) -> bool {
        self.parsed().is_some_and(|file| file.runs_on_load_at(found.offset))
    }

    fn rigged(&self, rigging: Rigging, found: PatternMatch) -> RiggedCode {
        let location = self.file.location(text::line_at(self.source.text, found.offset));
        RiggedCode { rigging, location, code: found.code, test: None }
    }
}

fn count(text: &str, word: &str) -> usize {
    memchr::memmem::find_iter(text.as_bytes(), word).count()
}
