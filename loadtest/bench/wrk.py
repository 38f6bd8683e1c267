"""Checked load from wrk, which leaves far more of a small machine to the server than k6 does."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import rig
from bench.client import HEADERS
from bench.workload import Request


@dataclass(frozen=True)
class Load:
    calls: int
    seconds: float
    reply_bytes: int
    p50: float
    p99: float


def run(
    url: str, requests: Sequence[Request], seconds: float, connections: int, *, reuse: bool = True
) -> Load:
    """Ends the script at the first wrong reply. Without `reuse`, no request is sent twice."""
    if not shutil.which("wrk"):
        raise SystemExit("wrk is not on PATH. Debian and Homebrew have it as `wrk`.")
    patience = f"{seconds + 30:.0f}s"
    command = ["wrk", "--threads=1", f"--connections={connections}", f"--duration={patience}"]
    command += [f"--timeout={patience}", f"--script={Path(__file__).with_name('calls.lua')}"]
    command += [f"--header={name}: {value}" for name, value in HEADERS.items()]
    with rig.scratch() as directory:
        file = directory / "requests"
        file.write_text("".join(f"{it.rider}\t{it.params}\t{it.expected}\n" for it in requests))
        command += [url, "--", str(file), str(seconds), json.dumps(reuse)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode or not done.stdout.endswith("}\n"):
        raise SystemExit(f"The load on {url} failed:\n{done.stderr}{done.stdout}")
    return Load(**json.loads(done.stdout.splitlines()[-1]))
