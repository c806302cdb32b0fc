//! Go's coverprofile: `mode: set`, then a line such as `example.com/shop/fee.go:3.21,5.2 1 0` for each block.

use crate::model::error::{Context, Result};
use crate::read::coverage::report::{CoverageReport, Landmark};

struct GoBlock<'a> {
    file: &'a str,
    first_line: usize,
    first_column: usize,
    last_line: usize,
    statements: u64,
    hits: u64,
}

pub fn is_mode_line(line: &str) -> bool {
    line.trim().strip_prefix("mode:").is_some_and(|mode| matches!(mode.trim(), "set" | "count" | "atomic"))
}

pub fn parse(text: &str) -> Result<CoverageReport> {
    let mut report = CoverageReport::default();
    for (index, line) in text.lines().map(str::trim).enumerate().skip_while(|(_, line)| !is_mode_line(line)) {
        // Profiles that were joined with `cat` have several mode lines.
        if line.is_empty() || is_mode_line(line) {
            continue;
        }
        let block = parse_block(line).with_context(|| format!("line {} is not a block of code", index + 1))?;
        let file = report.file(block.file);
        if block.statements > 0 && block.first_line > 0 {
            file.add_block(block.first_line, block.last_line, block.hits > 0);
            file.landmarks.push((block.first_line, Landmark::Column(block.first_column)));
        }
    }
    Ok(report)
}

fn parse_block(line: &str) -> Option<GoBlock<'_>> {
    let (file, rest) = line.rsplit_once(':')?;
    let mut fields = rest.split_whitespace();
    let (start, end) = fields.next()?.split_once(',')?;
    let (first_line, first_column) = parse_position(start)?;
    let (end_line, end_column) = parse_position(end)?;
    // The end is the first place after the block.
    let last_line = if end_column == 1 { end_line.saturating_sub(1) } else { end_line };
    let statements = fields.next()?.parse().ok()?;
    let hits = fields.next()?.parse().ok()?;
    Some(GoBlock { file, first_line, first_column, last_line, statements, hits })
}

/// `3.21` is line 3, column 21.
fn parse_position(position: &str) -> Option<(usize, usize)> {
    let (line, column) = position.split_once('.')?;
    Some((line.parse().ok()?, column.parse().ok()?))
}
