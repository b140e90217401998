"""The cheapest body for a given header: what it says about a better header, and its bytes."""

from collections import Counter

import cython

from retropack.codecs.dkc_graphics import (
    FAR_COPY,
    FAVOURITE,
    HEADER_SIZE,
    LITERALS,
    MIDDLE_COPY,
    MIDDLE_START,
    NEAR_COPY,
    PAIR,
    RUN,
    RUN_A,
    SHORT_COPY,
    SHORTEST,
    SINGLE_C,
    TWO_LITERALS,
    prices,
)
from retropack.codecs.dkc_graphics.prices import Header, Prices
from retropack.core import words
from retropack.core.buffers import Bytes, ints
from retropack.core.streams import Writer

NIBBLE = 4


class Body:
    """`uses` and `gains` are about the header that was parsed last. Each gives a Counter for each of its fields."""

    def __init__(self, raw: Bytes) -> None:
        self.raw = raw
        self.prices = Prices(raw)
        self.commands, self.lengths = bytearray(len(raw)), bytearray(len(raw))
        self.traced = False
        self.runs, self.singles = _Tally(0x100), _Tally(0x100)
        self.favourites, self.pairs = _Tally(0x10000), _Tally(0x10000)

    def parse(self, header: Header) -> int:
        """The bits of the body."""
        self.traced = False
        return NIBBLE * self.prices.parse(header)

    def uses(self) -> list[Counter[int]]:
        """How often the body uses each value."""
        pos = 0
        with cython.nogil:
            self._trace()
            while pos < len(self.raw):
                command = self.commands[pos]
                if command == RUN_A:
                    self.runs.add(self.raw[pos], 1)
                elif command == SINGLE_C:
                    self.singles.add(self.raw[pos], 1)
                elif command == FAVOURITE:
                    self.favourites.add(self.prices.pairs[pos], 1)
                elif command == PAIR:
                    self.pairs.add(self.prices.pairs[pos], 1)
                pos += self.lengths[pos]
        return self._take(0x10000)

    def gains(self, most: int) -> list[Counter[int]]:
        """About how many bits a value would save if the header had it, for the `most` best values."""
        cost = self.prices.cost
        start = 0
        with cython.nogil:
            self._trace()
            while start < len(self.raw):
                # A value could take the place of any token, or start inside literals.
                for before in range(self.lengths[start] if self.commands[start] <= TWO_LITERALS else 1):
                    pos = start + before
                    # The literals before `pos` would remain, as a token of their own.
                    rest = cost[start] - 2 * before - (0 if not before else 1 if before <= 2 else 2)
                    run = self.prices.runs[pos]
                    if run >= SHORTEST and rest > 2 + cost[pos + run]:
                        self.runs.add(self.raw[pos], NIBBLE * (rest - 2 - cost[pos + run]))
                    if rest > 1 + cost[pos + 1]:
                        self.singles.add(self.raw[pos], NIBBLE * (rest - 1 - cost[pos + 1]))
                    if pos + 1 < len(self.raw) and rest > 1 + cost[pos + 2]:
                        self.favourites.add(self.prices.pairs[pos], NIBBLE * (rest - 1 - cost[pos + 2]))
                        self.pairs.add(self.prices.pairs[pos], NIBBLE * (rest - 2 - cost[pos + 2]))
                start += self.lengths[start]
        return self._take(most)

    def write(self, header: Header) -> bytes:
        self.prices.allow_every_near_copy()
        writer = Writer(8 * HEADER_SIZE + self.parse(header) + 2 * NIBBLE)
        writer.byte(0)
        for value in header.runs + header.singles:
            writer.byte(value)
        for value in header.favourites + header.pairs:
            writer.word(value)
        self._trace()
        pos = 0
        while pos < len(self.raw):
            command, length = self.commands[pos], self.lengths[pos]
            if command == RUN_A:
                command += header.runs.index(self.raw[pos])
            elif command == SINGLE_C:
                command += header.singles.index(self.raw[pos])
            writer.bits(command, NIBBLE)
            if command == LITERALS:
                writer.bits(length, NIBBLE)
            elif command == PAIR:
                writer.bits(header.pairs.index(self.prices.pairs[pos]), NIBBLE)
            elif length >= SHORTEST:
                writer.bits(length - SHORTEST, NIBBLE)
            if command <= RUN:
                for k in range(1 if command == RUN else length):
                    writer.bits(self.raw[pos + k], 8)
            elif command in (SHORT_COPY, NEAR_COPY):
                writer.bits(self._nearest(pos, length) - length, NIBBLE if command == SHORT_COPY else 8)
            elif command == MIDDLE_COPY:
                writer.bits(self.prices.distances[prices.MIDDLE_ROW * len(self.raw) + pos] - MIDDLE_START, 12)
            elif command == FAR_COPY:
                writer.bits(self.prices.distances[prices.FAR_ROW * len(self.raw) + pos], 16)
            pos += length
        writer.bits(LITERALS, NIBBLE)  # with a count of 0, it ends the stream
        writer.bits(0, NIBBLE)
        return writer.finish()

    def _trace(self) -> int:
        """Fill in the command and the length at the start of each token, unless that is done."""
        pos = len(self.raw) if self.traced else 0
        while pos < len(self.raw):
            self.commands[pos] = self.prices.token_at(pos)
            self.lengths[pos] = self.prices.length
            pos += self.prices.length
        self.traced = True
        return 0

    def _nearest(self, pos: int, length: int) -> int:
        """The least distance from which these bytes can be copied without an overlap."""
        for distance in range(length, pos + 1):
            same_start = words.load16(self.raw, pos - distance) == self.prices.pairs[pos]
            if same_start and words.common_length(self.raw, pos, self.raw, pos - distance, 2, length) == length:
                return distance
        raise AssertionError("a copy has no source")

    def _take(self, most: int) -> list[Counter[int]]:
        return [self.runs.take(most), self.singles.take(most), self.favourites.take(most), self.pairs.take(most)]


class _Tally:
    """A Counter for the hot loops. As in a Counter, the value that was seen first wins a tie."""

    def __init__(self, size: int) -> None:
        self.totals = ints(size)  # plus 1, or 0 for a value not seen
        self.seen = ints(size)
        self.count = 0

    def add(self, value: int, amount: int) -> int:
        if not self.totals[value]:
            self.totals[value] = 1
            self.seen[self.count] = value
            self.count += 1
        self.totals[value] += amount
        return 0

    def take(self, most: int) -> Counter[int]:
        """Return the `most` greatest totals, and start again from nothing."""
        kept = 0
        for k in range(self.count):  # an insertion sort within `seen`, which drops what falls off its end
            value = self.seen[k]
            at = kept
            while at and self.totals[self.seen[at - 1]] < self.totals[value]:
                self.seen[at] = self.seen[at - 1]
                at -= 1
            self.seen[at] = value
            if kept < most:
                kept += 1
            else:
                self.totals[self.seen[most]] = 0
        best: Counter[int] = Counter()
        for k in range(kept):
            best[self.seen[k]] = self.totals[self.seen[k]] - 1
            self.totals[self.seen[k]] = 0
        self.count = 0
        return best
