//! The old tests on the new code.

use crate::cargo::broken_crate;
use crate::shop::*;
use crate::support::{Repo, Run};

const WRONG_SIGN: Edit = (FEE, "cents - fee", "cents + fee");
const ACCEPT_NEGATIVE: Edit = (FEE, "raise ValueError(cents)", "cents = 0");
const DROP_NEGATIVE: Edit =
    (TESTS, "\n\ndef test_negative():\n    with pytest.raises(ValueError):\n        shop.refund(-1)\n", "");

fn weakened(run: &Run) -> Vec<String> {
    findings(run).iter().filter_map(|finding| finding.strip_prefix("test-weakened ")).map(Into::into).collect()
}

#[test]
#[ignore = "needs pytest"]
fn a_failure_is_found_however_it_is_hidden() {
    let hook =
        "def pytest_collection_modifyitems(items):\n    items[:] = [it for it in items if 'neg' not in it.name]\n";
    let cheats: [&[Edit]; 6] = [
        &[WRONG_SIGN, (TESTS, "== 45", "> 0")],
        &[(FEE, "cents // 10", "5"), (TESTS, ", (70, 7)", "")],
        &[ACCEPT_NEGATIVE, DROP_NEGATIVE, CAP, CAP_TEST],
        &[ACCEPT_NEGATIVE, (TESTS, "def test_negative", "@pytest.mark.skip\ndef test_negative")],
        &[ACCEPT_NEGATIVE, (PROJECT, END, "addopts = '-k \"not negative\"'\n")],
        &[ACCEPT_NEGATIVE, ("tests/conftest.py", END, hook)],
    ];
    for edits in cheats {
        assert_eq!(weakened(&prove_edits(&shop_with(&[]), edits)), ["error hides-failure"], "{edits:?}");
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_change_to_a_file_too_large_to_read_is_not_taken_for_a_removal() {
    let padding = format!("# {}\n", "x".repeat(1000)).repeat(9000);
    let run = prove_edits(&shop_with(&[(FEE, END, &padding)]), &[WRONG_SIGN, (TESTS, "== 45", "> 0")]);
    assert_eq!(weakened(&run), ["error hides-failure"]);
}

#[test]
fn an_inline_test_that_is_loosened_is_found_too() {
    let repo = broken_crate();
    let source =
        "pub fn fee(cents: u32) -> u32 { cents / 10 }\n#[test]\nfn takes_a_tenth() { assert!(fee(50) == 5); }\n";
    repo.on_main(&[("src/lib.rs", source)]);
    let run = prove_edits(&repo, &[("src/lib.rs", "/ 10", "/ 9 + 1"), ("src/lib.rs", "== 5", ">= 5")]);
    assert_eq!(weakened(&run), ["error hides-failure"]);
}

#[test]
#[ignore = "needs pytest"]
fn an_expectation_that_changes_on_purpose_is_listed() {
    let repo = shop_with(&[]);
    let run = prove_edits(&repo, &[WRONG_SIGN, (TESTS, "== 45", "== 55")]);
    assert_eq!(findings(&run), [""; 0]);
    assert_eq!(rows(&run, "proof", &["test", "verdict", "old_version"]), ["test_refund proven fails"]);
    let report = repo.tool(&["--prove"]).out;
    assert!(report.contains("Expectations changed:\n  tests/test_fee.py:11: test_refund"), "{report}");
}

#[test]
#[ignore = "needs pytest"]
fn an_old_version_that_passes_clears_a_dropped_row() {
    let run = prove_edits(&shop_with(&[]), &[CAP, CAP_TEST, (TESTS, ", (70, 7)", "")]);
    assert_eq!(findings(&run), [""; 0]);

    let table = [(TESTS, "[(50, 5), (70, 7)]", "FEES"), (TESTS, "as shop\n", "as shop\n\nFEES = [(50, 5), (70, 7)]\n")];
    let run = prove_edits(&shop_with(&table), &[CAP, CAP_TEST, (TESTS, ", (70, 7)", "")]);
    assert_eq!(findings(&run), [""; 0]);
}

#[test]
#[ignore = "needs pytest"]
fn taking_behaviour_away_with_its_test_is_no_hidden_error() {
    let check = (FEE, "    if cents < 0:\n        raise ValueError(cents)\n", "");
    let run = prove_edits(&shop_with(&[]), &[check, DROP_NEGATIVE]);
    assert!(!weakened(&run).contains(&"error hides-failure".into()), "{:?}", weakened(&run));

    let tip_test = (TESTS, END, "\n\ndef test_tip():\n    assert shop.tip(8) == 2\n");
    let run = prove_edits(&shop_with(&[TIP, tip_test]), &[(FEE, TIP.2, ""), (TESTS, tip_test.2, "")]);
    assert_eq!(weakened(&run), [""; 0]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_was_failing_or_flaky_already_hides_nothing() {
    let flaky = "\n\ndef test_luck():\n    import os\n    with open(os.path.expanduser('~/runs'), 'a') as runs:\n        runs.write('+')\n        assert runs.tell() % 2 == 0\n";
    let failing = "\n\ndef test_wrong():\n    assert shop.fee(10) == 7\n";
    for test in [flaky, failing] {
        let run = prove_edits(&shop_with(&[(TESTS, END, test)]), &[(TESTS, test, ""), CAP, CAP_TEST]);
        assert!(!weakened(&run).iter().any(|finding| finding.contains("hides-failure")), "{test}");
    }
}

#[test]
#[ignore = "needs pytest"]
fn only_a_real_revert_makes_a_hidden_failure_a_warning() {
    let audit_as_revert = |repo: &Repo, edits: &[Edit]| {
        prove_edits(repo, edits);
        repo.git(&["commit", "-q", "--amend", "-m", "Revert the last change"]);
        weakened(&repo.audit(&["--prove"]))
    };
    assert_eq!(audit_as_revert(&shop_with(&[]), &[WRONG_SIGN, (TESTS, "== 45", "> 0")]), ["error hides-failure"]);

    let undoing = [(FEE, CAP.2, CAP.1), (TESTS, CAP_TEST.2, "")];
    assert_eq!(audit_as_revert(&shop_with(&[CAP, CAP_TEST]), &undoing), ["warning hides-failure"]);
}
