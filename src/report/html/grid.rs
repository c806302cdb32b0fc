//! A task list as a grid of tasks against commits.

use super::Numbered;
use crate::report::Report;
use crate::report::story::Beat;

pub struct Grid<'a> {
    pub path: &'a str,
    pub columns: Vec<Column>,
    pub rows: Vec<Row<'a>>,
    pub left_out: usize,
}

pub struct Column {
    pub name: String,
    pub title: String,
}

pub struct Row<'a> {
    pub line: usize,
    pub beat: Beat,
    pub text: &'a str,
    pub column: usize,
    pub is_ticked: bool,
    pub findings: Vec<Numbered<'a>>,
}

pub fn all<'a>(_: &'a Report, _: &[Numbered<'a>]) -> Vec<Grid<'a>> {
    Vec::new()
}
