//! A task list as a grid of tasks against the commits that ticked them.

use std::collections::HashMap;

use itertools::Itertools;

use super::Numbered;
use crate::history::History;
use crate::report::Report;
use crate::report::story::Beat;
use crate::tasks::{self, AuditedList, Kind, Progress};

pub struct Grid<'a> {
    pub path: &'a str,
    pub columns: Vec<Column>,
    pub rows: Vec<Row<'a>>,
    /// Tasks that are neither test nor code.
    pub left_out: usize,
}

pub struct Column {
    pub name: String,
    pub title: String,
}

pub struct Row<'a> {
    pub task: &'a tasks::Row,
    pub beats: &'static [Beat],
    pub column: usize,
    pub findings: Vec<Numbered<'a>>,
}

impl Row<'_> {
    pub fn is_ticked(&self) -> bool {
        self.task.progress != Progress::Open
    }
}

/// By the file and line at the head to which each is anchored.
type Marks<'a> = HashMap<(&'a str, usize), Vec<Numbered<'a>>>;

/// Lists with findings come first.
pub fn all<'a>(report: &'a Report, findings: &[Numbered<'a>]) -> Vec<Grid<'a>> {
    let place = |mark: Numbered<'a>| {
        let anchor = mark.finding.anchor.as_ref().filter(|anchor| anchor.path == mark.finding.location.path)?;
        Some(((anchor.path.as_str(), anchor.line?), mark))
    };
    let mut marks = findings.iter().copied().filter_map(place).into_group_map();
    let grids = report.model.tasks.lists.iter().map(|list| grid(list, &report.model.history, &mut marks));
    let drawn = grids.filter(|grid| !grid.rows.is_empty());
    drawn.sorted_by_cached_key(|grid| grid.rows.iter().all(|row| row.findings.is_empty())).collect()
}

fn grid<'a>(list: &'a AuditedList, history: &History, marks: &mut Marks<'a>) -> Grid<'a> {
    let tasks = list.tasks.iter().filter(|task| task.kind != Kind::Other).collect_vec();
    let order = |progress| match progress {
        Progress::TickedBefore => None,
        Progress::TickedIn(commit) => history.position(commit),
        Progress::Open => Some(usize::MAX),
    };
    let moments = tasks.iter().map(|task| task.progress).sorted_by_key(|&moment| order(moment)).dedup().collect_vec();
    let row = |task: &'a tasks::Row| Row {
        task,
        beats: match task.kind {
            Kind::Test => &[Beat::Test],
            Kind::Both => &[Beat::Test, Beat::Code],
            Kind::Impl | Kind::Other => &[Beat::Code],
        },
        column: moments.partition_point(|&moment| order(moment) < order(task.progress)),
        findings: marks.remove(&(&list.path, task.line)).unwrap_or_default(),
    };
    Grid {
        path: &list.path,
        left_out: list.tasks.len() - tasks.len(),
        rows: tasks.into_iter().map(row).collect(),
        columns: moments.into_iter().map(|moment| column(moment, history)).collect(),
    }
}

fn column(moment: Progress, history: &History) -> Column {
    let (name, title) = match moment {
        Progress::TickedBefore => ("earlier".into(), "before this range"),
        Progress::TickedIn(id) => (id.short(), history.commit(id).map_or("", |commit| &commit.subject)),
        Progress::Open => ("still open".into(), "never ticked"),
    };
    Column { name, title: title.into() }
}
