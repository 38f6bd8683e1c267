"""The command line."""

import argparse
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import rig
from bench import (
    compare,
    diary,
    footprint,
    hold,
    k6,
    limits,
    places,
    proc,
    recall,
    replicas,
    scale,
    scenario,
    tokens,
    writes,
)
from bench.options import Options
from bench.workload import CALLS


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="loadtest/run",
        description="Each command starts its own MongoDB and servers on loopback, and prints "
        "Markdown. The service is TRICKBOOK_BIN; measure a release build.",
    )
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, run: Callable[[Options], str], about: str, seconds: int, rounds: int = 0
    ) -> argparse.ArgumentParser:
        formatter = argparse.ArgumentDefaultsHelpFormatter
        it = commands.add_parser(name, help=about, description=about, formatter_class=formatter)
        it.set_defaults(run=run)
        data = rig.ROOT.parent / "shared/data"
        it.add_argument("--data", type=Path, default=data, help="the folder of the spot files")
        length = "of each load" if seconds else "of the load; 0 leaves it to the scenario"
        it.add_argument("--seconds", type=positive, default=seconds, help=length)
        if rounds:
            it.add_argument("--rounds", type=positive, default=rounds, help="for each median")
        return it

    def connections(it: argparse.ArgumentParser, default: int = 8) -> None:
        it.add_argument("--connections", type=positive, default=default, help="calls at once")

    def calls(it: argparse.ArgumentParser, *default: str) -> None:
        it.add_argument("--calls", nargs="+", choices=CALLS, default=default, help="to measure")

    def model(it: argparse.ArgumentParser, *, optional: bool = False) -> None:
        folder, about = os.environ.get("MCP_MODEL_DIR"), "from fetch-model; else it is fetched"
        it.add_argument("--model-dir", type=Path, default=folder, help=about)
        if optional:
            it.add_argument("--model", action="store_true", help="load the embedding model")

    it = command("k6", scenario.run, "run a k6 scenario, and write its report and plot", 0)
    it.add_argument("scenario", choices=k6.SCENARIOS)
    it.add_argument("--replicas", type=positive, default=1, help="to spread the calls over")
    it.add_argument("--rate", type=positive, help="actions a second, for soak and ramp")
    it.add_argument("--storms", type=positive, help="for storm")
    it.add_argument("--actions", help="for calls: names from k6/actions.ts, with commas between")
    it.add_argument("--starter-spots", action="store_true", help="do without the spot files")
    it.add_argument("--out", type=Path, default=rig.ROOT / "target/loadtest", help="a folder")
    connections(it)
    model(it, optional=True)

    it = command("compare", compare.run, "CPU per call beside a Node server and bare axum", 2, 5)
    calls(it, *CALLS)
    connections(it, 16)

    it = command("footprint", footprint.run, "time to ready, and memory under the mix", 90, 5)
    connections(it)
    model(it)

    it = command("scale", scale.run, "costs and query plans with many times the data", 2, 3)
    it.add_argument("--times", type=positive, default=10, help="the spots, riders and receipts")
    calls(it, "common", "rare", "lists", "add")
    connections(it)

    it = command("replicas", replicas.run, "database work with one replica and three", 3, 3)
    calls(it, "common", "lists", "add")
    connections(it, 9)
    model(it, optional=True)

    it = command("recall", recall.run, "latency of recall by meaning, up to 1,000 facts", 3, 3)
    connections(it, 1)
    model(it)

    it = command("limits", limits.run, "the dearest calls of a rider at every limit", 10, 7)
    model(it)

    it = command("places", places.run, "search by place, among the world's spots", 2, 3)
    connections(it)

    it = command("tokens", tokens.run, "what a personal token adds to a catalogue call", 5, 7)
    connections(it)

    command("writes", writes.run, "a write alone and in a crowd, on each kind of store", 2, 3)

    command("diary", diary.run, "the diary's calls with 5,000 sessions and with 50", 1, 5)

    it = command("hold", hold.run, "keep one call under load, for a profiler", 60)
    it.add_argument("calls", nargs=1, choices=CALLS)
    connections(it, 16)
    it.add_argument(
        "--during",
        metavar="COMMAND",
        help="run this under the load, and stop when it ends; {pid} and {mongod} are filled in",
    )
    return root


def main() -> None:
    arguments = vars(parser().parse_args())
    tables = arguments.pop("run")(Options(**arguments))
    mongod = subprocess.check_output(["mongod", "--version"], text=True).split()[2]
    print(f"{tables}\n{proc.machine()}; MongoDB {mongod}; {rig.binary().name}.")


main()
