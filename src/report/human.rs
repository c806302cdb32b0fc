//! The report for a terminal: findings as a compiler gives them, a table of rules, the verdict.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::{Counts, Report, diagnostic};
use crate::model::finding::Finding;
use crate::text::counted;
use crate::ui::{safe, table};

/// How many findings of one kind are shown whole. The rest get a line each.
const WHOLE: usize = 3;
/// How many rows are shown of a list that nobody has to act on.
pub(super) const ROWS: usize = 10;

pub fn render(report: &Report) -> String {
    let (open, waived): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.is_open());
    let mut blocks = vec![lines([report.heading()].into_iter().chain(report.notices.iter().cloned()))];
    for kind in open.chunk_by(|a, b| (a.rule, a.level) == (b.rule, b.level)) {
        let (whole, rest) = kind.split_at(if kind.len() > WHOLE + 1 { WHOLE } else { kind.len() });
        blocks.extend(whole.iter().map(|finding| diagnostic::render(report, finding)));
        blocks.push(in_brief(rest));
    }
    blocks.extend([
        waivers(&waived),
        unaudited(report),
        stories(report),
        unshown(report),
        untested(report),
        proof(report),
        changed_expectations(report),
        rules(report),
        verdict(report),
    ]);
    blocks.iter().filter(|block| !block.is_empty()).join("\n\n") + "\n"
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
        all.push(format!("  and {} more, in {where_all}", count - most));
    }
    lines(all)
}

fn in_brief(findings: &[&Finding]) -> String {
    let Some(first) = findings.first() else { return String::new() };
    let title = format!("{}s: {} more of {}, each after its fingerprint", first.level, findings.len(), first.rule);
    list(&title, findings.iter().map(|finding| brief_row(finding)), usize::MAX, "")
}

fn brief_row(finding: &Finding) -> String {
    let commit = finding.commit.map(|id| format!(" in {}", id.short())).unwrap_or_default();
    format!("{}  {}{commit}: {}", finding.fingerprint, finding.location, finding.message)
}

fn waivers(findings: &[&Finding]) -> String {
    lines(findings.iter().flat_map(|finding| {
        let why = finding.waiver.iter().map(|waiver| format!("  = {} ({})", waiver.reason, waiver.source));
        [format!("waived[{}]: {} ({})", finding.rule, finding.message, finding.location)].into_iter().chain(why)
    }))
}

fn unaudited(report: &Report) -> String {
    let rows = report.unaudited.iter().map(|gap| format!("{}: {}", gap.path, gap.why));
    list("Unaudited", rows, ROWS, "--format json")
}

fn stories(report: &Report) -> String {
    let rows = report.stories().into_iter().map(|story| format!("{}  {}", story.short_id(), story.line()));
    list("Sessions", rows, ROWS, "--format html")
}

fn unshown(report: &Report) -> String {
    let rows = report.unshown().into_iter().map(|(path, why)| format!("{path}: {why}"));
    list("Not shown test-first", rows, ROWS, "--format json")
}

fn untested(report: &Report) -> String {
    let rows = report.untested().into_iter().map(|(path, why)| format!("{path}: {why}"));
    list("Not shown tested", rows, ROWS, "--format json")
}

fn changed_expectations(report: &Report) -> String {
    let rows =
        report.changed_expectations().into_iter().map(|test| format!("{}:{}: {}", test.path, test.line, test.name));
    list("Expectations changed", rows, ROWS, "--format json")
}

fn proof(report: &Report) -> String {
    let tests = report.model.proof.iter().flat_map(|proof| &proof.tests).collect_vec();
    let rows =
        tests.iter().map(|test| [test.test.clone(), format!("{}:{}", test.path, test.line), test.verdict.to_string()]);
    if tests.is_empty() { String::new() } else { safe::lines(&table::render(["test", "in", "proof"], rows)) }
}

fn rules(report: &Report) -> String {
    let mut rows = Vec::new();
    let mut idle = Vec::new();
    for run in &report.runs {
        match report.result_of(run) {
            Some(result) => rows.push([run.rule.id.to_string(), counted(run.checked, run.rule.unit), result]),
            None => idle.push(run.rule.id),
        }
    }
    let mut parts = Vec::new();
    if !rows.is_empty() {
        parts.push(table::render(["rule", "checked", "result"], rows));
    }
    if !idle.is_empty() {
        let names = idle.chunks(5).map(|names| names.iter().join(", ")).join(",\n  ");
        parts.push(format!("Nothing to check: {names}"));
    }
    parts.join("\n")
}

pub(super) fn verdict_style(passed: bool, counts: Counts) -> Style {
    let colour = match (passed, counts) {
        (false, _) => AnsiColor::Red,
        (true, Counts { errors: 0, warnings: 0, .. }) => AnsiColor::Green,
        (true, _) => AnsiColor::Yellow,
    };
    Style::new().bold().fg_color(Some(colour.into()))
}

fn verdict(report: &Report) -> String {
    let style = verdict_style(report.passed, report.counts());
    let before = lines(report.notes.iter().cloned().chain([report.what_was_read()]));
    let advice = report.advice().map(|advice| format!("\n{advice}")).unwrap_or_default();
    format!("{before}\n{style}{}{style:#}{advice}", report.verdict())
}
