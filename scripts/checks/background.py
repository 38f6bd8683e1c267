"""What a replica does unasked, and whose success depends on how MongoDB is deployed."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from pymongo import MongoClient

import rig
from checks.calls import CallFailed, Connection, Json, total
from checks.verdict import expect

RIDERS = [f"rider-{number}" for number in range(12)]
# Well short of the minute after which MongoDB would end the transaction itself.
LOCK_PATIENCE_SECONDS = 30


def expect_locks_to_be_freed(uri: str) -> None:
    with rig.replicas(2, {"MONGODB_URI": uri, "MCP_RATE_LIMIT": "0"}) as (victim, survivor):
        # A kill can fall between transactions, which proves nothing.
        for _ in range(5):
            _kill_while_writing(victim)
            started = time.monotonic()
            with ThreadPoolExecutor(len(RIDERS)) as writers:
                list(writers.map(partial(_write_once_free, survivor), RIDERS))
            if swept := total(survivor, "trickbook_swept_transactions_total"):
                break
            victim.start()
            victim.wait_until_ready()
        seconds = time.monotonic() - started
        expect(f"a killed replica's riders could all write again after {seconds:.1f} s", swept)


def _write(connection: Connection, rider: str) -> None:
    connection.call("create_tricklist", {"title": f"List {time.time_ns()}"}, {"x-user-id": rider})


def _kill_while_writing(replica: rig.Replica) -> None:
    def write_until_cut(rider: str) -> None:
        connection = Connection(replica.port)
        with suppress(CallFailed):
            while True:
                _write(connection, rider)

    with ThreadPoolExecutor(len(RIDERS)) as writers:
        writers.map(write_until_cut, RIDERS)
        try:
            rig.wait_until("writes", lambda: total(replica, "trickbook_calls_total") > 40)
        finally:
            replica.kill()


def _write_once_free(replica: rig.Replica, rider: str) -> None:
    def written() -> bool:
        with suppress(CallFailed):
            _write(Connection(replica.port), rider)
            return True
        return False

    rig.wait_until(f"the lock of {rider}", written, LOCK_PATIENCE_SECONDS)


def expect_catalogue_to_follow(uri: str, situation: str) -> None:
    with rig.replicas(1, {"MONGODB_URI": uri}) as (replica,), MongoClient[Json](uri) as client:
        spots, connection = client["TrickList2"].spots, Connection(replica.port)

        def delay() -> str:
            spots.insert_one({"name": "Harbour ledge", "approvalStatus": "approved"})
            started, stored = time.monotonic(), spots.count_documents({})
            rig.wait_until(
                "a new spot to show",
                lambda: connection.call("search_spots", {"query": "ledge"}, {})["total"] == stored,
            )
            return f"{time.monotonic() - started:.1f}"

        print(f"ok: {situation}, new spots showed after {', '.join(delay() for _ in range(4))} s")
