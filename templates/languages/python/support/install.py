"""Installs a project's dependencies, pytest and ruff into an environment that like projects share.

The project itself is never built or installed. Its code is imported from where it lies.
"""

import configparser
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

CACHE, OUT, SCRATCH, HOME = (Path(os.environ[name]) for name in ("TENON_SHARED", "TENON_OUT", "TENON_SCRATCH", "HOME"))
OWN_CACHE = "TENON_OWN_CACHE" in os.environ
# Asks to be run again with a cache that no other project uses.
NEEDS_OWN_CACHE = 75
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
    uv_has_index = "UV_INDEX_URL" in env or "index" in declared.text_of(HOME / ".config/uv/uv.toml")
    for pip, uv in UV_NAMES.items():
        if f"PIP_{pip}" in env and not (uv_has_index and "INDEX" in pip):
            env.setdefault(uv, " ".join(env[f"PIP_{pip}"].split()))
    return env


def run(command: list[str | Path], env: dict[str, str]) -> tuple[int, str]:
    # Away from the project, whose settings could redirect the installer.
    ran = subprocess.run(command, env=env, cwd=HOME, capture_output=True, text=True, errors="replace", check=False)
    return ran.returncode, ran.stdout + ran.stderr


def build(target: Path, requirements: list[str], constraints: list[str]) -> None:
    env, uv = installer_environment(), shutil.which("uv")
    (HOME / "wanted.txt").write_text("\n".join(requirements), "utf-8")
    (HOME / "locked.txt").write_text("\n".join(constraints), "utf-8")
    python = target / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    shutil.rmtree(target, ignore_errors=True)
    if uv:
        create: list[str | Path] = [uv, "venv", "--quiet", "--python", sys.executable, target]
        install: list[str | Path] = [uv, "pip", "install", "--python", python, "--compile-bytecode"]
        links = [link for link in env.get("PIP_FIND_LINKS", "").split() if "://" in link or os.path.exists(link)]
        install += [f"--find-links={link}" for link in links]
        install += ["--no-index"] if env.get("PIP_NO_INDEX", "").lower() in ("1", "true", "yes", "on") else []
    else:
        create = [sys.executable, "-I", "-m", "venv", target]
        install = [python, "-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-input"]
    install += ["-r", "wanted.txt", "-c", "locked.txt", *([] if OWN_CACHE else ["--only-binary", ":all:"])]
    for command in (create, install):
        status, said = run(command, env)
        if status != 0:
            shutil.rmtree(target, ignore_errors=True)
            # Building a package runs its code, which must not reach what other projects use.
            unbuilt = re.search(r"no usable wheels|[Bb]uilding (from )?source|No matching distribution", said)
            print(said, file=sys.stderr)
            sys.exit(NEEDS_OWN_CACHE if unbuilt and "Retrying" not in said and not OWN_CACHE else 1)
    paths = [str(path) for path in target.glob("[Ll]ib/**/site-packages")]
    found = sorted(
        {f"{item.name} {item.version}" for item in importlib.metadata.distributions(path=paths)}, key=str.lower
    )
    (target / "packages.part").write_text("\n".join(found), "utf-8")
    (target / "packages.part").rename(target / "packages")


def describe_project(project: declared.Declared) -> None:
    """What installing the project would have added beside its code: its metadata and its commands."""
    site = SCRATCH / "site"
    shutil.rmtree(site, ignore_errors=True)
    (site / "bin").mkdir(parents=True)
    if re.fullmatch(r"[\w.-]+ [\w.+!-]+", f"{project.name} {project.version}"):
        info = site / f"{declared.package_of(project.name).replace('-', '_')}-{project.version}.dist-info"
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
    except (ValueError, TypeError, AttributeError, SyntaxError, configparser.Error) as cause:
        sys.exit(f"The project's list of dependencies cannot be read: {cause}")
    named = {declared.package_of(line) for line in project.requirements}
    requirements = sorted(project.requirements + [tool for tool in ("pytest", "ruff") if tool not in named])
    if not OWN_CACHE and any("://" in line or line.startswith("-") for line in requirements):
        sys.exit(NEEDS_OWN_CACHE)
    key = hashlib.sha256(repr((sys.executable, sys.version, requirements, project.constraints)).encode())
    target = CACHE / "environments" / key.hexdigest()[:20]
    if not (target / "packages").exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.with_suffix(".lock").open("w") as lock:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX)
            if not (target / "packages").exists():
                build(target, requirements, project.constraints)

    link = SCRATCH / "venv"
    link.unlink(missing_ok=True)
    if sys.platform == "win32":
        import _winapi

        _winapi.CreateJunction(str(target), str(link))
    else:
        link.symlink_to(target)
    describe_project(project)
    shutil.copyfile(target / "packages", OUT / "packages")
    notes = [f"{line} was not installed, since that would run the project's code." for line in project.left_out]
    (OUT / "notes").write_text("\n".join(notes), "utf-8")


main()
