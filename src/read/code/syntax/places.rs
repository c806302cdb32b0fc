//! What kind of place an offset of a source file is.

use std::ops::Range;

use super::SourceFile;
use super::calls::Attribute;
use super::literal_arms::{self, LiteralArms, NamedValues};
use super::outline::Outline;
use super::tree::{Node, Tree};
use crate::languages::NodeKind;

/// A file, parsed.
pub struct ParsedFile<'a> {
    source: SourceFile<'a>,
    tree: Tree<'a>,
    /// The items of a production file that only tests build.
    test_items: Vec<Range<usize>>,
}

impl<'a> ParsedFile<'a> {
    /// None if the parser gives up.
    pub fn new(source: SourceFile<'a>) -> Option<Self> {
        let tree = Tree::parse(source.text, source.language.grammar()).ok()?;
        Some(Self::of_tree(source, tree))
    }

    /// Leaves out the items that an earlier text of the file has too, where it can.
    pub fn changed_since(source: SourceFile<'a>, earlier: &str) -> Option<Self> {
        if let Some(excerpt) = source.items_changed_since(earlier)
            && let Some(tree) = Tree::parse_excerpt(&excerpt, source.language)
        {
            return Some(Self::of_tree(source, tree.placed_in(source.text, &excerpt)));
        }
        Self::new(source)
    }

    fn of_tree(source: SourceFile<'a>, tree: Tree<'a>) -> Self {
        let test_items = Outline::test_items(&tree, source).into_iter().map(|item| item.bytes).collect();
        Self { source, tree, test_items }
    }

    /// Whether it is outside strings and comments.
    pub fn is_code_at(&self, offset: usize) -> bool {
        !matches!(
            self.node_at(offset).kind(),
            NodeKind::Comment | NodeKind::Literal | NodeKind::Text | NodeKind::String
        )
    }

    pub fn is_inline_test_at(&self, offset: usize) -> bool {
        self.test_items.iter().any(|item| item.contains(&offset))
    }

    /// Whether the code at an offset always runs as the file is loaded, and is not the last step of a script.
    pub fn runs_on_load_at(&self, offset: usize) -> bool {
        let node = self.node_at(offset);
        // A misread function, and the text of a macro, only seem to be at the top of the file.
        if self.tree.has_errors || node.is_leaf() && node.text().contains('(') {
            return false;
        }
        let mut statement = node;
        for around in node.ancestors() {
            match around.kind() {
                NodeKind::Function => return self.is_load_hook(around),
                // In some grammars, the body of a module is a closure.
                NodeKind::Closure if around.parent().is_some_and(|it| it.kind() == NodeKind::Scope) => {}
                NodeKind::Closure | NodeKind::Branch | NodeKind::Unless | NodeKind::Handler => return false,
                NodeKind::Loop | NodeKind::Try | NodeKind::Arguments | NodeKind::Infix => return false,
                NodeKind::Block if around.parent().is_some_and(|it| it.kind() == NodeKind::Call) => return false,
                _ if around.all_children().any(|it| ["&&", "||", "and", "or", "get"].contains(&it.text())) => {
                    return false;
                }
                _ if around.parent().is_some() => statement = around,
                _ => {}
            }
        }
        !self.source.text.starts_with("#!") && !ends_a_script(statement)
    }

    /// The functions that return a literal for a literal.
    pub fn literal_arms(&self, named: &NamedValues) -> Vec<LiteralArms> {
        let mut functions = literal_arms::of_file(self.tree.root(), named);
        functions.retain(|function| !self.is_inline_test_at(function.offset));
        functions
    }

    fn node_at(&self, offset: usize) -> Node<'_> {
        let root = self.tree.root();
        root.descendants().rfind(|node| node.bytes().contains(&offset)).unwrap_or(root)
    }

    fn is_load_hook(&self, function: Node) -> bool {
        let attributes: String = Attribute::of(function).iter().map(|attribute| attribute.node.text()).collect();
        let heading = format!("{attributes} {}", function.text().split('{').next().unwrap_or_default());
        self.source.language.patterns().rigging.load_hooks.iter().any(|hook| hook.regex().is_match(&heading))
    }
}

/// Whether a statement at the top of a file comes after others that do work, and before no definition.
fn ends_a_script(statement: Node) -> bool {
    let defines = |node: Node| matches!(node.kind(), NodeKind::Function | NodeKind::Scope);
    let does_work = |node: Node| {
        let is_control = matches!(node.kind(), NodeKind::Call | NodeKind::Branch | NodeKind::Loop | NodeKind::Try);
        is_control
            || node.kind() == NodeKind::Layout && node.descendants().take(5).any(|it| it.kind() == NodeKind::Call)
    };
    let later = statement.parent().into_iter().flat_map(Node::children).skip_while(|node| *node != statement).skip(1);
    statement.earlier().any(does_work) && !later.flat_map(Node::descendants).any(defines)
}
