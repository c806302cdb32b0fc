//! Which tests, of some group, name which implementation tasks.

use std::cell::LazyCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Tie;
use super::keywords::Lexicon;
use super::list::Task;
use super::names::TaskNames;

/// A name that more tasks than this share tells none of them apart.
const MAX_SHARERS: usize = 12;

#[derive(Debug, Default)]
pub struct TaskNamesakes {
    /// For an implementation task, the tests that name it.
    pub named: FxHashMap<usize, Vec<(usize, Tie)>>,
    /// The tests that name no task, and so cover them all.
    pub general: Vec<usize>,
}

impl TaskNamesakes {
    pub fn find(tasks: &[Task], tests: &[usize], code: &[usize], lexicon: &Lexicon) -> Self {
        let names = |index: usize| tasks[index].wording.names(lexicon);
        let by_name = NameIndex::new(code, |index| &names(index).exact);
        let by_subject = NameIndex::new(code, |index| &names(index).subject);
        let mut found = Self::default();
        for &test in tests {
            let own = names(test);
            let mut covered = by_name.sharers(&own.exact).dedup().map(|index| (index, Tie::Name)).collect_vec();
            if covered.is_empty() {
                let sharers = by_subject.sharers(&own.subject).dedup_with_count();
                covered.extend(
                    sharers.filter_map(|(shared, index)| Some((index, subject_tie(shared, own, names(index))?))),
                );
            }
            if covered.is_empty() {
                found.general.push(test);
            }
            for (index, tie) in covered {
                found.named.entry(index).or_default().push((test, tie));
            }
        }
        found
    }

    /// The tests that name a task by a file's stem. Across a whole list, nothing less is sure enough.
    pub fn by_stem(tasks: &[Task], tests: &[usize], code: &[usize], lexicon: &Lexicon) -> Self {
        let names = |index: usize| tasks[index].wording.names(lexicon);
        let by_stem = LazyCell::new(|| NameIndex::new(code, |index| &names(index).stems));
        let mut found = Self::default();
        for &test in tests.iter().filter(|&&test| tasks[test].story.is_none()) {
            for index in by_stem.sharers(&names(test).exact).dedup() {
                found.named.entry(index).or_default().push((test, Tie::Elsewhere));
            }
        }
        found
    }
}

/// The tie between a test and a task that have `shared` words of their subjects in common.
///
/// They have one subject if all their words are the same, or if at least two are and make up half of the shorter.
fn subject_tie(shared: usize, test: &TaskNames, code: &TaskNames) -> Option<Tie> {
    let test = test.subject.len();
    let code = code.subject.len();
    if shared == test.max(code) || shared >= 2 && 2 * shared >= test.min(code) {
        Some(Tie::Subject)
    } else if test == 1 && code <= 3 {
        Some(Tie::Likeness)
    } else {
        None
    }
}

struct NameIndex(FxHashMap<u64, Vec<usize>>);

impl NameIndex {
    fn new<'a>(tasks: &[usize], names: impl Fn(usize) -> &'a Vec<u64>) -> Self {
        let mut index: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for &task in tasks {
            for &name in names(task) {
                index.entry(name).or_default().push(task);
            }
        }
        Self(index)
    }

    /// The tasks that have any of these names, in order. A task comes once for each name that it has.
    fn sharers(&self, names: &[u64]) -> impl Iterator<Item = usize> + use<> {
        let telling = names.iter().filter_map(|name| self.0.get(name)).filter(|tasks| tasks.len() <= MAX_SHARERS);
        telling.flatten().copied().sorted_unstable()
    }
}
