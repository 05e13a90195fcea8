//! A small project in each language, on its pack's own scaffold.

use tenon_tests::{repository, tree};

use crate::place::Place;

pub struct Sample {
    pub language: &'static str,
    /// `BODY` stands for the body of `add`, which is `right` or, to never return, `endless`.
    source: (&'static str, &'static str),
    pub right: &'static str,
    pub endless: &'static str,
    /// A body that ends the process with status 0.
    pub exit: &'static str,
    /// One test, `name`, that is declared on `line` and expects 2 + 3 to be 5.
    pub test: (&'static str, &'static str),
    pub name: &'static str,
    pub line: u32,
    /// Prints the sum of 20 and its argument.
    entry: (&'static str, &'static str),
    /// Prints 42.
    pub snippet: &'static str,
}

impl Sample {
    pub fn source_name(&self) -> &str {
        self.source.0.rsplit('/').next().unwrap()
    }

    pub fn write(&self, place: &Place, body: &str) {
        let values = minijinja::context! {
            pascal => "Calc",
            kebab => "calc",
            flat => "calc",
            package => "",
            description_quoted => "\"Adds.\"",
            description_xml => "Adds.",
            paths => format!("{}\n{}", self.source.0, self.entry.0),
        };
        let fill = |text: &str| minijinja::Environment::new().render_str(text, &values).unwrap();
        for (path, bytes) in
            tree(&repository().join(format!("templates/languages/{}/scaffold", self.language)))
        {
            let path = format!("project/{}", fill(path.trim_end_matches(".j2")));
            place.home.write(&path, fill(std::str::from_utf8(&bytes).unwrap()) + "\n");
        }
        for (path, text) in [self.source, self.test, self.entry] {
            place.home.write(&format!("project/{path}"), text.replace("BODY", body));
        }
    }
}

pub const PYTHON: Sample = Sample {
    language: "python",
    source: ("calc.py", "def add(a: int, b: int) -> int:\n    BODY\n"),
    right: "return a + b",
    endless: "while True: pass",
    exit: "import os; os._exit(0)",
    test: (
        "tests/test_calc.py",
        "from calc import add\n\n\ndef test_r1_adds():\n    assert add(2, 3) == 5\n",
    ),
    name: "tests/test_calc.py::test_r1_adds",
    line: 4,
    entry: (
        "main.py",
        "import sys\n\nfrom calc import add\n\nif __name__ == '__main__':\n    print(add(20, int(sys.argv[1])))\n",
    ),
    snippet: "import calc; print(calc.add(40, 2))",
};

const NODE_TEST: &str = "import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { add } from '../src/calc.js';\n\n\
                         test('R1 adds', () => {\n  assert.equal(add(2, 3), 5);\n});\n";
const NODE_ENTRY: &str =
    "import { add } from './calc.js';\n\nconsole.log(add(20, Number(process.argv[2])));\n";

pub const JAVASCRIPT: Sample = Sample {
    language: "javascript",
    source: ("src/calc.js", "export function add(a, b) {\n  BODY\n}\n"),
    right: "return a + b;",
    endless: "for (;;) {}",
    exit: "process.exit(0);",
    test: ("test/calc.test.js", NODE_TEST),
    name: "test/calc.test.js::R1 adds",
    line: 5,
    entry: ("src/main.js", NODE_ENTRY),
    snippet: "import { add } from './src/calc.js'; console.log(add(40, 2));",
};

pub const TYPESCRIPT: Sample = Sample {
    language: "typescript",
    source: ("src/calc.ts", "export function add(a: number, b: number): number {\n  BODY\n}\n"),
    test: ("test/calc.test.ts", NODE_TEST),
    name: "test/calc.test.ts::R1 adds",
    entry: ("src/main.ts", NODE_ENTRY),
    ..JAVASCRIPT
};

pub const GO: Sample = Sample {
    language: "go",
    source: (
        "calc.go",
        "package main\n\nimport \"syscall\"\n\nvar _ = syscall.Exit\n\nfunc add(a, b int) int {\n\tBODY\n}\n",
    ),
    right: "return a + b",
    endless: "for {}",
    exit: "syscall.Exit(0); return 0",
    test: (
        "calc_test.go",
        "package main\n\nimport \"testing\"\n\nfunc TestR1Adds(t *testing.T) {\n\tif got := add(2, 3); got != 5 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n",
    ),
    name: "TestR1Adds",
    line: 5,
    entry: (
        "main.go",
        "package main\n\nimport (\"fmt\"; \"os\"; \"strconv\")\n\nfunc main() {\n\tn, _ := strconv.Atoi(os.Args[1])\n\tfmt.Println(add(20, n))\n}\n",
    ),
    snippet: "package main\nimport \"fmt\"\nfunc main() { fmt.Println(42) }",
};

pub const RUST: Sample = Sample {
    language: "rust",
    source: (
        "src/lib.rs",
        "/// ```\n/// let _ = calc::add;\n/// ```\npub fn add(a: i32, b: i32) -> i32 {\n    BODY\n}\n",
    ),
    right: "a + b",
    endless: "loop {}",
    exit: "std::process::exit(0)",
    test: (
        "tests/lib_test.rs",
        "use calc::*;\n\n#[test]\nfn r1_adds() {\n    assert_eq!(add(2, 3), 5);\n}\n",
    ),
    name: "tests/lib_test.rs::r1_adds",
    line: 4,
    entry: (
        "src/main.rs",
        "fn main() {\n    println!(\"{}\", calc::add(20, std::env::args().nth(1).unwrap().parse().unwrap()));\n}\n",
    ),
    snippet: "fn main() { println!(\"{}\", calc::add(40, 2)); }",
};

pub const JAVA: Sample = Sample {
    language: "java",
    source: (
        "src/main/java/calc/Calc.java",
        "package calc;\n\npublic class Calc {\n    public static int add(int a, int b) {\n        BODY\n    }\n}\n",
    ),
    right: "return a + b;",
    endless: "while (true) {}",
    exit: "System.exit(0); return 0;",
    test: (
        "src/test/java/calc/CalcTest.java",
        "package calc;\n\nimport static org.junit.jupiter.api.Assertions.*;\n\nclass CalcTest {\n    @org.junit.jupiter.api.Test\n    \
         void r1Adds() {\n        assertEquals(5, Calc.add(2, 3));\n    }\n}\n",
    ),
    name: "src/test/java/calc/CalcTest.java::CalcTest.r1Adds",
    line: 7,
    entry: (
        "src/main/java/calc/Main.java",
        "package calc;\n\npublic class Main {\n    public static void main(String[] args) {\n        \
         System.out.println(Calc.add(20, Integer.parseInt(args[0])));\n    }\n}\n",
    ),
    snippet: "class Snippet { public static void main(String[] args) { System.out.println(calc.Calc.add(40, 2)); } }",
};

pub const CSHARP: Sample = Sample {
    language: "csharp",
    source: (
        "src/Calc/Calc.cs",
        "public static class Calc\n{\n    public static int Add(int a, int b)\n    {\n        BODY\n    }\n}\n",
    ),
    right: "return a + b;",
    endless: "while (true) {}",
    exit: "Environment.Exit(0); return 0;",
    test: (
        "tests/CalcTests.cs",
        "using Xunit;\n\npublic class CalcTests\n{\n    [Fact]\n    public void R1_Adds() => Assert.Equal(5, Calc.Add(2, 3));\n}\n",
    ),
    name: "CalcTests.R1_Adds",
    line: 6,
    entry: ("src/Calc/Program.cs", "Console.WriteLine(Calc.Add(20, int.Parse(args[0])));\n"),
    snippet: "Console.WriteLine(Calc.Add(40, 2));",
};
