"""Seconds for each mutant: Tenon beside mutmut, cargo-mutants and Stryker, each on one published package.

Each tool makes its own mutants and has every core. The time runs from its first mutant to its end, so installing and
the run of the real code are left out. Arguments choose tools. The target is to be faster than mutmut.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from _checks import from_pypi, timed, verify

CORES = os.cpu_count() or 1
TOOLS = Path("target/tools").resolve()


def after(marker: str, folder: Path, line: str) -> tuple[float, str]:
    """The seconds from when a line of the shell prints `marker` until it ends, and what it printed."""
    started, printed = None, ""
    with subprocess.Popen(
        ["sh", "-c", line], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as it:
        for text in it.stdout or []:
            printed += text
            if started is None and marker in text:
                started = time.perf_counter()
    assert started is not None, printed[-3000:]
    return time.perf_counter() - started, printed


def mutmut(place: Path) -> tuple[Path, float, int]:
    package = from_pypi(place, "itsdangerous", "2.2.0")
    own = Path(shutil.copytree(package, place / "own"))
    (own / "setup.cfg").write_text("[mutmut]\npaths_to_mutate=src/itsdangerous\n")
    timed(own, "uv venv -q; uv pip install -q -e . pytest==8.4.2 freezegun mutmut==3.3.1")
    seconds, printed = after("Running mutation testing", own, f".venv/bin/mutmut run --max-children {CORES}")
    return package, seconds, int(re.findall(r"(\d+)/\d+", printed)[-1])


def cargo_mutants(place: Path) -> tuple[Path, float, int]:
    if not (TOOLS / "bin/cargo-mutants").exists():
        timed(place, f"cargo install -q --locked --root '{TOOLS}' cargo-mutants@25.3.1")
    timed(place, "cargo new -q fetch; cd fetch; cargo add -q strsim@=0.11.1; cargo vendor -q")
    package = Path(shutil.move(place / "fetch/vendor/strsim", place))
    # Every fourth of its mutants, since they take minutes.
    line = f"'{TOOLS}/bin/cargo-mutants' mutants --jobs {CORES} --shard 0/4 --output '{place}'"
    seconds, _ = after("Unmutated baseline", package, line)
    outcomes = json.loads((place / "mutants.out/outcomes.json").read_text())
    return package, seconds, outcomes["total_mutants"] - outcomes["unviable"]


def stryker(place: Path) -> tuple[Path, float, int]:
    timed(place, "npm pack -s minimist@1.2.8; tar xzof minimist-1.2.8.tgz")
    package = place / "package"
    own = Path(shutil.copytree(package, place / "own"))
    timed(own, "npm pkg delete devDependencies")
    timed(own, "npm install -D tape@5 @stryker-mutator/core@9 @stryker-mutator/tap-runner@9")
    line = f"npx stryker run --testRunner tap --mutate index.js --reporters json --concurrency {CORES}"
    seconds, _ = after("Initial test run succeeded", own, line)
    report = json.loads((own / "reports/mutation/mutation.json").read_text())
    return package, seconds, len(report["files"]["index.js"]["mutants"])


def main() -> int:
    tools, ratios = {"mutmut": mutmut, "cargo-mutants": cargo_mutants, "Stryker": stryker}, {}
    for name in sys.argv[1:] or tools:
        with tempfile.TemporaryDirectory() as place:
            package, seconds, count = tools[name](Path(place))
            check = verify(package, Path(place, "data"))
        tried = check.report["mutants"]["tried"]
        theirs, ours = seconds / count, check.mutant_seconds / tried
        ratios[name] = ours / theirs
        print(f"{name}: {theirs:.3f} s each of {count}; Tenon {ours:.3f} s each of {tried}; ratio {ratios[name]:.2f}")
    return int(ratios.get("mutmut", 0) >= 1)


sys.exit(main())
