#!/usr/bin/env python3
"""Times `import spots` on both stores, for a CSV file and for ten times its rows.

    TRICKBOOK_BIN=target/release/trickbook-mcp scripts/bench_import.py skateparks.csv

The file needs a `lat` column. Each run has a new store, and is followed by a repeat that must
find nothing to write. A time is the whole command's, and the median of the runs.
"""

import argparse
import csv
import statistics
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

import rig

TIMES = 10


def multiply(source: Path, target: Path) -> int:
    """Writes each row ten times, about a metre apart. Returns the source's row count."""
    with source.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    with target.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for step in range(TIMES):
            writer.writerows(
                {**row, "lat": f"{float(row['lat']) + step / 1e5:.7f}"} for row in rows
            )
    return len(rows)


def seconds(file: Path, store: Mapping[str, str], expected: str) -> float:
    command = [str(rig.binary()), "import", "spots", str(file), "--sport", "skate", "--yes"]
    started = time.perf_counter()
    # Only these settings, as the caller's shell may point at a real database.
    summary = subprocess.run(command, env=store, check=True, stdout=subprocess.PIPE, text=True)
    elapsed = time.perf_counter() - started
    if expected not in summary.stdout:
        raise SystemExit(f"expected {expected!r}, and got:\n{summary.stdout}")
    return elapsed


def measure(file: Path, rows: int, uri: str | None, runs: int) -> tuple[float, float]:
    first, again = [], []
    for run in range(runs):
        with rig.scratch() as folder:
            store = {"MCP_DATA_DIR": str(folder)}
            if uri:
                store |= {"MONGODB_URI": uri, "MONGODB_DATABASE": f"import_{rows}_{run}"}
            first.append(seconds(file, store, f"\n{rows} spots added"))
            again.append(seconds(file, store, f"{rows} unchanged"))
    return statistics.median(first), statistics.median(again)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with rig.scratch() as folder, rig.replica_set() as mongo:
        large = folder / "large.csv"
        rows = multiply(arguments.file, large)
        print("| Store | Rows | Import | Again, unchanged |\n|---|--:|--:|--:|")
        for name, uri in [("SQLite", None), ("MongoDB", mongo.uri)]:
            for file, count in [(arguments.file, rows), (large, rows * TIMES)]:
                first, again = measure(file, count, uri, arguments.runs)
                print(f"| {name} | {count:,} | {first:.1f} s | {again:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
