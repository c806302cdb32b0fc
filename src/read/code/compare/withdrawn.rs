//! The behaviour that a range takes away without deleting a function: a message, an option, or what a commit names.
//! A test or an assertion that is about it goes with it.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::functions::word_parts;
use super::matching::FunctionInFile;
use super::multiset::{self, Multiset};
use super::turnover::TokenTurnover;
use super::{test_bodies, upkeep};
use crate::model::role::Role;
use crate::read::code::changed::{ChangedFile, FileVersion};
use crate::read::code::intent;
use crate::read::code::syntax::{self, Assertion, Token};
use crate::read::input::AuditInput;
use crate::text::lines::lines_only_in;

/// So many words in a row identify a message.
const PHRASE_WORDS: usize = 3;
/// A test's name is searched for names of up to so many words.
const MAX_NAME_WORDS: usize = 5;
/// An assertion is read up to the next one, but for no more lines than this.
const MAX_ASSERTION_LINES: usize = 4;
/// A package is cut down if it loses so many tokens, and so many for each one that it gains.
const MIN_CUT_TOKENS: usize = 40;
const MIN_CUT_FOR_GAINED: usize = 4;
const GAP_WORDS: [&str; 5] =
    ["notimplemented", "not implemented", "not_implemented", "not yet implemented", "unimplemented"];
/// Words that a subject uses for anything that it removes.
const VAGUE_WORDS: [&str; 16] = [
    "from",
    "with",
    "when",
    "that",
    "this",
    "some",
    "code",
    "support",
    "unused",
    "dead",
    "redundant",
    "option",
    "method",
    "function",
    "favor",
    "favour",
];

pub struct WithdrawnBehaviour {
    /// Whether a commit says that it removes something other than tests.
    pub is_announced: bool,
    /// Whether a commit says that it breaks what users rely on.
    pub is_breaking: bool,
    /// The packages that lose much code and gain little, where a removal is announced.
    cut_packages: FxHashSet<String>,
    /// Whether the code says less often than it did that something is not implemented.
    fills_gap: bool,
    /// The runs of words that production code loses, and does not only reword.
    phrases: FxHashSet<u64>,
    /// The names of several words that the changed code has no more, where that code shrinks.
    names: FxHashSet<u64>,
    /// The words of what the commits say that they remove or deprecate, where the code bears that out.
    announced: FxHashSet<u64>,
}

impl WithdrawnBehaviour {
    pub fn read(input: AuditInput, files: &[ChangedFile]) -> Self {
        let sources = files.iter().filter(|file| file.role == Role::Production).collect_vec();
        let size = |version: &FileVersion| version.outline.production.len();
        let before: usize = sources.iter().map(|file| size(&file.old)).sum();
        let after: usize = sources.iter().map(|file| size(&file.new)).sum();
        let shrinks = after < before;

        let mut announced: FxHashSet<u64> = FxHashSet::default();
        let removals = intent::announced_removals(input).join(" ");
        if !removals.is_empty() {
            if shrinks {
                announced.extend(lost_word_parts(&sources).into_things());
            }
            announced.extend(sources.iter().flat_map(|file| newly_deprecated_word_parts(file)));
            let named: FxHashSet<u64> = word_parts(&removals).into_iter().collect();
            let vague = word_parts(&VAGUE_WORDS.join(" "));
            announced.retain(|word| named.contains(word) && !vague.contains(word));
        }
        let names = if shrinks { vanished_names(&sources) } else { FxHashSet::default() };
        Self {
            is_announced: !removals.is_empty(),
            is_breaking: intent::announces_break(input),
            cut_packages: if removals.is_empty() { FxHashSet::default() } else { cut_packages(&sources) },
            fills_gap: sources.iter().any(|file| mentions_of_gaps(&file.new.text) < mentions_of_gaps(&file.old.text)),
            phrases: lost_phrases(&sources),
            names,
            announced,
        }
    }

    pub fn was_tested_by(&self, test: FunctionInFile) -> bool {
        let file_stem = test.file.path.file_name().split('.').next().unwrap_or_default();
        let title = format!("{file_stem} {} {}", test.scope.join(" "), test.name);
        self.cut_packages.contains(&test.file.package)
            || self.is_announced_in(&title)
            || runs_of_words(&title).any(|name| self.names.contains(&name))
            || self.is_used_in(test.file.old.lines(test.line..=test.body.last_line))
    }

    pub fn was_checked_by(&self, assertion: &Assertion, test: FunctionInFile) -> bool {
        let mut later = test.body.assertions.iter().map(|other| other.line).filter(|&line| line > assertion.line);
        let end = later.next().map_or(test.body.last_line, |next| next - 1);
        let text = test.file.old.lines(assertion.line..=end.min(assertion.line + MAX_ASSERTION_LINES - 1));
        self.cut_packages.contains(&test.file.package) || self.is_announced_in(text) || self.is_used_in(text)
    }

    fn is_announced_in(&self, text: &str) -> bool {
        word_parts(text).iter().any(|word| self.announced.contains(word))
    }

    fn is_used_in(&self, text: &str) -> bool {
        self.fills_gap && mentions_of_gaps(text) > 0
            || syntax::words(text).filter_map(compound_name).any(|name| self.names.contains(&name))
            || quoted_phrases(text).any(|phrase| self.phrases.contains(&phrase))
    }
}

/// How often a text says that something is not implemented.
fn mentions_of_gaps(text: &str) -> usize {
    let text = text.to_ascii_lowercase();
    GAP_WORDS.iter().map(|words| text.matches(words).count()).sum()
}

fn cut_packages(sources: &[&ChangedFile]) -> FxHashSet<String> {
    let turnovers = TokenTurnover::by_package(sources.iter().copied()).into_iter();
    let cut = turnovers.filter(|(_, tokens)| tokens.lost >= MIN_CUT_TOKENS.max(MIN_CUT_FOR_GAINED * tokens.gained));
    cut.map(|(package, _)| package.to_owned()).collect()
}

/// The parts of words that the files' code has less often than it did.
pub fn lost_word_parts(sources: &[&ChangedFile]) -> Multiset {
    let before: Multiset = sources.iter().flat_map(|file| file.code_lines(&file.old)).flat_map(word_parts).collect();
    before.without(sources.iter().flat_map(|file| file.code_lines(&file.new)).flat_map(word_parts))
}

/// The parts of the words in a file, if it gains a warning or a deprecation.
fn newly_deprecated_word_parts(file: &ChangedFile) -> Vec<u64> {
    if upkeep::warning_words(&file.new.text) > upkeep::warning_words(&file.old.text) {
        word_parts(&file.new.text)
    } else {
        Vec::new()
    }
}

fn vanished_names(sources: &[&ChangedFile]) -> FxHashSet<u64> {
    let mut names = FxHashSet::default();
    for file in sources {
        let in_code: FxHashSet<u64> = multiset::ids(&file.old.outline.production).collect();
        let lost_words = lines_only_in(&file.old.text, &file.new.text).flat_map(syntax::words);
        names.extend(lost_words.filter(|word| in_code.contains(&Token::name(word).id)).filter_map(compound_name));
    }
    for word in sources.iter().flat_map(|file| syntax::words(&file.new.text)).unique() {
        if let Some(name) = compound_name(word) {
            names.remove(&name);
        }
    }
    names
}

/// The same id for `round_up` and `roundUp`. A name of one word has none, since anything may be called so.
fn compound_name(name: &str) -> Option<u64> {
    let parts = syntax::word_ids(&syntax::spaced(name)).collect_vec();
    if parts.len() > 1 { Some(syntax::digest(parts)) } else { None }
}

/// The ids that `compound_name` gives to each run of words in a title.
fn runs_of_words(title: &str) -> impl Iterator<Item = u64> {
    let parts = syntax::word_ids(&syntax::spaced(title)).collect_vec();
    (2..=MAX_NAME_WORDS)
        .flat_map(move |length| parts.windows(length).map(|run| syntax::digest(run.iter().copied())).collect_vec())
}

fn lost_phrases(sources: &[&ChangedFile]) -> FxHashSet<u64> {
    let mut lost = FxHashSet::default();
    for file in sources {
        let added_words: Multiset = lines_only_in(&file.new.text, &file.old.text).flat_map(syntax::word_ids).collect();
        // A file's inline tests are no production code.
        let mut in_tests: Multiset = test_bodies(&file.old.outline).flat_map(|body| phrases(&body.values)).collect();
        for text in lines_only_in(&file.old.text, &file.new.text).flat_map(quoted_parts) {
            let words = syntax::word_ids(text).collect_vec();
            let is_reworded = added_words.share_of(words.iter().copied()) > 0.5;
            lost.extend(phrases(&words).filter(|&phrase| !in_tests.take(phrase) && !is_reworded));
        }
    }
    if !lost.is_empty() {
        for phrase in sources.iter().flat_map(|file| quoted_phrases(&file.new.text)) {
            lost.remove(&phrase);
        }
    }
    lost
}

/// What stands between the quotation marks of a line, or the slashes of a pattern, if it has spaces as a sentence does.
fn quoted_parts(line: &str) -> impl Iterator<Item = &str> {
    let marks = ['"', '\'', '`', '/'];
    let inside = line.split_once(marks).and_then(|(_, rest)| rest.rsplit_once(marks));
    let is_comment = line.trim_start().starts_with(['/', '#', '*']);
    inside.map(|(text, _)| text).filter(|text| !is_comment && text.contains(' ')).into_iter()
}

fn quoted_phrases(text: &str) -> impl Iterator<Item = u64> {
    let parts = text.lines().flat_map(quoted_parts);
    parts.flat_map(|part| phrases(&syntax::word_ids(part).collect_vec()).collect_vec())
}

fn phrases(words: &[u64]) -> impl Iterator<Item = u64> {
    words.windows(PHRASE_WORDS).map(|run| syntax::digest(run.iter().copied()))
}
