//! Reading transcripts, finding a range's sessions, and recording them.

#[path = "../agents/mod.rs"]
pub mod agents;
#[path = "../support/mod.rs"]
pub mod support;

mod formats;

use serde_json::Value;
use support::Repo;

/// What `tdd-audit events` makes of a file or folder.
#[track_caller]
fn events(repo: &Repo, path: &str) -> Vec<Value> {
    let run = repo.tool(&["events", path, "--format", "json"]);
    run.succeeded().out.lines().map(|line| serde_json::from_str(line).expect("a JSON line")).collect()
}

/// Each event in a few words, such as `write shop/refund.py` or `test_run fail`.
#[track_caller]
fn story(repo: &Repo, path: &str) -> Vec<String> {
    let told = |event: &Value| {
        let facts = ["kind", "path", "outcome", "count", "target"].map(|key| &event[key]);
        let words = facts.into_iter().filter(|fact| !fact.is_null()).map(|fact| fact.to_string().replace('"', ""));
        words.chain((event["blocked"] == true).then(|| "blocked".into())).collect::<Vec<_>>().join(" ")
    };
    events(repo, path).iter().map(told).collect()
}
