"""Reads the text of PDF files in one folder."""

import time

from pypdf import PdfReader

from .folders import listing, path_inside, readable_file

MAX_PDF_BYTES = 100_000_000
PDF_CHARACTERS = 16_000
PDF_SECONDS = 30


def read_pdf(path: str, first_page: int, *, input_dir: str) -> str:
    if path_inside(input_dir, path).is_dir():
        return listing(input_dir)
    pages = PdfReader(readable_file(input_dir, path, MAX_PDF_BYTES)).pages
    if not 1 <= first_page <= len(pages):
        raise ValueError(f"{path} has pages 1 to {len(pages)}.")

    deadline = time.monotonic() + PDF_SECONDS
    parts: list[str] = []
    for number in range(first_page, len(pages) + 1):
        if sum(map(len, parts)) > PDF_CHARACTERS or time.monotonic() > deadline:
            parts.append(f"[For more, call again with first_page={number}.]")
            break
        text = pages[number - 1].extract_text().strip() or "(No text; maybe a scan.)"
        parts.append(f"[Page {number} of {len(pages)}]\n{text}")
    return "\n\n".join(parts)
