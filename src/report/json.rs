//! The report for programs. `docs/reports.md` lists its fields.

use serde_json::{Value, json};

use super::Report;
use crate::model::error::Result;
use crate::ui::safe;

pub(super) const VERSION: u32 = 1;

pub fn render(report: &Report) -> Result<String> {
    let facts = &report.model;
    let history = &facts.history;
    let rules = report.runs.iter().map(|run| json!({ "rule": run.rule.id, "checked": run.checked }));
    let mut document = json!({
        "version": VERSION,
        "passed": report.passed,
        "verdict": report.verdict(),
        "counts": report.counts(),
        "range": {
            "base": history.base,
            "head": history.range.head,
            "commits": history.commits.len(),
            "name": history.range.name,
            "why": history.range.why,
        },
        "audited": {
            "task_lists": facts.tasks.audited(),
            "sessions": facts.sessions.judged().count(),
            "evidence_tasks": facts.evidence.audited(),
        },
        "shown": report.shown(),
        "files": files(report),
        "rules": rules.collect::<Vec<_>>(),
        "notices": report.notices,
        "notes": report.notes,
        "unaudited": report.unaudited,
        "findings": report.findings,
    });
    if let Some(proof) = &facts.proof {
        document["proof"] = json!(proof.tests);
        document["pieces"] = json!(proof.all_pieces());
    }
    to_text(&document)
}

pub(super) fn to_text(document: &impl serde::Serialize) -> Result<String> {
    Ok(safe::json(&serde_json::to_string_pretty(document)?) + "\n")
}

/// Each changed source file, with what shows it to be test-first or why nothing does.
pub(super) fn files(report: &Report) -> Value {
    let mut files = Vec::new();
    for file in report.model.credits() {
        let why = file.why_unshown();
        let explanation = why.map(|why| why.to_string());
        files.push(json!({
            "path": file.path,
            "test_first": file.test_first.ok(),
            "why_not": why,
            "explanation": explanation,
            "tested": file.tested.map(|tested| tested.is_ok()),
        }));
    }
    files.into()
}
