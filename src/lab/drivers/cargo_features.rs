//! The features that a Rust file's `cfg` attributes ask for. Without them, cargo leaves the gated code and tests out.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::text::pattern;

/// The features of a package that are off unless they are asked for.
pub fn optional(features: &BTreeMap<String, Vec<String>>) -> BTreeSet<String> {
    let mut optional: BTreeSet<_> = features.keys().cloned().collect();
    let mut switched_on = vec!["default"];
    while let Some(name) = switched_on.pop() {
        if optional.remove(name) {
            switched_on.extend(features[name].iter().map(String::as_str));
        }
    }
    optional
}

/// The features that gate anything in a file.
pub fn anywhere_in(text: &str) -> Vec<String> {
    text.lines().flat_map(asked_for).collect()
}

/// The features that gate a whole file, or its declarations of these modules.
pub fn of_modules(text: &str, modules: &[String]) -> Vec<String> {
    let lines: Vec<_> = text.lines().collect();
    let mut features = Vec::new();
    for (place, line) in lines.iter().enumerate() {
        let declared = pattern!(r"^\s*(?:pub\S*\s+)?mod\s+(\w+)").captures(line);
        if line.starts_with("#![") {
            features.extend(asked_for(line));
        } else if declared.is_some_and(|found| modules.iter().any(|module| *module == found[1])) {
            features.extend(of_item(&lines, place));
        }
    }
    features
}

/// The features that gate the function of this name that is nearest to a line; none if there is no such function.
pub fn of_function(text: &str, name: &str, line: usize) -> Option<Vec<String>> {
    let declaration = Regex::new(&format!(r"\bfn\s+{}\b", regex::escape(name))).ok()?;
    let lines: Vec<_> = text.lines().collect();
    let places = (0..lines.len()).filter(|&place| declaration.is_match(lines[place]));
    Some(of_item(&lines, places.min_by_key(|place| line.abs_diff(place + 1))?))
}

fn of_item(lines: &[&str], place: usize) -> Vec<String> {
    let above = lines[..place].iter().rev().map(|line| line.trim_start());
    above.take_while(|line| line.starts_with("#[") || line.starts_with("//")).flat_map(asked_for).collect()
}

fn asked_for(line: &str) -> Vec<String> {
    if !pattern!(r"^\s*#!?\[cfg\(").is_match(line) {
        return Vec::new();
    }
    let condition = pattern!(r"not\([^)]*\)").replace_all(line, "");
    pattern!(r#"feature\s*=\s*"([^"]+)""#).captures_iter(&condition).map(|found| found[1].to_owned()).collect()
}
