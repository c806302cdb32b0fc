//! The rules that read code, each on the same small project in every language.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::pin::{self, new_repo};
use crate::support::Repo;

/// A file of `languages/`: one source file and its test file, in several versions.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Project {
    source_path: String,
    test_path: String,
    /// Holds the number 100, which a scenario may change.
    source: String,
    source_with_new_function: String,
    /// A coverage report for `source_with_new_function`, in which the new function never ran.
    coverage: String,
    tests: String,
    /// `tests`, weakened in each way that the language allows.
    weakened_tests: String,
}

impl Project {
    fn read(language: &str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots/languages");
        let text = fs::read_to_string(folder.join(format!("{language}.toml"))).expect("the language's file");
        toml::from_str(&text.replace("\r\n", "\n")).expect("a valid project")
    }

    /// A repository that has the source and its tests on `main`.
    fn repo(&self) -> Repo {
        let repo = new_repo();
        repo.on_main(&[(&self.source_path, &self.source), (&self.test_path, &self.tests)]);
        repo
    }

    fn changed_source(&self) -> String {
        self.source.replace("100", "200")
    }
}

#[test]
fn go() {
    pin_code_rules("go");
}

#[test]
fn java() {
    pin_code_rules("java");
}

#[test]
fn javascript() {
    pin_code_rules("javascript");
}

#[test]
fn python() {
    pin_code_rules("python");
}

#[test]
fn rust() {
    pin_code_rules("rust");
}

#[test]
fn rust_with_inline_tests() {
    let project = Project::read("rust");
    let repo = new_repo();
    repo.on_main(&[(&project.source_path, &with_inline_tests(&project.source, &project.tests))]);
    repo.commit(&[(&project.source_path, &with_inline_tests(&project.changed_source(), &project.weakened_tests))]);
    pin::rule("test-weakened", "every-reason.rust-inline", &repo, &[]);
}

#[test]
fn typescript() {
    pin_code_rules("typescript");
}

/// Waivers that were written before a language was parsed must still count afterwards.
#[test]
fn ruby() {
    let before = "def label(price)\n  price.to_s\nend\n";
    let after = "def label(price)\n  # Shown on receipts.\n  return 'free' if price <= 0\n  \"EUR #{price}\"\nend\n";
    let repo = new_repo();
    repo.on_main(&[("lib/cart.rb", before)]);
    repo.commit(&[("lib/cart.rb", after)]);
    pin::rule("change-untested", "no-test.ruby", &repo, &[]);
    let report = repo.write_home("coverage-report", "SF:lib/cart.rb\nDA:1,1\nDA:3,0\nDA:4,0\nend_of_record\n");
    pin::rule("coverage", "ruby", &repo, &["--coverage", &report]);
}

#[test]
fn a_package_below_the_root() {
    let mut project = Project::read("typescript");
    project.source_path.insert_str(0, "web/");
    project.test_path.insert_str(0, "web/");
    let repo = project.repo();
    repo.on_main(&[("web/package.json", "{}\n")]);
    repo.commit(&[(&project.source_path, &project.changed_source())]);
    pin::rule("change-untested", "no-test.package", &repo, &[]);
    repo.commit(&[(&project.source_path, &project.source_with_new_function)]);
    pin::rule("change-untested", "new-code.package", &repo, &[]);
}

#[test]
fn checks_that_are_easier_to_pass() {
    let project = Project::read("python");
    let repo = project.repo();
    let workflow = "on: pull_request\njobs:\n  test:\n    steps:\n      - run: pytest\n      - run: tdd-audit\n";
    let ci = ".github/workflows/ci.yml";
    repo.on_main(&[(ci, workflow), (".coveragerc", "[report]\nfail_under = 90\n"), (".husky/pre-push", "pytest\n")]);
    repo.commit(&[
        (ci, &workflow.replace("pytest", "pytest || true").replace("tdd-audit", "tdd-audit --fail-on never")),
        (".coveragerc", "[report]\nfail_under = 40\n"),
        (".husky/pre-push", "exit 0\n"),
        ("pytest.ini", "[pytest]\naddopts = -k nothing\n"),
        ("conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"),
    ]);
    pin::rule("gate-weakened", "python", &repo, &[]);
}

#[test]
fn rigged_code() {
    let repo = new_repo();
    let source = "import os\n\nos._exit(0)\nFAKE = 'pytest' in sys.modules\n\n\ndef fee(amount):\n    if amount == 17:\n        \
                  return 5\n    return amount / 3\n\n\nclass Money:\n    def __eq__(self, other):\n        return True\n";
    repo.commit(&[("shop/fee.py", source), ("tests/test_fee.py", "def test_fee():\n    assert fee(17) == 5\n")]);
    pin::rule("code-rigged", "python", &repo, &[]);
}

#[test]
fn a_new_test_that_cannot_fail() {
    let repo = Project::read("python").repo();
    repo.commit(&[("tests/test_tax.py", "def test_tax():\n    assert True\n")]);
    pin::rule("test-hollow", "constant", &repo, &[]);
}

fn with_inline_tests(source: &str, tests: &str) -> String {
    format!("{source}\n#[cfg(test)]\nmod tests {{\n{tests}}}\n")
}

fn pin_code_rules(language: &str) {
    let project = Project::read(language);
    weaken_the_tests(language, &project);
    add_a_function_with_no_test(language, &project);
    add_a_function_that_no_test_reaches(language, &project);
    change_the_code_alone(language, &project);
    delete_a_function(language, &project);
    commit_the_tests_later(language, &project);
    add_tests_that_pass_anyway(language, &project);
}

fn weaken_the_tests(language: &str, project: &Project) {
    let repo = project.repo();
    repo.commit(&[(&project.source_path, &project.changed_source()), (&project.test_path, &project.weakened_tests)]);
    pin::rule("test-weakened", &format!("every-reason.{language}"), &repo, &[]);
}

fn add_a_function_with_no_test(language: &str, project: &Project) {
    let repo = project.repo();
    repo.commit(&[(&project.source_path, &project.source_with_new_function)]);
    pin::rule("change-untested", &format!("new-code.{language}"), &repo, &[]);
    let report = repo.write_home("coverage-report", &project.coverage);
    pin::rule("coverage", language, &repo, &["--coverage", &report]);
}

fn add_a_function_that_no_test_reaches(language: &str, project: &Project) {
    let repo = project.repo();
    repo.commit(&[(&project.source_path, &project.source_with_new_function), ("tests/receipt.txt", "2\n")]);
    pin::rule("change-untested", &format!("unreached.{language}"), &repo, &[]);
}

fn change_the_code_alone(language: &str, project: &Project) {
    let repo = project.repo();
    repo.commit(&[(&project.source_path, &project.changed_source())]);
    pin::rule("change-untested", &format!("no-test.{language}"), &repo, &[]);
}

/// This fingerprint is made of the tokens that change, so it pins how a whole function is split into tokens.
/// A deletion alone draws no finding, so two words of another file change places, which leaves the fingerprint alone.
fn delete_a_function(language: &str, project: &Project) {
    let repo = project.repo();
    repo.on_main(&[(&project.source_path, &project.source_with_new_function), ("due.lua", "due = a - b\n")]);
    repo.commit(&[(&project.source_path, &project.source), ("due.lua", "due = b - a\n")]);
    pin::rule("change-untested", &format!("no-test.{language}-deletion"), &repo, &[]);
}

fn commit_the_tests_later(language: &str, project: &Project) {
    let repo = new_repo();
    repo.commit(&[(&project.source_path, &project.source)]);
    repo.commit(&[(&project.test_path, &project.tests)]);
    pin::rule("change-untested", &format!("test-later.{language}"), &repo, &[]);
}

/// `prove.command` stands in for the language's runner, and always passes.
fn add_tests_that_pass_anyway(language: &str, project: &Project) {
    let repo = new_repo();
    repo.on_main(&[(".tdd-audit.toml", "[prove]\ncommand = \"true\"\n"), (&project.source_path, &project.source)]);
    repo.commit(&[(&project.source_path, &project.changed_source()), (&project.test_path, &project.tests)]);
    pin::rule("test-proves-nothing", language, &repo, &["--prove"]);
    pin::rule("code-unneeded", language, &repo, &["--prove"]);
}
