//! What the docs show is what the product does.

use std::fs;
use std::path::Path;

use crate::support::Repo;

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).expect(path)
}

fn block<'a>(page: &'a str, language: &str) -> &'a str {
    page.split_once(&format!("```{language}\n")).and_then(|(_, rest)| rest.split_once("```")).expect(language).0
}

#[test]
fn the_readme_shows_the_report_of_its_example() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/example/audit.sh");
    let machine = Repo::init(&[]).with_env("TDD_AUDIT", "tdd-audit");
    let report = machine.run("sh", &[script]).succeeded().out.clone();
    let mut lines = report.lines();
    for shown in block(&read("README.md"), "text").lines().filter(|line| *line != "…") {
        assert!(lines.any(|line| line == shown), "no {shown:?} in:\n{report}");
    }
}

#[test]
fn the_sample_policy_loads() {
    let repo = Repo::default();
    repo.write(".tdd-audit.toml", block(&read("docs/policy.md"), "toml").replace("4be1c0a", &repo.id("HEAD")));
    repo.audit(&[]).succeeded();
}

#[test]
fn the_published_schema_is_current() {
    let schema = Repo::init(&[]).tool(&["schema"]).succeeded().out.clone();
    assert!(schema == read("docs/policy.schema.json"), "run: cargo run -- schema > docs/policy.schema.json");
}
