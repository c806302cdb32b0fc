//! Cobertura XML.

use crate::model::error::{Context, Result};
use crate::read::coverage::report::CoverageReport;
use crate::read::xml::XmlDocument;

pub fn parse(mut document: XmlDocument) -> Result<CoverageReport> {
    let mut report = CoverageReport::default();
    let mut file = None;
    while let Some(element) = document.next_element()? {
        if element.is("source") {
            report.source_roots.push(document.text_of(&element)?);
        } else if element.is("class") {
            file = Some(report.files.entry(element.required("filename")?).or_default());
        } else if element.is("line") {
            let hits: f64 = element.required("hits")?;
            file.as_mut().context("a <line> is in no <class>")?.add_line(element.required("number")?, hits > 0.0);
        }
    }
    Ok(report)
}
