"""CPU per call of the Node baseline, of ours and of the floor, side by side."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from statistics import mean

from bench import client, dataset, references
from bench.cost import Cost, Server, measure, middle
from bench.options import Options
from bench.report import micros, millis, note, table
from bench.stage import Stage, stage
from bench.workload import CALLS, Call, Request

CHECKED_REQUESTS = 20
# V8 needs several thousand calls to compile the SDK's path, which all calls share.
FIRST_WARM_UP_ROUNDS = 5
# What only our answers hold. The baseline also leaves out fields that are null.
ONLY_OURS = {"changeId", "replayed", "tricks", "unlinked", "truncated", "nextCursor", "total"}
# A rare word is often a village's name, which we also look up.
ONLY_OURS |= {"place", "distanceKm", "approximate"}


@dataclass
class Side:
    stage: Stage
    server: Server
    requests: list[Request]
    costs: list[Cost] = field(default_factory=list)
    totals: list[int] = field(default_factory=list)

    def measure(self, call: Call, options: Options) -> Cost:
        seconds, connections = options.seconds, options.connections
        cost = measure(
            self.stage, [self.server], self.requests, seconds, connections, writes=call.writes
        )
        # The next round goes on from here, so that a slow server meets all the queries too.
        turn = cost.load.calls % len(self.requests)
        self.requests = self.requests[turn:] + self.requests[:turn]
        return cost

    @property
    def total(self) -> float:
        return middle(self.costs, lambda cost: cost.total)


@dataclass(frozen=True)
class Contest:
    call: Call
    baseline: Side
    ours: Side
    floor: Side


def run(options: Options) -> str:
    with ExitStack() as stack:
        # A mongod each, so that neither pays for the other's indexes or change stream.
        theirs, ours = (stack.enter_context(stage(options.size())) for _ in range(2))
        baseline = stack.enter_context(references.baseline(theirs))
        [replica] = stack.enter_context(ours.replicas())
        floor = stack.enter_context(references.floor())

        warm_up = CALLS["knowledge"].requests(theirs.database)
        measure(theirs, [baseline], warm_up, FIRST_WARM_UP_ROUNDS * options.seconds, 8)
        contests = []
        for call in (CALLS[name] for name in options.calls):
            sides = [
                Side(at, server, call.requests(at.database))
                for at, server in ((theirs, baseline), (ours, Server(replica.url, replica.pid)))
            ]
            _check_alike(call, *sides)
            size = [side.measure(call, options) for side in sides][1].load.reply_bytes
            blank = [replace(request, expected="") for request in sides[1].requests[:1000]]
            bare = Side(ours, replace(floor, url=f"{floor.url}/{size}"), blank)
            contests.append(Contest(call, sides[0], sides[1], bare))

        for number in range(options.rounds):
            for it in contests:
                for side in (it.baseline, it.ours)[:: -1 if number % 2 else 1]:
                    side.costs.append(side.measure(it.call, options))
                brief = replace(options, seconds=options.seconds / 4)
                it.floor.costs.append(it.floor.measure(replace(it.call, writes=False), brief))
                figures = (micros(side.costs[-1].total) for side in (it.baseline, it.ours))
                note(f"round {number + 1}, {it.call.title}: {' against '.join(figures)} µs")
    return "\n".join(make(contests) for make in (_ratios, _shares, _latencies, _answers))


def _check_alike(call: Call, baseline: Side, ours: Side) -> None:
    """A cheaper answer must not be a poorer one, on either side."""
    for index in range(CHECKED_REQUESTS):
        a, b = (client.call(it.server.url, it.requests[index]) for it in (baseline, ours))
        if not _are_alike(a, b):
            raise SystemExit(f"The answers to {ours.requests[index].params} differ:\n{a}\n{b}")
        for side, answer in ((baseline, a), (ours, b)):
            side.totals += [answer["total"]] if "total" in answer else []
    if call.writes:
        for side in (baseline, ours):
            dataset.remove_added_tricks(side.stage.database)


def _are_alike(baseline: dataset.Document, ours: dataset.Document) -> bool:
    def fields(record: dataset.Document) -> set[str]:
        return {name for name, value in record.items() if value is not None}

    def rows(answer: dataset.Document) -> list[tuple[str, str, str]]:
        lists = answer["lists"]
        return sorted(
            (it["id"], row["name"], row["status"]) for it in lists for row in it["tricks"]
        )

    if fields(baseline) - ONLY_OURS != fields(ours) - ONLY_OURS:
        return False
    if "lists" in ours:
        return rows(baseline) == rows(ours)
    if "results" in ours:
        theirs = {result.get("id"): fields(result) for result in baseline["results"]}
        shared = [result for result in ours["results"] if "id" in result and result["id"] in theirs]
        return bool(theirs and ours["results"]) and all(
            fields(result) - ONLY_OURS == theirs[result["id"]] for result in shared
        )
    return bool(baseline["created"] and ours["created"])


def _ratios(contests: Sequence[Contest]) -> str:
    def row(it: Contest) -> list[str]:
        rounds = [a.total / b.total for a, b in zip(it.baseline.costs, it.ours.costs, strict=True)]
        ratio = it.baseline.total / it.ours.total
        return [
            it.call.title,
            micros(it.baseline.total),
            micros(it.ours.total),
            f"{ratio:.1f}",
            f"{min(rounds):.1f} to {max(rounds):.1f}",
        ]

    return table(["Call", "Baseline µs", "Ours µs", "Ratio", "Rounds"], map(row, contests))


def _shares(contests: Sequence[Contest]) -> str:
    def row(it: Contest) -> list[str]:
        node, ours, floor = (
            middle(side.costs, lambda cost: cost.server)
            for side in (it.baseline, it.ours, it.floor)
        )
        theirs, mongod = (
            middle(side.costs, lambda cost: cost.mongod) for side in (it.baseline, it.ours)
        )
        shares = map(micros, (node, theirs, ours, mongod, floor))
        return [it.call.title, *shares, f"{ours / floor:.1f}"]

    header = ["Node µs", "Its mongod µs", "Replica µs", "Our mongod µs", "Floor µs"]
    return table(["Call", *header, "Replica ÷ floor"], map(row, contests))


def _latencies(contests: Sequence[Contest]) -> str:
    def cells(side: Side) -> list[str]:
        return [
            millis(middle(side.costs, lambda cost: cost.load.p50)),
            millis(middle(side.costs, lambda cost: cost.load.p99)),
            f"{middle(side.costs, lambda cost: cost.load.calls / cost.load.seconds):,.0f}",
        ]

    header = ["Baseline p50 ms", "p99 ms", "Calls/s", "Our p50 ms", "p99 ms", "Calls/s"]
    rows = ([it.call.title, *cells(it.baseline), *cells(it.ours)] for it in contests)
    return table(["Call", *header], rows)


def _answers(contests: Sequence[Contest]) -> str:
    def cells(side: Side) -> list[str]:
        size = middle(side.costs, lambda cost: cost.load.reply_bytes)
        return [f"{size:,.0f}", f"{mean(side.totals):,.1f}" if side.totals else ""]

    header = ["Baseline's reply, bytes", "Mean `total`", "Our reply, bytes", "Mean `total`"]
    rows = ([it.call.title, *cells(it.baseline), *cells(it.ours)] for it in contests)
    return table(["Call", *header], rows)
