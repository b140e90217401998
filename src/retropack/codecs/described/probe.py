"""Finds a described format's streams, by adding up how unlikely it is that other data would read so well.

Evidence is counted in bits. It comes from fixed bytes in the header, from sizes that agree with the tokens, and from
early copies that stay inside the output although they could reach far before it. Tokens that no packer would
have wasted count against a stream.
"""

from array import array
from itertools import chain

import cython

from retropack.codecs import codec
from retropack.codecs.described import MAX_SIZE, tokens
from retropack.codecs.described.decoder import Cursor
from retropack.codecs.described.description import Description
from retropack.codecs.described.header import NAMES
from retropack.codecs.described.reading import table_of
from retropack.core import words
from retropack.core.buffers import Bytes, ints, uint64s

NO, POSSIBLE, TIDY, EVIDENT = codec.NO, codec.POSSIBLE, codec.TIDY, codec.EVIDENT  # as C numbers
END, VALUE, RUN, DISTANCE = tokens.END, tokens.VALUE, tokens.RUN, tokens.DISTANCE
SIGNATURE = 32  # a header with this much evidence is enough for any stream that decodes
TIDY_BITS, EVIDENT_BITS, HOPELESS_BITS = 24, 64, -16
MOST_RAW = 1 << 20  # without a signature
WASTE_BITS = -16


def sift(description: Description, data: Bytes, step: int, least: int) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    evident: dict[int, int] = {}  # by a stream's end, its place in `found`
    probe = _Probe(description, data)
    at = probe.seek(0, step, least)
    while at < len(data):
        # Padding before a stream can read as more literals. The start that needs none of it is the likely one.
        if probe.verdict == EVIDENT:
            if probe.reached in evident:
                found[evident[probe.reached]] = (found[evident[probe.reached]][0], TIDY)
            evident[probe.reached] = len(found)
        found.append((at, probe.verdict))
        at = probe.seek(at + step, step, least)
    return [hit for hit in found if hit[1] >= least]


def judge(description: Description, data: Bytes, offset: int) -> int:
    return _Probe(description, data).judge(offset) if offset >= 0 else NO


class _Probe:
    def __init__(self, description: Description, data: Bytes) -> None:
        header = description.header
        self.data = data
        self.cursor = Cursor(table_of(description), data)
        self.header_size = header.size
        self.fixed = array("q", chain(*header.fixed.items()))
        self.header_bits = sum([2 if byte in (0, 255) else 8 for byte in header.fixed.values()])
        self.most_raw = MAX_SIZE if self.header_bits >= SIGNATURE else MOST_RAW
        numbers = [header.numbers.get(name, (0, 0, "big", -1)) for name in NAMES]
        self.numbers = array("q", chain(*[(at, width, order == "big", bias) for at, width, order, bias in numbers]))
        self.farthest = array("q", [token.farthest for token in description.tokens])
        self.longest = array("q", [0 if token.length.table else token.longest for token in description.tokens])
        self.rings = array("q", [token.ring for token in description.tokens])
        self.counted = ints(1024)  # by an operand's low bits, the last walk in which it was evidence
        self.seen = uint64s(3 * 509)  # by a hash of four literals: the walk, the literals and their place
        self.literals = self.last_four = 0  # how many have come in a row, and the last of them
        self.distance = self.length = 0  # of the last token, if it was a copy
        self.verdict = NO
        self.walks = 0
        self.reached = 0  # how far the last walk of tokens has read
        self.walked = 0  # the bytes that all walks have read

    def seek(self, at: int, step: int, least: int) -> int:
        """The next place with a verdict of `least` or better, or else the end of the data."""
        with cython.nogil:
            while at < len(self.data):
                # Where would-be streams overlap so much that time would grow quadratically, they are stepped over.
                if self.walked <= 64 * at + (1 << 22) or at >= self.reached:
                    self.reached = at
                    self.verdict = self.judge(at)
                    self.walked += self.reached - at
                    if self.verdict >= least:
                        break
                at += step
        return at

    def number(self, at: int, name: int) -> int:
        """One of the header's numbers, by its place in NAMES, or -1 if there is none."""
        value = 0
        first, width = at + self.numbers[4 * name], self.numbers[4 * name + 1]
        for k in range(width):
            value = value << 8 | self.data[first + (k if self.numbers[4 * name + 2] else width - 1 - k)]
        return max(0, value + self.numbers[4 * name + 3]) if width else -1

    def judge(self, at: int) -> int:
        if at + self.header_size >= len(self.data):
            return NO
        for k in range(len(self.fixed) >> 1):
            if self.data[at + self.fixed[2 * k]] != self.fixed[2 * k + 1]:
                return NO
        size, packed = self.number(at, 0), self.number(at, 1)
        limit = len(self.data) if packed < 0 else at + packed
        if not size or limit > len(self.data):
            return NO
        for k in range(4):
            start = self.number(at, k + 1) if k else -1
            self.cursor.at[k] = at + (self.header_size if start < 0 else start)
            if not at + self.header_size <= self.cursor.at[k] <= limit:
                return NO
        self.cursor.restart(limit)
        is_signed = self.header_bits >= SIGNATURE
        bits = self._walk(size, limit if packed >= 0 else -1, is_signed)
        self.reached = self.cursor.furthest()
        if bits < 0:
            return NO
        return EVIDENT if is_signed or bits >= EVIDENT_BITS else TIDY if bits >= TIDY_BITS else POSSIBLE

    def _walk(self, size: int, end: int, is_signed: bool) -> int:
        """The evidence, or -1 if this is no stream. `size` and `end` are -1 if the header lacks them."""
        unit = self.cursor.table.unit
        has_end = self.cursor.table.has_end
        bits = self.header_bits
        pos = 0
        self.walks += 1
        self.literals = self.distance = 0
        while has_end or (pos * unit < size if size >= 0 else self.cursor.furthest() < end):
            row = self.cursor.token()
            if row < 0 or max(size, pos * unit) > self.most_raw:
                return -1
            kind = self.cursor.kind(row)
            if kind == END:
                break
            length = self.cursor.length(row)
            operand = self.cursor.operand(row, pos)
            if kind >= DISTANCE and length:
                if not 0 < operand <= pos + self.cursor.table.fill_size:
                    return -1
                bits += self._copy_bits(self.cursor.number(row), pos, operand, length)
            elif kind == VALUE and length == 1:
                bits += self._literal_bits(pos, operand)
            else:
                self.literals = self.distance = 0
            for _ in range(length if kind == RUN else 0):
                if self.cursor.literal(row) < 0:
                    return -1
            if length < 0 or (bits < HOPELESS_BITS and not is_signed):
                return -1
            pos += length
        if not pos or (has_end and size >= 0 and size != pos * unit):
            return -1
        if size >= 0 and (has_end or 0 <= end - self.cursor.furthest() < 4):
            bits += 2 * words.highest_bit(size)  # two ways of telling the end agree
        elif self.cursor.table.fill_size and self.header_bits < 8:
            bits = min(bits, EVIDENT_BITS - 1)  # any bytes at all decode, and small numbers look like near copies
        if pos * unit >= size + unit > unit:
            bits >>= 1  # few packers run past the size
        return max(0, bits)

    @cython.cdivision(True)  # `pos` is no less than a distance
    def _copy_bits(self, token: int, pos: int, distance: int, length: int) -> int:
        goes_on = distance == self.distance and self.length + length <= self.longest[token]
        self.literals, self.distance, self.length = 0, distance, length
        if goes_on:
            return WASTE_BITS
        if distance > pos:
            return -1
        operand = (pos - distance if self.rings[token] else distance) & 1023
        if self.counted[operand] == self.walks:
            return 0
        self.counted[operand] = self.walks
        return words.highest_bit(self.farthest[token] // pos | 1)

    def _literal_bits(self, pos: int, value: int) -> int:
        """A packer would have copied four literals in a row that it wrote a short way back."""
        self.distance = 0
        self.literals += 1
        self.last_four = words.shift_left(self.last_four, 16) ^ value
        if self.literals < 4:
            return 0
        slot = 3 * (self.last_four % 509)
        waste = (
            self.seen[slot] == self.walks and self.seen[slot + 1] == self.last_four and self.seen[slot + 2] + 200 > pos
        )
        self.seen[slot], self.seen[slot + 1], self.seen[slot + 2] = self.walks, self.last_four, pos
        return WASTE_BITS if waste else 0
