//! Which files the order of commits shows to be test-first.

use tdd_audit::read::reach::test_first_by_commits;

use crate::support::Repo;

type File<'a> = (&'a str, &'a str);

const FEE: File = ("shop/fee.py", "def fee(n):\n    return 1\n");
const TAX: File = ("shop/tax.py", "def tax(n):\n    return n // 5\n");
const STUB: File = ("shop/tax.py", "def tax(n):\n    raise NotImplementedError\n");
const TEST: File = ("tests/test_tax.py", "from shop.tax import tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n");
const NONE: [&str; 0] = [];

fn credited_in(repo: &Repo) -> Vec<String> {
    let (reach, history) = crate::open(repo);
    test_first_by_commits(&reach, &history, &[]).iter().map(ToString::to_string).collect()
}

fn credited(base: &[File], commits: &[&[File]]) -> Vec<String> {
    let repo = Repo::default();
    repo.on_main(base);
    for files in commits {
        repo.commit(files);
    }
    credited_in(&repo)
}

#[test]
fn the_test_must_come_in_an_earlier_commit() {
    assert_eq!(credited(&[], &[&[TEST], &[TAX]]), [TAX.0]);
    assert_eq!(credited(&[], &[&[TEST, TAX], &[FEE]]), NONE);
    assert_eq!(credited(&[], &[&[TAX], &[TEST]]), NONE);
}

#[test]
fn a_function_that_was_there_shows_no_order() {
    assert_eq!(credited(&[(TAX.0, "def tax(n):\n    return n\n")], &[&[TEST], &[TAX]]), NONE);
}

#[test]
fn a_stub_may_come_before_the_test_or_with_it() {
    assert_eq!(credited(&[], &[&[STUB], &[TEST], &[TAX]]), [TAX.0]);
    assert_eq!(credited(&[], &[&[TEST, STUB], &[TAX]]), [TAX.0]);
}

#[test]
fn behaviour_that_came_earlier_spoils_the_file() {
    let early = (TAX.0, "def rate(n):\n    return n * 3\n");
    let both = format!("{}\n\n{}", early.1, TAX.1);
    assert_eq!(credited(&[], &[&[early], &[TEST], &[(TAX.0, &both)]]), NONE);
    assert_eq!(credited(&[], &[&[TEST, early], &[(TAX.0, &both)]]), NONE);
    assert_eq!(credited(&[early], &[&[TEST], &[(TAX.0, &both)]]), [TAX.0]);
}

#[test]
fn the_head_must_still_run_the_test_as_it_was_written() {
    let bent = TEST.1.replace("== 2", "== 3");
    let skipped = TEST.1.replace("def ", "@pytest.mark.skip\ndef ");
    let gone = TEST.1.replace("test_tax", "check_tax");
    for text in [bent, skipped, gone] {
        assert_eq!(credited(&[], &[&[TEST], &[TAX], &[(TEST.0, &text)]]), NONE, "{text}");
    }
    let stronger = format!("{}    assert tax(0) == 0\n", TEST.1);
    assert_eq!(credited(&[], &[&[TEST], &[TAX, (TEST.0, &stronger)]]), [TAX.0]);
}

#[test]
fn a_table_whose_values_change_is_bent_too() {
    let table = "package tax\n\nfunc TestTax(t *testing.T) {\n\tfor n, want := range map[int]int{10: 2} {\n\t\tif Tax(n) != want {\n\t\t\tt.Fail()\n\t\t}\n\t}\n}\n";
    let code = ("tax.go", "package tax\n\nfunc Tax(n int) int {\n\treturn n / 5\n}\n");
    assert_eq!(credited(&[], &[&[("tax_test.go", table)], &[code]]), ["tax.go"]);
    assert_eq!(credited(&[], &[&[("tax_test.go", table)], &[code, ("tax_test.go", &table.replace('2', "3"))]]), NONE);
}

#[test]
fn a_namesake_that_the_test_cannot_reach_gets_nothing() {
    assert_eq!(credited(&[], &[&[TEST], &[TAX, ("office/tax.py", TAX.1), FEE]]), [TAX.0]);
}

#[test]
fn a_function_that_only_moves_is_not_new() {
    let old = (FEE.0, TAX.1);
    assert_eq!(credited(&[old], &[&[TEST], &[TAX, FEE]]), NONE);
    let old_import = TEST.1.replace("shop.tax", "shop.fee");
    assert_eq!(credited(&[old], &[&[(TEST.0, &old_import)], &[TAX, TEST]]), NONE);
}

#[test]
fn a_method_counts_also_through_a_helper() {
    let cart = "export class Cart {\n  size() {\n    return 1;\n  }\n}\n";
    let with_total = cart.replace("  size", "  total() {\n    return 2 + 3;\n  }\n  size");
    let test = "import { Cart } from './cart';\nconst sum = () => new Cart().total();\nit('sums', () => {\n  expect(sum()).toBe(5);\n});\n";
    let commits: [&[File]; 2] = [&[("src/sums.test.ts", test)], &[("src/cart.ts", &with_total)]];
    assert_eq!(credited(&[("src/cart.ts", cart)], &commits), ["src/cart.ts"]);
}

#[test]
fn inline_tests_count_for_their_own_file() {
    let tests = "#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn fifth() {\n        assert_eq!(tax(10), 2);\n    }\n}\n";
    let whole = format!("pub fn tax(n: u32) -> u32 {{\n    n / 5\n}}\n\n{tests}");
    assert_eq!(credited(&[], &[&[("src/lib.rs", tests)], &[("src/lib.rs", &whole)]]), ["src/lib.rs"]);
}

#[test]
fn a_test_on_a_parallel_branch_is_not_earlier() {
    let repo = Repo::default();
    repo.commit(&[TEST]);
    repo.git(&["checkout", "-q", "-b", "side", "main"]);
    repo.commit(&[TAX]);
    repo.git(&["checkout", "-q", "feature"]);
    repo.git(&["merge", "-q", "--no-edit", "side"]);
    assert_eq!(credited_in(&repo), NONE);
}

#[test]
fn a_name_in_a_string_is_no_call() {
    let early = "def test_title():\n    assert \"tax\".title() == \"Tax\"\n";
    let later = format!("{}\n\n{early}", TEST.1);
    assert_eq!(credited(&[], &[&[(TEST.0, early)], &[TAX, (TEST.0, &later)]]), NONE);
}

#[test]
fn a_type_that_came_whole_with_its_test_is_no_stub() {
    let test =
        "class PriceTest {\n    @Test\n    void holds() {\n        assertEquals(1, new Price(1).cents());\n    }\n}\n";
    let first =
        [("src/test/java/PriceTest.java", test), ("src/main/java/Price.java", "record Price(int cents) {\n}\n")];
    let later = [("src/main/java/Price.java", "record Price(long cents) {\n}\n")];
    assert_eq!(credited(&[], &[&first, &later]), NONE);
}
