"""Sifts an image for Nemesis streams, by their tables and their first codes. The work for a place is bounded."""

import cython

from retropack.codecs import codec, nemesis
from retropack.core import words
from retropack.core.buffers import Bytes, ints

# These copies are C numbers once compiled.
NO, POSSIBLE, TIDY, EVIDENT = codec.NO, codec.POSSIBLE, codec.TIDY, codec.EVIDENT
MOST_TILES, VIDEO_TILES = nemesis.MOST_TILES, nemesis.VIDEO_TILES

LONGEST_TABLE = 16 + 2 * 128 + 1  # every colour, a code for every run, and the end
CODES_TRIED = 512


def judge(data: Bytes, offset: int) -> int:
    return _Probe(data).verdict(offset) if 0 <= offset < len(data) - 3 else NO


def sift(data: Bytes, step: int, least: int) -> list[tuple[int, int]]:
    found = []
    probe = _Probe(data)
    at = 0
    while at < len(data) - 3:
        if least < TIDY or data[at + 2] >> 4 == 8 or data[at + 2] == 0xFF:
            verdict = probe.verdict(at)
            if verdict >= least:
                found.append((at, verdict))
        at += step
    return found


class _Probe:
    def __init__(self, data: Bytes) -> None:
        self.data = data
        self.table = ints(256)  # for each byte that starts with a code, its pixels << 4 | its width
        self.codes = 0
        self.oddities = 0  # what works in the table, but no encoder would write

    def verdict(self, at: int) -> int:
        tiles = (self.data[at] & 0x7F) << 8 | self.data[at + 1]
        if not 1 <= tiles <= MOST_TILES:
            return NO
        body = self._read_table(at + 2)
        if body < 0 or not self._starts_well(8 * body, 64 * tiles):
            return NO
        if self.oddities:
            return POSSIBLE
        if self.codes:
            return EVIDENT if tiles <= VIDEO_TILES else TIDY
        # A tile of noise may need no code. But padding of FF also reads as an empty table and escapes.
        return TIDY if words.peek64(self.data, body) & 0xFFFFFF != 0xFFFFFF else POSSIBLE

    @cython.boundscheck(False)  # `at` is checked, and a code that fits its width stays inside the table
    def _read_table(self, start: int) -> int:
        """Where the body starts, or -1."""
        for index in range(256):
            self.table[index] = 13 if index >= 0xFC else 0
        at = start
        colours = self.codes = self.oddities = 0
        bare = False  # the latest colour has no code yet
        while at < min(len(self.data) - 1, start + LONGEST_TABLE) and self.oddities < 3:
            first = self.data[at]
            if first == 0xFF:
                self.oddities += bare
                return at + 1
            if first & 0x80 or at == start:
                self.oddities += bare or first >> 4 != 8 or colours >> (first & 15) & 1 == 1
                colours |= 1 << (first & 15)
                bare = True
                at += 1
                continue
            width, code = first & 15, self.data[at + 1]
            if not 1 <= width <= 8 or code >> width:
                return -1
            overlap = False
            for index in range(code << (8 - width), (code + 1) << (8 - width)):
                overlap |= self.table[index] != 0
                self.table[index] = first + 16 if index < 0xFC else 13
            self.oddities += overlap
            bare = False
            self.codes += 1
            at += 2
        return -1

    def _starts_well(self, bit: int, pixels: int) -> bool:
        for _ in range(CODES_TRIED):
            ahead = words.shift_left(words.swap64(words.peek64(self.data, bit >> 3)), bit & 7) >> 51
            entry = self.table[ahead >> 5]
            bit += entry & 15
            if not entry or bit > 8 * len(self.data):
                return False
            pixels -= entry >> 4 or (ahead >> 4 & 7) + 1
            if pixels <= 0:
                break
        return True
