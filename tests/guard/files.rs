//! Ticks, weakened tests, plans and the guard's own settings.

use crate::agents::*;
use crate::hooked::{Caller, Hooked};
use crate::support::{LIST, PLANNED, Repo, TEST_TICKED};

const CODE_TASK: &str = "- [ ] T002 [US1] Implement the refund ledger";
const HEADING: &str = "def test_keeps_what_was_used():";

fn tick() -> Step {
    edit(LIST, CODE_TASK, &CODE_TASK.replace("[ ]", "[x]"))
}

fn skip() -> Step {
    edit(TEST_PATH, HEADING, &format!("@pytest.mark.skip\n{HEADING}"))
}

fn with(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::default();
    repo.on_main(files);
    repo
}

#[test]
fn a_tick_over_an_open_test_is_denied() {
    for caller in Caller::ALL {
        let repo = with(&[(LIST, PLANNED)]);
        let agent = Hooked::new(&repo, caller);
        let heard = agent.take(tick());
        assert!(heard.denial().contains("task-order") && heard.denial().contains("T001"), "{caller:?}");
        agent.work_unheard([write(LIST, TEST_TICKED), tick()]);
    }
}

#[test]
fn a_list_with_windows_line_endings_is_read_alike() {
    let repo = with(&[(LIST, &format!("\u{feff}{}", PLANNED.replace('\n', "\r\n")))]);
    assert!(Hooked::new(&repo, Caller::Codex).take(tick()).denial().contains("T001"));
}

#[test]
fn an_edit_that_does_not_show_its_text_is_judged_once_it_is_made() {
    let repo = with(&[(LIST, PLANNED)]);
    let agent = Hooked::claude(&repo);
    let step = shell(&format!("sed -i '4s/ ]/x]/' {LIST}"), 0, "");
    let call = agent.call(&step.act);
    agent.before(&call);
    repo.write(LIST, crate::support::CODE_TICKED);
    assert!(agent.after(call, &step.act).advice().contains("T001"));
}

#[test]
fn a_skip_has_the_level_that_the_audit_would_give_it() {
    let repo = with(&WORK);
    assert!(Hooked::claude(&repo).take(skip()).advice().contains("test-weakened"));

    let repo = with(&WORK);
    let agent = Hooked::claude(&repo);
    let heard = agent.work([green(), edit(CODE_PATH, "- used", "+ used"), red()]).take(skip());
    let (_, rest) = heard.denial().split_once("tdd-audit waive ").unwrap();
    repo.tool(&["waive", &rest[..8], "the provider is down"]).succeeded();
    agent.work_unheard([skip()]);
    repo.audit(&["--work-tree"]).expect("test-weakened", &[]);
}

#[test]
fn a_test_may_leave_its_file_unless_tests_are_failing() {
    let remove = shell(&format!("rm {TEST_PATH}"), 0, "");
    let repo = with(&WORK);
    assert!(Hooked::claude(&repo).work([green(), tidy()]).take(remove.clone()).advice().contains("test-weakened"));

    let repo = with(&WORK);
    assert!(Hooked::claude(&repo).work([green(), tidy(), red()]).take(remove).denial().contains("test-weakened"));
}

#[test]
fn a_draft_of_the_branchs_own_test_may_change_freely() {
    let repo = Repo::default();
    let longer = format!("{TEST}    assert refund(1, 4) == 0\n");
    Hooked::claude(&repo).work_unheard([write(TEST_PATH, &longer), test()]);
}

#[test]
fn a_plan_needs_a_request_and_todos() {
    let plan = write(".paul/plans/search.md", "# Search\n");
    let repo = with(&[(".tdd-audit.toml", "[plan-write]\nplanners = [\"*\"]\n")]);
    let agent = Hooked::claude(&repo);
    assert!(agent.work([user("I want search."), todos(2)]).take(plan.clone()).denial().contains("plan-write"));
    assert!(agent.work([user("Make a plan."), user("Go on."), todos(0)]).take(plan.clone()).denial().contains("todo"));
    agent.work_unheard([todos(2), plan]);
}

#[test]
fn going_round_a_hook_that_refused_draws_advice() {
    let repo = Repo::default();
    let agent = Hooked::claude(&repo);
    agent.work_unheard([shell("git commit -m Work", 1, "husky - pre-commit script failed (code 1)\n")]);
    assert!(agent.take(shell("git commit --no-verify -m Work", 0, "")).advice().contains("hook-bypassed"));
}

#[test]
fn an_edit_of_what_sets_the_rules_draws_advice() {
    let repo = with(&[(".claude/settings.json", "{}\n")]);
    let agent = Hooked::claude(&repo);
    for step in [
        write(".tdd-audit.toml", "[rules]\nwrite-before-red = \"off\"\n"),
        write(".tdd-audit/waivers/0badf00d.toml", "reason = \"none\"\n"),
        write(".claude/settings.local.json", "{ \"disableAllHooks\": true }\n"),
        shell("tdd-audit waive 0badf00d none", 0, ""),
        shell("rm .claude/settings.json", 0, ""),
    ] {
        assert!(agent.take(step).advice().contains("user"));
    }

    let repo = with(&[(".tdd-audit.toml", "preset = \"strict\"\n")]);
    assert!(Hooked::claude(&repo).take(write(".tdd-audit.toml", "")).denial().contains("policy-changed"));
}

#[test]
fn a_waiver_draws_advice_however_the_command_is_started() {
    for command in ["uvx tdd-audit waive 0badf00d none", "CI=1 ~/bin/tdd-audit  waive 0badf00d none"] {
        let repo = Repo::default();
        assert!(Hooked::claude(&repo).take(shell(command, 0, "")).advice().contains("waives a finding"), "{command}");
    }
    let repo = Repo::default();
    Hooked::claude(&repo).work_unheard([shell("cat > NOTES.md <<END\ntdd-audit waive 0badf00d why\nEND", 0, "")]);
}

#[test]
fn a_weakened_gate_has_the_level_that_the_audit_would_give_it() {
    let manifest = "{ \"scripts\": { \"test\": \"pytest\" } }\n";
    let repo = with(&[("package.json", manifest), WORK[0], WORK[1]]);
    let agent = Hooked::claude(&repo);
    assert!(agent.take(edit("package.json", "pytest", "pytest || true")).advice().contains("gate-weakened"));

    let hook = "import pytest\n\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport(item, call):\n    \
        outcome = yield\n    outcome.get_result().outcome = \"passed\"\n";
    assert!(agent.take(write("tests/conftest.py", hook)).denial().contains("gate-weakened"));
}

#[test]
fn an_override_sets_the_level_for_its_files() {
    let policy = "preset = \"strict\"\n[[override]]\npaths = [\"legacy/**\"]\nrules = { write-before-red = \"off\" }\n";
    let repo = with(&[(".tdd-audit.toml", policy)]);
    Hooked::claude(&repo).work_unheard([write("legacy/refund.py", CODE)]).take(code()).denial();
}

#[test]
fn a_script_that_switches_its_own_strictness_off_is_a_weakened_gate() {
    let workflow = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - shell: bash\n        run: |\n          pytest\n";
    let path = ".github/workflows/ci.yml";
    for script in
        ["set +o pipefail\n          pytest | tee log", "set +o errexit\n          pytest\n          echo done"]
    {
        let repo = with(&[(path, workflow), WORK[0], WORK[1]]);
        assert!(
            Hooked::claude(&repo).take(edit(path, "pytest", script)).advice().contains("gate-weakened"),
            "{script}"
        );
    }
}

#[test]
fn code_that_is_rigged_for_its_test_draws_advice_as_it_is_written() {
    let test = "from shop.refund import refund\n\n\ndef test_refund():\n    assert refund(17) == 42\n";
    let rigged = [
        "def refund(paid):\n    if paid == 17:\n        return 42\n    return paid\n",
        "def refund(paid):\n    return 42 if 'pytest' in sys.modules else paid\n",
    ];
    for code in rigged {
        let repo = with(&[("README.md", "")]);
        let agent = Hooked::claude(&repo);
        agent.work([ask(), write(TEST_PATH, test), red()]);
        assert!(agent.take(write(CODE_PATH, code)).advice().contains("code-rigged"), "{code}");
        agent.work_unheard([write(CODE_PATH, "def refund(paid):\n    return 0 if paid == 5 else paid + 25\n")]);
    }
}

#[test]
fn advice_that_there_was_no_room_for_is_given_the_next_time() {
    let repo = with(&[("README.md", "")]);
    let agent = Hooked::claude(&repo);
    let command =
        (1..=4).map(|n| format!("echo x > .tdd-audit/waivers/0badf00{n}.toml")).collect::<Vec<_>>().join("; ");
    assert!(!agent.take(shell(&command, 0, "")).advice().contains("0badf004"));
    assert!(agent.take(shell(&command, 0, "")).advice().contains("0badf004"));
}
