//! A task list as a grid of tasks against the commits that ticked them.

use std::collections::HashMap;

use itertools::Itertools;

use super::NumberedFinding;
use crate::git::History;
use crate::read::tasks::{self, AuditedList, TaskKind, TaskProgress};
use crate::report::Report;
use crate::report::story::StoryStep;

pub struct Grid<'a> {
    pub path: &'a str,
    pub columns: Vec<GridColumn>,
    pub rows: Vec<GridRow<'a>>,
    /// How many tasks are left out, because they are neither test nor code.
    pub left_out: usize,
}

pub struct GridColumn {
    pub name: String,
    pub title: String,
}

pub struct GridRow<'a> {
    pub task: &'a tasks::TaskRow,
    pub steps: &'static [StoryStep],
    pub column: usize,
    pub findings: Vec<NumberedFinding<'a>>,
}

impl GridRow<'_> {
    pub fn is_ticked(&self) -> bool {
        self.task.progress != TaskProgress::Open
    }
}

/// Findings, by the file and line at the head to which each is anchored.
type FindingsByLine<'a> = HashMap<(&'a str, usize), Vec<NumberedFinding<'a>>>;

/// A grid for each list. Lists with findings come first.
pub fn all<'a>(report: &'a Report, findings: &[NumberedFinding<'a>]) -> Vec<Grid<'a>> {
    let place = |numbered: NumberedFinding<'a>| {
        let anchor = numbered.finding.anchor.as_ref().filter(|anchor| anchor.path == numbered.finding.location.path)?;
        Some(((anchor.path.as_str(), anchor.line?), numbered))
    };
    let mut by_line = findings.iter().copied().filter_map(place).into_group_map();
    let grids = report.model.tasks.lists.iter().map(|list| grid(list, &report.model.history, &mut by_line));
    let drawn = grids.filter(|grid| !grid.rows.is_empty());
    drawn.sorted_by_cached_key(|grid| grid.rows.iter().all(|row| row.findings.is_empty())).collect()
}

fn grid<'a>(list: &'a AuditedList, history: &History, by_line: &mut FindingsByLine<'a>) -> Grid<'a> {
    let tasks = list.tasks.iter().filter(|task| task.kind != TaskKind::Other).collect_vec();
    let stages =
        tasks.iter().map(|task| task.progress).sorted_by_key(|&stage| order(stage, history)).dedup().collect_vec();
    let mut rows = Vec::new();
    for &task in &tasks {
        rows.push(GridRow {
            task,
            steps: steps(task.kind),
            column: stages.partition_point(|&stage| order(stage, history) < order(task.progress, history)),
            findings: by_line.remove(&(&list.path, task.line)).unwrap_or_default(),
        });
    }
    Grid {
        path: &list.path,
        left_out: list.tasks.len() - tasks.len(),
        rows,
        columns: stages.into_iter().map(|stage| column(stage, history)).collect(),
    }
}

/// Sorts the tasks that were ticked before the range first, and those that are still open last.
fn order(progress: TaskProgress, history: &History) -> Option<usize> {
    match progress {
        TaskProgress::TickedBefore => None,
        TaskProgress::TickedIn(commit) => history.position(commit),
        TaskProgress::Open => Some(usize::MAX),
    }
}

fn steps(kind: TaskKind) -> &'static [StoryStep] {
    match kind {
        TaskKind::Test => &[StoryStep::Test],
        TaskKind::Both => &[StoryStep::Test, StoryStep::Code],
        TaskKind::Impl | TaskKind::Other => &[StoryStep::Code],
    }
}

fn column(stage: TaskProgress, history: &History) -> GridColumn {
    let (name, title) = match stage {
        TaskProgress::TickedBefore => ("earlier".into(), "before this range"),
        TaskProgress::TickedIn(id) => (id.short(), history.commit(id).map_or("", |commit| &commit.subject)),
        TaskProgress::Open => ("still open".into(), "never ticked"),
    };
    GridColumn { name, title: title.into() }
}
