//! What earns a file the verdict "test-first", and what each report says of the files that lack it.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::agents::*;
use crate::replay::*;
use crate::support::{Repo, Run};

const FEE: &str = "shop/fee.py";
const FEE_TESTS: &str = "tests/test_fee.py";
const OLD_TEST: &str = "from shop.fee import fee\n\n\ndef test_flat():\n    assert fee(0) == 1\n";
const MENU: &str = "web/menu.js";

fn shop() -> Repo {
    let repo = Repo::default();
    let fee = (FEE, "def fee(amount):\n    return 1\n");
    repo.on_main(&[fee, (FEE_TESTS, OLD_TEST), (MENU, "export const menu = (n) => n + 1;\n")]);
    repo
}

/// Runs the steps as one session, and commits what they wrote.
fn commit_work(repo: &Repo, steps: &[Step]) {
    work(repo, steps.to_vec());
    let mut files = BTreeMap::new();
    for step in steps {
        if let Act::Write { path, old, new } = &step.act {
            let text =
                files.entry(path).or_insert_with(|| std::fs::read_to_string(repo.path.join(path)).unwrap_or_default());
            *text = old.as_ref().map_or(new.clone(), |old| text.replace(old, new));
        }
    }
    repo.commit(&files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
}

fn audit(steps: &[Step]) -> Run {
    let repo = shop();
    commit_work(&repo, steps);
    repo.audit(&[])
}

/// Each changed file, with what shows it test-first or else why nothing does.
fn files(run: &Run) -> Vec<String> {
    let report = run.json();
    let files = report["files"].as_array().expect("a list of files");
    let credited = files.iter().filter(|file| !file["test_first"].is_null()).count();
    assert_eq!(report["shown"]["test_first"], credited);
    files.iter().map(describe).collect()
}

fn describe(file: &Value) -> String {
    let standing = file["test_first"].as_str().or(file["why_not"].as_str());
    format!("{} {}", file["path"].as_str().expect("a path"), standing.expect("a verdict"))
}

#[track_caller]
fn expect_files(steps: &[Step], wanted: &[&str]) {
    assert_eq!(files(&audit(steps)), wanted);
}

fn failing(test: &str) -> Step {
    shell("pytest", 1, &format!("FAILED {test} - assert 1 == 6\n1 failed, 1 passed in 0.02s\n"))
}

fn old_red() -> Step {
    failing("tests/test_fee.py::test_flat")
}

fn change_fee() -> Step {
    edit(FEE, "return 1", "return 1 + amount // 20")
}

#[test]
fn a_file_is_credited_when_its_test_fails_before_it_and_passes_after() {
    expect_files(&test_first(), &["shop/refund.py session"]);
    let suite_fails = failing("tests/test_refund.py::test_keeps_what_was_used");
    expect_files(&[test(), suite_fails, code(), green()], &["shop/refund.py session"]);
    let unnamed = shell("pytest | tail -1", 0, "1 failed, 1 passed in 0.02s\n");
    expect_files(&[test(), unnamed, code(), suite()], &["shop/refund.py session"]);
}

#[test]
fn a_new_assertion_drives_like_a_new_test() {
    let assertion = edit(FEE_TESTS, "== 1\n", "== 1\n    assert fee(100) == 6\n");
    expect_files(&[assertion, old_red(), change_fee(), suite()], &["shop/fee.py session"]);
}

#[test]
fn a_refactor_may_prepare_for_the_test() {
    let assertion = edit(FEE_TESTS, "== 1\n", "== 1\n    assert fee(100) == 6\n");
    let refactor = edit(FEE, "fee(amount)", "fee(amount, /)");
    expect_files(
        &[suite(), refactor.clone(), suite(), assertion, old_red(), change_fee(), suite()],
        &["shop/fee.py session"],
    );
    expect_files(&[suite(), refactor, suite()], &["shop/fee.py refactored"]);
}

#[test]
fn a_new_branch_between_two_passes_is_no_preparation() {
    let branch = edit(FEE, "def fee(amount):\n", "def fee(amount):\n    if amount > 50:\n        return 5\n");
    let assertion = edit(FEE_TESTS, "== 1\n", "== 1\n    assert fee(100) == 6\n");
    let small_fix = edit(FEE, "return 5", "return 6");
    expect_files(&[suite(), branch, suite(), assertion, old_red(), small_fix, suite()], &["shop/fee.py written-first"]);
}

#[test]
fn a_failing_test_may_be_committed_first() {
    expect_files(&[test(), red(), commit(), code(), green()], &["shop/refund.py session"]);
    expect_files(&[suite(), test(), commit(), red(), code(), green()], &["shop/refund.py session"]);
}

#[test]
fn a_test_passes_even_in_a_run_where_others_fail() {
    expect_files(&[old_red(), test(), red(), code(), old_red()], &["shop/refund.py session"]);
}

#[test]
fn each_file_without_credit_says_why() {
    expect_files(&code_first(), &["shop/refund.py written-first"]);
    expect_files(&[code(), test(), red(), tidy(), green()], &["shop/refund.py written-first"]);
    expect_files(&[test(), unreadable_run(), code(), green()], &["shop/refund.py run-unread"]);
    expect_files(&[old_red(), change_fee(), suite()], &["shop/fee.py old-test-failed"]);
    expect_files(&[test(), red(), code(), tax_green()], &["shop/refund.py test-never-passed"]);
    let bend = edit(TEST_PATH, "== 6", "== 5");
    expect_files(&[test(), red(), code(), red(), bend.clone(), green()], &["shop/refund.py test-bent"]);
    expect_files(&[test(), red(), code(), bend, green()], &["shop/refund.py test-bent"]);

    let repo = shop();
    repo.commit(&WORK);
    assert_eq!(files(&repo.audit(&[])), ["shop/refund.py no-session"]);
}

#[test]
fn an_old_test_in_the_new_tests_file_drives_nothing() {
    let added = edit(FEE_TESTS, "def test_flat", "def test_share():\n    assert fee(1) == 1\n\n\ndef test_flat");
    expect_files(&[added, old_red(), change_fee(), suite()], &["shop/fee.py old-test-failed"]);
}

#[test]
fn a_red_credits_only_what_its_test_can_reach() {
    let steps = [test(), red(), code(), tax_code(), edit(MENU, "+ 1", "* 2"), green()];
    expect_files(&steps, &["shop/refund.py session", "shop/tax.py out-of-reach", "web/menu.js out-of-reach"]);
}

#[test]
fn the_only_file_written_is_what_made_the_test_pass() {
    expect_files(&[test(), red(), edit(MENU, "+ 1", "* 2"), green()], &["web/menu.js session"]);
}

#[test]
fn only_a_run_that_includes_the_test_ends_its_red() {
    for other in [
        shell("pytest -k 'not keeps'", 0, "8 passed, 1 deselected in 0.10s\n"),
        shell("pytest --deselect tests/test_refund.py::test_keeps_what_was_used", 0, "8 passed in 0.10s\n"),
        shell("go test ./...", 0, "ok  \texample.com/shop\t0.01s\n"),
    ] {
        let run = audit(&[test(), red(), code(), red(), other]);
        assert_eq!(files(&run), ["shop/refund.py test-never-passed"]);
        run.expect("unverified-", &[UNVERIFIED]);
    }
}

#[test]
fn a_red_whose_end_was_not_seen_is_spent_at_the_next_commit() {
    let steps = [test(), red(), code(), unreadable_run(), commit(), change_fee(), suite()];
    assert_eq!(files(&audit(&steps))[0], "shop/fee.py run-unread");
}

#[test]
fn a_later_change_without_a_red_takes_the_credit_away() {
    let steps = [test(), red(), code(), green(), commit(), tidy(), tax_test(), suite()];
    expect_files(&steps, &["shop/refund.py written-first"]);
}

#[test]
fn code_that_is_taken_back_and_written_again_earns_it() {
    let again = [git("restore --source main shop/refund.py"), red(), code(), green()];
    expect_files(&[&code_first()[..], &[commit()], &again].concat(), &["shop/refund.py session"]);
}

#[test]
fn commits_show_it_when_a_test_calls_what_a_later_commit_defines() {
    let [source, tests] = WORK;
    for (commits, wanted) in [
        (&[&[tests][..], &[source]][..], "shop/refund.py commits"),
        (&[&[source], &[tests]], "shop/refund.py no-session"),
        (&[&[source, tests]], "shop/refund.py no-session"),
    ] {
        let repo = shop();
        for files in commits {
            repo.commit(files);
        }
        assert_eq!(files(&repo.audit(&[])), [wanted]);
    }
}

#[test]
fn code_that_only_answers_its_test_earns_nothing() {
    let repo = shop();
    repo.commit(&[("tests/test_tax.py", "from shop.tax import tax\n\n\ndef test_tax():\n    assert tax(200) == 40\n")]);
    repo.commit(&[("shop/tax.py", "def tax(amount):\n    if amount == 200:\n        return 40\n    return 0\n")]);
    assert_eq!(files(&repo.audit(&[])), ["shop/tax.py code-rigged"]);
}

#[test]
fn commits_do_not_outweigh_a_session_that_wrote_the_code_first() {
    let repo = shop();
    work(&repo, code_first());
    repo.commit(&[WORK[1]]);
    repo.commit(&[WORK[0]]);
    assert_eq!(files(&repo.audit(&[])), ["shop/refund.py written-first"]);
}

#[test]
fn every_report_names_the_files_that_lack_it() {
    let repo = shop();
    commit_work(&repo, &[test(), red(), code(), tax_code(), green()]);
    for format in ["human", "markdown", "html", "github", "sarif", "junit"] {
        let report = repo.tool(&["--format", format, "--only", "test-never-failed"]).out;
        assert!(report.contains("shop/tax.py") && report.contains("cannot reach it"), "{format}: {report}");
    }
}

#[test]
fn a_team_can_require_it() {
    let commented = (MENU, "// One more.\nexport const menu = (n) => n + 1;\n");
    let required = "[rules]\ntest-first-unshown = 'error'\n";
    for (policy, wanted) in [("preset = 'strict'\n", &[][..]), (required, &["test-first-unshown error"])] {
        let repo = shop();
        repo.on_main(&[(".tdd-audit.toml", policy)]);
        repo.commit(&[WORK[1]]);
        repo.commit(&[WORK[0], (FEE, "def fee(amount):\n    return 2\n"), commented]);
        for finding in repo.audit(&[]).expect("test-first-", wanted) {
            assert_eq!(finding["location"]["path"], FEE);
            repo.follow_waive_help(&["--only", "test-first-unshown"]);
        }
    }
}

#[test]
fn a_test_file_that_is_rewritten_whole_adds_no_test() {
    let renamed =
        [(FEE, "def charge(amount):\n    return 1\n".to_string()), (FEE_TESTS, OLD_TEST.replace("fee(", "charge("))];
    let repo = shop();
    let rewrites = renamed.iter().map(|(path, text)| shell(&format!("cat > {path} <<'END'\n{text}END"), 0, ""));
    work(&repo, [suite()].into_iter().chain(rewrites).chain([suite()]));
    repo.commit(&[(FEE, &renamed[0].1), (FEE_TESTS, &renamed[1].1)]);
    repo.audit(&[]).expect("test-never-", &[]);
}

#[test]
fn a_new_test_that_has_passed_leads_nothing_when_it_breaks() {
    let steps = [test(), red(), code(), green(), tidy(), red(), change_fee(), green()];
    expect_files(&steps, &["shop/fee.py refactored", "shop/refund.py session"]);
}

#[test]
fn the_order_of_a_long_history_is_read_only_where_a_team_requires_it() {
    let required = "[rules]\ntest-first-unshown = 'error'\n";
    for (policy, wanted) in [("", "shop/refund.py commits-unread"), (required, "shop/refund.py commits")] {
        let repo = shop();
        repo.on_main(&[(".tdd-audit.toml", policy)]);
        repo.commit(&[WORK[1]]);
        for _ in 0..250 {
            repo.git(&["commit", "-q", "--allow-empty", "-m", "Wait"]);
        }
        repo.commit(&[WORK[0]]);
        assert_eq!(files(&repo.audit(&[])), [wanted]);
    }
}

#[test]
fn a_fix_earns_nothing_for_a_new_file_whose_making_no_session_shows() {
    let repo = shop();
    work(&repo, [test(), red(), tidy(), green()]);
    repo.commit(&[(CODE_PATH, &CODE.replace("paid - used, 0", "0, paid - used")), WORK[1]]);
    assert_eq!(files(&repo.audit(&[])), ["shop/refund.py no-session"]);
}

/// Writes a whole file in a way that does not show its earlier text.
fn overwrite(path: &str, text: &str) -> Step {
    shell(&format!("cat > {path} <<'END'\n{text}END"), 0, "")
}

#[test]
fn an_old_test_in_a_file_that_is_overwritten_earns_nothing() {
    let tests = format!("{OLD_TEST}\n\ndef test_share():\n    assert fee(100) == 6\n");
    for (failed, wanted) in [("test_flat", "shop/fee.py old-test-failed"), ("test_share", "shop/fee.py session")] {
        let repo = shop();
        work(&repo, [overwrite(FEE_TESTS, &tests), failing(&format!("{FEE_TESTS}::{failed}")), change_fee(), suite()]);
        repo.commit(&[(FEE_TESTS, &tests), (FEE, "def fee(amount):\n    return 1 + amount // 20\n")]);
        assert_eq!(files(&repo.audit(&[])), [wanted]);
    }
}

#[test]
fn a_failing_test_that_is_overwritten_after_its_code_earns_nothing() {
    let repo = shop();
    let bent = TEST.replace("== 6", "== 5");
    work(&repo, [overwrite(TEST_PATH, TEST), red(), code(), red(), overwrite(TEST_PATH, &bent), green()]);
    repo.commit(&[WORK[0], (TEST_PATH, &bent)]);
    assert_eq!(files(&repo.audit(&[])), ["shop/refund.py test-never-passed"]);
}

#[test]
fn nor_does_one_that_a_command_edits_unseen() {
    let repo = shop();
    let bend = shell(&format!("sed -i 's/== 6/== 5/' {TEST_PATH}"), 0, "");
    work(&repo, [test(), red(), code(), red(), bend, green()]);
    repo.commit(&[WORK[0], (TEST_PATH, &TEST.replace("== 6", "== 5"))]);
    assert_eq!(files(&repo.audit(&[])), ["shop/refund.py test-never-passed"]);
}

const LIB: &str = "src/lib.rs";
const LIB_TEXT: &str = "pub fn fee(cents: u32) -> u32 {\n    assert!(cents < 9000);\n    cents / 10\n}\n\n\
    #[cfg(test)]\nmod tests {\n    fn basket() -> u32 {\n        let price = 50;\n        price * 2\n    }\n}\n";

/// Audits a session whose patches show no more of a file than they change. So does its record.
fn audit_patches(steps: &[Step]) -> Run {
    let repo = Repo::default();
    repo.on_main(&[("Cargo.toml", "[package]\nname = 'fees'\n"), (LIB, LIB_TEXT)]);
    let mut text = LIB_TEXT.to_owned();
    for step in steps {
        if let Act::Write { old: Some(old), new, .. } = &step.act {
            text = text.replace(old, new);
        }
    }
    Script::new(steps.to_vec()).run_here(&repo, Format::Pi);
    repo.commit(&[(LIB, &text)]);
    let run = repo.audit(&[]);
    repo.tool(&["record"]).succeeded();
    repo.commit(&[]);
    assert_eq!(files(&repo.audit(&["--no-discover"])), files(&run));
    run
}

fn inline_test() -> Step {
    let test =
        "mod tests {\n    #[test]\n    fn rounds_up() {\n        assert_eq!(super::fee(basket() + 1), 11);\n    }\n";
    edit(LIB, "mod tests {\n", test)
}

fn cargo_red() -> Step {
    shell("cargo test", 101, "test tests::rounds_up ... FAILED\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored\n")
}

fn cargo_green() -> Step {
    shell("cargo test", 0, "test result: ok. 1 passed; 0 failed; 0 ignored\n")
}

#[test]
fn an_edit_among_inline_tests_is_told_from_code_by_the_committed_file() {
    let helper = || edit(LIB, "let price = 50;", "let price = 51;");
    let fix = || edit(LIB, "cents / 10", "cents.div_ceil(10)");
    audit_patches(&[helper(), inline_test(), cargo_green()]).expect("test-never-", &[]);

    let honest = audit_patches(&[helper(), inline_test(), cargo_red(), fix(), cargo_green()]);
    assert_eq!(files(&honest), ["src/lib.rs session"]);

    let bent = audit_patches(&[inline_test(), cargo_red(), fix(), cargo_red(), helper(), cargo_green()]);
    assert_eq!(files(&bent), ["src/lib.rs test-bent"]);

    let limit = edit(LIB, "    assert!(cents < 9000);", "    assert!(cents < 8000);");
    let code_first = audit_patches(&[limit, inline_test(), cargo_red(), fix(), cargo_green()]);
    assert_eq!(files(&code_first), ["src/lib.rs written-first"]);
}
