//! Compares an output with its snapshot, once whatever varies between machines is taken out.

use crate::agents::claude_store;
use crate::fingerprints;
use crate::support::{Repo, Run};

/// A repository on the branch `feature`, whose commit ids are the same whichever hash git prefers.
pub fn new_repo() -> Repo {
    Repo::init(&["--object-format=sha1"]).started().with_env("TZ", "UTC")
}

/// Pins the terminal report and the fingerprints of one rule, as the scenario `RULE.CASE`.
///
/// `case` starts with the finding's reason, if the rule has reasons.
#[track_caller]
pub fn rule(rule: &str, case: &str, repo: &Repo, args: &[&str]) {
    let name = format!("{rule}.{case}");
    let args = [&["--only", rule], args].concat();
    let findings = repo.audit(&args).findings();
    assert!(!findings.is_empty(), "the scenario {name} draws no finding");
    fingerprints::check(&name, &findings);
    run(&name, repo, &repo.tool(&[&args[..], &["--verbose"]].concat()));
}

/// Pins what a command printed on both streams, and its exit status.
#[track_caller]
pub fn run(name: &str, repo: &Repo, run: &Run) {
    let mut all = format!("exit status: {}\n----- stdout -----\n{}", run.status, run.out);
    // Progress is shown only on a slow machine.
    let errors: String = run.err.split_inclusive('\n').filter(|line| !line.ends_with("…\n")).collect();
    if !errors.is_empty() {
        all += &format!("----- stderr -----\n{errors}");
    }
    text(name, repo, &all);
}

/// Pins a text as `expected/NAME.snap`.
#[track_caller]
pub fn text(name: &str, repo: &Repo, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("expected");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.add_filter(r#""semanticVersion": "[^"]+""#, r#""semanticVersion": "[VERSION]""#);
    // SARIF carries each rule's whole page, which has tests of its own.
    settings.add_filter(r##"(?m)"(markdown|text)": "(# [a-z-]+)\\n.*"(,?)$"##, r#""$1": "$2 [PAGE]"$3"#);
    let text = without_temporary_paths(repo, text);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

fn without_temporary_paths(repo: &Repo, text: &str) -> String {
    let work_tree = repo.path.to_str().expect("a plain path");
    let home = repo.home.to_str().expect("a plain path");
    text.replace(&claude_store(work_tree), &claude_store("/app")).replace(work_tree, "/app").replace(home, "/home")
}
