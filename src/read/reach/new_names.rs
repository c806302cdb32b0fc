//! What the text of a change shows of the names that it may define or use. It spares most files a parse.

use rustc_hash::FxHashSet;

use crate::activity::edit::may_define;
use crate::languages::LanguagePatterns;
use crate::read::code::syntax::word_ids;
use crate::text::lines;

/// The words of lines that look like definitions, which no such line of the older text has.
pub fn newly_defined(old: &str, new: &str, language: &LanguagePatterns) -> FxHashSet<u64> {
    let definitions = lines::lines_only_in(new, old).filter(|line| may_define(line, language));
    let mut words: FxHashSet<u64> = definitions.flat_map(word_ids).collect();
    if words.is_empty() {
        return words;
    }
    for line in lines::trimmed(old).into_iter().filter(|line| may_define(line, language)) {
        for word in word_ids(line) {
            words.remove(&word);
        }
    }
    words
}

/// The words of the lines that a change adds.
pub fn newly_used(old: &str, new: &str) -> FxHashSet<u64> {
    lines::lines_only_in(new, old).flat_map(word_ids).collect()
}
