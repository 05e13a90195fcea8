"""Import, verify and export at the usual size and at ten times that: growth.py [SHAPE...].

The figures are the CPU time and peak memory of Tenon's own process, without the tests that it starts. Ten times
the size may cost 15 times the time. Memory may grow by 30 times a large file's size, and reach 500 MB for many files.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

TENON = Path(os.environ.get("TENON_BIN", "target/release")).resolve() / "tenon"
MAX_TIME_RATIO = 15
# Shorter times are mostly start-up and the clock's coarseness, and their ratios say nothing.
LEAST_SECONDS = 0.1
MAX_BYTES_PER_BYTE = 30
MAX_BYTES = 500_000_000
TEST = "from main import f0\n\n\ndef test_f0():\n    assert f0(1) == 1\n"


def functions(count: int) -> str:
    return "".join(f"def f{n}(x):\n    return x + {n}\n\n\n" for n in range(count))


def many_files(count: int) -> dict[str, str]:
    return {"main.py": functions(1)} | {f"p{n // 20}/m{n}.py": functions(10) for n in range(count - 2)}


def many_functions(count: int) -> dict[str, str]:
    return {"main.py": functions(count)}


def table(count: int) -> dict[str, str]:
    rows = "".join(f'    ({n}, "row {n}", {n % 97}.5),\n' for n in range(count))
    return {"main.py": f"{functions(1)}TABLE = [\n{rows}]\n"}


SHAPES: dict[str, tuple[Callable[[int], dict[str, str]], int]] = {
    "files": (many_files, 1_900),
    "functions": (many_functions, 6_000),
    "table": (table, 13_000),
}


@dataclass
class Cost:
    seconds: float
    peak: int


def tenon(scratch: Path, *args: str) -> tuple[Cost, dict[str, object]]:
    environment = os.environ | {"TENON_HOME": str(scratch / "data")}
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        command = [str(TENON), *args, "--json"]
        process = subprocess.Popen(command, cwd=scratch, env=environment, stdout=output, stderr=errors)
        # What wait4 reports includes the children, so /proc is read while the process is still there.
        peak, about = 0, Path(f"/proc/{process.pid}")
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            lines = (about / "status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM"))])
            time.sleep(0.002)
        user, system = (about / "stat").read_text().rpartition(")")[2].split()[11:13]
        if process.wait() not in (0, 1):
            errors.seek(0)
            sys.exit(f"tenon {' '.join(args)} failed:\n{errors.read().decode()}")
        output.seek(0)
        return Cost((int(user) + int(system)) / os.sysconf("SC_CLK_TCK"), peak), json.load(output)


def measure(files: dict[str, str]) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for path, text in (files | {"tests/test_main.py": TEST}).items():
            (scratch / "sample" / path).parent.mkdir(parents=True, exist_ok=True)
            (scratch / "sample" / path).write_text(text)
        costs = {"import": tenon(scratch, "import", "sample")[0]}
        for step, evidence in [("verify --quick", "stubs"), ("verify", "mutants")]:
            costs[step], verdict = tenon(scratch, *step.split(), "./sample")
            # A check that gave up early would look fast.
            if verdict["verdict"] == "failing" or not reached(verdict, evidence):
                sys.exit(f"tenon {step} did not get as far as the {evidence}: {verdict['summary']}")
        costs["export"] = tenon(scratch, "export", "sample", "-o", "out")[0]
        if any((scratch / "out" / path).read_text() != text for path, text in files.items()):
            sys.exit("The export differs from what was imported.")
        return costs


def reached(verdict: dict[str, object], evidence: str) -> bool:
    if evidence == "mutants":
        return verdict["mutants"] is not None
    return "The tests fail against stubs." in json.dumps(verdict["evidence"])


def main(shapes: list[str]) -> bool:
    if unknown := set(shapes) - SHAPES.keys():
        sys.exit(f"There is no shape {min(unknown)}. Use any of: {', '.join(SHAPES)}.")
    in_step = True
    for shape in shapes:
        make, count = SHAPES[shape]
        small, large = make(count), make(count * 10)
        added = sum(map(len, large.values())) - sum(map(len, small.values()))
        usual, tenfold = measure(small), measure(large)
        title = f"{shape}: {count:,} and {count * 10:,}"
        print(f"\n{title:32}{'CPU seconds':>14}{'ratio':>7}{'peak MB':>14}{'ratio':>7}")
        for step, before in usual.items():
            after = tenfold[step]
            ratio, per_byte = after.seconds / max(before.seconds, LEAST_SECONDS), (after.peak - before.peak) / added
            fits = after.peak <= MAX_BYTES if shape == "files" else per_byte <= MAX_BYTES_PER_BYTE
            is_fine = fits and ratio <= MAX_TIME_RATIO
            in_step &= is_fine
            print(
                f"  {step:30}{before.seconds:7.2f}{after.seconds:7.2f}{ratio:7.1f}"
                f"{before.peak / 1e6:7.0f}{after.peak / 1e6:7.0f}{after.peak / before.peak:7.1f}"
                f"   {per_byte:.0f} bytes for each added byte{'' if is_fine else '   OUT OF STEP'}",
                flush=True,
            )
    return in_step


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or list(SHAPES)))
