"""Time from a prompt to `verified`, in bare pytest runs of the same project.

The model is scripted and answers at once, and a first run warms the caches. Each figure is the median
of five whole processes. The target is 8 + mutants / 2 pytest runs.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CODE = """\
def shipping(weight: int, express: bool, member: bool) -> int:
    if weight <= 0:
        raise ValueError("the weight must be positive")
    price = 4 + weight * 2
    if weight > 10:
        price = price + 5
    if express and weight < 30:
        price = price * 3
    if member or price >= 100:
        return price - 1
    return price
"""
TESTS = """\
import pytest

from shipping import shipping


def test_r1_prices():
    assert shipping(1, False, False) == 6
    assert shipping(10, False, False) == 24
    assert shipping(11, False, False) == 31
    assert shipping(29, True, False) == 200
    assert shipping(30, True, False) == 69
    assert shipping(2, False, True) == 7


def test_r2_no_weight():
    with pytest.raises(ValueError):
        shipping(0, False, False)
"""
PLAN = {
    "name": "shipping",
    "language": "python",
    "requirements": ["Prices a parcel.", "Refuses a parcel with no weight."],
    "files": [{"path": "shipping.py", "interface": CODE.splitlines()[0] + " ..."}],
}
REPLIES = {
    "analyzer": json.dumps(PLAN),
    "tester": f"```\n{TESTS}```",
    "writer": f"```\n{CODE}```",
    "drafter": f"```\n{CODE}```",
    "reviewer": '{"findings": []}',
}


class Model(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply("application/json", '{"data": [{"id": "instant"}]}')

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        choice = {"delta": {"content": REPLIES[self.headers["X-Tenon-Role"]]}, "finish_reason": "stop"}
        self.reply("text/event-stream", f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n")

    def reply(self, kind: str, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def median_seconds(command: list[str], folder: Path, environment: dict[str, str]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(tenon: str, folder: Path) -> bool:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"TENON_HOME": str(folder / "data"), "OLLAMA_HOST": url, "TENON_LMSTUDIO_URL": url}
    new = [tenon, "new", "A Python function that prices a parcel", "--json", "--sandbox", "native"]
    new += ["--model", "compatible/instant", "--base-url", f"{url}/v1"]
    first = subprocess.run([*new, "-o", "out"], cwd=folder, env=environment, check=True, capture_output=True)
    mutants = json.loads(first.stdout)["assessment"]["mutants"]["tried"]

    python = str(folder / "venv/bin/python")
    subprocess.run(["python3", "-m", "venv", folder / "venv"], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "pytest"], check=True)
    pytest = median_seconds([python, "-m", "pytest", "-q"], folder / "out", environment)
    whole = median_seconds(new, folder, environment)
    print(f"prompt to verified, {mutants} mutants: {whole:.2f} s; bare pytest: {pytest:.3f} s")
    print(f"that is {whole / pytest:.1f} pytest runs; the target is at most {8 + mutants / 2:.1f}")
    return bool(whole / pytest <= 8 + mutants / 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        met = main(str(Path(os.environ.get("TENON_BIN", "target/release"), "tenon").resolve()), Path(scratch))
    sys.exit(0 if met else 1)
