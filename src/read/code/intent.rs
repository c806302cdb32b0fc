//! What the commits of a range say that they do. A subject proves nothing, so it only weighs what the code shows.

use rustc_hash::FxHashMap;

use super::refactor::without_scope;
use super::syntax;
use crate::model::path::RepoPath;
use crate::read::input::AuditInput;
use crate::text::words::LowerCaseText;

const MIN_DESCRIBING_WORDS: usize = 2;

/// What a subject says of the behaviour of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StatedIntent {
    /// There is no commit yet, or its subject is too short to say anything.
    Unstated,
    /// It stays as it is: the commit tidies the code, speeds it up, or follows a tool.
    Upkeep,
    /// The subject describes the work, and speaks neither of upkeep nor of behaviour.
    Other,
    /// It is corrected or extended.
    Behaviour,
}

/// For each changed file, the most that a commit which changes it says.
pub struct StatedIntents<'a>(FxHashMap<&'a RepoPath, StatedIntent>);

impl<'a> StatedIntents<'a> {
    pub fn read(input: AuditInput<'a>) -> Self {
        let mut by_file = FxHashMap::default();
        for commit in input.history.commits.iter().filter(|commit| !commit.changes.is_empty()) {
            let intent = intent_of(input, &commit.subject);
            for change in &commit.changes {
                let known = by_file.entry(&change.path).or_insert(intent);
                *known = intent.max(*known);
            }
        }
        Self(by_file)
    }

    pub fn of(&self, file: &RepoPath) -> StatedIntent {
        self.0.get(file).copied().unwrap_or(StatedIntent::Unstated)
    }
}

/// A word of upkeep decides, since "Fix compiler warnings" and "Add type hints" correct and add nothing.
fn intent_of(input: AuditInput, subject: &str) -> StatedIntent {
    let subject = LowerCaseText::new(&without_scope(subject));
    if subject.starts_with("feat:") || subject.starts_with("feat!:") {
        StatedIntent::Behaviour
    } else if input.policy.code.upkeep_words.is_match(&subject) {
        // The conventional type and the words after it disagree.
        if subject.starts_with("fix:") { StatedIntent::Other } else { StatedIntent::Upkeep }
    } else if input.policy.code.behaviour_words.is_match(&subject) {
        StatedIntent::Behaviour
    } else if input.policy.code.swap_words.is_match(&subject) {
        StatedIntent::Upkeep
    } else if syntax::words(&subject).count() >= MIN_DESCRIBING_WORDS {
        StatedIntent::Other
    } else {
        StatedIntent::Unstated
    }
}

/// What the subjects say is removed or deprecated, other than tests: their text after the word that says so.
pub fn announced_removals(input: AuditInput) -> Vec<String> {
    let mut removals = Vec::new();
    for commit in &input.history.commits {
        let subject = LowerCaseText::new(&commit.subject);
        let speaks_of_tests = syntax::words(&subject).any(|word| word == "test" || word == "tests");
        if let Some(verb) = input.policy.code.removal_words.matches(&subject).next()
            && !speaks_of_tests
        {
            // The subject's own letter case shows where the words of a name part.
            removals.push(commit.subject.get(verb.end..).unwrap_or(&subject[verb.end..]).to_owned());
        }
    }
    removals
}
