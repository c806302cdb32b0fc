//! The report for a job summary or a pull request's comment.

use itertools::Either::{Left, Right};
use itertools::Itertools;

use super::Report;
use super::output::plain;
use super::story::SessionStory;
use crate::lab::TestProof;
use crate::model::finding::{Finding, Location};
use crate::text::{counted, pattern};
use crate::ui::safe;

/// GitHub drops a job summary of over 1 MiB whole. Together the parts stay under that.
pub(super) const FINDINGS_BYTES: usize = 500 << 10;
pub(super) const PART_BYTES: usize = 64 << 10;
const LINE_LENGTH: usize = 1000;
const RELATED: usize = 10;

pub fn render(report: &Report) -> String {
    let (open, waived): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.is_open());
    let entry = |finding| entry(report, finding);
    let unaudited = report.unaudited.iter().map(|gap| format!("- {}: {}", code(&gap.path), text(&gap.why)));
    let unshown = report.unshown().into_iter().map(|(path, why)| format!("- {}: {why}", code(path)));
    let untested = report.untested().into_iter().map(|(path, why)| format!("- {}: {why}", code(path)));
    let changed =
        report.changed_expectations().into_iter().map(|test| format!("- {} in {}", code(&test.name), code(&test.path)));
    let proof = report.model.proof.as_ref().map_or(&[][..], |proof| &proof.tests);
    let parts = [
        format!("## tdd-audit\n\n**{}**", text(&report.verdict())),
        text(&format!("{}. {} {}", report.heading(), report.what_was_read(), report.advice().unwrap_or_default())),
        notices(&report.notices),
        part("### Findings\n", open.into_iter().map(entry), FINDINGS_BYTES),
        part("### Waived\n", waived.into_iter().map(entry), PART_BYTES),
        part("### Unaudited\n", unaudited, PART_BYTES),
        part("### Not shown test-first\n", unshown, PART_BYTES),
        part("### Not shown tested\n", untested, PART_BYTES),
        part("### Sessions\n", report.stories().iter().map(story), PART_BYTES),
        part(
            "### Changed tests\n\n| Test | Where | Proof |\n| --- | --- | --- |",
            proof.iter().map(proof_row),
            PART_BYTES,
        ),
        part("### Expectations changed\n", changed, PART_BYTES),
        rules(report),
        part("### Notes\n", bullets(&report.notes), PART_BYTES),
    ];
    parts.iter().filter(|part| !part.is_empty()).join("\n\n") + "\n"
}

/// A head over as many items as fit, and a count of the rest. It is empty if there are no items.
pub(super) fn part(head: &str, mut items: impl ExactSizeIterator<Item = String>, budget: usize) -> String {
    let mut part = if items.len() == 0 { String::new() } else { head.to_owned() };
    while let Some(item) = items.next() {
        if part.len() + item.len() > budget {
            return format!("{part}\n\n… and {} more, which the JSON report lists.", items.len() + 1);
        }
        part.extend(["\n", &item]);
    }
    part
}

pub(super) fn notices(notices: &[String]) -> String {
    part("> [!IMPORTANT]", notices.iter().map(|notice| format!("> - {}", text(notice))), PART_BYTES)
}

fn bullets(lines: &[String]) -> impl ExactSizeIterator<Item = String> {
    lines.iter().map(|line| format!("- {}", text(line)))
}

fn entry(report: &Report, finding: &Finding) -> String {
    let mut lines = vec![format!("- **{}** `{}`: {}", finding.level, plain::title(finding), text(&finding.message))];
    lines.push(place(&finding.location, report.commit_of(finding)));
    lines.extend(finding.related.iter().take(RELATED).map(|location| place(location, None)));
    if let more @ 1.. = finding.related.len().saturating_sub(RELATED) {
        lines.push(counted(more, "more place"));
    }
    lines.push(text(&plain::way_out(finding)));
    lines.join("\n  - ")
}

fn place(location: &Location, commit: Option<String>) -> String {
    let commit = commit.map(|commit| format!(" {}", text(&commit)));
    let label = location.label.as_ref().map(|label| format!(": {}", text(label)));
    let quote = location.quote.as_ref().map(|quote| format!("<br>{}", code(quote.trim())));
    [Some(code(&location.to_string())), commit, label, quote].into_iter().flatten().collect()
}

fn story(story: &SessionStory) -> String {
    format!("- {}: {}", code(story.short_id()), text(&story.line()))
}

fn proof_row(test: &TestProof) -> String {
    format!("| {} | {} | {} |", code(&test.test), code(&format!("{}:{}", test.path, test.line)), test.verdict)
}

fn rules(report: &Report) -> String {
    let (rows, idle): (Vec<_>, Vec<_>) = report.runs.iter().partition_map(|run| match report.result_of(run) {
        Some(result) => Left(format!("| `{}` | {} | {result} |", run.rule.id, counted(run.checked, run.rule.unit))),
        None => Right(format!("`{}`", run.rule.id)),
    });
    let table = part("### Rules\n\n| Rule | Checked | Result |\n| --- | --- | --- |", rows.into_iter(), PART_BYTES);
    if idle.is_empty() { table } else { format!("{table}\n\nNothing to check: {}.", idle.join(", ")).trim().into() }
}

/// Text as code. It is in a tag, since nothing can be escaped between backticks.
pub(super) fn code(content: &str) -> String {
    format!("<code>{}</code>", text(content))
}

pub(super) fn text(content: &str) -> String {
    escape(&plain::cut(content, LINE_LENGTH))
}

/// One line that GitHub shows as it is: no tag, link, emphasis, formula, cell or list.
pub fn escape(content: &str) -> String {
    let line = safe::line(content);
    let marked = pattern!(r"[\\`*_\[\]|~$#]").replace_all(line.trim(), r"\$0");
    let unlinked = pattern!(r"(?-u)(^[0-9]+|[wW]{3})([.)])|(^[-+]|://)").replace_all(&marked, r"$1\$2$3");
    unlinked.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
