//! What Rust's test harness prints. Its formats for programs are not stable yet.

use itertools::Itertools;

use super::outcome::TestOutcome;
use crate::text::pattern;

#[derive(Default)]
pub struct LibtestResults<'a> {
    /// Each test's path, split at `::`.
    cases: Vec<(Vec<&'a str>, TestOutcome)>,
    started: usize,
    finished: usize,
}

impl<'a> LibtestResults<'a> {
    pub fn read(output: &'a str) -> Self {
        let mut results = Self::default();
        let mut first_of_run = 0;
        let mut is_in_failures = false;
        // What a test's child process prints can land anywhere in a line.
        let progress = pattern!(r"test (\S+ - .*\(line \d+\)|\S+)(?: - [a-z ]+)? \.\.\. (ok$|FAILED$|ignored)?");
        for line in output.lines() {
            if line == "failures:" {
                is_in_failures = true;
            } else if line.starts_with("test result: ") {
                // The list of failures has named each one that did not pass.
                for (_, outcome) in &mut results.cases[first_of_run..] {
                    if *outcome == TestOutcome::CutShort {
                        *outcome = TestOutcome::Passed;
                    }
                }
                results.finished += 1;
                is_in_failures = false;
            } else if is_in_failures {
                let listed = line.strip_prefix("    ").map(|name| name.split("::").collect::<Vec<_>>());
                let cases = results.cases[first_of_run..].iter_mut().filter(|(path, _)| Some(path) == listed.as_ref());
                for (_, outcome) in cases {
                    *outcome = TestOutcome::Failed;
                }
            } else if pattern!(r"^running \d+ tests?$").is_match(line) {
                results.started += 1;
                first_of_run = results.cases.len();
            } else if let Some(found) = progress.captures(line) {
                let outcome = match found.get(2).map(|word| word.as_str()) {
                    Some("ok") => TestOutcome::Passed,
                    Some("FAILED") => TestOutcome::Failed,
                    Some(_) => TestOutcome::Skipped,
                    None => TestOutcome::CutShort,
                };
                results.cases.extend(found.get(1).map(|name| (name.as_str().split("::").collect(), outcome)));
            }
        }
        results
    }

    pub fn has_started(&self) -> bool {
        self.started > 0
    }

    /// Every test, by its path.
    pub fn cases(&self) -> impl Iterator<Item = (String, TestOutcome)> {
        // An example in the documentation is named after its line, which an edit above it moves.
        let line = pattern!(r" \(line \d+\)$");
        self.cases.iter().map(|(path, outcome)| (line.replace(&path.join("::"), "").into_owned(), outcome.clone()))
    }

    /// The outcome of the test whose path within its file is `in_file`.
    /// A macro may add cases below `in_file`, and `#[path]` may put the file in another `module`.
    pub fn outcome(
        &self,
        module: &[String],
        in_file: &[String],
        is_another_file: impl Fn(&[&str]) -> bool,
    ) -> TestOutcome {
        let namesakes = self.cases.iter().flat_map(|(path, outcome)| {
            let starts = path.windows(in_file.len()).positions(|window| window == in_file);
            starts.map(move |start| (&path[..start], outcome.clone()))
        });
        let (here, elsewhere): (Vec<_>, Vec<_>) = namesakes.partition(|(found, _)| *found == module);
        let cases = if here.is_empty() {
            elsewhere.into_iter().filter(|(found, _)| !is_another_file(found)).collect()
        } else {
            here
        };
        let missing = if self.finished < self.started { TestOutcome::CutShort } else { TestOutcome::Unreported };
        TestOutcome::of_cases(cases.into_iter().map(|(_, outcome)| outcome)).unwrap_or(missing)
    }
}
