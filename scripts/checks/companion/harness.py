"""A scripted model, and a `chat` process that can be given one line at a time."""

import json
import os
import queue
import sqlite3
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import rig
from checks.calls import Json


@dataclass
class Prompt:
    request: Json
    arrived_at: float

    def tool_names(self) -> list[str]:
        return [tool["function"]["name"] for tool in self.request.get("tools", [])]

    def recalled_turns(self) -> list[Json]:
        messages = self.request["messages"]
        context = [message for message in messages if message["role"] == "system"][-1]
        data = json.loads(context["content"].split("\n", 1)[1])
        return list(data.get("olderTurnsThatMayBeRelevant", []))


@contextmanager
def json_server(answer: Callable[[str, Json | None], Json | bytes | None]) -> Iterator[str]:
    """Serves on loopback what `answer` gives for a path and a body, or 404. Yields the origin."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.reply(answer(self.path, None))

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["content-length"]))
            self.reply(answer(self.path, json.loads(body)))

        def reply(self, value: Json | bytes | None) -> None:
            self.send_response(404 if value is None else 200)
            if not isinstance(value, bytes):
                self.send_header("content-type", "application/json")
                value = json.dumps(value).encode()
            self.end_headers()
            self.wfile.write(value)

        def handle(self) -> None:
            # A companion that is killed leaves its requests behind.
            with suppress(ConnectionError):
                super().handle()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class ScriptedModel:
    """Gives the messages in `script`, and then "ok". It keeps each prompt that has tools."""

    def __init__(self) -> None:
        self.script: list[Json] = []
        self.prompts: queue.Queue[Prompt] = queue.Queue()

    def answer(self, _path: str, request: Json | None) -> Json | None:
        if request is None:
            return None
        message: Json = {"content": "ok"}
        if "tools" in request:
            self.prompts.put(Prompt(request, time.perf_counter()))
            message = self.script.pop(0) if self.script else message
        return {"choices": [{"message": message, "finish_reason": "stop"}]}


class Chat:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def say(self, line: str) -> str:
        """Returns the first line of the reply."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(" ".join(line.split()) + "\n")
        self.process.stdin.flush()
        return str(self.process.stdout.readline())


def chat_environment(folder: Path, settings: Mapping[str, str]) -> dict[str, str]:
    """Nothing else is inherited, as the caller's shell may point at a real database or model."""
    kept = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    return {**kept, "MCP_DATA_DIR": str(folder), "COMPANION_MODEL": "scripted", **settings}


@contextmanager
def chat(folder: Path, settings: Mapping[str, str]) -> Iterator[Chat]:
    environment = chat_environment(folder, {"COMPANION_EXTRACT_FACTS": "false", **settings})
    pipe = subprocess.PIPE
    command = [str(rig.binary()), "chat"]
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield Chat(process)
        finally:
            process.kill()


def run_chat(folder: Path, settings: Mapping[str, str], lines: Sequence[str]) -> str:
    """Prints and returns all that `chat` shows for these lines. A real model may take its time."""
    plain = {"MCP_EMBEDDINGS": "false", "COMPANION_EXTRACT_FACTS": "false"}
    environment = chat_environment(
        folder, {**plain, "COMPANION_TIMEOUT_SECONDS": "600", **settings}
    )
    command = [str(rig.binary()), "chat"]
    shown = subprocess.check_output(command, env=environment, input="\n".join(lines), text=True)
    print(shown, end="")
    return shown


@contextmanager
def llama_server(model: Path, options: Sequence[str], log: Path) -> Iterator[str]:
    """Runs llama.cpp on loopback, and yields the address of its API."""
    port = rig.free_port()
    origin = f"http://127.0.0.1:{port}"
    steady = ["--temp", "0", "--threads", "1", "--parallel", "1"]
    command = ["llama-server", "--model", str(model), "--port", str(port), *steady, *options]
    with rig.running(rig.Process(command, log)) as server:
        server.wait_for("llama.cpp", lambda: rig.answers_ok(f"{origin}/health"))
        yield f"{origin}/v1"


def embedding_settings() -> dict[str, str]:
    fetched = subprocess.check_output([rig.binary(), "fetch-model"], text=True)
    return {"MCP_EMBEDDINGS": "true", "MCP_MODEL_DIR": fetched.strip()}


def store_folded_turns(
    folder: Path, exchanges: Sequence[tuple[str, str]], settings: Mapping[str, str]
) -> None:
    """Gives the local rider these past turns, folded and embedded.

    They are written in format 1, which every release reads, because talking them in is slow.
    """
    file = folder / "companion.sqlite"
    with closing(sqlite3.connect(file)) as db:
        db.executescript((rig.ROOT / "tests/fixtures/format-1/threads.sql").read_text())
        db.executescript("DELETE FROM turns; DELETE FROM threads;")
        insert = "INSERT INTO turns (thread, text, progress, delivered) VALUES (?, ?, ?, 1)"
        for text, reply in exchanges:
            progress = {"request": text, "rounds": [{"text": reply}], "is_answered": True}
            db.execute(insert, ("chat:local", text, json.dumps(progress)))
        db.commit()

    def is_embedded() -> bool:
        select = "SELECT max(body ->> 'embedded_until') FROM documents WHERE owner = 'local'"
        with closing(sqlite3.connect(file)) as db:
            return bool(db.execute(select).fetchone()[0] >= len(exchanges))

    with chat(folder, {**settings, "COMPANION_THREAD_CHARS": "1"}) as folding:
        folding.say("hello")
        if settings.get("MCP_EMBEDDINGS") == "true":
            rig.wait_until("the turns' vectors", is_embedded, seconds=3600)
