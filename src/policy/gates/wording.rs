//! The vocabulary with which a delegation's prompt is read.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::text::words::WordList;

/// Words and phrases that count only where a clause starts, and only in this form: `fix` gives an
/// order, and `fixes` does not.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(from = "Vec<String>")]
pub struct Openers(Vec<String>);

impl From<Vec<String>> for Openers {
    fn from(entries: Vec<String>) -> Self {
        Self(entries.into_iter().filter(|entry| !entry.is_empty()).map(|entry| entry.to_lowercase()).collect())
    }
}

impl Openers {
    /// What follows the longest entry that opens `text`, which is in lower case.
    pub fn strip<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.shortest_rest(text, |entry| text.strip_prefix(entry))
    }

    /// What follows the longest entry whose form in `-ing` opens `text`.
    pub fn strip_gerund<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.shortest_rest(text, |entry| {
            let ending = text.strip_prefix(entry.trim_end_matches('e'))?;
            let undoubled = || ending.strip_prefix(entry.chars().next_back()?)?.strip_prefix("ing");
            ending.strip_prefix("ing").or_else(undoubled)
        })
    }

    pub fn opens(&self, text: &str) -> bool {
        self.strip(text).is_some()
    }

    /// Whether this is exactly one of the entries.
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|entry| entry == word)
    }

    fn shortest_rest<'a>(&self, text: &str, strip: impl Fn(&str) -> Option<&'a str>) -> Option<&'a str> {
        // `fix-it.sh` and `update.rs` are names.
        let is_break = |rest: &&str| {
            let rest = rest.trim_start_matches(['.', ',', ':', ';', '!', '?']);
            rest.is_empty() || rest.starts_with(char::is_whitespace)
        };
        let with_same_initial = self.0.iter().filter(|entry| entry.bytes().next() == text.bytes().next());
        let rests = with_same_initial.filter_map(|entry| strip(entry)).filter(is_break);
        rests.min_by_key(|rest| rest.len()).map(|rest| rest.trim_start_matches([',', ' ']))
    }
}

/// The words that show the parts of a brief.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PartWords {
    /// Markers of a goal, anywhere in a line.
    pub goal: WordList,
    /// Headings and labels under which the goal is stated.
    pub goal_headings: Openers,
    /// Words that number a step, as in `Step 2`.
    pub steps: Openers,
    /// Markers of a done-when, anywhere in a line.
    pub done_when: WordList,
    /// Headings and labels under which a done-when is stated.
    pub done_headings: Openers,
    /// Words that open a scenario, which is a done-when once it has an outcome.
    pub given: Openers,
    /// Words that state a scenario's outcome.
    pub then: WordList,
    /// Checks that can pass.
    pub checks: WordList,
    /// Words that, before a check in a sentence, say that it is to be run.
    pub running: WordList,
    /// Words that, after a check in a sentence, say that it must pass.
    pub passing: WordList,
    /// Phrases that name a check and its passing at once.
    pub passed: WordList,
    /// Words that add no substance.
    pub filler: Openers,
}

/// The words that show what a prompt orders.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OrderWords {
    /// Verbs that are said only of code, unless their object is a document.
    pub program: Openers,
    /// Verbs that change something. Unless their object is code, the change to code is only likely.
    pub change: Openers,
    /// Verbs that change code only if their object is code.
    pub make: Openers,
    /// Those of `change` and `make` that may leave even code as it is, as `Build the server` does.
    pub loose: Openers,
    /// Verbs that ask for an answer.
    pub inquire: Openers,
    /// Verbs that ask for a document.
    pub describe: Openers,
    /// Verbs that lead up to the real order.
    pub prepare: Openers,
    /// Verbs that carry out a plan.
    pub carry_out: Openers,
    /// Orders that turn a review or a search into a change, wherever they stand.
    pub follow_ups: Openers,
    /// What may stand before the verb of an order.
    pub lead_ins: Openers,
    /// What stands before the verb of the writer's own aim, which yields to any order.
    pub aims: Openers,
    /// What stands before the subagent's role, or before a verb in `-ing`.
    pub you_are: Openers,
    /// Roles that only answer.
    pub inquirers: WordList,
    /// Headings over what is told, not ordered.
    pub background: Openers,
    /// Words that open a prohibition.
    pub negations: Openers,
    /// A prohibition made only of these words forbids every change.
    pub bans: Openers,
    /// Phrases that forbid every change.
    pub read_only: WordList,
    /// Objects that are not code: documents, answers, commits, tickets.
    pub documents: WordList,
    /// Objects that are code.
    pub code: WordList,
    /// Objects that may be code, or a thing that runs: a server, a script.
    pub maybe_code: WordList,
    /// The extensions of documents.
    pub document_extensions: Openers,
    /// Names for a plan file.
    pub plans: WordList,
    /// The parts of a plan, as the object of a verb that carries it out.
    pub plan_parts: WordList,
    /// Words that join two orders.
    pub conjunctions: Openers,
    /// Words that open an object, and so show that the word before them is a verb.
    pub determiners: Openers,
    /// Words that end an object and say where the work goes.
    pub places: Openers,
    /// Other words that end an object, or open a phrase before an order.
    pub prepositions: Openers,
    /// Words after which a file is a source to read, not a place to write.
    pub references: Openers,
    /// Words that open a clause in which verbs describe and do not order.
    pub subordinators: Openers,
    /// Words that show that the word before them orders no change, as in `Fix for` and `Make sure`.
    pub after_nouns: Openers,
    /// Verbs that, as the second or third word, show that a clause is a statement: `Fix suggestions should`.
    pub auxiliaries: Openers,
}
