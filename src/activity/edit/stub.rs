//! Whether a change only declares: imports, types, signatures and bodies that do nothing yet.

use rustc_hash::FxHashSet;

use super::exports::{exported_part, is_name_list, is_only_extended};
use super::words::{first_word, is_name_character, starts_with_any, without_modifiers};
use crate::languages::LinePatterns;

const TRIPLE_QUOTES: &str = "\"\"\"";

/// What a line of a stub lies in.
#[derive(Clone, Copy, PartialEq)]
enum StubPosition {
    Nothing,
    /// The fields of a type, or the names of an import.
    Members,
    /// A list of the names that a module exports.
    Exports,
    /// The text of an attribute, such as `@doc`, that spans lines.
    Documentation,
    Parameters,
    /// Just after a signature, where a stub may return an empty value.
    Body,
}

pub struct StubReader<'a>(pub &'a LinePatterns);

impl StubReader<'_> {
    /// Takes the lines of code between the first that differs and the last.
    pub fn only_declares(&self, removed: &[&str], added: &[&str], line_comment: &str) -> bool {
        let before: FxHashSet<_> = removed.iter().map(|line| line.trim_ascii()).collect();
        if !before.is_empty() {
            let after: FxHashSet<_> = added.iter().map(|line| line.trim_ascii()).collect();
            let mut lost = before.difference(&after);
            if lost.any(|line| !self.is_any_import(line) && !is_only_extended(line, added, self.0)) || before == after {
                return false;
            }
        }
        let mut position = StubPosition::Nothing;
        for line in added.iter().map(|line| line.trim_ascii()) {
            position = match self.position_after(position, without_comment(line, line_comment)) {
                Some(next) => next,
                None if before.contains(line) => StubPosition::Nothing,
                None => return false,
            };
        }
        added.iter().any(|line| line.contains(char::is_alphabetic))
    }

    /// What the next line lies in, if this line only declares.
    fn position_after(&self, position: StubPosition, line: &str) -> Option<StubPosition> {
        if position == StubPosition::Parameters {
            let ends_parameters = line.starts_with(')') || line.ends_with('{');
            return if ends_parameters { self.after_signature(line) } else { Some(position) };
        }
        if position == StubPosition::Documentation {
            return Some(if line.ends_with(TRIPLE_QUOTES) { StubPosition::Nothing } else { position });
        }
        if self.does_nothing(line) {
            Some(position)
        } else if self.is_placeholder(line) || position == StubPosition::Body && self.is_empty_value(line) {
            Some(StubPosition::Nothing)
        } else if let Some(exported) = exported_part(line, self.0)
            && !self.is_type(line)
        {
            self.after_export(line, exported)
        } else if self.is_signature(line) {
            self.after_signature(line)
        } else if self.is_type(line)
            && let Some(members) = methods_on_line(line)
        {
            self.after_signature(members).map(|_| StubPosition::Nothing)
        } else if self.is_any_import(line) || self.is_type(line) {
            Some(if line.ends_with(['{', '(', '[', ':']) { StubPosition::Members } else { StubPosition::Nothing })
        } else if !line.contains(char::is_alphanumeric) {
            Some(if line == "{" { position } else { StubPosition::Nothing })
        } else if self.is_attribute_or_end(line) {
            Some(if line.matches(TRIPLE_QUOTES).count() == 1 { StubPosition::Documentation } else { position })
        } else {
            match position {
                StubPosition::Members if !line.contains('=') => Some(position),
                StubPosition::Exports if is_name_list(line) && line.contains('}') => Some(StubPosition::Nothing),
                StubPosition::Exports if is_name_list(line) => Some(position),
                _ => None,
            }
        }
    }

    /// What follows a line that exports names, or a function that it defines.
    fn after_export(&self, line: &str, exported: &str) -> Option<StubPosition> {
        if starts_with_any(without_modifiers(exported, self.0), &self.0.functions) || is_closure(exported) {
            return self.after_signature(exported);
        }
        if !is_name_list(exported) {
            return None;
        }
        Some(if line.ends_with('{') { StubPosition::Exports } else { StubPosition::Nothing })
    }

    /// Whether a line is boilerplate, or only marks a name as unused.
    fn does_nothing(&self, line: &str) -> bool {
        self.discards_name(line) || !line.contains('(') && self.0.boilerplate.is_match(line)
    }

    fn discards_name(&self, line: &str) -> bool {
        let name = self.0.discards.iter().find_map(|start| line.strip_prefix(start));
        name.is_some_and(|name| name.trim_end_matches(';').trim_ascii().chars().all(is_name_character))
    }

    /// Whether a line is an import, or binds one as in `const money = require("./money");`.
    fn is_any_import(&self, line: &str) -> bool {
        if !starts_with_any(line, &self.0.constants) {
            return self.is_import(line);
        }
        let Some((_, value)) = line.split_once(" = ") else { return false };
        self.is_import(value) && end_of_parameters(value) == Some(value.trim_end_matches(';').len())
    }

    fn after_signature(&self, line: &str) -> Option<StubPosition> {
        if line.ends_with(['(', ',']) {
            return Some(StubPosition::Parameters);
        }
        match body_on_line(line).map(str::trim_ascii) {
            None => Some(StubPosition::Body),
            Some(body) if self.is_placeholder(body) || self.is_empty_value(body) => Some(StubPosition::Nothing),
            Some(_) => None,
        }
    }

    fn is_attribute_or_end(&self, line: &str) -> bool {
        self.0.attributes.iter().any(|start| line.starts_with(start)) || self.0.block_ends.iter().any(|end| end == line)
    }

    pub fn is_import(&self, line: &str) -> bool {
        starts_with_any(without_modifiers(line, self.0), &self.0.imports)
    }

    pub fn is_branch(&self, line: &str) -> bool {
        let line = line.trim_start_matches(['}', ' ']);
        starts_with_any(line.strip_prefix("else ").unwrap_or(line), &self.0.branches)
    }

    fn is_type(&self, line: &str) -> bool {
        let line = without_modifiers(line, self.0);
        starts_with_any(line, &self.0.types) && line[first_word(line).len()..].starts_with([' ', '<'])
    }

    pub fn is_signature(&self, whole_line: &str) -> bool {
        let line = without_modifiers(whole_line, self.0);
        if starts_with_any(line, &self.0.functions) {
            return line[first_word(line).len()..].starts_with([' ', '*']);
        }
        if starts_with_any(line, &self.0.constants) {
            return binds_closure(line);
        }
        let has_modifier = line.len() < whole_line.len();
        self.0.has_bare_signatures
            && !starts_with_any(line, &self.0.statements)
            && is_bare_signature(line, has_modifier)
    }

    fn is_placeholder(&self, line: &str) -> bool {
        self.discards_name(line) || is_unwritten_body(line, self.0)
    }

    fn is_empty_value(&self, line: &str) -> bool {
        let values = if first_word(line) == "return" { &line["return".len()..] } else { line };
        let mut values = values.trim_end_matches(';').split(',').map(str::trim_ascii);
        values.all(|value| value.is_empty() || !value.contains(' ') && self.0.empty_values.is_match(value))
    }
}

/// A line without the comment at its end. A comment's marker inside quotes is text.
fn without_comment<'a>(line: &'a str, marker: &str) -> &'a str {
    let Some((code, _)) = line.split_once(marker) else { return line };
    let is_in_quotes = ['"', '\'', '`'].iter().any(|quote| code.matches(*quote).count() % 2 == 1);
    if code.ends_with(' ') && !is_in_quotes { code.trim_ascii_end() } else { line }
}

/// The members of a type that is written on one line, if there is a method among them.
fn methods_on_line(line: &str) -> Option<&str> {
    let (_, members) = line.trim_end_matches(';').strip_suffix('}')?.split_once('{')?;
    // The first bracket comes before any further block, so this is a method and not another type.
    let is_method = members.split('{').next().is_some_and(|heading| heading.contains('('));
    if is_method { Some(members.trim_ascii()) } else { None }
}

/// The body of a function that is written on the line of its signature.
fn body_on_line(line: &str) -> Option<&str> {
    if let Some(rest) = line.trim_end_matches(';').strip_suffix('}') {
        return rest.split_once(" {").map(|(_, body)| body);
    }
    if line.ends_with(['{', ':']) {
        return None;
    }
    let after_parameters = &line[end_of_parameters(line)?..];
    let mut bodies = [" => ", " = ", ": "].into_iter().filter_map(|sign| Some(after_parameters.split_once(sign)?.1));
    // After a colon comes a return type or a body, and only a body is more than a name.
    bodies.next().filter(|body| after_parameters.contains('=') || !is_type_name(body))
}

/// The offset after the bracket that closes a line's first one.
fn end_of_parameters(line: &str) -> Option<usize> {
    let mut depth = 0;
    for (offset, bracket) in line.match_indices(['(', ')']) {
        depth += if bracket == "(" { 1 } else { -1 };
        if depth <= 0 {
            return Some(offset + 1);
        }
    }
    None
}

fn is_type_name(text: &str) -> bool {
    text.chars().all(|character| is_name_character(character) || "<>[]?|;".contains(character))
}

/// Whether a text could be nothing but names and types.
fn is_names_and_types(text: &str) -> bool {
    text.chars().all(|character| is_name_character(character) || " :,.<>[]?|*&".contains(character))
}

/// Whether a line is like `const fee = (amount: number) => {`.
fn binds_closure(line: &str) -> bool {
    line.split_once(" = ").is_some_and(|(_, value)| is_closure(value))
}

/// Whether a text is like `(amount: number) => {`.
fn is_closure(value: &str) -> bool {
    let Some((heading, _)) = value.split_once("=> {") else { return false };
    let parameters = heading.trim_start_matches("async ").strip_prefix('(');
    parameters.is_some_and(|parameters| is_names_and_types(&parameters.replacen(')', "", 1)))
}

/// Whether a line is like `int fee(int amount)` or `fee(amount: number) {`, and no call.
fn is_bare_signature(line: &str, has_modifier: bool) -> bool {
    let Some((heading, rest)) = line.split_once('(') else { return false };
    if !heading.starts_with(is_name_character) || !is_names_and_types(heading) {
        return false;
    }
    if has_modifier {
        return true;
    }
    let Some((parameters, after)) = rest.split_once(')') else { return false };
    let has_return_type =
        heading.trim_ascii_end().contains(' ') && !heading.contains(['.', '?']) && !heading.contains(": ");
    if has_return_type {
        return is_names_and_types(parameters) && (parameters.is_empty() || parameters.contains(' ') || after != ";");
    }
    let result = after.strip_suffix(" {").or(after.strip_suffix(" {}"));
    !heading.contains('.') && is_names_and_types(parameters) && result.is_some_and(is_names_and_types)
}

/// Whether a line says that the body of its function is not written yet, as `todo!()` does.
pub fn is_unwritten_body(line: &str, patterns: &LinePatterns) -> bool {
    if patterns.stubs.is_match(line) {
        return true;
    }
    if !starts_with_any(line, &patterns.failing_words) {
        return false;
    }
    let line = line.to_ascii_lowercase();
    let joined = line.replace([' ', '_'], "");
    patterns.stub_phrases.iter().any(|phrase| joined.contains(phrase))
        || line.split(|character| !is_name_character(character)).any(|word| word == "todo")
}
