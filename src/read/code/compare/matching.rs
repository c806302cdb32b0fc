//! Follows tests and functions from the base to the head, across moves, renames and edits.

use std::collections::VecDeque;
use std::hash::Hash;
use std::ops::Deref;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::multiset;
use crate::languages::Subject;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::Function;

/// The share of their phrases that two bodies must have in common.
const MIN_LIKENESS: f64 = 0.6;
/// A phrase that more bodies have than this suggests none of them, which keeps the search linear.
const MAX_SHARERS: usize = 32;
/// How many of the bodies that a body's rarer phrases suggest are compared with it in full.
const MAX_CANDIDATES: usize = 8;

/// A test or function, with its file.
#[derive(Clone, Copy)]
pub struct FunctionInFile<'a> {
    pub file: &'a ChangedFile,
    pub function: &'a Function,
}

impl Deref for FunctionInFile<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.function
    }
}

pub struct FunctionPairs<'a> {
    /// Each item of the base, with what it became at the head.
    pub pairs: Vec<(FunctionInFile<'a>, FunctionInFile<'a>)>,
    pub lost: Vec<FunctionInFile<'a>>,
    pub gained: Vec<FunctionInFile<'a>>,
}

impl<'a> FunctionPairs<'a> {
    pub fn new(old: Vec<FunctionInFile<'a>>, new: Vec<FunctionInFile<'a>>) -> Self {
        let mut matching = Self { pairs: Vec::new(), lost: old, gained: new };
        let content = |item: FunctionInFile| multiset::digest(&item.body.tokens);
        let place =
            |FunctionInFile { file, function }: FunctionInFile<'a>| (&file.path, &function.scope, &function.name);
        matching.pair_by(|item| (place(item), content(item)));
        matching.pair_by(place);
        matching.pair_by(|item| (&item.function.name, content(item)));
        matching.pair_by(content);
        matching.pair_by(|FunctionInFile { file, function }| (&file.package, &function.scope, &function.name));
        matching.pair_by_likeness();
        matching.pair_by(|FunctionInFile { file, function }| (&file.package, &function.name));
        matching
    }

    /// Also pairs the tests of a file whose names differ only as frameworks want them: `testAdds` and `adds`.
    pub fn of_tests(old: Vec<FunctionInFile<'a>>, new: Vec<FunctionInFile<'a>>) -> Self {
        let mut matching = Self::new(old, new);
        matching.pair_by(|FunctionInFile { file, function }| (&file.path, plain_test_name(&function.name)));
        // A file that is ported to another language keeps its subject, and may land in another package.
        if !matching.lost.is_empty() {
            matching.pair_by(|test| (Subject::of(&test.file.path).name, plain_test_name(&test.name)));
        }
        matching
    }

    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(FunctionInFile<'a>) -> K) {
        let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        self.gained.iter().enumerate().for_each(|(new, &item)| waiting.entry(key(item)).or_default().push_back(new));
        let found = |(old, &item)| Some((old, waiting.get_mut(&key(item))?.pop_front()?));
        self.pair(self.lost.iter().enumerate().filter_map(found).collect());
    }

    fn pair_by_likeness(&mut self) {
        if self.lost.is_empty() {
            return;
        }
        let phrases =
            |item: &FunctionInFile| multiset::phrases(&item.body.tokens).sorted_unstable().dedup().collect_vec();
        let gained = self.gained.iter().map(phrases).collect_vec();
        let mut sharers: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (new, phrases) in gained.iter().enumerate() {
            phrases.iter().for_each(|&phrase| sharers.entry(phrase).or_default().push(new));
        }
        let mut alike = Vec::new();
        for (old, own) in self.lost.iter().map(phrases).enumerate() {
            let suggested = own.iter().filter_map(|phrase| sharers.get(phrase)).filter(|all| all.len() <= MAX_SHARERS);
            let votes = suggested.flatten().counts().into_iter().map(|(&new, votes)| (votes, new));
            for (_, new) in votes.k_largest(MAX_CANDIDATES) {
                let shared = own.iter().filter(|phrase| gained[new].binary_search(phrase).is_ok()).count();
                alike.push((2.0 * shared as f64 / (own.len() + gained[new].len()) as f64, old, new));
            }
        }
        alike.retain(|&(likeness, ..)| likeness >= MIN_LIKENESS);
        alike.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        self.pair(alike.into_iter().map(|(_, old, new)| (old, new)).collect());
    }

    /// Pairs items by their positions in `lost` and `gained`. An item goes to the first pair that asks for it.
    fn pair(&mut self, wanted: Vec<(usize, usize)>) {
        let [mut lost, mut gained] =
            [&mut self.lost, &mut self.gained].map(|items| items.drain(..).map(Some).collect_vec());
        for (old, new) in wanted {
            if let Some(pair) = lost[old].zip(gained[new]) {
                self.pairs.push(pair);
                (lost[old], gained[new]) = (None, None);
            }
        }
        [self.lost, self.gained] = [lost, gained].map(|items| items.into_iter().flatten().collect());
    }
}

fn plain_test_name(name: &str) -> String {
    let letters = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    letters.strip_prefix("test").unwrap_or(&letters).to_owned()
}
