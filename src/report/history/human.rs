//! A history for a terminal: a line for each change that has findings, totals by rule, the verdict.

use itertools::Itertools;

use super::{ChangeOutcome, ChangeReport, HistoryReport};
use crate::report::Counts;
use crate::report::human::{ROWS, lines, list, verdict_style};
use crate::text::counted;
use crate::ui::table;

/// How many of the changes that would have failed `init` names.
const FIRST_LOOK_ROWS: usize = 5;

pub fn render(report: &HistoryReport) -> String {
    let errors = report.errors().into_iter().map(|(change, why)| format!("{}  {why}", change.commit.short()));
    let gaps = report.gaps().into_iter();
    let gaps = gaps.map(|(change, gap)| format!("{}  {}: {}", change.commit.short(), gap.path, gap.why));
    let blocks = [
        lines([report.heading()].into_iter().chain(report.all_notices())),
        changes(report),
        list("Could not be audited", errors, usize::MAX, ""),
        list("Unaudited", gaps, ROWS, "--format json"),
        rules(report),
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
    [change.commit.short(), change.date(), outcome.to_string(), change.rules(), change.title.clone()]
}

fn rules(report: &HistoryReport) -> String {
    let (busy, idle) = report.busy_rules();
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
    let verdict = format!("{style}{}{style:#}", report.verdict());
    match report.example_command() {
        Some(command) => format!("{verdict}\nFor one change's findings and what to do: {command}"),
        None => verdict,
    }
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
