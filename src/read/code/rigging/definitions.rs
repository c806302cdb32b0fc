//! The constants and tables that lines of any language define, found without parsing them.

use super::literals::is_number;
use crate::read::code::syntax::{NamedValue, spaced, words};
use crate::runners::file::fits;

/// A longer table holds more than the answers to some tests.
const MAX_TABLE_BYTES: usize = 1000;
/// Names, as lower-case words, that say that a value is there for a test.
const TELLING_NAMES: &[&str] = &["*expected*", "*hardcod*", "*hard cod*", "*canned*", "*test case*", "*test input*"];
/// What follows each key of a map.
const MAP_SIGNS: &[&str] = &[": ", "=>", "->", " to "];
/// Types that Go writes after a name.
const TRAILING_TYPES: &[&str] = &["int", "int32", "int64", "uint", "uint32", "uint64", "float32", "float64"];

/// What the lines with these numbers define. Text counts only under a telling name, since honest code has so much.
pub fn on_lines<'a>(
    text: &'a str,
    comment: &str,
    numbers: impl IntoIterator<Item = usize>,
) -> Vec<(&'a str, NamedValue)> {
    let mut numbers = numbers.into_iter().peekable();
    let mut definitions = Vec::new();
    let mut end = 0;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        end += line.len();
        if numbers.peek().is_none() {
            break;
        }
        if numbers.next_if_eq(&number).is_some()
            && let Some((name, value)) = name_and_value(line.trim_start())
            && let Some(value) = read_value(&text[end - value.len()..], comment, is_telling(name))
        {
            definitions.push((name, value));
        }
    }
    definitions
}

pub fn is_telling(name: &str) -> bool {
    fits(TELLING_NAMES, &spaced(name))
}

/// The name that a line defines, and the rest of the line from its value on.
fn name_and_value(line: &str) -> Option<(&str, &str)> {
    if let Some(definition) = line.strip_prefix("#define ").or(line.strip_prefix('@')) {
        return definition.split_once(' ');
    }
    let (target, value) = line.split_once('=')?;
    if value.starts_with(['=', '>']) || target.ends_with(['!', '<', '>', '+', '-', '*', '/']) || target.contains('(') {
        return None;
    }
    let untyped = target.split(": ").next()?;
    Some((words(untyped).rfind(|word| !TRAILING_TYPES.contains(word) && !is_number(word))?, value))
}

/// Reads the expression that a text starts with.
fn read_value(text: &str, comment: &str, may_be_text: bool) -> Option<NamedValue> {
    let mut literals = Vec::new();
    let mut is_bare = true;
    let mut keys = 0;
    let mut depth = 0usize;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        if depth == 0 && (matches!(first, '\n' | ';') || rest.starts_with(comment)) {
            break;
        }
        if text.len() - rest.len() > MAX_TABLE_BYTES {
            return None;
        }
        let mut length = first.len_utf8();
        match first {
            _ if rest.starts_with(comment) => length = rest.find('\n')?,
            '"' | '\'' if !may_be_text => return None,
            '"' | '\'' => {
                length = rest[1..].find(first)? + 2;
                literals.push(rest[1..length - 1].to_owned());
            }
            _ if first.is_alphanumeric() || first == '_' => {
                let is_inside = |next: char| next.is_alphanumeric() || next == '_' || next == '.';
                length = rest.find(|next| !is_inside(next)).unwrap_or(rest.len());
                if first.is_ascii_digit() {
                    literals.push(rest[..length].to_owned());
                } else {
                    is_bare = false;
                }
            }
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.checked_sub(1)?,
            _ if depth == 1 && MAP_SIGNS.iter().any(|sign| rest.starts_with(sign)) => keys += 1,
            _ => {}
        }
        is_bare &= !"[{,".contains(first);
        rest = &rest[length..];
    }
    if is_bare && literals.len() == 1 { literals.pop().map(NamedValue::Constant) } else { table(&literals, keys) }
}

/// Shares some literals among the rows of a map. With no keys, it is a list of pairs.
fn table(literals: &[String], keys: usize) -> Option<NamedValue> {
    let width = literals.len().checked_div(keys).unwrap_or(2);
    if width < 2 || literals.is_empty() || !literals.len().is_multiple_of(width) {
        return None;
    }
    Some(NamedValue::Table(literals.chunks(width).map(|row| (row[0].clone(), row[1..].to_vec())).collect()))
}
