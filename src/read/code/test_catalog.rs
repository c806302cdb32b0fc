//! All the tests of one commit, for finding the one that a runner has named.

use std::sync::OnceLock;

use itertools::Itertools;

use super::NewTest;
use super::changed::source_text;
use super::packages::Packages;
use super::syntax::{Function, SourceFile, has_word};
use crate::languages::Language;
use crate::model::error::Result;
use crate::model::ids::{BlobId, CommitId};
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::input::AuditInput;

/// It reads a file only when a name may lead there.
pub struct TestCatalog<'a> {
    input: AuditInput<'a>,
    commit: CommitId,
    files: OnceLock<Vec<CataloguedFile>>,
}

struct CataloguedFile {
    path: RepoPath,
    blob: BlobId,
    tests: OnceLock<Vec<NewTest>>,
}

impl<'a> TestCatalog<'a> {
    pub fn new(input: AuditInput<'a>, commit: CommitId) -> Self {
        Self { input, commit, files: OnceLock::new() }
    }

    /// The tests that a runner's name for a test may mean, such as `tests/test_fee.py::TestCard::test_cap[9000]`.
    pub fn named(&self, runner_name: &str) -> Vec<&NewTest> {
        let mut files = self.files().iter().filter(|file| has_word(runner_name, file.path.file_name())).collect_vec();
        if files.is_empty() {
            files = self.files().iter().collect();
        }
        let tests = files.into_iter().flat_map(|file| self.tests_of(file));
        let fitting = tests.filter(|test| has_word(runner_name, &test.name));
        fitting
            .max_set_by_key(|test| (test.name.len(), test.scope.iter().filter(|it| has_word(runner_name, it)).count()))
    }

    /// The same, and the tests whose titles may be computed at run time: those in the file and the groups that the
    /// runner names. Only running them can tell.
    pub fn perhaps_named(&self, runner_name: &str) -> Vec<&NewTest> {
        let files = self.files().iter().filter(|file| has_word(runner_name, file.path.file_name()));
        let in_file = files.flat_map(|file| self.tests_of(file));
        let mut tests = in_file.max_set_by_key(|test| test.scope.iter().filter(|it| has_word(runner_name, it)).count());
        tests.retain(|test| may_be_computed(&test.name));
        tests.extend(self.named(runner_name));
        tests
    }

    /// This commit's version of a test that has not moved.
    pub fn version_of(&self, test: &NewTest) -> Option<&NewTest> {
        self.in_file(&test.path).iter().find(|own| own.name == test.name && own.scope == test.scope)
    }

    pub fn in_file(&self, path: &str) -> &[NewTest] {
        self.files().iter().find(|file| *file.path == *path).map_or(&[], |file| self.tests_of(file))
    }

    fn files(&self) -> &[CataloguedFile] {
        self.files.get_or_init(|| {
            let all = self.input.repo.files(self.commit, "").unwrap_or_default();
            let with_tests = all.into_iter().filter(|(path, _)| match self.input.policy.paths.role(path) {
                Role::Production => Language::of(path).is_some_and(Language::has_inline_tests),
                role => role == Role::Test,
            });
            with_tests.map(|(path, blob)| CataloguedFile { path, blob, tests: OnceLock::new() }).collect()
        })
    }

    /// A file that cannot be read has none.
    fn tests_of<'c>(&self, file: &'c CataloguedFile) -> &'c [NewTest] {
        file.tests.get_or_init(|| self.read(file).unwrap_or_default())
    }

    fn read(&self, file: &CataloguedFile) -> Result<Vec<NewTest>> {
        let package = Packages::new(self.input, self.commit).of(&file.path)?;
        let mut tests = Vec::new();
        for Function { name, scope, line, .. } in tests_in(self.input, &file.path, Some(file.blob))? {
            tests.push(NewTest { path: file.path.clone(), line, scope, name, package: package.clone() });
        }
        Ok(tests)
    }
}

/// The tests in one version of a file.
pub(super) fn tests_in(input: AuditInput, path: &RepoPath, blob: Option<BlobId>) -> Result<Vec<Function>> {
    let (Some(language), Some(text)) = (Language::of(path), source_text(input, blob)?) else { return Ok(Vec::new()) };
    let is_test_file = input.policy.paths.role(path) == Role::Test;
    if !is_test_file && !language.may_have_inline_tests(&text) {
        return Ok(Vec::new());
    }
    let options = &input.policy.code;
    Ok(SourceFile { text: &text, name: path.file_name(), language, is_test_file, options }.outline().tests)
}

/// Whether a title has a placeholder in it, or may be an expression.
fn may_be_computed(title: &str) -> bool {
    let is_expression = !title.contains(' ') || title.contains(['(', '+']);
    title.contains(['$', '%', '{']) || is_expression && !title.to_lowercase().starts_with("test_")
}
