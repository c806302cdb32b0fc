//! Counting things, to find what one side has and the other lacks.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// How often each thing occurs.
pub struct Multiset<T = u64>(FxHashMap<T, usize>);

impl<T> Default for Multiset<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Copy + Eq + Hash> FromIterator<T> for Multiset<T> {
    fn from_iter<I: IntoIterator<Item = T>>(things: I) -> Self {
        let mut counts = FxHashMap::default();
        for thing in things {
            *counts.entry(thing).or_default() += 1;
        }
        Self(counts)
    }
}

impl<T: Copy + Eq + Hash> Multiset<T> {
    pub fn without(mut self, things: impl IntoIterator<Item = T>) -> Self {
        for thing in things {
            self.take(thing);
        }
        self
    }

    /// Takes out one of a thing, and says whether there was one.
    pub fn take(&mut self, thing: T) -> bool {
        let Some(count) = self.0.get_mut(&thing) else { return false };
        *count -= 1;
        if *count == 0 {
            self.0.remove(&thing);
        }
        true
    }

    pub fn into_things(self) -> impl Iterator<Item = T> {
        self.0.into_iter().flat_map(|(thing, count)| std::iter::repeat_n(thing, count))
    }

    pub fn has(&self, thing: T) -> bool {
        self.0.contains_key(&thing)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The share of `things` that it has; 0 if there are none.
    pub fn share_of(&self, things: impl IntoIterator<Item = T>) -> f64 {
        let mut had = 0;
        let mut all = 0;
        for thing in things {
            had += u32::from(self.has(thing));
            all += 1;
        }
        f64::from(had) / f64::from(all.max(1))
    }
}

/// The places of the items that `theirs` does not have as often as `ours`. Items with the same key count as the same.
pub fn only_in<T, K: Copy + Eq + Hash>(ours: &[T], theirs: &[T], key: impl Fn(&T) -> K) -> Vec<usize> {
    // Items at the start of both match each other, and comparing them is cheaper than counting them.
    let same_start = ours.iter().zip(theirs).take_while(|(own, other)| key(own) == key(other)).count();
    if same_start == ours.len() {
        return Vec::new();
    }
    let mut unmatched: Multiset<K> = theirs[same_start..].iter().map(&key).collect();
    (same_start..ours.len()).filter(|&place| !unmatched.take(key(&ours[place]))).collect()
}
