//! Takes an assertion apart into the meanings of its words and its operands, whatever the style:
//! `assert a == b`, `assertEqual(a, b)`, `expect(a).toBe(b)`, `assertThat(a, is(b))` or `a shouldBe b`.

use super::lexemes::{self, Lexeme, LexemeKind, NameReading, Phrase};
use crate::languages::{TestPatterns, WordMeaning as Meaning, WordMeanings};
use crate::read::code::syntax::calls::spaced;

/// How many matchers may lie inside each other.
const MAX_MATCHERS: usize = 6;

/// The meanings that settle what an assertion checks.
const DECIDING: [Meaning; 14] = [
    Meaning::Equal,
    Meaning::Above,
    Meaning::Below,
    Meaning::Contains,
    Meaning::Among,
    Meaning::Partly,
    Meaning::Size,
    Meaning::Type,
    Meaning::Present,
    Meaning::Absent,
    Meaning::Defined,
    Meaning::Throws,
    Meaning::Error,
    Meaning::Warns,
];

/// The meanings of an operator that stands between two operands.
const COMPARING: [Meaning; 6] =
    [Meaning::Equal, Meaning::Above, Meaning::Below, Meaning::Among, Meaning::Partly, Meaning::Type];

pub struct AssertionSentence<'a> {
    tests: &'a TestPatterns,
    pub meanings: WordMeanings,
    pub operands: Vec<Phrase<'a>>,
    /// The names in its chain of calls whose meaning is not known.
    pub unknown_names: Vec<Phrase<'a>>,
}

impl<'a> AssertionSentence<'a> {
    pub fn of_assertion(phrase: Phrase<'a>, tests: &'a TestPatterns) -> Self {
        let mut sentence = Self::empty(tests);
        sentence.read_assertion(phrase);
        sentence.open_matchers();
        sentence
    }

    /// The assertion that a condition is false, which `if condition { fail() }` makes.
    pub fn of_failing_condition(condition: Phrase<'a>, tests: &'a TestPatterns) -> Self {
        let mut sentence = Self::empty(tests);
        sentence.add(Meaning::Not);
        sentence.read_condition(condition);
        sentence.open_matchers();
        sentence
    }

    fn empty(tests: &'a TestPatterns) -> Self {
        Self { tests, meanings: WordMeanings::default(), operands: Vec::new(), unknown_names: Vec::new() }
    }

    fn add(&mut self, meaning: Meaning) {
        self.meanings = self.meanings.joined(WordMeanings::of(meaning));
    }

    fn name(&self, lexeme: &Lexeme) -> Option<NameReading> {
        let is_name = matches!(lexeme.kind, LexemeKind::Word | LexemeKind::Constant);
        if is_name { Some(NameReading::of(lexeme.text, &self.tests.matchers)) } else { None }
    }

    fn is_decided(&self) -> bool {
        self.meanings.has_any(&DECIDING) || self.meanings.has_any(&[Meaning::And, Meaning::Or, Meaning::Wildcard])
    }

    fn read_assertion(&mut self, phrase: Phrase<'a>) {
        let starting = [Meaning::Asserts, Meaning::Should, Meaning::Throws, Meaning::Warns];
        let names: Vec<_> =
            lexemes::outermost(phrase).filter_map(|(position, lexeme)| Some((position, self.name(lexeme)?))).collect();
        let start = names.iter().find(|(_, name)| name.is_known && name.meanings.has(Meaning::Should));
        let start = start.filter(|(position, _)| *position > 0);
        let start = start.or_else(|| names.iter().find(|(_, name)| name.meanings.has_any(&starting)));
        if start.is_none() && self.read_comparison(phrase) {
            return;
        }
        let start = start.or_else(|| names.iter().find(|(position, name)| *position > 0 && name.is_known));
        let Some(&(position, name)) = start else {
            self.unknown_names.push(phrase);
            return;
        };
        let subject = without_last_dot(&phrase[..position]);
        if name.meanings.has(Meaning::Should) && !subject.is_empty() {
            self.operands.push(subject);
        }
        self.read_chain(&phrase[position..]);
        if let [[handle], _, ..] = self.operands[..]
            && self.tests.handles.is_match(handle.text)
        {
            self.operands.remove(0);
        }
    }

    /// Reads names, each with its arguments in brackets or after a space.
    fn read_chain(&mut self, mut rest: Phrase<'a>) {
        let mut follows_name = false;
        while let Some(first) = rest.first() {
            let group = lexemes::leading_group(rest);
            let is_whole_rest = first.text == "(" && group.is_some_and(|(_, after)| after.is_empty());
            let is_attached = !first.follows_space || first.is_dot() || is_whole_rest;
            if follows_name && !is_attached && first.kind != LexemeKind::Callback {
                self.operands.extend(lexemes::split_at_commas(rest));
                return;
            }
            follows_name = false;
            if let Some((inside, after)) = group {
                self.operands.extend(lexemes::split_at_commas(inside));
                rest = after;
                continue;
            }
            if let Some(name) = self.name(first) {
                self.meanings = self.meanings.joined(name.meanings);
                if !name.is_known {
                    self.unknown_names.push(&rest[..1]);
                }
                if name.is_one_word
                    && name.meanings.has(Meaning::Article)
                    && lexemes::leading_group(&rest[1..]).is_some()
                {
                    self.add(Meaning::Type);
                }
                follows_name = true;
            } else if first.kind == LexemeKind::Callback {
                self.operands.push(&rest[..1]);
            } else if !first.is_dot() {
                self.unknown_names.push(rest);
                return;
            }
            rest = &rest[1..];
        }
    }

    /// Looks inside the operands for as long as the words around them leave the check open.
    fn open_matchers(&mut self) {
        for _ in 0..MAX_MATCHERS {
            if !self.unknown_names.is_empty() || !self.open_one_matcher() {
                return;
            }
        }
    }

    /// Says whether there was anything to open.
    fn open_one_matcher(&mut self) -> bool {
        if self.open_compared_truth() {
            return true;
        }
        if self.is_decided() {
            return false;
        }
        if let Some(position) = (1..self.operands.len()).find(|&position| self.is_matcher(self.operands[position])) {
            let matcher = lexemes::unbracketed(self.operands[position]);
            self.operands.truncate(position);
            if !self.read_comparison(matcher) {
                self.read_chain(matcher);
            }
            return true;
        }
        if self.meanings.has(Meaning::Be) && !self.meanings.has(Meaning::True) && self.operands.len() > 1 {
            self.add(Meaning::Equal);
            return true;
        }
        if self.meanings.has(Meaning::TypeName) {
            self.add(Meaning::Type);
            return false;
        }
        // The other operands are its message.
        let Some(&condition) = self.operands.iter().find(|operand| !is_text(operand)) else { return false };
        self.operands.clear();
        self.read_condition(condition);
        true
    }

    /// `assertEqual(true, condition)` only says that the condition holds.
    fn open_compared_truth(&mut self) -> bool {
        let is_plain_equality = self.meanings.has(Meaning::Equal) && !self.meanings.has_any(&DECIDING[1..]);
        let [left, right] = self.operands[..] else { return false };
        let (truth, condition) = match (self.truth(left), self.truth(right)) {
            (_, Some(truth)) if is_plain_equality => (truth, left),
            (Some(truth), _) if is_plain_equality => (truth, right),
            _ => return false,
        };
        let is_negated = self.meanings.has(Meaning::Not) != truth.meanings.has(Meaning::Not);
        self.meanings = if is_negated { WordMeanings::of(Meaning::Not) } else { WordMeanings::default() };
        self.operands.clear();
        self.read_condition(condition);
        true
    }

    /// The meaning of an operand that is `true` or `false`.
    fn truth(&self, operand: Phrase) -> Option<NameReading> {
        let [only] = operand else { return None };
        self.name(only).filter(|name| only.kind == LexemeKind::Constant && name.means(Meaning::True))
    }

    /// Whether an operand is a matcher, such as `equalTo(6)` or `be_nil`, and no value.
    fn is_matcher(&self, operand: Phrase) -> bool {
        let operand = lexemes::unbracketed(operand);
        let Some(first) = operand.first() else { return false };
        if first.kind == LexemeKind::Sign {
            return first.listed_meanings(&self.tests.matchers).has_any(&COMPARING);
        }
        if first.kind != LexemeKind::Word {
            return false;
        }
        let name = NameReading::of(first.text, &self.tests.matchers);
        let has_arguments = operand.get(1).is_some_and(|next| next.kind != LexemeKind::Sign && next.text != "[");
        if name.meanings.has(Meaning::Bare) {
            return true;
        }
        if has_arguments {
            let is_value = name.is_one_word && first.text.starts_with(char::is_uppercase) && is_wrapper(name);
            let has_meaning = name.meanings != WordMeanings::of(Meaning::Filler);
            return name.is_known && has_meaning && !is_value;
        }
        // `isEmpty` and `throwsFormatException` are matchers, and `emptyList` is a variable.
        let first_word = spaced(first.text).split(' ').next().and_then(|word| self.tests.matchers.get(word));
        let first_word = first_word.unwrap_or_default();
        !name.is_one_word && (first_word.has(Meaning::Throws) || name.is_known && first_word.has(Meaning::Be))
    }

    fn read_condition(&mut self, condition: Phrase<'a>) {
        let words = &self.tests.matchers;
        let mut condition = lexemes::unbracketed(condition);
        // Inside a name such as `greaterOrEqual` these two words join nothing, so the table has them as fillers.
        for (joint, word) in [(Meaning::Or, "or"), (Meaning::And, "and")] {
            let is_word = |lexeme: &Lexeme| lexeme.kind == LexemeKind::Word && lexeme.text == word;
            let terms = lexemes::split(condition, |lexeme| is_word(lexeme) || lexeme.listed_meanings(words).has(joint));
            if terms.len() > 1 {
                self.add(joint);
                self.operands = terms;
                return;
            }
        }
        if let [first, rest @ ..] = condition
            && first.listed_meanings(words) == WordMeanings::of(Meaning::Not)
        {
            self.add(Meaning::Not);
            // The next round reads what is negated.
            self.operands = vec![rest];
            return;
        }
        if self.read_comparison(condition) {
            return;
        }
        if let [first, rest @ ..] = condition
            && first.text == "try"
        {
            condition = rest;
        }
        if !self.read_predicate(condition) {
            self.add(Meaning::Present);
            self.operands.push(condition);
        }
    }

    /// Reads `a == b` or `a not in b`, and says whether the phrase is such a comparison.
    fn read_comparison(&mut self, phrase: Phrase<'a>) -> bool {
        let Some((position, _)) = lexemes::outermost(phrase).find(|&(position, _)| self.is_operator(phrase, position))
        else {
            return false;
        };
        let words = &self.tests.matchers;
        let operator = phrase[position].listed_meanings(words);
        self.meanings = self.meanings.joined(operator);
        let mut left = &phrase[..position];
        let mut right = &phrase[position + 1..];
        if let [before @ .., last] = left
            && last.text == "not"
        {
            self.add(Meaning::Not);
            left = before;
        }
        if let [first, after @ ..] = right
            && first.text == "not"
        {
            self.add(Meaning::Not);
            right = after;
        }
        if operator.has(Meaning::Be) {
            let is_type =
                matches!(right, [name] if name.kind == LexemeKind::Word && name.text.starts_with(char::is_uppercase));
            self.add(if is_type { Meaning::Type } else { Meaning::Equal });
        }
        // In `be > 0`, the subject came earlier.
        if self.operands.is_empty() {
            self.operands.push(left);
        }
        self.operands.push(right);
        true
    }

    fn is_operator(&self, phrase: Phrase, position: usize) -> bool {
        let lexeme = &phrase[position];
        let meanings = lexeme.listed_meanings(&self.tests.matchers);
        match lexeme.kind {
            LexemeKind::Sign => meanings.has_any(&COMPARING),
            LexemeKind::Word => {
                let is_between = position > 0 && phrase.get(position + 1).is_some_and(|next| next.follows_space);
                is_between && lexeme.follows_space && matches!(lexeme.text, "is" | "in" | "instanceof")
            }
            _ => false,
        }
    }

    /// Reads `a.contains(b)` or `isinstance(a, b)`, and says whether the phrase ends in such a name.
    fn read_predicate(&mut self, phrase: Phrase<'a>) -> bool {
        let last_word = lexemes::outermost(phrase).filter(|(_, lexeme)| lexeme.kind == LexemeKind::Word).last();
        let Some((position, lexeme)) = last_word else { return false };
        let name = NameReading::of(lexeme.text, &self.tests.matchers);
        let is_called = position + 1 < phrase.len() && phrase[position + 1].text != "[";
        let is_check = name.meanings.has_any(&DECIDING) || name.meanings.has(Meaning::Be);
        let is_variable = !is_called && (position == 0 || name.is_one_word && !name.meanings.has(Meaning::Absent));
        if !name.is_known || !is_check || is_variable {
            return false;
        }
        let subject = without_last_dot(&phrase[..position]);
        let is_module = matches!(subject, [only] if self.name(only).is_some_and(|name| name.means(Meaning::Filler)));
        let has_two_arguments = lexemes::leading_group(&phrase[position + 1..])
            .is_some_and(|(inside, _)| lexemes::split_at_commas(inside).len() > 1);
        let is_namespace = is_module && has_two_arguments;
        if !subject.is_empty() && !is_namespace {
            self.operands.push(subject);
        }
        self.read_chain(&phrase[position..]);
        if !self.is_decided() {
            self.add(if name.meanings.has(Meaning::TypeName) { Meaning::Type } else { Meaning::Equal });
        }
        true
    }
}

fn without_last_dot(phrase: Phrase<'_>) -> Phrase<'_> {
    match phrase {
        [before @ .., last] if last.is_dot() => before,
        _ => phrase,
    }
}

fn is_text(phrase: Phrase) -> bool {
    phrase.first().is_some_and(|first| first.kind == LexemeKind::Text) && lexemes::outermost(phrase).count() == 1
}

/// `Some(6)` and `Err(why)` are values, though their names are words of assertions too.
fn is_wrapper(name: NameReading) -> bool {
    name.meanings.has_any(&[Meaning::Present, Meaning::Error, Meaning::TypeName])
}
