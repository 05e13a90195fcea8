//! A syntax tree in one array, copied from tree-sitter's.
//!
//! Tree-sitter finds a node's parent or sibling by searching down from the root, which makes a walk over a
//! long file quadratic, and its nodes take ten times the memory of these. The methods have the names of its own.

use std::iter::successors;
use std::ops::Range;
use std::sync::OnceLock;

use tree_sitter::{Language, Parser, Point, TreeCursor};

use super::lexicon::Lexicon;
use super::pieces::{Piece, Pieces};

/// One of tree-sitter's grammars, and the files that it reads.
pub struct Dialect {
    pub endings: &'static [&'static str],
    pub lexicon: Lexicon,
    /// No compiler checks the code before it runs.
    pub is_interpreted: bool,
    language: fn() -> Language,
    names: OnceLock<Names>,
}

/// By id.
struct Names {
    kinds: Vec<String>,
    fields: Vec<String>,
}

impl Dialect {
    pub const fn new(endings: &'static [&'static str], language: fn() -> Language, lexicon: Lexicon) -> Self {
        Self { endings, lexicon, is_interpreted: false, language, names: OnceLock::new() }
    }

    pub const fn interpreted(mut self) -> Self {
        self.is_interpreted = true;
        self
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let language = (self.language)();
            let kinds = (0..language.node_kind_count() as u16).map(|id| language.node_kind_for_id(id));
            let fields = (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id));
            let owned = |name: Option<&str>| name.unwrap_or_default().to_owned();
            Names { kinds: kinds.map(owned).collect(), fields: fields.map(owned).collect() }
        })
    }
}

/// An allocator takes a block of this size straight from the system: it costs only what is written, grows
/// without a copy, and is given back when it is freed. Smaller ones are kept, once for each thread that parsed.
const LARGE_BLOCK_BYTES: usize = 32 << 20;

const NAMED: u8 = 1;
const ERROR: u8 = 2;
const MISSING: u8 = 4;
/// Some child is in a field. Without this, a look for a field would go through every item of a long list.
const HAS_FIELDS: u8 = 8;

#[derive(Debug, PartialEq, Eq)]
struct Record {
    kind: u16,
    /// The field of its parent that it is in, or 0.
    field: u8,
    flags: u8,
    start: u32,
    end: u32,
    parent: u32,
    /// The index after its last descendant.
    after: u32,
}

pub struct Tree {
    names: &'static Names,
    /// In the order of the text, each before its descendants.
    records: Vec<Record>,
    line_starts: Vec<u32>,
}

impl Tree {
    pub fn parse(dialect: &'static Dialect, path: &str, text: &str) -> Option<Self> {
        let pieces = Pieces::of(path, text);
        Self::join(dialect, text, &pieces).or_else(|| Self::join(dialect, text, &Pieces::whole(text)))
    }

    /// `None` if there are several pieces, and one was cut wrongly or does not fit its hole.
    fn join(dialect: &'static Dialect, text: &str, pieces: &Pieces) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(&(dialect.language)()).ok()?;
        let room = if pieces.is_whole() { 0 } else { LARGE_BLOCK_BYTES / size_of::<Record>() + 1 };
        let mut joiner = Joiner { parser, pieces, records: Vec::with_capacity(room) };
        joiner.add(0, None)?;
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1));
        Some(Self { names: dialect.names(), records: joiner.records, line_starts: line_starts.collect() })
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, id: 0 }
    }

    fn position(&self, offset: u32) -> Point {
        let row = self.line_starts.partition_point(|start| *start <= offset) - 1;
        Point { row, column: (offset - self.line_starts[row]) as usize }
    }
}

/// Copies the nodes of each piece's run into the hole that the piece around it has there.
struct Joiner<'a> {
    parser: Parser,
    pieces: &'a Pieces<'a>,
    records: Vec<Record>,
}

impl Joiner<'_> {
    fn add(&mut self, index: usize, holder: Option<u32>) -> Option<()> {
        let (pieces, piece) = (self.pieces, self.pieces.get(index));
        let tree = self.parser.parse(&*piece.text, None)?;
        if is_broken_near_cut(&tree, &piece) {
            return None;
        }
        let (mut cursor, mut holes) = (tree.walk(), pieces.holes(index).peekable());
        if let Some(holder) = holder {
            go_to_run(&mut cursor, &piece, &self.records[holder as usize])?;
        }
        // The nodes whose descendants are being copied.
        let mut open = Vec::new();
        loop {
            let range = piece.range_in_file(cursor.node().byte_range());
            if holder.is_some() && open.is_empty() && range.end > piece.run.end {
                return (range.start >= piece.run.end && holes.peek().is_none()).then_some(());
            }
            let parent = open.last().copied().or(holder);
            while let Some((hole, _)) = holes.next_if(|(_, hole)| hole.start <= range.start) {
                self.add(hole, Some(parent?))?;
            }
            let id = self.push(&cursor, range, parent);
            if cursor.goto_first_child() {
                open.push(id);
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(done) = open.pop() else {
                    return (holder.is_none() && holes.peek().is_none()).then_some(());
                };
                self.records[done as usize].after = self.records.len() as u32;
                cursor.goto_parent();
            }
        }
    }

    fn push(&mut self, cursor: &TreeCursor, range: Range<usize>, parent: Option<u32>) -> u32 {
        let (node, id) = (cursor.node(), self.records.len() as u32);
        let field = cursor.field_id().map_or(0, |field| field.get() as u8);
        if let Some(parent) = parent.filter(|_| field != 0) {
            self.records[parent as usize].flags |= HAS_FIELDS;
        }
        let flag = |is_set: bool, flag: u8| if is_set { flag } else { 0 };
        self.records.push(Record {
            kind: node.kind_id(),
            field,
            flags: flag(node.is_named(), NAMED)
                | flag(node.is_error(), ERROR)
                | flag(node.is_missing(), MISSING),
            start: range.start as u32,
            end: range.end as u32,
            parent: parent.unwrap_or_default(),
            after: id + 1,
        });
        id
    }
}

/// Syntax errors elsewhere are the file's own, or are syntax that the grammar lacks.
fn is_broken_near_cut(tree: &tree_sitter::Tree, piece: &Piece) -> bool {
    let (mut open, mut cursor) = (vec![tree.root_node()], tree.walk());
    while let Some(node) = open.pop() {
        if node.has_error() && piece.is_near_cut(node.byte_range()) {
            let others = open.len();
            open.extend(node.children(&mut cursor).filter(tree_sitter::Node::has_error));
            if node.is_error() || open.len() == others {
                return true;
            }
        }
    }
    false
}

/// Moves from the root to the first node of the piece's run, if that is a child of the node that `holder` is a copy of.
fn go_to_run(cursor: &mut TreeCursor, piece: &Piece, holder: &Record) -> Option<()> {
    let range = |cursor: &TreeCursor| piece.range_in_file(cursor.node().byte_range());
    loop {
        let is_holder =
            (cursor.node().kind_id(), range(cursor).start) == (holder.kind, holder.start as usize);
        cursor.goto_first_child().then_some(())?;
        while range(cursor).end <= piece.run.start {
            cursor.goto_next_sibling().then_some(())?;
        }
        if range(cursor).start >= piece.run.start {
            return is_holder.then_some(());
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree,
    id: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'t> Node<'t> {
    fn record(&self) -> &'t Record {
        &self.tree.records[self.id as usize]
    }

    /// Its place in the order of the text.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Another node of the same tree.
    pub fn with_id(&self, id: u32) -> Self {
        Self { tree: self.tree, id }
    }

    /// Its own id, and those of its descendants.
    pub fn ids(&self) -> Range<u32> {
        self.id..self.record().after
    }

    pub fn kind(&self) -> &'static str {
        self.tree.names.kinds.get(usize::from(self.record().kind)).map_or("ERROR", String::as_str)
    }

    pub fn is_named(&self) -> bool {
        self.record().flags & NAMED != 0
    }

    pub fn is_error(&self) -> bool {
        self.record().flags & ERROR != 0
    }

    pub fn is_missing(&self) -> bool {
        self.record().flags & MISSING != 0
    }

    pub fn start_byte(&self) -> usize {
        self.record().start as usize
    }

    pub fn end_byte(&self) -> usize {
        self.record().end as usize
    }

    pub fn byte_range(&self) -> Range<usize> {
        self.start_byte()..self.end_byte()
    }

    pub fn start_position(&self) -> Point {
        self.tree.position(self.record().start)
    }

    pub fn end_position(&self) -> Point {
        self.tree.position(self.record().end)
    }

    pub fn parent(&self) -> Option<Self> {
        (self.id > 0).then(|| self.with_id(self.record().parent))
    }

    pub fn children(&self) -> impl Iterator<Item = Self> + use<'t> {
        successors((self.ids().len() > 1).then(|| self.with_id(self.id + 1)), Self::next_sibling)
    }

    pub fn child(&self, index: usize) -> Option<Self> {
        self.children().nth(index)
    }

    pub fn named_child(&self, index: usize) -> Option<Self> {
        self.children().filter(Self::is_named).nth(index)
    }

    pub fn children_by_field_name<'f>(&self, name: &'f str) -> impl Iterator<Item = Self> + use<'t, 'f> {
        let children = (self.record().flags & HAS_FIELDS != 0).then(|| self.children());
        children.into_iter().flatten().filter(move |child| {
            child.record().field != 0 && child.tree.names.fields[usize::from(child.record().field)] == name
        })
    }

    pub fn child_by_field_name(&self, name: &str) -> Option<Self> {
        self.children_by_field_name(name).next()
    }

    fn next_sibling(&self) -> Option<Self> {
        let after = self.record().after;
        (after < self.parent()?.record().after).then(|| self.with_id(after))
    }

    pub fn next_named_sibling(&self) -> Option<Self> {
        successors(self.next_sibling(), Self::next_sibling).find(Self::is_named)
    }

    pub fn prev_sibling(&self) -> Option<Self> {
        // The node before this one is its parent, or the last descendant of that sibling.
        let (parent, before) = (self.parent()?, self.with_id(self.id.checked_sub(1)?));
        successors(Some(before), Self::parent).take_while(|node| *node != parent).last()
    }

    pub fn prev_named_sibling(&self) -> Option<Self> {
        successors(self.prev_sibling(), Self::prev_sibling).find(Self::is_named)
    }
}

#[cfg(test)]
mod tests;
