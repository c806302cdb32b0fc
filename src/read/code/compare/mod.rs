//! Compares the base with the head: what each package gains and loses, and what became of its tests.

mod behaviour;
mod edits;
mod functions;
mod guarded;
mod helpers;
mod hollow;
mod loosening;
mod matching;
mod merges;
mod multiset;
mod named_data;
mod package;
mod replaced;
pub(super) mod revisions;
mod rewrites;
mod rows;
mod shared_stubs;
mod skips;
mod tests;
mod unparsed;
pub(super) mod unparsed_tests;
mod upkeep;

use std::collections::BTreeMap;

use itertools::Itertools;

use self::functions::RemovedCode;
pub use self::hollow::{HollowTest, Hollowness};
pub use self::loosening::Loosening;
use self::matching::FunctionInFile;
pub use self::package::PackageChange;
use self::tests::TestComparison;
pub use self::tests::{WeakenedItem, WeakenedTest, Weakness, WeaknessDetail};
use super::changed::ChangedFile;
use super::syntax::{Body, Function, Outline};
use super::test_code::TestCodeIndex;
use super::{CodeChanges, NamedFunction, NewTest};
use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::model::role::Role;

pub fn compare(files: &[ChangedFile], test_code: &TestCodeIndex) -> Result<CodeChanges> {
    let (tests, functions) = (TestComparison::new(files), functions::follow(files));
    let by_package = files.iter().into_group_map_by(|file| file.package.as_str()).into_iter();
    let mut packages: BTreeMap<_, _> =
        by_package.map(|(folder, files)| (folder, PackageChange::new(folder, &files))).collect();
    let new_tests = tests.new_tests().collect_vec();
    let hollow_tests = hollow::find(&new_tests, files, &functions, test_code)?;
    for test in new_tests.iter().filter(|&&new| !hollow_tests.iter().any(|hollow| hollow.is(new))) {
        packages.entry(&test.file.package).or_default().gains_test = true;
    }
    let files_with_only_hollow_tests = hollow::files_with_no_other_change(files, &hollow_tests);
    hollow::count_as_no_tests(&mut packages, files, &files_with_only_hollow_tests);
    for function in &functions.lost {
        packages.entry(&function.file.package).or_default().loses_function = true;
    }
    let with_new_behaviour = behaviour::files_that_change_behaviour(files, &functions.gained);
    let paths = &test_code.policy().paths;
    for package in packages.values_mut() {
        let needs_test = |path: &&RepoPath| with_new_behaviour.contains(path) && !paths.is_tooling(path);
        package.needing_tests = package.changed_sources.iter().filter(needs_test).cloned().collect();
    }
    for (folder, gained) in functions.gained.iter().copied().into_group_map_by(|new| new.file.package.as_str()) {
        let package = packages.entry(folder).or_default();
        package.changes_named_data = !package.tests_grow && named_data::is_changed_beside(folder, &gained, test_code)?;
        package.new_functions = gained.into_iter().map(named).collect();
    }
    let removed_code = RemovedCode::new(files, &functions);
    let mut weakened = tests.weakened(&removed_code, &hollow_tests, test_code)?;
    let deleted_files = unparsed::deleted_test_files(files, &removed_code);
    let test_files = files.iter().filter(|file| has_tests(file)).count() + deleted_files.len();
    weakened.extend(deleted_files);
    Ok(CodeChanges {
        packages: packages.into_values().collect(),
        test_files,
        replacements: functions::replacements(&functions),
        weakened,
        files_with_only_hollow_tests,
        hollow_tests,
        new_tests: new_tests.into_iter().map(new_test).collect(),
        ..CodeChanges::default()
    })
}

fn has_tests(file: &ChangedFile) -> bool {
    let has_inline_tests = [&file.old, &file.new].iter().any(|version| !version.outline.tests.is_empty());
    !file.is_partly_unread() && file.role == Role::Test || has_inline_tests
}

fn named(function: FunctionInFile) -> NamedFunction {
    NamedFunction { name: function.name.clone(), location: function.file.location(function.line) }
}

fn new_test(test: FunctionInFile) -> NewTest {
    let (path, package) = (test.file.path.clone(), test.file.package.clone());
    NewTest { path, line: test.line, scope: test.scope.clone(), name: test.name.clone(), package }
}

/// The tests, helpers or functions of some files, at the base and at the head.
fn items<'a>(files: &'a [ChangedFile], pick: impl Fn(&Outline) -> &Vec<Function>) -> [Vec<FunctionInFile<'a>>; 2] {
    let of = |file, outline| pick(outline).iter().map(move |function| FunctionInFile { file, function });
    [
        files.iter().flat_map(|file| of(file, &file.old.outline)).collect(),
        files.iter().flat_map(|file| of(file, &file.new.outline)).collect(),
    ]
}

fn test_bodies(outline: &Outline) -> impl Iterator<Item = &Body> {
    outline.tests.iter().chain(&outline.helpers).map(|function| &function.body).chain(&outline.loose)
}
