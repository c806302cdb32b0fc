//! Which changes start a job, going by their paths and by the branch that they are for.

use crate::read::settings::ConfigNode;
use crate::text::globs::Globs;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StartFilter {
    pub paths: OrderedPatterns,
    pub branches: OrderedPatterns,
}

/// Patterns of which the last that fits a name decides. With none, every name is taken.
#[derive(Clone, Debug, Default)]
pub struct OrderedPatterns {
    /// Each pattern, and whether it takes the names that it fits.
    patterns: Vec<(Globs, bool)>,
    takes_the_rest: bool,
    pub line: Option<usize>,
}

/// The line is no part of what the patterns mean.
impl PartialEq for OrderedPatterns {
    fn eq(&self, other: &Self) -> bool {
        self.patterns == other.patterns && self.takes_the_rest == other.takes_the_rest
    }
}

impl OrderedPatterns {
    /// GitHub's `paths` or `paths-ignore`, for the key `paths`.
    pub fn of_event(filters: &ConfigNode, key: &str) -> Self {
        match (filters.get(key), filters.get(&format!("{key}-ignore"))) {
            (Some(wanted), _) => Self::read(wanted, false),
            (None, Some(ignored)) => Self::read(ignored, true),
            (None, None) => Self::default(),
        }
    }

    /// A list with a pattern that cannot be read takes every name.
    pub fn read(list: &ConfigNode, are_ignored: bool) -> Self {
        let mut patterns = Vec::new();
        for item in list.items() {
            let Some(text) = item.text().filter(|text| !text.contains(['$', '?', '+'])) else { return Self::default() };
            let Ok(glob) = Globs::try_from(vec![as_glob(text.trim_start_matches('!'))]) else { return Self::default() };
            patterns.push((glob, text.starts_with('!') == are_ignored));
        }
        Self { patterns, takes_the_rest: are_ignored, line: Some(list.line) }
    }

    pub fn takes(&self, name: &str) -> bool {
        match self.patterns.iter().rfind(|(pattern, _)| pattern.is_match(name)) {
            Some((_, takes)) => *takes,
            None => self.takes_the_rest || self.patterns.is_empty(),
        }
    }
}

/// GitHub's `**` crosses folders inside a name too, as in `**.md` and `src**`.
fn as_glob(pattern: &str) -> String {
    match pattern.rsplit_once("**") {
        Some((before, "")) if !before.is_empty() && !before.ends_with('/') => format!("{{{before}*,{before}*/**}}"),
        Some((before, after)) if !after.is_empty() && !after.starts_with('/') => format!("{before}**/*{after}"),
        _ => pattern.into(),
    }
}
