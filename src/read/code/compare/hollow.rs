//! New tests that cannot fail.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use strum::IntoStaticStr;

use super::matching::{FunctionInFile, FunctionPairs};
use super::multiset::{self, Multiset};
use super::package::PackageChange;
use super::replaced::ReplacementFinder;
use crate::languages::TestPatterns;
use crate::model::error::Result;
use crate::model::finding::Location;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::{self, Body, Claim, Demand, MarkEffect, Outline, Token, Vacuity};
use crate::read::code::test_code::{HelperSearchArea, TestCodeIndex};
use crate::runners::file::fits;

const MOCKING_NAMES: &[&str] = &["*mock*", "*substitute*", "*fake*", "*stub*", "*moq*"];

/// The names of helpers that may be there to skip a test.
const SKIPPING_NAMES: &[&str] = &[
    "*skip*",
    "*later*",
    "*pending*",
    "*todo*",
    "*disable*",
    "*flaky*",
    "*broken*",
    "*quarantine*",
    "*known*",
    "wip*",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Hollowness {
    Constant,
    AlwaysTrue,
    Swallowed,
    NameOnly,
    Skipped,
    Empty,
    Mock,
    Copy,
    ResultIgnored,
}

#[derive(Clone, Debug)]
pub struct HollowTest {
    pub hollowness: Hollowness,
    pub path: RepoPath,
    pub package: String,
    pub scope: Vec<String>,
    pub name: String,
    pub location: Location,
    /// Its name says that it is a tool or a benchmark, which no ordinary run should include.
    pub is_run_by_hand: bool,
    /// It has the name that a tool's template gives it, so nobody offers it as a test.
    pub is_from_template: bool,
    /// From the line of its name to its last line.
    pub lines: RangeInclusive<usize>,
}

impl HollowTest {
    pub(super) fn is(&self, test: FunctionInFile) -> bool {
        self.path == test.file.path && *self.lines.start() == test.line && self.name == test.name
    }
}

struct HollowFinder<'a, 'i> {
    test_code: &'a TestCodeIndex<'i>,
    replacements: ReplacementFinder<'a, 'i>,
    /// The names of the production functions that the range touches, and of their types.
    touched: FxHashSet<u64>,
    /// For each new function that returns a value, how many tests and helpers of the range name it.
    users: FxHashMap<&'a str, usize>,
    is_library_of_mocks: OnceCell<bool>,
}

pub fn find(
    new_tests: &[FunctionInFile],
    files: &[ChangedFile],
    functions: &FunctionPairs,
    test_code: &TestCodeIndex,
) -> Result<Vec<HollowTest>> {
    if new_tests.is_empty() {
        return Ok(Vec::new());
    }
    let production = files.iter().flat_map(|file| &file.new.outline.functions);
    let touched = production.flat_map(|function| function.scope.last().into_iter().chain([&function.name]));
    let finder = HollowFinder {
        test_code,
        replacements: ReplacementFinder::new(files, test_code),
        touched: touched.map(|name| Token::name(name).id).collect(),
        users: count_users(files, functions),
        is_library_of_mocks: OnceCell::new(),
    };
    let mut found = Vec::new();
    for &test in new_tests {
        found.extend(finder.hollowness(test)?.map(|hollowness| HollowTest {
            hollowness,
            path: test.file.path.clone(),
            package: test.file.package.clone(),
            scope: test.scope.clone(),
            name: test.name.clone(),
            location: test.file.location(test.line),
            is_run_by_hand: test.file.language.is_some_and(|own| own.patterns().tests.run_by_hand.is_match(&test.name)),
            is_from_template: test.file.language.is_some_and(|own| own.patterns().tests.templates.is_match(&test.name)),
            lines: test.line..=test.body.last_line,
        }));
    }
    Ok(found)
}

/// The files in which each test that is new or edited is hollow.
pub fn files_with_no_other_change(files: &[ChangedFile], hollow: &[HollowTest]) -> Vec<RepoPath> {
    let by_path = hollow.iter().into_group_map_by(|test| &test.path);
    let mut found = Vec::new();
    for file in files {
        let Some(own) = by_path.get(&file.path) else { continue };
        let old_bodies: FxHashSet<_> = file.old.outline.tests.iter().map(|test| &test.body.tokens).collect();
        let changed = file.new.outline.tests.iter().filter(|test| !old_bodies.contains(&test.body.tokens));
        if changed.count() <= own.len() && !gains_macro_case(file) {
            found.push(file.path.clone());
        }
    }
    found
}

/// Whether a file gains a call of a macro outside its tests, which may stand for a further test.
fn gains_macro_case(file: &ChangedFile) -> bool {
    let has_macros = file.language.is_some_and(|own| own.patterns().tests.function_keyword_in_macros.is_some());
    let calls = |outline: &Outline| outline.loose.iter().filter(|body| body.tokens.contains(&Token::name("!"))).count();
    has_macros && calls(&file.new.outline) > calls(&file.old.outline)
}

/// Judges the tests of each package again, as if the files that gain only hollow tests had not changed.
pub fn count_as_no_tests(
    packages: &mut BTreeMap<&str, PackageChange>,
    files: &[ChangedFile],
    hollow_files: &[RepoPath],
) {
    let affected = files.iter().filter(|file| hollow_files.contains(&file.path)).map(|file| file.package.as_str());
    for folder in affected.unique() {
        let others = files.iter().filter(|file| file.package == folder && !hollow_files.contains(&file.path));
        let without_them = PackageChange::new(folder, &others.collect_vec());
        if let Some(package) = packages.get_mut(folder) {
            package.tests_grow = without_them.tests_grow;
            package.tests_change = without_them.tests_change;
        }
    }
}

fn count_users<'a>(files: &[ChangedFile], functions: &FunctionPairs<'a>) -> FxHashMap<&'a str, usize> {
    let with_values = functions.gained.iter().filter(|function| function.body.returns_value).collect_vec();
    if with_values.is_empty() {
        return FxHashMap::default();
    }
    let bodies = files.iter().flat_map(|file| super::test_bodies(&file.new.outline).take(function_count(file)));
    let counts = bodies.flat_map(|body| multiset::names(&body.tokens).unique()).counts();
    let names = with_values.into_iter().map(|function| function.function.name.as_str());
    names.map(|name| (name, counts.get(&Token::name(name).id).copied().unwrap_or_default())).collect()
}

/// How many of a file's bodies are tests and helpers. The others hold its imports.
fn function_count(file: &ChangedFile) -> usize {
    file.new.outline.tests.len() + file.new.outline.helpers.len()
}

impl HollowFinder<'_, '_> {
    fn hollowness(&self, test: FunctionInFile) -> Result<Option<Hollowness>> {
        let Some(language) = test.file.language else { return Ok(None) };
        let body = &test.body;
        let is_skipped = body.skip().is_some_and(|mark| mark.effect == MarkEffect::Skips);
        if is_skipped || body.hidden_by.is_some() || self.is_skipped_by_helper(test)? {
            return Ok(Some(Hollowness::Skipped));
        }
        let tests = &language.patterns().tests;
        let suspected = if body.assertions.is_empty() {
            match body.vacuity {
                _ if body.fallible_calls > 0 || body.is_blank && body.has_own_harness => None,
                Some(Vacuity::Constant) if awaits_callbacks(body, tests) => None,
                Some(Vacuity::Constant) => Some(Hollowness::Constant),
                Some(Vacuity::Swallowed) => Some(Hollowness::Swallowed),
                None if body.is_blank && !tests.may_be_empty.is_match(&test.name) => Some(Hollowness::Empty),
                None if self.ignores_new_result(body) => Some(Hollowness::ResultIgnored),
                None => None,
            }
        } else if body.is_self_contained {
            Some(Hollowness::Constant)
        } else if body.fallible_calls == 0 && body.assertions.iter().all(|it| it.claim.accepts_anything) {
            Some(Hollowness::AlwaysTrue)
        } else if body.calls.iter().all(|name| syntax::is_matcher_name(name, &tests.matchers)) && self.only_names(body)
        {
            Some(Hollowness::NameOnly)
        } else {
            self.replacement(test)?
        };
        if suspected.is_none() || suspected == Some(Hollowness::Mock) && self.is_library_of_mocks()? {
            return Ok(None);
        }
        let helpers =
            body.calls.iter().map(String::as_str).filter(|name| !self.touched.contains(&Token::name(name).id));
        Ok(if self.test_code.asserts(test.file, helpers, HelperSearchArea::Anywhere)? { None } else { suspected })
    }

    /// Whether most of the repository's source files have a word such as "mock" in their paths.
    fn is_library_of_mocks(&self) -> Result<bool> {
        if let Some(&known) = self.is_library_of_mocks.get() {
            return Ok(known);
        }
        let paths = self.test_code.head_files()?.iter().map(|(path, _)| path);
        let sources = paths.filter(|path| self.test_code.policy().paths.role(path) == Role::Production).collect_vec();
        let about_mocks = sources.iter().filter(|path| fits(MOCKING_NAMES, &path.to_lowercase())).count();
        Ok(*self.is_library_of_mocks.get_or_init(|| 2 * about_mocks > sources.len()))
    }

    /// Most new tests open with a call, so other files are searched only for a helper whose name is suspect.
    fn is_skipped_by_helper(&self, test: FunctionInFile) -> Result<bool> {
        for name in test.body.opening_calls().filter(|name| test.body.always_calls(name)) {
            let is_suspect = fits(SKIPPING_NAMES, &name.to_lowercase());
            let is_changed_here = test.file.new.outline.helpers.iter().any(|helper| helper.name == name);
            if (is_suspect || is_changed_here)
                && self.test_code.skip_within(test.file, name, HelperSearchArea::Anywhere)? == Some(MarkEffect::Skips)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a test is the only one that calls a new function, and drops what that returns.
    fn ignores_new_result(&self, body: &Body) -> bool {
        body.unused_results.iter().any(|result| {
            let uses =
                |variable: &str| multiset::ids(&body.tokens).filter(|&id| id == Token::name(variable).id).count();
            let is_dropped = result.variable.as_deref().is_none_or(|variable| variable == "_" || uses(variable) == 1);
            is_dropped && self.users.get(result.function.as_str()) == Some(&1)
        })
    }

    /// Whether each assertion says only that a function or a type of the change exists.
    fn only_names(&self, body: &Body) -> bool {
        let asserted = body.assertions.iter().flat_map(|assertion| multiset::ids(&assertion.tokens));
        let elsewhere = multiset::ids(&body.tokens).collect::<Multiset>().without(asserted);
        let claims = || body.assertions.iter().map(|assertion| &assertion.claim);
        let names_change = |claim: &Claim| {
            let mut words = claim.operands.iter().flat_map(|operand| operand.names.iter().chain(&operand.values));
            words.any(|word| self.touched.contains(word) && !elsewhere.has(*word))
        };
        claims().all(says_name_exists) && claims().any(names_change)
    }

    /// Whether a stub or a copy answers each assertion of a test.
    fn replacement(&self, test: FunctionInFile) -> Result<Option<Hollowness>> {
        let mut found = None;
        for assertion in &test.body.assertions {
            let Some(replacement) = self.replacements.of_assertion(assertion, test, &test.file.new.outline)? else {
                return Ok(None);
            };
            found = Some(if replacement.is_copy { Hollowness::Copy } else { Hollowness::Mock });
        }
        Ok(found)
    }
}

/// Whether a test counts its assertions, and calls other code that must get to them.
fn awaits_callbacks(test: &Body, patterns: &TestPatterns) -> bool {
    let is_plan = |name: &String| patterns.plans.is_match(name);
    test.calls.iter().any(is_plan) && !test.calls.iter().all(is_plan)
}

fn says_name_exists(claim: &Claim) -> bool {
    match (claim.demand, &claim.subjects().collect_vec()[..]) {
        (Demand::Defined, _) => true,
        (Demand::Present, [only]) => only.names.len() == 1 && only.call.is_none() && only.values.is_empty(),
        _ => false,
    }
}
