//! The shortcuts that match names, paths and words agree with the plain ways to do so.

use globset::GlobBuilder;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;
use tdd_audit::text::globs::Globs;
use tdd_audit::text::names::{NamePatterns, fits};
use tdd_audit::text::words::{LowerCaseText, WordList};

use crate::support::seeded;

fn is_letter(character: char) -> bool {
    character.is_alphabetic() && character != '测'
}

/// The start and the end of each whole occurrence of an entry, with its ending.
fn occurrences(entry: &str, text: &str) -> Vec<(usize, usize)> {
    let stem = entry.trim_end_matches('*');
    let mut found = Vec::new();
    for (start, _) in text.char_indices() {
        let Some(rest) = text[start..].strip_prefix(stem) else { continue };
        let is_inside_word = stem.starts_with(is_letter) && text[..start].ends_with(is_letter);
        let ending = if stem.ends_with(is_letter) { rest.split(|c| !is_letter(c)).next().unwrap() } else { "" };
        if !is_inside_word && (entry.ends_with('*') || ["", "s", "es"].contains(&ending)) {
            found.push((start, start + stem.len() + ending.len()));
        }
    }
    found
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_list_of_names_matches_if_one_of_them_does(
        patterns in vec(r"\*?[abA!é.]{2,4}\*?", 0..150),
        name in "[abAB!é.]{0,5}",
    ) {
        let list: NamePatterns = serde_json::from_value(json!(patterns)).unwrap();
        let is_match = patterns.iter().any(|pattern| fits(pattern, &name) || fits(pattern, &name.to_ascii_lowercase()));
        prop_assert_eq!(list.is_match(&name), is_match);
    }

    #[test]
    fn a_glob_matches_the_same_before_it_is_compiled(
        pattern in r"(\*\*/)?(a|b|\*|\?|a/|\{a,b/\}|\[ab\]|\[!a\]){0,3}[ab*]",
        paths in vec("[ab]{1,2}(/[ab]{1,2}){0,2}", 10),
    ) {
        let compiled = GlobBuilder::new(&pattern).literal_separator(true).build().unwrap().compile_matcher();
        for path in paths {
            let fresh: Globs = vec![pattern.clone()].try_into().unwrap();
            prop_assert_eq!(fresh.is_match(&path), compiled.is_match(&path), "{}", path);
        }
    }

    #[test]
    fn a_word_list_finds_each_whole_occurrence(
        entries in vec(r"(a|s|é|测|-| |aaaaaaaa){1,3}\*?", 1..12),
        text in "(a|s|es|é|测|-| |aaaaaaaa){0,16}",
    ) {
        let list: WordList = entries.iter().cloned().collect();
        let found = Vec::from_iter(list.matches(&LowerCaseText::new(&text)));
        for (index, entry) in entries.iter().enumerate() {
            let own = found.iter().filter(|found| found.index == index).map(|found| (found.start, found.end));
            prop_assert_eq!(Vec::from_iter(own), occurrences(entry, &text), "{}", entry);
        }
        let stem_ends = found.iter().map(|found| (found.start + found.entry.trim_end_matches('*').len(), found.start));
        prop_assert!(stem_ends.is_sorted());
    }
}
