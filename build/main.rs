//! Reads the built-in TOML files when the program is built, since parsing them would be a quarter of a small audit.
//!
//! The runners' files become constants. Those of the languages and the policy fill types that own their text, so
//! they become JSON, which serde reads several times faster than TOML.

mod languages;
mod runners;

use std::path::PathBuf;
use std::{env, fs};

use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

const POLICY_FOLDER: &str = "src/policy/defaults";

fn main() {
    runners::prepare();
    languages::prepare();
    prepare_policy();
}

/// Each of the policy's files has keys of its own, so together they are one table.
fn prepare_policy() {
    let mut policy = Map::new();
    for name in file_stems(POLICY_FOLDER) {
        for (key, value) in json_table(&table_of(POLICY_FOLDER, &name)) {
            assert!(!policy.contains_key(&key), "two files in {POLICY_FOLDER} have `{key}`");
            policy.insert(key, value);
        }
    }
    write("policy.json", &Value::Object(policy).to_string());
}

/// The names of a folder's TOML files, without `.toml`. A change in that folder runs this script again.
#[allow(clippy::print_stdout, reason = "that is how a build script speaks to cargo")]
fn file_stems(folder: &str) -> Vec<String> {
    println!("cargo::rerun-if-changed={folder}");
    let files = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder}: {error}")).flatten();
    files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned())).collect()
}

fn table_of(folder: &str, name: &str) -> DeTable<'static> {
    let path = format!("{folder}/{name}.toml");
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    DeTable::parse(text.leak()).unwrap_or_else(|error| panic!("{path}: {error}")).into_inner()
}

fn json_table(table: &DeTable) -> Map<String, Value> {
    table.iter().map(|(key, value)| (key.get_ref().to_string(), json_value(value.get_ref()))).collect()
}

fn json_value(value: &DeValue) -> Value {
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Boolean(truth) => (*truth).into(),
        DeValue::Integer(number) => number.to_string().parse().expect("a number is written in decimal"),
        DeValue::Float(number) => number.to_string().parse().expect("a number is written in decimal"),
        DeValue::Array(items) => items.iter().map(|item| json_value(item.get_ref())).collect(),
        DeValue::Table(table) => json_table(table).into(),
        DeValue::Datetime(time) => panic!("a built-in file cannot hold a time, such as {time}"),
    }
}

fn write(file: &str, content: &str) {
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(folder.join(file), content).expect("OUT_DIR can be written");
}
