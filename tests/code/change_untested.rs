use crate::shop::{ALL, GO, JAVA, JAVASCRIPT, PYTHON, RUST, Shop, TYPESCRIPT};
use crate::support::Repo;

const RULE: &str = "change-untested";
const NEW_CODE: &[&str] = &["change-untested error new-code"];
const NO_TEST: &[&str] = &["change-untested warning no-test"];
const LEVY: &str = "\n\ndef levy(cents):\n    return cents // 5\n";

fn with(shop: Shop, more: &str) -> Repo {
    let repo = shop.open();
    repo.commit(&[(shop.source, &format!("{}{more}", shop.code))]);
    repo
}

#[test]
fn a_new_function_with_no_test_is_an_error_in_each_language() {
    for (shop, function) in [
        (PYTHON, LEVY),
        (TYPESCRIPT, "export class Tax { levy(net: number) { return net / 5; } }\n"),
        (JAVASCRIPT, "const levy = net => net / 5\n"),
        (GO, "\nfunc (t Tax) levy(net int) int { return net / 5 }\n"),
        (JAVA, "class Tax { int levy(int net) { return net / 5; } }\n"),
        (RUST, "impl Tax { fn levy(net: u32) -> u32 { net / 5 } }\n"),
    ] {
        let found = with(shop, function).audit(&[]).expect(RULE, NEW_CODE);
        assert_eq!(found[0]["message"], "the root package gains the function `levy`, and no test for it");
        assert_eq!(found[0]["location"]["path"], shop.source);
    }
}

#[test]
fn any_other_change_with_no_test_is_a_warning() {
    for shop in ALL {
        let repo = shop.open();
        repo.commit(&[(shop.source, &shop.broken())]);
        repo.audit(&[]).expect(RULE, NO_TEST);
    }
}

#[test]
fn comments_and_layout_are_no_change_but_brackets_and_indentation_are() {
    let code =
        "import os\nimport re\n\n\ndef total(a, b):\n    if a:\n        log('a')\n    log(b)\n    return (a + b) * 2\n";
    let repo = PYTHON.open();
    repo.on_main(&[(PYTHON.source, code)]);
    for (old, new, wanted) in [
        ("    if a:", "    \"\"\"Adds up.\"\"\"\n    if (a):  # why", &[][..]),
        ("log('a')", "log(\n            \"a\",\n        )", &[]),
        ("import os\nimport re", "import re\nimport os", &[]),
        ("\n", "\r\n", &[]),
        ("(a + b) * 2", "a + b * 2", NO_TEST),
        ("    log(b)", "        log(b)", NO_TEST),
        ("'a'", "' a'", NO_TEST),
    ] {
        repo.commit(&[(PYTHON.source, &code.replace(old, new))]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn a_function_that_is_moved_renamed_drawn_out_or_empty_needs_no_test() {
    let code = "def total(cents, count):\n    gross = cents * count\n    return round_up(gross * rate('vat'), 5)\n";
    let drawn_out = "def total(cents, count):\n    return taxed(cents * count)\n\n\ndef taxed(net: int):\n    share = rate('vat')\n    return round_up(net * share, 5)\n";
    let repo = PYTHON.open();
    repo.on_main(&[(PYTHON.source, code)]);
    for (here, there) in
        [("", code), (&code.replace("total", "owed"), ""), (drawn_out, ""), (code, "def hook():\n    pass\n")]
    {
        repo.commit(&[(PYTHON.source, here), ("shop/till.py", there)]);
        repo.audit(&[]).expect(RULE, &[]);
    }
}

#[test]
fn filling_in_an_empty_function_adds_none() {
    let repo = PYTHON.open();
    repo.on_main(&[("shop/till.py", "def reset():\n    pass\n")]);
    repo.commit(&[("shop/till.py", "def reset():\n    drawer.clear()\n")]);
    repo.audit(&[]).expect(RULE, NO_TEST);
}

#[test]
fn a_helper_is_new_if_it_adds_to_old_code_and_not_if_it_replaces_some() {
    let repo = PYTHON.open();
    repo.on_main(&[(PYTHON.source, "def total(cents):\n    return floor(cents)\n")]);
    for (call, wanted) in [("levy(cents)", NO_TEST), ("levy(floor(cents))", NEW_CODE)] {
        repo.commit(&[(PYTHON.source, &format!("def total(cents):\n    return {call}\n{LEVY}"))]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn a_method_that_the_language_calls_is_mentioned_by_its_type() {
    let repo = PYTHON.open_with("def test_basket():\n    assert len(Basket()) == 0\n");
    for (class, wanted) in [("Basket", NO_TEST), ("Shelf", NEW_CODE)] {
        repo.commit(&[(
            "shop/goods.py",
            &format!("class {class}:\n    def __len__(self):\n        return self.size\n"),
        )]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn a_method_that_the_language_calls_on_an_old_type_may_be_run_by_any_test() {
    let repo = RUST.open();
    repo.on_main(&[("src/till.rs", "struct Till;\n")]);
    repo.commit(&[("src/till.rs", "struct Till;\n\nimpl Drop for Till {\n    fn drop(&mut self) { lock() }\n}\n")]);
    repo.audit(&[]).expect(RULE, NO_TEST);
}

#[test]
fn a_test_that_was_merged_first_covers_the_function_and_its_helpers() {
    let repo = RUST.open_with(&RUST.edited("total(250, 1)", "levy(1250)"));
    repo.commit(&[("src/tax.rs", "pub fn levy(net: u32) -> u32 { net / rate() }\nfn rate() -> u32 { 5 }\n")]);
    repo.audit(&[]).expect(RULE, NO_TEST);
}

#[test]
fn fixtures_snapshots_and_doctests_are_tests() {
    let repo = PYTHON.open();
    repo.commit(&[(PYTHON.source, &format!("{}{LEVY}", PYTHON.code.replace("* count", "* count + levy(cents)")))]);
    repo.commit(&[("tests/receipts/levy.txt", "2\n")]);
    repo.audit(&[]).expect(RULE, &[]);

    with(PYTHON, &LEVY.replace("    return", "    '''\n    >>> levy(10)\n    2\n    '''\n    return"))
        .audit(&[])
        .expect(RULE, &[]);

    let repo = PYTHON.open_with("def test_schema():\n    assert dump() == read('price.schema.json')\n");
    repo.commit(&[("shop/tax.py", LEVY), ("price.schema.json", "{}")]);
    repo.audit(&[]).expect(RULE, NO_TEST);
}

#[test]
fn a_function_from_a_file_that_does_not_parse_is_not_new() {
    let repo = PYTHON.open();
    repo.on_main(&[("shop/old.py", &format!("exec((\n{LEVY}"))]);
    repo.remove("shop/old.py");
    repo.commit(&[("shop/tax.py", &LEVY.replace('5', "4"))]);
    repo.audit(&[]).expect(RULE, NO_TEST);
}

#[test]
fn generated_code_needs_no_test() {
    let repo = GO.open();
    repo.commit(&[(
        "kind.go",
        "// Code generated by stringer; DO NOT EDIT.\n\npackage shop\n\nfunc name() int { return 1 }\n",
    )]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn a_siblings_tests_do_not_count_but_the_workspaces_may() {
    let repo = PYTHON.open();
    repo.on_main(&[("tax/pyproject.toml", ""), ("mail/pyproject.toml", "")]);
    repo.commit(&[("tax/rates.py", LEVY), ("mail/tests/test_send.py", "def test_send():\n    assert send()\n")]);
    let found = repo.audit(&[]).expect(RULE, NEW_CODE);
    assert_eq!(found[0]["message"], "the package in tax gains the function `levy`, and no test for it");

    repo.commit(&[("tests/test_checkout.py", "def test_taxed():\n    assert checkout(10) == 12\n")]);
    repo.audit(&[]).expect(RULE, &["change-untested warning unreached"]);
}

#[test]
fn a_range_of_refactors_is_waived_until_another_commit_changes_the_code() {
    let repo = RUST.open();
    repo.commit_as("Refactor(price): swap", &[(RUST.source, &RUST.broken())]);
    repo.commit_as("Explain", &[(RUST.source, &format!("// Prices.\n{}", RUST.broken()))]);
    let run = repo.audit(&["--only", RULE]);
    run.expect(RULE, &[]);
    assert_eq!(run.json()["findings"][0]["waiver"]["reason"], "Refactor(price): swap");

    repo.commit_as("Stylesheet prices", &[(RUST.source, &RUST.code.replace('*', "-"))]);
    repo.audit(&[]).expect(RULE, NO_TEST);
}

#[test]
fn under_review_the_refactor_waiver_needs_the_label() {
    let repo = PYTHON.open();
    repo.on_main(&[(".tdd-audit.toml", "waivers = \"reviewed\"\n")]);
    repo.commit_as("refactor: tax", &[("shop/tax.py", LEVY)]);
    repo.pull_request(&[]).audit(&[]).expect(RULE, NEW_CODE);
    repo.pull_request(&["tdd-audit-waive"]).audit(&[]).expect(RULE, &[]);
}

#[test]
fn a_namesake_test_in_a_later_commit_is_a_warning() {
    for shop in [PYTHON, TYPESCRIPT, GO, JAVA] {
        let repo = Repo::default();
        let commit = repo.commit(&[(shop.source, shop.code)]);
        repo.commit(&[(shop.tests, shop.suite)]);
        let found = repo.audit(&[]).expect(RULE, &["change-untested warning test-later"]);
        assert_eq!((&found[0]["commit"], &found[0]["related"][0]["path"]), (&commit.into(), &shop.tests.into()));
    }
}

#[test]
fn a_test_that_came_first_and_then_moved_is_not_late() {
    let repo = Repo::default();
    repo.commit(&[("test_price.py", PYTHON.suite)]);
    repo.commit(&[(PYTHON.source, PYTHON.code)]);
    repo.remove("test_price.py");
    repo.commit(&[(PYTHON.tests, PYTHON.suite)]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn adding_a_test_or_waiving_passes() {
    let repo = with(PYTHON, LEVY);
    repo.commit(&[(PYTHON.tests, &format!("{}\n\ndef test_levy():\n    assert levy(10) == 2\n", PYTHON.suite))]);
    repo.audit(&["--fail-on", "warning"]).succeeded();

    with(PYTHON, LEVY).follow_waive_help(&[]);
}

#[test]
fn a_waiver_survives_a_rebase_and_does_not_cover_a_further_change() {
    let repo = PYTHON.open();
    repo.commit(&[(PYTHON.source, &PYTHON.broken())]);
    repo.follow_waive_help(&[]);
    repo.on_main(&[(PYTHON.source, &format!("CURRENCY = 'EUR'\n{}", PYTHON.code))]);
    repo.git(&["rebase", "-q", "main"]);
    repo.audit(&[]).expect(RULE, &[]);

    repo.commit(&[(PYTHON.source, &repo.read(PYTHON.source).replace('+', "-"))]);
    repo.audit(&[]).expect(RULE, NO_TEST);
}
