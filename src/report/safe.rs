//! Keeps users' text from acting on a terminal or a CI runner.

use itertools::Itertools;

/// One line with no control character, and nothing that a runner takes for a command.
pub fn line(text: &str) -> String {
    let shown = |character: char| match character {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        // These reorder the text around them.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    // GitHub's runner finds `##[` anywhere in a line, and `::` after any leading space.
    let line = text.chars().map(shown).collect::<String>().replace("##[", "## [");
    if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line }
}

pub fn lines(text: &str) -> String {
    text.lines().map(line).join("\n")
}

/// For JSON that is printed in a job's log: the same value, in a spelling that no runner obeys.
pub fn json(text: &str) -> String {
    text.replace("##[", "#\\u0023[")
}
