"""The folders that an install works in, and the ways in which it can stop."""

import contextlib
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

# The part that is being judged, and the repository around it.
PROJECT = Path.cwd().resolve()
ROOT = Path(os.environ.get("TENON_ROOT", PROJECT)).resolve()
CACHE, OUT, SCRATCH, HOME = (Path(os.environ[name]) for name in ("TENON_SHARED", "TENON_OUT", "TENON_SCRATCH", "HOME"))
HAS_OWN_CACHE = "TENON_OWN_CACHE" in os.environ
NEEDS_OWN_CACHE, NOT_SET_UP = 75, 69
NOT_THE_PROJECTS = {".git", ".tenon", ".tox", ".nox", ".venv", "node_modules", "__pycache__"}


class NotSetUpError(Exception):
    """Tenon cannot give the project what it needs. The message has the cause and the next step."""


def require_own_cache() -> None:
    """Comes before anything that runs somebody's code, which must not reach what other projects use."""
    if not HAS_OWN_CACHE:
        sys.exit(NEEDS_OWN_CACHE)


def note(sentence: str) -> None:
    with (OUT / "notes").open("a", encoding="utf-8") as notes:
        print(sentence, file=notes)


def files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - NOT_THE_PROJECTS)
        yield from (Path(parent, name) for name in sorted(names))


def folders_up() -> list[Path]:
    """From the project's folder to the repository's."""
    return [folder for folder in (PROJECT, *PROJECT.parents) if folder.is_relative_to(ROOT)]


def digest(facts: object, files: list[Path] | None = None) -> str:
    """The same in every workspace and run, though their folders and the relay's address differ."""
    found = hashlib.sha256()
    contents = [(path, path.read_bytes()) for path in files or [] if path.is_file()]
    for data in (repr(facts).encode(), *(bytes(path) + b"\0" + data for path, data in contents)):
        for passing in filter(None, (os.environ.get("TENON_RELAY"), str(ROOT), str(SCRATCH))):
            data = data.replace(passing.encode(), b"\0")
        found.update(hashlib.sha256(data).digest())
    return found.hexdigest()[:20]


def cached(kind: str, key: str, make: Callable[[Path], object]) -> Path:
    """A folder in the cache, which `make` fills unless an earlier install has. Several may ask at once."""
    folder = CACHE / kind / key
    finished = folder / "finished"
    if not finished.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX)
            if not finished.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                try:
                    make(folder)
                except BaseException:
                    shutil.rmtree(folder, ignore_errors=True)
                    raise
                finished.touch()
    return folder


@contextlib.contextmanager
def put_back(*paths: Path) -> Iterator[None]:
    """Lets a tool rewrite or create these files of the user's for a while."""
    before = {path: path.read_bytes() if path.is_file() else None for path in paths}
    try:
        yield
    finally:
        for path, data in before.items():
            if data is None:
                path.unlink(missing_ok=True)
            elif not path.is_file() or path.read_bytes() != data:
                path.write_bytes(data)
