use std::cell::OnceCell;

use itertools::Itertools;
use strum::IntoStaticStr;

use super::listed;
use crate::model::finding::{Finding, Level, Location};
use crate::model::folders::folders_around;
use crate::model::path::RepoPath;
use crate::model::rule_id::RuleId;
use crate::read::code::{LateTest, NamedFunction, PackageChange};
use crate::read::reach::{ManifestWords, TestRoute};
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
/// How many changed test files of other packages are followed to see whether they use a package.
const MAX_FOLLOWED_TESTS: usize = 8;
/// Where the tests of more packages change, only their manifests show which packages they use.
const MAX_FOLLOWED_PACKAGES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum UntestedReason {
    NewCode,
    Unreached,
    NoTest,
    TestLater,
}

impl UntestedReason {
    fn level(self) -> Level {
        if self == Self::NewCode { Level::Error } else { Level::Warning }
    }
}

/// What a range does to the tests that count for a package.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TestWork {
    Nothing,
    Changed,
    /// Tests are added to a package that depends on this one. They count only for the functions that a test can reach.
    AddedToDependent,
    Added,
}

/// The packages whose tests change.
struct TestedPackages<'a> {
    packages: Vec<&'a PackageChange>,
    manifest_words: OnceCell<ManifestWords>,
}

fn check(facts: &AuditFacts) -> Judgement {
    let code = &facts.code;
    let with_test_work = code.packages.iter().filter(|package| package.tests_change).collect_vec();
    let tested = TestedPackages { packages: with_test_work, manifest_words: OnceCell::new() };
    let untested = code.packages.iter().flat_map(|package| judge(facts, package, &tested));
    let late_tests = code.late_tests.iter().filter(|late| !facts.policy.paths.is_tooling(&late.source));
    let findings = untested.chain(late_tests.map(test_later));
    let sources: usize = code.packages.iter().map(|package| package.changed_sources.len()).sum();
    Judgement::new(sources.max(code.late_tests.len()), findings.map(|finding| finding.offering(code.refactor_waiver())))
}

/// A package has one finding, unless overrides give its files different levels.
fn judge(facts: &AuditFacts, package: &PackageChange, tested: &TestedPackages) -> Vec<Finding> {
    if package.needing_tests.is_empty() {
        return Vec::new();
    }
    let work = test_work(facts, package, tested);
    let (reason, route) = match work {
        TestWork::Added => (UntestedReason::Unreached, TestRoute::AnyCode),
        TestWork::AddedToDependent => (UntestedReason::NewCode, TestRoute::AnyCode),
        TestWork::Changed | TestWork::Nothing => (UntestedReason::NewCode, TestRoute::NewCode),
    };
    let mut functions = Vec::new();
    if work == TestWork::Added || !package.changes_named_data {
        functions = functions_without_test(facts, package, route);
        functions.retain(|function| is_in_any(function, &package.needing_tests));
        functions.retain(|function| !facts.code.excused_functions.has(&function.location.path, &function.name));
        functions.retain(|function| work != TestWork::Added || !facts.code.may_be_reached_unseen(&function.name));
    }

    let mut findings = Vec::new();
    let whole_names = quoted_names(&functions);
    for part in facts.policy.split_by_level(RULE.id, reason.level(), &functions, |new| &new.location.path) {
        let finding = about_functions(reason, package, &part.into_iter().copied().collect_vec());
        // A waiver that was written before an override split the finding still counts.
        findings.push(finding.formerly(&functions_identity(reason, package, &whole_names)));
    }
    if work == TestWork::Nothing && package.shows_new_behaviour {
        for files in facts.policy.split_by_level(RULE.id, Level::Warning, &package.needing_tests, |path| path) {
            if !functions.iter().any(|function| is_in_any(function, files.iter().copied())) {
                findings.push(no_test(package, &files));
            }
        }
    }
    if findings.is_empty() {
        return findings;
    }
    let former_names = quoted_names(&functions_without_test(facts, package, TestRoute::NewCodeByWords));
    findings.into_iter().map(|finding| with_former_identities(finding, package, &former_names)).collect()
}

fn is_in_any<'a>(function: &NamedFunction, files: impl IntoIterator<Item = &'a RepoPath>) -> bool {
    files.into_iter().any(|path| path[..] == function.location.path)
}

fn functions_without_test<'a>(
    facts: &AuditFacts,
    package: &'a PackageChange,
    route: TestRoute,
) -> Vec<&'a NamedFunction> {
    let changed = package.changed_tests.iter().chain(&package.changed_sources).collect_vec();
    facts.reach.without_test(&package.new_functions, route, &changed, &facts.code)
}

/// A package's own tests count, and so do those of the packages that use it.
fn test_work(facts: &AuditFacts, package: &PackageChange, tested: &TestedPackages) -> TestWork {
    if package.tests_grow {
        return TestWork::Added;
    }
    let mut work = if package.tests_change { TestWork::Changed } else { TestWork::Nothing };
    if tested.packages.len() > MAX_FOLLOWED_PACKAGES {
        let mut around = folders_around(&package.folder).filter_map(|folder| facts.code.package(folder));
        if around.any(|outer| outer.tests_grow) {
            return TestWork::Added;
        }
        let folders = tested.packages.iter().map(|other| other.folder.as_str());
        let words = tested.manifest_words.get_or_init(|| facts.reach.manifest_words(folders));
        let may_be_used = !package.new_functions.is_empty() || facts.reach.is_named_in(words, &package.folder);
        return if may_be_used { TestWork::AddedToDependent } else { work };
    }
    for other in &tested.packages {
        let its_work = match other.tests_grow {
            true if holds(facts, other, package) => TestWork::Added,
            // Another package's snapshots also change for reasons that have nothing to do with a new function.
            true if !other.changed_tests.is_empty() => TestWork::AddedToDependent,
            _ => TestWork::Changed,
        };
        if its_work > work && may_test(facts, other, package) {
            work = its_work;
        }
    }
    work
}

/// Whether one package lies around another, or has nothing but tests, which may run any code.
fn holds(facts: &AuditFacts, outer: &PackageChange, package: &PackageChange) -> bool {
    folders_around(&package.folder).contains(&outer.folder.as_str())
        || facts.policy.paths.is_test_data(&format!("{}/", outer.folder))
}

fn may_test(facts: &AuditFacts, other: &PackageChange, package: &PackageChange) -> bool {
    if holds(facts, other, package) || facts.reach.depends_on(&other.folder, &package.folder) {
        return true;
    }
    let tests = other.changed_tests.iter().take(MAX_FOLLOWED_TESTS);
    tests.cartesian_product(&package.needing_tests).any(|(test, source)| facts.reach.file_reaches(test, source))
}

fn about_functions(reason: UntestedReason, package: &PackageChange, functions: &[&NamedFunction]) -> Finding {
    let lack = if reason == UntestedReason::Unreached { "no test can reach" } else { "no test for" };
    let names = quoted_names(functions);
    let (subject, object) = if names.len() == 1 { ("function", "it") } else { ("functions", "them") };
    let finding = Finding::new(
        RULE.id,
        reason.level(),
        &functions_identity(reason, package, &names),
        functions[0].location.clone(),
        format!("{} gains the {subject} {}, and {lack} {object}", described(package), listed(&names)),
        format!("add a test that exercises {object}"),
    );
    let related =
        functions[1..].iter().take(MAX_RELATED).map(|function| function.location.clone().labelled("also new"));
    let files = functions.iter().map(|function| &function.location.path).unique();
    finding.because(reason).about(files).with_related(related)
}

fn quoted_names(functions: &[&NamedFunction]) -> Vec<String> {
    functions.iter().map(|function| format!("`{}`", function.name)).unique().collect()
}

fn functions_identity<'a>(reason: UntestedReason, package: &'a PackageChange, names: &'a [String]) -> Vec<&'a str> {
    [reason.into(), &*package.folder].into_iter().chain(names.iter().map(String::as_str).sorted()).collect()
}

fn no_test(package: &PackageChange, files: &[&RepoPath]) -> Finding {
    let names = listed(&files.iter().map(ToString::to_string).collect_vec());
    let finding = Finding::new(
        RULE.id,
        Level::Warning,
        &[UntestedReason::NoTest.into(), &package.folder, &package.change_id.to_string()],
        Location::file(files[0]),
        format!("code changes in {names}, and no test of {} does", described(package)),
        "add or update a test for the change",
    );
    finding.because(UntestedReason::NoTest).about(files)
}

/// The first release found fewer functions, in fewer languages, and took any word of a test for a mention.
/// So it may have given the same change another reason, or other functions.
fn with_former_identities(finding: Finding, package: &PackageChange, names: &[String]) -> Finding {
    finding.formerly(&functions_identity(UntestedReason::NewCode, package, names)).formerly(&[
        UntestedReason::NoTest.into(),
        &package.folder,
        &package.change_id.to_string(),
    ])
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
