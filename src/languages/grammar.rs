//! A grammar, with the meaning that a data file gives to its nodes and fields.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use strum::EnumCount;

use super::behaviour::{BehaviourPatterns, TypeNodes};
use super::patterns::{LanguagePatterns, TestPatterns, TextPatterns};

pub struct Grammar {
    pub parser: tree_sitter::Language,
    pub text: &'static TextPatterns,
    pub tests: &'static TestPatterns,
    pub behaviour: &'static BehaviourPatterns,
    patterns: &'static LanguagePatterns,
    types: TypeNodes,
    /// What each node means, by tree-sitter's id of its kind.
    kinds: Vec<NodeMeaning>,
    /// Tree-sitter's ids of the fields that each `Field` stands for.
    fields: [Vec<u16>; Field::COUNT],
}

/// What the nodes of one name are.
#[derive(Clone)]
struct NodeMeaning {
    kind: NodeKind,
    /// The nodes that start with one of these words have another kind.
    by_first_word: Vec<(&'static str, NodeKind)>,
}

impl Grammar {
    pub(super) fn new(parser: tree_sitter::Language, patterns: &'static LanguagePatterns) -> Self {
        let mut meanings: FxHashMap<&str, NodeMeaning> = FxHashMap::default();
        for (&kind, entries) in &patterns.nodes {
            for entry in entries {
                let (name, first_word) = split_entry(entry);
                let meaning = meanings.entry(name).or_insert(NodeMeaning::plain(NodeKind::Other));
                match first_word {
                    Some(word) => meaning.by_first_word.push((word, kind)),
                    None => meaning.kind = kind,
                }
            }
        }
        let kinds = (0..parser.node_kind_count() as u16).map(|id| match parser.node_kind_for_id(id) {
            Some(name) if parser.node_kind_is_named(id) => {
                meanings.get(name).cloned().unwrap_or(NodeMeaning::plain(NodeKind::Other))
            }
            _ => NodeMeaning::plain(NodeKind::Symbol),
        });
        let kinds = kinds.collect();
        let mut fields: [Vec<u16>; Field::COUNT] = Default::default();
        for (&field, names) in &patterns.fields {
            let ids = names.iter().filter_map(|name| parser.field_id_for_name(name));
            fields[field as usize] = ids.map(|id| id.get()).collect();
        }
        let behaviour = &patterns.behaviour;
        let types = TypeNodes::new(&parser, &behaviour.types);
        Self { parser, text: &patterns.text, tests: &patterns.tests, behaviour, patterns, types, kinds, fields }
    }

    /// Whether a node only states a type, going by tree-sitter's ids of its parent, its field and itself.
    pub fn states_type(&self, parent: u16, field: u16, kind: u16) -> bool {
        self.types.has(parent, field, kind)
    }

    /// The kind of a node, and the first word of its text if that word decided.
    pub fn kind(&self, id: u16, text: &[u8]) -> (NodeKind, Option<&'static str>) {
        let Some(meaning) = self.kinds.get(usize::from(id)) else { return (NodeKind::Other, None) };
        match meaning.by_first_word.iter().find(|(word, _)| starts_with_word(text, word)) {
            Some(&(word, kind)) => (kind, Some(word)),
            None => (meaning.kind, None),
        }
    }

    /// Whether a node, given by its id and its text, is one of these entries of a data file.
    pub fn is_listed(&self, id: u16, text: &str, entries: &[String]) -> bool {
        let own_name = self.parser.node_kind_for_id(id);
        entries.iter().map(|entry| split_entry(entry)).any(|(name, first_word)| {
            own_name == Some(name) && first_word.is_none_or(|word| starts_with_word(text.as_bytes(), word))
        })
    }

    pub fn has_kind(&self, kind: NodeKind) -> bool {
        self.patterns.nodes.contains_key(&kind)
    }

    pub fn field_ids(&self, field: Field) -> &[u16] {
        &self.fields[field as usize]
    }

    /// The node and field names of a data file that this grammar does not have.
    pub(super) fn names_lacking_from(&self, patterns: &LanguagePatterns) -> Vec<String> {
        let nodes = patterns.nodes.values().flatten().chain(patterns.pieces.node_entries());
        let nodes = nodes.map(|entry| split_entry(entry).0);
        let nodes = nodes.filter(|name| !self.has_visible_node(name)).map(|name| format!("node {name}"));
        let fields = patterns.fields.values().flatten().filter(|name| self.parser.field_id_for_name(name).is_none());
        let types = TypeNodes::new(&self.parser, &patterns.behaviour.types).unknown;
        nodes.chain(fields.map(|name| format!("field {name}"))).chain(types).collect()
    }

    fn has_visible_node(&self, name: &str) -> bool {
        let mut ids = 0..self.parser.node_kind_count() as u16;
        ids.any(|id| self.parser.node_kind_is_named(id) && self.parser.node_kind_for_id(id) == Some(name))
    }
}

impl NodeMeaning {
    fn plain(kind: NodeKind) -> Self {
        Self { kind, by_first_word: Vec::new() }
    }
}

/// An entry under `[nodes]` is a node's name, or its name and its first word: `call def`.
fn split_entry(entry: &str) -> (&str, Option<&str>) {
    match entry.split_once(' ') {
        Some((name, first_word)) => (name, Some(first_word)),
        None => (entry, None),
    }
}

fn starts_with_word(text: &[u8], word: &str) -> bool {
    let Some(rest) = text.strip_prefix(word.as_bytes()) else { return false };
    !rest.first().is_some_and(|next| next.is_ascii_alphanumeric() || b"_.?!".contains(next))
}

/// What a field of a node holds, in any language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, EnumCount)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    /// The name of a function, scope or definition.
    Name,
    /// The type that a scope without a name, or a method outside any scope, adds to.
    ExtendedType,
    /// The body of a function, closure, scope or `try`.
    Body,
    /// What a binding gives a value to.
    Target,
    /// The value of a binding.
    Value,
    /// The name that a call node holds itself, and not in a member.
    Method,
    /// What such a method is called on.
    Receiver,
    Condition,
    /// What a branch runs when its condition holds.
    Consequence,
    /// What it runs otherwise.
    Alternative,
}

/// What a node is, in any language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    Comment,
    Literal,
    Name,
    String,
    /// A string whose text has no node of its own. It is read as one token.
    Text,
    /// Brackets and the like, which a formatter adds and drops.
    Layout,
    /// Stands for nothing. Its children take its place.
    Wrapper,
    Import,
    Function,
    /// A test that the language itself declares, in any file: `test "adds" { … }`.
    Test,
    /// If a grammar has this kind, a function without it is a misreading.
    Parameters,
    Closure,
    /// Gives a value a name, and so may define a function.
    Binding,
    /// A module or class.
    Scope,
    /// Any other thing with a name.
    Definition,
    Attribute,
    InnerAttribute,
    Modifiers,
    /// Holds statements, each of which runs by itself.
    Block,
    Call,
    /// A call whose name stands between its two operands.
    Infix,
    Member,
    Arguments,
    /// A key and its value. One with a single child is a wrapper.
    Option,
    Assert,
    Throw,
    /// Hands an error on, which fails a test.
    Propagation,
    Branch,
    /// A branch that runs when its condition is false.
    Unless,
    /// An `#if` or `#else` that stands before the code that it guards, and not around it.
    Directive,
    DirectiveEnd,
    Loop,
    Return,
    Yield,
    /// Values in brackets: an array, a tuple or a map.
    List,
    Try,
    Handler,
    /// A keyword or punctuation.
    Symbol,
    /// Code that the grammar could not place. No data file names this kind.
    Unplaced,
    Other,
}
