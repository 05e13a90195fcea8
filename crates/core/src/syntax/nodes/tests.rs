use super::*;
use crate::syntax::grammar;

/// Each file's head, an element that is repeated, and its tail. The elements hold what could mislead the cutter.
const LISTS: [(&str, &str, &str, &str); 26] = [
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
    (
        "a.js",
        "",
        "if (a)\n  b()\nelse c(/[/(]'/, `${ {a: `}`}.a },`)\nconst d = e / f\ndo g++\nwhile (h)\n",
        "",
    ),
    ("a.js", "!function(){", "function a(b){return b<1?2:3}if(a)b(),c();else d();try{e()}catch(f){}", "}();"),
    ("a.js", "var z=0,", "a=b<c,d={e:1,f:2},", "y;"),
    ("a.js", "z(),", "a.b=function(){},", "y();"),
    ("a.js", "switch (x) {\n", "case 1:\ncase 2: a(); b(); break\n", "default: c() }"),
    ("a.jsx", "", "export function A() {\n  return (<p a=\"(\">It's {b}, <br/> too</p>);\n}\n", ""),
    ("a.ts", "class A {\n", "  @Input()\n  a: Map<B, C> = new Map()\n  f(): { a: 1 } { return g }\n", "}"),
    ("a.ts", "export const t = [", "new Map<A, B>(), (a) => a > 1, ", "];"),
    (
        "A.java",
        "package a;\nclass A {\n",
        "  @Test\n  void f() throws B, C { s = \"\"\"\n}\"\"\"; c = '{'; }\n",
        "}",
    ),
    ("A.java", "enum A { ", "B(1, 2), ", "C; int d; }"),
    ("A.java", "class A { void f() { switch (x) {\n", "case 1: case 2: a(); b(); break;\n", "} } }"),
    ("A.cs", "using B;\nnamespace A;\n", "[C]\nclass D { string E { get; } = @\"\\\"\"}\"; }\n", ""),
    ("A.cs", "namespace A { class B { object[] c = { ", "new D<E, F>(), $\"{g},\", ", "}; } }"),
    (
        "a.go",
        "package a\n\n",
        "// F (\nfunc F() (int, error) {\n\tif x := `}\\`; y {\n\t\ti++\n\t}\n\treturn 1, nil\n}\n",
        "",
    ),
    ("a.go", "package a\nvar t = []T{\n", "\t{1, '}'},\n", "}\n"),
    ("a.go", "package a\nfunc f() {\n\tswitch x {\n", "\tcase 1, 2:\n\t\ta()\n\t\tb()\n", "\t}\n}\n"),
    (
        "a.rs",
        "",
        "/// A (\n#[test]\nfn f<'a>(x: &'a [u8; 2]) -> char { g(r#\"\"}\"#, |a, b| a || b); '}' }\n",
        "",
    ),
    ("a.rs", "fn f() { match x {\n", "1 => a::<B, C>(),\n2 => {}\n3 => vec![1, 2],\n", "} }"),
];

fn records(path: &str, text: &str, pieces: &Pieces) -> Option<Vec<Record>> {
    Some(Tree::join(grammar::of(path).unwrap().1, text, pieces)?.records)
}

#[test]
fn pieces_join_to_the_tree_of_the_whole_file() {
    for (path, head, element, tail) in LISTS {
        let text = format!("{head}{}{tail}", element.repeat(60));
        let whole = records(path, &text, &Pieces::whole(&text));
        for size in [100, 170, 333] {
            let pieces = Pieces::of_size(path, &text, size);
            assert!(!pieces.is_whole(), "{element}");
            assert!(records(path, &text, &pieces) == whole, "in runs of {size}: {element}");
        }
    }
}

#[test]
fn a_piece_stays_small_however_long_the_file_is() {
    for (path, head, element, tail) in LISTS {
        let text = format!("{head}{}{tail}", element.repeat(300_000 / element.len()));
        let sizes: Vec<_> = Pieces::of(path, &text).iter().map(|piece| piece.text.len()).collect();
        assert!(sizes.iter().all(|size| *size < 20_000), "{element}");
        assert!(sizes.iter().sum::<usize>() < text.len() * 11 / 10, "{element}");
    }
}

#[test]
fn a_syntax_error_away_from_the_cuts_needs_no_second_parse() {
    let functions = "function a(b) { return b + 1; }\n".repeat(1200);
    let text = format!("{functions}function c() {{ return 1 +; }}\n{functions}");
    let joined = records("a.js", &text, &Pieces::of("a.js", &text));
    assert!(joined == records("a.js", &text, &Pieces::whole(&text)));
    assert_eq!(crate::syntax::parses("a.js", &text).unwrap_err().line, Some(1201));
}

proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig { cases: 200, failure_persistence: None, ..Default::default() })]
    #[test]
    fn odd_text_is_refused_in_pieces_or_gives_the_same_tree(
        list in 0..LISTS.len(), size in 1..200usize, at in 0..400usize, noise in "[ \n\"'`(){}é,;#/\\\\]{0,2}",
    ) {
        let (path, head, element, tail) = LISTS[list];
        let mut text = format!("{head}{}{tail}", element.repeat(8));
        text.insert_str(text.floor_char_boundary(at), &noise);
        let joined = records(path, &text, &Pieces::of_size(path, &text, size));
        // How a broken file is read depends on how much of it the parser sees.
        let is_sound = |records: &Vec<Record>| records.iter().all(|record| record.flags & (ERROR | MISSING) == 0);
        if let Some((joined, whole)) = joined.zip(records(path, &text, &Pieces::whole(&text)).filter(is_sound)) {
            assert!(joined == whole, "{text}");
        }
    }
}
