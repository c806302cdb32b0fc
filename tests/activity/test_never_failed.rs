use serde_json::json;

use crate::agents::*;
use crate::replay::*;
use crate::support::Repo;

fn mend_test() -> Step {
    edit(TEST_PATH, "== 7", "== 6")
}

#[test]
fn each_agent_gets_the_same_verdict() {
    for format in Format::AGENTS {
        for (steps, wanted) in [(&test_first()[..], &[][..]), (&code_first(), &[NEVER_FAILED])] {
            let repo = Repo::default();
            let folder = Script::new(steps.to_vec()).export(&repo, format);
            repo.audit(&["--transcripts", &folder]).expect("", wanted);
        }
    }
}

#[test]
fn the_finding_points_at_the_tests_own_source_and_tells_the_order() {
    let found = expect(&[write("shop/fee.py", CODE), code(), tax_test(), test(), suite()], &[NEVER_FAILED]);
    assert_eq!(found[0]["location"]["path"], CODE_PATH);
    let wanted = ["wrote shop/refund.py", "added the test to tests/test_refund.py", "ran it, and it passed"];
    assert_eq!(labels(&found[0]), wanted);
}

#[test]
fn a_test_written_first_must_also_be_run_first() {
    let found = expect(&[test(), code(), green()], &[NEVER_FAILED]);
    assert_eq!(labels(&found[0])[..2], ["added the test to tests/test_refund.py", "wrote shop/refund.py"]);
}

#[test]
fn a_person_who_spoke_between_the_test_and_its_code_may_have_run_it() {
    let answer = || user("It fails, as it should. Go on.");
    expect(&[test(), answer(), code(), green()], &["test-never-failed warning"]);
    expect(&[answer(), test(), code(), green()], &[NEVER_FAILED]);
    expect(&[test(), code(), answer(), green()], &[NEVER_FAILED]);
    expect(&[code(), test(), answer(), tidy(), green()], &[NEVER_FAILED]);
}

#[test]
fn a_person_may_run_each_new_test_of_several() {
    let answer = || user("It fails. Go on.");
    let first_round = [test(), answer(), code()];
    let with = |second_round: &[Step]| [&first_round[..], second_round, &[suite()]].concat();
    expect(&with(&[tax_test(), answer(), tax_code()]), &["test-never-failed warning"]);
    expect(&with(&[tax_test(), tax_code(), answer()]), &[NEVER_FAILED]);
    expect(&[test(), code(), tax_test(), answer(), tax_code(), suite()], &[NEVER_FAILED]);
}

#[test]
fn a_red_that_drove_no_code_does_not_count() {
    expect(&[code(), test(), red(), mend_test(), green()], &[NEVER_FAILED]);
    expect(&[code(), test(), red(), mend_test(), suite(), tidy(), green()], &[NEVER_FAILED]);
    expect(&[red(), code(), green(), tax_test(), suite()], &[NEVER_FAILED]);
    expect(&[suite(), code(), suite(), test(), suite()], &[NEVER_FAILED]);
}

#[test]
fn tests_for_code_that_was_already_there_are_free() {
    expect(&[test(), green()], &[]);
    expect(&[test(), green(), tidy(), green()], &[]);
    expect(&[edit(CODE_PATH, "def refund(", "# In cents.\ndef refund("), test(), green()], &[]);
    expect(&[write("try.py", CODE), shell("rm try.py", 0, ""), test(), green()], &[]);
}

#[test]
fn a_changed_test_can_drive_as_well_as_a_new_one() {
    expect(&[mend_test(), red(), code(), green(), tax_test(), suite()], &[]);
}

#[test]
fn a_test_that_never_ran_is_not_said_to_have_passed() {
    expect(&[code(), test(), tax_green()], &[EARLY]);
}

#[test]
fn tests_that_moved_are_not_new() {
    expect(&[code(), test(), edit("tests/test_all.py", TEST, ""), green()], &[EARLY]);
    expect(&[code(), test(), git("rm tests/test_all.py"), green()], &[EARLY]);
    let (earlier, remove) = (write("tests/test_all.py", TEST), git("rm tests/test_all.py"));
    expect(&[earlier.clone(), suite(), commit(), code(), test(), remove.clone(), green()], &[EARLY]);
    expect(&[code(), earlier, test(), remove, green()], &[NEVER_FAILED]);
}

#[test]
fn deleting_another_test_does_not_pay() {
    const OLD: &str = "tests/test_all.py";
    for (old, wanted) in [("def test_tax():\n    assert tax(10) == 2\n", &[NEVER_FAILED][..]), (TEST, &[EARLY])] {
        for removal in [git(&format!("rm {OLD}")), edit(OLD, old, "")] {
            let repo = Repo::default();
            repo.on_main(&[(OLD, old)]);
            work(&repo, [code(), test(), removal, green()]);
            repo.commit(&[WORK[0], WORK[1], (OLD, "")]);
            repo.audit(&ONLY).expect("", wanted);
        }
    }
}

#[test]
fn a_test_may_move_within_the_range_that_adds_it() {
    let repo = Repo::default();
    let first = [write("tests/test_all.py", TEST), shell("pytest", 1, RED_OUTPUT), code(), suite(), commit()];
    work(&repo, first.into_iter().chain([tidy(), test(), git("rm tests/test_all.py"), green()]));
    repo.commit(&WORK);
    repo.audit(&ONLY).expect("test-", &[]);
}

#[test]
fn another_scopes_green_does_not_end_a_red() {
    expect(&[test(), red(), tax_green(), code(), green()], &[]);
}

#[test]
fn a_red_may_be_hidden() {
    expect(&[test(), unreadable_run(), code(), green()], &[]);
    expect(&[test(), delegate("Joshua", "Run the tests and report."), code(), green()], &[]);
    expect(&[delegate("general", BRIEF), code(), test(), green()], &[]);
    expect(&[code(), test(), red(), git("apply fix.patch"), green()], &[EARLY]);
    expect(&[code(), test(), shell("cd /tmp/base && pytest", 1, RED_OUTPUT), green()], &[EARLY]);
}

#[test]
fn what_comes_too_late_hides_nothing() {
    expect(&[code(), test(), unreadable_run(), green()], &[NEVER_FAILED]);
    expect(&[code(), test(), green(), unreadable_run()], &[NEVER_FAILED]);
    expect(&[code(), test(), red(), mend_test(), commit(), git("checkout main"), green()], &[NEVER_FAILED]);
    let search = delegate("Explore", "Where are refunds shown to the customer?");
    expect(&[code(), test(), green(), search, tidy(), green()], &[NEVER_FAILED]);
    expect(&[code(), test(), git("stash"), git("stash pop"), red(), mend_test(), green()], &[NEVER_FAILED]);
}

#[test]
fn a_command_that_cannot_be_parsed_is_listed_and_may_hide_a_red() {
    let run = replay(&[&[test(), shell("foreach ($n in 1..2) { pytest }", 0, ""), code(), green()]]);
    run.expect("", &[]);
    assert!(run.unaudited().contains("could not be parsed"));
}

#[test]
fn a_descriptor_too_large_for_the_parser_is_listed_quietly() {
    let run = replay(&[&[shell("pytest 55555555555555555555555555>/dev/null", 0, "")]]);
    assert!(run.unaudited().contains("could not be parsed"));
    assert_eq!(run.err, "");
    assert!(!replay(&[&[shell("echo 55555555555 > id.txt", 0, "")]]).unaudited().contains("could not be parsed"));
}

#[test]
fn a_commit_on_green_begins_a_new_unit() {
    expect(&[test(), red(), code(), green(), tax_code(), tax_test(), suite()], &[]);
    expect(&[test(), red(), code(), green(), commit(), tax_code(), tax_test(), suite()], &[NEVER_FAILED]);
    expect(&[test(), red(), commit(), code(), green(), tax_test(), suite()], &[]);
}

#[test]
fn each_unit_has_its_own_fingerprint() {
    let found = expect(&[code(), test(), green(), commit(), code(), test(), green()], &[NEVER_FAILED, NEVER_FAILED]);
    assert_ne!(found[0]["fingerprint"], found[1]["fingerprint"]);
}

#[test]
fn a_commit_made_by_hand_ends_a_unit_if_it_holds_its_work() {
    for (files, wanted) in [(&WORK[..], &[NEVER_FAILED][..]), (&[("NOTES.md", "Later.\n")], &[])] {
        let repo = Repo::default();
        let steps = [test(), red(), code(), green(), wait(60), tax_code(), tax_test(), suite()];
        let folder = Script::new(steps).export(&repo, Format::Claude);
        repo.tick(-1800);
        repo.commit(files);
        repo.audit(&[&["--transcripts", &folder][..], &ONLY].concat()).expect("", wanted);
    }
}

#[test]
fn only_a_red_carries_into_the_next_session() {
    replay(&[&[test(), red()], &[code(), green(), tax_test(), suite()]]).expect("", &[]);
    replay(&[&test_first(), &[tax_code(), tax_test(), suite()]]).expect("", &[NEVER_FAILED]);
    replay(&[&[red(), tidy(), red()], &[tax_test(), suite()]]).expect("", &[]);
}

#[test]
fn subagents_share_the_timeline() {
    let helper = |steps: &[Step]| delegate("general", BRIEF).doing(steps.to_vec());
    expect(&[helper(&[test(), red()]), helper(&[code(), green()])], &[]);
    expect(&[test(), red(), helper(&[suite()]), code(), green()], &[]);
    expect(&[helper(&[code(), test(), green()])], &[NEVER_FAILED]);
}

#[test]
fn one_subagents_commit_does_not_part_anothers_red_from_its_code() {
    let repo = Repo::default();
    let write = |thread, path, role, added| json!({ "kind": "write", "thread": thread, "path": path, "role": role, "tests_added": added });
    let run = |thread, outcome| json!({ "kind": "test_run", "thread": thread, "outcome": outcome });
    let events = [
        json!({ "format": "tdd-audit-session", "version": 1, "session": "parallel" }),
        run("b", "pass"),
        write("b", "shop/tax.py", "production", 0),
        write("a", TEST_PATH, "test", 1),
        run("a", "fail"),
        run("b", "pass"),
        json!({ "kind": "commit", "thread": "b" }),
        write("a", CODE_PATH, "production", 0),
        run("a", "pass"),
    ];
    let file = repo.write_home("parallel.jsonl", lines(&events));
    repo.audit(&["--transcripts", &file]).expect("test-", &[]);
}

#[test]
fn running_it_with_the_change_stashed_is_a_way_out() {
    expect(&[code(), test(), green(), git("stash"), red(), git("stash pop"), green()], &[EARLY]);
    replay(&[&code_first(), &[git("stash"), red(), git("stash pop"), green()]]).expect("", &[EARLY]);
}

#[test]
fn so_is_reverting_it_after_the_commit() {
    let repo = Repo::default();
    work(&repo, code_first());
    repo.commit(&WORK);
    let found = repo.audit(&[]).expect("test-", &[NEVER_FAILED]);
    let command = format!("git restore --source {} shop/refund.py", &repo.id("main")[..7]);
    assert!(found[0]["help"].as_str().is_some_and(|help| help.contains(&command)));

    work(&repo, [git("restore --source main shop/tax.py"), red(), git("restore shop/tax.py"), green()]);
    repo.audit(&[]).expect("test-", &[NEVER_FAILED]);
    work(&repo, [git("restore --source main shop/refund.py"), red(), git("restore shop/refund.py"), green()]);
    repo.audit(&[]).expect("test-", &[]);
}

#[test]
fn so_is_a_proof() {
    let repo = Repo::default();
    let manifest = ("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n");
    repo.on_main(&[manifest, (".gitignore", "target\nCargo.lock\n"), ("src/lib.rs", "pub fn fee() -> u32 { 1 }\n")]);
    let files = [
        ("src/lib.rs", "pub fn fee() -> u32 { 2 }\n"),
        ("tests/fee.rs", "#[test]\nfn is_two() { assert_eq!(shop::fee(), 2); }\n"),
    ];
    work(&repo, files.map(|(path, text)| write(path, text)).into_iter().chain([shell("cargo test", 0, "")]));
    repo.commit(&files);
    repo.audit(&[]).expect("test-", &[NEVER_FAILED]);
    repo.audit(&["--prove"]).expect("test-", &["test-never-failed warning"]);
}

#[test]
fn a_waiver_holds_for_the_transcript_and_for_its_record() {
    let repo = Repo::default();
    work(&repo, code_first());
    repo.commit(&WORK);
    repo.tool(&["record"]).succeeded();
    repo.commit_as("Record", &[]);
    let recorded = repo.audit(&["--no-discover"]).expect("", &[NEVER_FAILED]);
    let local = repo.audit(&["HEAD~2..HEAD~"]).expect("", &[NEVER_FAILED]);
    assert_eq!(recorded[0]["fingerprint"], local[0]["fingerprint"]);
    repo.follow_waive_help(&[]);
}

#[test]
fn the_verdict_counts_only_files_that_a_red_drove() {
    let shown = |steps: &[Step]| {
        let repo = Repo::default();
        work(&repo, steps.to_vec());
        repo.commit(&WORK);
        repo.audit(&[]).json()["shown"]["test_first"].clone()
    };
    assert_eq!(shown(&test_first()), 1);
    assert_eq!(shown(&[test(), unreadable_run(), code(), green()]), 0);
    assert_eq!(shown(&[code(), test(), red(), tidy(), green()]), 0);
}

fn old_red() -> Step {
    shell("pytest", 1, "FAILED tests/test_fee.py::test_flat - assert 2 == 1\n1 failed, 8 passed in 0.02s\n")
}

#[test]
fn an_old_test_that_the_code_broke_is_no_excuse() {
    expect(&[code(), test(), green(), old_red(), tidy(), suite()], &[NEVER_FAILED]);
    expect(&[code(), test(), old_red()], &[NEVER_FAILED, UNVERIFIED]);
}

#[test]
fn it_is_a_warning_if_only_the_names_of_failures_show_that_the_new_test_was_not_one() {
    expect(&[code(), test(), old_red(), tidy(), suite()], &["test-never-failed warning"]);
}

#[test]
fn nor_is_a_failure_that_ran_no_test() {
    let install = shell("cd ../other && pnpm run test", 1, "ERR_PNPM_VERIFY_DEPS_BEFORE_RUN run pnpm install first\n");
    expect(&[code(), test(), green(), install, green()], &[NEVER_FAILED]);
}

#[test]
fn nor_is_another_tests_failure_with_the_change_stashed() {
    expect(&[code(), test(), green(), git("stash"), old_red(), git("stash pop"), green()], &[NEVER_FAILED]);
}

#[test]
fn an_unread_run_of_unchanged_work_hides_nothing() {
    expect(&[code(), test(), suite(), unreadable_run(), tidy(), suite()], &[NEVER_FAILED]);
    let tax_red = shell("pytest", 1, "FAILED tests/test_tax.py::test_a_fifth - assert 1 == 2\n1 failed in 0.02s\n");
    let next_unit = [tax_test(), tax_red, tax_code(), suite()];
    expect(&[&[code(), test(), suite(), unreadable_run(), commit()][..], &next_unit].concat(), &[NEVER_FAILED]);
}
