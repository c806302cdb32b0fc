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
    let repo = Repo::default();
    let mut wrong = Vec::new();
    for &(path, text, old, new) in edits {
        assert!(text.contains(old), "{text} has no {old}");
        repo.commit(&[(path, text)]);
        repo.commit(&[(path, &text.replace(old, new))]);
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
        ("hook/build.dart", "int levy(int c) { return c ~/ 5; }\n"),
    ] {
        repo.commit(&[file]);
        repo.audit(&[]).expect(RULE, &[]);
    }
    repo.commit(&[("src/sample/levy.py", FEE)]);
    repo.audit(&[]).expect(RULE, NEW_CODE);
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
