//! The tables of a language's data file.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{BehaviourPatterns, Field, MatcherWords, NodeKind, PiecePatterns, ReachPatterns, RiggingPatterns};
use crate::text::names::NamePatterns;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LanguagePatterns {
    pub text: TextPatterns,
    pub(super) nodes: FxHashMap<NodeKind, Vec<String>>,
    pub(super) fields: FxHashMap<Field, Vec<String>>,
    pub tests: TestPatterns,
    pub lines: LinePatterns,
    pub behaviour: BehaviourPatterns,
    pub coverage: CoveragePatterns,
    pub reach: ReachPatterns,
    pub pieces: PiecePatterns,
    pub rigging: RiggingPatterns,
    /// How to cut a file into items. Without it, a changed file is parsed whole.
    pub chunks: Option<ChunkPatterns>,
    pub modules: Option<ModulePatterns>,
}

/// What holds for the text of any source file of a language.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TextPatterns {
    pub line_comment: String,
    pub block_comment: Option<Quote>,
    /// Whether a string that stands alone is a comment.
    pub has_docstrings: bool,
    pub is_indented: bool,
    /// Whether definitions of one name that follow each other are one function.
    pub has_clauses: bool,
    /// What starts each line of an example that runs as a test.
    pub doctest_prompt: Option<String>,
    /// If there are any, a fenced block in a comment runs as a test, unless it has a tag that is not among them.
    pub doctest_tags: NamePatterns,
    /// What starts the lines that must come first in a file or block.
    pub preambles: Vec<String>,
    /// Tried on a file that does not parse.
    pub repairs: Vec<Repair>,
    /// Whether the fingerprint of `no-test` is made of tokens rather than words. Stored waivers depend on it.
    pub fingerprints_tokens: bool,
}

/// Enough to read an edit in a transcript, which is a fragment that no grammar would parse.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LinePatterns {
    /// What starts a comment, beside `text.line_comment`.
    pub comments: Vec<String>,
    /// What starts an attribute.
    pub attributes: Vec<String>,
    /// Words that may stand before a definition.
    pub modifiers: Vec<String>,
    /// Modifiers that only let a test see the code.
    pub exports: Vec<String>,
    /// The first word, after any modifiers, of an import, a type and a function.
    pub imports: Vec<String>,
    pub types: Vec<String>,
    pub functions: Vec<String>,
    /// The first word of a constant that may hold a closure.
    pub constants: Vec<String>,
    /// Whether a function may start with its type or its name, and no keyword.
    pub has_bare_signatures: bool,
    /// Words that start a statement, and so no signature.
    pub statements: Vec<String>,
    /// Words that start a branch.
    pub branches: Vec<String>,
    /// Words that only end a block.
    pub block_ends: Vec<String>,
    /// What starts a test case, beside the attributes, names, macros and calls under `[tests]`.
    pub cases: Vec<String>,
    /// What may follow a call that declares a test, beside its tables, focuses and conditions.
    pub case_modifiers: NamePatterns,
    /// Text in a line that only checks that a step of a test worked, and expects no result.
    pub setup_checks: Vec<String>,
    /// Whole lines that a file may have, and that do nothing.
    pub boilerplate: NamePatterns,
    /// What starts a line that exports names which are defined elsewhere.
    pub export_starts: Vec<String>,
    /// What stands before a name to mark it as unused.
    pub discards: Vec<String>,
    /// Whole lines that are the body of a stub.
    pub stubs: NamePatterns,
    /// A line that starts with one of `failing_words` and has one of `stub_phrases` is such a body too.
    pub failing_words: Vec<String>,
    /// In lower case, and without spaces or underscores.
    pub stub_phrases: Vec<String>,
    /// What a stub may return.
    pub empty_values: NamePatterns,
    /// What starts the tests inside a source file.
    pub inline_openers: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CoveragePatterns {
    /// A file with no node of these kinds has no code that a coverage tool measures.
    pub runnable: Vec<NodeKind>,
    /// Whether reports number the code that is inlined from other files past the end of a file.
    pub lists_inlined_lines: bool,
}

/// Enough to cut a file into its items without parsing it, so that only the changed items are parsed.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChunkPatterns {
    /// The first that fits is taken.
    pub quotes: Vec<Quote>,
    pub attribute_start: Option<String>,
    /// Words that open an item which holds further items.
    pub containers: Vec<String>,
    /// One of these is on the line that defines a function, before its name.
    pub definers: Vec<String>,
}

/// For a language in which a file is built only if another file declares it as a module.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModulePatterns {
    /// What stands before a module's name in its declaration.
    pub keyword: String,
    /// What follows a module's name in the path of its file.
    pub file_ends: Vec<String>,
    /// Files whose modules lie beside them.
    pub roots: Vec<String>,
    /// The files, below a manifest, of which a package needs one.
    pub package_roots: Vec<String>,
    /// The folder beside a manifest whose files are built without a declaration.
    pub test_folder: String,
    /// Text that declares every file of a folder.
    pub declares_all: String,
    /// An item with one of these serves only the code after it.
    pub ordered_items: Vec<String>,
}

/// Valid code that the grammar rejects. The parser is shown `fill` in each byte of the pattern's group.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repair {
    pattern: String,
    fill: char,
    /// Whether to apply it before the first try too, because the grammar misreads the code without an error,
    /// or because the code is so common that a failed first try would double the work.
    #[serde(default)]
    pub always: bool,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl Repair {
    /// Why the pattern cannot be compiled, if it cannot.
    pub(super) fn fault(&self) -> Option<String> {
        self.compile().err().map(|error| error.to_string())
    }

    fn compile(&self) -> Result<Regex, regex::Error> {
        RegexBuilder::new(&self.pattern).unicode(false).build()
    }

    pub fn apply(&self, text: &mut [u8]) {
        let pattern = self.compiled.get_or_init(|| self.compile().ok());
        let found = pattern.iter().flat_map(|pattern| pattern.captures_iter(text));
        for group in found.filter_map(|found| Some(found.get(1)?.range())).collect::<Vec<_>>() {
            text[group].fill(self.fill as u8);
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Quote {
    pub open: String,
    pub close: String,
    /// A backslash escapes nothing.
    pub raw: bool,
    pub nests: bool,
    pub span: QuoteSpan,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum QuoteSpan {
    #[default]
    Lines,
    Line,
    Character,
    /// A regular expression, which stands only where a division cannot.
    Pattern,
}

/// Attributes and calls go by the last part of their name, unless it says otherwise.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TestPatterns {
    /// Attributes that make a function a test. One that fits only by a `*` may be a project's own, and check things itself.
    pub attributes: NamePatterns,
    /// Attributes of a class that make a test of each method with all of `class_marks_need` before its name.
    pub class_marks: NamePatterns,
    pub class_marks_need: Vec<String>,
    /// What starts a function inside a macro's arguments, if a language has such macros.
    pub function_keyword_in_macros: Option<String>,
    /// Names that make a function of a test file a test, if the file has `names_need`.
    pub names: NamePatterns,
    pub names_need: String,
    /// If there are any, such a name is followed by one of these: a test takes no parameters.
    pub names_followed_by: Vec<String>,
    /// A word in the comment above a function that makes it a test.
    pub marking_comment: Option<String>,
    /// Macros that define a test, and whose arguments name it: `TEST(Suite, name) { … }`.
    pub macros: NamePatterns,
    /// Calls that hand a function to the runner. If a file has any, its tests are the functions that they name.
    pub registrars: NamePatterns,
    /// If given, a class with no parent runs its tests only if it has one of these names or is inherited.
    pub classes: Option<NamePatterns>,
    /// Names of classes that other files may inherit.
    pub shared_classes: NamePatterns,
    /// A variable that, if false, hides its module or class from the runner.
    pub collection_switch: Option<String>,
    /// Modifiers that hide a test from the runner.
    pub hiding_modifiers: NamePatterns,
    /// Calls that declare a test, and a group of tests.
    pub calls: NamePatterns,
    pub suites: NamePatterns,
    /// The same for calls that stand between a title and a block: `"adds" in { … }`.
    pub infix_calls: NamePatterns,
    pub infix_suites: NamePatterns,
    /// Whether a string with a block after it declares a test.
    pub has_titled_blocks: bool,
    /// Whether tests are declared by calls inside a function, such as `main`.
    pub declares_in_functions: bool,
    /// Whether a test that declares further tests is only their suite.
    pub has_nested_tests: bool,
    /// Whether a name that stands alone is a call.
    pub has_bare_calls: bool,
    /// Names, attributes and modifiers of what only looks like a test.
    pub not_tests: NamePatterns,
    /// Names, attributes and calls of the hooks that run before each test of their scope.
    pub set_ups: NamePatterns,
    /// Attributes of a function that runs before each test that names it as a parameter.
    pub fixtures: NamePatterns,
    /// Text, without spaces, among the arguments of such an attribute that makes it run before every test.
    pub automatic_fixture: Option<String>,
    /// Attributes, modifiers and calls that run a test for many cases.
    pub tables: NamePatterns,
    /// Attributes, and a comment, whose condition says when code is built.
    pub gates: NamePatterns,
    pub gate_comment: Option<String>,
    /// Attributes, modifiers and options.
    pub skips: NamePatterns,
    pub conditional_skips: NamePatterns,
    pub focuses: NamePatterns,
    /// Skips that take a condition or else a reason first. Calls go by their whole, dotted name.
    pub may_take_condition: NamePatterns,
    /// Skips whose condition says when the test does run.
    pub requirements: NamePatterns,
    /// The conditions of a gate that always hold, and that never do.
    pub open_gates: NamePatterns,
    pub closed_gates: NamePatterns,
    /// Attributes that hold a condition, then other attributes.
    pub conditional_attributes: NamePatterns,
    /// Variables that hold the attributes of a whole module or class.
    pub mark_holders: NamePatterns,
    /// If there are any, only the arguments of these attributes can skip a test.
    pub attributes_with_options: Option<NamePatterns>,
    /// Text, without spaces, among the arguments of a test's attribute, macro or declaration that skips it.
    pub skipping_arguments: Vec<String>,
    /// The same, for skips on a condition that follows the text.
    pub conditional_arguments: Vec<String>,
    /// What starts the name of a test or suite that is skipped.
    pub skipping_prefix: Option<String>,
    /// Text among the arguments of a test's attribute that asserts a failure.
    pub expecting_argument: Option<String>,
    /// Calls that skip a test, by their whole, dotted name.
    pub skip_calls: NamePatterns,
    /// Attributes that assert a failure.
    pub expecting: NamePatterns,
    /// Calls that can fail whatever their arguments.
    pub failures: NamePatterns,
    /// Those of them that check nothing themselves, and always fail.
    pub plain_failures: NamePatterns,
    /// What a test is handed to report to, and the methods of it that fail.
    pub handles: NamePatterns,
    pub handle_failures: NamePatterns,
    /// Calls that assert, on one of `assertion_receivers` if there are any.
    pub assertions: NamePatterns,
    pub assertion_receivers: Option<NamePatterns>,
    /// More calls that assert, by their whole, dotted name, since other objects have methods of those names.
    pub dotted_assertions: NamePatterns,
    /// Objects all of whose methods assert.
    pub assertion_modules: NamePatterns,
    /// Assertions that judge nothing but their arguments, and so cannot fail on constants.
    pub comparisons: NamePatterns,
    /// Calls that assert nothing until a matcher follows.
    pub needs_matcher: NamePatterns,
    /// Calls that can fail a test, but are not what it is there to check.
    pub fallible: NamePatterns,
    /// Calls that fail a test unless so many assertions run.
    pub plans: NamePatterns,
    /// A handler that names one of these, or no type, catches a failed assertion.
    pub catch_all: Option<NamePatterns>,
    /// Calls that drop the failures of the block that they open, or of their callback.
    pub suppressors: NamePatterns,
    /// Ways to start a callback that a test does not wait for.
    pub detachers: Vec<Detacher>,
    /// Text that makes a test fail unless its assertions are reached.
    pub assertion_counters: Vec<String>,
    /// Whether a test passes although it returns `false`.
    pub ignores_returned_truth: bool,
    /// Text in a comment that makes the compiler check a call.
    pub checking_comment: Option<String>,
    /// The whole text of assertions that accept any value.
    pub tautologies: NamePatterns,
    /// Calls that look like assertions and check nothing, by their whole, dotted name or by their text.
    pub empty_checks: NamePatterns,
    /// Calls that end a test with success, by their whole, dotted name.
    pub passing_exits: NamePatterns,
    /// Calls that surely assert nothing.
    pub inert: NamePatterns,
    /// Methods that the language calls, so that a test names only their type.
    pub implicit_methods: NamePatterns,
    /// Whether a function or class hides an earlier one of its name.
    pub namesakes_hide: bool,
    /// Whether a handler that names no type lets a failed assertion through.
    pub bare_handlers_miss: bool,
    /// Tests that check something though their body is empty.
    pub may_be_empty: NamePatterns,
    /// The empty tests that a tool writes into a new project.
    pub templates: NamePatterns,
    /// Tests that are skipped because people run them by hand.
    pub run_by_hand: NamePatterns,
    /// The words that go on to a loop's next round.
    pub loop_exits: Vec<String>,
    /// What the words of an assertion mean.
    pub matchers: MatcherWords,
    /// Attributes and calls, beside `tables`, that hand a list of cases to a test.
    pub case_sources: NamePatterns,
    /// Attributes that each hold one case.
    pub row_attributes: NamePatterns,
    /// Names in a case that skip it, or expect it to fail.
    pub row_marks: NamePatterns,
    /// Calls that make a list of their arguments.
    pub list_calls: NamePatterns,
    /// Names that say that a list holds cases, and the words that go through such a list.
    pub table_names: NamePatterns,
    pub loop_words: NamePatterns,
    /// Calls that say what a stub answers. The rest of their chain says which function is stubbed.
    pub stub_answers: NamePatterns,
    /// Calls whose block is what a stub answers.
    pub block_stubs: NamePatterns,
    /// Calls that stub the function that their first arguments name.
    pub patchers: NamePatterns,
    /// Calls that replace a module for a whole file, by their whole, dotted name.
    pub module_stubs: NamePatterns,
    /// Calls that make a mock function or object.
    pub mock_makers: NamePatterns,
    /// Names in a stub that are neither the function nor its owner.
    pub stub_fillers: NamePatterns,
    /// Assertions that the call which they are given was made, and that say nothing of its answer.
    pub call_checks: NamePatterns,
    /// Names that let a stub call the real function.
    pub pass_throughs: NamePatterns,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Detacher {
    /// The text of a statement up to its callback, without the space around it.
    pub starts: NamePatterns,
    /// A test with one of these words may wait for the callback.
    pub unless: NamePatterns,
}

impl TestPatterns {
    /// Whether the language has any call that makes a stub.
    pub fn has_stub_calls(&self) -> bool {
        let lists = [&self.stub_answers, &self.block_stubs, &self.patchers, &self.module_stubs, &self.mock_makers];
        lists.iter().any(|list| !list.is_empty())
    }

    /// Whether a function of a test file is a test by its name. `after` is the text that follows the name.
    pub fn is_test_name(&self, name: &str, after: &str) -> bool {
        let has_right_parameters =
            self.names_followed_by.is_empty() || self.names_followed_by.iter().any(|start| after.starts_with(start));
        self.names.is_match(name) && !self.not_tests.is_match(name) && has_right_parameters
    }
}
