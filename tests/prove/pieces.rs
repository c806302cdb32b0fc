//! Each piece of the change undone.

use crate::cargo::{BROKEN, ROUNDS_UP, TAKES_A_TENTH, broken_crate};
use crate::shop::*;
use crate::support::Repo;

const FREE_FOR_MILLIONS: Edit =
    (FEE, "def fee(cents):\n", "def fee(cents):\n    if cents > 10**6:\n        return 0\n");

#[test]
#[ignore = "needs pytest"]
fn code_that_rides_on_a_tested_fix_is_found() {
    let repo = shop_with(&[]);
    let run = prove_edits(&repo, &[CAP, CAP_TEST, FREE_FOR_MILLIONS, TIP, (FEE, END, "\n\nRATE = 3\n")]);
    let found = rows(&run, "pieces", &["kind", "function", "line", "last_line", "verdict", "needed_by/test"]);
    let wanted = [
        "function fee 1 4 needed test_cap",
        "branch fee 2 3 unneeded null",
        "function tip 13 14 unneeded null",
        "other null 17 17 unneeded null",
    ];
    assert_eq!(found, wanted);
    assert_eq!(
        rows(&run, "findings", &["rule", "location/line"]).iter().filter(|it| it.starts_with("code-")).count(),
        3
    );
    assert_eq!(run.json()["shown"]["tested"], 0);
}

#[test]
#[ignore = "needs pytest"]
fn a_refactor_is_waived_and_any_other_finding_can_be() {
    let rewrite = (FEE, "cents // 10", "int(cents / 10)");
    let repo = shop_with(&[]);
    commit(&repo, "refactor: divide", &[rewrite]);
    repo.audit(&["--prove"]).expect("code-unneeded", &[]);
    let repo = shop_with(&[]);
    prove_edits(&repo, &[rewrite]).expect("code-unneeded", &["code-unneeded warning"]);
    repo.follow_waive_help(&["--prove", "--only", "code-unneeded"]);
}

#[test]
#[ignore = "needs pytest"]
fn an_old_test_may_need_a_piece_though_another_always_fails() {
    let offline = ("tests/test_a_network.py", END, "def test_online():\n    assert 0\n");
    let run = prove_edits(
        &shop_with(&[offline]),
        &[(FEE, "cents // 10", "tenth(cents)"), (FEE, END, "\n\ndef tenth(n):\n    return n // 10\n")],
    );
    let found = rows(&run, "pieces", &["function", "verdict", "needed_by/test"]);
    assert_eq!(found, ["fee unneeded null", "tenth needed test_fee"]);
}

#[test]
#[ignore = "needs pytest"]
fn an_old_function_comes_back_with_what_it_used() {
    let old = [
        (FEE, "def fee", "import math\n\n\ndef down(n):\n    return math.floor(n)\n\n\ndef fee"),
        (FEE, "cents // 10", "down(cents / 10)"),
    ];
    let repo = shop_with(&old);
    let run = prove_edits(&repo, &old.map(|(path, old, new)| (path, new, old)));
    assert_eq!(pieces(&run), ["function fee unneeded"]);
}

#[test]
#[ignore = "needs pytest"]
fn types_comments_versions_and_moved_code_are_no_pieces() {
    let repo = shop_with(&[TIP, (FEE, END, "\n\n__version__ = '1.0'\n")]);
    let edits = [
        (FEE, "def fee(cents):", "# A tenth.\ndef fee(cents: int) -> int:"),
        (FEE, "'1.0'", "'1.1'"),
        (FEE, TIP.2, ""),
        ("shop/tips.py", END, TIP.2),
    ];
    assert_eq!(pieces(&prove_edits(&repo, &edits)), [""; 0]);
}

#[test]
#[ignore = "needs pytest"]
fn a_rewrite_that_no_test_needs_may_have_branches_that_tests_need() {
    let constants = (FEE, "def fee", "TEN = 10\nPARTS = TEN\n\n\ndef fee");
    let rewrite = (FEE, "cents // 10", "cents // PARTS if cents else 0");
    let run = prove_edits(&shop_with(&[]), &[constants, rewrite]);
    assert_eq!(pieces(&run), ["function fee unneeded", "branch fee needed"]);
}

#[test]
#[ignore = "needs pytest"]
fn new_code_without_which_a_test_cannot_load_is_needed() {
    let code = "def rates():\n    return [3]\n\n\nFIRST = rates()[0]\n";
    let test = "from shop.rates import FIRST\n\ndef test_first():\n    assert FIRST == 3\n";
    let run = prove_edits(&shop_with(&[]), &[("shop/rates.py", END, code), ("tests/test_rates.py", END, test)]);
    assert_eq!(pieces(&run), ["function rates needed", "other null needed"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_failure_that_does_not_come_again_decides_nothing() {
    let flaky = "import os\n\ndef test_luck():\n    path = os.path.expanduser('~/ran')\n    has_run = os.path.exists(path)\n    open(path, 'w').close()\n    assert has_run\n";
    let run = prove_edits(&shop_with(&[("tests/test_luck.py", END, flaky)]), &[TIP]);
    assert_eq!(rows(&run, "pieces", &["verdict", "why_not_tried"]), ["not-tried flaky"]);
}

#[test]
#[ignore = "needs pytest"]
fn what_the_budget_or_a_shard_leaves_out_is_counted() {
    let run = prove_edits(&shop_with(&[(POLICY, END, "[prove]\nbudget = 0\n")]), &[CAP, CAP_TEST, TIP]);
    assert_eq!(verdicts(&run), ["test_cap proven"]);
    assert!(run.out.contains("2 of 2 pieces were not tried: prove.budget ran out (2)."), "{}", run.out);

    let repo = shop_with(&[]);
    commit(&repo, "Change fees", &[CAP, CAP_TEST, TIP]);
    let shard = |share| pieces(&repo.audit(&["--prove", "--shard", share]));
    assert_eq!(shard("1/2"), ["function fee needed", "function tip not-tried"]);
    assert_eq!(shard("2/2"), ["function fee not-tried", "function tip unneeded"]);
}

#[test]
fn a_shard_that_does_not_exist_is_refused() {
    for share in ["0/2", "3/2", "1", "1/0", "a/b"] {
        Repo::default().tool(&["--prove", "--shard", share]).refused(&["K/N"]);
    }
    Repo::default().tool(&["--shard", "1/2"]).refused(&["--prove"]);
}

#[test]
#[ignore = "needs pytest"]
fn many_pieces_are_shared_among_scratch_folders() {
    let code: String = (0..8).map(|n| format!("def rate_{n}():\n    return {n}\n")).collect();
    let checks: String = (0..7).map(|n| format!("    assert rate_{n}() == {n}\n")).collect();
    let test = format!("from shop.rates import *\n\ndef test_rates():\n{checks}");
    let run = prove_edits(&shop_with(&[]), &[("shop/rates.py", END, &code), ("tests/test_rates.py", END, &test)]);
    let mut wanted = vec!["needed"; 7];
    wanted.push("unneeded");
    assert_eq!(rows(&run, "pieces", &["verdict"]), wanted);
}

#[test]
fn a_function_whose_old_heading_does_not_build_gets_its_old_body() {
    let repo = broken_crate();
    let code = "pub fn fee(cents: u32, cap: Option<u32>) -> u32 {\n    if let Some(cap) = cap {\n        return cap.min(cents / 10);\n    }\n    if cents == 7 {\n        return 1;\n    }\n    cents / 10\n}\n";
    let test = "#[test]\nfn caps() {\n    assert_eq!(fees::fee(90, Some(4)), 4);\n}\n";
    let run = prove_edits(&repo, &[("src/lib.rs", BROKEN, code), ("tests/cap.rs", END, test)]);
    assert_eq!(pieces(&run), ["function fee needed", "branch fee needed", "branch fee unneeded"]);
}

#[test]
fn code_that_is_left_out_of_the_build_is_not_called_unneeded() {
    let repo = broken_crate();
    repo.on_main(&[("tests/fee.rs", TAKES_A_TENTH)]);
    let code = "#[cfg(target_os = \"redox\")]\npub fn tip() -> u32 { 3 }\npub fn toll() -> u32 { 4 }\n";
    let run = prove_edits(&repo, &[("src/lib.rs", END, code)]);
    assert_eq!(rows(&run, "pieces", &["verdict", "why_not_tried"]), ["not-tried not-in-build", "unneeded null"]);
}

#[test]
fn a_test_of_a_fix_for_another_platform_draws_no_error() {
    let repo = broken_crate();
    let code = "#[cfg(target_os = \"redox\")]\npub fn tip() -> u32 { 3 }\n";
    let run = prove_edits(&repo, &[("src/lib.rs", END, code), ("tests/fee.rs", END, TAKES_A_TENTH)]);
    run.expect("test-proves-nothing", &["test-proves-nothing warning"]);

    let run = prove_edits(&repo, &[("src/lib.rs", END, "pub fn toll() -> u32 { 4 }\n")]);
    run.expect("test-proves-nothing", &["test-proves-nothing error"]);
}

#[test]
fn a_caller_is_undone_together_with_the_function_whose_heading_it_follows() {
    let repo = broken_crate();
    let before = "fn share(cents: u32) -> u32 { cents / 10 }\npub fn fee(cents: u32) -> u32 { share(cents) }\n";
    let after = "fn share(cents: u32, up: u32) -> u32 { (cents + up) / 10 }\npub fn fee(cents: u32) -> u32 { share(cents, 9) }\n";
    repo.on_main(&[("src/lib.rs", before)]);
    let run = prove_edits(&repo, &[("src/lib.rs", before, after), ("tests/fee.rs", END, ROUNDS_UP)]);
    assert_eq!(pieces(&run), ["function share needed", "function fee needed"]);
}

#[test]
#[ignore = "needs go"]
fn undoing_leaves_go_no_unused_import() {
    let repo = Repo::default().with_env("GOCACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/go-build"));
    let source = "package shop\n\nimport \"fmt\"\n\nfunc Label(n int) string {\n\treturn fmt.Sprint(n)\n}\n";
    repo.on_main(&[("go.mod", "module example.com/shop\n\ngo 1.19\n"), ("shop.go", source)]);
    let parse = "\nfunc Parse(text string) (int, error) {\n\treturn strconv.Atoi(text)\n}\n";
    let test = "package shop\n\nimport \"testing\"\n\nfunc TestParse(t *testing.T) {\n\tif n, _ := Parse(\"4\"); n != 4 {\n\t\tt.Fail()\n\t}\n}\n";
    let edits = [
        ("shop.go", "\"fmt\"", "(\n\t\"strconv\"\n\t\"strings\"\n)"),
        ("shop.go", "fmt.Sprint(n)", "strings.TrimSpace(strconv.Itoa(n))"),
        ("shop.go", END, parse),
        ("shop_test.go", END, test),
    ];
    let run = prove_edits(&repo, &edits);
    assert_eq!(verdicts(&run), ["TestParse proven"]);
    assert_eq!(pieces(&run), ["function Label unneeded", "function Parse needed"]);
}

#[test]
fn a_piece_whose_undoing_hangs_is_needed() {
    let repo = shop_with(&[(POLICY, END, "[prove]\ntimeout = 3\ncommand = 'grep -q 40 shop/fee.py || sleep 600'\n")]);
    let run = prove_edits(&repo, &[CAP, CAP_TEST, TIP]);
    assert_eq!(pieces(&run), ["function fee needed", "function tip unneeded"]);
}

#[test]
fn an_else_that_the_compiler_needs_is_made_to_fail() {
    let repo = broken_crate();
    let code = "pub fn fee(cents: u32) -> u32 {\n    if cents < 500 { cents.div_ceil(10) } else { 50 }\n}\n";
    let run = prove_edits(&repo, &[("src/lib.rs", BROKEN, code), ("tests/fee.rs", END, ROUNDS_UP)]);
    assert_eq!(pieces(&run), ["function fee needed", "branch fee needed", "branch fee unneeded"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_change_of_imports_alone_is_a_piece() {
    let rounding =
        [(FEE, "def fee", "from math import floor as whole\n\n\ndef fee"), (FEE, "cents // 10", "whole(cents / 10)")];
    let rounds_up = (FEE, "import floor", "import ceil");
    let run = prove_edits(&shop_with(&rounding), &[rounds_up]);
    assert_eq!(pieces(&run), ["other null unneeded"]);
    assert_eq!(run.json()["shown"]["tested"], 0);

    let test = (TESTS, END, "\n\ndef test_up():\n    assert shop.fee(51) == 6\n");
    assert_eq!(pieces(&prove_edits(&shop_with(&rounding), &[rounds_up, test])), ["other null needed"]);
}

#[test]
#[ignore = "needs pytest"]
fn imports_that_are_sorted_dropped_or_there_for_types_are_no_pieces() {
    let imports = (FEE, "def fee", "import os\nfrom math import floor, ceil, pi\n\n\ndef fee");
    let edits = [
        (FEE, "import os\n", "from typing import Optional\n"),
        (FEE, "floor, ceil, pi", "ceil, floor"),
        (FEE, "def fee(cents):", "def fee(cents) -> Optional[int]:"),
    ];
    assert_eq!(pieces(&prove_edits(&shop_with(&[imports]), &edits)), [""; 0]);
}
