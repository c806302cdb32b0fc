//! Compares the base with the head: what each package gains and loses, and what became of its tests.

mod behaviour;
mod by_helper;
mod commented;
mod edits;
mod excuses;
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
mod reworking;
mod rewrites;
mod rows;
mod shared_stubs;
mod signs;
mod skips;
mod tests;
mod turnover;
mod unparsed;
pub(super) mod unparsed_tests;
mod upkeep;
mod withdrawn;

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

pub use self::excuses::ExcusedFunctions;
use self::functions::RemovedCode;
pub use self::hollow::{HollowTest, Hollowness};
pub use self::loosening::Loosening;
use self::matching::{FunctionInFile, FunctionPairs};
pub use self::package::PackageChange;
use self::tests::TestComparison;
pub use self::tests::{WeakenedItem, WeakenedTest, Weakness, WeaknessDetail};
use super::changed::ChangedFile;
use super::intent::{StatedIntent, StatedIntents};
use super::syntax::{Body, Function, Outline, Token};
use super::test_code::TestCodeIndex;
use super::{CodeChanges, NamedFunction, NewTest};
use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::policy::paths::PathOptions;

pub fn compare(files: &[ChangedFile], test_code: &TestCodeIndex) -> Result<CodeChanges> {
    let (tests, functions) = (TestComparison::new(test_code.input(), files), functions::follow(files));
    let by_package = files.iter().into_group_map_by(|file| file.package.as_str()).into_iter();
    let mut packages: BTreeMap<_, _> =
        by_package.map(|(folder, files)| (folder, PackageChange::new(folder, &files))).collect();
    let new_tests = tests.new_tests().collect_vec();
    let hollow_tests = hollow::find(&new_tests, files, &functions, test_code)?;
    let mut reached_unseen = called_by_old_methods(files, &functions);
    for test in new_tests.iter().filter(|&&new| !hollow_tests.iter().any(|hollow| hollow.is(new))) {
        packages.entry(&test.file.package).or_default().gains_test = true;
        reached_unseen.extend(test.body.values.iter().filter(|word| !test.body.message_values.contains(word)));
    }
    let files_with_only_hollow_tests = hollow::files_with_no_other_change(files, &hollow_tests);
    hollow::count_as_no_tests(&mut packages, files, &files_with_only_hollow_tests);
    for function in &functions.lost {
        packages.entry(&function.file.package).or_default().loses_function = true;
    }
    let intents = StatedIntents::read(test_code.input());
    let excused_functions = excuses::find(files, &functions, &intents);
    let mut unexcused = functions.gained.clone();
    unexcused.retain(|function| !excused_functions.has(&function.file.path, &function.name));
    mark_files_needing_tests(&mut packages, files, &unexcused, &intents, &test_code.policy().paths);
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
        excused_functions,
        weakened,
        reached_unseen,
        files_with_only_hollow_tests,
        hollow_tests,
        new_tests: new_tests.into_iter().map(new_test).collect(),
        ..CodeChanges::default()
    })
}

fn mark_files_needing_tests(
    packages: &mut BTreeMap<&str, PackageChange>,
    files: &[ChangedFile],
    gained: &[FunctionInFile],
    intents: &StatedIntents,
    paths: &PathOptions,
) {
    let signs = behaviour::signs_by_file(files, gained);
    let with_new_function: FxHashSet<&RepoPath> = gained.iter().map(|function| &function.file.path).collect();
    for package in packages.values_mut() {
        for path in package.changed_sources.iter().filter(|path| !paths.is_tooling(path)) {
            let Some(sign) = signs.get(path) else { continue };
            let is_shown = sign.calls_for_test(intents.of(path));
            // A subject does not speak for a new function. Only the `refactor:` waiver does that.
            if is_shown || with_new_function.contains(path) && sign.calls_for_test(StatedIntent::Behaviour) {
                package.needing_tests.push(path.clone());
            }
            package.shows_new_behaviour |= is_shown;
        }
    }
}

/// A method may be called through a parent class or by a computed name, which no search of the code can follow.
fn called_by_old_methods(files: &[ChangedFile], functions: &FunctionPairs) -> FxHashSet<u64> {
    if functions.gained.is_empty() {
        return FxHashSet::default();
    }
    let methods = functions.pairs.iter().map(|&(_, new)| new).filter(|function| !function.scope.is_empty());
    // A method that calls `super` overrides one, and is called in its place.
    let overriding = functions.gained.iter().copied().filter(|new| new.body.calls_super());
    let mut called = excuses::called_by(methods.chain(overriding.clone()), files);
    called.extend(overriding.map(|method| Token::name(&method.name).id));
    called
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
