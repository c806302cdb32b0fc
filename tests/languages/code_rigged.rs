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
