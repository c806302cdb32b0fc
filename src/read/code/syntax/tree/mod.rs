//! A syntax tree as one flat list, so that nothing that reads it needs recursion.

mod excerpts;

use std::ops::{ControlFlow, Range};

use tree_sitter::{ParseOptions, ParseState, Parser, TreeCursor};

use crate::languages::{Field, Grammar, NodeKind};

/// The parser reports once in a hundred steps. Recovery from an error can take quadratic time, so it gets this many.
const MAX_REPORTS_IN_RECOVERY: usize = 400;

/// The line at which the parser gave up on a file.
#[derive(Clone, Copy, Debug)]
pub struct SyntaxError(pub usize);

struct NodeData {
    kind: NodeKind,
    /// The grammar's own id for its kind.
    kind_id: u16,
    states_type: bool,
    field: u16,
    line: u32,
    bytes: Range<u32>,
    parent: u32,
    /// The index after its last descendant.
    end: u32,
}

pub struct Tree<'a> {
    pub grammar: &'static Grammar,
    pub text: &'a str,
    /// Whether the grammar rejects any part of the text.
    pub has_errors: bool,
    /// The offsets of the brackets that the parser had to imagine.
    pub missing_brackets: Vec<usize>,
    /// Each node comes before its children.
    entries: Vec<NodeData>,
}

/// A node of the grammar's tree whose children are being copied.
struct OpenNode {
    /// The entry that its children go under: its own or, for a wrapper, its parent's.
    entry: u32,
    /// A wrapper hands its field to the children that have none.
    handed_field: u16,
    /// Tree-sitter's id of its kind.
    kind_id: u16,
    states_type: bool,
}

impl<'a> Tree<'a> {
    /// Reads past the parts that the grammar rejects.
    pub fn parse(text: &'a str, grammar: &'static Grammar) -> Result<Self, SyntaxError> {
        let parsed = parse_repaired(text, grammar, MAX_REPORTS_IN_RECOVERY);
        Ok(Self::flatten(&parsed.map_err(|offset| SyntaxError(crate::text::line_at(text, offset)))?, text, grammar))
    }

    /// The tree of a text that the grammar accepts whole.
    pub fn parse_faultless(text: &'a str, grammar: &'static Grammar) -> Option<Self> {
        let parsed = parse_repaired(text, grammar, 0).ok()?;
        if parsed.root_node().has_error() { None } else { Some(Self::flatten(&parsed, text, grammar)) }
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    fn flatten(parsed: &tree_sitter::Tree, text: &'a str, grammar: &'static Grammar) -> Self {
        let root = parsed.root_node();
        let entries = Vec::with_capacity(root.descendant_count());
        let mut tree = Self { grammar, text, has_errors: root.has_error(), missing_brackets: Vec::new(), entries };
        let mut cursor = parsed.walk();
        let mut open: Vec<OpenNode> = Vec::new();
        let mut keyword = None;
        loop {
            if let Some(opened) = tree.add(&cursor, open.last(), &mut keyword)
                && cursor.goto_first_child()
            {
                open.push(opened);
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(closed) = open.pop() else { return tree };
                cursor.goto_parent();
                tree.entries[closed.entry as usize].end = tree.entries.len() as u32;
            }
        }
    }

    /// The line of the next entry. The parser's own count is off where a repair covers a line break.
    fn line_at(&self, start: usize) -> u32 {
        let (from, line) = self.entries.last().map_or((0, 1), |last| (last.bytes.start as usize, last.line));
        let between = self.text.as_bytes().get(from..start.min(self.text.len())).unwrap_or_default();
        line + between.iter().filter(|&&byte| byte == b'\n').count() as u32
    }

    /// Copies one node, and says where its children go if they matter.
    /// `keyword` holds the bytes of the last word that decided the kind of a node.
    fn add(
        &mut self,
        cursor: &TreeCursor,
        around: Option<&OpenNode>,
        keyword: &mut Option<Range<usize>>,
    ) -> Option<OpenNode> {
        let node = cursor.node();
        let bytes = node.start_byte()..node.end_byte();
        let kind_id = node.kind_id();
        let (mut kind, first_word) =
            self.grammar.kind(kind_id, self.text.as_bytes().get(bytes.clone()).unwrap_or_default());
        if let Some(word) = first_word {
            *keyword = Some(bytes.start..bytes.start + word.len());
        } else if keyword.as_ref() == Some(&bytes) {
            kind = NodeKind::Symbol;
        }
        if self.has_errors && node.is_error() {
            kind = NodeKind::Unplaced;
        } else if self.has_errors && node.is_missing() && is_bracket(node.kind()) {
            self.missing_brackets.push(bytes.start);
        }
        let parent = around.map_or(0, |around| around.entry);
        let field = match (cursor.field_id(), around) {
            (Some(own), _) => own.get(),
            (None, Some(around)) if kind != NodeKind::Symbol => around.handed_field,
            (None, _) => 0,
        };
        let states_type =
            around.is_some_and(|around| around.states_type || self.grammar.states_type(around.kind_id, field, kind_id));
        if kind == NodeKind::Wrapper && node.child_count() > 0 || kind == NodeKind::Option && node.child_count() == 1 {
            return Some(OpenNode { entry: parent, handed_field: field, kind_id, states_type });
        }
        let entry = self.entries.len() as u32;
        let line = self.line_at(bytes.start);
        let bytes = bytes.start as u32..bytes.end as u32;
        self.entries.push(NodeData { kind, kind_id, states_type, field, line, bytes, parent, end: entry + 1 });
        match kind {
            NodeKind::Comment | NodeKind::Literal | NodeKind::Text => None,
            _ => Some(OpenNode { entry, handed_field: 0, kind_id, states_type }),
        }
    }
}

pub fn is_bracket(text: &str) -> bool {
    matches!(text, "(" | ")" | "[" | "]" | "{" | "}")
}

/// Fails with the offset at which the parser gave up.
fn parse_repaired(text: &str, grammar: &Grammar, patience: usize) -> Result<tree_sitter::Tree, usize> {
    // Some grammars want the last line ended.
    let mut shown = [text, "\n"].concat().into_bytes();
    let (first, later): (Vec<_>, Vec<_>) = grammar.text.repairs.iter().partition(|repair| repair.always);
    first.iter().for_each(|repair| repair.apply(&mut shown));
    if !later.is_empty() {
        match run_parser(&shown, grammar, 0) {
            Ok(tree) if !tree.root_node().has_error() => return Ok(tree),
            _ => later.iter().for_each(|repair| repair.apply(&mut shown)),
        }
    }
    run_parser(&shown, grammar, patience)
}

/// `patience` is how often the parser may report that it is recovering from an error.
fn run_parser(text: &[u8], grammar: &Grammar, patience: usize) -> Result<tree_sitter::Tree, usize> {
    let mut parser = Parser::new();
    parser.set_language(&grammar.parser).map_err(|_| 0usize)?;
    let mut reached = 0;
    let mut reports_in_recovery = 0;
    let mut stop_when_lost = |state: &ParseState| {
        reached = state.current_byte_offset();
        reports_in_recovery += usize::from(state.has_error());
        if reports_in_recovery > patience { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
    let options = ParseOptions::new().progress_callback(&mut stop_when_lost);
    parser.parse_with_options(&mut read, None, Some(options)).ok_or(reached)
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree<'a>,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a NodeData {
        &self.tree.entries[self.index as usize]
    }

    fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    pub fn grammar(self) -> &'static Grammar {
        self.tree.grammar
    }

    pub fn kind(self) -> NodeKind {
        self.entry().kind
    }

    /// Whether one of these entries of a data file names it.
    pub fn is_listed(self, entries: &[String]) -> bool {
        self.kind() != NodeKind::Symbol && self.grammar().is_listed(self.entry().kind_id, self.text(), entries)
    }

    pub fn is_in_field(self, field: Field) -> bool {
        self.grammar().field_ids(field).contains(&self.entry().field)
    }

    /// Whether it is, or lies in, an annotation or a declaration of a type.
    pub fn states_type(self) -> bool {
        self.entry().states_type
    }

    /// The line on which its last token starts.
    pub fn last_line(self) -> usize {
        self.descendants().next_back().unwrap_or(self).line()
    }

    pub fn line(self) -> usize {
        self.entry().line as usize
    }

    pub fn bytes(self) -> Range<usize> {
        let (bytes, length) = (&self.entry().bytes, self.tree.text.len());
        length.min(bytes.start as usize)..length.min(bytes.end as usize)
    }

    pub fn text(self) -> &'a str {
        self.tree.text.get(self.bytes()).unwrap_or_default()
    }

    pub fn is_leaf(self) -> bool {
        self.entry().end == self.index + 1
    }

    pub fn contains(self, other: Self) -> bool {
        (self.index..self.entry().end).contains(&other.index)
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.entry().parent))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Itself and all below it, in the order of the text.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (self.index..self.entry().end).map(move |index| self.at(index))
    }

    /// The node's children, without keywords, punctuation and comments.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.all_children().filter(|child| !matches!(child.kind(), NodeKind::Symbol | NodeKind::Comment))
    }

    pub fn all_children(self) -> impl Iterator<Item = Self> {
        let inside = move |index: u32| (index < self.entry().end).then(|| self.at(index));
        std::iter::successors(inside(self.index + 1), move |child| inside(child.entry().end))
    }

    /// All the nodes that start before it, nearest first.
    pub fn preceding(self) -> impl Iterator<Item = Self> {
        (0..self.index).rev().map(move |index| self.at(index))
    }

    /// The siblings before it, nearest first.
    pub fn earlier(self) -> impl Iterator<Item = Self> {
        let previous = |node: &Self| {
            let (parent, last) = (node.parent()?, node.at(node.index - 1));
            (last != parent).then(|| [last].into_iter().chain(last.ancestors()).find(|n| n.parent() == Some(parent)))?
        };
        std::iter::successors(previous(&self), previous)
    }

    pub fn child(self, kind: NodeKind) -> Option<Self> {
        self.all_children().find(|child| child.kind() == kind)
    }

    pub fn field(self, field: Field) -> Option<Self> {
        let mut ids = self.grammar().field_ids(field).iter();
        ids.find_map(|&id| self.all_children().find(|child| child.entry().field == id))
    }

    /// The body of a function, closure, scope or `try`. A grammar may have no field for it.
    pub fn body(self) -> Option<Self> {
        self.field(Field::Body).or_else(|| self.children().find(|child| child.is_code_block()))
    }

    /// Whether it holds statements.
    pub fn is_code_block(self) -> bool {
        matches!(self.kind(), NodeKind::Block | NodeKind::Closure)
    }

    pub fn is_string(self) -> bool {
        matches!(self.kind(), NodeKind::String | NodeKind::Text)
    }
}
