"""Cuts a document into passages, each of which knows where it stands."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from pypdf import PdfReader

from .folders import text_of

PASSAGE_CHARACTERS = 1_200


def passages_of(path: Path) -> Iterator[tuple[str, str]]:
    """Each passage after its place: a PDF's page, Markdown's headings, or nothing."""
    if path.suffix.lower() == ".pdf":
        pages = enumerate(PdfReader(path).pages, 1)
        parts = [(f"page {number}", page.extract_text()) for number, page in pages]
    elif path.suffix.lower() in (".md", ".markdown", ".mdx"):
        parts = markdown_sections(text_of(path))
    else:
        parts = [("", text_of(path))]
    for place, text in parts:
        yield from ((place, passage) for passage in split_passages(text))


def markdown_sections(text: str) -> list[tuple[str, str]]:
    sections: list[tuple[str, list[str]]] = [("", [])]
    headings: dict[int, str] = {}
    fence = ""
    for line in text.splitlines():
        marks = re.match(r"\s*(`{3,}|~{3,})", line)
        if marks and marks[1].startswith(fence):
            fence = "" if fence else marks[1]
        if not fence and (heading := re.match(r"(#{1,6})\s+(.+)", line)):
            level = len(heading[1])
            headings = {above: h for above, h in headings.items() if above < level}
            headings[level] = heading[2].strip()
            sections.append((" > ".join(headings.values()), []))
        else:
            sections[-1][1].append(line)
    return [(place, "\n".join(lines)) for place, lines in sections]


def split_passages(text: str) -> list[str]:
    """Whole paragraphs, as many to a passage as fit."""
    passages: list[str] = []
    for paragraph in re.split(r"\n\s*\n", text):
        # Lines are kept, since those of a table or of code have a meaning.
        parts = textwrap.wrap(paragraph, PASSAGE_CHARACTERS, replace_whitespace=False)
        for part in map(str.strip, parts):
            if passages and len(passages[-1]) + len(part) < PASSAGE_CHARACTERS:
                passages[-1] += f"\n\n{part}"
            else:
                passages.append(part)
    return passages
