//! The words at the start of a line of code.

use crate::languages::{LanguagePatterns, LinePatterns};

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The name that starts a text, which is empty if something else does.
pub fn first_word(text: &str) -> &str {
    &text[..text.find(|character| !is_name_character(character)).unwrap_or(text.len())]
}

/// Whether a text starts with the whole of one of these words.
pub fn starts_with_any(text: &str, words: &[String]) -> bool {
    words.iter().filter_map(|word| text.strip_prefix(word)).any(|rest| !rest.starts_with(is_name_character))
}

pub fn without_modifiers<'a>(mut line: &'a str, patterns: &LinePatterns) -> &'a str {
    while let Some((word, rest)) = line.split_once(' ') {
        if !patterns.modifiers.iter().chain(&patterns.exports).any(|modifier| modifier == word) {
            break;
        }
        line = rest.trim_ascii_start();
    }
    line
}

/// Whether a line, without its indent, may start a function or a type. It errs towards yes.
pub fn may_define(line: &str, language: &LanguagePatterns) -> bool {
    let patterns = &language.lines;
    let rest = without_modifiers(line, patterns);
    let has_modifier = rest.len() < line.len();
    let has_keyword = [&patterns.functions, &patterns.types].into_iter().any(|words| starts_with_any(rest, words));
    let may_be_signature =
        patterns.has_bare_signatures && rest.contains('(') && !starts_with_any(rest, &patterns.statements);
    has_modifier || has_keyword || may_be_signature || starts_with_any(rest, &patterns.constants)
}
