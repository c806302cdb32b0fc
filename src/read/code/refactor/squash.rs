//! The commits that GitHub joined into one when it squashed a pull request.
//!
//! The squash's subject is a title and the pull request's number, as in `Tidy the cart (#7)`. By the
//! repository's settings, its body is a list of the commits' messages, the description, or nothing.

use itertools::Itertools;

use crate::git::{Commit, RangeRequest, RangeSelector, UncommittedWork};
use crate::model::error::Result;
use crate::read::input::AuditInput;
use crate::text::globs::Globs;

const BULLET: &str = "* ";

pub fn pull_request_number(commit: &Commit) -> Option<u64> {
    let (_, number) = commit.subject.trim_end().strip_suffix(')')?.rsplit_once("(#")?;
    number.parse().ok()
}

/// The pull request's own commits, if the clone has them and they account for every file of the squash.
pub fn original_commits(input: AuditInput, squash: &Commit, number: u64) -> Result<Option<Vec<Commit>>> {
    let AuditInput { repo, host, .. } = input;
    let [parent] = squash.parents[..] else {
        return Ok(None);
    };
    let Some(head) = repo.find(&format!("refs/pull/{number}/head")) else {
        return Ok(None);
    };
    let selection = RangeRequest::Revisions(format!("{parent}..{head}"));
    let range = RangeSelector::new(repo, host, &Globs::default())?.select(&selection, None)?;
    let original = repo.history(range, &UncommittedWork::LeftOut, host)?;
    if squash.changes.iter().any(|change| original.change(&change.path).is_none()) {
        return Ok(None);
    }
    Ok(Some(original.commits))
}

/// The subjects in a body that is a list of commit messages. Each of those opens a paragraph with a bullet.
pub fn listed_subjects(message: &str) -> Vec<String> {
    let after_blank_lines = message.lines().tuple_windows().filter(|(before, _)| before.trim().is_empty());
    let paragraph_starts = after_blank_lines.map(|(_, line)| line).collect_vec();
    if !paragraph_starts.first().is_some_and(|line| line.starts_with(BULLET)) {
        return Vec::new();
    }
    paragraph_starts.iter().filter_map(|line| line.strip_prefix(BULLET)).map(Into::into).collect()
}
