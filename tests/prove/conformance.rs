//! One story, told with each runner. `fixtures/prove/README.md` describes it.

use std::collections::BTreeMap;
use std::{env, fs};

use serde::Deserialize;

use crate::support::Repo;
use crate::{expect_verdicts, runners};

#[derive(Deserialize)]
struct Story {
    verdicts: Vec<String>,
    project: BTreeMap<String, String>,
    new_tests: BTreeMap<String, String>,
}

fn pairs(files: &BTreeMap<String, String>) -> Vec<(&str, &str)> {
    files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect()
}

/// A repository whose commands find these folders of `.ci/runners` before any other.
pub fn with_programs(repo: &Repo, folders: &[&str]) -> Repo {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let folders = folders.iter().map(|folder| runners().join(folder)).chain(env::split_paths(&inherited));
    repo.with_env("PATH", &env::join_paths(folders).unwrap().to_string_lossy())
}

#[track_caller]
fn tell(name: &str, repo: &Repo) {
    let story: Story = toml::from_str(&fs::read_to_string(format!("fixtures/prove/{name}.toml")).unwrap()).unwrap();
    repo.on_main(&pairs(&story.project));
    let mut changed = story.new_tests;
    for (path, text) in story.project {
        changed.insert(path, text.replace("+ 0", "+ 9").replace("111", "222"));
    }
    repo.commit(&pairs(&changed));
    expect_verdicts(repo, &story.verdicts.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]).trim(), "");
}

fn newest_javascript() -> Repo {
    with_programs(&Repo::default(), &["newest-node/bin", "newest/node_modules/.bin"])
}

/// Java does not look at `HOME`.
fn java() -> Repo {
    let repo = Repo::default();
    let options = format!("-Duser.home={} -XX:TieredStopAtLevel=1", repo.home.display());
    with_programs(&repo.with_env("JAVA_TOOL_OPTIONS", &options), &["gradle/bin"])
}

#[test]
fn cargo() {
    tell("cargo", &Repo::default());
}

#[test]
#[ignore = "needs go"]
fn go() {
    tell("go", &Repo::default().with_env("GOCACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/go-build")));
}

#[test]
#[ignore = "needs pytest"]
fn pytest() {
    tell("pytest", &Repo::default());
}

#[test]
#[ignore = "needs pytest"]
fn a_command_that_writes_junit() {
    let repo = Repo::default();
    let policy = "[prove]\ncommand = \"pytest --junitxml=out/deep/all.xml\"\njunit = \"out/**/*.xml\"\n";
    repo.on_main(&[(".tdd-audit.toml", policy)]);
    tell("pytest", &repo);
}

#[test]
#[ignore = "needs node"]
fn node() {
    tell("node", &Repo::default());
}

#[test]
#[ignore = "needs the newest node"]
fn newest_node() {
    tell("node", &newest_javascript());
}

#[test]
#[ignore = "needs the newest vitest"]
fn newest_vitest() {
    tell("vitest", &newest_javascript());
}

#[test]
#[ignore = "needs the newest jest"]
fn newest_jest() {
    tell("jest", &newest_javascript());
}

#[test]
#[ignore = "needs mocha"]
fn mocha() {
    tell("mocha", &newest_javascript());
}

#[test]
#[ignore = "needs bun"]
fn bun() {
    tell("bun", &newest_javascript());
}

#[test]
#[ignore = "needs rspec"]
fn rspec() {
    tell("rspec", &Repo::default());
}

#[test]
#[ignore = "needs minitest"]
fn minitest() {
    tell("minitest", &Repo::default());
}

#[test]
#[ignore = "needs test-unit"]
fn test_unit() {
    tell("test-unit", &Repo::default());
}

#[test]
#[ignore = "needs phpunit"]
fn phpunit() {
    tell("phpunit", &Repo::default());
}

#[test]
#[ignore = "needs elixir"]
fn exunit() {
    tell("mix", &Repo::default().with_env("LANG", "C.UTF-8"));
}

#[test]
#[ignore = "needs cmake"]
fn ctest() {
    tell("ctest", &Repo::default());
}

#[test]
#[ignore = "needs maven"]
fn maven() {
    tell("maven", &java());
}

#[test]
#[ignore = "needs gradle"]
fn gradle() {
    tell("gradle", &java());
}
