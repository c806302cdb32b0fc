//! What is particular to OpenCode.

use std::collections::BTreeMap;
use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::agents::*;
use crate::support::Repo;
use crate::{events, story};

fn contents(folder: &str) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(folder).expect("a folder").flatten();
    files.map(|file| (file.file_name().to_string_lossy().into(), fs::read(file.path()).expect("a file"))).collect()
}

#[test]
fn a_database_is_read_without_a_trace_whether_or_not_its_agent_has_it_open() {
    let repo = Repo::init(&[]);
    let folder = Script::new(test_first()).export(&repo, Format::OpenCodeDatabase);
    let read_untouched = |folder: &str| {
        let (before, count) = (contents(folder), story(&repo, folder).len());
        assert!(contents(folder) == before, "its files changed");
        count
    };
    assert_eq!(read_untouched(&folder), 5);

    let agent = Connection::open(format!("{folder}/opencode.db")).expect("the database");
    agent.execute("delete from part where data like '%pytest%'", []).expect("a change that only the log holds");
    assert_eq!(read_untouched(&folder), 3);

    // As a backup leaves it: with the log, and without its index.
    for name in ["opencode.db", "opencode.db-wal"] {
        repo.write_home(&format!("backup/{name}"), &contents(&folder)[name]);
    }
    assert_eq!(read_untouched(repo.home.join("backup").to_str().expect("a path")), 3);
}

#[test]
fn an_upgraded_database_is_read_from_its_new_tables() {
    let repo = Repo::init(&[]);
    let (_, stale) =
        Script::new([ask(), code()]).with_id("ses").files(&repo, Format::OpenCodeDatabase, ELSEWHERE).remove(0);
    let stale = repo.write_home("stale.db", stale);
    let folder = Script::new([ask(), test()]).with_id("ses").export(&repo, Format::OpenCodeDatabase2);
    let copies =
        ["session", "message", "part"].map(|table| format!("create table {table} as select * from old.{table};"));
    let database = Connection::open(format!("{folder}/opencode.db")).expect("the database");
    database.execute_batch(&format!("attach '{stale}' as old; {}", copies.concat())).expect("the old tables");
    drop(database);
    assert_eq!(story(&repo, &folder), ["user_message", "write tests/test_refund.py"]);
}

#[test]
fn an_event_of_an_export_has_the_line_of_its_part() {
    let repo = Repo::init(&[]);
    let text = Script::new(test_first()).text(&repo, Format::OpenCode);
    let run = &events(&repo, &repo.write_home("export", format!("Exporting session\n{text}")))[2];
    let line = run["line"].as_u64().expect("a line") as usize;
    assert!(text.lines().nth(line - 1).expect("its first field").contains(run["call"].as_str().expect("a call")));
}

#[test]
fn an_export_may_have_its_keys_in_either_order() {
    let repo = Repo::init(&[]);
    let export: Value = serde_json::from_str(&Script::new(test_first()).text(&repo, Format::OpenCode)).expect("JSON");
    let reordered = format!(r#"{{"messages": {}, "info": {}}}"#, export["messages"], export["info"]);
    assert_eq!(story(&repo, &repo.write_home("export", reordered)).len(), 5);
}

#[test]
fn a_changed_file_is_a_write_only_if_a_script_named_it() {
    let repo = Repo::init(&[]);
    let step = |command: &str| -> Value {
        let state = json!({ "status": "completed", "input": { "command": command }, "metadata": { "exit": 0 } });
        let changed = json!({ "type": "patch", "files": ["/shop/a.py", "/shop/b.py"] });
        json!({ "info": { "role": "assistant" }, "parts": [{ "type": "tool", "tool": "bash", "state": state }, changed] })
    };
    let messages = [step("ruff format a.py"), step("python3 tools/rename.py b.py")];
    let export = json!({ "info": { "id": "ses", "directory": "/shop" }, "messages": messages });
    assert_eq!(story(&repo, &repo.write_home("export", export.to_string())), ["write b.py"]);
}
