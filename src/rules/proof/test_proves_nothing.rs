use itertools::Itertools;

use crate::lab::{Proof, TestProof, WhyNotTried};
use crate::model::finding::{Finding, Level, Location};
use crate::model::rule_id::RuleId;
use crate::read::code::PackageChange;
use crate::read::code::pieces::ShowsOnly;
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule};
use crate::text::counted;

pub const RULE: Rule = Rule {
    id: RuleId::TestProvesNothing,
    page: include_str!("../../../docs/rules/test-proves-nothing.md"),
    // `--prove` reads the code for it, and without that it has nothing to check.
    reads: &[],
    unit: "changed test",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    let Some(proof) = &facts.proof else { return Judgement::default() };
    let judged = proof.tests.iter().filter(|test| test.verdict.is_known()).count();
    let changed = facts.code.packages.iter().filter(|package| !package.changed_sources.is_empty());
    Judgement::new(judged, changed.filter_map(|package| finding(facts, package, proof)))
}

fn finding(facts: &AuditFacts, package: &PackageChange, proof: &Proof) -> Option<Finding> {
    let tests = proof.tests.iter().filter(|test| exercises(facts, test, package)).collect_vec();
    let may_need_change = |test: &&TestProof| test.verdict.needs_change() || test.asks_more && !test.verdict.is_known();
    if tests.iter().any(may_need_change) {
        return None;
    }
    // A test in another package that changes is that package's to answer for.
    let is_its_own =
        |test: &TestProof| test.package == package.folder || facts.code.changed_sources(&test.package).is_empty();
    let idle = tests.into_iter().filter(|test| test.asks_more && is_its_own(test)).collect_vec();
    let (first, others) = idle.split_first()?;

    let kind = if idle.iter().all(|test| test.is_new) { "new test" } else { "changed test" };
    let subject = match others {
        [] => format!("the {kind} {} passes", first.test),
        _ => format!("all {} pass", counted(idle.len(), kind)),
    };
    let change = match &package.changed_sources[..] {
        [source] => source.to_string(),
        sources => counted(sources.len(), "source file"),
    };
    let names = identifying_names(&idle, package);
    let identity = [&package.folder].into_iter().chain(&names).map(String::as_str).collect_vec();
    let message = format!("{subject} without the change to {change}");
    let (level, help) = if let Some(help) = where_else_to_prove(package, facts, proof) {
        (Level::Warning, help)
    } else if changes_nothing_that_runs(package, facts) {
        (Level::Warning, "no running test can see a change to types or names alone; check that the test is wanted")
    } else {
        (Level::Error, "add a test that fails on the old code")
    };
    let finding = Finding::new(RULE.id, level, &identity, place(first), message, help);
    let finding = finding.about(&package.changed_sources);
    Some(finding.with_related(others.iter().map(|test| place(test))).offering(facts.code.refactor_waiver()))
}

/// The advice for a package whose whole change may show only elsewhere, so that no test here need notice it.
fn where_else_to_prove(package: &PackageChange, facts: &AuditFacts, proof: &Proof) -> Option<&'static str> {
    let mut advice = None;
    for (position, piece) in facts.code.pieces.pieces.iter().enumerate() {
        if piece.package != package.folder {
            continue;
        }
        let why_not_tried = proof.all_pieces().get(position).and_then(|proof| proof.why_not_tried);
        advice = Some(match (why_not_tried, piece.shows) {
            (Some(WhyNotTried::NotInBuild), _) => {
                "this build leaves the change out; run --prove on the platform or with the feature that has it"
            }
            (_, Some(ShowsOnly::OnSomePlatforms)) => {
                "the change lies under a check of the platform; run --prove on the platform that it is for"
            }
            (_, Some(ShowsOnly::ToACheckerOfMemory)) => {
                "a fault in unsafe code may show only to a checker such as Miri; have prove.command run the test under it"
            }
            (_, None) => return None,
        });
    }
    advice
}

/// Whether a package's change has no piece to undo and needs no test, as when only its types change.
fn changes_nothing_that_runs(package: &PackageChange, facts: &AuditFacts) -> bool {
    let change = &facts.code.pieces;
    let has_pieces = change.pieces.iter().any(|piece| piece.package == package.folder);
    !has_pieces && package.needing_tests.is_empty() && !package.loses_function && !change.only_removes_code()
}

/// Whether a test is in a package, or reaches one of its changed files from a package that depends on it.
fn exercises(facts: &AuditFacts, test: &TestProof, package: &PackageChange) -> bool {
    test.package == package.folder
        || package.changed_sources.iter().any(|source| facts.reach.file_reaches(&test.path, source))
}

/// Stored waivers know a finding by the package's own new tests, if it has any.
fn identifying_names(tests: &[&TestProof], package: &PackageChange) -> Vec<String> {
    let own_and_new = tests.iter().copied().filter(|test| test.is_new && test.package == package.folder).collect_vec();
    let identifying = if own_and_new.is_empty() { tests } else { &own_and_new };
    identifying.iter().map(|test| test.scope.iter().chain([&test.test]).join(" ")).sorted().collect()
}

fn place(test: &TestProof) -> Location {
    Location::line(&test.path, test.line).labelled("passes without the change")
}
