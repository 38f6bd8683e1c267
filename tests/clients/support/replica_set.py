"""Prints the URI of a new replica set, which lasts until standard input closes."""

import sys

import rig

with rig.replica_set() as mongo:
    print(mongo.uri, flush=True)
    sys.stdin.read()
