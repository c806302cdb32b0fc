//! Our own format.

use serde_json::{Value, json};

use crate::agents::WORK;
use crate::support::Repo;
use crate::{events, expect, saved, story};

/// Records stay in repositories for good, so every release must read this file as it is. Never edit it.
const VERSION_1: &str = include_str!("record-v1.jsonl");

fn header() -> Value {
    json!({ "format": "tdd-audit-session", "version": 1, "session": "by-hand" })
}

#[test]
fn every_fact_of_a_version_1_record_is_still_read() {
    let repo = Repo::init(&[]);
    let read = events(&repo, &repo.write_home("record", VERSION_1));
    let stored: Vec<Value> = VERSION_1.lines().skip(1).map(|line| serde_json::from_str(line).expect("JSON")).collect();
    assert_eq!(read.len(), stored.len());
    for (read, stored) in read.iter().zip(&stored) {
        for (key, value) in stored.as_object().expect("an object").iter().filter(|(key, _)| *key != "context") {
            assert_eq!(&read[key], value, "{key} of {stored}");
        }
    }
}

#[test]
fn a_version_1_record_still_gives_its_findings() {
    let repo = Repo::default();
    repo.tick(600);
    repo.write(".tdd-audit/sessions/refunds.jsonl", VERSION_1);
    repo.commit(&WORK);
    let run = repo.audit(&[]);
    expect(&run, 1, true);
    run.expect("delegation-competency", &["delegation-competency error"]);
    assert_eq!(run.json()["audited"]["evidence_tasks"], 1);
}

#[test]
fn the_manuals_example_does_what_it_says() {
    let repo = Repo::default();
    let page = include_str!("../../docs/session-format.md");
    let example = page.split("```").nth(1).and_then(|block| block.strip_prefix("json")).expect("an example");
    let run = repo.audit(&["--transcripts", &repo.write_home("try.jsonl", example)]);
    expect(&run, 1, true);
    run.expect("delegation-brief", &["delegation-brief error too-short"]);
}

#[test]
fn words_are_reduced_to_facts_and_roles_are_worked_out() {
    let repo = Repo::init(&[]);
    let lines = [
        header(),
        json!({ "kind": "user_message", "text": "Make a plan", "agent": "Solomon" }),
        json!({ "kind": "delegation", "category": "writing", "prompt": "Update the manual" }),
        json!({ "kind": "write", "path": r".\tests\test_a.py" }),
    ];
    let file = saved(&repo, "log", &lines);
    assert_eq!(story(&repo, &file), ["user_message", "delegation document-writer", "write tests/test_a.py"]);
    let events = events(&repo, &file);
    assert_eq!((&events[0]["triggers"][0], &events[2]["role"]), (&json!("make a plan"), &json!("test")));
    assert_eq!(events[2]["agent"], "Solomon");
}

#[test]
fn the_schema_is_closed() {
    let repo = Repo::default();
    for (line, named) in [
        (json!({ "kind": "test_run", "outcome": "pass", "command": "pytest" }), "command"),
        (json!({ "kind": "commit", "message": "Work" }), "message"),
        (json!({ "kind": "todos", "count": 1, "items": [] }), "items"),
        (json!({ "kind": "write", "path": "a.py", "text": "x = 1" }), "write"),
        (json!({ "kind": "write", "path": "/home/dev/a.py" }), "path"),
        (json!({ "kind": "dance" }), "dance"),
        (json!({ "kind": "test_run" }), "outcome"),
        (header(), "kind"),
    ] {
        repo.audit(&["--transcripts", &saved(&repo, "log", &[header(), line])]).refused(&["line 2", named]);
    }
}
