//! How much the assertions of a test demand, when they run, and whether real code answers them.

mod claim;
mod guards;
mod lexemes;
mod operands;
mod own_values;
mod sentence;
mod stand_ins;
mod tautologies;

use self::claim::TestVariables;
pub use self::claim::{Claim, Demand, ExpectedOutcome};
pub use self::guards::AssertionGuard;
use self::guards::GuardReader;
use self::lexemes::{LexemeKind, NameReading, Phrase};
use self::operands::Assignment;
pub use self::operands::{CallPath, Operand};
use self::sentence::AssertionSentence;
pub use self::stand_ins::{LocalFunction, MockStub};
use super::body::{Body, UnusedResult, Vacuity};
use super::tree::Node;
use super::{calls, marks, tokens};
use crate::languages::{Field, MatcherWords, NodeKind};
use crate::policy::code;

/// The most nodes that lie between a call that fails the test and the branch that leads to it.
const MAX_DISTANCE_TO_BRANCH: usize = 4;

/// The nodes of a test that bear on its checks, each in the order of the text.
#[derive(Default)]
pub struct CheckNodes<'a> {
    /// One for each of `Body::assertions`.
    pub assertions: Vec<Node<'a>>,
    /// Those of the assertions that fail whenever they are reached, such as `t.Fatal(…)`.
    pub failures: Vec<Node<'a>>,
    pub assignments: Vec<Node<'a>>,
    /// Each `return` and `continue`.
    pub exits: Vec<Node<'a>>,
}

impl CheckNodes<'_> {
    /// Fills in the claims and guards of a body's assertions, and what its assignments stub or discard.
    pub fn complete(&self, body: &mut Body, test: Node, options: &code::CodeOptions) {
        let rows: Vec<_> = self.assignments.iter().map(|&node| lexemes::lexemes(node)).collect();
        let assignments = self.assignments.iter().zip(&rows);
        let assignments: Vec<_> = assignments.filter_map(|(&node, row)| Some((node, Assignment::read(row)?))).collect();
        for (node, assignment) in &assignments {
            read_assignment(body, *node, assignment);
        }
        let guard_reader = GuardReader::new(test, &self.assertions, &self.exits, options);
        let mut variables = TestVariables::default();
        let mut waiting = assignments.iter().peekable();
        let mut failures = self.failures.iter().peekable();
        for (assertion, &node) in body.assertions.iter_mut().zip(&self.assertions) {
            while let Some((_, assignment)) = waiting.next_if(|(earlier, _)| earlier.bytes().end <= node.bytes().start)
            {
                variables.extend(assignment.variable().map(|name| (name, assignment.value)));
            }
            assertion.only_reports = failures.next_if(|&&failure| failure == node).is_some();
            let own_branch = if assertion.only_reports { branch_that_fails(node) } else { None };
            assertion.claim = match own_branch {
                Some(branch) => claim_of_branch(branch, &variables),
                None if assertion.only_reports => Claim::default(),
                None => claim_of_assertion(node, &variables),
            };
            if is_thrown_by_callback(node, test) {
                assertion.claim.demand = Demand::Unknown;
            }
            assertion.claim.always_holds |=
                self.checks_own_constant(&assertion.claim, own_branch.unwrap_or(node), test);
            assertion.line = own_branch.unwrap_or(node).line();
            assertion.guards = guard_reader.guards_of(node, own_branch);
            assertion.claim.accepts_anything |= tautologies::is_foregone(assertion, node, &variables);
        }
        body.is_self_contained = own_values::is_self_contained(body, test, &self.assertions, &assignments);
        if body.assertions.iter().any(|assertion| assertion.claim.always_holds) {
            body.assertions.retain(|assertion| !assertion.claim.always_holds);
            body.vacuity = Some(Vacuity::Constant);
        }
    }

    /// `got = 6`, and as the very next thing `assert got == 6`.
    fn checks_own_constant(&self, claim: &Claim, check: Node, test: Node) -> bool {
        let (Demand::Equal, [left, right]) = (claim.demand, &claim.operands[..]) else { return false };
        if !left.is_fixed || !right.is_fixed || left.source_id != right.source_id || left.id == right.id {
            return false;
        }
        let earlier = self.assignments.partition_point(|assignment| assignment.bytes().end <= check.bytes().start);
        let variables = left.names.len() + right.names.len();
        let Some(first) = earlier.checked_sub(variables).and_then(|first| self.assignments.get(first)) else {
            return false;
        };
        let is_variable = |name: &u64| left.names.contains(name) || right.names.contains(name);
        let assignments = &self.assignments[earlier - variables..earlier];
        let mut between = check.preceding().take_while(|node| node != first && test.contains(*node));
        assignments.iter().all(|one| tokens::word_ids(one.text()).any(|word| is_variable(&word)))
            && first.ancestors().find(|around| around.kind() == NodeKind::Block).is_some_and(|it| it.contains(check))
            && between.all(|node| node.kind() != NodeKind::Name || assignments.iter().any(|one| one.contains(node)))
    }
}

fn read_assignment(body: &mut Body, node: Node, assignment: &Assignment) {
    let tests = node.grammar().tests;
    body.stubs.extend(MockStub::of_assignment(assignment, node.line(), tests));
    let Some(variable) = assignment.variable() else { return };
    if matches!(assignment.value, [only] if only.kind == LexemeKind::Callback) {
        body.local_functions.push(LocalFunction::read(variable, node));
    } else if body.assertions.is_empty()
        && let Some(call) = Operand::read(assignment.value, assignment.value, &tests.matchers).call
    {
        body.unused_results.push(UnusedResult {
            function: call.name,
            variable: Some(variable.into()),
            follows_branch: body.has_branch,
        });
    }
}

fn claim_of_assertion(assertion: Node, variables: &TestVariables) -> Claim {
    // A matcher may follow with no call of its own: `expect(a).to.exist`, `a should be > 0`.
    let is_continuation = |around: &Node| {
        matches!(around.kind(), NodeKind::Member | NodeKind::Infix) && around.bytes().start == assertion.bytes().start
    };
    let row = lexemes::lexemes(assertion.ancestors().take_while(is_continuation).last().unwrap_or(assertion));
    // An attribute has brackets around all of it.
    let row = match lexemes::leading_group(&row) {
        Some((inside, [])) => inside,
        _ => &row,
    };
    let tests = assertion.grammar().tests;
    Claim::read(row, AssertionSentence::of_assertion(row, tests), variables, &tests.matchers)
}

/// The claim of `if got != want { fail() }`, which is that the condition is false.
fn claim_of_branch(branch: Node, variables: &TestVariables) -> Claim {
    let Some(condition) = guards::condition(branch) else { return Claim::default() };
    let row = lexemes::lexemes(condition);
    let row: Phrase = lexemes::unbracketed(&row);
    let tests = branch.grammar().tests;
    Claim::read(row, AssertionSentence::of_failing_condition(row, tests), variables, &tests.matchers)
}

/// Whether a callback of a test throws, which is more often the failure that the test stages than a check.
fn is_thrown_by_callback(failure: Node, test: Node) -> bool {
    if failure.kind() != NodeKind::Throw {
        return false;
    }
    let inside_test = failure.ancestors().take_while(|&around| around != test);
    let own_closures = usize::from(test.kind() != NodeKind::Function);
    inside_test.filter(|around| around.kind() == NodeKind::Closure).nth(own_closures).is_some()
}

/// The `if` whose first arm holds a call that fails the test.
fn branch_that_fails(failure: Node) -> Option<Node> {
    let branch = failure.ancestors().take(MAX_DISTANCE_TO_BRANCH).find(|&around| guards::is_branch(around))?;
    let arm = branch.field(Field::Consequence).or_else(|| branch.children().find(|child| child.is_code_block()));
    let is_in_first_arm = arm.is_none_or(|arm| arm.contains(failure));
    if branch.kind() == NodeKind::Branch && is_in_first_arm { Some(branch) } else { None }
}

fn is_skip_call(call: Node) -> bool {
    marks::is_skip(call, &calls::parts(call))
}

/// Whether all the words of a name are those of assertions, as in `hasattr` or `respond_to`.
pub fn is_matcher_name(name: &str, words: &MatcherWords) -> bool {
    NameReading::of(name, words).is_known
}
