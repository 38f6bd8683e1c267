"""The service needs no more than the readWrite role on its own database."""

import secrets

from pymongo import MongoClient

import rig
from checks.background import expect_catalogue_to_follow, expect_locks_to_be_freed
from checks.calls import Json
from checks.verdict import expect


def main() -> None:
    with rig.scratch() as directory:
        password, key_file = secrets.token_hex(), directory / "key"
        key_file.touch(0o600)
        key_file.write_text(secrets.token_hex())
        with rig.replica_set(options=["--keyFile", str(key_file)]) as mongo:
            mongo.primary().admin({"createUser": "root", "pwd": password, "roles": ["root"]})
            with MongoClient[Json](mongo.uri, username="root", password=password) as root:
                root["TrickList2"].command("createUser", "mcp", pwd=password, roles=["readWrite"])
            uri = f"mongodb://mcp:{password}@{mongo.hosts}/TrickList2?replicaSet={mongo.name}"
            with rig.replicas(1, {"MONGODB_URI": uri}) as (replica,):
                log = replica.log.read_text()
                expect("start-up warns of nothing", '"WARN"' not in log, log)
            expect_catalogue_to_follow(uri, "as a readWrite user")
            expect_locks_to_be_freed(uri)


main()
