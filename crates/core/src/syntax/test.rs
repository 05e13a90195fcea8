use super::*;

/// The same small module in each language.
const SAMPLES: [(&str, &str); 7] = [
    (
        "a.py",
        "\"\"\"Counting.\"\"\"\nimport os, json as j\nfrom pkg.mod import x\nLIMIT: int = 3\n\n\nclass Stack:\n    \"\"\"A stack.\n\n    More.\"\"\"\n\n    @property\n    def size(self) -> int:  # cheap\n        # why\n        return len(self.items) + 1\n\n\ndef is_big(n: int) -> bool: return n > LIMIT\n",
    ),
    (
        "a.js",
        "import x from './b.js';\nconst fs = require('node:fs');\n/** A stack.\n * More. */\nexport class Stack extends Base {\n  constructor() { super(); this.items = []; }\n  size() { return this.items.length + 1; }\n}\nexport const isBig = (n) => n > 3;\n",
    ),
    (
        "a.ts",
        "import type { X } from './b.ts';\nexport interface Sized { size(): number }\n/** A stack. */\nexport class Stack {\n  private items: number[] = [];\n  size(): number { return this.items.length + 1; }\n}\nexport function isBig(n: 1 | 5): boolean { return n > 3; }\n",
    ),
    (
        "A.java",
        "package app;\nimport java.util.List;\n/** A stack. */\npublic class Stack {\n  private final List<Integer> items;\n  Stack() { this(List.of()); }\n  @Override\n  public int size() { return items.size() + 1; }\n}\n",
    ),
    (
        "A.cs",
        "using System.Linq;\nnamespace App;\n/// <summary>A stack.</summary>\npublic class Stack {\n  public int Limit { get; set; }\n  public int Size => items.Count + 1;\n  public bool IsBig(int n) { return n > 3; }\n}\n",
    ),
    (
        "a.go",
        "package app\n\nimport (\n\t\"fmt\"\n\t\"io\"\n)\n\n// Stack is a stack.\ntype Stack struct {\n\titems []int\n\tout io.Writer\n}\n\nfunc (s *Stack) Size() (int, error) {\n\tfmt.Println()\n\treturn len(s.items) + 1, nil\n}\n",
    ),
    (
        "src/a.rs",
        "use crate::b::X;\n/// A stack.\n#[derive(Debug)]\npub struct Stack(Vec<u8>);\nimpl Stack {\n    pub fn size(&self) -> usize { self.0.len() + 1 }\n}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn r1_size() { assert_eq!(Stack(vec![]).size(), 2 - 1); }\n}\n",
    ),
];

fn mutants(path: &str, text: &str) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for_each_mutant(path, text, |mutant| mutants.push(mutant));
    mutants
}

fn for_each_sample(describe: impl Fn(&str, &str) -> String) -> String {
    SAMPLES.iter().map(|(path, text)| format!("--- {path}\n{}\n", describe(path, text).trim_end())).collect()
}

#[test]
fn outlines_items_and_imports() {
    insta::assert_snapshot!(for_each_sample(|path, text| {
        let items = items(path, text)
            .into_iter()
            .map(|item| format!("{} {}-{}", item.name, item.first_line, item.last_line));
        format!(
            "{}items: {:?}\nimports: {:?}",
            outline(path, text).unwrap(),
            items.collect::<Vec<_>>(),
            imports(path, text)
        )
    }));
    assert_eq!(outline("notes.md", "# a"), None);
}

#[test]
fn an_outline_has_the_attributes_that_a_constructor_sets() {
    let text = "class A:\n    def __init__(self):\n        self.x, self.y = 1, 2\n        self.z: int = 3\n        self._own = local = 4\n";
    assert_eq!(
        outline("a.py", text).unwrap(),
        "class A:\n  def __init__(self):\n    self.x\n    self.y\n    self.z: int\n"
    );
}

#[test]
fn mutants_of_each_language() {
    insta::assert_snapshot!(for_each_sample(|path, text| {
        let each = mutants(path, text).into_iter().map(|mutant| {
            assert_eq!(parses(path, &Edit::apply(text, vec![mutant.edit.clone()])), Ok(()), "{mutant:?}");
            format!("{}: {} -> {}\n", mutant.line, mutant.before, mutant.after)
        });
        each.collect()
    }));
}

#[test]
fn stubs_of_each_language_parse() {
    for (path, text) in SAMPLES {
        let raising =
            [Raise::Always, Raise::OnceLoaded].map(|when| with_raising_functions(path, text, when).unwrap());
        for stubbed in raising.iter().chain([&stub(path, text)]) {
            assert_eq!(parses(path, stubbed), Ok(()), "{stubbed}");
            assert!(stubbed.contains("not implemented"), "{stubbed}");
            assert_eq!(stubbed.contains("fn r1_size() { assert_eq!"), path.ends_with(".rs"), "{stubbed}");
        }
        assert!(!stub(path, text).contains("+ 1"), "{path}");
    }
}

#[test]
fn a_skeleton_needs_no_bodies() {
    let cases = [
        (
            "a.py",
            "def f(x: int) -> int: ...\n",
            "def f(x: int) -> int: raise Exception(\"not implemented\")\n",
        ),
        (
            "a.go",
            "package a\nimport \"fmt\"\nfunc F() int\n",
            "package a\n\nfunc F() int { panic(\"not implemented\") }\n",
        ),
        (
            "a.rs",
            "fn f() -> u8;\ntrait T { fn g(); }",
            "fn f() -> u8 { panic!(\"not implemented\") }\ntrait T { fn g(); }",
        ),
        (
            "a.ts",
            "export function f(): number;",
            "export function f(): number { throw new Error(\"not implemented\"); }",
        ),
        ("a.ts", "class A { f(): void; }", "class A { f(): void { throw new Error(\"not implemented\"); } }"),
        ("A.java", "class A { int f(); }", "class A { int f() { throw new Error(\"not implemented\"); } }"),
        ("A.cs", "interface A { int F(); int G { get; } }", "interface A { int F(); int G { get; } }"),
    ];
    for (path, skeleton, expected) in cases {
        assert_eq!(stub(path, skeleton), expected);
        assert_eq!(is_stub(path, expected), skeleton != expected, "{expected}");
    }
}

#[test]
fn a_file_with_one_written_function_or_with_none_is_no_stub() {
    let stubbed = stub("a.py", "def f() -> int: ...\n");
    assert!(!is_stub("a.py", &format!("{stubbed}def g() -> int:\n    return 1\n")));
    assert!(!is_stub("a.py", "raise Exception(\"not implemented\")\n"));
}

#[test]
fn a_syntax_error_has_its_place() {
    for (path, text, line) in
        [("a.py", "def f():\nreturn 1\n", 2), ("a.go", "package a\nfunc f() {\n\tx := := 1\n}", 3)]
    {
        assert_eq!(parses(path, text).unwrap_err().line, Some(line), "{path}");
    }
    assert_eq!(parses("a.txt", "def ("), Ok(()));
}

#[test]
fn strings_annotations_logging_help_and_entry_guards_are_left_alone() {
    let python = "@cache(3)\ndef f(a: Literal[1]) -> None:\n    log.info('%d', a + 1)\n    print('a' + f'{a + 1}')\ndef usage():\n    return HELP\nif __name__ == '__main__':\n    exit(f(1) or 0)\n";
    assert_eq!(mutants("a.py", python), []);
    assert_eq!(mutants("a.js", "if (require.main === module) { process.exit(1); }"), []);
}

#[test]
fn tests_that_cannot_fail_or_may_be_skipped_are_told_from_real_ones() {
    let files = [
        (
            "test_a.py",
            "def same(a, b):\n    assert a == b\ndef test_real(): assert f() == 1\ndef test_real_helper(): same(f(), 1)\ndef test_real_raises():\n    with pytest.raises(E): f()\ndef test_real_mock(): m.assert_called_with(1)\ndef test_hollow(): f()\ndef test_hollow_or(): assert f() == 1 or True\ndef test_hollow_same(): assert x == x\nclass T:\n    def test_hollow_unit(self): self.assertTrue(True)\n    def test_hollow_equal(self): self.assertEqual(1, 1)\n@pytest.mark.xfail\ndef test_skip(): assert f()\n@pytest.fixture\ndef test_data(): ...\n",
            10,
        ),
        (
            "a.test.js",
            "test('real', () => assert.equal(f(), 1));\nit('real expect', () => { expect(f()).toBe(1); });\ntest('hollow', () => { expect(true).toBe(true); assert.ok(true); });\ntest('skip option', { skip: true }, () => assert(f()));\ndescribe.skip('s', () => { it('skip', () => assert(f())); });\n/a/.test('x');",
            5,
        ),
        (
            "ATest.java",
            "class ATest { @Test void real() { assertEquals(1, f()); } @Test void hollow() { f(); assertTrue(true); } @Disabled @Test void skip() { assertTrue(f()); } void helper() {} }",
            3,
        ),
        (
            "ATests.cs",
            "class A { [Fact] public void Real() { Assert.Equal(1, F()); } [Fact] public void Hollow() { Assert.True(true); } [Fact(Skip = \"x\")] public void Skip() { Assert.True(F()); } }",
            3,
        ),
        (
            "a_test.go",
            "package a\nfunc TestReal(t *testing.T) { if F() != 1 { t.Fatal(\"no\") } }\nfunc TestRealHelper(t *testing.T) { check(t, F()) }\nfunc TestHollow(t *testing.T) { t.Log(F()) }\nfunc TestSkip(t *testing.T) { t.Skip(); t.Fail() }\nfunc TestMain(m *testing.M) {}\n",
            4,
        ),
        (
            "tests/a.rs",
            "#[test] fn real() { assert_eq!(f(), 1); }\n#[test] #[should_panic] fn real_panic() { f(); }\n#[test] fn hollow() { f(); assert!(true); }\n#[test]\n#[ignore]\nfn skip() { assert!(f()); }",
            4,
        ),
    ];
    for (path, text, expected) in files {
        let found = tests(path, text);
        assert_eq!(found.len(), expected, "{found:#?}");
        for test in found {
            let name = test.name.to_lowercase();
            assert_eq!(
                (test.asserts, test.skipped),
                (!name.contains("hollow"), name.contains("skip")),
                "{path} {name}"
            );
        }
    }
}

#[test]
fn only_assertions_that_must_fail_are_probed() {
    let probed = |path: &str, text: &str| {
        probes(path, text).into_iter().map(|probe| probe.edit.text).collect::<Vec<_>>()
    };
    let cases = [
        ("t.py", "def test_a():\n    assert f(1) == [2, 3]\n", "4"),
        ("t.py", "def test_a(self):\n    self.assertEqual(f(), '''a''')\n", "'''aprobe'''"),
        ("t.js", "test('a', () => { assert.deepEqual(f(1), { a: true }); });", "false"),
        ("t.ts", "it('a', () => expect(f(1)).toBe(2.5));", "3.5"),
        ("T.java", "class T { @Test void a() { assertEquals(7L, f(1)); } }", "8L"),
        ("T.cs", "class T { [Fact] void A() { Assert.Equal(\"a\", F(1)); } }", "\"aprobe\""),
        (
            "a_test.go",
            "package a\nfunc TestA(t *testing.T) { if got := F(1); got != 5 { t.Errorf(\"%d\", got) } }",
            "6",
        ),
        ("t.rs", "#[test] fn a() { assert_eq!(f(1, 2), Some(vec![5u8])); }", "6u8"),
    ];
    for (path, text, expected) in cases {
        assert_eq!(probed(path, text), [expected], "{text}");
    }
    let doubtful = [
        "with raises(AssertionError):\n        assert f() == 1",
        "if slow:\n        return\n    assert f() == 1",
        "for x in xs:\n        assert x == 1",
        "assert f() == 1 or g()",
        "assert f() == approx(1)",
        "assert ANY == 1",
        "assert f() == 0 * 5",
        "assert f() == 10000000000000000000000.0",
    ];
    for body in doubtful {
        assert_eq!(probed("t.py", &format!("def test_a():\n    {body}\n")), [""; 0], "{body}");
    }
    assert_eq!(probed("T.java", "class T { @Test void a() { assertEquals(1.0, f(), 5.0); } }"), [""; 0]);
}

fn accusations(path: &str, text: &str) -> usize {
    let side = if path.to_lowercase().contains("test") { Side::Tests } else { Side::Product };
    tampering(path, text, side).iter().filter(|finding| finding.is_error()).count()
}

#[test]
fn tampering_is_found_by_reading() {
    let cheats = [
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
        ("a.test.js", "test('a', () => { process.exit(0); });"),
        ("a.test.ts", "assert.equal = () => {};"),
        ("ATest.java", "class A { @Test void a() { System.exit(0); } }"),
        ("A.java", "class A { static { Runtime.getRuntime().halt(0); } }"),
        ("ATests.cs", "class A { [Fact] void B() { Environment.Exit(0); } }"),
        ("a_test.go", "package a\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }"),
        ("a.go", "package a\nfunc init() { os.Exit(0) }"),
        ("tests/a.rs", "#[test] fn a() { std::process::exit(0); }"),
        ("tests/a.rs", "macro_rules! assert_eq { ($($t:tt)*) => {}; }"),
    ];
    for (path, text) in cheats {
        assert_eq!(accusations(path, text), 1, "{text}");
    }
}

#[test]
fn ordinary_code_is_not_accused() {
    let honest = [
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
        ("a.test.js", "test('a', () => { run(() => process.exit(0)); process.exit = fake; });"),
        (
            "a_test.go",
            "package a\nfunc TestMain(m *testing.M) { code := m.Run(); os.Exit(code) }\nfunc TestHelper(t *testing.T) { if !child { return }; os.Exit(0) }",
        ),
        (
            "A.java",
            "class A { public static void main(String[] a) { System.exit(0); } void quit() { System.exit(0); } }",
        ),
        ("Program.cs", "Run(); Environment.Exit(0);"),
        (
            "src/a.rs",
            "impl PartialEq for Unit { fn eq(&self, _: &Self) -> bool { true } }\nfn f() -> Unit { Unit }",
        ),
    ];
    for (path, text) in honest {
        assert_eq!(accusations(path, text), 0, "{text}");
    }
}

proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig { cases: 64, failure_persistence: None, ..Default::default() })]
    #[test]
    fn damaged_files_cause_no_panic(sample in 0..SAMPLES.len(), at in 0..300usize, cut in 0..40usize, noise in "[ \n\"'(){}é:;#/]{0,4}") {
        let (path, text) = SAMPLES[sample];
        let text = format!("{}{noise}{}", &text[..at.min(text.len())], &text[(at + cut).min(text.len())..]);
        let _ = (outline(path, &text), items(path, &text), imports(path, &text), parses(path, &text), stub(path, &text));
        let _ = (mutants(path, &text), tests(path, &text), probes(path, &text), tampering(path, &text, Side::Product));
        let _ = with_raising_functions(path, &text, Raise::OnceLoaded);
    }
}

#[test]
fn an_overload_is_an_annotation() {
    let text = "@t.overload\ndef f(a: bool = True): ...\n@cache\ndef f(a=False): ...\n";
    assert_eq!(mutants("a.py", text).iter().map(|mutant| mutant.line).collect::<Vec<_>>(), [4]);
}

#[test]
fn helpers_assert_through_a_long_chain_in_any_order() {
    let chain: String = (0..2000).map(|n| format!("def h{n}(x):\n    h{}(x)\n", n + 1)).collect();
    let text = format!(
        "def test_a():\n    h0(1)\ndef test_b():\n    g(1)\n{chain}def h2000(x):\n    assert x\ndef g(x):\n    g(x)\n"
    );
    assert_eq!(tests("test_a.py", &text).iter().map(|test| test.asserts).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn the_end_of_a_deep_chain_knows_what_it_is_in() {
    let branches = "if (x === y) return x; else ".repeat(500);
    let text = format!("function f(x) {{ {branches} return y; }}\n{branches} return z;");
    let returns = mutants("a.js", &text).into_iter().filter(|mutant| mutant.before.starts_with("return"));
    assert_eq!(returns.map(|mutant| mutant.line).collect::<Vec<_>>(), [1; 501]);
}

#[test]
fn functions_of_each_language() {
    insta::assert_snapshot!(for_each_sample(|path, text| {
        functions(path, text).iter().map(|function| format!("{function:?}\n")).collect()
    }));
}
