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
