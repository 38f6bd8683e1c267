"""What a personal token adds to a catalogue call, against a trusted header."""

import subprocess
from collections import defaultdict
from dataclasses import replace

import rig
from bench import dataset
from bench.cost import Cost, Server, measure, middle
from bench.options import Options
from bench.report import micros, note, table
from bench.stage import stage
from bench.workload import CALLS, Request

HEADER, TOKEN = "A trusted header", "A personal token"
# A replica reads each token from the store again every four seconds, which is part of the cost.
RIDERS = 100


def issue_token(uri: str, rider: str) -> str:
    store = ["--mongodb-uri", uri, "--mongodb-database", dataset.DATABASE]
    command = [str(rig.binary()), "token", "issue", rider, *store]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def run(options: Options) -> str:
    costs: dict[str, list[Cost]] = defaultdict(list)
    with (
        stage(options.size()) as at,
        rig.replicas(1, at.settings) as (trusting,),
        rig.replicas(1, {**at.settings, "MCP_AUTH": "token"}) as (guarded,),
    ):
        searches = CALLS["common"].requests(at.database)
        by_header: list[Request] = []
        for number in range(RIDERS):
            search = searches[number % len(searches)]
            by_header.append(replace(search, rider=dataset.rider_id(number)))
        by_token = [replace(it, rider=issue_token(at.uri, it.rider)) for it in by_header]
        cases = [(HEADER, trusting, by_header), (TOKEN, guarded, by_token)]

        for number in range(options.rounds):
            note(f"round {number + 1}")
            for title, replica, requests in cases[:: -1 if number % 2 else 1]:
                servers = [Server(replica.url, replica.pid)]
                cost = measure(at, servers, requests, options.seconds, options.connections)
                costs[title].append(cost)

    def figures(title: str) -> list[float]:
        server = middle(costs[title], lambda cost: cost.server)
        mongod = middle(costs[title], lambda cost: cost.mongod)
        return [server, mongod, server + mongod]

    added = [token - header for token, header in zip(figures(TOKEN), figures(HEADER), strict=True)]
    rows = [[title, *map(micros, figures(title))] for title in (HEADER, TOKEN)]
    rows.append(["The token adds", *map(micros, added)])
    return table(["CPU per spot search, µs", "Service", "mongod", "Both"], rows)
