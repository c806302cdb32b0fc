//! The report for a terminal.

use super::Report;

pub fn render(report: &Report) -> String {
    format!("{}\n\n{}\n", report.heading(), report.verdict())
}
