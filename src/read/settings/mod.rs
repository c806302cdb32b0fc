//! Configuration files of any format, as a tree and as a flat list of settings.

mod code;
mod formats;
mod yaml;

use std::rc::Rc;

use crate::model::path::last_name;
use crate::runners::file::fits;

/// Files that nest deeper are refused, so that walking a tree cannot exhaust the stack.
const MAX_DEPTH: usize = 64;
/// The key whose value says what a Maven `<plugin>` is.
const NAMING_KEY: &str = "artifactId";

/// A value in a configuration file.
#[derive(Clone, Debug)]
pub struct ConfigNode {
    pub line: usize,
    pub value: ConfigValue,
}

#[derive(Clone, Debug)]
pub enum ConfigValue {
    /// A string, a number or a boolean.
    Text(Rc<str>),
    List(Rc<[ConfigNode]>),
    Table(Rc<[(String, ConfigNode)]>),
}

/// One string, number or boolean, with the keys that lead to it.
#[derive(Clone, Debug)]
pub struct Setting {
    pub keys: Vec<String>,
    pub value: String,
    pub line: usize,
}

/// Why a file cannot be read.
#[derive(Clone, Debug)]
pub struct ConfigFault {
    pub line: Option<usize>,
}

#[derive(Clone, Copy)]
enum ConfigFormat {
    Toml,
    Json,
    Yaml,
    Ini,
    Xml,
    /// Nothing but the arguments of a command.
    Arguments,
    Code,
}

const FORMATS: &[(&[&str], ConfigFormat)] = &[
    (&["*.toml"], ConfigFormat::Toml),
    (&["*.json", "*.jsonc", "*.xctestplan", ".nycrc", ".c8rc"], ConfigFormat::Json),
    (&["*.yml", "*.yaml"], ConfigFormat::Yaml),
    (&["*.ini", "*.cfg", ".coveragerc"], ConfigFormat::Ini),
    (&["*.xml", "*.xml.dist", "*.runsettings", "*.csproj", "*.props"], ConfigFormat::Xml),
    (&[".rspec", "*.config", "*.opts"], ConfigFormat::Arguments),
];

fn format_of(path: &str) -> ConfigFormat {
    FORMATS.iter().find(|(names, _)| fits(names, last_name(path))).map_or(ConfigFormat::Code, |(_, format)| *format)
}

/// Parses a file in the format that its name shows.
pub fn parse(path: &str, text: &str) -> Result<ConfigNode, ConfigFault> {
    match format_of(path) {
        ConfigFormat::Toml => formats::toml(text),
        ConfigFormat::Json => formats::json(text),
        ConfigFormat::Yaml => yaml::parse(text),
        ConfigFormat::Ini => formats::ini(text),
        ConfigFormat::Xml => formats::xml(text),
        ConfigFormat::Arguments => Ok(formats::arguments(text)),
        ConfigFormat::Code => code::parse(path, text),
    }
}

impl ConfigNode {
    fn text_at(line: usize, text: &str) -> Self {
        Self { line, value: ConfigValue::Text(text.into()) }
    }

    fn list_at(line: usize, items: Vec<Self>) -> Self {
        Self { line, value: ConfigValue::List(items.into()) }
    }

    fn table_at(line: usize, entries: Vec<(String, Self)>) -> Self {
        Self { line, value: ConfigValue::Table(entries.into()) }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            ConfigValue::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The entries of a table. Anything else has none.
    pub fn entries(&self) -> &[(String, Self)] {
        match &self.value {
            ConfigValue::Table(entries) => entries,
            _ => &[],
        }
    }

    /// The items of a list. Anything else is its own only item.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            ConfigValue::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    /// The items of the list under a key, if there is one.
    pub fn items_of(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    /// The entries of the table under a key, if there is one.
    pub fn entries_of(&self, key: &str) -> &[(String, Self)] {
        self.get(key).map_or(&[], Self::entries)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, ConfigValue::List(_))
    }

    pub fn is_true(&self) -> bool {
        self.text().is_some_and(is_true)
    }

    pub fn settings(&self) -> Vec<Setting> {
        let mut settings = Vec::new();
        self.add_settings(&mut Vec::new(), &mut settings);
        settings
    }

    fn add_settings(&self, keys: &mut Vec<String>, settings: &mut Vec<Setting>) {
        match &self.value {
            ConfigValue::Text(text) => {
                settings.push(Setting { keys: keys.clone(), value: text.to_string(), line: self.line });
            }
            ConfigValue::List(items) => items.iter().for_each(|item| item.add_settings(keys, settings)),
            ConfigValue::Table(entries) => {
                let depth = keys.len();
                keys.extend(self.text_of(NAMING_KEY).map(String::from));
                for (key, node) in entries.iter() {
                    keys.push(key.clone());
                    node.add_settings(keys, settings);
                    keys.pop();
                }
                keys.truncate(depth);
            }
        }
    }
}

pub fn is_true(text: &str) -> bool {
    ["true", "yes", "on"].iter().any(|word| word.eq_ignore_ascii_case(text.trim()))
}

impl Setting {
    /// Whether it is one of the settings that a runner's file lists. See `RunnerConfig`.
    pub fn is_one_of(&self, patterns: &[&str]) -> bool {
        patterns.iter().any(|pattern| self.fits(pattern))
    }

    /// Whether it fits some keys, and the value after their `=` if they have one.
    pub fn fits(&self, pattern: &str) -> bool {
        match pattern.split_once('=') {
            Some((keys, "true")) => is_true(&self.value) && keys_fit(keys, &self.keys),
            Some((keys, value)) => self.value.eq_ignore_ascii_case(value) && keys_fit(keys, &self.keys),
            None => keys_fit(pattern, &self.keys),
        }
    }

    pub fn last_key(&self) -> &str {
        self.keys.last().map_or("", String::as_str)
    }

    pub fn is_under(&self, keys: &[&str]) -> bool {
        self.keys.iter().any(|key| keys.contains(&key.as_str()))
    }
}

/// Whether some keys end with the last key of a pattern, and hold its others in order. After `^`, they hold no more.
pub fn keys_fit(pattern: &str, keys: &[String]) -> bool {
    if let Some(whole) = pattern.strip_prefix("^ ") {
        return keys.len() == whole.split(' ').count() && keys_fit(whole, keys);
    }
    let mut wanted = pattern.rsplit(' ');
    let mut keys = keys.iter().rev();
    let ends_alike = wanted.next().zip(keys.next()).is_some_and(|(wanted, key)| fits(&[wanted], key));
    ends_alike && wanted.all(|wanted| keys.any(|key| fits(&[wanted], key)))
}

/// Gives the line of any offset in a text.
struct LineStarts(Vec<usize>);

impl LineStarts {
    fn of(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1).collect())
    }

    fn line_at(&self, offset: usize) -> usize {
        self.0.partition_point(|&start| start <= offset) + 1
    }
}
