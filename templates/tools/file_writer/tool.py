"""Saves text files in one folder."""

import itertools
from pathlib import Path

from .folders import path_inside

MAX_WRITE_BYTES = 5_000_000


def write_file(path: str, content: str, *, output_dir: str) -> str:
    target = path_inside(output_dir, path)
    if target == path_inside(output_dir, ""):
        raise ValueError("Give the file a name, such as report.md.")
    data = content.encode()
    if len(data) > MAX_WRITE_BYTES:
        raise ValueError(f"The text is over {MAX_WRITE_BYTES:,} bytes.")
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_file() and target.read_bytes() != data:
        target.rename(backup_of(target))
    target.write_bytes(data)
    return f"Saved {len(data):,} bytes as {target.name} in {output_dir}."


def backup_of(path: Path) -> Path:
    """A free name for what a file held, which may be an earlier run's work or yours."""
    names = (path.with_name(f"{path.name}.{n}.bak") for n in itertools.count(1))
    return next(name for name in names if not name.exists())
