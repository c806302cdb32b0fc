//! Each built-in list `name` has a twin `extend_name`, which adds to it. The lists are those of `defaults/`.

use serde_json::{Value, json};
use toml::de::{DeTable, DeValue};

pub const PREFIX: &str = "extend_";

/// A twin that was not written as a list, or whose key is not one.
pub struct MisusedTwin {
    /// Where its key starts in the policy's text.
    pub offset: usize,
    pub cause: String,
    pub help: String,
}

/// Moves the items of the twin of `key`, if the table has one, to the end of that list.
pub fn apply(table: &mut DeTable, key: &str, is_list: bool) -> Result<(), MisusedTwin> {
    let twin = table.keys().find(|other| other.get_ref().strip_prefix(PREFIX) == Some(key)).cloned();
    let Some((twin, items)) = twin.and_then(|twin| table.remove_entry(&twin)) else {
        return Ok(());
    };
    let offset = twin.span().start;
    if !is_list {
        let cause = format!("`{key}` is no list, so it cannot be extended");
        return Err(MisusedTwin { offset, cause, help: format!("set `{key}` itself") });
    }
    let span = items.span();
    let DeValue::Array(items) = items.into_inner() else {
        let help = format!("write it as {PREFIX}{key} = [\"…\"]");
        return Err(MisusedTwin { offset, cause: format!("`{PREFIX}{key}` must be a list"), help });
    };
    // If the policy replaces the list with something else, deserializing reports that.
    if let Some(value) = table.get_mut(key)
        && let DeValue::Array(mut list) = value.get_ref().clone()
    {
        items.into_iter().for_each(|item| list.push(item));
        // An error in the list is then shown on the twin's line, since a built-in list has none in this file.
        *value = toml::Spanned::new(span, DeValue::Array(list));
    }
    Ok(())
}

/// Describes the twin of each list in `defaults`. `place` points to the part of the schema that describes that table.
pub fn add_to_schema(schema: &mut Value, place: &str, defaults: &DeTable) {
    let place = definition(schema, place);
    for (key, default) in defaults {
        let key = key.get_ref();
        match default.get_ref() {
            DeValue::Array(_) => {
                if let Some(table) = schema.pointer_mut(&place) {
                    let description = format!("Adds to `{key}`, and keeps what it holds.");
                    table["properties"][format!("{PREFIX}{key}")] =
                        json!({ "description": description, "type": "array", "items": { "type": "string" } });
                }
            }
            DeValue::Table(inner) => {
                let named = format!("{place}/properties/{}", key.replace('~', "~0").replace('/', "~1"));
                let any_name = format!("{place}/additionalProperties");
                let inner_place = if schema.pointer(&named).is_some() { named } else { any_name };
                add_to_schema(schema, &inner_place, inner);
            }
            _ => {}
        }
    }
}

/// Follows the reference at a place in the schema, if there is one.
fn definition(schema: &Value, place: &str) -> String {
    let reference = ["$ref", "allOf/0/$ref"].iter().find_map(|step| schema.pointer(&format!("{place}/{step}")));
    reference.and_then(Value::as_str).map_or(place, |target| target.trim_start_matches('#')).to_owned()
}
