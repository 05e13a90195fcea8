"""Reads text files in one folder."""

from .folders import listing, path_inside, readable_file, text_of

MAX_READ_BYTES = 50_000_000
READ_CHARACTERS = 20_000


def read_file(path: str, offset: int, *, input_dir: str) -> str:
    if path_inside(input_dir, path).is_dir():
        return listing(input_dir)
    text = text_of(readable_file(input_dir, path, MAX_READ_BYTES))
    start = max(offset, 0)
    end = start + READ_CHARACTERS
    if end < len(text):
        return f"{text[start:end]}\n[For more, call again with offset={end}.]"
    return text[start:] or "(There is no more text.)"
