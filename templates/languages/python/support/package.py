"""Finds what a project's wheel would lack: files that it leaves out, and what only the source tree has."""

import ast
import json
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

OUT, SCRATCH = Path(os.environ["TENON_OUT"]), Path(os.environ["TENON_SCRATCH"])
SETUPTOOLS = "setuptools.build_meta"
BUILD = """
import pkgutil, sys
sys.path[:0] = sys.argv[3:]
pkgutil.resolve_name(sys.argv[1]).build_wheel(sys.argv[2])
"""


def read_pyproject() -> dict[str, Any]:
    path = Path("pyproject.toml")
    return tomllib.loads(path.read_text("utf-8-sig", "replace")) if path.exists() else {}


def build_system(pyproject: dict[str, Any]) -> dict[str, Any] | None:
    """None if the project is no package."""
    if "build-system" not in pyproject and not Path("setup.py").exists():
        return None
    if pyproject.get("tool", {}).get("poetry", {}).get("package-mode") is False:
        return None
    return {
        "requires": ["setuptools"],
        "build-backend": f"{SETUPTOOLS}:__legacy__",
        **pyproject.get("build-system", {}),
    }


def shipped_without_building(pyproject: dict[str, Any]) -> set[str] | None:
    """What setuptools ships of the simplest layouts, for which a build would take far longer than the tests."""
    backend = pyproject.get("build-system", {}).get("build-backend")
    if backend != SETUPTOOLS or any(map(os.path.exists, ("setup.py", "setup.cfg"))):
        return None
    settings = pyproject.get("tool", {}).get("setuptools", {})
    if set(settings) == {"py-modules"} and not os.path.exists("src"):
        return {f"{name.replace('.', '/')}.py" for name in settings["py-modules"]}
    inside = {path.as_posix() for path in Path("src").rglob("*") if path.is_file()}
    if not all(re.fullmatch(r"src/(\w+/)*\w+\.py", path) for path in inside):
        return None
    if settings not in ({}, {"package-data": {"*": ["**/*"]}}):
        return None
    code = {path.as_posix() for path in Path().rglob("*.py") if not re.match(r"\.|tests?$", path.parts[0])}
    is_one_module = len(code) == 1 and re.fullmatch(r"\w+\.py", min(code)) and min(code)[:-3] == own_name(pyproject)
    has_other_folders = any(path.is_dir() and not re.match(r"\.|tests?$", path.name) for path in Path().iterdir())
    return inside or (code if is_one_module and not has_other_folders else None)


def own_name(pyproject: dict[str, Any]) -> str:
    return str(pyproject.get("project", {}).get("name", "")).replace("-", "_")


def shipped_by_building(system: dict[str, Any], paths: list[str]) -> tuple[set[str], bool]:
    """Also whether src itself is installed as a package."""
    import shutil
    import subprocess
    import tempfile
    import zipfile

    python = SCRATCH / "builder" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        sys.exit(f"What the build requires could not be installed: {', '.join(system['requires'])}")
    with tempfile.TemporaryDirectory() as temporary:
        copy = shutil.copytree(".", Path(temporary, "project"), ignore=shutil.ignore_patterns(".venv"))
        env = {**os.environ, "PYTHONPATH": "", "SETUPTOOLS_SCM_PRETEND_VERSION": "0.1"}
        env["PATH"] = f"{python.parent}{os.pathsep}{env['PATH']}"
        command = [str(python), "-I", "-c", BUILD, system["build-backend"], temporary, *system.get("backend-path", [])]
        if subprocess.run(command, cwd=copy, env=env, check=False).returncode != 0:
            sys.exit(1)
        with zipfile.ZipFile(next(Path(temporary).glob("*.whl"))) as wheel:
            names = set(wheel.namelist())
            # A backend may move a file to another folder.
            contents = {(Path(name).name, wheel.read(name)) for name in names}
    shipped = {path for path in paths if path in names or (Path(path).name, Path(path).read_bytes()) in contents}
    return shipped, any(name.startswith("src/") for name in names)


def needed_imports(node: ast.AST) -> Iterator[str]:
    """The top-level modules that the code imports, except under `try` and `if TYPE_CHECKING`."""
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and node.level == 0:
        yield node.module.partition(".")[0]
    elif isinstance(node, ast.Try) and any(map(catches_import_error, node.handlers)):
        return
    elif not isinstance(node, ast.expr) and not (
        isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test)
    ):
        for child in ast.iter_child_nodes(node):
            yield from needed_imports(child)


def catches_import_error(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or bool(re.search(r"ImportError|ModuleNotFound|\bException", ast.unparse(handler.type)))


def undeclared(pyproject: dict[str, Any], shipped: list[str], sources: list[str]) -> list[str]:
    own = {part.removesuffix(".py") for path in sources for part in path.split("/")}
    imports = {
        (path, name)
        for path in shipped
        for name in needed_imports(ast.parse(Path(path).read_bytes()))
        if name not in sys.stdlib_module_names and name not in own
    }
    if not imports:
        return []
    import site
    from importlib import metadata

    sys.path.insert(0, str(Path(__file__).parent))
    import declared
    from choosing import FOR_DEVELOPMENT, FOR_TESTS
    from installer import site_of
    from places import PROJECT
    from sources import package_of

    # The project's environment may be of an older Python than this script needs.
    site.addsitedir(str(site_of(SCRATCH / "venv")))
    project = pyproject.get("project", {})
    extras = {key.name for key in declared.read(PROJECT).lists if key.kind == "extra"}
    wanted = declared.needs_of(
        PROJECT, {it for it in extras if not FOR_TESTS.fullmatch(it) and not FOR_DEVELOPMENT.fullmatch(it)}
    )
    if not project or "dependencies" in project.get("dynamic", []):
        wanted += declared.requirements_file(Path("requirements.txt"))
    # A plugin for pytest is loaded by it.
    wanted += ["pytest"] if "pytest11" in project.get("entry-points", {}) else []
    installed: set[tuple[str, str]] = set()
    while wanted:
        line = wanted.pop()
        name, named = package_of(line), re.search(r"\[(.*?)\]", line.partition(";")[0])
        for extra in ["", *re.findall(r"[\w.-]+", named[1] if named else "")]:
            if name and (name, extra) not in installed:
                installed.add((name, extra))
                for needed in (line for found in metadata.distributions(name=name) for line in found.requires or []):
                    only_with = re.search(r"""extra *== *["'](.*?)["']""", needed)
                    wanted += [needed] if (only_with[1] if only_with else "") == extra else []
    providers = metadata.packages_distributions()
    return sorted(
        f"{path} imports {name}, which is not among its dependencies"
        for path, name in imports
        if name in providers and not any((package_of(provider), "") in installed for provider in providers[name])
    )


def needs_of_the_tree(code: list[str], data: list[str], has_src: bool) -> Iterator[str]:
    """Imports and paths that work only from the project's own folder."""
    shipped = {path.partition("/")[0] for path in code} - (set() if has_src else {"src"})
    absent = {name for name in ("src", "tests", "scripts", "examples") if os.path.isdir(name)} - shipped
    absent -= {path.split("/")[1].removesuffix(".py") for path in code if path.startswith("src/")}
    for path in code:
        tree = ast.parse(Path(path).read_bytes())
        for name in sorted(absent.intersection(needed_imports(tree))):
            yield f"{path} imports {name}, which is not installed with it"
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("open", "Path") and node.args:
                if (opened := getattr(node.args[0], "value", None)) in data:
                    yield f"{path} looks for {opened} in the working folder"


def broken_commands(pyproject: dict[str, Any], sources: list[str]) -> Iterator[str]:
    for name, target in pyproject.get("project", {}).get("scripts", {}).items():
        module, function = re.findall(r"\s*([\w.]*)\W*(\w*)", target)[0]
        ends = tuple(f"/{module.replace('.', '/')}{end}" for end in (".py", "/__init__.py"))
        texts = [Path(path).read_text("utf-8", "replace") for path in sources if f"/{path}".endswith(ends)]
        if texts and not re.search(rf"\b({function}|__getattr__)\b|import \*", "".join(texts)):
            yield f"the command {name} starts {target}, which does not exist"


def gaps() -> dict[str, list[str]]:
    pyproject = read_pyproject()
    system = build_system(pyproject)
    if system is None:
        return {}
    files = json.loads((OUT / "files.json").read_text("utf-8"))
    sources, data = files["source"], files["data"]
    shipped, has_src = shipped_without_building(pyproject), False
    if shipped is None:
        shipped, has_src = shipped_by_building(system, sources + data)
    code = [path for path in sources if path in shipped]
    packages = {Path(path).parent for path in code} - {Path()}
    lost = [path for path in data if path not in shipped]
    among_code = [path for path in lost if packages.intersection(Path(path).parents)]
    # Code finds a file elsewhere by its own place and the name of that file or of its top folder.
    texts = [text for path in code if "__file__" in (text := Path(path).read_text("utf-8", "replace"))]
    named = [
        path
        for path in sorted({*lost} - {*among_code})
        if any(re.search(rf"""["'/]{re.escape(path.partition("/")[0])}["'/]""", text) for text in texts)
    ]
    return {
        "left_out": [path for path in sources if path not in shipped] + among_code,
        "outside": named,
        "faults": [
            *undeclared(pyproject, code, sources),
            *needs_of_the_tree(code, [path for path in data if packages.intersection(Path(path).parents)], has_src),
            *broken_commands(pyproject, sources),
        ],
    }


if __name__ == "__main__":
    (OUT / "package.json").write_text(json.dumps(gaps()), "utf-8")
