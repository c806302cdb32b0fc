//! JUnit XML: a suite for each rule, and a case for each finding.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::output::plain;
use super::{Report, RuleRun};
use crate::lab::{ProofVerdict, TestProof};
use crate::model::error::Result;
use crate::model::finding::{Finding, Level};
use crate::read::input::FailOn;
use crate::text::counted;
use crate::ui::safe;

pub fn render(report: &Report) -> Result<String> {
    let proof = report.model.proof.iter().flat_map(|proof| &proof.tests).map(proof_case);
    let unaudited = report.unaudited.iter().map(|gap| case(&gap.path, skipped(&gap.why)));
    let notices = report.notices.iter().map(|notice| case(notice, skipped(notice)));
    let rules = report.runs.iter().map(|run| rule_suite(report, run));
    let unshown = report.unshown().into_iter().map(|(path, why)| case(path, skipped(&why.to_string())));
    let others =
        [suite("proof", proof), suite("not shown test-first", unshown), suite("unaudited", notices.chain(unaudited))];

    let mut document = quick_junit::Report::new(env!("CARGO_PKG_NAME"));
    document.add_test_suites(rules.chain(others).filter(|suite| !suite.test_cases.is_empty()));
    Ok(document.to_string()?)
}

fn rule_suite(report: &Report, run: &RuleRun) -> TestSuite {
    let id = run.rule.id;
    let findings = report.findings.iter().filter(|finding| finding.rule == id);
    let mut cases: Vec<_> = findings.map(|finding| finding_case(report, finding)).collect();
    if cases.is_empty() {
        let status = if run.checked == 0 { skipped("nothing to check") } else { TestCaseStatus::success() };
        cases.push(case(id.into(), status));
    }
    let mut suite = suite(id.into(), cases);
    suite.add_property(("checked", &*counted(run.checked, run.rule.unit)));
    suite
}

fn finding_case(report: &Report, finding: &Finding) -> TestCase {
    // Viewers merge cases that share a name.
    let name = format!("{}: {} [{}]", finding.level, finding.message, finding.fingerprint);
    let description = plain::describe(report, finding);
    let mut case = case(&name, TestCaseStatus::success());
    if !finding.is_open() {
        case.status = skipped(&plain::way_out(finding));
    } else if finding.level == Level::Error || report.fail_on == FailOn::Warning {
        case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        case.status.set_type(plain::title(finding)).set_message(safe::line(&finding.message));
        case.status.set_description(&*description);
    }
    case.set_system_out(description);
    let (path, line) = plain::place(finding);
    located(case, path, line)
}

/// The case for a new test. It never fails: whether a verdict is a fault is for `test-proves-nothing` to say.
fn proof_case(test: &TestProof) -> TestCase {
    let verdict = test.verdict.to_string();
    let status = match test.verdict {
        ProofVerdict::Proven | ProofVerdict::NeedsChangeToBuild => TestCaseStatus::success(),
        ProofVerdict::PassesWithoutChange | ProofVerdict::Inconclusive | ProofVerdict::NotRun => skipped(&verdict),
    };
    let mut case = case(&format!("{}: {}", test.path, test.test), status);
    case.add_property(("verdict", &*verdict));
    located(case, &test.path, test.line)
}

pub(super) fn suite(name: &str, cases: impl IntoIterator<Item = TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(name);
    for mut case in cases {
        case.set_classname(name);
        suite.add_test_case(case);
    }
    suite
}

pub(super) fn case(name: &str, status: TestCaseStatus) -> TestCase {
    TestCase::new(safe::line(name), status)
}

fn located(mut case: TestCase, path: &str, line: usize) -> TestCase {
    case.extra.extend([("file".into(), safe::line(path).into()), ("line".into(), line.to_string().into())]);
    case
}

pub(super) fn skipped(why: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(safe::line(why));
    status
}
