"""Reads the text of public web pages."""

import ipaddress
import os
import socket
from typing import Any

import httpx
from bs4 import BeautifulSoup

from .downloads import Download, download

MAX_REDIRECTS = 5
NOT_CONTENT = ["script", "style", "noscript", "template", "svg", "nav", "footer"]
BLOCKS = "title, p, div, br, li, tr, pre, blockquote, h1, h2, h3, h4, h5, h6"


def scrape_page(url: str) -> str:
    address = httpx.URL(url.strip())
    for _ in range(MAX_REDIRECTS + 1):
        page = download_public(address)
        if not (300 <= page.status < 400 and "location" in page.headers):
            break
        address = address.join(page.headers["location"])

    kind = page.checked().headers.get("content-type", "text/html").lower()
    if "html" not in kind:
        if not any(word in kind for word in ("text/", "json", "xml")):
            raise ValueError(f"The page is {kind}, not text.")
        return page.text
    encoding = page.encoding if "charset=" in kind else None
    soup = BeautifulSoup(page.content, "html.parser", from_encoding=encoding)
    for element in soup(NOT_CONTENT):
        element.decompose()
    for element in soup.select(f"{BLOCKS}, td, th"):
        element.append(" " if element.name in ("td", "th") else "\n")
    lines = (" ".join(line.split()) for line in soup.get_text().splitlines())
    return "\n".join(line for line in lines if line) or "The page has no text."


def download_public(url: httpx.URL) -> Download:
    """A page can steer the model, so the model may not reach the user's own network."""
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("Give a full address that starts with https:// or http://.")
    headers = {"User-Agent": "Mozilla/5.0 (agent)"}
    allowed = os.getenv("WEB_SCRAPER_ALLOWED_HOSTS", "").lower().replace(",", " ")
    if {url.host, url.netloc.decode()} & set(allowed.split()):
        return download("GET", url, headers=headers)
    for *_, address in socket.getaddrinfo(url.host, None):
        require_public(url, str(address[0]))

    is_direct = True

    def check_peer(event: str, info: dict[str, Any]) -> None:
        """Connecting looks the name up again, and the answer may have changed."""
        nonlocal is_direct
        if event.endswith(".connect_tcp.started"):
            is_direct = info["host"] == url.raw_host.decode()  # Not to a proxy.
        elif event.endswith(".connect_tcp.complete") and is_direct:
            connection = info["return_value"]
            try:
                require_public(url, connection.get_extra_info("server_addr")[0])
            except ValueError:
                connection.close()
                raise

    return download("GET", url, headers=headers, extensions={"trace": check_peer})


def require_public(url: httpx.URL, address: str) -> None:
    if not ipaddress.ip_address(address).is_global:
        raise ValueError(f"{url.host} is private; see WEB_SCRAPER_ALLOWED_HOSTS.")
