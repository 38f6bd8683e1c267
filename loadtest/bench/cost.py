"""CPU per call: what the servers and mongod spend during a load, over its calls."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median

from bench import dataset, proc, wrk
from bench.stage import Stage
from bench.workload import Request

# A replica's change stream reads past the writes at its next poll, which is part of their cost.
NEXT_POLL_SECONDS = 0.6


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


@dataclass
class Spent:
    """CPU seconds, and the operations and documents read that mongod counted."""

    server: float = 0
    mongod: float = 0
    operations: int = 0
    documents: int = 0
    seconds: float = 0


@dataclass(frozen=True)
class Cost:
    spent: Spent
    load: wrk.Load

    @property
    def server(self) -> float:
        return self.spent.server / self.load.calls

    @property
    def mongod(self) -> float:
        return self.spent.mongod / self.load.calls

    @property
    def total(self) -> float:
        return self.server + self.mongod


def middle(costs: Sequence[Cost], figure: Callable[[Cost], float]) -> float:
    return median(map(figure, costs))


@contextmanager
def metered(stage: Stage, pids: Sequence[int]) -> Iterator[Spent]:
    """The figures are filled in when the block ends."""

    def counters() -> tuple[int, int]:
        status = stage.database.command("serverStatus")
        read = status["metrics"]["queryExecutor"]["scannedObjects"]
        return sum(status["opcounters"].values()), read

    def clocks() -> tuple[float, float, float]:
        servers = sum(map(proc.cpu_seconds, pids))
        return servers, proc.cpu_seconds(stage.mongod.pid), time.monotonic()

    spent = Spent()
    counted, before = counters(), clocks()
    yield spent
    spent.server, spent.mongod, spent.seconds = (
        end - start for start, end in zip(before, clocks(), strict=True)
    )
    operations, documents = counters()
    spent.operations, spent.documents = operations - counted[0] - 1, documents - counted[1]


def measure(
    stage: Stage,
    servers: Sequence[Server],
    requests: Sequence[Request],
    seconds: float,
    connections: int,
    *,
    writes: bool = False,
) -> Cost:
    """Deals the requests out to `servers`, each with `connections`. Writes are then taken back."""

    def drive(index: int) -> wrk.Load:
        share = requests[index :: len(servers)]
        return wrk.run(servers[index].url, share, seconds, connections, reuse=not writes)

    with metered(stage, list({it.pid for it in servers})) as spent, ThreadPoolExecutor() as pool:
        loads = list(pool.map(drive, range(len(servers))))
        time.sleep(NEXT_POLL_SECONDS if writes else 0)
    if writes:
        dataset.remove_added_tricks(stage.database)
        time.sleep(2 * NEXT_POLL_SECONDS)
    slowest = max(loads, key=lambda load: load.p99)
    calls = sum(load.calls for load in loads)
    return Cost(
        spent, wrk.Load(calls, slowest.seconds, slowest.reply_bytes, slowest.p50, slowest.p99)
    )
