//! A program of two files in each language, through a failing round and a repair, with the real toolchain.

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::grades::{asked, assert_has, code, file, no_findings, with};

struct Program {
    language: &'static str,
    /// Its path, its interface as a model would sketch it, and its code, which holds `> 3`.
    library: [&'static str; 3],
    entry: [&'static str; 3],
    tests: &'static str,
    /// What the request calls it, and a file with a part that then shows that name.
    name: [&'static str; 3],
    /// The README's lines that test and run it.
    commands: [&'static str; 2],
    /// Its lock file, and a package in it.
    lock: Option<[&'static str; 2]>,
}

fn generate(Program { language, library, entry, tests, name, commands, lock }: Program) {
    let plan = json!({
        "name": "words",
        "objective": "Tell long words.",
        "language": language,
        "requirements": [{ "id": "R1", "text": "A word of more than three letters is long." }],
        "files": [
            { "path": library[0], "purpose": "Measures.", "interface": library[1], "requirements": ["R1"] },
            { "path": entry[0], "purpose": "Starts.", "interface": entry[1], "uses": [library[0]] },
            { "path": "Dockerfile", "purpose": "Ships it." },
        ],
        "smoke": { "kind": "command", "args": ["a b"] },
    });
    let has_formatter = !matches!(language, "java" | "csharp");
    let untidy = |text: &str| if has_formatter { text.replace(" > 3", ">3") } else { text.into() };
    let model = ScriptedModel::by_role([
        ("analyzer", Answer::json(plan)),
        ("tester", code(tests)),
        ("writer", code(&library[2].replace("> 3", "> 2"))),
        ("writer", code(entry[2])),
        ("writer", code("FROM scratch\n")),
        ("debugger", file("Three letters are short.", library[0], &untidy(library[2]))),
        ("reviewer", no_findings()),
    ]);
    let home = Home::new();
    let prompt = format!("A program that tells long words. {}", name[0]);
    let args = ["new", &prompt, "--language", language, "-o", "out"];
    let project = with(&home, &model, &args).exits(0).json();
    assert_eq!((&project["verdict"], &project["language"]), (&json!("verified"), &json!(language)));
    assert_eq!(
        model.roles_but_drafter(),
        ["analyzer", "tester", "writer", "writer", "writer", "debugger", "reviewer"]
    );
    for part in ["> 2", "\"cat\""] {
        assert_has(&asked(&model, "debugger")[0], part);
    }
    assert_eq!(home.read(&format!("out/{}", library[0])), library[2]);
    home.tenon(&["run", "words"]).exits(0).says("tenon is long");

    let read = |path: &str| home.read(&format!("out/{path}"));
    assert_has(&read(name[1]), name[2]);
    if let Some([path, package]) = lock {
        assert_has(&read(path), package);
        assert!(!read(path).contains("://127.") && !read(path).contains("\"resolved\""));
    }
    let execution: Value = serde_json::from_str(&read(".tenon/execution_result.json")).unwrap();
    assert_has(execution["printed"].as_str().unwrap(), "tenon is long");
    for (index, line) in commands.into_iter().enumerate() {
        let command = &execution["commands"][index];
        // The tests have no NuGet to take xUnit from.
        let result = if line == "dotnet test" { "not_run" } else { "works" };
        assert_eq!((&command["line"], &command["result"]), (&json!(line), &json!(result)), "{command:#}");
        ["README.md", "AGENTS.md"].iter().for_each(|path| assert_has(&read(path), &format!("\n{line}\n")));
    }
    assert_has(&read(".tenon/report.md"), "read them yourself.\n\n- Dockerfile\n\n");
}

#[test]
fn python() {
    generate(Program {
        language: "python",
        name: ["Its distribution name is acme-words.", "pyproject.toml", "name = \"acme-words\""],
        commands: ["pytest", "python -m words 'a b'"],
        lock: Some(["requirements.lock", "\npytest=="]),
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
        name: ["Name it @acme/words.", "package.json", "\"name\": \"@acme/words\""],
        commands: ["npm test", "npm start -- 'a b'"],
        lock: Some(["package-lock.json", "node_modules/prettier"]),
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
        name: ["Name it @acme/words.", "package.json", "\"name\": \"@acme/words\""],
        commands: ["npm test", "npm start -- 'a b'"],
        lock: Some(["package-lock.json", "node_modules/prettier"]),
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
        name: ["Its module is github.com/acme/words.", "go.mod", "module github.com/acme/words\n"],
        commands: ["go test ./...", "go run ./cmd/words 'a b'"],
        lock: None,
        library: [
            "words.go",
            "package words\n\nimport \"strings\"\n\nfunc IsLong(word string) bool",
            "package words\n\nfunc IsLong(word string) bool {\n\treturn len(word) > 3\n}\n",
        ],
        entry: [
            "cmd/words/main.go",
            "package main\n\nfunc main() {}",
            "package main\n\nimport (\n\t\"fmt\"\n\n\t\"github.com/acme/words\"\n)\n\n\
             func main() {\n\tfmt.Println(\"tenon is long:\", words.IsLong(\"tenon\"))\n}\n",
        ],
        tests: "package words\n\nimport \"testing\"\n\nfunc TestR1Long(t *testing.T) {\n\
                \tif got := IsLong(\"lion\"); got != true {\n\t\tt.Error(got)\n\t}\n\
                \tif got := IsLong(\"cat\"); got != false {\n\t\tt.Error(got)\n\t}\n}\n",
    });
}

#[test]
fn rust() {
    generate(Program {
        language: "rust",
        name: ["Call the crate long-words.", "Cargo.toml", "name = \"long-words\""],
        commands: ["cargo test", "cargo run -- 'a b'"],
        lock: Some(["Cargo.lock", "long-words"]),
        library: [
            "src/lib.rs",
            "pub fn is_long(word: &str) -> bool;",
            "pub fn is_long(word: &str) -> bool {\n    word.len() > 3\n}\n",
        ],
        entry: [
            "src/main.rs",
            "",
            "fn main() {\n    println!(\"tenon is long: {}\", long_words::is_long(\"tenon\"));\n}\n",
        ],
        tests: "use long_words::*;\n\n#[test]\nfn r1_long() {\n    assert_eq!(is_long(\"lion\"), true);\n    \
                assert_eq!(is_long(\"cat\"), false);\n}\n",
    });
}

#[test]
fn java() {
    generate(Program {
        language: "java",
        name: ["It is in the package com.acme.words.", "pom.xml", ">com.acme.words.Main<"],
        commands: ["mvn test", "mvn -q compile exec:java -Dexec.args=\"'a b'\""],
        lock: None,
        library: [
            "src/main/java/com/acme/words/Words.java",
            "package com.acme.words;\n\npublic class Words {\n    public static boolean isLong(String word);\n}",
            "package com.acme.words;\n\npublic class Words {\n    public static boolean isLong(String word) {\n        \
             return word.length() > 3;\n    }\n}\n",
        ],
        entry: [
            "src/main/java/com/acme/words/Main.java",
            "",
            "package com.acme.words;\n\npublic class Main {\n    public static void main(String[] args) {\n        \
             System.out.printf(\"tenon is long: %b%n\", Words.isLong(\"tenon\"));\n    }\n}\n",
        ],
        tests: "package com.acme.words;\n\nimport static org.junit.jupiter.api.Assertions.*;\n\nimport org.junit.jupiter.api.Test;\n\n\
                class WordsTest {\n    @Test\n    void r1Long() {\n        assertEquals(true, Words.isLong(\"lion\"));\n        \
                assertEquals(false, Words.isLong(\"cat\"));\n    }\n}\n",
    });
}

#[test]
fn csharp() {
    generate(Program {
        language: "csharp",
        name: ["", "Words.slnx", "src/Words/Words.csproj"],
        commands: ["dotnet test", "dotnet run --project src/Words -- 'a b'"],
        lock: None,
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
