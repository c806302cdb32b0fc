//! Signs that a function is called by something that does not spell its name in code.

use itertools::Itertools;
use memchr::memmem::find_iter;

use super::files::CodeFile;
use crate::read::code::doctests::example_lines;
use crate::read::code::syntax::{CodeSymbol, Mention, SymbolKind, find_word, has_word, words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// The language calls it wherever its type is used, as it does a constructor or an operator.
    Language,
    /// Whatever is handed a value of its type may call it, through an interface or a parent class.
    Interface,
    /// A framework or another process calls it.
    Outside,
}

pub fn hidden_caller(code: &CodeFile, symbol: &CodeSymbol) -> Option<Caller> {
    let patterns = code.language.patterns();
    let is_operator = words(&symbol.name).next().is_none();
    if symbol.owner.is_some() && (is_operator || patterns.tests.implicit_methods.is_match(&symbol.name)) {
        return Some(Caller::Language);
    }
    let lead = lead(code, symbol);
    let attributes = symbol.decorators.iter().map(String::as_str).chain(attributes_in(lead));
    let mut active = attributes.filter(|name| !patterns.behaviour.inert_attributes.is_match(name));
    let is_registered = active.any(|name| !patterns.reach.plain_attributes.is_match(name));
    let is_implicit = words(lead).any(|word| word == "implicit");
    if is_registered
        || is_implicit
        || is_name_built(code, &symbol.name)
        || is_declared_by_its_end(code, &symbol.name)
        || patterns.reach.entry_points.is_match(&symbol.name)
    {
        return Some(Caller::Outside);
    }
    let mut marks = words(lead).chain(symbol.decorators.iter().map(String::as_str));
    let overrides = marks.any(|word| ["override", "Override", "actual"].contains(&word));
    if overrides || implements_trait(code, symbol) {
        return Some(Caller::Interface);
    }
    None
}

/// Whether a file puts such a name together as it runs, as `"add_{$key}"` does for `add_header`.
fn is_name_built(code: &CodeFile, name: &str) -> bool {
    let Some((first_word, _)) = name.trim_start_matches('_').split_once('_') else { return false };
    let start = format!("{first_word}_");
    find_iter(code.text.as_bytes(), &start).any(|offset| {
        let opens_string = code.text[..offset].trim_end_matches('_').ends_with(['"', '\'', '`']);
        opens_string && code.text[offset + start.len()..].starts_with(['{', '$', '#', '%', '"', '\''])
    })
}

/// Whether a file has the line `check :size`, by which a library calls `check_size`.
fn is_declared_by_its_end(code: &CodeFile, name: &str) -> bool {
    name.split_once('_').is_some_and(|(verb, rest)| has_word(&code.text, &format!("{verb} :{rest}")))
}

/// Whether a template has a function's name or, for `getTotal` and `isEmpty`, the name of its property.
pub fn is_in_template(template: &str, name: &str) -> bool {
    let property = name.strip_prefix("get").or(name.strip_prefix("is")).unwrap_or_default();
    let is_getter = property.starts_with(|first: char| first.is_ascii_uppercase());
    template.contains(name) || is_getter && words(template).any(|word| word.eq_ignore_ascii_case(property))
}

/// The text of a definition before its name.
fn lead<'a>(code: &'a CodeFile, symbol: &CodeSymbol) -> &'a str {
    let text = code.text.get(symbol.bytes.clone()).unwrap_or_default();
    &text[..find_word(text, &symbol.name).or_else(|| text.find(&symbol.name)).unwrap_or(0)]
}

/// The first word of each `@Get(…)`, and of each `[Get(…)]` that starts a line.
fn attributes_in(lead: &str) -> impl Iterator<Item = &str> {
    let in_brackets = lead.lines().filter_map(|line| line.trim_start().trim_start_matches('#').strip_prefix('['));
    lead.split('@').skip(1).chain(in_brackets).filter_map(|attribute| words(attribute).next())
}

/// Whether a method is in a block such as `impl Display for Cart` or `extension Cart: Codable`.
fn implements_trait(code: &CodeFile, symbol: &CodeSymbol) -> bool {
    let Some(block) = symbol.parent.and_then(|parent| code.symbol(parent)) else { return false };
    let heading = code.text.get(block.bytes.clone()).unwrap_or_default().split('{').next().unwrap_or_default();
    let unbounded = &heading[..find_word(heading, "where").unwrap_or(heading.len())];
    let after_generics = unbounded.rsplit('>').next().unwrap_or_default();
    block.kind == SymbolKind::Extension && (unbounded.contains(" for ") || after_generics.contains(": "))
}

/// The parents of a method's class, in a language in which a method does not say that it replaces theirs.
pub fn parent_classes<'a>(code: &'a CodeFile, method: &CodeSymbol) -> Vec<&'a [String]> {
    let Some(class) = method.parent.and_then(|parent| code.symbol(parent)) else { return Vec::new() };
    let patterns = code.patterns();
    let heading = code.text.lines().nth(class.line.saturating_sub(1)).unwrap_or_default();
    let start = patterns.parents_start.as_ref().and_then(|start| start.regex().find(heading));
    let Some(start) = start else { return Vec::new() };
    let is_parent = |name: &String| {
        name.starts_with(char::is_uppercase)
            && has_word(&heading[start.end()..], name)
            && !patterns.plain_parents.is_match(name)
    };
    let mut parents = Vec::new();
    for mention in &class.mentions {
        if let Mention::Path(path) = mention
            && path.last().is_some_and(is_parent)
        {
            parents.push(&path[..]);
        }
    }
    parents
}

/// Whether code names a function in a string or a symbol, as it does to register a callback.
pub fn is_named_by_string(code: &CodeFile, name: &str) -> bool {
    is_spelled_in_code(code, &[format!("\"{name}\""), format!("'{name}'")]) || is_named_by_symbol(code, name)
}

/// Whether the text of a preprocessor's macro, which no grammar reads, has a name.
pub fn is_named_by_macro(code: &CodeFile, name: &str) -> bool {
    find_iter(code.text.as_bytes(), "#define").any(|start| {
        let mut lines = code.text[start..].lines().take_while_inclusive(|line| line.ends_with('\\'));
        lines.any(|line| has_word(line, name))
    })
}

/// Whether a string has a name inside `${…}`. Some grammars read such a string as one piece of text.
pub fn is_named_inside_string(code: &CodeFile, name: &str) -> bool {
    find_iter(code.text.as_bytes(), "${").any(|start| {
        let expression = code.text[start..].split(['}', '\n']).next().unwrap_or_default();
        has_word(expression, name)
    })
}

/// Whether code names a function as `must_be :empty?` does.
pub fn is_named_by_symbol(code: &CodeFile, name: &str) -> bool {
    is_spelled_in_code(code, &[format!(" :{name}"), format!("(:{name}"), format!("&:{name}")])
}

/// A comment does not count, nor does a line that only lists a name or what a module exports.
fn is_spelled_in_code(code: &CodeFile, spellings: &[String]) -> bool {
    let patterns = code.language.patterns();
    for spelling in spellings {
        for start in find_iter(code.text.as_bytes(), spelling) {
            let line_start = code.text[..start].rfind('\n').map_or(0, |end| end + 1);
            let line = code.text[line_start..].lines().next().unwrap_or_default().trim();
            let is_comment =
                code.text[line_start..start].contains(&patterns.text.line_comment) || line.starts_with('*');
            let is_export = patterns.behaviour.inert_names.iter().any(|own| line.starts_with(own));
            let is_longer_name =
                code.text[start + spelling.len()..].starts_with(|next: char| next.is_alphanumeric() || next == '_');
            if !is_comment && !is_export && !is_longer_name && words(line).count() > 1 {
                return true;
            }
        }
    }
    false
}

/// Whether an example in a file's documentation, which runs as a test, has a name.
pub fn has_example_of(code: &CodeFile, name: &str) -> bool {
    let Some(name) = words(name).next() else { return false };
    example_lines(&code.text, code.language).into_iter().any(|line| has_word(line, name))
}
