"""Finds the GBA and DS BIOS formats in an image, by whether a packer could have written what follows a header.

Noise decodes all too easily, but packers leave marks: they end exactly, waste little, and build whole trees. The
formats share a header, so one pass looks for them all.
"""

import cython

from retropack.codecs import codec
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints

NO, POSSIBLE, TIDY, EVIDENT = codec.NO, codec.POSSIBLE, codec.TIDY, codec.EVIDENT  # as C numbers
MOST_RAW = 0x40000  # all of EWRAM. Only LZ is followed further, since noise fails as LZ at once
SAMPLE = 1024
# By a header's first byte, the size from which it is not worth a look.
MOST_BY_TYPE = ints(256)
for _type in (0x10, 0x11, 0x24, 0x28, 0x30, 0x81, 0x82):
    MOST_BY_TYPE[_type] = 1 << 24 if _type >> 1 == 8 else MOST_RAW + 1


def sift(data: Bytes, step: int, least: int) -> list[tuple[int, int]]:
    found = []
    probe = _Probe(data, least)
    at = probe.seek(0, step)
    while at < len(data):
        found.append((at, probe.verdict))
        at = probe.seek(at + step, step)
    return found


def judge(data: Bytes, offset: int) -> int:
    if not 0 <= offset <= len(data) - 6:
        return NO
    if words.load32(data, offset) >> 8 > MOST_RAW and (data[offset] >> 1 != 8 or data[offset + 4] >= 128):
        return NO  # most noise ends here, before a probe is set up
    return _Probe(data, POSSIBLE).judge(offset)


@cython.boundscheck(False)  # a byte indexes a table of 256, and six bytes are left at `at`
def _next_header(data: Bytes, at: int, step: int, most: Ints) -> int:
    """Most of a scan's time is spent here, so one comparison tests both the type and the size."""
    last = len(data) - 6
    while at <= last:
        header = words.load32(data, at)
        if header >> 8 < most[header & 255] and header >> 8 and (header & 254 != 0x10 or data[at + 4] < 128):
            break
        at += step
    return at


class _Probe:
    def __init__(self, data: Bytes, least: int) -> None:
        self.data = data
        self.least = least
        self.sample = bytearray(SAMPLE + 64)
        self.seen = ints(1024)
        self.verdict = NO
        self.reached = 0  # how far the last walk of tokens has read
        self.walked = 0  # the bytes that all walks have read

    def seek(self, at: int, step: int) -> int:
        """The next place with a verdict of `least` or better, or else the end of the data."""
        last = len(self.data) - 6
        most = MOST_BY_TYPE
        with cython.nogil:
            at = _next_header(self.data, at, step, most)
            while at <= last:
                # Would-be streams may overlap so much that walking them all would take quadratic time.
                if self.walked <= 32 * at + (1 << 22) or at >= self.reached:
                    self.reached = at
                    self.verdict = self.judge(at)
                    self.walked += self.reached - at
                    if self.verdict >= self.least:
                        break
                at = _next_header(self.data, at + step, step, most)
        return at if at <= last else len(self.data)

    def judge(self, at: int) -> int:
        """At least 6 bytes must follow `at`."""
        kind = words.load32(self.data, at) & 255
        size = words.load32(self.data, at) >> 8
        if not size or (size > MOST_RAW and kind >> 1 != 8):
            return NO
        verdict = self._by_format(at, kind, size)
        return POSSIBLE if verdict > POSSIBLE and self._is_a_row(at) else verdict

    def _is_a_row(self, at: int) -> bool:
        """Whether the header is one more row of a table of words: its high half is that of both its neighbours."""
        if at < 4 or at + 8 > len(self.data):
            return False
        high = words.load32(self.data, at) >> 16
        return high > 0 and words.load32(self.data, at - 4) >> 16 == high == words.load32(self.data, at + 4) >> 16

    def _by_format(self, at: int, kind: int, size: int) -> int:
        if kind >> 1 == 8:
            return self._lz(at + 4, size, kind == 0x11)
        if kind == 0x30:
            return self._rle(at + 4, size)
        if kind == 0x24 or kind == 0x28:
            return self._huffman(at + 4, kind & 15)
        if kind == 0x81 or kind == 0x82:
            return self._filter(at + 4, size, kind & 3)
        return NO

    @cython.boundscheck(False)  # the size is checked first, and the marks are indexed by bytes
    def _filter(self, at: int, size: int, unit: int) -> int:
        """Any table decodes as a filter. But only real differences add up to fewer values than they take themselves."""
        if size > len(self.data) - at:
            return NO
        for value in range(512):
            self.seen[value] = 0
        total = steps = sums = k = 0
        # With 171 sums, even all 256 steps would be too few. With 240 steps it is noise.
        while k < min(size - 1, 4 * SAMPLE) and steps <= 240 and sums < 171:
            step = self.data[at + k] | (self.data[at + k + 1] << 8 if unit == 2 else 0)
            total = (total + step) & 0xFFFF
            steps += 1 - self.seen[step & 255]
            sums += 1 - self.seen[256 + (total & 255)]
            self.seen[step & 255] = self.seen[256 + (total & 255)] = 1
            k += unit
        self.reached = at + k
        return TIDY if size >= 64 and 3 * sums < 2 * steps else POSSIBLE

    @cython.boundscheck(False)  # `at` is checked before each token, `pos` against SAMPLE, and keys are masked
    def _lz(self, at: int, size: int, lz11: bool) -> int:
        """Walk the tokens, and unpack the first SAMPLE bytes.

        Three literals in a row that already stand earlier in the output count as wasted: a packer would copy them.
        """
        start = at
        pos = literals = in_a_row = filled = wasted = blank = flags = flags_left = 0
        distances = 0  # a bit for each one met, modulo 64
        while pos < size:
            self.reached = at
            if pos >= SAMPLE and (16 * wasted > literals or (distances and blank > 8)):
                return POSSIBLE
            if not flags_left and at < len(self.data):
                flags = self.data[at]
                flags_left = 8
                # Past the sample, waste still shows where eight literals are all alike, as in a stretch of zeros.
                eight = words.peek64(self.data, at + 1)
                blank += not flags and eight == words.shift_left(eight, 8) | eight & 255
                at += 1
            if at >= len(self.data):
                return NO
            flags_left -= 1
            if flags >> flags_left & 1:
                token = words.swap64(words.peek64(self.data, at)) >> 32
                extra = 0 if not lz11 or token >> 29 else 1 + (token >> 28)
                token >>= 16 - 8 * extra
                length = (token >> 12 & 0xFFFF) + (3 if not lz11 else 1 if not extra else 17 if extra == 1 else 273)
                distance = (token & 0xFFF) + 1
                if distance > pos:
                    return NO
                if pos < SAMPLE:
                    words.copy_back(self.sample, pos, distance, min(length, SAMPLE - pos))
                distances |= words.shift_left(1, distance & 63)
                in_a_row = 0
                at += 2 + extra
                pos += length
            elif pos >= SAMPLE:
                at += 1
                pos += 1
            else:
                self.sample[pos] = self.data[at]
                literals += 1
                in_a_row += 1
                filled += self.data[at] != 0
                at += 1
                pos += 1
                if in_a_row >= 3:
                    three = words.load32(self.sample, pos - 3) & 0xFFFFFF
                    key = (three * 2531 ^ three >> 11) & 1023
                    earlier = self.seen[key]  # perhaps left by another probe, so it is checked
                    if 0 <= earlier < pos - 4 and words.load32(self.sample, earlier) & 0xFFFFFF == three:
                        wasted += 1
                        if 16 * wasted > SAMPLE and distances:  # the rest of the sample cannot make up for it
                            return POSSIBLE
                    if not pos - 5 < earlier < pos:
                        self.seen[key] = pos - 3
        if size < 16:  # too little to judge by: tables of small numbers often decode so
            return POSSIBLE
        if not distances:  # stored as it is, which hackers' tools do, or a stretch of zeros, which is no stream
            return TIDY if 4 * filled >= literals and (size >= 64 or not wasted) else POSSIBLE
        if 16 * wasted > literals or pos - size > 17 or (pos > size and lz11):
            return POSSIBLE
        variety = 0
        while distances:
            distances &= distances - 1
            variety += 1
        # Past its first 4 KiB any noise is valid, and as LZ11 it makes megabytes.
        shrinks = at - start < size and size >= 32 and (size <= MOST_RAW or size >> 5 < at - start)
        return EVIDENT if shrinks and variety >= (5 if pos == size else 32) else TIDY

    @cython.boundscheck(False)  # each block is checked against the end of the data before it is read
    def _rle(self, at: int, size: int) -> int:
        """A block counts as wasted if its literals hold a long run, or if it and its neighbours would fit in fewer."""
        start = at
        pos = blocks = runs = wasted = 0
        last_value = last_length = older_length = -1  # the value is 256 for literals
        while pos < size:
            self.reached = at
            if at + 2 > len(self.data):
                return NO
            control = self.data[at]
            value = 256 if control < 128 else self.data[at + 1]
            length = control + 1 if control < 128 else control - 125
            at += 2 if control >= 128 else 1 + length
            if at > len(self.data):
                return NO
            longest = 128 if control < 128 else 130
            if value == last_value:
                wasted += last_length + length <= longest or older_length + last_length + length <= 2 * longest
            older_length = last_length if value == last_value else 1000
            last_value = value
            last_length = length
            if control >= 128:
                runs += 1
            else:
                for k in range(at - length, at - 5):
                    if self.data[k] == self.data[k + 5] and words.load32(self.data, k) == words.load32(
                        self.data, k + 1
                    ):
                        wasted += 1
                        break
            blocks += 1
            pos += length
            if wasted > 4 + (blocks >> 5) and self.least > POSSIBLE:
                return NO
        if size < 16 or 32 * wasted > blocks or (pos > size and blocks < 16):
            return POSSIBLE
        return EVIDENT if pos == size and at - start < size and runs >= 8 and blocks - runs >= 8 else TIDY

    def _huffman(self, table: int, width: int) -> int:
        """A packer's tree stays inside its table, starts right after the root and has no symbol twice."""
        end = table + 2 * (self.data[table] + 1)
        if not self.data[table] & 1 or end + 4 > len(self.data):
            return NO
        if self.data[table + 1] & 63:
            return POSSIBLE
        for symbol in range(256):
            self.seen[symbol] = 0
        self.seen[256] = 1  # from here on, a stack of nodes
        waiting = 1
        leaves = repeats = 0
        while waiting:
            waiting -= 1
            node = self.seen[256 + waiting]
            children = (node | 1) + 2 * (self.data[table + node] & 63) + 1
            if table + children >= end or leaves + waiting > 256:
                return POSSIBLE
            for side in range(2):
                if self.data[table + node] & 128 >> side:
                    symbol = self.data[table + children + side]
                    repeats += self.seen[symbol] or symbol >> width
                    self.seen[symbol] = 1
                    leaves += 1
                else:
                    self.seen[256 + waiting] = children + side
                    waiting += 1
        tight = end - table <= 2 * leaves + 2
        if (repeats and leaves > 2) or not (tight or leaves >= 4 or self.data[table] == 255):
            return POSSIBLE
        return EVIDENT if leaves >= 8 or (tight and not repeats) else TIDY
