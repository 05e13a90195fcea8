"""A project in each language whose tests compute for a few seconds, and a change of ten lines to it with its test.

In each text, MODULE stands for a module's number, TEST for a test's, and TESTS for that module's tests.
"""

import json
from dataclasses import dataclass
from pathlib import Path

MODULES, TESTS_IN_EACH = 10, 20
FEES = [(0, 0), (1, 7), (9, 23), (10, 30), (99, 297), (100, 250)]


@dataclass
class Suite:
    install: str
    command: str
    manifests: dict[str, str]
    source: tuple[str, str]
    tests: tuple[str, str]
    test: str
    function: str
    new_test: str
    check: str
    # What closes each file, after its last function.
    end: str = ""

    def write(self, folder: Path, changed: bool) -> None:
        files = dict(self.manifests)
        checks = "".join(self.check.replace("COUNT", str(count)).replace("FEE", str(fee)) for count, fee in FEES)
        tests = "".join(self.test.replace("TEST", str(test)) for test in range(TESTS_IN_EACH))
        for module in range(MODULES):
            function, new_test = (self.function, self.new_test) if changed and module == MODULES // 2 else ("", "")
            for (path, text), more in [
                (self.source, function),
                (self.tests, tests + new_test.replace("CHECKS", checks)),
            ]:
                files[path.replace("MODULE", str(module))] = (text + more + self.end).replace("MODULE", str(module))
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            if not (folder / path).exists() or (folder / path).read_text() != text:
                (folder / path).write_text(text)


PYTHON_FEE = """

def fee(count):
    if count < 1:
        return 0
    total = count * 2
    if count < 10:
        return total + 5
    total += count
    if count >= 100:
        total -= 50
    return total
"""
PYTHON_TEST = "\n\ndef test_fee():\n" + "".join(f"    assert NAME.fee({count}) == {fee}\n" for count, fee in FEES)


def with_braces(head: str, declaration: str) -> str:
    body = "if (count < 1) {\n  return 0;\n}\nDECLARATION total = count * 2;\nif (count < 10) { return total + 5; }\n"
    body += "total += count;\nif (count >= 100) { total -= 50; }\nreturn total;\n"
    return f"\n{head} {{\n{body.replace('DECLARATION', declaration)}}}\n"


def javascript(runner: str, tools: dict[str, str], head: str) -> Suite:
    manifest = {"name": "sums", "type": "module", "scripts": {"test": runner}, "devDependencies": tools}
    loop = "let sum = 0;\n  for (let at = 0; at < count; at++) sum = (sum + at) % 1000003;\n  return sum;"
    return Suite(
        "npm install",
        "npm test",
        {"package.json": json.dumps(manifest)},
        ("src/mMODULE.js", f"export function work(count) {{\n  {loop}\n}}\n"),
        (
            "test/mMODULE.test.js",
            f"{head}\nimport assert from 'node:assert';\nimport * as m from '../src/mMODULE.js';\n",
        ),
        "\ntest('work TEST', () => {\n  assert.strictEqual(m.work(4000012), 0);\n});\n",
        with_braces("export function fee(count)", "let"),
        "\ntest('fee', () => {\nCHECKS});\n",
        "  assert.strictEqual(m.fee(COUNT), FEE);\n",
    )


POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>sums</groupId><artifactId>sums</artifactId><version>1</version>
<properties><maven.compiler.source>17</maven.compiler.source>
<maven.compiler.target>17</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>
<scope>test</scope></dependency></dependencies></project>
"""

SUITES = {
    "pytest": Suite(
        "uv venv -q; uv pip install -q pytest",
        ".venv/bin/python -m pytest",
        {"sums/__init__.py": "", "pytest.ini": "[pytest]\n"},
        ("sums/mMODULE.py", "def work(count):\n    return sum(at % 7 for at in range(count))\n"),
        ("tests/test_mMODULE.py", "from sums import mMODULE\n"),
        "\n\ndef test_work_TEST():\n    assert mMODULE.work(280000) == 840000\n",
        PYTHON_FEE,
        "\n\ndef test_fee():\nCHECKS",
        "    assert mMODULE.fee(COUNT) == FEE\n",
    ),
    "node --test": javascript("node --test", {}, "import test from 'node:test';"),
    "Vitest": javascript("vitest run", {"vitest": "3"}, "import { test } from 'vitest';"),
    "go test": Suite(
        "true",
        "go test -count=1 ./...",
        {"go.mod": "module example.test/sums\n\ngo 1.22\n"},
        (
            "mMODULE/m.go",
            "package m\n\nfunc Work(count int) (sum int) {\n\tfor at := range count {\n"
            "\t\tsum = (sum + at) % 1000003\n\t}\n\treturn sum\n}\n",
        ),
        ("mMODULE/m_test.go", 'package m\n\nimport "testing"\n'),
        "\nfunc TestWorkTEST(t *testing.T) {\n\tif Work(8000024) != 0 {\n\t\tt.Fail()\n\t}\n}\n",
        with_braces("func Fee(count int) int", "var"),
        "\nfunc TestFee(t *testing.T) {\nCHECKS}\n",
        "\tif Fee(COUNT) != FEE {\n\t\tt.Fail()\n\t}\n",
    ),
    "cargo test": Suite(
        "cargo generate-lockfile",
        "cargo test",
        {
            "Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "".join(f"pub mod m{module};\n" for module in range(MODULES)),
            "tests/all/main.rs": "".join(f"mod m{module};\n" for module in range(MODULES)),
        },
        (
            "src/mMODULE.rs",
            "pub fn work(count: u64) -> u64 {\n    (0..count).fold(0, |sum, at| (sum + at) % 1000003)\n}\n",
        ),
        ("tests/all/mMODULE.rs", "use sums::mMODULE::*;\n"),
        "\n#[test]\nfn work_TEST() {\n    assert_eq!(work(3000009), 0);\n}\n",
        with_braces("#[allow(unused_parens)] pub fn fee(count: i64) -> i64", "let mut"),
        "\n#[test]\nfn fees() {\nCHECKS}\n",
        "    assert_eq!(fee(COUNT), FEE);\n",
    ),
    "Maven": Suite(
        "true",
        "mvn -q test",
        {"pom.xml": POM},
        (
            "src/main/java/sums/MMODULE.java",
            "package sums;\n\nclass MMODULE {\nstatic int work(int count) {\n  int sum = 0;\n"
            "  for (int at = 0; at < count; at++) sum = (sum + at) % 1000003;\n  return sum;\n}\n",
        ),
        (
            "src/test/java/sums/MMODULETest.java",
            "package sums;\n\nimport static org.junit.Assert.*;\nimport org.junit.Test;\n\n"
            "public class MMODULETest {\n",
        ),
        "\n@Test public void workTEST() {\n  assertEquals(0, MMODULE.work(2000006));\n}\n",
        with_braces("static int fee(int count)", "int"),
        "\n@Test public void fees() {\nCHECKS}\n",
        "  assertEquals(FEE, MMODULE.fee(COUNT));\n",
        "}\n",
    ),
}
