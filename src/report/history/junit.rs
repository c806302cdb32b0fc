//! A history as JUnit XML: one suite, with a case for each change.

use itertools::Itertools;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus};

use super::{ChangeOutcome, ChangeReport, HistoryReport};
use crate::model::error::Result;
use crate::report::junit::{case, skipped, suite};
use crate::report::output::plain;
use crate::ui::safe;

pub fn render(report: &HistoryReport) -> Result<String> {
    let changes = report.changes.iter().map(|change| change_case(change, change.outcome(report.fail_on)));
    let mut unaudited = report.all_notices().iter().map(|notice| case(notice, skipped(notice))).collect_vec();
    for (change, gap) in report.gaps() {
        unaudited.push(case(&format!("{} {}", change.commit.short(), gap.path), skipped(&gap.why)));
    }
    let suites = [suite("changes", changes), suite("unaudited", unaudited)];
    let mut document = quick_junit::Report::new(env!("CARGO_PKG_NAME"));
    document.add_test_suites(suites.into_iter().filter(|suite| !suite.test_cases.is_empty()));
    Ok(document.to_string()?)
}

fn change_case(change: &ChangeReport, outcome: ChangeOutcome) -> TestCase {
    let mut case = case(&format!("{} {}", change.commit.short(), change.title), TestCaseStatus::success());
    let mut findings =
        change.open_findings().map(|found| format!("{}: {}", found.rule, plain::describe_in(None, found)));
    let description = findings.join("\n\n");
    if let Some(why) = &change.error {
        case.status = TestCaseStatus::non_success(NonSuccessKind::Error);
        case.status.set_message(safe::line(why));
    } else if outcome == ChangeOutcome::Failed {
        case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        case.status.set_message(change.rules()).set_description(description);
    } else if outcome == ChangeOutcome::Warned {
        case.set_system_out(description);
    }
    case
}
