"""What many times the data does to start-up, memory, a rider's calls and following changes."""

import random
import time
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

import rig
from bench import client, dataset, k6, proc
from bench.cost import Server, Spent, measure, metered
from bench.options import Options
from bench.report import note, table
from bench.stage import Stage, restart, stage
from bench.workload import CALLS, Request

CHANGES_A_SECOND = 5


def run(options: Options) -> str:
    figures: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    with ExitStack() as stack:
        stages = [stack.enter_context(stage(options.size(it))) for it in (1, options.times)]
        sides = [(at, stack.enter_context(at.replicas())[0]) for at in stages]

        for _ in range(options.rounds):
            for index, (_, replica) in enumerate(sides):
                figures["Ready, ms"][index].append(restart(replica) * 1000)
                figures["Memory when ready, MB"][index].append(proc.resident_mb(replica.pid))

        for call in (CALLS[name] for name in options.calls):
            note(call.title)
            # The large catalogue's own words are not those of real names.
            source = [at if call.by_rider else stages[0] for at in stages]
            requests = [call.requests(at.database) for at in source]
            for number in range(options.rounds + 1):
                for index, (at, replica) in enumerate(sides):
                    servers = [Server(replica.url, replica.pid)]
                    load = (requests[index], options.seconds, options.connections)
                    cost = measure(at, servers, *load, writes=call.writes)
                    if number:
                        figures[f"{call.title}, µs"][index].append(cost.total * 1e6)

        note("catalogue changes")
        for index, (at, replica) in enumerate(sides):
            for title, rate in (("At rest", 0), ("Under changes", CHANGES_A_SECOND)):
                spent = _trickle(at, replica, rate, 5 * options.seconds)
                for who, cpu in (("replica", spent.server), ("mongod", spent.mongod)):
                    figures[f"{title}, {who}, % of a core"][index].append(100 * cpu / spent.seconds)
            figures["Peak memory, MB"][index].append(proc.peak_mb(replica.pid))

        note("query plans")
        plans = _plans(*sides[1], options.seconds)

    def row(title: str, small: float, large: float) -> list[str]:
        digits = 1 if "%" in title else 0
        growth = f"{large / small:.1f}" if small else ""
        return [title, f"{small:,.{digits}f}", f"{large:,.{digits}f}", growth]

    rows = (row(title, *map(median, both)) for title, both in figures.items())
    return f"{table(['Measure', 'The data', f'{options.times} times', 'Growth'], rows)}\n{plans}"


def _trickle(at: Stage, replica: rig.Replica, rate: int, seconds: float) -> Spent:
    """Edits spots as the app would, and checks that the replica kept up."""
    ids = at.database.spots.distinct("_id") if rate else []
    with metered(at, [replica.pid]) as spent:
        ends = time.monotonic() + seconds
        for number, spot in enumerate(random.sample(ids, int(rate * seconds)), 1):
            text = f"Resurfaced, edit {number}"
            at.database.spots.update_one({"_id": spot}, {"$set": {"description": text}})
            time.sleep(max(0, ends - seconds + number / rate - time.monotonic()))
        time.sleep(max(0, ends - time.monotonic()))
    if rate:
        last = Request(dataset.rider_id(0), "get_spot", {"id": str(spot)}, text)
        replica.wait_for(
            "the last change",
            lambda: client.call(replica.url, last)["spot"]["description"] == text,
            30,
        )
    return spent


def _plans(at: Stage, replica: rig.Replica, seconds: float) -> str:
    """MongoDB's profiler, over every tool and then the mix. A collection scan ends the script."""
    at.database.create_collection("system.profile", capped=True, size=1 << 29)
    at.database.command("profile", 2)
    riders = {"LOAD_RIDERS": at.size.riders, "LOAD_SECONDS": seconds}
    for scenario in ("smoke", "mix"):
        k6.run(scenario, [replica], riders).passed()
    at.database.command("profile", 0)

    # The change stream reads the oplog in order, and is on no call's path.
    on_a_path = {"planSummary": {"$exists": True}, "ns": {"$not": {"$regex": r"\$cmd"}}}
    most = {field: {"$max": f"${field}"} for field in ("keysExamined", "docsExamined")}
    groups = at.database["system.profile"].aggregate(
        [
            {"$match": {"appName": "trickbook-mcp", **on_a_path}},
            {"$group": {"_id": ["$ns", "$planSummary"], "count": {"$sum": 1}, **most}},
            {"$sort": {"_id": 1}},
        ]
    )
    rows = [
        [f"`{it['_id'][0].partition('.')[2]}`", f"`{it['_id'][1]}`"]
        + [f"{it[field]:,}" for field in ("count", *most)]
        for it in groups
    ]
    plans = table(
        ["Collection", "Plan", "Queries", "Most keys read", "Most documents"], sorted(rows)
    )
    if not rows or "COLLSCAN" in plans:
        raise SystemExit(f"The profiler saw a collection scan, or no query at all:\n{plans}")
    return plans
