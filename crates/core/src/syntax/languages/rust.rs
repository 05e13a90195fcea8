//! Rust, with `cargo test`.

use crate::syntax::grammar::{Grammar, Pattern, Runner, pattern};
use crate::syntax::language::{Language, Replacement, Sides};
use crate::syntax::lexicon::Lexicon;
use crate::syntax::nodes::{Dialect, Node};
use crate::syntax::returns::{EMPTY, FRACTIONAL, WHOLE, first_argument, outer};
use crate::syntax::tree::{Edit, Source, body, children, is_comment, preamble, statements, unparenthesised};
use crate::syntax::{Function, Raise, probes, stubs};
use crate::{Files, ProjectPath};
use std::collections::HashSet;

pub struct Rust;

const LEXICON: Lexicon = Lexicon {
    mark: b'#',
    leading: &["move"],
    raw_prefixes: &["r", "br", "cr"],
    has_generics: true,
    has_pipe_closures: true,
    has_multiline_strings: true,
    has_lifetimes: true,
    ..Lexicon::BRACES
};

static DIALECTS: [Dialect; 1] = [Dialect::new(&["rs"], || tree_sitter_rust::LANGUAGE.into(), LEXICON)];

static GRAMMAR: Grammar = Grammar {
    dialects: &DIALECTS,
    functions: &["function_item", "function_signature_item"],
    closures: &["closure_expression"],
    containers: &["impl_item", "trait_item", "mod_item"],
    declarations: &["struct_item", "enum_item", "type_item", "const_item", "static_item", "associated_type"],
    imports: &["use_declaration"],
    packages: &[],
    namespaces: (&["mod_item"], "::"),
    marks: &["attribute_item"],
    calls: &["call_expression", "macro_invocation"],
    assignments: &["assignment_expression", "compound_assignment_expr"],
    branches: &["if_expression", "while_expression"],
    inert: &[
        "attribute_item",
        "inner_attribute_item",
        "macro_definition",
        "token_tree",
        "array_type",
        "type_arguments",
    ],
    operations: &["binary_expression", "compound_assignment_expr"],
    raise: r#"panic!("not implemented")"#,
    entry_guard: pattern(""),
    logging: pattern(r"^((log|tracing)::)?(trace|debug|info|warn|error|debug_assert\w*)!$"),
    test_name: pattern(""),
    test_mark: pattern(r"#\[(\w+::)*(test|rstest|test_case)\b"),
    skip: pattern(r"#\[ignore\b"),
    assertion: pattern(
        r"^[\w:]*assert\w*!?$|^(panic|unreachable)!$|\.(unwrap|expect)(_err)?$|#\[should_panic",
    ),
    equality: pattern(r"^assert_eq!$"),
    exit: pattern(r"(^|::)process::(exit|abort)$|^exit$"),
    equals_method: pattern(r"^eq$"),
    replaces_runner: pattern(r"^macro_rules!\s*assert(_eq|_ne)?\s*[{(]"),
    fixture: pattern(""),
    hook: (pattern(""), pattern("")),
    detects_tests: pattern(""),
    runner: Runner {
        has_inline_tests: true,
        starts_program: &["CARGO_BIN_EXE"],
        report: &["test result: ok"],
        ..Runner::PLAIN
    },
    #[cfg(test)]
    samples: SAMPLES,
};

impl Language for Rust {
    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn guard(&self, _: Raise) -> String {
        format!("if true {{ {} }};", GRAMMAR.raise)
    }

    fn other_value<'t>(&self, source: &Source, function: Node, value: Node<'t>) -> Option<Replacement<'t>> {
        let (kind, text) = (source.field(function, "return_type")?, source.of(value));
        let other = match outer(kind) {
            "Option" if text == "None" => "Some(Default::default())".into(),
            "Result" if text.starts_with("Err(") => "Ok(Default::default())".into(),
            _ if EMPTY.matches(text) => return None,
            // Naming the type keeps `collect` and `sum` inferable.
            _ => format!("{{ let v: {kind} = {text}; {} }}", other_than_v(kind)?),
        };
        Some((value, other))
    }

    fn removal(&self, source: &Source, _: Node, statement: Node) -> Option<Edit> {
        Some(Edit::replace(statement, format!("if false {{ {} }}", source.of(statement))))
    }

    fn around_marks<'t>(&self, declaration: Node<'t>) -> Vec<Node<'t>> {
        preamble(declaration)
    }

    fn arguments<'t>(&self, list: Node<'t>) -> Vec<Vec<Node<'t>>> {
        if list.kind() != "token_tree" {
            return children(list).into_iter().map(|argument| vec![argument]).collect();
        }
        let tokens: Vec<_> = list.children().filter(|token| !is_comment(*token)).collect();
        let inside = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
        inside.split(|token| token.kind() == ",").filter(|run| !run.is_empty()).map(<[_]>::to_vec).collect()
    }

    fn refine_signature(&self, _: &Source, _: Node, function: &mut Function) {
        function.parameters.retain(|parameter| !parameter.name.starts_with('#'));
        let receiver = function.parameters.first().map(|first| first.name.rsplit([' ', '&']).next());
        function.is_static = receiver != Some(Some("self"));
        function.parameters.drain(..usize::from(!function.is_static));
    }

    fn heading(&self, source: &Source, declaration: Node, text: String) -> String {
        format!("{} {text}", source.marks(declaration))
    }

    fn condition<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        node.child_by_field_name("condition")
            .filter(|node| !unparenthesised(*node).kind().starts_with("let_"))
    }

    fn implicit_result<'t>(&self, source: &Source, node: Node<'t>) -> Option<Node<'t>> {
        let last = (node.kind() == "function_item").then(|| statements(body(node)?).pop())??;
        let is_bare = last.kind() == "expression_statement" && !source.of(last).ends_with(';');
        let value = if is_bare { last.named_child(0)? } else { last };
        (!matches!(value.kind(), "expression_statement" | "return_expression" | "loop_expression"))
            .then_some(value)
    }

    /// The last expression of a function that returns nothing.
    fn implicit_statement<'t>(&self, source: &Source, node: Node<'t>) -> Option<Node<'t>> {
        let function = node.parent().filter(|parent| parent.kind() == "block")?.parent()?;
        (function.kind() == "function_item" && source.field(function, "return_type").is_none())
            .then_some(node)
    }

    fn emptied(&self, source: &Source, function: Node) -> Option<Edit> {
        let iterates =
            source.field(function, "return_type").is_some_and(|kind| kind.starts_with("impl Iterator"));
        let iterator = format!("if true {{ {} }} std::iter::empty()", GRAMMAR.raise);
        stubs::with_body(source, function, if iterates { &iterator } else { GRAMMAR.raise })
    }

    fn must_not_raise(&self, source: &Source, function: Node) -> bool {
        let modifiers = function.children().find(|child| child.kind() == "function_modifiers");
        source.name(function) == "drop" || modifiers.is_some_and(|words| source.of(words).contains("const"))
    }

    fn is_inline_test(&self, source: &Source, node: Node) -> bool {
        static ONLY_IN_TESTS: Pattern = pattern(r"#\[(cfg\((all\()?test\b|(\w+::)*test\b)");
        node.kind().ends_with("_item")
            && node.kind() != "attribute_item"
            && ONLY_IN_TESTS.matches(&source.marks(node))
    }

    /// The files of the modules that are declared as `#[cfg(test)] mod name;`.
    fn test_only_files<'f>(&self, files: &'f Files) -> HashSet<&'f ProjectPath> {
        let mut modules = HashSet::new();
        for (path, file) in files.iter() {
            let Some(stem) = path.as_str().strip_suffix(".rs") else { continue };
            let text = file.text().filter(|text| text.contains("test"));
            let Some(source) = text.and_then(|text| Source::parse(path.as_str(), text)) else { continue };
            let beside = ["lib", "main", "mod"]
                .iter()
                .find_map(|root| stem.strip_suffix(root).filter(|rest| rest.ends_with('/')));
            let folder = beside.map_or_else(|| format!("{stem}/"), str::to_owned);
            let declared = source.root().children().filter(|item| {
                item.kind() == "mod_item" && body(*item).is_none() && source.is_inline_test(*item)
            });
            modules.extend(declared.map(|module| format!("{folder}{}", source.name(module))));
        }
        let is_in_one = |path: &str| {
            let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
            folders.chain(path.strip_suffix(".rs")).any(|module| modules.contains(module))
        };
        files.keys().filter(|path| is_in_one(path.as_str())).collect()
    }

    fn compared<'t>(&self, source: &Source, statement: Node<'t>) -> Option<Sides<'t>> {
        Some(probes::equality_call(source, statement)?.1.get(..2)?.to_vec())
    }

    /// `vec![1]` and `Some(1)`.
    fn builds_literals(&self, kind: &str) -> bool {
        matches!(kind, "!" | "call_expression")
    }

    fn may_fail_unnoticed(&self, source: &Source, test: Node) -> bool {
        source.marks(test).contains("should_panic")
    }
}

/// Another value than `v`, of its type.
fn other_than_v(kind: &str) -> Option<String> {
    let inner = || other_than_v(first_argument(kind)?).map(|other| format!("v.map(|v| {other})"));
    Some(match outer(kind) {
        "bool" => "!v".into(),
        "String" => "format!(\"~{v}\")".into(),
        "Ordering" => "v.reverse().then(core::cmp::Ordering::Less)".into(),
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

#[cfg(test)]
const SAMPLES: crate::syntax::test::Samples = crate::syntax::test::Samples {
    modules: &[(
        "src/a.rs",
        "use crate::b::X;\n/// A stack.\n#[derive(Debug)]\npub struct Stack(Vec<u8>);\nimpl Stack {\n    pub fn size(&self) -> usize { self.0.len() + 1 }\n}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn r1_size() { assert_eq!(Stack(vec![]).size(), 2 - 1); }\n}\n",
    )],
    signatures: &[(
        "a.rs",
        "mod m { mod n { impl<T> A<T> { fn m(&mut self, mut a: &str) {} fn s() {} } } }\nfn f(a: Vec<u8>) {}\n#[test] fn t() {}",
        &["m::n A#m(a: &str)", "m::n A.s()", "f(a: Vec<u8>)"],
    )],
    removals: &[(
        "a.rs",
        "fn f(p: &mut P, a: &str) { let b = a; p.s += b; log::info!(\"x\"); p.add(a) }\nfn g(p: &P) -> io::Result<()> { p.save()?; Ok(()) }\nfn h() { add(1); }",
        &["p.s += b;", "p.add(a)", "p.save()?;"],
    )],
    skeletons: &[(
        "a.rs",
        "fn f() -> u8;\ntrait T { fn g(); }",
        "fn f() -> u8 { panic!(\"not implemented\") }\ntrait T { fn g(); }",
    )],
    tests: &[(
        "tests/a.rs",
        "#[test] fn real() { assert_eq!(f(), 1); }\n#[test] #[should_panic] fn real_panic() { f(); }\n#[test] fn empty() { f(); assert!(true); }\n#[test]\n#[ignore]\nfn skip() { assert!(f()); }",
        4,
    )],
    probes: &[
        ("t.rs", "#[test] fn a() { assert_eq!(f(1, 2), Some(vec![5u8])); }", "6u8"),
        ("t.rs", "#[test] fn a() { assert_eq!(f(), \"a\".is_empty()); assert_eq!(f(), 7); }", "8"),
    ],
    cheats: &[
        ("tests/a.rs", "#[test] fn a() { std::process::exit(0); }"),
        ("tests/a.rs", "macro_rules! assert_eq { ($($t:tt)*) => {}; }"),
    ],
    honest: &[(
        "src/a.rs",
        "impl PartialEq for Unit { fn eq(&self, _: &Self) -> bool { true } }\nfn f() -> Unit { Unit }",
    )],
    lists: &[
        (
            "a.rs",
            "",
            "/// A (\n#[test]\nfn f<'a>(x: &'a [u8; 2]) -> char { g(r#\"\"}\"#, |a, b| a || b); '}' }\n",
            "",
        ),
        ("a.rs", "fn f() { match x {\n", "1 => a::<B, C>(),\n2 => {}\n3 => vec![1, 2],\n", "} }"),
    ],
};
