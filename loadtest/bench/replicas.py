"""Database work per call with one replica and with three, and what that means for a large site."""

import time
from collections import defaultdict
from dataclasses import astuple, dataclass
from math import ceil
from statistics import median

import rig
from bench import k6
from bench.cost import Server, Spent, measure, metered
from bench.options import Options
from bench.report import micros, note, table
from bench.stage import Stage, stage
from bench.workload import CALLS

MANY = 3
MIX = "The mix"
WARM_UP_SECONDS = 2
# Replicas go on sharing a change stream for a while after the last write.
RELAY_ENDS_SECONDS = 5
# What the estimate assumes.
REPLICA_CORES = 2
SHARD_CORES = 8
UTILISATION = 0.6


@dataclass(frozen=True)
class PerCall:
    operations: float
    documents: float
    mongod: float
    server: float

    @classmethod
    def of(cls, spent: Spent, calls: int, idle: Spent) -> "PerCall":
        """The counts leave out the polling that goes on with no calls at all. CPU does not."""
        scale = spent.seconds / idle.seconds
        operations = spent.operations - idle.operations * scale
        documents = spent.documents - idle.documents * scale
        return cls(*(it / calls for it in (operations, documents, spent.mongod, spent.server)))

    @classmethod
    def middle(cls, rounds: list["PerCall"]) -> "PerCall":
        return cls(*map(median, zip(*map(astuple, rounds), strict=True)))


def run(options: Options) -> str:
    rounds: dict[str, dict[int, list[PerCall]]] = defaultdict(lambda: defaultdict(list))
    idle: dict[int, list[Spent]] = defaultdict(list)
    model = options.fetched_model() if options.model else None
    with stage(options.size()) as at:
        for number in range(options.rounds):
            for count in (1, MANY)[:: -1 if number % 2 else 1]:
                note(f"round {number + 1}, replicas: {count}")
                with at.replicas(count, model) as replicas:
                    at_rest, costs = _round(at, replicas, options)
                idle[count].append(at_rest)
                for title, cost in costs.items():
                    rounds[title][count].append(cost)

    def row(title: str) -> list[str]:
        both = [PerCall.middle(rounds[title][count]) for count in (1, MANY)]
        return [
            title,
            *(f"{it.operations:z.2f}" for it in both),
            *(f"{it.documents:z.1f}" for it in both),
            *(micros(it.mongod) for it in both),
            *(micros(it.server) for it in both),
        ]

    def resting(count: int) -> list[str]:
        operations = median(it.operations / it.seconds for it in idle[count])
        cpu = median(it.mongod / it.seconds for it in idle[count])
        return [str(count), f"{operations:.1f}", f"{100 * cpu:.1f}"]

    measures = ("Operations", "Documents", "mongod µs", "Replicas µs")
    header = [f"{measure}, {count}" for measure in measures for count in (1, MANY)]
    rest = ["Replicas at rest", "Operations a second", "mongod, % of a core"]
    tables = [table(["Call", *header], map(row, rounds)), table(rest, map(resting, (1, MANY)))]
    return "\n".join([*tables, _estimate(PerCall.middle(rounds[MIX][1]))])


def _round(
    at: Stage, replicas: list[rig.Replica], options: Options
) -> tuple[Spent, dict[str, PerCall]]:
    pids, costs = [replica.pid for replica in replicas], {}
    # One replica gets the connections that three share.
    servers = [Server(it.url, it.pid) for it in (replicas * MANY)[:MANY]]
    connections = ceil(options.connections / MANY)
    mix = {"LOAD_VUS": options.connections, "LOAD_SECONDS": options.seconds}
    k6.run("mix", replicas, mix).passed()
    time.sleep(RELAY_ENDS_SECONDS)
    with metered(at, pids) as idle:
        time.sleep(options.seconds)
    for call in (CALLS[name] for name in options.calls):
        requests = call.requests(at.database)
        # The first second of writes goes before the replicas have come to share a change stream.
        for seconds in (WARM_UP_SECONDS, options.seconds):
            cost = measure(at, servers, requests, seconds, connections, writes=call.writes)
        costs[call.title] = PerCall.of(cost.spent, cost.load.calls, idle)
    with metered(at, pids) as spent:
        outcome = k6.run("mix", replicas, {**mix, "LOAD_SECONDS": 3 * options.seconds}).passed()
    return idle, {**costs, MIX: PerCall.of(spent, outcome.calls, idle)}


def _estimate(mix: PerCall) -> str:
    def row(rate: int) -> list[str]:
        server, mongod = rate * mix.server, rate * mix.mongod
        replicas = ceil(server / UTILISATION / REPLICA_CORES)
        shards = ceil(mongod / UTILISATION / SHARD_CORES)
        return [f"{rate:,}", f"{server:.1f}", str(replicas), f"{mongod:.1f}", str(shards)]

    header = [
        "Calls a second (estimate)",
        "Busy replica cores",
        f"Replicas of {REPLICA_CORES} cores",
        "Busy mongod cores",
        f"Shards of {SHARD_CORES} cores",
    ]
    return table(header, map(row, (10_000, 100_000)))
