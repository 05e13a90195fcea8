//! What is installed, by which tool, and on which Python.

use std::io::{BufRead as _, BufReader, Write as _};
use std::net::TcpListener;
use std::sync::mpsc;

use super::*;

const HATCH: &str = "[build-system]\nrequires = ['hatchling']\nbuild-backend = 'hatchling.build'";

fn member(name: &str, more: &str) -> String {
    format!("[project]\nname = '{name}'\nversion = '1'\nrequires-python = '>=3.11'\n{more}\n{HATCH}\n")
}

#[test]
fn uv_installs_the_locked_versions_of_the_tests_group_alone() {
    let groups = "[dependency-groups]\ntests = ['pytest', 'six==1.15.0']\ndev = ['mccabe']";
    let repo = Repo::of(&[
        ("pyproject.toml", &project(&format!("requires-python = '>=3.11'\n{groups}"))),
        ("test_six.py", "import six\n\n\ndef test_version():\n    assert six.__version__ == '1.15.0'\n"),
    ]);
    // The looser rule leaves the lock stale, which `uv run` would mend with the same version.
    let repo = repo.after("uv lock --quiet").replacing("pyproject.toml", "six==1.15.0", "six");
    assert!(!has_package(&passes(&repo, 1), "mccabe"));
}

#[test]
fn the_members_of_a_uv_workspace_see_each_other_and_are_tested_apart() {
    let root = "[tool.uv.workspace]\nmembers = ['packages/*']\n[dependency-groups]\ndev = ['pytest']\n";
    let needs = "dependencies = ['fees']\n[tool.uv.sources]\nfees = { workspace = true }";
    let repo = Repo::of(&[
        ("pyproject.toml", root),
        ("packages/fees/pyproject.toml", &member("fees", "")),
        ("packages/fees/src/fees/__init__.py", FEES),
        ("packages/fees/tests/test_it.py", FEES_TESTS),
        ("packages/bills/pyproject.toml", &member("bills", needs)),
        (
            "packages/bills/src/bills/__init__.py",
            "import fees\n\n\ndef bill(days):\n    return 1 + fees.fee(days)\n",
        ),
        (
            "packages/bills/tests/test_it.py",
            "import bills\n\n\ndef test_bill():\n    assert bills.bill(15) == 36\n",
        ),
    ])
    .committed();
    assert_eq!(
        outcomes(&passes(&repo, 3), "finished")[0],
        "passed packages/bills/tests/test_it.py::test_bill"
    );
    let alone = repo.home.tenon(&["exec", "repo/packages/bills", "--json", "--step", "test"]).json();
    assert_eq!(outcomes(&alone, "finished"), ["passed tests/test_it.py::test_bill"]);
}

fn poetry_project() -> Repo {
    let manifest = "[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = '^3.11'\n\
                    six = '~1.15'\npywin32 = { version = '*', markers = \"sys_platform == 'win32'\" }\n\
                    fees = { path = 'libs/fees' }\n[tool.poetry.group.test.dependencies]\nmdurl = '*'\n\
                    [tool.poetry.group.docs.dependencies]\nmccabe = '*'\n";
    Repo::of(&[
        ("pyproject.toml", manifest),
        ("libs/fees/pyproject.toml", &member("fees", "")),
        ("libs/fees/fees.py", FEES),
        ("test_fees.py", &format!("import mdurl\n{FEES_TESTS}")),
    ])
}

#[test]
fn poetry_follows_markers_paths_and_groups() {
    let done = passes(&poetry_project(), 2);
    assert!(has_package(&done, "six 1.15.0") && !has_package(&done, "mccabe"), "{done:#}");
}

#[test]
fn full_poetry_asks_the_users_mirror() {
    let repo = poetry_project();
    // The first run puts Poetry itself in the cache.
    passes(&repo, 2);
    let repo = repo.replacing("pyproject.toml", "~1.15", "~1.16");
    let (mirror, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = mirror.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in mirror.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            sender.send(lines.take_while(|line| !line.is_empty()).collect::<String>()).unwrap();
            stream
                .write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
                .unwrap();
        }
    });
    let mut command = repo.home.command(&["exec", "repo", "--step", "install"]);
    tenon_tests::run(command.env("PIP_INDEX_URL", format!("http://{address}/simple"))).exits(1);
    assert!(requests.try_iter().any(|head| head.starts_with("GET /simple/") && head.contains("poetry/")));
}

#[test]
fn tox_gives_the_dependencies_the_variables_and_the_commands() {
    let settings = "[tox]\nenvlist = lint, py3{11,12,13,14}-{new,main}\n\
        [testenv]\nskip_install = true\nchangedir = checks\ndeps =\n  pytest\n  pytest-cov\n  pytest-xdist\n  \
        new: six==1.15.0\n  main: absent-from-every-registry\n\
        setenv =\n  RATE = 2\n  PYTHONPATH = {toxinidir}\n\
        commands_pre = python -c 'open(\"made\", \"w\").close()'\n\
        commands =\n  python -W error::UserWarning -m pytest -n 2 --cov=.. --cov-fail-under=100 -k 'not slow' {posargs}\n  \
        mypy .\n[testenv:lint]\ndeps = mccabe\ncommands = flake8\n";
    let tests = "import os, sys, six, fees\n\n\ndef test_settings():\n    \
                 assert (os.environ['RATE'], six.__version__) == ('2', '1.15.0')\n    \
                 assert os.path.exists('made') and sys.warnoptions == ['error::UserWarning']\n\n\n\
                 def test_slow():\n    assert False\n";
    let files = [("setup.cfg", ""), ("tox.ini", settings), ("fees.py", FEES), ("checks/test_it.py", tests)];
    let done = passes(&Repo::of(&files), 1);
    assert_eq!(outcomes(&done, "finished"), ["passed checks/test_it.py::test_settings"]);
    assert!(!has_package(&done, "mccabe"));
}

#[test]
fn tox_may_leave_the_dependencies_to_uv() {
    let manifest = "[project]\nname = 'fees'\nversion = '1'\n[dependency-groups]\ntests = ['pytest']\n\
        [tool.tox]\nenv_list = ['py3', 'py3-fast']\n\
        [tool.tox.env_run_base]\nrunner = 'uv-venv-lock-runner'\ndependency_groups = ['tests']\n\
        commands = [['pytest', '-k', 'not slow']]\n";
    let tests = "import fees\n\n\ndef test_fee():\n    assert fees.fee(15) == 35\n\n\ndef test_slow():\n    assert False\n";
    passes(&Repo::of(&[("pyproject.toml", manifest), ("fees.py", FEES), ("test_fees.py", tests)]), 1);
}

#[test]
fn a_build_gives_the_version_the_plugin_and_the_extension_and_hides_no_mutant() {
    let manifest = "[project]\nname = 'fees'\ndynamic = ['version']\nentry-points.pytest11.fees = 'fees.plugin'\n\
        [build-system]\nrequires = ['setuptools>=77', 'setuptools-scm']\nbuild-backend = 'setuptools.build_meta'\n\
        [tool.setuptools]\npackage-dir = { '' = 'lib' }\npackages = ['fees']\n\
        ext-modules = [{ name = 'fees.native', sources = ['native.c'] }]\n\
        [tool.setuptools_scm]\nversion_file = 'lib/fees/_version.py'\n";
    let native = "#include <Python.h>\nstatic PyModuleDef module = {PyModuleDef_HEAD_INIT, \"native\"};\n\
                  PyMODINIT_FUNC PyInit_native(void) { return PyModule_Create(&module); }\n";
    let built = "from fees import _version, native\n\n\ndef test_built(owner):\n    \
                 assert (_version.version, owner) == ('2.5', 'ann')\n";
    let repo = Repo::of(&[
        ("pyproject.toml", manifest),
        ("native.c", native),
        ("lib/fees/__init__.py", FEES),
        ("lib/fees/plugin.py", "import pytest\n\n\n@pytest.fixture\ndef owner():\n    return 'ann'\n"),
        ("tests/test_fees.py", FEES_TESTS),
        ("tests/test_built.py", built),
    ]);
    let judged = repo.committed().after("git tag v2.5").verify(&[]).is("verified");
    assert_eq!(judged.tests("passed").len(), 3);
}

#[test]
fn a_build_whose_hook_writes_the_commit_follows_the_commit() {
    let hook = "import os\nfrom hatchling.builders.hooks.plugin.interface import BuildHookInterface\n\n\n\
                class Hook(BuildHookInterface):\n    def initialize(self, version, data):\n        \
                os.system('git rev-parse HEAD >commit.txt')\n";
    let test = "import os\n\n\ndef test_commit():\n    \
                assert open('commit.txt').read() == os.popen('git rev-parse HEAD').read() != ''\n";
    let manifest = member("fees", "[tool.hatch.build.hooks.custom]");
    let repo = Repo::of(&[
        ("pyproject.toml", &manifest),
        ("hatch_build.py", hook),
        ("fees.py", FEES),
        ("README.md", ""),
        ("test_it.py", test),
    ]);
    let repo = repo.committed();
    passes(&repo, 1);
    passes(&repo.appending("README.md", "More.\n").committed(), 1);
}

#[test]
fn a_package_that_cannot_be_built_here_is_unproven() {
    let script = "from setuptools import Extension, setup\n\nsetup(name='fees', ext_modules=[Extension('n', ['n.c'])])\n";
    Repo::of(&[
        ("setup.py", script),
        ("n.c", "#include <absent.h>\n"),
        ("fees.py", FEES),
        ("test_fees.py", FEES_TESTS),
    ])
    .verify(&["--quick"])
    .is("unproven")
    .says("could not be built here");
}

#[test]
fn tests_get_the_lists_that_they_import_and_no_tooling() {
    let lists = "[project.optional-dependencies]\nlinks = ['mdurl']\nstyle = ['mccabe']\n\
                 [tool.pytest.ini_options]\naddopts = '--cov --cov-fail-under=100'";
    let repo = Repo::of(&[
        ("pyproject.toml", &project(lists)),
        ("requirements/dev.txt", "-c pins.txt\nsix\nsphinx-absent-from-every-registry\n"),
        ("requirements/pins.txt", "six==1.15.0\n"),
        ("fees.py", &format!("{FEES}\n\ndef untested():\n    return 1\n")),
        ("test_fees.py", &format!("import mdurl\n{FEES_TESTS}")),
    ]);
    let done = passes(&repo, 2);
    assert!(has_package(&done, "six 1.15.0") && !has_package(&done, "mccabe"), "{done:#}");

    // The product's need of an extra is beyond what Tenon looks for. A module that nothing lists is the project's fault.
    let repo = repo.with(&[("fees.py", &format!("import mccabe\n{FEES}"))]);
    repo.verify(&["--quick"]).is("unproven").says("mccabe is not in a list");
    repo.with(&[("fees.py", &format!("import unlisted\n{FEES}"))]).verify(&["--quick"]).is("failing");
}

#[test]
fn an_older_python_is_used_if_the_project_needs_it() {
    let old = "import sys\n\n\ndef test_version():\n    assert sys.version_info < (3, 9)\n";
    let repo = Repo::of(&[
        ("pyproject.toml", &project("requires-python = '>=3.6,<3.9'")),
        ("fees.py", FEES),
        ("test_fees.py", FEES_TESTS),
        ("test_old.py", old),
    ]);
    repo.verify(&[]).is("verified");
    let repo = repo.replacing("pyproject.toml", ">=3.6,<3.9", ">=3.99");
    repo.verify(&["--quick"]).is("unproven").says("needs Python >=3.99");
}
