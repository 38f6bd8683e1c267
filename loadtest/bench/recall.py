"""Latency of recalling by meaning, up to the most facts that a rider can have."""

import random

import rig
from bench import client, dataset
from bench.cost import Server, measure, middle
from bench.options import Options
from bench.report import micros, millis, note, table
from bench.stage import stage
from bench.workload import Request

FACT_COUNTS = (10, 100, 1000)
QUESTIONS = ("is the {} scary for me", "who showed me the {}", "any plans to record a {}")
BY_MEANING = '"matchedBy":"meaning"'


def run(options: Options) -> str:
    rows, chance = [], random.Random(5)
    with stage(options.size()) as at, at.replicas(1, options.fetched_model()) as [replica]:
        tricks = list(at.database.trickipedia.find())
        queries = [chance.choice(QUESTIONS).format(trick["name"]) for trick in tricks]
        for count in FACT_COUNTS:
            rider = dataset.rider_id(at.size.riders + count)
            facts = dataset.facts(tricks, count, chance)
            at.database.companion_profiles.insert_one(dataset.profile(rider, facts))
            requests = [
                Request(rider, "recall_user_info", {"query": it}, BY_MEANING) for it in queries
            ]
            note(f"embedding {count:,} facts")
            _wait_for_meaning(replica, requests[0], count)

            load = (
                [Server(replica.url, replica.pid)],
                requests,
                options.seconds,
                options.connections,
            )
            # The first round also waits out the saving of the last vectors.
            costs = [measure(at, *load) for _ in range(options.rounds + 1)][1:]
            rows.append(
                [
                    f"{count:,}",
                    millis(middle(costs, lambda cost: cost.load.p50)),
                    millis(middle(costs, lambda cost: cost.load.p99)),
                    micros(middle(costs, lambda cost: cost.server)),
                    micros(middle(costs, lambda cost: cost.mongod)),
                ]
            )
    return table(["Facts", "p50 ms", "p99 ms", "Replica µs", "mongod µs"], rows)


def _wait_for_meaning(replica: rig.Replica, request: Request, count: int) -> None:
    def has_read_all() -> bool:
        try:
            answer = client.call(replica.url, request)
        except client.Unavailable:
            return False
        return bool(answer["total"] == count and answer["matchedBy"] == "meaning")

    replica.wait_for(f"the vectors of {count} facts", has_read_all, 600)
