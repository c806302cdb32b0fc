//! One story, told with each runner. `fixtures/prove/README.md` describes it.

use std::collections::BTreeMap;
use std::{env, fs};

use serde::Deserialize;

use crate::runners;
use crate::shop::verdicts;
use crate::support::Repo;

/// A slow machine must not use up the budget.
const POLICY: &str = "[prove]\nbudget = 3000\n";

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
    tell_under(POLICY, name, repo);
}

#[track_caller]
fn tell_under(policy: &str, name: &str, repo: &Repo) {
    repo.on_main(&[(".tdd-audit.toml", policy)]);
    let story: Story = toml::from_str(&fs::read_to_string(format!("fixtures/prove/{name}.toml")).unwrap()).unwrap();
    repo.on_main(&pairs(&story.project));
    let mut changed = story.new_tests;
    for (path, text) in story.project {
        changed.insert(path, text.replace("+ 0", "+ 9").replace("111", "222"));
    }
    repo.commit(&pairs(&changed));
    let run = repo.audit(&["--prove", "--only", "test-proves-nothing", "--only", "code-unneeded"]);
    assert_eq!(verdicts(&run), story.verdicts, "{}", run.unaudited());
    let report = run.json();
    let pieces: Vec<_> = report["pieces"].as_array().unwrap().iter().map(|piece| &piece["verdict"]).collect();
    assert_eq!(pieces, ["needed", "needed", "needed", "unneeded"], "{}", report["pieces"]);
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
    let options = "command = \"pytest --junitxml=out/deep/all.xml\"\njunit = \"out/**/*.xml\"\n";
    tell_under(&[POLICY, options].concat(), "pytest", &Repo::default());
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
