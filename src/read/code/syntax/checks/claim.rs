//! What an assertion demands of its subject, in terms that are the same for every library.

use rustc_hash::FxHashMap;

use super::lexemes::{self, Lexeme, LexemeKind, NameReading, Phrase};
use super::operands::{self, Operand};
use super::sentence::AssertionSentence;
use super::tautologies;
use crate::languages::{MatcherWords, WordMeaning as Meaning, WordMeanings};

/// The expression that each variable of a test was last given.
pub type TestVariables<'a> = FxHashMap<&'a str, Phrase<'a>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Demand {
    /// A helper of the project's, or a matcher whose words are not known.
    #[default]
    Unknown,
    Equal,
    /// The subject is null, empty or false, or is no error.
    Absent,
    /// The first operand is greater than the second, or with `or_equal` not less.
    Above {
        or_equal: bool,
    },
    Below {
        or_equal: bool,
    },
    /// The first operand holds the second.
    Contains,
    /// The second operand holds the first.
    Among,
    /// A pattern, a prefix or some of its fields fit.
    Partly,
    Type,
    Unequal,
    /// The subject is anything but null, empty or false.
    Present,
    /// The subject is any error.
    Error,
    /// Code throws. The operands say what, unless any error will do.
    Throws,
    DoesNotThrow,
    Warns,
    /// A name is defined.
    Defined,
    /// Each operand is a condition, and one of them holds.
    Either,
    /// Each operand is a condition, and all of them hold.
    All,
}

/// What the wrapper around an expected value says: `Ok(6)`, or `Err(Negative)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpectedOutcome {
    Success,
    Failure,
}

#[derive(Clone, Debug, Default)]
pub struct Claim {
    /// Equal for two assertions that differ only in layout.
    pub id: u64,
    pub demand: Demand,
    pub operands: Vec<Operand>,
    /// The demand is on the subject's length.
    pub is_on_size: bool,
    /// How far from the expected number the subject may be, if the assertion says so in figures.
    pub tolerance: Option<f64>,
    pub expected_outcome: Option<ExpectedOutcome>,
    /// It only checks that a step of the test gave no error.
    pub is_step_check: bool,
    /// It compares a constant with itself.
    pub always_holds: bool,
    /// It looks at what the code gives, and holds whatever that is.
    pub accepts_anything: bool,
}

impl Claim {
    pub fn read(whole: Phrase, sentence: AssertionSentence, variables: &TestVariables, words: &MatcherWords) -> Self {
        let mut meanings = sentence.meanings;
        let mut phrases = Vec::new();
        for operand in &sentence.operands {
            let (phrase, said) = plain_operand(operand, words);
            meanings = meanings.joined(said);
            phrases.push(phrase);
        }
        let is_understood = sentence.unknown_names.is_empty() || meanings.has_any(&[Meaning::Throws, Meaning::Warns]);
        let demand = if is_understood { demand(meanings, &phrases, words) } else { Demand::Unknown };
        if demand == Demand::Throws {
            phrases.extend(&sentence.unknown_names);
            phrases = thrown_details(&phrases, words);
            if meanings.has(Meaning::Captioned) {
                phrases.retain(|phrase| !phrase.iter().any(|lexeme| lexeme.kind == LexemeKind::Text));
            }
        }
        Self {
            id: lexemes::phrase_id(whole),
            demand,
            operands: phrases.iter().map(|phrase| Operand::read(phrase, source(phrase, variables), words)).collect(),
            is_on_size: meanings.has(Meaning::Size),
            tolerance: if demand == Demand::Equal { tolerance(whole, meanings, &phrases, words) } else { None },
            expected_outcome: expected_outcome(&phrases, meanings, words),
            is_step_check: demand == Demand::Absent && (meanings.has(Meaning::Error) || names_error(&phrases, words)),
            always_holds: always_holds(demand, &phrases),
            accepts_anything: tautologies::accepts_anything(demand, meanings, &phrases),
        }
    }

    /// The operands that the code under test may have given.
    pub fn subjects(&self) -> impl Iterator<Item = &Operand> {
        self.operands.iter().filter(|operand| !operand.is_expected)
    }
}

fn source<'a>(phrase: Phrase<'a>, variables: &TestVariables<'a>) -> Phrase<'a> {
    match phrase {
        [name] if name.kind == LexemeKind::Word => variables.get(name.text).copied().unwrap_or(phrase),
        _ => phrase,
    }
}

/// An operand without `len(…)`, `typeof`, `.unwrap()` or a label around it, and what those say.
fn plain_operand<'a>(operand: Phrase<'a>, words: &MatcherWords) -> (Phrase<'a>, WordMeanings) {
    let operand = lexemes::unbracketed(operand);
    if let [label, colon, value @ ..] = operand
        && colon.is_sign(":")
        && label.listed_meanings(words).has(Meaning::Throws)
    {
        return (lexemes::unbracketed(value), WordMeanings::of(Meaning::Throws));
    }
    if let [first, rest @ ..] = operand
        && let Some(said) = view(first, words)
        && rest
            .first()
            .is_some_and(|next| next.kind == LexemeKind::Word || lexemes::unbracketed(rest).len() < rest.len())
    {
        return (lexemes::unbracketed(rest), said);
    }
    let uncalled = match operand {
        [before @ .., open, close] if open.text == "(" && close.text == ")" => before,
        _ => operand,
    };
    match uncalled {
        [subject @ .., dot, last] if dot.is_dot() && last.listed_meanings(words).has(Meaning::GivesType) => {
            (subject, WordMeanings::of(Meaning::Type))
        }
        // A member that is called `type` is data.
        [subject @ .., dot, last]
            if dot.is_dot()
                && let Some(said) = view(last, words).filter(|said| !said.has(Meaning::Type)) =>
        {
            (subject, said)
        }
        _ => (operand, WordMeanings::default()),
    }
}

/// The meaning of a name that gives one view of a value: its size, its type, or what it wraps.
fn view(name: &Lexeme, words: &MatcherWords) -> Option<WordMeanings> {
    if name.kind != LexemeKind::Word {
        return None;
    }
    let meanings = words.get(&name.text.to_ascii_lowercase())?;
    [Meaning::Size, Meaning::Type, Meaning::Unwraps].into_iter().find(|&view| meanings.has(view)).map(WordMeanings::of)
}

/// The first case that fits decides.
fn demand(meanings: WordMeanings, operands: &[Phrase], words: &MatcherWords) -> Demand {
    let is_negated = meanings.has(Meaning::Not);
    let or_equal = meanings.has(Meaning::Equal) != is_negated;
    let is_equality = meanings.has_any(&[Meaning::Equal, Meaning::Size]) && operands.len() > 1;
    let equals_nothing = is_equality && operands[..2].iter().any(|operand| is_empty_value(operand, meanings, words));
    let equals_success = is_equality && operands.iter().any(|operand| is_bare_success(operand, words));
    let is_function = meanings.has(Meaning::Type) && operands.iter().any(|operand| names_function_type(operand));
    let says_which_error = operands.len() > 1 && meanings.has_any(&[Meaning::Be, Meaning::Equal, Meaning::Contains]);
    // Whether the case fits, its demand, and the demand of its negation.
    let cases = [
        (meanings.has(Meaning::Or), Demand::Either, Demand::All),
        (meanings.has(Meaning::And), Demand::All, Demand::Either),
        (meanings.has(Meaning::Warns), Demand::Warns, Demand::Unknown),
        (meanings.has(Meaning::Throws), Demand::Throws, Demand::DoesNotThrow),
        (meanings.has(Meaning::Error) && says_which_error, Demand::Partly, Demand::Unknown),
        (meanings.has(Meaning::Error), Demand::Error, Demand::Absent),
        (meanings.has(Meaning::Defined) || is_function, Demand::Defined, Demand::Unknown),
        (meanings.has(Meaning::Type), Demand::Type, Demand::Unknown),
        (meanings.has(Meaning::Above), Demand::Above { or_equal }, Demand::Below { or_equal }),
        (meanings.has(Meaning::Below), Demand::Below { or_equal }, Demand::Above { or_equal }),
        (meanings.has(Meaning::Absent), Demand::Absent, Demand::Present),
        (meanings.has(Meaning::Among), Demand::Among, Demand::Unknown),
        (meanings.has(Meaning::Contains), Demand::Contains, Demand::Unknown),
        (meanings.has(Meaning::Partly), Demand::Partly, Demand::Unknown),
        (equals_nothing, Demand::Absent, Demand::Present),
        (equals_success, Demand::Present, Demand::Error),
        (is_equality, Demand::Equal, Demand::Unequal),
        (meanings.has_any(&[Meaning::Present, Meaning::Wildcard]), Demand::Present, Demand::Absent),
    ];
    match cases.into_iter().find(|(fits, ..)| *fits) {
        Some((_, _, negated)) if is_negated => negated,
        Some((_, plain, _)) => plain,
        None => Demand::Unknown,
    }
}

/// `nil`, `[]`, `""`, or a length of 0.
fn is_empty_value(operand: Phrase, meanings: WordMeanings, words: &MatcherWords) -> bool {
    match operand {
        [open, _] => open.kind == LexemeKind::Open,
        [only] if only.kind == LexemeKind::Number => meanings.has(Meaning::Size) && only.text == "0",
        [only] if only.kind == LexemeKind::Text => matches!(only.text, "" | "\"\""),
        [only] => NameReading::of(only.text, words).means(Meaning::Absent),
        _ => false,
    }
}

/// `Ok(())`, which says no more than that the subject is no error.
fn is_bare_success(operand: Phrase, words: &MatcherWords) -> bool {
    let [name, rest @ ..] = operand else { return false };
    let has_only_brackets = !rest.is_empty() && rest.iter().all(|lexeme| matches!(lexeme.text, "(" | ")"));
    has_only_brackets && NameReading::of(name.text, words).means(Meaning::Present)
}

fn expected_outcome(operands: &[Phrase], meanings: WordMeanings, words: &MatcherWords) -> Option<ExpectedOutcome> {
    if meanings.has(Meaning::Error) {
        return None;
    }
    let wrappers = operands.iter().filter(|operand| operand.len() > 1);
    let names = wrappers.filter_map(|operand| operand.iter().find(|lexeme| lexeme.kind != LexemeKind::Open));
    let mut readings = names.filter(|name| name.text.starts_with(|c: char| c == ':' || c.is_uppercase()));
    if readings.clone().any(|name| NameReading::of(name.text.trim_matches(':'), words).means(Meaning::Error)) {
        return Some(ExpectedOutcome::Failure);
    }
    let is_wrapped = readings.any(|name| NameReading::of(name.text.trim_matches(':'), words).means(Meaning::Present));
    let is_number = operands.iter().any(|operand| lexemes::number(operand).is_some());
    if is_wrapped || is_number || meanings.has(Meaning::Unwraps) { Some(ExpectedOutcome::Success) } else { None }
}

fn names_error(operands: &[Phrase], words: &MatcherWords) -> bool {
    operands
        .iter()
        .any(|operand| matches!(operand, [name] if NameReading::of(name.text, words).meanings.has(Meaning::Error)))
}

fn names_function_type(operand: Phrase) -> bool {
    matches!(operand, [only] if only.text.eq_ignore_ascii_case("function"))
}

/// What narrows down an expected exception: its type, unless that covers all errors, and its message.
fn thrown_details<'a>(operands: &[Phrase<'a>], words: &MatcherWords) -> Vec<Phrase<'a>> {
    let mut details = operands.to_vec();
    details.retain(|operand| operand.iter().all(|lexeme| lexeme.kind != LexemeKind::Callback));
    details.retain(|operand| !operand.iter().all(|lexeme| fits_any_error(lexeme, words)));
    details
}

fn fits_any_error(lexeme: &Lexeme, words: &MatcherWords) -> bool {
    let general = [Meaning::AnyError, Meaning::Filler, Meaning::Wildcard, Meaning::Partly];
    match lexeme.kind {
        LexemeKind::Sign | LexemeKind::Open | LexemeKind::Close => true,
        LexemeKind::Text => matches!(lexeme.text, "" | "." | ".*" | ".+"),
        _ => lexeme.listed_meanings(words).has_any(&general),
    }
}

/// The widest of the tolerances that have a label or a matcher, or else the number that is the third operand.
fn tolerance(whole: Phrase, meanings: WordMeanings, operands: &[Phrase], words: &MatcherWords) -> Option<f64> {
    let mut named = Vec::new();
    for (position, lexeme) in whole.iter().enumerate().filter(|(_, lexeme)| lexeme.kind == LexemeKind::Number) {
        let (name, is_label) = match &whole[..position] {
            [.., name, sign] if sign.is_sign("=") || sign.is_sign(":") => (name, true),
            [.., name, open] if open.text == "(" => (name, false),
            [.., name] => (name, false),
            [] => continue,
        };
        let said = NameReading::of(name.text, words);
        if said.means(Meaning::Margin) || is_label && said.meanings.has_any(&[Meaning::MarginLabel, Meaning::Digits]) {
            named.extend(margin(lexeme, said.meanings));
        }
    }
    let third = match operands {
        [_, _, [third], ..] => margin(third, meanings),
        _ => None,
    };
    named.into_iter().reduce(f64::max).or(third)
}

fn margin(number: &Lexeme, meanings: WordMeanings) -> Option<f64> {
    let value = lexemes::number(std::slice::from_ref(number))?;
    let counts_places = meanings.has(Meaning::Digits) && number.text.bytes().all(|digit| digit.is_ascii_digit());
    Some(if counts_places { 10f64.powf(-value) / 2.0 } else { value })
}

fn always_holds(demand: Demand, operands: &[Phrase]) -> bool {
    match (demand, operands) {
        (Demand::Present, [[only]]) => only.kind == LexemeKind::Constant && only.text.eq_ignore_ascii_case("true"),
        (Demand::Absent, [[only]]) => only.kind == LexemeKind::Constant && only.text.eq_ignore_ascii_case("false"),
        (Demand::Equal, [left @ [only], right]) => {
            only.kind != LexemeKind::Text
                && operands::is_constant(left)
                && lexemes::phrase_id(left) == lexemes::phrase_id(right)
        }
        _ => false,
    }
}
