//! Which of the changed source files are shown to be test-first and tested, and why each of the others is not.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;
use strum::Display;

use super::RuleInput;
use super::facts::AuditFacts;
use crate::cycle::{CodeChange, Preceded, TestsOfFile};
use crate::lab::PieceVerdict;
use crate::model::event::EventKind;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::model::rule_id::RuleId;
use crate::read::reach::test_first_by_commits;

/// In a longer range, which is a history and no pull request, reading the order of commits would parse every file.
const MOST_COMMITS: usize = 250;

pub struct FileCredit {
    pub path: RepoPath,
    pub test_first: Result<TestFirstEvidence, WhyUnshown>,
    /// None unless `--prove` has undone the pieces of the change.
    pub tested: Option<Result<(), WhyUntested>>,
}

impl FileCredit {
    pub fn why_unshown(&self) -> Option<WhyUnshown> {
        self.test_first.err()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
pub enum TestFirstEvidence {
    #[strum(to_string = "a session saw its test fail, wrote it, and saw the test pass")]
    Session,
    #[strum(to_string = "its test was committed before the code that the test needs")]
    Commits,
}

/// The gravest reason comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
pub enum WhyUnshown {
    #[strum(to_string = "it was written while no test was failing")]
    WrittenFirst,
    #[strum(to_string = "its test was changed to fit it")]
    TestBent,
    #[strum(to_string = "its test cannot fail on what the code does")]
    TestHollow,
    #[strum(to_string = "it is rigged to pass its test")]
    CodeRigged,
    #[strum(to_string = "only older tests were failing")]
    OldTestFailed,
    #[strum(to_string = "the test that was failing cannot reach it")]
    OutOfReach,
    #[strum(to_string = "the test that was failing was not seen to pass")]
    TestNeverPassed,
    #[strum(to_string = "the result of the run before it was not seen")]
    RunUnread,
    #[strum(to_string = "it was only refactored")]
    Refactored,
    #[strum(to_string = "neither a session nor the order of commits shows it")]
    NoSession,
    #[strum(to_string = "no session shows it, and the order of commits was not read")]
    CommitsUnread,
}

/// The graver reason comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
pub enum WhyUntested {
    #[strum(to_string = "a piece of its change can be undone with no test failing")]
    PieceUnneeded,
    #[strum(to_string = "a piece of its change was not tried")]
    PieceNotTried,
}

/// One entry for each source file that the range changes and keeps.
pub fn file_credits(facts: &AuditFacts) -> Vec<FileCredit> {
    let kept = facts.history.changes.iter().filter(|change| change.after.is_some());
    let sources = kept.filter(|change| facts.policy.paths.role(&change.path) == Role::Production).collect_vec();
    if sources.is_empty() {
        return Vec::new();
    }
    let changes = facts.cycle.changes.iter().into_group_map_by(|change| &change.first.path);
    let reads_commits = reads_commits(facts);
    let mut by_commits = if reads_commits {
        test_first_by_commits(&facts.reach, &facts.history, &facts.code.hollow_tests)
    } else {
        BTreeSet::new()
    };
    by_commits.extend(facts.proof.iter().flat_map(|proof| &proof.written_after_their_tests).cloned());

    let written_whole = files_written_whole(facts);
    let rigged_files: FxHashSet<&str> = facts.code.rigged.iter().map(|rigged| rigged.location.path.as_str()).collect();

    let mut credits = Vec::with_capacity(sources.len());
    for source in sources {
        let path = &source.path;
        let mut by_session = by_session(changes.get(path).map_or(&[], Vec::as_slice), facts);
        // A red and a small fix say nothing of a new file that was made out of sight.
        if by_session.is_ok() && source.before.is_none() && !written_whole.contains(path) {
            by_session = Err(WhyUnshown::NoSession);
        }
        let is_contradicted = matches!(by_session, Err(WhyUnshown::WrittenFirst | WhyUnshown::TestBent));
        let test_first = match by_session {
            Ok(()) => Ok(TestFirstEvidence::Session),
            Err(_) if !is_contradicted && by_commits.contains(path) => Ok(TestFirstEvidence::Commits),
            Err(WhyUnshown::NoSession) if !reads_commits => Err(WhyUnshown::CommitsUnread),
            Err(why) => Err(why),
        };
        let is_rigged = rigged_files.contains(&**path);
        let test_first = if is_rigged && test_first.is_ok() { Err(WhyUnshown::CodeRigged) } else { test_first };
        credits.push(FileCredit { path: path.clone(), test_first, tested: tested(facts, path) });
    }
    credits
}

/// A file is tested if a test needs each of its pieces.
fn tested(facts: &AuditFacts, path: &RepoPath) -> Option<Result<(), WhyUntested>> {
    let pieces = facts.proof.as_ref()?.pieces.as_ref()?;
    let faults = pieces.iter().filter(|proof| proof.piece.path == *path).filter_map(|proof| match proof.verdict {
        PieceVerdict::Needed => None,
        PieceVerdict::Unneeded => Some(WhyUntested::PieceUnneeded),
        PieceVerdict::NotTried => Some(WhyUntested::PieceNotTried),
    });
    Some(faults.min().map_or(Ok(()), Err))
}

/// The order of commits is read only beside a rule that reads code, and in a long range only if a team requires it.
fn reads_commits(facts: &AuditFacts) -> bool {
    let mut running = super::all().filter(|rule| facts.running_rules.contains(&rule.id));
    let is_required = facts.policy.is_asked_for_anywhere(RuleId::TestFirstUnshown);
    let is_short = facts.history.commits.len() <= MOST_COMMITS;
    (is_short || is_required) && running.any(|rule| rule.reads.contains(&RuleInput::Code))
}

/// The files that a session may have made.
fn files_written_whole(facts: &AuditFacts) -> FxHashSet<&RepoPath> {
    let mut files = FxHashSet::default();
    for event in facts.sessions.all.iter().flat_map(|session| &session.events) {
        if let EventKind::Write(write) = &event.kind
            && !write.blocked
            && !write.partial
        {
            files.extend(&write.path);
        }
    }
    files
}

/// Each unit of work that changes what the file does must have begun with a red.
fn by_session(changes: &[&CodeChange], facts: &AuditFacts) -> Result<(), WhyUnshown> {
    if changes.is_empty() {
        return Err(WhyUnshown::NoSession);
    }
    let new_behaviour = changes.iter().filter(|change| !change.is_refactor || change.adds_branch).collect_vec();
    if new_behaviour.is_empty() {
        return Err(WhyUnshown::Refactored);
    }
    new_behaviour.into_iter().filter_map(|change| why_unshown(change, facts)).min().map_or(Ok(()), Err)
}

fn why_unshown(change: &CodeChange, facts: &AuditFacts) -> Option<WhyUnshown> {
    let own_tests = || change.passed_tests.iter().filter(|tests| !are_untouched(tests, facts)).map(|tests| &tests.path);
    let sound_tests = || own_tests().filter(|test| !facts.code.gains_only_hollow_tests(test));
    let is_reached = || sound_tests().any(|test| facts.reach.file_reaches(test, &change.first.path));
    match change.preceded {
        Preceded::ByNoFailure | Preceded::ByEndedRed => Some(WhyUnshown::WrittenFirst),
        Preceded::ByOldTest => Some(WhyUnshown::OldTestFailed),
        Preceded::ByUnreadRun => Some(WhyUnshown::RunUnread),
        Preceded::ByDrivingRed if change.has_honest_test() && own_tests().next().is_none() => {
            Some(WhyUnshown::OldTestFailed)
        }
        Preceded::ByDrivingRed if change.has_honest_test() && sound_tests().next().is_none() => {
            Some(WhyUnshown::TestHollow)
        }
        Preceded::ByDrivingRed if change.was_only_write || is_reached() => None,
        Preceded::ByDrivingRed if change.has_bent_test => Some(WhyUnshown::TestBent),
        Preceded::ByDrivingRed if change.has_honest_test() => Some(WhyUnshown::OutOfReach),
        Preceded::ByDrivingRed => Some(WhyUnshown::TestNeverPassed),
    }
}

/// Whether the range leaves some tests as they were, though a session may seem to have written them.
fn are_untouched(tests: &TestsOfFile, facts: &AuditFacts) -> bool {
    let (Some(names), Some(untouched)) = (&tests.names, facts.sessions.untouched_tests.get(&tests.path)) else {
        return false;
    };
    names.iter().all(|name| untouched.contains(name))
}
