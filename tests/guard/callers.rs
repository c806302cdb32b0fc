//! The same stories, in each agent's own payloads and answers.

use serde_json::json;

use crate::agents::*;
use crate::hooked::{Caller, Heard, Hooked, guard};
use crate::support::Repo;

#[test]
fn test_first_work_hears_nothing() {
    for caller in Caller::ALL {
        let repo = Repo::default();
        let stub = write(CODE_PATH, "def refund(paid, used):\n    raise NotImplementedError\n");
        let agent = Hooked::new(&repo, caller);
        agent.work_unheard([ask(), test(), stub, red(), code(), green(), tidy(), green()]);
        assert_eq!(agent.stop(), None, "{caller:?}");
    }
}

#[test]
fn code_is_denied_until_its_new_test_has_run() {
    for caller in Caller::ALL {
        let repo = Repo::default();
        let agent = Hooked::new(&repo, caller);
        let heard = agent.work([ask(), test()]).take(code());
        for word in ["tdd-audit guard:", "test-never-failed", TEST_PATH, CODE_PATH] {
            assert!(heard.denial().contains(word), "{caller:?}: {heard:?}");
        }
        agent.work_unheard([red(), code(), green()]);
    }
}

#[test]
fn code_with_no_test_draws_advice_once_and_a_send_back() {
    for caller in Caller::ALL {
        let repo = Repo::default();
        let agent = Hooked::new(&repo, caller);
        assert!(agent.work([ask()]).take(code()).advice().contains("write-before-red"), "{caller:?}");
        agent.work_unheard([tidy()]);
        assert!(agent.stop().is_some_and(|reason| reason.contains("change-untested")), "{caller:?}");
    }
}

#[test]
fn a_delegation_with_no_brief_is_denied() {
    for caller in Caller::ALL {
        let repo = Repo::default();
        let agent = Hooked::new(&repo, caller);
        let heard = agent.work([ask()]).take(delegate("coder", "Implement refunds."));
        assert!(heard.denial().contains("delegation-brief"), "{caller:?}");
        agent.work_unheard([delegate("coder", BRIEF), delegate("coder", "Where is the fee worked out?")]);
    }
}

#[test]
fn what_the_guard_saw_of_cursor_is_audited_and_recorded() {
    for (steps, wanted) in [(&test_first()[..], &[][..]), (&code_first(), &["test-never-failed error"])] {
        let repo = Repo::default();
        Hooked::new(&repo, Caller::Cursor).work(steps.iter().cloned());
        repo.tick(repo.now().duration_until(jiff::Timestamp::now()).as_secs());
        repo.commit(&[]);
        let run = repo.audit(&[]);
        run.expect("test-never", wanted);
        assert_eq!(run.json()["shown"]["test_first"], usize::from(wanted.is_empty()));

        repo.tool(&["record"]).succeeded();
        repo.commit(&[]);
        repo.audit(&["--no-discover"]).expect("test-never", wanted);
        repo.audit(&[]).expect("test-never", wanted);
    }
}

#[test]
fn a_hook_that_is_installed_twice_counts_a_call_once() {
    let repo = Repo::default();
    let agent = Hooked::new(&repo, Caller::Cursor);
    agent.work([ask(), test()]);
    let call = agent.call(&red().act);
    agent.before(&call);
    agent.before(&call);
    agent.after(call.clone(), &red().act);
    agent.after(call, &red().act);
    let folder = repo.path.join(".git/tdd-audit/guard/sessions");
    let events = repo.tool(&["events", "--format", "json", &folder.to_string_lossy()]);
    assert_eq!(events.out.matches("test_run").count(), 1, "{}", events.out);
}

#[test]
fn copilot_is_understood_when_it_runs_the_hooks_of_claude_code() {
    let repo = Repo::default();
    Hooked::new(&repo, Caller::Copilot).work([ask(), test()]);
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": crate::hooked::SESSION, "cwd": repo.path,
        "timestamp": "2026-05-04T08:00:00Z", "tool_name": "Write", "tool_input": { "path": CODE_PATH, "file_text": CODE }
    });
    let reply = guard(&repo, &[], format!("\u{feff}{payload}\r\n").as_bytes()).json();
    assert_eq!(reply["permissionDecision"], "deny");
}

#[test]
fn the_words_of_the_guard_are_not_a_persons() {
    let sent_back = "tdd-audit guard: make a plan for the test.";
    let repo = Repo::default();
    for format in Format::ALL {
        let folder = Script::new([user(sent_back), test()]).export(&repo, format);
        let events = repo.tool(&["events", "--format", "json", &folder]);
        assert!(events.out.contains(TEST_PATH) && !events.out.contains("user_message"), "{format:?}: {}", events.out);
        std::fs::remove_dir_all(folder).unwrap();
    }

    repo.on_main(&[(".tdd-audit.toml", "[plan-write]\nplanners = [\"*\"]\n")]);
    let agent = Hooked::new(&repo, Caller::Cursor);
    let heard = agent.work([user("I want search."), user(sent_back)]).take(write(".paul/plans/search.md", "# Plan\n"));
    assert!(matches!(heard, Heard::Denial(_)), "{heard:?}");
}

#[test]
fn a_denied_command_reads_as_blocked_whatever_the_denial_quotes() {
    let repo = Repo::default();
    let command = format!("echo 'x = 1' > {CODE_PATH}");
    let denial = "tdd-audit guard: denied. The test `aborted` timed out.\n1 failed, 2 passed";
    for format in [Format::Claude, Format::Codex, Format::Copilot, Format::Gemini, Format::OpenCode, Format::Pi] {
        let text = Script::new([ask(), shell(&command, 0, "").blocked()]).text(&repo, format);
        let quoted = json!(denial).to_string();
        let mut usual_words = ["rejected by a hook", "Not before a failing test.", "Refused", "refused"].into_iter();
        let words = usual_words.find(|words| text.contains(words)).expect(&text);
        let file = repo.write_home("denied.jsonl", text.replace(words, quoted.trim_matches('"')));
        let events = repo.tool(&["events", "--format", "json", &file]);
        assert!(events.out.contains("\"blocked\":true"), "{format:?}: {}", events.out);
    }
}

#[test]
fn a_subagent_of_copilot_works_in_its_parents_session() {
    let repo = Repo::default();
    repo.on_main(&[(".tdd-audit.toml", "[plan-write]\nplanners = [\"*\"]\n")]);
    let parent = Hooked::new(&repo, Caller::Copilot);
    let identity = json!({ "sessionId": "child", "agentId": "child", "parentAgentId": crate::hooked::SESSION });
    let child = Hooked::new(&repo, Caller::Copilot).with(identity);
    parent.work([ask(), test(), red()]);
    child.work_unheard([user("Write the code, and make a plan for the rest."), code(), green()]);
    parent.work_unheard([tidy()]);
    // A brief is no request of the user's.
    assert!(child.take(write(".paul/plans/search.md", "# Plan\n")).denial().contains("plan-write"));
}
