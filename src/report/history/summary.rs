//! The sentences that every format of a history shares. They hold users' text, unescaped.

use itertools::Itertools;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::totals::RuleTotal;
use super::{ChangeOutcome, ChangeReport, HistoryReport};
use crate::model::finding::Unaudited;
use crate::read::input::FailOn;
use crate::text::{counted, listed};

impl HistoryReport {
    /// The first line: `Auditing 100 changes of main, each by itself (the last 100)`.
    pub(super) fn heading(&self) -> String {
        let Self { name, why, .. } = self;
        match self.changes.len() {
            0 => format!("No changes to audit in {name} ({why})"),
            count => format!("Auditing {} of {name}, each by itself ({why})", counted(count, "change")),
        }
    }

    /// `Of 100 changes, 3 failed, 12 passed with warnings and 85 passed.`
    pub(super) fn outcome(&self) -> String {
        let total = self.total();
        let parts = [
            (total.unaudited, "could not be audited"),
            (total.failed, if self.fail_on == FailOn::Never { "had errors (--fail-on never)" } else { "failed" }),
            (total.warned, "passed with warnings"),
            (total.clean(), "passed"),
        ];
        let parts = parts.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
        match listed(parts, "and") {
            Some(parts) => format!("Of {}, {parts}.", counted(total.changes, "change")),
            None => "There was nothing to check.".into(),
        }
    }

    /// What was shown, and what was not read. It is empty if there is neither.
    pub(super) fn claims(&self) -> String {
        let mut sentences = Vec::from_iter(self.total().shown.sentence());
        let gaps = self.gaps().len();
        if gaps > 0 {
            sentences.push(format!("{} unaudited.", counted(gaps, "item")));
        }
        sentences.join(" ")
    }

    pub(super) fn verdict(&self) -> String {
        format!("{} {}", self.outcome(), self.claims()).trim_end().to_owned()
    }

    /// Why no file is shown test-first, if none is.
    pub(super) fn why_none_is_shown(&self) -> Option<&'static str> {
        let shown = self.total().shown;
        if shown.changed_files == 0 || shown.test_first > 0 {
            return None;
        }
        Some(
            "Only a session, or a test committed before its code within one change, shows test-first. A squash keeps no order.",
        )
    }

    /// The changes that failed, then those that passed with warnings, each newest first.
    pub(super) fn with_findings(&self) -> Vec<(ChangeOutcome, &ChangeReport)> {
        let changes = self.changes.iter().filter(|change| change.open_findings().next().is_some());
        let mut changes = changes.map(|change| (change.outcome(self.fail_on), change)).collect_vec();
        changes.sort_by_key(|(outcome, _)| std::cmp::Reverse(*outcome));
        changes
    }

    /// The changes that could not be audited, and why.
    pub(super) fn errors(&self) -> Vec<(&ChangeReport, &str)> {
        self.changes.iter().filter_map(|change| Some((change, change.error.as_deref()?))).collect()
    }

    /// What could not be read in the changes that were audited.
    pub(super) fn gaps(&self) -> Vec<(&ChangeReport, &Unaudited)> {
        let audited = self.changes.iter().filter(|change| change.error.is_none());
        audited.flat_map(|change| change.unaudited.iter().map(move |gap| (change, gap))).collect()
    }

    /// The notices of the whole run, then each notice of a change once, with where it was met.
    pub(super) fn all_notices(&self) -> Vec<String> {
        let own = self.changes.iter().flat_map(|change| change.notices.iter().map(move |notice| (notice, change)));
        let own = own.filter(|(notice, _)| !self.notices.contains(notice)).collect_vec();
        let counts = own.iter().counts_by(|(notice, _)| *notice);
        let mut notices = self.notices.clone();
        for (notice, change) in own.into_iter().unique_by(|(notice, _)| *notice) {
            let id = change.commit.short();
            notices.push(match counts[notice] {
                1 => format!("In {id}: {notice}"),
                count => format!("In {id} and {}: {notice}", counted(count - 1, "older change")),
            });
        }
        notices
    }

    /// The rules that had something to check, and one sentence on the others.
    pub(super) fn busy_rules(&self) -> (Vec<RuleTotal>, Option<String>) {
        let (busy, idle): (Vec<_>, Vec<_>) = self.by_rule().into_iter().partition(|total| total.checked > 0);
        if idle.is_empty() {
            return (busy, None);
        }
        (busy, Some(format!("{} had nothing to check in any change.", counted(idle.len(), "rule"))))
    }

    /// The command that gives the full report of the gravest change that has findings.
    pub(super) fn example_command(&self) -> Option<String> {
        self.with_findings().into_iter().find_map(|(_, change)| change.command.clone())
    }
}

impl ChangeReport {
    /// In UTC.
    pub(super) fn day(&self) -> Date {
        TimeZone::UTC.to_datetime(self.time).date()
    }

    /// The rules of the open findings: `test-weakened ×2, change-untested`.
    pub(super) fn rules(&self) -> String {
        let counts = self.open_findings().counts_by(|finding| finding.rule);
        let rules = self.open_findings().map(|finding| finding.rule).unique();
        rules
            .map(|rule| if counts[&rule] > 1 { format!("{rule} ×{}", counts[&rule]) } else { rule.to_string() })
            .join(", ")
    }
}

impl RuleTotal {
    /// The cells of its row: the changes checked, failed and warned, and the findings.
    pub(super) fn cells(&self) -> [String; 4] {
        let findings = self.counts.phrase().unwrap_or_else(|| "none".into());
        [counted(self.checked, "change"), self.failed.to_string(), self.warned.to_string(), findings]
    }
}
