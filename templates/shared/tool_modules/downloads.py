"""HTTP requests that are bounded in time and size."""

import os
import time
from dataclasses import dataclass
from typing import Any

import httpx

DOWNLOAD_SECONDS = 30
MAX_DOWNLOAD_BYTES = 5_000_000


@dataclass(frozen=True)
class Download:
    status: int
    headers: httpx.Headers
    content: bytes
    encoding: str

    @property
    def text(self) -> str:
        return self.content.decode(self.encoding, errors="replace")

    def checked(self) -> "Download":
        if not 200 <= self.status < 300:
            raise RuntimeError(f"The server answered {self.status}: {self.text[:500]}")
        return self


def download(method: str, url: httpx.URL | str, **options: Any) -> Download:
    """Follows no redirect, because one could lead a key to another host."""
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    content = bytearray()
    with (
        httpx.Client(timeout=DOWNLOAD_SECONDS) as client,
        client.stream(method, url, **options) as response,
    ):
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > MAX_DOWNLOAD_BYTES:
                raise ValueError(f"The reply is over {MAX_DOWNLOAD_BYTES:,} bytes.")
            if time.monotonic() > deadline:
                raise TimeoutError(f"The reply took over {DOWNLOAD_SECONDS} seconds.")
    encoding = response.encoding or "utf-8"
    return Download(response.status_code, response.headers, bytes(content), encoding)


def credential(variable: str) -> str:
    if value := os.getenv(variable, "").strip():
        return value
    raise LookupError(f"This tool cannot be used, because {variable} is not set.")
