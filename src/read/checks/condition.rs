//! The conditions of GitHub's and GitLab's jobs, worked out as far as their names are known.

use std::iter::Peekable;
use std::vec::IntoIter;

/// A longer expression is unknown. This also bounds how deep brackets nest.
const MAX_TOKENS: usize = 400;
const OPERATORS: &[&str] = &["&&", "||", "==", "!=", "=~", "!~", "<=", ">=", "<", ">", "!", "(", ")", ",", "[", "]"];
const COMPARISONS: &[&str] = &["==", "!=", "=~", "!~", "<=", ">=", "<", ">"];

/// What is known of an expression's value. `x || true` has a truth and no text.
#[derive(Clone, Debug, Default)]
pub struct ConditionValue {
    pub text: Option<String>,
    pub truth: Option<bool>,
}

struct ConditionReader<'a> {
    tokens: Peekable<IntoIter<&'a str>>,
    value_of: &'a dyn Fn(&str) -> ConditionValue,
}

impl ConditionValue {
    pub const UNKNOWN: Self = Self { text: None, truth: None };

    /// A string. The empty one also stands for null.
    pub fn string(text: &str) -> Self {
        Self { text: Some(text.into()), truth: Some(!text.is_empty()) }
    }

    /// A string, a number or a boolean, as YAML writes it.
    pub fn scalar(text: &str) -> Self {
        let is_false = ["", "0", "false", "null"].contains(&text.to_lowercase().as_str());
        Self { text: Some(text.into()), truth: Some(!is_false) }
    }

    fn boolean(truth: Option<bool>) -> Self {
        Self { text: truth.map(|truth| truth.to_string()), truth }
    }
}

/// The value of an expression. One that does not parse is unknown.
pub fn evaluate(expression: &str, value_of: &dyn Fn(&str) -> ConditionValue) -> ConditionValue {
    let Some(tokens) = tokens(expression) else { return ConditionValue::UNKNOWN };
    let mut reader = ConditionReader { tokens: tokens.into_iter().peekable(), value_of };
    match reader.any_of() {
        Some(value) if reader.tokens.peek().is_none() => value,
        _ => ConditionValue::UNKNOWN,
    }
}

fn tokens(expression: &str) -> Option<Vec<&str>> {
    let mut tokens = Vec::new();
    let mut rest = expression.trim();
    while !rest.is_empty() {
        let (token, later) = rest.split_at(token_length(rest)?);
        tokens.push(token);
        rest = later.trim_start();
    }
    if tokens.len() > MAX_TOKENS { None } else { Some(tokens) }
}

/// The length of the operator, string, pattern or name that a text starts with.
fn token_length(text: &str) -> Option<usize> {
    if let Some(operator) = OPERATORS.iter().find(|operator| text.starts_with(**operator)) {
        return Some(operator.len());
    }
    if let Some(quote) = text.chars().next().filter(|first| "'\"/".contains(*first)) {
        return Some(text[1..].find(quote)? + 2);
    }
    let is_of_name = |character: char| character.is_alphanumeric() || "_-.*${}".contains(character);
    match text.find(|character| !is_of_name(character)) {
        Some(0) => None,
        end => Some(end.unwrap_or(text.len())),
    }
}

/// Each method reads one level of precedence, and gives `None` if the expression does not parse.
impl ConditionReader<'_> {
    fn any_of(&mut self) -> Option<ConditionValue> {
        let mut value = self.all_of()?;
        while self.takes("||") {
            value = first_that_is(true, value, self.all_of()?);
        }
        Some(value)
    }

    fn all_of(&mut self) -> Option<ConditionValue> {
        let mut value = self.comparison()?;
        while self.takes("&&") {
            value = first_that_is(false, value, self.comparison()?);
        }
        Some(value)
    }

    fn comparison(&mut self) -> Option<ConditionValue> {
        let left = self.operand()?;
        let Some(operator) = self.tokens.next_if(|token| COMPARISONS.contains(token)) else { return Some(left) };
        let right = self.operand()?;
        Some(ConditionValue::boolean(match operator {
            "==" => are_equal(&left, &right),
            "!=" => are_equal(&left, &right).map(|equal| !equal),
            // A variable that is not set fits no pattern.
            "=~" if left.truth == Some(false) => Some(false),
            _ => None,
        }))
    }

    fn operand(&mut self) -> Option<ConditionValue> {
        let token = self.tokens.next()?;
        match token {
            "!" => Some(ConditionValue::boolean(self.operand()?.truth.map(|truth| !truth))),
            "(" => {
                let value = self.any_of()?;
                if self.takes(")") { Some(value) } else { None }
            }
            "null" => Some(ConditionValue::string("")),
            _ if OPERATORS.contains(&token) => None,
            _ if token.starts_with(['\'', '"', '/']) => Some(ConditionValue::string(&token[1..token.len() - 1])),
            _ if token.parse::<f64>().is_ok() || ["true", "false"].contains(&token.to_lowercase().as_str()) => {
                Some(ConditionValue::scalar(token))
            }
            _ if self.takes("(") => self.call(token),
            _ => Some((self.value_of)(token)),
        }
    }

    fn call(&mut self, function: &str) -> Option<ConditionValue> {
        let mut arguments = Vec::new();
        while !self.takes(")") {
            arguments.push(self.any_of()?.text.map(|text| text.to_lowercase()));
            self.takes(",");
        }
        Some(ConditionValue::boolean(match (function.to_lowercase().as_str(), &arguments[..]) {
            ("always" | "success", []) => Some(true),
            ("failure" | "cancelled", []) => Some(false),
            ("contains", [Some(whole), Some(part)]) => Some(whole.contains(part)),
            ("startswith", [Some(whole), Some(part)]) => Some(whole.starts_with(part)),
            ("endswith", [Some(whole), Some(part)]) => Some(whole.ends_with(part)),
            _ => None,
        }))
    }

    fn takes(&mut self, wanted: &str) -> bool {
        self.tokens.next_if_eq(&wanted).is_some()
    }
}

/// `||` gives the first of its operands that is true, and `&&` the first that is false. Else each gives its last.
fn first_that_is(truth: bool, left: ConditionValue, right: ConditionValue) -> ConditionValue {
    match left.truth {
        Some(known) if known == truth => left,
        Some(_) => right,
        None if right.truth == Some(truth) => ConditionValue { text: None, truth: Some(truth) },
        None => ConditionValue::UNKNOWN,
    }
}

fn are_equal(left: &ConditionValue, right: &ConditionValue) -> Option<bool> {
    let are_both_false = left.truth == Some(false) && right.truth == Some(false);
    Some(are_both_false || left.text.as_ref()?.eq_ignore_ascii_case(right.text.as_ref()?))
}
