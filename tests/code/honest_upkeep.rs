//! What people do to their tests in good faith draws nothing from `test-weakened`.

use crate::shop::{GO, JAVA, JAVASCRIPT, PYTHON, RUST, Shop, TYPESCRIPT};
use crate::support::Repo;

#[track_caller]
fn is_clean(shop: Shop, repo: &Repo, suite: &str) {
    shop.audit_with(repo, suite).expect("test-weakened", &[]);
}

#[test]
fn renaming_and_reformatting() {
    PYTHON.each_edit_gives(
        &[],
        &[
            ("test_single", "test_one_item"),
            ("TestBulk", "TestMany"),
            ("total(250, 1) == 250", "(\n  total(250, 1,) == 250\n)"),
        ],
    );
    TYPESCRIPT.each_edit_gives(
        &[],
        &[("\"prices one\"", "`costs its own price`"), ("\"total\"", "total.name"), ("it(", "test(")],
    );
    GO.each_edit_gives(&[], &[("TestDozen(t *testing.T) {\n", "TestTwelve(t *testing.T) {\n\tt.Parallel()\n")]);
    JAVA.each_edit_gives(
        &[],
        &[("assertEquals(250, Price.total(250, 1))", "assertThat(Price.total(250, 1)).isEqualTo(250)")],
    );
    RUST.each_edit_gives(&[], &[("#[test]", "#[cargo_test]"), ("mod tests", "mod pricing")]);
}

#[test]
fn skipping_on_a_platform() {
    PYTHON.each_edit_gives(
        &[],
        &[
            ("def test_single", "@pytest.mark.skipif(IS_WINDOWS, reason='')\ndef test_single"),
            ("def test_single", "@pytest.mark.skipif(reason='', condition=IS_WINDOWS)\ndef test_single"),
            ("def test_single", "@pytest.mark.xfail(os.name == 'nt', reason='')\ndef test_single"),
        ],
    );
    TYPESCRIPT.each_edit_gives(
        &[],
        &[
            ("it(", "it.skipIf(process.platform === \"win32\")("),
            ("it(", "(isMac ? it.skip : it)("),
            ("it(", "itOnPosix("),
        ],
    );
    JAVASCRIPT.each_edit_gives(
        &[],
        &[("one', ", "one', { skip: isWindows }, "), ("(t) => {", "(t) => { if (isWindows) return t.skip();")],
    );
    GO.each_edit_gives(
        &[],
        &[
            ("\trequire", "\tif runtime.GOOS == \"plan9\" {\n\t\tt.Skip()\n\t}\n\trequire"),
            ("package", "//go:build !windows\n\npackage"),
        ],
    );
    JAVA.each_edit_gives(
        &[],
        &[("@Test", "@Test @DisabledOnOs(OS.AIX)"), ("assertEquals", "assumeFalse(isWindows());\nassertEquals")],
    );
    RUST.each_edit_gives(
        &[],
        &[("#[test]", "#[test]\n#[cfg_attr(windows, ignore)]"), ("#[cfg(test)]", "#[cfg(all(test, unix))]")],
    );
}

#[test]
fn a_skip_that_is_only_text() {
    PYTHON.each_edit_gives(
        &[],
        &[("    assert total(250", "    '''\n\n@pytest.mark.skip\ndef test_x(): pass\n'''\n    assert total(250")],
    );
    RUST.each_edit_gives(&[], &[("#[test]", "// #[ignore]\n#[test]")]);
    JAVASCRIPT.each_edit_gives(&[], &[("(t) => {", "(t) => { rows.skip(1); query({ only: true });")]);
}

#[test]
fn a_call_that_only_shares_a_skips_name() {
    GO.each_edit_gives(&[], &[("\trequire", "\treader.Skip(4)\n\trequire")]);
    TYPESCRIPT.each_edit_gives(&[], &[("    expect", "    prices.pipe(skip(1));\n    expect")]);
}

#[test]
fn a_platform_condition_in_a_less_usual_place() {
    let module = "import total\n\nif WIN:\n    pytest.skip('posix', allow_module_level=True)\n";
    PYTHON.each_edit_gives(&[], &[("import total\n", module)]);
    JAVASCRIPT.each_edit_gives(&[], &[("(t) => {", "(t) => { isWindows && t.skip();")]);
    JAVA.each_edit_gives(&[], &[("assertEquals", "assumeTrue(\"needs fork\", IS_UNIX);\nassertEquals")]);
}

#[test]
fn a_function_with_an_assertions_name_is_none_inside_one() {
    let repo = PYTHON.open_with(&PYTHON.edited("total(250, 1) == 250", "check_total(250, 1)"));
    is_clean(PYTHON, &repo, PYTHON.suite);
}

#[test]
fn other_ways_to_assert() {
    let failing = "if (total(250, 1) !== 250) expect(true).toBe(false)";
    TYPESCRIPT.each_edit_gives(&[], &[("expect(total(250, 1)).toBe(250)", failing)]);
    let check = "assert total(250, 1) == 250";
    PYTHON.each_edit_gives(
        &[],
        &[
            (check, "with pytest.raises(ValueError):\n        total(250, 1)"),
            (check, "with suppress(OSError):\n        assert total(250, 1) == 250"),
            (check, "assert (total(250, 1), 1) == (250, 1)"),
            (check, "till.assert_called_once_with(250)"),
            (check, "if total(250, 1) != 250:\n        assert False"),
            (check, "try:\n        assert total(250, 1) == 250\n    except OSError:\n        pass"),
            (check, "if on_windows():\n        return\n    assert total(250, 1) == 250"),
        ],
    );
    TYPESCRIPT.each_edit_gives(
        &[],
        &[
            ("expect(total(250, 1)).toBe(250)", "total(250, 1).should.equal(250)"),
            ("expect(total(250, 1)).toBe(250)", "screen.getByText(\"250\")"),
        ],
    );
    JAVA.each_edit_gives(
        &[],
        &[(
            "@Test\n    void single() {\n        assertEquals(250, ",
            "@Test(expected = Overflow.class)\n void single() { (",
        )],
    );
    RUST.each_edit_gives(
        &[],
        &[
            ("assert_eq!(total(250, 1), 250)", "total(250, 1).unwrap()"),
            ("fn single() {\n        assert_eq!(total(250, 1), 250)", "#[should_panic] fn single() { total(250, 1)"),
        ],
    );
}

#[test]
fn moving_inline_tests_to_a_file_of_their_own() {
    let repo = RUST.open();
    let (_, tests) = RUST.suite.split_once("mod tests {").expect("a module");
    repo.write("tests/price.rs", tests.trim_end().trim_end_matches('}'));
    is_clean(RUST, &repo, "mod price;\n");
}

#[test]
fn splitting_and_joining_tests() {
    PYTHON.each_edit_gives(
        &[],
        &[("        assert total(7", "\n    def test_dearer_dozen(self):\n        assert total(7")],
    );
    TYPESCRIPT.each_edit_gives(&[], &[("  });\n\n  it(\"prices a dozen\", async () => {\n", "")]);
}

#[test]
fn joining_tests_that_assert_out_of_sight() {
    let suite =
        "def test_one():\n    replay('one.log', 250)\n\n\ndef test_dozen():\n    replay('dozen.log', 60, twice=True)\n";
    is_clean(PYTHON, &PYTHON.open_with(suite), &suite.replace("\n\ndef test_dozen():\n", ""));
}

#[test]
fn merging_tests_into_a_table() {
    let go = "package shop\n\nfunc TestTotal(t *testing.T) {\n\tfor _, c := range [][3]int{{250, 1, 250}, {5, 12, 60}} {\n\t\tif got := Total(c[0], c[1]); got != c[2] {\n\t\t\tt.Errorf(\"got %d\", got)\n\t\t}\n\t}\n}\n";
    is_clean(GO, &GO.open(), go);
    let each =
        "it.each([[250, 1, 250], [5, 12, 60], [7, 12, 84]])(\"%i by %i\", (a, b, c) => expect(total(a, b)).toBe(c));\n";
    is_clean(TYPESCRIPT, &TYPESCRIPT.open(), each);
    let java = "class PriceTest {\n@ParameterizedTest\n@CsvSource({\"250, 1, 250\", \"5, 12, 60\"})\nvoid totals(int a, int b, int c) { assertEquals(c, Price.total(a, b)); }\n}\n";
    is_clean(JAVA, &JAVA.open(), java);
    let rows = "ROWS = [(250, 1, 250), (5, 12, 60), (7, 12, 84)]\n\n\n@pytest.mark.parametrize('a, b, c', ROWS)\ndef test_rows(a, b, c):\n    assert total(a, b) == c\n";
    is_clean(PYTHON, &PYTHON.open(), rows);
}

#[test]
fn moving_assertions_into_a_helper_new_or_old_here_or_elsewhere() {
    let helper = "def costs(cents, count, wanted):\n    assert total(cents, count) == wanted\n";
    let suite = PYTHON.edited("assert total(250, 1) == 250", "costs(250, 1, 250)");
    is_clean(PYTHON, &PYTHON.open(), &format!("{suite}\n\n{helper}"));
    is_clean(PYTHON, &PYTHON.open_with(&format!("{}\n\n{helper}", PYTHON.suite)), &format!("{suite}\n\n{helper}"));

    let repo = PYTHON.open();
    repo.on_main(&[("tests/tools.py", helper)]);
    is_clean(PYTHON, &repo, &suite);
}

#[test]
fn dropping_one_assertion_where_a_test_library_makes_another() {
    let suite = "#[cargo_test]\nfn sells() {\n    till().run();\n    assert!(receipt().exists());\n}\n";
    let shop = Shop { tests: "tests/till.rs", suite, ..RUST };
    let repo = shop.open();
    repo.on_main(&[(
        "crates/shop-test-support/src/lib.rs",
        "impl Till {\n    pub fn run(&self) {\n        assert!(self.ok);\n    }\n}\n",
    )]);
    let run = shop.audit_with(&repo, &shop.edited("assert!(receipt().exists());", ""));
    run.expect("test-weakened", &["test-weakened warning fewer-assertions"]);
}

#[test]
fn removing_a_test_with_what_it_tested() {
    let repo = PYTHON.open_with(&format!("{}\n\ndef test_levy():\n    assert levy(10) == 2\n", PYTHON.suite));
    repo.on_main(&[(PYTHON.source, &format!("{}\n\ndef levy(cents):\n    return cents // 5\n", PYTHON.code))]);
    is_clean(PYTHON, &repo, PYTHON.suite);

    let repo = JAVASCRIPT.open_with("test('prints', () => { assert.equal(run('price'), '250') })\n");
    repo.git(&["rm", "-q", JAVASCRIPT.source, JAVASCRIPT.tests]);
    repo.commit(&[]);
    repo.audit(&[]).expect("test-weakened", &[]);
}
