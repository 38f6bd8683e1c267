"""The service's tables of towns and areas."""

import gzip
from collections.abc import Iterator

import rig

LARGE_TOWN = 15_000


def rows(table_name: str) -> Iterator[list[str]]:
    with gzip.open(rig.ROOT / "data/places" / table_name, "rt", encoding="utf-8") as lines:
        yield from (line.rstrip("\n").split("\t") for line in lines)


def large_towns() -> list[list[str]]:
    return [row for row in rows("towns.tsv.gz") if len(row) > 3 and int(row[4]) > LARGE_TOWN]


def names_of_large_places() -> set[str]:
    """In lower case. A search for one of these goes by place, and not by the word."""
    large = {(row[0], row[1]) for row in large_towns()}
    names = {name for name, _ in large}
    names.update(it[0] for it in rows("towns.tsv.gz") if len(it) == 3 and (it[2], it[1]) in large)
    for row in rows("areas.tsv.gz"):
        names.update(name for cell in row for name in cell.split("|"))
    return {name.lower() for name in names}
