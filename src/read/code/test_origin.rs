//! The commit of the range in which a test was written.

use super::NewTest;
use super::syntax::Body;
use super::test_catalog::tests_in;
use crate::model::error::Result;
use crate::model::ids::{BlobId, CommitId};
use crate::read::input::AuditInput;

/// The first commit that adds or changes a test and gives it no assertion or value that it lacks at the head.
pub fn commit_that_wrote(input: AuditInput, test: &NewTest) -> Result<Option<CommitId>> {
    let at_head = input.history.change(&test.path).and_then(|change| change.after);
    let Some(last) = body_in(input, test, at_head)? else { return Ok(None) };
    for commit in &input.history.commits {
        let Some(change) = commit.changes.iter().find(|change| change.path == test.path) else { continue };
        let Some(written) = body_in(input, test, change.after)? else { continue };
        let before = body_in(input, test, change.before)?;
        if before.is_none_or(|before| before.tokens != written.tokens) && written.is_kept_in(&last) {
            return Ok(Some(commit.id));
        }
    }
    Ok(None)
}

fn body_in(input: AuditInput, test: &NewTest, version: Option<BlobId>) -> Result<Option<Body>> {
    let mut tests = tests_in(input, &test.path, version)?.into_iter();
    Ok(tests.find(|other| other.name == test.name && other.scope == test.scope).map(|found| found.body))
}
