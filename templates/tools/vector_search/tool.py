"""Finds the passages nearest to a query, among the documents of one folder.

With EMBEDDINGS_MODEL set, they are compared by that model's vectors. Otherwise they
are ranked by BM25, which needs no server but matches only words that the texts share.
"""

import contextlib
import heapq
import json
import math
import operator
import os
import sqlite3
from array import array
from collections.abc import Sequence

from .document_index import open_index, refresh_index, words_in
from .downloads import download

NEAREST_PASSAGES = 5
TEXTS_AT_ONCE = 32


def search_collection(query: str, *, collection_name: str, folder: str = "") -> str:
    folder = folder or f"data/{collection_name}"
    with contextlib.closing(open_index(folder)) as index:
        refresh_index(index, folder)
        unread = unread_files(index)
        if not index.execute("SELECT 1 FROM passages").fetchone():
            raise FileNotFoundError(f"The folder {folder} has no text to search.{unread}")
        model = os.getenv("EMBEDDINGS_MODEL")
        found = by_meaning(index, query, model) if model else by_words(index, query)
    if not found:
        return f"Nothing was found.{unread}"
    passages = "\n\n".join(f"[{source}]\n{text}" for source, text in found)
    return f"{passages}\n\nCite what you use by its source, as in the brackets.{unread}"


def unread_files(index: sqlite3.Connection) -> str:
    """So that a missing answer is not taken for one that the documents lack."""
    rows = index.execute("SELECT name, problem FROM files WHERE problem IS NOT NULL")
    lines = [f"\n{name}: {problem[:200]}" for name, problem in sorted(rows)]
    return f"\n\nFiles not searched: {len(lines)}.{''.join(lines[:10])}" if lines else ""


def by_words(index: sqlite3.Connection, query: str) -> list[tuple[str, str]]:
    # In quotes, no word is an operator of FTS5.
    wanted = " OR ".join(f'"{word}"' for word in words_in(query)) or '""'
    select = "SELECT source, text FROM passages WHERE words MATCH ? ORDER BY rank LIMIT ?"
    return index.execute(select, [wanted, NEAREST_PASSAGES]).fetchall()


def by_meaning(index: sqlite3.Connection, query: str, model: str) -> list[tuple[str, str]]:
    embed_new_passages(index, model)
    [wanted] = embeddings([query], model)
    select = "SELECT source, text, vector FROM passages JOIN vectors USING (text)"
    rows = index.execute(f"{select} WHERE model = ?", [model])
    scored = ((cosine(wanted, array("f", blob)), source, text) for source, text, blob in rows)
    nearest = heapq.nlargest(NEAREST_PASSAGES, scored)
    return [(source, text) for score, source, text in nearest if score > 0]


def embed_new_passages(index: sqlite3.Connection, model: str) -> None:
    """Embeddings cost money, so each batch is saved as soon as it arrives."""
    select = "SELECT text FROM passages EXCEPT SELECT text FROM vectors WHERE model = ?"
    new = [text for [text] in index.execute(select, [model])]
    for start in range(0, len(new), TEXTS_AT_ONCE):
        batch = new[start : start + TEXTS_AT_ONCE]
        blobs = [array("f", vector).tobytes() for vector in embeddings(batch, model)]
        rows = [(model, text, blob) for text, blob in zip(batch, blobs, strict=True)]
        with index:
            index.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)


def embeddings(texts: list[str], model: str) -> list[list[float]]:
    base = (os.getenv("EMBEDDINGS_BASE_URL") or "https://api.openai.com/v1").rstrip("/")
    key = os.getenv("EMBEDDINGS_API_KEY")
    reply = download(
        "POST",
        f"{base}/embeddings",
        headers={"Authorization": f"Bearer {key}"} if key else {},
        json={"model": model, "input": texts},
    )
    items = json.loads(reply.checked().text)["data"]
    return [item["embedding"] for item in sorted(items, key=lambda item: item["index"])]


def cosine(a: Sequence[float], b: Sequence[float]) -> float:
    lengths = math.hypot(*a) * math.hypot(*b)
    return sum(map(operator.mul, a, b)) / lengths if lengths else 0
