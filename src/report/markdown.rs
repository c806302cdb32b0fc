//! The report for a job summary or a pull request's comment.

use itertools::Either::{Left, Right};
use itertools::Itertools;

use super::Report;
use super::files::FileRow;
use super::listing::{ChangedExpectation, FileListing};
use super::output::plain;
use super::story::SessionStory;
use crate::lab::TestProof;
use crate::model::finding::{Finding, Location};
use crate::text::{counted, pattern};
use crate::ui::safe;

/// GitHub drops a job summary of over 1 MiB whole. Together the parts stay under that.
pub(super) const FINDINGS_BYTES: usize = 400 << 10;
const LISTINGS_BYTES: usize = 128 << 10;
pub(super) const PART_BYTES: usize = 48 << 10;
const LINE_LENGTH: usize = 1000;
const CODE_LENGTH: usize = 300;
const RELATED: usize = 10;

const FILES_HEAD: &str = "| File | Test-first | Tested | Why not |\n| --- | --- | --- | --- |";
const LINES_HEAD: &str = "### The change's lines\n\n✓ needed by a test, ✗ unneeded, ? not tried";
const TESTS_HEAD: &str = "### Changed tests\n\n| Test | Where | Proof |\n| --- | --- | --- |";

pub fn render(report: &Report) -> String {
    let (open, waived): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.is_open());
    let entry = |finding| entry(report, finding);
    let unaudited = report.unaudited.iter().map(|gap| format!("- {}: {}", code(&gap.path), text(&gap.why)));
    let proof = report.model.proof.as_ref().map_or(&[][..], |proof| &proof.tests);
    let parts = [
        format!("## tdd-audit\n\n**{}**", text(&report.verdict())),
        notices(&report.notices),
        part(FILES_HEAD, report.file_rows().iter().map(file_row), PART_BYTES),
        part("### Findings\n", open.into_iter().map(entry), FINDINGS_BYTES),
        part("### Waived\n", waived.into_iter().map(entry), PART_BYTES),
        part("### Unaudited\n", unaudited, PART_BYTES),
        part("### Expectations changed", report.expectations().iter().map(expectation), PART_BYTES),
        part(LINES_HEAD, report.listings().iter().map(file_listing), LISTINGS_BYTES),
        part(TESTS_HEAD, proof.iter().map(proof_row), PART_BYTES),
        part("### Sessions\n", report.stories().iter().map(story), PART_BYTES),
        part("### Notes\n", bullets(&report.notes), PART_BYTES),
        text(&format!("{}. {} {}", report.heading(), report.what_was_read(), report.advice().join(" "))),
        rules(report),
    ];
    parts.iter().filter(|part| !part.is_empty()).join("\n\n") + "\n"
}

fn file_row(row: &FileRow) -> String {
    let [test_first, tested] = [&row.test_first, &row.tested].map(|claim| format!("{} {}", claim.sign(), claim.answer));
    format!("| {} | {test_first} | {tested} | {} |", code(row.path), text(&row.why_not()))
}

fn expectation(changed: &ChangedExpectation) -> String {
    let test = changed.test;
    let title = format!("\n{} at {}", code(&test.name), code(&format!("{}:{}", test.path, test.line)));
    if changed.lines.is_empty() {
        return title;
    }
    title + &fenced("diff", changed.lines.iter().map(|line| format!("{} {}", line.fate, line.text)))
}

fn file_listing(listing: &FileListing) -> String {
    format!("\n{}{}", code(listing.path), fenced("text", listing.rows().into_iter()))
}

/// A block of code. Each row must start with a sign or a gutter, so that none can close the block.
fn fenced(language: &str, rows: impl Iterator<Item = String>) -> String {
    format!("\n\n```{language}\n{}\n```", rows.map(|row| plain::cut(&row, CODE_LENGTH)).join("\n"))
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
    let table = part("| Rule | Checked | Result |\n| --- | --- | --- |", rows.into_iter(), PART_BYTES);
    let idle = if idle.is_empty() { String::new() } else { format!("Nothing to check: {}.", idle.join(", ")) };
    let title = report.idle_rules().unwrap_or_else(|| "The rules that ran".into());
    let body = [table, idle].iter().filter(|part| !part.is_empty()).join("\n\n");
    format!("<details><summary>{title}</summary>\n\n{body}\n\n</details>")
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
