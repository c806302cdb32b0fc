//! The options of the rules that read source code.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::text::names::NamePatterns;
use crate::text::words::WordList;

/// How source code is read, in every language.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CodeOptions {
    /// Functions and macros that assert, beside each language's own: by their name or its first word.
    pub assertion_names: NamePatterns,
    /// A skip whose condition has one of these depends on the platform, and weakens nothing.
    /// `isWindows` and `IS_WINDOWS` both have the word `windows`.
    pub platform_words: WordList,
    /// Any other skip whose condition has one of these gives the test up where it counts.
    pub ci_words: WordList,
    /// In the comment that opens a source file, these say that it is not production code.
    pub generated_markers: WordList,
    /// How the subject of a commit that changes no behaviour starts.
    pub refactor_subjects: WordList,
    /// If a commit's subject has one of these, only a sure sign of new behaviour calls for a test.
    pub upkeep_words: WordList,
    /// If it has one of these instead, even a slight sign does.
    pub behaviour_words: WordList,
    /// These count as `upkeep_words` in a subject that has none of `behaviour_words`.
    pub swap_words: WordList,
    /// In a commit's subject, one of these comes before the name of what the commit takes away.
    pub removal_words: WordList,
}

/// The options of `coverage`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CoverageOptions {
    /// The share of the changed, executable production lines that must be covered.
    pub minimum: Percent,
}

/// From 0 to 100.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Percent(pub f64);

impl TryFrom<f64> for Percent {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        if (0.0..=100.0).contains(&value) { Ok(Self(value)) } else { Err("expected a percentage, from 0 to 100") }
    }
}
