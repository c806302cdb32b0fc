//! Splits each language's file, `src/languages/*.toml`, into the parts that `src/languages/data_file.rs` reads.

use serde_json::{Map, Value};

use crate::{file_stems, json_table, table_of, write};

const FOLDER: &str = "src/languages";
/// The file whose tables every language has.
const COMMON: &str = "common";

type JsonTable = Map<String, Value>;

pub fn prepare() {
    for name in file_stems(FOLDER) {
        let (names, own_tables) = read(&name);
        let mut tables = JsonTable::new();
        for relative in lineage(&name) {
            inherit(&mut tables, read(&relative).1);
        }
        for (part, table) in [("names", names), ("own", own_tables), ("tables", tables)] {
            write(&format!("{name}.{part}.json"), &Value::Object(table).to_string());
        }
    }
}

/// The keys above a file's first table, and its tables.
fn read(name: &str) -> (JsonTable, JsonTable) {
    json_table(&table_of(FOLDER, name)).into_iter().partition(|(_, value)| !value.is_object())
}

/// A file, the one that it extends, and so on up to the common one.
fn lineage(name: &str) -> Vec<String> {
    let mut lineage = vec![name.to_owned()];
    while let Some(Value::String(parent)) = read(&lineage[lineage.len() - 1]).0.remove("extends") {
        assert!(!lineage.contains(&parent), "{FOLDER}/{parent}.toml extends itself");
        lineage.push(parent);
    }
    lineage.push(COMMON.into());
    lineage
}

/// Lists are joined. Any other value that the table already has stays.
fn inherit(table: &mut JsonTable, parent: JsonTable) {
    for (key, inherited) in parent {
        match (table.get_mut(&key), inherited) {
            (None, inherited) => _ = table.insert(key, inherited),
            (Some(Value::Object(own)), Value::Object(inherited)) => inherit(own, inherited),
            (Some(Value::Array(own)), Value::Array(inherited)) => own.extend(inherited),
            (Some(_), _) => {}
        }
    }
}
