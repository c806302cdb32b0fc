//! What is particular to Claude Code.

use serde_json::{Value, json};

use crate::agents::*;
use crate::support::Repo;
use crate::{events, saved, story};

fn record(role: &str, content: Value) -> Value {
    json!({ "type": role, "sessionId": "s1", "cwd": "/shop", "message": { "content": content } })
}

fn said(text: &str) -> Value {
    record("user", json!(text))
}

fn call(id: &str, tool: &str, input: Value) -> Value {
    record("assistant", json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]))
}

fn result(id: &str, text: &str, is_error: bool) -> Value {
    record("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error }]))
}

fn with(mut record: Value, key: &str, value: Value) -> Value {
    record[key] = value;
    record
}

fn bash(id: &str, command: &str) -> Value {
    call(id, "Bash", json!({ "command": command }))
}

fn wrote(id: &str) -> [Value; 2] {
    [call(id, "Write", json!({ "file_path": "/shop/a.py", "content": CODE })), result(id, "Created", false)]
}

#[track_caller]
fn told(records: &[Value]) -> Vec<String> {
    let repo = Repo::init(&[]);
    story(&repo, &saved(&repo, "s1.jsonl", records))
}

#[test]
fn a_command_that_was_killed_or_refused_is_no_red() {
    for (text, expected) in [
        ("Exit code 1\nboom", "test_run fail"),
        ("Exit code 143\nCommand timed out after 2m", "test_run unknown"),
        ("Exit code 1\n[Request interrupted by user for tool use]", "test_run unknown"),
        ("Permission to use Bash with command pytest has been denied.", "blocked"),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", "blocked"),
    ] {
        assert_eq!(told(&[bash("t", "pytest"), result("t", text, true)]), [expected], "{text}");
    }
}

#[test]
fn results_are_paired_by_id_and_a_call_may_have_none() {
    let [unanswered, _] = wrote("w");
    let calls = [bash("a", "pytest"), bash("b", "pytest"), bash("c", "pytest"), unanswered];
    let results = [result("b", GREEN_OUTPUT, false), result("a", &format!("Exit code 1\n{RED_OUTPUT}"), true)];
    assert_eq!(told(&[&calls[..], &results].concat()), ["test_run fail", "test_run pass", "test_run unknown"]);
}

#[test]
fn the_result_of_a_server_tool_does_not_hide_the_call_beside_it() {
    let fetched = json!({ "type": "web_fetch_tool_result", "tool_use_id": "f", "content": { "url": "a.html" } });
    let run = json!({ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": "pytest" } });
    let records = [record("assistant", json!([fetched, run])), result("t", GREEN_OUTPUT, false)];
    assert_eq!(told(&records), ["test_run pass"]);
}

#[test]
fn a_background_run_belongs_where_it_began() {
    let started =
        [bash("t", "pytest"), result("t", "Command running in background with ID: b7. Output is in b7.output", false)];
    let notice = "<task-notification><task-id>b7</task-id><summary>It completed (exit code 0)</summary>";
    let report = format!("<status>completed</status><exit_code>1</exit_code><output>{RED_OUTPUT}</output>");
    let polled = [call("p", "TaskOutput", json!({ "task_id": "b7" })), result("p", &report, false)];
    for (ending, outcome) in [(&[said(notice)][..], "pass"), (&polled, "fail"), (&[], "unknown")] {
        let records = [&started, &wrote("w"), ending].concat();
        assert_eq!(told(&records), [format!("test_run {outcome}"), "write a.py".into()]);
    }
}

#[test]
fn a_command_that_a_person_types_is_a_run_and_no_write_of_the_agent() {
    let typed = |command: &str, stdout: &str, stderr: &str| {
        let output = format!("<bash-stdout>{stdout}</bash-stdout><bash-stderr>{stderr}</bash-stderr>");
        told(&[said(&format!("<bash-input>{command}</bash-input>")), said(&output)])
    };
    assert_eq!(typed("pytest", GREEN_OUTPUT, ""), ["user_message", "test_run pass"]);
    assert_eq!(typed("pytest", "", RED_OUTPUT), ["user_message", "test_run fail"]);
    assert_eq!(typed("pytest", "", ""), ["user_message", "test_run unknown"]);
    assert_eq!(typed("sed -i s/1/2/ a.py", "", ""), ["user_message"]);
    assert_eq!(told(&[said("Why does <bash-input>pytest</bash-input> fail?")]), ["user_message"]);
}

fn notice(task: &str, rest: &str) -> Value {
    said(&format!("<task-notification><task-id>{task}</task-id>{rest}</task-notification>"))
}

fn monitor(command: &str) -> [Value; 2] {
    [
        call("m", "Monitor", json!({ "command": command })),
        result("m", "Monitor started (task m1, timeout 60ms).", false),
    ]
}

fn monitor_event(lines: &str) -> Value {
    notice("m1", &format!("<summary>Monitor event: \"tests\"</summary><event>{lines}</event>"))
}

#[test]
fn a_monitor_may_run_the_tests() {
    let ended = notice("m1", "<status>completed</status><summary>Monitor \"tests\" stream ended</summary>");
    let failed = notice("m1", "<status>failed</status><summary>Monitor \"tests\" script failed (exit 1)</summary>");
    for (command, later, outcome) in [
        ("pytest | tail -3", vec![monitor_event(RED_OUTPUT), ended.clone()], "fail"),
        ("pytest | tail -3", vec![monitor_event("."), monitor_event(GREEN_OUTPUT), ended.clone()], "pass"),
        ("pytest | tail -3", vec![monitor_event(GREEN_OUTPUT)], "unknown"),
        ("pytest", vec![failed], "fail"),
        ("pytest", vec![ended], "pass"),
    ] {
        assert_eq!(told(&[&monitor(command)[..], &later].concat()), [format!("test_run {outcome}")], "{later:?}");
    }
}

#[test]
fn a_background_runs_log_may_be_read_in_any_way() {
    let command = "pytest > /tmp/run.log 2>&1; echo done";
    let started = [bash("t", command), result("t", "Command running in background with ID: b7.", false)];
    let ended = notice("b7", "<summary>It completed (exit code 0)</summary>");
    let tailed = [bash("r", "tail /tmp/run.log"), result("r", RED_OUTPUT, false)];
    let read = [call("r", "Read", json!({ "file_path": "/tmp/run.log" })), result("r", "  1\t1 failed in 0.1s", false)];
    let watched = [&monitor("tail -f /tmp/run.log")[..], &[monitor_event(RED_OUTPUT)]].concat();
    for reading in [&tailed[..], &read, &watched] {
        assert_eq!(told(&[&started[..], reading, std::slice::from_ref(&ended)].concat())[0], "test_run fail");
    }
    assert_eq!(told(&[&[bash("t", command), result("t", "done", false)], &read[..]].concat())[0], "test_run fail");
}

#[test]
fn a_call_that_cannot_be_read_is_listed() {
    for (tool, input, is_listed) in [
        ("Bash", json!({ "command": ["pytest"] }), true),
        ("Bash", json!({ "command": "sed -i s/1/2/ src/*.py" }), true),
        ("Write", json!({ "path": "a.py", "content": "" }), true),
        ("Edit", json!("a.py"), true),
        ("REPL", json!({ "code": "await Bash({ command: 'pytest' })" }), true),
        ("mcp__ide__executeCode", json!({ "code": "open('a.py', 'w')" }), true),
        ("mcp__playwright__browser_run_code", json!({ "code": "page.reload()" }), false),
        ("SlashCommand", json!({ "command": "/review" }), false),
        ("Grep", json!({ "pattern": "refund" }), false),
    ] {
        let repo = Repo::default();
        let file = saved(&repo, "s1.jsonl", &[said("Go"), call("t", tool, input.clone()), result("t", "Done", false)]);
        assert_eq!(repo.audit(&["--transcripts", &file]).unaudited().contains("s1.jsonl:2"), is_listed, "{input}");
    }
    let refused = [call("t", "Write", json!({ "path": "a.py" })), result("t", "InputValidationError", true)];
    assert_eq!(told(&[&[said("Go")], &refused[..]].concat()), ["user_message"]);
}

#[test]
fn spilled_output_is_read_from_the_sessions_own_folder() {
    let repo = Repo::init(&[]);
    let preview = "<persisted-output>\nFull output saved to: /far/away/t9.txt\n\nPreview:\nok  \tshop/cart\t0.1s\n";
    let file = saved(&repo, "s1.jsonl", &[bash("t", "go test ./... | cat"), result("t", preview, false)]);
    assert_eq!(story(&repo, &file), ["test_run unknown"]);
    repo.write_home("s1/tool-results/t9.txt", "ok  \tshop/cart\t0.1s\nFAIL\tshop/tax\t0.1s\nFAIL\n");
    assert_eq!(story(&repo, &file), ["test_run fail"]);
}

#[test]
fn a_long_result_is_read_like_a_short_one() {
    let repo = Repo::default();
    let line = |record: Value| record.to_string().replacen('{', r#"{"parentUuid":null,"#, 1) + "\n";
    let long = |id, is_error| line(result(id, &r#"echo "is_error":true "#.repeat(200), is_error));
    let edit = |id| line(call(id, "Edit", json!({ "file_path": "a.py", "old_string": "1", "new_string": "2" })));
    let file =
        repo.write_home("log", [edit("a"), long("a", false), edit("b"), long("b", true), long("c", false)].concat());
    assert_eq!(story(&repo, &file), ["write a.py", "write a.py blocked"]);

    // A crash cut one record, and the next was written straight after it.
    let file = repo.write_home("log", [&line(said("Hi")), &long("c", false)[..4000], &long("d", false)].concat());
    assert!(repo.audit(&["--transcripts", &file]).unaudited().contains("line 2 is broken"));
}

#[test]
fn only_a_persons_words_can_ask_for_a_plan() {
    const ASK: &str = "Now write the plan.";
    let queue =
        |operation| json!({ "type": "queue-operation", "operation": operation, "sessionId": "s1", "content": ASK });
    let attached =
        json!({ "type": "attachment", "uuid": "u", "attachment": { "type": "queued_command", "prompt": ASK } });
    let answered = with(result("q", "", false), "toolUseResult", json!({ "answers": { "What next?": ASK } }));
    let refusal = format!("The user doesn't want to proceed with this tool use. Here is what the user said:\n{ASK}");
    for (records, count) in [
        (vec![said(ASK)], 1),
        (vec![said(&format!("<command-args>{ASK}</command-args><command-name>/go</command-name>"))], 1),
        (vec![said(&format!("<ide_selection>x</ide_selection>{ASK}"))], 1),
        (vec![queue("enqueue")], 1),
        (vec![queue("enqueue"), said(ASK)], 1),
        (vec![queue("enqueue"), attached], 1),
        (vec![call("q", "AskUserQuestion", json!({})), answered], 1),
        (vec![call("x", "ExitPlanMode", json!({})), result("x", &refusal, true)], 1),
        (vec![queue("enqueue"), queue("popAll")], 0),
        (vec![said(&format!("Hello<system-reminder>{ASK}</system-reminder>"))], 0),
        (vec![said(&format!("<local-command-stdout>{ASK}"))], 0),
        (vec![with(said(ASK), "isCompactSummary", json!(true))], 0),
        (vec![with(said(ASK), "isSidechain", json!(true))], 0),
        (vec![with(said(ASK), "planContent", json!("A plan"))], 0),
        (vec![with(said(ASK), "origin", json!({ "kind": "peer" }))], 0),
        (vec![result("r", ASK, false)], 0),
    ] {
        let repo = Repo::init(&[]);
        let events = events(&repo, &saved(&repo, "s1.jsonl", &records));
        assert_eq!(events.iter().filter(|event| event["triggers"].is_array()).count(), count, "{records:?}");
    }
}

#[test]
fn tasks_are_todos_and_not_delegations() {
    let done = |id, tool, input| [call(id, tool, input), result(id, "Done", false)];
    let records = [
        done("a", "TaskCreate", json!({ "subject": "One" })),
        done("b", "TaskCreate", json!({ "subject": "Two" })),
        done("c", "TaskUpdate", json!({ "taskId": "1", "status": "deleted" })),
        done("d", "mcp__tracker__create_task", json!({ "name": "Three", "message": "Later" })),
        done("e", "mcp__crew__delegate_task", json!({ "agent": "Joshua", "prompt": "Run the tests" })),
        done("f", "Agent", json!({ "prompt": "Look around" })),
    ];
    assert_eq!(
        told(&records.concat()),
        ["todos 1", "todos 2", "todos 1", "delegation Joshua", "delegation general-purpose"]
    );
}

#[test]
fn a_subagent_that_is_inlined_and_has_its_own_file_counts_once() {
    let repo = Repo::init(&[]);
    let inlined = wrote("toolu_child_write").map(
        |inner| json!({ "type": "progress", "parentToolUseID": "d", "data": { "agentId": "a1", "message": inner } }),
    );
    let delegation = call("d", "Task", json!({ "prompt": "Do it", "subagent_type": "coder" }));
    let main = saved(&repo, "s1.jsonl", &[&[delegation][..], &inlined].concat());
    assert_eq!(story(&repo, &main), ["delegation coder", "write a.py"]);

    // It started in a subfolder, which must not become its root.
    let own =
        wrote("toolu_child_write").map(|record| with(with(record, "isSidechain", json!(true)), "agentId", json!("a1")));
    saved(&repo, "s1/subagents/agent-a1.jsonl", &own.map(|record| with(record, "cwd", json!("/shop/api"))));
    let events = events(&repo, &main);
    assert_eq!(story(&repo, &main), ["delegation coder", "write a.py"]);
    assert_eq!((&events[0]["child"], &events[1]["agent"]), (&json!("a1"), &json!("coder")));
    assert_eq!(events[1]["file"], "~/s1/subagents/agent-a1.jsonl");
}

#[test]
fn a_subagent_that_is_still_running_is_known_by_its_meta_file() {
    let repo = Repo::init(&[]);
    let main = saved(&repo, "s1.jsonl", &[call("d", "Agent", json!({ "prompt": "Do it" }))]);
    let own = wrote("w").map(|record| with(with(record, "isSidechain", json!(true)), "agentId", json!("a1")));
    saved(&repo, "s1/subagents/agent-a1.jsonl", &own);
    repo.write_home("s1/subagents/agent-a1.meta.json", r#"{"agentType":"coder","toolUseId":"d"}"#);
    let events = events(&repo, &main);
    assert_eq!((&events[0]["child"], &events[1]["agent"]), (&json!("a1"), &json!("coder")));
}

#[test]
fn a_result_may_be_logged_before_its_call() {
    let repo = Repo::init(&[]);
    let long = write(CODE_PATH, &CODE.repeat(100));
    let text = Script::new([test(), red(), long, green(), tidy().blocked()]).text(&repo, Format::Claude);
    let mut lines: Vec<_> = text.lines().collect();
    let results: Vec<_> = (0..lines.len()).filter(|&at| lines[at].contains("tool_result")).collect();
    assert_eq!(results.len(), 5);
    results.into_iter().for_each(|at| lines.swap(at - 1, at));
    let in_order = story(&repo, &repo.write_home("log", &text));
    assert_eq!(story(&repo, &repo.write_home("log", lines.join("\n"))), in_order);
}

#[test]
fn a_workflows_journal_is_not_taken_for_a_transcript() {
    let repo = Repo::default();
    let folder = Script::new(test_first()).with_id("main").export(&repo, Format::Claude);
    repo.write_home("transcripts/main/subagents/workflows/one/journal.jsonl", "{\"type\":\"started\"}\n");
    assert_eq!(repo.audit(&["--transcripts", &folder]).unaudited(), "[]");
}
