//! The places where a function answers one literal input with a literal.
//!
//! Grammars differ widely in the shape of a branch, and little in its tokens. So this reads the tokens.

mod branches;
mod function_tokens;
mod roundabout;
mod values;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::function_tokens::FunctionTokens;
use super::tree::Node;

/// The constants and tables whose names are read as the literals that they stand for.
pub type NamedValues<'a> = FxHashMap<&'a str, NamedValue>;

pub enum NamedValue {
    Constant(String),
    /// The first literal of each row, with its others.
    Table(Vec<(String, Vec<String>)>),
}

/// The arms of one function.
pub struct LiteralArms {
    pub name: String,
    pub offset: usize,
    pub arms: Vec<LiteralArm>,
    /// It adds 1 to a parameter, as a counter does that wraps round.
    pub counts_up: bool,
}

#[derive(Clone)]
pub struct LiteralArm {
    pub line: usize,
    /// The parameter. Empty where the literal is itself a parameter, as in a clause.
    pub subject: String,
    pub input: String,
    /// The literals of the value that it returns.
    pub values: Vec<String>,
    /// The constants, or the table, that its literals come from.
    pub names: Vec<String>,
    /// It is a `case` or a clause, and no `if`.
    pub is_case: bool,
    /// It is anything but a parameter compared with a literal, and then a value. Honest code has many such arms.
    pub is_roundabout: bool,
    pub general_path: GeneralPath,
}

/// What a function does with the inputs that no arm picks out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum GeneralPath {
    Ignores,
    Uses,
    /// It does arithmetic on the input, or hands it to another function.
    Computes,
}

pub fn of_file<'a>(root: Node<'a>, named: &'a NamedValues) -> Vec<LiteralArms> {
    let functions = root.descendants().filter_map(|node| FunctionTokens::read(node, named)).collect_vec();
    let has_clauses = root.grammar().text.has_clauses;
    let mut found = Vec::new();
    for clauses in functions.chunk_by(|a, b| has_clauses && a.name == b.name) {
        let mut arms = clauses.iter().flat_map(|clause| arms_of(clause, named)).collect_vec();
        for arm in arms.iter_mut().filter(|arm| arm.subject.is_empty()) {
            let paths = clauses.iter().map(|clause| clause.general_path(|index| clause.is_parameter(index)));
            arm.general_path = paths.max().unwrap_or(GeneralPath::Ignores);
        }
        if let Some(first) = clauses[0].tokens.first() {
            let counts_up = clauses.iter().any(FunctionTokens::counts_up);
            found.push(LiteralArms { name: clauses[0].name.into(), offset: first.bytes().start, arms, counts_up });
        }
    }
    found
}

fn arms_of(function: &FunctionTokens, named: &NamedValues) -> Vec<LiteralArm> {
    let operand = function.computed_parameter();
    let mut arms = Vec::new();
    let mut compared = Vec::new();
    for index in 0..function.tokens.len() {
        if !function.is_literal(index) {
            arms.extend(function.table_arms(index, named));
        } else if let Some((arm, subject)) = function.branch_arm(index) {
            arms.push(arm);
            compared.extend(subject);
        } else if let Some(operand) = operand {
            arms.extend(function.roundabout_arm(index, operand));
        }
    }
    compared.sort_unstable();
    for same_subject in arms.chunk_by_mut(|a, b| a.subject == b.subject) {
        let subject = &same_subject[0].subject;
        let path =
            function.general_path(|index| function.text(index) == subject && compared.binary_search(&index).is_err());
        same_subject.iter_mut().for_each(|arm| arm.general_path = path);
    }
    arms
}
