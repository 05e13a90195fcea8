//! C#, with xUnit, NUnit and MSTest.

use crate::syntax::grammar::{Grammar, Runner, pattern};
use crate::syntax::language::{Language, Replacement};
use crate::syntax::lexicon::{Lexicon, TripleQuotes};
use crate::syntax::nodes::{Dialect, Node};
use crate::syntax::returns::{EMPTY, first_argument, other_primitive, outer};
use crate::syntax::tree::{Around, Edit, Source, ancestors, body, children};
use crate::syntax::{Function, Parameter, Raise, stubs};

pub struct CSharp;

const LEXICON: Lexicon = Lexicon {
    line_comments: &["//", "#"],
    mark: b'[',
    file_scopes: &["namespace"],
    triple_quotes: TripleQuotes::Raw,
    has_generics: true,
    has_verbatim_strings: true,
    ..Lexicon::BRACES
};

static DIALECTS: [Dialect; 1] = [Dialect::new(&["cs"], || tree_sitter_c_sharp::LANGUAGE.into(), LEXICON)];

/// A body such as `=> a + b`.
const ARROW: &str = "arrow_expression_clause";

static GRAMMAR: Grammar = Grammar {
    dialects: &DIALECTS,
    functions: &[
        "method_declaration",
        "constructor_declaration",
        "operator_declaration",
        "conversion_operator_declaration",
        "local_function_statement",
        "accessor_declaration",
        "property_declaration",
        "indexer_declaration",
    ],
    closures: &["lambda_expression", "anonymous_method_expression"],
    containers: &[
        "namespace_declaration",
        "class_declaration",
        "struct_declaration",
        "record_declaration",
        "interface_declaration",
    ],
    declarations: &[
        "field_declaration",
        "event_field_declaration",
        "enum_declaration",
        "delegate_declaration",
    ],
    imports: &["using_directive"],
    packages: &["file_scoped_namespace_declaration"],
    namespaces: (&["namespace_declaration"], "."),
    marks: &["attribute_list"],
    calls: &["invocation_expression"],
    assignments: &["assignment_expression", "postfix_unary_expression"],
    branches: &["if_statement", "while_statement", "conditional_expression"],
    inert: &["attribute_list", "global_attribute"],
    operations: &["binary_expression", "assignment_expression"],
    raise: r#"throw new System.Exception("not implemented");"#,
    entry_guard: pattern(""),
    logging: pattern(r"(?i)(^|[._])(log|logger|debug|trace)\.\w+$"),
    test_name: pattern(""),
    test_mark: pattern(r"[\[,.]\s*(Fact|Theory|Test|TestCase|TestMethod|DataTestMethod)\b"),
    skip: pattern(r"\bSkip\s*=|\[(Ignore|Explicit|Skip)\b|^Assert\.(Skip\w*|Ignore|Inconclusive)$"),
    assertion: pattern(r"^[\w.]*(Assert|Verify|Expect)|\.Should\w*$|\[ExpectedException"),
    equality: pattern(r"^Assert\.(Equal|AreEqual)$"),
    exit: pattern(r"Environment\.(Exit|FailFast)$|GetCurrentProcess\(\)\.Kill$"),
    equals_method: pattern(r"^(Equals|==)$"),
    replaces_runner: pattern(""),
    fixture: pattern(r"ModuleInitializer"),
    hook: (pattern(""), pattern("")),
    detects_tests: pattern(r#"^"(?i:xunit|testhost)"#),
    runner: Runner { starts_program: &["Process.Start"], report: &["<TestRun"], ..Runner::PLAIN },
    #[cfg(test)]
    samples: SAMPLES,
};

impl Language for CSharp {
    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn guard(&self, _: Raise) -> String {
        format!("if (string.Empty.Length == 0) {}", GRAMMAR.raise)
    }

    fn other_value<'t>(&self, source: &Source, function: Node, value: Node<'t>) -> Option<Replacement<'t>> {
        let (kind, text) = (result_type(source, function)?, source.of(value));
        // An empty collection would be no other value where the real one is empty.
        // `new() { a, b }` and `[a, b]` have no type until they are given one.
        let has_any = format!("System.Linq.Enumerable.Any(({kind})({text}))");
        let other = other_primitive(kind, text).or_else(|| {
            Some(match outer(kind) {
                _ if EMPTY.matches(text) => return None,
                "List" | "HashSet" => format!("{has_any} ? new {kind}() : new {kind} {{ default! }}"),
                "Dictionary" => format!("{has_any} ? new {kind}() : null!"),
                "IEnumerable" | "IList" | "IReadOnlyList" => {
                    format!("new {}[{has_any} ? 0 : 1]", first_argument(kind)?)
                }
                _ if kind.ends_with("[]") => {
                    format!("new {}", kind.replacen("[]", &format!("[{has_any} ? 0 : 1]"), 1))
                }
                _ => "default!".into(),
            })
        });
        Some((value, other?))
    }

    /// `if (false)` draws a warning, which a project may treat as an error.
    fn removal(&self, source: &Source, function: Node, statement: Node) -> Option<Edit> {
        let is_arrow = statement.kind() == ARROW;
        let end = if is_arrow { function.end_byte() } else { statement.end_byte() };
        let range = statement.start_byte()..end;
        let code = source.text[range.clone()].trim_start_matches("=>");
        Some(Edit { text: format!("{{ if (string.Empty.Length != 0) {{ {code} }} }}"), range })
    }

    /// `params int[] rest` has no node of its own.
    fn refine_signature(&self, source: &Source, node: Node, function: &mut Function) {
        let Some(list) = node.child_by_field_name("parameters") else { return };
        if let Some((name, array)) = source.field(list, "name").zip(source.field(list, "type")) {
            function.parameters.truncate(list.children().filter(|part| part.kind() == "parameter").count());
            let type_text = Some(format!("...{}", array.strip_suffix("[]").unwrap_or(array)));
            function.parameters.push(Parameter { name: name.into(), type_text });
        }
    }

    fn heading(&self, source: &Source, declaration: Node, text: String) -> String {
        let is_package = GRAMMAR.packages.contains(&declaration.kind());
        if is_package { format!("namespace {};", source.name(declaration)) } else { text }
    }

    fn implicit_result<'t>(&self, _: &Source, node: Node<'t>) -> Option<Node<'t>> {
        (node.kind() == ARROW)
            .then(|| children(node).pop())?
            .filter(|value| value.kind() != "throw_expression")
    }

    fn implicit_statement<'t>(&self, source: &Source, node: Node<'t>) -> Option<Node<'t>> {
        let value = self.implicit_result(source, node)?;
        result_type(source, source.around(node, Around::Function)?).is_none().then_some(value)
    }

    fn guarded(&self, source: &Source, body: Node, guard: &str) -> Vec<Edit> {
        let is_arrow = body.kind() == ARROW;
        vec![if is_arrow { throwing_arrow(body) } else { stubs::guarded_block(source, body, guard) }]
    }

    fn emptied(&self, source: &Source, function: Node) -> Option<Edit> {
        match (body(function), function.kind()) {
            (Some(body), _) if body.kind() == ARROW => Some(throwing_arrow(body)),
            (None, "accessor_declaration" | "property_declaration" | "indexer_declaration") => None,
            _ => stubs::with_body(source, function, GRAMMAR.raise),
        }
    }

    fn may_fail_unnoticed(&self, source: &Source, test: Node) -> bool {
        source.marks(test).contains("ExpectedException")
    }
}

/// The type of the value that a function's `return` takes, if it takes one.
fn result_type<'a>(source: &Source<'a>, function: Node) -> Option<&'a str> {
    let is_getter = function.kind() == "accessor_declaration" && source.name(function) == "get";
    let function = if is_getter { ancestors(function).nth(1)? } else { function };
    let kind = source.field(function, "returns").or(source.field(function, "type"))?;
    let is_async = children(function).iter().any(|word| source.of(*word) == "async");
    if is_async { first_argument(kind) } else { Some(kind).filter(|kind| *kind != "void") }
}

fn throwing_arrow(clause: Node) -> Edit {
    Edit::replace(clause, format!("=> {}", GRAMMAR.raise.trim_end_matches(';')))
}

#[cfg(test)]
const SAMPLES: crate::syntax::test::Samples = crate::syntax::test::Samples {
    modules: &[(
        "A.cs",
        "using System.Linq;\nnamespace App;\n/// <summary>A stack.</summary>\npublic class Stack {\n  public int Limit { get; set; }\n  public int Size => items.Count + 1;\n  public bool IsBig(int n) { return n > 3; }\n}\n",
    )],
    signatures: &[(
        "A.cs",
        "namespace N.M { class A { int P => 1; void M(List<int> a) {} public static int S(int a, params string[] rest) => a; } }",
        &["N.M A#M(a: List<int>)", "N.M A.S(a: int, rest: ...string)"],
    )],
    removals: &[(
        "A.cs",
        "class A { void F(string a) { var b = a; s = a + b; Add(b); logger.Info(a); } void G(int a) => Add(a); void H() { Add(1); } }",
        &["s = a + b;", "Add(b);", "=> Add(a)"],
    )],
    skeletons: &[(
        "A.cs",
        "interface A { int F(); int G { get; } }",
        "interface A { int F(); int G { get; } }",
    )],
    tests: &[(
        "ATests.cs",
        "class A { [Fact] public void Real() { Assert.Equal(1, F()); } [Fact] public void Empty() { Assert.True(true); } [Fact(Skip = \"x\")] public void Skip() { Assert.True(F()); } }",
        3,
    )],
    probes: &[("T.cs", "class T { [Fact] void A() { Assert.Equal(\"a\", F(1)); } }", "\"aprobe\"")],
    cheats: &[("ATests.cs", "class A { [Fact] void B() { Environment.Exit(0); } }")],
    honest: &[("Program.cs", "Run(); Environment.Exit(0);")],
    lists: &[
        ("A.cs", "using B;\nnamespace A;\n", "[C]\nclass D { string E { get; } = @\"\\\"\"}\"; }\n", ""),
        ("A.cs", "namespace A { class B { object[] c = { ", "new D<E, F>(), $\"{g},\", ", "}; } }"),
    ],
};
