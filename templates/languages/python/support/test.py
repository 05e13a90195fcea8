"""Runs a project's tests with its own runner, and writes their results as events.

test.py [NAME...]    these tests, or all
test.py --serve      a run that stops at its first failure, for each line of input
test.py --line LINE  the project's own line of the shell
"""

import os
import sys

SUPPORT = os.path.dirname(os.path.abspath(__file__))
# Neither this folder nor the project's may supply what the runner imports. Each command adds the project's again.
LEFT_OUT = {SUPPORT, *map(os.path.abspath, os.environ.get("PYTHONPATH", "").split(os.pathsep))}
sys.path[:] = [SUPPORT, *(path for path in sys.path if path not in LEFT_OUT)]
from tenon_runner import running  # noqa: E402

del sys.path[0]
mode = sys.argv[1] if sys.argv[1:] else ""
if mode.startswith("--serve"):
    from tenon_runner import server

    server.main(is_restarted=mode == "--serve-as-is")
elif mode == "--line":
    sys.exit(running.run_line(sys.argv[2]))
elif mode == "--one":
    sys.exit(running.run_as_asked())
else:
    sys.exit(running.run(sys.argv[1:], "TENON_FAIL_FAST" in os.environ))
