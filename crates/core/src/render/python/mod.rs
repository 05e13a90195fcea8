//! Lays out rendered Python as its author would have, so that templates need no care for it.
//!
//! A template lists every import that it might need, anywhere at the top level. Those that end up unused
//! are dropped, the rest are sorted as Ruff sorts them, and the top level is spaced as PEP 8 asks.

mod bundle;
mod imports;

use std::collections::HashSet;

use regex::regex;
use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;

pub use bundle::bundle;

use self::imports::Import;

/// A module, cut at its top-level statements.
#[derive(Default)]
struct Module<'a> {
    docstring: Option<&'a str>,
    imports: Vec<Import>,
    blocks: Vec<Block<'a>>,
    /// The names that the blocks mention.
    used: HashSet<&'a str>,
}

/// A top-level statement, with the comments above and after it.
struct Block<'a> {
    text: &'a str,
    is_definition: bool,
    follows_blank_line: bool,
    defines: Option<&'a str>,
}

impl<'a> Module<'a> {
    fn parse(source: &'a str) -> Result<Self, String> {
        let parsed = ruff_python_parser::parse_module(source).map_err(|error| {
            let at = usize::from(error.location.start());
            let line = source[source[..at].rfind('\n').map_or(0, |start| start + 1)..].lines().next();
            let line = line.unwrap_or_default().trim();
            format!("It gives Python that does not parse ({}): {line}", error.error)
        })?;
        let mut module = Self::default();
        let mut done = 0;
        for (index, statement) in parsed.suite().iter().enumerate() {
            Names { source, used: &mut module.used }.visit_stmt(statement);
            let end = usize::from(statement.end());
            if end <= done {
                // It shares a line with the statement before, whose block has it already.
                continue;
            }
            let line_end = source[end..].find('\n').map_or(source.len(), |rest| end + rest);
            let (with_gap, stands_alone) = (&source[done..line_end], source[end..line_end].trim().is_empty());
            let (gap, text) = (&with_gap[..with_gap.len() - with_gap.trim_start().len()], with_gap.trim());
            done = line_end;
            match Import::all_in(statement) {
                // One with a comment after it is there on purpose, and stays as it is.
                Some(imports) if stands_alone => module.imports.extend(imports),
                _ if index == 0 && is_docstring(statement) => module.docstring = Some(text),
                _ => module.blocks.push(Block {
                    text,
                    is_definition: statement.is_function_def_stmt() || statement.is_class_def_stmt(),
                    follows_blank_line: gap.matches('\n').count() > 1,
                    defines: defined_by(statement).map(|name| &source[name]),
                }),
            }
        }
        let text = source[done..].trim();
        let comments = Block { text, is_definition: false, follows_blank_line: true, defines: None };
        module.blocks.extend((!text.is_empty()).then_some(comments));
        Ok(module)
    }

    fn used_imports(&self) -> impl Iterator<Item = &Import> {
        self.imports.iter().filter(|import| import.binding().is_none_or(|name| self.used.contains(name)))
    }
}

fn is_docstring(statement: &Stmt) -> bool {
    statement.as_expr_stmt().is_some_and(|statement| statement.value.is_string_literal_expr())
}

fn defined_by(statement: &Stmt) -> Option<ruff_text_size::TextRange> {
    match statement {
        Stmt::FunctionDef(function) => Some(function.name.range()),
        Stmt::ClassDef(class) => Some(class.name.range()),
        Stmt::Assign(assign) => Some(assign.targets.first()?.as_name_expr()?.range()),
        Stmt::AnnAssign(assign) => Some(assign.target.as_name_expr()?.range()),
        _ => None,
    }
}

struct Names<'a, 'm> {
    source: &'a str,
    used: &'m mut HashSet<&'a str>,
}

impl<'tree> Visitor<'tree> for Names<'_, '_> {
    fn visit_expr(&mut self, expression: &'tree Expr) {
        if let Expr::Name(name) = expression
            && name.ctx.is_load()
        {
            self.used.insert(&self.source[name.range()]);
        }
        walk_expr(self, expression);
    }
}

/// Writes a module from top to bottom, with the right number of blank lines between its parts.
#[derive(Default)]
struct Writer {
    text: String,
    /// The fewest blank lines that may come next.
    owed: usize,
}

impl Writer {
    fn write(&mut self, text: &str, before: usize, after: usize) {
        if text.is_empty() {
            return;
        }
        if !self.text.is_empty() {
            self.text.push_str(&"\n".repeat(before.max(self.owed)));
        }
        self.text.push_str(text);
        self.text.push('\n');
        self.owed = after;
    }

    fn block(&mut self, block: &Block) {
        let around = if block.is_definition { 2 } else { 0 };
        self.write(block.text, around.max(block.follows_blank_line.into()), around);
    }
}

/// `package` is the project's own, whose imports have a section to themselves.
pub fn tidy(source: &str, package: &str) -> Result<String, String> {
    let module = Module::parse(source)?;
    let mut writer = Writer::default();
    writer.write(module.docstring.unwrap_or_default(), 0, 1);
    writer.write(&imports::sorted(module.used_imports(), package), 1, 1);
    module.blocks.iter().for_each(|block| writer.block(block));
    Ok(writer.text)
}

/// A module's code for use inside another file: without its docstring and its relative imports.
pub fn inlined(source: &str) -> Result<String, minijinja::Error> {
    let module = Module::parse(source)
        .map_err(|cause| minijinja::Error::new(minijinja::ErrorKind::InvalidOperation, cause))?;
    let mut writer = Writer::default();
    writer.write(&imports::sorted(module.used_imports().filter(|import| import.level == 0), ""), 1, 1);
    module.blocks.iter().for_each(|block| writer.block(block));
    Ok(writer.text)
}

/// The paths of the modules that the module at `path` imports from its own package.
pub fn package_imports(path: &str, source: &str) -> Vec<String> {
    let imports = regex!(r"(?m)^from (\.+)([\w.]+) import").captures_iter(source);
    imports.map(|found| stem_of(path, found[1].len(), &found[2]) + ".py").collect()
}

/// The path, without its ending, of the module that `importer` means by `level` dots and a name.
fn stem_of(importer: &str, level: usize, module: &str) -> String {
    let mut parts: Vec<&str> = importer.split('/').collect();
    parts.truncate(parts.len().saturating_sub(level));
    parts.extend(module.split('.'));
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_are_gathered_pruned_and_sorted() {
        let source = "'''Doc.'''\nfrom .b import x10, x9, Z, AA, gone\nimport yaml, json\nimport readline  # history\n\
                      A = x9, x10, Z, AA, 'json', yaml.json\n# Why.\ndef f():\n    return os.sep  # end\nimport os.path\nB = 1\n\n\n\nC = 2\n";
        let expected = "'''Doc.'''\n\nimport os.path\n\nimport yaml\n\nfrom .b import AA, Z, x9, x10\n\nimport readline  # history\n\
                        A = x9, x10, Z, AA, 'json', yaml.json\n\n\n# Why.\ndef f():\n    return os.sep  # end\n\n\nB = 1\n\nC = 2\n";
        assert_eq!(tidy(source, "").unwrap(), expected);
        assert_eq!(tidy(expected, "").unwrap(), expected);
    }

    #[test]
    fn a_syntax_error_shows_its_line() {
        assert!(tidy("a = 1\ndef (:\n", "").unwrap_err().ends_with("def (:"));
    }
}
