//! Compares the base with the head: what each package gains and loses, and what became of its tests.

mod functions;
mod helpers;
mod matching;
mod mentions;
mod merges;
mod multiset;
mod package;
pub(super) mod revisions;
mod skips;
mod tests;
mod unparsed;

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::functions::RemovedCode;
use self::matching::FunctionInFile;
pub use self::package::PackageChange;
use self::tests::TestComparison;
pub use self::tests::{WeakenedItem, WeakenedTest, Weakness};
use super::changed::ChangedFile;
use super::syntax::{Body, Function, Outline};
use super::test_code::TestCodeIndex;
use super::{CodeChanges, NamedFunction, NewTest};
use crate::model::error::Result;
use crate::model::folders::folders_around;
use crate::model::role::Role;
use crate::policy::Policy;

pub fn compare(files: &[ChangedFile], test_code: &TestCodeIndex) -> Result<CodeChanges> {
    let (tests, functions) = (TestComparison::new(files), functions::follow(files));
    let by_package = files.iter().into_group_map_by(|file| file.package.as_str()).into_iter();
    let mut packages: BTreeMap<_, _> =
        by_package.map(|(folder, files)| (folder, PackageChange::new(folder, &files))).collect();
    let new_tests = tests.new_tests().collect_vec();
    for test in &new_tests {
        packages.entry(&test.file.package).or_default().gains_test = true;
    }
    for function in &functions.lost {
        packages.entry(&function.file.package).or_default().loses_function = true;
    }
    let tested: FxHashSet<_> = packages
        .iter()
        .filter(|(_, package)| package.tests_grow)
        .map(|(folder, _)| tested_folder(folder, test_code.policy()))
        .collect();
    let mut gained = functions.gained.clone();
    gained.retain(|new| !folders_around(&format!("{}/", new.file.package)).any(|folder| tested.contains(folder)));
    for function in mentions::unmentioned(&gained, test_code)? {
        packages.entry(&function.file.package).or_default().untested.push(named(function));
    }
    let removed_code = RemovedCode::new(files, &functions);
    let mut weakened = tests.weakened(&removed_code, test_code)?;
    let deleted_files = unparsed::deleted_test_files(files, &removed_code);
    let test_files = files.iter().filter(|file| has_tests(file)).count() + deleted_files.len();
    weakened.extend(deleted_files);
    Ok(CodeChanges {
        packages: packages.into_values().collect(),
        test_files,
        weakened,
        new_tests: new_tests.into_iter().map(new_test).collect(),
        ..CodeChanges::default()
    })
}

/// The folder whose code a package's tests may run. A package of nothing but tests may run any.
fn tested_folder<'a>(package: &'a str, policy: &Policy) -> &'a str {
    if policy.paths.is_test_data(&format!("{package}/")) { "" } else { package }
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
