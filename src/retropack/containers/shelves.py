"""Says which files of a folder are likely to belong together, from their names and their order alone."""

import os
from bisect import bisect_left
from functools import cached_property
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

from retropack.core.buffers import Bytes
from retropack.records.assets import Asset

NEAR = 64  # how many files of a kind are considered on each side
LEAST_RUN = 3
# What speaks for a partner, on the scale on which a smooth picture scores 1.
ADJACENT, IN_STEP, EACH_LETTER = 0.4, 0.6, 0.03

Header = TypeVar("Header")
Other = TypeVar("Other")


class Item(NamedTuple, Generic[Header]):
    asset: Asset
    header: Header
    data: Bytes  # the payload
    position: int  # in its folder
    stem: str


class Shelf(Generic[Header]):
    """The files of one kind in one folder. All are added before any is asked for."""

    def __init__(self) -> None:
        self.items: list[Item[Header]] = []
        self.by_stem: dict[str, Item[Header]] = {}

    def add(self, item: Item[Header]) -> None:
        self.items.append(item)
        self.by_stem.setdefault(item.stem, item)

    @cached_property
    def runs(self) -> dict[int, list[Item[Header]]]:
        """For each file's position, the files of this kind that follow one another there."""
        groups = groupby(enumerate(self.items), lambda pair: pair[1].position - pair[0])
        runs = [[item for _, item in group] for _, group in groups]
        return {item.position: run for run in runs for item in run}

    def near(self, item: Item[Other], home: "Shelf[Other]") -> list[tuple[float, Item[Header]]]:
        """The files that may go with one from another shelf, each with its score, the best first."""
        middle = bisect_left(self.items, item.position, key=lambda each: each.position)
        nearest = self.items[max(0, middle - NEAR) : middle + NEAR]
        nearest.sort(key=lambda each: abs(each.position - item.position))
        # An archive often holds a row of maps and then as many sheets, in the same order.
        own = home.runs[item.position]
        runs = (self.runs[each.position] for each in nearest if len(own) >= LEAST_RUN)
        in_step = next((run[item.position - own[0].position] for run in runs if len(run) == len(own)), None)
        scores = {each.position: (ADJACENT / (1 + rank / 2), each) for rank, each in enumerate(nearest)}
        if in_step:
            scores[in_step.position] = IN_STEP, in_step
        found = [(score + EACH_LETTER * _shared(item.stem, each.stem), each) for score, each in scores.values()]
        return sorted(found, key=lambda pair: -pair[0])


def _shared(one: str, other: str) -> int:
    """How many first letters two names share. A closing number says no more than the file's position does."""
    return len(os.path.commonprefix([one.rstrip("0123456789"), other.rstrip("0123456789")]))  # noqa: RUF071
