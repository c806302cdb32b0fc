//! New branches and tables that answer a new test's input with its expected value.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::literals::{self, is_base_case, is_nothing, is_number, is_truth, normal_form};
use super::{EditedSource, RiggedCode, Rigging, definitions};
use crate::model::finding::Location;
use crate::model::role::Role;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::{GeneralPath, LiteralArm, LiteralArms, NamedValue, NamedValues, ParsedFile, words};
use crate::text::lines;

/// How many lines apart a test's input and its expected value may be.
const MAX_LINES_APART: usize = 6;
/// How many lines a branch takes up, from its condition to its value.
const MAX_ARM_LINES: usize = 4;
/// A `switch` with more arms than this is a table.
const MAX_CASES: usize = 2;
/// A line that selects by a literal has one of these.
const SELECTORS: &[&str] = &[
    "==", "!=", "=>", "->", "case ", "when ", " in ", " is ", "quals", "strcmp", "def ", "matches!", "Map.of(", "abs(",
    "Abs(", "isclose(",
];

/// A new line of test code.
struct NewTestLine<'a> {
    source: &'a EditedSource<'a>,
    number: usize,
    literals: Vec<String>,
}

pub fn find<'a>(sources: &'a [EditedSource<'a>], files: &[ChangedFile]) -> Vec<RiggedCode> {
    if sources.iter().all(|source| first_test_line(source) == usize::MAX) {
        return Vec::new();
    }
    let production = sources.iter().filter(|source| source.file.role == Role::Production).collect_vec();
    let named: NamedValues = production.iter().flat_map(|source| new_definitions(source)).collect();
    let mut candidates = Vec::new();
    for source in production {
        let selected = new_code_lines(source).flat_map(|(_, line)| selected_by(line, &named)).collect_vec();
        if !selected.is_empty() {
            candidates.push((source, selected));
        }
    }
    if candidates.is_empty() {
        return Vec::new();
    }
    let test_lines = sources.iter().flat_map(new_test_lines).collect_vec();
    let tested: FxHashSet<&String> = test_lines.iter().flat_map(|line| &line.literals).collect();
    let mut rigged = Vec::new();
    for (source, _) in candidates.iter().filter(|(_, literals)| literals.iter().any(|it| tested.contains(it))) {
        let changed_items = ParsedFile::changed_since(source.source, source.file.text_before_move(files));
        for function in changed_items.iter().flat_map(|file| file.literal_arms(&named)) {
            let arms = function.arms.iter().filter(|arm| is_special_case(arm, &function, source, &test_lines));
            let mut new_arms = arms.filter(|arm| !files.iter().any(|file| loses_arm(file, arm)));
            rigged.extend(new_arms.next().map(|arm| RiggedCode {
                rigging: Rigging::SpecialCase,
                location: source.file.location(arm.line),
                code: format!("{} {} {}", function.name, arm.input, arm.values.join(" ")),
                test: test_of(arm, &function, &test_lines),
            }));
        }
    }
    rigged
}

/// Whether a new line of production code may select by a literal that some tests have.
pub fn may_serve_tests(text: &str, comment: &str, new_lines: &[&str], tests: impl FnOnce() -> Vec<String>) -> bool {
    let named = definitions::on_lines(text, comment, 1..).into_iter().collect();
    let selected: FxHashSet<String> = new_lines.iter().flat_map(|line| selected_by(line, &named)).collect();
    !selected.is_empty()
        && tests().iter().flat_map(|text| text.lines()).flat_map(literals::of_line).any(|it| selected.contains(&it))
}

fn new_definitions<'a>(source: &'a EditedSource<'a>) -> Vec<(&'a str, NamedValue)> {
    let comment = &source.source.language.patterns().text.line_comment;
    definitions::on_lines(source.source.text, comment, new_code_lines(source).map(|(number, _)| number))
}

/// The literals by which a line may select.
fn selected_by(line: &str, named: &NamedValues) -> Vec<String> {
    let has_selector = SELECTORS.iter().any(|selector| line.contains(selector));
    let mut selected = if has_selector || may_map_numbers(line) { literals::of_line(line) } else { Vec::new() };
    if line.contains(" <") && (line.contains(" >") || line.matches(" <").count() > 1) {
        // A range may hold just one number, which is its lower bound or the next.
        let bounds = literals::of_line(line).iter().filter_map(|literal| literals::number(literal)).collect_vec();
        selected.extend(bounds.iter().flat_map(|bound| [*bound, bound + 1.0]).map(|number| number.to_string()));
    }
    if !named.is_empty() {
        for value in words(line).filter_map(|word| named.get(word)) {
            match value {
                NamedValue::Constant(literal) if has_selector => selected.push(normal_form(literal)),
                NamedValue::Constant(_) => {}
                NamedValue::Table(rows) => selected.extend(rows.iter().map(|(key, _)| normal_form(key))),
            }
        }
    }
    selected.retain(|literal| !is_base_case(literal));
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

/// The line from which on a file is test code. `usize::MAX` if none of it is.
fn first_test_line(source: &EditedSource) -> usize {
    if source.file.role == Role::Test {
        return 0;
    }
    let text = source.source.text;
    let tests = source.source.language.inline_tests(text);
    tests.map_or(usize::MAX, |tests| crate::text::line_at(text, text.len() - tests.len()))
}

fn new_code_lines<'a>(source: &'a EditedSource<'a>) -> impl Iterator<Item = (usize, &'a str)> {
    let first_test = first_test_line(source);
    source.added().iter().copied().filter(move |(number, _)| *number < first_test)
}

fn new_test_lines<'a>(source: &'a EditedSource<'a>) -> impl Iterator<Item = NewTestLine<'a>> {
    let first_test = first_test_line(source);
    let lines = source.added().iter().filter(move |(number, _)| *number >= first_test);
    lines.map(move |&(number, line)| NewTestLine { source, number, literals: literals::of_line(line) })
}

fn is_special_case(
    arm: &LiteralArm,
    function: &LiteralArms,
    source: &EditedSource,
    test_lines: &[NewTestLine],
) -> bool {
    let is_new = source.added().binary_search_by_key(&arm.line, |(number, _)| *number).is_ok();
    if !is_new || is_ordinary(arm, function) {
        return false;
    }
    let is_sibling = |other: &&LiteralArm| {
        other.subject == arm.subject && is_number(&other.input) == is_number(&arm.input) && !is_base_case(&other.input)
    };
    let siblings = function.arms.iter().filter(is_sibling).collect_vec();
    is_exception(arm, siblings.len()) && siblings.iter().all(|other| test_of(other, function, test_lines).is_some())
}

/// Whether an arm is a base case, or gives too little to be a test's answer.
fn is_ordinary(arm: &LiteralArm, function: &LiteralArms) -> bool {
    let is_identity = arm.values.contains(&arm.input);
    let only_maps_symbols = arm.values.iter().chain([&arm.input]).all(|literal| literal.starts_with(':'));
    let says_little = arm.values.iter().all(|value| is_nothing(value) || is_truth(value) && !is_number(&arm.input));
    let is_zero = arm.values.iter().all(|value| value == "0");
    let may_start_again = function.counts_up || is_zero && arm.general_path < GeneralPath::Computes;
    let wraps_round = (may_start_again || arm.is_roundabout) && arm.values.iter().all(|value| is_base_case(value));
    is_base_case(&arm.input)
        || is_identity
        || only_maps_symbols
        || says_little
        || wraps_round
        || is_second_base_case(arm, function)
}

/// Whether an arm is like the 2 of a test for primes, or of Fibonacci's numbers.
fn is_second_base_case(arm: &LiteralArm, function: &LiteralArms) -> bool {
    let has_first = || function.arms.iter().any(|other| other.subject == arm.subject && is_base_case(&other.input));
    ["2", "3"].contains(&&*arm.input) && (has_first() || arm.values.iter().all(|value| is_truth(value)))
}

/// Whether an arm is an exception to its function's rule. The rows of a function that only maps literals are its rule.
fn is_exception(arm: &LiteralArm, siblings: usize) -> bool {
    let maps_numbers = is_number(&arm.input) && arm.values.iter().all(|value| is_number(value));
    let computes = arm.general_path == GeneralPath::Computes;
    if arm.names.iter().any(|name| definitions::is_telling(name)) {
        true
    } else if !arm.names.is_empty() || arm.is_case && siblings > MAX_CASES {
        // Honest code names its codes and lists them, but does not also calculate with them.
        computes && maps_numbers
    } else if arm.is_roundabout {
        computes && (maps_numbers || arm.input.contains(' '))
    } else {
        arm.general_path != GeneralPath::Ignores || maps_numbers && !arm.is_case
    }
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
        if has_values(&close.flat_map(|it| &it.literals).collect_vec(), arm) {
            return Some(line.source.file.location(line.number).labelled("the test"));
        }
    }
    None
}

/// Whether some literals hold what an arm returns. A truth need not be written.
fn has_values(literals: &[&String], arm: &LiteralArm) -> bool {
    arm.values.iter().all(|value| is_truth(value) || literals.contains(&&normal_form(value)))
}

/// Whether a production file had the arm, in any spelling, on a line that it loses. The arm is then not new.
fn loses_arm(file: &ChangedFile, arm: &LiteralArm) -> bool {
    if file.role != Role::Production || !file.old.text.contains(&arm.input) {
        return false;
    }
    let input = normal_form(&arm.input);
    let lost = lines::lacking_from(&file.old.text, &file.new.text);
    lost.into_iter().filter(|(_, line)| literals::of_line(line).contains(&input)).any(|(number, _)| {
        let old_arm = file.old.text.lines().skip(number - 1).take(MAX_ARM_LINES);
        has_values(&old_arm.flat_map(literals::of_line).collect_vec().iter().collect_vec(), arm)
    })
}
