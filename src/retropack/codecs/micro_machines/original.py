"""Chooses tokens as Codemasters' packer did.

At each position it finds one candidate of each kind, and takes the one that saves the most bytes, not counting its
flag. Of two that save as much, the one that is offered first wins.
"""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints
from retropack.core.chains import Chains
from retropack.core.matches import Window

ONES = 0x0101010101010101


class Chooser:
    def __init__(self, raw: Bytes) -> None:
        self.raw = raw
        self.near = Chains(raw, Window(2, 769, 18), far=True)
        self.anywhere = Chains(raw, Window(1, 65536, 259))
        self.saving = self.opcode = self.length = self.distance = 0  # of the best candidate so far

    def choose_all(self, opcodes: Ints, lengths: Ints, distances: Ints) -> None:
        """Fill in each token at its position, by its kind's lowest opcode. A literal's length is left at 0."""
        pos = 1
        with cython.nogil:
            while pos < len(self.raw):
                self._choose(pos)
                opcodes[pos] = self.opcode
                lengths[pos] = self.length
                distances[pos] = self.distance
                pos += max(1, self.length)

    @cython.boundscheck(False)  # every length is clipped to both ends of the data first
    def _choose(self, pos: int) -> int:
        left = len(self.raw) - pos
        self.saving = self.length = 0
        length = self._common(pos, 1, min(272, left))
        self._offer(0x10 if length <= 16 else 0x1F, length, 1, 1 if length <= 16 else 2)

        length = 0
        while length < min(256, left) and self.raw[pos + length] == (self.raw[pos + length - 1] + 1) & 255:
            length += 1
        self._offer(0x70 if length <= 16 else 0x7F, length, 1, 1 if length <= 16 else 2)

        # A short copy does not overlap itself, and reaches 31 further back than it is long. Nearest first.
        for distance in range(2, min(35, pos) + 1 if left >= 2 and self.saving < 4 else 0):
            if words.load16(self.raw, pos - distance) != words.load16(self.raw, pos):
                continue
            length = self._common(pos, distance, min(5, distance, left))
            if distance <= length + 31:
                self._offer(0x80 + 0x20 * (length - 2), length, distance, 1)

        length = self.near.search(pos, 2)
        self._offer(0x20, length, self.near.distance, 2)

        # Only the longest match is looked at, even where a nearer one that is a byte shorter would save as much.
        length = self.anywhere.search(pos, 3)
        distance = self.anywhere.distance
        self._offer(0x50 if distance <= 3840 else 0x5F, length, distance, 3 if distance <= 3840 else 4)

        if self.saving < 16:
            self._offer_reversed(pos)
        return 0

    @cython.boundscheck(False)  # every length is clipped to both ends of the data first
    def _offer_reversed(self, pos: int) -> None:
        """Farthest first. Most sources fail at the first byte or at the last that a better one needs, eight at once."""
        raw, longest = self.raw, min(18, len(self.raw) - pos)
        source = max(0, pos - 256)
        while source < pos and self.saving + 2 < longest:
            last = self.saving + 2
            if last <= source <= pos - 8:
                wrong = words.load64(raw, source) ^ raw[pos] * ONES
                wrong |= words.load64(raw, source - last) ^ raw[pos + last] * ONES
                right = (wrong - ONES) & ~wrong & ONES << 7  # the lowest bit set is in the first zero byte
                if not right:
                    source += 8
                    continue
                source += words.lowest_bit(right) >> 3
            length = 0
            while length < min(longest, source + 1) and raw[pos + length] == raw[source - length]:
                length += 1
            self._offer(0x60, length, pos - source, 2)
            source += 1

    def _common(self, pos: int, distance: int, limit: int) -> int:
        return words.common_length(self.raw, pos, self.raw, pos - distance, 0, limit)

    def _offer(self, opcode: int, length: int, distance: int, size: int) -> None:
        if length - size > self.saving:
            self.saving = length - size
            self.opcode = opcode
            self.length = length
            self.distance = distance
