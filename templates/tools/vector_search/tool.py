"""Finds the passages nearest to a query, among the text files of one folder.

With EMBEDDINGS_MODEL set, vectors come from that model. Otherwise they are TF-IDF
vectors, which need no server but match only words that the texts share.
"""

import json
import math
import os
import re
import textwrap
from collections import Counter
from collections.abc import Mapping
from typing import Any

from .downloads import download
from .folders import files_inside, readable_file, text_of

PASSAGE_CHARACTERS = 1_200
MAX_PASSAGES = 20_000
NEAREST_PASSAGES = 5

Vector = Mapping[Any, float]

# Embeddings cost money, so each text is sent once for as long as the program runs.
known_embeddings: dict[tuple[str, str], list[float]] = {}


def search_collection(query: str, *, collection_name: str) -> str:
    folder = f"data/{collection_name}"
    passages = passages_in(folder)
    if not passages:
        raise FileNotFoundError(f"The folder {folder} has no text files to search.")
    texts = [query, *(text for _, text in passages)]
    model = os.getenv("EMBEDDINGS_MODEL")
    wanted, *vectors = embedded(texts, model) if model else weighted_words(texts)

    scores = [cosine(wanted, vector) for vector in vectors]
    ranked = sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0])
    nearest = [f"[{name}]\n{text}" for score, (name, text) in ranked if score > 0]
    return "\n\n".join(nearest[:NEAREST_PASSAGES]) or "Nothing was found."


def passages_in(folder: str) -> list[tuple[str, str]]:
    passages = []
    for name in files_inside(folder):
        try:
            text = text_of(readable_file(folder, name, 10_000_000))
        except ValueError:
            continue  # It is too large, or not text.
        passages += [(name, passage) for passage in split_passages(text)]
        if len(passages) > MAX_PASSAGES:
            raise ValueError(f"{folder} has more than {MAX_PASSAGES:,} passages.")
    return passages


def split_passages(text: str) -> list[str]:
    """Whole paragraphs, as many to a passage as fit."""
    passages: list[str] = []
    for paragraph in re.split(r"\n\s*\n", text):
        for part in textwrap.wrap(paragraph, PASSAGE_CHARACTERS):
            if passages and len(passages[-1]) + len(part) < PASSAGE_CHARACTERS:
                passages[-1] += f"\n{part}"
            else:
                passages.append(part)
    return passages


def weighted_words(texts: list[str]) -> list[Vector]:
    # Chinese and Japanese have no spaces, so there each character counts as a word.
    pattern = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+"
    counts = [Counter(re.findall(pattern, text.casefold())) for text in texts]
    spread = Counter(word for count in counts for word in count)
    rarity = {word: math.log(1 + len(texts) / n) for word, n in spread.items()}
    return [
        {word: (1 + math.log(n)) * rarity[word] for word, n in count.items()}
        for count in counts
    ]


def embedded(texts: list[str], model: str) -> list[Vector]:
    base = (os.getenv("EMBEDDINGS_BASE_URL") or "https://api.openai.com/v1").rstrip("/")
    key = os.getenv("EMBEDDINGS_API_KEY")
    new = [text for text in texts if (model, text) not in known_embeddings]
    for start in range(0, len(new), 32):
        batch = new[start : start + 32]
        reply = download(
            "POST",
            f"{base}/embeddings",
            headers={"Authorization": f"Bearer {key}"} if key else {},
            json={"model": model, "input": batch},
        )
        for item in json.loads(reply.checked().text)["data"]:
            known_embeddings[model, batch[item["index"]]] = item["embedding"]
    return [dict(enumerate(known_embeddings[model, text])) for text in texts]


def cosine(a: Vector, b: Vector) -> float:
    lengths = math.hypot(*a.values()) * math.hypot(*b.values())
    return sum(x * b.get(key, 0) for key, x in a.items()) / lengths if lengths else 0
