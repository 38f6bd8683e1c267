"""Runs the MongoDB steps of docs/backup.md as they are written, while riders write."""

import os
import re
import secrets
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from pymongo import MongoClient
from pymongo.database import Database

import rig
from checks.calls import CallFailed, Connection, Json
from checks.verdict import attempt, expect, output

PASSWORD = secrets.token_hex()
WRITERS = 4


def documented_steps() -> list[str]:
    """The shell blocks that make the user, take the dump and restore it."""
    section = (rig.ROOT / "docs/backup.md").read_text().split("\n## MongoDB\n")[1]
    return re.findall(r"```sh\n(.*?)```", section, re.S)


def run_step(step: str, directory: Path) -> None:
    # mongosh keeps its settings under HOME, and reports its use unless they say not to.
    settings = directory / ".mongodb/mongosh/config"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text('{"enableTelemetry": false, "updateURL": ""}')
    output("env", f"--chdir={directory}", f"HOME={directory}", "bash", "-eu", "-c", step)


@contextmanager
def guarded_mongodb(directory: Path) -> Iterator[str]:
    """Yields the service's URI, and sets the variables that the steps read."""
    key_file = directory / "key"
    key_file.touch(0o600)
    key_file.write_text(secrets.token_hex())
    with rig.replica_set(options=["--keyFile", str(key_file)]) as mongo:

        def uri_of(user: str, database: str = "") -> str:
            return f"mongodb://{user}:{PASSWORD}@{mongo.hosts}/{database}?replicaSet={mongo.name}"

        mongo.primary().admin({"createUser": "root", "pwd": PASSWORD, "roles": ["root"]})
        with MongoClient[Json](uri_of("root")) as root:
            root["TrickList2"].command("createUser", "mcp", pwd=PASSWORD, roles=["readWrite"])
        os.environ.update(
            ADMIN_URI=uri_of("root"), BACKUP_URI=uri_of("backup"), BACKUP_PASSWORD=PASSWORD
        )
        yield uri_of("mcp", "TrickList2")


def bearer(token: str) -> dict[str, str]:
    return {"authorization": f"Bearer {token}"}


def new_list(title: str) -> Json:
    return {"title": title, "tricks": ["Ollie", "Kickflip"], "idempotency_key": title}


@contextmanager
def riders_writing(replica: rig.Replica, tokens: list[str]) -> Iterator[None]:
    stop = threading.Event()

    def write(token: str) -> None:
        connection = Connection(replica.port)
        while not stop.wait(0.05):
            connection.call("create_tricklist", new_list(secrets.token_hex()), bearer(token))

    with ThreadPoolExecutor(len(tokens)) as writers:
        writing = [writers.submit(write, token) for token in tokens]
        try:
            yield
        finally:
            stop.set()
    for writer in writing:
        writer.result()


def expect_one_moment(database: Database[Json], lists_before_dump: int) -> None:
    lists, rows, receipts = (
        database[name].count_documents({}) for name in ("tricklists", "tricks", "mcp_receipts")
    )
    expect("writes went on during the dump", lists > lists_before_dump, lists)
    is_whole = rows == 2 * lists and receipts == lists
    expect(f"each of {lists} lists has its rows and receipt", is_whole, (rows, receipts))
    names = [it["name"] for it in database.users.find()]
    expect("the app's own collection is rolled back too", names == ["before"], names)
    expect("a collection made since is gone", "newer" not in database.list_collection_names())


def expect_service_to_go_on(replica: rig.Replica, kept: str, revoked: str) -> None:
    connection = Connection(replica.port)
    again = connection.call("create_tricklist", new_list("Before"), bearer(kept))
    expect("a token still works, and a write from before is replayed", again["replayed"])
    lists = connection.call("get_user_tricklists", {}, bearer(kept))["lists"]
    expect("what was written since is gone", [it["name"] for it in lists] == ["Before"], lists)
    try:
        outcome = str(connection.call("get_user_tricklists", {}, bearer(revoked)))
    except CallFailed as failure:
        outcome = failure.code
    expect("a token that was revoked since stays so", outcome == "http_401", outcome)


def main() -> None:
    make_user, dump, restore = documented_steps()
    with rig.scratch() as directory, guarded_mongodb(directory) as uri:

        def command(*arguments: str) -> str:
            store = ["--mongodb-uri", uri, "--mongodb-database=TrickList2"]
            return output(rig.binary(), *arguments, *store).strip()

        command("seed")
        kept, revoked = command("token", "issue", "ana"), command("token", "issue", "ana")
        others = [command("token", "issue", f"rider-{number}") for number in range(WRITERS)]
        database = MongoClient[Json](uri)["TrickList2"]
        database.users.insert_one({"name": "before"})
        settings = {"MONGODB_URI": uri, "MCP_AUTH": "token"}

        with rig.replicas(1, settings) as (replica,):
            connection = Connection(replica.port)
            connection.call("create_tricklist", new_list("Before"), bearer(kept))
            own_user = uri.replace("/TrickList2?", "/?authSource=TrickList2&")
            refused = attempt("mongodump", f"--uri={own_user}", "--oplog", f"--out={directory}/no")
            expect("the service's own user cannot take the dump", refused.returncode)
            run_step(make_user, directory)
            with riders_writing(replica, others):
                lists_before_dump = database.tricklists.count_documents({})
                run_step(dump, directory)
            connection.call("create_tricklist", new_list("After"), bearer(kept))
        command("token", "revoke", revoked)
        database.users.update_one({}, {"$set": {"name": "after"}})
        database.newer.insert_one({})

        run_step(restore, directory)
        expect_one_moment(MongoClient[Json](uri)["TrickList2"], lists_before_dump)
        with rig.replicas(1, settings) as (replica,):
            expect_service_to_go_on(replica, kept, revoked)


main()
