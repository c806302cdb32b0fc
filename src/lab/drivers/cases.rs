//! Finds a test, as its source declares it, among the cases in any runner's report.
//!
//! No two runners name a case alike. So a case must bear the test's name, and then the case that says most about the
//! test's place, and least about any other, is taken.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use regex::Regex;

use super::{SuiteResult, titles};
use crate::lab::outcome::TestOutcome;
use crate::lab::scratch::Scratch;
use crate::model::role::Role;
use crate::read::code::NewTest;
use crate::text::pattern;

/// Words that runners put before a title, as in `test_0001_rounds up`.
const ADDED_WORDS: [&str; 4] = ["test", "it", "property", "should"];
/// What ends a module, class or group that a runner puts before a name.
const QUALIFIERS: [&str; 7] = [".", "::", "/", "#", " > ", " › ", ": "];
/// What runners put after the name of a test with parameters or subtests.
const PARAMETERS: &str = r"(?:\s*[\[(<{/].*| with data set .*| #\d+)?";

#[derive(Clone, Debug)]
pub struct ReportedCase {
    pub name: String,
    /// Its class, module or groups. This and `file` are empty if the runner does not give them.
    pub class: String,
    pub file: String,
    pub line: Option<usize>,
    pub outcome: TestOutcome,
}

/// How well a case fits a test. A greater value is a better fit, and an earlier field counts for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CaseFit {
    is_on_the_line: bool,
    /// How many words of the test's path and scope the case has.
    shared_words: usize,
    foreign_words: Reverse<usize>,
    /// The name is spelt as in the source, with no parameters that might be part of another test's title.
    is_spelt_alike: bool,
}

/// A test, in the forms in which a report may have it.
struct SoughtTest<'a> {
    test: &'a NewTest,
    source: String,
    /// The name as it is written, and then with any letter case and any separator between its words.
    /// The first group is what comes before it.
    spellings: Vec<Regex>,
    /// The words of its path and scope.
    place: BTreeSet<String>,
}

/// The outcome of each test, in order.
pub fn outcomes(scratch: &Scratch, tests: &[&NewTest], cases: &[ReportedCase]) -> Vec<TestOutcome> {
    let test_files = test_file_stems(scratch);
    tests.iter().map(|test| SoughtTest::new(scratch, test).outcome(cases, &test_files)).collect()
}

pub fn suite_result(cases: Vec<ReportedCase>, has_succeeded: bool) -> SuiteResult {
    SuiteResult::new(cases.into_iter().map(|case| (case.full_name(), case.outcome)), has_succeeded)
}

/// Whether a test stands for a whole file, in a language whose tests cannot be told apart.
pub fn is_whole_file(test: &NewTest) -> bool {
    test.name == test.path.file_name()
}

fn test_file_stems(scratch: &Scratch) -> BTreeSet<String> {
    let paths = scratch.files.keys().map(|path| path.to_string_lossy().replace('\\', "/"));
    let tests = paths.filter(|path| scratch.input.policy.paths.role(path) == Role::Test);
    tests.map(|path| stem(&path).to_owned()).collect()
}

fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

impl ReportedCase {
    fn full_name(&self) -> String {
        [&self.file, &self.class, &self.name].into_iter().filter(|part| !part.is_empty()).join(" ")
    }

    /// Whether it stands for code that runs before a group of tests, and whose failure kept them from running.
    fn is_failed_set_up(&self) -> bool {
        let names = pattern!(r#"^"before (all|each)" hook|\(setUpAll\)$|^(initializationError|classMethod)$"#);
        self.outcome == TestOutcome::Failed && names.is_match(&self.name)
    }

    /// Whether it is in the file; none if the runner does not say. The runner's path may start anywhere.
    fn is_in(&self, path: &str) -> Option<bool> {
        let file = self.file.replace('\\', "/");
        let file = Path::new(file.trim_start_matches("./"));
        if self.file.is_empty() { None } else { Some(file.ends_with(path) || Path::new(path).ends_with(file)) }
    }
}

impl<'a> SoughtTest<'a> {
    fn new(scratch: &Scratch, test: &'a NewTest) -> Self {
        let source = scratch.read(&*test.path);
        let written = titles::filled_in(&test.name);
        let loose = pattern!(r"[ _]+").replace_all(&written, "[ _]+");
        let spellings = [format!(r"(?s)^(.*?){written}\s*$"), format!(r"(?si)^(.*?){loose}{PARAMETERS}\s*$")];
        let spellings = spellings.iter().filter_map(|spelling| Regex::new(spelling).ok()).collect();
        let place = words(&test.path).chain(test.scope.iter().flat_map(|name| words(name))).collect();
        Self { test, source, spellings, place }
    }

    fn outcome(&self, cases: &[ReportedCase], test_files: &BTreeSet<String>) -> TestOutcome {
        let path = &*self.test.path;
        let nearby: Vec<_> = cases.iter().filter(|case| !self.is_elsewhere(case, test_files)).collect();
        let fits = nearby.iter().filter_map(|case| Some((self.fit(case)?, *case)));
        let mut own: Vec<_> = fits.max_set_by(|a, b| a.0.cmp(&b.0)).into_iter().map(|(_, case)| case).collect();
        if is_whole_file(self.test) {
            own = nearby.iter().copied().filter(|case| self.is_named_after_the_file(case)).collect();
        } else if own.is_empty() {
            // The title may be computed, or the runner may make one up.
            own = nearby.iter().copied().filter(|case| self.is_on_the_line(case)).collect();
        }
        if own.is_empty() {
            own = nearby.iter().copied().filter(|case| case.is_failed_set_up()).collect();
        }
        let by_own_cases = TestOutcome::of_cases(own.into_iter().map(|case| case.outcome.clone()));
        let by_the_file = || TestOutcome::of_cases(cases.iter().filter_map(|case| outcome_of_file(case, path)));
        by_own_cases.or_else(by_the_file).unwrap_or(TestOutcome::Unreported)
    }

    /// Whether the report places a case in another file.
    fn is_elsewhere(&self, case: &ReportedCase, test_files: &BTreeSet<String>) -> bool {
        if let Some(is_here) = case.is_in(&self.test.path) {
            return !is_here;
        }
        let mut steps = case.class.split(['.', '/', '\\', '$', '+', ':']);
        let is_own = |step: &str| step == stem(&self.test.path) || self.test.scope.iter().any(|name| name == step);
        !steps.clone().any(is_own) && steps.next_back().is_some_and(|last| test_files.contains(last))
    }

    fn is_on_the_line(&self, case: &ReportedCase) -> bool {
        case.line == Some(self.test.line) && case.is_in(&self.test.path) == Some(true)
    }

    fn is_named_after_the_file(&self, case: &ReportedCase) -> bool {
        let class: Vec<_> = words(&case.class).collect();
        let path = &self.test.path;
        case.is_in(path).unwrap_or_else(|| words(stem(path)).all(|word| class.contains(&word)))
    }

    fn fit(&self, case: &ReportedCase) -> Option<CaseFit> {
        let mut spellings = self.spellings.iter().enumerate();
        let (spelling, found) =
            spellings.find_map(|(place, spelling)| Some((place, spelling.captures(&case.name)?)))?;
        let before = &found[1];
        let is_qualified = QUALIFIERS.iter().any(|qualifier| before.ends_with(qualifier));
        let is_explained = !before.ends_with(char::is_alphanumeric) && words(before).all(|word| self.explains(&word));
        if !is_qualified && !is_explained || self.is_title_of_another(&case.name) {
            return None;
        }
        let said: BTreeSet<_> = words(&case.class).chain(words(before)).collect();
        let shared_words = said.intersection(&self.place).count();
        let is_numbered = |word: &&String| word.bytes().all(|byte| byte.is_ascii_digit());
        Some(CaseFit {
            is_spelt_alike: spelling == 0,
            is_on_the_line: self.is_on_the_line(case),
            shared_words,
            foreign_words: Reverse(said.difference(&self.place).filter(|word| !is_numbered(word)).count()),
        })
    }

    fn explains(&self, word: &str) -> bool {
        self.place.contains(word) || ADDED_WORDS.contains(&word) || word.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// Whether the test's file spells out another test by this name.
    fn is_title_of_another(&self, name: &str) -> bool {
        let is_declared = pattern!(r"^\w+$").is_match(name) && self.source.contains(&format!(" {name}("));
        !titles::is_name_of(self.test, name) && (is_declared || titles::is_quoted(name, "", &self.source))
    }
}

/// What a case that stands for a whole file says of the tests in it.
/// CTest names a program after its source. Other runners name a file by its path or module when they cannot load it.
fn outcome_of_file(case: &ReportedCase, path: &str) -> Option<TestOutcome> {
    if case.name == stem(path) && case.class == case.name {
        return Some(case.outcome.clone());
    }
    let module = Path::new(path).with_extension("");
    let named = case.name.replace('\\', "/");
    let is_named = Path::new(path).ends_with(&named) || Path::new(&named).ends_with(path);
    if case.name.is_empty() || !is_named && !module.ends_with(named.replace('.', "/")) {
        return None;
    }
    match case.outcome {
        TestOutcome::Failed | TestOutcome::Unbuilt => Some(TestOutcome::Unbuilt),
        TestOutcome::Skipped => Some(TestOutcome::Skipped),
        _ => None,
    }
}
