use super::{Origin, check_files, code, is_agent_project};
use crate::Severity::{self, Error, Warning};
use crate::{File, Files, ProjectPath};

const PYPROJECT: &str = r#"
[project]
requires-python = ">=3.11,<3.14"
dependencies = ["PyYAML>=6", "python-dotenv", "google-genai", "langchain-openai", "numpy", "beautifulsoup4"]
[dependency-groups]
dev = ["pytest"]
"#;

/// The findings for one file, in a small project of that origin.
fn found(origin: Origin, path: &str, text: &str) -> Vec<crate::Finding> {
    let others =
        [("pyproject.toml", PYPROJECT), ("src/app/__init__.py", "VERSION = 1"), ("src/app/job.py", "")];
    check_files(&Files::of(others.into_iter().chain([(path, text)])).unwrap(), origin).listed()
}

fn severities(path: &str, text: &str) -> [Option<Severity>; 3] {
    [Origin::Rendered, Origin::Generated, Origin::Foreign].map(|origin| {
        let findings = found(origin, path, text);
        assert!(findings.len() <= 1, "{text}: {findings:?}");
        findings.first().map(|finding| finding.severity)
    })
}

/// Has the form of a key without being one. It is put together here so that scanners pass this file.
fn key() -> String {
    ["sk", "proj", "Q7tB9zLm2XwV4kRa8NcE1uHs"].join("-")
}

#[test]
fn ordinary_code_and_mere_mentions_pass() {
    for text in [
        "TASK = 'Never call eval(x), os.system(cmd) or pickle.loads; shell=True is bad'  # exec(code)",
        "import ast, re\nast.literal_eval(x)\nre.compile(x)\nmodel.eval()\ncursor.exec(x)",
        "from ast import literal_eval as eval\neval(x)",
        "def run(x):\n    return eval(x)\ndef eval(node): ...",
        "import subprocess\nsubprocess.run(['git', name], shell=False)",
        "import yaml\nyaml.safe_load(x)\nyaml.load(x, Loader=yaml.CSafeLoader)",
        "import os\napi_key = os.environ['OPENAI_API_KEY']\nTOKEN = 'S3_ACCESS_TOKEN'\nf(api_key='not-needed')",
        "password = 'your-password-1'\nstyle = 'sk-fading-circle-spinner-large'\nmax_token = 100",
        "import bs4, dotenv, pytest\nfrom google import genai\nfrom google.genai import types",
        "from . import job, VERSION\nfrom .job import Job\nfrom app.job import Job",
        "try:\n    import ujson\nexcept ImportError:\n    ujson = None",
        "# /// script\n# dependencies = [\n#   \"rich>=13\",\n# ]\n# ///\nimport rich",
        "\u{feff}x = 1\r\nmatch x:\r\n    case 1: pass\r\n",
    ] {
        assert_eq!(severities("src/app/main.py", text), [None; 3], "{text}");
    }
}

#[test]
fn a_finding_is_more_severe_the_more_the_code_is_ours() {
    let (everywhere, generated, rendered) = ([Error; 3], [Error, Error, Warning], [Error, Warning, Warning]);
    for (text, expected) in [
        ("def f(:", everywhere),
        ("print(eval(input()))", everywhere),
        ("import os, sys\nos.system('ls ' + sys.argv[1])", everywhere),
        (&format!("KEY = '{}'", key()), everywhere),
        (&format!("h = {{'Authorization': 'Bearer {}'}}", key()), everywhere),
        ("exec(source)", generated),
        ("import builtins\nbuiltins.eval(text)", generated),
        ("import subprocess as sp\nsp.check_output(f'ls {x}', shell=True)", generated),
        ("from subprocess import *\nrun(['/bin/sh', '-c', x])", generated),
        ("from os import system as go\ngo(x)", generated),
        ("getattr(__import__('os'), 'popen')(x)", generated),
        ("x = f'{eval(y)}'", generated),
        ("import os\nos.system('cls' if os.name == 'nt' else 'clear')", rendered),
        ("import os\nrun = os.system", rendered),
        ("import pickle\npickle.loads(data)", rendered),
        ("import yaml\nyaml.load(text)", rendered),
        ("import numpy as np\nnp.load(path, allow_pickle=True)", rendered),
        ("connect(password='hunter2hunter2')", rendered),
        ("import requests\nimport requests.auth", rendered),
        ("import langchain", rendered),
        ("from .tools import search", rendered),
        ("from app import tools", rendered),
        ("eval(text)  # nosec", [Warning; 3]),
        (&format!("TASK = 'Find keys such as api_key = \"{}\" in the code'", key()), [Warning; 3]),
        (&format!("# old: {}", key()), [Warning; 3]),
    ] {
        assert_eq!(severities("src/app/main.py", text), expected.map(Some), "{text}");
    }
}

#[test]
fn tests_and_fixtures_are_allowed_more() {
    assert_eq!(severities("tests/test_repr.py", "assert eval(repr(x)) == x")[1..], [Some(Warning); 2]);
    assert_eq!(severities("tests/test_a.py", "def f(:"), [Some(Error); 3]);
    assert_eq!(severities("tests/test_a.py", &format!("KEY = '{}'", key())), [Some(Warning); 3]);
    for (path, text) in
        [("tests/data/bad.py", "def f(:"), ("tests/bad.yaml", "a: [1"), ("docs/old.py", "print 1")]
    {
        assert_eq!(severities(path, text), [Some(Warning); 3], "{path}");
    }
    assert_eq!(severities("src/docs/main.py", "def f(:")[0], Some(Error));
}

#[test]
fn data_files_must_parse() {
    for (path, text) in [("a.yml", "a: b: c"), ("a.toml", "a = "), ("package.json", "{,}")] {
        assert_eq!(severities(path, text), [Some(Error); 3], "{path}");
    }
    assert_eq!(severities("a.yaml", "a: {x: 1}\nb: [a, a]\nx: a\na: 2"), [Some(Error), None, None]);
    assert_eq!(severities("a.yaml", "a: !Ref b\n---\na: ${{ x }}"), [None; 3]);
    assert_eq!(severities("chart.yaml", "{{- if .Values.a }}\na: 1\n{{- end }}")[1..], [None; 2]);
    assert_eq!(severities("tsconfig.json", "{ // note\n}")[1..], [None; 2]);
}

#[test]
fn keys_are_found_in_any_file_and_never_repeated() {
    let pem = format!("-----BEGIN PRIVATE KEY-----\n{}\n", "MIIEvQIBADANBg".repeat(4));
    for (path, text, expected) in [
        (".env.example", format!("OPENAI_API_KEY={}\n", key()), Error),
        ("index.js", format!("const key = \"{}\";", key()), Error),
        ("id.pem", pem, Error),
        (".env", format!("OPENAI_API_KEY={}\n", key()), Warning),
        ("a.yaml", format!("text: Look for {} in logs", key()), Warning),
    ] {
        assert_eq!(severities(path, &text), [Some(expected); 3], "{path}");
        assert!(!found(Origin::Foreign, path, &text)[0].to_string().contains(&key()[8..]));
    }
}

#[test]
fn findings_have_their_line_and_column() {
    let findings = found(Origin::Rendered, "main.py", "x = 1\né = 'é'; eval(é)\n");
    assert!(findings[0].to_string().starts_with("main.py:2:10: eval runs text as code."), "{}", findings[0]);
}

#[test]
fn rendered_code_must_suit_the_oldest_python_that_it_declares() {
    assert_eq!(severities("main.py", "type Pair = tuple[int, int]"), [Some(Error), None, None]);
}

#[test]
fn dependencies_are_read_wherever_projects_keep_them() {
    let frozen: Vec<u8> = "\u{feff}Flask==3.0\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (path, bytes) in [
        ("requirements.txt", &frozen[..]),
        ("requirements/base.in", b"flask[async] >= 3  # web"),
        ("setup.py", b"setup(install_requires=['Flask>=3'])"),
        ("Pipfile", b"[packages]\nflask = '*'"),
        ("pyproject.toml", b"[tool.poetry.dependencies]\nFlask = { version = '^3' }"),
    ] {
        let mut files = Files::of([("app.py", "import flask")]).unwrap();
        assert_eq!(code(&files).len(), 1);
        files.insert(ProjectPath::new(path).unwrap(), File::new(bytes.to_vec()));
        assert_eq!(code(&files), [], "{path}");
    }
}

#[test]
fn no_python_file_overflows_the_stack() {
    for text in ["1+".repeat(100_000) + "1", "x".to_owned() + &".y()".repeat(50_000), "[".repeat(20_000)] {
        assert_eq!(found(Origin::Foreign, "deep.py", &text).len(), 1);
    }
}

#[test]
fn another_kind_of_spec_does_not_make_an_agent_project() {
    assert!(!is_agent_project(&Files::of([("spec.json", r#"{"openapi": "3.1.0"}"#)]).unwrap()));
    assert!(is_agent_project(&Files::of([("spec.json", r#"{"framework": "x", "agents": ["#)]).unwrap()));
}

#[test]
fn a_large_file_is_checked_to_its_end_with_the_names_of_all_of_it() {
    let filler: String = (0..3000).map(|n| format!("def f{n}(x):\n    return x + {n}\n")).collect();
    let rows = "'row', ".repeat(9000);
    let text = format!(
        "def early(x):\n    sp.run(x, shell=True)\n{filler}import subprocess as sp\nimport absent\n{filler}\
         eval([{rows}input(), {rows}])\nKEYS = ['é', {rows}'{}', {rows}]\neval(x)  # nosec\n",
        key()
    );
    let findings = found(Origin::Foreign, "src/app/big.py", &text);
    let places = findings.iter().map(|f| (&*f.check, f.severity, f.line.unwrap(), f.column.unwrap()));
    assert_eq!(
        places.collect::<Vec<_>>(),
        [
            ("security", Error, 12_005, 1),
            ("secrets", Error, 12_006, 63_014),
            ("security", Warning, 2, 5),
            ("imports", Warning, 6004, 8),
            ("security", Warning, 12_007, 1),
        ]
    );

    let broken = found(Origin::Foreign, "src/app/big.py", &format!("{filler}  oops\n{filler}"));
    assert_eq!(broken.iter().map(|f| (&*f.check, f.line)).collect::<Vec<_>>(), [("syntax", Some(6001))]);
}

#[test]
fn among_thousands_of_warnings_the_error_is_listed_and_the_rest_are_counted() {
    let text = format!("{}eval(input())\n", "eval(x); ".repeat(9000));
    let findings = found(Origin::Foreign, "src/app/big.py", &text);
    assert_eq!((findings[0].severity, findings[0].column), (Error, Some(81_001)));
    assert_eq!((findings[1].column, findings[199].column), (Some(1), Some(198 * 9 + 1)));
    assert_eq!(findings[200].message, "And 8801 more findings.");
}
