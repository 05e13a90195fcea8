"""Keeps the file tools inside one folder."""

import re
from pathlib import Path

MAX_LISTED_FILES = 200


def path_inside(folder: str, name: str) -> Path:
    """The path of `name` in `folder`, which is inside the working folder."""
    root = Path(folder).resolve()
    name = name.strip().replace("\\", "/").removeprefix("./")
    # Models often repeat the folder's own name.
    name = "" if name == folder else name.removeprefix(f"{folder}/")
    # Resolving follows links, so one that points outside is caught too.
    path = (root / name).resolve()
    if not path.is_relative_to(root):
        raise ValueError(f"{name} is outside the folder {folder}.")
    for part in path.relative_to(root).parts:
        if re.search(r"(?i)^\.|:|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)", part):
            raise ValueError(f"{part} is a hidden file or a name that Windows keeps.")
    return path


def files_inside(folder: str) -> list[str]:
    """The names that `path_inside` accepts, of every file in `folder`."""
    root = Path(folder).resolve()
    names = (
        path.relative_to(root)
        for path in root.rglob("*")
        if path.is_file() and path.resolve().is_relative_to(root)
    )
    visible = (n for n in names if not any(part.startswith(".") for part in n.parts))
    return sorted(name.as_posix() for name in visible)


def listing(folder: str) -> str:
    names = files_inside(folder)
    if not names:
        return f"The folder {folder} has no files."
    more = ["..."] if len(names) > MAX_LISTED_FILES else []
    return "\n".join([f"The files in {folder}:", *names[:MAX_LISTED_FILES], *more])


def readable_file(folder: str, name: str, max_bytes: int) -> Path:
    path = path_inside(folder, name)
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {name}. {listing(folder)}")
    if path.stat().st_size > max_bytes:
        raise ValueError(f"{name} is larger than {max_bytes:,} bytes.")
    return path


def text_of(path: Path) -> str:
    """Reads UTF-8, UTF-16 with a byte-order mark, or else Windows-1252."""
    data = path.read_bytes()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = data.decode("utf-16")
    elif b"\0" in data or data.startswith(b"%PDF-"):
        raise ValueError(f"{path.name} is not a text file.")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n")
