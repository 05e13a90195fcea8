"""What the native sandbox adds to a command, in a project of 20 files.

Each figure is the median of whole processes, taken in turn. The cost counts all that `tenon exec` does: it starts,
chooses the sandbox, copies the project, runs the command and cleans up. The target is 25 ms.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_MS = 25
ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 200


def main() -> int:
    tenon = str(Path(os.environ.get("TENON_BIN", "target/release"), "tenon").resolve())
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        project.mkdir()
        for number in range(20):
            (project / f"module_{number}.py").write_text("def f() -> int:\n    return 1\n" * 50)
        env = {**os.environ, "TENON_HOME": f"{folder}/data", "TENON_CACHE": f"{folder}/cache"}
        command = ["cat", "module_0.py"]
        ways = {
            "the command alone": command,
            "tenon exec --sandbox none": [tenon, "exec", ".", "--sandbox", "none", "--", *command],
            "tenon exec --sandbox native": [tenon, "exec", ".", "--sandbox", "native", "--", *command],
        }
        times: dict[str, list[float]] = {name: [] for name in ways}
        for _ in range(ROUNDS + 1):
            for name, argv in ways.items():
                started = time.perf_counter()
                ran = subprocess.run(argv, cwd=project, env=env, input=b"", capture_output=True, check=True)
                times[name].append((time.perf_counter() - started) * 1000)
                assert ran.stdout == (project / "module_0.py").read_bytes()

    # The first round finds the toolchain and probes the sandbox.
    medians = {name: statistics.median(taken[1:]) for name, taken in times.items()}
    for name, median in medians.items():
        print(f"{name}: {median:.1f} ms")
    added = medians["tenon exec --sandbox native"] - medians["the command alone"]
    print(f"added: {added:.1f} ms (target: at most {TARGET_MS} ms)")
    return int(added > TARGET_MS)


sys.exit(main())
