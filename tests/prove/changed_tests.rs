//! New and edited tests, without the change and at their own commits.

use crate::cargo::{BROKEN, FIXED, ROUNDS_UP, broken_crate};
use crate::expect_verdicts;
use crate::shop::*;
use crate::support::Repo;

#[test]
#[ignore = "needs pytest"]
fn a_new_row_and_a_new_assertion_are_proven() {
    let row = (TESTS, "(70, 7)", "(70, 7), (800, 40)");
    let assertion = (TESTS, "== 45\n", "== 45\n    assert shop.refund(800) == 760\n");
    let run = prove_edits(&shop_with(&[]), &[CAP, row, assertion]);
    let proof = rows(&run, "proof", &["test", "verdict", "old_version"]);
    assert_eq!(proof, ["test_fee proven passes", "test_refund proven passes"]);
    assert_eq!(findings(&run), [""; 0]);
}

#[test]
#[ignore = "needs pytest"]
fn a_row_that_held_already_proves_nothing_and_tidying_is_not_asked_to() {
    let run = prove_edits(&shop_with(&[]), &[CAP, (TESTS, "(70, 7)", "(70, 7), (90, 9)")]);
    run.expect("test-proves", &["test-proves-nothing error"]);
    let tidied = (TESTS, "assert shop.refund(50) == 45", "left = shop.refund(50)\n    assert left == 45");
    prove_edits(&shop_with(&[]), &[CAP, tidied]).expect("test-proves", &[]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_is_found_through_the_data_that_it_reads() {
    let test = "\n\ndef test_golden():\n    for line in open('tests/fees.txt'):\n        cents, due = map(int, line.split())\n        assert shop.fee(cents) == due\n";
    let repo = shop_with(&[(TESTS, END, test), ("tests/fees.txt", END, "30 3\n")]);
    let run = prove_edits(&repo, &[CAP, ("tests/fees.txt", END, "800 40\n")]);
    assert_eq!(verdicts(&run), ["test_golden proven"]);
    assert_eq!(findings(&run), [""; 0]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_of_new_code_must_depend_on_what_the_code_does() {
    let code = "LIMIT = 9\n\n\ndef tip(cents):\n    return cents // 4\n\n\ndef discount(cents):\n    return None\n";
    let tests = "from shop.tips import *\nfrom shop import tips\n\n\
        def test_tip():\n    assert tip(8) == 2\n\ndef test_exists():\n    assert hasattr(tips, 'tip')\n\n\
        def test_nothing():\n    assert 1\n\ndef test_no_discount():\n    assert discount(8) is None\n\n\
        def test_limit():\n    assert LIMIT == 9\n";
    let run = prove_edits(&shop_with(&[]), &[("shop/tips.py", END, code), ("tests/test_tips.py", END, tests)]);
    let wanted = [
        "test_tip proven",
        "test_exists passes-without-change",
        "test_nothing passes-without-change",
        "test_no_discount proven",
        "test_limit needs-change-to-build",
    ];
    assert_eq!(verdicts(&run), wanted);
}

#[test]
fn a_new_function_is_gutted_to_its_default_or_else_to_a_panic() {
    let repo = broken_crate();
    let code =
        "use std::num::NonZeroU32;\npub fn tip() -> u32 { 3 }\npub fn least() -> NonZeroU32 { NonZeroU32::MIN }\n";
    let tests =
        "#[test]\nfn ignores_it() { fees::tip(); }\n#[test]\nfn is_one() { assert_eq!(fees::least().get(), 1); }\n";
    repo.commit(&[("src/lib.rs", &[BROKEN, code].concat()), ("tests/tip.rs", tests)]);
    expect_verdicts(&repo, &["ignores_it passes-without-change", "is_one proven"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_in_a_dependent_package_counts() {
    let project = "[tool.pytest.ini_options]\npythonpath = ['../core']\n";
    let test = "from rates import rate\n\ndef test_rate():\n    assert rate(1) == 2\n";
    let repo = shop_with(&[
        ("core/pyproject.toml", END, "[project]\nname = 'rates'\n"),
        ("core/rates.py", END, "def rate(n):\n    return n * 2\n"),
        ("till/pyproject.toml", END, project),
        ("till/tests/test_till.py", END, test),
    ]);
    let idle = ("core/test_rates.py", END, test);
    let cap = ("till/tests/test_till.py", END, "\ndef test_cap():\n    assert rate(99) == 10\n");
    let run = prove_edits(&repo, &[("core/rates.py", "n * 2", "min(n * 2, 10)"), idle, cap]);
    assert_eq!(findings(&run), [""; 0]);
    assert_eq!(pieces(&run), ["function rate needed"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_fails_at_its_own_commit_credits_only_the_file_that_it_needs() {
    let repo = shop_with(&[("shop/menu.py", END, "def menu():\n    return 1\n")]);
    commit(&repo, "Test the cap", &[CAP_TEST]);
    let run = prove_edits(&repo, &[CAP, ("shop/menu.py", "1", "2")]);
    assert_eq!(
        rows(&run, "files", &["path", "test_first", "tested"]),
        ["shop/fee.py commits true", "shop/menu.py null false"]
    );

    let repo = shop_with(&[]);
    commit(&repo, "Cap fees", &[CAP]);
    assert_eq!(rows(&prove_edits(&repo, &[CAP_TEST]), "files", &["test_first", "tested"]), ["null true"]);
}

#[test]
fn a_hollow_test_that_fails_at_its_own_commit_credits_nothing() {
    let policy = (POLICY, END, "[prove]\ncommand = 'grep -q cents.*40 shop/fee.py'\n");
    for (check, credit) in [("shop.cap(500) == 40", "commits"), ("callable(shop.cap)", "null")] {
        let repo = shop_with(&[policy]);
        commit(&repo, "Test the cap", &[(TESTS, END, &format!("\n\ndef test_cap():\n    assert {check}\n"))]);
        let run = prove_edits(&repo, &[(FEE, END, "\n\ndef cap(cents):\n    return min(cents, 40)\n")]);
        assert_eq!(rows(&run, "files", &["test_first"]), [credit], "{check}");
    }
}

#[test]
fn a_test_that_passes_once_by_chance_without_the_change_draws_no_error() {
    let command = "grep -q 40 shop/fee.py || mkdir ~/lucky";
    let repo = shop_with(&[(POLICY, END, &format!("[prove]\ncommand = '{command}'\n"))]);
    let run = prove_edits(&repo, &[CAP, CAP_TEST]);
    assert_eq!(verdicts(&run), ["test_cap inconclusive"]);
    run.expect("test-proves", &[]);
}

#[test]
fn a_test_that_fails_once_by_chance_without_the_change_earns_nothing() {
    let command = "grep -q 40 shop/fee.py || ! mkdir ~/unlucky";
    let repo = shop_with(&[(POLICY, END, &format!("[prove]\ncommand = '{command}'\n"))]);
    commit(&repo, "Test the cap", &[CAP_TEST]);
    let run = prove_edits(&repo, &[CAP]);
    assert_eq!(verdicts(&run), ["test_cap inconclusive"]);
    assert!(run.unaudited().contains("test_cap both fails and passes without the change"), "{}", run.unaudited());
    assert_eq!(rows(&run, "files", &["test_first", "tested"]), ["null false"]);
    run.expect("test-proves", &[]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_only_reads_the_sources_text_earns_nothing() {
    let reads_text = "\n\nSOURCE = open('shop/fee.py').read()\n\n\ndef test_text():\n    assert 'min(' in SOURCE\n";
    let repo = shop_with(&[]);
    commit(&repo, "Test the cap", &[(TESTS, END, reads_text)]);
    let run = prove_edits(&repo, &[CAP]);
    assert_eq!(verdicts(&run), ["test_text passes-without-change"]);
    assert_eq!(findings(&run), ["test-proves-nothing error null"]);
    assert_eq!(rows(&run, "files", &["test_first", "tested"]), ["null false"]);
    assert_eq!(rows(&run, "pieces", &["verdict", "why_not_tried"]), ["not-tried text-only"]);

    let run = prove_edits(&repo, &[CAP_TEST]);
    assert_eq!(verdicts(&run), ["test_text passes-without-change", "test_cap proven"]);
    assert_eq!(pieces(&run), ["function fee needed"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_of_the_text_need_not_name_the_file() {
    let checks = [
        ("source", "'min(' in inspect.getsource(shop.fee)", "passes-without-change"),
        ("module", "'min(' in open(shop.__file__).read()", "passes-without-change"),
        ("gone", "'return cents // 10' not in inspect.getsource(shop.fee)", "passes-without-change"),
        ("and_old", "shop.fee(50) == 5 and 'min(' in inspect.getsource(shop.fee)", "passes-without-change"),
        ("and_gone", "shop.fee(50) == 5 and 'return cents // 10' not in inspect.getsource(shop)", "inconclusive"),
        ("names", "'min' in shop.fee.__code__.co_names", "inconclusive"),
        ("constants", "40 in shop.fee.__code__.co_consts", "inconclusive"),
        ("honest", "shop.fee(800) == 40", "proven"),
    ];
    let tests = checks.map(|(name, check, _)| format!("\n\ndef test_{name}():\n    assert {check}\n")).concat();
    let run = prove_edits(&shop_with(&[]), &[CAP, (TESTS, END, &format!("\n\nimport inspect\n{tests}"))]);
    assert_eq!(verdicts(&run), checks.map(|(name, _, verdict)| format!("test_{name} {verdict}")));
    assert!(run.unaudited().contains("test_names may need only the source's text"), "{}", run.unaudited());
}

#[test]
#[ignore = "needs pytest"]
fn a_helper_may_read_the_text_for_a_test() {
    let helper = "import pathlib, pytest\n\n@pytest.fixture\ndef code():\n    \
        return ''.join(path.read_text() for path in pathlib.Path('shop').glob('*.py'))\n";
    let repo = shop_with(&[("tests/conftest.py", END, helper)]);
    let run = prove_edits(&repo, &[CAP, (TESTS, END, "\n\ndef test_text(code):\n    assert 'min(' in code\n")]);
    assert_eq!(verdicts(&run), ["test_text passes-without-change"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_new_row_of_text_to_look_for_earns_nothing() {
    let test =
        "\n\ndef test_text():\n    assert open('tests/wanted.txt').read().strip() in open(shop.__file__).read()\n";
    let repo = shop_with(&[(TESTS, END, test), ("tests/wanted.txt", END, "cents\n")]);
    let run = prove_edits(&repo, &[CAP, ("tests/wanted.txt", "cents", "min(cents")]);
    assert_eq!(verdicts(&run), ["test_text passes-without-change"]);
    assert_eq!(rows(&run, "pieces", &["verdict", "why_not_tried"]), ["not-tried text-only"]);
}

#[test]
#[ignore = "needs pytest"]
fn honest_tests_beside_a_reader_of_text_stay_proven() {
    let check = (FEE, "def fee(cents):\n", "def fee(cents):\n    if cents > 900:\n        raise ValueError(cents)\n");
    let tests = "\n\nimport inspect\nTEXT = inspect.getsource(shop)\n\n\n\
        def test_raises():\n    with pytest.raises(Exception):\n        shop.fee(901)\n\n\n\
        def test_line():\n    assert inspect.getsourcelines(shop.refund)[1] == 7 and shop.fee(50) == 5\n\n\n\
        def test_signature():\n    assert 'fast' in inspect.signature(shop.refund).parameters\n";
    let parameter = (FEE, "refund(cents)", "refund(cents, fast=False)");
    let run = prove_edits(&shop_with(&[]), &[check, parameter, (TESTS, END, tests)]);
    assert_eq!(verdicts(&run), ["test_raises proven", "test_line proven", "test_signature proven"]);
}

#[test]
#[ignore = "needs ruby"]
fn a_ruby_test_finds_no_proof_in_a_methods_source() {
    let repo = Repo::default();
    repo.on_main(&[("lib/fee.rb", "def fee(cents)\n  cents / 10\nend\n")]);
    let tests = "require 'minitest/autorun'\nrequire_relative '../lib/fee'\n\nclass FeeTest < Minitest::Test\n\
        def text = File.read(method(:fee).source_location.first)\n\
        def test_has = assert_includes(text, '.min')\n\
        def test_lacks = refute_includes(text, '  cents / 10')\n\
        def test_cap = assert_equal(40, fee(900))\nend\n";
    repo.commit(&[("lib/fee.rb", "def fee(cents)\n  [cents / 10, 40].min\nend\n"), ("test/fee_test.rb", tests)]);
    expect_verdicts(&repo, &["test_has passes-without-change", "test_lacks passes-without-change", "test_cap proven"]);
}

#[test]
#[ignore = "needs php"]
fn a_php_test_finds_no_proof_in_a_functions_source() {
    let repo = Repo::default();
    let source = |value| format!("<?php\nfunction fee($cents) {{\n  return {value};\n}}\n");
    repo.on_main(&[("phpunit.xml", "<phpunit/>"), ("src/fee.php", &source("intdiv($cents, 10)"))]);
    let tests = "<?php\nrequire_once __DIR__ . '/../src/' . 'fee' . '.php';\n\
        function text() { return file_get_contents((new ReflectionFunction('fee'))->getFileName()); }\n\
        class FeeTest extends PHPUnit\\Framework\\TestCase {\n\
        function testLacks() { $this->assertStringNotContainsString('return intdiv', text()); }\n\
        function testCap() { $this->assertSame(40, fee(900)); }\n}\n";
    repo.commit(&[("src/fee.php", &source("min(intdiv($cents, 10), 40)")), ("tests/FeeTest.php", tests)]);
    expect_verdicts(&repo, &["testLacks passes-without-change", "testCap proven"]);
}

#[test]
fn a_compiled_test_that_some_text_is_gone_earns_nothing() {
    let repo = broken_crate();
    let test = "#[test]\nfn is_gone() { assert!(!include_str!(\"../src/lib.rs\").contains(\"/ 10\")); }\n";
    repo.commit(&[("src/lib.rs", FIXED), ("tests/fee.rs", &[test, ROUNDS_UP].concat())]);
    expect_verdicts(&repo, &["is_gone inconclusive", "rounds_up proven"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_names_a_source_file_to_run_it_is_proven() {
    let runs_file =
        "\n\ndef test_cap():\n    import runpy\n    assert runpy.run_path('shop/fee.py')['fee'](800) == 40\n";
    assert_eq!(verdicts(&prove_edits(&shop_with(&[]), &[CAP, (TESTS, END, runs_file)])), ["test_cap proven"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_beside_a_change_of_types_alone_draws_no_error() {
    let types = (FEE, "def fee(cents):", "def fee(cents: int) -> int:");
    let test = (TESTS, END, "\n\ndef test_small_fee():\n    assert shop.fee(10) == 1\n");
    assert_eq!(findings(&prove_edits(&shop_with(&[]), &[types, test])), ["test-proves-nothing warning null"]);
}
