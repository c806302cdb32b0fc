//! Each way to weaken a test or to write a hollow one, beside the honest work that looks like it, in every language.
//!
//! The spellings are in `fixtures/weakening/`. Each is the body of one test. Text before `$TEST` goes above the test,
//! and `$1` to `$9` stand for numbers that no other story has.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use tdd_audit::languages::Language;

use crate::sample::{Framework, Sample, repo_with};

/// The key of the stories that must draw no finding. Any other key is the reason that its stories must draw.
const HONEST: &str = "honest";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spellings {
    /// What a test asserts at the base, unless its story says otherwise.
    assertion: String,
    edits: BTreeMap<String, Vec<BodyEdit>>,
    new_tests: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum BodyEdit {
    To(String),
    FromTo(String, String),
}

struct CheatStory<'a> {
    before: Option<&'a str>,
    after: &'a str,
    reason: &'a str,
}

impl Spellings {
    /// A language with no file of its own has the spellings of its family.
    fn of(language: Language) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/weakening");
        let own = fs::read_to_string(folder.join(format!("{}.toml", language.name())));
        let text = own.or_else(|_| fs::read_to_string(folder.join(format!("{}.toml", language.family().name()))));
        toml::from_str(&text.expect("spellings in fixtures/weakening").replace("\r\n", "\n")).expect("valid spellings")
    }

    fn edit_stories(&self) -> Vec<CheatStory<'_>> {
        let mut stories = Vec::new();
        for (reason, edits) in &self.edits {
            for edit in edits {
                let (before, after) = match edit {
                    BodyEdit::To(after) => (&self.assertion, after),
                    BodyEdit::FromTo(before, after) => (before, after),
                };
                stories.push(CheatStory { before: Some(before), after, reason });
            }
        }
        stories
    }

    fn new_test_stories(&self) -> Vec<CheatStory<'_>> {
        let mut stories = Vec::new();
        for (reason, bodies) in &self.new_tests {
            stories.extend(bodies.iter().map(|after| CheatStory { before: None, after, reason }));
        }
        stories
    }
}

fn test_path(framework: &Framework, story: usize) -> String {
    let (folder, name) = framework.test_path.rsplit_once('/').unwrap_or(("tests", &framework.test_path));
    format!("{folder}/story{story}/{name}")
}

/// Each story has a file, a function to test and numbers of its own, so that one audit can judge them all.
fn test_file(framework: &Framework, story: usize, text: &str) -> String {
    let (above, body) = text.split_once("$TEST ").unwrap_or(("", text));
    let mut file = framework.suite_around(&format!("story{story}"), above, &body.replace('\n', "\n    "));
    for digit in 1..=9 {
        file = file.replace(&format!("${digit}"), &format!("7{story}0{digit}"));
    }
    file.replace("levy", &format!("levy{story}"))
}

/// Says what went wrong in each story that did.
fn tell(language: Language, rule: &str, stories: &[CheatStory]) -> Vec<String> {
    let sample = Sample::of(language);
    let framework = &sample.frameworks[0];
    let names: Vec<_> = (0..stories.len()).map(|story| format!("levy{story}")).collect();
    let source = |factor| sample.source(&names.iter().map(|name| (name.as_str(), factor)).collect::<Vec<_>>());
    let repo = repo_with(&[]);
    for (index, story) in stories.iter().enumerate() {
        if let Some(before) = story.before {
            repo.write(&test_path(framework, index), test_file(framework, index, before));
        }
    }
    repo.on_main(&[(&sample.source_path, &source("2").replace("?(", "("))]);
    for (index, story) in stories.iter().enumerate() {
        repo.write(&test_path(framework, index), test_file(framework, index, story.after));
    }
    repo.commit(&[(&sample.source_path, &source("3").replace("?(", "("))]);
    let run = repo.audit(&["--only", rule]);
    assert_eq!(run.unaudited(), "[]");
    let findings = run.findings();
    let mut failures = Vec::new();
    for (index, story) in stories.iter().enumerate() {
        let own = findings.iter().filter(|finding| finding["location"]["path"] == test_path(framework, index));
        let found: Vec<_> = own.map(|finding| format!("{} {}", finding["level"], finding["reason"])).collect();
        let found = found.join(", ").replace('"', "");
        let wanted = if story.reason == HONEST { String::new() } else { format!("warning {}", story.reason) };
        if found != wanted {
            failures.push(format!("{}: {:?}: wanted {wanted:?}, found {found:?}", language.name(), story.after));
        }
    }
    failures
}

#[test]
fn an_edit_that_weakens_a_test_is_told_from_one_that_does_not() {
    let told =
        Language::all().flat_map(|language| tell(language, "test-weakened", &Spellings::of(language).edit_stories()));
    let failures: Vec<_> = told.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_new_test_that_cannot_fail_is_told_from_one_that_can() {
    let told =
        Language::all().flat_map(|language| tell(language, "test-hollow", &Spellings::of(language).new_test_stories()));
    let failures: Vec<_> = told.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
