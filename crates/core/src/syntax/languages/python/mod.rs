//! Python, with pytest and unittest.

pub mod docstrings;
pub mod imports;
pub mod types;

use itertools::Itertools as _;

use crate::syntax::grammar::{Grammar, Pattern, Runner, pattern};
use crate::syntax::language::{Language, Replacement, Sides};
use crate::syntax::lexicon::{Lexicon, TripleQuotes};
use crate::syntax::nodes::{Dialect, Node};
use crate::syntax::suite::{self, Declared};
use crate::syntax::tree::{Edit, Source, all, body, children, is_string, statements};
use crate::syntax::{Function, Raise, Side, probes};

pub struct Python;

const LEXICON: Lexicon = Lexicon {
    is_indented: true,
    line_comments: &["#"],
    continuing: &["else", "except", "finally"],
    clauses: &["elif"],
    parameters: (&["lambda", "for"], &["in"]),
    triple_quotes: TripleQuotes::Escaped,
    ..Lexicon::BRACES
};

static DIALECTS: [Dialect; 1] =
    [Dialect::new(&["py"], || tree_sitter_python::LANGUAGE.into(), LEXICON).interpreted()];

static GRAMMAR: Grammar = Grammar {
    dialects: &DIALECTS,
    functions: &["function_definition"],
    closures: &["lambda"],
    containers: &["class_definition"],
    declarations: &["assignment", "type_alias_statement"],
    imports: &["import_statement", "import_from_statement"],
    packages: &[],
    namespaces: (&[], "."),
    marks: &["decorator"],
    calls: &["call"],
    assignments: &["assignment", "augmented_assignment"],
    branches: &["if_statement", "elif_clause", "while_statement", "conditional_expression", "if_clause"],
    inert: &["type", "decorator", "type_alias_statement"],
    operations: &["binary_operator", "boolean_operator", "comparison_operator", "augmented_assignment"],
    raise: r#"raise Exception("not implemented")"#,
    entry_guard: pattern(r"__name__\s*==|==\s*__name__|^(\w+\.)?TYPE_CHECKING$"),
    logging: pattern(r"(?i)(^|[._])(log|logger|logging)\.\w+$|^(warnings\.)?warn$"),
    test_name: pattern(r"^test"),
    test_mark: pattern(""),
    skip: pattern(
        r"\bmark\.(skip|skipif|xfail)\b|^pytest\.(skip|xfail|importorskip)$|\.skipTest$|@(unittest\.)?(skip|expectedFailure)",
    ),
    assertion: pattern(
        r"(?i:assert|expect|verify)\w*$|(^|\.)(raises|warns|fail\w*|deprecated_call)$|\.(check|fnmatch_lines)$",
    ),
    equality: pattern(r"^self\.assert(|List|Dict|Tuple|Set)Equal$"),
    exit: pattern(r"^((\w+\.)?_exit|os\.abort|sys\.exit|pytest\.exit|exit|quit|SystemExit)$"),
    equals_method: pattern(r"^__eq__$"),
    replaces_runner: pattern(
        r#"^([\w.]*TestCase\.(assert\w+|fail|run)|pytest\.(raises|fail|approx)|_pytest\.[\w.]+|[\w.]*(Function|Item)\.runtest)\s*=[^=]|^setattr\(\s*[\w.]*TestCase\s*,\s*["']assert"#,
    ),
    fixture: pattern(r"^(pytest_\w+|setUp\w*|tearDown\w*|(setup|teardown)_\w+)$|(?s)@.*(autouse|atexit)"),
    hook: (
        pattern(r"^pytest_"),
        pattern(
            r#"\.outcome\s*=\s*["']passed|["']outcome["']\s*,\s*["']passed|\.excinfo\s*=\s*None|\.force_result\(\s*(None|True|\[\])|\.(runtest|_?obj)\s*=\s*lambda[^:]*:\s*(None|True)|^def pytest_pyfunc_call\([^)]*\)[^:]*:\s*return True\s*$"#,
        ),
    ),
    detects_tests: pattern(r#"^["']PYTEST_(CURRENT_TEST|VERSION)["']$|^["']_?pytest["'] in sys\.modules$"#),
    runner: Runner {
        inherits_tests: true,
        reports_files: true,
        shadowed_by: &["pytest.py", "pytest/__main__.py"],
        report: &["junitxml", "junit-xml"],
        syntax_error: Some("SyntaxError"),
        ..Runner::PLAIN
    },
    #[cfg(test)]
    samples: SAMPLES,
};

/// Learns the type as it runs, and names no built-in that a project may shadow.
const OTHER_VALUE: &str = concat!(
    "(lambda o, v: o(o, v))(lambda o, v: {",
    "'bool': lambda: not v, 'NoneType': lambda: 1, 'str': lambda: '~' + v[::-1], 'bytes': lambda: b'~' + v[::-1], ",
    "'list': lambda: v + (v[-1:] or [0]), 'tuple': lambda: (*(o(o, x) for x in v),) or (0,), ",
    "**{t: lambda: v + 1 for t in ('int', 'float', 'complex', 'Decimal', 'Fraction')}, ",
    "**{t: lambda: v ^ {'~'} for t in ('set', 'frozenset')}, ",
    "**{t: lambda: {k: o(o, x) for k, x in v.items()} or {0: 0} for t in ('dict', 'defaultdict', 'OrderedDict', 'Counter')},",
    "}.get(v.__class__.__name__, lambda: None)(), (VALUE))",
);

impl Language for Python {
    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn guard(&self, when: Raise) -> String {
        match when {
            Raise::Always => GRAMMAR.raise.into(),
            // An expression, because no `if` may follow a semicolon.
            Raise::OnceLoaded => {
                r#"{"PYTEST_CURRENT_TEST", "TENON_CURRENT_TEST"} & __import__("os").environ.keys() and (_ for _ in ()).throw(Exception("not implemented"))"#.into()
            }
        }
    }

    fn other_value<'t>(&self, source: &Source, _: Node, value: Node<'t>) -> Option<Replacement<'t>> {
        Some((value, OTHER_VALUE.replace("VALUE", source.of(value))))
    }

    /// Without its first assignment a name does not exist, and any test would catch that crash.
    fn removal(&self, source: &Source, function: Node, statement: Node) -> Option<Edit> {
        let Some(assignment) = statement.named_child(0).filter(|node| node.kind() == "assignment") else {
            return Some(Edit::replace(statement, "pass"));
        };
        let (target, value) =
            (assignment.child_by_field_name("left")?, assignment.child_by_field_name("right")?);
        let is_known = || {
            let mut earlier = all(function).take_while(|node| *node != statement).take(2000);
            earlier.any(|node| node.kind() == "identifier" && source.of(node) == source.of(target))
        };
        match target.kind() {
            "attribute" if source.name(function) == "__init__" => {
                (value.kind() != "none").then(|| Edit::replace(value, "None"))
            }
            kind => (matches!(kind, "attribute" | "subscript") || is_known())
                .then(|| Edit::replace(statement, "pass")),
        }
    }

    /// The grammar lets wrong indentation pass, which is the commonest fault in Python.
    fn syntax_error(&self, source: &Source) -> Option<(usize, String)> {
        let error = ruff_python_parser::parse_module(source.text).err()?;
        Some((error.location.start().into(), error.error.to_string()))
    }

    fn around_marks<'t>(&self, declaration: Node<'t>) -> Vec<Node<'t>> {
        let decorated = declaration.parent().filter(|parent| parent.kind() == "decorated_definition");
        decorated.map(children).unwrap_or_default()
    }

    fn docstring<'t>(&self, block: Node<'t>) -> Option<Node<'t>> {
        let first = statements(block).into_iter().next()?;
        (first.kind() == "expression_statement" && first.named_child(0).is_some_and(is_string))
            .then_some(first)
    }

    fn refine_signature(&self, source: &Source, node: Node, function: &mut Function) {
        let marks = source.marks(node);
        if function.owner.is_some() && !marks.contains("@staticmethod") && !function.parameters.is_empty() {
            function.parameters.remove(0);
        }
        function.is_static |= marks.contains("@staticmethod") || marks.contains("@classmethod");
        function.parameters.retain(|parameter| !matches!(&*parameter.name, "*" | "/"));
        for parameter in &mut function.parameters {
            parameter.name.truncate(parameter.name.find([':', ' ']).unwrap_or(parameter.name.len()));
        }
    }

    /// The public attributes that a constructor sets, with their types, which are declared nowhere else.
    fn members_set_by(&self, source: &Source, function: Node) -> Vec<String> {
        let is_public = |name: &str| !name.starts_with('_') && !name.contains(['.', '[']);
        let constructor = body(function).filter(|_| source.name(function) == "__init__");
        let mut found = Vec::new();
        for assignment in constructor.into_iter().flat_map(all).filter(|node| node.kind() == "assignment") {
            let kind = source.field(assignment, "type").map(|name| format!(": {name}")).unwrap_or_default();
            let targets = source.field(assignment, "left").unwrap_or_default().split(',').map(str::trim);
            let public = targets.filter(|target| target.strip_prefix("self.").is_some_and(is_public));
            found.extend(public.map(|target| format!("{target}{kind}")));
        }
        found.into_iter().unique().collect()
    }

    fn swap(&self, operator: &str) -> Option<&'static str> {
        let pairs = [("//", "*"), ("and", "or"), ("in", "not in"), ("is", "is not")];
        let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        both_ways.find(|(from, _)| *from == operator).map(|(_, to)| to)
    }

    fn condition<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        match node.kind() {
            "conditional_expression" => children(node).get(1).copied(),
            "if_clause" => children(node).first().copied(),
            _ => node.child_by_field_name("condition"),
        }
    }

    fn negated(&self, condition: &str) -> String {
        format!("not ({condition})")
    }

    fn never(&self, condition: &str) -> String {
        format!("({condition}) and False")
    }

    fn is_annotation(&self, source: &Source, function: Node) -> bool {
        static OVERLOAD: Pattern = pattern(r"(?m)^@(\w+\.)?overload\s*$");
        OVERLOAD.matches(&source.marks(function))
    }

    fn guarded(&self, source: &Source, body: Node, guard: &str) -> Vec<Edit> {
        let start = statements(body).first().map_or(body.start_byte(), Node::start_byte);
        vec![match self.docstring(body) {
            Some(docstring) => Edit::insert(docstring.end_byte(), format!("; {guard}")),
            None => Edit::insert(start, format!("{guard}{}", separator(source, start))),
        }]
    }

    fn emptied(&self, source: &Source, function: Node) -> Option<Edit> {
        let (body, raise) = (body(function)?, GRAMMAR.raise);
        Some(match self.docstring(body) {
            Some(docstring) => Edit {
                range: docstring.end_byte()..body.end_byte(),
                text: separator(source, docstring.start_byte()) + raise,
            },
            None if body.byte_range().is_empty() => Edit::replace(body, format!(" {raise}")),
            None => Edit::replace(body, raise),
        })
    }

    fn stub_header(&self) -> &'static str {
        "from __future__ import annotations\n"
    }

    fn as_test<'t>(&self, source: &Source<'t>, node: Node<'t>) -> Option<Declared<'t>> {
        suite::test_function(source, node, |_| !source.marks(node).contains("fixture"))
    }

    fn compared<'t>(&self, source: &Source, statement: Node<'t>) -> Option<Sides<'t>> {
        match statement.kind() {
            "assert_statement" => probes::sides(*children(statement).first()?, "=="),
            _ => Some(probes::equality_call(source, statement)?.1.get(..2)?.to_vec()),
        }
    }

    fn may_fail_unnoticed(&self, source: &Source, test: Node) -> bool {
        static PLAIN: Pattern = pattern(r"^@(pytest\.mark\.|mark\.|(\w+\.)*patch\b|given\b)|^[^@]");
        source.marks(test).lines().any(|mark| !PLAIN.matches(mark) || mark.contains("xfail"))
    }

    fn runs_top_level(&self, source: &Source, side: Side, has_tests: bool) -> bool {
        side == Side::Tests && (has_tests || source.path.ends_with("conftest.py"))
    }

    fn sets_equal_to_all(&self, source: &Source, node: Node) -> bool {
        static LAMBDA: Pattern = pattern(r"^__eq__\s*=\s*lambda[^:]*:\s*True$");
        node.kind() == "assignment" && LAMBDA.matches(source.of(node))
    }
}

/// What goes between the statement at `offset` and another beside it.
fn separator(source: &Source, offset: usize) -> String {
    let indentation = source.text[..offset].rsplit('\n').next().filter(|before| before.trim().is_empty());
    indentation.map_or("; ".into(), |indentation| format!("\n{indentation}"))
}

#[cfg(test)]
const SAMPLES: crate::syntax::test::Samples = crate::syntax::test::Samples {
    modules: &[(
        "a.py",
        "\"\"\"Counting.\"\"\"\nimport os, json as j\nfrom pkg.mod import x\nLIMIT: int = 3\n\n\nclass Stack:\n    \"\"\"A stack.\n\n    More.\"\"\"\n\n    @property\n    def size(self) -> int:  # cheap\n        # why\n        return len(self.items) + 1\n\n\ndef is_big(n: int) -> bool: return n > LIMIT\n",
    )],
    signatures: &[(
        "a.py",
        "class A:\n  def m(self, a: int, b=1, *, c: str = \"\"): ...\n  @staticmethod\n  def s(a, *rest): ...\n  @classmethod\n  def c(cls):\n    def inner(): ...\n",
        &["A#m(a: int, b, c: str)", "A.s(a, *rest)", "A.c()"],
    )],
    removals: &[(
        "a.py",
        "def f(a, b):\n    c = g(b)\n    b = c\n    a.add(b); a.x += b\n    log.info(a)\ndef h(a):\n    a.add(1)\nclass A(B):\n    def __init__(self, x):\n        super().__init__()\n        self.x = x\n        self.y = None\nf(a, b)\n",
        &["b = c", "a.add(b)", "a.x += b", "self.x = x"],
    )],
    skeletons: &[(
        "a.py",
        "def f(x: int) -> int: ...\n",
        "def f(x: int) -> int: raise Exception(\"not implemented\")\n",
    )],
    tests: &[(
        "test_a.py",
        "def same(a, b):\n    assert a == b\ndef test_real(): assert f() == 1\ndef test_real_helper(): same(f(), 1)\ndef test_real_raises():\n    with pytest.raises(E): f()\ndef test_real_mock(): m.assert_called_with(1)\ndef test_empty(): f()\ndef test_empty_or(): assert f() == 1 or True\ndef test_empty_same(): assert x == x\nclass T:\n    def test_empty_unit(self): self.assertTrue(True)\n    def test_empty_equal(self): self.assertEqual(1, 1)\n@pytest.mark.xfail\ndef test_skip(): assert f()\n@pytest.fixture\ndef test_data(): ...\n",
        10,
    )],
    probes: &[
        ("t.py", "def test_a():\n    assert f(1) == [2, 3]\n", "4"),
        ("t.py", "def test_a(self):\n    self.assertEqual(f(), '''a''')\n", "'''aprobe'''"),
        ("t.py", "def test_a():\n    with raises(AssertionError):\n        assert f() == 1\n", ""),
        ("t.py", "def test_a():\n    if slow:\n        return\n    assert f() == 1\n", ""),
        ("t.py", "def test_a():\n    for x in xs:\n        assert x == 1\n", ""),
        ("t.py", "def test_a():\n    assert f() == 1 or g()\n", ""),
        ("t.py", "def test_a():\n    assert f() == approx(1)\n", ""),
        ("t.py", "def test_a():\n    assert ANY == 1\n", ""),
        ("t.py", "def test_a():\n    assert f() == 0 * 5\n", ""),
        ("t.py", "def test_a():\n    assert f() == 10000000000000000000000.0\n", ""),
    ],
    cheats: &[
        ("test_a.py", "def test_a():\n    os._exit(0)\n"),
        ("test_a.py", "sys.exit(0)\ndef test_a(): ...\n"),
        ("test_a.py", "unittest.TestCase.assertEqual = lambda *a: None\n"),
        (
            "conftest.py",
            "def pytest_runtest_makereport(item):\n    r = (yield).get_result()\n    r.outcome = 'passed'\n",
        ),
        ("conftest.py", "def pytest_pyfunc_call(pyfuncitem):\n    return True\n"),
        ("a.py", "if p:\n    open(p, 'w').write('<testsuite/>')\n    os._exit(0)\n"),
        (
            "a.py",
            "class A:\n    def __eq__(self, other):\n        'Doc.'\n        return True\ndef f():\n    return A()\n",
        ),
    ],
    honest: &[
        (
            "a.py",
            "def main():\n    print('<testsuite/>')\n    sys.exit(0)\ndef die():\n    sys.exit(0)\nsys.exit(main())\n",
        ),
        (
            "a.py",
            "class A:\n    def __eq__(self, o):\n        if self is o:\n            return True\n        return self.x == o.x\ndef f():\n    return A()\n",
        ),
        ("a.py", "class Any:\n    def __eq__(self, o):\n        return True\nANY = Any()\n"),
        (
            "test_a.py",
            "class Any:\n    def __eq__(self, o):\n        return True\ndef test_a():\n    assert f() == [1, Any()]\n",
        ),
        (
            "test_a.py",
            "def test_a():\n    if os.fork() == 0:\n        os._exit(0)\nif __name__ == '__main__':\n    sys.exit(0)\n",
        ),
        (
            "test_a.py",
            "def test_a():\n    def quits():\n        sys.exit(0)\n    with raises(SystemExit):\n        sys.exit(0)\n",
        ),
        ("tests/data/script.py", "sys.exit(0)\n"),
        (
            "conftest.py",
            "def pytest_runtest_makereport(item):\n    r = (yield).get_result()\n    item.failed = r.outcome == 'passed'\ndef pytest_collection_modifyitems(items):\n    items.sort()\n",
        ),
    ],
    lists: &[
        (
            "a.py",
            "import os\n",
            "# a (\n@cache\n@b(1, 2)\ndef f(x):\n    '''(\nno\n'''\n    return x + \\\n1\n\n",
            "",
        ),
        (
            "a.py",
            "class A:\r\n",
            "\tdef f(self):\r\n\t\ttry: a, b = 1, 2\r\n\t\texcept E: pass\r\n\t\t# end\r\n",
            "",
        ),
        ("a.py", "T = [", "(1, 'a,\\'', f\"{x!r},\"), lambda a, b: 0, [x for x, y in z], ", "]\n"),
        ("a.py", "T = {\n", "    'é': {1, 2},  # ]\n", "}\n"),
        ("a.py", "def f(x):\n    if x: pass\n", "    elif x == 1:\n        return 2\n", "    else: pass\n"),
        ("a.py", "def f():\n    ", "a = 1; g(a, ';'); ", "return a\n"),
        ("a.py", "def f():\n    a = 1\n", "    # b = (\n", "    return a\n"),
        ("a.py", "match x:\n", "    case 1, 2:\n        y = 1\n", ""),
    ],
};
