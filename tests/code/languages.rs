//! A program of two files in each language, through a failing round and a repair, with the real toolchain.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::grades::{asked, assert_has, code, file, no_findings, with};

struct Program {
    language: &'static str,
    /// Its path, its interface as a model would sketch it, and its code, which holds `> 3`.
    library: [&'static str; 3],
    entry: [&'static str; 3],
    tests: &'static str,
}

fn generate(Program { language, library, entry, tests }: Program) {
    let plan = json!({
        "name": "words",
        "objective": "Tell long words.",
        "language": language,
        "requirements": [{ "id": "R1", "text": "A word of more than three letters is long." }],
        "files": [
            { "path": library[0], "purpose": "Measures.", "interface": library[1], "requirements": ["R1"] },
            { "path": entry[0], "purpose": "Starts.", "interface": entry[1], "uses": [library[0]] },
        ],
        "smoke": { "kind": "command" },
    });
    let model = ScriptedModel::by_role([
        ("analyzer", Answer::json(plan)),
        ("tester", code(tests)),
        ("writer", code(&library[2].replace("> 3", "> 2"))),
        ("writer", code(entry[2])),
        ("debugger", file("Three letters are short.", library[0], library[2])),
        ("reviewer", no_findings()),
    ]);
    let home = Home::new();
    let args = ["new", "A program that tells long words", "--language", language, "-o", "out"];
    let project = with(&home, &model, &args).exits(0).json();
    assert_eq!((&project["verdict"], &project["language"]), (&json!("verified"), &json!(language)));
    assert_eq!(model.roles(), ["analyzer", "tester", "writer", "writer", "debugger", "reviewer"]);
    for part in ["> 2", "\"cat\""] {
        assert_has(&asked(&model, "debugger")[0], part);
    }
    assert_eq!(home.read(&format!("out/{}", library[0])), library[2]);
    home.tenon(&["run", "words"]).exits(0).says("tenon is long");
}

#[test]
fn python() {
    generate(Program {
        language: "python",
        library: [
            "src/words/measure.py",
            "def is_long(word: str) -> bool:",
            "def is_long(word: str) -> bool:\n    return len(word) > 3\n",
        ],
        entry: [
            "src/words/__main__.py",
            "",
            "from words.measure import is_long\n\nif __name__ == \"__main__\":\n    print(\"tenon is long:\", is_long(\"tenon\"))\n",
        ],
        tests: "from words.measure import is_long\n\n\ndef test_r1_long():\n    assert is_long(\"lion\") == True\n    \
                assert is_long(\"cat\") == False\n",
    });
}

const NODE_ENTRY: &str = "import { isLong } from \"./words.js\";\n\n\
    [\"tenon\"].filter(isLong).forEach((word) => {\n  console.log(`${word} is long`);\n});\n";
const NODE_TESTS: &str = "import assert from \"node:assert/strict\";\nimport test from \"node:test\";\n\
    import { isLong } from \"../src/words.js\";\n\n\
    test(\"R1 long\", () => {\n  assert.equal(isLong(\"lion\"), true);\n  assert.equal(isLong(\"cat\"), false);\n});\n";

#[test]
fn javascript() {
    generate(Program {
        language: "javascript",
        library: [
            "src/words.js",
            "export function isLong(word) {}",
            "export function isLong(word) {\n  return word.length > 3;\n}\n",
        ],
        entry: ["src/main.js", "", NODE_ENTRY],
        tests: NODE_TESTS,
    });
}

#[test]
fn typescript() {
    generate(Program {
        language: "typescript",
        library: [
            "src/words.ts",
            "export function isLong(word: string): boolean;",
            "export function isLong(word: string): boolean {\n  return word.length > 3;\n}\n",
        ],
        entry: ["src/main.ts", "", NODE_ENTRY],
        tests: NODE_TESTS,
    });
}

#[test]
fn go() {
    generate(Program {
        language: "go",
        library: [
            "words.go",
            "package main\n\nimport \"strings\"\n\nfunc isLong(word string) bool",
            "package main\n\nfunc isLong(word string) bool {\n\treturn len(word) > 3\n}\n",
        ],
        entry: [
            "main.go",
            "package main\n\nfunc main() {}",
            "package main\n\nimport \"fmt\"\n\nfunc main() {\n\tfmt.Println(\"tenon is long:\", isLong(\"tenon\"))\n}\n",
        ],
        tests: "package main\n\nimport \"testing\"\n\nfunc TestR1Long(t *testing.T) {\n\
                \tif got := isLong(\"lion\"); got != true {\n\t\tt.Error(got)\n\t}\n\
                \tif got := isLong(\"cat\"); got != false {\n\t\tt.Error(got)\n\t}\n}\n",
    });
}

#[test]
fn rust() {
    generate(Program {
        language: "rust",
        library: [
            "src/lib.rs",
            "pub fn is_long(word: &str) -> bool;",
            "pub fn is_long(word: &str) -> bool {\n    word.len() > 3\n}\n",
        ],
        entry: [
            "src/main.rs",
            "",
            "fn main() {\n    println!(\"tenon is long: {}\", words::is_long(\"tenon\"));\n}\n",
        ],
        tests: "use words::*;\n\n#[test]\nfn r1_long() {\n    assert_eq!(is_long(\"lion\"), true);\n    \
                assert_eq!(is_long(\"cat\"), false);\n}\n",
    });
}

#[test]
fn java() {
    generate(Program {
        language: "java",
        library: [
            "src/main/java/words/Words.java",
            "package words;\n\npublic class Words {\n    public static boolean isLong(String word);\n}",
            "package words;\n\npublic class Words {\n    public static boolean isLong(String word) {\n        \
             return word.length() > 3;\n    }\n}\n",
        ],
        entry: [
            "src/main/java/words/Main.java",
            "",
            "package words;\n\npublic class Main {\n    public static void main(String[] args) {\n        \
             System.out.printf(\"tenon is long: %b%n\", Words.isLong(\"tenon\"));\n    }\n}\n",
        ],
        tests: "package words;\n\nimport static org.junit.jupiter.api.Assertions.*;\n\nimport org.junit.jupiter.api.Test;\n\n\
                class WordsTest {\n    @Test\n    void r1Long() {\n        assertEquals(true, Words.isLong(\"lion\"));\n        \
                assertEquals(false, Words.isLong(\"cat\"));\n    }\n}\n",
    });
}

#[test]
fn csharp() {
    generate(Program {
        language: "csharp",
        library: [
            "src/Words/Words.cs",
            "public static class Words\n{\n    public static bool IsLong(string word);\n}",
            "public static class Words\n{\n    public static bool IsLong(string word) => word.Length > 3;\n}\n",
        ],
        entry: [
            "src/Words/Program.cs",
            "",
            "Console.WriteLine($\"tenon is long: {Words.IsLong(\"tenon\")}\");\n",
        ],
        tests: "using Xunit;\n\npublic class WordsTests\n{\n    [Fact]\n    public void R1_Long()\n    {\n        \
                Assert.Equal(true, Words.IsLong(\"lion\"));\n        Assert.Equal(false, Words.IsLong(\"cat\"));\n    }\n}\n",
    });
}
