//! LCOV tracefiles.

use anyhow::ensure;
use lcov::Record;

use crate::model::error::{Context, Result};
use crate::read::coverage::report::{CoverageReport, Landmark, ReportedFile};

pub fn parse(text: &str) -> Result<CoverageReport> {
    let mut report = CoverageReport::default();
    let mut file: Option<&mut ReportedFile> = None;
    let mut functions = FunctionRecords::default();
    for (index, line) in text.lines().map(str::trim).enumerate() {
        if !is_about_lines(line) {
            if let (Some(file), Some((start, name))) = (&mut file, functions.read(line)) {
                file.landmarks.push((start, Landmark::Function(name.into())));
            }
            continue;
        }
        let place = || format!("line {}", index + 1);
        match line.parse().with_context(place)? {
            Record::SourceFile { path } => file = Some(report.file(&path.to_string_lossy())),
            Record::LineData { line, count, checksum } => {
                let file = file.as_mut().context("DA comes before SF").with_context(place)?;
                file.add_line(line as usize, count > 0);
                file.landmarks.extend(checksum.map(|checksum| (line as usize, Landmark::Checksum(checksum))));
            }
            _ => file = None,
        }
    }
    ensure!(file.is_none(), "it is cut off");
    // The format has no heading, so any other text would pass for an empty report.
    ensure!(!report.files.is_empty(), "it lists no source file");
    Ok(report)
}

/// Tools disagree on the other records, so a fault in one of those is no fault of the report.
fn is_about_lines(line: &str) -> bool {
    line.starts_with("SF:") || line.starts_with("DA:") || line == "end_of_record"
}

/// Reads `FN:START,NAME` and `FN:START,END,NAME`, and the pair `FNL:INDEX,START,END` and `FNA:INDEX,HITS,NAME`.
#[derive(Default)]
struct FunctionRecords {
    /// The start that the latest `FNL` gave.
    start: Option<usize>,
}

impl FunctionRecords {
    /// The line and the name of a function, if a record completes them.
    fn read<'a>(&mut self, record: &'a str) -> Option<(usize, &'a str)> {
        let (kind, fields) = record.split_once(':')?;
        let mut fields = fields.split(',');
        match kind {
            "FN" => Some((fields.next()?.parse().ok()?, fields.next_back()?)),
            "FNA" => Some((self.start?, fields.next_back()?)),
            "FNL" => {
                self.start = fields.nth(1).and_then(|start| start.parse().ok());
                None
            }
            _ => None,
        }
    }
}
