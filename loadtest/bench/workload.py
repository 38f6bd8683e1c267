"""The six measured calls, each as a list of varied requests drawn from the loaded data."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from pymongo.database import Database

from bench import dataset, gazetteer
from bench.dataset import Document

ADDS_PER_LIST = 25
COMMON_WORDS = 20
RARE_WORDS = 300
# They are in many names, but a search leaves them out.
FILLERS = {"the", "and", "area"}
# One name has each of these, but a search takes them for a kind of spot or for their stem.
NOT_RARE = {"skiresort", "snowshoeing"}


@dataclass(frozen=True)
class Request:
    rider: str
    tool: str
    arguments: Document
    expected: str
    """Text that a right reply holds."""

    @property
    def params(self) -> str:
        return json.dumps({"name": self.tool, "arguments": self.arguments})


@dataclass(frozen=True)
class Call:
    title: str
    make: Callable[[Database[Document]], list[Request]]
    by_rider: bool = False
    writes: bool = False

    def requests(self, database: Database[Document]) -> list[Request]:
        requests = self.make(database)
        random.Random(2).shuffle(requests)
        return requests


def _by_any_rider(tool: str, cases: list[tuple[Document, str]]) -> list[Request]:
    return [
        Request(dataset.rider_id(number % dataset.RIDERS), tool, arguments, expected)
        for number, (arguments, expected) in enumerate(cases)
    ]


def _knowledge(_: Database[Document]) -> list[Request]:
    totals = Counter((entry["sport"], entry["topic"]) for entry in dataset.knowledge())
    cases = [
        ({"sport": sport, "topic": topic}, f'"total":{total},')
        for (sport, topic), total in totals.items()
    ]
    return _by_any_rider("lookup_boardsport_knowledge", cases)


def _spots_by_word(database: Database[Document]) -> dict[str, set[str]]:
    spots = defaultdict(set)
    for spot in database.spots.find():
        for word in spot["name"].lower().split():
            if re.fullmatch("[a-z]{3,}", word) and word not in FILLERS:
                spots[word].add(str(spot["_id"]))
    return spots


def _common_words(database: Database[Document]) -> list[Request]:
    spots = _spots_by_word(database)
    words = sorted(spots, key=lambda word: -len(spots[word]))[:COMMON_WORDS]
    return _by_any_rider("search_spots", [({"query": word}, '"nextCursor":"') for word in words])


def _rare_words(database: Database[Document]) -> list[Request]:
    """Words of one spot alone, even as part of a longer word, so a regex finds the same spot."""
    spots = _spots_by_word(database)
    fields = ("name", "city", "state", "country")
    text = " ".join(it.get(field, "") for it in database.spots.find() for field in fields).lower()
    words = sorted(word for word in spots if len(spots[word]) == 1 and len(word) > 5)
    # A plural also finds its singular, which may be another spot's.
    words = [word for word in words if not word.endswith("s")]
    words = sorted(set(words) - gazetteer.names_of_large_places())
    random.Random(3).shuffle(words)
    alone = [word for word in words[: 3 * RARE_WORDS] if text.count(word) == 1]
    alone = [word for word in alone if word not in NOT_RARE][:RARE_WORDS]
    cases = [({"query": word}, f'"id":"{min(spots[word])}"') for word in alone]
    return _by_any_rider("search_spots", cases)


def _tricks(database: Database[Document]) -> list[Request]:
    names = sorted({trick["name"].lower() for trick in database.trickipedia.find()})
    return _by_any_rider("search_trickipedia", [({"search": it}, '"steps":["') for it in names])


def _loaded(database: Database[Document]) -> list[Document]:
    """Without the lists that the mix makes."""
    return list(database.tricklists.find({"name": {"$in": dataset.LIST_NAMES}}))


def _lists(database: Database[Document]) -> list[Request]:
    last_rows = {it["user"].id: it["tricks"][-1]["_id"] for it in _loaded(database)}
    return [
        Request(rider, "get_user_tricklists", {}, f'"id":"{row}"')
        for rider, row in last_rows.items()
    ]


def _adds(database: Database[Document]) -> list[Request]:
    """Each adds a catalogue trick that its list lacks, so each can be sent only once."""
    chance, requests = random.Random(4), []
    tricks = list({trick["name"]: trick for trick in database.trickipedia.find()}.values())
    present = {(row["list_id"], row["name"]) for row in database.tricks.find({}, {"_id": 0})}
    heads = _loaded(database)
    per_list = ADDS_PER_LIST * dataset.RIDERS * len(dataset.LIST_NAMES) // len(heads) + 1
    for head in heads:
        list_id = str(head["_id"])
        for trick in chance.sample(tricks, per_list):
            if (list_id, trick["name"]) not in present:
                arguments = {
                    "list_id": list_id,
                    "trick_name": trick["name"],
                    "sport": dataset.sport_of(trick),
                    "idempotency_key": chance.randbytes(16).hex(),
                }
                rider = head["user"].id
                requests.append(Request(rider, "add_trick_to_list", arguments, '"created":true'))
    return requests


CALLS = {
    "knowledge": Call("Knowledge by sport and topic", _knowledge),
    "common": Call("Spots, a common word", _common_words),
    "rare": Call("Spots, a rare word", _rare_words),
    "tricks": Call("Trick search", _tricks),
    "lists": Call("A rider's lists", _lists, by_rider=True),
    "add": Call("Add a trick", _adds, by_rider=True, writes=True),
}
