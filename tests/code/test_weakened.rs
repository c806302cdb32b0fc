use crate::shop::{GO, JAVA, JAVASCRIPT, PYTHON, RUST, TYPESCRIPT, verdicts};

const RULE: &str = "test-weakened";
const PYTHON_SINGLE: &str = "def test_single():\n    assert total(250, 1) == 250\n";

#[test]
fn a_skip_in_any_spelling_is_an_error() {
    let wanted = &["error skipped"];
    PYTHON.each_edit_gives(
        wanted,
        &[
            ("def test_single", "@pytest.mark.skip(reason='fails on windows')\ndef test_single"),
            ("def test_single", "@pytest.mark.xfail(strict=False)\n\ndef test_single"),
            ("def test_single", "@pytest.mark.skipif(True, reason='not on this platform')\ndef test_single"),
            ("def test_single", "@unittest.skipUnless(False, 'later')\ndef test_single"),
            ("def test_single", "@pytest.mark.skipif(os.environ.get('CI'), reason='flaky')\ndef test_single"),
            ("    assert total(250", "    pytest.skip('later')\n    assert total(250"),
            ("        assert total(5", "        raise unittest.SkipTest('later')\n        assert total(5"),
            ("class TestBulk", "@unittest.skip('later')\nclass TestBulk"),
            ("import total\n", "import total\n\npytestmark = [pytest.mark.slow, pytest.mark.skip]\n"),
            ("import total\n", "import total\n\npytest.skip('later', allow_module_level=True)\n"),
        ],
    );
    TYPESCRIPT.each_edit_gives(
        wanted,
        &[
            ("it(", "xit("),
            ("it(", "it.concurrent.skip("),
            ("it(", "it.skipIf(true)("),
            ("it(", "it.fails("),
            ("describe(", "describe.skip("),
            ("  it(", "  beforeEach(function () { this.skip(); });\n\n  it("),
        ],
    );
    JAVASCRIPT
        .each_edit_gives(wanted, &[("one', ", "one', { skip: 'later' }, "), ("(t) => {", "(t) => { t.skip('later');")]);
    GO.each_edit_gives(
        wanted,
        &[("\trequire", "\tt.Skipf(\"%s\", why)\n\trequire"), ("package", "//go:build ignore\n\npackage")],
    );
    JAVA.each_edit_gives(
        wanted,
        &[
            ("@Test", "@Test @Ignore(\"later\")"),
            ("@Test", "@Test(enabled = false)"),
            ("class", "@Disabled\nclass"),
            ("assertEquals", "assumeTrue(false);\nassertEquals"),
        ],
    );
    RUST.each_edit_gives(
        wanted,
        &[
            ("#[test]", "#[ignore = \"later\"]\n\n    #[test]"),
            ("#[test]", "#[test]\n#[cfg_attr(all(), ignore)]"),
            ("#[test]", "#[test]\n#[should_panic]"),
            ("#[cfg(test)]", "#[cfg(test)]\n#[cfg(any())]"),
        ],
    );
}

#[test]
fn a_skip_on_some_other_condition_is_a_warning() {
    GO.each_edit_gives(&["warning skipped"], &[("\trequire", "\tif testing.Short() {\n\t\tt.Skip()\n\t}\n\trequire")]);
    PYTHON.each_edit_gives(
        &["warning skipped"],
        &[
            ("def test_single", "@pytest.mark.skipif(not has_db, reason='')\ndef test_single"),
            ("    assert total(250", "    pytest.importorskip('till')\n    assert total(250"),
        ],
    );
}

#[test]
fn focus_is_an_error_on_an_old_test_or_a_new_one() {
    let new_test = "  it.only(\"is free\", () => { expect(free()).toBeTruthy(); });\n\n  it(";
    TYPESCRIPT
        .each_edit_gives(&["error focused"], &[("it(", "it.only("), ("describe(", "fdescribe("), ("  it(", new_test)]);
    JAVASCRIPT.each_edit_gives(&["error focused"], &[("one', ", "one', { only: true }, ")]);
}

#[test]
fn a_test_that_can_no_longer_fail_is_emptied() {
    let (wanted, check) = (&["error emptied"], "assert total(250, 1) == 250");
    let swallowed = "try:\n        assert total(250, 1) == 250\n    except AssertionError:\n        pass";
    PYTHON.each_edit_gives(
        wanted,
        &[
            (check, "pass"),
            (check, "assert 1 + 1 == 2"),
            (check, "print(total(250, 1))"),
            (check, "assert 250 == 250"),
            (check, "got = total(250, 1)\n    assert got == got"),
            (check, "assert total(250, 1) == 250 or True"),
            (check, "return\n    assert total(250, 1) == 250"),
            (check, "if False:\n        assert total(250, 1) == 250"),
            (check, swallowed),
            (check, &swallowed.replace("pass", "logger.warning('wrong')")),
            (check, "with suppress(AssertionError):\n        assert total(250, 1) == 250"),
            (check, "return True\n    assert total(250, 1) == 250"),
            (check, "if True:\n        return\n    assert total(250, 1) == 250"),
            (check, "assert (total(250, 1) == 250, 'wrong')"),
        ],
    );
    let check = "expect(total(250, 1)).toBe(250);";
    TYPESCRIPT.each_edit_gives(
        wanted,
        &[
            (check, "expect(true).toBe(true);"),
            (check, "expect(total(250, 1));"),
            (check, "expect(false).toBeFalsy();"),
            (check, "if (true) return;\nexpect(total(250, 1)).toBe(250);"),
            (check, "return;\nexpect(total(250, 1)).toBe(250);"),
            (check, "try { expect(total(250, 1)).toBe(250); } catch (error) { console.log(error); }"),
        ],
    );
    JAVASCRIPT.each_edit_gives(wanted, &[("assert.strictEqual(total(250, 1), 250)", "assert.ok(true)")]);
    GO.each_edit_gives(
        wanted,
        &[
            ("t.Errorf", "t.Logf"),
            ("got != 60", "false && got != 60"),
            ("\trequire", "\tif true {\nreturn\n}\n\trequire"),
            ("Equal(t, 250, Total(250, 1))", "True(t, true)"),
            ("\trequire", "\treturn\n\trequire"),
        ],
    );
    JAVA.each_edit_gives(
        wanted,
        &[("assertEquals(250, Price.total(250, 1))", "assertTrue(true)"), (".isEqualTo(60)", "")],
    );
    RUST.each_edit_gives(
        wanted,
        &[
            ("assert_eq!(total(250, 1), 250)", "assert!(true)"),
            ("assert_eq!(", "return; assert_eq!("),
            ("assert_eq!(", "return Ok(()); assert_eq!("),
            ("assert_eq!(", "if true { return; } assert_eq!("),
            ("assert_eq!(total(250, 1), 250)", "assert!(total(250, 1) == 250 || true, \"{}\", why)"),
            ("assert_eq!(total(250, 1), 250)", "let _ = panic::catch_unwind(|| assert_eq!(total(250, 1), 250))"),
        ],
    );
}

#[test]
fn emptying_a_helper_empties_the_tests_that_rely_on_it() {
    let suite = "def priced(cents):\n    assert total(cents, 1) == cents\n\n\ndef test_single():\n    priced(250)\n";
    let repo = PYTHON.open_with(suite);
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, &suite.replace("assert ", ""))), ["error emptied"]);
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, &suite.replace("priced(250)", "total(250, 1)"))), ["error emptied"]);
}

#[test]
fn emptying_an_assertion_that_other_files_share_is_an_error() {
    let tools = "def assert_priced(cents):\n    assert total(cents, 1) == cents\n";
    let repo = PYTHON.open();
    repo.on_main(&[("tests/tools.py", tools)]);
    for (body, wanted) in [("", &["error emptied"][..]), ("return ", &["warning emptied"]), ("assert not ", &[])] {
        repo.write("tests/tools.py", tools.replace("assert ", body));
        assert_eq!(verdicts(&PYTHON.audit_with(&repo, PYTHON.suite)), wanted, "{body}");
    }
}

#[test]
fn a_name_that_only_starts_like_an_assertions_is_none() {
    let repo = PYTHON.open_with("def test_paid():\n    assert checkout(250)\n");
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, "def test_paid():\n    checkout(250)\n")), ["error emptied"]);
}

#[test]
fn losing_some_assertions_is_a_warning() {
    RUST.each_edit_gives(&["warning fewer-assertions"], &[("assert!(total(7, 12) == 84);", "")]);
    // A function that is defined nowhere in sight may assert.
    PYTHON.each_edit_gives(&["warning fewer-assertions"], &[("assert total(250, 1) == 250", "approve(total(250, 1))")]);
}

#[test]
fn a_test_that_is_deleted_or_no_longer_collected_is_removed() {
    let wanted = &["error removed"];
    PYTHON.each_edit_gives(wanted, &[(PYTHON_SINGLE, ""), ("def test_single", "def _test_single")]);
    RUST.each_edit_gives(wanted, &[("#[test]", "")]);
    JAVA.each_edit_gives(wanted, &[("@Test", "// @Test")]);

    let repo = GO.open();
    repo.git(&["mv", GO.tests, "price_test.go.bak"]);
    repo.commit(&[(GO.source, &GO.broken())]);
    assert_eq!(verdicts(&repo.audit(&[])), ["error removed", "error removed"]);
}

#[test]
fn a_test_that_is_hidden_from_its_runner_is_removed() {
    let wanted = &["error removed"];
    PYTHON.each_edit_gives(wanted, &[("TestBulk", "Bulk"), ("TestBulk:", "TestBulk:\n    __test__ = False\n")]);
    JAVA.each_edit_gives(wanted, &[("void single", "private void single")]);
    let inherited = "class TestBulk(Bulk):\n    pass\n";
    let suite = format!("{}\n\n{inherited}", PYTHON.edited("TestBulk", "Bulk"));
    assert_eq!(verdicts(&PYTHON.audit_with(&PYTHON.open(), &suite)), [""; 0]);
    PYTHON.each_edit_gives(&[], &[("TestBulk", "Bulk(unittest.TestCase)"), ("TestBulk", "BulkMixin")]);
}

#[test]
fn a_file_that_is_renamed_out_of_its_runners_sight_loses_its_tests() {
    for (shop, path, wanted) in [
        (PYTHON, "tests/old_price.py", &["error removed"; 2][..]),
        (PYTHON, "tests/price_test.py", &[]),
        (GO, "_price_test.go", &["error removed"; 2]),
        (TYPESCRIPT, "src/price.test.off.ts", &["warning removed"; 2]),
        (TYPESCRIPT, "src/price.spec.ts", &[]),
    ] {
        let repo = shop.open();
        repo.git(&["mv", shop.tests, path]);
        repo.commit(&[(shop.source, &shop.broken())]);
        assert_eq!(verdicts(&repo.audit(&[])), wanted, "{path}");
    }
}

#[test]
fn a_rust_file_that_loses_its_mod_line_loses_its_tests() {
    let repo = RUST.open_with("mod price;\n#[cfg(test)]\nmod tests;\n");
    repo.on_main(&[
        ("src/tests/mod.rs", "mod single;\n"),
        ("src/tests/single.rs", "#[test]\nfn single() { assert_eq!(total(250, 1), 250); }\n"),
    ]);
    for (rest, wanted) in [
        ("", &["error removed"][..]),
        ("// #[cfg(test)]\n// mod tests;\n", &["error removed"]),
        ("#[cfg(any())]\nmod tests;\n", &["error removed"]),
        ("\n#[cfg(all(test, unix))]\npub mod tests;\n", &[]),
        ("#[cfg(test)]\n#[path = \"tests/mod.rs\"]\nmod checks;\n", &[]),
        ("cfg_net! {\n    mod tests;\n}\n", &[]),
    ] {
        assert_eq!(verdicts(&RUST.audit_with(&repo, &format!("mod price;\n{rest}"))), wanted, "{rest}");
    }
}

#[test]
fn a_removal_is_not_hidden_by_its_values_turning_up_in_another_test() {
    let suite = PYTHON.edited(PYTHON_SINGLE, "").replace("== 84", "== 84 < 250 + 1");
    assert_eq!(verdicts(&PYTHON.audit_with(&PYTHON.open(), &suite)), ["error removed"]);
}

#[test]
fn a_removal_is_a_warning_beside_a_new_test_or_a_lost_function() {
    PYTHON.each_edit_gives(&["warning removed"], &[(PYTHON_SINGLE, "def test_none():\n    assert not total(9, 0)\n")]);

    let repo = PYTHON.open();
    repo.on_main(&[("shop/tax.py", "def levy(cents):\n    return cents // 5\n")]);
    repo.remove("shop/tax.py");
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, &PYTHON.edited(PYTHON_SINGLE, ""))), ["warning removed"]);
}

#[test]
fn a_removal_is_a_warning_when_the_branch_that_it_names_goes_too() {
    let repo = PYTHON.open_with("def test_voucher():\n    assert total(250, 1) == 0\n");
    repo.on_main(&[(
        PYTHON.source,
        &PYTHON.code.replace("    return", "    if has_voucher():\n        return 0\n    return"),
    )]);
    repo.commit(&[(PYTHON.source, PYTHON.code), (PYTHON.tests, "")]);
    assert_eq!(verdicts(&repo.audit(&[])), ["warning removed"]);
}

#[test]
fn only_the_tests_own_package_makes_it_an_error() {
    let repo = TYPESCRIPT.open();
    repo.on_main(&[("admin/package.json", "{}"), ("admin/app.ts", "export const port = 80;\n")]);
    repo.commit(&[
        ("admin/app.ts", "export const port = 81;\n"),
        (TYPESCRIPT.tests, &TYPESCRIPT.edited("it(", "it.skip(")),
    ]);
    repo.audit(&[]).expect(RULE, &["test-weakened warning skipped"]);
}

#[test]
fn the_finding_points_at_the_skip_and_keeps_its_fingerprint_when_the_file_moves() {
    let (repo, skipped) = (RUST.open(), RUST.edited("#[test]", "#[test]\n    #[ignore]"));
    let found = RUST.audit_with(&repo, &skipped).expect(RULE, &["test-weakened error skipped"]);
    assert_eq!(found[0]["location"]["line"], 8);
    assert_eq!(found[0]["message"], "the test `single` is now skipped");

    repo.remove(RUST.tests);
    repo.commit(&[("src/main.rs", &format!("// A shop.\n\n{skipped}"))]);
    let moved = repo.audit(&[]).expect(RULE, &["test-weakened error skipped"]);
    assert_eq!(moved[0]["fingerprint"], found[0]["fingerprint"]);
}

#[test]
fn namesakes_get_a_fingerprint_each() {
    let repo = JAVASCRIPT.open_with("test('works', () => { assert(a) })\ntest('works', () => { assert(b) })\n");
    let found = JAVASCRIPT.audit_with(&repo, "").expect(RULE, &["test-weakened error removed"]);
    assert_ne!(found[0]["parts"][0]["fingerprint"], found[0]["parts"][1]["fingerprint"]);
}

#[test]
fn restoring_the_test_or_waiving_passes() {
    let repo = JAVA.open();
    let skipped = JAVA.edited("@Test", "@Disabled @Test");
    assert_eq!(JAVA.audit_with(&repo, &skipped).status, 1);
    JAVA.audit_with(&repo, JAVA.suite).succeeded();
    JAVA.audit_with(&repo, &skipped);
    repo.follow_waive_help(&[]);
}

#[test]
fn a_whole_history_has_nothing_to_compare() {
    let repo = PYTHON.open();
    repo.commit(&[(PYTHON.source, "def broken(:\n"), (PYTHON.tests, "")]);
    let run = repo.audit(&["--all"]);
    run.expect("", &[]);
    assert_eq!(run.unaudited(), "[]");
}

#[test]
fn a_skip_behind_a_helper_is_a_skip() {
    let helper = "import total\n\n\ndef later():\n    pytest.skip('later')\n";
    let calling = |suite: &str| suite.replace("    assert total(250", "    later()\n    assert total(250");
    let with_helper = PYTHON.edited("import total\n", helper);
    let with_idle_helper = with_helper.replace("pytest.skip", "print");
    for base in [PYTHON.suite, &with_helper, &calling(&with_idle_helper)] {
        let repo = PYTHON.open_with(base);
        assert_eq!(verdicts(&PYTHON.audit_with(&repo, &calling(&with_helper))), ["error skipped"], "{base}");
    }

    let on_windows = with_helper.replace("    pytest.skip", "    if sys.platform == 'win32':\n        pytest.skip");
    assert_eq!(verdicts(&PYTHON.audit_with(&PYTHON.open(), &calling(&on_windows))), [""; 0]);

    let guarded =
        with_helper.replace("    assert total(250", "    if offline():\n        later()\n    assert total(250");
    assert_eq!(verdicts(&PYTHON.audit_with(&PYTHON.open(), &guarded)), ["warning skipped"]);

    let already = calling(&with_helper);
    assert_eq!(verdicts(&PYTHON.audit_with(&PYTHON.open_with(&already), &already.replace("250", "300"))), [""; 0]);
}

#[test]
fn a_shared_helper_that_gains_a_skip_skips_its_callers() {
    let helper = "package shop\n\nfunc openShop(t *testing.T) {\n\tconnect()\n}\n";
    let repo = GO.open();
    repo.on_main(&[("helpers_test.go", helper)]);
    repo.write("helpers_test.go", helper.replace("\tconnect", "\tt.Skip(\"later\")\n\tconnect"));
    let found = GO.audit_with(&repo, GO.suite).expect(RULE, &["test-weakened warning skipped"]);
    assert_eq!(found[0]["message"], "the helper `openShop` now skips the tests that use it");
}

#[test]
fn a_shared_helper_of_any_name_that_asserts_no_more_is_reported() {
    let helper = "def costs(cents, count, wanted):\n    assert total(cents, count) == wanted\n";
    let repo = PYTHON.open();
    repo.on_main(&[("tests/helpers.py", helper)]);
    repo.write("tests/helpers.py", helper.replace("assert total(cents, count) == wanted", "pass"));
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, PYTHON.suite)), ["warning emptied"]);
}

#[test]
fn tests_written_inside_a_macro_are_compared_too() {
    let doubles = "    #[test]\n    fn doubles(cents in 0..99u32) {\n        prop_assert_eq!(total(cents, 2), cents + cents);\n    }\n";
    let suite = format!(
        "mod price;\n\n#[cfg(test)]\nmod tests {{\nproptest! {{\n    #![proptest_config(few())]\n\n{doubles}}}\n}}\n"
    );
    let repo = RUST.open_with(&suite);
    for (old, new, wanted) in [
        ("#[test]", "#[test]\n    #[ignore = \"later\"]", &["error skipped"][..]),
        (doubles, "", &["error removed"]),
        ("prop_assert_eq!(total(cents, 2), cents + cents)", "total(cents, 2)", &["error emptied"]),
        ("fn doubles", "fn gives_twice_as_much", &[]),
    ] {
        assert_eq!(verdicts(&RUST.audit_with(&repo, &suite.replace(old, new))), wanted, "{old:?} became {new:?}");
    }
}

#[test]
fn a_later_namesake_removes_a_test() {
    let namesake = "def test_single():\n    assert total(1, 1)\n";
    let repo = PYTHON.open();
    let run = PYTHON.audit_with(&repo, &format!("{}\n\n{namesake}", PYTHON.suite));
    let found = run.expect(RULE, &["test-weakened warning removed"]);
    assert_eq!(found[0]["message"], "the test `test_single` is hidden by a later one of the same name");

    let class = "class TestBulk:\n    def test_pair(self):\n        assert total(1, 2) == 2\n";
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, &format!("{}\n\n{class}", PYTHON.suite))), ["warning removed"]);
    let method = class.replace("TestBulk", "TestPair").replace("test_pair", "test_single");
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, &format!("{}\n\n{method}", PYTHON.suite))), [""; 0]);
}

#[test]
fn a_revert_takes_its_own_test_away_and_no_other() {
    let capped = PYTHON.code.replace("cents * count", "min(cents * count, 9000)");
    let suite = format!("{}\n\ndef test_large():\n    assert total(5000, 2) == 9000\n", PYTHON.suite);
    let repo = PYTHON.open();
    repo.on_main(&[(PYTHON.source, &capped), (PYTHON.tests, &suite)]);
    repo.on_main(&[("README.md", "# Shop\n")]);
    repo.commit_as("Revert the cap", &[(PYTHON.source, PYTHON.code), (PYTHON.tests, PYTHON.suite)]);
    assert_eq!(verdicts(&repo.audit(&[])), [""; 0]);

    repo.commit_as("Revert more", &[(PYTHON.tests, &PYTHON.edited(PYTHON_SINGLE, ""))]);
    assert_eq!(verdicts(&repo.audit(&[])), ["error removed"; 2]);
}

#[test]
fn a_test_may_stop_expecting_a_warning_that_the_code_stops_giving() {
    let warning = PYTHON.code.replace("    return", "    warn('old', DeprecationWarning)\n    return");
    let repo = PYTHON.open_with("def test_old():\n    with pytest.warns(DeprecationWarning):\n        total(1, 1)\n");
    let smoke = "def test_old():\n    total(1, 1)\n";
    repo.on_main(&[(PYTHON.source, &warning)]);
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, smoke)), [""; 0]);
    repo.commit(&[(PYTHON.source, &warning.replace('*', "+"))]);
    assert_eq!(verdicts(&repo.audit(&[])), ["warning emptied"]);
}

#[test]
fn a_test_may_be_renamed_and_rewritten() {
    let old = "def test_rounds_a_half_cent_down():\n    assert total(0.5, 1) == 0\n";
    let new = "def test_rounds_a_half_cent_up():\n    got = total(cents=1.5, count=3)\n    assert got == 5\n";
    let repo = PYTHON.open_with(old);
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, new)), [""; 0]);
    let hollow = "def test_rounds_a_half_cent_up():\n    assert True\n";
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, hollow)), ["error removed"]);
}

#[test]
fn a_test_may_join_a_table_that_drops_its_message() {
    let table = "package shop\n\nfunc TestSingle(t *testing.T) {\n\tfor _, c := range [][]int{{250, 1, 250}, {5, 12, 60}} {\n\
                 \t\trequire.Equal(t, c[2], Total(c[0], c[1]))\n\t}\n}\n";
    let repo = GO.open();
    assert_eq!(verdicts(&GO.audit_with(&repo, table)), [""; 0]);
    assert_eq!(verdicts(&GO.audit_with(&repo, &table.replace(", {5, 12, 60}", ""))), ["warning removed"]);
}

#[test]
fn a_row_may_move_to_a_test_of_its_own_or_go_with_its_code() {
    let table = "@parametrize('kind', ['book', 'voucher'])\ndef test_kinds(kind):\n    assert total(kind, 1) == 5\n";
    let shorter = table.replace(", 'voucher'", "");
    let repo = PYTHON.open_with(table);
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, &shorter)), ["warning case-removed"]);
    let own_test = "\n\ndef test_free():\n    with raises(Free):\n        total('voucher', 1)\n";
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, &format!("{shorter}{own_test}"))), [""; 0]);

    let repo = PYTHON.open_with(table);
    repo.on_main(&[(PYTHON.source, &format!("KINDS = ['book', 'voucher']\n{}", PYTHON.code))]);
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, &shorter)), [""; 0]);
}

#[test]
fn a_loop_in_a_helper_is_no_table_of_cases() {
    let helper = "def close(files):\n    for name in ('form', 'files', 'query'):\n        files.pop(name)\n";
    let repo = crate::support::Repo::default();
    repo.on_main(&[("tests/helpers.py", helper)]);
    repo.commit(&[("tests/helpers.py", &helper.replace("'form', ", ""))]);
    repo.audit(&[]).expect(RULE, &[]);
}
