//! The arms that are not spelt as a comparison with a literal, and then a value.

use std::ops::Range;

use itertools::Itertools;

use super::branches::EQUALS;
use super::function_tokens::{ARITHMETIC, FunctionTokens};
use super::{GeneralPath, LiteralArm, NamedValue, NamedValues};
use crate::runners::file::fits;

/// What stands between a key of a map and its value.
const MAP_SIGNS: &[&str] = &[":", "=>", "to", "->"];
/// The methods that give the value of a key.
const LOOKUPS: &[&str] = &["get*", "Get*", "TryGet*", "fetch*", "at", "find"];
/// How many tokens after a table's name show whether a parameter is looked up in it.
const MAX_LOOKUP_TOKENS: usize = 6;

impl FunctionTokens<'_> {
    /// The arm of `{17: 42}.get(n, n * 2)`, `16 < n < 18`, `abs(n - 17) < 0.001` or `if n == 17 { fee = 42 }`.
    pub fn roundabout_arm(&self, index: usize, subject: &str) -> Option<LiteralArm> {
        self.literal(index).parse::<f64>().ok()?;
        let arm = if let Some(value) = self.mapped_value(index) {
            self.arm(index, subject, value)?
        } else if let Some(input) = self.only_number_in_range(index, subject) {
            LiteralArm { input: input.to_string(), ..self.arm(index, subject, self.value_after(index))? }
        } else if self.is_nearly_equal(index, subject) {
            self.arm(index, subject, self.value_after(index))?
        } else {
            self.arm(index, subject, self.assigned_value(index, subject)?)?
        };
        Some(LiteralArm { is_roundabout: true, ..arm })
    }

    /// An arm for each row of the table that a token names, if a parameter is looked up in it there.
    pub fn table_arms(&self, index: usize, named: &NamedValues) -> Vec<LiteralArm> {
        let Some(NamedValue::Table(rows)) = named.get(self.text(index)) else { return Vec::new() };
        let Some(key) = self.looked_up_key(index).filter(|&key| self.is_parameter(key)) else { return Vec::new() };
        let arms = rows.iter().map(|(input, values)| LiteralArm {
            line: self.tokens[index].line(),
            subject: self.text(key).into(),
            input: input.clone(),
            values: values.clone(),
            names: vec![self.text(index).into()],
            is_case: true,
            is_roundabout: true,
            general_path: GeneralPath::Ignores,
        });
        arms.collect()
    }

    /// The `n` of `table[n]`, `table.get(n)` or `Map.get(@table, n)`.
    fn looked_up_key(&self, table: usize) -> Option<usize> {
        // A key may be borrowed, or be a tuple.
        let is_extra = |index: usize| matches!((self.text(index - 1), self.text(index)), (_, "&") | ("[" | "(", "("));
        let later = (table + 1..=table + MAX_LOOKUP_TOKENS).filter(|&index| !is_extra(index)).collect_vec();
        match later.iter().map(|&index| self.text(index)).collect_vec()[..] {
            ["[", _, "]" | ",", ..] => Some(later[1]),
            [".", method, "(", _, ")" | ",", ..] if fits(LOOKUPS, method) => Some(later[3]),
            [",", _, ")" | ",", ..] if (2..=3).any(|distance| fits(LOOKUPS, self.text_before(table, distance))) => {
                Some(later[1])
            }
            _ => None,
        }
    }

    /// The value of a key, if that is the only one of its map. A longer map has other arms that no test has.
    fn mapped_value(&self, index: usize) -> Option<Range<usize>> {
        let opener = self.text_before(index, 1);
        let sign = self.text(index + 1);
        let is_call_of_map = sign == "," && self.text_before(index, 4) == "Map";
        // `items[17:42]` is a slice.
        let is_slice = opener == "[" && self.is_name(index.checked_sub(2)?);
        let is_only_row = ["{", "[", "("].contains(&opener) && ["}", "]", ")"].contains(&self.text(index + 3));
        let is_row = MAP_SIGNS.contains(&sign) && !is_slice || is_call_of_map;
        if is_only_row && is_row { Some(index + 2..index + 3) } else { None }
    }

    /// The one whole number in a range whose lower bound is a token.
    fn only_number_in_range(&self, index: usize, subject: &str) -> Option<u64> {
        let words = (index.checked_sub(2)?..index + 5).map(|at| self.text(at)).collect_vec();
        let (low, above, below, high) = match words[..] {
            [name, above @ (">" | ">="), low, "&&" | "and", again, below, high] if name == subject && again == name => {
                (low, above, below, high)
            }
            [_, _, low, above @ ("<" | "<="), name, below, high] if name == subject => (low, above, below, high),
            _ => return None,
        };
        let first = low.parse::<u64>().ok()?.checked_add(u64::from(!above.ends_with('=')))?;
        let last = high.parse::<u64>().ok()?.checked_sub(u64::from(below == "<"))?;
        if first == last && below.starts_with('<') { Some(first) } else { None }
    }

    /// `abs(n - 17.5) < 0.001`, or `isclose(n, 17.5)`.
    fn is_nearly_equal(&self, index: usize, subject: &str) -> bool {
        let is_narrow = self.text(index + 2) == "<" && self.text(index + 3).parse().is_ok_and(|width: f64| width < 1.0);
        let function = self.text_before(index, 4);
        self.text_before(index, 2) == subject
            && (function == "isclose" || fits(&["*abs", "Abs"], function) && is_narrow)
    }

    /// What the branch on a literal gives to the variable that the function returns.
    fn assigned_value(&self, index: usize, subject: &str) -> Option<Range<usize>> {
        if !EQUALS.contains(&self.sign_before(index)) || self.text_before(index, 2) != subject {
            return None;
        }
        let mut rest = index + 1..self.tokens.len();
        let target = rest.find(|&at| ![")", "{", ":", "then"].contains(&self.text(at)))?;
        let returned = rest.rfind(|&at| !["}", ";", "end"].contains(&self.text(at)))?;
        let variable = self.text(target);
        let is_result = self.text(target + 1) == "=" && variable == self.text(returned) && variable != subject;
        if is_result && !ARITHMETIC.contains(&self.text(target + 3)) { Some(target + 2..target + 3) } else { None }
    }
}
