use schemars::JsonSchema;
use serde::Deserialize;

use super::Globs;

/// Agent transcripts.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sessions {
    /// Committed transcripts, beside those under `.tdd-audit/sessions/`.
    pub paths: Globs,
    /// Commands that run tests, beside the built-in ones.
    pub test_commands: Vec<String>,
}
