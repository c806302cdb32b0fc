//! Assertions that no longer run every time.

use rustc_hash::FxHashMap;

use super::multiset;
use crate::read::code::syntax::{Assertion, AssertionGuard, Body, Demand};

/// A guard that an assertion has at the head, and did not have at the base.
pub fn gained_guard<'a>(old: &Body, new: &'a Body) -> Option<&'a AssertionGuard> {
    let mut guards_before: FxHashMap<u64, usize> = FxHashMap::default();
    for assertion in &old.assertions {
        let most = guards_before.entry(assertion.claim.id).or_default();
        *most = assertion.guards.len().max(*most);
    }
    let was_unguarded =
        !old.assertions.is_empty() && old.assertions.iter().all(|assertion| assertion.guards.is_empty());
    let is_all_guarded = was_unguarded && new.assertions.iter().all(|assertion| !assertion.guards.is_empty());
    for (position, assertion) in new.assertions.iter().enumerate() {
        let has_subject = assertion.claim.subjects().next().is_some();
        let is_bare_failure = !has_subject && (assertion.only_reports || assertion.claim.demand != Demand::Throws);
        let is_kept = guards_before.get(&assertion.claim.id).is_some_and(|&before| assertion.guards.len() > before);
        if is_bare_failure || !is_kept && !is_all_guarded {
            continue;
        }
        let mut guards =
            assertion.guards.iter().filter(|guard| guard.is_exit || is_all_guarded || asks_subject(guard, assertion));
        let gained = guards.find(|guard| !was_there(guard, old) && !is_asserted(guard, &new.assertions[..position]));
        if gained.is_some() {
            return gained;
        }
    }
    None
}

/// Whether a condition is on the very thing that the assertion checks.
fn asks_subject(guard: &AssertionGuard, assertion: &Assertion) -> bool {
    let mut subjects = assertion.claim.subjects().filter(|subject| !subject.names.is_empty());
    subjects.any(|subject| {
        let is_repeated = subject.names.iter().all(|name| guard.names.contains(name));
        is_repeated || guard.names.first() == subject.names.first() && subject.names.starts_with(&guard.names)
    })
}

fn was_there(guard: &AssertionGuard, old: &Body) -> bool {
    let mut guards = old.assertions.iter().flat_map(|assertion| &assertion.guards);
    guards.any(|earlier| earlier.is_exit == guard.is_exit && earlier.names == guard.names)
}

/// Whether an earlier assertion fails where the guard would apply, so that the guard only serves a type checker.
fn is_asserted(guard: &AssertionGuard, earlier: &[Assertion]) -> bool {
    let Some(nearest) = earlier.iter().rfind(|assertion| assertion.line <= guard.line) else { return false };
    let is_covered = |name: &u64| multiset::ids(&nearest.tokens).any(|id| id == *name);
    let mut subjects = nearest.claim.subjects().filter(|subject| !subject.names.is_empty());
    let repeats_subject = subjects.any(|subject| subject.names.iter().all(|name| guard.names.contains(name)));
    !guard.names.is_empty() && (repeats_subject || guard.names.iter().all(is_covered))
}
