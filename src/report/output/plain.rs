//! Findings as plain text on one line of one file, which is all that a CI service shows of them.

use itertools::Itertools;

use crate::model::finding::Finding;
use crate::report::Report;
use crate::ui::safe;

/// With these, a description stays under the 4,096 characters that GitHub shows of an annotation.
const LINE_LENGTH: usize = 400;
const HELP_LENGTH: usize = 1000;
const RELATED: usize = 5;

/// Where a pull request can show a finding, or its own place if the range leaves no changed file.
pub fn place(finding: &Finding) -> (&str, usize) {
    let location = finding.anchor.as_ref().unwrap_or(&finding.location);
    (&location.path, location.line.unwrap_or(1))
}

/// The message, each place that it speaks of, and the way out.
pub fn describe(report: &Report, finding: &Finding) -> String {
    describe_in(report.commit_of(finding), finding)
}

/// The same, given the words that name its commit.
pub fn describe_in(commit: Option<String>, finding: &Finding) -> String {
    let origin = [format!("at {}", finding.location)].into_iter().chain(commit).join(" ");
    let related = finding.related.iter().take(RELATED).map(|location| match &location.label {
        Some(label) => format!("{location}: {label}"),
        None => location.to_string(),
    });
    let more = finding.related.len().checked_sub(RELATED).filter(|&more| more > 0);
    let lines = [finding.message.clone(), origin].into_iter().chain(related);
    let lines = lines.chain(more.map(|more| format!("and {more} more")));
    lines.map(|line| cut(&line, LINE_LENGTH)).chain([cut(&way_out(finding), HELP_LENGTH)]).join("\n")
}

pub fn way_out(finding: &Finding) -> String {
    match &finding.waiver {
        Some(waiver) => format!("waived by {}: {}", waiver.source, waiver.reason),
        None => format!("help: {}", finding.help),
    }
}

/// The rule and any reason: `change-untested (new-code)`.
pub fn title(finding: &Finding) -> String {
    let rule = finding.rule;
    finding.reason.map_or_else(|| rule.to_string(), |reason| format!("{rule} ({reason})"))
}

/// One safe line of at most `limit` characters. The middle goes, since a help ends in its command.
pub fn cut(text: &str, limit: usize) -> String {
    let line = safe::line(text);
    let length = line.chars().count();
    if length <= limit {
        return line;
    }
    let half = (limit - 1) / 2;
    line.chars().take(half).chain(['…']).chain(line.chars().skip(length - half)).collect()
}
