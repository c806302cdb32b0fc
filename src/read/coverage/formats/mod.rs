//! Tells a report's format by its content, and reads it.

mod clover;
mod cobertura;
mod go;
mod jacoco;
mod lcov;

use std::path::Path;

use anyhow::bail;

use super::report::CoverageReport;
use crate::model::error::{Context, Result, refuse};
use crate::read::xml::XmlDocument;
use crate::text;

/// A file that covers several build modules gives one report for each.
pub fn read(path: &Path) -> Result<Vec<CoverageReport>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read the coverage report {}", path.display()))?;
    parse(&text::decode(&bytes)).map_err(|error| {
        refuse(
            format!("cannot read the coverage report {}: {error:#}", path.display()),
            "name a whole LCOV, Cobertura, JaCoCo or Clover report, or a Go coverprofile",
        )
    })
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
    Ok(vec![if is_clover { clover::parse(document)? } else { cobertura::parse(document)? }])
}
