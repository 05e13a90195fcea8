"""What the benchmarks of `tenon verify` share: timed commands, and published packages to run them on."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TENON = str(Path(os.environ.get("TENON_BIN", "target/release"), "tenon").resolve())
# What Tenon is set beside keeps its bytecode, as it does for most users.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def timed(folder: Path, line: str) -> float:
    """The seconds that a line of the shell takes. It must succeed."""
    started = time.perf_counter()
    ran = subprocess.run(["sh", "-ec", line], cwd=folder, input="", capture_output=True, text=True, check=False)
    assert ran.returncode == 0, f"{line}\n{ran.stdout[-3000:]}\n{ran.stderr[-3000:]}"
    return time.perf_counter() - started


@dataclass
class Check:
    report: dict[str, Any]
    seconds: float
    # From the first mutant to the end.
    mutant_seconds: float


def verify(folder: Path, data: Path, *options: str) -> Check:
    env = {**os.environ, "TENON_HOME": str(data), "TENON_CACHE": str(data / "cache")}
    command = [TENON, "verify", str(folder), "--json", "--sandbox", "native", *options]
    started, mutants, output = time.perf_counter(), None, data.with_suffix(".json")
    with output.open("w") as file, subprocess.Popen(command, env=env, stdout=file, stderr=subprocess.PIPE) as process:
        for line in process.stderr or []:
            if mutants is None and line.startswith(b"Trying"):
                mutants = time.perf_counter()
    ended = time.perf_counter()
    return Check(json.loads(output.read_text()), ended - started, ended - (mutants or ended))


def from_pypi(place: Path, name: str, version: str) -> Path:
    """A source distribution, unpacked."""
    download = f"'{sys.executable}' -m pip download -q --no-deps --no-binary {name} {name}=={version}"
    timed(place, f"{download}; tar xzof {name}-{version}.tar.gz")
    return place / f"{name}-{version}"
