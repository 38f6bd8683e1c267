#!/usr/bin/env python3
"""Scores search against a file of labelled queries, on a new store with the starter catalogue.

    scripts/score_search.py --names    # the records, for whoever writes the queries
    scripts/score_search.py QUERIES.toml [--spots SPORT=FILE]... [--model FOLDER]

Each query names the records that may come first. One that names none is for something that the
catalogue lacks, and passes if it finds nothing or is marked approximate.

    [[queries]]
    tool = "search_spots"      # or search_trickipedia, or search_films
    text = "surf near Lisbon"
    sport = "surfing"          # optional
    first = ["Supertubos"]
"""

import argparse
import subprocess
import tomllib
from pathlib import Path

import rig
from checks.calls import Connection, Json


def print_names() -> None:
    data = rig.ROOT / "data"
    for file in sorted((data / "tricks").glob("*.toml")):
        names = [trick["name"] for trick in tomllib.loads(file.read_text())["tricks"]]
        print(f"Tricks, {file.stem}: {'; '.join(names)}\n")
    for kind, field in (("spots", "name"), ("films", "title")):
        records = tomllib.loads((data / f"{kind}.toml").read_text())[kind]
        print(f"{kind.capitalize()}: {'; '.join(record[field] for record in records)}\n")


def ask(connection: Connection, query: Json) -> Json:
    argument = "search" if query["tool"] == "search_trickipedia" else "query"
    arguments = {argument: query["text"], "sport": query.get("sport"), "limit": 1}
    return connection.call(query["tool"], arguments, {})


def wait_for_meaning(connection: Connection) -> None:
    """Films get their vectors last, and this query shares no word with any of them."""
    probe = {"tool": "search_films", "text": "mountaineering avalanches glaciers"}
    rig.wait_until("the records' vectors", lambda: ask(connection, probe)["total"], seconds=600)


def score(connection: Connection, queries: list[Json]) -> None:
    right = passed_off = 0
    for query in queries:
        reply = ask(connection, query)
        names = [record.get("name") or record["title"] for record in reply["results"]]
        if not query["first"]:
            if names and not reply.get("approximate"):
                passed_off += 1
                print(f"passed off as exact: {query['text']!r} gave {names[0]!r}")
        elif names and names[0] in query["first"]:
            right += 1
        else:
            print(f"missed: {query['text']!r} gave {names}, not {query['first'][:3]}")
    lacking = sum(not query["first"] for query in queries)
    print(f"Right record first: {right} of {len(queries) - lacking}.")
    print(f"Passed off as exact: {passed_off} of {lacking}.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("queries", type=Path, nargs="?")
    task.add_argument("--names", action="store_true")
    parser.add_argument("--spots", action="append", default=[], help="more spots to import")
    parser.add_argument("--model", help="a folder from fetch-model; without it, only words count")
    arguments = parser.parse_args()
    if arguments.names:
        print_names()
        return

    with rig.scratch() as folder:
        # Only these settings, as the caller's shell may point at a real database.
        settings = {"MCP_DATA_DIR": str(folder), "MCP_RATE_LIMIT": "0"}
        for sport, _, file in (spots.partition("=") for spots in arguments.spots):
            command = [str(rig.binary()), "import", "spots", file, "--sport", sport]
            subprocess.run(command, env=settings, check=True, stdout=subprocess.DEVNULL)
        if arguments.model:
            settings |= {"MCP_EMBEDDINGS": "true", "MCP_MODEL_DIR": arguments.model}
        with rig.replicas(1, settings) as [replica]:
            connection = Connection(replica.port)
            if arguments.model:
                wait_for_meaning(connection)
            score(connection, tomllib.loads(arguments.queries.read_text())["queries"])


if __name__ == "__main__":
    main()
