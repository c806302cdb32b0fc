//! The level of a rule's findings about a path: from the preset, `[rules]` and each `[[override]]`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Policy, Preset, RuleSetting};
use crate::model::finding::Level;
use crate::model::rule_id::RuleId;
use crate::text::globs::Globs;

/// Levels for the findings about some paths. They outrank `[rules]`, and a later override outranks an earlier one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PathOverride {
    /// The files that it applies to.
    #[serde(deserialize_with = "at_least_one")]
    #[schemars(with = "Globs")]
    paths: Globs,
    rules: BTreeMap<RuleId, RuleSetting>,
}

fn at_least_one<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Globs, D::Error> {
    let paths = Globs::deserialize(deserializer)?;
    if paths.patterns().next().is_none() {
        return Err(serde::de::Error::custom("an override needs at least one path"));
    }
    Ok(paths)
}

impl Policy {
    /// Whether a rule is off for every path, so that it need not run.
    pub fn is_off(&self, rule: RuleId) -> bool {
        self.rules.get(&rule) == Some(&RuleSetting::Off) && !self.is_asked_for_anywhere(rule)
    }

    /// Whether the policy gives a rule a level for a path. That switches on a rule that is off by default.
    pub fn is_asked_for(&self, rule: RuleId, path: &str) -> bool {
        self.setting(rule, Some(path)).is_some_and(|setting| setting != RuleSetting::Off)
    }

    pub fn is_asked_for_anywhere(&self, rule: RuleId) -> bool {
        let tables = self.overrides.iter().map(|entry| &entry.rules).chain([&self.rules]);
        tables.filter_map(|rules| rules.get(&rule)).any(|setting| *setting != RuleSetting::Off)
    }

    /// The level of a finding that its rule raised at `proposed`, or none if the rule is off for the path.
    /// A finding that is about no file takes no override.
    pub fn level_for(&self, rule: RuleId, path: Option<&str>, proposed: Level) -> Option<Level> {
        match (self.setting(rule, path), self.preset) {
            (Some(RuleSetting::Off), _) => None,
            (Some(RuleSetting::Warning), _) => Some(Level::Warning),
            (Some(RuleSetting::Error), _) | (None, Preset::Strict) => Some(Level::Error),
            (None, Preset::Default) => Some(proposed),
        }
    }

    /// Groups the files of a finding by the level that each would give it, the gravest first. The files for which
    /// the rule is off are left out. With no override, all files are one group.
    pub fn split_by_level<T>(
        &self,
        rule: RuleId,
        proposed: Level,
        items: impl IntoIterator<Item = T>,
        path_of: impl Fn(&T) -> &str,
    ) -> Vec<Vec<T>> {
        let mut groups: BTreeMap<Level, Vec<T>> = BTreeMap::new();
        for item in items {
            if let Some(level) = self.level_for(rule, Some(path_of(&item)), proposed) {
                groups.entry(level).or_default().push(item);
            }
        }
        groups.into_values().collect()
    }

    fn setting(&self, rule: RuleId, path: Option<&str>) -> Option<RuleSetting> {
        for entry in self.overrides.iter().rev() {
            if let Some(&setting) = entry.rules.get(&rule)
                && path.is_some_and(|path| entry.paths.is_match(path))
            {
                return Some(setting);
            }
        }
        self.rules.get(&rule).copied()
    }
}
