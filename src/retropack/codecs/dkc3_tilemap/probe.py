"""Sifts an image for DKC3 tilemaps.

In Rare's streams, every field covers exactly the declared size. A minimal encoder ends its fields early, so its
streams are told from noise in another way: no encoder spends single tokens where a run would be cheaper.
"""

import cython

from retropack.codecs.codec import EVIDENT, NO, POSSIBLE, TIDY
from retropack.core import words
from retropack.core.buffers import Bytes


def sift(data: Bytes, step: int, least: int) -> list[tuple[int, int]]:
    """Finds the places where every field ends within the map, at an end mark of value 0."""
    found = []
    probe = _Probe(data)
    at = probe.seek(0, len(data))
    while at < len(data):
        if not at % step and probe.verdict() >= least:
            found.append((at, probe.verdict()))
        at = probe.seek(at + 1, len(data))
    return found


def judge(data: Bytes, offset: int) -> int:
    probe = _Probe(data)
    return probe.verdict() if offset >= 0 and probe.seek(offset, offset + 1) == offset < len(data) else NO


class _Probe:
    def __init__(self, data: Bytes) -> None:
        self.data = data
        self.bit = self.last_bit = 0
        self.size = self.tiles = self.wasted = 0
        self.covered = 0  # how many entries the tile field gives before it ends
        self.early = False
        self.walked = 0
        self.furthest = 0

    @cython.boundscheck(False)  # the three bytes of a header are inside the image
    def seek(self, at: int, stop: int) -> int:
        """The first place from `at` to before `stop` where a map may start, or else the end of the data."""
        stop = min(stop, len(self.data) - 6)
        with cython.nogil:
            while at < stop:
                header = self.data[at]
                self.size = self.data[at + 1] | self.data[at + 2] << 8
                # Bits 3 and 4 mean nothing, and no flag is both preset and present.
                if not header & (0x18 | header >> 5) and 0 < self.size <= 0x8000:
                    whole = self._fields(at, header)
                    self.walked += (self.bit >> 3) - at
                    self.furthest = max(self.furthest, self.bit >> 3)
                    if whole:
                        break
                    if self.walked > 32 * at + (1 << 20):  # would-be maps overlap so much that time would run away
                        at = self.furthest - 1
                at += 1
        return at if at < stop else len(self.data)

    def verdict(self) -> int:
        """The verdict on the map that `seek` has just found."""
        exact = not self.early and self.size <= 4096
        tidy = not self.wasted and self.tiles >= 6 and (self.size <= 4096 or self.size % 32 == 0)  # whole rows
        if self.size < 32 or not (exact or tidy):
            return POSSIBLE
        # A few bytes before some zeros often read as a large map that is nearly all left out.
        full = self.tiles >= 32 or (4 * self.covered >= self.size and self.size % 16 == 0)
        return EVIDENT if exact or full else TIDY

    def _fields(self, at: int, header: int) -> bool:
        self.bit = 8 * (at + 3)
        self.last_bit = min(8 * len(self.data), self.bit + 65540)
        self.wasted = self.tiles = 0
        self.early = False
        for flag in range(3):
            if header >> flag & 1 and not self._field(1):
                return False
        return self._field(3) and self._tile_field()

    def _ahead(self, count: int) -> int:
        return words.swap64(words.peek64(self.data, self.bit >> 3)) >> (64 - count - (self.bit & 7)) & (1 << count) - 1

    def _field(self, width: int) -> bool:
        pos = singles = 0
        last = -1
        while pos <= self.size and self.wasted < 4 and self.bit + 8 <= self.last_bit:
            token = self._ahead(8)
            value = token >> (7 - width) & (1 << width) - 1
            count = token & 127 >> width if token & 128 else 1
            self.bit += 8 if token & 128 else 1 + width
            if not count:
                self.wasted += width == 1 and not pos  # an empty flag field would not be announced
                return self._ends(value, pos, last)
            singles = 0 if token & 128 else singles + 1 if value == last else 1
            self.wasted += singles * (1 + width) > 8 or (token >= 128 and count * (1 + width) < 8)
            last = value
            pos += count
        return False

    def _tile_field(self) -> bool:
        pos = 0
        last = single = -9
        while pos <= self.size and self.wasted < 4 and self.bit + 18 <= self.last_bit:
            token = self._ahead(18)
            command = token >> 16
            tile = token >> 6 & 1023
            count = 1 if command == 0 else token & 63 if command == 1 else token >> 2 & 15
            self.bit += 12 if command == 0 else 18 if command == 1 else 16
            if not count:
                self.covered = pos
                return command == 1 and self.tiles > 0 and self._ends(tile, pos, last)
            self.wasted += count == 1 if command else -1 <= tile - single <= 1
            single = -9 if command else tile
            last = tile | command >> 1
            self.tiles += 1
            pos += count
        return False

    def _ends(self, value: int, pos: int, last: int) -> bool:
        if pos < self.size:
            self.early = True
            self.wasted += last == 0  # an encoder that ends early does so before trailing zeros
        return not value
