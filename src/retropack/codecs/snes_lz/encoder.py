"""Packs lc-lz2, lc-lz3 and hal streams exactly minimal.

It finds the shortest path from the end of the input to the start. `core.parser` cannot, because hal's runs of pairs
end only at every second position. A longer token of one kind never costs less, so the only places worth ending at are
those that are cheaper than every nearer one. Each position links to the next such place, and few are ever in reach.
"""

import cython

from retropack.codecs.snes_lz import ALTERNATE, COPY, END, FILL, LITERALS, LONG, MAX_SIZE, MIRROR, RISE
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.changed_matches import Found, Reach, find_sources
from retropack.core.matches import Window, find_matches
from retropack.core.streams import Writer

SHORT, LONGEST = 32, 1024  # the greatest counts of a one-byte and of a two-byte command
NEAR_COPY = 8  # lc-lz3's copy with a one-byte source; not a command of its own
NEAR, FAR = Reach(128, MAX_SIZE), Reach(MAX_SIZE, 0x8000)


def encode(member: str, raw: Bytes, goal: str, little_endian: bool = False) -> bytes:
    if member == "lc-lz2":
        lengths, sources = find_matches(raw, [Window(1, MAX_SIZE, LONGEST)])
        _to_indices(sources)
        found = [Found(lengths, sources, bytearray(len(raw)))]
    else:
        reaches = [FAR, NEAR] if member == "lc-lz3" else [Reach(MAX_SIZE, MAX_SIZE)]
        found = find_sources(raw, MIRROR, reaches, LONGEST)
    path = _Path(raw, member)
    far, near = found[0], found[len(found) - 1]  # only lc-lz3 has two
    path.search(far.lengths, near.lengths)
    return path.write(far, near, little_endian)


def _to_indices(distances: Ints) -> None:
    for pos in range(len(distances)):
        distances[pos] = pos - distances[pos]


class _Path:
    """`cost[p]` bytes hold everything from position p on, starting with `commands[p]` up to `landings[p]`."""

    def __init__(self, raw: Bytes, member: str) -> None:
        self.raw = raw
        self.lz3 = member == "lc-lz3"
        self.hal = member == "hal"
        self.cost = ints(len(raw) + 1)
        self.commands = bytearray(len(raw))
        self.landings = ints(len(raw))
        self.best = self.command = self.landing = 0

    @cython.boundscheck(False)  # no run or match passes the end of the input, and the tables have an entry for it
    def search(self, far: Ints, near: Ints) -> None:
        raw, cost, size = self.raw, self.cost, len(self.raw)
        literal_cost = ints(size + 1)  # cost + position, which is what counts at the end of literals
        links, literal_links, pair_links = ints(size + 1), ints(size + 1), ints(size + 1)
        literal_cost[size] = size
        links[size] = literal_links[size] = pair_links[size] = size + 1
        with cython.nogil:
            same = rising = turns = 0
            for pos in range(size - 1, -1, -1):
                byte = raw[pos]
                following = raw[pos + 1] if pos + 1 < size else -1
                same = same * (following == byte) + 1
                rising = rising * (following == (byte + 1) & 255) + 1
                turns = turns + 1 if pos + 2 < size and raw[pos + 2] == byte else min(2, size - pos)
                self.best = 0x7FFFFFFF
                self._offer(LITERALS, -pos, literal_cost, literal_links, pos, 1, size - pos)
                # Of the tokens whose operands cost the same, only the longest matters.
                if self.lz3:
                    one, command = max(near[pos], same), NEAR_COPY if near[pos] > same else FILL
                    if not byte:
                        self._offer(RISE, 0, cost, links, pos, 1, same)
                else:
                    one, command = max(rising, same), RISE if rising > same else FILL
                if one > 1:
                    self._offer(command, 1, cost, links, pos, 1, one)
                two = far[pos] if self.hal else max(far[pos], turns)
                command = COPY if two == far[pos] else ALTERNATE
                if two > max(one, 2):
                    self._offer(command, 2, cost, links, pos, 1, two)
                if self.hal and turns >= 4:
                    self._offer(ALTERNATE, 2, cost, pair_links, pos, 2, turns)
                cost[pos] = self.best
                literal_cost[pos] = self.best + pos
                self.commands[pos] = self.command
                self.landings[pos] = self.landing
                _link(cost, links, pos, 1)
                _link(literal_cost, literal_links, pos, 1)
                if self.hal:
                    _link(cost, pair_links, pos, 2)

    @cython.boundscheck(False)  # pos + reach is at most the size of the input
    def _offer(self, command: int, operands: int, cost: Ints, links: Ints, pos: int, unit: int, reach: int) -> None:
        """Consider a token of up to `reach` bytes, whose count is in units of `unit` bytes."""
        last = pos + min(reach, unit * LONGEST)
        landing = pos + unit
        while landing <= last:
            price = 1 + (landing - pos > unit * SHORT) + operands + cost[landing]
            self.command = command if price < self.best else self.command
            self.landing = landing if price < self.best else self.landing
            self.best = min(self.best, price)
            landing = links[landing]

    def write(self, far: Found, near: Found, little_endian: bool) -> bytes:
        _, far_sources, far_ways = far
        _, near_sources, near_ways = near
        writer = Writer(8 * (self.cost[0] + 1))
        pos = 0
        with cython.nogil:
            while pos < len(self.raw):
                command, length = self.commands[pos], self.landings[pos] - pos
                if command == NEAR_COPY:
                    _write_command(writer, COPY + near_ways[pos], length)
                    writer.byte(127 + pos - near_sources[pos])
                elif command == COPY:
                    _write_command(writer, COPY + far_ways[pos], length)
                    if little_endian:
                        writer.word(far_sources[pos])
                    else:
                        writer.big_word(far_sources[pos])
                elif command == ALTERNATE:
                    _write_command(writer, command, length >> 1 if self.hal else length)
                    writer.block(self.raw, pos, 2)
                else:
                    _write_command(writer, command, length)
                    if not (self.lz3 and command == RISE):
                        writer.block(self.raw, pos, length if command == LITERALS else 1)
                pos += length
        writer.byte(END)
        return writer.finish()


@cython.boundscheck(False)  # the loop stops at the end of the table
def _link(cost: Ints, links: Ints, pos: int, unit: int) -> None:
    """Link `pos` to the next cheaper position, a multiple of `unit` further on, or to one past the end."""
    other = pos + unit
    while other < len(cost) and cost[other] >= cost[pos]:
        other = links[other]
    links[pos] = other


def _write_command(writer: Writer, command: int, count: int) -> int:
    if count <= SHORT:
        return writer.byte(command << 5 | count - 1)
    return writer.big_word(LONG << 13 | command << 10 | count - 1)
