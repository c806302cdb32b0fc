//! How a task list is read, for `tdd-audit tasks`.

use itertools::Itertools;

use crate::model::error::Result;
use crate::read::tasks::{ListedTask, TaskKind, TaskListing, UNREAD};
use crate::text::counted;
use crate::ui::table;

const MAX_TEXT_CHARACTERS: usize = 60;
const MAX_TESTS: usize = 4;

pub fn json(listing: &TaskListing) -> Result<String> {
    super::json::to_text(listing)
}

pub fn table(listing: &TaskListing) -> String {
    let unread = listing.unread_line.map(|line| format!("Not read: line {line} {UNREAD}.\n"));
    if listing.tasks.is_empty() {
        return unread.unwrap_or_else(|| "No tasks: a task is a line with a box, such as `- [ ] …`.\n".into());
    }
    let headings = ["Line", "Done", "Kind", "Decided by", "Id", "Task", "Tests on lines"];
    let table = table::render(headings, listing.tasks.iter().map(row));
    format!("{}\n\n{}\n{}", table.trim_end(), totals(&listing.tasks), unread.unwrap_or_default())
}

/// `3 tasks: 1 test, 1 impl, 1 withdrawn.`
fn totals(tasks: &[ListedTask]) -> String {
    let live = tasks.iter().filter(|task| !task.withdrawn).counts_by(|task| task.kind);
    let kinds = [TaskKind::Test, TaskKind::Impl, TaskKind::Both, TaskKind::Other];
    let mut parts = kinds.iter().filter_map(|kind| Some(format!("{} {kind}", live.get(kind)?))).collect_vec();
    let withdrawn = tasks.iter().filter(|task| task.withdrawn).count();
    if withdrawn > 0 {
        parts.push(format!("{withdrawn} withdrawn"));
    }
    format!("{}: {}.", counted(tasks.len(), "task"), parts.join(", "))
}

fn row(task: &ListedTask) -> [String; 7] {
    [
        task.line.to_string(),
        status_cell(task),
        task.kind.to_string(),
        task.decided_by.into(),
        task.id.clone().unwrap_or_default(),
        text_cell(task),
        tests_cell(task),
    ]
}

fn status_cell(task: &ListedTask) -> String {
    let checkbox = if task.done { "[x]" } else { "[ ]" };
    if task.withdrawn {
        format!("{checkbox} withdrawn")
    } else if task.optional {
        format!("{checkbox} optional")
    } else {
        checkbox.into()
    }
}

fn text_cell(task: &ListedTask) -> String {
    match task.text.char_indices().nth(MAX_TEXT_CHARACTERS) {
        Some((end, _)) => format!("{}…", &task.text[..end]),
        None => task.text.clone(),
    }
}

fn tests_cell(task: &ListedTask) -> String {
    let more = if task.tests.len() > MAX_TESTS { ", …" } else { "" };
    match task.tie {
        Some(tie) => format!("{}{more} ({tie})", task.tests.iter().take(MAX_TESTS).join(", ")),
        None if task.kind == TaskKind::Impl && !task.withdrawn => "none".into(),
        None => String::new(),
    }
}
