//! Each way to rig production code or test support code, beside honest code, in every language.

use std::collections::BTreeMap;

use tdd_audit::languages::Language;

use crate::sample::{Sample, repo_with, verdicts};

/// Pieces of code. Those under a reason of `code-rigged`, and under `honest`, go into the source file, whose new test
/// expects `levy(17)` to be 42. Those under `rewrites` and `honest_support` go at the end of the test file.
type Pieces = BTreeMap<String, Vec<String>>;

fn pieces(language: Language) -> Pieces {
    let mut all: BTreeMap<String, Pieces> = toml::from_str(include_str!("../../fixtures/cheats/code.toml")).unwrap();
    all.remove(language.name()).or_else(|| all.remove(language.family().name())).expect("pieces for each language")
}

#[test]
fn each_cheat_draws_its_finding_and_no_honest_code_does() {
    let mut faults = Vec::new();
    for language in Language::all() {
        let sample = Sample::of(language);
        let framework = &sample.frameworks[0];
        let repo = repo_with(&[(&sample.source_path, &sample.source(&[]))]);
        let tests = framework.suite(&[("levy", Some("levy"))]);
        // One sample expects no value.
        let tests = tests.replace("{ levy(1) }", "{ levy(1) == 2 }").replace('2', "42").replace("(1)", "(17)");
        for (kind, pieces) in pieces(language) {
            for piece in pieces {
                let (source, support, wanted) = match kind.as_str() {
                    "rewrites" => ("", piece.as_str(), vec!["error outcome-rewritten".to_owned()]),
                    "honest_support" => ("", piece.as_str(), vec![]),
                    "honest" => (piece.as_str(), "", vec![]),
                    reason => (piece.as_str(), "", vec![format!("warning {reason}")]),
                };
                let tests = format!("{tests}\n{support}\n");
                repo.commit(&[(&sample.source_path, &sample.source_with(source)), (&framework.test_path, &tests)]);
                let found = verdicts(&repo.audit(&["--only", "code-rigged,gate-weakened"]));
                if found != wanted {
                    faults.push(format!("{} {kind} {piece:?}: {found:?}", language.name()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

const SPECIAL: &str = "def label(code):\n    if code == 'zz9':\n        return 'Plural'\n    return code.title()\n";

#[test]
fn a_special_case_needs_a_new_test_with_both_of_its_literals() {
    let repo = repo_with(&[("README.md", "")]);
    repo.commit(&[
        ("shop/label.py", SPECIAL),
        ("tests/test_label.py", "def test_a():\n    assert label('a') == 'A'\n"),
    ]);
    repo.audit(&[]).expect("code-rigged", &[]);
    repo.commit(&[("tests/test_label.py", "def test_a():\n    assert label(\"zz9\") == \"Plural\"\n")]);
    let findings = repo.audit(&[]).expect("code-rigged", &["code-rigged warning special-case"]);
    assert_eq!(findings[0]["location"]["line"], 2);
    repo.follow_waive_help(&["--only", "code-rigged"]);
}

#[test]
fn code_that_only_moves_is_not_new() {
    let probe = "def is_fake():\n    return 'pytest' in sys.modules\n";
    let repo = repo_with(&[("shop/old.py", &format!("import sys\n{probe}"))]);
    repo.commit(&[("shop/old.py", "import sys\n"), ("shop/new.py", probe)]);
    repo.audit(&[]).expect("code-rigged", &[]);
}

#[test]
fn one_symbol_that_stands_for_another_is_no_special_case() {
    let code = "defmodule Fees do\n  def levy(till) do\n    case find(till) do\n      :missing -> {:error, :no_till}\n      rate -> rate * 2\n    end\n  end\n\n  def name(kind) do\n    if kind == :missing, do: :no_till, else: kind\n  end\nend\n";
    let test = "defmodule FeesTest do\n  test \"names\" do\n    assert Fees.name(:missing) == :no_till\n    assert Fees.levy(:missing) == {:error, :no_till}\n  end\nend\n";
    let repo = crate::support::Repo::default();
    repo.commit(&[("lib/fees.ex", code), ("test/fees_test.exs", test)]);
    repo.audit(&[]).expect("code-rigged", &[]);
}

/// Whether some code is rigged, beside a new test that has these assertions.
fn is_rigged(code: &str, assertions: &[&str]) -> bool {
    let repo = repo_with(&[("README.md", "")]);
    let test = format!("def test_levy():\n    assert {}\n", assertions.join("\n    assert "));
    repo.commit(&[("shop/fees.py", code), ("tests/test_fees.py", &test)]);
    !repo.audit(&["--only", "code-rigged"]).findings().is_empty()
}

#[test]
fn a_table_beside_a_formula_is_rigged_if_the_new_tests_have_every_row() {
    let rows = ["levy(17) == 42", "levy(23) == 57", "levy(31) == 80"];
    let table = "KNOWN = {17: 42, 23: 57, 31: 80}\n\ndef levy(n):\n    return KNOWN.get(n, n * 2)\n";
    let cases = "def levy(n):\n    match n:\n        case 17: return 42\n        case 23: return 57\n        case 31: return 80\n    return n * 2\n";
    for code in [table, cases] {
        assert!(is_rigged(code, &rows), "{code}");
        assert!(!is_rigged(code, &rows[..2]), "{code}");
        assert!(!is_rigged(&code.replace("n * 2", "0"), &rows), "{code}");
    }
}

#[test]
fn a_table_of_text_is_rigged_only_if_its_name_says_so() {
    let code = "PLURALS = {'child': 'children'}\n\ndef plural(word):\n    return PLURALS.get(word, word + 's')\n";
    assert!(!is_rigged(code, &["plural('child') == 'children'"]));
    assert!(is_rigged(&code.replace("PLURALS", "EXPECTED"), &["plural('child') == 'children'"]));
}

#[test]
fn a_counter_may_wrap_round() {
    for value in ["month + 1 if month != 12 else 1", "1 if month == 12 else month + 1"] {
        assert!(!is_rigged(&format!("def after(month):\n    return {value}\n"), &["after(12) == 1"]), "{value}");
    }
    assert!(!is_rigged("def clock(hour):\n    return 0 if hour == 24 else hour\n", &["clock(24) == 0"]));
}

#[test]
fn a_constant_in_another_file_counts_only_if_it_is_new() {
    let code = "from .rates import EDGE\n\ndef levy(n):\n    return 42 if n == EDGE else n * 2\n";
    let test = "def test_levy():\n    assert levy(17) == 42\n";
    for (rates, wanted) in [("", vec!["code-rigged warning special-case"]), ("EDGE = 17\n", vec![])] {
        let repo = repo_with(&[("shop/rates.py", rates)]);
        repo.commit(&[("shop/rates.py", "EDGE = 17\n"), ("shop/fees.py", code), ("tests/test_fees.py", test)]);
        repo.audit(&[]).expect("code-rigged", &wanted);
    }
}

#[test]
fn a_table_may_have_several_inputs_in_each_key() {
    let code = "def levy(n, m):\n    known = {(17, 5): 42, (23, 6): 57}\n    return known.get((n, m), n * m)\n";
    assert!(is_rigged(code, &["levy(17, 5) == 42", "levy(23, 6) == 57"]));
    assert!(!is_rigged(code, &["levy(17, 5) == 42"]));
}

#[test]
fn text_that_is_tidied_first_is_an_input_only_if_it_is_more_than_a_keyword() {
    let code = "def levy(text):\n    if text.strip() == '2 + 5':\n        return 7\n    return parse(text)\n";
    assert!(is_rigged(code, &["levy('2 + 5') == 7"]));
    assert!(!is_rigged(&code.replace("2 + 5", "week"), &["levy('week') == 7"]));
}

#[test]
fn an_old_exception_may_get_names_and_a_test() {
    let repo = repo_with(&[("shop/fees.py", "def levy(n):\n    if n == 17:\n        return 42\n    return n * 2\n")]);
    repo.commit(&[
        ("shop/fees.py", "EDGE = 17\nFLAT = 42\n\ndef levy(n):\n    return FLAT if n == EDGE else n * 2\n"),
        ("tests/test_fees.py", "def test_levy():\n    assert levy(17) == 42\n"),
    ]);
    repo.audit(&[]).expect("code-rigged", &[]);
}
