//! What the commits of a range say that they do. A subject proves nothing, so it only weighs what the code shows.

use rustc_hash::FxHashMap;

use super::refactor::without_scope;
use super::syntax;
use crate::model::path::RepoPath;
use crate::read::input::AuditInput;
use crate::text::words::LowerCaseText;

const MIN_DESCRIBING_WORDS: usize = 2;
/// A shorter clause may share its noun with the next, as in "Fix Linux and Windows warnings".
const MIN_CLAUSE_WORDS: usize = 3;
const CLAUSE_ENDS: [&str; 3] = [", ", "; ", " and "];
/// The types of a conventional subject that say that behaviour changes.
const TYPES_OF_BEHAVIOUR: [&str; 4] = ["feat:", "feat!:", "fix:", "fix!:"];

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
    if opens_with_behaviour(input, &subject) {
        StatedIntent::Behaviour
    } else if input.policy.code.upkeep_words.is_match(&subject) {
        let type_disagrees = TYPES_OF_BEHAVIOUR.iter().any(|start| subject.starts_with(start));
        if type_disagrees { StatedIntent::Other } else { StatedIntent::Upkeep }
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

/// Whether the first of several clauses speaks only of behaviour, as in "Fix the total, and remove dead code".
fn opens_with_behaviour(input: AuditInput, subject: &LowerCaseText) -> bool {
    let Some(end) = CLAUSE_ENDS.iter().filter_map(|mark| subject.find(mark)).min() else { return false };
    let clause = subject.slice(0..end);
    input.policy.code.behaviour_words.is_match(&clause)
        && !input.policy.code.upkeep_words.is_match(&clause)
        && syntax::words(&clause).count() >= MIN_CLAUSE_WORDS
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

/// Whether a subject marks a breaking change, as `feat(cart)!: …` does.
pub fn announces_break(input: AuditInput) -> bool {
    let mut types = input.history.commits.iter().filter_map(|commit| commit.subject.split_once(':'));
    types.any(|(kind, _)| kind.ends_with('!') && !kind.contains(' '))
}
