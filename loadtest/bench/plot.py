"""Throughput and latency over the time of a run."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

Sample = tuple[float, float]
"""When a request ended and how long it took, in seconds."""

STEPS = 60


def timeline(title: str, samples: Sequence[Sample], file: Path) -> None:
    ends, latencies = np.array(samples).T
    ends -= ends.min()
    counts, edges = np.histogram(ends, bins=min(STEPS, len(samples) // 20 + 1))
    steps = np.digitize(ends, edges[1:-1])
    middles = (edges[:-1] + edges[1:]) / 2

    figure = Figure(figsize=(8, 5), layout="constrained")
    figure.suptitle(title)
    above, below = figure.subplots(2, sharex=True)
    above.plot(middles, counts / np.diff(edges), ".-", color="black")
    above.set(ylabel="Requests a second", ylim=(0, None))
    busy = np.flatnonzero(counts)
    for percent in (99, 50):
        line = [np.percentile(latencies[steps == step], percent) * 1000 for step in busy]
        below.plot(middles[busy], line, ".-", label=f"p{percent}")
    below.set(xlabel="Seconds", ylabel="Latency, ms", yscale="log", xlim=(0, None))
    below.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
    below.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    below.yaxis.set_minor_formatter(NullFormatter())
    below.legend()
    for axes in (above, below):
        axes.grid(alpha=0.3)
    figure.savefig(file, dpi=110)
