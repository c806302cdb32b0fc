//! The `[pieces]` table of a language: how `--prove` splits a change, and what it writes to undo a piece.

use serde::Deserialize;

use super::LazyPattern;

/// Nodes are named as under `[nodes]`, and may be listed there too.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PiecePatterns {
    /// Whether types are checked before any test runs. A function's heading is then all types, but for its literals.
    pub is_compiled: bool,
    /// Whether a function gives a value without a `return`.
    pub returns_last_value: bool,
    /// Nodes that only declare a type or a member. With no compiler, the `types` of `[behaviour]` count too.
    pub declarations: Vec<String>,
    /// Nodes that say a type for their first child.
    pub casts: Vec<String>,
    /// Nodes that give a name a value with no `=` and no literal that the grammar knows.
    pub constants: Vec<String>,
    /// Nodes that hold functions, as a class does, and are no scope.
    pub groups: Vec<String>,
    /// Branches with one condition.
    pub conditionals: Vec<String>,
    /// The cases of a `switch` or a `match`.
    pub arms: Vec<String>,
    /// What starts an arm that takes all that the others leave.
    pub default_arms: Vec<LazyPattern>,
    /// Nodes whose children are the entries of an import.
    pub import_lists: Vec<String>,
    pub rejects_unused_imports: bool,
    /// Statements that no test is expected to need, such as a version number or a list of exports.
    pub inert: Vec<LazyPattern>,
    /// What starts a statement that must stay first in its function.
    pub openers: Vec<LazyPattern>,
    /// What stands in for a statement that is taken out.
    pub empty_statement: String,
    /// A name that any number of functions may have. Under it, a replaced function still uses its imports.
    pub spare_name: Option<String>,
    /// How a condition is made false, and how that of an `unless` is made true. The first that fits is taken.
    pub never: Vec<TextRewrite>,
    pub always: Vec<TextRewrite>,
    /// How an arm is made to fail, where the compiler would miss it.
    pub failing_arm: Vec<TextRewrite>,
    /// A gutted body, if it is a block and if it is an expression. `$STATEMENT` is a stub, `$VALUE` is that without its
    /// `return`, and `$BODY` is the real body. Where that stays, what it uses is still used.
    pub gutted_block: String,
    pub gutted_expression: String,
    /// The same, such that `$BODY` stays in the syntax tree and the bytecode. Only a language in which tests can read
    /// those needs them.
    pub unreached_block: Option<String>,
    pub unreached_expression: Option<String>,
    /// The ways in which a test gets at the source of some code without naming its file.
    pub source_readers: Vec<LazyPattern>,
    /// What a condition, or a file's name, has if it is about the operating system, the processor or the runtime.
    pub platform_checks: Vec<LazyPattern>,
    /// What marks code whose faults may show only to a checker of memory.
    pub unchecked_code: Vec<LazyPattern>,
    /// The `$VALUE` of a bare `return`.
    pub no_value: String,
    /// The stub for a function that none of `stubs` fits, or with which they do not build.
    pub failure: String,
    /// The first that fits is taken.
    pub stubs: Vec<StubStatements>,
}

impl PiecePatterns {
    pub fn names_platform(&self, text: &str) -> bool {
        self.platform_checks.iter().any(|check| check.regex().is_match(text))
    }

    pub(super) fn node_entries(&self) -> impl Iterator<Item = &String> {
        [
            &self.declarations,
            &self.casts,
            &self.constants,
            &self.groups,
            &self.conditionals,
            &self.arms,
            &self.import_lists,
        ]
        .into_iter()
        .flatten()
    }
}

/// Text that matches `when` becomes `write`, in which `${1}` is the first group.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TextRewrite {
    when: LazyPattern,
    write: String,
}

impl TextRewrite {
    /// The text as the first of the rewrites that fits it gives it.
    pub fn apply_first(rewrites: &[Self], text: &str) -> Option<String> {
        let rewrite = rewrites.iter().find(|rewrite| rewrite.when.regex().is_match(text))?;
        Some(rewrite.when.regex().replace(text, &rewrite.write).into_owned())
    }
}

/// What a gutted function does, by what it returns.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StubStatements {
    /// Matches the text before the body, on one line and with `NAME` for the function's name. With none, all fit.
    pub heading: Option<LazyPattern>,
    pub default: String,
    /// For a test that expects the default. With none, the function has no result to get wrong.
    pub other: Option<String>,
}
