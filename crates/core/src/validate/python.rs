//! Parses a Python file, in pieces if it is large, and walks its syntax tree for the import, security and secret checks.

use std::collections::{HashMap, HashSet};

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ExprContext, Keyword, Pattern, PythonVersion, Stmt};
use ruff_python_parser::{Mode, ParseOptions, parse_unchecked};
use ruff_text_size::Ranged;

use super::found::Found;
use super::imports::{Import, Project};
use super::{Origin, Source, secrets, security};
use crate::Finding;
use crate::spec::names::sentence;
use crate::syntax::Pieces;

/// Deeper code is not looked into, so that no file can overflow the stack.
const MAX_DEPTH: usize = 300;

pub(super) fn check(source: &Source, is_utf8: bool, project: &Project) -> Found {
    let matters = !source.may_be_broken;
    let names_encoding =
        || source.text.lines().take(2).any(|line| line.starts_with('#') && line.contains("coding"));
    if source.text.contains('\0') || !(is_utf8 || names_encoding()) {
        let finding = source.finding(matters, "syntax", 0, "Python cannot read this file.");
        return vec![finding.hint("Save it as UTF-8.")].into();
    }
    let oldest = project.oldest_python().filter(|_| source.origin == Origin::Rendered);
    let read = |pieces: &Pieces| read_pieces(source, pieces, oldest);
    let pieces = Pieces::of(source.path.as_str(), source.text);
    // A piece that does not parse may have been cut wrongly, so only the whole file can show a syntax error.
    let checked = read(&pieces)
        .or_else(|fault| if pieces.is_whole() { Err(fault) } else { read(&Pieces::whole(source.text)) });
    match checked {
        Ok((imports, mut found)) => {
            project.check(source, &imports, &mut found);
            let in_comments = secrets::in_comments(source, &found.kept);
            found.add(in_comments);
            found.sort_by_place();
            found.kept.dedup();
            found
        }
        Err((offset, cause)) => {
            vec![source.finding(matters, "syntax", offset, format!("Not valid Python. {}", sentence(&cause)))]
                .into()
        }
    }
}

/// The offset and the cause of a syntax error.
type Fault = (usize, String);

fn read_pieces(file: &Source, pieces: &Pieces, oldest: Option<u8>) -> Result<(Vec<Import>, Found), Fault> {
    let mut names = Names::default();
    if !pieces.is_whole() {
        // A function may use a name that a later piece binds.
        for piece in pieces.iter() {
            Walk::over(&Source { text: &piece.text, piece: Some(&piece), ..*file }, &mut names, oldest)?;
        }
    }
    let (mut imports, mut found, mut errors, mut is_too_deep) =
        (Vec::new(), Found::default(), HashSet::new(), false);
    for piece in pieces.iter() {
        let source = Source { text: &piece.text, piece: Some(&piece), ..*file };
        let walk = Walk::over(&source, &mut names, oldest)?;
        is_too_deep |= walk.deepest > MAX_DEPTH;
        imports.extend(walk.imports);
        for finding in walk.findings {
            let place = (finding.line.unwrap_or_default(), finding.column.unwrap_or_default());
            let is_new_error = finding.is_error() && errors.insert(place);
            let is_own =
                (file.lines.place(piece.run.start)..file.lines.place(piece.run.end)).contains(&place);
            if !is_own && is_new_error {
                // This run makes the call around it worse than the piece with that call could see.
                found.kept.retain(|known| (known.line, known.column) != (finding.line, finding.column));
            }
            found.add((is_own || is_new_error).then_some(finding));
        }
    }
    found.add(
        is_too_deep
            .then(|| file.finding(false, "syntax", 0, "Some code here is nested too deeply to be checked.")),
    );
    imports.sort_by_key(|import| import.offset);
    Ok((imports, found))
}

/// What the file's names stand for: `sp` for `subprocess`, or nothing for a function of its own.
#[derive(Default)]
pub(super) struct Names(HashMap<String, Option<String>>);

impl Names {
    /// Top-level names are bound first, since a function may use one that is defined below it.
    fn bind_all(&mut self, body: &[Stmt]) {
        for statement in body {
            match statement {
                Stmt::FunctionDef(function) => drop(self.0.insert(function.name.to_string(), None)),
                Stmt::ClassDef(class) => drop(self.0.insert(class.name.to_string(), None)),
                other => self.bind_import(other),
            }
        }
    }

    fn bind_import(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Import(import) => {
                let renamed =
                    import.names.iter().filter_map(|alias| Some((alias.asname.as_ref()?, &alias.name)));
                self.0.extend(renamed.map(|(name, module)| (name.to_string(), Some(module.to_string()))));
            }
            Stmt::ImportFrom(import) => {
                let module = import.module.as_ref().filter(|_| import.level == 0);
                for alias in &import.names {
                    let starred =
                        module.into_iter().filter(|_| &alias.name == "*").flat_map(|m| security::members(m));
                    let named = (alias.asname.as_ref().unwrap_or(&alias.name).as_str(), alias.name.as_str());
                    for (name, member) in starred.map(|member| (member, member)).chain([named]) {
                        self.0.insert(name.into(), module.map(|module| format!("{module}.{member}")));
                    }
                }
            }
            _ => {}
        }
    }

    /// The dotted name of what an expression refers to, such as `os.system` or `eval`.
    pub fn resolve(&self, expression: &Expr) -> Option<String> {
        self.resolve_within(expression, 6)
    }

    fn resolve_within(&self, expression: &Expr, steps: usize) -> Option<String> {
        let member = |owner: &Expr, name: &str| {
            let owner = self.resolve_within(owner, steps.checked_sub(1)?)?;
            Some(format!("{owner}.{name}"))
        };
        let name = match expression {
            Expr::Name(name) => self.0.get(name.id.as_str()).cloned().unwrap_or(Some(name.id.to_string()))?,
            Expr::Attribute(attribute) => member(&attribute.value, &attribute.attr)?,
            Expr::Call(call) => {
                let function = self.resolve_within(&call.func, steps.checked_sub(1)?)?;
                match (function.as_str(), &call.arguments.args[..]) {
                    ("__import__" | "importlib.import_module", [Expr::StringLiteral(name)]) => {
                        name.value.to_str().into()
                    }
                    ("getattr", [owner, Expr::StringLiteral(name), ..]) => {
                        member(owner, name.value.to_str())?
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        let bare = ["builtins.", "__builtins__."].iter().find_map(|module| name.strip_prefix(module));
        Some(bare.map_or(name.clone(), Into::into))
    }
}

struct Walk<'a> {
    source: &'a Source<'a>,
    names: &'a mut Names,
    imports: Vec<Import>,
    findings: Vec<Finding>,
    depth: usize,
    deepest: usize,
    /// Inside code that copes with a module's absence.
    optional: bool,
}

impl<'a> Walk<'a> {
    /// `oldest` is the N of the oldest Python 3.N whose syntax the code has to keep to.
    fn over(source: &'a Source<'a>, names: &'a mut Names, oldest: Option<u8>) -> Result<Self, Fault> {
        let target =
            oldest.map_or(PythonVersion::latest_preview(), |minor| PythonVersion { major: 3, minor });
        let parsed =
            parse_unchecked(source.text, ParseOptions::from(Mode::Module).with_target_version(target));
        let invalid = parsed.errors().first().map(|error| (error.location, error.error.to_string()));
        let too_new =
            || parsed.unsupported_syntax_errors().first().map(|error| (error.range, error.to_string()));
        let fault = invalid.or_else(|| oldest.and_then(|_| too_new()));

        let module = parsed.into_syntax().expect_module();
        names.bind_all(&module.body);
        let mut walk = Self {
            source,
            names,
            imports: Vec::new(),
            findings: Vec::new(),
            depth: 0,
            deepest: 0,
            optional: false,
        };
        walk.visit_body(&module.body);
        if walk.deepest > MAX_DEPTH {
            // Dropping the tree would recurse as deeply as walking it.
            std::mem::forget(module);
        }
        fault.map_or(Ok(walk), |(range, cause)| Err((range.start().into(), cause)))
    }

    fn deeper(&mut self, walk: impl FnOnce(&mut Self)) {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        if self.depth <= MAX_DEPTH {
            walk(self);
        }
        self.depth -= 1;
    }

    fn mentions(&self, expression: &Expr, words: &[&str]) -> bool {
        words.iter().any(|word| self.source.text[expression.range()].contains(word))
    }

    fn guards_imports(&self, statement: &Stmt) -> bool {
        match statement {
            Stmt::Try(attempt) => {
                attempt.handlers.iter().filter_map(|h| h.as_except_handler()).any(|handler| {
                    (handler.type_.as_ref())
                        .is_none_or(|caught| self.mentions(caught, &["ImportError", "ModuleNotFoundError"]))
                })
            }
            Stmt::If(branch) => {
                self.mentions(&branch.test, &["TYPE_CHECKING", "version_info", "platform", "os.name"])
            }
            Stmt::With(block) => {
                block.items.iter().any(|item| self.mentions(&item.context_expr, &["ImportError"]))
            }
            _ => false,
        }
    }

    fn assigned(&mut self, target: &Expr, value: &Expr) {
        let name = match target {
            Expr::Name(name) => name.id.as_str(),
            Expr::Attribute(attribute) => attribute.attr.as_str(),
            Expr::StringLiteral(key) => key.value.to_str(),
            Expr::Subscript(item) => item.slice.as_string_literal_expr().map_or("", |key| key.value.to_str()),
            _ => return,
        };
        self.findings.extend(secrets::in_assignment(self.source, name, value));
    }
}

impl<'a> Visitor<'a> for Walk<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.names.bind_import(statement);
        // Other pieces have the same statements around their runs.
        let is_own = self.source.piece.is_none_or(|piece| {
            let range = piece.range_in_file(statement.range().into());
            range.start < piece.run.end && piece.run.start < range.end
        });
        match statement {
            Stmt::Import(import) if is_own && !self.optional => {
                self.imports.extend(import.names.iter().map(|alias| Import {
                    level: 0,
                    module: alias.name.to_string(),
                    members: Vec::new(),
                    offset: self.source.in_file(alias.start().into()),
                }))
            }
            Stmt::ImportFrom(import) if is_own && !self.optional => self.imports.push(Import {
                level: import.level as usize,
                module: import.module.as_ref().map(ToString::to_string).unwrap_or_default(),
                members: import.names.iter().map(|alias| alias.name.to_string()).collect(),
                offset: self.source.in_file(import.start().into()),
            }),
            Stmt::Assign(assign) => {
                assign.targets.iter().for_each(|target| self.assigned(target, &assign.value))
            }
            Stmt::AnnAssign(assign) => {
                assign.value.iter().for_each(|value| self.assigned(&assign.target, value))
            }
            _ => {}
        }
        let outside = self.optional;
        self.optional |= self.guards_imports(statement);
        self.deeper(|walk| visitor::walk_stmt(walk, statement));
        self.optional = outside;
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Call(call) => {
                if let Some(name) = self.names.resolve(&call.func) {
                    self.findings.extend(security::in_call(self.source, self.names, &name, call));
                    // The callee has been judged with its arguments, and is not a bare reference.
                    return self.deeper(|walk| walk.visit_arguments(&call.arguments));
                }
            }
            Expr::Name(name) if name.ctx != ExprContext::Load => {}
            Expr::Name(_) | Expr::Attribute(_) => {
                let name = self.names.resolve(expression);
                self.findings
                    .extend(name.and_then(|name| security::in_reference(self.source, &name, expression)));
            }
            Expr::Dict(dict) => {
                dict.iter().for_each(|item| item.key.iter().for_each(|key| self.assigned(key, &item.value)));
            }
            Expr::StringLiteral(literal) => self.findings.extend(secrets::in_literal(self.source, literal)),
            _ => {}
        }
        self.deeper(|walk| visitor::walk_expr(walk, expression));
    }

    fn visit_keyword(&mut self, keyword: &'a Keyword) {
        let secret =
            keyword.arg.as_ref().and_then(|name| secrets::in_assignment(self.source, name, &keyword.value));
        self.findings.extend(secret);
        visitor::walk_keyword(self, keyword);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        self.deeper(|walk| visitor::walk_pattern(walk, pattern));
    }
}
