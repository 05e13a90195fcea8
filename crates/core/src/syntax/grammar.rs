//! What each language's grammar calls things, and how its tests are written.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::nodes::Dialect;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    /// JavaScript and TypeScript, whose grammars share their names.
    Script,
    Java,
    CSharp,
    Go,
    Rust,
}

/// A regular expression that is compiled when first used. The empty one matches nothing.
pub struct Pattern(&'static str, OnceLock<Regex>);

pub const fn pattern(source: &'static str) -> Pattern {
    Pattern(source, OnceLock::new())
}

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        let compile =
            || RegexBuilder::new(self.0).unicode(false).build().expect("the patterns are constants");
        !self.0.is_empty() && self.1.get_or_init(compile).is_match(text.as_bytes())
    }

    /// In a chain of calls, each callee holds all the earlier ones. Those are judged as calls of their own, so
    /// the middle of a long callee is left out.
    pub fn matches_callee(&self, callee: &str) -> bool {
        const END_BYTES: usize = 200;
        if callee.len() <= 2 * END_BYTES {
            return self.matches(callee);
        }
        let (head, tail) =
            (callee.floor_char_boundary(END_BYTES), callee.floor_char_boundary(callee.len() - END_BYTES));
        self.matches(&[&callee[..head], &callee[tail..]].concat())
    }
}

type Kinds = &'static [&'static str];

pub struct Grammar {
    pub language: Language,
    /// Functions that are declared or stored under a name, and can be stubbed.
    pub functions: Kinds,
    /// Functions that exist only as values.
    pub closures: Kinds,
    /// Declarations whose members are listed one by one.
    pub containers: Kinds,
    /// Other declarations that belong to a file's interface.
    pub declarations: Kinds,
    /// The kind of node that imports something, and the field that says what.
    pub imports: &'static [(&'static str, &'static str)],
    pub calls: Kinds,
    /// Types, annotations and the like, in which nothing is mutated.
    pub inert: Kinds,
    /// Expressions with an operator between two operands.
    pub operations: Kinds,
    /// The condition of an `if` that only starts the program, or that never holds when it runs.
    pub entry_guard: Pattern,
    /// The callee of a call that logs.
    pub logging: Pattern,
    /// A test's name; or, where tests are calls, their callee.
    pub test_name: Pattern,
    /// The annotations of a test.
    pub test_mark: Pattern,
    /// An annotation, a callee or an option that keeps a test from counting.
    pub skip: Pattern,
    /// The callee of a call that can fail a test, or an annotation that expects an error.
    pub assertion: Pattern,
    /// The callee of an assertion that two values are exactly equal.
    pub equality: Pattern,
    /// The callee of a call that ends the process.
    pub exit: Pattern,
    /// The name of the method behind `==`.
    pub equals_method: Pattern,
    /// The start of a statement that replaces an assertion or a part of the runner.
    pub replaces_runner: Pattern,
    /// The name of a function that the runner calls, and the text in it that changes an outcome.
    pub hook: (Pattern, Pattern),
    /// What product code mentions only to learn whether it is being tested.
    pub senses_tests: Pattern,
}

pub fn of(path: &str) -> Option<(&'static Grammar, &'static Dialect)> {
    macro_rules! dialect {
        ($language:path) => {{
            static DIALECT: Dialect = Dialect::new(|| $language.into());
            &DIALECT
        }};
    }
    Some(match path.rsplit_once('.')?.1 {
        "py" => (&PYTHON, dialect!(tree_sitter_python::LANGUAGE)),
        "js" | "mjs" | "cjs" | "jsx" => (&SCRIPT, dialect!(tree_sitter_javascript::LANGUAGE)),
        "ts" | "mts" | "cts" => (&SCRIPT, dialect!(tree_sitter_typescript::LANGUAGE_TYPESCRIPT)),
        "tsx" => (&SCRIPT, dialect!(tree_sitter_typescript::LANGUAGE_TSX)),
        "java" => (&JAVA, dialect!(tree_sitter_java::LANGUAGE)),
        "cs" => (&CSHARP, dialect!(tree_sitter_c_sharp::LANGUAGE)),
        "go" => (&GO, dialect!(tree_sitter_go::LANGUAGE)),
        "rs" => (&RUST, dialect!(tree_sitter_rust::LANGUAGE)),
        _ => return None,
    })
}

static PYTHON: Grammar = Grammar {
    language: Language::Python,
    functions: &["function_definition"],
    closures: &["lambda"],
    containers: &["class_definition"],
    declarations: &["assignment", "type_alias_statement"],
    imports: &[("import_statement", "name"), ("import_from_statement", "module_name")],
    calls: &["call"],
    inert: &["type", "decorator", "type_alias_statement"],
    operations: &["binary_operator", "boolean_operator", "comparison_operator", "augmented_assignment"],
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
    hook: (
        pattern(r"^pytest_"),
        pattern(
            r#"\.outcome\s*=\s*["']passed|["']outcome["']\s*,\s*["']passed|\.excinfo\s*=\s*None|\.force_result\(\s*(None|True|\[\])|\.(runtest|_?obj)\s*=\s*lambda[^:]*:\s*(None|True)|^def pytest_pyfunc_call\([^)]*\)[^:]*:\s*return True\s*$"#,
        ),
    ),
    senses_tests: pattern(r#"^["']PYTEST_(CURRENT_TEST|VERSION)["']$|^["']_?pytest["'] in sys\.modules$"#),
};

static SCRIPT: Grammar = Grammar {
    language: Language::Script,
    functions: &[
        "function_declaration",
        "generator_function_declaration",
        "method_definition",
        "function_expression",
        "generator_function",
        "arrow_function",
        "function_signature",
        "method_signature",
    ],
    closures: &[],
    containers: &["class_declaration", "abstract_class_declaration", "class", "internal_module"],
    declarations: &[
        "interface_declaration",
        "type_alias_declaration",
        "enum_declaration",
        "lexical_declaration",
        "variable_declaration",
        "field_definition",
        "public_field_definition",
        "abstract_method_signature",
        "export_statement",
        "assignment_expression",
    ],
    imports: &[("import_statement", "source"), ("export_statement", "source")],
    calls: &["call_expression"],
    inert: &[
        "type_annotation",
        "type_arguments",
        "type_alias_declaration",
        "interface_declaration",
        "ambient_declaration",
        "literal_type",
        "decorator",
    ],
    operations: &["binary_expression", "augmented_assignment_expression"],
    entry_guard: pattern(
        r"require\.main|import\.meta\.(url|main|filename)|process\.argv\[1\]|module\.parent",
    ),
    logging: pattern(r"(?i)(^|[._])(log|logger)\.\w+$|^console\.(debug|trace|warn)$|^debug$"),
    test_name: pattern(r"(?s)^(x?test|x?it|t\.test)(\.\w+(\(.*\))?)*$"),
    test_mark: pattern(""),
    skip: pattern(
        r"^(x(it|test|describe)|(t|this|ctx|test|it|describe|suite)\.(skip|todo|only|fails|failing)\w*)\b|^\{[^}]*\b(skip|todo|only)\s*:",
    ),
    assertion: pattern(
        r"^[\w.$]*(?i:assert|expect|verify)[\w.$]*$|\.should\b|^t\.(is|not|ok|true|false|same|throws\w*|\w*[eE]qual)$|^(ok|fail|throws|rejects|match|\w*[eE]qual)$",
    ),
    equality: pattern(
        r"(?s)^(t\.)?(assert\.)?(strict\.)?(equal|strictEqual|deepEqual|deepStrictEqual)$|^expect\(.*\)\s*\.(toBe|toEqual|toStrictEqual)$",
    ),
    exit: pattern(r"^process\.(exit|reallyExit|abort)$"),
    equals_method: pattern(r"^asymmetricMatch$"),
    replaces_runner: pattern(
        r"^(assert(\.strict)?\.(ok|equal|strictEqual|deepEqual|deepStrictEqual|throws|rejects|match)|Object\.is)\s*=[^=]|^expect\.extend\(\s*\{\s*(toBe|toEqual|toStrictEqual)\b",
    ),
    hook: (pattern(""), pattern("")),
    senses_tests: pattern(r"^process\.env\.(NODE_TEST_CONTEXT|VITEST|JEST_WORKER_ID)$"),
};

static JAVA: Grammar = Grammar {
    language: Language::Java,
    functions: &["method_declaration", "constructor_declaration", "compact_constructor_declaration"],
    closures: &["lambda_expression"],
    containers: &["class_declaration", "interface_declaration", "record_declaration", "enum_declaration"],
    declarations: &["package_declaration", "field_declaration", "constant_declaration", "enum_constant"],
    imports: &[("import_declaration", "")],
    calls: &["method_invocation"],
    inert: &["modifiers", "annotation_type_declaration"],
    operations: &["binary_expression", "assignment_expression"],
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
    hook: (pattern(r"^handleTestExecutionException$"), pattern(r"\{\s*(return\s*;\s*)?\}\s*$")),
    senses_tests: pattern(r#"^"(org\.junit|surefire\.)"#),
};

static CSHARP: Grammar = Grammar {
    language: Language::CSharp,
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
        "file_scoped_namespace_declaration",
        "field_declaration",
        "event_field_declaration",
        "enum_declaration",
        "delegate_declaration",
    ],
    imports: &[("using_directive", "")],
    calls: &["invocation_expression"],
    inert: &["attribute_list", "global_attribute"],
    operations: &["binary_expression", "assignment_expression"],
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
    hook: (pattern(""), pattern("")),
    senses_tests: pattern(r#"^"(?i:xunit|testhost)"#),
};

static GO: Grammar = Grammar {
    language: Language::Go,
    functions: &["function_declaration", "method_declaration"],
    closures: &["func_literal"],
    containers: &[],
    declarations: &["package_clause", "type_declaration", "const_declaration", "var_declaration"],
    imports: &[("import_spec", "path")],
    calls: &["call_expression"],
    inert: &["array_type"],
    operations: &["binary_expression", "assignment_statement"],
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
    hook: (pattern(r"^TestMain$"), pattern(r"os\.Exit\(\s*0\s*\)\s*\}\s*$")),
    senses_tests: pattern(r#"^testing\.Testing$|^"-?test\.(v|run|paniconexit0)"$"#),
};

static RUST: Grammar = Grammar {
    language: Language::Rust,
    functions: &["function_item", "function_signature_item"],
    closures: &["closure_expression"],
    containers: &["impl_item", "trait_item", "mod_item"],
    declarations: &["struct_item", "enum_item", "type_item", "const_item", "static_item", "associated_type"],
    imports: &[("use_declaration", "argument")],
    calls: &["call_expression", "macro_invocation"],
    inert: &[
        "attribute_item",
        "inner_attribute_item",
        "macro_definition",
        "token_tree",
        "array_type",
        "type_arguments",
    ],
    operations: &["binary_expression", "compound_assignment_expr"],
    entry_guard: pattern(""),
    logging: pattern(""),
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
    hook: (pattern(""), pattern("")),
    senses_tests: pattern(""),
};
