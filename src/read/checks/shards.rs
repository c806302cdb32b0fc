//! Runs that each take a share of the tests, as with `--shard=2/3`.

use super::runs::CheckRun;
use crate::model::shard::Shard;

const SHARD_FLAGS: &[&str] = &["--shard", "--partition"];

/// A shard that none of some runs takes. None if they run the whole suite between them.
pub fn first_missing(runs: &[&CheckRun]) -> Option<Shard> {
    let shards: Vec<_> = runs.iter().map(|run| shard_of(run)).collect::<Option<_>>()?;
    let missing_beside = |shard: &Shard| shard.siblings().find(|sibling| !shards.contains(sibling));
    shards.iter().map(missing_beside).collect::<Option<Vec<_>>>()?.into_iter().next()
}

pub fn shard_of(run: &CheckRun) -> Option<Shard> {
    let mut words = run.words.iter().flat_map(|word| word.split('='));
    words.find(|word| SHARD_FLAGS.contains(word))?;
    // nextest has `hash:2/3`.
    words.next()?.rsplit(':').next()?.parse().ok()
}
