//! Cobertura XML.

use crate::model::error::{Context, Result};
use crate::read::coverage::report::{CoverageReport, Landmark};
use crate::read::xml::XmlDocument;

pub fn parse(mut document: XmlDocument) -> Result<CoverageReport> {
    let mut report = CoverageReport::default();
    let mut file = None;
    // The method whose first line comes next, and the depth of its element.
    let mut method: Option<(String, usize)> = None;
    while let Some(element) = document.next_element()? {
        method.take_if(|(_, depth)| document.depth() <= *depth);
        if element.is("source") {
            report.source_roots.push(document.text_of(&element)?);
        } else if element.is("class") {
            file = Some(report.files.entry(element.required("filename")?).or_default());
        } else if element.is("method") {
            method = element.optional("name")?.map(|name| (name, document.depth()));
        } else if element.is("line") {
            let file = file.as_mut().context("a <line> is in no <class>")?;
            let line = element.required("number")?;
            file.add_line(line, element.required::<f64>("hits")? > 0.0);
            file.landmarks.extend(method.take().map(|(name, _)| (line, Landmark::Function(name))));
        }
    }
    Ok(report)
}
