"""Replicas of the service."""

import os
import subprocess
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from rig.process import ROOT, Process, free_port, running, scratch


@cache
def binary() -> Path:
    """TRICKBOOK_BIN, or else a fresh debug build."""
    if chosen := os.environ.get("TRICKBOOK_BIN"):
        return Path(chosen).resolve()
    subprocess.run(["cargo", "build", "--locked"], cwd=ROOT, check=True)
    return ROOT / "target/debug/trickbook-mcp"


def answers_ok(url: str) -> bool:
    try:
        with urllib.request.urlopen(url, timeout=2):
            return True
    except OSError:
        return False


class Replica(Process):
    """One server. It keeps its ports when it is started again."""

    def __init__(self, settings: Mapping[str, str], directory: Path) -> None:
        self.port = free_port()
        self.admin_port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.origin}/mcp"
        self.admin_url = f"http://127.0.0.1:{self.admin_port}"
        # The caller's shell may point at a real database, which must not get a script's load.
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("MCP_", "MONGODB_", "ATLAS_", "JWT_", "OTEL_"))
        }
        defaults = {
            "MCP_AUTH": "header",
            "MCP_EMBEDDINGS": "false",
            "MCP_DATA_DIR": str(directory),
            "MCP_PORT": str(self.port),
            "MCP_ADMIN_PORT": str(self.admin_port),
        }
        log = directory / f"replica-{self.port}.log"
        super().__init__([binary(), "serve"], log, {**inherited, **defaults, **settings})

    def wait_until_ready(self) -> None:
        self.wait_for(f"{self.origin}/ready", lambda: answers_ok(f"{self.origin}/ready"))


@contextmanager
def replicas(count: int, settings: Mapping[str, str]) -> Iterator[list[Replica]]:
    """Yields once all are ready.

    Unless `settings` says otherwise they trust `x-user-id`, load no embedding model, and share a
    new SQLite file.
    """
    with scratch() as directory, ExitStack() as stack:
        started = [stack.enter_context(running(Replica(settings, directory))) for _ in range(count)]
        for replica in started:
            replica.wait_until_ready()
        yield started
