"""The CPU and memory of single calls at the stated limits, and of one rider at the rate limit."""

import itertools
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from statistics import median

from bson import DBRef, ObjectId
from pymongo.database import Database

import rig
from bench import client, dataset, proc
from bench.dataset import Document, Size
from bench.options import Options
from bench.report import note, table
from bench.stage import Stage, restart, stage

RIDER = "at-the-limits"
# Together they are the 6,000 tricks and 500 lists that a rider may have, less one batch.
LIST_LENGTHS = (2000, 1900, 1503, *[1] * 497)
NAME_BYTES = 720_000 // 6000
NOTES_BYTES = 1_250_000 - 8000
FACTS = 999
CALLS_PER_SECOND = 50
BURST = 200

# A script's letters are repeated to fill each text to its limit.
SCRIPTS = {
    "Latin": "kickflip ",
    "Cyrillic": "Олли ",
    "Han": "滑板公园",
    "U+FDFA": "\ufdfa",
    # The grammar of trick names reads each of these almost to its end, in every sport.
    "Combos": "fs flip to bs tail to manual".ljust(120, "-"),
}


@dataclass(frozen=True)
class Case:
    title: str
    method: str
    params: Document
    outcome: str = "ok"
    """Or the error code that the call must end in."""
    first: "Case | None" = None
    """A write to make beforehand, whose changeId this call gets."""
    has_history: bool = True
    """Without one, all the rider's data came from the app, and the call also copies its ticks."""


@dataclass(frozen=True)
class Usage:
    milliseconds: float
    megabytes: float


def run(options: Options) -> str:
    with stage(Size(None)) as at:
        by_script = [_measure_cases(at, letters, options.rounds) for letters in SCRIPTS.values()]
        at_rate_limit = _hold_rate_limit(at, options.seconds)

    rows = []
    for title in by_script[0]:
        usages = [measured[title] for measured in by_script]
        cpu = [f"{usage.milliseconds:.0f}" for usage in usages]
        rows.append([title, *cpu, f"{max(usage.megabytes for usage in usages):.1f}"])
    header = ["Call", *(f"{script}, ms" for script in SCRIPTS), "Most MB"]
    return f"{table(header, rows)}\n{at_rate_limit}"


def _text(number: int, letters: str, length: int) -> str:
    """Each ends in its own number, so that telling two apart takes the whole text."""
    ending = f"x{number}"
    return (letters * length)[: length - len(ending)] + ending


def _trick_name(number: int, letters: str) -> str:
    """Together they come to the limit on all of a rider's names, in any script."""
    ending = f"x{number}"
    start = (letters * NAME_BYTES).encode()[: NAME_BYTES - len(ending)]
    return start.decode(errors="ignore") + ending


def _cases(letters: str) -> Iterator[Case]:
    def tool(title: str, name: str, outcome: str = "ok", **arguments: object) -> Case:
        return Case(title, "tools/call", {"name": name, "arguments": arguments}, outcome)

    longest_list, second_list = (_text(number, letters, 120) for number in range(2))
    listed = [_trick_name(number, letters) for number in range(100)]
    new = [_trick_name(10_000 + number, letters) for number in range(100)]
    unknown = _text(0, letters, 2000)
    onto_list: Document = {"list_name": second_list}
    deletion = tool("Delete 2,000 tricks", "delete_tricklist", list_name=longest_list)

    yield tool("Read lists", "get_user_tricklists")
    yield tool("Read progress", "get_progress")
    yield tool("Recommend a trick", "recommend_next_trick")
    yield tool("Add 100 tricks", "add_trick_to_list", **onto_list, trick_names=new)
    yield tool("Set a note", "update_trick_status", trick_name=listed[-1], notes=unknown)
    yield tool("Miss a trick", "update_trick_status", "not_found", trick_name=unknown, notes="x")
    yield tool("Miss a list", "delete_tricklist", "not_found", list_name=unknown)
    yield tool("Remove 100", "update_tricklist", list_name=longest_list, remove_tricks=listed)
    yield deletion
    yield Case("Undo that", "tools/call", {"name": "undo_change"}, first=deletion)
    yield tool("Remember a fact", "remember_user_info", fact=_text(FACTS, letters, 500))
    yield tool("Recall by keywords", "recall_user_info", query=unknown, limit=50)
    yield tool("Forget everything", "forget_user_info", everything=True)
    yield tool("Search spots", "search_spots", query=unknown, limit=50)
    yield tool("Miss in the catalogue", "get_trick", "not_found", id_or_slug=unknown)
    yield Case("The plan_session prompt", "prompts/get", {"name": "plan_session"})
    add = tool(
        "A first write, for the app's rider", "add_trick_to_list", **onto_list, trick_name="x"
    )
    yield replace(add, has_history=False)


def _load_rider(database: Database[Document], letters: str) -> None:
    """Replaces the rider's data. All the notes are on the longest list, which is the worst case."""
    old_lists = [str(head["_id"]) for head in database.tricklists.find({"user.$id": RIDER})]
    database.tricks.delete_many({"list_id": {"$in": old_lists}})
    database.tricklists.delete_many({"user.$id": RIDER})
    database.companion_profiles.delete_many({"userId": RIDER})
    database.mcp_receipts.delete_many({"rider": RIDER})
    database.mcp_trick_history.delete_many({"rider": RIDER})

    now, numbers = datetime.now(UTC), itertools.count()
    heads: list[Document] = []
    rows: list[Document] = []
    for position, length in enumerate(LIST_LENGTHS):
        list_id = ObjectId()
        landed = {"list_id": str(list_id), "checked": "Complete", "landedAt": now}
        made = {"createdAt": now, "createdBy": "kaori"}
        names = [_trick_name(next(numbers), letters) for _ in range(length)]
        on_list = [{"_id": ObjectId(), "name": name, **landed, **made} for name in names]
        entries = [{"_id": row["_id"]} for row in on_list]
        title, owner = _text(position, letters, 120), DBRef("users", RIDER)
        heads.append({"_id": list_id, "name": title, "user": owner, "tricks": entries, **made})
        rows.extend(on_list)

    notes = _text(1, letters, 2000)
    for row in rows[100 : 100 + NOTES_BYTES // len(notes.encode())]:
        row["notes"] = notes
    facts = [_text(number, letters, 500) for number in range(FACTS)]
    database.tricklists.insert_many(heads)
    database.tricks.insert_many(rows)
    database.companion_profiles.insert_one(dataset.profile(RIDER, facts))


def _start_history(replica: rig.Replica) -> None:
    """Any write copies the rider's ticks into their history."""
    write = {"name": "remember_user_info", "arguments": {"stance": "goofy"}}
    if client.outcome_of(client.send(replica.url, RIDER, "tools/call", write)) != "ok":
        raise SystemExit("the rider's first write failed")


def _measure_cases(at: Stage, letters: str, rounds: int) -> dict[str, Usage]:
    measured = {}
    with at.replicas() as [replica]:
        for case in _cases(letters):
            usages = [_measure(at, replica, case, letters) for _ in range(rounds)]
            milliseconds = median(usage.milliseconds for usage in usages)
            megabytes = median(usage.megabytes for usage in usages)
            measured[case.title] = Usage(milliseconds, megabytes)
            note(f"{case.title}, {letters}: {milliseconds:.0f} ms, {megabytes:.1f} MB")
    return measured


def _measure(at: Stage, replica: rig.Replica, case: Case, letters: str) -> Usage:
    _load_rider(at.database, letters)
    if case.has_history:
        _start_history(replica)
    params = case.params
    if case.first:
        change = client.send(replica.url, RIDER, case.first.method, case.first.params)
        change_id = change["result"]["structuredContent"]["changeId"]
        params = {**params, "arguments": {"change_id": change_id}}
    # A replica that has served a large call would reuse that memory, and so hide this call's.
    restart(replica)
    # Another rider's call pages in the code and opens a connection, which are not this call's cost.
    client.send(replica.url, dataset.rider_id(0), case.method, params)

    proc.reset_peak(replica.pid)
    megabytes, seconds = proc.resident_mb(replica.pid), proc.cpu_seconds(replica.pid)
    response = client.send(replica.url, RIDER, case.method, params)
    seconds = proc.cpu_seconds(replica.pid) - seconds
    if client.outcome_of(response) != case.outcome:
        raise SystemExit(f"{case.title} should end in {case.outcome}: {str(response)[:300]}")
    return Usage(seconds * 1000, proc.peak_mb(replica.pid) - megabytes)


def _hold_rate_limit(at: Stage, seconds: float) -> str:
    """The whole burst at once, and then the default rate, while another rider adds tricks."""
    _load_rider(at.database, SCRIPTS["Han"])
    progress: Document = {"name": "get_progress", "arguments": {}}
    with (
        rig.replicas(1, {"MONGODB_URI": at.uri}) as [replica],
        ThreadPoolExecutor(BURST + 5 * CALLS_PER_SECOND) as pool,
    ):
        _start_history(replica)

        def call(rider: str, params: Document) -> tuple[str, float]:
            started = time.monotonic()
            outcome = client.outcome_of(client.send(replica.url, rider, "tools/call", params))
            return outcome, time.monotonic() - started

        eager = [pool.submit(call, RIDER, progress) for _ in range(BURST)]
        calm = []
        for number in range(int(seconds * CALLS_PER_SECOND)):
            time.sleep(1 / CALLS_PER_SECOND)
            eager.append(pool.submit(call, RIDER, progress))
            if number % 10 == 0:
                add = {"name": "add_trick_to_list", "arguments": {"trick_name": f"New {number}"}}
                calm.append(pool.submit(call, dataset.rider_id(1), add))

        rows = []
        for title, futures in {"At the rate limit": eager, "Another": calm}.items():
            outcomes, waits = zip(*(future.result() for future in futures), strict=True)
            counts = ", ".join(f"{count} {it}" for it, count in Counter(outcomes).most_common())
            rows.append(
                [title, counts, f"{median(waits) * 1000:,.0f}", f"{max(waits) * 1000:,.0f}"]
            )
        peak = proc.peak_mb(replica.pid)
    calls = table(["Rider", "Calls", "Median ms", "Longest ms"], rows)
    return f"{calls}\nThe replica's memory peaked at {peak:.0f} MB.\n"
