//! The report for a terminal: the changed files, findings as a compiler gives them, the verdict.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::listing::{self, FileListing};
use super::{Counts, Detail, Report, diagnostic};
use crate::model::finding::Finding;
use crate::text::counted;
use crate::ui::{safe, table};

/// How many findings of one kind are shown whole. The rest get a line each.
const WHOLE: usize = 3;
/// How many rows are shown of a list that nobody has to act on.
const ROWS: usize = 10;

pub fn render(report: &Report, detail: Detail) -> String {
    let (open, waived): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.is_open());
    let mut blocks = vec![lines([report.heading()].into_iter().chain(report.notices.iter().cloned()))];
    blocks.push(files(report, detail));
    for kind in open.chunk_by(|a, b| (a.rule, a.level) == (b.rule, b.level)) {
        let is_cut = detail == Detail::Brief && kind.len() > WHOLE + 1;
        let (whole, rest) = kind.split_at(if is_cut { WHOLE } else { kind.len() });
        blocks.extend(whole.iter().map(|finding| diagnostic::render(report, finding)));
        blocks.push(in_brief(rest));
    }
    blocks.extend([waivers(&waived), unaudited(report, detail), expectations(report, detail)]);
    if detail == Detail::Verbose {
        blocks.extend(report.listings().iter().map(file_listing));
    }
    blocks.extend([proof(report), stories(report, detail)]);
    if detail == Detail::Verbose {
        blocks.push(rules(report));
    }
    blocks.push(verdict(report, detail));
    blocks.iter().filter(|block| !block.is_empty()).join("\n\n") + "\n"
}

impl Detail {
    /// How many rows are shown of a list that nobody has to act on.
    pub(super) fn rows(self) -> usize {
        if self == Self::Verbose { usize::MAX } else { ROWS }
    }
}

fn files(report: &Report, detail: Detail) -> String {
    let files = report.file_rows();
    if files.is_empty() {
        return String::new();
    }
    let shown = files.iter().take(detail.rows());
    let rows =
        shown.map(|row| [row.path.to_string(), row.test_first.answer.into(), row.tested.answer.into(), row.why_not()]);
    let has_reasons = files.iter().any(|row| !row.why_not().is_empty());
    let table = table::render(["file", "test-first", "tested", if has_reasons { "why not" } else { "" }], rows);
    match files.len().saturating_sub(detail.rows()) {
        0 => safe::lines(&table),
        more => format!("{}\nand {more} more, with --verbose", safe::lines(&table)),
    }
}

pub(super) fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| safe::line(&line)).join("\n")
}

/// A title over indented rows, or nothing if there are none.
pub(super) fn list(title: &str, rows: impl ExactSizeIterator<Item = String>, most: usize, where_all: &str) -> String {
    let count = rows.len();
    if count == 0 {
        return String::new();
    }
    let mut all = vec![format!("{title}:")];
    all.extend(rows.take(most).map(|row| format!("  {row}")));
    if count > most {
        all.push(format!("  and {} more, with {where_all}", count - most));
    }
    lines(all)
}

fn in_brief(findings: &[&Finding]) -> String {
    let Some(first) = findings.first() else { return String::new() };
    let title = format!("{}s: {} more of {}, each after its fingerprint", first.level, findings.len(), first.rule);
    list(&title, findings.iter().map(|finding| brief_row(finding)), usize::MAX, "")
}

pub(super) fn brief_row(finding: &Finding) -> String {
    let commit = finding.commit.map(|id| format!(" in {}", id.short())).unwrap_or_default();
    format!("{}  {}{commit}: {}", finding.fingerprint, finding.location, finding.message)
}

fn waivers(findings: &[&Finding]) -> String {
    lines(findings.iter().flat_map(|finding| {
        let why = finding.waiver.iter().map(|waiver| format!("  = {} ({})", waiver.reason, waiver.source));
        [format!("waived[{}]: {} ({})", finding.rule, finding.message, finding.location)].into_iter().chain(why)
    }))
}

fn unaudited(report: &Report, detail: Detail) -> String {
    let rows = report.unaudited.iter().map(|gap| format!("{}: {}", gap.path, gap.why));
    list("Unaudited", rows, detail.rows(), "--verbose")
}

fn stories(report: &Report, detail: Detail) -> String {
    let rows = report.stories().into_iter().map(|story| format!("{}  {}", story.short_id(), story.line()));
    list("Sessions", rows, detail.rows(), "--verbose")
}

fn expectations(report: &Report, detail: Detail) -> String {
    let expectations = report.expectations();
    if expectations.is_empty() {
        return String::new();
    }
    let mut rows = vec!["Expectations changed:".to_owned()];
    for changed in expectations.iter().take(detail.rows()) {
        rows.push(format!("  {}:{}: {}", changed.test.path, changed.test.line, changed.test.name));
        rows.extend(changed.lines.iter().map(|line| format!(" {}", listing::row(line))));
    }
    if let more @ 1.. = expectations.len().saturating_sub(detail.rows()) {
        rows.push(format!("  and {more} more, with --verbose"));
    }
    lines(rows)
}

fn file_listing(listing: &FileListing) -> String {
    lines([format!("{}:", listing.path)].into_iter().chain(listing.rows()))
}

fn proof(report: &Report) -> String {
    let tests = report.model.proof.iter().flat_map(|proof| &proof.tests).collect_vec();
    let rows =
        tests.iter().map(|test| [test.test.clone(), format!("{}:{}", test.path, test.line), test.verdict.to_string()]);
    if tests.is_empty() { String::new() } else { safe::lines(&table::render(["test", "in", "proof"], rows)) }
}

fn rules(report: &Report) -> String {
    let mut rows = Vec::new();
    for run in &report.runs {
        rows.push(match report.result_of(run) {
            Some(result) => [run.rule.id.to_string(), counted(run.checked, run.rule.unit), result],
            None => [run.rule.id.to_string(), "nothing".into(), String::new()],
        });
    }
    let table = table::render(["rule", "checked", "result"], rows);
    [table.as_str()].into_iter().chain(report.where_task_lists_are()).join("\n")
}

pub(super) fn verdict_style(passed: bool, counts: Counts) -> Style {
    let colour = match (passed, counts) {
        (false, _) => AnsiColor::Red,
        (true, Counts { errors: 0, warnings: 0, .. }) => AnsiColor::Green,
        (true, _) => AnsiColor::Yellow,
    };
    Style::new().bold().fg_color(Some(colour.into()))
}

fn verdict(report: &Report, detail: Detail) -> String {
    let style = verdict_style(report.passed, report.counts());
    let mut read = report.what_was_read();
    if let (Detail::Brief, Some(idle)) = (detail, report.idle_rules()) {
        read += &format!(" {idle}; --verbose lists them.");
    }
    let advice = report.advice().into_iter().map(String::from);
    let before = lines(report.notes.iter().cloned().chain([read]).chain(advice));
    format!("{before}\n{style}{}{style:#}", report.verdict())
}
