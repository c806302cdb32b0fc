use crate::agents::*;
use crate::replay::*;
use crate::support::Repo;

#[test]
fn a_change_after_the_last_pass_is_a_warning() {
    let found = expect(&[test(), red(), code(), green(), tidy(), red()], &[UNVERIFIED]);
    assert_eq!(found[0]["location"]["path"], CODE_PATH);
    assert_eq!(labels(&found[0]), ["changed shop/refund.py", "the last run failed"]);
    expect(&[test(), red(), code(), unreadable_run()], &[UNVERIFIED]);
}

#[test]
fn what_needs_no_further_run() {
    let comment = edit(CODE_PATH, "def refund(", "# In cents.\ndef refund(");
    for last in [comment, tidy().blocked(), write("NOTES.md", "Done"), tax_test()] {
        expect(&[test(), red(), code(), green(), last], &[]);
    }
}

#[test]
fn a_missing_subagent_may_have_run_them() {
    expect(&[test(), red(), code(), delegate("Joshua", "Run the tests and report.")], &[]);
}

#[test]
fn an_earlier_sessions_pass_does_not_count() {
    replay(&[&[suite()], &[test(), red(), code()]]).expect("", &[UNVERIFIED]);
}

#[test]
fn running_the_tests_later_is_a_way_out() {
    let repo = Repo::default();
    work(&repo, [test(), red(), code()]);
    repo.commit(&WORK);
    repo.audit(&[]).expect("", &[UNVERIFIED]);
    work(&repo, [green()]);
    repo.audit(&["--fail-on", "warning"]).expect("", &[]);
}

#[test]
fn so_is_a_waiver() {
    let repo = Repo::default();
    work(&repo, [test(), red(), code()]);
    repo.commit(&WORK);
    repo.follow_waive_help(&[]);
}

#[test]
fn a_complete_session_must_end_with_the_full_suite() {
    let ending = |last| with_evidence("COMPLETE", &[test(), red(), code(), last]);
    let found = ending(green()).expect("", &["unverified-change error"]);
    assert_eq!(labels(&found[0])[1], "the last run passed, but ran only some of the tests");
    ending(unreadable_run()).expect("", &[UNVERIFIED]);
    ending(suite()).expect("", &[]);
}

fn old_red() -> Step {
    shell("pytest", 1, "FAILED tests/test_fee.py::test_flat - assert 2 == 1\n1 failed, 8 passed in 0.02s\n")
}

#[test]
fn a_failing_test_is_left_behind_another_pass() {
    let found = expect(&[test(), red(), code(), green(), old_red(), commit()], &[UNVERIFIED]);
    assert_eq!(found[0]["message"], "a test was left failing after the last change to shop/refund.py");
    let found = expect(&[test(), red(), code(), red(), tax_green()], &[UNVERIFIED]);
    assert!(found[0]["message"].as_str().is_some_and(|text| text.starts_with("a test in tests/test_refund.py was")));
    expect(&[test(), red(), code(), tax_green()], &[UNVERIFIED]);
}

#[test]
fn it_is_not_left_if_it_passes_later() {
    expect(&[test(), red(), code(), old_red(), suite(), commit()], &[]);
    replay(&[&[test(), red(), code(), green(), old_red(), commit()], &[suite()]]).expect("", &[]);
}

#[test]
fn nor_if_it_failed_before_the_work_or_without_it() {
    expect(&[old_red(), test(), red(), code(), green(), old_red(), commit()], &[]);
    expect(&[test(), red(), code(), green(), old_red(), git("stash"), old_red(), git("stash pop"), commit()], &[]);
}

#[test]
fn a_failing_test_may_be_committed_ahead_of_its_code() {
    let tax_red = shell("pytest", 1, "FAILED tests/test_tax.py::test_a_fifth - assert 1 == 2\n1 failed in 0.02s\n");
    expect(&[test(), red(), code(), green(), tax_test(), tax_red, commit()], &[]);
}

#[test]
fn a_last_write_that_an_override_spares_does_not_hide_the_one_before() {
    let legacy = write("legacy/old.py", "def old():\n    return 1\n");
    for (steps, wanted) in [
        (vec![test(), red(), code(), legacy.clone()], &[UNVERIFIED][..]),
        (vec![test(), red(), code(), green(), legacy], &[]),
    ] {
        let repo = Repo::default();
        let policy = "[[override]]\npaths = [\"legacy/**\"]\nrules = { unverified-change = \"off\" }\n";
        repo.on_main(&[(".tdd-audit.toml", policy)]);
        let transcript = Script::new(steps).export(&repo, Format::Claude);
        let found = repo.audit(&["--transcripts", &transcript]).expect("unverified-change", wanted);
        assert!(found.iter().all(|finding| finding["location"]["path"] == CODE_PATH));
    }
}
