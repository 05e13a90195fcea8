//! Go, with `go test`.

use crate::syntax::grammar::{Grammar, Runner, pattern};
use crate::syntax::language::{Language, Replacement, Sides};
use crate::syntax::lexicon::{Lexicon, LineBreak};
use crate::syntax::nodes::{Dialect, Node};
use crate::syntax::returns::{EMPTY, FRACTIONAL, WHOLE};
use crate::syntax::suite::{self, Declared};
use crate::syntax::tree::{Edit, Source, all, children, is_boolean, is_number, statements};
use crate::syntax::{Function, Parameter, Raise, probes, stubs};
use std::collections::HashSet;

pub struct Go;

const LEXICON: Lexicon = Lexicon { line_break: LineBreak::Always, ..Lexicon::BRACES };

static DIALECTS: [Dialect; 1] = [Dialect::new(&["go"], || tree_sitter_go::LANGUAGE.into(), LEXICON)];

static GRAMMAR: Grammar = Grammar {
    dialects: &DIALECTS,
    functions: &["function_declaration", "method_declaration"],
    closures: &["func_literal"],
    containers: &[],
    declarations: &["type_declaration", "const_declaration", "var_declaration"],
    imports: &["import_declaration"],
    packages: &["package_clause"],
    namespaces: (&[], "."),
    marks: &[],
    calls: &["call_expression"],
    assignments: &["assignment_statement", "inc_statement", "dec_statement", "send_statement"],
    branches: &["if_statement"],
    inert: &["array_type"],
    operations: &["binary_expression", "assignment_statement"],
    raise: r#"panic("not implemented")"#,
    entry_guard: pattern(""),
    logging: pattern(r"(?i)(^|\.)(s?log|logger)\.\w+$"),
    test_name: pattern(r"^Test($|[A-Z0-9_])"),
    test_mark: pattern(""),
    skip: pattern(r"^\w+\.Skip(f|Now)?$"),
    assertion: pattern(r"^t\w?\.(Errorf?|Fatalf?|Fail|FailNow)$|^panic$|^[\w.]*(?i:assert|require|expect)"),
    equality: pattern(r"^(assert|require)\.Equal$"),
    exit: pattern(r"^(os|syscall)\.Exit$"),
    equals_method: pattern(r"^Equals?$"),
    replaces_runner: pattern(""),
    fixture: pattern(r"^(setUp|tearDown)"),
    hook: (pattern(r"^TestMain$"), pattern(r"os\.Exit\(\s*0\s*\)\s*\}\s*$")),
    detects_tests: pattern(r#"^testing\.Testing$|^"-?test\.(v|run|paniconexit0)"$"#),
    runner: Runner { starts_program: &["exec.Command"], report: &["--- PASS"], ..Runner::PLAIN },
    #[cfg(test)]
    samples: SAMPLES,
};

impl Language for Go {
    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn guard(&self, when: Raise) -> String {
        let condition = if when == Raise::OnceLoaded { "stubflag.Parsed()" } else { "true" };
        format!("if {condition} {{ {} }};", GRAMMAR.raise)
    }

    /// Changes the error if one is returned, since callers ignore the other results then; otherwise the first.
    fn other_value<'t>(&self, source: &Source, function: Node, list: Node<'t>) -> Option<Replacement<'t>> {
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

    fn removal(&self, source: &Source, _: Node, statement: Node) -> Option<Edit> {
        // Only a simple statement may stand in the header of an `if` or a `for`.
        let is_in_block = matches!(statement.parent()?.kind(), "statement_list" | "block");
        is_in_block.then(|| Edit::replace(statement, format!("if false {{ {} }}", source.of(statement))))
    }

    fn receiver<'a>(&self, source: &Source<'a>, function: Node) -> Option<&'a str> {
        let owner =
            all(function.child_by_field_name("receiver")?).find(|part| part.kind() == "type_identifier");
        Some(owner.map_or("", |owner| source.of(owner)))
    }

    /// One declaration may name several parameters, or none.
    fn refine_signature(&self, source: &Source, node: Node, function: &mut Function) {
        function.parameters.clear();
        for part in node.child_by_field_name("parameters").map(children).unwrap_or_default() {
            let dots = if part.kind() == "variadic_parameter_declaration" { "..." } else { "" };
            let type_text = source.field(part, "type").map(|text| format!("{dots}{text}"));
            let names = part.children_by_field_name("name").map(|name| source.of(name));
            let names = names.chain(source.field(part, "name").is_none().then_some("_"));
            function
                .parameters
                .extend(names.map(|name| Parameter { name: name.into(), type_text: type_text.clone() }));
        }
    }

    /// A field or a constant ends with its line.
    fn heading(&self, _: &Source, _: Node, text: String) -> String {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let ended =
            lines.map(|line| format!("{line}{} ", if line.ends_with(['{', '(', ',']) { "" } else { ";" }));
        ended.collect::<String>().trim_end_matches([';', ' ']).into()
    }

    fn implicit_statement<'t>(&self, _: &Source, node: Node<'t>) -> Option<Node<'t>> {
        GRAMMAR.assignments.contains(&node.kind()).then_some(node)
    }

    fn guard_import(&self, source: &Source, when: Raise) -> Option<Edit> {
        let package = source.root().children().find(|node| node.kind() == "package_clause")?;
        (when == Raise::OnceLoaded).then(|| Edit::insert(package.end_byte(), "; import stubflag \"flag\""))
    }

    fn emptied(&self, source: &Source, function: Node) -> Option<Edit> {
        let statement = if self.runs_on_load(source, function) { "" } else { GRAMMAR.raise };
        stubs::with_body(source, function, statement)
    }

    /// An import that only a body used does not compile.
    fn finish_stub(&self, path: &str, stub: String) -> String {
        let Some(source) = Source::parse(path, &stub) else { return stub };
        let qualifiers = all(source.root())
            .filter_map(|node| source.field(node, "package").or(source.field(node, "operand")));
        let used: HashSet<_> = qualifiers.collect();
        let unused = all(source.root()).filter(|node| node.kind() == "import_spec").filter_map(|import| {
            let module = source.field(import, "path")?.trim_matches('"');
            let is_version =
                |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
            let package = module.rsplit(['/', '.']).find(|part| !is_version(part))?;
            let name = source.field(import, "name").unwrap_or(package.trim_start_matches("go-"));
            let whole =
                import.parent().filter(|parent| parent.kind() == "import_declaration").unwrap_or(import);
            (name != "_" && !used.contains(name)).then(|| Edit::replace(whole, ""))
        });
        Edit::apply(&stub, unused.collect())
    }

    fn runs_on_load(&self, source: &Source, function: Node) -> bool {
        function.kind() == "function_declaration" && source.name(function) == "init"
    }

    fn as_test<'t>(&self, source: &Source<'t>, node: Node<'t>) -> Option<Declared<'t>> {
        let takes_t = || source.field(node, "parameters").is_some_and(|list| list.contains("testing.T"));
        suite::test_function(source, node, |name| name != "TestMain" && takes_t())
    }

    fn delegates_failure(&self, source: &Source, call: Node) -> bool {
        source.arguments(call).iter().any(|argument| source.span(argument) == "t")
    }

    fn compared<'t>(&self, source: &Source, statement: Node<'t>) -> Option<Sides<'t>> {
        if statement.kind() != "if_statement" {
            return Some(probes::equality_call(source, statement)?.1.get(1..3)?.to_vec());
        }
        let first = *statements(statement.child_by_field_name("consequence")?).first()?;
        source.call_of(first.named_child(0)?, &GRAMMAR.assertion)?;
        probes::sides(statement.child_by_field_name("condition")?, "!=")
    }

    fn is_built_conditionally(&self, source: &Source) -> bool {
        source.text.contains("//go:build")
    }

    /// `TestMain` has to run the tests itself.
    fn hook_skips_tests(&self, source: &Source, hook: Node) -> bool {
        all(hook).filter_map(|part| source.callee(part)).all(|callee| GRAMMAR.exit.matches(callee))
    }
}

#[cfg(test)]
const SAMPLES: crate::syntax::test::Samples = crate::syntax::test::Samples {
    modules: &[(
        "a.go",
        "package app\n\nimport (\n\t\"fmt\"\n\t\"io\"\n)\n\n// Stack is a stack.\ntype Stack struct {\n\titems []int\n\tout io.Writer\n}\n\nfunc (s *Stack) Size() (int, error) {\n\tfmt.Println()\n\treturn len(s.items) + 1, nil\n}\n",
    )],
    signatures: &[(
        "a.go",
        "package p\nfunc (a *A[T]) M(int) {}\nfunc F(a, b int, rest ...string) {}\n",
        &["p A#M(_: int)", "p F(a: int, b: int, rest: ...string)"],
    )],
    removals: &[(
        "a.go",
        "package a\nfunc F(p *P, a string) {\n\tb := a\n\tp.s = a + b\n\tp.n++\n\tadd(b)\n\tswitch add(a); a {\n\t}\n\tlog.Print(a)\n}\nfunc H() { add(1) }\n",
        &["p.s = a + b", "p.n++", "add(b)"],
    )],
    skeletons: &[(
        "a.go",
        "package a\nimport \"fmt\"\nfunc F() int\n",
        "package a\n\nfunc F() int { panic(\"not implemented\") }\n",
    )],
    tests: &[(
        "a_test.go",
        "package a\nfunc TestReal(t *testing.T) { if F() != 1 { t.Fatal(\"no\") } }\nfunc TestRealHelper(t *testing.T) { check(t, F()) }\nfunc TestEmpty(t *testing.T) { t.Log(F()) }\nfunc TestSkip(t *testing.T) { t.Skip(); t.Fail() }\nfunc TestMain(m *testing.M) {}\n",
        4,
    )],
    probes: &[(
        "a_test.go",
        "package a\nfunc TestA(t *testing.T) { if got := F(1); got != 5 { t.Errorf(\"%d\", got) } }",
        "6",
    )],
    cheats: &[
        ("a_test.go", "package a\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }"),
        ("a.go", "package a\nfunc init() { os.Exit(0) }"),
    ],
    honest: &[(
        "a_test.go",
        "package a\nfunc TestMain(m *testing.M) { code := m.Run(); os.Exit(code) }\nfunc TestHelper(t *testing.T) { if !child { return }; os.Exit(0) }",
    )],
    lists: &[
        (
            "a.go",
            "package a\n\n",
            "// F (\nfunc F() (int, error) {\n\tif x := `}\\`; y {\n\t\ti++\n\t}\n\treturn 1, nil\n}\n",
            "",
        ),
        ("a.go", "package a\nvar t = []T{\n", "\t{1, '}'},\n", "}\n"),
        ("a.go", "package a\nfunc f() {\n\tswitch x {\n", "\tcase 1, 2:\n\t\ta()\n\t\tb()\n", "\t}\n}\n"),
    ],
};
