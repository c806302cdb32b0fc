//! Tests that were renamed and rewritten at once, so that little of their text shows what they were.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::FunctionInFile;
use super::multiset;
use crate::languages::Subject;
use crate::read::code::syntax::{self, Token};

/// Words of a test's name that say nothing of what it tests.
const FILLERS: [&str; 22] = [
    "test", "tests", "should", "it", "a", "an", "the", "is", "are", "to", "of", "in", "on", "and", "or", "when",
    "with", "that", "for", "if", "be", "as",
];
/// A test with so much of another's name is its successor, whatever its body.
const SAME_NAME: f64 = 0.5;
/// With so much of it, one test may be the successor of several.
const NEARLY_WHOLE_NAME: f64 = 0.75;
/// With only one word of it, the bodies must share so many of their phrases.
const SIMILAR_BODY: f64 = 0.35;
/// In a file that loses or gains more tests than this, they are not compared each with each.
const MAX_TESTS: usize = 200;

struct TestProfile<'a> {
    test: FunctionInFile<'a>,
    /// The words of its name, without those that only repeat its file or a function that it calls.
    words: FxHashSet<u64>,
    phrases: FxHashSet<u64>,
}

/// Pairs lost tests with the new tests that take their place. `gained` must hold no hollow test.
pub fn successors<'a>(
    lost: &[FunctionInFile<'a>],
    gained: &[FunctionInFile<'a>],
) -> Vec<(FunctionInFile<'a>, FunctionInFile<'a>)> {
    if lost.is_empty() {
        return Vec::new();
    }
    let gained: FxHashMap<_, _> = gained.iter().copied().into_group_map_by(place).into_iter().collect();
    let mut pairs = Vec::new();
    for (place, old) in lost.iter().copied().into_group_map_by(place) {
        if let Some(new) = gained.get(&place).filter(|new| new.len().max(old.len()) <= MAX_TESTS) {
            pairs.extend(pair_up(&old, new));
        }
    }
    pairs.sort_by_key(|(old, _)| (&old.file.path, old.line));
    pairs
}

fn place<'a>(test: &FunctionInFile<'a>) -> (&'a str, String) {
    (&test.file.package, Subject::of(&test.file.path).name)
}

fn pair_up<'a>(
    old: &[FunctionInFile<'a>],
    new: &[FunctionInFile<'a>],
) -> Vec<(FunctionInFile<'a>, FunctionInFile<'a>)> {
    let old = old.iter().copied().map(TestProfile::new).collect_vec();
    let new = new.iter().copied().map(TestProfile::new).collect_vec();
    let positions = (0..old.len()).cartesian_product(0..new.len());
    let scored = positions.filter_map(|(before, after)| Some((old[before].likeness(&new[after])?, before, after)));
    let mut paired = FxHashSet::default();
    let mut taken = FxHashSet::default();
    let mut pairs = Vec::new();
    for (_, before, after) in scored.sorted_by(|a, b| b.0.total_cmp(&a.0)) {
        let is_free = !taken.contains(&after) || old[before].name_share(&new[after]) >= NEARLY_WHOLE_NAME;
        if is_free && paired.insert(before) {
            taken.insert(after);
            pairs.push((old[before].test, new[after].test));
        }
    }
    pairs
}

impl<'a> TestProfile<'a> {
    fn new(test: FunctionInFile<'a>) -> Self {
        let file_name = test.file.path.file_name();
        let subject: FxHashSet<_> = syntax::word_ids(&syntax::spaced(file_name)).collect();
        let name = syntax::spaced(&test.name);
        let words = syntax::words(&name).filter(|word| !FILLERS.contains(word));
        let stems =
            words.filter(|word| !subject.contains(&Token::name(word).id)).map(|word| word.trim_end_matches('s'));
        let callees: FxHashSet<_> = test.body.calls.iter().map(|name| syntax::spaced(name)).collect();
        let mut words: FxHashSet<_> = stems.map(|word| Token::name(word).id).collect();
        for callee in callees.iter().filter(|callee| name.contains(callee.as_str())) {
            syntax::words(callee).for_each(|word| _ = words.remove(&Token::name(word.trim_end_matches('s')).id));
        }
        Self { test, words, phrases: multiset::phrases(&test.body.tokens).collect() }
    }

    /// The share of the shorter name that the other has too.
    fn name_share(&self, other: &Self) -> f64 {
        self.words.intersection(&other.words).count() as f64 / self.words.len().min(other.words.len()).max(1) as f64
    }

    /// None if the other test is about something else, or checks nothing where this one did.
    fn likeness(&self, other: &Self) -> Option<f64> {
        let (old, new) = (&self.test.body, &other.test.body);
        let shared_words = self.words.intersection(&other.words).count();
        if shared_words == 0 || new.assertions.is_empty() && !old.assertions.is_empty() {
            return None;
        }
        let shared_phrases = self.phrases.intersection(&other.phrases).count();
        let body_share = 2.0 * shared_phrases as f64 / (self.phrases.len() + other.phrases.len()).max(1) as f64;
        let name_share = self.name_share(other);
        let has_same_name = shared_words > 1 && name_share >= SAME_NAME;
        if has_same_name || body_share >= SIMILAR_BODY { Some(name_share + body_share) } else { None }
    }
}
