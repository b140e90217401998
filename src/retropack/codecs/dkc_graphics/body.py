"""The cheapest body for a given header, and what that body says about a better header."""

from array import array
from collections import Counter
from typing import NamedTuple

import cython

from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.matches import Window, find_matches
from retropack.core.parser import Rule, cheapest_path
from retropack.core.streams import Writer

# Rows of the reach table. Command A's window moves with its length, so beyond 258 back it needs a row a length.
WINDOWS = (
    Window(1, 1, 1),
    Window(2, 2, 2),
    Window(2, 17, 2),
    Window(259, 4354, 18),
    Window(1, 65535, 18),
    *[Window(length, length + 255, length) for length in range(3, 19)],
)
RUN = len(WINDOWS)
NEAR, HEADER_RUN, SINGLE, FAVOURITE, PAIR = range(RUN + 1, RUN + 6)
NIBBLE = 4
END_BITS = 2 * NIBBLE
# Each kind of token: its command, and its rule. Those that need the header come last, so they win no tie.
TOKENS = (
    (1, Rule(1, 1, NIBBLE + 8)),
    (2, Rule(2, 2, NIBBLE + 16)),
    (0, Rule(3, 15, 2 * NIBBLE, bits_each=8)),
    (3, Rule(3, 18, 2 * NIBBLE + 8, RUN)),
    (13, Rule(1, 1, NIBBLE, 0)),
    (14, Rule(2, 2, NIBBLE, 1)),
    (9, Rule(2, 2, 2 * NIBBLE, 2)),
    (10, Rule(3, 18, 2 * NIBBLE + 8, NEAR)),
    (11, Rule(3, 18, 2 * NIBBLE + 12, 3)),
    (12, Rule(3, 18, 2 * NIBBLE + 16, 4)),
    (4, Rule(3, 18, 2 * NIBBLE, HEADER_RUN)),
    (7, Rule(1, 1, NIBBLE, SINGLE)),
    (6, Rule(2, 2, NIBBLE, FAVOURITE)),
    (15, Rule(2, 2, 2 * NIBBLE, PAIR)),
    *[(10, Rule(length, length, 2 * NIBBLE + 8, 2 + length)) for length in range(4, 19)],
)
RULES = [rule for _, rule in TOKENS]
SEARCH_RULES = RULES[:14]  # without the rare stragglers of command A, which would double the time
COMMANDS = array("i", [command for command, _ in TOKENS])


class Header(NamedTuple):
    """Bytes for runs, single bytes, the pair W and the table of pairs. A search may try more than fit."""

    runs: tuple[int, ...]
    singles: tuple[int, ...]
    favourites: tuple[int, ...]
    pairs: tuple[int, ...]


class Body:
    def __init__(self, raw: Bytes) -> None:
        self.raw = raw
        self.reach, self.distances = find_matches(raw, WINDOWS, spare_rows=6)
        self._fill_fixed_rows()

    def _fill_fixed_rows(self) -> None:
        size = len(self.raw)
        run, near = RUN * size, NEAR * size
        with cython.nogil:
            for pos in range(size - 1, -1, -1):
                self.reach[run + pos] = self.reach[run + pos + 1] + 1 if pos + 1 < size and self.reach[pos + 1] else 1
                length = 2
                while length < 18 and self.reach[(3 + length) * size + pos] > length:
                    length += 1
                self.reach[near + pos] = length

    def parse(self, header: Header, final: bool) -> tuple[int, bytearray, Ints]:
        roles = bytearray(0x10000)  # by byte or pair, a bit for each field of the header that holds it
        for field in range(4):
            for value in header[field]:
                roles[value] |= 1 << field
        size = len(self.raw)
        run, first = RUN * size, HEADER_RUN * size
        with cython.nogil:
            for pos in range(size):
                byte = roles[self.raw[pos]]
                pair = roles[self._pair(pos)]
                self.reach[first + pos] = self.reach[run + pos] * (byte & 1)
                self.reach[first + size + pos] = byte & 2
                self.reach[first + 2 * size + pos] = pair & 4
                self.reach[first + 3 * size + pos] = pair & 8
        return cheapest_path(size, RULES if final else SEARCH_RULES, self.reach)

    def uses(self, kinds: Bytes, lengths: Ints) -> list[Counter[int]]:
        """For each field of the header, how often the path uses each value."""
        used: list[list[int]] = [[], [], [], []]
        pos = 0
        while pos < len(kinds):
            if kinds[pos] >= 10:
                used[kinds[pos] - 10].append(self.raw[pos] if kinds[pos] < 12 else self._pair(pos))
            pos += lengths[pos]
        return [Counter(values) for values in used]

    def gains(self, kinds: Bytes, lengths: Ints) -> list[Counter[int]]:
        """For each field of the header, about how many bits each value would save along the path."""
        size = len(kinds)
        bits = array("i", [rule.bits for rule in RULES])
        cost = ints(size + 2)
        for pos in range(size - 1, -1, -1):
            cost[pos] = bits[kinds[pos]] + (8 * lengths[pos] if kinds[pos] == 2 else 0) + cost[pos + lengths[pos]]
        gains: list[Counter[int]] = [Counter(), Counter(), Counter(), Counter()]
        start = 0
        while start < size:
            for pos in range(start, start + (lengths[start] if kinds[start] <= 2 else 1)):
                # Inside literals, those before pos would be left as a token of their own.
                before = pos - start
                spent = cost[start] - 8 * before - (0 if not before else 4 if before <= 2 else 8)
                run = min(18, self.reach[RUN * size + pos])
                if run >= 3 and spent > 8 + cost[pos + run]:
                    gains[0][self.raw[pos]] += spent - 8 - cost[pos + run]
                if spent > 4 + cost[pos + 1]:
                    gains[1][self.raw[pos]] += spent - 4 - cost[pos + 1]
                if pos + 1 < size and spent > 4 + cost[pos + 2]:
                    gains[2][self._pair(pos)] += spent - 4 - cost[pos + 2]
                    gains[3][self._pair(pos)] += spent - 8 - cost[pos + 2]
            start += lengths[start]
        return gains

    def write(self, header: Header) -> bytes:
        bits, kinds, lengths = self.parse(header, True)
        writer = Writer(8 * 39 + bits + END_BITS)
        writer.byte(0)
        for value in header.runs + header.singles:
            writer.byte(value)
        for value in header.favourites + header.pairs:
            writer.word(value)
        size = len(self.raw)
        pos = 0
        while pos < size:
            command = COMMANDS[kinds[pos]]
            length = lengths[pos]
            if command == 4:
                command += header.runs.index(self.raw[pos])
            elif command == 7:
                command += header.singles.index(self.raw[pos])
            writer.bits(command, 4)
            if command == 0:
                writer.bits(length, 4)
            elif command == 15:
                writer.bits(header.pairs.index(self._pair(pos)), 4)
            elif length >= 3:
                writer.bits(length - 3, 4)
            if command <= 3:
                for k in range(1 if command == 3 else length):
                    writer.bits(self.raw[pos + k], 8)
            elif command == 9:
                writer.bits(self.distances[2 * size + pos] - 2, 4)
            elif command == 10:
                writer.bits(self.distances[(2 + length) * size + pos] - length, 8)
            elif command == 11:
                writer.bits(self.distances[3 * size + pos] - 259, 12)
            elif command == 12:
                writer.bits(self.distances[4 * size + pos], 16)
            pos += length
        writer.bits(0, 8)
        return writer.finish()

    def _pair(self, pos: int) -> int:
        return self.raw[pos] | (self.raw[pos + 1] << 8 if pos + 1 < len(self.raw) else 0)
