"""A desktop for a benchmark: a display whose pixels can be read, and WebDriver for a window on it."""

import http.client
import json
import mmap
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

BUS = """<busconfig><type>session</type><listen>unix:dir={}</listen><policy context="default">
<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>"""
WIDTH, HEIGHT = 1280, 900
SERVERS = "OLLAMA_HOST TENON_LMSTUDIO_URL OPENAI_BASE_URL ANTHROPIC_BASE_URL GOOGLE_GEMINI_BASE_URL WATSONX_URL"


def wait(what: str, condition: Callable[[], object], pause: float = 0.05) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(pause)


class Desktop:
    """Everything that Tenon might call, a model server or Docker, is `server` or is absent."""

    def __init__(self, stack: ExitStack, folder: Path, server: str) -> None:
        self.folder = folder
        self.environment = dict.fromkeys(SERVERS.split(), server) | {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "XDG_RUNTIME_DIR": str(folder),
            "TENON_HOME": str(folder / "data"),
            "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
            "GSETTINGS_BACKEND": "memory",
            "NO_AT_BRIDGE": "1",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }

        def announced(*command: str | Path) -> str:
            output = stack.enter_context(self.running(*command)).stdout
            return output.readline().strip() if output else ""

        (folder / "bus.xml").write_text(BUS.format(folder))
        size = f"{WIDTH}x{HEIGHT}x24"
        display = announced("Xvfb", "-displayfd", "1", "-screen", "0", size, "-noreset", "-fbdir", folder)
        bus = announced("dbus-daemon", "--nofork", "--print-address", "--config-file", folder / "bus.xml")
        self.environment |= {"DISPLAY": f":{display}", "DBUS_SESSION_BUS_ADDRESS": bus}
        stack.enter_context(self.running("openbox", "--sm-disable", "--startup", f"touch '{folder}/managed'"))
        wait("the window manager", (folder / "managed").exists)
        with (folder / "Xvfb_screen0").open("rb") as screen:
            self.pixels = mmap.mmap(screen.fileno(), 0, access=mmap.ACCESS_READ)

    @contextmanager
    def running(self, *command: str | Path, **variables: str) -> Iterator[subprocess.Popen[str]]:
        """A program that ends, with all that it started, when the block does."""
        process = subprocess.Popen(
            command,
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            process.wait()

    def shows_line(self, colour: str) -> bool:
        """Whether a line of this colour crosses the screen just left of its middle."""
        lines = [(bytes.fromhex(colour)[::-1] + unused) * 100 for unused in (b"\0", b"\xff")]
        first = len(self.pixels) - 4 * WIDTH * HEIGHT + 4 * 450
        return any(self.pixels[at : at + 400] in lines for at in range(first, len(self.pixels), 4 * WIDTH))

    @contextmanager
    def driven(self, binary: Path) -> Iterator["Window"]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        with self.running("WebKitWebDriver", "--host=127.0.0.1", f"--port={port}", TAURI_WEBVIEW_AUTOMATION="true"):
            listening = f"0100007F:{port:04X} 00000000:0000 0A"
            wait("WebKitWebDriver", lambda: listening in Path("/proc/net/tcp").read_text())
            yield Window(port, binary)


class Window:
    def __init__(self, port: int, binary: Path) -> None:
        self.port, self.session = port, "/session"
        wanted = {"webkitgtk:browserOptions": {"binary": str(binary), "args": []}, "timeouts": {"script": 600_000}}
        self.session += "/" + self.post("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]

    def post(self, path: str, body: object) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("POST", self.session + path, json.dumps(body))
        reply = connection.getresponse()
        value = json.load(reply)["value"]
        if reply.status != 200:
            raise RuntimeError(value)
        return value

    def script(self, body: str, *arguments: object) -> Any:
        return self.post("/execute/sync", {"script": body, "args": arguments})

    def until(self, condition: str) -> None:
        wait(condition, lambda: self.script(f"return Boolean({condition})"))

    def click(self, text: str) -> None:
        button = f"[...document.querySelectorAll('button')].find((e) => e.innerText.startsWith({json.dumps(text)}))"
        self.until(button)
        self.script(f"{button}.click()")

    def type(self, text: str) -> None:
        """Types at about 150 words a minute."""
        actions: list[dict[str, object]] = []
        for key in text:
            actions += [{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}]
            actions.append({"type": "pause", "duration": 80})
        self.post("/actions", {"actions": [{"type": "key", "id": "keyboard", "actions": actions}]})
