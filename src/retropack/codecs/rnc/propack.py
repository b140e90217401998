"""Chooses the tokens that ProPack chooses: the longest match, unless the next position has a longer one."""

import cython

from retropack.codecs.rnc.codes import Parse, chunk_bits
from retropack.codecs.rnc.header import LONGEST_FIXED
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints

CHUNK = 12288


def parse_as_propack(raw: Bytes, method: int) -> Parse:
    finder = _Finder(raw, 32768, 4096) if method == 1 else _Finder(raw, 4096, LONGEST_FIXED)
    lengths, distances = ints(len(raw)), ints(len(raw))
    ends = []
    start = bits = 0
    while start < len(raw):
        end = finder.chunk(start, lengths, distances)
        bits += chunk_bits(lengths, distances, start, end, method)
        ends.append(end)
        start = end
    return Parse(lengths, distances, ends, bits)


class _Finder:
    """Keeps the candidates in chains, latest first, by their first two bytes. Links are positions plus one."""

    def __init__(self, raw: Bytes, window: int, longest: int) -> None:
        self.raw = raw
        self.window = window
        self.longest = longest
        self.distance = 0
        self.latest = ints(0x10000)
        self.earlier = ints(len(raw))
        self.runs = ints(len(raw))  # how many equal bytes start at each position
        for pos in range(len(self.raw) - 1, -1, -1):
            same = pos + 1 < len(self.raw) and self.raw[pos] == self.raw[pos + 1]
            self.runs[pos] = self.runs[pos + 1] + 1 if same else 1

    def chunk(self, start: int, lengths: Ints, distances: Ints) -> int:
        """Fill in the copies of one chunk, and return where it ends."""
        limit = min(len(self.raw), start + CHUNK)
        pos = start
        has_copy = False
        with cython.nogil:
            while limit - pos >= 2:
                length = self._match(pos)
                distance = self.distance
                if length >= 2 and limit - pos >= 3 and self._match(pos + 1) > length:
                    length = 1
                if pos + length > limit:
                    if has_copy:
                        break
                    length = limit - pos
                has_copy |= length >= 2
                lengths[pos], distances[pos] = length, distance
                self._enter(pos, length)
                pos += length
        return limit if limit == len(self.raw) else pos

    def _enter(self, start: int, length: int) -> int:
        for pos in range(start, min(start + length, len(self.raw) - 1)):
            if pos == start or self.runs[pos - 1] < 3:  # it leaves out the middle of a run
                pair = self.raw[pos] << 8 | self.raw[pos + 1]
                self.earlier[pos] = self.latest[pair]
                self.latest[pair] = pos + 1
        return 0

    def _match(self, pos: int) -> int:
        """The length of the best match, or 1. It leaves the distance in `distance`."""
        limit = min(self.longest, len(self.raw) - pos)
        best = 1
        other = self.latest[self.raw[pos] << 8 | self.raw[pos + 1]] - 1
        while other >= 0 and pos - other <= self.window and best < limit:
            if self.runs[other] > pos - other:
                source, length = pos - 1, min(limit, self.runs[pos])
            else:
                source = other + max(0, self.runs[other] - self.runs[pos])
                length = words.common_length(self.raw, pos, self.raw, source, 0, limit)
            if length > best:
                best, self.distance = length, pos - source
            other = self.earlier[other] - 1
        return 1 if best == 2 and self.distance > 256 else best
