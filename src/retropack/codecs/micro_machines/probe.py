"""Finds Micro Machines streams in an image.

They have no header, and thousands of places decode. So the test is whether Codemasters' greedy packer could have
written the bytes: it never spends a literal where a copy would do, and never ends a token early. A minimal stream
does both now and then, so it is at best TIDY.
"""

import cython

from retropack.codecs import codec
from retropack.codecs.micro_machines import CODEC, MAX_SIZE, decoder
from retropack.core import words
from retropack.core.buffers import Bytes

NO, POSSIBLE, TIDY, EVIDENT = codec.NO, codec.POSSIBLE, codec.TIDY, codec.EVIDENT  # as C numbers
MOST_RAW = MAX_SIZE
SYSTEM_RAM = 0x2000  # the Master System unpacks nothing larger
FEW_ITEMS = 32  # noise may keep to the packer's habits for fewer copies and runs than this


def sift(data: Bytes, step: int, least: int) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    ends: list[int] = []
    probe = _Probe(data)
    at = probe.seek(0, step, least)
    while at < len(data):
        verdict = probe.judge(at)
        if verdict >= least:
            found.append((at, verdict))
            ends.append(probe.end)
        at = probe.seek(at + step, step, least)
    return [each for each in _without_false_starts(found, ends) if each[1] >= least]


def _without_false_starts(found: list[tuple[int, int]], ends: list[int]) -> list[tuple[int, int]]:
    """A walk that begins before a real stream often falls into step with it, and so looks tidy to its very end."""
    evident_ends = set()
    for k in reversed(range(len(found))):
        at, verdict = found[k]
        if verdict == EVIDENT:
            evident_ends.add(ends[k])
        elif ends[k] in evident_ends:
            found[k] = at, POSSIBLE
    return found


def judge(data: Bytes, offset: int, dialect: str = "game") -> int:
    """The verdict is on the stream as the game reads it, whatever the dialect."""
    return _Probe(data).judge(offset) if offset >= 0 else NO


class _Probe:
    def __init__(self, data: Bytes) -> None:
        self.data = data
        self.shapes = decoder.SHAPES
        self.raw = b""  # the output of the stream under test, once it is known to be worth unpacking
        self.work = 0  # the tokens of all walks, and the bytes unpacked
        self.items = 0  # copies, repeats and counting runs
        self.end = 0  # of the last stream that was walked
        self.literals = 0
        self.wasted = 0  # literals that a short copy could have replaced
        self.greedy = True  # nothing so far rules out Codemasters' packer

    def seek(self, at: int, step: int, least: int) -> int:
        """The next place whose tokens allow a verdict of `least`, or else the end of the data."""
        with cython.nogil:
            while at < len(self.data):
                # Where would-be streams overlap too much, first the doubtful ones are passed over, and then all.
                allowance = 64 * at + (1 << 24)
                wanted = least if self.work < allowance else EVIDENT
                if self.work < 2 * allowance and self._walk(at, wanted) >= min(wanted, TIDY):
                    break
                at += step
        return min(at, len(self.data))

    def judge(self, at: int) -> int:
        verdict = self._walk(at, POSSIBLE)
        if verdict < TIDY:
            return verdict
        raw = decoder.decode(self.data, at, None, "game")[0]
        self.raw = raw
        size = len(raw)
        self.work += size >> 2
        self._walk(at, POSSIBLE)
        self.raw = b""
        if self.greedy and self.items >= 14 and size <= SYSTEM_RAM:
            if self.items >= FEW_ITEMS:
                return EVIDENT
            self.work += 4 * size
            if CODEC.encode(raw, "original", long_counts=True) == bytes(self.data[at : self.end]):
                return EVIDENT
        return TIDY if 32 * self.wasted <= self.literals else POSSIBLE

    def _walk(self, start: int, least: int) -> int:
        """Follow the tokens, and judge them as far as TIDY. If `raw` is there, also look for waste."""
        at = start
        pos = flags = flags_left = singles = most_singles = 0
        self.items = self.literals = self.wasted = 0
        self.greedy = True
        chained = False
        most_raw = SYSTEM_RAM if least == EVIDENT else MOST_RAW
        while True:
            self.work += 1
            if not chained and not flags_left and at < len(self.data):
                flags = self.data[at]
                flags_left = 8
                at += 1
            if at >= len(self.data) or pos > most_raw or (singles > 8 and least > POSSIBLE):
                return NO
            flags_left -= not chained
            if not chained and not flags >> flags_left & 1:
                singles += 1
                most_singles = max(most_singles, singles)
                self._check_literals(pos, 1, singles > 1)
                at += 1
                pos += 1
                continue
            ahead = words.peek64(self.data, at)
            v = ahead & 255
            if v == 0xFF:
                break
            a = ahead >> 8 & 255
            b = ahead >> 16 & 255
            row = 8 * v
            at += self.shapes[row]
            length = self.shapes[row + 1] + a * self.shapes[row + 2] + b * self.shapes[row + 3]
            length += (ahead >> 24 & 255) * self.shapes[row + 4]
            distance = self.shapes[row + 5] + a * self.shapes[row + 6] + b * self.shapes[row + 7]
            if v == 0x0F and a == 255:
                length = ahead >> 16 & 0xFFFF
                at += 2
            elif v == 0x7F:
                length = ((length - 1) & 255) + 1
            chained = v < 0x10
            if distance > pos or (chained and length < 8):
                return NO
            if chained:
                self._check_literals(pos, length, False)
                at += length
            else:
                self._check_item(v, pos, length, distance)
            singles = 0
            pos += length
        self.end = at + 1
        self.greedy &= most_singles < 8
        tidy = pos > at + 1 - start and not flags & (1 << flags_left) - 1 and most_singles <= 8 and self.items >= 8
        return TIDY if tidy else POSSIBLE if pos else NO

    def _check_literals(self, pos: int, length: int, after_literal: bool) -> int:
        """A greedy packer writes no literal where a pair of bytes starts that also starts up to 33 bytes earlier."""
        self.literals += length
        if not len(self.raw):
            return 0
        for at in range(pos, min(pos + length, len(self.raw) - 1)):
            self.greedy &= not self._pair_recurs(at)
        for at in range(pos - after_literal, pos + length - 1):
            self.wasted += self._pair_recurs(at)
        return 0

    def _pair_recurs(self, at: int) -> bool:
        self.work += 4
        for earlier in range(max(0, at - 33), at):
            if self.raw[earlier] == self.raw[at] and self.raw[earlier + 1] == self.raw[at + 1]:
                return True
        return False

    def _check_item(self, v: int, pos: int, length: int, distance: int) -> int:
        """A greedy packer makes each token as long as it can be, and writes a run of one byte as a repeat."""
        self.items += 1
        if not len(self.raw):
            return 0
        end = pos + length
        if v >> 4 != 1 and words.common_length(self.raw, pos, self.raw, pos - 1, 0, length) == length:
            self.greedy = False
        if v >= 0x80 or end == len(self.raw):
            return 0
        if v >> 4 == 7:
            goes_on = length != (256 if v == 0x7F else 16) and self.raw[end] == (self.raw[end - 1] + 1) & 255
        elif v >> 4 == 6:  # `distance` is that of the last byte read
            goes_on = length < 18 and distance < pos and self.raw[end] == self.raw[pos - distance - 1]
        else:
            longest = 16 if v < 0x1F else 272 if v == 0x1F else 18 if v < 0x50 else 259
            goes_on = length < longest and self.raw[end] == self.raw[end - distance]
        self.greedy &= not goes_on
        return 0
