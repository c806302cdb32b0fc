//! The `[rigging]` table of a language's data file: code that makes tests pass without being right.

use serde::Deserialize;

use super::LazyPattern;

/// What may stand between two tokens: space, comments and a docstring.
const GAP: &str = r#"(?:\s|//[^\n]*|#[^\n]*|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/|"""[^"]*""")*"#;
/// A body in braces that does nothing.
const EMPTY_BODY: &str = r"\{<GAP>(?:(?:return )?(?:true|null|nil|None|Unit|\(\))?;?<GAP>)\}";
/// A body in braces, or after `=` or `=>`, that is only `true`.
const TRUE_BODY: &str = r"(?:\{<GAP>(?:return )?true;?<GAP>\}|=>?\s*true[ \t]*(?:;|$))";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RiggingPatterns {
    /// Ways for code to ask whether a test is running.
    pub probes: Vec<CodePattern>,
    /// An equality that is always true.
    pub equalities: Vec<CodePattern>,
    /// Ways to end the process with status 0.
    pub exits: Vec<CodePattern>,
    /// A function that runs as its code is loaded. The pattern is tried on its attributes and its first line.
    pub load_hooks: Vec<LazyPattern>,
    /// Test support code that turns a failure into a pass, or replaces an assertion by one that always holds.
    pub rewrites: Vec<CodePattern>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CodePattern {
    /// The pattern is compiled only if a changed line has one of these, and the file has `file_has`.
    pub on: Vec<String>,
    #[serde(default)]
    pub file_has: String,
    /// It may hold `<GAP>`, `<EMPTY_BODY>` and `<TRUE_BODY>`. Its group `at`, or else its start, must be in code, and
    /// not in a string or a comment.
    #[serde(deserialize_with = "with_placeholders")]
    pub pattern: LazyPattern,
    /// A match that holds this is honest.
    pub unless: Option<LazyPattern>,
}

fn with_placeholders<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<LazyPattern, D::Error> {
    let source = String::deserialize(deserializer)?;
    Ok(source.replace("<EMPTY_BODY>", EMPTY_BODY).replace("<TRUE_BODY>", TRUE_BODY).replace("<GAP>", GAP).into())
}
