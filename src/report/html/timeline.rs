//! A session as rows of steps, with a lane for each agent.

use std::collections::HashMap;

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
    // Subagents of one kind are numbered in the order in which they start work.
    let mut seen: HashMap<&str, usize> = HashMap::new();
    let mut names = HashMap::new();
    for event in cells.iter().map(|cell| cell.first) {
        let order = names.len();
        names.entry((&event.source.thread, &event.source.agent)).or_insert_with(|| {
            let count = seen.entry(&event.source.agent).and_modify(|count| *count += 1).or_insert(1);
            let mark = if event.source.thread.is_some() { "↳ " } else { "" };
            let number = if *count > 1 { format!(" {count}") } else { String::new() };
            ((event.source.thread.is_some(), order), format!("{mark}{}{number}", event.source.agent))
        });
    }
    let rows = cells.into_iter().chunks(COLUMNS);
    let lanes = |row: itertools::Chunk<_>| {
        let by_lane = (1..).zip(row).into_group_map_by(|(_, cell): &(_, TimelineCell)| {
            &names[&(&cell.first.source.thread, &cell.first.source.agent)]
        });
        let lanes = by_lane.into_iter().sorted_by_key(|((order, _), _)| *order);
        lanes.map(|((_, name), cells)| Lane { name: name.clone(), cells }).collect()
    };
    rows.into_iter().map(lanes).collect()
}
