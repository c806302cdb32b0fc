//! Assertions and tests that go, and are not missed.

use itertools::Itertools;

use super::loosening;
use super::matching::FunctionInFile;
use super::multiset::{self, Multiset};
use crate::model::role::Role;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::{self, Assertion, Body, Demand, Token, TokenClass, Vacuity};
use crate::text::lines;

/// New assertions rework old ones if they have so many tokens for every hundred of those.
const MIN_REWORKED_PERCENT: usize = 67;
/// A test that gains fewer tokens than this is edited, and not rewritten.
const MIN_REWRITTEN_TOKENS: usize = 12;
/// Tests that are shorter may have the same lines and still differ, by their attributes or their set-up.
const MIN_COPIED_LINES: usize = 2;

/// Whether what a dropped assertion checked is still checked by the test, or is no part of it any more.
pub fn is_not_missed(dropped: &Assertion, before: FunctionInFile, after: FunctionInFile) -> bool {
    let claim = &dropped.claim;
    let old = &before.body;
    let new = &after.body;
    // One arm of a choice goes, as when an old version of a platform is given up.
    let arms_before = further_arms(before.file.old.lines(before.line..=old.last_line));
    let arms_after = further_arms(after.file.new.lines(after.line..=new.last_line));
    let has_twin = |kept: &Assertion| kept.callee == dropped.callee;
    if arms_after < arms_before && !dropped.only_reports && new.assertions.iter().any(has_twin) {
        return true;
    }
    // A fixture reports that it could not make its value. So does a `throw`, in a test that checks in other ways.
    let is_set_up = dropped.callee.is_none() && new.assertions.iter().any(|kept| !kept.only_reports);
    if dropped.only_reports && (is_set_up || is_fixture(before) && !new.assertions.is_empty()) {
        return true;
    }
    match claim.demand {
        // A call that throws fails its test anyway.
        Demand::DoesNotThrow => calls_the_same(old, new),
        // A test that reads a member of a value fails too if there is none.
        Demand::Present if claim.subjects().any(|subject| uses_member_of(new, &subject.names)) => true,
        // The type is declared now, as that of a parameter.
        Demand::Type if claim.operands.iter().any(|operand| is_named_outside_checks(&operand.names, old, new)) => true,
        // A stricter assertion on the subject, or on a part of it, fails too if there is none.
        Demand::Present | Demand::Type => gained(old, new).any(|assertion| {
            let mut operands = assertion.claim.operands.iter();
            let is_exact = assertion.claim.demand == Demand::Equal;
            is_exact
                && operands.any(|operand| claim.subjects().any(|subject| operand.names.starts_with(&subject.names)))
        }),
        // The step that it checked is gone.
        _ => claim.is_step_check && !new.assertions.is_empty() && new.calls.len() < old.calls.len(),
    }
}

/// Whether a function of the base is a helper that is there to make a value.
fn is_fixture(old: FunctionInFile) -> bool {
    let helpers = &old.file.old.outline.helpers;
    old.body.returns_value && helpers.binary_search_by_key(&old.bytes.start, |helper| helper.bytes.start).is_ok()
}

/// Whether a test spells the first of some names more often than it did, outside its assertions.
fn is_named_outside_checks(names: &[u64], old: &Body, new: &Body) -> bool {
    let uses = |tokens: &[Token]| multiset::ids(tokens).filter(|id| names.first() == Some(id)).count();
    let uses_outside_checks = |body: &Body| {
        let in_checks = body.assertions.iter().map(|assertion| uses(&assertion.tokens)).sum();
        uses(&body.tokens).saturating_sub(in_checks)
    };
    uses_outside_checks(new) > uses_outside_checks(old)
}

/// How many lines of some code start with `else`, `elif` or `elsif`.
fn further_arms(text: &str) -> usize {
    let first_words = text.lines().filter_map(|line| syntax::words(line).next());
    first_words.filter(|word| ["else", "elif", "elsif"].contains(word)).count()
}

/// Whether a test spells a path of names, such as `cart.till`, and goes on to a member of it.
fn uses_member_of(body: &Body, path: &[u64]) -> bool {
    let [dot, arrow] = [".", "->"].map(|sign| Token::name(sign).id);
    let ids = multiset::ids(&body.tokens).map(|id| if id == arrow { dot } else { id }).collect_vec();
    let wanted = path.iter().flat_map(|&name| [name, dot]).collect_vec();
    !wanted.is_empty() && ids.windows(wanted.len()).any(|run| run == wanted)
}

/// Whether a test gains about as much as it drops, or an exact assertion of a new form, and nothing that is looser.
/// Then its checks were joined or put in another way, and their number means nothing.
pub fn is_reworked(dropped: &[&Assertion], old: &Body, new: &Body) -> bool {
    let gained = gained(old, new).collect_vec();
    let size = |assertions: &[&Assertion]| assertions.iter().map(|assertion| assertion.tokens.len()).sum::<usize>();
    let is_restated = !gained.is_empty() && 100 * size(&gained) >= MIN_REWORKED_PERCENT * size(dropped);
    let brought = Multiset::from_iter(multiset::ids(&new.tokens)).without(multiset::ids(&old.tokens));
    let is_rewritten = brought.into_things().count() >= MIN_REWRITTEN_TOKENS.max(size(dropped) / 2);
    let old_forms: Multiset = old.assertions.iter().map(form).collect();
    let checks_anew = gained.iter().any(|assertion| {
        matches!(assertion.claim.demand, Demand::Equal | Demand::Throws | Demand::Unknown)
            && !old_forms.has(form(assertion))
    });
    (is_restated || is_rewritten || checks_anew) && !loosening::any_is_looser(dropped, &gained)
}

/// The same for assertions that differ only in their values.
fn form(assertion: &Assertion) -> u64 {
    let tokens = assertion.tokens.iter().filter(|token| token.class != TokenClass::Literal);
    syntax::digest(tokens.map(|token| token.id))
}

/// Whether a test has only constant assertions or none, and calls nothing.
pub fn could_not_fail(test: &Body) -> bool {
    let is_idle = test.is_blank && !test.has_own_harness || test.vacuity == Some(Vacuity::Constant);
    is_idle && test.assertions.is_empty() && test.calls.is_empty() && test.fallible_calls == 0
}

/// Whether the head's version of a test's file has the test's very lines, below its heading, in another test.
pub fn has_copy(test: FunctionInFile) -> bool {
    let below_heading = test.file.old.lines(test.line..=test.body.last_line).lines();
    let own = below_heading.skip_while(|line| !line.contains(&test.name)).skip(1).map(str::trim).collect_vec();
    if own.len() < MIN_COPIED_LINES || test.body.assertions.is_empty() {
        return false;
    }
    let copies = |text: &str| lines::trimmed(text).windows(own.len()).filter(|run| *run == own).count();
    copies(&test.file.new.text) > 0 && copies(&test.file.old.text) > 1
}

/// Whether a changed file of tests imports a test's file, in a language whose suites are functions that others call.
pub fn is_loaded_suite(test: FunctionInFile, files: &[ChangedFile]) -> bool {
    let Some(patterns) = test.file.language.map(|language| language.patterns()) else { return false };
    let is_import = |line: &&str| patterns.lines.imports.iter().any(|word| line.starts_with(word));
    let loads = |file: &ChangedFile| lines::holding(&file.new.text, test.file.path.file_name()).iter().any(is_import);
    patterns.tests.declares_in_functions && files.iter().filter(|file| file.role == Role::Test).any(loads)
}

/// Whether the line of a test's skip is also one that the range adds to production code, as a feature's switch is.
pub fn follows_its_code(test: FunctionInFile, skip_line: usize, files: &[ChangedFile]) -> bool {
    let condition = test.file.new.lines(skip_line..=skip_line).trim();
    let switches = test.file.language.map_or(&[][..], |language| &language.patterns().behaviour.feature_switches);
    switches.iter().any(|switch| condition.starts_with(switch))
        && files.iter().any(|file| gains_in_code(file, condition))
}

fn gains_in_code(file: &ChangedFile, line: &str) -> bool {
    let text = &file.new.text;
    let inline_tests = file.language.and_then(|language| language.inline_tests(text)).unwrap_or_default();
    file.role == Role::Production
        && text[..text.len() - inline_tests.len()].contains(line)
        && text.matches(line).count() > file.old.text.matches(line).count()
}

fn gained<'a>(old: &Body, new: &'a Body) -> impl Iterator<Item = &'a Assertion> {
    let before: Multiset = old.assertions.iter().map(|assertion| assertion.claim.id).collect();
    new.assertions.iter().filter(move |assertion| !before.has(assertion.claim.id))
}

/// Whether a test has an assertion that it did not have.
pub fn gains_assertion(old: &Body, new: &Body) -> bool {
    gained(old, new).next().is_some()
}

/// Whether a test still calls something that it called.
pub fn calls_the_same(old: &Body, new: &Body) -> bool {
    let before: Multiset = multiset::names(&old.tokens).collect();
    new.calls.iter().any(|name| before.has(Token::name(name).id))
}

/// Whether the production code gives fewer warnings than it did.
pub fn drops_a_warning(files: &[ChangedFile]) -> bool {
    let sources = || files.iter().filter(|file| file.role == Role::Production);
    sources().any(|file| warning_words(&file.new.text) < warning_words(&file.old.text))
}

pub fn warning_words(text: &str) -> usize {
    let text = text.to_ascii_lowercase();
    text.matches("warn").count() + text.matches("deprecat").count()
}
