"""MongoDB replica sets and sharded clusters."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pymongo import MongoClient
from pymongo.errors import ConnectionFailure

from rig.process import Process, free_port, running, scratch, wait_until


class Node(Process):
    """One mongod or mongos."""

    def __init__(self, command: Sequence[str | Path], directory: Path) -> None:
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        listen = ["--bind_ip", "127.0.0.1", "--port", str(self.port), "--nounixsocket"]
        super().__init__([*command, *listen], directory / f"mongo-{self.port}.log")

    def admin(self, command: dict[str, Any]) -> dict[str, Any]:
        client: MongoClient[dict[str, Any]]
        with MongoClient(
            self.address, directConnection=True, serverSelectionTimeoutMS=2000
        ) as client:
            return client.admin.command(command)

    def hello(self) -> dict[str, Any]:
        """Empty while the node is down."""
        try:
            return self.admin({"hello": 1})
        except ConnectionFailure:
            return {}

    def wait_until_member(self) -> None:
        self.wait_for(
            f"{self.address} to be primary or secondary",
            lambda: any(map(self.hello().get, ("isWritablePrimary", "secondary"))),
        )


@dataclass(frozen=True)
class ReplicaSet:
    name: str
    nodes: list[Node]

    @property
    def hosts(self) -> str:
        return ",".join(node.address for node in self.nodes)

    @property
    def uri(self) -> str:
        return f"mongodb://{self.hosts}/?replicaSet={self.name}"

    def primary(self) -> Node:
        """Waits for an election if there is none."""
        return wait_until(
            f"a primary in {self.name}",
            lambda: next((n for n in self.nodes if n.hello().get("isWritablePrimary")), None),
        )


@dataclass(frozen=True)
class ShardedCluster:
    router: Node
    config: ReplicaSet
    shards: list[ReplicaSet]

    @property
    def uri(self) -> str:
        return f"mongodb://{self.router.address}/"

    @property
    def nodes(self) -> list[Node]:
        return [self.router, *(n for part in (self.config, *self.shards) for n in part.nodes)]


@contextmanager
def replica_set(
    size: int = 1, *, name: str = "rs0", options: Sequence[str] = ()
) -> Iterator[ReplicaSet]:
    """Yields once it is writable. `options` are further arguments for each mongod."""
    with scratch() as directory, ExitStack() as stack:
        nodes = []
        for index in range(size):
            data = directory / str(index)
            data.mkdir()
            command = ["mongod", "--replSet", name, "--dbpath", str(data)]
            command += ["--wiredTigerCacheSizeGB", "1", "--oplogSize", "1024", *options]
            nodes.append(stack.enter_context(running(Node(command, directory))))
        for node in nodes:
            node.wait_for("mongod to listen", node.hello)
        members = [{"_id": index, "host": node.address} for index, node in enumerate(nodes)]
        nodes[0].admin({"replSetInitiate": {"_id": name, "members": members}})
        for node in nodes:
            node.wait_until_member()
        cluster = ReplicaSet(name, nodes)
        cluster.primary()
        yield cluster


@contextmanager
def sharded_cluster(shards: int = 2, *, options: Sequence[str] = ()) -> Iterator[ShardedCluster]:
    """A mongos over one-node shards. No collection is sharded yet. `options` go to each mongod."""
    with scratch() as directory, ExitStack() as stack:
        config = stack.enter_context(replica_set(name="config0", options=["--configsvr", *options]))
        parts = [
            stack.enter_context(replica_set(name=f"shard{index}", options=["--shardsvr", *options]))
            for index in range(shards)
        ]
        mongos = ["mongos", "--configdb", f"{config.name}/{config.hosts}"]
        router = stack.enter_context(running(Node(mongos, directory)))
        router.wait_for("mongos to listen", router.hello)
        for part in parts:
            router.admin({"addShard": f"{part.name}/{part.hosts}"})
        yield ShardedCluster(router, config, parts)
