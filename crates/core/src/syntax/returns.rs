//! Mutants that make a `return` give another value.
//!
//! The value keeps its type where it can. A test that only checks the type, or that there is a result
//! at all, would catch `None`, and so would look better than it is.

use super::Mutant;
use super::grammar::{Language, Pattern, pattern};
use super::nodes::Node;
use super::tree::{
    self, Around, Edit, Source, body, brief, children, is_boolean, is_number, line, statements,
};

/// Python and JavaScript learn the type as they run. Neither text names a built-in that a project may shadow.
const PYTHON: &str = concat!(
    "(lambda o, v: o(o, v))(lambda o, v: {",
    "'bool': lambda: not v, 'NoneType': lambda: 1, 'str': lambda: '~' + v[::-1], 'bytes': lambda: b'~' + v[::-1], ",
    "'list': lambda: v + (v[-1:] or [0]), 'tuple': lambda: (*(o(o, x) for x in v),) or (0,), ",
    "**{t: lambda: v + 1 for t in ('int', 'float', 'complex', 'Decimal', 'Fraction')}, ",
    "**{t: lambda: v ^ {'~'} for t in ('set', 'frozenset')}, ",
    "**{t: lambda: {k: o(o, x) for k, x in v.items()} or {0: 0} for t in ('dict', 'defaultdict', 'OrderedDict', 'Counter')},",
    "}.get(v.__class__.__name__, lambda: None)(), (VALUE))",
);
const SCRIPT: &str = concat!(
    "(function other(v ANY) ANY { return v === null || v === undefined ? 1 : typeof v === 'boolean' ? !v ",
    ": typeof v === 'number' ? (v || 0) + 1 : typeof v === 'bigint' ? ~v ",
    ": typeof v === 'string' ? '~' + v.split('').reverse().join('') ",
    ": globalThis.Array.isArray(v) ? [...v, v.length ? v[v.length - 1] : 0] ",
    ": typeof v.then === 'function' ? v.then(other) ",
    ": v.constructor === globalThis.Object ? globalThis.Object.keys(v).reduce((o ANY, k) => (o[k] = other(v[k]), o), {}) ",
    ": null; })((VALUE))",
);

static WHOLE: Pattern = pattern(r"^(u?int\d*|[iu](\d+|size)|u?long|Integer|Long|byte|rune)$");
static FRACTIONAL: Pattern = pattern(r"^(float\d*|f32|f64|double|decimal|Double|Float)$");
static EMPTY: Pattern =
    pattern(r"^(null|nil|default|None|\[\]|vec!\[\])$|(\bof|[eE]mpty\w*|<[\w, ]*>|\bnew)\(\)$|\{\}$");

pub fn mutant(source: &Source, node: Node) -> Option<Mutant> {
    let value = returned(source, node)?;
    let function = source.around(value, Around::Function)?;
    let (value, text) = match source.grammar.language {
        Language::Go => go(source, function, value)?,
        // Changing the literal makes this mutant already.
        _ if is_boolean(value) || is_number(value) => return None,
        Language::Python => (value, PYTHON.replace("VALUE", source.of(value))),
        Language::Script => {
            let any = if source.path.trim_end_matches('x').ends_with("ts") { ": any" } else { "" };
            (value, SCRIPT.replace(" ANY", any).replace("VALUE", source.of(value)))
        }
        Language::Java | Language::CSharp => (value, managed(source, function, source.of(value))?),
        Language::Rust => (value, rust(source.field(function, "return_type")?, source.of(value))?),
    };
    let before = format!("return {}", brief(source.of(value), 60));
    Some(Mutant {
        edit: Edit::replace(value, text),
        line: line(value),
        before,
        after: "return another value".into(),
    })
}

/// The value that `node` returns, with or without the keyword.
fn returned<'t>(source: &Source, node: Node<'t>) -> Option<Node<'t>> {
    let value = match node.kind() {
        "return_statement" | "return_expression" | "arrow_expression_clause" => children(node).pop(),
        "arrow_function" if node.parent()?.kind() == "variable_declarator" => body(node),
        "function_item" => statements(body(node)?).pop().and_then(|last| match last.kind() {
            "expression_statement" if !source.of(last).ends_with(';') => last.named_child(0),
            _ => Some(last),
        }),
        _ => None,
    }?;
    let no_value = [
        "statement_block",
        "expression_statement",
        "throw_expression",
        "return_expression",
        "loop_expression",
    ];
    (!no_value.contains(&value.kind())).then_some(value)
}

/// `Inner` of `Outer<Inner, ...>`.
fn first_argument(generic: &str) -> Option<&str> {
    let inside = generic.split_once('<')?.1.strip_suffix('>')?;
    let mut depth = 0;
    let end = inside.find(|c| {
        depth += i32::from(matches!(c, '<' | '(')) - i32::from(matches!(c, '>' | ')'));
        c == ',' && depth == 0
    });
    Some(inside[..end.unwrap_or(inside.len())].trim())
}

fn outer(kind: &str) -> &str {
    kind.split('<').next().unwrap_or(kind).rsplit([':', '.']).next().unwrap_or(kind)
}

fn managed(source: &Source, function: Node, value: &str) -> Option<String> {
    let is_getter = function.kind() == "accessor_declaration" && source.name(function) == "get";
    let function = if is_getter { tree::ancestors(function).nth(1)? } else { function };
    let mut kind = source.field(function, "returns").or(source.field(function, "type"))?;
    if children(function).iter().any(|word| source.of(*word) == "async") {
        kind = first_argument(kind)?;
    }
    let is_java = source.is(Language::Java);
    Some(match outer(kind) {
        "void" => return None,
        "boolean" | "Boolean" | "bool" => format!("!({value})"),
        "String" | "string" | "string?" => format!("\"~\" + ({value})"),
        "char" | "short" | "byte" => format!("({kind}) (({value}) + 1)"),
        _ if WHOLE.matches(kind) || FRACTIONAL.matches(kind) => format!("({value}) + 1"),
        _ if EMPTY.matches(value) => return None,
        "List" | "Collection" | "Iterable" if is_java => "new java.util.ArrayList<>()".into(),
        "Set" if is_java => "new java.util.HashSet<>()".into(),
        "Map" if is_java => "new java.util.HashMap<>()".into(),
        "Optional" if is_java => "java.util.Optional.empty()".into(),
        _ if is_java && kind.ends_with("[]") && !kind.contains('<') => format!("new {kind} {{}}"),
        _ if is_java => "null".into(),
        "List" | "Dictionary" | "HashSet" => "new()".into(),
        "IEnumerable" | "IList" | "IReadOnlyList" => format!("new {}[0]", first_argument(kind)?),
        _ if kind.ends_with("[]") => format!("new {kind} {{}}"),
        _ => "default!".into(),
    })
}

/// Changes the error if one is returned, since callers ignore the other results then; otherwise the first.
fn go<'t>(source: &Source, function: Node, list: Node<'t>) -> Option<(Node<'t>, String)> {
    let result = function.child_by_field_name("result")?;
    let kinds: Vec<&str> = match result.kind() {
        "parameter_list" => {
            children(result).into_iter().filter_map(|part| source.field(part, "type")).collect()
        }
        _ => vec![source.of(result)],
    };
    let values = children(list);
    let fails = kinds.last() == Some(&"error") && source.of(*values.last()?) != "nil";
    let index = if fails { values.len() - 1 } else { 0 };
    let (node, kind) = (values[index], *kinds.get(index).filter(|_| kinds.len() == values.len())?);
    let value = source.of(node);
    let text = match kind {
        _ if is_boolean(node) || is_number(node) => return None,
        "bool" => format!("!({value})"),
        "string" => format!("\"~\" + ({value})"),
        // An error made without importing a package.
        "error" if !fails => "struct{ error }{}".into(),
        _ if WHOLE.matches(kind) || FRACTIONAL.matches(kind) => format!("({value}) + 1"),
        _ if kind.starts_with("[]") => format!("append({kind}({value}), make({kind}, 1)...)"),
        _ if EMPTY.matches(value) => return None,
        _ => format!("func({kind}) (zero {kind}) {{ return }}({value})"),
    };
    Some((node, text))
}

fn rust(kind: &str, value: &str) -> Option<String> {
    let other = match outer(kind) {
        "Option" if value == "None" => return Some("Some(Default::default())".into()),
        "Result" if value.starts_with("Err(") => return Some("Ok(Default::default())".into()),
        _ if EMPTY.matches(value) => return None,
        _ => rust_other(kind)?,
    };
    // Naming the type keeps `collect` and `sum` inferable.
    Some(format!("{{ let v: {kind} = {value}; {other} }}"))
}

/// Another value than `v`, of its type.
fn rust_other(kind: &str) -> Option<String> {
    let inner = || rust_other(first_argument(kind)?).map(|other| format!("v.map(|v| {other})"));
    Some(match outer(kind) {
        "bool" => "!v".into(),
        "String" => "format!(\"~{v}\")".into(),
        "Option" => inner().unwrap_or_else(|| "v.filter(|_| false)".into()),
        "Result" => inner()?,
        "Vec" | "VecDeque" | "HashMap" | "HashSet" | "BTreeMap" | "BTreeSet" => {
            "v.into_iter().skip(1).collect()".into()
        }
        _ if kind.starts_with('&') && kind.ends_with("str") => {
            "if v.is_empty() { \"~\" } else { \"\" }".into()
        }
        _ if WHOLE.matches(kind) => "v ^ 1".into(),
        _ if FRACTIONAL.matches(kind) => "v + 1.0".into(),
        _ => return None,
    })
}
