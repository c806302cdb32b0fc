//! What a write did to a file's text.

use proptest::prelude::*;
use tdd_audit::activity::{Step, patch};

use crate::steps::{in_app, told};
use crate::support::seeded;

fn edit<'a>(path: &'a str, old: &'a str, new: &'a str) -> Step<'a> {
    Step::Write { path, old: Some(old), new: Some(new), original: None, blocked: false }
}

fn whole<'a>(path: &'a str, new: &'a str) -> Step<'a> {
    Step::Write { path, old: None, new: Some(new), original: None, blocked: false }
}

/// What the last of the steps did, without its path.
fn last(steps: &[Step]) -> String {
    let mut interpreter = in_app();
    let events: Vec<_> = steps.iter().map(|step| interpreter.interpret("/app", step.clone())).collect();
    let told = told(events.last().expect("a step"));
    told.split(' ').filter(|word| !word.contains('.')).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_new_test_case_in_each_language() {
    for (path, case) in [
        ("tests/fee.rs", "#[tokio::test]\nasync fn rounds() {}"),
        ("test_fee.py", "    async def test_rounds(self):"),
        ("fee_test.go", "func TestRounds(t *testing.T) {"),
        ("fee_test.go", "\tt.Run(\"rounds\", func(t *testing.T) {"),
        ("fee.test.ts", "  it.each([1, 2])('rounds %d', (n) => {"),
        ("FeeTest.java", "  @ParameterizedTest\n  void rounds() {}"),
        ("FeeTests.cs", "  [Fact]"),
        ("fee_spec.rb", "  it \"rounds\" do"),
        ("fee_spec.rb", "  it { is_expected.to be_free }"),
        ("FeeTest.php", "  public function testRounds(): void"),
    ] {
        assert_eq!(last(&[edit(path, "", case)]), "test +1", "{case}");
        assert_eq!(last(&[edit(path, case, "")]), "test -1", "{case}");
    }
}

#[test]
fn what_is_no_new_test_case() {
    for (old, new) in [
        ("it('rounds', () => {", "it('rounds down', () => {"),
        ("expect(a).toBe(1);", "expect(a).toBe(1);\nexpect(/x/.test(b)).toBe(true);"),
        ("", "// it('rounds', () => {"),
        ("", "it.todo('rounds');\ntest.describe('fees', () => {"),
        ("", "func TestMain(m *testing.M) {\nfunc testServer() *Server {"),
    ] {
        assert_eq!(last(&[edit("tests/fee.ts", old, new)]), "test", "{new}");
    }
    let file = whole("test_fee.py", "def test_rounds():\n    pass\n");
    assert_eq!(last(&[file.clone(), file]), "test");
}

#[test]
fn stubs() {
    for (path, text) in [
        (
            "fee.rs",
            "use crate::Cents;\n\n#[derive(Debug)]\npub struct Fee {\n    rate: u32,\n}\n\npub fn fee(\n    amount: Cents,\n) -> Cents {\n    todo!()\n}",
        ),
        (
            "fee.py",
            "class Fees:\n    def fee(self, amount):\n        \"\"\"The fee.\"\"\"\n        raise NotImplementedError",
        ),
        ("fee.py", "def fee(amount):\n    \"\"\"The fee.\n\n    In cents.\n    \"\"\"\n    pass"),
        ("fee.py", "def fee(amount): ..."),
        (
            "fee.ts",
            "export class Fees {\n  fee(amount: number): number {\n    throw new Error('Not implemented');\n  }\n}",
        ),
        ("fee.ts", "export const fee = (amount: number) => {};"),
        (
            "fee.go",
            "package fees\n\nimport (\n\t\"errors\"\n)\n\nfunc Fee(amount int) (int, error) {\n\treturn 0, nil\n}",
        ),
        (
            "Fee.java",
            "public class Fee {\n  public int of(int amount) { throw new UnsupportedOperationException(); }\n}",
        ),
    ] {
        assert_eq!(last(&[whole(path, text)]), "production stub", "{text}");
    }
}

#[test]
fn a_stub_may_have_the_lines_that_any_file_of_its_language_has() {
    const FEE: &str = "function fee(price) {\n  throw new Error('not implemented');\n}\n";
    let around_a_function = [
        "module.exports = { fee };",
        "module.exports = {\n  fee,\n  total: fee,\n};",
        "module.exports = fee",
        "exports.fee = fee;",
        "export { fee, fee as charge };",
        "export default fee;",
        "export { rate } from './rate.js';",
        "export * from \"./rate.js\";",
        "'use strict';",
        "const { round } = require('./money');",
    ];
    let mut stubs: Vec<_> = around_a_function.iter().map(|line| ("fee.js", format!("{FEE}{line}\n"))).collect();
    let whole_files = [
        ("fee.js", "exports.fee = function (price) {\n  throw new Error('not implemented');\n};"),
        ("fee.js", "module.exports.fee = (price) => {};"),
        ("fee.ts", "export function fee(price: number): number {\n  void price;\n  return 0; // for now\n}"),
        ("fee.py", "__all__ = [\n    \"fee\",\n]\n\ndef fee(price):\n    pass  # later"),
        ("fee.rs", "pub fn fee(price: u32) -> u32 {\n    let _ = price;\n    0\n}"),
        ("fee.go", "package fees\n\nfunc Fee(price int) int {\n\t_ = price\n\treturn 0\n}"),
        (
            "fee.h",
            "#ifndef FEE_H\n#define FEE_H\n#ifdef __cplusplus\nextern \"C\" {\n#endif\nint fee(int price);\n#endif",
        ),
        ("fee.c", "int fee(int price) {\n    (void)price;\n    return 0;\n}"),
        ("fee.hpp", "namespace shop {\ntemplate <typename T>\nT fee(T price);\npublic:\n}  // namespace shop"),
        ("fee.rb", "module Fee\n  module_function\n\n  attr_reader :rate\n\n  def of(price)\n  end\n\n  private\nend"),
        ("fee.ex", "defmodule Fee do\n  @moduledoc \"\"\"\n  The fee.\n  \"\"\"\n  def of(_price), do: nil\nend"),
        ("Fee.swift", "public struct Fee {\n  public init() {}\n}"),
    ];
    stubs.extend(whole_files.map(|(path, text)| (path, text.to_owned())));
    stubs.retain(|(path, text)| last(&[whole(path, text)]) != "production stub");
    assert_eq!(stubs, []);

    let beside_another = format!("{FEE}module.exports = {{ total, fee }};");
    assert_eq!(last(&[edit("fee.js", "module.exports = { total };", &beside_another)]), "production stub");
}

#[test]
fn what_is_more_than_a_stub() {
    for (path, old, new) in [
        ("fee.js", "", "module.exports = { rate: 2 };"),
        ("fee.js", "", "module.exports = {\n  currency: 'EUR',\n};"),
        ("fee.js", "", "module.exports = {\n  fee,\n  isFree: true,\n};"),
        ("fee.js", "", "exports.fee = (price) => price / 10;"),
        ("fee.js", "", "exports.fee = function (price) { return price / 10; };"),
        ("fee.js", "", "export const fee = rate;"),
        ("fee.js", "", "export default start();"),
        ("fee.js", "", "const app = require('./app').listen(80);"),
        ("fee.js", "module.exports = fee;", "module.exports = total;"),
        ("fee.c", "", "#define RATE 2"),
        ("fee.py", "", "def fee(price): return price // 10"),
        ("fee.rs", "fn fee() -> u32 {\n    todo!()\n}", "fn fee() -> u32 {\n    2\n}"),
        ("fee.rs", "", "fn fee(amount: u32) -> u32 { amount / 2 }"),
        ("fee.py", "", "def fee(amount): return amount / 2"),
        ("fee.py", "    a()\n    b()", "    b()\n    a()"),
        ("fee.py", "if a:\n    b()\nc()", "if a:\n    b()\n    c()"),
        ("Fee.java", "", "class Fee { static int of(int n) { return n * 2; } }"),
        ("fee.ts", "", "export const RATE = 2;"),
        ("fee.ts", "  rate: 2,", "  rate: 2,\n  floor: 1,"),
        ("fee.ts", "", "if (free) {\n  return null;\n}"),
        ("fee.ts", "", "export const fee = (amount: number) => { return amount / 2; };"),
        ("fee.go", "func Fee() int {\n\treturn rate\n}", "func Fee() int {\n\treturn 0\n}"),
    ] {
        assert_eq!(last(&[edit(path, old, new)]), "production", "{new}");
    }
}

#[test]
fn comments_layout_and_visibility_are_cosmetic() {
    for (old, new) in [
        ("fee(a);", "/**\n * Why.\n */\n// And how.\nfee(a);"),
        ("fee(a, b);", "fee(\r\n\ta,\r\n\tb\r\n);"),
        ("function fee() {", "export function fee() {"),
    ] {
        assert_eq!(last(&[edit("fee.ts", old, new)]), "production cosmetic", "{new}");
    }
}

const FEE: &str = "pub fn fee() -> u32 {\n    2\n}\n";
const TESTS: &str = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn flat() {\n        let fee = super::fee();\n        assert_eq!(fee, 2);\n    }\n}\n";

#[test]
fn rust_keeps_tests_inside_its_source_files() {
    let (path, both) = ("src/fee.rs", [FEE, TESTS].concat());
    let with_original =
        |old, new| Step::Write { path, old: Some(old), new: Some(new), original: Some(&both), blocked: false };
    assert_eq!(last(&[whole(path, &both)]), "production test +1");
    assert_eq!(last(&[edit(path, FEE, &both)]), "test +1");
    assert_eq!(last(&[edit(path, "    }\n}", "    }\n\n    #[test]\n    fn free() {}\n}")]), "test +1");
    assert_eq!(last(&[with_original("super::fee()", "crate::fee()")]), "test");
    assert_eq!(last(&[with_original("    2\n", "    3\n")]), "production");
    assert_eq!(last(&[whole(path, &both), edit(path, "let fee = super::fee();", "let fee = 2;")]), "test");
    assert_eq!(last(&[whole(path, &both), edit(path, "    2\n}", "    3\n}")]), "production");
    assert_eq!(last(&[edit(path, TESTS, &[TESTS, FEE].concat())]), "production");
}

#[test]
fn each_hunk_of_a_rust_patch_is_code_or_test_by_itself() {
    let told_of = |hunks: &[&str]| {
        let text = ["*** Update File: src/fee.rs\n", &hunks.concat()].concat();
        told(&in_app().interpret("/app", patch::files(&text)[0].step(false)))
    };
    let code = "@@\n-    net / 4\n+    net / 5\n";
    let test = "@@\n-        assert_eq!(fee(8), 2);\n+        assert_eq!(fee(10), 2);\n";
    let helper = "@@\n-        Cart::of(8)\n+        Cart::of(10)\n";
    assert_eq!(told_of(&[code, test]), "production src/fee.rs, test src/fee.rs");
    assert_eq!(told_of(&[test, helper]), "test src/fee.rs");
}

#[test]
fn a_body_after_an_arrow_is_code() {
    for (path, line, wanted) in [
        ("Fee.cs", "public int Of(int net) => net / 5;", "production"),
        ("Fee.cs", "public int Of(int net) => throw new NotImplementedException();", "production stub"),
        ("Fee.kt", "fun of(net: Int): Int = net / 5", "production"),
        ("Fee.kt", "fun of(net: Int = 1): Int = TODO()", "production stub"),
        ("fee.ts", "export function of(net = 1, round: (n: number) => number): number {\n}", "production stub"),
    ] {
        assert_eq!(last(&[whole(path, line)]), wanted, "{line}");
    }
}

#[test]
fn a_fixture_named_like_a_test_is_no_case() {
    let text = "@pytest.fixture(scope='module')\ndef test_client():\n    return Client()\n";
    assert_eq!(last(&[whole("tests/conftest.py", text)]), "test");
}

#[test]
fn one_patch_changes_several_files() {
    let text = "*** Begin Patch\n*** Add File: test_fee.py\n+def test_fee():\n+    pass\n*** Update File: old.py\n*** Move to: fee.py\n@@\n a = 1\n-b = 1\n+b = 2\n*** Delete File: rate.py\n*** End Patch\n";
    let events: Vec<_> =
        patch::files(text).iter().flat_map(|file| in_app().interpret("/app", file.step(false))).collect();
    assert_eq!(told(&events), "test test_fee.py +1, production fee.py, production rate.py delete");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn writing_the_same_text_again_changes_nothing(text in "(\\PC{0,12}\n|#\\[cfg\\(test\\)\\]\n|#\\[test\\]\n|\\}\n|/\\*|\"\"\"){0,12}") {
        for path in ["src/fee.rs", "src/fee.py"] {
            prop_assert_eq!(last(&[edit(path, &text, &text)]), "production cosmetic");
        }
    }
}
