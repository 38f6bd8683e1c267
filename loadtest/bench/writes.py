"""What a write costs alone and in a crowd, on SQLite, a replica set and two shards."""

import itertools
import random
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median

import rig
from bench import dataset, proc, wrk
from bench.dataset import Document
from bench.options import Options
from bench.report import micros, note, table
from bench.workload import Request
from checks.calls import total
from checks.sharding import sharded

CROWDS = (1, 16)
WRITES_PER_RIDER = 50
TRICKS = [f"Trick {number}" for number in range(60)]
SETTINGS = {"MCP_RATE_LIMIT": "1000000"}


@dataclass(frozen=True)
class Deployment:
    replica: rig.Replica
    database_pids: Sequence[int]

    def cpu_seconds(self) -> float:
        return sum(map(proc.cpu_seconds, [self.replica.pid, *self.database_pids]))


@dataclass(frozen=True)
class Round:
    cpu_seconds: float
    calls_per_second: float
    calls_per_transaction: float


@contextmanager
def _sqlite() -> Iterator[Deployment]:
    with rig.replicas(1, SETTINGS) as [replica]:
        yield Deployment(replica, [])


@contextmanager
def _replica_set() -> Iterator[Deployment]:
    with rig.replica_set() as set_, rig.replicas(1, {**SETTINGS, "MONGODB_URI": set_.uri}) as [it]:
        yield Deployment(it, [node.pid for node in set_.nodes])


@contextmanager
def _shards() -> Iterator[Deployment]:
    with sharded() as cluster, rig.replicas(1, {**SETTINGS, "MONGODB_URI": cluster.uri}) as [it]:
        yield Deployment(it, [node.pid for node in cluster.nodes])


STORES = {"SQLite": _sqlite, "A replica set": _replica_set, "Two shards": _shards}


def _keyed(rider: str, tool: str, arguments: Document) -> Request:
    keyed = {**arguments, "idempotency_key": str(uuid.uuid4())}
    return Request(rider, tool, keyed, '"created":true')


def _add(rider: str) -> Request:
    arguments = {"list_name": "List 0", "trick_name": uuid.uuid4().hex[:12]}
    return _keyed(rider, "add_trick_to_list", arguments)


def _session(rider: str) -> Request:
    tricks = [{"name": name, "landed": 3, "attempts": 20} for name in random.sample(TRICKS[:4], 2)]
    arguments = {"spot": "The car park", "minutes": 60, "notes": uuid.uuid4().hex, "tricks": tricks}
    return _keyed(rider, "log_session", arguments)


WRITES = {"Add a trick": _add, "Log a session": _session}


def run(options: Options) -> str:
    rows = []
    for store, deploy in STORES.items():
        with deploy() as deployment:
            cases = list(itertools.product(WRITES, CROWDS))
            rounds: dict[tuple[str, int], list[Round]] = {case: [] for case in cases}
            for _, (title, crowd) in itertools.product(range(options.rounds), cases):
                measured = _measure(deployment, WRITES[title], crowd, options.seconds)
                rounds[title, crowd].append(measured)
                note(f"{store}, {title}, {crowd} at once: {micros(measured.cpu_seconds)} µs")
        for title in WRITES:
            alone, crowded = (rounds[title, crowd] for crowd in CROWDS)
            size = median(it.calls_per_transaction for it in crowded)
            rows.append(
                [f"{store}: {title.lower()}", *_cells(alone), *_cells(crowded), f"{size:.1f}"]
            )
    header = [
        "Write",
        "Alone, µs",
        "Calls/s",
        "16 at once, µs",
        "Calls/s",
        "Calls in a transaction",
    ]
    return table(header, rows)


def _cells(rounds: Sequence[Round]) -> list[str]:
    rate = median(it.calls_per_second for it in rounds)
    return [micros(median(it.cpu_seconds for it in rounds)), f"{rate:,.0f}"]


def _new_riders(url: str) -> list[str]:
    """Each has three lists of 20 tricks and one session, so that every round starts alike."""
    riders = [uuid.uuid4().hex for _ in range(dataset.RIDERS)]
    for number in range(3):
        arguments = {"title": f"List {number}", "tricks": TRICKS[number::3]}
        lists = [_keyed(rider, "create_tricklist", arguments) for rider in riders]
        wrk.run(url, lists, 60, 16, reuse=False)
    wrk.run(url, [_session(rider) for rider in riders], 60, 16, reuse=False)
    return riders


def _measure(at: Deployment, write: Callable[[str], Request], crowd: int, seconds: float) -> Round:
    def calls_spared_a_commit() -> float:
        calls = total(at.replica, "trickbook_store_batched_calls_total", 'kind="write"')
        return calls - total(at.replica, "trickbook_store_batches_total", 'kind="write"')

    requests = [write(rider) for rider in _new_riders(at.replica.url) * WRITES_PER_RIDER]
    spared, cpu_seconds = calls_spared_a_commit(), at.cpu_seconds()
    load = wrk.run(at.replica.url, requests, seconds, crowd, reuse=False)
    cpu_seconds = at.cpu_seconds() - cpu_seconds
    transactions = load.calls - (calls_spared_a_commit() - spared)
    return Round(cpu_seconds / load.calls, load.calls / load.seconds, load.calls / transactions)
