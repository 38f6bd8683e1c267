"""Real MongoDB clusters and service replicas on free loopback ports, for scripts.

    with rig.replica_set(3) as mongo, rig.replicas(3, {"MONGODB_URI": mongo.uri}) as service:
        print([(replica.pid, replica.url) for replica in service])

`mongod` and `mongos` come from PATH, and the service from TRICKBOOK_BIN.
"""

from rig.mongo import Node, ReplicaSet, ShardedCluster, replica_set, sharded_cluster
from rig.process import ROOT, Process, free_port, running, scratch, wait_until
from rig.service import Replica, answers_ok, binary, replicas

__all__ = [
    "ROOT",
    "Node",
    "Process",
    "Replica",
    "ReplicaSet",
    "ShardedCluster",
    "answers_ok",
    "binary",
    "free_port",
    "replica_set",
    "replicas",
    "running",
    "scratch",
    "sharded_cluster",
    "wait_until",
]
