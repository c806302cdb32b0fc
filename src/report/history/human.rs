//! A history for a terminal: a line for each change that has findings, totals by rule, the verdict.

use itertools::Itertools;

use super::{ChangeOutcome, ChangeReport, HistoryReport};
use crate::report::human::{brief_row, lines, list, verdict_style};
use crate::report::{Counts, Detail};
use crate::text::counted;
use crate::ui::{safe, table};

/// How many of the changes that would have failed `init` names.
const FIRST_LOOK_ROWS: usize = 5;

pub fn render(report: &HistoryReport, detail: Detail) -> String {
    let errors = report.errors().into_iter().map(|(change, why)| format!("{}  {why}", change.commit.short()));
    let gaps = report.gaps().into_iter();
    let gaps = gaps.map(|(change, gap)| format!("{}  {}: {}", change.commit.short(), gap.path, gap.why));
    let blocks = [
        lines([report.heading()].into_iter().chain(report.all_notices())),
        if detail == Detail::Verbose { findings(report) } else { changes(report) },
        list("Could not be audited", errors, usize::MAX, ""),
        list("Unaudited", gaps, detail.rows(), "--verbose"),
        rules(report, detail),
        verdict(report),
    ];
    blocks.iter().filter(|block| !block.is_empty()).join("\n\n") + "\n"
}

fn changes(report: &HistoryReport) -> String {
    let changes = report.with_findings();
    if changes.is_empty() {
        return String::new();
    }
    table::render(["change", "date", "result", "findings", "subject"], changes.into_iter().map(change_row))
}

fn change_row((outcome, change): (ChangeOutcome, &ChangeReport)) -> [String; 5] {
    [change.commit.short(), change.day().to_string(), outcome.to_string(), change.rules(), change.title.clone()]
}

/// Each change that has findings, with a line for each.
fn findings(report: &HistoryReport) -> String {
    let mut blocks = Vec::new();
    for (outcome, change) in report.with_findings() {
        let title = format!("{}  {}  {outcome}  {}", change.commit.short(), change.day(), change.title);
        let rows = change
            .open_findings()
            .map(|finding| format!("  {}[{}]: {}", finding.level, finding.rule, brief_row(finding)));
        blocks.push(lines([title].into_iter().chain(rows)));
    }
    blocks.join("\n\n")
}

fn rules(report: &HistoryReport, detail: Detail) -> String {
    let (busy, idle) = if detail == Detail::Verbose { (report.by_rule(), None) } else { report.busy_rules() };
    let mut rows = Vec::new();
    for total in busy {
        let [checked, failed, warned, findings] = total.cells();
        rows.push([total.rule.to_string(), checked, failed, warned, findings]);
    }
    let mut parts = Vec::new();
    if !rows.is_empty() {
        parts.push(table::render(["rule", "checked", "failed", "warned", "findings"], rows));
    }
    parts.extend(idle);
    parts.join("\n")
}

fn verdict(report: &HistoryReport) -> String {
    let counts = Counts::of(report.changes.iter().flat_map(|change| &change.findings));
    let style = verdict_style(report.passed(), counts);
    let mut sentences = Vec::from_iter(report.why_none_is_shown().map(String::from));
    if let Some(command) = report.example_command() {
        sentences.push(format!("For one change's findings: {}", safe::line(&command)));
    }
    sentences.push(format!("{style}{}{style:#}", report.verdict()));
    sentences.join("\n")
}

/// A few lines for `init`, on what a required check would have said about these changes.
pub fn first_look(report: &HistoryReport) -> String {
    let total = report.total();
    let failed = if total.failed == 0 { "none".into() } else { total.failed.to_string() };
    let mut text = format!("Of the last {}, {failed} would have failed", counted(total.changes, "change"));
    if total.warned > 0 {
        text += &format!(", and {} would have passed with warnings", total.warned);
    }
    if total.unaudited > 0 {
        text += &format!("; {} could not be audited", total.unaudited);
    }
    if total.failed == 0 {
        return text + ".";
    }
    let changes = report.with_findings().into_iter().take(total.failed);
    let rows = changes.map(|(_, change)| format!("{}  {}: {}", change.commit.short(), change.rules(), change.title));
    list(&text, rows, FIRST_LOOK_ROWS, "tdd-audit --each")
}
