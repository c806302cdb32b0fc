use crate::shop::PYTHON;
use crate::support::Repo;

const RULE: &str = "test-hollow";
const TAX: &str = "def tax(cents):\n    return cents // 5\n";

fn tax_tests(body: &str) -> String {
    format!("from shop.tax import tax\n\n\ndef test_tax():\n    {body}\n")
}

fn with_new_function(source: &str, tests: &str) -> Repo {
    let repo = PYTHON.open();
    repo.commit(&[("shop/tax.py", source), ("tests/test_tax.py", tests)]);
    repo
}

#[test]
fn a_hollow_test_is_no_test_of_a_new_function() {
    let repo = with_new_function(TAX, &tax_tests("tax(10)\n    assert True"));
    repo.audit(&[]).expect("", &["change-untested error new-code", "test-hollow warning constant"]);
    repo.commit(&[("tests/test_tax.py", &tax_tests("assert tax(10) == 2"))]);
    repo.audit(&[]).expect("", &[]);
}

#[test]
fn a_smoke_test_is_hollow_only_as_the_one_test_of_a_new_value() {
    let smoke = tax_tests("tax(10)");
    with_new_function(TAX, &smoke).audit(&[]).expect(RULE, &["test-hollow warning result-ignored"]);
    with_new_function(&TAX.replace("return cents // 5", "print(cents)"), &smoke).audit(&[]).expect(RULE, &[]);
    let with_another = format!("{smoke}\n\ndef test_fifth():\n    assert tax(10) == 2\n");
    with_new_function(TAX, &with_another).audit(&[]).expect(RULE, &[]);
}

#[test]
fn a_test_that_asserts_through_a_helper_is_not_hollow() {
    let repo = PYTHON.open();
    repo.on_main(&[("tests/tools.py", "def is_fifth(part):\n    assert part == 2\n")]);
    repo.commit(&[("shop/tax.py", TAX), ("tests/test_tax.py", &tax_tests("is_fifth(tax(10))\n    assert True"))]);
    repo.audit(&[]).expect("", &[]);
}

#[test]
fn a_hollow_test_earns_no_credit() {
    for (body, shown) in [("assert tax(10) == 2", 1), ("tax(10)\n    assert True", 0), ("assert callable(tax)", 0)] {
        let repo = PYTHON.open();
        repo.commit(&[("tests/test_tax.py", &tax_tests(body))]);
        repo.commit(&[("shop/tax.py", TAX)]);
        assert_eq!(repo.audit(&[]).json()["shown"]["test_first"], shown, "{body}");
    }
}

#[test]
fn the_hollow_tests_of_a_file_are_one_finding_that_can_be_waived() {
    let repo = PYTHON.open();
    repo.commit(&[("tests/test_tax.py", "def test_low():\n    assert True\n\n\ndef test_high():\n    assert 1\n")]);
    let found = repo.audit(&[]).expect(RULE, &["test-hollow warning constant"]);
    assert_eq!(
        found[0]["message"],
        "the new tests `test_low` and `test_high` cannot fail: each asserts only constants"
    );
    repo.follow_waive_help(&[]);
}

#[test]
fn a_test_that_the_compiler_checks_is_not_hollow() {
    let repo = PYTHON.open();
    let test = "import { tax } from './tax';\nit('takes no text', () => {\n  // @ts-expect-error\n  tax('10');\n});\n";
    repo.commit(&[("src/tax.ts", "export function tax(n: number) { return n / 5; }\n"), ("src/tax.test.ts", test)]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[track_caller]
fn new_file_draws(path: &str, text: &str, wanted: &[&str]) {
    let repo = Repo::default();
    repo.commit(&[(path, text)]);
    repo.audit(&[]).expect(RULE, wanted);
}

#[test]
fn a_projects_own_test_attribute_may_do_the_checking() {
    let path = "src/test/java/CartTest.java";
    let test = "class CartTest {\n  @Test\n  void compiles() {}\n}\n";
    new_file_draws(path, test, &["test-hollow warning empty"]);
    new_file_draws(path, &test.replace("@Test", "@RepeatedTest(2)"), &["test-hollow warning empty"]);
    new_file_draws(path, &test.replace("@Test", "@CompilerTest"), &[]);
}

#[test]
fn a_test_with_a_plan_fails_if_a_callback_does_not_come() {
    let test = "test('closes', (t) => {\n  t.plan(1)\n  till.on('close', () => t.assert.ok(true))\n})\n";
    new_file_draws("till.test.js", test, &[]);
    let at_once = "test('closes', (t) => {\n  t.plan(1)\n  t.assert.ok(true)\n})\n";
    new_file_draws("till.test.js", at_once, &["test-hollow warning constant"]);
}

#[test]
fn a_library_of_mocks_may_test_its_mocks() {
    let test = "def test_answers():\n    till = Mock()\n    till.fee.return_value = 3\n    assert till.fee() == 3\n";
    for (source, wanted) in [("quickmock/answers.py", &[][..]), ("shop/tax.py", &["test-hollow warning mock"])] {
        let repo = Repo::default();
        repo.on_main(&[(source, TAX)]);
        repo.commit(&[("tests/mocking/test_answers.py", test)]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn a_template_for_tests_is_no_test() {
    new_file_draws("templates/cart-test.template.ts", "it('works', () => {})\n", &[]);
}

#[test]
fn verifying_a_stubbed_call_is_no_assertion_on_its_answer() {
    let test = "void main() {\n  test('pays', () {\n    final bank = MockBank();\n    when(bank.pay(any)).thenReturn(true);\n    \
                Till(bank).close();\n    verify(bank.pay(any));\n  });\n}\n";
    let repo = Repo::default();
    repo.commit(&[("test/till_test.dart", test)]);
    repo.audit(&[]).expect("test-hollow", &[]);
}

#[test]
fn a_file_that_gains_a_hollow_test_and_a_macro_s_case_still_changes() {
    let repo = Repo::default();
    let cases = "case!(one(1) => 3);\n";
    repo.commit(&[("src/lib.rs", "pub fn fee(c: u32) -> u32 { c * 3 }\n"), ("tests/fee.rs", cases)]);
    let more =
        format!("{cases}\ncase!(two(2) => 8);\n\n#[test]\n#[ignore]\nfn later() {{\n    assert_eq!(fee(3), 9);\n}}\n");
    repo.commit(&[("src/lib.rs", "pub fn fee(c: u32) -> u32 { c * 4 }\n"), ("tests/fee.rs", &more)]);
    repo.audit(&["HEAD~1..HEAD"]).expect("change-untested", &[]);
}

#[test]
fn the_empty_test_of_xcode_s_template_is_not_reported_and_is_no_test() {
    let repo = Repo::default();
    repo.commit(&[
        ("Sources/Fee.swift", "func fee(c: Int) -> Int { return c * 3 }\n"),
        ("Tests/RunnerTests.swift", "class RunnerTests: XCTestCase {\n  func testExample() {\n  }\n}\n"),
    ]);
    let run = repo.audit(&[]);
    run.expect("test-hollow", &[]);
    run.expect("change-untested", &["change-untested error new-code"]);
}
