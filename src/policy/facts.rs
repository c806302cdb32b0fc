//! The settings that decide which facts a transcript gives.
//!
//! A record holds facts, so it names the settings that it was made under. Only a team's own settings count:
//! a release that changes a built-in list must not make every stored record look out of date.

use toml::de::{DeTable, DeValue};

use super::extend;
use crate::text;

/// By their dotted names. A table stands for all of its keys.
const DECIDING: [&str; 12] = [
    "paths",
    "sessions",
    "agents.categories",
    "plan-write.triggers",
    "plan-write.paths",
    "plan-write.drafts",
    "planner-scope.paths",
    "delegation-brief.read_only_agents",
    "delegation-brief.risks",
    "delegation-brief.parts",
    "delegation-brief.orders",
    "delegation-competency.topics",
];

/// The keys within those tables that decide nothing about a transcript.
const NOT_DECIDING: [&str; 3] = ["sessions.paths", "paths.manifests", "paths.data_extensions"];

/// None if a policy file sets none of them.
pub fn digest(file: &DeTable) -> Option<String> {
    let mut settings = Vec::new();
    for (key, value) in file {
        collect(key.get_ref(), value.get_ref(), &mut settings);
    }
    settings.sort();
    if settings.is_empty() { None } else { Some(text::digest(settings.iter().map(String::as_str))) }
}

/// Adds a line for each deciding key at or below `name`.
fn collect(name: &str, value: &DeValue, settings: &mut Vec<String>) {
    // A twin decides what its list does.
    let key = name.replace(&format!(".{}", extend::PREFIX), ".");
    let decides = DECIDING.iter().any(|table| key == *table || key.starts_with(&format!("{table}.")));
    match value {
        DeValue::Table(table) => {
            for (key, value) in table {
                collect(&format!("{name}.{}", key.get_ref()), value.get_ref(), settings);
            }
        }
        _ if !decides || NOT_DECIDING.contains(&key.as_str()) => {}
        DeValue::Array(items) => {
            let words: Vec<&str> = items.iter().filter_map(|item| item.get_ref().as_str()).collect();
            settings.push(format!("{name} = {words:?}"));
        }
        _ => settings.push(format!("{name} = {:?}", value.as_str())),
    }
}
