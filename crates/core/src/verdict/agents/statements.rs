//! A Python module as its top-level statements, which can be compared whatever their layout.

use std::ops::Range;

use ruff_python_ast::comparable::ComparableModModule;
use ruff_python_ast::{Expr, Stmt, StmtFunctionDef};
use ruff_python_parser::parse_module;
use ruff_text_size::Ranged;

pub(super) struct Statement<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    pub kind: Kind<'a>,
    /// Its tokens, without those that a formatter adds or drops, and with one kind of quote.
    pub words: Vec<String>,
}

#[derive(PartialEq)]
pub(super) enum Kind<'a> {
    Docstring,
    Import,
    Function(Function<'a>),
    Other,
}

#[derive(PartialEq)]
pub(super) struct Function<'a> {
    pub name: &'a str,
    /// Its body, outside any branch, raises `NotImplementedError`.
    pub is_stub: bool,
    /// Each parameter's name, and whether a call must give it.
    pub parameters: Vec<(&'a str, bool)>,
    /// It has `*args` or `**kwargs`.
    pub takes_more: bool,
}

/// `None` if the module does not parse.
pub(super) fn statements(source: &str) -> Option<Vec<Statement<'_>>> {
    let parsed = parse_module(source).ok()?;
    let mut tokens = parsed.tokens().iter().peekable();
    let mut statements = Vec::new();
    for (index, statement) in parsed.suite().iter().enumerate() {
        let own = std::iter::from_fn(|| tokens.next_if(|token| token.start() < statement.end()));
        let words = own.map(|token| source[token.range()].trim());
        let words = words.filter(|word| !["", "(", ")", ","].contains(word) && !word.starts_with('#'));
        let kind = match statement {
            Stmt::Expr(first) if index == 0 && first.value.is_string_literal_expr() => Kind::Docstring,
            Stmt::Import(_) | Stmt::ImportFrom(_) => Kind::Import,
            Stmt::FunctionDef(function) => Kind::Function(Function::of(function, source)),
            _ => Kind::Other,
        };
        statements.push(Statement {
            text: &source[statement.range()],
            span: statement.range().into(),
            kind,
            words: words.map(|word| word.replace('\'', "\"")).collect(),
        });
    }
    Some(statements)
}

/// Whether the two modules differ only in their comments and their layout.
pub(super) fn is_same_module(one: &str, other: &str) -> bool {
    let words = |source| Some(Vec::from_iter(statements(source)?.into_iter().flat_map(|it| it.words)));
    // Trees are compared by recursion, which deep code could overflow, so the words rule out what they can.
    words(one) == words(other)
        && parse_module(one).ok().zip(parse_module(other).ok()).is_some_and(|(one, other)| {
            ComparableModModule::from(one.syntax()) == ComparableModModule::from(other.syntax())
        })
}

impl<'a> Statement<'a> {
    pub fn function(&self) -> Option<&Function<'a>> {
        if let Kind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// Whether it is `other`, or another version of it.
    pub fn stands_for(&self, other: &Statement) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Function(one), Kind::Function(other)) => one.name == other.name,
            (Kind::Docstring, Kind::Docstring) => true,
            _ => self.words == other.words,
        }
    }
}

impl<'a> Function<'a> {
    fn of(function: &StmtFunctionDef, source: &'a str) -> Self {
        let is_unwritten = |statement: &Stmt| {
            let raised = statement.as_raise_stmt().and_then(|raise| raise.exc.as_deref());
            let class = raised.map(|error| error.as_call_expr().map_or(error, |call| &*call.func));
            class.and_then(Expr::as_name_expr).is_some_and(|name| name.id == "NotImplementedError")
        };
        let parameters = function.parameters.iter_non_variadic_params();
        Self {
            name: &source[function.name.range()],
            is_stub: function.body.iter().any(is_unwritten),
            parameters: parameters
                .map(|it| (&source[it.parameter.name.range()], it.default.is_none()))
                .collect(),
            takes_more: function.parameters.vararg.is_some() || function.parameters.kwarg.is_some(),
        }
    }
}
