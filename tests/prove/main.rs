//! `--prove`, on the real runners. `.ci/runners` installs those that the ignored tests need.

#[path = "../support/mod.rs"]
pub mod support;

mod cargo;
#[cfg(unix)]
mod changed_tests;
#[cfg(unix)]
mod command;
#[cfg(unix)]
mod conformance;
#[cfg(unix)]
mod export;
mod go;
#[cfg(unix)]
mod javascript;
#[cfg(unix)]
mod junit;
#[cfg(unix)]
mod old_tests;
mod parsers;
#[cfg(unix)]
mod pieces;
#[cfg(unix)]
mod platforms;
#[cfg(unix)]
mod processes;
#[cfg(unix)]
mod pytest;
#[cfg(unix)]
mod reports;
mod rule;
#[cfg(unix)]
mod shop;

use std::path::PathBuf;

use support::{Repo, Run};

/// Audits with `--prove` alone.
fn prove(repo: &Repo) -> Run {
    repo.audit(&PROVE)
}

const PROVE: [&str; 3] = ["--prove", "--only", "test-proves-nothing"];

/// The new tests are exactly `wanted`, each written `name verdict`.
#[track_caller]
fn expect_verdicts(repo: &Repo, wanted: &[&str]) -> Run {
    let run = prove(repo);
    let report = run.json();
    let text = |value: &serde_json::Value| value.as_str().expect("a string").to_owned();
    let proofs = report["proof"].as_array().expect("a proof").iter();
    let got: Vec<_> = proofs.map(|proof| text(&proof["test"]) + " " + &text(&proof["verdict"])).collect();
    assert_eq!(got, wanted, "{}", run.unaudited());
    run
}

/// Where `.ci/runners` has installed them.
#[cfg(unix)]
fn runners() -> PathBuf {
    std::env::var_os("TDD_AUDIT_TEST_RUNNERS").expect("run `source .ci/runners` first").into()
}

/// A Python fix with one new test, for a `prove.command` that need not run it.
#[cfg(unix)]
fn fixed_under(policy: &str) -> Repo {
    let repo = Repo::default();
    repo.on_main(&[(".tdd-audit.toml", &format!("[prove]\n{policy}\n")), ("fee.py", "def fee():\n    return 1\n")]);
    repo.commit(&[
        ("fee.py", "def fee():\n    return 2\n"),
        ("tests/test_fee.py", "from fee import fee\n\ndef test_doubles():\n    assert fee() == 2\n"),
    ]);
    repo
}
