"""Chooses which writes to a screen are worth their price: for each byte, a shortest path through time.

A path pays for every write, and in every frame for the pixels that the byte gets wrong. So it knows how long a value
will stay: it may skip a short-lived one, or write a value a frame early. A write is cheaper beside another in the same
frame, since they share an opcode. Bytes are taken in order, so the left neighbour's path is the new one and the right
neighbour's is that of the pass before.
"""

import cython

from retropack.core.buffers import Bytes, Ints, ints, uint64s

NIBBLES, BITMAP, ATTRIBUTE = 0, 1, 2
BITMAP_SIZE = 6144
LIVE = 8  # the most values that are followed at once
# An error stands out where the picture holds still. Its weight grows by the square of the time since the byte should
# last have changed: that square, in ticks, shifted right by this much. After a second it counts twenty times.
PATIENCE = 7
HEAVIEST = 256
FLASH_ERROR = 1024


class Chooser:
    """`wanted` holds the values of byte 0 through time, then those of byte 1, and so on. `shown` gets the paths.

    `holds` are the ticks of each frame. The first frame is always right, and so is the last if `closed`.
    `distances` says, at 16 * a + b, how wrong colour a is for b. Unless the frames are Spectrum screens, which
    `attributes` says, a byte is two colours of four bits.
    """

    def __init__(
        self, wanted: Bytes, shown: bytearray, holds: Ints, distances: Ints, attributes: bool, closed: bool
    ) -> None:
        self.count = count = len(holds)
        self.size = len(wanted) // count
        if len(shown) != len(wanted) or len(distances) != 256 or (attributes and self.size != 6912):
            raise ValueError("the tables do not match")
        self.wanted, self.shown, self.holds, self.distances = wanted, shown, holds, distances
        self.attributes, self.closed = attributes, closed
        self.ones = bytes(value.bit_count() for value in range(256))
        # By frame, for the byte in hand: its best value, the weight of an error, and two terms of that error.
        self.ideal = bytearray(count)
        self.weight = ints(count)
        self.on_ink = ints(count)
        self.on_paper = ints(count)
        # By live path: the value that it shows, its cost, and its last write.
        self.value = ints(LIVE)
        self.cost = uint64s(LIVE)
        self.last = ints(LIVE)
        # By write: its frame, its value, and the write before it on its path.
        self.write_frame = ints(2 * count)
        self.write_value = ints(2 * count)
        self.write_before = ints(2 * count)

    def choose(self, alone: int, beside: int, between: int) -> None:
        """One pass, with the prices of a write that has no, one and two neighbours.

        The attributes go first, since they decide what the bitmap's bytes should be.
        """
        first = BITMAP_SIZE if self.attributes else self.size
        with cython.nogil:
            for at in range(first, self.size):
                self._follow(at, ATTRIBUTE, alone, beside, between)
            for at in range(first):
                self._follow(at, BITMAP if self.attributes else NIBBLES, alone, beside, between)

    @cython.boundscheck(False)  # at < size, frames < count, paths < LIVE, and a frame adds at most two writes
    def _follow(self, at: int, kind: int, alone: int, beside: int, between: int) -> None:
        row = at * self.count
        self._prepare(at, kind)
        self.value[0] = self.write_value[0] = self.wanted[row]
        self.cost[0] = self.last[0] = 0
        live = writes = 1
        # Errors come in whole pixels, so at one price a host of writes would all stop paying at once. Varying it by
        # an eighth over the screen lets the size follow the price smoothly.
        jitter = 224 + ((at >> 3) * 37 & 63)
        for frame in range(1, self.count):
            # Path 0 is the cheapest. The others are kept only while they are cheaper than a write from it.
            ideal = self.ideal[frame]
            coming = self.ideal[frame + 1] if frame + 1 < self.count else ideal
            if live == 1 and ideal == self.value[0] == coming:
                continue
            neighbours = self._written(at - 1, frame) + self._written(at + 1, frame)
            price = alone if neighbours == 0 else beside if neighbours == 1 else between
            limit = self.cost[0] + (price * jitter >> 8)
            before = self.last[0]
            for k in range(live - 1, 0, -1):
                if self.cost[k] >= limit or k >= LIVE - 2:
                    live -= 1
                    self._swap(k, live)
            for k in range(2):
                value = coming if k else ideal
                if self._find(value, live) < 0:
                    self.write_frame[writes], self.write_value[writes], self.write_before[writes] = frame, value, before
                    self.value[live], self.cost[live], self.last[live] = value, limit, writes
                    live += 1
                    writes += 1
            best = 0
            for k in range(live):
                error = self._error(kind, self.value[k], frame, row)
                self.cost[k] += error * self.weight[frame]
                best = k if self.cost[k] < self.cost[best] else best
            self._swap(0, best)
        write = self.last[max(0, self._find(self.ideal[self.count - 1], live)) if self.closed else 0]
        for frame in range(self.count - 1, -1, -1):
            self.shown[row + frame] = self.write_value[write]
            if frame == self.write_frame[write]:
                write = self.write_before[write]

    @cython.boundscheck(False)  # at < size, a cell and its lines are inside a 6,912-byte screen, and colours are < 16
    def _prepare(self, at: int, kind: int) -> None:
        """Fill the tables by frame."""
        row = at * self.count
        cell = (BITMAP_SIZE + (at >> 11 << 8 | at & 255)) * self.count if kind == BITMAP else row
        still = 0
        pair = -1
        on_ink = on_paper = 0
        for frame in range(self.count):
            wanted = self.wanted[row + frame]
            if (
                frame
                and wanted == self.wanted[row + frame - 1]
                and self.wanted[cell + frame] == self.wanted[cell + frame - 1]
            ):
                still = min(still + self.holds[frame - 1], HEAVIEST)
            else:
                still = 0
            self.weight[frame] = self.holds[frame] * min(HEAVIEST, 1 + (still * still >> PATIENCE))
            self.ideal[frame] = wanted
            if kind == BITMAP:
                # The cell may show other colours than it should. Each pixel takes the nearer of them.
                if pair != self.shown[cell + frame] << 8 | self.wanted[cell + frame]:
                    pair = self.shown[cell + frame] << 8 | self.wanted[cell + frame]
                    ink, paper = 16 * _ink(pair >> 8), 16 * _paper(pair >> 8)
                    on_ink = self.distances[paper + _ink(pair)] - self.distances[ink + _ink(pair)]
                    on_paper = self.distances[ink + _paper(pair)] - self.distances[paper + _paper(pair)]
                self.ideal[frame] = (wanted if on_ink >= 0 else 0) | (wanted ^ 255 if on_paper < 0 else 0)
                self.on_ink[frame], self.on_paper[frame] = abs(on_ink), abs(on_paper)
            elif kind == ATTRIBUTE:
                top = (at - BITMAP_SIZE) >> 8 << 11 | at & 255
                self.on_ink[frame] = 0
                for line in range(8):
                    self.on_ink[frame] += self.ones[self.wanted[(top + 256 * line) * self.count + frame]]
                self.on_paper[frame] = 64 - self.on_ink[frame]

    @cython.boundscheck(False)  # values are bytes, and `_follow` keeps the frame and the row in range
    def _error(self, kind: int, value: int, frame: int, row: int) -> int:
        wanted = self.wanted[row + frame]
        if kind == BITMAP:
            wrong = value ^ self.ideal[frame]
            return self.on_ink[frame] * self.ones[wrong & wanted] + self.on_paper[frame] * self.ones[wrong & ~wanted]
        if kind == NIBBLES:
            return self.distances[value & 240 | wanted >> 4] + self.distances[(value & 15) << 4 | wanted & 15]
        ink, paper = 16 * _ink(value), 16 * _paper(value)
        on_ink = self._miss(ink, paper, _ink(wanted)) * self.on_ink[frame]
        on_paper = self._miss(paper, ink, _paper(wanted)) * self.on_paper[frame]
        return on_ink + on_paper + (FLASH_ERROR if (value ^ wanted) & 128 else 0)

    @cython.boundscheck(False)  # two colours make an index under 256
    def _miss(self, own: int, other: int, colour: int) -> int:
        """The error of a pixel in a wrong attribute. The cell's other colour may be nearer, but that takes writes."""
        straight = self.distances[own + colour]
        return (straight + min(straight, self.distances[other + colour]) + 1) >> 1

    @cython.boundscheck(False)  # the byte is tested, and the frame is from 1 to count - 1
    def _written(self, at: int, frame: int) -> int:
        if not 0 <= at < self.size:
            return 0
        return 1 if self.shown[at * self.count + frame] != self.shown[at * self.count + frame - 1] else 0

    @cython.boundscheck(False)  # live <= LIVE
    def _find(self, value: int, live: int) -> int:
        for k in range(live):
            if self.value[k] == value:
                return k
        return -1

    @cython.boundscheck(False)  # both are under LIVE
    def _swap(self, a: int, b: int) -> None:
        self.value[a], self.value[b] = self.value[b], self.value[a]
        self.cost[a], self.cost[b] = self.cost[b], self.cost[a]
        self.last[a], self.last[b] = self.last[b], self.last[a]


def _ink(attribute: int) -> int:
    return attribute & 7 | attribute >> 3 & 8


def _paper(attribute: int) -> int:
    return attribute >> 3 & 15
