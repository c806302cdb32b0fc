//! Test cases and functions, from the syntax trees of the files that a range changes.

pub(super) mod changed;
mod commit_files;
mod compare;
pub mod doctests;
mod helper_search;
mod intent;
mod late;
mod packages;
pub mod pieces;
mod refactor;
pub(super) mod renames;
mod reverts;
mod rigging;
pub(super) mod syntax;
mod test_catalog;
mod test_code;
mod test_origin;
mod unlinked;

use rustc_hash::FxHashSet;

use itertools::Itertools;

pub use self::commit_files::CommitFiles;
pub use self::compare::revisions::{ChangedTest, RevisedTest, SubjectFate, TestRevisions};
pub use self::compare::{
    HollowTest, Hollowness, Loosening, PackageChange, WeakenedItem, WeakenedTest, Weakness, WeaknessDetail,
};
pub use self::late::LateTest;
pub(super) use self::packages::Packages;
use self::pieces::ChangePieces;
pub use self::rigging::{RiggedCode, Rigging, may_be_rigged};
pub use self::syntax::{TestItem, graft, has_word, test_items};
pub use self::test_catalog::TestCatalog;
pub use self::test_origin::commit_that_wrote;
use super::input::AuditInput;
use crate::model::error::Result;
use crate::model::finding::{Location, Waiver};
use crate::model::path::RepoPath;

#[derive(Debug, Default)]
pub struct CodeChanges {
    /// The packages in which source code or test data changes, by folder.
    pub packages: Vec<PackageChange>,
    /// How many changed files with tests were compared.
    pub test_files: usize,
    pub weakened: Vec<WeakenedTest>,
    /// Those of the new tests that cannot fail.
    pub hollow_tests: Vec<HollowTest>,
    files_with_only_hollow_tests: Vec<RepoPath>,
    pub late_tests: Vec<LateTest>,
    /// What becomes of tests, and the pieces of the change. Both are read only for `--prove`.
    pub revisions: TestRevisions,
    pub pieces: ChangePieces,
    /// The files whose tests a revert takes back. They too are read only for `--prove`.
    pub reverted_test_files: Vec<RepoPath>,
    pub rigged: Vec<RiggedCode>,
    /// The names of the new functions that need no test of their own.
    pub excused_functions: compare::ExcusedFunctions,
    new_tests: Vec<NewTest>,
    /// The words in the strings of the new tests, and the names that old methods now use.
    reached_unseen: FxHashSet<u64>,
    refactor_waiver: Option<Waiver>,
}

/// A test case that the range adds: not one that it moves or renames.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NewTest {
    pub path: RepoPath,
    pub line: usize,
    /// The modules, classes or `describe` blocks around it in its file, outermost first.
    pub scope: Vec<String>,
    pub name: String,
    /// The folder of the nearest manifest; empty for the repository's root.
    pub package: String,
}

impl NewTest {
    /// The test's file, scope and name, as [`WeakenedTest::origin`] has them.
    pub fn origin(&self) -> String {
        [&*self.path].into_iter().chain(self.scope.iter().chain([&self.name]).map(String::as_str)).join("\n")
    }
}

/// A function, and where it is.
#[derive(Clone, Debug)]
pub struct NamedFunction {
    pub name: String,
    pub location: Location,
}

impl CodeChanges {
    pub fn new_tests(&self) -> &[NewTest] {
        &self.new_tests
    }

    /// Whether a test may run a new function in a way that cannot be followed, such as by a template that names it.
    pub fn may_be_reached_unseen(&self, function: &str) -> bool {
        self.reached_unseen.contains(&syntax::Token::name(function).id)
    }

    /// Whether all that the range does to the tests of a file is to add hollow ones.
    pub fn gains_only_hollow_tests(&self, test_file: &RepoPath) -> bool {
        self.files_with_only_hollow_tests.contains(test_file)
    }

    /// Whether a line of the head lies in a hollow test.
    pub fn is_in_hollow_test(&self, path: &RepoPath, line: usize) -> bool {
        self.hollow_tests.iter().any(|test| test.path == *path && test.lines.contains(&line))
    }

    pub fn package(&self, folder: &str) -> Option<&PackageChange> {
        let found = self.packages.binary_search_by(|package| package.folder.as_str().cmp(folder));
        found.ok().map(|position| &self.packages[position])
    }

    /// The files of a package whose production code changes beyond comments and layout.
    pub fn changed_sources(&self, package: &str) -> Vec<&RepoPath> {
        self.package(package).map(|package| package.changed_sources.iter().collect()).unwrap_or_default()
    }

    /// The waiver of a range whose production commits all say that they only refactor.
    pub fn refactor_waiver(&self) -> Option<Waiver> {
        self.refactor_waiver.clone()
    }
}

pub fn read(input: AuditInput) -> Result<CodeChanges> {
    let packages = packages::Packages::new(input, input.history.head());
    let late_tests = late::find(input, &packages)?;
    if input.history.base.is_none() {
        return Ok(CodeChanges { late_tests, ..CodeChanges::default() });
    }
    let files = changed::read(input, &packages)?;
    let (compared, (rigged, refactor_waiver)) = rayon::join(
        || compare::compare(&files, &test_code::TestCodeIndex::new(input)),
        || rayon::join(|| rigging::find(&files, input.policy), || refactor::waiver(input, &files)),
    );
    let mut compared = compared?;
    if input.request.prove {
        compared.revisions = TestRevisions::read(&files, &compared.new_tests);
        compared.revisions.changed.extend(compare::unparsed_tests::find(&files, input.policy));
        compared.reverted_test_files = reverts::reverted_test_files(input, &files)?;
        compared.pieces = ChangePieces::read(input, &files);
    }
    Ok(CodeChanges { late_tests, rigged, refactor_waiver: refactor_waiver?, ..compared })
}
