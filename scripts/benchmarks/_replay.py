"""A proxy that keeps a model's replies under the hash of each request, and gives them again without asking.

A run that took hours then takes seconds, so a rule of decision can be changed and tried on the same replies. Only a
request that has not been seen goes to the model.
"""

import hashlib
import threading
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

FORWARDED = ("Content-Type", "Authorization", "X-Tenon-Role")


class Replay(ThreadingHTTPServer):
    def __init__(self, origin: str, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin, self.folder = origin, folder
        self.asked: Counter[str] = Counter()

    def place(self, path: str, body: bytes) -> Path:
        """The same request made again, as that for a second draft is, has a reply of its own."""
        digest = hashlib.sha256(path.encode() + b"\n" + body).hexdigest()
        self.asked[digest] += 1
        return self.folder / f"{digest}.{self.asked[digest]}"


class Handler(BaseHTTPRequestHandler):
    server: Replay

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        place = self.server.place(self.path, body)
        if place.exists():
            kind, _, reply = place.read_bytes().partition(b"\n")
            self.begin(200, kind.decode())
            self.wfile.write(reply)
        else:
            self.forward(body, place)

    def do_GET(self) -> None:
        self.do_POST()

    def forward(self, body: bytes, place: Path) -> None:
        headers = {name: self.headers[name] for name in FORWARDED if name in self.headers}
        request = urllib.request.Request(self.server.origin + self.path, body or None, headers, method=self.command)
        try:
            reply = urllib.request.urlopen(request)
        except urllib.error.HTTPError as refusal:
            self.begin(refusal.code, refusal.headers.get("Content-Type", ""))
            self.wfile.write(refusal.read())
            return
        except OSError as cause:
            self.send_error(502, explain=str(cause))
            return
        with reply:
            kind, chunks = reply.headers.get("Content-Type", ""), []
            self.begin(200, kind)
            while chunk := reply.read1():
                chunks.append(chunk)
                self.wfile.write(chunk)
        draft = place.with_name(place.name + ".new")
        draft.write_bytes(b"".join([kind.encode(), b"\n", *chunks]))
        draft.replace(place)

    def begin(self, status: int, kind: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """The benchmark's output is its results."""


@contextmanager
def replaying(url: str, folder: Path) -> Iterator[str]:
    """An address that stands for `url`, with the replies kept in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    parts = urlsplit(url)
    with Replay(f"{parts.scheme}://{parts.netloc}", folder) as server:
        # Closing the server then waits for the last reply to be saved.
        server.daemon_threads = False
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{parts.path}"
        finally:
            server.shutdown()
