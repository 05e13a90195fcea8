"""The window's start and memory beside an empty Tauri window's, and its longest frame under load.

A start lasts from the process's launch until the focused prompt is on the screen, read from the display's
pixels. Memory is the proportional set size of all of its processes, two seconds later. Each is the median
of five, taken in turns, after one of each that warms the caches. An argument sets the number of projects.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from _desktop import Desktop, Window, wait

BIN = Path(os.environ.get("TENON_BIN", "target/release")).resolve()
# The border of the focused prompt, in both windows.
FOCUSED = "e39f3f"
EVENTS_A_SECOND = 2000
TEAM = "A LangGraph team where one agent researches a topic and another writes a brief"

RECORD_FRAMES = """
    const record = (window.record = { gaps: [], last: performance.now() });
    requestAnimationFrame(function frame() {
        const now = performance.now();
        record.gaps.push(now - record.last);
        record.last = now;
        if (window.record === record) requestAnimationFrame(frame);
    });"""
# Three seconds of a fast wheel, then ten jumps of the scroll bar to the end. Returns how far it got.
SCROLL = """
    const element = document.querySelector(arguments[0]);
    const frame = () => new Promise(requestAnimationFrame);
    return (async () => {
        element.scrollTop = 0;
        for (const end = performance.now() + 3000; performance.now() < end; await frame()) element.scrollTop += 60;
        for (let tenth = 1; tenth <= 10; tenth++) {
            element.scrollTop = (element.scrollHeight * tenth) / 10;
            await new Promise((resume) => setTimeout(resume, 150));
        }
        return element.scrollTop;
    })();"""
COPY = """
    const [id, count] = arguments;
    const copy = (n) => ({ name: "duplicate_project", request: { id, name: `research brief ${n}` } });
    return (async () => {
        for (let made = 0; made < count; made += 8) {
            const numbers = Array.from({ length: Math.min(8, count - made) }, (_, n) => made + n);
            await Promise.all(numbers.map((n) => window.__TAURI_INTERNALS__.invoke("call", copy(n))));
        }
    })();"""


class Model(BaseHTTPRequestHandler):
    """Streams one word an event, for as long as it is read."""

    sent = 0

    def do_GET(self) -> None:
        self.send_response(200 if self.path == "/flood/v1/models" else 404)
        self.end_headers()
        self.wfile.write(b'{"data": [{"id": "flood"}]}')

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        began = time.monotonic()
        with suppress(ConnectionError):
            while True:
                while Model.sent < (time.monotonic() - began) * EVENTS_A_SECOND:
                    Model.sent += 1
                    word = f"w{Model.sent}" + (" " if Model.sent % 8 else "\n")
                    self.wfile.write(f"data: {json.dumps({'choices': [{'delta': {'content': word}}]})}\n\n".encode())
                time.sleep(0.005)

    def log_message(self, format: str, *args: object) -> None:
        pass


def megabytes(group: int) -> float:
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getpgid(int(process.name)) == group:
                lines = (process / "smaps_rollup").read_text().splitlines()
                total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return total * 1024 / 1e6


def start(desktop: Desktop, binary: Path) -> tuple[float, float]:
    wait("the last window's end", lambda: not desktop.shows_line(FOCUSED))
    began = time.perf_counter()
    with desktop.running(binary) as process:
        wait(f"the prompt of {binary}", lambda: desktop.shows_line(FOCUSED), pause=0.01)
        seconds = time.perf_counter() - began
        time.sleep(2)
        memory = megabytes(process.pid)
    wait("its processes' end", lambda: megabytes(process.pid) == 0)
    return seconds, memory


def compare_starts(desktop: Desktop) -> list[bool]:
    runs = [(start(desktop, BIN / "tenon-desktop"), start(desktop, BIN / "examples/empty-window")) for _ in range(6)]
    met = []
    for index, (name, unit, target) in enumerate([("prompt ready", "s", 2.0), ("memory", "MB", 1.3)]):
        ours, empty = (statistics.median(run[side][index] for run in runs[1:]) for side in (0, 1))
        print(f"{name}: {ours:.2f} {unit}; empty window: {empty:.2f} {unit}; {ours / empty:.2f} times (most: {target})")
        met.append(ours / empty <= target)
    return met


def frames_are_short(window: Window, load: str) -> bool:
    gaps = window.script("const { gaps } = record; record = null; return gaps")
    print(f"{load}: longest frame {max(gaps):.0f} ms (most: 100); median {statistics.median(gaps):.0f} of {len(gaps)}")
    return bool(max(gaps) <= 100)


def large_library(window: Window, projects: int) -> bool:
    window.click("Library")
    window.until(f"document.body.innerText.includes('{projects:,} projects') && document.querySelector('.about')")
    window.script(RECORD_FRAMES)
    assert window.script(SCROLL, "main .virtual") > 50 * (projects - 20)
    window.type(f"research brief {projects // 2}")
    window.until(f"document.querySelector('.about')?.innerText.includes('brief {projects // 2}')")
    return frames_are_short(window, f"{projects:,} projects")


def large_file(window: Window) -> bool:
    window.until("document.querySelector('h1')?.innerText === 'large'")
    window.click("Files")
    window.until("document.querySelector('.cm-line')")
    window.script("document.querySelector('.cm-content').focus()")
    window.script(RECORD_FRAMES)
    window.type("# typed into a large file ")
    window.until("document.querySelector('.cm-line').innerText.includes('large file')")
    assert window.script(SCROLL, ".cm-scroller") > 1_000_000
    return frames_are_short(window, "a 5 MB file")


def flood(window: Window) -> bool:
    window.click("New project")
    window.click("Research and write")
    window.click("Generate")
    window.until("/w\\d{4}/.test(document.querySelector('.output')?.textContent)")
    window.click("Commands")
    window.until("document.activeElement.role === 'combobox'")
    window.script(RECORD_FRAMES)
    window.type("check this computer")
    assert window.script(SCROLL, ".output") > 0
    met = frames_are_short(window, f"{EVENTS_A_SECOND:,} events a second")
    shown = int(window.script("return document.querySelector('.output').textContent").split()[-1][1:])
    assert Model.sent - shown < EVENTS_A_SECOND, "the window is more than a second behind the model"
    return met


def main(stack: ExitStack, projects: int) -> bool:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    desktop = Desktop(stack, Path(stack.enter_context(tempfile.TemporaryDirectory())), url)

    def tenon(*arguments: str | Path) -> bytes:
        return subprocess.check_output([BIN / "tenon", *arguments], env=desktop.environment, stderr=subprocess.DEVNULL)

    first = json.loads(tenon("new", TEAM, "--no-llm", "--json"))["id"]
    met = compare_starts(desktop)

    (desktop.folder / "large").mkdir()
    source = "".join(f"def step_{n}(value):\n    return value * {n} + len('text')\n\n\n" for n in range(90_000))
    (desktop.folder / "large/steps.py").write_text(source[:5_000_000])
    window = stack.enter_context(desktop.driven(BIN / "tenon-desktop"))
    window.until("document.activeElement.id === 'prompt'")
    window.script(COPY, first, projects - 2)
    tenon("import", desktop.folder / "large")
    met.append(large_library(window, projects))
    window.click("large")
    met.append(large_file(window))
    tenon("config", "set", "connections.compatible.url", f"{url}/flood/v1")
    tenon("config", "set", "model", "compatible/flood")
    return all([*met, flood(window)])


if __name__ == "__main__":
    with ExitStack() as resources:
        sys.exit(0 if main(resources, int(sys.argv[1]) if len(sys.argv) > 1 else 10_000) else 1)
