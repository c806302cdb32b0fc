//! What kind of work a task is: first by its own words, then by where it stands.

use serde::Serialize;
use strum::Display;

use super::cues::{Cues, Hit};
use super::sentence::{Mention, Place, Sentence, is_unspaced};
use crate::policy::tasks::Cue::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// Write automated tests.
    Test,
    /// Write or change production behaviour.
    Impl,
    Both,
    /// Set-up, documents, running tests, manual checks, criteria.
    Other,
}

impl Kind {
    pub fn changes_code(self) -> bool {
        matches!(self, Self::Impl | Self::Both)
    }
}

/// What a task's own words say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clue {
    WritesTests,
    /// Names tests with no verb, or is a bare "Test X".
    NamesTests,
    CodeAndTests,
    /// Says "implement", or names production code.
    Code,
    /// Has a verb that fits any work, such as "add".
    Changes,
    /// Says to check something, or states what should hold.
    Checks,
    Chores,
    Nothing,
}

/// What the headings, or the parent task, say of the tasks under them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topic {
    #[default]
    Work,
    Tests,
    /// Set-up or documents.
    Chores,
    /// Checks of finished work.
    Review,
    Manual,
    Checklist,
}

impl Topic {
    /// None if the heading says nothing, and the one above it decides.
    ///
    /// `bare` holds the cues that the heading is wholly about: `Validation`, but not `Input validation`.
    pub fn of_heading(cues: Cues, bare: Cues, has_story: bool) -> Option<Self> {
        let builds = cues.any(&[Implement, Green]);
        Some(match () {
            () if cues.has(Manual) && cues.any(&[Test, Review, Check]) => Self::Manual,
            () if cues.has(Checklist) && builds && !cues.has(Review) => Self::Review,
            () if cues.has(Checklist) && !has_story && !cues.has(Setup) => Self::Checklist,
            () if cues.any(&[Test, Red]) && (!builds || cues.has(First)) && !cues.any(&[Chore, Review]) => Self::Tests,
            () if builds || has_story => Self::Work,
            () if bare.has(Review) || cues.has(Test) => Self::Review,
            () if bare.any(&[Setup, Chore]) => Self::Chores,
            () => return None,
        })
    }

    /// `is_numbered` is for ids such as `T012`, which criteria do not have.
    pub fn kind(self, clue: Clue, is_numbered: bool) -> Kind {
        match (self, clue) {
            (_, Clue::WritesTests) => Kind::Test,
            (Self::Checklist, _) if !is_numbered => Kind::Other,
            (Self::Manual, _) | (_, Clue::Chores) => Kind::Other,
            (_, Clue::NamesTests) | (Self::Tests, Clue::Checks | Clue::Nothing | Clue::Changes) => Kind::Test,
            (_, Clue::CodeAndTests) => Kind::Both,
            (_, Clue::Code) | (Self::Work, Clue::Changes | Clue::Nothing) | (Self::Review, Clue::Changes) => Kind::Impl,
            _ => Kind::Other,
        }
    }
}

pub fn clue(sentence: &Sentence, tags: Cues) -> Clue {
    let reading = Reading::new(sentence);
    match reading.about_tests() {
        Some(Clue::Chores) if reading.verb.has(Run) => Clue::Chores,
        _ if tags.has(Test) => Clue::WritesTests,
        Some(Clue::Chores) => Clue::Chores,
        _ if tags.has(Red) && !reading.verb.has(Run) => Clue::WritesTests,
        _ if tags.has(Green) && !reading.verb.any(&[Run, Check]) => Clue::Code,
        Some(clue) => clue,
        None => reading.about_the_rest(),
    }
}

struct Reading<'a> {
    sentence: &'a Sentence<'a>,
    lead: &'a [Hit],
    verb: Cues,
    /// The words up to the first preposition.
    object: Cues,
}

const VERBS: &[Cue] = &[Write, Implement, Change, Setup, Run, Check];

impl<'a> Reading<'a> {
    fn new(sentence: &'a Sentence) -> Self {
        let (lead, prose) = (sentence.lead(), &sentence.prose);
        let opens =
            |hit: &&Hit| hit.start == 0 || prose[..hit.start].ends_with(": ") || prose[..hit.start].ends_with("ly ");
        let verbs = || lead.iter().filter(|hit| hit.cues.any(VERBS));
        // Japanese and Korean put the verb last.
        let last = || verbs().rfind(|hit| prose[hit.start..].starts_with(is_unspaced));
        let verb = Cues::of(verbs().find(opens).or_else(last));
        Self { sentence, lead, verb, object: Cues::of(lead.iter().take_while(|hit| !hit.cues.has(Link))) }
    }

    fn about_tests(&self) -> Option<Clue> {
        let (sentence, verb, lead) = (self.sentence, self.verb, Cues::of(self.lead));
        let word = (0..self.lead.len()).find(|&position| self.means_tests(position));
        let first_code =
            sentence.mentions.iter().find(|mention| matches!(mention.place, Place::Tests | Place::Production));
        let in_tests = first_code.filter(|mention| mention.place == Place::Tests);
        let is_test_class =
            sentence.mentions.is_empty() && sentence.symbols.first().is_some_and(|name| is_test_name(name));
        if word.is_none() && in_tests.is_none() && !is_test_class {
            return None;
        }
        let has_file = in_tests.is_some_and(|mention| mention.is_file) || is_test_class && verb.has(Write);
        let writes = verb.any(&[Write, Change]) && !verb.has(Check);
        let only_runs = verb.has(Run)
            || verb.has(Check) && (lead.has(Outcome) || !has_file)
            || !writes && !has_file && self.reports_outcome(word);
        // "Fixture tests" are tests.
        let last_noun =
            self.lead.iter().take_while(|hit| !hit.cues.has(Link)).filter(|hit| hit.cues.any(&[Test, Harness])).last();
        let prepares = verb.has(Setup) || Cues::of(last_noun).has(Harness) || word.is_none() && self.object.has(Chore);
        let by_hand =
            !has_file && (self.object.has(Manual) || !writes && (sentence.cues().has(Manual) || sentence.has_command));
        let found = if writes { Clue::WritesTests } else { Clue::NamesTests };
        let Some(word) = word else {
            return match () {
                () if verb.has(Implement) && !has_file => None,
                () if only_runs || prepares || by_hand || !has_file && !is_test_class && writes => Some(Clue::Chores),
                () => Some(found),
            };
        };
        let before = &self.lead[..word];
        match () {
            () if self.is_second_job(word) && writes && in_tests.is_none() => Some(Clue::CodeAndTests),
            () if writes && in_tests.is_none() && before.iter().any(|hit| hit.cues.has(Link) && !hit.cues.has(And)) => {
                None
            }
            () if only_runs || prepares || by_hand => Some(Clue::Chores),
            () => Some(found),
        }
    }

    /// In "add a test connection button", the word only describes another.
    fn means_tests(&self, position: usize) -> bool {
        let (hit, prose) = (self.lead[position], &self.sentence.prose);
        let is_sorted = position > 0 && self.lead[position - 1].cues.has(Sort);
        let runs_on = prose[hit.end..]
            .strip_prefix([' ', '-'])
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()));
        let next_is_listed = self
            .lead
            .get(position + 1)
            .is_some_and(|next| next.start == hit.end + 1 && next.cues.any(&[Link, And, Check, First]));
        let describes = &prose[hit.start..hit.end] == "test" && runs_on && !next_is_listed && !is_sorted;
        hit.cues.has(Test)
            && !(describes
                && self.verb.any(&[Write, Change])
                && !prose[hit.end..].split(' ').nth(1).is_some_and(|next| next.ends_with("ing")))
    }

    /// "All tests pass".
    fn reports_outcome(&self, word: Option<usize>) -> bool {
        let is_order =
            word == Some(0) && self.sentence.prose.starts_with("test ") || self.sentence.prose.starts_with("test:");
        let near = self.lead.iter().skip(word.unwrap_or(0)).take_while(|hit| !hit.cues.has(Link));
        !is_order && Cues::of(near).any(&[Outcome, Statement])
    }

    /// "Build the parser and add its tests", but not "add unit and contract tests".
    fn is_second_job(&self, word: usize) -> bool {
        let prose = &self.sentence.prose;
        let Some(and) = self.lead[..word].iter().rposition(|hit| hit.cues.has(And)) else { return false };
        let is_all_listed = |hits: &[Hit], from: usize, to: usize| {
            let listed: usize =
                hits.iter().filter(|hit| hit.cues.any(&[Write, Sort, Filler])).map(|hit| hit.end - hit.start).sum();
            prose
                .get(from..to)
                .is_some_and(|text| text.bytes().filter(|byte| !b" ,".contains(byte)).count() <= listed + 1)
        };
        let second = &self.lead[and + 1..word];
        !prose.starts_with("cover")
            && !is_all_listed(&self.lead[..and], 0, self.lead[and].start)
            && (second.first().is_some_and(|hit| hit.cues.has(Write))
                || is_all_listed(second, self.lead[and].end, self.lead[word].start))
    }

    /// "Audit log service", as against "Audit the log service".
    fn opens_with_part(&self) -> bool {
        let mut words = self.lead.iter().skip(1).take_while(|hit| !hit.cues.any(&[Link, And, Filler]));
        words
            .find(|hit| hit.cues.has(Part))
            .is_some_and(|part| self.sentence.prose[..part.start].split(' ').count() <= 3)
    }

    fn about_the_rest(&self) -> Clue {
        let (sentence, verb) = (self.sentence, self.verb);
        let first = sentence.mentions.first().map(|mention| mention.place);
        let is_chore = self.object.any(&[Chore, Harness]);
        // Folders are made in setting up, too.
        let is_code = |mention: &Mention| {
            mention.place == Place::Production && (mention.is_file || !is_chore && !verb.has(Setup))
        };
        let names_code = sentence.mentions.iter().any(is_code);
        let is_chore = is_chore || first == Some(Place::Chores) && !names_code;
        match () {
            () if names_code && verb.has(Run) && self.opens_with_part() => Clue::Code,
            () if verb.has(Run) || self.object.has(Manual) && !verb.any(&[Write, Change]) => Clue::Chores,
            () if verb.has(Check) && sentence.has_command => Clue::Chores,
            () if verb.has(Check) && !(names_code && verb.has(Change)) => Clue::Checks,
            () if verb.has(Implement)
                || sentence.mentions.first().is_some_and(is_code) && !self.object.has(Harness) =>
            {
                Clue::Code
            }
            () if is_chore || verb.has(Setup) && !names_code => Clue::Chores,
            () if names_code => Clue::Code,
            () if verb.any(&[Write, Change]) => Clue::Changes,
            () if sentence.opens_with_command() => Clue::Chores,
            () if self.object.any(&[Statement, Checklist]) => Clue::Checks,
            () => Clue::Nothing,
        }
    }
}

/// `LedgerTest`, `test_ledger`.
fn is_test_name(name: &str) -> bool {
    name.starts_with("test_") || name.ends_with("Test") || name.ends_with("Tests")
}
