//! A small Python project, and changes to it, for the tests of experiments.

use itertools::Itertools;
use serde_json::Value;

use crate::support::{Repo, Run};

pub const FEE: &str = "shop/fee.py";
pub const TESTS: &str = "tests/test_fee.py";
pub const PROJECT: &str = "pyproject.toml";
pub const POLICY: &str = ".tdd-audit.toml";

const FEE_TEXT: &str = "\
def fee(cents):
    return cents // 10


def refund(cents):
    if cents < 0:
        raise ValueError(cents)
    return cents - fee(cents)
";
const TESTS_TEXT: &str = "\
import pytest

from shop import fee as shop


@pytest.mark.parametrize('cents, due', [(50, 5), (70, 7)])
def test_fee(cents, due):
    assert shop.fee(cents) == due


def test_refund():
    assert shop.refund(50) == 45


def test_negative():
    with pytest.raises(ValueError):
        shop.refund(-1)
";

/// A file, some of its text, and what replaces that. With `END` for the text, the file gains the last part.
pub type Edit<'a> = (&'a str, &'a str, &'a str);
pub const END: &str = "";

pub const CAP: Edit = (FEE, "cents // 10", "min(cents // 10, 40)");
pub const CAP_TEST: Edit = (TESTS, END, "\n\ndef test_cap():\n    assert shop.fee(800) == 40\n");
pub const TIP: Edit = (FEE, END, "\n\ndef tip(cents):\n    return cents // 4\n");

/// The project on `main`, with these edits made there.
pub fn shop_with(edits: &[Edit]) -> Repo {
    let repo = Repo::default();
    let project = "[tool.pytest.ini_options]\npythonpath = ['.']\n";
    repo.on_main(&[(PROJECT, project), ("shop/__init__.py", ""), (FEE, FEE_TEXT), (TESTS, TESTS_TEXT)]);
    if !edits.is_empty() {
        let files = edited(&repo, edits);
        repo.on_main(&files.iter().map(|(path, text)| (*path, text.as_str())).collect_vec());
    }
    repo
}

fn edited<'a>(repo: &Repo, edits: &[Edit<'a>]) -> Vec<(&'a str, String)> {
    let mut files = Vec::new();
    for (path, edits) in edits.iter().into_group_map_by(|(path, ..)| *path) {
        let mut text = std::fs::read_to_string(repo.path.join(path)).unwrap_or_default();
        for &(_, old, new) in edits {
            assert!(text.contains(old), "{path} has no {old:?}");
            text = if old == END { text + new } else { text.replacen(old, new, 1) };
        }
        files.push((path, text));
    }
    files
}

pub fn commit(repo: &Repo, subject: &str, edits: &[Edit]) {
    let files = edited(repo, edits);
    repo.commit_as(subject, &files.iter().map(|(path, text)| (*path, text.as_str())).collect_vec());
}

/// Commits the edits, and audits with `--prove`.
pub fn prove_edits(repo: &Repo, edits: &[Edit]) -> Run {
    commit(repo, "Change fees", edits);
    repo.audit(&["--prove"])
}

/// For each entry of a list in the report, some of its fields, joined by spaces.
pub fn rows(run: &Run, list: &str, fields: &[&str]) -> Vec<String> {
    let report = run.json();
    let row = |entry: &Value| {
        fields.iter().map(|field| entry.pointer(&format!("/{field}")).unwrap_or(&Value::Null)).join(" ")
    };
    report[list].as_array().expect("a list").iter().map(|entry| row(entry).replace('"', "")).collect()
}

pub fn verdicts(run: &Run) -> Vec<String> {
    rows(run, "proof", &["test", "verdict"])
}

pub fn pieces(run: &Run) -> Vec<String> {
    rows(run, "pieces", &["kind", "function", "verdict"])
}

pub fn findings(run: &Run) -> Vec<String> {
    rows(run, "findings", &["rule", "level", "reason"])
}
