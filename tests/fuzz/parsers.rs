//! Feeds each parser that this project wrote. `PARSER` names which; `docs/architecture.md` has the command.

#![no_main]

#[path = "../../src/git/packs/delta.rs"]
mod delta;
mod in_repository;

use std::sync::LazyLock;

use tdd_audit::activity::briefs::DelegationRequest;
use tdd_audit::activity::{CallEnding, Interpreter, Step};
use tdd_audit::lab::drivers::xml_report;
use tdd_audit::lab::libtest::LibtestResults;
use tdd_audit::model::gaps::Gaps;
use tdd_audit::model::rule_id::RuleId;
use tdd_audit::policy::Policy;
use tdd_audit::policy::skill_rules::SkillRules;
use tdd_audit::read::evidence::task_file;
use tdd_audit::read::tasks::TaskListing;
use tdd_audit::read::{coverage, sessions};
use tdd_audit::{cycle, text};

static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::defaults().expect("the built-in policy"));

static PARSER: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("list") => |bytes| drop(TaskListing::read(bytes, &POLICY)),
    Ok("transcript") => transcript,
    Ok("command") => command,
    Ok("output") => output,
    Ok("edit") => edit,
    Ok("prompt") => prompt,
    Ok("evidence") => |bytes| drop(task_file::read("task.json", &text::decode(bytes), |_| None, &POLICY)),
    Ok("coverage") => |bytes| drop(coverage::parse(&text::decode(bytes))),
    Ok("report") => report,
    Ok("policy") => policy,
    Ok("delta") => git_delta,
    Ok("guard") => in_repository::guard,
    Ok("checks") => |bytes| in_repository::audit_change(bytes, &[RuleId::GateWeakened]),
    Ok("source") => |bytes| in_repository::audit_change(bytes, &[RuleId::TestWeakened, RuleId::CodeRigged]),
    Ok("manifest") => |bytes| in_repository::audit_change(bytes, &[RuleId::ChangeUntested]),
    _ => panic!("set PARSER to one of the names in docs/architecture.md"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(bytes));

fn transcript(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().expect("a scratch file");
    std::fs::write(&file, bytes).expect("room for it");
    if let Ok(all) = sessions::read_named(&[file.path().into()], None, &POLICY, &Gaps::default()) {
        let mut cycle = cycle::Cycle::default();
        all.iter().flat_map(|session| &session.events).for_each(|event| cycle.apply(event));
        drop(cycle.finish());
    }
}

fn interpret(step: Step) {
    Interpreter::new(&POLICY, &["/app".into()]).interpret("/app", step);
}

fn command(bytes: &[u8]) {
    let command = &text::decode(bytes);
    let output = "1 passed in 0.1s";
    interpret(Step::Shell { command, ending: CallEnding::Exited(0), output });
    interpret(Step::PowerShell { command, ending: CallEnding::Exited(0), output });
}

fn output(bytes: &[u8]) {
    interpret(Step::Shell { command: "make test | tail", ending: CallEnding::Exited(0), output: &text::decode(bytes) });
}

fn prompt(bytes: &[u8]) {
    let text = &text::decode(bytes);
    let agent = text.lines().next();
    interpret(Step::Delegation(DelegationRequest { agent, category: None, prompt: Some(text), blocked: false }));
    interpret(Step::Message { text });
}

fn edit(bytes: &[u8]) {
    let text = text::decode(bytes);
    let (old, new) = text.split_once("\n\n").unwrap_or(("", &text));
    for path in ["src/lib.rs", "src/cart.ts", "tests/test_cart.py", "cart_test.go"] {
        interpret(Step::Write { path, old: Some(old), new: Some(new), original: Some(&text), blocked: false });
    }
}

fn report(bytes: &[u8]) {
    let text = text::decode(bytes);
    drop(xml_report::read(&text));
    let results = LibtestResults::read(&text);
    results.cases().for_each(drop);
    results.outcome(&["tests".into()], &["levy".into()], |_| false);
}

fn policy(bytes: &[u8]) {
    let text = text::decode(bytes);
    drop(SkillRules::parse(&text));
    let Ok(policy) = Policy::parse(".tdd-audit.toml", &text) else { return };
    for path in ["src/lib.rs", "tests/test_cart.py", "docs/tasks.md"] {
        policy.paths.role(path);
        policy.is_asked_for(RuleId::ChangeUntested, path);
    }
}

/// The base is as long as the delta says, if one byte says it, so that most deltas get as far as their instructions.
fn git_delta(bytes: &[u8]) {
    const MOST_BYTES: usize = 1 << 20;
    let base_size = bytes.first().map_or(0, |&size| if size < 0x80 { usize::from(size) } else { 1 << 17 });
    if let Some(result) = delta::apply(&vec![0; base_size], bytes, MOST_BYTES) {
        assert_eq!(delta::result_size(bytes), Some(result.len() as u64));
    }
}
