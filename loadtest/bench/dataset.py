"""The data that calls are measured on, written in the app's shapes."""

import csv
import random
import subprocess
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from bson import DBRef, ObjectId
from pymongo.database import Database

import rig

Document = dict[str, Any]

DATABASE = "TrickList2"
COMPANION = "69c15e55c7ebe2c6884f1267"
SPOT_FILES = ("skateparks.csv", "ski-areas.csv")
TRICKS = 300
RIDERS = 400
LIST_NAMES = ("Flatground", "Park", "Winter")
TRICKS_PER_LIST = 20
RECEIPTS_PER_RIDER = 20
FACTS_PER_RIDER = 5


@dataclass(frozen=True)
class Size:
    """`spot_files` is the folder of SPOT_FILES; without it, the starter spots stay."""

    spot_files: Path | None
    times: int = 1

    @property
    def riders(self) -> int:
        return RIDERS * self.times


def rider_id(number: int) -> str:
    """Like an ObjectId, as the app's are. k6/client.ts makes the same ids."""
    return f"10ad7e57{number:016x}"


def knowledge() -> list[Document]:
    entries: list[Document] = tomllib.loads((rig.ROOT / "data/knowledge.toml").read_text())[
        "knowledge"
    ]
    return entries


def sport_of(trick: Document) -> str:
    return str(trick["category"]).lower().replace("inline skating", "rollerblading")


def load(uri: str, database: Database[Document], size: Size) -> None:
    seed = [str(rig.binary()), "seed", "--mongodb-uri", uri, "--mongodb-database", DATABASE]
    subprocess.run(seed, check=True, stdout=subprocess.DEVNULL)
    tricks = _keep_easiest_tricks(database)
    if size.spot_files:
        database.spots.delete_many({})
        database.spots.insert_many(_copies(list(_named_spots(size.spot_files)), size.times))
    database.events.insert_many(_events())

    chance = random.Random(1)
    riders = [rider_id(number) for number in range(size.riders)]
    books = [_list(rider, name, tricks, chance) for rider in riders for name in LIST_NAMES]
    database.tricklists.insert_many(head for head, _ in books)
    database.tricks.insert_many(row for _, rows in books for row in rows)
    database.companion_profiles.insert_many(
        profile(rider, facts(tricks, FACTS_PER_RIDER, chance)) for rider in riders
    )
    database.mcp_receipts.insert_many(
        _receipt(rider, chance) for rider in riders for _ in range(RECEIPTS_PER_RIDER)
    )


def remove_added_tricks(database: Database[Document]) -> None:
    """Puts the lists back as they were loaded, so that each round starts alike."""
    database.tricks.delete_many({"createdBy": "kaori"})
    database.tricklists.update_many(
        {f"tricks.{TRICKS_PER_LIST}": {"$exists": True}},
        {"$push": {"tricks": {"$each": [], "$slice": TRICKS_PER_LIST}}},
    )
    database.mcp_receipts.delete_many({"tool": "add_trick_to_list"})


def profile(rider: str, known: list[str]) -> Document:
    memory = {"userName": "Sam", "knownFacts": known}
    return {"userId": rider, "companionId": COMPANION, "memory": memory, "traits": {"sports": []}}


def facts(tricks: list[Document], count: int, chance: random.Random) -> list[str]:
    frames = (
        "Landed a first {} last spring after weeks of trying",
        "Is afraid of the {} since hurting an ankle on it",
        "Wants to film a clean {} before the season ends",
        "Warms up with the {} at the start of every session",
        "Was taught the {} by an older cousin",
    )
    names = sorted({trick["name"] for trick in tricks})
    return chance.sample([frame.format(name) for frame in frames for name in names], count)


def _keep_easiest_tricks(database: Database[Document]) -> list[Document]:
    levels = ["Beginner", "Intermediate", "Advanced", "Expert"]
    tricks = sorted(
        database.trickipedia.find(), key=lambda it: (levels.index(it["difficulty"]), it["_id"])
    )
    database.trickipedia.delete_many({"_id": {"$in": [it["_id"] for it in tricks[TRICKS:]]}})
    return tricks[:TRICKS]


def _named_spots(folder: Path) -> Iterator[Document]:
    def rows(name: str) -> Iterator[dict[str, str]]:
        with (folder / name).open(encoding="utf-8", newline="") as file:
            yield from (row for row in csv.DictReader(file) if row["name"] not in ("", "skatepark"))

    parks, resorts = map(rows, SPOT_FILES)
    for row in parks:
        point = {"latitude": float(row["lat"]), "longitude": float(row["lon"])}
        yield {"name": row["name"], **point, "category": "park", "sportTypes": ["skateboarding"]}
    for row in resorts:
        point = {"latitude": float(row["lat"]), "longitude": float(row["lng"])}
        place = {"city": row["locality"], "state": row["region"], "country": row["country"]}
        yield {
            "name": row["name"],
            **{field: value for field, value in place.items() if value},
            **point,
            "category": "resort",
            "sportTypes": ["skiing", "snowboarding"],
        }


def _copies(spots: list[Document], times: int) -> Iterator[Document]:
    """Each further copy has a word of its own, so that the index's vocabulary grows too."""
    for copy in range(times):
        for number, spot in enumerate(spots):
            name = f"{spot['name']} x{copy}n{number}" if copy else spot["name"]
            spot_id = ObjectId(f"5907{copy:04x}{number:016x}")
            yield {**spot, "_id": spot_id, "name": name, "approvalStatus": "approved"}


def _events() -> Iterator[Document]:
    for week in range(1, 21):
        start = datetime.now(UTC) + timedelta(weeks=week)
        yield {
            "title": f"Bowl jam {week}",
            "slug": f"bowl-jam-{week}",
            "sports": ["skateboarding"],
            "startAt": start,
            "endAt": start + timedelta(hours=6),
        }


def _list(
    rider: str, name: str, tricks: list[Document], chance: random.Random
) -> tuple[Document, list[Document]]:
    list_id, now = ObjectId(chance.randbytes(12)), datetime.now(UTC)
    rows = [
        {
            "_id": ObjectId(),
            "list_id": str(list_id),
            "name": trick["name"],
            "checked": chance.choice(("To Do", "Learning", "Complete")),
            "sport": sport_of(trick),
            "trickipediaId": str(trick["_id"]),
            "createdAt": now,
        }
        for trick in chance.sample(tricks, TRICKS_PER_LIST)
    ]
    head = {
        "_id": list_id,
        "name": name,
        "user": DBRef("users", rider),
        "completed": 0,
        "tricks": [{"_id": row["_id"]} for row in rows],
        "isPublic": False,
        "createdAt": now,
    }
    return head, rows


def _receipt(rider: str, chance: random.Random) -> Document:
    """Of a write that changed nothing, so it has nothing to undo."""
    return {
        "_id": ObjectId(chance.randbytes(12)),
        "rider": rider,
        "tool": "create_tricklist",
        "fingerprint": chance.randbytes(16).hex(),
        "message": 'The private list "Park" exists already.',
        "reply": '{"name":"Park","created":false,"isPublic":false,"tricks":[]}',
        "createdAt": datetime.now(UTC) - timedelta(hours=chance.uniform(0, 120)),
    }
