"""The CPU and memory of single calls at the stated limits, and of one rider at the rate limit."""

import shutil
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import rig
from bench import client, largest_rider, proc
from bench.dataset import Document
from bench.largest_rider import FACTS, ORDINARY_RIDER, OWN_SPOTS, RIDER, SCRIPTS, SPOT, Script
from bench.options import Options
from bench.report import note, table
from bench.snapshots import MongoCopy, SqliteCopy, mongo_copy, sqlite_copy
from bench.stage import UNLIMITED, model_settings, restart, wait_for_model

CALLS_PER_SECOND = 50
BURST = 200
CSV_URI = "trickbook://rider/tricks.csv"


@dataclass(frozen=True)
class Case:
    title: str
    method: str
    params: Document
    outcome: str = "ok"
    """Or the error code that the call must end in."""
    first: "Case | None" = None
    """A call to make beforehand, from whose result this one takes an id."""
    has_history: bool = True
    """Without one, all the rider's data came from the app, and the call also copies its ticks."""
    needs_model: bool = False


@dataclass(frozen=True)
class Usage:
    milliseconds: float
    megabytes: float


@dataclass(frozen=True)
class Rounds:
    median: Usage
    least_milliseconds: float
    """A busy machine only adds to a call's CPU, so this is nearest to the call's own cost."""


def run(options: Options) -> str:
    measured: dict[str, dict[str, list[Rounds]]] = {"MongoDB": {}, "SQLite": {}}
    model = options.fetched_model()
    with rig.scratch() as scratch:
        folders = make_riders(scratch, model)
        for name, script in SCRIPTS.items():
            for store_name, make_copy in (("MongoDB", mongo_copy), ("SQLite", sqlite_copy)):
                with make_copy(folders[name]) as store:
                    for title, rounds in _measure_cases(store, script, model, options.rounds):
                        measured[store_name].setdefault(title, []).append(rounds)
                        note(f"{store_name}, {name}, {title}: {rounds}")
        with mongo_copy(folders["Han"]) as store:
            at_rate_limit = _hold_rate_limit(store, options.seconds)

    rows = []
    for title in measured["MongoDB"]:
        cells = [title]
        for by_title in measured.values():
            milliseconds = [rounds.median.milliseconds for rounds in by_title[title]]
            cells.append(f"{min(milliseconds):.0f} to {max(milliseconds):.0f}")
            cells.append(f"{max(rounds.least_milliseconds for rounds in by_title[title]):.0f}")
            cells.append(f"{max(rounds.median.megabytes for rounds in by_title[title]):.1f}")
        rows.append(cells)
    header = [column for store in measured for column in (f"{store}, ms", "Least", "MB")]
    return f"{table(['Call', *header], rows)}\n{at_rate_limit}"


def make_riders(parent: Path, model: Path) -> dict[str, Path]:
    """For each script, a data folder that has the rider."""
    common = parent / "common"
    with rig.replicas(1, {**UNLIMITED, "MCP_DATA_DIR": str(common)}) as [replica]:
        largest_rider.make_common_part(replica.url)
    folders = {name: parent / name for name in SCRIPTS}
    for name, folder in folders.items():
        shutil.copytree(common, folder)
        with rig.replicas(1, {**UNLIMITED, "MCP_DATA_DIR": str(folder)}) as [replica]:
            largest_rider.make_rest(replica.url, SCRIPTS[name])
        _embed_facts(folder, model)
        note(f"made the rider in {name}")
    return folders


def _embed_facts(folder: Path, model: Path) -> None:
    settings = {**UNLIMITED, **model_settings(model), "MCP_DATA_DIR": str(folder)}
    with rig.replicas(1, settings) as [replica]:
        wait_for_model(replica)
        _wait_until_idle(replica)
        largest_rider.call(replica.url, "recall_user_info", query="anything")
        _wait_until_idle(replica)
        recalled = largest_rider.call(replica.url, "recall_user_info", query="anything")
        if recalled["matchedBy"] != "meaning":
            raise SystemExit("Some of the rider's facts have no vector.")


def _wait_until_idle(replica: rig.Replica) -> None:
    def is_idle() -> bool:
        seconds = proc.cpu_seconds(replica.pid)
        time.sleep(0.3)
        return proc.cpu_seconds(replica.pid) - seconds < 0.01

    replica.wait_for("the end of embedding", is_idle, 600)


def _cases(script: Script) -> Iterator[Case]:
    def tool(title: str, name: str, outcome: str = "ok", /, **arguments: object) -> Case:
        return Case(title, "tools/call", {"name": name, "arguments": arguments}, outcome)

    longest_list, second_list = script.title(0), script.title(1)
    listed = [script.trick(number) for number in range(1900, 2000)]
    new = [script.trick(10_000 + number) for number in range(100)]
    landed = [script.tried(10_000 + number, 1) for number in range(100)]
    unknown = script.text(0, 2000)
    onto_list: Document = {"list_name": second_list}
    deletion = tool("Delete 2,000 tricks", "delete_tricklist", list_name=longest_list)
    newest_session = tool("Read sessions", "get_sessions")

    yield tool("Read lists", "get_user_tricklists")
    yield tool("Read progress", "get_progress")
    # Each row has its list's title, and the longest in bytes take the file past its limit.
    csv_outcome = "ok" if len(longest_list.encode()) < 300 else "limit_exceeded"
    yield Case("Read the CSV file", "resources/read", {"uri": CSV_URI}, csv_outcome)
    yield tool("Recommend a trick", "recommend_next_trick")
    yield tool("Tricks at a spot", "tricks_at_spot", spot_name=SPOT)
    yield tool("Add 100 tricks", "add_trick_to_list", **onto_list, trick_names=new)
    yield tool("Set a note", "update_trick_status", trick_name=listed[-1], notes=unknown)
    yield tool("Miss a trick", "update_trick_status", "not_found", trick_name=unknown, notes="x")
    yield tool("Miss a list", "delete_tricklist", "not_found", list_name=unknown)
    yield tool("Remove 100", "update_tricklist", list_name=longest_list, remove_tricks=listed)
    yield deletion
    yield replace(tool("Undo that", "undo_change"), first=deletion)
    yield tool("Log 100 tricks", "log_session", tricks=landed)
    yield newest_session
    yield tool("Read a trick's sessions", "get_sessions", trick_name="Trick 1")
    yield replace(tool("Delete a session", "delete_session"), first=newest_session)
    yield tool("Plan a session", "plan_session")
    yield Case("The plan_session prompt", "prompts/get", {"name": "plan_session"})
    yield Case("The review_progress prompt", "prompts/get", {"name": "review_progress"})
    yield tool("Remember a fact", "remember_user_info", fact=script.fact(FACTS))
    recall = tool("Recall by keywords", "recall_user_info", query=unknown, limit=50)
    yield recall
    yield replace(recall, title="Recall by meaning", needs_model=True)
    yield tool("Forget everything", "forget_user_info", everything=True)
    yield tool("Search spots", "search_spots", query=unknown, limit=50)
    yield tool("Search the rider's spots", "search_spots", query=unknown, saved=True, limit=50)
    yield tool("Add a spot", "add_spot", **script.spot(OWN_SPOTS))
    yield tool("Miss in the catalogue", "get_trick", "not_found", id_or_slug=unknown)
    add = tool(
        "A first write, for the app's rider", "add_trick_to_list", **onto_list, trick_name="x"
    )
    yield replace(add, has_history=False)


def _measure_cases(
    store: MongoCopy | SqliteCopy, script: Script, model: Path, rounds: int
) -> Iterator[tuple[str, Rounds]]:
    for case in _cases(script):
        embeddings = model_settings(model if case.needs_model else None)
        with rig.replicas(1, {**UNLIMITED, **store.settings, **embeddings}) as [replica]:
            usages = [_measure(store, replica, case) for _ in range(rounds)]
        milliseconds = median(usage.milliseconds for usage in usages)
        megabytes = median(usage.megabytes for usage in usages)
        least = min(usage.milliseconds for usage in usages)
        medians = Usage(round(milliseconds, 1), round(megabytes, 1))
        yield case.title, Rounds(medians, round(least, 1))


def _prepare(store: MongoCopy | SqliteCopy, replica: rig.Replica, case: Case) -> Document:
    """Leaves a replica that has just started on the rider's data. Returns the call's parameters."""
    replica.kill()
    store.restore()
    if not case.has_history:
        store.empty("mcp_trick_history")
    restart(replica)
    if case.needs_model:
        wait_for_model(replica)
        # The catalogue is embedded at every start, which is not this call's cost.
        _wait_until_idle(replica)

    params = case.params
    if case.first:
        response = client.send(replica.url, RIDER, case.first.method, case.first.params)
        params = {**params, "arguments": _id_in(response["result"]["structuredContent"])}
        # A replica that has served a large call would reuse that memory, and so hide this call's.
        restart(replica)
    # Another rider's call pages in the code and opens a connection, which are not this call's cost.
    client.send(replica.url, ORDINARY_RIDER, case.method, params)
    return params


def _id_in(result: Document) -> Document:
    if "changeId" in result:
        return {"change_id": result["changeId"]}
    return {"session_id": result["results"][0]["id"]}


def _measure(store: MongoCopy | SqliteCopy, replica: rig.Replica, case: Case) -> Usage:
    params = _prepare(store, replica, case)
    proc.reset_peak(replica.pid)
    megabytes, seconds = proc.resident_mb(replica.pid), proc.cpu_seconds(replica.pid)
    response = client.send(replica.url, RIDER, case.method, params)
    seconds = proc.cpu_seconds(replica.pid) - seconds
    if client.outcome_of(response) != case.outcome:
        raise SystemExit(f"{case.title} should end in {case.outcome}: {str(response)[:300]}")
    return Usage(seconds * 1000, proc.peak_mb(replica.pid) - megabytes)


def _hold_rate_limit(store: MongoCopy, seconds: float) -> str:
    """The whole burst at once, and then the default rate, while another rider adds tricks."""
    progress: Document = {"name": "get_progress", "arguments": {}}
    with (
        rig.replicas(1, store.settings) as [replica],
        ThreadPoolExecutor(BURST + 5 * CALLS_PER_SECOND) as pool,
    ):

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
                calm.append(pool.submit(call, ORDINARY_RIDER, add))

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
