//! The values that an assertion compares, and the variables of a test that stand for them.

use super::lexemes::{self, Lexeme, LexemeKind, NameReading, Phrase};
use crate::languages::{MatcherWords, WordMeaning};
use crate::read::code::syntax::tokens::word_ids;

#[derive(Clone, Debug, Default)]
pub struct Operand {
    pub id: u64,
    /// The id of the expression that it was assigned from. It is `id` unless the operand is a variable of the test.
    pub source_id: u64,
    /// The names in it, in order.
    pub names: Vec<u64>,
    /// The words of its literals.
    pub values: Vec<u64>,
    pub number: Option<f64>,
    /// It has no name in it, or is named as what the test wants.
    pub is_expected: bool,
    /// It is a constant, or a variable that was given one.
    pub is_fixed: bool,
    /// The ids of its elements, if it is a list in brackets.
    pub elements: Vec<u64>,
    /// How many of its parts match any value.
    pub wildcards: usize,
    /// The call that gives its whole value.
    pub call: Option<CallPath>,
}

/// `till.fees.levy(…)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallPath {
    /// `till` and `fees`.
    pub receivers: Vec<String>,
    pub name: String,
}

/// `got = levy(3)`, with or without a keyword and a type.
pub struct Assignment<'a> {
    pub target: Phrase<'a>,
    pub value: Phrase<'a>,
}

impl Operand {
    /// `source` is the expression that the operand stands for, which is itself unless it is a variable.
    pub fn read(phrase: Phrase, source: Phrase, words: &MatcherWords) -> Self {
        let names = phrase.iter().filter(|lexeme| lexeme.kind == LexemeKind::Word);
        let elements = match lexemes::leading_group(source) {
            Some((inside, [])) => lexemes::split_at_commas(inside).into_iter().map(lexemes::phrase_id).collect(),
            _ => Vec::new(),
        };
        Self {
            id: lexemes::phrase_id(phrase),
            source_id: lexemes::phrase_id(source),
            names: names.map(Lexeme::id).collect(),
            values: source
                .iter()
                .filter(|lexeme| is_literal(lexeme))
                .flat_map(|lexeme| word_ids(lexeme.text))
                .collect(),
            number: lexemes::number(source),
            is_expected: is_constant(phrase) || is_named_as_expected(phrase, words),
            is_fixed: is_constant(source),
            elements,
            wildcards: wildcards(source, words),
            call: CallPath::read(source),
        }
    }

    /// Whether both stand for the same expression.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.id == other.id || self.source_id == other.source_id
    }
}

impl CallPath {
    /// None unless the phrase is one call, perhaps after `await` or `try`.
    fn read(phrase: Phrase) -> Option<Self> {
        let start = phrase.iter().position(|lexeme| !matches!(lexeme.text, "await" | "try"))?;
        let open = phrase.iter().position(|lexeme| lexeme.kind == LexemeKind::Open)?;
        let (_, []) = lexemes::leading_group(&phrase[open..])? else { return None };
        let mut names = Vec::new();
        for part in phrase.get(start..open)?.split(Lexeme::is_dot) {
            match part {
                [name] if name.kind == LexemeKind::Word && phrase[open].text == "(" => names.push(name.text.to_owned()),
                _ => return None,
            }
        }
        Some(Self { name: names.pop()?, receivers: names })
    }
}

impl<'a> Assignment<'a> {
    pub fn read(statement: Phrase<'a>) -> Option<Self> {
        let (sign, _) =
            lexemes::outermost(statement).find(|(_, lexeme)| lexeme.is_sign("=") || lexeme.is_sign(":="))?;
        let left = &statement[..sign];
        // A type or a second variable may follow the name.
        let end = lexemes::outermost(left).find(|(_, lexeme)| lexeme.is_sign(":") || lexeme.is_sign(","));
        Some(Self { target: &left[..end.map_or(sign, |(end, _)| end)], value: &statement[sign + 1..] })
    }

    /// The variable that gets the value. None for a member or a pattern.
    pub fn variable(&self) -> Option<&'a str> {
        let name = self.target.last().filter(|last| last.kind == LexemeKind::Word)?;
        if self.target.iter().any(Lexeme::is_dot) { None } else { Some(name.text) }
    }
}

fn is_literal(lexeme: &Lexeme) -> bool {
    matches!(lexeme.kind, LexemeKind::Number | LexemeKind::Text | LexemeKind::Constant)
}

pub fn is_constant(phrase: Phrase) -> bool {
    phrase.iter().all(|lexeme| !matches!(lexeme.kind, LexemeKind::Word | LexemeKind::Callback))
}

/// `want`, `row.expectedTotal`.
pub fn is_named_as_expected(phrase: Phrase, words: &MatcherWords) -> bool {
    let mut names = lexemes::outermost(phrase).filter(|(_, lexeme)| lexeme.kind == LexemeKind::Word);
    names.any(|(_, name)| NameReading::of(name.text, words).meanings.has(WordMeaning::Expected))
}

fn wildcards(phrase: Phrase, words: &MatcherWords) -> usize {
    let places =
        phrase.iter().enumerate().filter(|(_, lexeme)| lexeme.listed_meanings(words).has(WordMeaning::Wildcard));
    places.filter(|&(place, _)| !ends_type_arguments(&phrase[place + 1..])).count()
}

/// In `List<Any>`, the word names a type and matches nothing.
fn ends_type_arguments(rest: Phrase) -> bool {
    rest.first().is_some_and(|next| next.text == ">")
}
