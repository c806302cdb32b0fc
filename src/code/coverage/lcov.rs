//! LCOV tracefiles.

use anyhow::ensure;
use lcov::Record;

use super::{Report, record};
use crate::error::{Context, Result};

pub fn parse(text: &str) -> Result<Report> {
    let (mut report, mut file) = (Report::new(), None);
    // Tools disagree on the records for functions and branches, and only those for lines are needed.
    let is_needed = |line: &str| line.starts_with("SF:") || line.starts_with("DA:") || line == "end_of_record";
    for (index, line) in text.lines().map(str::trim).enumerate().filter(|(_, line)| is_needed(line)) {
        let at = || format!("line {}", index + 1);
        match line.parse().with_context(at)? {
            Record::SourceFile { path } => file = Some(report.entry(path.display().to_string()).or_default()),
            Record::LineData { line, count, .. } => {
                record(file.as_mut().context("DA comes before SF").with_context(at)?, line as usize, count > 0);
            }
            _ => file = None,
        }
    }
    ensure!(file.is_none(), "it is cut off");
    Ok(report)
}
