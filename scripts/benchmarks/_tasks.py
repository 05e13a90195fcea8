"""A real model on tasks with hidden tests: through Tenon, and in one direct call.

Each line of the task file is JSON with `task_id`, `prompt` (the start of a Python module, ending in a signature
and its docstring), `entry_point` and `test` (which defines `check(function)`). Both sides get the same request,
which holds the prompt alone. The hidden tests run afterwards, in the sandbox.

Each result is saved as it comes. Run the same command again to go on where it stopped. The model's replies are kept
too: with another --results and the same --replies, a changed Tenon is tried on them without the model's time.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from _replay import replaying

TENON = str(Path(os.environ.get("TENON_BIN", "target/release"), "tenon").resolve())
CHECK_SECONDS = 30
PASSED = "the hidden tests passed"
# Some hidden tests call helpers that the prompt defines. The answer is a module of its own, as a user would import it.
CHECK = """{prompt}
{test}
import importlib, sys
sys.path[:0] = [".", "src"]
check(getattr(importlib.import_module({module!r}), {entry_point!r}))
print({passed!r})
"""


@dataclass
class Task:
    task_id: str
    prompt: str
    entry_point: str
    test: str

    @property
    def request(self) -> str:
        return f"Write this Python function:\n\n```python\n{self.prompt.strip()}\n```"


@dataclass
class Result:
    passes: bool
    verdict: str | None
    calls: int
    tokens: int
    seconds: float
    questions: int = 0


def read_tasks(path: Path) -> list[Task]:
    try:
        data = path.read_bytes()
        text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except (OSError, UnicodeError) as cause:
        sys.exit(f"{path} cannot be read: {cause}. Name a file of tasks, in UTF-8.")
    tasks = []
    for number, line in enumerate(re.split("\r\n|\r|\n", text), 1):
        try:
            if line.strip():
                fields = json.loads(line)
                tasks.append(Task(*(fields[name] for name in Task.__annotations__)))
        except (ValueError, KeyError, TypeError) as cause:
            sys.exit(f"{path}, line {number}: {cause!r}. Each line is JSON with {', '.join(Task.__annotations__)}.")
    return tasks


def passes(task: Task, project: Path) -> bool:
    """Whether the function that `project` has under the task's name passes the hidden tests."""
    defines = re.compile(rf"^def {re.escape(task.entry_point)}\(", re.MULTILINE)
    sources = [path for path in sorted(project.rglob("*.py")) if "tests" not in path.relative_to(project).parts]
    source = next((path for path in sources if defines.search(path.read_text("utf-8", "replace"))), None)
    if source is None:
        return False
    module = ".".join(source.relative_to(project).with_suffix("").parts).removeprefix("src.")
    script = CHECK.format(**asdict(task), module=module, passed=PASSED)
    install = ["--install"] if (project / "pyproject.toml").exists() else []
    command = [TENON, "exec", str(project), *install, "--timeout", str(CHECK_SECONDS), "--json", "--", "python", "-"]
    ran = subprocess.run(command, input=script, capture_output=True, text=True, encoding="utf-8", check=False)
    done = json.loads(ran.stdout)
    if "sandbox" not in done:
        sys.exit(f"The hidden tests cannot be run: {ran.stdout}")
    return ran.returncode == 0 and PASSED in done["stdout"]


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.model: str = options.model
        self.limits = ["--max-minutes", str(options.max_minutes)]
        self.settings: list[list[str]] = options.set
        self.replies: Path = options.replies or options.results / "replies"
        provider, _, self.name = self.model.partition("/")
        self.url: str = options.base_url or ""
        if provider == "ollama":
            host = self.url or os.environ.get("OLLAMA_HOST", "127.0.0.1:11434")
            self.url = host if "://" in host else f"http://{host}"
            self.url, self.chat = self.url.rstrip("/").removesuffix("/v1"), "/v1/chat/completions"
        elif provider == "compatible" and self.url:
            self.url, self.chat = self.url.rstrip("/"), "/chat/completions"
        else:
            sys.exit("The direct call speaks Chat Completions. Use ollama/NAME, or compatible/NAME with --base-url.")

    def directly(self, task: Task, folder: Path) -> Result:
        """The function is taken from the reply, and given the prompt's imports and helpers."""
        messages = [{"role": "user", "content": task.request}]
        body = {"model": self.name, "messages": messages, "temperature": 0.2, "max_tokens": 2048}
        headers = {"Content-Type": "application/json", "X-Tenon-Role": "direct"}
        if key := os.environ.get("TENON_API_KEY" if self.model.startswith("compatible/") else "OLLAMA_API_KEY"):
            headers["Authorization"] = f"Bearer {key}"
        started = time.monotonic()
        try:
            with replaying(self.url, self.replies / folder.name) as url:
                request = urllib.request.Request(url + self.chat, json.dumps(body).encode(), headers)
                with urllib.request.urlopen(request) as reply:
                    answer = json.load(reply)
        except OSError as cause:
            sys.exit(f"{self.url} gave no answer: {cause}. Check the server, and run this again.")
        seconds = time.monotonic() - started
        text = answer["choices"][0]["message"]["content"] or ""
        (folder / "direct.md").write_text(text, "utf-8")
        blocks = re.findall(r"^```[^\n]*\n(.*?)^```", text, re.MULTILINE | re.DOTALL) or [text]
        code = next((block for block in blocks if f"def {task.entry_point}(" in block), blocks[0])
        with tempfile.TemporaryDirectory() as project:
            Path(project, "answer.py").write_text(f"{task.prompt}\n{code}", "utf-8")
            return Result(passes(task, Path(project)), None, 1, answer["usage"]["total_tokens"], seconds)

    def through_tenon(self, task: Task, folder: Path) -> Result:
        """Each task has a library of its own. A run that was cut off starts again on the replies it had."""

        def tenon(*args: str) -> Any:
            with (folder / "tenon.log").open("ab") as log:
                home = {**os.environ, "TENON_HOME": str(folder / "library")}
                command = [TENON, *args, "--json"]
                ran = subprocess.run(command, env=home, stdout=subprocess.PIPE, stderr=log, check=False)
            if ran.returncode > 1:
                sys.exit(f"tenon {args[0]} failed on {task.task_id}: {ran.stdout.decode()}")
            return json.loads(ran.stdout)

        for earlier_run in ("library", "project"):
            shutil.rmtree(folder / earlier_run, ignore_errors=True)
        for key, value in self.settings:
            tenon("config", "set", key, value)
        options = ["--kind", "code", "--language", "python", "--model", self.model, *self.limits]
        clock = folder / "seconds"
        earlier, started = float(clock.read_text()) if clock.exists() else 0.0, time.monotonic()
        try:
            with replaying(self.url, self.replies / folder.name) as url:
                project = tenon("new", task.request, *options, "--base-url", url)
        finally:
            seconds = earlier + time.monotonic() - started
            clock.write_text(str(seconds))
        project = tenon("show", project["id"])
        spend, is_right = project["spend"], False
        if project["verdict"] != "stopped":
            tenon("export", project["id"], "-o", str(folder / "project"))
            is_right = passes(task, folder / "project")
        tokens = spend["input_tokens"] + spend["output_tokens"]
        return Result(is_right, project["verdict"], spend["calls"], tokens, seconds, len(project["questions"]))


def kept(path: Path, measure: Callable[[Task, Path], Result], task: Task) -> Result:
    """The result that is saved at `path`, which is measured first if there is none."""
    if not path.exists():
        draft = path.with_suffix(".new")
        draft.write_text(json.dumps(asdict(measure(task, path.parent))))
        draft.replace(path)
    return Result(**json.loads(path.read_text()))


def summary(side: str, results: list[Result]) -> str:
    claims = [result for result in results if result.verdict == "verified"]
    parts = [f"{sum(result.passes for result in results)} of {len(results)} pass"]
    if any(result.verdict for result in results):
        parts.append(f"{len(claims)} verified, {sum(not claim.passes for claim in claims)} of them wrongly")
        parts.append(f"{sum(result.passes and result.verdict == 'failing' for result in results)} right but failing")
        parts.append(f"{sum(result.questions > 0 for result in results)} with a question")
    parts.append(f"{sum(result.calls for result in results)} calls")
    parts.append(f"{sum(result.tokens for result in results)} tokens")
    parts.append(f"{sum(result.seconds for result in results):.0f} s")
    return f"{side}: {', '.join(parts)}"


def file_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "-", text)


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench tasks", description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("model", help="ollama/NAME, or compatible/NAME")
    parser.add_argument("--base-url")
    parser.add_argument("--set", nargs=2, action="append", default=[], metavar=("KEY", "VALUE"), help="a setting")
    parser.add_argument("--skip", type=int, default=0, help="leave out this many tasks at the start")
    parser.add_argument("--count", type=int, help="run only this many")
    parser.add_argument("--max-minutes", type=int, default=30, help="for one task; one that is cut off does not pass")
    parser.add_argument("--results", type=Path, default=Path("target/tasks"), help="the folder for the results")
    parser.add_argument("--replies", type=Path, help="the folder for the model's replies, if not among the results")
    options = parser.parse_args()
    benchmark, tasks = Benchmark(options), read_tasks(options.tasks)[options.skip :][: options.count]
    if not tasks:
        sys.exit(f"No task of {options.tasks} is left to run. Check the file, --skip and --count.")

    direct, looped = [], []
    for task in tasks:
        folder = options.results.resolve() / file_name(options.model) / file_name(task.task_id)
        folder.mkdir(parents=True, exist_ok=True)
        direct.append(kept(folder / "direct.json", benchmark.directly, task))
        looped.append(kept(folder / "tenon.json", benchmark.through_tenon, task))
        theirs, ours = ("passes" if side[-1].passes else "fails" for side in (direct, looped))
        ours += f", {looped[-1].verdict}, {looped[-1].calls} calls"
        print(f"{task.task_id}: direct {theirs}; Tenon {ours}", flush=True)
    print(summary("Direct", direct), summary("Tenon", looped), sep="\n")


if __name__ == "__main__":
    main()
