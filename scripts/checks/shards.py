"""Runs the black-box tests, the sweeper and the change stream through mongos on two shards."""

import argparse
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import rig
from checks.background import expect_catalogue_to_follow, expect_locks_to_be_freed
from checks.verdict import expect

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


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check shards", description=__doc__)
    parser.add_argument(
        "tests",
        nargs="*",
        default=["cargo", "test", "--locked", "--test", "it", "mongodb"],
        help="another command that runs the tests",
    )
    tests = parser.parse_args().tests

    with sharded() as cluster:
        expect_catalogue_to_follow(cluster.uri, "with MongoDB's defaults")
    with sharded("--setParameter", "periodicNoopIntervalSecs=1") as cluster:
        expect_catalogue_to_follow(cluster.uri, "with periodicNoopIntervalSecs=1")
        expect_locks_to_be_freed(cluster.uri)
        settings = {"TRICKBOOK_TEST_MONGODB_URI": cluster.uri, "TRICKBOOK_TEST_SHARDED": "1"}
        ran = subprocess.run(tests, cwd=rig.ROOT, env={**os.environ, **settings}, check=False)
        expect("the black-box tests pass through mongos", ran.returncode == 0)


main()
