//! The marks around a task's words: those that strike it out, and those that only stress it.

/// The opening and closing marks that strike text out, beside a single `~` at each end.
const STRIKES: [(&str, &str); 4] = [("~~", "~~"), ("<del>", "</del>"), ("<s>", "</s>"), ("<strike>", "</strike>")];
/// Marks that paths and identifiers hold too. One of them closes a pair only at the end of the line.
const AMBIGUOUS_MARKS: [&str; 4] = ["__", "_", "*", "~"];

/// What follows the mark, if a text starts with one that strikes it out.
pub fn after_strike(text: &str) -> Option<&str> {
    if let Some(rest) = STRIKES.iter().find_map(|(opening, _)| text.strip_prefix(opening)) {
        return Some(rest);
    }
    text.strip_prefix('~').filter(|rest| rest.starts_with(char::is_alphabetic) && rest.ends_with('~'))
}

/// A task's words without bold marks, and without the marks that close what `before` them has opened.
pub fn without_marks(before: &str, words: &str) -> String {
    let mut words = if words.contains('*') { words.replace("**", "") } else { words.to_owned() };
    if !before.contains(['~', '<', '_', '*']) {
        return words;
    }
    let mut before = before.replace("**", "");
    for (opening, closing) in STRIKES {
        if is_left_open(&before, opening, closing) {
            words = words.replacen(closing, "", 1);
        }
    }
    before = before.replace("~~", "");
    for mark in AMBIGUOUS_MARKS {
        if is_left_open(&before, mark, mark)
            && let Some(unmarked) = words.trim_end().strip_suffix(mark)
        {
            words = unmarked.to_owned();
        }
        before = before.replace(mark, "");
    }
    words
}

fn is_left_open(text: &str, opening: &str, closing: &str) -> bool {
    let openings = text.matches(opening).count();
    if opening == closing { openings % 2 == 1 } else { openings > text.matches(closing).count() }
}
