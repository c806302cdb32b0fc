//! The `[behaviour]` table of a data file: the code that can change without changing what a test could see.

use serde::Deserialize;

use crate::text::names::NamePatterns;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BehaviourPatterns {
    /// The nodes that only state a type: `node` anywhere, `parent>node`, or `parent:field`.
    pub types: Vec<String>,
    /// Keywords and names that mean nothing by themselves, such as modifiers.
    pub inert_words: Vec<String>,
    /// What starts a statement that does nothing when it runs.
    pub inert_starts: Vec<String>,
    /// Outside a function, a statement that has one of these names does nothing.
    pub inert_names: Vec<String>,
    /// Attributes that speak only to compilers, linters and readers.
    pub inert_attributes: NamePatterns,
    /// What starts a line that builds the next item only with an optional feature.
    pub feature_switches: Vec<String>,
    /// What a bundler writes at the top or the end of the files that it builds.
    pub bundle_marks: Vec<String>,
    /// Calls whose strings are messages, as those of a `throw` are.
    pub message_calls: NamePatterns,
    /// A call that joins one of `loggers` to one of `log_levels` only logs.
    pub loggers: NamePatterns,
    pub log_levels: NamePatterns,
    /// Functions that only log, and need no logger.
    pub log_functions: NamePatterns,
}

/// The entries of `types`, by tree-sitter's ids.
pub(super) struct TypeNodes {
    anywhere: Vec<bool>,
    by_parent: Vec<Vec<TypedChild>>,
    /// The entries that name something which the grammar lacks.
    pub unknown: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TypedChild {
    Kind(u16),
    Field(u16),
}

impl TypeNodes {
    pub fn new(parser: &tree_sitter::Language, entries: &[String]) -> Self {
        let count = parser.node_kind_count();
        let mut nodes = Self { anywhere: vec![false; count], by_parent: vec![Vec::new(); count], unknown: Vec::new() };
        for entry in entries {
            if nodes.add(parser, entry).is_none() {
                nodes.unknown.push(entry.clone());
            }
        }
        nodes
    }

    fn add(&mut self, parser: &tree_sitter::Language, entry: &str) -> Option<()> {
        let (parent, child) = if let Some((parent, child)) = entry.split_once('>') {
            (parent, TypedChild::Kind(kind_id(parser, child)?))
        } else if let Some((parent, field)) = entry.split_once(':') {
            (parent, TypedChild::Field(parser.field_id_for_name(field)?.get()))
        } else {
            *self.anywhere.get_mut(usize::from(kind_id(parser, entry)?))? = true;
            return Some(());
        };
        self.by_parent.get_mut(usize::from(kind_id(parser, parent)?))?.push(child);
        Some(())
    }

    pub fn has(&self, parent: u16, field: u16, kind: u16) -> bool {
        let children = self.by_parent.get(usize::from(parent)).map_or(&[][..], Vec::as_slice);
        self.anywhere.get(usize::from(kind)) == Some(&true)
            || children.contains(&TypedChild::Kind(kind))
            || children.contains(&TypedChild::Field(field))
    }
}

fn kind_id(parser: &tree_sitter::Language, name: &str) -> Option<u16> {
    match parser.id_for_node_kind(name, true) {
        0 => None,
        id => Some(id),
    }
}
