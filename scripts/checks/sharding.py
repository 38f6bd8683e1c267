"""A sharded cluster with the documented keys."""

from collections.abc import Iterator
from contextlib import contextmanager

import rig

SHARD_KEYS = {
    "tricklists": "user.$id",
    "tricks": "list_id",
    "spotlists": "userId",
    "companion_profiles": "userId",
    "mcp_trick_history": "rider",
    "mcp_sessions": "rider",
    "mcp_diary_index": "rider",
    "mcp_spots": "rider",
    "mcp_receipts": "rider",
    "mcp_tokens": "rider",
    "mcp_links": "rider",
    "mcp_link_codes": "rider",
    "mcp_link_guesses": "_id",
    "mcp_locks": "_id",
    "mcp_vectors": "_id",
}


@contextmanager
def sharded(*options: str) -> Iterator[rig.ShardedCluster]:
    with rig.sharded_cluster(options=options) as cluster:
        for name, key in SHARD_KEYS.items():
            cluster.router.admin({"shardCollection": f"TrickList2.{name}", "key": {key: "hashed"}})
        yield cluster
