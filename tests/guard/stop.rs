//! The audit when an agent stops.

use serde_json::json;

use crate::agents::*;
use crate::hooked::{Caller, Hooked};
use crate::support::Repo;

#[test]
fn an_error_sends_the_agent_back_twice() {
    let repo = Repo::default();
    let agent = Hooked::claude(&repo);
    agent.work(code_first());
    let reasons = [agent.stop(), agent.stop(), agent.stop(), agent.work([ask()]).stop()];
    assert_eq!(reasons.each_ref().map(Option::is_some), [true, true, false, false]);
    let first = reasons[0].as_deref().unwrap();
    assert!(first.starts_with("tdd-audit guard:") && first.contains("test-never-failed") && first.contains("stashed"));
}

#[test]
fn following_the_help_ends_it() {
    let repo = Repo::default();
    let agent = Hooked::claude(&repo);
    assert!(agent.work(code_first()).stop().is_some());
    agent.work([shell("git stash -u -- shop", 0, ""), red(), shell("git stash pop", 0, ""), green()]);
    assert_eq!(agent.stop(), None);
}

#[test]
fn the_help_never_has_the_agent_discard_uncommitted_code() {
    let repo = Repo::default();
    let agent = Hooked::claude(&repo);
    let reason = agent.work(code_first()).stop().unwrap();
    assert!(reason.contains(&format!("(git stash -u -- {CODE_PATH})")) && !reason.contains("--prove"), "{reason}");

    // A stash would now leave a part of the change in place.
    repo.commit(&[]);
    repo.write(CODE_PATH, format!("{CODE}\nRATE = 2\n"));
    let found = repo.audit(&["--work-tree", "--transcripts", &Script::new(code_first()).export(&repo, Format::Claude)]);
    let help = found.expect("test-never", &["test-never-failed error"])[0]["help"].to_string();
    assert!(!help.contains("git "), "{help}");
}

#[test]
fn a_finding_that_keeps_changing_does_not_keep_the_agent_for_ever() {
    let repo = Repo::default();
    let agent = Hooked::claude(&repo);
    let mut sent_back = 0;
    for round in 0..8 {
        agent.work([write(CODE_PATH, &CODE.replace("refund", &format!("refund_{round}")))]);
        sent_back += usize::from(agent.stop().is_some());
    }
    assert_eq!(sent_back, 4);
}

#[test]
fn the_faults_of_others_are_not_the_agents() {
    let repo = Repo::default();
    repo.commit(&[(CODE_PATH, CODE)]);
    let agent = Hooked::claude(&repo);
    assert_eq!(agent.work([ask()]).stop(), None);
    assert_eq!(agent.work([write("NOTES.md", "# Notes\n")]).stop(), None);
}

#[test]
fn on_a_branch_with_no_base_the_sessions_own_work_is_audited() {
    let repo = Repo::init(&[]);
    repo.commit(&[("README.md", "# App\n")]);
    let agent = Hooked::new(&repo, Caller::Codex);
    agent.work([ask(), code()]);
    repo.commit(&[]);
    assert!(agent.stop().is_some_and(|reason| reason.contains("change-untested")));
}

#[test]
fn a_subagent_answers_only_for_its_own_files() {
    let repo = Repo::default();
    let [writer, coder] = ["writer", "coder"].map(|id| Hooked::claude(&repo).with(json!({ "agent_id": id })));
    writer.work([write("NOTES.md", "# Notes\n")]);
    coder.work([code()]);
    assert!(writer.fire(["SubagentStop"; 3], json!({})).is_null());
    assert_eq!(coder.fire(["SubagentStop"; 3], json!({}))["decision"], "block");
}

#[test]
fn an_agent_that_was_interrupted_is_left_alone() {
    let repo = Repo::default();
    let agent = Hooked::new(&repo, Caller::Cursor);
    assert!(agent.work(code_first()).fire(["stop"; 3], json!({ "status": "aborted" })).is_null());
}

#[test]
fn a_stop_waits_for_the_last_records_of_copilot() {
    let repo = Repo::default();
    Hooked::new(&repo, Caller::Copilot).work(code_first());
    let store = Script::new(code_first()).run_here(&repo, Format::Copilot);
    let transcript = std::fs::read_dir(store).unwrap().next().unwrap().unwrap().path().join("events.jsonl");
    let whole = std::fs::read_to_string(&transcript).unwrap();
    let records: Vec<_> = whole.lines().collect();
    let (earlier, last_call) = records.split_at(records.len() - 2);
    let time = serde_json::from_str::<serde_json::Value>(last_call[1]).unwrap()["timestamp"].clone();
    std::fs::write(&transcript, earlier.join("\n")).unwrap();

    let agent = Hooked::new(&repo, Caller::Copilot).with(json!({ "transcriptPath": transcript, "timestamp": time }));
    let reason = std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(std::time::Duration::from_millis(500));
            std::fs::write(&transcript, &whole).unwrap();
        });
        agent.stop()
    });
    assert!(reason.expect("it is sent back").contains("test-never-failed"));
}

#[test]
fn subagents_that_mend_their_work_do_not_use_up_the_send_backs() {
    let repo = Repo::default();
    for round in 0..5 {
        let subagent = Hooked::claude(&repo).with(json!({ "agent_id": format!("coder{round}") }));
        subagent.work([write(CODE_PATH, &CODE.replace("refund", &format!("refund_{round}")))]);
        assert_eq!(subagent.fire(["SubagentStop"; 3], json!({}))["decision"], "block", "{round}");
        repo.remove(CODE_PATH);
        assert!(subagent.fire(["SubagentStop"; 3], json!({})).is_null());
    }
}
