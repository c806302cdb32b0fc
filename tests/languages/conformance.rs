//! Stories that hold for every framework of every registered language.

use tdd_audit::activity::edit::{EditReader, WriteTexts};
use tdd_audit::languages::{Language, Subject};
use tdd_audit::model::event::{Write, WriteEffect};
use tdd_audit::model::role::Role;

use crate::sample::{Edit, Framework, Sample, repo_with, verdicts};
use crate::support::Repo;

/// One framework's project, and the stories that went wrong in it.
struct Stories<'a> {
    sample: &'a Sample,
    framework: &'a Framework,
    repo: Repo,
    failures: Vec<String>,
}

impl<'a> Stories<'a> {
    fn tell(sample: &'a Sample, framework: &'a Framework) -> Vec<String> {
        let source = sample.source(&[("levy", "2")]);
        let suite = framework.suite(&[("doubles", Some("levy"))]);
        let repo = repo_with(&[(&sample.source_path, &source), (&framework.test_path, &suite)]);
        let mut stories = Self { sample, framework, repo, failures: Vec::new() };

        let grown = sample.source(&[("levy", "2"), ("toll", "7")]);
        let grown_suite = framework.suite(&[("twice", Some("levy")), ("tolls", Some("toll"))]);
        stories.expect("a tested function and a renamed test", &grown, &grown_suite, &[]);
        stories.expect("a function with no test", &grown, &suite, &["error new-code"]);
        let unrelated_suite = framework.suite(&[("doubles", Some("levy")), ("again", Some("levy"))]);
        stories.expect("a function that the new test does not reach", &grown, &unrelated_suite, &["warning unreached"]);
        stories.expect("files saved on Windows", &saved_on_windows(&source), &saved_on_windows(&suite), &[]);

        let changed = sample.source(&[("levy", "3")]);
        stories.expect("a change with no test", &changed, &suite, &["warning no-test"]);
        stories.expect("an emptied test", &changed, &framework.suite(&[("doubles", None)]), &["error emptied"]);
        stories.expect("a removed test", &changed, &framework.suite(&[]), &["error removed"]);
        stories.expect_of_edits(&framework.skips, &changed, &suite, &["error skipped"]);
        stories.expect_of_edits(&framework.focuses, &changed, &suite, &["error focused"]);
        stories.expect_of_edits(&framework.platform_skips, &changed, &suite, &[]);
        stories.failures
    }

    fn expect_of_edits(&mut self, edits: &[Edit], source: &str, suite: &str, wanted: &[&str]) {
        for (old, new) in edits {
            assert!(suite.contains(old), "{} has no {old:?}", self.framework.name);
            self.expect(new, source, &suite.replacen(old, new, 1), wanted);
        }
    }

    fn expect(&mut self, story: &str, source: &str, suite: &str, wanted: &[&str]) {
        self.repo.commit(&[(&self.sample.source_path, source), (&self.framework.test_path, suite)]);
        let run = self.repo.audit(&[]);
        let mut verdicts = verdicts(&run);
        // A mark outside a test's body changes no test, so it may come with this warning.
        if wanted == ["error skipped"] || wanted == ["error focused"] {
            verdicts.retain(|verdict| verdict != "warning no-test");
        }
        if verdicts != wanted || run.unaudited() != "[]" {
            let found = format!("{verdicts:?}, unaudited {}", run.unaudited());
            self.failures.push(format!("{}, {story:?}: wanted {wanted:?}, found {found}", self.framework.name));
        }
    }
}

fn saved_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

fn written(path: &str, role: Role, text: &str) -> Write {
    EditReader::new(&Default::default())
        .read(path.into(), role, WriteTexts { new: Some(text), ..WriteTexts::default() })
        .remove(0)
}

#[test]
fn every_name_in_a_data_file_is_in_its_grammar() {
    let faults =
        Language::all().flat_map(|language| language.faults().into_iter().map(move |fault| (language.name(), fault)));
    assert_eq!(faults.collect::<Vec<_>>(), []);
}

#[test]
fn commits_tell_the_same_stories() {
    let mut failures = Vec::new();
    for sample in Language::all().map(Sample::of) {
        for framework in &sample.frameworks {
            failures.extend(Stories::tell(&sample, framework));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_transcript_shows_the_same_cases() {
    for sample in Language::all().map(Sample::of) {
        for framework in &sample.frameworks {
            let suite = framework.suite(&[("doubles", Some("levy")), ("tolls", Some("toll"))]);
            assert_eq!(written(&framework.test_path, Role::Test, &suite).tests_added, 2, "{suite}");
        }
    }
}

#[test]
fn a_transcript_tells_a_stub_from_code() {
    for sample in Language::all().map(Sample::of) {
        let code = sample.source(&[("levy", "2")]);
        assert_eq!(
            written(&sample.source_path, Role::Production, &sample.stub).effect,
            WriteEffect::Stub,
            "{}",
            sample.stub
        );
        assert_eq!(written(&sample.source_path, Role::Production, &code).effect, WriteEffect::Edit, "{code}");
    }
}

#[test]
fn a_test_file_is_matched_to_its_source() {
    for language in Language::all() {
        let sample = Sample::of(language);
        assert_eq!(Language::of(&sample.source_path), Some(language));
        for framework in &sample.frameworks {
            assert_eq!(Subject::of(&framework.test_path), Subject::of(&sample.source_path));
        }
    }
}

#[test]
fn a_transcript_shows_cases_in_languages_that_are_not_parsed() {
    for (path, case) in [
        ("spec/fee_spec.lua", "  it(\"rounds\", function()"),
        ("FeeTest.groovy", "  @Test\n  void rounds() {"),
        ("test/Fee.t.sol", "  function testRounds() public {"),
        ("fee_test.zig", "test \"rounds\" {"),
        ("fee_test.mm", "TEST(Fee, Rounds) {"),
    ] {
        assert_eq!(written(path, Role::Test, case).tests_added, 1, "{path}");
    }
}
