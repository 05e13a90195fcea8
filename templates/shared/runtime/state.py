"""What is kept between runs: SQLite files in .state, or in the folder STATE_DIR."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def database(name: str, tables: str) -> Iterator[sqlite3.Connection]:
    """A connection whose changes are saved together, if the block ends well."""
    folder = Path(os.getenv("STATE_DIR") or ".state")
    # It holds what people said and what their documents say.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    connection = sqlite3.connect(folder / f"{name}.sqlite", timeout=60)
    with contextlib.closing(connection), connection:
        connection.executescript(tables)
        yield connection
