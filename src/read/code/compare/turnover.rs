//! How much production code each package gains and loses.

use rustc_hash::FxHashMap;

use super::multiset::{self, Multiset};
use crate::read::code::changed::{ChangedFile, FileVersion};

/// The numbers of tokens that one version of the files has, and the other lacks.
#[derive(Default)]
pub struct TokenTurnover {
    pub gained: usize,
    pub lost: usize,
}

impl TokenTurnover {
    pub fn by_package<'a>(files: impl IntoIterator<Item = &'a ChangedFile>) -> FxHashMap<&'a str, Self> {
        let mut turnovers: FxHashMap<&str, Self> = FxHashMap::default();
        for file in files {
            let turnover = turnovers.entry(&file.package).or_default();
            turnover.gained += tokens_beyond(&file.new, &file.old);
            turnover.lost += tokens_beyond(&file.old, &file.new);
        }
        turnovers
    }
}

fn tokens_beyond(version: &FileVersion, other: &FileVersion) -> usize {
    let own: Multiset = multiset::ids(&version.outline.production).collect();
    own.without(multiset::ids(&other.outline.production)).into_things().count()
}
