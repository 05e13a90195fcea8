//! Mutants that make a `return` give another value.
//!
//! The value keeps its type where it can. A test that only checks the type, or that there is a result
//! at all, would catch `None`, and so would look better than it is.

use super::Mutant;
use super::grammar::{Pattern, pattern};
use super::nodes::Node;
use super::tree::{Around, Edit, Source, brief, children, is_boolean, is_number, line};

pub static WHOLE: Pattern = pattern(r"^(u?int\d*|[iu](\d+|size)|u?long|Integer|Long|byte|rune)$");
pub static FRACTIONAL: Pattern = pattern(r"^(float\d*|f32|f64|double|decimal|Double|Float)$");
pub static EMPTY: Pattern =
    pattern(r"^(null|nil|default|None|\[\]|vec!\[\])$|(\bof|[eE]mpty\w*|<[\w, ]*>|\bnew)\(\)$|\{\}$");

pub fn mutant(source: &Source, node: Node) -> Option<Mutant> {
    let value = match node.kind() {
        "return_statement" | "return_expression" => children(node).pop(),
        _ => source.language.implicit_result(source, node),
    };
    // Changing a literal makes this mutant already.
    let value = value.filter(|value| !is_boolean(*value) && !is_number(*value))?;
    let function = source.around(value, Around::Function)?;
    let (value, other) = source.language.other_value(source, function, value)?;
    let (before, after) = (format!("return {}", brief(source.of(value), 60)), "return another value".into());
    Some(Mutant { edit: Edit::replace(value, other), line: line(value), before, after })
}

/// `Inner` of `Outer<Inner, ...>`.
pub fn first_argument(generic: &str) -> Option<&str> {
    let inside = generic.split_once('<')?.1.strip_suffix('>')?;
    let mut depth = 0;
    let end = inside.find(|c| {
        depth += i32::from(matches!(c, '<' | '(')) - i32::from(matches!(c, '>' | ')'));
        c == ',' && depth == 0
    });
    Some(inside[..end.unwrap_or(inside.len())].trim())
}

/// `Outer` of `path.Outer<Inner>`.
pub fn outer(kind: &str) -> &str {
    kind.split('<').next().unwrap_or(kind).rsplit([':', '.']).next().unwrap_or(kind)
}

/// Another number, character, string or boolean than `value`, in a language with C's operators and casts.
pub fn other_primitive(kind: &str, value: &str) -> Option<String> {
    Some(match outer(kind) {
        "boolean" | "Boolean" | "bool" => format!("!({value})"),
        "String" | "string" | "string?" => format!("\"~\" + ({value})"),
        "char" | "short" | "byte" => format!("({kind}) (({value}) + 1)"),
        _ if WHOLE.matches(kind) || FRACTIONAL.matches(kind) => format!("({value}) + 1"),
        _ => return None,
    })
}
