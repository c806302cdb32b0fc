use itertools::Itertools;

use super::listed;
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::read::coverage::FileCoverage;
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule};

pub const RULE: Rule = Rule {
    id: RuleId::Coverage,
    page: include_str!("../../../docs/rules/coverage.md"),
    reads: &[],
    unit: "changed line",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    let files = facts.coverage.iter().flat_map(|coverage| &coverage.files);
    let groups = facts.policy.split_by_level(RULE.id, Level::Error, files, |file| &file.path);
    let lines = groups.iter().flatten().map(|file| file.covered + file.uncovered.len()).sum();
    Judgement::new(lines, groups.iter().filter_map(|files| shortfall(files, facts.policy.coverage.minimum.0)))
}

/// The finding for files that share a level, if too few of their changed lines are covered.
fn shortfall(files: &[&FileCoverage], minimum: f64) -> Option<Finding> {
    let uncovered = files.iter().flat_map(|file| &file.uncovered).collect_vec();
    let covered: usize = files.iter().map(|file| file.covered).sum();
    let lines = covered + uncovered.len();
    if uncovered.is_empty() || 100.0 * covered as f64 >= minimum * lines as f64 {
        return None;
    }
    let lacking = files.iter().filter(|file| !file.uncovered.is_empty()).collect_vec();
    let places = lacking.iter().map(|file| format!("{}:{}", file.path, runs(file))).collect_vec();
    // By their text: a waiver is for these lines, wherever they move, and for no others.
    let quotes = uncovered.iter().map(|line| line.quote.as_deref().unwrap_or_default());
    // Comments do not count, but the fingerprints of stored waivers include them.
    let comments = files.iter().flat_map(|file| &file.comments).map(String::as_str);
    let identity = quotes.chain(comments).map(str::trim).sorted().collect_vec();
    let finding = Finding::new(
        RULE.id,
        Level::Error,
        &identity,
        uncovered[0].clone().labelled("not covered"),
        format!(
            "tests cover {covered} of the {lines} changed lines ({}%, under {minimum}%); they miss {}",
            100 * covered / lines,
            listed(&places)
        ),
        "add tests that run those lines, then make the report again",
    );
    let related =
        lacking[1..].iter().map(|file| file.uncovered[0].clone().labelled(format!("not covered: {}", runs(file))));
    Some(finding.about(lacking.iter().map(|file| &file.path)).with_related(related))
}

/// `4-6,9`.
fn runs(file: &FileCoverage) -> String {
    let lines = file.uncovered.iter().filter_map(|location| location.line).map(|line| (line, line));
    let runs = lines.coalesce(|run, next| if run.1 + 1 == next.0 { Ok((run.0, next.1)) } else { Err((run, next)) });
    runs.map(|(first, last)| if first == last { first.to_string() } else { format!("{first}-{last}") }).join(",")
}
