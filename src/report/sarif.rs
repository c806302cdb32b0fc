//! SARIF 2.1.0, as GitHub's code scanning wants it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Report;
use super::output::plain;
use crate::model::error::Result;
use crate::model::finding::{Finding, Location};
use crate::rules::Rule;
use crate::ui::safe;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Code scanning refuses a run with more results, or a result with more locations.
const MOST_RESULTS: usize = 25_000;
const MOST_RELATED: usize = 100;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn render(report: &Report) -> Result<String> {
    let results = report.findings.iter().take(MOST_RESULTS).map(|finding| result(report, finding));
    let mut run = json!({
        "tool": {
            "driver": {
                "name": env!("CARGO_PKG_NAME"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": report.runs.iter().map(|run| rule(run.rule)).collect::<Value>(),
            },
        },
        "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications(report) }],
        "results": results.collect::<Value>(),
        "properties": { "passed": report.passed, "range": report.heading(), "verdict": report.verdict() },
    });
    run["properties"]["files"] = super::json::files(report);
    if let Some(proof) = &report.model.proof {
        run["properties"]["proof"] = json!(proof.tests);
        run["properties"]["pieces"] = json!(proof.all_pieces());
    }
    let log = json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] });
    super::json::to_text(&log)
}

fn rule(rule: &Rule) -> Value {
    let id = rule.id;
    let summary = id.summary();
    json!({
        "id": id,
        "shortDescription": { "text": summary },
        "fullDescription": { "text": format!("{summary}. `tdd-audit explain {id}` says how to fix or waive it.") },
        "help": { "text": rule.page, "markdown": rule.page },
    })
}

fn result(report: &Report, finding: &Finding) -> Value {
    let (path, line) = plain::place(finding);
    // A transcript on the author's machine is no file that a viewer could open; the message names it.
    let related = finding.related.iter().filter(|place| report.model.history.change(&place.path).is_some());
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": report.runs.iter().position(|run| run.rule.id == finding.rule).map_or(json!(-1), Value::from),
        "level": finding.level,
        "message": message(&plain::describe(report, finding)),
        "locations": [location(path, line)],
        "relatedLocations": related.take(MOST_RELATED).enumerate().map(related_location).collect::<Value>(),
        "partialFingerprints": { "tddAudit/v1": finding.fingerprint },
        "properties": { "reason": finding.reason, "commit": finding.commit },
    });
    if let Some(waiver) = &finding.waiver {
        // Code scanning ignores suppressions, and would fail its check on an error.
        result["level"] = json!("note");
        result["suppressions"] = json!([{ "kind": "external", "justification": safe::line(&waiver.reason) }]);
    }
    result
}

fn related_location((id, place): (usize, &Location)) -> Value {
    let mut related = location(&place.path, place.line.unwrap_or(1));
    related["id"] = json!(id);
    if let Some(label) = &place.label {
        related["message"] = message(label);
    }
    related
}

fn location(path: &str, line: usize) -> Value {
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(path, RESERVED));
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": line } } })
}

fn notifications(report: &Report) -> Value {
    let mut texts = Vec::new();
    let more = report.findings.len().saturating_sub(MOST_RESULTS);
    if more > 0 {
        texts.push(format!("Only {MOST_RESULTS} findings fit here. The JSON report has {more} more."));
    }
    texts.extend(report.notices.iter().cloned());
    texts.extend(report.unaudited.iter().map(|gap| format!("Unaudited: {}: {}", gap.path, gap.why)));
    texts.iter().map(|text| json!({ "level": "warning", "message": message(text) })).collect()
}

/// A message whose text is escaped. In SARIF, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let unlinked = safe::lines(text).replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({ "text": unlinked.replace('{', "{{").replace('}', "}}") })
}
