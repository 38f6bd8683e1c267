"""The two servers that ours is measured against."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import rig
from bench import dataset
from bench.cost import Server
from bench.stage import Stage

LOADTEST = rig.ROOT / "loadtest"


@contextmanager
def baseline(stage: Stage) -> Iterator[Server]:
    port = rig.free_port()
    with rig.scratch() as directory:
        knowledge = directory / "knowledge.json"
        knowledge.write_text(json.dumps(dataset.knowledge()))
        script = LOADTEST / "baseline/server.ts"
        command = ["node", str(script), str(port), stage.uri, str(knowledge)]
        with _serving(command, directory, f"http://127.0.0.1:{port}/ready") as pid:
            yield Server(f"http://127.0.0.1:{port}/mcp", pid)


@contextmanager
def floor() -> Iterator[Server]:
    """Its URL takes the size of the reply as a last segment."""
    target, port = rig.ROOT / "target/floor", rig.free_port()
    build = ["cargo", "build", "--quiet", "--locked", "--release", "--target-dir", str(target)]
    subprocess.run(build, cwd=LOADTEST / "floor", check=True)
    url, command = f"http://127.0.0.1:{port}", [str(target / "release/floor"), str(port)]
    with rig.scratch() as directory, _serving(command, directory, f"{url}/ready") as pid:
        yield Server(url, pid)


@contextmanager
def _serving(command: Sequence[str], directory: Path, ready_url: str) -> Iterator[int]:
    environment = {**os.environ, "NODE_ENV": "production"}
    with rig.running(rig.Process(command, directory / "log", environment)) as process:
        process.wait_for(ready_url, lambda: rig.answers_ok(ready_url))
        yield process.pid
