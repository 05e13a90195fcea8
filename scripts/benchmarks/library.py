"""Search and the first page, in libraries of 1,000 and 10,000 projects: library.py [SMALL LARGE].

Each figure is the median of whole `tenon list --limit 50 --json` processes, start-up included. The peer is a scan
of the same library with LIKE, inside this process. The target is under 20 ms, and less than linear growth.
"""

import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

TENON = Path(os.environ.get("TENON_BIN", "target/release")).resolve() / "tenon"
TARGET_MS = 20
PAGE = 50
RUNS = 21
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
WORDS = random.Random(0).sample([a + b + c for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES], 5_000)
# As in real text, a word's frequency falls with its rank.
WEIGHTS = [1 / rank for rank in range(1, len(WORDS) + 1)]
CASES = {
    "first page": [],
    "first page by name": ["--sort", "name"],
    "one letter": ["m"],
    "a word in every project": ["project"],
    "two words' starts": [WORDS[3][:4], WORDS[20][:3]],
    "a rare word": ["zeppelin"],
    "Chinese": ["天气"],
    "a word and a filter": [WORDS[0], "--language", "python"],
}
SCAN = """SELECT id FROM projects p WHERE name LIKE ?1 OR description LIKE ?1 OR EXISTS (
              SELECT 1 FROM versions JOIN tree_files USING (tree) WHERE project = p.key AND path LIKE ?1)
          ORDER BY recency DESC LIMIT 50"""


def tenon(home: Path, *args: str) -> bytes:
    environment = os.environ | {"TENON_HOME": str(home)}
    return subprocess.run([TENON, *args], env=environment, check=True, stdout=subprocess.PIPE).stdout


def add_project(scratch: Path, number: int) -> None:
    words = random.Random(number).choices(WORDS, WEIGHTS, k=36)
    extra = {0: "zeppelin", 1: "查询北京的天气"}.get(number % 200, "")
    folder = scratch / str(number)
    (folder / "src").mkdir(parents=True)
    (folder / "README.md").write_text(f"A project {extra} {' '.join(words[8:])}.\n", encoding="utf-8")
    for word in words[2:8]:
        (folder / "src" / f"{word}.{'py' if number % 2 else 'txt'}").write_text(word)
    tenon(scratch / "data", "import", str(folder), "--name", f"{words[0]}-{words[1]}")
    shutil.rmtree(folder)


def median_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def measure(home: Path) -> dict[str, float]:
    figures = {}
    for case, args in CASES.items():
        search = partial(tenon, home, "list", "--json", "--limit", str(PAGE), *args)
        if not json.loads(search()):
            sys.exit(f"{case} found nothing")
        figures[case] = median_ms(search)
    figures["peer: a rare word by LIKE"] = scan_ms(home)
    figures["start-up alone"] = median_ms(partial(tenon, home, "--version"))
    return figures


def scan_ms(home: Path) -> float:
    with closing(sqlite3.connect(home / "library.db")) as db:
        return median_ms(lambda: db.execute(SCAN.replace("?1", "'%zeppelin%'")).fetchall())


def main(small: int, large: int) -> bool:
    columns = []
    # Filling waits for no disk if it can. The libraries that are measured are copies on the disk.
    memory = Path("/dev/shm")
    has_room = memory.is_dir() and shutil.disk_usage(memory).free > 5_000 * large
    with tempfile.TemporaryDirectory(dir=memory if has_room else None) as scratch:
        for start, size in [(0, small), (small, large)]:
            with ThreadPoolExecutor(3) as pool:
                list(pool.map(partial(add_project, Path(scratch)), range(start, size)))
            with tempfile.TemporaryDirectory() as home:
                shutil.copytree(Path(scratch, "data"), home, dirs_exist_ok=True)
                columns.append(measure(Path(home)))
    before, after = columns
    print(f"{'ms':28}{small:>8,}{large:>8,}")
    for case in before:
        print(f"{case:28}{before[case]:8.1f}{after[case]:8.1f}")

    # Start-up is taken off, since it would hide linear growth.
    def growth(case: str) -> float:
        return (after[case] - after["start-up alone"]) / (before[case] - before["start-up alone"])

    slowest, steepest = max(max(before[case], after[case]) for case in CASES), max(map(growth, CASES))
    print(f"slowest: {slowest:.1f} ms; the target is under {TARGET_MS}")
    print(f"steepest growth without start-up: {steepest:.1f} times, for {large / small:.0f} times the projects")
    return slowest < TARGET_MS and steepest < large / small


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:] or ["1000", "10000"])))
