//! Which of the tests that both the base and the head have are picked by a selection.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use itertools::Itertools;

use super::CheckLoss;
use super::picking::AppliedSelection;
use crate::languages::{Collection, Language};
use crate::model::error::Result;
use crate::model::ids::BlobId;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::code::changed::source_text;
use crate::read::code::syntax::{SourceFile, words};
use crate::read::input::AuditInput;
use crate::runners::RUNNERS;
use crate::runners::selection::TestSelection;

pub struct ExistingTests<'a> {
    input: AuditInput<'a>,
    files: OnceCell<Vec<ExistingTestFile>>,
}

pub struct ExistingTestFile {
    pub path: RepoPath,
    blob: BlobId,
    language: Language,
    is_test_file: bool,
    /// Only the head has it. None of its tests can be lost, but a filter that fits it was read rightly.
    is_new: bool,
    text: OnceCell<String>,
    tests: OnceCell<Vec<ExistingTest>>,
}

pub struct ExistingTest {
    name: String,
    /// Its path, groups, name and tags, in lower case.
    pub description: String,
    /// The lines that may tag it, in lower case.
    pub tags: String,
}

impl<'a> ExistingTests<'a> {
    pub fn new(input: AuditInput<'a>) -> Self {
        Self { input, files: OnceCell::new() }
    }

    /// The first test that `before` picks and none of `after` does, among the files that `counts` accepts.
    pub fn first_lost(
        &self,
        before: &TestSelection,
        after: &[&TestSelection],
        counts: impl Fn(&str) -> bool,
    ) -> Result<Option<CheckLoss>> {
        if after.iter().any(|selection| plainly_covers(selection, before)) {
            return Ok(None);
        }
        let files = self.files()?;
        let before = AppliedSelection::new(before, files);
        let after = after.iter().map(|it| AppliedSelection::new(it, files).forgiving(files)).collect_vec();
        for (index, file) in files.iter().enumerate() {
            if file.is_new || !before.may_pick(index, file) || !counts(&file.path) {
                continue;
            }
            let takers = after.iter().filter(|selection| selection.may_pick(index, file)).collect_vec();
            if takers.iter().any(|selection| selection.picks_whole(index, None)) {
                continue;
            }
            let text = self.text(file)?;
            let lower_case = format!("{} {text}", file.path).to_lowercase();
            if takers.iter().any(|it| it.picks_whole(index, Some(&lower_case)))
                || is_of_another_runner(text, before.selection)
            {
                continue;
            }
            let mut tests = self.tests(file)?.iter().filter(|test| before.picks(index, test));
            if let Some(test) = tests.find(|test| !takers.iter().any(|selection| selection.picks(index, test))) {
                return Ok(Some(CheckLoss::Test { path: file.path.to_string(), name: test.name.clone() }));
            }
        }
        Ok(None)
    }

    /// The test files of the base that a selection may pick.
    pub fn picked_files(&self, selection: &TestSelection) -> Result<Vec<&RepoPath>> {
        let mut picked = self.picked_files_old_and_new(selection)?;
        picked.retain(|path| self.input.history.change(path).is_none_or(|change| change.before.is_some()));
        Ok(picked)
    }

    pub fn picked_files_old_and_new(&self, selection: &TestSelection) -> Result<Vec<&RepoPath>> {
        let files = self.files()?;
        let applied = AppliedSelection::new(selection, files);
        let picked =
            files.iter().enumerate().filter(|(index, file)| file.is_test_file && applied.may_pick(*index, file));
        Ok(picked.map(|(_, file)| &file.path).collect())
    }

    /// The files whose tests a selection may pick: test files, and source files that may hold tests.
    pub fn files_run(&self, selection: &TestSelection) -> Result<BTreeSet<&RepoPath>> {
        let files = self.files()?;
        let applied = AppliedSelection::new(selection, files).forgiving(files);
        let picked = files.iter().enumerate().filter(|(index, file)| !file.is_new && applied.may_pick(*index, file));
        Ok(picked.map(|(_, file)| &file.path).collect())
    }

    fn files(&self) -> Result<&[ExistingTestFile]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let AuditInput { repo, history, policy, .. } = self.input;
        let mut files = Vec::new();
        for (path, blob) in repo.files(history.head(), "")? {
            let Some(language) = Language::of(&path) else { continue };
            let role = policy.paths.role(&path);
            let is_collected = matches!(language.collection(path.file_name()), Collection::Always | Collection::Often);
            let is_test_file = role == Role::Test && is_collected;
            let is_new = history.change(&path).is_some_and(|change| change.before.is_none());
            let is_aside = path.split('/').next().is_some_and(|top| policy.paths.outer_folders.is_match(top));
            if (is_test_file || role == Role::Production && language.has_inline_tests()) && !is_aside {
                let text = OnceCell::new();
                let tests = OnceCell::new();
                files.push(ExistingTestFile { path, blob, language, is_test_file, is_new, text, tests });
            }
        }
        files.sort_by(|a, b| (!a.is_test_file, &a.path).cmp(&(!b.is_test_file, &b.path)));
        Ok(self.files.get_or_init(|| files))
    }

    fn text<'f>(&self, file: &'f ExistingTestFile) -> Result<&'f str> {
        if let Some(text) = file.text.get() {
            return Ok(text);
        }
        let text = source_text(self.input, Some(file.blob))?.unwrap_or_default();
        Ok(file.text.get_or_init(|| text))
    }

    /// The tests of a file that the base has too, and that nothing skips.
    fn tests<'f>(&self, file: &'f ExistingTestFile) -> Result<&'f [ExistingTest]> {
        if let Some(tests) = file.tests.get() {
            return Ok(tests);
        }
        let text = self.text(file)?;
        let ExistingTestFile { path, language, is_test_file, .. } = file;
        if !is_test_file && !language.may_have_inline_tests(text) {
            return Ok(&[]);
        }
        let old_text = match self.input.history.change(path) {
            Some(change) => source_text(self.input, change.before)?,
            None => None,
        };
        let options = &self.input.policy.code;
        let source =
            SourceFile { text, name: path.file_name(), language: *language, is_test_file: *is_test_file, options };
        let mut tests = Vec::new();
        let mut group_tags = String::new();
        let mut end = 0;
        for test in source.outline().tests {
            let gap = text.get(end..test.bytes.start).unwrap_or_default();
            end = test.bytes.end;
            let (earlier, own) = gap.rsplit_once("\n\n").unwrap_or(("", gap));
            group_tags += &tag_lines(earlier);
            let heading = heading(text.get(test.bytes.clone()).unwrap_or_default(), &test.name);
            let tags = format!("{group_tags}{}{heading}", tag_lines(own)).to_lowercase();
            let is_old = old_text.as_ref().is_none_or(|old| words(&test.name).all(|word| old.contains(word)));
            if is_old && test.body.marks.is_empty() {
                let description = format!("{path} {} {} {tags}", test.scope.join(" "), test.name).to_lowercase();
                tests.push(ExistingTest { name: test.name, description, tags });
            }
        }
        Ok(file.tests.get_or_init(|| tests))
    }
}

/// A test's text, up to the end of the line that names it.
fn heading<'t>(test: &'t str, name: &str) -> &'t str {
    let start = test.find(name).unwrap_or(0);
    &test[..test[start..].find('\n').map_or(test.len(), |length| start + length)]
}

/// The lines between tests that may give a tag to those after them.
fn tag_lines(text: &str) -> String {
    let may_tag = |line: &&str| {
        line.trim_start().starts_with(['@', '[', '*'])
            || ["mark", "tag", "describe", "context"].iter().any(|it| line.contains(it))
    };
    text.lines().filter(may_tag).map(|line| format!("{line}\n")).collect()
}

/// Whether one selection has all that another has, whatever the tests are.
fn plainly_covers(wider: &TestSelection, other: &TestSelection) -> bool {
    let includes = |it: &TestSelection| it.filters.iter().filter(|filter| !filter.excludes).cloned().collect_vec();
    (wider.runner.is_none() || wider.runner == other.runner)
        && (wider.folder == other.folder || wider.folder.is_empty() && wider.filters.is_empty())
        && wider.filters.iter().all(|filter| other.filters.contains(filter))
        && (includes(wider).is_empty() || includes(wider) == includes(other))
}

/// Whether a test file imports the module of another runner, and not that of the selection's.
fn is_of_another_runner(text: &str, selection: &TestSelection) -> bool {
    let imports = |modules: &[&str]| {
        modules.iter().any(|it| text.contains(&format!("'{it}'")) || text.contains(&format!("\"{it}\"")))
    };
    let Some(own) = selection.runner else { return false };
    !imports(own.config.imports) && RUNNERS.iter().any(|runner| imports(runner.config.imports))
}
