"""A replica with the world's spots: its start, its memory, and the cost of searching by place."""

import random
import subprocess
from collections.abc import Iterator
from statistics import median

import rig
from bench import client, dataset, gazetteer, proc
from bench.cost import Server, measure, middle
from bench.dataset import Document, Size
from bench.options import Options
from bench.report import micros, note, table
from bench.stage import Stage, restart, stage
from bench.workload import Request

TOWNS = 400
# Each text is repeated or cut to the 2,000 characters that an argument may have.
LONGEST_TEXTS = {
    "One Cyrillic word": "скейтпаркбёрнсайдплощадка",
    "Han": "".join(map(chr, range(0x4E00, 0x4E00 + 2000))),
    "U+FDFA": "\ufdfa",
    "Typos and cues": "skatprk near burnsde in portlnd around saint mont de la rio ",
    "Common words": "park de skate la bowl ski area du mont a b c d e f g h j k l n o p q r ",
}
# One call is too short for the kernel's CPU clock, which ticks every 10 ms.
REPEATS = 10


def run(options: Options) -> str:
    options.size()  # This fails with advice if the spot files are missing.
    with stage(Size(None)) as at:
        _import_world(at, options)
        with at.replicas() as [replica]:
            ready = median(restart(replica) for _ in range(options.rounds))
            at_start = proc.resident_mb(replica.pid)
            costs = [_cost_row(at, replica, title, it, options) for title, it in _searches()]
            after_load = proc.resident_mb(replica.pid)
            longest = [_longest_row(replica, title, text) for title, text in LONGEST_TEXTS.items()]
        spots = at.database.spots.count_documents({})

    start = [f"{spots:,}", f"{ready:.2f}", f"{at_start:.1f}", f"{after_load:.1f}"]
    return "\n".join(
        [
            table(["Spots", "Ready, s", "MB at start", "MB after the searches"], [start]),
            table(["Search", "Replica µs"], costs),
            table(["2,000 characters of", "Dearest search", "ms", "Most MB"], longest),
        ]
    )


def _import_world(at: Stage, options: Options) -> None:
    store = ["--mongodb-uri", at.uri, "--mongodb-database", dataset.DATABASE, "--yes"]
    parks, ski_areas = (str(options.data / name) for name in dataset.SPOT_FILES)
    files = ["--skateparks", parks, "--ski-areas", ski_areas]
    command = [str(rig.binary()), "seed", "--world", *files, *store]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    note("seeded the world")


def _searches() -> Iterator[tuple[str, list[Request]]]:
    areas = {row[0]: row[1] for row in gazetteer.rows("areas.tsv.gz")}
    large = gazetteer.large_towns()
    towns = [f"{row[0]}, {areas[row[1]]}" for row in random.Random(5).sample(large, TOWNS)]

    def requests(arguments: list[Document]) -> list[Request]:
        """They name no rider, whose own spots would be read too."""
        return [Request("", "search_spots", it, '"total":') for it in arguments]

    yield "`near` a town", requests([{"near": town} for town in towns])
    yield '"skateparks near TOWN"', requests([{"query": f"skateparks near {it}"} for it in towns])
    yield '"skatepark TOWN"', requests([{"query": f"skatepark {town}"} for town in towns])
    yield "A common word", requests([{"query": it} for it in ("skatepark", "park", "de", "ski")])
    yield "A typo", requests([{"query": it} for it in ("burnsde", "wistler", "stapelbadsparken")])


def _cost_row(
    at: Stage, replica: rig.Replica, title: str, requests: list[Request], options: Options
) -> list[str]:
    servers = [Server(replica.url, replica.pid)]
    rounds = range(options.rounds)
    costs = [measure(at, servers, requests, options.seconds, options.connections) for _ in rounds]
    cost = micros(middle(costs, lambda it: it.server))
    note(f"{title}: {cost} µs")
    return [title, cost]


def _longest_row(replica: rig.Replica, title: str, letters: str) -> list[str]:
    text = (letters * 2000)[:2000]
    # A replica that has served a large call would reuse that memory, and so hide these calls'.
    restart(replica)
    proc.reset_peak(replica.pid)
    resident = proc.resident_mb(replica.pid)
    milliseconds = {}
    for tool, argument in [
        ("search_spots", "query"),
        ("search_spots", "near"),
        ("tricks_at_spot", "spot_name"),
        ("search_events", "query"),
        ("search_trickipedia", "search"),
        ("get_trick", "id_or_slug"),
        ("search_films", "query"),
        ("lookup_boardsport_knowledge", "query"),
    ]:
        seconds = proc.cpu_seconds(replica.pid)
        for _ in range(REPEATS):
            params = {"name": tool, "arguments": {argument: text}}
            response = client.send(replica.url, dataset.rider_id(0), "tools/call", params)
            if client.outcome_of(response) not in ("ok", "not_found", "ambiguous"):
                raise SystemExit(f"{tool} failed on {title}: {str(response)[:300]}")
        seconds = proc.cpu_seconds(replica.pid) - seconds
        milliseconds[f"`{tool}`, `{argument}`"] = seconds * 1000 / REPEATS
    megabytes = proc.peak_mb(replica.pid) - resident
    dearest = max(milliseconds, key=milliseconds.__getitem__)
    note(f"{title}: {milliseconds[dearest]:.0f} ms in {dearest}")
    return [title, dearest, f"{milliseconds[dearest]:.0f}", f"{megabytes:.1f}"]
