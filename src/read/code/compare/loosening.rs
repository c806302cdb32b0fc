//! Assertions that accept more than they did.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::multiset::Multiset;
use crate::read::code::syntax::{Assertion, Body, Claim, Demand, ExpectedOutcome, Operand, TokenClass};

/// A tolerance up to this is what a comparison of floats needs anyway, and what libraries give by default.
const FLOAT_TOLERANCE: f64 = 0.01;
/// In a test that changes more assertions than this in one place, none is the successor of another.
const MAX_CHANGED_TOGETHER: usize = 64;

/// The subject is among so many first operands. Any later ones are messages.
const MAX_COMPARED: usize = 3;

/// How an assertion came to accept more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loosening {
    AnyValue,
    AnyOfItsType,
    Range,
    Part,
    Alternatives,
    WiderTolerance,
    WiderBound,
    OtherErrors,
}

/// An assertion that only one version of a test has.
struct ChangedAssertion<'a> {
    assertion: &'a Assertion,
    /// How many of the assertions that both versions have come before it.
    place: usize,
}

/// The line of the first assertion that stands where a stricter one stood, and how it is looser.
pub fn loosened(old: &Body, new: &Body, has_moved: impl Fn(&Assertion) -> bool) -> Option<(usize, Loosening)> {
    let dropped = changed(old, new);
    let gained = changed(new, old);
    for before in dropped.chunk_by(|a, b| a.place == b.place) {
        let after = at_place(&gained, before[0].place);
        // Where assertions are dropped too, nothing shows which became which. `fewer-assertions` covers that.
        if after.len() < before.len() || after.len() > MAX_CHANGED_TOGETHER {
            continue;
        }
        for lost in before.iter().map(|change| change.assertion) {
            // Two results that were compared with each other may each get a check of their own.
            if after.len() > before.len() && lost.claim.subjects().count() > 1 {
                continue;
            }
            let is_moved = !lost.only_reports && has_moved(lost);
            for found in after.iter().map(|change| change.assertion) {
                if let Some(how) = how_looser(&lost.claim, &found.claim)
                    && !is_moved
                    && !is_made_up_for(&lost.claim, before, &gained)
                    && !only_moves_details([&lost.claim, &found.claim], [old, new])
                {
                    return Some((found.line, how));
                }
            }
        }
    }
    None
}

/// The ids of the claims that a test drops where it gains an exact claim of another kind: it states the new
/// behaviour in their place. A claim that only gets a new value takes no other's place.
pub fn restated_claims(old: &Body, new: &Body) -> FxHashSet<u64> {
    let gained = changed(new, old);
    let mut restated = FxHashSet::default();
    for before in changed(old, new).chunk_by(|a, b| a.place == b.place) {
        let lost = before.iter().map(|change| &change.assertion.claim).collect_vec();
        let mut after = at_place(&gained, before[0].place).iter().take(MAX_CHANGED_TOGETHER);
        if after.any(|change| {
            is_exact(&change.assertion.claim) && !lost.iter().any(|old| is_edit_of(old, &change.assertion.claim))
        }) {
            restated.extend(lost.iter().map(|claim| claim.id));
        }
    }
    restated
}

/// Whether one of some new assertions accepts more than one of some old ones.
pub fn any_is_looser(old: &[&Assertion], new: &[&Assertion]) -> bool {
    let mut pairs =
        old.iter().take(MAX_CHANGED_TOGETHER).cartesian_product(&new[..new.len().min(MAX_CHANGED_TOGETHER)]);
    pairs.any(|(old, new)| how_looser(&old.claim, &new.claim).is_some())
}

fn is_exact(claim: &Claim) -> bool {
    let has_subject = claim.subjects().next().is_some();
    match claim.demand {
        Demand::Throws | Demand::Warns => true,
        Demand::Equal | Demand::Absent => has_subject && !claim.is_step_check,
        _ => false,
    }
}

/// Whether two claims demand the same of the same thing, or of the same function with other arguments.
fn is_edit_of(old: &Claim, new: &Claim) -> bool {
    let is_same = |(before, after): (&Operand, &Operand)| before.is_same_as(after) || before.names == after.names;
    let has_same_subject = old.subjects().cartesian_product(new.subjects().collect_vec()).any(is_same);
    old.demand == new.demand && (has_same_subject || old.demand == Demand::Throws)
}

fn at_place<'c, 'a>(changes: &'c [ChangedAssertion<'a>], place: usize) -> &'c [ChangedAssertion<'a>] {
    let start = changes.partition_point(|change| change.place < place);
    &changes[start..changes.partition_point(|change| change.place <= place)]
}

/// Whether the operands that an expected exception loses are still in the test, as the code that must throw is.
fn only_moves_details([before, after]: [&Claim; 2], [old, new]: [&Body; 2]) -> bool {
    if before.demand != Demand::Throws || !has_more_terms(before, after) {
        return false;
    }
    let vanished = words_of(old).collect::<Multiset>().without(words_of(new));
    let kept: Multiset = words_of(new).collect();
    let lost = before.operands.iter().filter(|operand| !ids(after).contains(&operand.id));
    lost.flat_map(|operand| operand.names.iter().chain(&operand.values))
        .all(|&word| kept.has(word) && !vanished.has(word))
}

fn words_of(body: &Body) -> impl Iterator<Item = u64> {
    let code = body.tokens.iter().filter(|token| token.class != TokenClass::Literal);
    code.map(|token| token.id).chain(body.values.iter().copied())
}

fn changed<'a>(body: &'a Body, other: &Body) -> Vec<ChangedAssertion<'a>> {
    let mut shared: Multiset = other.assertions.iter().map(|assertion| assertion.claim.id).collect();
    let mut changes = Vec::new();
    let mut place = 0;
    for assertion in &body.assertions {
        if shared.take(assertion.claim.id) {
            place += 1;
        } else {
            changes.push(ChangedAssertion { assertion, place });
        }
    }
    changes
}

/// Whether the test gains another assertion that still pins down the subject, or the value that was expected.
fn is_made_up_for(lost: &Claim, dropped: &[ChangedAssertion], gained: &[ChangedAssertion]) -> bool {
    let mut claims = gained.iter().map(|change| &change.assertion.claim);
    claims.any(|claim| {
        let may_be_exact = matches!(claim.demand, Demand::Equal | Demand::Unknown);
        let is_related = may_be_exact && shares_subject(lost, claim) || has_expected_values(lost, claim);
        is_related && dropped.iter().all(|change| how_looser(&change.assertion.claim, claim).is_none())
    })
}

/// Whether one of the second claim's operands is, or is built from, a subject of the first.
fn shares_subject(first: &Claim, second: &Claim) -> bool {
    first.subjects().any(|subject| second.operands.iter().any(|operand| mentions(operand, subject)))
}

fn mentions(operand: &Operand, subject: &Operand) -> bool {
    let length = subject.names.len();
    operand.is_same_as(subject) || length > 0 && operand.names.windows(length).any(|names| names == subject.names)
}

fn has_expected_values(first: &Claim, second: &Claim) -> bool {
    let is_expected = |operand: &&Operand| operand.is_expected || first.demand == Demand::Throws;
    let mut expected = first.operands.iter().filter(is_expected).filter(|operand| !operand.values.is_empty());
    expected.any(|operand| second.operands.iter().any(|other| is_subset(&operand.values, &other.values)))
}

fn how_looser(old: &Claim, new: &Claim) -> Option<Loosening> {
    let (is_looser, how) = match (old.demand, new.demand) {
        (Demand::Unknown, _) | (_, Demand::Unknown) => return None,
        (Demand::Throws, Demand::Throws) => (accepts_more_errors(old, new), Loosening::OtherErrors),
        (Demand::Either, Demand::Either) => (has_more_terms(new, old), Loosening::Alternatives),
        (Demand::All, Demand::All) => (has_more_terms(old, new), Loosening::Part),
        (Demand::All, Demand::Either) => (ids(old) == ids(new), Loosening::Alternatives),
        (Demand::All, _) => (keeps_only_first_term(old, new), Loosening::Part),
        (_, Demand::Either) => (shares_subject(old, new), Loosening::Alternatives),
        (Demand::Equal, Demand::Equal) if is_compared_with_itself(old, new) => (true, Loosening::AnyValue),
        _ => return how_looser_on_subject(&SubjectClaim::pair(old, new)?),
    };
    if is_looser { Some(how) } else { None }
}

/// Whether a subject that had to equal a constant now only has to equal itself.
fn is_compared_with_itself(old: &Claim, new: &Claim) -> bool {
    let [left, right, ..] = &new.operands[..] else { return false };
    let had_constant = old.operands.iter().take(2).any(|operand| operand.is_fixed);
    had_constant && !left.is_fixed && left.is_same_as(right) && old.subjects().any(|subject| subject.is_same_as(left))
}

fn ids(claim: &Claim) -> Vec<u64> {
    claim.operands.iter().map(|operand| operand.id).collect()
}

fn has_more_terms(claim: &Claim, other: &Claim) -> bool {
    claim.operands.len() > other.operands.len() && is_subset(&ids(other), &ids(claim))
}

/// A first term that is dropped was most often only there to protect the next.
fn keeps_only_first_term(old: &Claim, new: &Claim) -> bool {
    let [first, .., last] = &old.operands[..] else { return false };
    let values: Vec<_> = new.operands.iter().flat_map(|operand| operand.values.clone()).collect();
    let fits =
        |term: &Operand| new.subjects().any(|subject| mentions(term, subject)) && is_subset(&values, &term.values);
    fits(first) && !fits(last)
}

fn accepts_more_errors(old: &Claim, new: &Claim) -> bool {
    let lists_old_type =
        |list: &Operand| list.elements.len() > 1 && old.operands.iter().any(|one| list.elements.contains(&one.id));
    has_more_terms(old, new) || new.operands.iter().any(lists_old_type)
}

/// A claim, seen from one of its operands.
struct SubjectClaim<'a> {
    claim: &'a Claim,
    /// As it would be with the subject first.
    demand: Demand,
    /// The first of the other operands.
    expected: Option<&'a Operand>,
}

impl<'a> SubjectClaim<'a> {
    /// Two claims, seen from a subject that they share.
    fn pair(old: &'a Claim, new: &'a Claim) -> Option<[Self; 2]> {
        for (before, subject) in
            old.operands.iter().enumerate().take(MAX_COMPARED).filter(|(_, operand)| !operand.is_expected)
        {
            if let Some(after) = new.operands.iter().take(MAX_COMPARED).position(|operand| operand.is_same_as(subject))
            {
                return Some([Self::new(old, before), Self::new(new, after)]);
            }
        }
        None
    }

    fn new(claim: &'a Claim, subject: usize) -> Self {
        let demand = match claim.demand {
            demand if subject == 0 => demand,
            Demand::Above { or_equal } => Demand::Below { or_equal },
            Demand::Below { or_equal } => Demand::Above { or_equal },
            Demand::Contains => Demand::Among,
            Demand::Among => Demand::Contains,
            demand => demand,
        };
        Self { claim, demand, expected: claim.operands.get(if subject == 1 { 0 } else { 1 }) }
    }

    fn number(&self) -> Option<f64> {
        self.expected?.number
    }

    fn values(&self) -> &[u64] {
        self.expected.map_or(&[], |expected| &expected.values)
    }

    fn elements(&self) -> &[u64] {
        self.expected.map_or(&[], |expected| &expected.elements)
    }

    fn expects_same_as(&self, other: &Self) -> bool {
        self.expected.zip(other.expected).is_some_and(|(own, other)| own.is_same_as(other))
    }
}

fn how_looser_on_subject([old, new]: &[SubjectClaim; 2]) -> Option<Loosening> {
    let outcome = old.claim.expected_outcome;
    let (is_looser, how) = match (old.demand, new.demand) {
        (Demand::Equal, Demand::Equal) => return how_equality_is_looser(old, new),
        (Demand::Equal | Demand::Contains | Demand::Among | Demand::Partly, Demand::Present) => {
            (old.number() != Some(0.0) && outcome != Some(ExpectedOutcome::Failure), Loosening::AnyValue)
        }
        (Demand::Type, Demand::Present) => (true, Loosening::AnyValue),
        (Demand::Equal | Demand::Contains | Demand::Among | Demand::Partly, Demand::Type) => {
            (true, Loosening::AnyOfItsType)
        }
        (Demand::Equal | Demand::Partly, Demand::Error) => {
            (outcome != Some(ExpectedOutcome::Success), Loosening::OtherErrors)
        }
        (Demand::Equal, Demand::Unequal) => (!old.expects_same_as(new), Loosening::AnyValue),
        (Demand::Equal, Demand::Above { .. } | Demand::Below { .. }) => (is_within_bound(old, new), Loosening::Range),
        (Demand::Equal, Demand::Contains | Demand::Partly) => (expects_part_of(old, new), Loosening::Part),
        (Demand::Equal, Demand::Among) => (is_listed(old, new), Loosening::Alternatives),
        (Demand::Among, Demand::Among) => {
            let grows = new.elements().len() > old.elements().len() && is_subset(old.elements(), new.elements());
            (grows && !old.elements().is_empty(), Loosening::Alternatives)
        }
        (Demand::Above { .. }, Demand::Above { .. }) => (is_moved_bound(old, new, f64::gt), Loosening::WiderBound),
        (Demand::Below { .. }, Demand::Below { .. }) => (is_moved_bound(old, new, f64::lt), Loosening::WiderBound),
        // `> 0` and `>= 1` are how many people write "not empty".
        (Demand::Above { .. }, Demand::Present | Demand::Type) => {
            (old.number().is_some_and(|bound| bound > 1.0), Loosening::AnyValue)
        }
        _ => return None,
    };
    if is_looser { Some(how) } else { None }
}

fn how_equality_is_looser(old: &SubjectClaim, new: &SubjectClaim) -> Option<Loosening> {
    if new.claim.is_on_size != old.claim.is_on_size {
        let was_collection = old.number().is_none() && old.values().len() + old.elements().len() > 1;
        return if new.claim.is_on_size && was_collection { Some(Loosening::Part) } else { None };
    }
    if new.claim.tolerance.is_some_and(|tolerance| tolerance > old.claim.tolerance.unwrap_or(FLOAT_TOLERANCE)) {
        return Some(Loosening::WiderTolerance);
    }
    let gains_wildcard = new.expected?.wildcards > old.expected?.wildcards;
    let loses_value = new.values().len() < old.values().len() || new.values().is_empty();
    if gains_wildcard && loses_value && is_subset(new.values(), old.values()) {
        Some(Loosening::AnyValue)
    } else {
        None
    }
}

/// Whether the value that was expected still passes. If it does not, the behaviour was changed.
fn is_within_bound(old: &SubjectClaim, new: &SubjectClaim) -> bool {
    let (Demand::Above { or_equal } | Demand::Below { or_equal }) = new.demand else { return false };
    let is_lower_bound = matches!(new.demand, Demand::Above { .. });
    if old.expects_same_as(new) {
        return or_equal;
    }
    match (old.number(), new.number()) {
        _ if old.claim.is_on_size && !new.claim.is_on_size => false,
        (Some(value), Some(bound)) if is_lower_bound => value > bound,
        (Some(value), Some(bound)) => value < bound,
        (None, Some(bound)) => is_lower_bound && bound <= 1.0,
        // `isPositive()`.
        (_, None) => new.expected.is_none(),
    }
}

fn expects_part_of(old: &SubjectClaim, new: &SubjectClaim) -> bool {
    let overlaps = match new.demand {
        // A pattern has words of its own, such as the `d` of `\d`.
        Demand::Partly => new.values().iter().any(|value| old.values().contains(value)),
        _ => !new.values().is_empty() && is_subset(new.values(), old.values()),
    };
    let is_same_structure = new.demand == Demand::Partly && old.values().len() == new.values().len();
    !old.claim.is_on_size && (old.expects_same_as(new) || overlaps && !is_same_structure)
}

fn is_listed(old: &SubjectClaim, new: &SubjectClaim) -> bool {
    let Some(expected) = old.expected else { return false };
    let is_alternative = new.claim.operands.len() > 2 && new.claim.operands.iter().any(|one| one.is_same_as(expected));
    is_alternative || new.elements().len() > 1 && new.elements().contains(&expected.id)
}

fn is_moved_bound(old: &SubjectClaim, new: &SubjectClaim, is_stricter: fn(&f64, &f64) -> bool) -> bool {
    let is_same_test = old.claim.is_on_size == new.claim.is_on_size;
    let bounds = old.number().zip(new.number());
    // `>= 1` and `> 0` say the same of a count.
    let is_respelled = |(before, after): (f64, f64)| old.demand != new.demand && (before - after).abs() == 1.0;
    is_same_test && bounds.is_some_and(|(before, after)| is_stricter(&before, &after) && !is_respelled((before, after)))
}

fn is_subset(part: &[u64], whole: &[u64]) -> bool {
    let whole: Multiset = whole.iter().copied().collect();
    part.iter().all(|&thing| whole.has(thing))
}
