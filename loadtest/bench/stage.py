"""A loaded MongoDB, and servers on it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pymongo import MongoClient
from pymongo.database import Database

import rig
from bench import client, dataset
from bench.dataset import Document
from bench.report import note

# The limiter does its work on every call, but never refuses one.
UNLIMITED = {"MCP_RATE_LIMIT": "1000000"}


@dataclass(frozen=True)
class Stage:
    uri: str
    mongod: rig.Node
    database: Database[Document]
    size: dataset.Size

    @property
    def settings(self) -> dict[str, str]:
        return {"MONGODB_URI": self.uri, **UNLIMITED}

    @contextmanager
    def replicas(self, count: int = 1, model: Path | None = None) -> Iterator[list[rig.Replica]]:
        with rig.replicas(count, {**self.settings, **model_settings(model)}) as started:
            if model:
                for replica in started:
                    wait_for_model(replica)
            yield started


def model_settings(model: Path | None) -> dict[str, str]:
    return {"MCP_EMBEDDINGS": "true", "MCP_MODEL_DIR": str(model)} if model else {}


def wait_for_model(replica: rig.Replica) -> None:
    replica.wait_for("the model", lambda: client.get(f"{replica.origin}/ready")["embeddings"])


@contextmanager
def stage(size: dataset.Size) -> Iterator[Stage]:
    """One mongod as a replica set."""
    mongo: MongoClient[Document]
    with rig.replica_set() as cluster, MongoClient(cluster.uri) as mongo:
        database: Database[Document] = mongo[dataset.DATABASE]
        dataset.load(cluster.uri, database, size)
        # Otherwise the first checkpoint of all this lands in some round.
        mongo.admin.command("fsync")
        spots, tricks = (database[it].count_documents({}) for it in ("spots", "trickipedia"))
        note(f"loaded {spots:,} spots, {tricks} tricks and {size.riders:,} riders")
        yield Stage(cluster.uri, cluster.nodes[0], database, size)


def restart(replica: rig.Replica) -> float:
    """Seconds from starting the process to its first 200 on /ready."""
    replica.kill()
    started = time.monotonic()
    replica.start()
    # The rig's own wait looks too seldom to time this.
    while not rig.answers_ok(f"{replica.origin}/ready"):
        if time.monotonic() - started > 30:
            replica.wait_until_ready()
        time.sleep(0.01)
    return time.monotonic() - started
