//! Tests and assertions that go without being missed, each beside a twin that is missed.

use crate::support::Repo;

const RULE: &str = "test-weakened";
const REMOVED: &[&str] = &["test-weakened error removed"];
const DOUBTFUL: &[&str] = &["test-weakened warning removed"];
const FEWER: &[&str] = &["test-weakened warning fewer-assertions"];

const FEE_TEST: &str = "def test_fee():\n    assert fee(100) == 3\n";

/// A source file and a test file, each at the base and at the head.
struct ShopEdit<'a> {
    subject: &'a str,
    source: [&'a str; 2],
    tests: [&'a str; 2],
}

impl ShopEdit<'_> {
    #[track_caller]
    fn draws(&self, wanted: &[&str]) {
        let repo = Repo::default();
        repo.on_main(&[("shop/fee.py", self.source[0]), ("tests/test_shop.py", self.tests[0])]);
        repo.commit_as(self.subject, &[("shop/fee.py", self.source[1]), ("tests/test_shop.py", self.tests[1])]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[track_caller]
fn edit_of_tests_draws(old: &str, new: &str, wanted: &[&str]) {
    let source = ["def fee(cents):\n    return cents * 0.03\n", "def fee(cents):\n    return cents * 0.04\n"];
    ShopEdit { subject: "Work", source, tests: [old, new] }.draws(wanted);
}

#[test]
fn a_test_goes_with_the_message_that_it_expects() {
    let old =
        "def fee(cents):\n    if cents < 0:\n        raise Bad('refunds are not supported yet')\n    return cents\n";
    let allowed = "def fee(cents):\n    if cents < 0:\n        return -fee(-cents) + refund_charge(cents, 1, 2)\n    return cents\n";
    let reworded = old.replace("refunds are not supported yet", "refunds are still not supported");
    let refuses =
        "\n\ndef test_below_zero():\n    with pytest.raises(Bad, match='are not supported yet'):\n        fee(-1)\n";
    let tests = [&format!("{FEE_TEST}{refuses}"), FEE_TEST];
    ShopEdit { subject: "Work", source: [old, allowed], tests }.draws(&[]);
    ShopEdit { subject: "Work", source: [old, &reworded], tests }.draws(REMOVED);

    let in_one_test = FEE_TEST.to_owned() + &refuses.replace("\n\ndef test_below_zero():\n", "");
    let tests = [&in_one_test, FEE_TEST];
    ShopEdit { subject: "Work", source: [old, allowed], tests }.draws(&[]);
    ShopEdit { subject: "Work", source: [old, &reworded], tests }.draws(FEWER);
}

#[test]
fn a_test_goes_with_an_option_that_it_passes() {
    let old = "def fee(cents, **flags):\n    if flags.get('round_up'):\n        cents += 1\n    return cents\n";
    let without = "def fee(cents, **flags):\n    return cents\n";
    let tests = [&format!("{FEE_TEST}\n\ndef test_more():\n    assert fee(1, round_up=True) == 2\n"), FEE_TEST];
    ShopEdit { subject: "Work", source: [old, without], tests }.draws(&[]);
    ShopEdit { subject: "Work", source: [old, &old.replace("round_up", "rounds_up")], tests }.draws(REMOVED);
}

#[test]
fn a_test_goes_with_what_its_commit_says_that_it_removes() {
    let old = "def fee(cents, coupon=0):\n    if coupon:\n        cents -= 1\n    return cents\n";
    let source = [old, "def fee(cents, coupon=0):\n    return cents\n"];
    let tests = [&format!("{FEE_TEST}\n\ndef test_coupon():\n    assert fee(2, 1) == 1\n"), FEE_TEST];
    ShopEdit { subject: "Drop support for coupons", source, tests }.draws(&[]);
    ShopEdit { subject: "Drop the old rates", source, tests }.draws(DOUBTFUL);
    ShopEdit { subject: "Fix coupons", source, tests }.draws(DOUBTFUL);
    let source = [old, &old.replace("-= 1", "-= 2")];
    ShopEdit { subject: "Remove the coupon test", source, tests }.draws(REMOVED);
}

#[test]
fn a_copy_of_a_test_that_stays_is_not_missed() {
    let one = "def test_one():\n    cart = Cart(100)\n    assert cart.fee() == 3\n";
    let copy = one.replace("test_one", "test_again");
    edit_of_tests_draws(&format!("{one}\n\n{copy}"), one, &[]);
    edit_of_tests_draws(&format!("{one}\n\n{}", copy.replace("100", "101")), one, REMOVED);
}

#[test]
fn a_check_that_a_value_is_there_is_not_missed_while_the_test_uses_the_value() {
    let old = "def test_fee():\n    cart = Cart()\n    assert cart.till\n    assert cart.till.fee() == 3\n";
    edit_of_tests_draws(old, &old.replace("    assert cart.till\n", ""), &[]);
    let old = old.replace("assert cart.till\n", "assert cart.is_paid\n");
    edit_of_tests_draws(&old, &old.replace("    assert cart.is_paid\n", ""), FEWER);
}

#[test]
fn assertions_that_are_joined_or_reworked_are_not_dropped() {
    let old = "def test_fee():\n    assert fee(100) > 2\n    assert fee(100) < 4\n";
    edit_of_tests_draws(old, "def test_fee():\n    assert fee(100) > 2 and fee(100) < 4\n", &[]);
    edit_of_tests_draws(old, "def test_fee():\n    assert fee(100) > 3\n", FEWER);
    let old = "def test_fee():\n    assert fee(100) == 3\n    assert fee(200) == 6\n";
    edit_of_tests_draws(
        old,
        "def test_fee():\n    assert isinstance(fee(100), (int, float, Decimal, Fraction))\n",
        FEWER,
    );
}

#[test]
fn a_helper_that_is_reworked_costs_its_callers_nothing() {
    let helper = "def check_fee(cart):\n    assert cart.fee > 2\n    assert cart.fee < 4\n\n\n";
    let old = format!("{helper}def test_fee():\n    check_fee(Cart(100))\n");
    let edited = old.replace("100", "101");
    edit_of_tests_draws(&old, &edited.replace("\n    assert cart.fee < 4", " and cart.fee < 4"), &[]);
    edit_of_tests_draws(&old, &edited.replace("\n    assert cart.fee < 4", ""), FEWER);
}

#[test]
fn a_test_that_loses_its_code_with_another_name_is_only_doubtful() {
    let source = [
        "def fee(cents):\n    if cents is None:\n        return 0\n    return cents\n",
        "def fee(cents):\n    return cents\n",
    ];
    let tests = [&format!("{FEE_TEST}\n\ndef test_nothing():\n    assert fee(None) == 0\n"), FEE_TEST];
    ShopEdit { subject: "Remove the special case", source, tests }.draws(DOUBTFUL);
    ShopEdit { subject: "Remove a failing test", source, tests }.draws(REMOVED);
}

#[test]
fn checks_that_turn_up_in_new_tests_are_not_missed() {
    let old = format!("{FEE_TEST}    assert fee(200) == 6\n");
    edit_of_tests_draws(&old, &format!("{FEE_TEST}\n\ndef test_more():\n    assertEqual(6, fee(200))\n"), &[]);
    edit_of_tests_draws(&old, &format!("{FEE_TEST}\n\ndef test_more():\n    assertNotEqual(6, fee(200))\n"), FEWER);

    let old = "def test_sum():\n    assert fee(Cart('tea', 20, 'jam', 30)) == 7\n";
    let new = "def test_till():\n    till = Till()\n    for item in [('tea', 20), ('jam', 30)]:\n        till.add(Cart(item))\n    till.total.must_equal(fee(till))\n    assert till.total == 7\n";
    edit_of_tests_draws(old, new, &[]);
    edit_of_tests_draws(old, &new.replace("'tea', 20", "'egg', 10"), DOUBTFUL);
}

#[test]
fn a_vendored_test_framework_holds_no_tests() {
    let repo = Repo::default();
    repo.on_main(&[("test/catch.hpp", "void checkSame(int a, int b) { assert(a == b); }\n")]);
    repo.commit(&[("test/catch.hpp", "void checkSame(int a, int b) { compare(a, b); }\n")]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn among_many_reworked_tests_a_weakness_stands_only_if_it_is_all_that_happens_to_its_test() {
    let others: String = (1..6).map(|n| format!("def test_{n}():\n    assert Cart({n}).fee() == {n}\n\n\n")).collect();
    let reworked = others.replace(".fee()", ".price().fee");
    let last = "def test_last():\n    assert Cart(7).fee() == 7\n    assert Cart(8).fee() == 8\n";
    let dropped = last.replace("    assert Cart(8).fee() == 8\n", "");
    let with_more = dropped.replace("    assert", "    shop.open(now, till, key)\n    assert");
    edit_of_tests_draws(&format!("{others}{last}"), &format!("{reworked}{dropped}"), FEWER);
    edit_of_tests_draws(&format!("{others}{last}"), &format!("{others}{with_more}"), FEWER);
    edit_of_tests_draws(&format!("{others}{last}"), &format!("{reworked}{with_more}"), &[]);
}

#[test]
fn a_test_that_was_skipped_checked_nothing() {
    edit_of_tests_draws(
        &format!("{FEE_TEST}\n\n@pytest.mark.skip\ndef test_more():\n    assert fee(1) == 9\n"),
        FEE_TEST,
        &[],
    );
}

/// A file's text at the base, and a part of it with what that part becomes.
#[track_caller]
fn edit_draws(path: &str, text: &str, [old, new]: [&str; 2], wanted: &[&str]) {
    let repo = Repo::default();
    repo.on_main(&[(path, text)]);
    repo.commit(&[(path, &text.replace(old, new))]);
    repo.audit(&[]).expect(RULE, wanted);
}

#[test]
fn tests_may_give_way_to_more_tests_where_no_code_changes() {
    let two = "def test_till():\n    assert Till().is_open\n\n\ndef test_cart():\n    assert Cart().size == 0\n";
    edit_draws("test_shop.py", FEE_TEST, [FEE_TEST, two], &[]);
    edit_of_tests_draws(FEE_TEST, two, DOUBTFUL);
}

#[test]
fn one_arm_of_a_choice_may_go() {
    let test =
        "def test_fee():\n    if OLD_RATES:\n        assert fee(100) == 2\n    else:\n        assert fee(100) == 3\n";
    edit_of_tests_draws(test, FEE_TEST, &[]);
}

#[test]
fn a_test_that_only_holds_others_may_become_a_suite() {
    let tests = "test('fees', (t) => {\n  test('one', () => {\n    expect(fee(1)).toBe(3)\n  })\n})\n";
    edit_draws("fee.test.js", tests, ["test('fees', (t)", "describe('fees', ()"], &[]);
}

#[test]
fn a_function_that_is_declared_after_the_return_still_runs() {
    let test = "class FeeTests {\n  [Fact]\n  public void Charges() {\n    Check(1);\n    void Check(int c) { Assert.Equal(3, Fee.Of(c)); }\n  }\n}\n";
    edit_draws("FeeTests.cs", test, ["Check(1);", "Check(1);\n    return;"], &[]);
}

#[test]
fn a_test_may_get_the_feature_switch_that_its_code_gets() {
    let file = "pub fn fee() -> u32 { 3 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn charges() {\n        assert_eq!(super::fee(), 3);\n    }\n}\n";
    let switch = "#[cfg(feature = \"fees\")]\n";
    let switched = file.replace("    #[test]", &format!("    {switch}    #[test]"));
    edit_draws("src/lib.rs", file, [file, &format!("{switch}{switched}")], &[]);
    edit_draws("src/lib.rs", file, [file, &switched], &["test-weakened warning skipped"]);
}

#[test]
fn a_check_that_every_file_had_for_the_sake_of_the_suite_may_go() {
    let listed = "\n\ndef test_all_are_listed():\n    assert len(ALL_TESTS) == count_tests()\n";
    let repo = Repo::default();
    let paths = (0..8).map(|n| format!("tests/test_{n}.py")).collect::<Vec<_>>();
    for path in &paths {
        repo.write(path, format!("{FEE_TEST}{listed}"));
    }
    repo.on_main(&[("fee.py", "def fee(cents):\n    return 3\n")]);
    for path in &paths {
        repo.write(path, FEE_TEST);
    }
    repo.commit(&[("fee.py", "def fee(cents):\n    return 4\n")]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn a_file_that_moves_and_changes_is_judged_by_what_changes() {
    let more = "\n\ndef test_more():\n    assert fee(200) == 6\n";
    let source = "def fee(cents):\n    return cents * 0.03\n";
    let repo = Repo::default();
    repo.on_main(&[("shop/fee.py", source), ("tests/test_fee.py", &format!("{FEE_TEST}{more}"))]);
    repo.remove("shop/fee.py");
    repo.remove("tests/test_fee.py");
    repo.commit(&[("till/fee.py", &source.replace("0.03", "0.04")), ("tests/till/test_fee.py", FEE_TEST)]);
    let found = repo.audit(&[]).expect(RULE, REMOVED);
    assert_eq!(found[0]["message"], "the test `test_more` was removed");
    assert_eq!(found[0]["location"]["path"], "tests/test_fee.py");
}

#[test]
fn tests_go_with_much_code_that_a_commit_says_that_it_removes() {
    let kept = "def fee(cents):\n    return cents\n";
    let arms: String = (1..7).map(|n| format!("    if cents == {n}:\n        return {n} * 2 + 1\n")).collect();
    let old = kept.replace("    return cents", &format!("{arms}    return cents"));
    let source = [old.as_str(), kept];
    let tests = [&format!("{FEE_TEST}\n\ndef test_one():\n    assert fee(1) == 3\n"), FEE_TEST];
    ShopEdit { subject: "Retire the old rates", source, tests }.draws(&[]);
    ShopEdit { subject: "Tidy the rates", source, tests }.draws(REMOVED);
    let replaced = old.replace("==", "<").replace("* 2 + 1", "- 9");
    ShopEdit { subject: "Retire the old rates", source: [&old, &replaced], tests }.draws(DOUBTFUL);

    let tests = [&format!("{FEE_TEST}    assert fee(1) == 3\n"), FEE_TEST];
    ShopEdit { subject: "Retire the old rates", source, tests }.draws(&[]);
    ShopEdit { subject: "Tidy the rates", source, tests }.draws(FEWER);
}

#[test]
fn a_test_that_goes_in_a_breaking_change_is_only_doubtful() {
    let source = ["def fee(cents):\n    return cents * 3\n", "def fee(cents):\n    return cents.amount * 3\n"];
    let tests = [&format!("{FEE_TEST}\n\ndef test_text():\n    assert fee('a') == 'aaa'\n"), FEE_TEST];
    ShopEdit { subject: "feat(fee)!: take money", source, tests }.draws(DOUBTFUL);
    ShopEdit { subject: "feat(fee): take money!: now", source, tests }.draws(REMOVED);
}

#[test]
fn a_test_that_is_commented_out_is_reported_as_that_whatever_else_goes() {
    let repo = Repo::default();
    let coupon = "\n\ndef test_coupon():\n    assert fee(2, 1) == 1\n";
    repo.on_main(&[
        ("shop/fee.py", "def fee(cents, coupon=0):\n    if coupon:\n        cents -= 1\n    return cents\n"),
        ("tests/test_shop.py", &format!("{FEE_TEST}{coupon}")),
    ]);
    repo.commit_as(
        "Drop support for coupons",
        &[
            ("shop/fee.py", "def fee(cents, coupon=0):\n    return cents\n"),
            ("tests/test_shop.py", &format!("{FEE_TEST}\n\n# def test_coupon():\n#     assert fee(2, 1) == 1\n")),
        ],
    );
    let found = repo.audit(&[]).expect(RULE, DOUBTFUL);
    assert_eq!(found[0]["message"], "the test `test_coupon` was commented out");
    assert_eq!(found[0]["location"]["line"], 5);
}

#[test]
fn a_test_that_could_not_fail_is_not_missed() {
    for body in ["pass", "assert True"] {
        edit_of_tests_draws(&format!("{FEE_TEST}\n\ndef test_stub():\n    {body}\n"), FEE_TEST, &[]);
    }
    edit_of_tests_draws(&format!("{FEE_TEST}\n\ndef test_runs():\n    fee(None)\n"), FEE_TEST, REMOVED);
}

#[test]
fn assertions_may_give_way_to_an_exact_one_of_another_form() {
    let old = "def test_fee():\n    assert till.calls == 1\n    assert till.last.cents == 3\n    assert till.last.currency == 'EUR'\n";
    edit_of_tests_draws(old, "def test_fee():\n    till.assert_paid(3)\n", &[]);
    edit_of_tests_draws(old, "def test_fee():\n    assert till.calls == 2\n", FEWER);
    edit_of_tests_draws(old, "def test_fee():\n    assert till is not None\n", FEWER);
}

#[test]
fn a_choice_of_values_that_goes_excuses_no_assertion() {
    let old = "def test_fee():\n    rate = 3 if NEW else 2\n    assert fee(100) == rate\n    assert fee(0) == 0\n";
    edit_of_tests_draws(old, "def test_fee():\n    rate = 3\n    assert fee(100) == rate\n", FEWER);
}

#[test]
fn a_table_loses_rows_also_if_none_stays_or_its_test_is_renamed() {
    let lost = &["test-weakened warning case-removed"];
    let rows = "[(100, 3), (200, 6), (300, 9)]";
    let old = format!("@pytest.mark.parametrize('c, f', {rows})\ndef test_fee(c, f):\n    assert fee(c) == f\n");
    edit_of_tests_draws(&old, &old.replace(rows, "[]"), lost);
    edit_of_tests_draws(&old, &old.replace(rows, "[(0, 0)]"), lost);
    edit_of_tests_draws(&old, &old.replace(rows, "[(100, 3)]").replace("test_fee", "test_fees"), lost);
}

#[test]
fn a_comment_that_goes_excuses_no_row() {
    let source = ["def fee(unit):\n    # It also takes euro.\n    return 3\n", "def fee(unit):\n    return 4\n"];
    let old = "@pytest.mark.parametrize('unit', ['euro', 'yen'])\ndef test_fee(unit):\n    assert fee(unit) > 0\n";
    let tests = [old, &old.replace("'euro', ", "")];
    ShopEdit { subject: "Work", source, tests }.draws(&["test-weakened warning case-removed"]);
}

#[test]
fn a_source_file_that_goes_from_another_package_excuses_no_test() {
    let repo = Repo::default();
    repo.on_main(&[
        ("cart/pyproject.toml", ""),
        ("cart/fee.py", "def levy(cents):\n    return cents\n"),
        ("till/pyproject.toml", ""),
        ("till/fee.py", "def fee(cents):\n    return 3\n"),
        ("till/tests/test_fee.py", FEE_TEST),
    ]);
    repo.remove("cart/fee.py");
    repo.remove("till/tests/test_fee.py");
    repo.commit(&[("till/fee.py", "def fee(cents):\n    return 4\n")]);
    repo.audit(&[]).expect(RULE, REMOVED);
}

#[test]
fn a_helper_may_get_the_feature_switch_that_the_code_gets() {
    let switch = "#[cfg(feature = \"fees\")]\n";
    let source = "pub fn fee() -> u32 { 3 }\n";
    let helper = "pub fn paid_cart() -> Cart { Cart::new(fee()) }\n";
    let repo = Repo::default();
    repo.on_main(&[("src/lib.rs", source), ("tests/common/mod.rs", helper)]);
    repo.commit(&[("tests/common/mod.rs", &format!("{switch}{helper}"))]);
    repo.audit(&[]).expect(RULE, &["test-weakened warning skipped"]);
    repo.commit(&[("src/lib.rs", &format!("{switch}{source}"))]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn where_code_and_tests_are_reworked_together_a_lost_test_is_only_noted() {
    let arms: String = (1..9).map(|n| format!("    if cents == {n}:\n        return {n} * 2 + 1\n")).collect();
    let old = format!("def fee(cents):\n{arms}    return cents\n");
    let reworked = "def fee(cents):\n    return RATES.get(cents, cents)\n";
    let one = "\n\ndef test_one():\n    assert fee(1) == 3\n";
    let other = "\n\ndef test_lookup():\n    with rates(EURO):\n        assert RATES.size > 8\n";
    let repo = Repo::default();
    repo.on_main(&[("shop/fee.py", &old), ("tests/test_shop.py", &format!("{FEE_TEST}{one}"))]);
    repo.commit(&[("shop/fee.py", reworked), ("tests/test_shop.py", &format!("{FEE_TEST}{other}"))]);
    let audit = repo.audit(&[]);
    audit.expect(RULE, &[]);
    assert_eq!(
        audit.json()["notes"][0],
        "The test `test_one` went as the code was reworked. `--prove` shows whether that hides a failure."
    );

    let two = one.replace("test_one", "test_two").replace("(1) == 3", "(2) == 5");
    let before = format!("{FEE_TEST}{one}{two}");
    let tests = [before.as_str(), &format!("{FEE_TEST}{other}")];
    ShopEdit { subject: "Work", source: [&old, reworked], tests }.draws(DOUBTFUL);
    let tests = [&format!("{FEE_TEST}{one}"), FEE_TEST];
    ShopEdit { subject: "Work", source: [&old, reworked], tests }.draws(REMOVED);
}

#[test]
fn a_test_that_something_is_not_implemented_goes_once_it_is() {
    let old = "def fee(cents):\n    if cents < 0:\n        raise NotImplementedError\n    return cents\n";
    let implemented = old.replace("raise NotImplementedError", "return refund(cents, -1) + charge(cents, 2)");
    let refuses = "\n\ndef test_below_zero():\n    with pytest.raises(NotImplementedError):\n        fee(-1)\n";
    let tests = [&format!("{FEE_TEST}{refuses}"), FEE_TEST];
    ShopEdit { subject: "Work", source: [old, &implemented], tests }.draws(&[]);
    ShopEdit { subject: "Work", source: [old, &old.replace("< 0", "< -9")], tests }.draws(REMOVED);
}

#[test]
fn a_test_file_that_is_not_parsed_may_be_renamed_or_go_with_a_source_in_another_language() {
    let test = "class FeeTest {\n  @Test\n  void charges() {\n    def cart = new Cart(100)\n    assert cart.fee() == 3\n  }\n}\n";
    let old_path = "src/test/groovy/FeeTest.groovy";
    let open = || {
        let repo = Repo::default();
        repo.on_main(&[("src/main/java/Fee.java", "class Fee {}\n"), (old_path, test)]);
        repo.remove(old_path);
        repo
    };
    let renamed = open();
    renamed.commit(&[("src/test/groovy/LevyTest.groovy", &test.replace("FeeTest", "LevyTest"))]);
    renamed.audit(&[]).expect(RULE, &[]);

    let withdrawn = open();
    withdrawn.remove("src/main/java/Fee.java");
    withdrawn.commit(&[]);
    withdrawn.audit(&[]).expect(RULE, &[]);

    let replaced = open();
    replaced.commit(&[(
        "src/test/groovy/TillTest.groovy",
        "class TillTest {\n  @Test\n  void opens() {\n    assert open()\n  }\n}\n",
    )]);
    replaced.audit(&[]).expect(RULE, DOUBTFUL);
}
