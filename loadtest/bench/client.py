"""Single requests, for what is checked or awaited outside the load."""

import json
import urllib.request

from bench.dataset import Document
from bench.workload import Request

HEADERS = {
    "content-type": "application/json",
    "accept": "application/json, text/event-stream",
    "mcp-protocol-version": "2025-11-25",
}


class Unavailable(SystemExit):
    """The server did not finish within its deadline."""


def get(url: str) -> Document:
    with urllib.request.urlopen(url, timeout=30) as response:
        body: Document = json.load(response)
    return body


def call(url: str, request: Request) -> Document:
    body = f'{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{request.params}}}'
    post = urllib.request.Request(url, body.encode(), {**HEADERS, "x-user-id": request.rider})
    with urllib.request.urlopen(post, timeout=30) as response:
        reply = json.load(response)
    answer: Document | None = reply.get("result", {}).get("structuredContent")
    if answer is None:
        failure = Unavailable if '"code":"unavailable"' in str(reply) else SystemExit
        raise failure(f"{request.params} failed at {url}: {reply}")
    return answer
