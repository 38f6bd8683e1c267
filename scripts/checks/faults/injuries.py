"""The faults. Each strikes on entry, and is mended on exit."""

import random
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rig import Replica, ReplicaSet

# `failCommand` is how MongoDB's own tests cut connections.
MONGOD_OPTIONS = ["--setParameter", "enableTestCommands=1"]
# This is longer than a call's deadline, and than the sweeper leaves a transaction alone.
PAUSE_SECONDS = 6


@contextmanager
def replica_killed(_: ReplicaSet, replicas: list[Replica]) -> Iterator[None]:
    replica = random.choice(replicas)
    replica.kill()
    yield
    replica.start()
    replica.wait_until_ready()


@contextmanager
def replica_paused(_: ReplicaSet, replicas: list[Replica]) -> Iterator[None]:
    with random.choice(replicas).paused():
        time.sleep(PAUSE_SECONDS)
    yield


@contextmanager
def primary_paused(mongo: ReplicaSet, _: list[Replica]) -> Iterator[None]:
    with mongo.primary().paused():
        time.sleep(PAUSE_SECONDS)
    yield


@contextmanager
def primary_stepped_down(mongo: ReplicaSet, _: list[Replica]) -> Iterator[None]:
    mongo.primary().admin({"replSetStepDown": 6, "secondaryCatchUpPeriodSecs": 5, "force": True})
    yield


@contextmanager
def primary_killed(mongo: ReplicaSet, _: list[Replica]) -> Iterator[None]:
    node = mongo.primary()
    node.kill()
    yield
    node.start()
    node.wait_until_member()


@contextmanager
def database_connections_cut(mongo: ReplicaSet, _: list[Replica]) -> Iterator[None]:
    node = mongo.primary()
    commands = ["find", "insert", "update", "delete", "commitTransaction", "getMore"]
    cut = {"failCommands": commands, "closeConnection": True, "appName": "trickbook-mcp"}
    failpoint = {"configureFailPoint": "failCommand", "data": cut}
    before = node.admin({**failpoint, "mode": {"activationProbability": 0.02}})["count"]
    yield
    if node.admin({**failpoint, "mode": "off"})["count"] == before:
        sys.exit("FAILED: no connection was cut")


ALL = [
    replica_killed,
    replica_paused,
    primary_paused,
    primary_stepped_down,
    database_connections_cut,
    primary_killed,
]
