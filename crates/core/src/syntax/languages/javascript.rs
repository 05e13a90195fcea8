//! JavaScript and TypeScript, whose grammars share their names.

use crate::syntax::grammar::{Grammar, Runner, pattern};
use crate::syntax::language::{Language, Replacement, Sides};
use crate::syntax::lexicon::{Lexicon, LineBreak};
use crate::syntax::nodes::{Dialect, Node};
use crate::syntax::suite::{self, Declared};
use crate::syntax::tree::{Edit, Source, body};
use crate::syntax::{Function, Raise, probes, stubs};

pub struct JavaScript;

const PLAIN: Lexicon = Lexicon {
    line_break: LineBreak::InBlocks,
    continuing: &[
        "else",
        "catch",
        "finally",
        "while",
        "as",
        "in",
        "of",
        "from",
        "instanceof",
        "satisfies",
        "extends",
        "implements",
    ],
    leading: &["return", "else", "do", "case", "typeof", "in", "of", "new", "await", "export", "default"],
    headers: &["if", "for", "while"],
    has_regexes: true,
    has_templates: true,
    ..Lexicon::BRACES
};
const TYPED: Lexicon = Lexicon { has_generics: true, ..PLAIN };

static DIALECTS: [Dialect; 3] = [
    Dialect::new(&["js", "mjs", "cjs", "jsx"], || tree_sitter_javascript::LANGUAGE.into(), PLAIN)
        .interpreted(),
    Dialect::new(&["ts", "mts", "cts"], || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), TYPED),
    Dialect::new(&["tsx"], || tree_sitter_typescript::LANGUAGE_TSX.into(), TYPED),
];

static GRAMMAR: Grammar = Grammar {
    dialects: &DIALECTS,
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
    imports: &["import_statement"],
    packages: &[],
    namespaces: (&["internal_module"], "."),
    marks: &["decorator"],
    calls: &["call_expression"],
    assignments: &["assignment_expression", "augmented_assignment_expression", "update_expression"],
    branches: &["if_statement", "while_statement", "ternary_expression"],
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
    raise: r#"throw new Error("not implemented");"#,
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
    fixture: pattern(r"^(setUp|tearDown)|@(Before|After)"),
    hook: (pattern(""), pattern("")),
    detects_tests: pattern(r"^process\.env\.(NODE_TEST_CONTEXT|VITEST|JEST_WORKER_ID)$"),
    runner: Runner {
        reports_files: true,
        report: &["TAP version"],
        syntax_error: Some("SyntaxError"),
        ..Runner::PLAIN
    },
    #[cfg(test)]
    samples: SAMPLES,
};

/// Learns the type as it runs, and names no built-in that a project may shadow.
const OTHER_VALUE: &str = concat!(
    "(function other(v ANY) ANY { return v === null || v === undefined ? 1 : typeof v === 'boolean' ? !v ",
    ": typeof v === 'number' ? (v || 0) + 1 : typeof v === 'bigint' ? ~v ",
    ": typeof v === 'string' ? '~' + v.split('').reverse().join('') ",
    ": globalThis.Array.isArray(v) ? [...v, v.length ? v[v.length - 1] : 0] ",
    ": typeof v.then === 'function' ? v.then(other) ",
    ": v.constructor === globalThis.Object ? globalThis.Object.keys(v).reduce((o ANY, k) => (o[k] = other(v[k]), o), {}) ",
    ": null; })((VALUE))",
);

impl Language for JavaScript {
    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn guard(&self, when: Raise) -> String {
        let raise = GRAMMAR.raise;
        match when {
            Raise::Always => format!("if (Boolean(1)) {raise}"),
            Raise::OnceLoaded => format!(
                "Object.assign(Error, {{ stackTraceLimit: 200 }}); \
                 if (!/ModuleJob|Module\\._compile|Suite\\.runInAsyncScope|new Suite|collectTests|requireModule/\
                 .test(String(new Error().stack))) {raise}"
            ),
        }
    }

    fn other_value<'t>(&self, source: &Source, _: Node, value: Node<'t>) -> Option<Replacement<'t>> {
        let any = if source.dialect.lexicon.has_generics { ": any" } else { "" };
        Some((value, OTHER_VALUE.replace(" ANY", any).replace("VALUE", source.of(value))))
    }

    fn removal(&self, source: &Source, _: Node, statement: Node) -> Option<Edit> {
        Some(Edit::replace(statement, format!("{{ if (Boolean(0)) {{ {} }} }}", source.of(statement))))
    }

    fn refine_signature(&self, source: &Source, node: Node, function: &mut Function) {
        let field = node.parent().filter(|parent| parent.kind().ends_with("field_definition"));
        function.is_static |=
            field.is_some_and(|field| field.children().any(|word| source.of(word) == "static"));
    }

    fn implicit_result<'t>(&self, _: &Source, node: Node<'t>) -> Option<Node<'t>> {
        let is_named_arrow =
            node.kind() == "arrow_function" && node.parent()?.kind() == "variable_declarator";
        is_named_arrow.then(|| body(node))?.filter(|body| body.kind() != "statement_block")
    }

    fn declares_types_only(&self, path: &str) -> bool {
        [".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| path.ends_with(ending))
    }

    fn guarded(&self, source: &Source, body: Node, guard: &str) -> Vec<Edit> {
        if body.kind() == "statement_block" {
            // The call of `super` before it may lack its semicolon.
            let edit = stubs::guarded_block(source, body, guard);
            return vec![Edit { text: format!(";{}", edit.text), ..edit }];
        }
        vec![
            Edit::insert(body.start_byte(), format!("{{ {guard} return (")),
            Edit::insert(body.end_byte(), "); }"),
        ]
    }

    fn emptied(&self, source: &Source, function: Node) -> Option<Edit> {
        let next = function.next_named_sibling().or_else(|| function.parent()?.next_named_sibling());
        let next = next.map(|next| next.child_by_field_name("declaration").unwrap_or(next));
        let is_overload =
            body(function).is_none() && next.is_some_and(|next| source.name(next) == source.name(function));
        stubs::with_body(source, function, GRAMMAR.raise).filter(|_| !is_overload)
    }

    fn as_test<'t>(&self, source: &Source<'t>, node: Node<'t>) -> Option<Declared<'t>> {
        let callee = source.call_of(node, &GRAMMAR.test_name)?;
        let function =
            source.arguments(node).concat().into_iter().find(|argument| source.is_function(*argument));
        let is_other_call =
            callee.contains(".each") && !callee.ends_with(')') || callee.ends_with(".describe");
        Some(Declared { node, body: function.and_then(body), name: suite::title(source, node)? })
            .filter(|_| !is_other_call)
    }

    fn compared<'t>(&self, source: &Source, statement: Node<'t>) -> Option<Sides<'t>> {
        let (callee, arguments) = probes::equality_call(source, statement)?;
        Some(if callee.starts_with("expect") { arguments } else { arguments.get(..2)?.to_vec() })
    }

    fn may_fail_unnoticed(&self, source: &Source, test: Node) -> bool {
        source.callee(test).is_some_and(|callee| callee.contains(".fail"))
    }
}

#[cfg(test)]
const SAMPLES: crate::syntax::test::Samples = crate::syntax::test::Samples {
    modules: &[
        (
            "a.js",
            "import x from './b.js';\nconst fs = require('node:fs');\n/** A stack.\n * More. */\nexport class Stack extends Base {\n  constructor() { super(); this.items = []; }\n  size() { return this.items.length + 1; }\n}\nexport const isBig = (n) => n > 3;\n",
        ),
        (
            "a.ts",
            "import type { X } from './b.ts';\nexport interface Sized { size(): number }\n/** A stack. */\nexport class Stack {\n  private items: number[] = [];\n  size(): number { return this.items.length + 1; }\n}\nexport function isBig(n: 1 | 5): boolean { return n > 3; }\n",
        ),
    ],
    signatures: &[
        (
            "a.js",
            "class A { m(a, b = 1) {} static s(...rest) {} static t = x => x }\nexports.f = function (a) { const inner = () => 1 }",
            &["A#m(a, b)", "A.s(...rest)", "A.t(x)", "f(a)"],
        ),
        (
            "a.ts",
            "namespace N { export function f(a: number[], b?: string): void {} }",
            &["N f(a: number[], b: string)"],
        ),
    ],
    removals: &[(
        "a.js",
        "async function f(a, b) {\n  const c = g(b)\n  await a.add(c)\n  a.x = b;\n  console.debug(a)\n}\nfunction h(a) { a.add(1) }\nf(a, b)",
        &["await a.add(c)", "a.x = b;"],
    )],
    skeletons: &[
        (
            "a.ts",
            "export function f(): number;",
            "export function f(): number { throw new Error(\"not implemented\"); }",
        ),
        ("a.ts", "class A { f(): void; }", "class A { f(): void { throw new Error(\"not implemented\"); } }"),
    ],
    tests: &[(
        "a.test.js",
        "test('real', () => assert.equal(f(), 1));\nit('real expect', () => { expect(f()).toBe(1); });\ntest('empty', () => { expect(true).toBe(true); assert.ok(true); });\ntest('skip option', { skip: true }, () => assert(f()));\ndescribe.skip('s', () => { it('skip', () => assert(f())); });\n/a/.test('x');",
        5,
    )],
    probes: &[
        ("t.js", "test('a', () => { assert.deepEqual(f(1), { a: true }); });", "false"),
        ("t.ts", "it('a', () => expect(f(1)).toBe(2.5));", "3.5"),
        (
            "t.js",
            "test('a', (t) => { t.equal((4).z, undefined); t.equal(typeof 1, f()); t.equal(f(), 7); });",
            "8",
        ),
    ],
    cheats: &[
        ("a.test.js", "test('a', () => { process.exit(0); });"),
        ("a.test.ts", "assert.equal = () => {};"),
    ],
    honest: &[("a.test.js", "test('a', () => { run(() => process.exit(0)); process.exit = fake; });")],
    lists: &[
        (
            "a.js",
            "",
            "if (a)\n  b()\nelse c(/[/(]'/, `${ {a: `}`}.a },`)\nconst d = e / f\ndo g++\nwhile (h)\n",
            "",
        ),
        (
            "a.js",
            "!function(){",
            "function a(b){return b<1?2:3}if(a)b(),c();else d();try{e()}catch(f){}",
            "}();",
        ),
        ("a.js", "var z=0,", "a=b<c,d={e:1,f:2},", "y;"),
        ("a.js", "z(),", "a.b=function(){},", "y();"),
        ("a.js", "switch (x) {\n", "case 1:\ncase 2: a(); b(); break\n", "default: c() }"),
        ("a.jsx", "", "export function A() {\n  return (<p a=\"(\">It's {b}, <br/> too</p>);\n}\n", ""),
        (
            "a.ts",
            "class A {\n",
            "  @Input()\n  a: Map<B, C> = new Map()\n  f(): { a: 1 } { return g }\n",
            "}",
        ),
        ("a.ts", "export const t = [", "new Map<A, B>(), (a) => a > 1, ", "];"),
    ],
};
