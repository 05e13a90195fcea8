"""Web search through Tavily, Serper or Brave."""

import json
import os

from .downloads import credential, download

MAX_SEARCH_RESULTS = 5
SEARCH_SERVICES = {
    "tavily": "https://api.tavily.com",
    "serper": "https://google.serper.dev",
    "brave": "https://api.search.brave.com",
}


def search_web(query: str, *, api_key_env_var: str, service: str) -> str:
    if service == "auto":
        named = (name for name in SEARCH_SERVICES if name in api_key_env_var.lower())
        service = next(named, "tavily")
    key = credential(api_key_env_var)
    base = (os.getenv("WEB_SEARCH_BASE_URL") or SEARCH_SERVICES[service]).rstrip("/")

    if service == "serper":
        reply = download(
            "POST",
            f"{base}/search",
            headers={"X-API-KEY": key},
            json={"q": query, "num": MAX_SEARCH_RESULTS},
        )
        results = json.loads(reply.checked().text).get("organic")
        address, summary = "link", "snippet"
    elif service == "brave":
        reply = download(
            "GET",
            f"{base}/res/v1/web/search",
            headers={"X-Subscription-Token": key, "Accept": "application/json"},
            params={"q": query, "count": MAX_SEARCH_RESULTS},
        )
        results = json.loads(reply.checked().text).get("web", {}).get("results")
        address, summary = "url", "description"
    else:
        reply = download(
            "POST",
            f"{base}/search",
            headers={"Authorization": f"Bearer {key}"},
            json={"query": query, "max_results": MAX_SEARCH_RESULTS},
        )
        results = json.loads(reply.checked().text).get("results")
        address, summary = "url", "content"

    entries = [
        "\n".join(str(result.get(part, "")) for part in ("title", address, summary))
        for result in (results or [])[:MAX_SEARCH_RESULTS]
    ]
    return "\n\n".join(entries) or "Nothing was found."
