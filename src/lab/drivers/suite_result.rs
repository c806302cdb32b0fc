//! What a run of a whole suite shows.

use std::collections::BTreeMap;

use crate::lab::outcome::TestOutcome;

/// The name under which a result holds what the runner ties to no test.
const UNNAMED: &str = "";

#[derive(Clone, Debug, Default)]
pub struct SuiteResult {
    /// The outcome of each test, and of each file that could not be loaded, under the runner's name for it.
    cases: BTreeMap<String, TestOutcome>,
}

impl SuiteResult {
    /// `has_succeeded` is what the runner's exit status says. A failure that no case explains is a crash.
    pub(super) fn new(cases: impl IntoIterator<Item = (String, TestOutcome)>, has_succeeded: bool) -> Self {
        let mut result = Self::default();
        for (name, outcome) in cases {
            let known = result.cases.entry(name).or_insert(TestOutcome::Unreported);
            if outcome > *known {
                *known = if outcome == TestOutcome::CutShort { TestOutcome::Failed } else { outcome };
            }
        }
        if !has_succeeded && !result.cases.values().any(is_failure) {
            result.cases.insert(UNNAMED.into(), TestOutcome::Failed);
        }
        result
    }

    pub fn unnamed(outcome: TestOutcome) -> Self {
        Self { cases: BTreeMap::from([(UNNAMED.into(), outcome)]) }
    }

    /// `Passed` if a test passed and nothing went wrong. `Unreported` or `Skipped` if no test ran.
    pub fn outcome(&self) -> TestOutcome {
        TestOutcome::of_cases(self.cases.values().cloned()).unwrap_or(TestOutcome::Unreported)
    }

    /// The outcome, leaving aside what failed in an earlier run too, such as a test that needs a network.
    /// It is `Unreported` if nothing is left. If the earlier run had failures, neither may stop at the first.
    pub fn outcome_since(&self, earlier: &Self) -> TestOutcome {
        let news = self.cases.iter().filter(|(name, outcome)| {
            matches!(outcome, TestOutcome::Error(_)) || !earlier.cases.get(*name).is_some_and(is_failure)
        });
        TestOutcome::of_cases(news.map(|(_, outcome)| outcome.clone())).unwrap_or(TestOutcome::Unreported)
    }

    /// The runner's names for the tests that failed and the files that could not be loaded, where it gives them.
    pub fn failed_tests(&self) -> impl Iterator<Item = &str> {
        let failed = self.cases.iter().filter(|(name, outcome)| *name != UNNAMED && is_failure(outcome));
        failed.map(|(name, _)| name.as_str())
    }
}

fn is_failure(outcome: &TestOutcome) -> bool {
    matches!(outcome, TestOutcome::Failed | TestOutcome::Unbuilt)
}
