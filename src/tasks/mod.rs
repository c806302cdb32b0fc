//! Markdown task lists, and what each commit did to them.

use crate::error::Result;
use crate::input::Input;

#[derive(Debug, Default)]
pub struct TaskLists {}

impl TaskLists {
    /// How many lists the range touches. A list that moved counts once.
    pub fn audited(&self) -> usize {
        0
    }
}

pub fn read(_: Input) -> Result<TaskLists> {
    Ok(TaskLists::default())
}
