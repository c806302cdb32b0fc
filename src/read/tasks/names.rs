//! What a task is about, for telling which tests belong to which code.

use std::hash::{BuildHasher, Hash};

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::keywords::{KeywordMatch, Lexicon};
use super::sentence::{PathArea, Sentence, is_unspaced};
use crate::languages::without_test_affixes;
use crate::model::path::last_written_name;
use crate::policy::tasks::KeywordClass;
use crate::text::words::LowerCaseText;

/// A long task wanders; its subject is in the first words.
const MAX_SUBJECT_WORDS: usize = 10;
const MAX_SYMBOLS: usize = 6;

#[derive(Debug, Default)]
pub struct TaskNames {
    /// The stems of its files.
    pub stems: Vec<u64>,
    /// Those, and its identifiers and routes. `tax_service.py` and `TaxService` are one name.
    pub exact: Vec<u64>,
    pub subject: Vec<u64>,
}

/// The parts of a sentence that its names are made from. Fewer than half of all lines are ever asked for their names.
#[derive(Debug)]
pub struct NameSources {
    prose: LowerCaseText,
    hits: Vec<KeywordMatch>,
    lead_end: usize,
    files: Vec<Box<str>>,
    /// The first symbols. Later clauses name what a task uses or checks, more than what it is.
    symbols: Vec<Box<str>>,
}

impl NameSources {
    pub fn of(sentence: Sentence) -> Self {
        let Sentence { prose, hits, lead_end, mentions, symbols, lead_symbols, .. } = sentence;
        let files = mentions.iter().filter(|mention| mention.is_file && mention.place != PathArea::Chores);
        let files = files.take(MAX_SYMBOLS).map(|mention| mention.path.into()).collect();
        let telling = if lead_symbols > 0 { lead_symbols.min(MAX_SYMBOLS) } else { 2 };
        let symbols = symbols.iter().take(telling).map(|&symbol| symbol.into()).collect();
        Self { prose, hits, lead_end, files, symbols }
    }
}

impl TaskNames {
    pub fn read(sentence: &NameSources, lexicon: &Lexicon) -> Self {
        let stems = sentence.files.iter().map(|path| parts(&stem(path), lexicon)).collect_vec();
        let symbols = sentence.symbols.iter().filter(|symbol| !lexicon.whole(symbol).has(KeywordClass::Filler));
        let symbols = symbols.map(|symbol| parts(symbol, lexicon)).collect_vec();
        let whole = |name: &Vec<NamePart>| {
            let is_telling =
                name.iter().any(|part| !part.is_common) || name.len() > 1 && name.iter().all(|part| !part.is_link);
            if is_telling { Some(hash(name.iter().map(|part| part.root).collect_vec())) } else { None }
        };
        let named = symbols.iter().take(2).chain(stems.first()).flatten().filter(|part| !part.is_common);
        let subject = lead_words(sentence).into_iter().take(MAX_SUBJECT_WORDS).chain(named.map(|part| part.root));
        Self {
            stems: stems.iter().filter_map(whole).unique().collect(),
            exact: stems.iter().chain(&symbols).filter_map(whole).unique().collect(),
            subject: subject.sorted_unstable().dedup().collect(),
        }
    }
}

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

struct NamePart {
    root: u64,
    is_common: bool,
    /// Whether the word only links others, as in `dependsOn`, which names nothing.
    is_link: bool,
}

fn stem(path: &str) -> String {
    without_test_affixes(last_written_name(path))
}

/// The words of an identifier, without those that only say that it is a test.
fn parts(name: &str, lexicon: &Lexicon) -> Vec<NamePart> {
    let mut spaced = String::with_capacity(name.len() + 4);
    for (previous, character) in " ".chars().chain(name.chars()).tuple_windows() {
        if previous.is_ascii_lowercase() && character.is_ascii_uppercase() {
            spaced.push('.');
        }
        spaced.push(if character.is_ascii_alphanumeric() { character } else { '.' });
    }
    let spaced = LowerCaseText::new(&spaced);
    let hits = lexicon.hits(&spaced);
    let mut start = 0;
    let part = |word: &str| {
        let cues = hits.iter().find(|hit| hit.start == start).map(|hit| hit.classes);
        start += word.len() + 1;
        let says_test = matches!(word, "" | "spec" | "it") || cues.is_some_and(|cues| cues.has(KeywordClass::Test));
        let is_link = cues.is_some_and(|cues| cues.has(KeywordClass::Link));
        (!says_test).then(|| NamePart { is_link, root: root(word), is_common: cues.is_some() || word.len() < 3 })
    };
    spaced.split('.').filter_map(part).collect()
}

/// The unlisted words of the first clause, or of all the text if that has none. In a script with no
/// spaces, each pair of characters stands for a word.
fn lead_words(sentence: &NameSources) -> Vec<u64> {
    let words_until = |end: usize| {
        let mut words = Vec::new();
        let mut start = 0;
        let listed = sentence.hits.iter().filter(|hit| hit.start < end).map(|hit| (hit.start, hit.end));
        for (from, to) in listed.chain([(end, end)]) {
            let text = sentence.prose.get(start..from).unwrap_or_default();
            let spaced = text.split(|c: char| !c.is_alphanumeric() || is_unspaced(c));
            words.extend(spaced.filter(|word| word.len() > 2).map(root));
            words.extend(text.chars().tuple_windows().filter(|&(a, b)| is_unspaced(a) && is_unspaced(b)).map(hash));
            start = to;
        }
        words
    };
    let lead = words_until(sentence.lead_end);
    if lead.is_empty() && sentence.symbols.is_empty() { words_until(sentence.prose.len()) } else { lead }
}

/// A hash that is the same for `rank`, `ranks` and `ranking`.
fn root(word: &str) -> u64 {
    let cut = ["ing", "ion", "ed", "er", "es", "e", "s"].iter().find_map(|ending| word.strip_suffix(ending));
    hash(cut.filter(|root| root.len() > 2).unwrap_or(word))
}
