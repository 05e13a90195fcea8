"""Makes environments and installs into them, with uv or else pip, through the user's mirror."""

import configparser
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from places import CACHE, HAS_OWN_CACHE, HOME, NotSetUpError, cached, digest, require_own_cache
from pythons import USUAL, Python
from sources import package_of, text_of

UV_NAMES = {
    "INDEX_URL": "UV_DEFAULT_INDEX",
    "EXTRA_INDEX_URL": "UV_EXTRA_INDEX_URL",
    "TRUSTED_HOST": "UV_INSECURE_HOST",
    "CERT": "SSL_CERT_FILE",
    "PROXY": "HTTPS_PROXY",
}
NO_WHEEL = r"no usable wheels|[Bb]uilding (from )?source|No matching distribution"
# What installers say of faults that the owner's machine need not have, and what to do about each.
MACHINES_FAULTS = {
    r"Git operation failed|git (clone|fetch) .*did not run|Failed to clone|Git executable not found": (
        "A git dependency could not be fetched. The sandbox has none of your SSH keys or credential helpers."
    ),
    r"Failed to build(?!.*Failed to parse)|subprocess-exited-with-error|PEP ?517|build backend returned an error": (
        "A package could not be built here. Install the compiler, library or program that its build asks for above."
    ),
    r"[Rr]equires.(a different )?[Pp]ython|not satisfy Python|matching (Python|platform)|for the current platform"
    r"|Unable to find installation candidates": (
        "A package has no release for this Python or this system. Name a version that suits it in .python-version."
    ),
}


def installer_environment() -> dict[str, str]:
    """Gives pip's settings to uv too, which does not read them."""
    config = configparser.ConfigParser(interpolation=None, strict=False)
    config.read([HOME / "pip-system.conf", HOME / "pip.conf"])
    sections = [config[name] for name in ("global", "install") if config.has_section(name)]
    settings = {f"PIP_{key.upper().replace('-', '_')}": value for section in sections for key, value in section.items()}
    env = {**settings, **os.environ, "PIP_CACHE_DIR": str(CACHE / "pip"), "UV_CACHE_DIR": str(CACHE / "uv")}
    env["UV_PYTHON_DOWNLOADS"] = "never"
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "PIP_CONFIG_FILE", "PIP_REQUIRE_VIRTUALENV", "PIP_USER"):
        env.pop(name, None)
    uv_has_index = "UV_INDEX_URL" in env or "index" in text_of(HOME / ".config/uv/uv.toml")
    for pip, uv in UV_NAMES.items():
        if f"PIP_{pip}" in env and not (uv_has_index and "INDEX" in pip):
            env.setdefault(uv, " ".join(env[f"PIP_{pip}"].split()))
    return env


def attempt(command: Sequence[str | Path], env: dict[str, str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True, errors="replace", check=False)


def output_of(ran: subprocess.CompletedProcess[str]) -> str:
    """Ends the install, with the status that says whose fault it is, if the command failed."""
    if ran.returncode == 0:
        return ran.stdout
    said = ran.stdout + ran.stderr
    print(said, file=sys.stderr)
    if re.search(NO_WHEEL, said) and "Retrying" not in said:
        require_own_cache()
    # uv wraps its messages.
    flat = " ".join(re.sub("(?im)^warning:.*", "", said).split())
    for sign, advice in MACHINES_FAULTS.items():
        if re.search(sign, flat):
            raise NotSetUpError(advice)
    sys.exit(1)


def program_in(venv: Path, name: str) -> Path:
    return venv / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def site_of(venv: Path) -> Path:
    return next(venv.glob("Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"))


def packages_in(venv: Path) -> dict[str, str]:
    """Versions by name."""
    named = (path.stem.partition("-") for path in site_of(venv).glob("*.dist-info"))
    return {package_of(name): version for name, _, version in named}


class Installer:
    """At work on one new environment."""

    def __init__(self, venv: Path, python: Python, uv: str | None = None, with_pip: bool = True) -> None:
        self.venv, self.env, self.uv = venv, installer_environment(), uv or shutil.which("uv")
        self.python = program_in(venv, "python")
        if self.uv:
            self.run([self.uv, "venv", "--quiet", "--python", python.program, venv])
            return
        made = attempt(
            [python.program, "-I", "-m", "venv", venv, *([] if with_pip else ["--without-pip"])], self.env, HOME
        )
        if made.returncode != 0:
            raise NotSetUpError(f"{made.stdout}{made.stderr}Python cannot make an environment. Install uv.")

    def run(self, command: Sequence[str | Path], folder: Path = HOME) -> str:
        """Unless told, away from the project, whose settings could redirect the installer."""
        return output_of(attempt(command, self.env, folder))

    def pip(self, action: str, *arguments: str, folder: Path = HOME) -> None:
        if self.uv:
            self.run([self.uv, "pip", action, "--python", self.python, *arguments], folder)
        else:
            self.run([self.python, "-I", "-m", "pip", "--disable-pip-version-check", "--no-input", action, *arguments])

    def install(self, lines: Sequence[str], constraints: Sequence[str] = ()) -> None:
        """Keeps what is installed and satisfies these."""
        if not lines:
            return
        (HOME / "wanted.txt").write_text("\n".join(lines), "utf-8")
        (HOME / "allowed.txt").write_text("\n".join(constraints), "utf-8")
        options = ["-r", "wanted.txt", "-c", "allowed.txt", *([] if HAS_OWN_CACHE else ["--only-binary", ":all:"])]
        self.pip("install", *options, *(["--compile-bytecode", "--no-sources"] if self.uv else []), *self.links())

    def links(self) -> list[str]:
        """The settings of pip's that uv takes only as options."""
        if not self.uv:
            return []
        links = [link for link in self.env.get("PIP_FIND_LINKS", "").split() if "://" in link or os.path.exists(link)]
        has_no_index = self.env.get("PIP_NO_INDEX", "").lower() in ("1", "true", "yes", "on")
        return [*(f"--find-links={link}" for link in links), *(["--no-index"] if has_no_index else [])]

    def uninstall(self, names: list[str]) -> None:
        if names:
            self.pip("uninstall", *([] if self.uv else ["--yes"]), *names)


def tool(name: str, requirements: list[str]) -> Path:
    """A program from the registry, in an environment of its own in the cache."""

    def make(folder: Path) -> None:
        try:
            Installer(folder / "venv", USUAL).install(requirements)
        except SystemExit:
            advice = "Add it to your mirror, or set install and test in .tenon/project.toml."
            raise NotSetUpError(f"{requirements[0]} could not be installed. {advice}") from None

    return program_in(cached("tools", digest((USUAL, requirements)), make) / "venv", name)
