//! A history for programs. docs/history.md describes each field.

use serde_json::{Value, json};

use super::{ChangeReport, HistoryReport};
use crate::model::error::Result;
use crate::report::Counts;
use crate::report::json::{VERSION, to_text};

pub fn render(report: &HistoryReport) -> Result<String> {
    to_text(&json!({
        "version": VERSION,
        "passed": report.passed(),
        "verdict": report.verdict(),
        "counts": Counts::of(report.changes.iter().flat_map(|change| &change.findings)),
        "range": { "name": report.name, "why": report.why },
        "shown": report.total().shown,
        "notices": report.notices,
        "by_rule": report.by_rule(),
        "by_month": report.by_month(),
        "by_folder": report.by_folder(),
        "by_agent": report.by_agent(),
        "changes": report.changes.iter().map(change).collect::<Value>(),
    }))
}

fn change(change: &ChangeReport) -> Value {
    json!({
        "commit": change.commit,
        "subject": change.subject,
        "time": change.time,
        "passed": change.passed,
        "error": change.error,
        "agents": change.agents,
        "counts": change.counts(),
        "shown": change.shown,
        "notices": change.notices,
        "unaudited": change.unaudited,
        "findings": change.findings,
    })
}
