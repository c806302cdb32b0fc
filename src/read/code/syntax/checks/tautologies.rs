//! Assertions that look at what the code gives, and hold whatever that is.

use itertools::Itertools;

use super::claim::{Claim, Demand, TestVariables};
use super::lexemes::{self, LexemeKind, Phrase};
use super::{claim_of_branch, guards, is_skip_call};
use crate::languages::{Field, NodeKind, WordMeaning, WordMeanings};
use crate::read::code::syntax::body::Assertion;
use crate::read::code::syntax::tree::Node;

/// Words, each with the word that says its opposite.
const OPPOSITES: &[(&str, &str)] = &[
    ("==", "!="),
    ("===", "!=="),
    ("is_ok", "is_err"),
    ("is_some", "is_none"),
    ("isSuccess", "isFailure"),
    ("isPresent", "isEmpty"),
];
const NEGATIONS: &[&str] = &["!", "not"];

/// `a or not a`, `len(a) >= 0`, or `a == a`.
pub fn accepts_anything(demand: Demand, meanings: WordMeanings, operands: &[Phrase]) -> bool {
    let is_zero = |operand| meanings.has(WordMeaning::Size) && lexemes::number(operand) == Some(0.0);
    match (demand, operands) {
        (Demand::Either, [left, right]) if are_opposites(left, right) => true,
        (Demand::Either, _) => operands.iter().any(|term| is_true(term)),
        // Libraries disagree on which operand comes first.
        (Demand::Above { or_equal: true }, [left, right]) => is_zero(left) || is_zero(right),
        (Demand::Below { or_equal: true }, [left, _]) => is_zero(left),
        (Demand::Equal, [[left], [right]]) => left.kind == LexemeKind::Word && left.text == right.text,
        _ => false,
    }
}

fn is_true(term: Phrase) -> bool {
    matches!(term, [only] if only.kind == LexemeKind::Constant && only.text.eq_ignore_ascii_case("true"))
}

/// Whether two conditions differ only in one word that turns the first into its opposite.
fn are_opposites(left: Phrase, right: Phrase) -> bool {
    let left = lexemes::unbracketed(left).iter().map(|lexeme| lexeme.text).collect_vec();
    let right = lexemes::unbracketed(right).iter().map(|lexeme| lexeme.text).collect_vec();
    let same = left.iter().zip(&right).take_while(|(a, b)| a == b).count();
    match (&left[same..], &right[same..]) {
        ([a, rest @ ..], [b, other @ ..]) if rest == other => {
            OPPOSITES.contains(&(a, b)) || OPPOSITES.contains(&(b, a))
        }
        ([not, rest @ ..], other) if rest == other => NEGATIONS.contains(not),
        (other, [not, rest @ ..]) if rest == other => NEGATIONS.contains(not),
        _ => false,
    }
}

/// Whether an assertion's matcher takes any value, or the assertion is reached only if it holds.
pub fn is_foregone(assertion: &Assertion, node: Node, variables: &TestVariables) -> bool {
    if node.grammar().tests.tautologies.is_match(node.text()) {
        return true;
    }
    let claim = &assertion.claim;
    if claim.demand != Demand::Equal || assertion.only_reports {
        return false;
    }
    let Some(statement) = [node].into_iter().chain(node.ancestors()).find(is_in_block) else { return false };
    // The claim of a branch is that its condition is false.
    let (branch, demand) = match statement.earlier().find(|earlier| earlier.kind() != NodeKind::Comment) {
        Some(earlier) if is_way_out(earlier) => (Some(earlier), Demand::Equal),
        _ if assertion.guards.is_empty() => return false,
        _ => (statement.ancestors().take(3).find(|around| is_first_arm_of(*around, statement)), Demand::Unequal),
    };
    let Some(branch) = branch else { return false };
    let condition = claim_of_branch(branch, variables);
    condition.demand == demand && has_same_operands(&condition, claim)
}

fn is_in_block(node: &Node) -> bool {
    node.parent().is_some_and(Node::is_code_block)
}

/// Whether a statement is an `if` whose arm does nothing but skip the test or return.
fn is_way_out(branch: Node) -> bool {
    let Some(arm) = branch.field(Field::Consequence) else { return false };
    let mut steps = arm.descendants().filter(|node| matches!(node.kind(), NodeKind::Call | NodeKind::Return));
    branch.kind() == NodeKind::Branch
        && steps.next().is_some_and(|first| first.kind() == NodeKind::Return || is_skip_call(first))
}

/// Whether a statement is the first thing that an `if` does when its condition holds.
fn is_first_arm_of(branch: Node, statement: Node) -> bool {
    let Some(condition) = guards::condition(branch) else { return false };
    let arm = branch.children().find(|child| child.bytes().start >= condition.bytes().end);
    branch.kind() == NodeKind::Branch
        && arm.is_some_and(|arm| arm.contains(statement))
        && statement.parent().is_some_and(|block| block.children().next() == Some(statement))
}

fn has_same_operands(one: &Claim, other: &Claim) -> bool {
    let ids = |claim: &Claim| claim.operands.iter().map(|operand| operand.id).sorted().collect_vec();
    ids(one) == ids(other)
}
