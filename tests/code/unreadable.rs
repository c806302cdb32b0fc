//! Source files that are broken, foreign, huge or oddly saved.

use tdd_audit::languages::Language;
use tdd_audit::read::code::test_items;

use crate::shop::{ALL, JAVA, PYTHON, TYPESCRIPT, verdicts};

#[test]
fn a_file_that_does_not_parse_is_unaudited_and_its_tests_are_not_taken_for_removed() {
    for shop in ALL {
        let repo = shop.open();
        repo.commit(&[(shop.source, &shop.broken()), (shop.tests, &shop.edited("250, 1", "250, ((1"))]);
        let run = repo.audit(&[]);
        run.expect("test-weakened", &[]);
        assert!(run.unaudited().contains(shop.tests) && run.unaudited().contains("does not parse"), "{}", run.out);
    }
}

#[test]
fn valid_code_that_a_grammar_rejects_is_read_all_the_same() {
    let repo = TYPESCRIPT.open();
    let code = "export type * from './kinds'\ninterface Row {\n  done: number\n  in_stock: number\n}\n\
                const real = load<typeof import('./price')>()\nlet rows: import('./row').Row[]\nconst title = <h1>Q & A &#128465;</h1>\n";
    repo.commit(&[
        ("src/view.tsx", code),
        ("tests/a.rs", "fn a() { str![[\"a\"]]; }"),
        ("a.go", "package a\nvar p = new(5)"),
    ]);
    assert_eq!(repo.audit(&[]).unaudited(), "[]");
}

#[test]
fn tests_ported_to_another_language_are_unaudited_and_no_error() {
    let repo = JAVA.open();
    repo.remove(JAVA.tests);
    repo.commit(&[
        (JAVA.source, &JAVA.broken()),
        ("src/test/groovy/PriceTest.groovy", "class PriceTest { void single() {} }\n"),
    ]);
    let run = repo.audit(&[]);
    assert_eq!(verdicts(&run), ["warning removed"; 2]);
    assert!(run.unaudited().contains("PriceTest.groovy"), "{}", run.out);
}

#[test]
fn a_file_over_the_limit_is_unaudited() {
    let repo = PYTHON.open();
    repo.commit(&[(PYTHON.tests, &"#\n".repeat(5 << 20))]);
    assert!(repo.audit(&[]).succeeded().unaudited().contains("over 8 MiB"));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let deep = format!("{}total(250, 1){}", "wrap(".repeat(10_000), ")".repeat(10_000));
    TYPESCRIPT.each_edit_gives(&[], &[("total(250, 1)", &deep)]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let repo = PYTHON.open();
    let saved = |suite: &str| format!("\u{feff}{}", suite.replace("    ", "\t").replace('\n', "\r\n"));
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, &saved(PYTHON.suite))), [""; 0]);

    let skipped = saved(&PYTHON.edited("class", "@skip\nclass"));
    repo.write(PYTHON.tests, skipped.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    repo.commit(&[]);
    assert_eq!(verdicts(&repo.audit(&[])), ["error skipped"]);
}

#[test]
fn a_rust_files_test_items_come_with_their_attributes() {
    let text = "fn a() {}\n#[cfg(test)]\nuse b::c;\n#[cfg(not(test))]\nfn d() {}\nmod e {\n/// F.\n#[test]\nfn f() {}\n}\n#[cfg(test)]\nmod g;\n";
    let rust = Language::of("lib.rs").expect("a language");
    let items = test_items(text, rust).expect("it parses");
    let found: Vec<_> = items.iter().map(|item| (&text[item.bytes.clone()], item.scope.join("::"))).collect();
    let wanted = [("#[cfg(test)]\nuse b::c;", ""), ("/// F.\n#[test]\nfn f() {}", "e"), ("#[cfg(test)]\nmod g;", "")];
    assert_eq!(found, wanted.map(|(text, scope)| (text, scope.to_owned())));
    assert_eq!(test_items("fn (", rust), None);
}

#[test]
fn a_row_is_lost_by_its_own_test_when_an_earlier_test_does_not_parse() {
    let tests = "def test_odd():\n    assert total(1 $ 2)\n\n\n\
                 def test_rows():\n    for n in [3, 4]:\n        assert total(n)\n";
    let repo = PYTHON.open_with(tests);
    repo.commit(&[(PYTHON.tests, &tests.replace("[3, 4]", "[4]").replace("1 $", "5 $"))]);
    let found = repo.audit(&[]).expect("test-weakened", &["test-weakened warning case-removed"]);
    assert!(found[0]["message"].to_string().contains("test_rows"), "{}", found[0]);
}

#[test]
fn lines_may_end_with_a_carriage_return_alone() {
    let tests = "# Totals.\n\ndef test_total():\n    assert total(1, 3) == 3\n";
    let repo = PYTHON.open_with(tests);
    repo.commit(&[(PYTHON.tests, &tests.replace("def", "@pytest.mark.skip\ndef").replace('\n', "\r"))]);
    repo.audit(&[]).expect("test-weakened", &["test-weakened warning skipped"]);
}
