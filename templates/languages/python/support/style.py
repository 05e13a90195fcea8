"""Formats or lints the given files with the tools that the project has chosen."""

import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from places import OUT
from style_tools import Choices, program_of

step, *given = sys.argv[1:]
paths = [path for path in given if path.endswith((".py", ".pyi"))]
# Old and new versions of ruff all know this format, which has one line for each complaint.
environment = {**os.environ, "RUFF_OUTPUT_FORMAT": "pylint"}
# A module of the project must not stand in for one that a tool imports.
environment.pop("PYTHONPATH", None)

complaints = b""
choices = Choices()
for tool, arguments in choices.formatters() if step == "format" else choices.linters():
    if not (taken := [path for path in paths if tool.takes(path)]):
        continue
    if not (program := program_of(tool)):
        (OUT / "needs-tools").write_text(f"{' with '.join(tool.requirements)} could not be installed.", "utf-8")
        sys.exit(1)
    command = [str(program), *arguments, *tool.arguments, *taken]
    ran = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False)
    if ran.returncode != 0:
        sys.exit(f"{ran.stdout.decode(errors='replace')}{tool.name} ended with status {ran.returncode}.")
    complaints += ran.stdout
(OUT / "complaints").write_bytes(complaints)
