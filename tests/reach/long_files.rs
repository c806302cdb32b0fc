//! Of a long file, only the items that have a name are parsed. The answers are those for a short file.

use crate::support::Repo;

const RULE: &str = "change-untested";
const UNREACHED: &[&str] = &["change-untested warning unreached"];

/// Enough items that the rest of a file is a small part of it. Each has its number in place of `N`.
fn many(item: &str) -> String {
    (0..60).map(|number| item.replace('N', &number.to_string())).collect()
}

/// A repository whose branch adds to each file's text.
fn with_additions(files: &[(&str, String, &str)]) -> Repo {
    let repo = Repo::default();
    let before: Vec<_> = files.iter().map(|(path, text, _)| (*path, text.as_str())).collect();
    repo.on_main(&before);
    for (path, text, addition) in files {
        repo.write(path, format!("{text}{addition}"));
    }
    repo.commit(&[]);
    repo
}

#[test]
fn a_test_reaches_a_new_function_through_other_new_ones() {
    let source = many("def spare_N():\n    return N\n\n\n");
    let tests = "from shop import *\n\n\n".to_owned() + &many("def test_N():\n    assert spare_N() == N\n\n\n");
    let chain = (1..8).map(|step| format!("def step_{step}(net):\n    return step_{}(net) + 1\n\n\n", step - 1));
    let added = "def step_0(net):\n    return net // 5\n\n\n".to_owned() + &chain.collect::<String>();
    for (called, wanted) in [("step_7", &[][..]), ("step_6", UNREACHED)] {
        let test = format!("def test_steps():\n    assert {called}(10) == 9\n");
        let repo = with_additions(&[("shop.py", source.clone(), &added), ("tests/test_shop.py", tests.clone(), &test)]);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn a_test_may_import_a_new_function_under_another_name() {
    let source = many("def spare_N():\n    return N\n\n\n");
    let tests = "from shop import levy as tax\n\n\n".to_owned() + &many("def test_N():\n    assert N + 1\n\n\n");
    let repo = with_additions(&[
        ("shop.py", source, "def levy(net):\n    return net // 5\n"),
        ("tests/test_shop.py", tests, "def test_tax():\n    assert tax(10) == 2\n"),
    ]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn an_attribute_inside_a_module_makes_tests_of_its_functions() {
    let source = many("pub fn spare_N() -> u32 {\n    N\n}\n\n");
    for (attribute, wanted) in [("#![cfg(test)]", &[][..]), ("#![cfg(unix)]", UNREACHED)] {
        let added = format!(
            "pub fn levy(net: u32) -> u32 {{\n    net / 5\n}}\n\n#[test]\nfn first() {{\n    assert_eq!(spare_1(), 1);\n}}\n\n\
             mod checks {{\n    {attribute}\n\n    fn check() {{\n        assert_eq!(super::levy(10), 2);\n    }}\n}}\n"
        );
        with_additions(&[("src/lib.rs", source.clone(), &added)]).audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn a_method_on_a_prototype_belongs_to_a_type_far_above_it() {
    let repo = Repo::default();
    let spare = many("function spareN() {\n  return N;\n}\n\n");
    let cart = format!(
        "const {{ cents }} = require('./coins');\n\nfunction Cart() {{}}\n\n{spare}\
         Cart.prototype.total = function () {{\n  return cents(1);\n}};\n\nmodule.exports = {{ Cart }};\n"
    );
    repo.commit(&[
        ("cart.js", &cart),
        ("coins.js", "function cents(n) {\n  return n;\n}\n\nmodule.exports = { cents };\n"),
        ("test/sums.test.js", "const { Cart } = require('../cart');\n\ntest('adds', () => new Cart().total());\n"),
    ]);
    assert!(crate::open(&repo).0.file_reaches("test/sums.test.js", "coins.js"));
}
