//! What a flag means to a runner.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::file::RunnerFile;
use super::{RUNNERS, named};

/// The list of [`RunnerFlags`](super::file::RunnerFlags) that holds a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagKind {
    ByName,
    ByPackage,
    ByTarget,
    Valued,
    Switch,
    OnlyLists,
}

/// What a flag means to a runner. Behind a wrapper, whose runner is not known, the first runner that has it decides.
pub fn flag_kind(runner: Option<&RunnerFile>, flag: &str) -> Option<FlagKind> {
    static OF_ALL_RUNNERS: LazyLock<FxHashMap<&str, FlagKind>> =
        LazyLock::new(|| RUNNERS.iter().rev().flat_map(listed_flags).collect());
    if !flag.starts_with('-') {
        return None;
    }
    let Some(runner) = runner else {
        return OF_ALL_RUNNERS.get(flag).copied();
    };
    let inherited = runner.built_on.and_then(named).into_iter().flat_map(listed_flags);
    listed_flags(runner).chain(inherited).find(|(listed, _)| is_spelt(runner, listed, flag)).map(|(_, kind)| kind)
}

/// The flag that matters in a word such as `-vklevy` or `-only-testing:Fees`, with what follows it in that word.
pub fn joined_flag<'a>(runner: &RunnerFile, word: &'a str) -> Option<(&'static str, &'a str)> {
    let own_flags = || flag_sources(Some(runner)).flat_map(listed_flags);
    if let Some((flag, value)) = word.split_once(':')
        && flag.len() > 2
        && let Some((flag, _)) = own_flags().find(|(listed, _)| *listed == flag)
    {
        return Some((flag, value));
    }
    let letters = word.strip_prefix('-').filter(|letters| runner.joins_short_flags && !letters.starts_with('-'))?;
    for (offset, letter) in letters.char_indices() {
        let (letter, rest) = letters[offset..].split_at(letter.len_utf8());
        let (flag, kind) = own_flags().find(|(listed, _)| listed.strip_prefix('-') == Some(letter))?;
        if kind != FlagKind::Switch || rest.is_empty() {
            return Some((flag, rest));
        }
    }
    None
}

/// Whether a flag leaves tests out. Behind a wrapper, a short flag means too many things to tell.
pub fn is_excluding_flag(runner: Option<&RunnerFile>, flag: &str) -> bool {
    if runner.is_none() && flag.len() <= 2 {
        return false;
    }
    flag_sources(runner).any(|source| source.flags.excludes.iter().any(|listed| is_spelt(source, listed, flag)))
}

/// The files whose flags a runner takes. Behind a wrapper, any file's may be meant.
pub fn flag_sources(runner: Option<&RunnerFile>) -> impl Iterator<Item = &'static RunnerFile> {
    RUNNERS.iter().filter(move |file| runner.is_none_or(|it| it.name == file.name || it.built_on == Some(file.name)))
}

fn is_spelt(runner: &RunnerFile, listed: &str, flag: &str) -> bool {
    listed == flag || runner.ignores_case && listed.eq_ignore_ascii_case(flag)
}

/// Every flag in a runner's own file.
fn listed_flags(runner: &RunnerFile) -> impl Iterator<Item = (&'static str, FlagKind)> {
    let flags = &runner.flags;
    let lists = [
        (flags.by_name, FlagKind::ByName),
        (flags.by_package, FlagKind::ByPackage),
        (flags.by_target, FlagKind::ByTarget),
        (flags.valued, FlagKind::Valued),
        (flags.switches, FlagKind::Switch),
        (flags.only_lists, FlagKind::OnlyLists),
    ];
    lists.into_iter().flat_map(|(list, kind)| list.iter().map(move |flag| (*flag, kind)))
}
