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


def send(url: str, rider: str, method: str, params: Document) -> Document:
    """The whole JSON-RPC response."""
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    post = urllib.request.Request(url, body.encode(), {**HEADERS, "x-user-id": rider})
    with urllib.request.urlopen(post, timeout=30) as response:
        reply: Document = json.load(response)
    return reply


def outcome_of(response: Document) -> str:
    """The error code of a failed call, or "ok"."""
    if "error" in response:
        return str(response["error"].get("data", {}).get("code", "error"))
    if response["result"].get("isError"):
        return str(json.loads(response["result"]["content"][0]["text"])["code"])
    return "ok"


def call(url: str, request: Request) -> Document:
    params = {"name": request.tool, "arguments": request.arguments}
    reply = send(url, request.rider, "tools/call", params)
    answer: Document | None = reply.get("result", {}).get("structuredContent")
    if answer is None:
        failure = Unavailable if '"code":"unavailable"' in str(reply) else SystemExit
        raise failure(f"{request.params} failed at {url}: {reply}")
    return answer
