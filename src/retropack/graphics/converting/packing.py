"""Packs the cells' sets of colours into as few palettes as a search finds.

The problem is NP-hard. A greedy pass gives a first answer, and then one palette after another is taken away while a
local search mends what that breaks. The search counts tries and not seconds, so every machine gets the same
result.
"""

from array import array
from collections.abc import Iterable
from itertools import accumulate, chain
from typing import TypeAlias

from retropack.graphics.converting.loops import mend

Colours: TypeAlias = frozenset[int]

STEPS = 100  # of one try; many short tries do better than a long one


class Packer:
    """`palettes` is the best answer so far. Each of them has at most `room` colours, as each set must."""

    def __init__(self, sets: Iterable[Colours], room: int) -> None:
        distinct = set(sets)
        self._colours = sorted(set().union(*distinct))
        self._room = room
        bits = {colour: 1 << place for place, colour in enumerate(self._colours)}
        self._masks = _largest(sum(map(bits.__getitem__, colours)) for colours in distinct)
        self._best = _greedy(self._masks, room)
        self._tries = 0
        self.least = max(-(-len(bits) // room), _apart(self._masks, room))  # no answer has fewer palettes

    def __len__(self) -> int:
        return len(self._best)

    @property
    def palettes(self) -> list[Colours]:
        return [frozenset(self._colours[place] for place in _places(mask)) for mask in self._best]

    def search(self, tries: int, enough: int = 1) -> None:
        """Take palettes away until `enough` are left, or until so many tries do not mend the loss of one."""
        while len(self) > max(self.least, enough) and self.reach(len(self) - 1, tries):
            pass

    def reach(self, count: int, tries: int) -> bool:
        """Go straight down to `count` palettes, if one of so many tries finds a way."""
        sets = [_places(mask) for mask in self._masks]
        starts, members = array("i", accumulate(map(len, sets), initial=0)), array("i", chain(*sets))
        # The palettes take turns to be left out, beginning with those that hold the fewest sets.
        best = sorted(self._best, key=lambda palette: sum(not mask & ~palette for mask in self._masks))
        for turn in range(tries):
            left_out = {(turn + step) % len(best) for step in range(len(best) - count)}
            kept = [palette for place, palette in enumerate(best) if place not in left_out]
            lacking = array("i", [~palette >> place & 1 for place in range(len(self._colours)) for palette in kept])
            self._tries += 1
            if homes := mend(starts, members, lacking, count, self._room, STEPS, self._tries):
                found = [0] * count
                for mask, home in zip(self._masks, homes, strict=True):
                    found[home] |= mask
                self._best = _greedy(_largest(found), self._room)
                return True
        return False


def _places(mask: int) -> list[int]:
    return [place for place, bit in enumerate(reversed(f"{mask:b}")) if bit == "1"]


def _largest(masks: Iterable[int]) -> list[int]:
    """Without the sets that lie within another, and largest first."""
    kept: list[int] = []
    for mask in sorted(masks, key=lambda mask: (-mask.bit_count(), mask)):
        if all(mask & ~other for other in kept):
            kept.append(mask)
    return kept


def _greedy(masks: list[int], room: int) -> list[int]:
    """Fills one palette at a time, always with the set that has the smallest share of new colours."""
    palettes = []
    while masks:
        palette = masks[0]
        fitting = masks
        while fitting := [mask for mask in fitting if mask & ~palette and (mask | palette).bit_count() <= room]:
            palette |= min(fitting, key=lambda mask: (mask & ~palette).bit_count() / mask.bit_count())
        palettes.append(palette)
        masks = [mask for mask in masks if mask & ~palette]
    return palettes


def _apart(masks: list[int], room: int) -> int:
    """The size of a group of sets of which no two fit into one palette."""
    group: list[int] = []
    for mask in masks:
        if all((mask | other).bit_count() > room for other in group):
            group.append(mask)
    return len(group)
