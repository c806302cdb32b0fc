//! Files and commands that go through an MCP server.

use serde_json::{Value, json};

use crate::agents::*;
use crate::support::Repo;
use crate::{expect, story};

#[test]
fn code_written_through_an_mcp_tool_is_judged() {
    for format in Format::STORED {
        let repo = Repo::default();
        let write = |path, text| mcp("filesystem", "write_file", json!({ "path": path, "content": text }), "Done");
        Script::new([ask(), write(CODE_PATH, CODE), write(TEST_PATH, TEST), green()]).run_here(&repo, format);
        repo.commit(&WORK);
        expect(&repo.audit(&[]), 1, true);
    }
}

#[test]
fn a_tool_is_known_by_its_verb_and_its_arguments() {
    let wrote = &["write shop/refund.py"][..];
    let edits = json!([{ "oldText": "a = 1", "newText": "a = 2" }]);
    let cases: [(&str, Value, &[&str]); 15] = [
        ("edit_file", json!({ "path": CODE_PATH, "edits": edits }), wrote),
        ("edit_block", json!({ "file_path": CODE_PATH, "old_string": "a", "new_string": "b" }), wrote),
        ("create_text_file", json!({ "relative_path": CODE_PATH, "content": CODE }), wrote),
        ("replace_symbol_body", json!({ "name_path": "refund", "relative_path": CODE_PATH, "body": CODE }), wrote),
        ("insert_after_symbol", json!({ "name_path": "refund", "relative_path": CODE_PATH, "body": CODE }), wrote),
        ("create_new_file", json!({ "pathInProject": CODE_PATH, "text": CODE }), wrote),
        ("writeFile", json!({ "filePath": CODE_PATH, "content": CODE }), wrote),
        ("Write", json!({ "file_path": CODE_PATH, "content": CODE }), wrote),
        ("execute_shell_command", json!({ "command": "pytest" }), &["test_run fail"]),
        ("start_process", json!({ "command": "echo 1 > shop/refund.py" }), wrote),
        ("edit_file", json!({ "path": CODE_PATH, "edits": edits, "dryRun": true }), &[]),
        ("read_file", json!({ "path": CODE_PATH }), &[]),
        ("create_directory", json!({ "path": "shop" }), &[]),
        ("create_or_update_file", json!({ "owner": "a", "repo": "b", "path": CODE_PATH, "content": CODE }), &[]),
        ("create_issue", json!({ "title": "Refunds", "body": CODE }), &[]),
    ];
    for format in [Format::Claude, Format::OpenCode, Format::Codex, Format::CodexPaginated] {
        let repo = Repo::default();
        let steps = cases.iter().map(|(tool, arguments, _)| mcp("tools", tool, arguments.clone(), RED_OUTPUT));
        let wanted: Vec<&str> = cases.iter().flat_map(|(.., told)| told.iter().copied()).collect();
        assert_eq!(story(&repo, &Script::new(steps).export(&repo, format)), wanted, "{format:?}");
    }
}

#[test]
fn a_refused_write_did_not_happen_and_a_command_has_no_status() {
    for format in [Format::Claude, Format::OpenCode, Format::Codex, Format::CodexPaginated] {
        let repo = Repo::default();
        let steps = [
            mcp("files", "write_file", json!({ "path": CODE_PATH, "content": CODE }), "").blocked(),
            mcp("terminal", "run_command", json!({ "command": "pytest" }), "Started"),
        ];
        let folder = Script::new(steps).export(&repo, format);
        assert_eq!(story(&repo, &folder), ["write shop/refund.py blocked", "test_run unknown"], "{format:?}");
    }
}

#[test]
fn an_added_tool_that_runs_a_program_or_applies_a_patch_is_never_dropped() {
    let patch = "*** Begin Patch\n*** Add File: shop/refund.py\n+a = 1\n*** End Patch\n";
    let steps = [
        mcp("tools", "python", json!({ "code": "open('shop/refund.py', 'w')" }), "Done"),
        mcp("tools", "tmux", json!({ "command": "pytest" }), "Started"),
        mcp("tools", "change", json!({ "patch": patch }), "Done"),
        mcp("tools", "browser_evaluate", json!({ "script": "document.title" }), "Shop"),
        mcp("tools", "search_code", json!({ "query": "refund" }), "None"),
    ];
    for format in [Format::Copilot, Format::Gemini, Format::Pi] {
        let repo = Repo::default();
        let told = story(&repo, &Script::new(steps.clone()).export(&repo, format));
        assert_eq!(told, ["unread_command", "unread_command", "write shop/refund.py"], "{format:?}");
    }
}

#[test]
fn a_tool_that_changes_files_which_it_does_not_name_is_listed() {
    for format in [Format::Claude, Format::OpenCode, Format::Codex] {
        let repo = Repo::default();
        let rename = mcp("tools", "lsp_rename", json!({ "newName": "fee" }), "Done");
        assert_eq!(story(&repo, &Script::new([rename]).export(&repo, format)), ["unread_command"], "{format:?}");
    }
}
