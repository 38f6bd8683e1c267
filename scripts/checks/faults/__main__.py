"""Sends keyed writes through three replicas to three MongoDB nodes, while they fail."""

import argparse
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from bson import ObjectId
from pymongo import MongoClient
from pymongo.database import Database

import rig
from checks.calls import Json, total
from checks.faults import injuries
from checks.faults.audit import audit
from checks.faults.workload import WRITES_PER_EPISODE, Acknowledgement, Workload
from checks.verdict import expect


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check faults", description=__doc__)
    parser.add_argument("--writes", type=int, default=200_000)
    parser.add_argument("--clients", type=int, default=48, help="writes in flight")
    parser.add_argument("--rounds", type=int, default=3, help="how often each fault strikes")
    options = parser.parse_args()
    faults = injuries.ALL * options.rounds
    episodes = options.writes // WRITES_PER_EPISODE
    if not faults or episodes < len(faults) * options.clients * 2:
        parser.error("too few writes to keep every client busy during every fault")

    with (
        rig.replica_set(3, options=injuries.MONGOD_OPTIONS) as mongo,
        rig.replicas(3, {"MONGODB_URI": mongo.uri, "MCP_RATE_LIMIT": "0"}) as replicas,
        MongoClient[Json](mongo.uri) as client,
    ):
        workload = Workload([replica.port for replica in replicas])
        clients = ThreadPoolExecutor(options.clients)
        try:
            for index, fault in enumerate(faults):
                started = time.monotonic()
                share = range(
                    episodes * index // len(faults), episodes * (index + 1) // len(faults)
                )
                work = [clients.submit(workload.episode, number) for number in share]
                # By progress and not by the clock, so it strikes mid-write on any machine.
                work[len(work) // 5].result()
                with fault(mongo, replicas):
                    for episode in work:
                        episode.result()
                print(f"{fault.__name__}: {time.monotonic() - started:.0f} s")
        finally:
            clients.shutdown(cancel_futures=True)
        print(workload.ledger.summary())
        expect_batches(replicas)
        acknowledged, database = workload.ledger.acknowledged, client["TrickList2"]
        findings = audit(acknowledged, database)
        expect("none lost, none doubled, no orphan", not findings, "\n".join(findings[:50]))
        expect_diaries_to_add_up(workload, database)
        expect_audit_to_notice_damage(acknowledged, database)


def expect_batches(replicas: list[rig.Replica]) -> None:
    """A replica counts from its last start."""
    batches, calls = (
        sum(total(replica, f"trickbook_store_{name}_total", 'kind="write"') for replica in replicas)
        for name in ("batches", "batched_calls")
    )
    print(f"at least {calls:.0f} writes went in {batches:.0f} shared transactions")
    expect("writes shared transactions", calls > batches)


def expect_diaries_to_add_up(workload: Workload, database: Database[Json]) -> None:
    stored = Counter(session["rider"] for session in database.mcp_sessions.find())
    wrong = [rider for rider, count in stored.items() if workload.diary_total(rider) != count]
    expect("each diary's total is its number of sessions", not wrong, " ".join(wrong[:50]))


def expect_audit_to_notice_damage(
    acknowledged: list[Acknowledgement], database: Database[Json]
) -> None:
    def kinds() -> set[str]:
        return {finding.partition(":")[0] for finding in audit(acknowledged, database)}

    row = next(database.tricks.find())
    database.tricks.delete_one({"_id": row["_id"]})
    expect("the audit fails when a row is removed", kinds() == {"lost", "orphan"})
    twin = {**row, "_id": ObjectId()}
    database.tricks.insert_many([row, twin])
    expect("the audit fails when a row is doubled", kinds() == {"doubled", "orphan"})
    database.tricks.delete_one({"_id": twin["_id"]})
    database.companion_profiles.update_one({}, {"$inc": {"interactionCount": 1}})
    expect("the audit fails when a count is doubled", kinds() == {"doubled"})


main()
