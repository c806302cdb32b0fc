use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{finding, pending_finding, step, write_at};
use crate::cycle::{FileWrite, NeverFailed, PendingWrite, WorkUnit};
use crate::lab::ProofVerdict;
use crate::languages::Subject;
use crate::model::event::{EditKind, EventKind};
use crate::model::finding::{Finding, Level};
use crate::model::path::RepoPath;
use crate::model::rule_id::RuleId;
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput, remedies};

pub const RULE: Rule = Rule {
    id: RuleId::TestNeverFailed,
    page: include_str!("../../../docs/rules/test-never-failed.md"),
    reads: &[RuleInput::Sessions, RuleInput::Code],
    unit: "work unit",
    check,
};

/// The reach of a test is looked up for only this many of the likeliest pairs of a test and a source file.
const MOST_PAIRS: usize = 64;

fn check(facts: &AuditFacts) -> Judgement {
    let new_tests = NewTestFiles::new(facts);
    let mut findings = Vec::new();
    for (position, unit) in facts.cycle.units.iter().enumerate() {
        if let Some(found) = new_tests.never_failed(unit) {
            findings.extend(report(found, facts).map(|finding| finding.in_work_unit(position)));
        }
    }
    findings.extend(facts.cycle.pending_writes.iter().filter_map(|pending| report_pending(pending, facts)));
    Judgement::new(super::judged_units(facts), findings)
}

/// The guard's finding on code that is about to be written, after which a new test could no longer be seen to fail.
fn report_pending(pending: &PendingWrite, facts: &AuditFacts) -> Option<Finding> {
    let test_file = pending.haste.unrun_test.as_ref()?;
    let message = format!("{} is written before the new test in {test_file} has run", pending.write.path);
    let help = "save the test by itself, run it and see it fail, and then write the code; a stub may come first";
    Some(pending_finding(RULE.id, Level::Error, pending, test_file, message, help, facts))
}

/// The files to which the range, from its base to its head, adds tests.
struct NewTestFiles<'a> {
    files: FxHashSet<&'a RepoPath>,
    facts: &'a AuditFacts,
}

impl<'a> NewTestFiles<'a> {
    fn new(facts: &'a AuditFacts) -> Self {
        Self { files: facts.code.new_tests().iter().map(|test| &test.path).collect(), facts }
    }

    /// A unit's tests that never failed, unless they may only have moved or been written out again.
    fn never_failed(&self, unit: &'a WorkUnit) -> Option<&'a NeverFailed> {
        let found = unit.never_failed.as_deref()?;
        if found.tests.iter().all(|test| self.only_rewrites(test)) {
            return None;
        }
        if found.origins.is_empty() {
            return Some(found);
        }
        // Where the range shows that the tests are new, deleting others is no excuse.
        let are_new = found.tests.iter().any(|test| self.files.contains(&test.path));
        let may_have_moved = found.origins.iter().any(|path| self.may_gain_tests(path));
        if are_new && !may_have_moved { Some(found) } else { None }
    }

    /// Whether a write replaced a whole file of the base, to which the range adds no test.
    fn only_rewrites(&self, test: &FileWrite) -> bool {
        let is_whole = write_at(test.at, self.facts).is_some_and(|write| write.kind == EditKind::Rewrites);
        let is_in_base = self.facts.history.change(&test.path).is_some_and(|change| change.before.is_some());
        is_whole && is_in_base && !self.files.contains(&test.path)
    }

    /// The range's two ends do not show a test that it adds to this file and then moves to another.
    fn may_gain_tests(&self, path: &RepoPath) -> bool {
        let changes = self.facts.history.commits.iter().flat_map(|commit| &commit.changes);
        let mut events = self.facts.sessions.all.iter().flat_map(|session| &session.events);
        changes.filter(|change| change.path == *path).count() > 1
            || events.any(|event| adds_tests_to(&event.kind, path))
    }
}

fn adds_tests_to(event: &EventKind, path: &RepoPath) -> bool {
    matches!(event, EventKind::Write(write) if write.tests_added > 0 && write.path.as_ref() == Some(path))
}

fn report(found: &NeverFailed, facts: &AuditFacts) -> Option<Finding> {
    let (test, code) = likeliest_pair(found, facts)?;
    let source = &code.path;
    let test_file = &test.path;
    let mut proofs = facts.proof.iter().flat_map(|proof| &proof.tests);
    let is_proven = proofs
        .any(|proof| proof.verdict == ProofVerdict::Proven && found.tests.iter().any(|test| test.path == proof.path));
    let level = if is_proven || found.is_inferred { Level::Warning } else { Level::Error };
    let help = if is_proven {
        "--prove shows that it can fail; next time, run it before writing the code".into()
    } else {
        let prove = if remedies::can_prove(test_file, facts) { "audit with --prove, or " } else { "" };
        let command = remedies::restore_command(source, facts);
        format!(
            "show that the test can fail: {prove}have the agent run it\nwith the change stashed or reverted{command}"
        )
    };
    let message =
        format!("a new test in {test_file} never failed without its code: it first ran after {source} was written");

    let mut timeline = [
        (code.at, format!("wrote {source}")),
        (test.at, format!("added the test to {test_file}")),
        (found.pass, "ran it, and it passed".into()),
    ];
    timeline.sort_by_key(|(at, _)| *at);
    let finding = finding(RULE.id, level, found.tests.first()?.at, source, message, help, facts);
    Some(finding.with_related(timeline.map(|(at, label)| step(at, label, facts))))
}

/// A test, and the source file that it is likeliest to be about.
fn likeliest_pair<'a>(found: &'a NeverFailed, facts: &AuditFacts) -> Option<(&'a FileWrite, &'a FileWrite)> {
    let pairs = found.tests.iter().cartesian_product(&found.code);
    // A file that an override spares must not stand for one that it does not.
    let by_kinship = pairs.sorted_by_cached_key(|(test, code)| {
        let level = facts.policy.level_for(RULE.id, Some(&code.path), Level::Error);
        (level.is_none(), level, Reverse(kinship(&code.path, &test.path)))
    });
    by_kinship.take(MOST_PAIRS).find_or_first(|(test, code)| facts.reach.file_reaches(&test.path, &code.path))
}

/// How likely it is that a test file is about a source file: by name, then by folder.
fn kinship(source: &str, test: &str) -> (bool, usize) {
    let is_namesake = Subject::of(test).mentions(&Subject::of(source));
    (is_namesake, source.split('/').zip(test.split('/')).take_while(|(ours, theirs)| ours == theirs).count())
}
