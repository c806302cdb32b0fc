//! What a file defines, and the names that each definition uses.

use std::ops::Range;
use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::SourceFile;
use super::calls;
use super::chunks::{Excerpt, TextChunks};
use super::outline::Outline;
use super::tokens::{Token, words};
use super::tree::{Node, Tree};
use crate::languages::{Field, NodeKind};

/// What joins a name to the one before it, in any language.
const JOINERS: [&str; 8] = [".", "::", "->", "?.", "!.", "&.", "?->", "\\"];
/// A longer path is cut, since only its start can name a module.
const MAX_PATH_NAMES: usize = 12;
/// Of the names that one pattern binds, only so many become symbols.
const MAX_BOUND_NAMES: usize = 32;
/// The items with one word are parsed by themselves if they hold at most one in so many of a file's bytes.
const EXCERPT_ONE_IN: usize = 3;

#[derive(Debug)]
pub struct FileSymbols {
    /// The first is the code outside all definitions.
    pub symbols: Vec<CodeSymbol>,
    /// For each name, the places in `symbols` of those that have it or mention it, in order.
    by_name: OnceLock<FxHashMap<Token, Vec<usize>>>,
}

#[derive(Clone, Debug)]
pub struct CodeSymbol {
    /// Tells it from the file's other symbols, however much of the file is parsed. It grows with the offset of its name.
    pub position: usize,
    pub name: String,
    pub kind: SymbolKind,
    /// The type or module that it is a member of.
    pub owner: Option<String>,
    /// The position of the symbol around it.
    pub parent: Option<usize>,
    pub is_test: bool,
    pub line: usize,
    pub bytes: Range<usize>,
    pub mentions: Vec<Mention>,
    /// The first name of each of its attributes: `app`, for `@app.route("/")`.
    pub decorators: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// The code outside all definitions.
    Loose,
    Function,
    /// A type, or a module inside a file.
    Type,
    /// A block that adds methods to a type.
    Extension,
    Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Mention {
    /// A name and those joined to it: `fee`, `shop.fee.total`.
    Path(Vec<String>),
    /// A name that follows some other expression: `total`, in `cart().total`.
    Member(String),
}

impl FileSymbols {
    /// The names within `imports`, which must be in order, are no mentions. Code that the parser gives up on has none.
    pub fn read(source: SourceFile, imports: &[Range<usize>]) -> Self {
        let tree = Tree::parse(source.text, source.language.grammar()).ok();
        if tree.as_ref().is_none_or(|tree| tree.has_errors)
            && let Some(chunks) = source.chunks()
            && !chunks.is_empty()
        {
            return Self::of_damaged_file(source, imports, &chunks);
        }
        Self::of_tree(source, imports, tree)
    }

    /// Reads the items that do not parse apart from the others, which the parser might misread beside them.
    /// So an item has the same symbols here as in any excerpt, and no answer depends on which was read first.
    fn of_damaged_file(source: SourceFile, imports: &[Range<usize>], chunks: &TextChunks) -> Self {
        let grammar = source.language.grammar();
        let [sound, faulty] = chunks.partition(|item| Tree::parse_faultless(item, grammar).is_some()).map(|part| {
            let tree = Tree::parse(&part.text, grammar).ok();
            Self::of_tree(source, imports, tree.map(|tree| tree.placed_in(source.text, &part)))
        });
        let mut symbols: Vec<CodeSymbol> = Vec::new();
        for symbol in sound.symbols.into_iter().merge_by(faulty.symbols, |a, b| a.position <= b.position) {
            match symbols.last_mut() {
                // A container is in both parts.
                Some(same) if same.position == symbol.position => same.mentions.extend(symbol.mentions),
                _ => symbols.push(symbol),
            }
        }
        Self { symbols, by_name: OnceLock::new() }
    }

    fn of_tree(source: SourceFile, imports: &[Range<usize>], tree: Option<Tree>) -> Self {
        let mut reader = SymbolReader::new(source);
        let Some(tree) = &tree else {
            return Self { symbols: reader.symbols, by_name: OnceLock::new() };
        };
        reader.walk(tree.root(), imports);
        reader.finish(tree)
    }

    /// The symbols of only the items that have a word. None if it is better to read the whole file.
    pub fn with_word(source: SourceFile, imports: &[Range<usize>], word: &str) -> Option<Self> {
        let excerpt = source.items_with_word(word)?;
        if excerpt.kept_bytes > source.text.len() / EXCERPT_ONE_IN {
            return None;
        }
        Self::of_excerpt(source, imports, &excerpt)
    }

    /// The symbols of only the items that an earlier text of the file lacks. None if the whole file must be read.
    pub fn changed_since(source: SourceFile, earlier: &str) -> Option<Self> {
        Self::of_excerpt(source, &[], &source.items_changed_since(earlier)?)
    }

    fn of_excerpt(source: SourceFile, imports: &[Range<usize>], excerpt: &Excerpt) -> Option<Self> {
        let tree = Tree::parse_excerpt(excerpt, source.language)?.placed_in(source.text, excerpt);
        let mut reader = SymbolReader::new(source);
        reader.walk(tree.root(), imports);
        if reader.has_sought_owner { None } else { Some(reader.finish(&tree)) }
    }

    /// The symbols that have one of some names or mention one, in order.
    pub fn involving(&self, names: &[&str]) -> Vec<&CodeSymbol> {
        let by_name = self.by_name.get_or_init(|| self.index_names());
        let places = names.iter().filter_map(|name| by_name.get(&Token::name(name))).flatten();
        places.sorted().dedup().map(|&index| &self.symbols[index]).collect()
    }

    fn index_names(&self) -> FxHashMap<Token, Vec<usize>> {
        let mut by_name: FxHashMap<Token, Vec<usize>> = FxHashMap::default();
        for (index, symbol) in self.symbols.iter().enumerate() {
            for name in symbol.mentions.iter().flat_map(Mention::names).chain([&symbol.name]) {
                by_name.entry(Token::name(name)).or_default().push(index);
            }
        }
        by_name
    }

    pub fn at(&self, position: usize) -> Option<&CodeSymbol> {
        self.symbols.get(self.symbols.binary_search_by_key(&position, |symbol| symbol.position).ok()?)
    }

    /// The innermost symbol around an offset.
    pub fn around(&self, offset: usize) -> &CodeSymbol {
        self.symbols.iter().rfind(|symbol| symbol.bytes.contains(&offset)).unwrap_or(&self.symbols[0])
    }
}

impl Mention {
    fn names(&self) -> &[String] {
        match self {
            Self::Path(names) => names,
            Self::Member(name) => std::slice::from_ref(name),
        }
    }
}

impl CodeSymbol {
    fn new(name: &str, kind: SymbolKind, line: usize, bytes: Range<usize>) -> Self {
        Self {
            position: 0,
            name: name.into(),
            kind,
            owner: None,
            parent: None,
            is_test: false,
            line,
            bytes,
            mentions: Vec::new(),
            decorators: Vec::new(),
        }
    }
}

/// A definition whose nodes are being read.
struct OpenSymbol<'a> {
    node: Node<'a>,
    name: Node<'a>,
    /// Its place among the symbols read so far.
    index: usize,
}

struct SymbolReader<'a> {
    source: SourceFile<'a>,
    symbols: Vec<CodeSymbol>,
    open: Vec<OpenSymbol<'a>>,
    /// The attributes since the last definition began.
    attributes: Vec<Node<'a>>,
    last_name_end: usize,
    /// Whether the owner of some symbol depends on what other items define.
    has_sought_owner: bool,
}

impl<'a> SymbolReader<'a> {
    fn new(source: SourceFile<'a>) -> Self {
        let symbols = vec![CodeSymbol::new("", SymbolKind::Loose, 1, 0..source.text.len())];
        Self { source, symbols, open: Vec::new(), attributes: Vec::new(), last_name_end: 0, has_sought_owner: false }
    }

    fn finish(self, tree: &Tree) -> FileSymbols {
        let Self { source, mut symbols, .. } = self;
        let test_items = Outline::test_items(tree, source);
        for symbol in &mut symbols {
            let is_inline_test = test_items.iter().any(|item| item.bytes.contains(&symbol.bytes.start));
            symbol.is_test = source.is_test_file || is_inline_test && symbol.kind != SymbolKind::Loose;
            symbol.mentions = std::mem::take(&mut symbol.mentions).into_iter().unique().collect();
        }
        FileSymbols { symbols, by_name: OnceLock::new() }
    }

    fn push(&mut self, symbol: CodeSymbol, name: Node) {
        let previous = self.symbols.last().map_or(0, |last| last.position);
        self.symbols.push(CodeSymbol { position: name.bytes().start.max(previous) + 1, ..symbol });
    }

    fn walk(&mut self, root: Node<'a>, imports: &[Range<usize>]) {
        let mut imports = imports.iter().peekable();
        let mut skipped: Option<Node> = None;
        for node in root.descendants().skip(1) {
            if skipped.is_some_and(|skipped| skipped.contains(node)) {
                continue;
            }
            while self.open.pop_if(|open| !open.node.contains(node)).is_some() {}
            while imports.next_if(|import| import.end <= node.bytes().start).is_some() {}
            let is_imported = imports.peek().is_some_and(|import| import.contains(&node.bytes().start));
            if node.kind() == NodeKind::Import || self.only_declares_module(node) {
                skipped = Some(node);
            } else if is_name(node) {
                if !is_imported {
                    self.mention(node);
                }
            } else if self.is_among_definitions() {
                self.definition(node);
            }
        }
    }

    /// Whether a node is like `mod fee;`.
    fn only_declares_module(&self, node: Node) -> bool {
        node.kind() == NodeKind::Scope && self.source.language.patterns().modules.is_some() && node.body().is_none()
    }

    fn is_among_definitions(&self) -> bool {
        self.open.last().is_none_or(|open| open.node.kind() == NodeKind::Scope)
    }

    fn definition(&mut self, node: Node<'a>) {
        match node.kind() {
            NodeKind::Attribute => self.attributes.push(node),
            NodeKind::Function => {
                if let Some(name) = calls::defined_name(node) {
                    self.enter(node, name, SymbolKind::Function, written_owner(node));
                }
            }
            NodeKind::Scope => self.scope(node),
            NodeKind::Binding => self.binding(node),
            NodeKind::Definition => {
                let name = node.field(Field::Name).and_then(first_name).or_else(|| node.child(NodeKind::Name));
                // The fields of a type are part of it, but its constants are used one by one.
                if let Some(name) = name
                    && (self.open.is_empty() || is_constant_name(name.text()))
                {
                    self.enter(node, name, self.kind_of_definition(name), None);
                }
            }
            _ => {}
        }
    }

    /// A type, if the line defines it with one of the language's words for types.
    fn kind_of_definition(&self, name: Node) -> SymbolKind {
        let is_type = self.follows_any(name, &self.source.language.patterns().lines.types);
        if is_type { SymbolKind::Type } else { SymbolKind::Value }
    }

    /// Whether the word before a name, on its line, is one of these.
    fn follows_any(&self, name: Node, keywords: &[String]) -> bool {
        let lead = self.source.text[..name.bytes().start].rsplit('\n').next().unwrap_or_default();
        words(lead).next_back().is_some_and(|word| keywords.iter().any(|keyword| keyword == word))
    }

    fn scope(&mut self, node: Node<'a>) {
        if let Some(name) = calls::defined_name(node) {
            if self.follows_any(name, &self.source.language.patterns().reach.extension_words) {
                self.enter(node, name, SymbolKind::Extension, name.text().rsplit('.').next());
            } else {
                self.enter(node, name, SymbolKind::Type, written_owner(node));
            }
        } else if let Some(name) = node.field(Field::ExtendedType).and_then(first_name) {
            self.enter(node, name, SymbolKind::Extension, Some(name.text()));
        }
    }

    fn binding(&mut self, node: Node<'a>) {
        let Some(target) = node.field(Field::Target) else { return };
        let is_function = node.field(Field::Value).is_some_and(|value| value.kind() == NodeKind::Closure);
        let is_in_code = node.ancestors().any(|ancestor| ancestor.kind() == NodeKind::Closure);
        if is_in_code || !is_function && !self.open.is_empty() {
            return;
        }
        let kind = if is_function { SymbolKind::Function } else { SymbolKind::Value };
        let mut names = target.descendants().filter(|node| node.kind() == NodeKind::Name).collect_vec();
        let Some(name) = names.pop() else { return };
        if target.kind() == NodeKind::Member {
            // `Cart.prototype.total = …` adds to `Cart`. Any other such assignment of a value just runs.
            let owner = names.first().map(|first| first.text()).filter(|owner| self.defines(owner));
            if is_function {
                self.has_sought_owner = true;
                self.enter(node, name, kind, owner);
            }
            return;
        }
        // In `const { a, b } = load()`, the last name holds the code, and the others lead to it.
        for other in names.into_iter().take(MAX_BOUND_NAMES) {
            let mut symbol = CodeSymbol::new(other.text(), kind, other.line(), other.bytes());
            symbol.mentions.push(Mention::Path(vec![name.text().into()]));
            self.push(symbol, other);
        }
        self.enter(node, name, kind, None);
    }

    fn defines(&self, name: &str) -> bool {
        self.symbols.iter().any(|symbol| symbol.name == name)
    }

    fn enter(&mut self, node: Node<'a>, name: Node<'a>, kind: SymbolKind, written_owner: Option<&str>) {
        // A grammar may read `Shop.Fee` as one name.
        let mut parts = name.text().trim_matches('`').rsplit('.');
        let mut symbol = CodeSymbol::new(parts.next().unwrap_or_default(), kind, name.line(), node.bytes());
        let parent = self.open.last().map(|open| &self.symbols[open.index]);
        symbol.parent = parent.map(|parent| parent.position);
        let around = parent.map(|parent| parent.name.as_str());
        symbol.owner = written_owner.or(parts.next()).or(around).map(String::from);
        let own_attributes = self.attributes.drain(..).filter(|attribute| attribute.parent() == node.parent());
        symbol.decorators = own_attributes.filter_map(first_name).map(|name| name.text().into()).collect();
        self.open.push(OpenSymbol { node, name, index: self.symbols.len() });
        self.push(symbol, name);
    }

    fn mention(&mut self, node: Node) {
        if node.text() == "_" || self.open.last().is_some_and(|open| open.name == node) {
            return;
        }
        let gap = self.source.text.get(self.last_name_end..node.bytes().start).unwrap_or_default().trim();
        self.last_name_end = node.bytes().end;
        let index = self.open.last().map_or(0, |open| open.index);
        let mentions = &mut self.symbols[index].mentions;
        let names = node.text().split('.').map(String::from);
        if JOINERS.contains(&gap)
            && let Some(Mention::Path(path)) = mentions.last_mut()
            && path.len() < MAX_PATH_NAMES
        {
            path.extend(names);
        } else if ends_with_joiner(gap) {
            mentions.extend(names.map(Mention::Member));
        } else {
            mentions.push(Mention::Path(names.collect()));
        }
    }
}

/// Whether a node is a name, or a word such as `crate` that a grammar gives a kind of its own.
fn is_name(node: Node) -> bool {
    let is_word = || node.text().starts_with(char::is_alphabetic) && node.text().chars().all(char::is_alphanumeric);
    node.is_leaf() && (node.kind() == NodeKind::Name || node.kind() == NodeKind::Other && is_word())
}

fn is_constant_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}

fn first_name(node: Node) -> Option<Node> {
    node.descendants().find(|node| node.kind() == NodeKind::Name)
}

/// Whether the text before a name makes it a member of an expression. `...rest`, `) -> Fee` and `::Fee` do not.
fn ends_with_joiner(gap: &str) -> bool {
    let is_dot = gap.ends_with('.') && !gap.ends_with("..");
    is_dot || [")->", "]->", "?->", ">::"].iter().any(|end| gap.ends_with(end)) || JOINERS[1..3].contains(&gap)
}

/// The owner that a definition names itself: `Cart`, in `func (c *Cart) Total()` and in `int Cart::total()`.
fn written_owner(definition: Node<'_>) -> Option<&str> {
    if definition.kind() == NodeKind::Function
        && let Some(receiver) = definition.field(Field::ExtendedType)
    {
        return receiver.descendants().filter(|node| node.kind() == NodeKind::Name).take(2).last().map(Node::text);
    }
    let qualified = definition.field(Field::Name).filter(|name| name.kind() == NodeKind::Member)?;
    qualified.descendants().filter(|node| node.kind() == NodeKind::Name).nth_back(1).map(Node::text)
}
