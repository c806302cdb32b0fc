use std::cmp::Reverse;

use super::{finding, step};
use crate::activity::{Event, EventKind, Moment, NeverFailed, units};
use crate::finding::{Finding, Level, Unaudited};
use crate::model::Model;
use crate::prove::Verdict;
use crate::rule_id::RuleId;
use crate::rules::{Judgement, Rule, Source};

pub const RULE: Rule = Rule {
    id: RuleId::TestNeverFailed,
    page: include_str!("../../../docs/rules/test-never-failed.md"),
    reads: &[Source::Sessions],
    unit: "work unit",
    check,
};

fn check(model: &Model) -> Judgement {
    let units = units(&model.sessions, &model.history);
    let findings = units.iter().filter_map(|unit| report(unit.never_failed.as_ref()?, model));
    let events = model.sessions.judged().flat_map(|session| &session.events);
    let unread = events.filter(|event| event.in_range && event.kind == EventKind::UnreadCommand);
    let gap = |event: &Event| Unaudited::new(event.place.location(), "a shell command that could not be parsed");
    let judgement = Judgement::new(units.iter().filter(|unit| unit.is_judged).count(), findings);
    Judgement { unaudited: unread.map(gap).collect(), ..judgement }
}

fn report(NeverFailed { code, test, pass, test_files }: &NeverFailed, model: &Model) -> Option<Finding> {
    let code = *code.iter().min_by_key(|code| Reverse(kinship(code.path(), test.path())))?;
    let (source, test_file) = (code.path(), test.path());
    let mut proofs = model.proof.iter().flat_map(|proof| &proof.tests);
    let is_proven = proofs.any(|proof| proof.verdict == Verdict::Proven && test_files.contains(&&*proof.path));
    let (level, help) = if is_proven {
        (Level::Warning, "--prove shows that it can fail; next time, run it before writing the code".into())
    } else {
        let help = "show that the test can fail: audit with --prove, or have the agent run it with the change stashed";
        (Level::Error, format!("{help} or reverted (git restore --source <base> {source})"))
    };
    let message = format!("a new test in {test_file} never failed: it first ran after {source} was written");
    let mut timeline = [(code, format!("wrote {source}")), (*test, format!("added the test to {test_file}"))];
    timeline.sort_by_key(|(Moment { event, .. }, _)| std::ptr::from_ref(*event));
    let timeline = timeline.into_iter().map(|(moment, label)| step(moment, label));
    let found = finding(RULE.id, level, *test, source, message, help);
    Some(found.with_related(timeline.chain([step(*pass, "ran it, and it passed")])))
}

/// How likely it is that a test file is about a source file: by name, then by folder.
fn kinship(source: &str, test: &str) -> (bool, usize) {
    let name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let is_namesake = name(source).split('.').next().is_some_and(|stem| name(test).contains(stem));
    (is_namesake, source.split('/').zip(test.split('/')).take_while(|(ours, theirs)| ours == theirs).count())
}
