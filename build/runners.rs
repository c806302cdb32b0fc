//! Turns the runners' files, `src/runners/*.toml`, into Rust constants, so that no audit has to parse them.
//!
//! Each key becomes the field of the same name in `src/runners/file.rs`. The compiler therefore refuses
//! a misspelt key, or a value of the wrong type.

use std::fs;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use crate::{file_stems, table_of, write};

const FOLDER: &str = "src/runners";
/// One runner's name on each line.
const REGISTRY: &str = "registry.txt";
/// The file for what belongs to no one runner.
const COMMON: &str = "common";

pub fn prepare() {
    let registry = read(REGISTRY);
    let names: Vec<&str> = registry.lines().map(str::trim).filter(|line| is_name(line)).collect();
    refuse_unregistered_files(&names);

    let runners: Vec<String> = names.iter().map(|name| runner_file(name)).collect();
    write("runner_names.rs", &format!("&{names:?}"));
    write("runner_files.rs", &format!("&[\n{}\n]", runners.join(",\n")));
    write("runner_common.rs", &runner_file(COMMON));
}

fn is_name(line: &str) -> bool {
    !line.is_empty() && !line.starts_with('#')
}

fn read(file: &str) -> String {
    fs::read_to_string(Path::new(FOLDER).join(file)).unwrap_or_else(|error| panic!("{FOLDER}/{file}: {error}"))
}

fn refuse_unregistered_files(names: &[&str]) {
    for name in file_stems(FOLDER) {
        assert!(name == COMMON || names.contains(&name.as_str()), "add `{name}` to {FOLDER}/{REGISTRY}");
    }
}

/// The Rust expression for one file.
fn runner_file(name: &str) -> String {
    format!("RunnerFile {{ name: {name:?},\n{}..RunnerFile::EMPTY }}", fields(&table_of(FOLDER, name)))
}

fn fields(table: &DeTable) -> String {
    entries(table).into_iter().map(|(key, value)| format!("{key}: {},\n", expression(key, value))).collect()
}

/// A table's entries, in the order in which the file has them.
fn entries<'a>(table: &'a DeTable<'a>) -> Vec<(&'a str, &'a DeValue<'a>)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries.into_iter().map(|(key, value)| (key.get_ref().as_ref(), value.get_ref())).collect()
}

/// The Rust expression for the value of a key.
fn expression(key: &str, value: &DeValue) -> String {
    match (key, value) {
        (_, DeValue::Array(items)) => list(items.iter().map(|item| expression(key, item.get_ref()))),
        (_, DeValue::Boolean(truth)) => truth.to_string(),
        ("bare_words", DeValue::String(name)) => variant("BareWords", name),
        ("means", DeValue::String(name)) => variant("OutputMarker", name),
        ("driver", DeValue::String(name)) => format!("Some({})", variant("DriverKind", name)),
        ("built_on", DeValue::String(name)) => format!("Some({name:?})"),
        ("reporter", DeValue::String(name)) => format!("Some(({name:?}, {:?}))", read(&format!("reporters/{name}"))),
        (_, DeValue::String(text)) => format!("{text:?}"),
        ("output" | "shared_output", DeValue::Table(table)) => patterns_by_kind("OutputMarker", table),
        ("failures", DeValue::Table(table)) => patterns_by_kind("FailureLine", table),
        ("cases", DeValue::Table(table)) => patterns_by_kind("PrintedOutcome", table),
        ("launchers", DeValue::Table(table)) => with_defaults("RunnerLauncher", table),
        ("pairs", DeValue::Table(table)) => format!("LinePair {{ {} }}", fields(table)),
        ("flags", DeValue::Table(table)) => with_defaults("RunnerFlags", table),
        ("config", DeValue::Table(table)) => with_defaults("RunnerConfig", table),
        ("goals", DeValue::Table(table)) => with_defaults("RunnerGoals", table),
        ("prove", DeValue::Table(table)) => with_defaults("ProveRecipe", table),
        _ => panic!("a file in {FOLDER} gives `{key}` a kind of value that it cannot have"),
    }
}

/// A table whose keys are the variants of an enum.
fn patterns_by_kind(type_name: &str, table: &DeTable) -> String {
    let kinds = entries(table).into_iter();
    list(kinds.map(|(kind, patterns)| format!("({}, {})", variant(type_name, kind), expression(kind, patterns))))
}

fn with_defaults(type_name: &str, table: &DeTable) -> String {
    format!("{type_name} {{ {}..{type_name}::EMPTY }}", fields(table))
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("&[{}]", items.collect::<Vec<_>>().join(", "))
}

/// `no_tests` becomes `TypeName::NoTests`.
fn variant(type_name: &str, name: &str) -> String {
    let mut variant = format!("{type_name}::");
    for word in name.split('_') {
        let mut letters = word.chars();
        variant.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        variant.extend(letters);
    }
    variant
}
