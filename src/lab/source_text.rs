//! Tests that only search the source's text. They fail without the change, though they never run it.
//!
//! Such a test passes on the old code once the new text is added to that as comments.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::changed_tests::TestTrial;
use super::experiment::{Bench, CodeVariant, Experiment};
use super::outcome::TestOutcome;
use super::{Lab, NeedingTest, PieceProof, PieceVerdict, ProofVerdict, WhyNotTried};
use crate::git::export::{Snapshot, SnapshotEntry};
use crate::languages::{Language, patterns_of};
use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::text;

impl Lab<'_> {
    /// Takes the verdict `proven` from each test that the new text alone satisfies.
    pub(super) fn try_on_new_text(&self, bench: &mut Bench, trials: &mut [TestTrial]) -> Result<()> {
        let by_file = trials.iter_mut().filter(|trial| trial.on_old_code == TestOutcome::Failed);
        let by_file = by_file.into_group_map_by(|trial| trial.changed.test.path.clone());
        let mut suspects = Vec::new();
        let mut sources = Vec::new();
        for (test_file, trials) in by_file.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
            let named = self.sources_named_in(&test_file)?;
            if !named.is_empty() {
                sources.extend(named);
                suspects.extend(trials);
            }
        }
        if suspects.is_empty() || self.budget.is_spent() {
            return Ok(());
        }
        let side = Arc::new(self.with_new_text_as_comments(sources)?);
        let tests = suspects.iter().map(|trial| &trial.changed.test).collect_vec();
        let code = CodeVariant::unedited(&side);
        let outcomes = bench.run_tests(Experiment { code, tests: &tests, limits: self.usual_limits() })?;
        for (trial, outcome) in suspects.into_iter().zip(outcomes) {
            if outcome == TestOutcome::Passed {
                trial.on_old_code = outcome;
                trial.verdict = Ok(ProofVerdict::PassesWithoutChange);
                trial.only_reads_text = true;
            }
        }
        Ok(())
    }

    /// The changed source files whose names stand in a test file, outside its imports.
    fn sources_named_in(&self, test_file: &RepoPath) -> Result<Vec<&RepoPath>> {
        let text = self.text_in(self.head, test_file)?;
        let imports = &patterns_of(test_file).lines.imports;
        let sources = self.code.packages.iter().flat_map(|package| &package.changed_sources);
        let parsed = sources.filter(|source| Language::of(source).is_some());
        Ok(parsed.filter(|source| text.lines().any(|line| names_file(line, source.file_name(), imports))).collect())
    }

    fn with_new_text_as_comments(&self, sources: Vec<&RepoPath>) -> Result<Snapshot> {
        let mut files = Snapshot::clone(&self.without_change);
        for source in sources.into_iter().unique() {
            let marker = &patterns_of(source).text.line_comment;
            let old = self.text_in(&self.without_change, source)?;
            let comments = self.text_in(self.head, source)?.lines().map(|line| format!("{marker} {line}\n")).join("");
            let path = Path::new(&**source).components().collect();
            files.insert(path, SnapshotEntry::Text(format!("{old}\n{comments}").into()));
        }
        Ok(files)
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

/// A test of the text fails when a piece is undone, which does not show that the piece's behaviour is needed.
pub fn discount_tests_of_text(pieces: &mut [PieceProof], trials: &[TestTrial]) {
    for trial in trials.iter().filter(|trial| trial.only_reads_text) {
        let test = Some(NeedingTest::from(&trial.changed.test));
        for piece in pieces.iter_mut().filter(|piece| piece.needed_by == test) {
            piece.verdict = PieceVerdict::NotTried;
            piece.needed_by = None;
            piece.why_not_tried = Some(WhyNotTried::TextOnly);
        }
    }
}
