"""Runs the black-box tests, the sweeper and the change stream through mongos on two shards."""

import argparse
import os
import subprocess

import rig
from checks.background import expect_catalogue_to_follow, expect_locks_to_be_freed
from checks.sharding import sharded
from checks.verdict import expect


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
