"""Saves text files in one folder."""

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
    target.write_bytes(data)
    return f"Saved {len(data):,} bytes as {target.name} in {output_dir}."
