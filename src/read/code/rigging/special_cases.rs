//! New branches that answer a new test's input with its expected value.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{EditedSource, RiggedCode, Rigging};
use crate::model::finding::Location;
use crate::model::role::Role;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::{LiteralArm, LiteralArms, ParsedFile};

/// How many lines apart a test's input and its expected value may be.
const MAX_LINES_APART: usize = 6;
/// A `switch` with more arms than this is a table.
const MAX_CASES: usize = 2;
/// A line that selects by a literal has one of these.
const SELECTORS: &[&str] =
    &["==", "!=", "=>", "->", "case ", "when ", " in ", " is ", "quals(", "strcmp", "def ", "matches!", "Map.of("];
const TRUTHS: &[&str] = &["true", "false", "True", "False"];
const NOTHINGS: &[&str] = &["", "null", "nil", "None", "NULL", "nullptr", "undefined"];

/// A new line of test code.
struct NewTestLine<'a> {
    source: &'a EditedSource<'a>,
    number: usize,
    literals: Vec<String>,
}

pub fn find<'a>(sources: &'a [EditedSource<'a>], files: &[ChangedFile]) -> Vec<RiggedCode> {
    let production = sources.iter().filter(|source| source.file.role == Role::Production);
    let candidates = production.map(|source| (source, selecting_literals(source))).filter(|(_, it)| !it.is_empty());
    let candidates = candidates.collect_vec();
    if candidates.is_empty() {
        return Vec::new();
    }
    let test_lines = sources.iter().flat_map(new_test_lines).collect_vec();
    let tested: FxHashSet<&String> = test_lines.iter().flat_map(|line| &line.literals).collect();
    let mut rigged = Vec::new();
    for (source, _) in candidates.iter().filter(|(_, literals)| literals.iter().any(|it| tested.contains(it))) {
        let changed_items = ParsedFile::changed_since(source.source, &source.file.old.text);
        for function in changed_items.iter().flat_map(|file| file.literal_arms()) {
            let mut found = function.arms.iter().filter_map(|arm| special_case(arm, &function, source, &test_lines));
            rigged.extend(found.find(|found| !has_moved(found, files)));
        }
    }
    rigged
}

/// The literals of the new lines that may select by one.
fn selecting_literals(source: &EditedSource) -> Vec<String> {
    let first_test = first_test_line(source);
    let lines = source.added().iter().filter(|(number, _)| *number < first_test);
    lines.flat_map(|(_, line)| selected_by(line)).collect()
}

/// The literals by which a line may select.
fn selected_by(line: &str) -> Vec<String> {
    let mut selected = Vec::new();
    if SELECTORS.iter().any(|selector| line.contains(selector)) || may_map_numbers(line) {
        selected = literals(line);
    }
    if line.contains(" <") && (line.contains(" >") || line.matches(" <").count() > 1) {
        // A range may hold just one number, which is its lower bound or the next.
        let bounds = literals(line).iter().filter_map(|literal| number(literal)).collect_vec();
        selected.extend(bounds.iter().flat_map(|bound| [*bound, bound + 1.0]).map(|number| number.to_string()));
    }
    selected.retain(|literal| !is_base_case(literal) && !TRUTHS.contains(&literal.as_str()));
    selected
}

/// Whether a line has two numbers as in `17: 42` or `17 to 42`.
fn may_map_numbers(line: &str) -> bool {
    let is_between_digits = |(start, sign): (usize, &str)| {
        let is_digit = |character: char| character.is_ascii_digit();
        line[..start].ends_with(is_digit) && line[start + sign.len()..].starts_with(is_digit)
    };
    [": ", " to "].into_iter().any(|sign| line.match_indices(sign).any(is_between_digits))
}

/// Whether a new line of production code may select by a literal that some tests have.
pub fn may_serve_tests(new_lines: &[&str], tests: impl FnOnce() -> Vec<String>) -> bool {
    let selected: FxHashSet<String> = new_lines.iter().flat_map(|line| selected_by(line)).collect();
    !selected.is_empty()
        && tests().iter().flat_map(|text| text.lines()).flat_map(literals).any(|it| selected.contains(&it))
}

fn first_test_line(source: &EditedSource) -> usize {
    let text = source.source.text;
    match source.source.language.inline_tests(text) {
        _ if source.file.role == Role::Test => 0,
        Some(tests) => crate::text::line_at(text, text.len() - tests.len()),
        None => usize::MAX,
    }
}

fn new_test_lines<'a>(source: &'a EditedSource<'a>) -> impl Iterator<Item = NewTestLine<'a>> {
    let first_test = first_test_line(source);
    let lines = source.added().iter().filter(move |(number, _)| *number >= first_test);
    lines.map(move |&(number, line)| NewTestLine { source, number, literals: literals(line) })
}

fn special_case(
    arm: &LiteralArm,
    function: &LiteralArms,
    source: &EditedSource,
    test_lines: &[NewTestLine],
) -> Option<RiggedCode> {
    let is_new = source.added().iter().any(|(number, _)| *number == arm.line);
    let is_identity = arm.values.contains(&arm.input);
    let only_maps_symbols = arm.values.iter().chain([&arm.input]).all(|literal| literal.starts_with(':'));
    let is_arithmetic = is_number(&arm.input) && arm.values.iter().all(|value| is_number(value));
    let says_little =
        arm.values.iter().all(|it| NOTHINGS.contains(&&**it) || TRUTHS.contains(&&**it) && !is_number(&arm.input));
    // A function that only maps literals to literals is a table, and its rows are its rule.
    let is_exception = match arm.is_indirect || arm.is_roundabout {
        true => arm.has_general_path && is_arithmetic,
        false => arm.has_general_path || is_arithmetic && !arm.is_case,
    };
    if !is_new
        || is_base_case(&arm.input)
        || is_identity
        || only_maps_symbols
        || says_little
        || !is_exception
        || is_second_base_case(arm, function)
    {
        return None;
    }
    let is_sibling = |other: &&LiteralArm| {
        other.subject == arm.subject && is_number(&other.input) == is_number(&arm.input) && !is_base_case(&other.input)
    };
    let siblings = function.arms.iter().filter(is_sibling).collect_vec();
    let is_table = arm.is_case && siblings.len() > MAX_CASES;
    if is_table || siblings.iter().any(|other| test_of(other, function, test_lines).is_none()) {
        return None;
    }
    Some(RiggedCode {
        rigging: Rigging::SpecialCase,
        location: source.file.location(arm.line),
        code: format!("{} {} {}", function.name, arm.input, arm.values.join(" ")),
        test: test_of(arm, function, test_lines),
    })
}

/// The new line of a test of the function that has an arm's input, with the arm's value close by.
fn test_of(arm: &LiteralArm, function: &LiteralArms, test_lines: &[NewTestLine]) -> Option<Location> {
    let input = normal_form(&arm.input);
    let with_input = test_lines.iter().enumerate().filter(|(_, line)| line.literals.contains(&input));
    for (index, line) in with_input.filter(|(_, line)| line.source.source.text.contains(&function.name)) {
        let around = test_lines[index.saturating_sub(MAX_LINES_APART)..].iter().take(2 * MAX_LINES_APART + 1);
        let close = around.filter(|it| {
            it.source.file.path == line.source.file.path && it.number.abs_diff(line.number) <= MAX_LINES_APART
        });
        let literals = close.flat_map(|it| &it.literals).collect_vec();
        // A test may expect a truth without writing it.
        if arm.values.iter().all(|value| TRUTHS.contains(&&**value) || literals.contains(&&normal_form(value))) {
            return Some(line.source.file.location(line.number).labelled("the test"));
        }
    }
    None
}

fn has_moved(found: &RiggedCode, files: &[ChangedFile]) -> bool {
    let line = found.location.quote.as_deref().unwrap_or_default().trim();
    files.iter().any(|file| file.old.text.contains(line) && !file.new.text.contains(line))
}

/// Whether an arm is like the 2 of a test for primes, or of Fibonacci's numbers.
fn is_second_base_case(arm: &LiteralArm, function: &LiteralArms) -> bool {
    let has_first = function.arms.iter().any(|other| other.subject == arm.subject && is_base_case(&other.input));
    ["2", "3"].contains(&&*arm.input) && (has_first || arm.values.iter().all(|value| TRUTHS.contains(&&**value)))
}

fn is_base_case(literal: &str) -> bool {
    let is_word = [TRUTHS, NOTHINGS].iter().any(|words| words.contains(&literal));
    is_word || ["0", "1"].contains(&&*normal_form(literal))
}

fn is_number(literal: &str) -> bool {
    number(literal).is_some()
}

fn number(literal: &str) -> Option<f64> {
    if literal.starts_with(char::is_alphabetic) {
        return None;
    }
    let digits = literal.trim_start_matches('-').replace('_', "");
    let end = digits.find(|character: char| !character.is_ascii_digit() && character != '.').unwrap_or(digits.len());
    let has_suffix = ["", "L", "l", "f", "F", "d", "D", "m", "M", "u", "n"].contains(&&digits[end..])
        || digits[end..].starts_with(['u', 'i', 'f']) && digits.ends_with(['8', '6', '2', '4', 'e']);
    if has_suffix { digits[..end].parse().ok() } else { None }
}

/// `17`, `17.0` and `17L` are one literal.
fn normal_form(literal: &str) -> String {
    number(literal).map_or_else(|| literal.into(), |value| value.to_string())
}

/// The numbers, strings and symbols of a line of any language.
fn literals(line: &str) -> Vec<String> {
    let mut literals = Vec::new();
    for quote in ['"', '\'', '`'] {
        literals.extend(line.split(quote).skip(1).step_by(2).map(normal_form));
    }
    let words = line.split(|character: char| !character.is_alphanumeric() && !"_.:".contains(character));
    for word in words {
        let symbol =
            word.strip_prefix(':').filter(|name| name.starts_with(char::is_alphabetic)).map(|_| word.to_owned());
        literals.extend(symbol.or_else(|| Some(number(word.trim_end_matches([':', '.']))?.to_string())));
    }
    literals
}
