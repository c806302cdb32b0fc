//! Sums over the changes: by rule, by month, by top-level folder and by agent.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::civil::Date;
use serde::Serialize;

use super::{ChangeOutcome, ChangeReport, HistoryReport, Standing};
use crate::model::rule_id::RuleId;
use crate::report::{Counts, Shown};

const NO_AGENT: &str = "no agent seen";
/// More months than this with no change mean that a commit has a wrong date.
const MAX_QUIET_MONTHS: usize = 120;

/// How the changes of one month, folder or agent fared.
#[derive(Default, Serialize)]
pub struct GroupTotal {
    pub name: String,
    pub changes: usize,
    pub failed: usize,
    pub warned: usize,
    pub unaudited: usize,
    pub shown: Shown,
}

impl GroupTotal {
    fn add(&mut self, standing: Standing) {
        self.changes += 1;
        self.shown += standing.shown;
        match standing.outcome {
            ChangeOutcome::Clean => {}
            ChangeOutcome::Warned => self.warned += 1,
            ChangeOutcome::Failed => self.failed += 1,
            ChangeOutcome::Unaudited => self.unaudited += 1,
        }
    }

    pub fn clean(&self) -> usize {
        self.changes - self.failed - self.warned - self.unaudited
    }
}

#[derive(Serialize)]
pub struct RuleTotal {
    pub rule: RuleId,
    /// In how many changes it had something to check.
    pub checked: usize,
    /// How many changes it failed.
    pub failed: usize,
    /// In how many more it only warned.
    pub warned: usize,
    pub counts: Counts,
}

impl HistoryReport {
    pub(super) fn total(&self) -> GroupTotal {
        let mut total = GroupTotal::default();
        for change in &self.changes {
            total.add(self.standing(change));
        }
        total
    }

    /// Oldest first, by the commit's time in UTC. A month with no change is there too, so that time runs evenly.
    pub(super) fn by_month(&self) -> Vec<GroupTotal> {
        let mut months = grouped(self.changes.iter().map(|change| (month_name(change.day()), self.standing(change))));
        let days = self.changes.iter().map(ChangeReport::day);
        if let Some((first, last)) = days.minmax().into_option() {
            let all = first.first_of_month().series(jiff::Span::new().months(1)).take_while(|day| *day <= last);
            let quiet = all.map(month_name).filter(|name| months.iter().all(|month| month.name != *name)).collect_vec();
            if quiet.len() <= MAX_QUIET_MONTHS {
                months.extend(quiet.into_iter().map(|name| GroupTotal { name, ..GroupTotal::default() }));
                months.sort_by(|a, b| a.name.cmp(&b.name));
            }
        }
        months
    }

    /// The busiest first. A change counts in each folder that it touches, and fails only where its finding is.
    pub(super) fn by_folder(&self) -> Vec<GroupTotal> {
        let folders = self.changes.iter().flat_map(|change| &change.folders);
        let mut groups = grouped(folders.map(|(name, standing)| (name.clone(), *standing)));
        groups.retain(|group| group.shown.changed_files > 0 || group.clean() < group.changes);
        busiest_first(groups)
    }

    /// The busiest first. A change counts for each agent that worked on it.
    pub(super) fn by_agent(&self) -> Vec<GroupTotal> {
        let mut standings = Vec::new();
        for change in &self.changes {
            let agents = if change.agents.is_empty() { &[NO_AGENT] } else { change.agents.as_slice() };
            standings.extend(agents.iter().map(|agent| (agent.to_string(), self.standing(change))));
        }
        busiest_first(grouped(standings))
    }

    /// Each rule that ran, with those that failed the most changes first.
    pub(super) fn by_rule(&self) -> Vec<RuleTotal> {
        let rules = self.changes.iter().flat_map(|change| &change.runs).map(|run| run.rule.id).unique();
        let mut totals = rules.map(|rule| self.total_of(rule)).collect_vec();
        totals.sort_by_key(|total| Reverse((total.failed, total.warned)));
        totals
    }

    fn total_of(&self, rule: RuleId) -> RuleTotal {
        let all_findings = self.changes.iter().flat_map(|change| &change.findings);
        let counts = Counts::of(all_findings.filter(|finding| finding.rule == rule));
        let mut total = RuleTotal { rule, checked: 0, failed: 0, warned: 0, counts };
        for change in &self.changes {
            let findings = change.findings.iter().filter(|finding| finding.rule == rule);
            let worst = findings.map(|finding| ChangeOutcome::of(finding, self.fail_on)).max();
            let had_work = change.runs.iter().any(|run| run.rule.id == rule && run.checked > 0);
            total.checked += usize::from(had_work || worst.is_some());
            total.failed += usize::from(worst == Some(ChangeOutcome::Failed));
            total.warned += usize::from(worst == Some(ChangeOutcome::Warned));
        }
        total
    }

    fn standing(&self, change: &ChangeReport) -> Standing {
        Standing { outcome: change.outcome(self.fail_on), shown: change.shown }
    }
}

fn month_name(day: Date) -> String {
    day.strftime("%Y-%m").to_string()
}

/// One total for each name, in the order of the names.
fn grouped(standings: impl IntoIterator<Item = (String, Standing)>) -> Vec<GroupTotal> {
    let mut groups: BTreeMap<String, GroupTotal> = BTreeMap::new();
    for (name, standing) in standings {
        groups.entry(name).or_default().add(standing);
    }
    groups.into_iter().map(|(name, total)| GroupTotal { name, ..total }).collect()
}

fn busiest_first(mut groups: Vec<GroupTotal>) -> Vec<GroupTotal> {
    groups.sort_by_key(|group| Reverse(group.changes));
    groups
}
