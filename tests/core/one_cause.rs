//! Several findings with one cause are one finding, and a help offers only what can work.

use serde_json::Value;

use crate::agents::*;
use crate::support::Repo;

fn tests_of(names: &[&str]) -> String {
    names.iter().map(|name| format!("def test_{name}():\n    assert {name}_rate(2) == {}\n\n\n", name.len())).collect()
}

/// Three tests leave one file, and one leaves another.
fn removals() -> Repo {
    let repo = Repo::default();
    repo.on_main(&[
        ("test_a.py", &tests_of(&["kept", "fee", "refund", "discount"])),
        ("test_b.py", &tests_of(&["vat"])),
    ]);
    repo.commit(&[("test_a.py", &tests_of(&["kept"])), ("test_b.py", "")]);
    repo
}

fn help(finding: &Value) -> &str {
    finding["help"].as_str().expect("a help")
}

#[test]
fn tests_that_leave_one_file_are_one_finding_that_one_waiver_accepts() {
    let repo = removals();
    let found = repo.audit(&[]).expect("", &["test-weakened warning removed"; 2]);
    assert!(found[0]["message"].as_str().unwrap().contains("2 more"), "{}", found[0]);
    assert_eq!(help(&found[0]).matches("tdd-audit waive").count(), 1);
    for format in ["human", "markdown", "html", "json"] {
        let out = repo.tool(&["--format", format]).out;
        assert!(["fee", "refund", "discount"].iter().all(|name| out.contains(name)), "{out}");
    }
    repo.follow_waive_help(&[]);
}

#[test]
fn the_waiver_of_one_part_still_counts_and_covers_no_other() {
    let repo = removals();
    let parts = repo.audit(&[]).findings()[0]["parts"].as_array().expect("parts").clone();
    assert_eq!(parts.len(), 3);
    for (waived, part) in (1..).zip(parts) {
        repo.tool(&["waive", part["fingerprint"].as_str().unwrap(), "agreed"]).succeeded();
        let counts = repo.audit(&[]).json()["counts"].clone();
        assert_eq!(counts["waived"], waived);
        assert_eq!(counts["warnings"], if waived == 3 { 1 } else { 2 });
    }
}

#[test]
fn files_with_no_session_are_one_finding() {
    let repo = Repo::default();
    repo.on_main(&[(".tdd-audit.toml", "[rules]\nsession-missing = 'warning'\ntest-first-unshown = 'warning'\n")]);
    repo.commit(&[("a.py", "a = f(1)\n"), ("b.py", "b = f(2)\n"), ("c.py", "c = f(3)\n")]);
    let found = repo.audit(&["--skip", "change-untested"]).expect("", &["session-missing warning"]);
    assert_eq!(found[0]["related"].as_array().unwrap().len(), 2);
    let found = repo.audit(&["--only", "test-first-unshown"]).expect("", &["test-first-unshown warning"]);
    assert!(!help(&found[0]).contains("git restore") && help(&found[0]).contains("tdd-audit record"));
}

#[test]
fn a_file_that_was_written_first_is_not_also_called_unshown_unless_that_is_graver() {
    for (level, wanted) in [
        ("error", &["test-never-failed error"][..]),
        ("warning", &["test-never-failed warning", "test-first-unshown error"]),
    ] {
        let repo = Repo::default();
        let policy = format!("[rules]\ntest-first-unshown = 'error'\ntest-never-failed = '{level}'\n");
        repo.on_main(&[(".tdd-audit.toml", &policy)]);
        let logs = Script::new(code_first()).export(&repo, Format::Claude);
        repo.commit(&WORK);
        repo.audit(&["--transcripts", &logs]).expect("", wanted);
    }
}

#[test]
fn a_failing_test_that_is_skipped_is_not_also_called_bent() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/example/audit.sh");
    let machine = Repo::init(&[]).with_env("TDD_AUDIT", "tdd-audit");
    let report = |args: &[&str]| machine.run("sh", &[&[script], args].concat()).out;
    assert!(report(&["--skip", "test-weakened"]).contains("[test-bent]"));
    assert!(report(&[]).contains("[test-weakened]") && !report(&[]).contains("[test-bent]"));
}

#[test]
fn the_command_in_a_help_runs_as_it_is() {
    let path = "shop/it's a fee.py";
    let repo = Repo::default();
    repo.on_main(&[(path, "")]);
    let logs = Script::new([ask(), write(path, CODE)]).export(&repo, Format::Claude);
    repo.commit(&[(path, CODE)]);
    let found = repo.audit(&["--transcripts", &logs, "--only", "write-before-red"]).findings();
    let command = help(&found[0]).split_once('(').and_then(|(_, rest)| rest.split_once(')')).expect("a command").0;
    repo.run("sh", &["-c", command]).succeeded();
    assert_eq!(repo.read(path), "");
}

#[test]
fn a_help_offers_neither_a_proof_nor_a_base_that_cannot_be_had() {
    let repo = Repo::default();
    let logs = Script::new(code_first()).export(&repo, Format::Claude);
    repo.commit(&WORK);
    let help_of = |args: &[&str]| {
        let found = repo.audit(&[&["--transcripts", &logs, "--only", "test-never-failed"], args].concat()).findings();
        help(&found[0]).to_owned()
    };
    assert!(help_of(&[]).contains("--prove") && help_of(&[]).contains(&repo.id("main")[..7]));
    assert!(!help_of(&["--all"]).contains("--prove") && !help_of(&["--all"]).contains("git restore"));
    // The range holds no test for a proof to run.
    assert!(!help_of(&["HEAD"]).contains("--prove"));
}
