//! A session as rows of steps, with a lane for each agent.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::NumberedFinding;
use crate::model::event::{Event, EventKind};
use crate::report::Report;
use crate::report::story::{SessionStory, StoryStep};

/// How many steps a row has, which is as many as fit on a phone. The stylesheet has the same number.
const COLUMNS: usize = 12;

pub struct Timeline<'a> {
    pub story: SessionStory<'a>,
    pub started: Option<String>,
    pub findings: Vec<NumberedFinding<'a>>,
    /// The rows, which are read like the staves of a score: left to right, then the next.
    pub rows: Vec<Vec<Lane<'a>>>,
}

pub struct Lane<'a> {
    pub name: String,
    pub cells: Vec<(usize, TimelineCell<'a>)>,
}

/// One step, or several of one kind in a row by one agent.
pub struct TimelineCell<'a> {
    pub step: StoryStep,
    pub times: usize,
    pub first: &'a Event,
    pub findings: Vec<NumberedFinding<'a>>,
}

impl TimelineCell<'_> {
    /// The file that was written, or the agent that was called.
    pub fn subject(&self) -> &str {
        match &self.first.kind {
            EventKind::Write(write) => write.path.as_ref().map_or("", |path| path.file_name()),
            EventKind::Delegation(delegation) => delegation.target.as_deref().unwrap_or_default(),
            _ => "",
        }
    }
}

/// A timeline for each session. Sessions with findings come first.
pub fn all<'a>(report: &'a Report, findings: &[NumberedFinding<'a>]) -> Vec<Timeline<'a>> {
    let mut by_session = findings.iter().copied().into_group_map_by(|mark| mark.finding.session.as_deref());
    let timeline = |story: SessionStory<'a>| {
        let findings = by_session.remove(&Some(&*story.session.id)).unwrap_or_default();
        let events = story.session.events.iter().filter(|event| event.in_range);
        let started = events.clone().find_map(|event| event.time).map(|time| time.strftime("%F %R UTC").to_string());
        Timeline { rows: rows(cells(report, events, &findings)), story, started, findings }
    };
    report.stories().into_iter().map(timeline).sorted_by_key(|timeline| timeline.findings.is_empty()).collect()
}

fn cells<'a>(
    report: &Report,
    events: impl Iterator<Item = &'a Event>,
    findings: &[NumberedFinding<'a>],
) -> Vec<TimelineCell<'a>> {
    let mut by_call = findings.iter().filter_map(|&mark| Some((mark.finding.call.as_deref()?, mark))).into_group_map();
    let mut cells: Vec<TimelineCell> = Vec::new();
    for event in events {
        let is_marked = event.call.as_deref().is_some_and(|call| by_call.contains_key(call));
        let step = match StoryStep::of(event, &report.model.policy) {
            Some(step) => step,
            None if is_marked => StoryStep::Other,
            None => continue,
        };
        let findings = event.call.as_deref().and_then(|call| by_call.remove(call)).unwrap_or_default();
        match cells.last_mut() {
            Some(last)
                if last.step == step && last.first.source.thread == event.source.thread && findings.is_empty() =>
            {
                last.times += 1
            }
            _ => cells.push(TimelineCell { step, times: 1, first: event, findings }),
        }
    }
    cells
}

fn rows(cells: Vec<TimelineCell<'_>>) -> Vec<Vec<Lane<'_>>> {
    let labels = lane_labels(&cells);
    let mut rows = Vec::new();
    for row in &cells.into_iter().chunks(COLUMNS) {
        let mut lanes: BTreeMap<&LaneLabel, Vec<_>> = BTreeMap::new();
        for (column, cell) in (1..).zip(row) {
            lanes.entry(&labels[&lane_key(cell.first)]).or_default().push((column, cell));
        }
        rows.push(lanes.into_iter().map(|(label, cells)| Lane { name: label.name.clone(), cells }).collect());
    }
    rows
}

/// A lane's thread, which is None for the main one, and its agent.
type LaneKey<'a> = (Option<&'a str>, &'a str);

/// Sorts the lanes of the main thread first, and then in the order in which they start work.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LaneLabel {
    is_subagent: bool,
    order: usize,
    name: String,
}

fn lane_key(event: &Event) -> LaneKey<'_> {
    (event.source.thread.as_deref(), &event.source.agent)
}

/// Subagents of one kind are numbered in the order in which they start work.
fn lane_labels<'a>(cells: &[TimelineCell<'a>]) -> HashMap<LaneKey<'a>, LaneLabel> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut labels = HashMap::new();
    for (order, (thread, agent)) in cells.iter().map(|cell| lane_key(cell.first)).unique().enumerate() {
        let count = counts.entry(agent).or_default();
        *count += 1;
        let mark = if thread.is_some() { "↳ " } else { "" };
        let name = if *count > 1 { format!("{mark}{agent} {count}") } else { format!("{mark}{agent}") };
        labels.insert((thread, agent), LaneLabel { is_subagent: thread.is_some(), order, name });
    }
    labels
}
