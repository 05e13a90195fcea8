"""What judging a change of ten lines costs, in bare runs of the project's own tests. Arguments choose projects.

Installs are warm. Each round commits a base that Tenon has not seen, makes the change, and times the project's own
command and then `tenon verify --base`. The figures are medians. The target is five bare runs, where one takes
two seconds or more.
"""

import functools
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from _checks import from_pypi, timed, verify
from _suites import PYTHON_FEE, PYTHON_TEST, SUITES

TARGET, SHORTEST, ROUNDS = 5, 2, 3
COMMIT = "git init -q; git add -A; git -c user.name=bench -c user.email=bench@example.org commit -qm base"
# A module to change, and what else its tests need.
PUBLISHED = {
    "marshmallow": ("3.23.0", "marshmallow/utils.py", "simplejson tzdata"),
    "jinja2": ("3.1.6", "jinja2/utils.py", "trio"),
    "packaging": ("24.2", "packaging/utils.py", "pretend"),
}


def measure(name: str, folder: Path, command: str, write: Callable[[bool], None]) -> float:
    (folder / ".gitignore").write_text(".venv\nnode_modules\ntarget\n__pycache__\n*.egg-info\n.pytest_cache\n")
    bare, checks = [], []
    for number in range(ROUNDS + 1):
        write(False)
        (folder / "round.md").write_text(str(number))
        timed(folder, COMMIT)
        write(True)
        bare.append(timed(folder, command))
        checks.append(verify(folder, folder.parent / "data", "--base", "HEAD"))
        assert checks[-1].report["verdict"] == "verified", checks[-1].report["summary"]
    # The first round installs.
    own, whole = statistics.median(bare[1:]), statistics.median(check.seconds for check in checks[1:])
    mutants = f"{checks[-1].report['mutants']['tried']} mutants in {checks[-1].mutant_seconds:.1f} s"
    print(f"{name}: bare {own:.1f} s, Tenon {whole:.1f} s ({mutants}), {whole / own:.1f} bare runs", flush=True)
    return whole / own if own >= SHORTEST else 0


def generated(name: str, place: Path) -> float:
    suite, folder = SUITES[name], place / "project"
    suite.write(folder, changed=False)
    timed(folder, suite.install)
    return measure(name, folder, suite.command, functools.partial(suite.write, folder))


def published(name: str, place: Path) -> float:
    version, module, needs = PUBLISHED[name]
    folder = from_pypi(place, name, version)
    timed(folder, f"uv venv -q; uv pip install -q -e . pytest {needs}")
    source, test = folder / "src" / module, folder / "tests/test_fee.py"
    before, imported = source.read_text(), module.removesuffix(".py").replace("/", ".")

    def write(changed: bool) -> None:
        source.write_text(before + PYTHON_FEE * changed)
        test.unlink(missing_ok=True)
        if changed:
            test.write_text(f"import {imported}\n" + PYTHON_TEST.replace("NAME", imported))

    return measure(f"{name} {version}", folder, ".venv/bin/python -m pytest", write)


def main() -> int:
    ratios = []
    for name in sys.argv[1:] or [*PUBLISHED, *SUITES]:
        with tempfile.TemporaryDirectory() as place:
            ratios.append((published if name in PUBLISHED else generated)(name, Path(place)))
    print(f"worst of those of {SHORTEST} s or more: {max(ratios):.1f} bare runs (target: at most {TARGET})")
    return int(max(ratios) > TARGET)


sys.exit(main())
