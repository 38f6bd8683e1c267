"""Tool calls with no retry of any kind, so that a check sees every failure."""

import json
import re
import urllib.request
from collections.abc import Mapping
from http.client import HTTPConnection, HTTPException
from typing import Any

from rig import Replica

Json = dict[str, Any]


class CallFailed(Exception):
    def __init__(self, code: str, detail: object = "") -> None:
        super().__init__(f"{code} {detail}")
        self.code = code


class Connection:
    """Kept alive between calls, and opened again after a failure."""

    def __init__(self, port: int) -> None:
        self._http = HTTPConnection("127.0.0.1", port, timeout=30)

    def call(
        self, tool: str, arguments: Json, headers: Mapping[str, str], *, hang_up: bool = False
    ) -> Json:
        """With `hang_up`, cuts the connection once the request is sent."""
        params = {"name": tool, "arguments": arguments}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        try:
            self._http.request(
                "POST", "/mcp", body.encode(), {"content-type": "application/json", **headers}
            )
            if hang_up:
                raise ConnectionAbortedError
            response = self._http.getresponse()
            text = response.read()
        except (OSError, HTTPException) as error:
            self._http.close()
            raise CallFailed("connection", repr(error)) from error
        if response.status != 200:
            raise CallFailed(f"http_{response.status}", text)
        result = json.loads(text)["result"]
        reply: Json = json.loads(result["content"][0]["text"])
        if result.get("isError"):
            raise CallFailed(reply["code"], reply["error"])
        return reply


def scrape(replica: Replica) -> str:
    with urllib.request.urlopen(f"{replica.admin_url}/metrics", timeout=30) as response:
        return str(response.read().decode())


def total(replica: Replica, metric: str, label: str = "") -> float:
    """The sum over all series, or over those that have a label such as `kind="write"`."""
    series = re.findall(rf"^{metric}({{.*}})? (\S+)$", scrape(replica), re.M)
    return sum(float(value) for labels, value in series if label in labels)
