//! Java, with JUnit.

use crate::syntax::grammar::{Grammar, Pattern, Runner, pattern};
use crate::syntax::language::{Language, Replacement};
use crate::syntax::lexicon::{Lexicon, TripleQuotes};
use crate::syntax::nodes::{Dialect, Node};
use crate::syntax::returns::{EMPTY, other_primitive, outer};
use crate::syntax::tree::{Around, Edit, Source, body, children};
use crate::syntax::{Function, Parameter, Raise, Side};

pub struct Java;

const LEXICON: Lexicon =
    Lexicon { triple_quotes: TripleQuotes::Escaped, has_generics: true, ..Lexicon::BRACES };

static DIALECTS: [Dialect; 1] = [Dialect::new(&["java"], || tree_sitter_java::LANGUAGE.into(), LEXICON)];

static GRAMMAR: Grammar = Grammar {
    dialects: &DIALECTS,
    functions: &["method_declaration", "constructor_declaration", "compact_constructor_declaration"],
    closures: &["lambda_expression"],
    containers: &["class_declaration", "interface_declaration", "record_declaration", "enum_declaration"],
    declarations: &["field_declaration", "constant_declaration", "enum_constant"],
    imports: &["import_declaration"],
    packages: &["package_declaration"],
    namespaces: (&[], "."),
    marks: &["modifiers"],
    calls: &["method_invocation"],
    assignments: &["assignment_expression", "update_expression"],
    branches: &["if_statement", "while_statement", "ternary_expression"],
    inert: &["modifiers", "annotation_type_declaration"],
    operations: &["binary_expression", "assignment_expression"],
    raise: r#"throw new Error("not implemented");"#,
    entry_guard: pattern(""),
    logging: pattern(r"(?i)(^|[._])(log|logger)\.\w+$"),
    test_name: pattern(""),
    test_mark: pattern(r"@([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory)\b"),
    skip: pattern(r"@([\w.]+\.)?(Disabled|Enabled|Ignore)|(^|\.)(assume[A-Z]\w*|abort)$"),
    assertion: pattern(r"^[\w.]*(assert|verify|expect)\w*$|^(\w+\.)?fail$|@Test\s*\(\s*expected"),
    equality: pattern(r"^([\w.]+\.)?assert(Array)?Equals$"),
    exit: pattern(r"(^|\.)System\.exit$|getRuntime\(\)\.(exit|halt)$"),
    equals_method: pattern(r"^equals$"),
    replaces_runner: pattern(r"^package\s+org\.(junit\.jupiter\.api|opentest4j)\s*;"),
    fixture: pattern(r"^(setUp|tearDown)|@(Before|After)"),
    hook: (pattern(r"^handleTestExecutionException$"), pattern(r"\{\s*(return\s*;\s*)?\}\s*$")),
    detects_tests: pattern(r#"^"(org\.junit|surefire\.)"#),
    runner: Runner { starts_program: &["ProcessBuilder"], ..Runner::PLAIN },
    #[cfg(test)]
    samples: SAMPLES,
};

impl Language for Java {
    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn guard(&self, _: Raise) -> String {
        format!("if (true) {}", GRAMMAR.raise)
    }

    fn other_value<'t>(&self, source: &Source, function: Node, value: Node<'t>) -> Option<Replacement<'t>> {
        let (kind, text) = (source.field(function, "type")?, source.of(value));
        // An empty collection would be no other value where the real one is empty.
        let emptied_or_filled = |class: &str, filling: &str| {
            format!(
                "({text}).isEmpty() ? new java.util.{class}<>(java.util.Collections.{filling}) : new java.util.{class}<>()"
            )
        };
        let other = other_primitive(kind, text).or_else(|| {
            Some(match outer(kind) {
                _ if kind == "void" || EMPTY.matches(text) => return None,
                "List" | "Collection" => emptied_or_filled("ArrayList", "singleton(null)"),
                "Set" => emptied_or_filled("HashSet", "singleton(null)"),
                "Map" => emptied_or_filled("HashMap", "singletonMap(null, null)"),
                // The type argument gives a lambda its type.
                "Iterable" => format!(
                    "java.util.Objects.<{kind}>requireNonNull({text}).iterator().hasNext() ? new java.util.ArrayList<>() : new java.util.ArrayList<>(java.util.Collections.singleton(null))"
                ),
                "Optional" => format!("({text}).isPresent() ? java.util.Optional.empty() : null"),
                _ if kind.ends_with("[]") && !kind.contains('<') => {
                    format!("new {}", kind.replacen("[]", &format!("[({text}).length == 0 ? 1 : 0]"), 1))
                }
                _ => "null".into(),
            })
        });
        Some((value, other?))
    }

    fn removal(&self, source: &Source, function: Node, statement: Node) -> Option<Edit> {
        // A constructor that leaves a final field unset does not compile.
        let sets_final = || {
            let target = source.field(statement.named_child(0)?, "left")?.trim_start_matches("this.");
            let members = body(source.around(function, Around::Container)?)?;
            let mut finals = members.children().filter(|member| has_modifier(source, *member, "final"));
            finals.find(|field| {
                field.children_by_field_name("declarator").any(|name| source.name(name) == target)
            })
        };
        let is_needed = function.kind() == "constructor_declaration" && sets_final().is_some();
        (!is_needed)
            .then(|| Edit::replace(statement, format!("{{ if (false) {{ {} }} }}", source.of(statement))))
    }

    fn refine_signature(&self, source: &Source, node: Node, function: &mut Function) {
        function.is_static |= has_modifier(source, node, "static");
        if let Some(last) = function.parameters.last_mut()
            && let Some((element, name)) = last.name.split_once("...")
        {
            let element = element.trim_start_matches("final ").trim();
            *last = Parameter { name: name.trim().into(), type_text: Some(format!("...{element}")) };
        }
    }

    fn may_fail_unnoticed(&self, source: &Source, test: Node) -> bool {
        static EXPECTS_ERROR: Pattern = pattern(r"expected\s*=");
        EXPECTS_ERROR.matches(&source.marks(test))
    }

    /// The only code outside methods is in initialisers.
    fn runs_top_level(&self, _: &Source, _: Side, _: bool) -> bool {
        true
    }
}

fn has_modifier(source: &Source, declaration: Node, word: &str) -> bool {
    let modifiers = children(declaration).into_iter().filter(|child| child.kind() == "modifiers");
    modifiers.flat_map(|list| list.children()).any(|modifier| source.of(modifier) == word)
}

#[cfg(test)]
const SAMPLES: crate::syntax::test::Samples = crate::syntax::test::Samples {
    modules: &[(
        "A.java",
        "package app;\nimport java.util.List;\n/** A stack. */\npublic class Stack {\n  private final List<Integer> items;\n  Stack() { this(List.of()); }\n  @Override\n  public int size() { return items.size() + 1; }\n}\n",
    )],
    signatures: &[(
        "A.java",
        "package a.b; class A { void m(List<String> a) {} static class B { public static int s(int a, String... rest) { return a; } } }",
        &["a.b A#m(a: List<String>)", "a.b A.B.s(a: int, rest: ...String)"],
    )],
    removals: &[(
        "A.java",
        "class A { final int x; int y; A(int a) { this.x = a; y = a; } void f(String a) { String b = a; s = a + b; add(b); log.info(a); } void h() { add(1); } }",
        &["y = a;", "s = a + b;", "add(b);"],
    )],
    skeletons: &[(
        "A.java",
        "class A { int f(); }",
        "class A { int f() { throw new Error(\"not implemented\"); } }",
    )],
    tests: &[(
        "ATest.java",
        "class ATest { @Test void real() { assertEquals(1, f()); } @Test void empty() { f(); assertTrue(true); } @Disabled @Test void skip() { assertTrue(f()); } void helper() {} }",
        3,
    )],
    probes: &[
        ("T.java", "class T { @Test void a() { assertEquals(7L, f(1)); } }", "8L"),
        ("T.java", "class T { @Test void a() { assertEquals(1.0, f(), 5.0); } }", ""),
    ],
    cheats: &[
        ("ATest.java", "class A { @Test void a() { System.exit(0); } }"),
        ("A.java", "class A { static { Runtime.getRuntime().halt(0); } }"),
    ],
    honest: &[(
        "A.java",
        "class A { public static void main(String[] a) { System.exit(0); } void quit() { System.exit(0); } }",
    )],
    lists: &[
        (
            "A.java",
            "package a;\nclass A {\n",
            "  @Test\n  void f() throws B, C { s = \"\"\"\n}\"\"\"; c = '{'; }\n",
            "}",
        ),
        ("A.java", "enum A { ", "B(1, 2), ", "C; int d; }"),
        ("A.java", "class A { void f() { switch (x) {\n", "case 1: case 2: a(); b(); break;\n", "} } }"),
    ],
};
