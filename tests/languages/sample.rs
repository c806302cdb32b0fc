//! The small project that each file of `fixtures/languages/` describes.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use tdd_audit::languages::Language;

use crate::support::{Repo, Run};

/// Some text of a test file, and what replaces it.
pub type Edit = (String, String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    pub source_path: String,
    /// Holds `$FUNCTIONS`.
    source: String,
    /// Holds `$NAME` and `$FACTOR`.
    function: String,
    /// A source file that only declares a function.
    pub stub: String,
    pub frameworks: Vec<Framework>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Framework {
    pub name: String,
    /// Named after the source file.
    pub test_path: String,
    /// Holds `$CASES`.
    suite: String,
    /// Holds `$NAME` and `$ASSERTION`.
    case: String,
    /// Holds the `$NAME` of the function that it checks.
    assertion: String,
    pub skips: Vec<Edit>,
    #[serde(default)]
    pub platform_skips: Vec<Edit>,
    #[serde(default)]
    pub focuses: Vec<Edit>,
}

impl Sample {
    /// The source file, with any code in place of its functions.
    pub fn source_with(&self, code: &str) -> String {
        self.source.replace("$FUNCTIONS", code)
    }

    pub fn of(language: Language) -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/languages/{}.toml", language.name()));
        let text = fs::read_to_string(&path).unwrap_or_else(|_| panic!("each language needs {}", path.display()));
        toml::from_str(&text.replace("\r\n", "\n")).expect("a valid sample")
    }

    /// The source file, with a function for each name and factor.
    pub fn source(&self, functions: &[(&str, &str)]) -> String {
        let functions =
            functions.iter().map(|(name, factor)| self.function.replace("$NAME", name).replace("$FACTOR", factor));
        self.source.replace("$FUNCTIONS", &functions.collect::<String>())
    }
}

impl Framework {
    /// The test file, with a case for each name. A case checks the function beside its name, if there is one.
    pub fn suite(&self, cases: &[(&str, Option<&str>)]) -> String {
        let mut text = String::new();
        for (name, checked) in cases {
            let assertion = checked.map(|function| self.assertion.replace("$NAME", function)).unwrap_or_default();
            text += &self.case.replace("$NAME", name).replace("$ASSERTION", &assertion);
        }
        self.suite.replace("$CASES", &text)
    }

    /// The test file, with one case that has this body and some text above it.
    pub fn suite_around(&self, name: &str, above: &str, body: &str) -> String {
        let case = self.case.replace("    fees.reset()\n", "").replace("$NAME", name).replace("$ASSERTION", body);
        self.suite.replace("$CASES", &format!("{above}{case}"))
    }
}

/// A repository with some files on `main`, and an empty `feature` checked out.
pub fn repo_with(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::init(&[]);
    repo.commit(files);
    repo.git(&["checkout", "-q", "-b", "feature"]);
    repo
}

/// The level and reason of each finding, in order.
pub fn verdicts(run: &Run) -> Vec<String> {
    let findings = run.faults();
    let mut verdicts: Vec<_> =
        findings.iter().map(|finding| format!("{} {}", finding["level"], finding["reason"]).replace('"', "")).collect();
    verdicts.sort();
    verdicts
}
