//! From each library's own values to a [`ConfigNode`].

use configparser::ini::Ini;
use itertools::Itertools;
use jsonc_parser::ast::Value as JsonValue;
use jsonc_parser::common::Ranged;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{ConfigFault, ConfigNode, LineStarts, MAX_DEPTH};

pub fn toml(text: &str) -> Result<ConfigNode, ConfigFault> {
    let lines = LineStarts::of(text);
    match DeTable::parse(text) {
        Ok(table) => Ok(toml_table(table.get_ref(), 1, text, &lines)),
        Err(error) => Err(ConfigFault { line: error.span().map(|span| lines.line_at(span.start)) }),
    }
}

fn toml_table(table: &DeTable, line: usize, text: &str, lines: &LineStarts) -> ConfigNode {
    let entries = table.iter().map(|(key, value)| (key.get_ref().to_string(), toml_value(value, text, lines)));
    ConfigNode::table_at(line, entries.collect())
}

fn toml_value(value: &Spanned<DeValue>, text: &str, lines: &LineStarts) -> ConfigNode {
    let line = lines.line_at(value.span().start);
    match value.get_ref() {
        DeValue::String(string) => ConfigNode::text_at(line, string),
        DeValue::Array(items) => {
            ConfigNode::list_at(line, items.iter().map(|item| toml_value(item, text, lines)).collect())
        }
        DeValue::Table(table) => toml_table(table, line, text, lines),
        _ => ConfigNode::text_at(line, text.get(value.span()).unwrap_or_default()),
    }
}

/// Comments and trailing commas are allowed, as many tools allow them.
pub fn json(text: &str) -> Result<ConfigNode, ConfigFault> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    match parsed.map_err(|error| ConfigFault { line: Some(error.line_display()) })?.value {
        Some(value) => Ok(json_value(&value, text, &LineStarts::of(text))),
        None => Ok(ConfigNode::table_at(1, Vec::new())),
    }
}

fn json_value(value: &JsonValue, text: &str, lines: &LineStarts) -> ConfigNode {
    let line = lines.line_at(value.start());
    match value {
        JsonValue::StringLit(string) => ConfigNode::text_at(line, &string.value),
        JsonValue::Array(array) => {
            ConfigNode::list_at(line, array.elements.iter().map(|item| json_value(item, text, lines)).collect())
        }
        JsonValue::Object(object) => {
            // Of two equal keys the later one counts, and a look-up finds the first.
            let properties = object.properties.iter().rev().unique_by(|property| property.name.as_str());
            let entries = properties.map(|it| (it.name.as_str().to_owned(), json_value(&it.value, text, lines)));
            ConfigNode::table_at(line, entries.sorted_by_key(|(_, node)| node.line).collect())
        }
        _ => ConfigNode::text_at(line, text.get(value.start()..value.end()).unwrap_or_default()),
    }
}

/// INI as Python reads it. The section `[tool:pytest]` becomes two keys.
pub fn ini(text: &str) -> Result<ConfigNode, ConfigFault> {
    let mut parser = Ini::new_cs();
    parser.set_multiline(true);
    parser.set_inline_comment_symbols(Some(&[]));
    // Python continues a value on an indented line that opens with a bracket, which the library takes for a section.
    let sections = parser.read(text.replace(" [", " \0[").replace("\t[", "\t\0["));
    let mut entries = Vec::new();
    for (section, values) in sections.map_err(|_| ConfigFault { line: None })? {
        let start = line_opening_with(text, &format!("[{section}"), 1);
        let values = values.into_iter().map(|(key, value)| {
            let line = line_opening_with(text, &key, start);
            (key, ConfigNode::text_at(line, &value.unwrap_or_default().replace('\0', "")))
        });
        let mut node = ConfigNode::table_at(start, values.sorted_by_key(|(key, it)| (it.line, key.clone())).collect());
        let (outer, inner) = section.split_once(':').unwrap_or((&section, ""));
        if !inner.is_empty() {
            node = ConfigNode::table_at(start, vec![(inner.to_owned(), node)]);
        }
        entries.push((outer.to_owned(), node));
    }
    entries.sort_by_key(|(_, node)| node.line);
    Ok(ConfigNode::table_at(1, entries))
}

/// The first line from `first` on that opens with some text. The library for INI keeps no lines.
fn line_opening_with(text: &str, opening: &str, first: usize) -> usize {
    let found = text.lines().skip(first - 1).position(|line| line.trim_start().starts_with(opening));
    first + found.unwrap_or(0)
}

/// An element whose end is still to come.
#[derive(Default)]
struct OpenElement {
    name: String,
    line: usize,
    text: String,
    /// Its attributes and children.
    entries: Vec<(String, ConfigNode)>,
}

/// Attributes become keys, as children do. An element's `Condition` becomes a key around it.
pub fn xml(text: &str) -> Result<ConfigNode, ConfigFault> {
    let lines = LineStarts::of(text);
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut open = Vec::new();
    let mut current = OpenElement::default();
    loop {
        let event = reader.read_event();
        let line = lines.line_at(reader.buffer_position() as usize);
        let fault = ConfigFault { line: Some(line) };
        match event {
            Ok(Event::Start(_)) if open.len() >= MAX_DEPTH => return Err(fault),
            Ok(Event::Start(tag)) => open.push(std::mem::replace(&mut current, OpenElement::new(&tag, line))),
            Ok(Event::End(_)) => {
                let closed = std::mem::replace(&mut current, open.pop().ok_or(fault)?);
                current.entries.push(closed.into_entry());
            }
            Ok(Event::Text(part)) => current.text += &part,
            Ok(Event::CData(part)) => current.text += &part,
            Ok(Event::GeneralRef(name)) => current.text += &unescaped(&format!("&{};", &*name)),
            Ok(Event::Eof) if open.is_empty() => return Ok(ConfigNode::table_at(1, current.entries)),
            Ok(Event::Eof) | Err(_) => return Err(fault),
            Ok(_) => {}
        }
    }
}

fn unescaped(text: &str) -> String {
    escape::unescape(text).unwrap_or(text.into()).into_owned()
}

impl OpenElement {
    fn new(tag: &BytesStart, line: usize) -> Self {
        let attributes = tag.attributes().flatten();
        let entries =
            attributes.map(|it| (it.key.as_ref().to_owned(), ConfigNode::text_at(line, &unescaped(&it.value))));
        Self { name: tag.local_name().as_ref().to_owned(), line, text: String::new(), entries: entries.collect() }
    }

    fn into_entry(self) -> (String, ConfigNode) {
        const CONDITION: &str = "Condition";
        let has_condition = self.entries.iter().any(|(key, _)| key == CONDITION);
        let node = match self.text.trim() {
            "" => ConfigNode::table_at(self.line, self.entries),
            text => ConfigNode::text_at(self.line, text),
        };
        if has_condition {
            return (CONDITION.into(), ConfigNode::table_at(self.line, vec![(self.name, node)]));
        }
        (self.name, node)
    }
}

/// A file of arguments has the one key `arguments`.
pub fn arguments(text: &str) -> ConfigNode {
    let words = text.lines().filter(|line| !line.trim_start().starts_with('#')).join("\n");
    ConfigNode::table_at(1, vec![("arguments".into(), ConfigNode::text_at(1, &words))])
}
