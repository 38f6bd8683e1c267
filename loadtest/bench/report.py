"""Markdown on standard output, and progress on standard error."""

import sys
from collections.abc import Iterable, Sequence


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    return line(header) + f"|---|{'--:|' * (len(header) - 1)}\n" + "".join(map(line, rows))


def micros(seconds: float) -> str:
    return f"{seconds * 1e6:,.0f}"


def millis(seconds: float) -> str:
    return f"{seconds * 1e3:,.{2 if seconds < 0.01 else 1}f}"
