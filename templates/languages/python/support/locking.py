"""Keeps up requirements.lock, which pins every package of a project that Tenon made."""

from places import PROJECT
from plan import PLAIN
from sources import text_of

LOCK = PROJECT / "requirements.lock"
# Rye has a file of the same name, which is not Tenon's to read or write.
MARK = "# The versions that Tenon tested with."


def is_used() -> bool:
    return text_of(LOCK).startswith(MARK)


def pins() -> list[str]:
    return [line for line in text_of(LOCK).splitlines() if PLAIN.fullmatch(line)] if is_used() else []


def pins_of(packages: dict[str, str]) -> list[str]:
    # An environment that was made without uv comes with pip, and before Python 3.12 with setuptools.
    return [f"{name}=={packages[name]}" for name in sorted(packages.keys() - {"pip", "setuptools"})]


def write(packages: dict[str, str]) -> None:
    if is_used() and pins() != pins_of(packages):
        LOCK.write_bytes("\n".join([text_of(LOCK).splitlines()[0], *pins_of(packages), ""]).encode())
