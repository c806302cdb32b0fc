//! The changes for which `change-untested` asks no test, each beside a twin for which it does.

use crate::support::Repo;

const RULE: &str = "change-untested";
const NEW_CODE: &[&str] = &["change-untested error new-code"];
const NO_TEST: &[&str] = &["change-untested warning no-test"];
const UNREACHED: &[&str] = &["change-untested warning unreached"];

const FEE: &str = "def fee(cents):\n    return cents * 3\n";
const LEVY: &str = "\n\ndef levy(cents):\n    return cents // 5\n";
const FEE_TEST: &str = "from shop.fee import fee\n\n\ndef test_fee():\n    assert fee(1) == 3\n";
const MORE_TESTS: &str = "\n\ndef test_free():\n    assert fee(0) == 0\n";

/// A file, its text at the base, a part of that text, and what the part becomes.
type FileEdit = (&'static str, &'static str, &'static str, &'static str);

#[track_caller]
fn each_draws(wanted: &[&str], edits: &[FileEdit]) {
    each_draws_as("Work", wanted, edits);
}

#[track_caller]
fn each_draws_as(subject: &str, wanted: &[&str], edits: &[FileEdit]) {
    let repo = Repo::default();
    let mut wrong = Vec::new();
    for &(path, text, old, new) in edits {
        assert!(text.contains(old), "{text} has no {old}");
        repo.commit(&[(path, text)]);
        repo.commit_as(subject, &[(path, &text.replace(old, new))]);
        let findings = repo.audit(&["HEAD~1..HEAD", "--only", RULE]).findings();
        let reasons: Vec<_> = findings.iter().filter_map(|finding| finding["reason"].as_str()).collect();
        if reasons != wanted {
            wrong.push(format!("{path}: {old} to {new} drew {reasons:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_change_to_types_alone_needs_no_test() {
    each_draws(
        &[],
        &[
            ("a.py", FEE, "(cents):", "(cents: int) -> int:"),
            ("b.py", "class Cart:\n    size = 0\n", "size = 0", "name: str\n    size: int = 0"),
            ("c.py", "Cents = typing.Union[int, str]\n", "str", "float"),
            ("a.ts", "export interface Till { open(key: string): void }\n", "string", "string | Blob"),
            ("b.ts", "export const fee = (c: Cents) => (c as Big).value * 3\n", "as Big", "as unknown as Huge"),
            ("a.go", "package a\n\nfunc Fee(c int32) int32 { return c * 3 }\n", "int32", "int64"),
            ("a.rs", "pub fn fee(c: u32) -> u32 { c * 3 }\n", "u32", "u64"),
            ("A.java", "class A { int fee(int c) { return c * 3; } }\n", "int", "long"),
            ("A.kt", "fun fee(c: Int): Int = c * 3\n", "Int", "Long"),
            ("A.cs", "class A { int Fee(int c) { return c * 3; } }\n", "int", "long"),
            ("A.scala", "object A { def fee(c: Int): Int = c * 3 }\n", "Int", "Long"),
            ("A.swift", "func fee(c: Int) -> Int { return c * 3 }\n", "Int", "Int64"),
            ("a.dart", "int fee(int c) { return c * 3; }\n", "int", "num"),
            ("a.php", "<?php\nfunction fee($c) { return $c * 3; }\n", "($c) ", "(int $c): int "),
            ("a.c", "int fee(int c) { return c * 3; }\n", "int", "long"),
            ("a.cc", "int fee(int c) { return c * 3; }\n", "int fee", "constexpr int fee"),
        ],
    );
}

#[test]
fn upkeep_needs_no_test() {
    let guarded = "def fee(cents):\n    if cents < 0:\n        raise ValueError('Cents are negativ here')\n    return cents * 3\n";
    each_draws(
        &[],
        &[
            ("a.py", "__version__ = '1.0.0'\n", "1.0.0", "1.1.0rc1"),
            ("version.rb", "module Shop\n  MINOR = 1\nend\n", "1", "2"),
            ("a.h", "#define SHOP_VERSION 10200\n", "10200", "10201"),
            ("b.py", guarded, "negativ", "negative"),
            ("c.py", guarded, "    if cents < 0:\n        raise ValueError('Cents are negativ here')\n", ""),
            ("d.py", FEE, "cents", "amount"),
            ("e.py", FEE, "    return", "    logger.debug('fee of %s', cents)\n    return"),
            (
                "f.py",
                "def fee(cart):\n    return price(cart.size())\n",
                "return price(cart.size())",
                "count = cart.size()\n    return price(count)",
            ),
            ("a.rb", "def fees(carts)\n  carts.map(&fee).compact\nend\n", "map(&fee).compact", "filter_map(&fee)"),
            ("a.go", "package a\n\nfunc Pay() error { return fmt.Errorf(\"No cart\") }\n", "No", "no"),
            ("a.rs", "fn fee(c: u32) -> u32 { c * 3 }\n", "fn", "#[inline]\npub fn"),
            ("index.ts", "export * from './fee'\n", "\n", "\nexport { levy } from './levy'\n"),
            ("a.lua", "local a = 1\nlocal b = 2\n", "local a = 1\n", ""),
            ("b.h", "#define SHOP_MINOR 4\n#define SHOP_SONAME 1.4\n", "4", "5"),
            ("c.h", "#define RATE 3\n", "3\n", "3\n#ifndef NAME_MAX\n#define NAME_MAX 255\n#endif\n"),
            ("b.go", "package a\n\nfunc Pay() { tracef(\"cash in %s\", till); open() }\n", "cash", "card"),
            ("Version.java", "class Version { String id() { return \"4.13-SNAPSHOT\"; } }\n", "13", "14"),
            ("b.c", "int is_free(int c) { return c == 0; }\n", "== 0", "== 0u"),
            ("c.rs", "#[cfg(unix)]\nfn fee(c: u32) -> u32 { c * 3 }\n", "unix", "any(unix, target_os = \"wasi\")"),
            ("a.js", "var url = require('url')\n", "'url'", "'node:url'"),
            ("b.rb", "def pay(cart)\n  raise 'timed out'\nend\n", "'timed out'", "\"no answer for #{cart.id}\""),
            ("a.php", "<?php\nclass A { public $text = 'The cart is too full'; }\n", "too ", "' . 'much too "),
            ("b.rs", "fn fee(c: u32) -> u32 { c * 3 }\n", "{ c", "{ debug_assert!(c > 0); c"),
            (
                "g.py",
                "def fee(c):\n    return max(c * 0.03, 0.03)\n",
                "def fee(c):\n    return max(c * 0.03, 0.03)",
                "RATE = 0.03\n\n\ndef fee(c):\n    return max(c * RATE, RATE)",
            ),
        ],
    );
}

#[test]
fn what_only_looks_like_upkeep_needs_one() {
    let steps = "def pay(cart):\n    charge(cart)\n    ship(cart)\n\n\ndef unused(a):\n    return a - 1\n";
    each_draws(
        &["no-test"],
        &[
            ("a.py", "def is_old(version):\n    return version < 3\n", "3", "4"),
            ("b.py", "RATE = 0.03\n", "0.03", "0.04"),
            ("c.py", "def fee(c):\n    return floor(c)\n", "floor", "ceil"),
            ("d.py", "def is_free(c):\n    return not c\n", "not ", ""),
            ("e.py", "def rows(db):\n    return db.run('Select id from cart where open')\n", "open", "paid"),
            ("f.py", steps, "charge(cart)\n    ship(cart)", "ship(cart)\n    charge(cart)"),
            ("g.py", steps, "ship(cart)\n\n\ndef unused(a):\n    return a - 1\n", "ship(cart - 1)\n"),
            ("h.py", FEE, "def", "@cache\ndef"),
            ("i.py", "def fee(c: int = 1):\n    return c\n", "int = 1", "float = 2"),
            ("A.java", "class A { Object till() { return new Cash(); } }\n", "Cash", "Card"),
            ("A.kt", "fun isCash(t: Any) = t is Cash\n", "is Cash", "is Card"),
            (
                "j.py",
                "def fee(c):\n    return math.ceil(c)\n",
                "math.ceil(c)\n",
                "ceil(c)\n\n\ndef ceil(x):\n    return -(-x // 1)\n",
            ),
            ("a.rb", "def pay\n  charge\nend\n", "charge", "charge\n  ship"),
            ("a.lua", "local a = 1\n", "1", "2"),
        ],
    );
}

const PAY: &str = "def pay(cart, till):\n    total = till.add(cart.sum())\n    return till.take(total or cart.least)\n";
const SURE_SIGNS: &[FileEdit] = &[("a.py", FEE, "*", "+"), ("b.py", FEE, "3", "4")];
const LIKELY_SIGNS: &[FileEdit] = &[
    ("c.py", FEE, "    return", "    if cents < 0:\n        return 0\n    return"),
    ("d.py", PAY, "cart.sum()", "cart.sum() if cart else till.empty()"),
    ("f.py", PAY, "cart.sum()", "cart.sum() - cart.least"),
    ("a.lua", "local a = 1\n", "1", "2"),
];
const SLIGHT_SIGNS: &[FileEdit] = &[
    ("g.py", "RATE = 0.03\n", "0.03", "0.04"),
    ("h.py", PAY, "cart.sum()", "cart.sum(2)"),
    ("i.py", PAY, "till.take", "till.give"),
    ("l.py", PAY, "cart.sum()", "abs(cart.sum())"),
    ("m.py", PAY, "    return", "    till.open()\n    return"),
    ("n.py", PAY, "till.add(cart.sum())", "cart.total if cart.total else 0"),
];
const FAINT_SIGNS: &[FileEdit] =
    &[("j.py", PAY, " or cart.least", ""), ("k.py", PAY, "till.add(cart.sum())", "shop.till.add(cart.sum())")];

#[test]
fn a_faint_sign_counts_only_if_the_subject_says_nothing() {
    each_draws_as("fix(till): wrong total", &[], FAINT_SIGNS);
    each_draws_as("WIP", &["no-test"], FAINT_SIGNS);
}

#[test]
fn a_sure_sign_of_new_behaviour_counts_whatever_the_subject_says() {
    each_draws_as("Clean up the fees", &["no-test"], SURE_SIGNS);
}

#[test]
fn a_likely_sign_counts_unless_the_subject_speaks_of_upkeep() {
    each_draws_as("Style picker for the editor", &["no-test"], LIKELY_SIGNS);
    each_draws_as("perf(till): fewer copies", &[], LIKELY_SIGNS);
    each_draws_as("Fix compiler warnings", &[], LIKELY_SIGNS);
    each_draws_as("Fix the till for MinGW", &[], LIKELY_SIGNS);
    each_draws_as("Cache the total lazily", &[], LIKELY_SIGNS);
}

#[test]
fn a_slight_sign_counts_only_if_the_subject_speaks_of_behaviour_or_says_nothing() {
    each_draws_as("Use the new till", &[], SLIGHT_SIGNS);
    each_draws_as("WIP", &["no-test"], SLIGHT_SIGNS);
    each_draws_as("fix(till): wrong total", &["no-test"], SLIGHT_SIGNS);
    each_draws_as("Skip empty carts", &["no-test"], SLIGHT_SIGNS);
    each_draws_as("feat: faster totals", &[], SLIGHT_SIGNS);
}

#[test]
fn a_subject_speaks_only_for_the_files_of_its_commit() {
    let repo = Repo::default();
    repo.on_main(&[("pay.py", PAY), ("fee.py", FEE)]);
    repo.commit_as("Simplify paying", &[("pay.py", &PAY.replace("till.take", "till.give"))]);
    repo.commit_as("Oops", &[("pay.py", &PAY.replace("till.take", "till.hand"))]);
    repo.commit_as("Fix the guide", &[("README.md", "# Shop\n")]);
    repo.audit(&[]).expect(RULE, &[]);
    repo.commit_as("Fix paying", &[("pay.py", &PAY.replace("till.take", "till.pay"))]);
    repo.audit(&[]).expect(RULE, NO_TEST);
}

#[test]
fn a_helper_of_old_code_is_new_code_unless_the_subject_speaks_of_upkeep() {
    let with_helper = FEE.replace("* 3", "* 3 + levy(cents)") + LEVY;
    for (subject, wanted) in
        [("Fix the fee", NEW_CODE), ("fix(fee): slow performance", NEW_CODE), ("Speed up fees", &[])]
    {
        let repo = Repo::default();
        repo.on_main(&[("fee.py", FEE)]);
        repo.commit_as(subject, &[("fee.py", &with_helper)]);
        repo.audit(&[]).expect(RULE, wanted);
        repo.commit_as(subject, &[("fee.py", &format!("{FEE}{LEVY}"))]);
        repo.audit(&[]).expect(RULE, NEW_CODE);
    }
}

#[test]
fn so_is_a_function_that_takes_the_place_of_one_that_goes() {
    for (subject, wanted) in [("Add a levy", NEW_CODE), ("Require the new till", &[])] {
        let repo = Repo::default();
        repo.on_main(&[("fee.py", &format!("{FEE}\n\ndef on_close(till):\n    till.drawer.lock()\n"))]);
        repo.commit_as(subject, &[("fee.py", &format!("{FEE}{LEVY}"))]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn a_stub_is_no_new_code() {
    let repo = Repo::default();
    repo.commit(&[
        ("fee.py", "def levy(cents):\n    raise NotImplementedError\n"),
        ("Fee.kt", "fun toll(c: Int): Int = TODO()\n"),
    ]);
    assert_eq!(repo.audit(&[]).json()["counts"]["errors"], 0);
}

#[test]
fn a_helper_of_an_old_method_may_be_reached_through_a_computed_name() {
    let old = "class Printer:\n    def print_sum(self, node):\n        return node.left\n";
    let new =
        old.replace("node.left", "node.left + self.sign(node)") + "\n    def sign(self, n):\n        return '+'\n";
    let repo = shop();
    repo.on_main(&[("shop/printer.py", old)]);
    repo.commit(&[("shop/printer.py", &new), ("tests/test_fee.py", &format!("{FEE_TEST}{MORE_TESTS}"))]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn a_table_of_messages_and_a_property_for_an_old_field_are_no_new_code() {
    let arms = ["a", "b", "c", "d", "e"].map(|key| format!("    \"{key}\" => \"'{{Name}}' peab olema {key}.\",\n"));
    let table = format!(
        "class Et {{\n  const string Id = \"et\";\n  string Text(string key) => key switch {{\n{}  }};\n}}\n",
        arms.concat()
    );
    let field = "class Cart:\n    size = field('Size')\n";
    let property = "class Cart:\n    @property\n    def size(self):\n        return self.fields.get('Size')\n";
    let repo = Repo::default();
    repo.on_main(&[("cart.py", field)]);
    repo.commit_as("Estonian texts for the cart", &[("Et.cs", &table)]);
    repo.audit(&[]).expect(RULE, &[]);
    repo.commit(&[("cart.py", property)]);
    repo.audit(&[]).expect(RULE, NO_TEST);
}

#[test]
fn the_mark_of_a_generator_excuses_only_a_file_that_has_always_had_it() {
    let bundle = "var __defProp = Object.defineProperty;\nfunction levy(c) { return c / 5; }\n";
    let repo = Repo::default();
    repo.on_main(&[("fee.py", FEE)]);
    repo.commit(&[("static/shop.js", bundle)]);
    repo.audit(&[]).expect(RULE, &[]);
    repo.commit(&[("fee.py", &format!("# Generated by hand.\n{FEE}{LEVY}"))]);
    repo.audit(&[]).expect(RULE, NEW_CODE);
}

#[test]
fn a_function_that_a_string_of_a_new_test_names_is_reached() {
    let repo = shop();
    let test = "\n\ndef test_filter():\n    assert render('{{ 10 | levy }}') == '2'\n";
    repo.commit(&[("shop/fee.py", &format!("{FEE}{LEVY}")), ("tests/test_fee.py", &format!("{FEE_TEST}{test}"))]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn the_projects_own_tools_need_no_test() {
    let repo = Repo::default();
    repo.on_main(&[("shop/__init__.py", ""), ("shop/tools/__init__.py", "")]);
    for path in ["support/release.py", "release.py", "tools/gen_docs.py", "apps/test-app/main.py", "website/conf.py"] {
        repo.commit(&[(path, LEVY)]);
        repo.audit(&[]).expect(RULE, &[]);
    }
    repo.commit(&[("shop/tools/release.py", FEE)]);
    repo.audit(&[]).expect(RULE, NEW_CODE);
}

#[test]
fn nor_do_benchmark_projects_translations_or_bundles() {
    let in_csharp = "class A { int Levy(int c) { return c / 5; } }\n";
    let in_javascript = "export function levy(c) { return c / 5; }\n";
    let repo = Repo::default();
    repo.on_main(&[("src/Shop.Benchmarks/Shop.Benchmarks.csproj", "<Project/>"), ("src/sample/a.txt", "")]);
    for file in [
        ("src/Shop.Benchmarks/A.cs", in_csharp),
        ("src/locales/hi.js", in_javascript),
        ("priv/static/shop.cjs.js", in_javascript),
        ("include/shop/bundled/levy.h", "int levy(int c) { return c / 5; }\n"),
        ("perf-testing/levy.js", in_javascript),
        ("src/Shop/Polyfills/A.cs", in_csharp),
        ("hook/build.dart", "int levy(int c) { return c ~/ 5; }\n"),
    ] {
        repo.commit(&[file]);
        repo.audit(&[]).expect(RULE, &[]);
    }
    repo.commit(&[("src/sample/levy.py", FEE)]);
    repo.audit(&[]).expect(RULE, NEW_CODE);
}

#[test]
fn a_folder_whose_name_starts_with_test_holds_tests_unless_it_is_a_module() {
    let repo = Repo::default();
    repo.on_main(&[("src/test_runner/__init__.py", "")]);
    repo.commit(&[("src/test_runner/fee.py", FEE)]);
    repo.audit(&[]).expect(RULE, NEW_CODE);
    let repo = Repo::default();
    repo.commit(&[("src/test_levy_lib/main.c", "int levy(int c) { return c / 5; }\n")]);
    repo.commit(&[("src/Shop.Test/Rates.cs", "class Rates { int Levy(int c) { return c / 5; } }\n")]);
    repo.audit(&[]).expect(RULE, &[]);
}

fn shop() -> Repo {
    let repo = Repo::default();
    repo.on_main(&[("shop/fee.py", FEE), ("tests/test_fee.py", FEE_TEST)]);
    repo
}

#[test]
fn an_import_a_comment_or_a_namesake_reaches_nothing() {
    let repo = shop();
    repo.on_main(&[("shop/toll.py", "def levy(road):\n    return road.toll\n")]);
    for addition in [
        "from shop.fee import levy\n",
        "\n\ndef test_free():\n    # See levy(1).\n    assert fee(0) == 0\n",
        "from shop.toll import levy\n\n\ndef test_toll():\n    assert levy(ROAD) == 2\n",
    ] {
        let tests = format!("{FEE_TEST}{addition}");
        repo.commit(&[("shop/fee.py", &format!("{FEE}{LEVY}")), ("tests/test_fee.py", &tests)]);
        let found = repo.audit(&[]).expect(RULE, UNREACHED);
        assert_eq!(found[0]["message"], "the root package gains the function `levy`, and no test can reach it");
    }
}

/// A file is parsed in parts for a few names and whole for more, and either may come first on another thread.
#[test]
fn a_syntax_error_hides_no_other_item_however_many_are_asked_for() {
    let filler = "// Fees are in cents.\n".repeat(200);
    let broken = "#[cfg(test)]\nmod tests {\n    fn odd() { if match while { } }\n    const ODD: u8 = match }\n";
    let old = format!("{filler}{broken}\npub fn fee() -> u32 {{\n    3\n}}\n");
    let test = |name| format!("#[test]\nfn {name}() {{\n    assert_eq!(fee(), {});\n}}\n\n", str::len(name));
    for count in [1, 6] {
        let repo = Repo::default();
        repo.on_main(&[("src/lib.rs", &old), ("tests/fee.rs", &test("low"))]);
        let levy = |rate| format!("\npub fn levy_{rate}(cents: u32) -> u32 {{\n    cents * {rate} / 100\n}}\n");
        let new = old.clone() + &(1..=count).map(levy).collect::<String>();
        repo.commit(&[("src/lib.rs", &new), ("tests/fee.rs", &(test("low") + &test("high")))]);
        repo.audit(&[]).expect(RULE, UNREACHED);
    }
}

#[test]
fn a_helper_is_reached_if_its_caller_is() {
    let tests = format!("{FEE_TEST}{MORE_TESTS}");
    for (caller, wanted) in [("def fee", &[][..]), ("@app.route('/')\ndef page", &[]), ("def tip", UNREACHED)] {
        let repo = shop();
        let old = format!("{caller}(cents):\n    return cents * 3\n");
        repo.on_main(&[("shop/fee.py", &old)]);
        let new = old.replace("* 3", "* 3 + levy(cents)") + LEVY;
        repo.commit(&[("shop/fee.py", &new), ("tests/test_fee.py", &tests)]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn a_function_that_a_test_imports_under_another_name_is_reached() {
    let repo = shop();
    let test = "from shop.fee import levy as tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n";
    repo.commit(&[("shop/fee.py", &format!("{FEE}{LEVY}")), ("tests/test_tax.py", test)]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn the_tests_of_a_package_that_depends_on_this_one_count() {
    let test = "it('starts', () => { expect(start([1])).toBe(2) })\n";
    for (dependency, wanted) in [("@shop/fee", &[][..]), ("@shop/fee-ui", NO_TEST)] {
        let repo = Repo::default();
        repo.on_main(&[
            ("libs/a/package.json", r#"{ "name": "@shop/fee" }"#),
            ("libs/a/src/index.ts", "export const fee = (c) => c * 3\n"),
            ("app/package.json", &format!(r#"{{ "name": "app", "dependencies": {{ "{dependency}": "*" }} }}"#)),
        ]);
        repo.commit(&[("libs/a/src/index.ts", "export const fee = (c) => c * 4\n"), ("app/start.test.ts", test)]);
        repo.audit(&[]).expect(RULE, wanted);

        repo.commit(&[("libs/a/src/levy.ts", "export const levy = (c) => c / 5\n")]);
        repo.audit(&[]).expect(RULE, NEW_CODE);
    }
}

/// The fingerprints are those that the first release gave for these changes.
#[test]
fn a_waiver_of_the_first_release_covers_a_finding_whose_functions_differ() {
    let toll = "\n\ndef toll(cents):\n    return cents + 7\n";
    let with_comment = shop();
    with_comment.on_main(&[("tests/test_fee.py", &format!("# Not toll.\n{FEE_TEST}"))]);
    with_comment.commit(&[("shop/fee.py", &format!("{FEE}{LEVY}{toll}"))]);
    let with_script = shop();
    with_script.commit(&[("shop/fee.py", &format!("{FEE}{LEVY}")), ("support/release.py", toll)]);
    let in_ruby = Repo::default();
    in_ruby.commit(&[("lib/fee.rb", "def levy(cents)\n  cents / 5\nend\n")]);

    for (repo, fingerprint) in [(with_comment, "68f9189b"), (with_script, "8c6831d2"), (in_ruby, "85cbf06f")] {
        let found = repo.audit(&[]).expect(RULE, NEW_CODE);
        assert_ne!(found[0]["fingerprint"], fingerprint);
        repo.commit(&[(&format!(".tdd-audit/waivers/{fingerprint}.toml"), "reason = 'agreed'\n")]);
        repo.audit(&[]).expect(RULE, &[]);
    }
}

#[test]
fn a_function_that_only_a_symbol_a_property_or_a_library_calls_is_reached() {
    let ruby_test = "describe Cart do\n  it 'is new' do\n    Cart.new.must_be :fresh?\n  end\nend\n";
    let swift = "extension Cart {\n  var total: Int { levy(3) }\n  func levy(_ c: Int) -> Int { c / 5 }\n}\n";
    let swift_test = "class CartTests: XCTestCase {\n  func testTotal() { XCTAssertEqual(Cart().total, 0) }\n}\n";
    let python = "import textwrap\n\n\nclass Lines(textwrap.TextWrapper):\n    def _split(self, text):\n        return text.split('-')\n";
    let python_test = "from lines import Lines\n\n\ndef test_wraps():\n    assert Lines().wrap('a-b') == ['ab']\n";
    for files in [
        [("lib/cart.rb", "class Cart\n  def fresh?\n    age < 1\n  end\nend\n"), ("test/cart_spec.rb", ruby_test)],
        [("Sources/Cart.swift", swift), ("Tests/CartTests.swift", swift_test)],
        [("lines.py", python), ("test_lines.py", python_test)],
    ] {
        let repo = Repo::default();
        repo.commit(&files);
        repo.audit(&[]).expect(RULE, &[]);
    }
}

/// The findings on a new source file, beside a new test that calls nothing of it.
fn expect_beside_a_test(source: (&str, &str), findings: &[&str]) {
    let repo = Repo::default();
    repo.commit(&[source, ("tests/test_shop.py", "def test_shop():\n    assert shop() == 1\n")]);
    repo.audit(&[]).expect(RULE, findings);
}

#[test]
fn a_library_may_call_a_method_of_its_interface_that_has_no_mark() {
    for source in [
        ("Sources/Till.swift", "final class Till: ChannelHandler {\n  func closed() { drawer.lock(3) }\n}\n"),
        ("src/Till.cs", "class Till : IHostedService {\n  public void Halt() { drawer.Lock(3); }\n}\n"),
        ("src/Till.java", "class Till implements Listener {\n  public void closed() { drawer.lock(3); }\n}\n"),
        ("src/Till.scala", "class Till extends Listener {\n  def closed(): Unit = drawer.lock(3)\n}\n"),
        ("lib/till.dart", "class Till implements Listener {\n  void closed() { drawer.lock(3); }\n}\n"),
        ("till.go", "package shop\n\nfunc (t Till) RoundTrip(r *Request) error {\n\treturn t.send(r, 3)\n}\n"),
        ("src/till.cc", "bool operator==(const Till& a, const Till& b) { return a.id == b.id; }\n"),
    ] {
        expect_beside_a_test(source, &[]);
    }
}

#[test]
fn a_parent_that_only_marks_a_type_calls_none_of_its_methods() {
    for source in [
        ("Sources/Till.swift", "struct Till: Sendable, Equatable {\n  func closed() { drawer.lock(3) }\n}\n"),
        ("src/Till.java", "class Till implements Serializable {\n  public void closed() { drawer.lock(3); }\n}\n"),
        ("src/Till.cs", "class Till : IDisposable {\n  public void Halt() { drawer.Lock(3); }\n}\n"),
        ("src/Till.scala", "class Till extends AnyVal {\n  def closed(): Unit = drawer.lock(3)\n}\n"),
        ("src/Till.scala", "class Till(drawer: Drawer) {\n  def closed(): Unit = drawer.lock(3)\n}\n"),
        ("src/Till.cs", "class Till { public void Halt(Drawer drawer) { drawer.Lock(3); } }\n"),
    ] {
        expect_beside_a_test(source, UNREACHED);
    }
}

#[test]
fn among_many_packages_only_those_with_no_test_are_reported() {
    let repo = Repo::default();
    for n in 0..140 {
        repo.write(&format!("part{n}/package.json"), "{}\n");
        repo.write(&format!("part{n}/size.js"), format!("export function size{n}(c) {{ return c * {n}; }}\n"));
        if n % 2 == 1 {
            let test = format!("import {{ size{n} }} from './size';\nit('is', () => expect(size{n}(1)).toBe({n}));\n");
            repo.write(&format!("part{n}/size.test.js"), test);
        }
    }
    repo.commit(&[]);
    repo.audit(&[]).expect(RULE, &[NEW_CODE[0]; 70]);
}

#[test]
fn among_many_packages_an_edit_needs_a_test_of_its_own_package_or_of_one_that_depends_on_it() {
    let repo = Repo::default();
    let fee = "export const fee = (c) => c * 3\n";
    let manifests = [("used/package.json", r#"{ "name": "used" }"#), ("lone/package.json", r#"{ "name": "lone" }"#)];
    repo.on_main(&[manifests[0], manifests[1], ("used/fee.js", fee), ("lone/fee.js", fee)]);
    for n in 0..70 {
        repo.write(&format!("part{n}/package.json"), r#"{ "dependencies": { "used": "*" } }"#);
        repo.write(&format!("part{n}/size.test.js"), format!("it('is', () => expect(size(1)).toBe({n}));\n"));
    }
    repo.commit(&[("used/fee.js", &fee.replace('3', "4")), ("lone/fee.js", &fee.replace('3', "5"))]);
    let found = repo.audit(&[]).expect(RULE, NO_TEST);
    assert_eq!(found[0]["location"]["path"], "lone/fee.js");
}

#[test]
fn the_reason_that_a_value_is_expected_is_a_message() {
    each_draws(
        &[],
        &[("a.rs", "fn fee(c: Cart) -> u32 { c.fee().expect(\"no fee is set\") }\n", "is set", "is known")],
    );
}

#[test]
fn a_function_is_excused_by_itself_and_not_by_its_name() {
    let repo = Repo::default();
    repo.commit(&[("toll.py", "def levy(cents):\n    raise NotImplementedError\n"), ("fee.py", LEVY)]);
    let found = repo.audit(&[]).expect(RULE, NEW_CODE);
    assert_eq!(found[0]["location"]["path"], "fee.py");

    let texts = ["a", "b", "c", "d", "e"].map(|key| format!("    \"{key}\" => \"peab olema {key}\",\n")).concat();
    let table = format!(
        "class Et {{\n  const string Id = \"et\";\n  string Text(string key) => key switch {{\n{texts}  }};\n}}\n"
    );
    let chooser =
        "class Texts {\n  string Text(string id, string key) => id switch {\n    \"fi\" => Fi.Text(key),\n  };\n}\n";
    let repo = Repo::default();
    repo.on_main(&[("Texts.cs", chooser)]);
    repo.commit(&[("Et.cs", &table), ("Texts.cs", &chooser.replace("  };", "    \"et\" => Et.Text(key),\n  };"))]);
    repo.audit(&[]).expect(RULE, NO_TEST);
}

#[test]
fn neither_a_stub_below_it_nor_a_variable_of_its_name_excuses_a_function() {
    let repo = Repo::default();
    repo.commit(&[("Fee.kt", "fun levy(c: Int): Int = c / 5\nfun toll(c: Int): Int = TODO()\n")]);
    repo.audit(&[]).expect(RULE, NEW_CODE);

    let old = "def fee(cents):\n    levy = rate(cents)\n    return levy\n";
    let repo = Repo::default();
    repo.on_main(&[("fee.py", old)]);
    repo.commit(&[("fee.py", &old.replace("rate", "toll")), ("levy.py", LEVY)]);
    repo.audit(&[]).expect(RULE, NEW_CODE);
}

#[test]
fn a_bound_on_a_type_implements_no_trait() {
    let tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_empty() {\n        assert_eq!(super::Cart(0).0, 0);\n    }\n}\n";
    for heading in ["impl<T: Clone> Cart<T>", "impl<T> Cart<T> where T: Clone"] {
        let source =
            format!("pub struct Cart<T>(T);\n\n{heading} {{\n    pub fn levy(&self) -> u32 {{ 7 / 5 }}\n}}\n\n{tests}");
        let repo = Repo::default();
        repo.commit(&[("src/lib.rs", &source)]);
        repo.audit(&[]).expect(RULE, UNREACHED);
    }
}

#[test]
fn a_function_that_a_serialiser_a_macro_or_an_interface_calls_is_reached() {
    let header = "static int levy(int c) { return c / 5; }\n\n#define FEE(c) \\\n  (levy(c) + 1)\n";
    let c_test = "#include \"fee.h\"\nvoid test_fee(void) { TEST_ASSERT_EQUAL(2, FEE(5)); }\n";
    let java = "class Cart implements Serializable {\n  private Object writeReplace() { return new Form(7 / 5); }\n}\n";
    let java_test = "class CartTest {\n  @Test void saves() { assertEquals(1, save(new Cart())); }\n}\n";
    let kotlin = "class Cart : Item {\n  override fun id(): Int = 7 / 5\n}\n";
    let kotlin_test = "class CartTest {\n  @Test fun lists() { assertEquals(1, index(Cart())) }\n}\n";
    for files in [
        [("src/main/java/Cart.java", java), ("src/test/java/CartTest.java", java_test)],
        [("fee.h", header), ("test/test_fee.c", c_test)],
        [("src/main/kotlin/Cart.kt", kotlin), ("src/test/kotlin/CartTest.kt", kotlin_test)],
    ] {
        let repo = Repo::default();
        repo.commit(&files);
        repo.audit(&[]).expect(RULE, &[]);
    }
}

#[test]
fn upkeep_may_add_a_function_of_a_name_that_tests_call() {
    let old = "class Cart {\n  int fee(int c) { return c * 3; }\n}\n";
    let new = old.replace("}\n}", "}\n  long fee(long c) { return big(c) - 1; }\n}");
    let test = "class CartTest {\n  @Test void charges() { assertEquals(3, new Cart().fee(1)); }\n}\n";
    for (subject, wanted) in [("Add fees for large carts", NO_TEST), ("Fix a compiler warning", &[])] {
        let repo = Repo::default();
        repo.on_main(&[("Cart.java", old), ("test/CartTest.java", test)]);
        repo.commit_as(subject, &[("Cart.java", &new)]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn a_fix_that_is_listed_beside_upkeep_is_still_a_fix() {
    each_draws_as("Fix the total, and remove dead code", &["no-test"], SLIGHT_SIGNS);
    each_draws_as("Tidy the till; fix a typo", &[], SLIGHT_SIGNS);
}

#[test]
fn an_assertion_in_the_code_needs_no_test() {
    each_draws(
        &[],
        &[
            ("a.c", "int fee(int c) { return c * 3; }\n", "return", "assert(c > 0); return"),
            ("b.c", "int fee(int c) { return c * 3; }\n", "return", "SHOP_ASSERT(c > 0 && c < 9); return"),
            ("a.dart", "int fee(int c) { return c * 3; }\n", "return", "assert(c > 0); return"),
            ("A.java", "class A { int fee(int c) { return c * 3; } }\n", "return", "assert c > 0; return"),
            ("A.cs", "class A { int Fee(int c) { return c * 3; } }\n", "return", "Debug.Assert(c > 0); return"),
            ("A.swift", "func fee(c: Int) -> Int {\n  return c * 3\n}\n", "return", "assert(c > 0)\n  return"),
        ],
    );
}

#[test]
fn a_website_a_vendored_c_library_and_a_suite_with_its_own_build_file_hold_no_new_code() {
    let repo = Repo::default();
    let function = "int levy(int c) { return c / 5; }\n";
    repo.commit(&[
        ("site/package.json", "{}"),
        ("site/src/gauge.js", "export function gauge(n) {\n  return n / 5\n}\n"),
        ("deps/json/json.c", function),
        ("extern/yaml/yaml.cc", function),
    ]);
    repo.audit(&[]).expect(RULE, &[]);
    repo.commit(&[("unittests/CMakeLists.txt", ""), ("unittests/levy.cc", function), ("unittests.cc", function)]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn tests_under_a_short_name_a_fuzzer_and_a_bundled_library_hold_no_new_code() {
    let repo = Repo::default();
    let function = "int levy(int c) { return c / 5; }\n";
    for path in [
        "t/levy.c",
        "tst/levy.c",
        "regress/levy.c",
        "src/cart_fuzzer.c",
        "Sources/CShopBoringSSL/asn1/a.c",
        "ossfuzz/levy.c",
        "Shop.CompileTest/levy.c",
    ] {
        repo.commit(&[(path, function)]);
        repo.audit(&["HEAD~1..HEAD"]).expect(RULE, &[]);
    }
}

#[test]
fn a_line_that_is_printed_to_a_log_needs_no_test() {
    let source = "package a\n\nfunc Fee(c int) int {\n\tlog.Printf(\"fee %d\", c)\n\treturn c * 3\n}\n";
    each_draws(&[], &[("a.go", source, "%d\", c", "%d %d\", c, tries()")]);
}

#[test]
fn a_function_that_is_called_inside_a_string_or_has_a_quoted_name_is_reached() {
    let scala = "object Cart {\n  def show(c: Int): String = s\"fee ${levy(c)}\"\n  def levy(c: Int): Int = c / 5\n}\n";
    let scala_test =
        "class CartSpec extends FunSuite {\n  test(\"shows\") { assertEquals(Cart.show(5), \"fee 1\") }\n}\n";
    let kotlin = "fun show(c: Int): String = \"fee ${levy(c)}\"\nfun levy(c: Int): Int = c / 5\n";
    let kotlin_test = "class CartTest {\n  @Test fun shows() { assertEquals(\"fee 1\", show(5)) }\n}\n";
    let ruby = "def show(c)\n  \"fee #{levy(c)}\"\nend\n\ndef levy(c)\n  c / 5\nend\n";
    let ruby_test =
        "class CartTest < Minitest::Test\n  def test_shows\n    assert_equal 'fee 1', show(5)\n  end\nend\n";
    let python = "def show(c):\n    return f'fee {levy(c)}'\n\n\ndef levy(c):\n    return c // 5\n";
    let python_test = "from cart import show\n\n\ndef test_shows():\n    assert show(5) == 'fee 1'\n";
    let dart = "String label(int c) => 'fee ${levy(c)}';\nint levy(int c) => c ~/ 5;\n";
    let dart_test =
        "import '../lib/cart.dart';\nvoid main() {\n  test('shows', () { expect(label(5), 'fee 1'); });\n}\n";
    let script = "export class Cart {\n  get '~levy'() {\n    return 7 / 5\n  }\n}\n";
    let script_test =
        "import { Cart } from './cart'\ntest('levies', () => {\n  expect(new Cart()['~levy']).toBe(1)\n})\n";
    let mut wrong = Vec::new();
    for files in [
        [("src/main/scala/Cart.scala", scala), ("src/test/scala/CartSpec.scala", scala_test)],
        [("src/main/kotlin/Cart.kt", kotlin), ("src/test/kotlin/CartTest.kt", kotlin_test)],
        [("lib/cart.rb", ruby), ("test/cart_test.rb", ruby_test)],
        [("cart.py", python), ("test_cart.py", python_test)],
        [("lib/cart.dart", dart), ("test/cart_test.dart", dart_test)],
        [("cart.js", script), ("cart.test.js", script_test)],
    ] {
        let repo = Repo::default();
        repo.commit(&files);
        if !repo.audit(&["--only", RULE]).findings().is_empty() {
            wrong.push(files[0].0);
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn one_untested_edit_of_many_packages_is_one_finding() {
    let repo = Repo::default();
    let packages = ["cart", "till", "stock", "post"];
    for package in packages {
        repo.write(&format!("{package}/pyproject.toml"), "");
        repo.write(&format!("{package}/fee.py"), FEE);
    }
    repo.on_main(&[("README.md", "# Shop\n")]);
    for package in packages {
        repo.commit(&[(&format!("{package}/fee.py"), &FEE.replace('3', "4"))]);
    }
    let found = repo.audit(&[]).expect(RULE, NO_TEST);
    assert_eq!(found[0]["parts"].as_array().map(Vec::len), Some(4));
    assert_eq!(repo.audit(&["HEAD~3..HEAD"]).findings().len(), 3);
}

#[test]
fn a_function_that_is_called_by_the_end_of_its_name_is_reached() {
    let java = "class Cart {\n  int getLevy() { return 7 / 5; }\n}\n";
    let java_test = "class CartTest {\n  @Test void renders() { assertEquals(\"1\", render(new Cart())); }\n}\n";
    let ruby = "class Cart\n  check :size\n\n  def check_size\n    size < 9\n  end\nend\n";
    let ruby_test = "class CartTest < Minitest::Test\n  def test_valid\n    assert Cart.new.valid?\n  end\nend\n";
    for (files, caller) in [
        ([("src/main/java/Cart.java", java), ("src/test/java/CartTest.java", java_test)], "${levy}\n"),
        ([("lib/cart.rb", ruby), ("test/cart_test.rb", ruby_test)], ""),
    ] {
        let repo = Repo::default();
        repo.on_main(&[("src/main/resources/Cart.ftl", caller)]);
        repo.commit(&files);
        repo.audit(&[]).expect(RULE, &[]);
    }
}

#[test]
fn gradle_may_name_a_package_in_camel_case() {
    let source = "fun fee(c: Int): Int = c * 3\n";
    let test = "class AppTest {\n  @Test fun starts() { assertEquals(2, start(1)) }\n}\n";
    for (dependency, wanted) in [("shopFee", &[][..]), ("shopTill", NO_TEST)] {
        let repo = Repo::default();
        repo.on_main(&[
            ("libs/shop-fee/build.gradle.kts", ""),
            ("libs/shop-fee/src/main/kotlin/Fee.kt", source),
            ("app/build.gradle.kts", &format!("dependencies {{ api(projects.libs.{dependency}) }}\n")),
        ]);
        repo.commit(&[
            ("libs/shop-fee/src/main/kotlin/Fee.kt", &source.replace('3', "4")),
            ("app/src/test/kotlin/AppTest.kt", test),
        ]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn an_import_in_a_function_s_own_example_does_not_hide_the_function() {
    let script = "/**\n@example\nimport { levy } from './index.js'\n*/\nexport function levy(c) {\n  return c / 5\n}\n";
    let script_test = "import { levy } from './index.js'\ntest('levies', () => {\n  expect(levy(5)).toBe(1)\n})\n";
    let python = "def levy(c):\n    \"\"\"Use it so:\n\n    from shop import levy\n    \"\"\"\n    return c // 5\n";
    let python_test = "from shop import levy\n\n\ndef test_levies():\n    assert levy(5) == 1\n";
    let script_index = "export { levy } from './levies.js'\nconst shop = {}\nexport default shop\n";
    for files in [
        [("levies.js", script), ("index.js", script_index), ("index.test.js", script_test)],
        [("shop/levies.py", python), ("shop/__init__.py", "from .levies import levy\n"), ("test_shop.py", python_test)],
    ] {
        let repo = Repo::default();
        repo.commit(&files);
        repo.audit(&[]).expect(RULE, &[]);
    }
}

#[test]
fn a_type_test_holds_no_new_code() {
    let repo = Repo::default();
    repo.commit(&[("types/index.tst.ts", "function levy(c: number) {\n  return c / 5\n}\n")]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn a_second_test_module_holds_tests_but_a_folder_of_such_a_name_holds_code() {
    let function = "object Levy {\n  def levy(c: Int): Int = c / 5\n}\n";
    for (path, wanted) in [
        ("shop/testSlow/src/Levy.scala", &[][..]),
        ("shop/testSlow/src-3/Levy.scala", &[]),
        ("shop/testimonials/src/Levy.scala", NEW_CODE),
        ("src/testExplorer/Levy.scala", NEW_CODE),
    ] {
        let repo = Repo::default();
        repo.commit(&[(path, function)]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn a_method_with_a_computed_name_is_reached_through_its_class() {
    let class = |method: &str| format!("export class Till {{\n  open() {{\n    return 1\n  }}\n{method}}}\n");
    let test = |line: &str| format!("import {{ Till }} from './till'\ntest('opens', () => {{\n  {line}\n}})\n");
    for name in ["get ['~fee']", "*[Symbol.iterator]"] {
        let repo = Repo::default();
        repo.commit(&[("till.ts", &class("")), ("till.test.ts", &test(""))]);
        repo.commit(&[
            ("till.ts", &class(&format!("  {name}() {{\n    return levy(5) * 3\n  }}\n"))),
            ("till.test.ts", &test("expect(priced(new Till())).toBe(3)")),
        ]);
        repo.audit(&["HEAD~1..HEAD"]).expect(RULE, &[]);
    }
}

#[test]
fn a_function_that_gets_a_version_for_each_platform_is_not_new() {
    let repo = Repo::default();
    repo.commit(&[("common/src/Fee.kt", "fun fee(c: Int): Int {\n    return c + c + c\n}\n")]);
    repo.commit(&[
        ("common/src/Fee.kt", "expect fun fee(c: Int): Int\n\nfun plainFee(c: Int): Int {\n    return c + c + c\n}\n"),
        ("js/src/FeeJs.kt", "actual fun fee(c: Int): Int = plainFee(c)\n"),
        ("jvm/src/FeeJvm.kt", "actual fun fee(c: Int): Int = Math.multiplyExact(c, 3)\n"),
    ]);
    let findings = repo.audit(&["HEAD~1..HEAD", "--only", RULE]).findings();
    assert!(findings.iter().all(|finding| finding["reason"] != "new-code"), "{findings:?}");

    let function = |value: &str| format!("package shop\n\nfunc home() string {{\n\treturn os.Getenv({value})\n}}\n");
    repo.commit(&[("home.go", &function("\"HOME\""))]);
    repo.git(&["mv", "home.go", "home_unix.go"]);
    let unix = format!("//go:build unix\n\n{}", function("\"HOME\""));
    repo.commit(&[("home_unix.go", &unix), ("home_windows.go", &function("profile(drive, 2)"))]);
    let findings = repo.audit(&["HEAD~1..HEAD", "--only", RULE]).findings();
    assert!(findings.iter().all(|finding| finding["reason"] != "new-code"), "{findings:?}");
}

#[test]
fn a_function_that_only_gets_a_name_is_not_new() {
    let function = "(value: any): value is null => value == null";
    let repo = Repo::default();
    repo.commit(&[("isAbsent.ts", &format!("export default {function}\n"))]);
    repo.commit(&[("isAbsent.ts", &format!("const isAbsent = {function}\n\nexport default isAbsent\n"))]);
    let findings = repo.audit(&["HEAD~1..HEAD", "--only", RULE]).findings();
    assert!(findings.iter().all(|finding| finding["reason"] != "new-code"), "{findings:?}");
}

#[test]
fn a_test_may_come_later_than_a_file_of_moved_code() {
    let repo = Repo::default();
    repo.commit(&[("shop/till.py", &format!("{FEE}{LEVY}"))]);
    repo.commit(&[("shop/till.py", LEVY), ("shop/fee.py", FEE)]);
    repo.commit(&[("tests/test_fee.py", FEE_TEST)]);
    repo.audit(&["HEAD~2..HEAD"]).expect(RULE, &[]);
}

#[test]
fn vendored_code_proofs_benchmarks_and_examples_need_no_test() {
    let c = "int levy(int c) { return c / 5; }\n";
    let script = "function levy(c) {\n  return c / 5\n}\n";
    for (path, text, wanted) in [
        ("source/external/json.c", c, &[][..]),
        ("src/extern/json.cpp", c, &[]),
        ("src/external/bank.js", script, NEW_CODE),
        ("verification/cbmc/levy_harness.c", c, &[]),
        ("bench.js", script, &[]),
        ("bench-cmp.js", script, &[]),
        ("src/bench.js", script, NEW_CODE),
        ("example_web/lib/levy.js", script, &[]),
        ("bin/test-levies.py", LEVY, &[]),
    ] {
        let repo = Repo::default();
        repo.commit(&[(path, text)]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn an_edit_of_an_example_in_the_documentation_is_one_of_a_test() {
    let text = |call: &str, prose: &str, more: &str| {
        format!(
            "//! ```\n//! assert_eq!(shop::{call}(5), 1);\n//! ```\n//! {prose}\n\npub fn fee(c: u32) -> u32 {{ c - 4 }}\n{more}"
        )
    };
    let levy = "\npub fn levy(c: u32) -> u32 { c / 5 }\n";
    for (new, wanted) in [(text("levy", "Fees.", levy), &[][..]), (text("fee", "And `levy`.", levy), NEW_CODE)] {
        let repo = Repo::default();
        repo.commit(&[("src/lib.rs", &text("fee", "Fees.", ""))]);
        repo.commit(&[("src/lib.rs", &new)]);
        repo.audit(&["HEAD~1..HEAD"]).expect(RULE, wanted);
    }
}

#[test]
fn an_example_with_no_closing_fence_ends_with_its_comment() {
    let function = |name: &str, body: &str| {
        format!("/// ```\n/// assert_eq!(shop::{name}(5), 1);\npub fn {name}(c: u32) -> u32 {{ {body} }}\n\n")
    };
    let repo = Repo::default();
    repo.commit(&[("src/lib.rs", &function("fee", "c - 4"))]);
    repo.commit(&[("src/lib.rs", &(function("fee", "c - 4") + &function("levy", "c / 5")))]);
    repo.commit(&[("src/tax.rs", &function("tax", "c % 2"))]);
    repo.audit(&["HEAD~2..HEAD~1"]).expect(RULE, &[]);
    repo.audit(&["HEAD~1..HEAD"]).expect(RULE, &[]);
}
