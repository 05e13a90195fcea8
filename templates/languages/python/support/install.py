"""Installs a project's dependencies, pytest and ruff into an environment that like projects share.

The project itself is never built or installed. Its code is imported from where it lies.
"""

import configparser
import contextlib
import hashlib
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
import declared
import package
import plan
from sources import ROOT, Index, OutsideError, declared_in, package_of, text_of

CACHE, OUT, SCRATCH, HOME = (Path(os.environ[name]) for name in ("TENON_SHARED", "TENON_OUT", "TENON_SCRATCH", "HOME"))
OWN_CACHE = "TENON_OWN_CACHE" in os.environ
# Asks to be run again with a cache that no other project uses.
NEEDS_OWN_CACHE = 75
# Says that the install needs something from outside the project's folder.
OUT_OF_REACH = 69
UV_NAMES = {
    "INDEX_URL": "UV_DEFAULT_INDEX",
    "EXTRA_INDEX_URL": "UV_EXTRA_INDEX_URL",
    "TRUSTED_HOST": "UV_INSECURE_HOST",
    "CERT": "SSL_CERT_FILE",
    "PROXY": "HTTPS_PROXY",
}


def installer_environment() -> dict[str, str]:
    """Gives pip's settings to uv too, which does not read them."""
    config = configparser.ConfigParser(interpolation=None, strict=False)
    config.read([HOME / "pip-system.conf", HOME / "pip.conf"])
    sections = [config[name] for name in ("global", "install") if config.has_section(name)]
    settings = {f"PIP_{key.upper().replace('-', '_')}": value for section in sections for key, value in section.items()}
    env = {**settings, **os.environ, "PIP_CACHE_DIR": str(CACHE / "pip"), "UV_CACHE_DIR": str(CACHE / "uv")}
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "PIP_CONFIG_FILE", "PIP_REQUIRE_VIRTUALENV", "PIP_USER"):
        env.pop(name, None)
    uv_has_index = "UV_INDEX_URL" in env or "index" in text_of(HOME / ".config/uv/uv.toml")
    for pip, uv in UV_NAMES.items():
        if f"PIP_{pip}" in env and not (uv_has_index and "INDEX" in pip):
            env.setdefault(uv, " ".join(env[f"PIP_{pip}"].split()))
    return env


class Installer:
    """uv, or else pip, at work on one new environment."""

    def __init__(self, target: Path) -> None:
        self.target, self.env, self.uv = target, installer_environment(), shutil.which("uv")
        self.python = target / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        shutil.rmtree(target, ignore_errors=True)
        if self.uv:
            self.run([self.uv, "venv", "--quiet", "--python", sys.executable, target], self.env)
        else:
            self.run([sys.executable, "-I", "-m", "venv", target], self.env)

    def run(self, command: list[str | Path], env: dict[str, str]) -> None:
        # Away from the project, whose settings could redirect the installer.
        ran = subprocess.run(command, env=env, cwd=HOME, capture_output=True, text=True, errors="replace", check=False)
        if ran.returncode != 0:
            said = ran.stdout + ran.stderr
            shutil.rmtree(self.target, ignore_errors=True)
            # Building a package runs its code, which must not reach what other projects use.
            unbuilt = re.search(r"no usable wheels|[Bb]uilding (from )?source|No matching distribution", said)
            print(said, file=sys.stderr)
            sys.exit(NEEDS_OWN_CACHE if unbuilt and "Retrying" not in said and not OWN_CACHE else 1)

    def install(self, lines: list[str], options: list[str], env: dict[str, str]) -> None:
        (HOME / "wanted.txt").write_text("\n".join(lines), "utf-8")
        command: list[str | Path]
        if self.uv:
            command = [self.uv, "pip", "install", "--python", self.python, "--compile-bytecode", "--no-sources"]
            links = [link for link in env.get("PIP_FIND_LINKS", "").split() if "://" in link or os.path.exists(link)]
            command += [f"--find-links={link}" for link in links]
            command += ["--no-index"] if env.get("PIP_NO_INDEX", "").lower() in ("1", "true", "yes", "on") else []
        else:
            command = [self.python, "-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-input"]
        self.run([*command, "-r", "wanted.txt", *options, *([] if OWN_CACHE else ["--only-binary", ":all:"])], env)

    def install_from(self, index: Index, lines: list[str]) -> None:
        """Installs these and not what they need, with every other index out of the way."""
        env = {name: value for name, value in self.env.items() if not re.search("INDEX|FIND_LINKS", name)}
        options = ["--no-index", "--find-links", index.place] if index.flat else ["--index-url", index.place]
        self.install(lines, ["--no-deps", *options], {**env, "UV_NO_CONFIG": "1", "PIP_CONFIG_FILE": os.devnull})

    def packages(self) -> list[str]:
        paths = [str(path) for path in self.target.glob("[Ll]ib/**/site-packages")]
        found = {f"{item.name} {item.version}" for item in importlib.metadata.distributions(path=paths)}
        return sorted(found, key=str.lower)


def modules_in(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if path.suffix in (".py", ".so", ".pyd")}


def build(target: Path, wanted: plan.Plan) -> None:
    installer = Installer(target)
    for index, lines in wanted.pinned.items():
        installer.install_from(index, lines)
    # What is installed and satisfies these is not replaced.
    pinned = {package_of(line) for lines in wanted.pinned.values() for line in lines}
    kept = [line.replace(" ", "==") for line in installer.packages() if package_of(line) in pinned]
    (HOME / "locked.txt").write_text("\n".join(wanted.constraints + kept), "utf-8")

    # Editable, so that the tests see each change to these folders, a mutant's included.
    before = {folder: modules_in(folder) for folder in wanted.folders}
    editable = [
        f"-e {folder.as_uri()}{f'[{names}]' if (names := ','.join(sorted(extras))) else ''}"
        for folder, extras in wanted.folders.items()
    ]
    installer.install(wanted.requirements + editable, ["-c", "locked.txt"], installer.env)
    # A module that a build makes in the project's folder does not last there, so such a package is copied.
    if built := [folder.as_uri() for folder, modules in before.items() if modules_in(folder) - modules]:
        installer.install(built, ["--no-deps", "--force-reinstall"], installer.env)
    (target / "packages.part").write_text("\n".join(installer.packages()), "utf-8")
    (target / "packages.part").rename(target / "packages")


def environment(wanted: plan.Plan) -> Path:
    """The shared environment that has what is wanted, which is built if there is none."""
    key = hashlib.sha256(repr((sys.executable, sys.version, wanted.requirements, wanted.constraints)).encode())
    target = CACHE / "environments" / key.hexdigest()[:20]
    if not (target / "packages").exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.with_suffix(".lock").open("w") as lock:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX)
            if not (target / "packages").exists():
                build(target, wanted)
    return target


def link_to(target: Path, name: str) -> None:
    link = SCRATCH / name
    link.unlink(missing_ok=True)
    if sys.platform == "win32":
        import _winapi

        _winapi.CreateJunction(str(target), str(link))
    else:
        link.symlink_to(target)


def install_builder() -> None:
    """Installs what builds the project's package, for the check that a project with a receipt gets."""
    pyproject = package.read_pyproject()
    system = package.build_system(pyproject)
    if not system or not Path(".tenon/receipt.json").exists() or package.shipped_without_building(pyproject):
        return
    # A setuptools before 70.1, such as the one that comes with Python, asks for wheel only once the build has begun.
    more = ["wheel"] if system["build-backend"].startswith(package.SETUPTOOLS) else []
    wanted = plan.Plan(requirements=sorted({*system["requires"], *more}))
    # A package with a source of its own must not come from the registry.
    if wanted.is_plain() and not declared_in(ROOT, {}).keys() & set(map(package_of, wanted.requirements)):
        # The tests do not need it, and the check says so if it is absent.
        with contextlib.suppress(SystemExit):
            link_to(environment(wanted), "builder")


def describe_project(project: declared.Declared) -> None:
    """What installing the project would have added beside its code: its metadata and its commands."""
    site = SCRATCH / "site"
    shutil.rmtree(site, ignore_errors=True)
    (site / "bin").mkdir(parents=True)
    if re.fullmatch(r"[\w.-]+ [\w.+!-]+", f"{project.name} {project.version}"):
        info = site / f"{package_of(project.name).replace('-', '_')}-{project.version}.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: {project.name}\nVersion: {project.version}\n", "utf-8"
        )
    for name, target in project.scripts.items():
        if re.fullmatch(r"\w[\w.-]* [\w.]+:[\w.]+", f"{name} {target}") and not name.startswith(("python", "ruff")):
            script = site / "bin" / name
            call = f"import pkgutil, sys\nsys.exit(pkgutil.resolve_name({target!r})())\n"
            script.write_text(f"#!/usr/bin/env python\n{call}", "utf-8")
            script.chmod(0o755)


def main() -> None:
    try:
        project = declared.read()
        wanted = plan.of(project, ["pytest", "ruff"])
    except OutsideError as cause:
        print(cause, file=sys.stderr)
        sys.exit(OUT_OF_REACH)
    except (ValueError, TypeError, AttributeError, SyntaxError, configparser.Error) as cause:
        sys.exit(f"The project's list of dependencies cannot be read: {cause}")
    if not OWN_CACHE and not wanted.is_plain():
        sys.exit(NEEDS_OWN_CACHE)
    target = environment(wanted)
    link_to(target, "venv")
    install_builder()
    describe_project(project)
    shutil.copyfile(target / "packages", OUT / "packages")


main()
