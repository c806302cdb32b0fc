//! A history as one page, with its charts as inline SVG. Lengths are percentages, so that a chart fits any width.

use askama::Template;
use itertools::Itertools;

use super::totals::{GroupTotal, RuleTotal};
use super::{ChangeOutcome, ChangeReport, HistoryReport};
use crate::model::error::Result;
use crate::text::counted;
use crate::ui::safe;

/// How many rows of a section are open when the page loads.
const OPEN: usize = 12;
/// At most so many months are named under a chart, which is as many as fit a phone.
const MONTH_LABELS: usize = 4;
/// A chart has room for at least this many months, so that one or two do not fill it.
const MIN_COLUMNS: usize = 6;
/// The name of a month needs this percentage of a chart's width, on a phone.
const LABEL_WIDTH: f64 = 16.0;
/// A part of a bar is stretched to this percentage, so that one failure among hundreds of changes can be seen.
const MIN_LENGTH: f64 = 2.0;
/// It is never stretched beyond this share of its own bar, which would mislead.
const MAX_STRETCHED_SHARE: f64 = 0.1;
/// The part of a month's room that its column fills.
const COLUMN_SHARE: f64 = 0.8;

#[derive(Template)]
#[template(path = "history.html", config = "src/report/html/askama.toml")]
struct HistoryPage<'a> {
    report: &'a HistoryReport,
    total: GroupTotal,
    months: Vec<MonthColumn>,
    /// The number of changes in the busiest month.
    tallest: usize,
    /// Each table of bars, with what its rows are.
    tables: [(&'static str, Vec<BarRow>); 2],
    busy_rules: Vec<RuleTotal>,
    idle_rules: Option<String>,
    changes: Vec<(ChangeOutcome, &'a ChangeReport)>,
}

/// One part of a stacked bar. Both lengths are percentages of the chart.
struct BarSegment {
    outcome: ChangeOutcome,
    start: f64,
    length: f64,
}

struct BarRow {
    group: GroupTotal,
    segments: Vec<BarSegment>,
    /// The percentage of its changed source files that are shown test-first.
    test_first: f64,
}

struct MonthColumn {
    bar: BarRow,
    left: f64,
    width: f64,
    is_named: bool,
}

pub fn render(report: &HistoryReport) -> Result<String> {
    let months = report.by_month();
    let (busy_rules, idle_rules) = report.busy_rules();
    let page = HistoryPage {
        report,
        total: report.total(),
        tallest: most_changes(&months),
        months: columns(months),
        tables: [("top-level folder", bars(report.by_folder())), ("agent", bars(report.by_agent()))],
        busy_rules,
        idle_rules,
        changes: report.with_findings(),
    };
    Ok(safe::lines(&page.render()?) + "\n")
}

fn most_changes(groups: &[GroupTotal]) -> usize {
    groups.iter().map(|group| group.changes).max().unwrap_or_default()
}

fn percent(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { 100.0 * part as f64 / whole as f64 }
}

/// A bar for each group, all on one scale.
fn bars(groups: Vec<GroupTotal>) -> Vec<BarRow> {
    let most = most_changes(&groups);
    let mut rows = Vec::new();
    for group in groups {
        let test_first = percent(group.shown.test_first, group.shown.changed_files);
        rows.push(BarRow { segments: segments(&group, most), test_first, group });
    }
    rows
}

/// Failures lie at the axis, where lengths are easiest to compare.
fn segments(group: &GroupTotal, most: usize) -> Vec<BarSegment> {
    let parts = [
        (ChangeOutcome::Failed, group.failed),
        (ChangeOutcome::Warned, group.warned),
        (ChangeOutcome::Unaudited, group.unaudited),
        (ChangeOutcome::Clean, group.clean()),
    ];
    let mut segments = Vec::new();
    let whole = percent(group.changes, most);
    let least = MIN_LENGTH.min(whole * MAX_STRETCHED_SHARE);
    let mut so_far = 0;
    let mut start = 0.0;
    for (outcome, count) in parts.into_iter().filter(|(_, count)| *count > 0) {
        so_far += count;
        let end = percent(so_far, most).max(start + least).min(whole);
        segments.push(BarSegment { outcome, start, length: end - start });
        start = end;
    }
    segments
}

fn columns(months: Vec<GroupTotal>) -> Vec<MonthColumn> {
    let slots = months.len().max(MIN_COLUMNS);
    let step = slots.div_ceil(MONTH_LABELS);
    let mut columns = Vec::new();
    for (index, bar) in bars(months).into_iter().enumerate() {
        let is_named = index % step == 0 && percent(slots - index, slots) >= LABEL_WIDTH;
        columns.push(MonthColumn {
            bar,
            left: percent(index, slots),
            width: percent(1, slots) * COLUMN_SHARE,
            is_named,
        });
    }
    columns
}

/// `3 failed and 12 warned, of 100 changes`.
fn outcomes(failed: usize, warned: usize, changes: usize) -> String {
    let changes = counted(changes, "change");
    match (failed, warned) {
        (0, 0) => format!("{changes}, with no finding"),
        (0, _) => format!("{warned} warned, of {changes}"),
        (_, 0) => format!("{failed} failed, of {changes}"),
        _ => format!("{failed} failed and {warned} warned, of {changes}"),
    }
}

impl RuleTotal {
    fn outcomes(&self) -> String {
        outcomes(self.failed, self.warned, self.checked)
    }
}

impl BarSegment {
    /// Where the segment of a column begins, counted from the top as SVG does.
    fn top(&self) -> f64 {
        100.0 - self.start - self.length
    }
}

impl BarRow {
    fn outcomes(&self) -> String {
        let GroupTotal { failed, warned, changes, .. } = self.group;
        outcomes(failed, warned, changes)
    }

    /// `12 of 80 files`.
    fn files(&self) -> String {
        let shown = self.group.shown;
        format!("{} of {}", shown.test_first, counted(shown.changed_files, "file"))
    }
}

impl HistoryPage<'_> {
    fn month_bars(&self) -> Vec<&BarRow> {
        self.months.iter().map(|column| &column.bar).collect_vec()
    }
}
