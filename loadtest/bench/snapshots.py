"""Copies of a data folder, in either store, that can be put back as they were."""

import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bson.raw_bson import RawBSONDocument
from pymongo import MongoClient
from pymongo.database import Database

import rig
from bench.dataset import DATABASE


@dataclass(frozen=True)
class SqliteCopy:
    original: Path
    folder: Path

    @property
    def settings(self) -> dict[str, str]:
        return {"MCP_DATA_DIR": str(self.folder)}

    def restore(self) -> None:
        """No replica may be running."""
        shutil.rmtree(self.folder)
        shutil.copytree(self.original, self.folder)
        # Otherwise the next writer would pay for moving the log into the file.
        self._execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def empty(self, collection: str) -> None:
        self._execute("DELETE FROM documents WHERE collection = ?", collection)

    def _execute(self, sql: str, *values: str) -> None:
        with closing(sqlite3.connect(self.folder / "trickbook.sqlite")) as db, db:
            db.execute(sql, values)


class MongoCopy:
    def __init__(self, uri: str, database: Database[RawBSONDocument]) -> None:
        self.settings = {"MONGODB_URI": uri}
        self._database = database
        self._hashes = self._read_hashes()
        self._documents = {name: list(database[name].find()) for name in self._hashes}

    def restore(self) -> None:
        """It writes only what differs, which is far quicker than loading everything again."""
        for name, current_hash in self._read_hashes().items():
            if current_hash == self._hashes.get(name):
                continue
            collection = self._database[name]
            wanted = {bytes(it.raw): it for it in self._documents.get(name, [])}
            unwanted = [it for it in collection.find() if wanted.pop(bytes(it.raw), None) is None]
            collection.delete_many({"_id": {"$in": [it["_id"] for it in unwanted]}})
            if wanted:
                collection.insert_many(wanted.values())

    def empty(self, collection: str) -> None:
        self._database[collection].delete_many({})

    def _read_hashes(self) -> dict[str, str]:
        return dict(self._database.command("dbHash")["collections"])


@contextmanager
def sqlite_copy(original: Path) -> Iterator[SqliteCopy]:
    with rig.scratch() as scratch:
        yield SqliteCopy(original, shutil.copytree(original, scratch / "data"))


@contextmanager
def mongo_copy(original: Path) -> Iterator[MongoCopy]:
    """One mongod as a replica set."""
    with (
        rig.replica_set() as cluster,
        MongoClient(cluster.uri, document_class=RawBSONDocument) as mongo,
    ):
        arguments = ["copy", "--data-dir", str(original), "--to", cluster.uri]
        subprocess.run([rig.binary(), *arguments], check=True, stdout=subprocess.DEVNULL, env={})
        yield MongoCopy(cluster.uri, mongo[DATABASE])
