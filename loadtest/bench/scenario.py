"""One k6 scenario from start to finish, with its report and plot."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

import rig
from bench import k6, plot
from bench.options import Options
from bench.report import millis, note, table
from bench.stage import stage


def run(options: Options) -> str:
    name = options.scenario
    out = options.out
    out.mkdir(parents=True, exist_ok=True)
    settings = {
        "LOAD_SECONDS": options.seconds or None,
        "LOAD_VUS": options.connections,
        "LOAD_RATE": options.rate,
        "LOAD_STORMS": options.storms,
        "LOAD_ACTIONS": options.actions,
    }
    model = options.fetched_model() if options.model else None
    with (
        stage(options.size()) as at,
        at.replicas(options.replicas, model) as replicas,
        rig.scratch() as directory,
    ):
        outcome = k6.run(name, replicas, settings, directory / "samples.csv")
        by_call = _latencies(directory / "samples.csv")
    if not by_call:
        outcome.passed()

    everything = [sample for samples in by_call.values() for sample in samples]
    title = f"{name}, {options.replicas} {'replica' if options.replicas == 1 else 'replicas'}"
    plot.timeline(title, everything, out / f"{name}.png")
    rows = [
        _row(call, samples) for call, samples in [*sorted(by_call.items()), ("All", everything)]
    ]
    seconds = max(everything)[0] - min(everything)[0]
    memory = ", ".join(f"{megabytes:.1f}" for megabytes in outcome.memory_by_quarter())
    report = (
        f"{title}: {outcome.calls:,} requests in {seconds:,.1f} s. "
        f"{outcome.failed_checks:,} of {outcome.checks:,} checks failed or were refused. "
        f"{outcome.dropped:,} actions were due but could not start.\n\n"
        f"A replica's memory in each quarter of the run: {memory} MB.\n\n"
        f"{table(['Call', 'Requests', 'p50 ms', 'p99 ms'], rows)}\n"
        f"![Throughput and latency over time]({name}.png)\n"
    )
    (out / f"{name}.md").write_text(report)
    note(f"wrote {out / name}.md and {name}.png")
    outcome.passed()
    return report


def _latencies(file: Path) -> dict[str, list[plot.Sample]]:
    by_call = defaultdict(list)
    with file.open(newline="") as lines:
        for row in csv.DictReader(lines):
            if row["metric_name"] == "http_req_duration":
                sample = (int(row["timestamp"]) / 1000, float(row["metric_value"]) / 1000)
                by_call[row["name"]].append(sample)
    return by_call


def _row(call: str, samples: list[plot.Sample]) -> list[str]:
    p50, p99 = np.percentile([latency for _, latency in samples], [50, 99])
    return [call, f"{len(samples):,}", millis(p50), millis(p99)]
