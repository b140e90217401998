"""Reads Enigma streams: unpacks one, or judges whether one starts at a place."""

import cython

from retropack.codecs import enigma
from retropack.codecs.codec import EVIDENT, NO, POSSIBLE, TIDY, Decoded
from retropack.codecs.enigma.header import words_of
from retropack.codecs.enigma.original import sega_header
from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.errors import cut_short, damaged, overflow, truncated
from retropack.core.trace import Trace

# These copies are C numbers once compiled.
COUNTER, COMMON, EQUAL = enigma.COUNTER, enigma.COMMON, enigma.EQUAL
RISING, FALLING, VALUES = enigma.RISING, enigma.FALLING, enigma.VALUES
MAX_SIZE = enigma.MAX_SIZE

NAMES = {COUNTER: "counter", COMMON: "common", EQUAL: "repeat", RISING: "rising", FALLING: "falling", VALUES: "values"}
ENDED, CUT_SHORT, TOO_LONG, WASTEFUL = range(4)  # why unpacking stopped
MOST_WASTE = 3  # the tokens of a possible stream that no encoder would write


def decode(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    if len(src) - offset < 6:
        raise cut_short(len(src), "the 6-byte header")
    width, mask = src[offset], src[offset + 1]
    if width > 16 or mask > 31:
        raise damaged(offset, f"the header has width {width} and mask {mask}, where the most are 16 and 31")
    decoder = _Decoder(src, trace, False)
    with cython.nogil:
        outcome = decoder.unpack(offset, 0)
    if outcome == CUT_SHORT:
        raise truncated(len(src), decoder.size)
    if outcome == TOO_LONG:
        raise overflow(decoder.bit >> 3, MAX_SIZE)
    warnings: tuple[str, ...] = ()
    if decoder.values and (not width or width + decoder.flag_count > 16):
        warnings = (f"the game misreads values of width {width} with {decoder.flag_count} mask bits",)
    return words.to_bytes(decoder.out, decoder.size), (decoder.bit + 7) >> 3, warnings


def judge(data: Bytes, offset: int) -> int:
    return _Decoder(data, None, True).verdict(offset, NO) if 0 <= offset < len(data) - 6 else NO


def sift(data: Bytes, step: int, least: int) -> list[tuple[int, int]]:
    found = []
    decoder = _Decoder(data, None, True)
    at = end = 0
    while at < len(data) - 6:
        # Would-be streams can overlap so much that time would run away. Then places are passed over.
        if data[at] <= 16 and data[at + 1] <= 31 and decoder.work - (1 << 22) >> 6 <= at:
            work = decoder.work
            verdict = decoder.verdict(at, least)
            if verdict >= TIDY and at >= end:  # maps that lie apart take time in proportion to the data
                decoder.work, end = work, decoder.bit >> 3
            if verdict >= least:
                found.append((at, verdict))
        at += step
    return found


class _Decoder:
    def __init__(self, src: Bytes, trace: Trace | None, judging: bool) -> None:
        self.src = src
        self.judging = judging
        self.trace = trace
        self.out = bytearray(MAX_SIZE + 64)
        self.flags = bytearray(32)  # the high byte that each string of mask bits gives
        self.bit = self.size = self.flag_count = self.width = 0
        self.values = self.wasted = 0  # of the latest stream
        self.work = 0  # of all streams

    def verdict(self, at: int, least: int) -> int:
        """EVIDENT needs the header that Sega's encoder gives. Any verdict below `least` may come as NO.

        Nearly any bytes decode, so even POSSIBLE needs a usual width, and zeros in the bits after the end mark.
        """
        if not 1 <= self.src[at] <= 11 or self.src[at + 1] > 31:
            return NO
        outcome = self.unpack(at, 0 if least >= TIDY else MOST_WASTE)
        self.work += self.size
        if outcome != ENDED or self.src[(self.bit - 1) >> 3] & (1 << (-self.bit & 7)) - 1:
            return NO
        if self.wasted or self.size < 16:
            return POSSIBLE
        used = self._bits_used()
        cover = self.src[at + 1] << 11 | (1 << self.width) - 1
        if cover >> 11 & ~(used >> 11) or (used & 0x7FF | 1) >> (self.width - 1) == 0:
            return POSSIBLE  # its values are wider than any word needs
        if self.size < 64 or used & ~cover:
            return TIDY
        self.work += 64 * self.size
        header = sega_header(words_of(words.to_bytes(self.out, self.size)))
        return EVIDENT if header.counter == self._word(at + 2) and header.common == self._word(at + 4) else TIDY

    def _bits_used(self) -> int:
        used = 0
        for pos in range(0, self.size, 2):
            used |= self.out[pos] << 8 | self.out[pos + 1]
        return used

    def _word(self, at: int) -> int:
        return self.src[at] << 8 | self.src[at + 1]

    def unpack(self, at: int, tolerated: int) -> int:
        """Fill `out` with `size` bytes. While judging, stop after too many tokens that no encoder would write."""
        self._set_flags(self.src[at + 1])
        self.width = self.src[at]
        counter, common = self._word(at + 2), self._word(at + 4)
        value_bits = self.width + self.flag_count
        bit = 8 * (at + 6)
        last_bit = 8 * len(self.src)
        pos = values = wasted = 0
        previous = previous_count = -1
        while True:
            ahead = self._ahead(bit)
            kind = ahead >> 61 if ahead >> 63 else ahead >> 62
            head = 6 + (ahead >> 63)
            count = (ahead >> (64 - head) & 15) + 1
            ending = kind == VALUES and count == 16
            taken = 0 if kind < EQUAL or ending else count if kind == VALUES else 1
            end = bit + head + taken * value_bits
            if end > last_bit or ending or pos + 2 * count > MAX_SIZE or wasted > tolerated:
                break
            if kind == COMMON:
                word = common
                _repeat(self.out, pos, word)
            elif kind == COUNTER:
                word = counter
                counter = (counter + count) & 0xFFFF
                _slope(self.out, pos, word, 1, count)
            elif kind == VALUES:
                word = -1
                for k in range(count):
                    _slope(self.out, pos + 2 * k, self._value(self._ahead(bit + 7 + k * value_bits)), 0, 1)
            else:
                word = self._value(words.shift_left(ahead, 7))
                if kind == EQUAL:
                    _repeat(self.out, pos, word)
                else:
                    _slope(self.out, pos, word, 1 if kind == RISING else -1, count)
            if self.trace is not None:
                self._note(bit, kind, pos, count, word)
            if self.judging:  # two tokens that could be one, a slope of one word, or the common word spelt out
                wasted += (kind == previous) & (kind < EQUAL) & (previous_count + count <= 16)
                wasted += (kind == previous) & (kind == VALUES) & (previous_count + count <= 15)
                wasted += (kind == EQUAL) & (word == common)
                wasted += ((kind == RISING) | (kind == FALLING)) & (count == 1)
                previous, previous_count = kind, count
            values += taken
            pos += 2 * count
            bit = end
        self.size, self.values, self.wasted = pos, values, wasted
        self.bit = end if ending else bit
        return CUT_SHORT if end > last_bit else ENDED if ending else WASTEFUL if wasted > tolerated else TOO_LONG

    def _ahead(self, bit: int) -> int:
        """57 bits or more, at the top of 64."""
        return words.shift_left(words.swap64(words.peek64(self.src, bit >> 3)), bit & 7)

    @cython.boundscheck(False)  # there are 5 mask bits at most
    def _value(self, ahead: int) -> int:
        both = ahead >> 32 >> (32 - self.flag_count - self.width)
        return ((self.flags[both >> self.width] << 8) + (both & (1 << self.width) - 1)) & 0xFFFF

    def _set_flags(self, mask: int) -> int:
        self.flag_count = 0
        for place in range(5):
            if mask >> place & 1:
                for known in range(1 << self.flag_count):
                    self.flags[known | 1 << self.flag_count] = self.flags[known] | 8 << place
                self.flag_count += 1
        return 0

    def _note(self, bit: int, kind: int, pos: int, count: int, word: int) -> int:
        assert self.trace is not None
        return self.trace.token(bit, NAMES[kind], pos, 2 * count, word)


@cython.boundscheck(False)  # a token writes 32 bytes at most, and only from within MAX_SIZE
def _slope(out: bytearray, pos: int, word: int, step: int, count: int) -> None:
    for k in range(count):
        out[pos + 2 * k] = word >> 8
        out[pos + 2 * k + 1] = word & 255
        word = (word + step) & 0xFFFF


def _repeat(out: bytearray, pos: int, word: int) -> None:
    """Write a word 16 times, which is quicker than counting. The next token overwrites the surplus."""
    four = word >> 8 | (word & 255) << 8
    four |= four << 16
    four |= four << 32
    for k in range(4):
        words.store64(out, pos + 8 * k, four)
