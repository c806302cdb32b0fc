//! A history for a job summary.

use itertools::Itertools;

use super::totals::RuleTotal;
use super::{ChangeOutcome, ChangeReport, HistoryReport};
use crate::report::markdown::{FINDINGS_BYTES, PART_BYTES, code, notices, part, text};

const CHANGES_HEAD: &str =
    "### Changes with findings\n\n| Change | Date | Result | Findings | Subject |\n| --- | --- | --- | --- | --- |";
const RULES_HEAD: &str =
    "### Rules\n\n| Rule | Checked | Failed | Warned | Findings |\n| --- | --- | ---: | ---: | --- |";

pub fn render(report: &HistoryReport) -> String {
    let errors = report.errors().into_iter().map(|(change, why)| format!("- {}: {}", change.commit.short(), text(why)));
    let gaps = report.gaps().into_iter();
    let gaps = gaps.map(|(change, gap)| format!("- {} {}: {}", change.commit.short(), code(&gap.path), text(&gap.why)));
    let (busy, idle) = report.busy_rules();
    let command = report.example_command().map(|command| format!("For one change's findings: {}", code(&command)));
    let parts = [
        format!("## tdd-audit\n\n**{}**", text(&report.verdict())),
        text(&format!("{}. {}", report.heading(), report.why_none_is_shown().unwrap_or_default())),
        notices(&report.all_notices()),
        part("### Could not be audited\n", errors, PART_BYTES),
        part(CHANGES_HEAD, report.with_findings().into_iter().map(change_row), FINDINGS_BYTES),
        command.unwrap_or_default(),
        part("### Unaudited\n", gaps, PART_BYTES),
        part(RULES_HEAD, busy.iter().map(rule_row), PART_BYTES),
        idle.unwrap_or_default(),
    ];
    parts.iter().filter(|part| !part.is_empty()).join("\n\n") + "\n"
}

/// The commit's id is bare, so that GitHub links it.
fn change_row((outcome, change): (ChangeOutcome, &ChangeReport)) -> String {
    let result = if outcome == ChangeOutcome::Failed { format!("**{outcome}**") } else { outcome.to_string() };
    format!(
        "| {} | {} | {result} | {} | {} |",
        change.commit.short(),
        change.day(),
        change.rules(),
        text(&change.title)
    )
}

fn rule_row(total: &RuleTotal) -> String {
    format!("| `{}` | {} |", total.rule, total.cells().join(" | "))
}
