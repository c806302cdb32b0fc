//! JaCoCo XML.

use crate::model::error::{Context, Result};
use crate::read::coverage::report::CoverageReport;
use crate::read::xml::XmlDocument;

/// One report for each `<group>`, which is a build module: two modules may hold files of the same name.
pub fn parse(mut document: XmlDocument) -> Result<Vec<CoverageReport>> {
    let mut reports = Vec::new();
    let mut report = CoverageReport::default();
    let mut package = String::new();
    let mut file = None;
    while let Some(element) = document.next_element()? {
        if element.is("group") {
            file = None;
            reports.push(report);
            report = CoverageReport { module: element.optional("name")?, ..CoverageReport::default() };
        } else if element.is("package") {
            package = element.required("name")?;
        } else if element.is("sourcefile") {
            let name: String = element.required("name")?;
            file = Some(report.file(format!("{package}/{name}").trim_start_matches('/')));
        } else if element.is("line") {
            let covered_instructions: u64 = element.optional("ci")?.unwrap_or(0);
            let file = file.as_mut().context("a <line> is in no <sourcefile>")?;
            file.add_line(element.required("nr")?, covered_instructions > 0);
        }
    }
    reports.push(report);
    Ok(reports)
}
