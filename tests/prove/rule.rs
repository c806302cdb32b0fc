use crate::cargo::{FIXED, ROUNDS_UP, TAKES_A_TENTH, broken_crate, manifest};
use crate::support::Repo;
use crate::{PROVE, expect_verdicts, prove};

const RULE: &str = "test-proves-nothing";

fn fixed_with_an_idle_test(subject: &str) -> Repo {
    let repo = broken_crate();
    repo.commit_as(subject, &[("src/lib.rs", FIXED), ("tests/fee.rs", TAKES_A_TENTH)]);
    repo
}

#[test]
fn a_test_that_needs_the_change_clears_the_finding() {
    let repo = fixed_with_an_idle_test("Round fees up");
    let run = prove(&repo);
    let found = run.expect(RULE, &["test-proves-nothing error"]);
    assert_eq!(found[0]["location"]["path"], "tests/fee.rs");
    assert_eq!(run.json()["shown"]["test_first"], 0);
    repo.commit(&[("tests/fee.rs", &[TAKES_A_TENTH, ROUNDS_UP].concat())]);
    prove(&repo).expect(RULE, &[]);
}

#[test]
fn the_finding_can_be_waived() {
    fixed_with_an_idle_test("Round fees up").follow_waive_help(&PROVE);
}

#[test]
fn a_refactor_may_pin_what_already_holds() {
    let run = prove(&fixed_with_an_idle_test("refactor: use div_ceil"));
    run.expect(RULE, &[]);
    assert!(run.json()["findings"][0]["waiver"].is_object());
}

#[test]
fn tests_for_code_that_stays_as_it_is_are_no_fault() {
    let repo = broken_crate();
    repo.commit(&[("tests/fee.rs", TAKES_A_TENTH)]);
    expect_verdicts(&repo, &["takes_a_tenth passes-without-change"]).expect(RULE, &[]);
}

#[test]
fn a_proof_in_one_package_does_not_speak_for_another() {
    let repo = Repo::default();
    for folder in ["card", "cash"] {
        repo.write(&format!("{folder}/Cargo.toml"), manifest("fees"));
        repo.write(&format!("{folder}/src/lib.rs"), crate::cargo::BROKEN);
    }
    repo.on_main(&[]);
    repo.commit(&[("card/src/lib.rs", FIXED), ("card/tests/fee.rs", ROUNDS_UP)]);
    repo.commit(&[("cash/src/lib.rs", FIXED), ("cash/tests/fee.rs", TAKES_A_TENTH)]);
    let run = prove(&repo);
    assert_eq!(run.expect(RULE, &["test-proves-nothing error"])[0]["location"]["path"], "cash/tests/fee.rs");
}

#[test]
fn new_tests_that_all_fail_are_refused_and_their_output_is_not_quoted() {
    let repo = broken_crate();
    repo.commit(&[("src/lib.rs", FIXED), ("tests/fee.rs", "#[test]\nfn leaks() {\n    panic!(\"hunter2\");\n}\n")]);
    let run = prove(&repo);
    run.refused(&["tests/fee.rs", "leaks fails at the head"]);
    assert!(!run.err.contains("hunter2"), "{}", run.err);
    assert!(prove(&repo.with_env("TDD_AUDIT_SHOW_RUNS", "1")).err.contains("hunter2"));
}

#[test]
fn a_language_with_no_runner_is_refused() {
    let repo = Repo::default();
    let test = "class FeeTest {\n  @Test void rounds() { assertEquals(2, Fee.of(11)); }\n}\n";
    repo.commit(&[("src/test/java/FeeTest.java", test)]);
    prove(&repo).refused(&["rounds", "prove.command"]);
}

#[test]
fn with_no_new_test_there_is_nothing_to_check_and_with_no_base_no_pass() {
    let repo = broken_crate();
    repo.commit(&[("src/lib.rs", FIXED)]);
    expect_verdicts(&repo, &[]).succeeded();
    repo.commit(&[("tests/fee.rs", ROUNDS_UP)]);
    repo.audit(&[&PROVE[..], &["--all"]].concat()).refused(&["--prove", "base"]);
}

#[test]
fn staged_work_and_a_bare_clone_are_proven_too() {
    let repo = broken_crate();
    repo.write("src/lib.rs", FIXED);
    repo.write("tests/fee.rs", ROUNDS_UP);
    repo.git(&["add", "-A"]);
    assert_eq!(repo.audit(&[&PROVE[..], &["--staged"]].concat()).json()["proof"][0]["verdict"], "proven");
    repo.commit(&[]);
    repo.git(&["clone", "-q", "--bare", ".", "../bare"]);
    expect_verdicts(&repo.beside("bare"), &["rounds_up proven"]);
}

#[test]
fn a_job_that_holds_secrets_runs_nothing() {
    let repo = fixed_with_an_idle_test("Round fees up");
    prove(&repo.pull_request(&[]).with_env("GITHUB_EVENT_NAME", "pull_request_target"))
        .refused(&["pull_request_target"]);
}

#[test]
fn a_proof_shows_nothing_about_which_came_first() {
    let repo = broken_crate();
    let tips = "pub fn tip(cents: u32) -> u32 {\n    cents / 7\n}\n";
    repo.commit(&[
        ("src/lib.rs", &format!("pub mod tips;\n{FIXED}")),
        ("src/tips.rs", tips),
        ("tests/fee.rs", ROUNDS_UP),
    ]);
    let run = expect_verdicts(&repo, &["rounds_up proven"]);
    assert_eq!(run.json()["shown"], serde_json::json!({ "changed_files": 2, "test_first": 0, "tested": null }));
}
