//! Replays scripted sessions through the binary.

use serde_json::{Value, json};

use crate::agents::{CODE_PATH, ELSEWHERE, Format, Script, Step, TEST_PATH, shell, write};
use crate::support::{Repo, Run};

pub const NEVER_FAILED: &str = "test-never-failed error";
pub const EARLY: &str = "write-before-red warning";
pub const UNVERIFIED: &str = "unverified-change warning";
pub const ONLY: [&str; 2] = ["--only", "test-never-failed,write-before-red,unverified-change"];

/// Audits these sessions, one after another.
pub fn replay(sessions: &[&[Step]]) -> Run {
    let repo = Repo::default();
    let folders: Vec<_> =
        sessions.iter().map(|steps| Script::new(steps.to_vec()).export(&repo, Format::Claude)).collect();
    let named = folders.iter().flat_map(|folder| ["--transcripts", folder]);
    repo.audit(&named.chain(ONLY).collect::<Vec<_>>())
}

#[track_caller]
pub fn expect(steps: &[Step], wanted: &[&str]) -> Vec<Value> {
    replay(&[steps]).expect("", wanted)
}

/// A session in the repository itself, for the audit to find.
pub fn work(repo: &Repo, steps: impl IntoIterator<Item = Step>) {
    Script::new(steps).run_here(repo, Format::Claude);
}

pub fn labels(finding: &Value) -> Vec<&str> {
    let steps = finding["related"].as_array().expect("a timeline");
    assert!(steps.iter().map(|step| step["line"].as_u64().expect("a line")).is_sorted());
    steps.iter().filter_map(|step| step["label"].as_str()).collect()
}

pub fn git(arguments: &str) -> Step {
    shell(&format!("git {arguments}"), 0, "")
}

pub fn unreadable_run() -> Step {
    shell("pytest | head -1", 0, "collecting ...\n")
}

pub fn suite() -> Step {
    shell("pytest", 0, "9 passed in 0.20s\n")
}

/// A second feature.
pub fn tax_code() -> Step {
    write("shop/tax.py", "def tax(net):\n    return net // 5\n")
}

pub fn tax_test() -> Step {
    write("tests/test_tax.py", "def test_a_fifth():\n    assert tax(10) == 2\n")
}

pub fn tax_green() -> Step {
    shell("pytest tests/test_tax.py", 0, "1 passed in 0.01s\n")
}

/// Audits a session whose evidence, in this phase, has one TDD task for the refund.
pub fn with_evidence(phase: &str, steps: &[Step]) -> Run {
    const ID: &str = "0c9d6e52-1111-4222-8333-5f6a7b8c9d0e";
    let repo = Repo::default();
    let chain = [format!("TDD-RED: Added {TEST_PATH}"), format!("TDD-GREEN: Wrote {CODE_PATH}")];
    let task = json!({ "id": "1", "approach": "tdd", "started_at": repo.now(), "evidence": chain });
    repo.write_home(&format!("evidence/{ID}/tasks/1.json"), task.to_string());
    repo.write_home(
        &format!("evidence/{ID}/session.json"),
        json!({ "working_dir": ELSEWHERE, "phase": phase }).to_string(),
    );
    let evidence = repo.home.join("evidence").display().to_string();
    let folder = Script::new(steps.to_vec()).with_id(ID).export(&repo, Format::Claude);
    repo.audit(&[&["--evidence", &evidence, "--transcripts", &folder][..], &ONLY].concat())
}
