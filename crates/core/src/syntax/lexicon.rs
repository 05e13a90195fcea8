//! A language's tokens, as far as finding its lists needs them.

type Words = &'static [&'static str];

/// How strings, comments and statements are written.
#[derive(Clone, Copy)]
pub struct Lexicon {
    /// Blocks are made by indentation, and there are no block comments.
    pub is_indented: bool,
    /// What makes the rest of a line a comment or a directive. The first is the usual comment.
    pub line_comments: Words,
    pub line_break: LineBreak,
    /// The first sign of a decorator or an attribute.
    pub mark: u8,
    /// Words that go on with the statement before them.
    pub continuing: Words,
    /// Words that start one of any number of clauses of the statement before them.
    pub clauses: Words,
    /// Words that need something after them, where a line break or a slash could be misread.
    pub leading: Words,
    /// Words whose parentheses do not end a statement.
    pub headers: Words,
    /// Words of a declaration that the rest of the file belongs to.
    pub file_scopes: Words,
    /// The words that start, and those that end, names whose commas separate no items.
    pub parameters: (Words, Words),
    /// The prefixes of strings such as `r#"..."#`.
    pub raw_prefixes: Words,
    pub triple_quotes: TripleQuotes,
    pub has_generics: bool,
    /// `|a, b| a + b`
    pub has_pipe_closures: bool,
    /// `/a+/`
    pub has_regexes: bool,
    /// `${...}` between backticks.
    pub has_templates: bool,
    /// `@"..."`
    pub has_verbatim_strings: bool,
    /// A plain string may hold line breaks.
    pub has_multiline_strings: bool,
    /// `'a`
    pub has_lifetimes: bool,
}

/// When a line break after a value ends a statement, in a language with braces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineBreak {
    Never,
    InBlocks,
    /// And nothing else does.
    Always,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TripleQuotes {
    Absent,
    Escaped,
    /// Three or more, with no escapes between them.
    Raw,
}

impl Lexicon {
    pub const BRACES: Self = Self {
        is_indented: false,
        line_comments: &["//"],
        line_break: LineBreak::Never,
        mark: b'@',
        continuing: &["else", "catch", "finally", "while", "as", "in", "instanceof", "extends", "implements"],
        clauses: &[],
        leading: &[],
        headers: &[],
        file_scopes: &[],
        parameters: (&[], &[]),
        raw_prefixes: &[],
        triple_quotes: TripleQuotes::Absent,
        has_generics: false,
        has_pipe_closures: false,
        has_regexes: false,
        has_templates: false,
        has_verbatim_strings: false,
        has_multiline_strings: false,
        has_lifetimes: false,
    };
}
