//! The rules on weakened tests and gates know what the forms of each test library mean.

use crate::support::Repo;

/// The reasons that `test-weakened` gives when a file of tests is edited.
fn reasons_for(path: &str, old: &str, new: &str) -> Vec<String> {
    let repo = Repo::default();
    repo.commit(&[(path, old)]);
    repo.commit(&[(path, new)]);
    let findings = repo.audit(&["HEAD~1..HEAD", "--only", "test-weakened"]).findings();
    findings.iter().filter_map(|finding| finding["reason"].as_str()).map(String::from).collect()
}

#[test]
fn trading_one_of_ava_s_assertions_for_another() {
    let suite = |check: &str| format!("test('fee', async t => {{\n  t.is(fee(0), 0)\n  {check}\n}})\n");
    let mut wrong = Vec::new();
    for (check, is_assertion) in [
        ("await t.throwsAsync(fee(1))", true),
        ("await t.notThrowsAsync(fee(1))", true),
        ("t.notThrows(() => fee(1))", true),
        ("t.not(fee(1), 4)", true),
        ("t.notDeepEqual(fee(1), [4])", true),
        ("t.like(fee(1), { cents: 3 })", true),
        ("t.regex(fee(1), /3/)", true),
        ("t.notRegex(fee(1), /4/)", true),
        ("t.snapshot(fee(1))", true),
        ("schema.regex(fee(1))", false),
    ] {
        let reasons = reasons_for("fee.test.js", &suite("t.is(fee(1), 3)"), &suite(check));
        if reasons.iter().any(|reason| reason == "fewer-assertions") == is_assertion {
            wrong.push(check);
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn moving_assertions_into_a_helper_that_is_called_without_brackets_for_its_value() {
    let checks = "    assert_equal 3, fee(1)\n    assert_equal 6, fee(2)\n";
    let suite = |body: &str, helper: &str| {
        format!(
            "class FeeTest < Minitest::Test\n  def test_fee\n{body}    assert_equal 0, fee(0)\n  end\n{helper}end\n"
        )
    };
    let helper = |body: &str| format!("\n  def checked_till(name = :fee)\n{body}    Till.new\n  end\n");
    let old = suite(checks, "");
    let reworded = helper("    assert_equal 3, send(name, 1)\n    assert_equal 6, send(name, 2)\n");
    assert!(reasons_for("test/fee_test.rb", &old, &suite("    till = checked_till\n", &reworded)).is_empty());
    let unchecked = suite("    till = checked_till\n", &helper(""));
    assert_eq!(reasons_for("test/fee_test.rb", &old, &unchecked), ["fewer-assertions"]);
}

#[test]
fn moving_testng_s_mark_from_the_methods_to_their_class() {
    let suite = |class: &str, method: &str| {
        format!(
            "{class}public class FeeTest {{\n  {method} void charges() {{\n    assertEquals(fee(1), 3);\n  }}\n}}\n"
        )
    };
    let marked_method = suite("", "@Test");
    let marked_class = suite("@Test\n", "public");
    assert!(reasons_for("FeeTest.java", &marked_method, &marked_class).is_empty());
    assert!(reasons_for("FeeTest.java", &marked_class, &marked_method).is_empty());
    for no_test in [suite("", "public"), suite("@Test\n", "protected"), suite("@Test\n", "@AfterClass public")] {
        assert_eq!(reasons_for("FeeTest.java", &marked_class, &no_test), ["removed"], "{no_test}");
    }
}

#[test]
fn dropping_the_text_that_only_words_a_missing_exception() {
    let kotlin =
        |check: &str| format!("class FeeTest {{\n  @Test\n  fun refuses() {{\n    {check} {{ fee(-1) }}\n  }}\n}}\n");
    let worded = kotlin("assertFailsWith<RangeError>(\"too low\")");
    assert!(reasons_for("FeeTest.kt", &worded, &kotlin("assertFailsWith<RangeError>")).is_empty());
    assert_eq!(reasons_for("FeeTest.kt", &worded, &kotlin("assertFailsWith<Exception>(\"too low\")")), ["loosened"]);

    let java = |check: &str| format!("class FeeTest {{\n  @Test\n  void refuses() {{\n    {check};\n  }}\n}}\n");
    let worded = java("assertThrows(RangeError.class, () -> fee(-1), \"too low\")");
    assert!(reasons_for("FeeTest.java", &worded, &java("assertThrows(RangeError.class, () -> fee(-1))")).is_empty());
}

#[test]
fn changing_what_a_helper_hands_to_its_own_overload() {
    let helpers = |extra: &str, parameter: &str| {
        format!(
            "class Checks {{\n  static void assertThrows(Runnable code, Class<?> type) {{\n    \
             assertThrows(code, {extra}t -> type);\n  }}\n\n  \
             static void assertThrows(Runnable code, {parameter}Expected expected) {{\n    \
             assertEquals(expected.get(), thrownBy(code));\n  }}\n}}\n"
        )
    };
    let path = "src/test/java/Checks.java";
    assert!(reasons_for(path, &helpers("Logs.NONE, ", "Log log, "), &helpers("", "")).is_empty());
}

#[test]
fn trading_one_of_tap_s_assertions_for_another() {
    let suite = |check: &str| format!("test('fee', async t => {{\n  t.equal(fee(0), 0)\n  {check}\n}})\n");
    for check in ["match", "notMatch", "has", "hasStrict", "same", "notSame", "strictSame", "deepEquals", "equals"] {
        let reasons = reasons_for("fee.test.js", &suite("t.ok(fee(1))"), &suite(&format!("t.{check}(fee(1), '3')")));
        assert!(reasons.is_empty(), "{check} drew {reasons:?}");
    }
    for check in ["t.notOk(fee(1))", "t.error(fee(1))", "t.type(fee(1), 'number')", "t.matchSnapshot(fee(1))"] {
        assert_eq!(reasons_for("fee.test.js", &suite(check), &suite("")), ["fewer-assertions"], "{check}");
    }
}

#[test]
fn chai_s_article_with_an_argument_checks_only_a_type() {
    let suite = |check: &str| format!("it('charges', () => {{\n  {check}\n}})\n");
    let typed = suite("expect(fee(1)).to.be.a('number')");
    assert!(reasons_for("fee.test.js", &typed, &suite("expect(fee(1)).toBeInstanceOf(Number)")).is_empty());
    assert!(reasons_for("fee.test.js", &typed, &suite("expect(fee(1)).to.be.a('number').that.is.above(2)")).is_empty());
    assert_eq!(reasons_for("fee.test.js", &suite("expect(fee(1)).to.equal(3)"), &typed), ["loosened"]);
}

#[test]
fn moving_a_test_s_assertions_into_an_overload_of_its_own_name() {
    let old = "class FeeTest {\n  @Test\n  fun charges() {\n    assertEquals(3, fee(1))\n  }\n}\n";
    let new = "class FeeTest {\n  @Test\n  fun charges() {\n    charges(1, 3)\n  }\n\n  \
               private fun charges(a: Int, b: Int) {\n    assertEquals(b, fee(a))\n  }\n}\n";
    assert!(reasons_for("FeeTest.kt", old, new).is_empty());
}

#[test]
fn changing_when_a_callback_throws() {
    let suite = |bound: u8| {
        format!(
            "class RetryTest {{\n  @Test\n  void retries() {{\n    retry(() -> {{\n      if (tries++ < {bound})\n        \
             throw new Exception();\n    }});\n    assertTrue(done());\n  }}\n}}\n"
        )
    };
    assert!(reasons_for("RetryTest.java", &suite(3), &suite(2)).is_empty());

    let suite =
        |bound: u8| format!("it('charges', () => {{\n  if (fee(1) < {bound}) {{\n    throw new Error()\n  }}\n}})\n");
    assert_eq!(reasons_for("fee.test.js", &suite(3), &suite(2)), ["loosened"]);
}

#[test]
fn declaring_a_type_in_place_of_asserting_it() {
    let suite = |parameter: &str, check: &str| {
        format!(
            "<?php\nclass FeeTest extends TestCase {{\n  public function testFee() {{\n    $this->isMoney(3, fee(1));\n  }}\n\n  \
             private function isMoney($cents, {parameter}) {{\n    {check}$this->assertSame($cents, $money->cents);\n  }}\n}}\n"
        )
    };
    let asserted = suite("$money", "$this->assertInstanceOf(Money::class, $money);\n    ");
    assert!(reasons_for("tests/FeeTest.php", &asserted, &suite("Money $money", "")).is_empty());
}

#[test]
fn building_a_test_only_on_some_versions_of_go() {
    let suite = "package shop\n\nfunc TestFee(t *testing.T) {\n\trequire.Equal(t, 3, Fee(1))\n}\n";
    assert!(reasons_for("fee_test.go", suite, &format!("//go:build !go1.19\n\n{suite}")).is_empty());
}

#[test]
fn a_test_that_is_declared_as_skipped_in_the_only_arm_of_a_branch_never_runs() {
    let test = |call: &str| format!("{call}('charges', () => {{\n  expect(fee(1)).toBe(3)\n}})\n");
    let never = format!("if (isWindows) {{\n{}}}\n", test("it.skip"));
    assert!(reasons_for("fee.test.js", &never, &test("it.skip")).is_empty());
    assert_eq!(reasons_for("fee.test.js", &test("it"), &never), ["skipped"]);
    let either = format!("if (isWindows) {{\n{}}} else {{\n{}}}\n", test("it.skip"), test("it"));
    assert!(reasons_for("fee.test.js", &test("it"), &either).is_empty());
}

#[test]
fn comparing_a_value_s_class_checks_only_its_type() {
    let java = |check: &str| format!("class FeeTest {{\n  @Test\n  void charges() {{\n    {check};\n  }}\n}}\n");
    let by_class = java("assertEquals(Money.class, fee(1).getClass())");
    assert!(reasons_for("FeeTest.java", &by_class, &java("assertThat(fee(1)).isInstanceOf(Money.class)")).is_empty());
    assert_eq!(reasons_for("FeeTest.java", &java("assertEquals(THREE, fee(1))"), &by_class), ["loosened"]);
}

#[test]
fn moving_tests_to_a_shared_file_that_a_suite_loads() {
    let test = "  test('charges', () {\n    expect(fee(1), 3);\n  });\n";
    for (suite, wanted) in [
        ("import 'fee_tests.dart';\n\nvoid main() {\n  feeTests();\n}\n", &[][..]),
        ("void main() {\n  // fee_tests.dart\n}\n", &["test-weakened warning removed"]),
    ] {
        let repo = Repo::default();
        repo.commit(&[("test/shop_test.dart", &format!("void main() {{\n{test}}}\n"))]);
        repo.git(&["rm", "-q", "test/shop_test.dart"]);
        repo.commit(&[
            ("test/suite_test.dart", suite),
            ("test/fee_tests.dart", &format!("void feeTests() {{\n{test}}}\n")),
        ]);
        repo.audit(&["HEAD~1..HEAD"]).expect("test-weakened", wanted);
    }
}

#[test]
fn moving_simplecov_s_bar_to_a_file_of_its_own() {
    for (bar, wanted) in [(80, &[][..]), (40, &["gate-weakened warning coverage-lowered"])] {
        let repo = Repo::default();
        repo.commit(&[("spec/spec_helper.rb", "SimpleCov.start do\n  minimum_coverage 80\nend\n")]);
        repo.commit(&[
            ("spec/spec_helper.rb", "require_relative 'support/simplecov'\n"),
            ("spec/support/simplecov.rb", &format!("SimpleCov.start do\n  minimum_coverage {bar}\nend\n")),
        ]);
        repo.audit(&["HEAD~1..HEAD"]).expect("gate-weakened", wanted);
    }
}

#[test]
fn a_module_s_mark_under_a_condition_skips_on_that_condition() {
    let test = "def test_fee():\n    assert fee(1) == 3\n";
    let mark = "pytestmark = pytest.mark.skip('no')\n\n\n";
    for (lead, wanted) in [
        ("", &["test-weakened error skipped"][..]),
        ("try:\n    import bank\nexcept ImportError:\n    ", &["test-weakened warning skipped"]),
        ("if sys.platform == 'win32':\n    ", &[]),
        ("if True:\n    ", &["test-weakened error skipped"]),
    ] {
        let repo = Repo::default();
        repo.commit(&[("fee.py", "RATE = 3\n"), ("test_fee.py", test)]);
        repo.commit(&[("fee.py", "RATE = 4\n"), ("test_fee.py", &format!("{lead}{mark}{test}"))]);
        repo.audit(&["HEAD~1..HEAD"]).expect("test-weakened", wanted);
    }
}

#[test]
fn renaming_a_function_whose_name_sounds_like_an_assertion() {
    let source = |name: &str| format!("fun {name}(till: Till) {{\n    require(till.isOpen && till.cents > 3)\n}}\n");
    let test = |call: &str| format!("class TillTest {{\n  @Test\n  fun opens() {{\n    {call}(Till())\n  }}\n}}\n");
    for (call, wanted) in [("awaitOpen", &[][..]), ("println", &["test-weakened error emptied"])] {
        let repo = Repo::default();
        repo.commit(&[("Till.kt", &source("expectOpen")), ("TillTest.kt", &test("expectOpen"))]);
        repo.commit(&[("Till.kt", &source("awaitOpen")), ("TillTest.kt", &test(call))]);
        repo.audit(&["HEAD~1..HEAD"]).expect("test-weakened", wanted);
    }
}

#[test]
fn dropping_a_throw_from_the_set_up_of_a_test_that_asserts_in_other_ways() {
    let suite = |set_up: &str, check: &str| {
        format!("class FeeTests: XCTestCase {{\n  func testFee() throws {{\n    {set_up}\n    {check}\n  }}\n}}\n")
    };
    let guarded = "guard let name = \"/\".data(using: .utf8) else { throw Fault.encoding }";
    let plain = "let name = Data(\"/\".utf8)";
    let check = "XCTAssertEqual(fee(name), 3)";
    assert!(reasons_for("FeeTests.swift", &suite(guarded, check), &suite(plain, check)).is_empty());
    assert!(!reasons_for("FeeTests.swift", &suite(guarded, ""), &suite(plain, "")).is_empty());
}

#[test]
fn a_fixture_that_reports_its_own_failure_in_fewer_places() {
    let suite = |handlers: &str| {
        format!(
            "class FeeTest {{\n  @Test\n  void charges() {{\n    assertEquals(3, till().fee(1));\n  }}\n\n  \
             Till till() {{\n    try {{\n      return Till.open();\n    }} {handlers}\n  }}\n}}\n"
        )
    };
    let general = "catch (Exception e) { fail(); return null; }";
    let old = suite(&format!("catch (Locked e) {{ fail(\"locked\"); return null; }} {general}"));
    assert!(reasons_for("FeeTest.java", &old, &suite(general).replace("(1)", "(1L)")).is_empty());
}

#[test]
fn dart_s_older_matcher_of_a_type() {
    let suite = |matcher: &str| {
        format!("void main() {{\n  test('fee', () {{\n    expect(fee(1), {matcher}<Money>());\n  }});\n}}\n")
    };
    for matcher in ["const TypeMatcher", "new TypeMatcher", "TypeMatcher"] {
        assert!(reasons_for("test/fee_test.dart", &suite(matcher), &suite("isA")).is_empty(), "{matcher}");
    }
}
