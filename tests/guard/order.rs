//! Production code, against the state of the tests.

use serde_json::json;

use crate::agents::*;
use crate::hooked::{Caller, Heard, Hooked, patch};
use crate::support::Repo;

const FEE: &str = "def fee(amount):\n    share = amount * 3 / 100\n    return round(share + 0.25, 2)\n";
const FEE_TEST: &str = "from shop.fee import fee\n\n\ndef test_adds_a_quarter():\n    assert fee(100) == 3.25\n";

fn under(policy: &str) -> Repo {
    let repo = Repo::default();
    repo.on_main(&[(".tdd-audit.toml", policy)]);
    repo
}

fn strict_with_work() -> Repo {
    let repo = under("preset = \"strict\"\n");
    repo.on_main(&WORK);
    repo
}

#[test]
fn the_policy_sets_the_level() {
    assert!(
        Hooked::claude(&under("[rules]\nwrite-before-red = \"error\"\n")).take(code()).denial().contains(CODE_PATH)
    );
    Hooked::claude(&under("[rules]\nwrite-before-red = \"off\"\n")).work_unheard([code()]);

    let repo = under("[rules]\ntest-never-failed = \"warning\"\n");
    assert!(Hooked::claude(&repo).work([test()]).take(code()).advice().contains(TEST_PATH));
    let repo = under("[rules]\ntest-never-failed = \"off\"\n");
    assert!(Hooked::claude(&repo).work([test()]).take(code()).advice().contains("write-before-red"));
}

#[test]
fn a_waiver_lets_the_write_through() {
    let repo = Repo::default();
    let agent = Hooked::claude(&repo);
    let heard = agent.work([ask(), test()]).take(code());
    let (_, rest) = heard.denial().split_once("tdd-audit waive ").unwrap();
    repo.tool(&["waive", &rest[..8], "the tests need a device"]).succeeded();
    agent.work([code()]);
}

#[test]
fn a_write_through_the_shell_is_a_write() {
    let repo = Repo::default();
    repo.on_main(&[(CODE_PATH, "LIMIT = 1\n")]);
    let agent = Hooked::claude(&repo);
    agent.work([ask(), test()]);
    for command in [format!("cat > {CODE_PATH} <<'E'\n{CODE}E"), "cd shop && sed -i s/1/2/ refund.py".into()] {
        assert!(agent.take(shell(&command, 0, "")).denial().contains(TEST_PATH), "{command}");
    }
    agent.work_unheard([shell(&format!("{TEST_COMMAND}; sed -i s/1/2/ {CODE_PATH}"), 0, RED_OUTPUT)]);
}

#[test]
fn a_test_and_its_code_in_one_patch_are_denied_in_either_order() {
    let repo = Repo::default();
    let agent = Hooked::new(&repo, Caller::Codex);
    let files = [(CODE_PATH, None, CODE), (TEST_PATH, None, TEST), (CODE_PATH, None, CODE)];
    for pair in files.windows(2) {
        let call = json!({ "tool_name": "apply_patch", "tool_input": { "command": patch(pair) } });
        assert!(agent.before(&call).denial().contains("by itself"));
    }
}

#[test]
fn inline_tests_are_tests() {
    let repo = Repo::default();
    let module =
        "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::add(1, 2), 3);\n    }\n}\n";
    let agent = Hooked::claude(&repo);
    agent.work_unheard([write(
        "src/lib.rs",
        &format!("pub fn add(a: u8, b: u8) -> u8 {{\n    todo!()\n}}\n\n{module}"),
    )]);
    assert!(agent.take(edit("src/lib.rs", "todo!()", "a + b")).denial().contains("src/lib.rs"));
}

#[test]
fn what_changes_no_behaviour_is_free() {
    let repo = strict_with_work();
    repo.on_main(&[(".gitignore", "scratch.py\n")]);
    Hooked::claude(&repo).work_unheard([
        edit(CODE_PATH, "def refund", "# What is left.\ndef refund"),
        write(CODE_PATH, &format!("# The unused part.\n{CODE}")),
        shell(&format!("git mv {CODE_PATH} shop/refunds.py"), 0, ""),
        write("NOTES.md", "# Notes\n"),
        write("scratch.py", FEE),
        write("../outside.py", FEE),
    ]);
}

#[test]
fn a_refactor_is_free_and_a_new_function_is_not() {
    let repo = strict_with_work();
    let agent = Hooked::claude(&repo);
    assert!(agent.take(tidy()).denial().contains("run the tests"));
    agent.work_unheard([green(), tidy()]);
    assert!(agent.take(write("shop/fee.py", FEE)).denial().contains("write-before-red"));
}

#[test]
fn a_function_may_be_drawn_out_in_either_order() {
    let drawn_out = FEE.replace("def fee", "def card_fee");
    let copy = write("shop/cards.py", &drawn_out);
    let cut = write("shop/fee.py", "from shop.cards import card_fee as fee\n");
    for steps in [[copy.clone(), cut.clone()], [cut, copy]] {
        let repo = strict_with_work();
        repo.on_main(&[("shop/fee.py", FEE)]);
        Hooked::claude(&repo).work([green()]).work_unheard(steps);
    }
}

#[test]
fn a_test_that_only_moves_or_is_thrown_away_asks_for_no_run() {
    let repo = strict_with_work();
    let agent = Hooked::claude(&repo);
    agent.work([green(), write("tests/test_try.py", FEE_TEST)]);
    repo.remove("tests/test_try.py");
    assert!(!format!("{:?}", agent.take(tidy())).contains("test_try"));
    agent.work_unheard([green(), write(TEST_PATH, &format!("# Refunds.\n{TEST}"))]);
    agent.work_unheard([edit(CODE_PATH, "paid - used", "-used + paid")]);
}

#[test]
fn a_later_cycle_of_the_unit_is_guarded_too() {
    let repo = Repo::default();
    let agent = Hooked::claude(&repo);
    agent.work(test_first()).work([write("tests/test_fee.py", FEE_TEST)]);
    assert!(agent.take(write("shop/fee.py", FEE)).denial().contains("tests/test_fee.py"));
}

#[test]
fn a_commit_by_anyone_begins_a_new_unit() {
    for is_by_agent in [true, false] {
        let repo = Repo::default();
        let agent = Hooked::claude(&repo);
        agent.take(code()).advice();
        agent
            .work([green()])
            .work_unheard([write("shop/tax.py", "def tax(amount):\n    return amount * 20 // 100\n"), green()]);
        if is_by_agent {
            agent.work([commit()]);
        }
        repo.commit(&[]);
        assert!(agent.take(write("shop/fee.py", FEE)).advice().contains("write-before-red"));
    }
}

#[test]
fn a_run_that_it_cannot_read_or_has_not_seen_end_may_be_a_red() {
    let repo = Repo::default();
    Hooked::claude(&repo).work([test(), shell(TEST_COMMAND, 0, "no tests ran in 0.01s\n")]).work_unheard([code()]);

    let repo = Repo::default();
    let agent = Hooked::claude(&repo);
    agent.work([test()]).before(&agent.call(&red().act));
    agent.work_unheard([code()]);
}

#[test]
fn a_denial_gives_way_to_a_command_or_a_person_that_may_have_run_the_test() {
    for way_out in [shell("mytool --all", 3, "1 problem\n"), user("I ran it on the device, and it fails.")] {
        let repo = Repo::default();
        let agent = Hooked::claude(&repo);
        agent.work([ask(), test()]).take(code()).denial();
        agent.work([shell("ls tests && git status", 0, "")]).take(code()).denial();
        agent.work_unheard([way_out, code()]);
    }
}

#[test]
fn a_red_carries_over_to_the_next_session() {
    let repo = under("preset = \"strict\"\n");
    Hooked::claude(&repo).work([ask(), test(), red()]);
    Hooked::claude(&repo).with(json!({ "session_id": "later" })).work_unheard([ask(), code()]);
}

#[test]
fn subagents_share_their_reds_and_not_their_unrun_tests() {
    let repo = strict_with_work();
    let [tester, coder] = ["tester", "coder"].map(|id| Hooked::claude(&repo).with(json!({ "agent_id": id })));
    coder.work([green()]);
    tester.work([write("tests/test_fee.py", FEE_TEST)]);
    assert!(!format!("{:?}", coder.take(tidy())).contains("test_fee"));
    tester.work([shell("pytest", 1, "FAILED tests/test_fee.py::test_adds_a_quarter - assert 0\n1 failed in 0.1s\n")]);
    assert_eq!(coder.take(write("shop/fee.py", FEE)), Heard::Nothing);
}

#[test]
fn a_tdd_task_makes_it_an_error() {
    let repo = Repo::default();
    let task = json!({ "id": "1", "approach": "tdd", "status": "in_progress", "evidence": [
        format!("TDD-GREEN: Implementation created {CODE_PATH}")
    ] });
    let store = format!(".claude/ultrawork/sessions/{}", crate::hooked::SESSION);
    repo.write_home(&format!("{store}/session.json"), "{}");
    repo.write_home(&format!("{store}/tasks/1.json"), task.to_string());
    assert!(Hooked::claude(&repo).take(code()).denial().contains("TDD task"));
}

#[test]
fn a_run_that_a_person_typed_is_a_run() {
    let repo = Repo::default();
    let typed = [
        user(&format!("<bash-input>{TEST_COMMAND}</bash-input>")),
        user(&format!("<bash-stdout>{RED_OUTPUT}</bash-stdout><bash-stderr></bash-stderr>")),
    ];
    let transcript = repo.home.join(claude_store(repo.path.to_str().unwrap())).join("one.jsonl");
    let agent = Hooked::claude(&repo).with(json!({ "transcript_path": transcript }));

    // Each is taken once, so it shows nothing of a later test.
    Script::new(typed.clone()).continue_here(&repo, "one");
    agent.work([ask(), green(), test(), user("Go on.")]);
    Script::new(typed).continue_here(&repo, "one");
    agent.work_unheard([user("It fails."), code(), green(), commit()]);

    agent.work([write("tests/test_fee.py", FEE_TEST), user("Go on.")]).take(write("shop/fee.py", FEE)).denial();
}

#[test]
fn a_run_that_never_began_hides_nothing_of_a_later_test() {
    // The user refuses the command, so no hook tells of its end.
    let repo = Repo::default();
    let agent = Hooked::claude(&repo);
    agent.before(&agent.call(&red().act));
    agent.work([test()]).take(code()).denial();

    let repo = Repo::default();
    let subagent = Hooked::claude(&repo).with(json!({ "agent_id": "gone" }));
    subagent.before(&subagent.call(&red().act));
    let agent = Hooked::claude(&repo);
    agent.stop();
    agent.work([ask(), test()]).take(code()).denial();
}
