//! Tells a report's format by its content, and reads it.

mod clover;
mod cobertura;
mod go;
mod jacoco;
mod lcov;

use std::ops::Range;
use std::path::Path;

use anyhow::bail;
use jiff::Timestamp;

use super::report::CoverageReport;
use crate::model::error::{Context, Result, refuse};
use crate::read::xml::{XmlDocument, XmlElement};
use crate::text;
use crate::transcripts::source::modified;

/// The seconds since 1970 that a report may give as its time. Reproducible builds give less.
const REAL_SECONDS: Range<i64> = 1_000_000_000..100_000_000_000;

/// A file that covers several build modules gives one report for each.
pub fn read(path: &Path) -> Result<Vec<CoverageReport>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read the coverage report {}", path.display()))?;
    let mut reports = parse(&text::decode(&bytes)).map_err(|error| {
        refuse(
            format!("cannot read the coverage report {}: {error:#}", path.display()),
            "name a whole LCOV, Cobertura, JaCoCo or Clover report, or a Go coverprofile",
        )
    })?;
    for report in &mut reports {
        report.time = report.time.into_iter().chain(modified(path)).min();
    }
    Ok(reports)
}

pub fn parse(text: &str) -> Result<Vec<CoverageReport>> {
    if text.trim_start().starts_with('<') {
        parse_xml(text)
    } else if text.lines().any(go::is_mode_line) {
        Ok(vec![go::parse(text)?])
    } else {
        Ok(vec![lcov::parse(text)?])
    }
}

fn parse_xml(text: &str) -> Result<Vec<CoverageReport>> {
    let mut document = XmlDocument::new(text);
    let root = document.next_element()?.context("it has no element")?;
    if root.is("report") {
        // JaCoCo always names its report. Other tools have a root element of this name too.
        root.required::<String>("name")?;
        return jacoco::parse(document);
    }
    if !root.is("coverage") {
        bail!("its root element is neither <coverage> nor <report>");
    }
    // Cobertura and Clover have the same root element.
    let is_clover = document.clone().next_element()?.is_some_and(|child| child.is("project"));
    let report = if is_clover { clover::parse(document)? } else { cobertura::parse(document)? };
    Ok(vec![CoverageReport { time: time_of(&root), ..report }])
}

/// Tools give a report's time in seconds or in milliseconds.
fn time_of(root: &XmlElement) -> Option<Timestamp> {
    let number: i64 = ["timestamp", "generated"].iter().find_map(|name| root.optional(name).ok().flatten())?;
    let seconds = [number, number / 1000].into_iter().find(|seconds| REAL_SECONDS.contains(seconds))?;
    Timestamp::from_second(seconds).ok()
}
