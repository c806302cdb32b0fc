use itertools::Itertools;
use strum::IntoStaticStr;

use super::listed;
use crate::model::finding::{Finding, Level, Location};
use crate::model::path::RepoPath;
use crate::model::rule_id::RuleId;
use crate::policy::Policy;
use crate::read::code::{LateTest, NamedFunction, PackageChange};
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};

pub const RULE: Rule = Rule {
    id: RuleId::ChangeUntested,
    page: include_str!("../../../docs/rules/change-untested.md"),
    reads: &[RuleInput::Code],
    unit: "source file",
    check,
};

/// How many further functions a finding points to.
const MAX_RELATED: usize = 4;

#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum UntestedReason {
    NewCode,
    NoTest,
    TestLater,
}

fn check(AuditFacts { code, policy, .. }: &AuditFacts) -> Judgement {
    let untested = code.packages.iter().flat_map(|package| untested(package, policy));
    let findings = untested.chain(code.late_tests.iter().map(test_later));
    let sources: usize = code.packages.iter().map(|package| package.changed_sources.len()).sum();
    Judgement::new(sources.max(code.late_tests.len()), findings.map(|finding| finding.offering(code.refactor_waiver())))
}

/// A package has one finding, unless overrides give its files different levels.
fn untested(package: &PackageChange, policy: &Policy) -> Vec<Finding> {
    let functions = policy.split_by_level(RULE.id, Level::Error, &package.untested, |new| &new.location.path);
    let mut findings = functions.iter().filter_map(|functions| new_code(package, functions)).collect_vec();
    if package.tests_change {
        return findings;
    }
    for files in policy.split_by_level(RULE.id, Level::Warning, &package.changed_sources, |path| path) {
        let has_new_code = functions.iter().flatten().any(|new| files.iter().any(|file| new.location.path == ***file));
        if !has_new_code {
            findings.extend(no_test(package, &files));
        }
    }
    findings
}

fn new_code(package: &PackageChange, functions: &[&NamedFunction]) -> Option<Finding> {
    let (first, others) = functions.split_first()?;
    let names = quoted_names(functions.iter().copied());
    let (subject, object) = if names.len() == 1 { ("function", "it") } else { ("functions", "them") };
    let finding = Finding::new(
        RULE.id,
        Level::Error,
        &new_code_identity(package, &names),
        first.location.clone(),
        format!("{} gains the {subject} {}, and no test for {object}", described(package), listed(&names)),
        format!("add a test that exercises {object}"),
    );
    // A waiver that was written before an override split the finding still counts.
    let finding = finding.formerly(&new_code_identity(package, &quoted_names(&package.untested)));
    let related = others.iter().take(MAX_RELATED).map(|function| function.location.clone().labelled("also new"));
    let files = functions.iter().map(|function| &function.location.path).unique();
    Some(finding.because(UntestedReason::NewCode).about(files).with_related(related))
}

fn quoted_names<'a>(functions: impl IntoIterator<Item = &'a NamedFunction>) -> Vec<String> {
    functions.into_iter().map(|function| format!("`{}`", function.name)).unique().collect()
}

fn new_code_identity<'a>(package: &'a PackageChange, names: &'a [String]) -> Vec<&'a str> {
    let start = [UntestedReason::NewCode.into(), &*package.folder];
    start.into_iter().chain(names.iter().map(String::as_str).sorted()).collect()
}

fn no_test(package: &PackageChange, files: &[&RepoPath]) -> Option<Finding> {
    let names = listed(&files.iter().map(ToString::to_string).collect_vec());
    let finding = Finding::new(
        RULE.id,
        Level::Warning,
        &[UntestedReason::NoTest.into(), &package.folder, &package.change_id.to_string()],
        Location::file(files.first()?),
        format!("code changes in {names}, and no test of {} does", described(package)),
        "add or update a test for the change",
    );
    Some(finding.because(UntestedReason::NoTest).about(files))
}

fn test_later(late: &LateTest) -> Finding {
    let finding = Finding::new(
        RULE.id,
        Level::Warning,
        &[UntestedReason::TestLater.into(), &late.source],
        Location::file(&late.source),
        format!("{} was committed before its test", late.source),
        "commit a test before its code, or squash the two commits",
    );
    let test = Location::file(&late.test).labelled(format!("its test, added in {}", late.test_commit.short()));
    finding.because(UntestedReason::TestLater).in_commit(late.source_commit).with_related([test])
}

fn described(package: &PackageChange) -> String {
    if package.folder.is_empty() { "the root package".into() } else { format!("the package in {}", package.folder) }
}
