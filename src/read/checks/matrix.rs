//! The jobs that a matrix stands for.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::read::settings::ConfigNode;

/// GitHub refuses a larger matrix, and GitLab's limit is lower.
const MAX_JOBS: usize = 256;
/// How many combinations are listed before `exclude` is applied.
const MAX_COMBINATIONS: usize = 4096;

/// The values of one job. The fields of a table are named `outer.inner`.
pub type MatrixEntry = BTreeMap<String, String>;

/// The entries of GitHub's `strategy.matrix`. None if an expression computes some of them.
pub fn of_github(matrix: &ConfigNode) -> Option<Vec<MatrixEntry>> {
    if matrix.entries().is_empty() || matrix.entries().iter().any(|(_, values)| !values.is_list()) {
        return None;
    }
    let axes = matrix.entries().iter().filter(|(name, _)| name != "include" && name != "exclude").collect_vec();
    let mut entries = combinations(&axes)?;
    for excluded in matrix.items_of("exclude") {
        let excluded = values_of("", excluded);
        entries.retain(|entry| excluded.iter().any(|(name, value)| entry.get(name) != Some(value)));
    }
    let original = entries.len();
    for included in matrix.items_of("include") {
        let included = values_of("", included);
        // It extends each original entry whose own values it leaves as they are, or else it is a job by itself.
        let is_axis = |name: &str| axes.iter().any(|(axis, _)| name.split('.').next() == Some(axis));
        let mut has_extended = false;
        for entry in &mut entries[..original] {
            if included.iter().all(|(name, value)| !is_axis(name) || entry.get(name) == Some(value)) {
                entry.extend(included.clone());
                has_extended = true;
            }
        }
        if !has_extended {
            entries.push(included);
        }
    }
    if entries.len() > MAX_JOBS { None } else { Some(entries) }
}

/// The entries of GitLab's `parallel.matrix`.
pub fn of_gitlab(matrix: &ConfigNode) -> Option<Vec<MatrixEntry>> {
    let mut entries = Vec::new();
    for axes in matrix.items() {
        entries.extend(combinations(&axes.entries().iter().collect_vec())?);
        if entries.len() > MAX_JOBS {
            return None;
        }
    }
    if entries.is_empty() { None } else { Some(entries) }
}

fn combinations(axes: &[&(String, ConfigNode)]) -> Option<Vec<MatrixEntry>> {
    if axes.is_empty() {
        return Some(Vec::new());
    }
    let count = axes.iter().map(|(_, values)| values.items().len()).fold(1, usize::saturating_mul);
    if count > MAX_COMBINATIONS {
        return None;
    }
    let choices = axes.iter().map(|(name, values)| values.items().iter().map(|it| values_of(name, it)).collect_vec());
    Some(choices.multi_cartesian_product().map(|chosen| chosen.into_iter().flatten().collect()).collect())
}

/// The texts in a node, by their keys after `name`. Those of a list are joined.
fn values_of(name: &str, node: &ConfigNode) -> MatrixEntry {
    let mut values = MatrixEntry::new();
    for setting in node.settings() {
        let key = [name].into_iter().chain(setting.keys.iter().map(String::as_str)).filter(|it| !it.is_empty());
        let key = key.collect_vec().join(".");
        values.entry(key).and_modify(|list| *list += &format!(" {}", setting.value)).or_insert(setting.value);
    }
    values
}
