//! Clover XML, as PHPUnit, Istanbul and OpenClover write it.

use crate::model::error::{Context, Result};
use crate::read::coverage::report::{CoverageReport, Landmark};
use crate::read::xml::{XmlDocument, XmlElement};

pub fn parse(mut document: XmlDocument) -> Result<CoverageReport> {
    let mut report = CoverageReport::default();
    let mut file = None;
    while let Some(element) = document.next_element()? {
        if element.is("file") {
            // PHPUnit has the whole path in `name`. The others have only its last part there.
            let path: String = match element.optional("path")? {
                Some(path) => path,
                None => element.required("name")?,
            };
            file = Some(report.file(&path));
        } else if element.is("line") {
            let file = file.as_mut().context("a <line> is in no <file>")?;
            let line = element.required("num")?;
            file.add_line(line, ran(&element)?);
            // Only the line of a method has a name.
            file.landmarks.extend(element.optional("name")?.map(|name| (line, Landmark::Function(name))));
        }
    }
    Ok(report)
}

fn ran(line: &XmlElement) -> Result<bool> {
    if let Some(count) = line.optional::<f64>("count")? {
        return Ok(count > 0.0);
    }
    // For a condition, OpenClover says only how often it was true and how often false.
    Ok(line.required::<f64>("truecount")? + line.required::<f64>("falsecount")? > 0.0)
}
