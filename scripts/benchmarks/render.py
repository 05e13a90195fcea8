"""`tenon render`, validation included, against cookiecutter; and its growth from 50 to 500 agents.

Times are medians of whole processes, taken in turns. TENON_BIN is the folder of the release binaries.
An argument, if given, is the number of runs.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COOKIECUTTER = "cookiecutter==2.7.1"
LEAST_SPEED_UP = 30
SIZES = (50, 275, 500)
# The second 225 agents may cost this much more than the first. Were growth quadratic, it would be 2.4.
MOST_BEND = 1.5

TEMPLATE = {
    "README.md": "# {{ cookiecutter.name }}\n\n{{ cookiecutter.description }}\n",
    "pyproject.toml": '[project]\nname = "{{ cookiecutter.name }}"\nversion = "0.1.0"\n',
    "src/__init__.py": '"""{{ cookiecutter.description }}"""\n',
    "src/main.py": 'print("{{ cookiecutter.name }}")\n',
}


def write_spec(folder: Path, framework: str, agents: int) -> Path:
    """A chain with one task for each agent, of which the first has a tool."""
    spec = {
        "name": "team",
        "framework": framework,
        "agents": [
            {
                "id": f"agent_{n}",
                "role": f"Specialist {n}",
                "goal": "Find accurate, relevant information.",
                "backstory": "You have done this for years, and say what you could not confirm.",
                "tools": [] if n else ["web_search"],
            }
            for n in range(agents)
        ],
        "tasks": [
            {
                "id": f"task_{n}",
                "description": f"Work out part {n} of the request, using what came before.",
                "agent_id": f"agent_{n}",
                "expected_output": "Notes with the key findings and their sources.",
                "depends_on": [f"task_{n - 1}"] if n else [],
            }
            for n in range(agents)
        ],
    }
    path = folder / f"{framework}-{agents}.json"
    path.write_text(json.dumps(spec, indent=2))
    return path


def cookiecutter(folder: Path) -> list[str | Path]:
    """Installs it, with its bytecode compiled, and gives its command for a four-file template."""
    python = folder / "venv/bin/python"
    subprocess.run(["uv", "venv", "-q", folder / "venv"], check=True)
    install: list[str | Path] = ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", python]
    subprocess.run([*install, COOKIECUTTER], check=True)
    for name, text in TEMPLATE.items():
        path = folder / "template/{{cookiecutter.name}}" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    values = {"name": "team", "description": "A team."}
    (folder / "template/cookiecutter.json").write_text(json.dumps(values))
    return [python.with_name("cookiecutter"), "--no-input", folder / "template"]


class Bench:
    def __init__(self, folder: Path, runs: int) -> None:
        self.out, self.runs = folder / "out", runs
        self.environment = {**os.environ, "HOME": str(folder), "TENON_HOME": str(folder / "data")}

    def run(self, command: list[str | Path]) -> tuple[float, str]:
        """The milliseconds that it takes, and its standard error."""
        start = time.perf_counter()
        done = subprocess.run(
            [*command, "-o", self.out], env=self.environment, capture_output=True, text=True, check=False
        )
        elapsed = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
        shutil.rmtree(self.out)
        return elapsed * 1000, done.stderr

    def times(self, commands: list[list[str | Path]]) -> list[float]:
        rounds = [[self.run(command)[0] for command in commands] for _ in range(self.runs + 1)]
        return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]

    def megabytes(self, command: list[str | Path]) -> float:
        # A child of this process would report Python's own memory as its peak.
        peaks = (self.run(["time", "-f", "%M", *command])[1] for _ in range(min(self.runs, 5)))
        return statistics.median(int(said.split()[-1]) for said in peaks) / 1024


def is_linear(label: str, unit: str, figures: list[float]) -> bool:
    small, middle, large = figures
    # A tenth of the smallest figure allows for noise where the growth is slight.
    linear = large - middle <= MOST_BEND * (middle - small) + small / 10
    shown = ", ".join(f"{n} agents {figure:.1f} {unit}" for n, figure in zip(SIZES, figures, strict=True))
    print(f"{label}: {shown} ({'linear' if linear else 'NOT LINEAR'})")
    return linear


def main() -> int:
    tenon = Path(os.environ.get("TENON_BIN", "target/release"), "tenon").resolve()
    if not shutil.which("time"):
        sys.exit("GNU time measures the memory: apt-get install time")
    met = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bench, peer = Bench(folder, int(sys.argv[1]) if sys.argv[1:] else 21), cookiecutter(folder)
        for framework in ("langgraph", "crewai"):
            ours, theirs = bench.times([[tenon, "render", write_spec(folder, framework, 2)], peer])
            print(
                f"{framework}, 2 agents: tenon {ours:.1f} ms, cookiecutter {theirs:.0f} ms: "
                f"{theirs / ours:.1f} times as fast (target {LEAST_SPEED_UP})"
            )
            commands: list[list[str | Path]] = [[tenon, "render", write_spec(folder, framework, n)] for n in SIZES]
            met += [
                theirs / ours >= LEAST_SPEED_UP,
                is_linear(f"{framework} time", "ms", bench.times(commands)),
                is_linear(f"{framework} memory", "MB", [bench.megabytes(c) for c in commands]),
            ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
