"""Runs a scenario of loadtest/k6 against replicas of our own."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import rig
from bench import proc

SCENARIOS = ("smoke", "mix", "calls", "storm", "ramp", "soak")


@dataclass(frozen=True)
class Outcome:
    calls: int
    checks: int
    failed_checks: int
    dropped: int
    """Actions that were due while every virtual user was still waiting for a reply."""
    memory: list[float]
    """The first replica's resident megabytes, each second."""
    problems: str | None

    def memory_by_quarter(self) -> list[float]:
        size, last = max(len(self.memory) // 4, 1), len(self.memory) - 1
        return [median(self.memory[min(index * size, last) :][:size]) for index in range(4)]

    def passed(self) -> "Outcome":
        if self.problems is not None:
            raise SystemExit(f"k6 failed:\n{self.problems}")
        return self


def run(
    scenario: str,
    replicas: Sequence[rig.Replica],
    settings: Mapping[str, object],
    samples: Path | None = None,
) -> Outcome:
    """`settings` are the LOAD_ variables; those that are `None` keep the scenario's default."""
    settings = {**settings, "LOAD_URL": ",".join(replica.url for replica in replicas)}
    # The caller's shell may hold a real token, or send k6's results somewhere.
    environment = {
        name: it for name, it in os.environ.items() if not name.startswith(("K6_", "LOAD_"))
    }
    environment |= {name: str(it) for name, it in settings.items() if it is not None}
    with rig.scratch() as directory:
        summary, log = directory / "summary.json", directory / "log"
        command = ["k6", "run", "--quiet", "--no-usage-report", f"--summary-export={summary}"]
        command += [f"--address=127.0.0.1:{rig.free_port()}", f"--log-output=file={log}"]
        if samples:
            command += [f"--out=csv=fileName={samples},timeFormat=unix_milli"]
        command.append(str(rig.ROOT / f"loadtest/k6/{scenario}.ts"))
        k6 = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        memory = []
        try:
            while k6.returncode is None:
                memory.append(proc.resident_mb(replicas[0].pid))
                with suppress(subprocess.TimeoutExpired):
                    k6.wait(1)
        finally:
            k6.kill()
        problems = log.read_text(errors="replace")[:3000] if k6.returncode else None
        if not summary.exists():
            raise SystemExit(f"k6 did not start:\n{problems}")
        metrics = json.loads(summary.read_text())["metrics"]
    checks = metrics["checks"]
    return Outcome(
        calls=metrics["http_reqs"]["count"],
        checks=checks["passes"] + checks["fails"],
        failed_checks=checks["fails"],
        dropped=metrics.get("dropped_iterations", {}).get("count", 0),
        memory=memory,
        problems=problems,
    )
