"""A rider at the limits on lists, history, diary, spots and facts, made through the tools."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import TypeVar

from bench import client
from bench.dataset import Document

RIDER = "at-the-limits"
ORDINARY_RIDER = "ordinary"
SPOT = "The car park"

# Each of these leaves just the room that the measured writes need.
LIST_LENGTHS = (2000, 1900, 1503, *[1] * 497)
NOTES_BYTES = 1_250_000 - 8000
FACTS = 999
EARLY_SESSIONS = 17_900
SESSIONS_TODAY = 1800
YEARS_TRIED = 7
OWN_SPOTS = 498
# The diary shares no trick with the lists, so that a call has the most names to match.
TRIED = range(6000, 8400)
LANDED = range(8400, 8800)

NAME_BYTES = 60
FACT_BYTES = 500
SPOT_BYTES = 200
TRICKS_PER_CALL = 100
NOTES_PER_CALL = 20

T = TypeVar("T")


@dataclass(frozen=True)
class Script:
    letters: str
    """They are repeated to fill each text to its limit."""
    alphabet: range = range(ord("a"), ord("z"))
    name_of: Callable[[int], str] | None = None

    def text(self, number: int, length: int) -> str:
        """Each ends in its own number, so that telling two apart takes the whole text."""
        ending = f"x{number}"
        return (self.letters * length)[: length - len(ending)] + ending

    def title(self, number: int) -> str:
        return self.text(number, 120)

    def trick(self, number: int) -> str:
        """Together they come to the limits on the bytes of names, in any script."""
        return self.name_of(number) if self.name_of else self._in_bytes(number, NAME_BYTES)

    def tried(self, number: int, landed: int) -> Document:
        return {"name": self.trick(number), "landed": landed, "attempts": 5}

    def fact(self, number: int) -> str:
        return self._in_bytes(number, FACT_BYTES)

    def spot(self, number: int) -> Document:
        """A search indexes these, so their words are all different."""
        alphabet = [chr(code) for code in self.alphabet]
        chance = random.Random(number)
        words = ("".join(chance.choices(alphabet, k=5)) for _ in range(SPOT_BYTES))
        text = " ".join(words).encode()[:SPOT_BYTES].decode(errors="ignore")
        return {"name": text[:120], "notes": text[120:], "latitude": number / 10, "longitude": 6}

    def _in_bytes(self, number: int, count: int) -> str:
        ending = f"x{number}"
        start = (self.letters * count).encode()[: count - len(ending)]
        return start.decode(errors="ignore") + ending


def _spins(number: int) -> str:
    spins = (f"sw {180 * (1 + number // 13**place % 13)}" for place in range(4))
    return " to ".join(spins).ljust(NAME_BYTES, "-")


SCRIPTS = {
    "Latin": Script("kickflip "),
    "Cyrillic": Script("Олли ", range(0x430, 0x450)),
    "Han": Script("滑板公园", range(0x4E00, 0x9FA0)),
    "U+FDFA": Script("\ufdfa", range(0xFD50, 0xFD90)),
    # The grammar of trick names reads each of these almost to its end, in every sport.
    "Near combos": Script("fs flip to bs tail to manual".ljust(NAME_BYTES, "-")),
    # Each is a different combo of the most parts, in every sport that has spins.
    "Combos": Script("kickflip ", name_of=_spins),
}


def call(url: str, tool: str, rider: str = RIDER, /, **arguments: object) -> Document:
    response = client.send(url, rider, "tools/call", {"name": tool, "arguments": arguments})
    if client.outcome_of(response) != "ok":
        raise SystemExit(f"{tool} failed: {str(response)[:500]}")
    result: Document = response["result"]["structuredContent"]
    return result


def make_common_part(url: str) -> None:
    """All that is the same in every script: 24 years of sessions, a full month, another rider."""
    ordinary = [{"name": "Switch Kickflip", "landed": 1}]
    call(url, "add_trick_to_list", ORDINARY_RIDER, trick_name="Ollie", sport="skateboarding")
    call(url, "log_session", ORDINARY_RIDER, tricks=ordinary)

    call(url, "add_spot", name=SPOT, latitude=45, longitude=5)
    today = datetime.now(UTC).date()
    days = [today - timedelta(31 + number // 2) for number in reversed(range(EARLY_SESSIONS))]
    for number, day in enumerate([*days, *[today] * SESSIONS_TODAY]):
        names = [f"Trick {(number + it) % 40}" for it in range(9 if number % 4 else 10)]
        tricks = [{"name": name, "landed": 3, "attempts": 10} for name in names]
        session = {"date": day.isoformat(), "notes": f"Session {number}", "tricks": tricks}
        call(url, "log_session", spot=SPOT, minutes=60, **session)


def make_rest(url: str, script: Script) -> None:
    for number in range(FACTS):
        call(url, "remember_user_info", fact=script.fact(number))
    for number in range(OWN_SPOTS):
        call(url, "add_spot", **script.spot(number))

    starts = [0, *itertools.accumulate(LIST_LENGTHS)]
    # The short lists come first only because that is quicker.
    for position, (start, end) in reversed(list(enumerate(itertools.pairwise(starts)))):
        for entries in _entries(range(start, end), script):
            call(url, "create_tricklist", title=script.title(position), entries=entries)

    today = datetime.now(UTC).date()
    for years_ago in reversed(range(YEARS_TRIED)):
        _log(url, script, TRIED, today - timedelta(366 * years_ago), landed=0)
    _log(url, script, LANDED, today, landed=1)


def _log(url: str, script: Script, numbers: range, day: date, landed: int) -> None:
    for batch in _batches(numbers, TRICKS_PER_CALL):
        tricks = [script.tried(number, landed) for number in batch]
        call(url, "log_session", date=day.isoformat(), spot=SPOT, tricks=tricks)


def _entries(numbers: range, script: Script) -> Iterator[list[Document]]:
    """All the notes are on the longest list, which is the worst case."""
    notes = script.text(1, 2000)
    noted_count = NOTES_BYTES // len(notes.encode()) if numbers.start == 0 else 0
    landed = [{"name": script.trick(number), "landed_on": "2020-02-02"} for number in numbers]
    yield from _batches([{**it, "notes": notes} for it in landed[:noted_count]], NOTES_PER_CALL)
    yield from _batches(landed[noted_count:], TRICKS_PER_CALL)


def _batches(items: Sequence[T], size: int) -> Iterator[list[T]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))
