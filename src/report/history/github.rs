//! A history for a GitHub Actions log. Its annotations name no file, since their lines may be long gone.

use super::{HistoryReport, human};
use crate::model::finding::Level;
use crate::report::Detail;
use crate::report::github::{SHOWN, data, property};
use crate::report::output::plain;

pub fn render(report: &HistoryReport, detail: Detail) -> String {
    let mut log = human::render(report, detail);
    let findings = report.changes.iter().flat_map(|change| change.open_findings().map(move |found| (change, found)));
    let findings: Vec<_> = findings.collect();
    for level in [Level::Error, Level::Warning] {
        for (change, finding) in findings.iter().filter(|(_, finding)| finding.level == level).take(SHOWN) {
            let title = property(&plain::title(finding));
            let description = plain::describe_in(Some(format!("in {}", change.commit.short())), finding);
            log += &format!("::{level} title={title}::{}\n", data(&description));
        }
    }
    log
}
