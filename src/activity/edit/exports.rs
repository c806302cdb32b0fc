//! Lines that only say what a module offers, such as `module.exports = { fee };`.

use super::words::is_name_character;
use crate::languages::LinePatterns;

/// Words that look like names, and are values or operators.
const VALUE_WORDS: [&str; 4] = ["true", "false", "null", "new"];

/// What a line exports, if it starts an export. For `exports.fee = fee;` that is `fee;`.
pub fn exported_part<'a>(line: &'a str, patterns: &LinePatterns) -> Option<&'a str> {
    let rest = patterns.export_starts.iter().find_map(|start| line.strip_prefix(start))?;
    match rest.split_once(" = ") {
        Some((target, value)) if target.chars().all(|character| is_name_character(character) || character == '.') => {
            Some(value)
        }
        _ => Some(rest),
    }
}

/// Whether a text only lists names, and perhaps the module that they come from. It then holds no value and no call.
pub fn is_name_list(text: &str) -> bool {
    let list = text.split_once(" from ").map_or(text, |(list, _)| list);
    list.chars().all(|character| is_name_character(character) || " ,:;{}".contains(character))
        && names(list).all(|name| !name.starts_with(char::is_numeric) && !VALUE_WORDS.contains(&name))
}

/// Whether a removed line was a list of exports, and the added lines still export all of it.
pub fn is_only_extended(removed: &str, added: &[&str], patterns: &LinePatterns) -> bool {
    let Some(list) = exported_part(removed, patterns) else { return false };
    let start_of_exports = added.iter().position(|line| exported_part(line.trim_ascii(), patterns).is_some());
    let exports = &added[start_of_exports.unwrap_or(added.len())..];
    is_name_list(list) && names(list).all(|name| exports.iter().any(|line| names(line).any(|kept| kept == name)))
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_name_character(character)).filter(|name| !name.is_empty())
}
