//! Lists of path patterns.

use std::borrow::Cow;
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

/// With more patterns than this, looking for their clues is slower than matching them compiled.
const MAX_CLUES: usize = 8;

/// Path patterns, in which `*` stays inside a folder and `**` crosses folders.
/// They are checked when they are read, and compiled on first use.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs<const CASELESS: bool = false> {
    globs: Vec<Glob>,
    set: OnceLock<GlobSet>,
    /// For each glob, some text that every path which it matches has.
    clues: OnceLock<Vec<String>>,
}

pub type CaselessGlobs = Globs<true>;

impl<const CASELESS: bool> Globs<CASELESS> {
    pub fn is_match(&self, path: &str) -> bool {
        if self.globs.is_empty() {
            return false;
        }
        // Lowering both sides keeps globset's literal shortcuts, which its own caseless mode gives up.
        let path = if CASELESS { Cow::Owned(path.to_lowercase()) } else { Cow::Borrowed(path) };
        // Looking for the clues is faster than matching, and spares most small audits the compiling.
        if self.lacks_every_clue(&path) {
            return false;
        }
        self.set.get_or_init(|| GlobSet::new(&self.globs).unwrap_or_default()).is_match(&*path)
    }

    fn lacks_every_clue(&self, path: &str) -> bool {
        if self.globs.len() > MAX_CLUES {
            return false;
        }
        let clues = self.clues.get_or_init(|| self.patterns().map(|pattern| longest_word(pattern).into()).collect());
        !clues.iter().any(|clue| path.contains(clue))
    }

    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.globs.iter().map(Glob::glob)
    }
}

impl<const CASELESS: bool> TryFrom<Vec<String>> for Globs<CASELESS> {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let globs = patterns.iter().map(|pattern| parse_glob(pattern, CASELESS)).collect::<Result<_, _>>()?;
        Ok(Self { globs, ..Self::default() })
    }
}

/// The longest part of a name that a pattern spells out, before or after all its choices: `{a,b}` and `[ab]`.
fn longest_word(pattern: &str) -> &str {
    let before_choices = pattern.split(['{', '[']).next().unwrap_or_default();
    let after_choices = pattern.rsplit(['}', ']']).next().unwrap_or_default();
    let words = [before_choices, after_choices].into_iter().flat_map(|part| part.split(['*', '?', '/']));
    words.max_by_key(|word| word.len()).unwrap_or_default()
}

/// Parses a pattern as people write it, such as `./docs/`, `/docs/` or `docs\plans\`.
fn parse_glob(pattern: &str, is_caseless: bool) -> Result<Glob, globset::Error> {
    let mut pattern = pattern.replace('\\', "/").trim_start_matches("./").trim_start_matches('/').to_owned();
    if pattern.ends_with('/') {
        pattern += "**";
    }
    if is_caseless {
        pattern = pattern.to_lowercase();
    }
    GlobBuilder::new(&pattern).literal_separator(true).build()
}

impl<const CASELESS: bool> PartialEq for Globs<CASELESS> {
    fn eq(&self, other: &Self) -> bool {
        self.globs == other.globs
    }
}

impl<const CASELESS: bool> JsonSchema for Globs<CASELESS> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Globs".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<String>::json_schema(generator)
    }
}
