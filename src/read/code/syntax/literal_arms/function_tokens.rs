//! The tokens of one function, and what they say of its parameters and its constants.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{GeneralPath, NamedValue, NamedValues};
use crate::languages::{Field, NodeKind};
use crate::read::code::syntax::calls;
use crate::read::code::syntax::tree::Node;
use crate::runners::file::fits;

pub const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "//", "%"];
/// Calls that hand a value on as it is.
const CONVERSIONS: &[&str] = &["Some", "Ok", "Err", "from", "int*", "uint*", "float*", "str", "String", "Number"];
const OWN_RECEIVERS: &[&str] = &["self", "this", "super"];

/// A token is given by its index.
pub struct FunctionTokens<'a> {
    pub tokens: Vec<Node<'a>>,
    /// How many of them come before the body.
    pub heading: usize,
    pub name: &'a str,
    /// The names that stand for a literal here.
    constants: FxHashMap<&'a str, &'a str>,
}

impl<'a> FunctionTokens<'a> {
    pub fn read(node: Node<'a>, named: &'a NamedValues) -> Option<Self> {
        let name = match node.kind() {
            NodeKind::Function => calls::defined_name(node)?,
            NodeKind::Closure => node.parent().filter(|it| it.kind() == NodeKind::Binding)?.field(Field::Target)?,
            _ => return None,
        };
        let mut tokens = Vec::new();
        for token in node.descendants().filter(|token| is_token(*token)) {
            if matches!(named.get(token.text()), Some(NamedValue::Constant(_))) {
                drop_qualifier(&mut tokens, token.text());
            }
            tokens.push(token);
        }
        let body = node.body();
        let heading = tokens.iter().position(|&token| match body {
            Some(body) => body.contains(token),
            None => token.text().trim() == "do:",
        })?;
        let mut function = Self { tokens, heading, name: name.text(), constants: FxHashMap::default() };
        function.constants = function.constants_used_once(named);
        Some(function)
    }

    /// A constant that a function uses twice is a part of its rule.
    fn constants_used_once(&self, named: &'a NamedValues) -> FxHashMap<&'a str, &'a str> {
        let names = (0..self.tokens.len()).filter(|&index| named.contains_key(self.text(index)));
        let mut constants = FxHashMap::default();
        for (name, mut uses) in names.into_group_map_by(|&index| self.text(index)) {
            let Some(NamedValue::Constant(literal)) = named.get(name) else { continue };
            if ["=", ":="].contains(&self.text(uses[0] + 1)) && self.is_written_literal(uses[0] + 2) {
                uses.remove(0);
            }
            // In a clause, a literal may stand in place of a parameter.
            if let [only] = uses[..]
                && self.tokens[only].kind() == NodeKind::Name
                && (only >= self.heading || self.tokens[only].grammar().text.has_clauses)
            {
                constants.insert(name, literal.as_str());
            }
        }
        constants
    }

    /// Empty past the last token.
    pub fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text().trim())
    }

    /// The text of the token that lies some way before another. Empty before the first.
    pub fn text_before(&self, index: usize, distance: usize) -> &'a str {
        index.checked_sub(distance).map_or("", |earlier| self.text(earlier))
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind() == NodeKind::Name)
    }

    pub fn is_constant(&self, index: usize) -> bool {
        self.constants.contains_key(self.text(index))
    }

    pub fn is_written_literal(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| matches!(token.kind(), NodeKind::Literal | NodeKind::Text))
    }

    pub fn is_literal(&self, index: usize) -> bool {
        self.is_written_literal(index) || self.is_constant(index)
    }

    /// The literal that a token is or stands for, without its quotes.
    pub fn literal(&self, index: usize) -> &'a str {
        match self.constants.get(self.text(index)) {
            Some(literal) => literal,
            None => self.tokens[index].text().trim_matches(['"', '\'']),
        }
    }

    pub fn is_parameter(&self, index: usize) -> bool {
        let name = self.text(index);
        self.is_name(index)
            && name.starts_with(char::is_lowercase)
            && name != self.name
            && !self.is_constant(index)
            && self.tokens[..self.heading].iter().any(|token| token.text() == name)
    }

    fn body(&self) -> Range<usize> {
        self.heading..self.tokens.len()
    }

    /// The innermost branch that a token is in.
    pub fn branch_of(&self, index: usize) -> Option<Node<'a>> {
        self.tokens[index].ancestors().find(|around| matches!(around.kind(), NodeKind::Branch | NodeKind::Unless))
    }

    /// What the body does with an input, other than to throw it. `is_use` picks the tokens that name the input.
    pub fn general_path(&self, is_use: impl Fn(usize) -> bool) -> GeneralPath {
        let mut path = GeneralPath::Ignores;
        for index in self.body().filter(|&index| is_use(index)) {
            if self.tokens[index].ancestors().any(|around| around.kind() == NodeKind::Throw) {
                continue;
            }
            if self.is_computed_with(index) {
                return GeneralPath::Computes;
            }
            path = GeneralPath::Uses;
        }
        path
    }

    /// The first parameter from which the body computes something.
    pub fn computed_parameter(&self) -> Option<&'a str> {
        let index = self.body().find(|&index| self.is_computed_with(index) && self.is_parameter(index))?;
        Some(self.text(index))
    }

    /// Whether a token is an operand of arithmetic, or the first argument of one of the project's functions.
    fn is_computed_with(&self, index: usize) -> bool {
        if ARITHMETIC.contains(&self.text(index + 1)) {
            return true;
        }
        let Some(earlier) = index.checked_sub(2) else { return false };
        if ARITHMETIC.contains(&self.text(index - 1)) {
            return self.is_literal(earlier);
        }
        let is_first_argument =
            self.text(index - 1) == "(" && [")", ","].contains(&self.text(index + 1)) && self.is_name(earlier);
        let is_method = [".", "->"].contains(&self.text_before(index, 3));
        is_first_argument
            && (!is_method || OWN_RECEIVERS.contains(&self.text_before(index, 4)))
            && !fits(CONVERSIONS, self.text(earlier))
    }

    pub fn counts_up(&self) -> bool {
        self.body().any(|index| self.text(index + 1) == "+" && self.text(index + 2) == "1" && self.is_parameter(index))
    }
}

fn is_token(node: Node) -> bool {
    node.is_leaf() && node.kind() != NodeKind::Comment && !["", "\"", "'", "`", "$"].contains(&node.text().trim())
}

/// Takes away what stands before a constant's name in `@edge`, `self::EDGE` or `Fees.EDGE`.
fn drop_qualifier(tokens: &mut Vec<Node>, name: &str) {
    let qualifies = |owner: Node| name.starts_with(char::is_uppercase) || OWN_RECEIVERS.contains(&owner.text());
    let length = match tokens[..] {
        [.., sign] if sign.text() == "@" => 1,
        [.., owner, dot] if [".", "::"].contains(&dot.text()) && qualifies(owner) => 2,
        _ => 0,
    };
    tokens.truncate(tokens.len() - length);
}
