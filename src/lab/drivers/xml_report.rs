//! Reads the test cases of a JUnit XML report, or of a TRX report, which `dotnet test` writes.

use std::collections::HashMap;

use anyhow::ensure;

use super::cases::ReportedCase;
use crate::lab::outcome::TestOutcome;
use crate::model::error::Result;
use crate::read::xml::{XmlDocument, XmlElement};

const ROOTS: [&str; 3] = ["testsuites", "testsuite", "TestRun"];

pub fn read(text: &str) -> Result<Vec<ReportedCase>> {
    let mut document = XmlDocument::new(text);
    let root = document.next_element()?;
    ensure!(root.is_some_and(|root| ROOTS.iter().any(|name| root.is(name))), "it is no JUnit report");
    let mut cases = junit_cases(document.clone())?;
    if cases.is_empty() {
        cases = trx_cases(document)?;
    }
    Ok(cases)
}

fn junit_cases(mut document: XmlDocument) -> Result<Vec<ReportedCase>> {
    let mut cases: Vec<ReportedCase> = Vec::new();
    // The depth of the last case, while its children are being read.
    let mut case_depth = None;
    while let Some(element) = document.next_element()? {
        if case_depth.is_some_and(|depth| document.depth() <= depth) {
            case_depth = None;
        }
        if element.is("testcase") {
            cases.push(junit_case(&element)?);
            case_depth = Some(document.depth());
        } else if let (Some(case), Some(_)) = (cases.last_mut(), case_depth) {
            if element.is("failure") || element.is("error") {
                case.outcome = TestOutcome::Failed;
            } else if element.is("skipped") && case.outcome != TestOutcome::Failed {
                case.outcome = TestOutcome::Skipped;
            }
        }
    }
    Ok(cases)
}

fn junit_case(element: &XmlElement) -> Result<ReportedCase> {
    // GoogleTest and CTest say in an attribute that a test is disabled.
    let is_disabled = matches!(text_of(element, "status")?.as_str(), "notrun" | "disabled" | "skipped");
    Ok(ReportedCase {
        name: text_of(element, "name")?,
        class: text_of(element, "classname")?,
        file: text_of(element, "file")?,
        line: text_of(element, "line")?.parse().ok(),
        outcome: if is_disabled { TestOutcome::Skipped } else { TestOutcome::Passed },
    })
}

/// A TRX report lists results, and apart from them the methods that they belong to.
fn trx_cases(mut document: XmlDocument) -> Result<Vec<ReportedCase>> {
    let mut results = Vec::new();
    let mut methods = HashMap::new();
    let mut test_id = String::new();
    while let Some(element) = document.next_element()? {
        if element.is("UnitTestResult") {
            results.push((text_of(&element, "testId")?, trx_outcome(&text_of(&element, "outcome")?)));
        } else if element.is("UnitTest") {
            test_id = text_of(&element, "id")?;
        } else if element.is("TestMethod") {
            methods.insert(test_id.clone(), (text_of(&element, "className")?, text_of(&element, "name")?));
        }
    }
    let mut cases = Vec::new();
    for (test_id, outcome) in results {
        if let Some((class, name)) = methods.get(&test_id).cloned() {
            cases.push(ReportedCase { name, class, file: String::new(), line: None, outcome });
        }
    }
    Ok(cases)
}

fn trx_outcome(word: &str) -> TestOutcome {
    match word {
        "Passed" => TestOutcome::Passed,
        "Failed" | "Error" | "Timeout" | "Aborted" => TestOutcome::Failed,
        _ => TestOutcome::Skipped,
    }
}

/// An attribute's value; empty if there is none.
fn text_of(element: &XmlElement, attribute: &str) -> Result<String> {
    Ok(element.optional(attribute)?.unwrap_or_default())
}
