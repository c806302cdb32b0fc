//! What the words of an assertion mean: `equal` in `assertEqual`, `not` and `null` in `isNotNull`.

use rustc_hash::FxHashMap;
use serde::Deserialize;

/// What a word, a whole name or an operator says inside an assertion. One may have several meanings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WordMeaning {
    /// Says nothing: `to`, `than`.
    Filler,
    /// Starts an assertion whose subject follows.
    Asserts,
    /// Starts an assertion whose subject stands before it.
    Should,
    Not,
    And,
    Or,
    /// Equality, unless a matcher follows.
    Be,
    /// The subject is a condition that holds. With `not`, it is one that fails.
    True,
    Equal,
    /// The first operand is greater than the second.
    Above,
    Below,
    /// The first operand holds the second.
    Contains,
    /// The second operand holds the first.
    Among,
    /// Only a part of the subject is compared, as by a pattern or a prefix.
    Partly,
    Size,
    /// Only the subject's type is checked.
    Type,
    /// A member that gives the type of a value: `getClass`.
    GivesType,
    /// Checks only the type if it has arguments of its own: `to.be.a("date")`.
    Article,
    /// The name of a type. It is a check only if nothing else is.
    TypeName,
    /// The subject is something rather than nothing.
    Present,
    /// The subject is null or empty.
    Absent,
    /// A name is defined.
    Defined,
    Throws,
    /// A string among its operands only words the failure, and is no message that the error must have.
    Captioned,
    /// The subject is an error value.
    Error,
    /// A type that covers nearly all errors.
    AnyError,
    Warns,
    /// Matches any value.
    Wildcard,
    /// The number after it is a tolerance: `within(0.1)`.
    Margin,
    /// As the name of an argument, it gives a tolerance: `abs=0.1`.
    MarginLabel,
    /// A whole number as the tolerance counts decimal places.
    Digits,
    /// Only hands on the value inside the subject: `unwrap`.
    Unwraps,
    /// Is a matcher even where it stands like a variable: `anything`.
    Bare,
    /// Names the value that a test wants, and not the one that it got.
    Expected,
}

/// A set of meanings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WordMeanings(u64);

impl WordMeanings {
    pub fn of(meaning: WordMeaning) -> Self {
        Self(1 << meaning as u8)
    }

    pub fn has(self, meaning: WordMeaning) -> bool {
        self.0 & Self::of(meaning).0 != 0
    }

    pub fn has_any(self, meanings: &[WordMeaning]) -> bool {
        meanings.iter().any(|&meaning| self.has(meaning))
    }

    /// Both sets together. Two negations cancel out.
    pub fn joined(self, other: Self) -> Self {
        let double_negation = self.0 & other.0 & Self::of(WordMeaning::Not).0;
        Self((self.0 | other.0) & !double_negation)
    }
}

/// The table `[tests.matchers]` of a data file: for each meaning, the words, names and operators that have it.
#[derive(Default, Deserialize)]
#[serde(from = "FxHashMap<WordMeaning, Vec<String>>")]
pub struct MatcherWords(FxHashMap<String, WordMeanings>);

impl From<FxHashMap<WordMeaning, Vec<String>>> for MatcherWords {
    fn from(table: FxHashMap<WordMeaning, Vec<String>>) -> Self {
        let mut words: FxHashMap<String, WordMeanings> = FxHashMap::default();
        for (meaning, entries) in table {
            for entry in entries {
                words.entry(entry).or_default().0 |= WordMeanings::of(meaning).0;
            }
        }
        Self(words)
    }
}

impl MatcherWords {
    /// The meanings of an entry that is spelled exactly like this.
    pub fn get(&self, entry: &str) -> Option<WordMeanings> {
        self.0.get(entry).copied()
    }
}
