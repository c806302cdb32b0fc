//! JaCoCo XML.

use crate::model::error::{Context, Result};
use crate::read::coverage::report::{CoverageReport, Landmark, ReportedFile};
use crate::read::xml::XmlDocument;

/// One report for each `<group>`, which is a build module: two modules may hold files of the same name.
pub fn parse(mut document: XmlDocument) -> Result<Vec<CoverageReport>> {
    let mut reports = Vec::new();
    let mut report = CoverageReport::default();
    let mut package = String::new();
    let mut file: Option<&mut ReportedFile> = None;
    while let Some(element) = document.next_element()? {
        if element.is("group") {
            file = None;
            reports.push(report);
            report = CoverageReport { module: element.optional("name")?, ..CoverageReport::default() };
        } else if element.is("package") {
            package = element.required("name")?;
        } else if element.is("class") {
            let name: Option<String> = element.optional("sourcefilename")?;
            file = name.map(|name| report.file(&path_in(&package, &name)));
        } else if element.is("method") {
            if let (Some(file), Some(line), Some(name)) =
                (&mut file, element.optional("line")?, element.optional("name")?)
            {
                file.landmarks.push((line, Landmark::Function(name)));
            }
        } else if element.is("sourcefile") {
            file = Some(report.file(&path_in(&package, &element.required::<String>("name")?)));
        } else if element.is("line") {
            let covered_instructions: u64 = element.optional("ci")?.unwrap_or(0);
            let file = file.as_mut().context("a <line> is in no <sourcefile>")?;
            file.add_line(element.required("nr")?, covered_instructions > 0);
        }
    }
    reports.push(report);
    Ok(reports)
}

/// The default package has no name.
fn path_in(package: &str, file_name: &str) -> String {
    format!("{package}/{file_name}").trim_start_matches('/').into()
}
