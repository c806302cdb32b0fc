//! Tests that read the source's text. They fail without the change, though they may never run it.
//!
//! Each experiment here takes the text from one version of the code, and the behaviour from the other or from none.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::changed_tests::{TestFlaw, TestTrial};
use super::experiment::{Bench, CodeVariant, Experiment};
use super::outcome::TestOutcome;
use super::{Lab, ProofVerdict, sides};
use crate::git::export::{Snapshot, SnapshotEntry};
use crate::languages::{Language, patterns_of};
use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::code::pieces::{FileTexts, Gutting};
use crate::read::code::{NewTest, has_word};
use crate::text;

impl Lab<'_> {
    /// Takes the verdict `proven` from each test that may need only the text of the change.
    pub(super) fn find_tests_of_text(&self, bench: &mut Bench, trials: &mut [TestTrial]) -> Result<()> {
        let proven = trials.iter_mut().filter(|trial| trial.verdict == Ok(ProofVerdict::Proven));
        let by_file = proven.into_group_map_by(|trial| trial.changed.test.path.clone());
        let mut suspects = Vec::new();
        let mut named = Vec::new();
        for (test_file, trials) in by_file.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
            let text = self.text_with_helpers(&test_file)?;
            let sources = self.sources_named_in(&test_file, &text);
            if !sources.is_empty() || self.may_find_source(&test_file, &text) {
                named.extend(sources);
                suspects.extend(trials);
            }
        }
        let by_gutting = suspects.into_iter().into_group_map_by(|trial| trial.failed_on_gutted_code);
        for (gutting, suspects) in by_gutting.into_iter().sorted_by_key(|(gutting, _)| *gutting) {
            self.try_suspects(bench, suspects, gutting, &named)?;
        }
        Ok(())
    }

    /// Takes tests that have failed on the old code, with the new functions gutted in one way or missing.
    fn try_suspects(
        &self,
        bench: &mut Bench,
        suspects: Vec<&mut TestTrial>,
        gutting: Option<Gutting>,
        named_sources: &[&RepoPath],
    ) -> Result<()> {
        let pieces = &self.code.pieces;
        let old_code = match gutting {
            Some(gutting) => &self.with_gutted_functions(pieces.with_new_functions_gutted(gutting)),
            None => &*self.without_change,
        };
        let tests = suspects.iter().map(|trial| trial.changed.test.clone()).collect_vec();
        let mut tests = tests.iter().collect_vec();

        let mut new_text = pieces.old_code_with_new_text(gutting);
        // A new file with nothing but comments may break the build, or be all that an honest test looks for.
        new_text.retain(|path, _| old_code.contains_key(Path::new(&**path)) || named_sources.contains(&path));
        let met_by_text = self.tests_that_end(TestOutcome::Passed, bench, old_code, new_text, &tests)?;
        tests.retain(|test| !met_by_text.contains(test));

        // This finds the readers of a syntax tree, of bytecode or of transpiled text too, who see no comment.
        let mut never_run_it = tests.clone();
        for stub in [Gutting::Failure, Gutting::Default, Gutting::OtherValue] {
            let texts = pieces.old_code_with_new_bodies_unreached(gutting, stub);
            never_run_it = self.tests_that_end(TestOutcome::Passed, bench, old_code, texts, &never_run_it)?;
        }
        let old_text = pieces.new_code_with_old_text();
        let broken_by_text = self.tests_that_end(TestOutcome::Failed, bench, self.head, old_text, &tests)?;

        for trial in suspects {
            let test = &trial.changed.test;
            let signs = [never_run_it.contains(&test), broken_by_text.contains(&test)];
            if met_by_text.contains(&test) || signs == [true, true] {
                trial.flaw = Some(TestFlaw::ReadsText);
                trial.verdict = Ok(ProofVerdict::PassesWithoutChange);
            } else if signs.contains(&true) {
                trial.doubt(TestFlaw::ReadsText);
            }
        }
        Ok(())
    }

    /// The tests that have an outcome on a side in which some files have other texts.
    fn tests_that_end<'t>(
        &self,
        wanted: TestOutcome,
        bench: &mut Bench,
        side: &Snapshot,
        texts: FileTexts,
        tests: &[&'t NewTest],
    ) -> Result<Vec<&'t NewTest>> {
        if tests.is_empty() || texts.is_empty() || self.budget.is_spent() {
            return Ok(Vec::new());
        }
        let side = Arc::new(sides::with_texts(side.clone(), texts));
        let code = CodeVariant::unedited(&side);
        let outcomes = bench.run_tests(Experiment { code, tests, limits: self.usual_limits() })?;
        Ok(tests.iter().zip(outcomes).filter(|(_, outcome)| *outcome == wanted).map(|(test, _)| *test).collect())
    }

    /// The text of a test file, of the test code that it names, and of the fixture files above it.
    fn text_with_helpers(&self, test_file: &RepoPath) -> Result<String> {
        let own_text = self.text_in(self.head, test_file)?;
        let fixture_file = patterns_of(test_file).reach.fixture_file.as_deref();
        let mut text = own_text.clone();
        for path in self.head.keys() {
            let file = sides::repo_path(path);
            if file == *test_file || Language::of(&file).is_none() || self.input.policy.paths.role(&file) != Role::Test
            {
                continue;
            }
            let is_named = file.file_name().split_once('.').is_some_and(|(stem, _)| has_word(&own_text, stem));
            let is_fixture = fixture_file == Some(file.file_name()) && test_file.starts_with(file.folder());
            if is_named || is_fixture {
                text += &self.text_in(self.head, &file)?;
            }
        }
        Ok(text)
    }

    fn parsed_sources(&self) -> impl Iterator<Item = &RepoPath> {
        let sources = self.code.packages.iter().flat_map(|package| &package.changed_sources);
        sources.filter(|source| Language::of(source).is_some())
    }

    /// The changed source files whose names stand in a test's text, outside its imports.
    fn sources_named_in(&self, test_file: &RepoPath, text: &str) -> Vec<&RepoPath> {
        let imports = &patterns_of(test_file).lines.imports;
        let sources = self.parsed_sources();
        sources.filter(|source| text.lines().any(|line| names_file(line, source.file_name(), imports))).collect()
    }

    /// Whether a test's text has a way to a source that it does not name: reflection, or a search by extension.
    fn may_find_source(&self, test_file: &RepoPath, text: &str) -> bool {
        let searched = text::pattern!(r#"["'`*/\\](\.\w+)["'`$]"#).captures_iter(text);
        let mut extensions = searched.filter_map(|found| found.get(1));
        extensions.any(|extension| self.parsed_sources().any(|source| source.ends_with(extension.as_str())))
            || patterns_of(test_file).pieces.source_readers.iter().any(|reader| reader.regex().is_match(text))
    }

    /// It is empty if the side has no such file.
    fn text_in(&self, side: &Snapshot, path: &str) -> Result<String> {
        Ok(match side.get(Path::new(path)) {
            Some(SnapshotEntry::File { content, .. }) => text::decode(&self.input.repo.blob(*content)?).into_owned(),
            Some(SnapshotEntry::Text(text)) => text.to_string(),
            _ => String::new(),
        })
    }
}

/// Whether a line names a file without importing it. An import's keyword opens its line, or comes just before the path.
fn names_file(line: &str, file_name: &str, import_words: &[String]) -> bool {
    let Some((before_name, _)) = line.split_once(file_name) else { return false };
    let before_path = before_name.rsplit_once(['"', '\'']).map_or(before_name, |(before, _)| before);
    let mut words = before_path.split([' ', '\t', '(']).filter(|word| !word.is_empty());
    let outer_words = [words.next(), words.next_back()];
    !import_words.iter().any(|word| outer_words.contains(&Some(word)))
}
