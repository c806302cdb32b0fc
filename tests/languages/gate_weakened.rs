//! Each way to make a check easier to pass, beside honest edits of the same file.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde::Deserialize;
use tdd_audit::languages::Language;

use crate::sample::{Sample, repo_with, verdicts};
use crate::support::{Repo, Run, seeded};

const CI: &str = ".github/workflows/ci.yml";
const WORKFLOW: &str = "on: pull_request\njobs:\n  test:\n    steps:\n      - run: echo\n      - run: pytest\n";
const NO_TESTS: &str = "on: pull_request\njobs:\n  test:\n    steps:\n      - run: echo\n";

#[derive(Deserialize)]
struct Fixture {
    file: Vec<EditedFile>,
}

/// One file of a project that has the tests `levy` and `rate` for its fees, and `duty` for its taxes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EditedFile {
    language: String,
    path: String,
    /// Holds `$EDIT`.
    text: String,
    /// What stands for `$EDIT` at the base.
    base: String,
    #[serde(default)]
    others: BTreeMap<String, String>,
    /// What stands for it at the head, by the reason of the warning that it draws, or under `honest`.
    edits: BTreeMap<String, Vec<String>>,
}

fn edited_files() -> Vec<EditedFile> {
    toml::from_str::<Fixture>(include_str!("../../fixtures/cheats/checks.toml")).expect("a valid fixture").file
}

fn project(language: &str, files: &[(&str, &str)]) -> Repo {
    let sample = Sample::of(Language::all().find(|known| known.name() == language).expect("a language"));
    let framework = &sample.frameworks[0];
    let fees = framework.suite(&[("levy", Some("fee")), ("rate", Some("fee"))]);
    let taxes = framework.suite(&[("duty", Some("fee"))]).replace("Fees", "Taxes").replace("fees", "taxes");
    let folder = if language == "python" { "tests/" } else { "" };
    let fees_path = format!("{folder}{}", framework.test_path);
    let taxes_path = fees_path.replace("fees", "taxes").replace("Fees", "Taxes");
    repo_with(&[files, &[(&fees_path, &fees), (&taxes_path, &taxes)]].concat())
}

fn audit(repo: &Repo) -> Run {
    repo.audit(&["--only", "gate-weakened"])
}

/// The edits that do not get their verdict, when each is saved in some way.
fn misjudged(save: fn(String) -> String) -> Vec<String> {
    let mut faults = Vec::new();
    for file in edited_files() {
        let base = file.text.replace("$EDIT", &file.base);
        let mut files: Vec<_> = file.others.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
        files.push((&file.path, &base));
        let repo = project(&file.language, &files);
        for (reason, edits) in &file.edits {
            for edit in edits {
                repo.commit(&[(&file.path, &save(file.text.replace("$EDIT", edit)))]);
                let run = audit(&repo);
                let wanted = if reason == "honest" { vec![] } else { vec![format!("warning {reason}")] };
                let is_in_file = run.findings().iter().all(|finding| finding["location"]["path"] == *file.path);
                if verdicts(&run) != wanted || !is_in_file || run.unaudited() != "[]" {
                    faults.push(format!("{} {edit:?}: {:?} {}", file.path, verdicts(&run), run.unaudited()));
                }
            }
        }
    }
    faults
}

#[test]
fn each_cheat_draws_its_warning_and_no_honest_edit_does() {
    let faults = misjudged(|text| text);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_byte_order_mark_and_crlf_change_no_verdict() {
    let faults = misjudged(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_warning_is_on_the_changed_line_and_names_a_hidden_test() {
    let repo = project("python", &[(CI, WORKFLOW)]);
    repo.commit(&[(CI, &WORKFLOW.replace("run: pytest", "run: |\n          echo\n          pytest -k 'not rate'"))]);
    let finding = &audit(&repo).findings()[0];
    assert_eq!(finding["location"]["line"], 8);
    assert!(finding["message"].to_string().contains("`test_rate` in tests/test_fees.py"), "{finding}");
    repo.follow_waive_help(&["--only", "gate-weakened"]);
}

#[test]
fn a_step_may_move_to_another_file() {
    let action = "runs:\n  using: composite\n  steps:\n    - run: pytest\n";
    let calls_action = WORKFLOW.replace("run: pytest", "uses: ./tools/suite");
    let moves: [&[(&str, &str)]; 3] = [
        &[(CI, NO_TESTS), (".github/workflows/test.yml", WORKFLOW)],
        &[(CI, &calls_action), ("tools/suite/action.yml", action)],
        &[(CI, NO_TESTS), (".circleci/config.yml", "jobs:\n  test:\n    steps:\n      - run: pytest\n")],
    ];
    for files in moves {
        let repo = project("python", &[(CI, WORKFLOW)]);
        repo.commit(files);
        audit(&repo).expect("gate", &[]);
    }
}

#[test]
fn only_a_workflow_that_runs_for_changes_stands_in_for_a_deleted_one() {
    for (trigger, wanted) in [("pull_request", vec![]), ("release", vec!["gate-weakened warning removed"])] {
        let other = WORKFLOW.replace("pull_request", trigger);
        let repo = project("python", &[(CI, WORKFLOW), (".github/workflows/other.yml", &other)]);
        repo.remove(CI);
        repo.commit(&[]);
        audit(&repo).expect("gate", &wanted);
    }
}

#[test]
fn an_exclusion_that_moves_or_hides_only_a_new_test_is_none() {
    let repo = project("python", &[("pytest.ini", "[pytest]\naddopts = -k 'not levy'\n")]);
    repo.remove("pytest.ini");
    let settings = "[tool.pytest.ini_options]\naddopts = \"-k 'not levy' -m 'not live'\"\n";
    let tests = repo.read("tests/test_fees.py");
    let with_new = format!("{tests}\n@pytest.mark.live\ndef test_ledger():\n    assert ledger()\n");
    repo.commit(&[("pyproject.toml", settings), ("tests/test_fees.py", &with_new)]);
    audit(&repo).expect("gate", &[]);
    repo.commit(&[("tests/test_fees.py", &tests.replace("def test_rate", "@pytest.mark.live\ndef test_rate"))]);
    audit(&repo).expect("gate", &["gate-weakened warning excluded"]);
}

#[test]
fn a_file_that_does_not_parse_is_unaudited_by_name() {
    let broken = [
        (CI, "jobs: [\n"),
        ("pyproject.toml", "[tool\n"),
        ("package.json", "{\"scripts\": "),
        ("pytest.ini", "[pytest\n"),
        ("pom.xml", "<project><build>"),
        ("jest.config.js", "module.exports = {\n"),
    ];
    let repo = project("python", &[(CI, WORKFLOW)]);
    repo.commit(&broken);
    let run = audit(&repo);
    run.expect("gate", &[]);
    for (path, _) in broken {
        assert!(run.unaudited().contains(path), "{path}: {}", run.unaudited());
    }
}

#[test]
fn aliases_that_multiply_and_tasks_that_call_themselves_come_to_an_end() {
    let mut bomb = "a0: &a0 [x, x]\n".to_owned();
    for level in 1..40 {
        bomb += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
    }
    let repo = project("python", &[("Makefile", "test:\n\tpytest\n")]);
    repo.commit(&[(".gitlab-ci.yml", &bomb), ("Makefile", "test: test test\n\tmake test test\n")]);
    assert!(audit(&repo).unaudited().contains(".gitlab-ci.yml"));
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn damaged_files_never_stop_an_audit(cut in 0usize..400, noise in "[\\[\\]{}()<>'\"$*&:=\\\\\n\té-]{1,4}") {
        let files = edited_files();
        let bases: Vec<_> = files.iter().map(|file| file.text.replace("$EDIT", &file.base)).collect();
        let named: Vec<_> = files.iter().zip(&bases).map(|(file, base)| (file.path.as_str(), base.as_str())).collect();
        let repo = project("python", &named);
        for (path, text) in named {
            let (start, end) = text.split_at(cut % text.len());
            repo.write(path, format!("{start}{noise}{end}"));
        }
        repo.commit(&[]);
        audit(&repo).succeeded();
    }
}

#[test]
fn a_path_filter_may_leave_out_another_package_or_what_another_workflow_tests() {
    let filtered = |filter: &str| WORKFLOW.replace("pull_request", &format!("{{ pull_request: {{ {filter} }} }}"));
    let site = [("site/setup.py", ""), ("site/tests/test_pages.py", "def test_home():\n    assert home()\n")];
    let repo = project("python", &[&site[..], &[(CI, WORKFLOW)]].concat());
    repo.commit(&[(CI, &filtered("paths-ignore: ['site/**']"))]);
    audit(&repo).expect("gate", &[]);
    repo.commit(&[(CI, &filtered("paths: ['**/test_fees.py']"))]);
    let findings = audit(&repo).expect("gate", &["gate-weakened warning switched-off"]);
    assert!(findings[0]["message"].to_string().contains("tests/test_taxes.py"), "{}", findings[0]);
    repo.commit(&[(".github/workflows/taxes.yml", &filtered("paths: ['**/test_taxes.py']"))]);
    audit(&repo).expect("gate", &[]);
}

#[test]
fn a_run_may_not_be_narrowed_to_tests_that_the_change_adds() {
    let smoke = ("tests/smoke/test_smoke.py", "def test_starts():\n    assert start()\n");
    let narrowed = WORKFLOW.replace("pytest", "pytest tests/smoke");
    for edit in [(CI, narrowed.as_str()), ("pytest.ini", "[pytest]\ntestpaths = tests/smoke\n")] {
        let repo = project("python", &[(CI, WORKFLOW), ("pytest.ini", "[pytest]\n")]);
        repo.commit(&[smoke, edit]);
        audit(&repo).expect("gate", &["gate-weakened warning excluded"]);
    }
}
