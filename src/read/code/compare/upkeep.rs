//! Assertions that a test drops and does not miss.

use super::multiset::{self, Multiset};
use crate::model::role::Role;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::{self, Assertion, Body, Demand};

/// Whether what a dropped assertion checked is still checked by the test, or is no part of it any more.
pub fn is_not_missed(dropped: &Assertion, old: &Body, new: &Body) -> bool {
    let claim = &dropped.claim;
    match claim.demand {
        // A call that throws fails its test anyway.
        Demand::DoesNotThrow => calls_the_same(old, new),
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
    new.calls.iter().any(|name| before.has(syntax::Token::name(name).id))
}

/// Whether the production code gives fewer warnings than it did.
pub fn drops_a_warning(files: &[ChangedFile]) -> bool {
    let sources = || files.iter().filter(|file| file.role == Role::Production);
    sources().any(|file| warning_words(&file.new.text) < warning_words(&file.old.text))
}

fn warning_words(text: &str) -> usize {
    let text = text.to_ascii_lowercase();
    text.matches("warn").count() + text.matches("deprecat").count()
}
