"""The places in an image where the dump's literals lie in order, as bytes or within a stream of bits."""

import math
from collections.abc import Iterable
from heapq import nlargest
from typing import NamedTuple

from retropack.core.streams import Flags
from retropack.identifying.literals import Hits, Triples
from retropack.identifying.trails import Trails

LEAST_TRAIL = 36
REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class View(NamedTuple):
    """A way to read an image. `spacing` is the bits from one literal to the next, and words start at `phase`."""

    spacing: int
    flags: Flags = Flags()
    phase: int = 0

    def turned(self, image: bytes) -> bytes:
        """The image with its bits in the order in which they are used."""
        width = self.flags.size
        data = image[self.phase :].translate(REVERSED) if self.flags.low_first else image[self.phase :]
        if width == 1:
            return data
        swapped = bytearray(len(data) // width * width)
        for k in range(width):
            swapped[k::width] = data[width - 1 - k : len(swapped) : width]
        return bytes(swapped)


BYTES = View(8)
COMMON_VIEWS = (BYTES, View(9), View(9, Flags(low_first=True)))
# Wide words differ from bytes only if their byte order goes against their bit order.
RARE_VIEWS = (
    *(View(9, Flags(width, low, low), phase) for width in (2, 4, 3) for low in (False, True) for phase in range(width)),
    View(10),
    View(10, Flags(low_first=True)),
)


class Run(NamedTuple):
    """Literals in a row: their first bit in the view, their place in the dump, and how many they are."""

    bit: int
    pos: int
    length: int


class Lead(NamedTuple):
    score: int
    view: View
    runs: list[Run]

    def offset(self, run: Run) -> int:
        return self.view.phase + run.bit // 8

    @property
    def start(self) -> int:
        return self.offset(self.runs[0])

    @property
    def end(self) -> int:
        return self.offset(self.runs[-1]) + self.runs[-1].length * self.view.spacing // 8

    def meets(self, other: "Lead") -> bool:
        return self.start < other.end and other.start < self.end


def find_leads(image: bytes, triples: Triples, view: View, count: int) -> list[Lead]:
    hits = Hits(triples, view.turned(image), view.spacing)
    chains = [hits.take_chain() for _ in range(count)]
    return [Lead(score, view, _runs(chain, view, 3)) for score, chain in chains if chain]


def find_trails(image: bytes, trails: Iterable[Trails], view: View, count: int) -> list[Lead]:
    data = view.turned(image)
    sample = data[:: len(data) >> 16 | 1]
    costs = bytes(min(8, round(math.log2((len(sample) + 1) / (sample.count(byte) + 1)))) for byte in range(256))
    found = [trail for each in trails for trail in each.find(data, view.spacing, costs, LEAST_TRAIL)]
    leads: list[Lead] = []
    for score, chain in nlargest(8 * count, found):
        lead = Lead(score, view, _runs(chain, view, 1))
        if not any(map(lead.meets, leads)):
            leads.append(lead)
    return leads[:count]


def _runs(chain: list[tuple[int, int]], view: View, length: int) -> list[Run]:
    """Joins pieces of `length` literals, each given by its bit in the view and its place in the dump."""
    runs: list[Run] = []
    for bit, pos in chain:
        step = pos - runs[-1].pos if runs else 0
        if runs and step <= runs[-1].length and bit - runs[-1].bit == step * view.spacing:
            runs[-1] = runs[-1]._replace(length=step + length)
        else:
            runs.append(Run(bit, pos, length))
    return runs
