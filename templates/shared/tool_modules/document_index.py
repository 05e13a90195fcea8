"""An index of one folder's documents, which is kept between runs in SQLite."""

import hashlib
import os
import re
import sqlite3
from pathlib import Path

from .folders import files_inside, readable_file
from .passages import passages_of

MAX_DOCUMENT_BYTES = 100_000_000

INDEX_TABLES = """
CREATE TABLE IF NOT EXISTS files (name PRIMARY KEY, stamp, problem);
CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5 (
    name UNINDEXED, source UNINDEXED, text UNINDEXED, words, tokenize = porter
);
CREATE TABLE IF NOT EXISTS vectors (model, text, vector, PRIMARY KEY (model, text));
"""


def open_index(folder: str) -> sqlite3.Connection:
    state = Path(os.getenv("STATE_DIR") or ".state")
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    name = hashlib.sha256(os.fsencode(Path(folder).resolve())).hexdigest()[:16]
    # Another call may be reading a large folder for the first time.
    index = sqlite3.connect(state / f"index-{name}.sqlite", timeout=3_600)
    index.executescript(INDEX_TABLES)
    return index


def words_in(text: str) -> list[str]:
    # Chinese and Japanese have no spaces, so there each character counts as a word.
    return re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold())


def refresh_index(index: sqlite3.Connection, folder: str) -> None:
    """Reads the files that are new or changed, and forgets those that are gone."""
    found = {name: Path(folder, name).stat() for name in files_inside(folder)}
    stamps = {(name, f"{f.st_size} {f.st_mtime_ns}") for name, f in found.items()}
    with index:
        index.execute("BEGIN IMMEDIATE")
        known = set(index.execute("SELECT name, stamp FROM files"))
        for name, _ in known - stamps:
            index.execute("DELETE FROM files WHERE name = ?", [name])
            index.execute("DELETE FROM passages WHERE name = ?", [name])
        for name, stamp in sorted(stamps - known):
            problem = add_document(index, folder, name)
            index.execute("INSERT INTO files VALUES (?, ?, ?)", [name, stamp, problem])
        if known - stamps:
            index.execute("DELETE FROM vectors WHERE text NOT IN (SELECT text FROM passages)")


def add_document(index: sqlite3.Connection, folder: str, name: str) -> str | None:
    """Gives the reason if it cannot be searched."""
    try:
        passages = list(passages_of(readable_file(folder, name, MAX_DOCUMENT_BYTES)))
    except Exception as error:  # noqa: BLE001 - one damaged file must not hide the rest
        return str(error) or type(error).__name__
    for place, text in passages:
        source = f"{name}, {place}" if place else name
        row = [name, source, text, " ".join(words_in(f"{source} {text}"))]
        index.execute("INSERT INTO passages VALUES (?, ?, ?, ?)", row)
    return None if passages else "It has no text. A scan needs OCR first."
