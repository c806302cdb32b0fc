//! The report for a GitHub Actions log: what a person reads, then the annotations.

use super::output::plain;
use super::{Detail, Report, human};
use crate::model::finding::{Finding, Level};
use crate::text::counted;
use crate::ui::safe;

/// GitHub shows this many annotations of each level for a step, and drops the rest unsaid.
pub(super) const SHOWN: usize = 10;
const NOTICE_LENGTH: usize = 4000;

pub fn render(report: &Report, detail: Detail) -> String {
    let mut lines = Vec::new();
    let mut notices = Vec::new();
    for level in [Level::Error, Level::Warning] {
        let mut open = report.findings.iter().filter(|finding| finding.is_open() && finding.level == level);
        lines.extend(open.by_ref().take(SHOWN).map(|finding| annotation(report, finding)));
        if let more @ 1.. = open.count() {
            notices.push(format!("The log and the job summary list {}.", counted(more, &format!("more {level}"))));
        }
    }
    if let count @ 1.. = report.unaudited.len() {
        notices.push(format!("{} could not be audited: the log says why.", counted(count, "item")));
    }
    let notices = notices.iter().chain(&report.notices).take(SHOWN);
    lines.extend(notices.map(|text| format!("::notice title=tdd-audit::{}", data(&plain::cut(text, NOTICE_LENGTH)))));
    lines.into_iter().fold(human::render(report, detail), |log, line| log + &line + "\n")
}

fn annotation(report: &Report, finding: &Finding) -> String {
    let (path, line) = plain::place(finding);
    let file = property(path);
    let title = property(&plain::title(finding));
    format!("::{} file={file},line={line},title={title}::{}", finding.level, data(&plain::describe(report, finding)))
}

pub(super) fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

pub(super) fn property(text: &str) -> String {
    data(&safe::line(text)).replace(':', "%3A").replace(',', "%2C")
}
