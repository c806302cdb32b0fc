//! The built-in values: the TOML files in `defaults/`, which `build/main.rs` joins.

use serde_json::{Map, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Policy;
use crate::model::error::Result;

const JSON: &str = include_str!(concat!(env!("OUT_DIR"), "/policy.json"));

/// The policy of a team that sets nothing, still without what the languages add.
pub fn policy() -> Result<Policy> {
    Ok(serde_json::from_str(JSON)?)
}

/// The values in the form of a parsed policy file, which they can be joined with.
pub fn table() -> Result<DeTable<'static>> {
    toml_table(serde_json::from_str(JSON)?)
}

fn toml_table(table: Map<String, Value>) -> Result<DeTable<'static>> {
    table.into_iter().map(|(key, value)| Ok((on_no_line(key.into()), toml_value(value)?))).collect()
}

fn toml_value(value: Value) -> Result<Spanned<DeValue<'static>>> {
    Ok(on_no_line(match value {
        Value::String(text) => DeValue::String(text.into()),
        Value::Array(items) => DeValue::Array(items.into_iter().map(toml_value).collect::<Result<_>>()?),
        Value::Object(table) => DeValue::Table(toml_table(table)?),
        // The two formats write numbers and truths alike. There are only a few, and they borrow their text for good.
        scalar => DeValue::parse(scalar.to_string().leak())?.into_inner(),
    }))
}

fn on_no_line<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}
