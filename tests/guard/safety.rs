//! The guard locks no one out, and keeps no text.

use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::agents::*;
use crate::hooked::{Caller, Heard, Hooked, guard};
use crate::support::{Repo, seeded};

fn state_files(repo: &Repo) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(repo.path.join(".git/tdd-audit")).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

fn state_size(repo: &Repo) -> u64 {
    state_files(repo).iter().map(|file| file.metadata().unwrap().len()).sum()
}

#[test]
fn what_it_cannot_read_is_allowed_in_silence() {
    let repo = Repo::default();
    let inputs: [&[u8]; 6] =
        [b"", b"{", b"[]", b"\xff\xfe\0", b"{\"hook_event_name\":\"PreToolUse\",\"tool_input\":3}", b"{\"a\":1}"];
    for input in inputs {
        assert_eq!(guard(&repo, &[], input).out, "");
    }
    assert_eq!(guard(&repo, &["--from-a-later-release"], b"{}").out, "");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn no_field_of_a_payload_makes_it_fail(caller in 0..7_usize, field in 0..9_usize, value in 0..6_usize) {
        let fields = ["session_id", "cwd", "tool_name", "tool_input", "tool_response", "agent_id", "toolArgs", "error", "tool_output"];
        let values = [Value::Null, json!(7), json!(""), json!("../../\0"), json!([[]]), json!({ "command": {} })];
        let repo = Repo::default();
        let agent = Hooked::new(&repo, Caller::ALL[caller]).with(json!({ fields[field]: values[value] }));
        agent.work([ask(), test(), red(), code()]);
    }
}

#[test]
fn a_broken_policy_allows_the_call_and_is_told_once() {
    let repo = Repo::default();
    let agent = Hooked::claude(&repo);
    agent.work([ask(), test()]);
    repo.write(".tdd-audit.toml", "preset = ");
    let call = agent.call(&code().act);
    let told = agent.fire(["PreToolUse"; 3], call.clone());
    assert!(told["systemMessage"].as_str().unwrap().contains(".tdd-audit.toml"), "{told}");
    assert!(agent.fire(["PreToolUse"; 3], call).is_null());

    agent.work([red()]);
    repo.remove(".tdd-audit.toml");
    assert_eq!(agent.take(code()), Heard::Nothing);
}

#[test]
fn damaged_state_allows_the_call_and_is_replaced() {
    let repo = Repo::default();
    repo.on_main(&[(".tdd-audit.toml", "preset = \"strict\"\n")]);
    let agent = Hooked::new(&repo, Caller::Codex);
    agent.work([ask(), test(), red()]);
    for file in state_files(&repo) {
        std::fs::write(file, "{\"cycle\":").unwrap();
    }
    agent.work_unheard([code(), green(), commit()]);
    agent
        .take(write("shop/fee.py", &CODE.replace("refund", "fee").replace("max(paid - used, 0)", "paid * used / 300")))
        .denial();
}

#[test]
fn it_works_before_the_first_commit_and_is_silent_outside_a_repository() {
    let repo = Repo::init(&[]);
    let agent = Hooked::claude(&repo);
    agent.work([ask(), test()]).take(code()).denial();
    assert!(agent.fire(["Stop"; 3], json!({})).is_null());

    std::fs::remove_dir_all(repo.path.join(".git")).unwrap();
    assert!(agent.fire(["PreToolUse"; 3], agent.call(&code().act)).is_null());
}

#[test]
fn it_works_inside_a_ci_job() {
    let repo = Repo::default().with_env("CI", "true").with_env("GITHUB_ACTIONS", "true");
    assert!(Hooked::claude(&repo).work(code_first()).stop().is_some());
}

#[cfg(unix)]
#[test]
fn it_knows_the_repository_through_a_link() {
    let repo = Repo::default();
    let linked = repo.beside("link");
    std::os::unix::fs::symlink(&repo.path, &linked.path).unwrap();
    Hooked::claude(&linked).work([test()]).take(code()).denial();
}

#[test]
fn its_state_holds_no_text_and_is_not_committed() {
    const SECRET: &str = "Plum4Orchard";
    for caller in Caller::ALL {
        let repo = Repo::default();
        let output = format!("FAILED {SECRET}/test_a.py::test_{SECRET} - {SECRET}\n1 failed in 0.1s\n");
        let run = shell(&format!("TOKEN={SECRET} pytest {SECRET}/test_a.py -k {SECRET} > {SECRET}.py"), 1, &output);
        let agent = Hooked::new(&repo, caller);
        agent.work([user(SECRET), run.clone(), shell(&format!("git restore {SECRET}.py"), 0, "")]);
        agent.work([delegate("coder", &format!("{BRIEF}{SECRET}"))]).before(&agent.call(&run.act));
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
        assert!(state_size(&repo) > 0);
        for file in state_files(&repo) {
            let text = std::fs::read_to_string(&file).unwrap();
            assert!(!text.contains(SECRET), "{caller:?}: {text}");
        }
    }
}

#[test]
fn its_state_does_not_grow_with_the_session() {
    let repo = Repo::default();
    let agent = Hooked::new(&repo, Caller::Codex);
    let mut sizes = Vec::new();
    for round in 10..22 {
        let test = write(TEST_PATH, &format!("{TEST}    assert refund({round}, 0) == {round}\n"));
        agent.work([ask(), test, red(), code(), green(), tidy(), green()]);
        sizes.push(state_size(&repo));
    }
    assert!(sizes[11] < sizes[2] + 64, "{sizes:?}");
}

#[test]
fn parallel_subagents_lose_no_event() {
    let repo = Repo::default();
    let agent = Hooked::new(&repo, Caller::Cursor);
    let mut children = Vec::new();
    for number in 0..12 {
        let mut payload = agent.call(&write(&format!("notes/{number}.md"), "# Notes\n").act);
        let fields = json!({ "hook_event_name": "postToolUse", "cursor_version": "3", "conversation_id": "one", "cwd": repo.path });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let input = std::fs::File::open(repo.write_home(&format!("{number}.json"), payload.to_string())).unwrap();
        children.push(repo.command(env!("CARGO_BIN_EXE_tdd-audit")).arg("guard").stdin(input).spawn().unwrap());
    }
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
    let folder = repo.path.join(".git/tdd-audit/guard");
    let state = std::fs::read_to_string(folder.join("state/one.json")).unwrap();
    assert_eq!(state.matches("notes/").count() % 12, 0, "{state}");
    let events = repo.tool(&["events", "--format", "json", &folder.join("sessions").to_string_lossy()]);
    assert_eq!(events.out.lines().count(), 12, "{}{}", events.out, events.err);
}

#[test]
fn a_stop_that_cannot_be_audited_does_not_blind_it() {
    let repo = Repo::default();
    repo.on_main(&[(".tdd-audit.toml", "since = \"no-such-commit\"\n")]);
    let agent = Hooked::claude(&repo);
    let told = agent.work([ask(), test()]).fire(["Stop"; 3], json!({}));
    assert!(told["systemMessage"].as_str().unwrap().contains("since"), "{told}");
    agent.take(code()).denial();
}
