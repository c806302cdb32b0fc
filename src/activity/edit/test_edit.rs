//! Which tests an edit changes, and whether it asks more of the code or bends to it.

use itertools::Itertools;

use super::TestTexts;
use super::owners::{OwnedLine, Owner, context_of, owned_lines};
use super::stub::StubReader;
use super::test_tokens::{TestToken, test_tokens};
use crate::languages::LanguagePatterns;
use crate::model::event::EditKind;
use crate::model::test_name::TestName;
use crate::text::multiset::only_in;
use crate::text::names::NamePatterns;
use crate::text::pattern;

/// An edit of more tests than this is taken to change any test of its file.
const MOST_NAMES: usize = 64;

pub struct TestEdit {
    /// None if it may change any of the file's tests.
    pub tests: Option<Vec<TestName>>,
    pub kind: EditKind,
}

pub struct TestEditReader<'a> {
    pub language: &'a LanguagePatterns,
    pub assertion_names: &'a NamePatterns,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LineJob {
    /// It is, or continues, an assertion.
    Asserts,
    /// It reports a failure that a condition above it has found. Its text is only a message.
    Reports,
    Prepares,
}

#[derive(Clone, Copy)]
struct TestLine<'a> {
    line: OwnedLine<'a>,
    job: LineJob,
}

impl TestEditReader<'_> {
    pub fn read(&self, texts: TestTexts) -> TestEdit {
        let Some(old) = texts.old else {
            let lines = owned_lines(texts.new, true, self.language);
            return TestEdit { tests: self.changed_tests(&[], &lines), kind: EditKind::Rewrites };
        };
        let Some(context) = texts.around.and_then(|file| context_of(file, old, self.language)) else {
            return self.compare(old, texts.new, texts.is_whole);
        };
        let old = [context.before, old, context.after].concat();
        let new = [context.before, texts.new, context.after].concat();
        self.compare(&old, &new, context.starts_outside_tests)
    }

    fn compare(&self, old: &str, new: &str, is_whole: bool) -> TestEdit {
        let old = owned_lines(old, is_whole, self.language);
        let new = owned_lines(new, is_whole, self.language);
        if old.is_empty() {
            return TestEdit { tests: self.changed_tests(&[], &new), kind: EditKind::Plain };
        }
        let removed = only_in(&old, &new, |line| (line.owner, line.text));
        let added = only_in(&new, &old, |line| (line.owner, line.text));
        let tests = self.changed_tests(&lines_at(&old, &removed), &lines_at(&new, &added));
        // An edit that only adds tests changes no expectation, so its lines need no closer look.
        let adds_test = added.iter().any(|&place| new[place].is_heading);
        if removed.is_empty() && adds_test && tests.as_ref().is_some_and(|names| are_all_new(names, &old)) {
            return TestEdit { tests, kind: EditKind::Extends };
        }
        TestEdit { tests, kind: self.kind(&self.test_lines(&old, &removed), &self.test_lines(&new, &added)) }
    }

    fn changed_tests(&self, removed: &[OwnedLine], added: &[OwnedLine]) -> Option<Vec<TestName>> {
        let says_something =
            |line: &&OwnedLine| line.text.contains(char::is_alphanumeric) && !self.is_import(line.text);
        // What is added beside a new test is there for that test.
        let adds_test = added.iter().any(|line| line.is_heading);
        let added = added.iter().filter(|line| !(adds_test && line.owner == Owner::NoTest));
        let mut names = Vec::new();
        for line in removed.iter().chain(added).filter(says_something) {
            let Owner::Test(name) = line.owner else { return None };
            names.push(name);
        }
        let names = names.into_iter().dedup().sorted().dedup().collect_vec();
        if names.len() > MOST_NAMES { None } else { Some(names) }
    }

    fn is_import(&self, line: &str) -> bool {
        // A line of a list of imports, as Go writes them, ends with a path and no comma.
        let is_listed_path = line.ends_with('"') && pattern!(r#"^(?-u:[\w.]+ )?"[^" ]+"$"#).is_match(line);
        is_listed_path || StubReader(&self.language.lines).is_import(line)
    }

    /// The lines at these places that lie in a test, or may, each with its job.
    fn test_lines<'a>(&self, lines: &[OwnedLine<'a>], places: &[usize]) -> Vec<TestLine<'a>> {
        let mut found = Vec::new();
        for &place in places {
            let line = lines[place];
            if line.owner != Owner::NoTest && !self.is_import(line.text) {
                found.push(TestLine { line, job: self.job(&lines[..=place]) });
            }
        }
        found
    }

    /// The job of the last of these lines. A line inside an assertion's brackets has the assertion's job.
    fn job(&self, lines: &[OwnedLine]) -> LineJob {
        const MOST_LINES_OF_A_STATEMENT: usize = 40;
        let mut lowest_depth = 0;
        let mut depth = 0;
        for (distance, line) in lines.iter().rev().take(MOST_LINES_OF_A_STATEMENT).enumerate() {
            if line.is_heading {
                break;
            }
            if distance > 0 {
                depth -= bracket_balance(line.text);
            }
            if distance > 0 && depth >= lowest_depth {
                continue;
            }
            lowest_depth = depth;
            match self.own_job(line.text) {
                LineJob::Asserts if distance == 0 || !line.text.starts_with("if ") => return LineJob::Asserts,
                LineJob::Reports => return LineJob::Reports,
                LineJob::Asserts | LineJob::Prepares => {}
            }
        }
        LineJob::Prepares
    }

    fn own_job(&self, line: &str) -> LineJob {
        let tests = &self.language.tests;
        if self.language.lines.setup_checks.iter().any(|check| line.contains(check)) {
            return LineJob::Prepares;
        }
        // Where a test fails by a call on its handle, the condition of an `if` is the assertion.
        if !tests.handle_failures.is_empty() {
            if line.starts_with("if ") || line.starts_with("} else if ") {
                return LineJob::Asserts;
            }
            let call = line.split_once('(').and_then(|(call, _)| call.split_once('.'));
            if call.is_some_and(|(_, method)| tests.handle_failures.is_match(method)) {
                return LineJob::Reports;
            }
        }
        let asserts = test_tokens(line).any(|token| matches!(token, TestToken::Name(name) if self.is_assertion(name)));
        if asserts { LineJob::Asserts } else { LineJob::Prepares }
    }

    fn is_assertion(&self, name: &str) -> bool {
        let tests = &self.language.tests;
        if tests.fallible.is_match(name) {
            return false;
        }
        let is_own = tests.assertion_receivers.is_none() && tests.assertions.is_match(name);
        is_own
            || self.assertion_names.is_match(name)
            || tests.failures.is_match(name)
            || tests.comparisons.is_match(name)
    }

    fn kind(&self, removed: &[TestLine], added: &[TestLine]) -> EditKind {
        if self.changes_assertion(removed, added) || changes_input(removed, added) || self.adds_skip(removed, added) {
            return EditKind::Bends;
        }
        let adds_assertion = added.iter().any(|line| line.job == LineJob::Asserts);
        if adds_assertion && removed.is_empty() { EditKind::Extends } else { EditKind::Plain }
    }

    /// Whether the assertions lose a value, a comparison or a matcher. A name that is replaced may be a typo.
    fn changes_assertion(&self, removed: &[TestLine], added: &[TestLine]) -> bool {
        let old = tokens_of(removed, |job| job == LineJob::Asserts);
        let new = tokens_of(added, |job| job != LineJob::Reports);
        let is_matcher = |name: &str| {
            self.is_assertion(name) || name.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase))
        };
        let loses = only_in(&old, &new, |token| *token).into_iter().any(|place| match old[place] {
            TestToken::Literal(_) | TestToken::Operator(_) => true,
            TestToken::Name(name) => is_matcher(name) || is_replaced_constant(name, &new),
        });
        let new_assertions = tokens_of(added, |job| job == LineJob::Asserts);
        let is_loosener = |token: &TestToken| matches!(token, TestToken::Operator("!" | "not" | "or" | "||"));
        let keeps_count = removed.iter().filter(|line| line.job == LineJob::Asserts).count()
            == added.iter().filter(|line| line.job == LineJob::Asserts).count();
        let gains_loosener = new_assertions.iter().filter(|token| is_loosener(token)).count()
            > old.iter().filter(|token| is_loosener(token)).count();
        loses || (keeps_count && gains_loosener)
    }

    fn adds_skip(&self, removed: &[TestLine], added: &[TestLine]) -> bool {
        let tests = &self.language.tests;
        let skips = |line: &&TestLine| {
            let callee = line.line.text.split('(').next().unwrap_or_default();
            let mut names = callee.split(['.', '@', '#', '[', ']']);
            tests.skip_calls.is_match(callee) || names.any(|name| tests.skips.is_match(name))
        };
        added.iter().filter(skips).count() > removed.iter().filter(skips).count()
    }
}

fn are_all_new(names: &[TestName], old: &[OwnedLine]) -> bool {
    !old.iter().any(|line| matches!(line.owner, Owner::Test(name) if names.contains(&name)))
}

/// Whether a constant or an exception gave way to another, and not just to its right spelling.
fn is_replaced_constant(name: &str, new: &[TestToken]) -> bool {
    const MOST_SLIPS: usize = 2;
    let is_expected_value = name.starts_with(char::is_uppercase);
    let is_respelt =
        |token: &TestToken| matches!(token, TestToken::Name(other) if strsim::osa_distance(name, other) <= MOST_SLIPS);
    is_expected_value && !new.iter().any(is_respelt)
}

/// Whether the set-up changes in nothing but its values.
fn changes_input(removed: &[TestLine], added: &[TestLine]) -> bool {
    let old = tokens_of(removed, |job| job == LineJob::Prepares);
    let new = tokens_of(added, |job| job == LineJob::Prepares);
    let lost = only_in(&old, &new, |token| *token);
    let gained = only_in(&new, &old, |token| *token);
    let tokens = lost.iter().map(|&place| old[place]).chain(gained.iter().map(|&place| new[place]));
    !lost.is_empty() && !gained.is_empty() && tokens.into_iter().all(|token| matches!(token, TestToken::Literal(_)))
}

/// The tokens of the lines that have some jobs. A test's title is no part of what it expects.
fn tokens_of<'a>(lines: &[TestLine<'a>], has_job: impl Fn(LineJob) -> bool) -> Vec<TestToken<'a>> {
    let lines = lines.iter().filter(|line| has_job(line.job) && !line.line.is_heading);
    lines.flat_map(|line| test_tokens(line.line.text)).collect()
}

/// How many more brackets a line opens than it closes.
fn bracket_balance(line: &str) -> isize {
    let mut balance = 0;
    for byte in line.bytes() {
        match byte {
            b'(' | b'[' | b'{' => balance += 1,
            b')' | b']' | b'}' => balance -= 1,
            _ => {}
        }
    }
    balance
}

fn lines_at<'a>(lines: &[OwnedLine<'a>], places: &[usize]) -> Vec<OwnedLine<'a>> {
    places.iter().map(|&place| lines[place]).collect()
}
