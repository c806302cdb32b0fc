//! How surely the statements that an edit gains and loses show new behaviour.

use rustc_hash::FxHashSet;

use super::multiset::{self, Multiset};
use crate::read::code::intent::StatedIntent;
use crate::read::code::syntax::{Statement, Token, TokenClass};

/// A change to no more statements than this is a correction, and no rewrite.
const MAX_CORRECTED: usize = 3;
/// A rewrite has at most so many terms for every hundred that it replaces.
const MAX_GROWTH_PERCENT: usize = 150;
/// An edit extends code if it brings so many terms for each one that it drops.
const MIN_BROUGHT_FOR_DROPPED: usize = 4;
/// The operators that a rewrite has no reason to bring.
const TELLING_OPERATORS: [&str; 9] = ["+", "-", "/", "%", "<=", ">=", "<<", ">>", "^"];
const NEGATIONS: [&str; 2] = ["!", "not"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BehaviourSign {
    None,
    /// Work that keeps the behaviour looks like this more often than not, even where its subject says "fix".
    Faint,
    Slight,
    Likely,
    Sure,
}

impl BehaviourSign {
    pub fn calls_for_test(self, intent: StatedIntent) -> bool {
        let weakest = match intent {
            StatedIntent::Upkeep => Self::Sure,
            StatedIntent::Other => Self::Likely,
            StatedIntent::Behaviour => Self::Slight,
            StatedIntent::Unstated => Self::Faint,
        };
        self >= weakest
    }
}

pub struct StatementEdit<'a> {
    pub gained: Vec<&'a Statement>,
    pub lost: Vec<&'a Statement>,
    /// All the tokens of the changed functions at the base.
    pub known: FxHashSet<Token>,
    /// The names of the functions that it adds, if it adds more than it takes away.
    pub added_functions: FxHashSet<u64>,
}

impl StatementEdit<'_> {
    pub fn sign(&self) -> BehaviourSign {
        let terms = TermEdit::new(&self.gained, &self.lost);
        if self.gained.iter().any(|statement| runs_code(statement)) && choices(&self.gained) > choices(&self.lost) {
            return terms.sign_of_addition();
        }
        if !self.gained.is_empty() && self.gained.iter().all(|statement| statement.function.is_none()) {
            return self.sign_outside_functions(&terms);
        }
        if !self.added_functions.is_empty() {
            return self.sign_of_rewrite(&terms);
        }
        let swaps_value = terms.swaps_only(|token| token.class == TokenClass::Literal || token.is_operator());
        if swaps_value && self.gained.iter().any(|statement| !statement.is_heading) {
            return BehaviourSign::Sure;
        }
        // Statements are added, or change places.
        if self.lost.is_empty() {
            return BehaviourSign::Slight;
        }
        if self.gained.len() <= MAX_CORRECTED && self.lost.len() <= self.gained.len() {
            self.sign_of_correction(&terms)
        } else {
            self.sign_of_rewrite(&terms)
        }
    }

    /// Such code is as often a limit, a setting or a word to the compiler, which no test would pin down.
    fn sign_outside_functions(&self, terms: &TermEdit) -> BehaviourSign {
        let only_adds_macros = self.lost.is_empty() && self.gained.iter().all(|statement| statement.is_macro);
        if only_adds_macros || self.only_names_a_value(terms) {
            BehaviourSign::None
        } else if !self.lost.is_empty() && terms.brought.iter().any(|token| token.class == TokenClass::Literal) {
            BehaviourSign::Slight
        } else {
            BehaviourSign::Faint
        }
    }

    fn sign_of_correction(&self, terms: &TermEdit) -> BehaviourSign {
        if terms.changes_any_of(&TELLING_OPERATORS) {
            return terms.sign_of_addition();
        }
        let is_rephrased = terms.is_rephrasing() && !is_much_larger(&self.gained, &self.lost);
        let only_reorders = terms.brought.is_empty() && terms.dropped.is_empty();
        let only_adds_call = terms.dropped.is_empty() && terms.brought.contains(&Token::call());
        let is_one_step = only_reorders || only_adds_call || terms.swaps_only(|_| true);
        if is_one_step || self.brings_value_or_operator() || terms.changes_any_of(&NEGATIONS) {
            BehaviourSign::Slight
        } else if is_rephrased || self.only_names_a_value(terms) {
            BehaviourSign::None
        } else {
            BehaviourSign::Faint
        }
    }

    fn sign_of_rewrite(&self, terms: &TermEdit) -> BehaviourSign {
        // Drawing out a function takes a heading and a call, and neither is growth.
        let mut own_work = self.gained.clone();
        own_work.retain(|statement| !statement.tokens().any(|token| self.added_functions.contains(&token.id)));
        match (is_much_larger(&own_work, &self.lost), self.brings_value_or_operator()) {
            (_, true) if !self.added_functions.is_empty() => terms.sign_of_addition(),
            (false, false) => BehaviourSign::None,
            (true, _) => BehaviourSign::Slight,
            (false, true) => BehaviourSign::Faint,
        }
    }

    fn brings_value_or_operator(&self) -> bool {
        let operators = TELLING_OPERATORS.map(Token::name);
        let mut tokens = self.gained.iter().flat_map(|statement| statement.tokens());
        tokens.any(|token| {
            (token.class == TokenClass::Literal || operators.contains(&token)) && !self.known.contains(&token)
        })
    }

    /// Whether an expression is only given a name: a variable is added, and all other terms were there before.
    fn only_names_a_value(&self, terms: &TermEdit) -> bool {
        let variables: FxHashSet<u64> = self.gained.iter().flat_map(|statement| statement.assigned_names()).collect();
        let brings_only_variables =
            terms.brought.iter().all(|token| variables.contains(&token.id) || token.is_assignment());
        // An expression that stood in several places now stands in one.
        let still_there: FxHashSet<Token> = self.gained.iter().flat_map(|statement| statement.tokens()).collect();
        let keeps_all = terms.dropped.iter().all(|token| still_there.contains(token));
        !self.lost.is_empty() && self.gained.len() > self.lost.len() && keeps_all && brings_only_variables
    }
}

/// The terms that one side of an edit has more often than the other.
struct TermEdit {
    brought: Vec<Token>,
    dropped: Vec<Token>,
}

impl TermEdit {
    fn new(gained: &[&Statement], lost: &[&Statement]) -> Self {
        Self { brought: tokens_beyond(gained, lost), dropped: tokens_beyond(lost, gained) }
    }

    /// A new branch or sum says more where nearly all of the old code stays, since a rewrite may bring one too.
    fn sign_of_addition(&self) -> BehaviourSign {
        let only_extends = MIN_BROUGHT_FOR_DROPPED * self.dropped.len() <= self.brought.len();
        if only_extends { BehaviourSign::Likely } else { BehaviourSign::Slight }
    }

    fn changes_any_of(&self, words: &[&str]) -> bool {
        words
            .iter()
            .map(|word| Token::name(word))
            .any(|token| self.brought.contains(&token) || self.dropped.contains(&token))
    }

    /// Whether some terms of one kind take the place of as many others, and nothing else changes.
    fn swaps_only(&self, is_of_kind: impl Fn(&Token) -> bool) -> bool {
        !self.brought.is_empty()
            && self.brought.len() == self.dropped.len()
            && self.brought.iter().chain(&self.dropped).all(is_of_kind)
    }

    /// Whether both the names and the form change, as when `map(…).compact` becomes `filter_map(…)`.
    fn is_rephrasing(&self) -> bool {
        let swaps_names =
            multiset::names(&self.brought).next().is_some() && multiset::names(&self.dropped).next().is_some();
        swaps_names && self.brought.len() != self.dropped.len()
    }
}

fn tokens_beyond(statements: &[&Statement], others: &[&Statement]) -> Vec<Token> {
    let mut spare: Multiset = others.iter().flat_map(|statement| statement.tokens()).map(|token| token.id).collect();
    statements.iter().flat_map(|statement| statement.tokens()).filter(|token| !spare.take(token.id)).collect()
}

/// A statement that lies outside functions and calls nothing may only choose what to import.
fn runs_code(statement: &Statement) -> bool {
    statement.function.is_some() || statement.tokens().any(|token| token == Token::call())
}

fn choices(statements: &[&Statement]) -> usize {
    statements.iter().map(|statement| statement.choices).sum()
}

fn is_much_larger(gained: &[&Statement], lost: &[&Statement]) -> bool {
    100 * size(gained) > MAX_GROWTH_PERCENT * size(lost)
}

fn size(statements: &[&Statement]) -> usize {
    statements.iter().map(|statement| statement.terms.len()).sum()
}
