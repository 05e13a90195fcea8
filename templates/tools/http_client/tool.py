"""Calls one HTTP API."""

from urllib.parse import unquote

import httpx

from .downloads import credential, download


def send_request(
    path: str,
    method: str,
    body: str,
    *,
    base_url: str,
    auth_env_var: str,
    auth_header: str,
    methods: list[str],
) -> str:
    method = method.strip().upper()
    if method not in methods:
        raise ValueError(f"The method must be one of: {', '.join(methods)}.")
    url = url_under(base_url or credential("API_BASE_URL"), path.strip())

    headers = {"Content-Type": "application/json"} if body else {}
    token = credential(auth_env_var) if auth_env_var else ""
    if token:
        is_bare = auth_header.lower() == "authorization" and " " not in token
        headers[auth_header] = f"Bearer {token}" if is_bare else token
    reply = download(method, url, headers=headers, content=body.encode() or None)

    moved = f" to {reply.headers['location']}" if "location" in reply.headers else ""
    text = f"Status {reply.status}{moved}\n\n{reply.text}"
    # Some APIs repeat the request in their reply, and the model must not see the token.
    return text.replace(token.split()[-1], "[hidden]") if token else text


def url_under(base_url: str, path: str) -> httpx.URL:
    """The model chooses the path, but the token may go nowhere except to this API."""
    base = base_url.rstrip("/")
    if f"{path}/".startswith(f"{base}/"):
        path = path.removeprefix(base)
    route = unquote(path.partition("?")[0]).replace("\\", "/")
    if "://" in route or ".." in route.split("/"):
        raise ValueError(f"Only paths under {base} can be requested.")
    return httpx.URL(f"{base}/{path.lstrip('/')}" if path else base_url)
