"""Writes a parse as an RNC stream."""

from retropack.codecs.rnc import codes, header
from retropack.codecs.rnc.checksum import crc
from retropack.codecs.rnc.codes import Parse
from retropack.codecs.rnc.header import (
    BLOCK,
    DISTANCE_CODES,
    DISTANCES,
    LENGTHS,
    LITERAL,
    LONG,
    RUNS,
    SYMBOLS,
    TOKEN_CODES,
)
from retropack.core import words
from retropack.core.buffers import Bytes, ints
from retropack.core.streams import Writer


def write(raw: Bytes, parse: Parse, method: int, key: int, as_propack: bool) -> bytes:
    body = _Body(raw, parse, method, key, as_propack)
    body.bits(0, 1)  # not locked
    body.bits(key != 0, 1)
    for end in parse.ends:
        if method == 1:
            body.huffman_chunk(end)
        else:
            body.fixed_chunk(end)
    packed = body.writer.finish()
    if body.writer.free >= 8 and body.writer.word_at + 2 == len(packed):  # method 1 need not finish its last word
        packed = packed[: len(packed) - 1]
    leeway = max(0, body.lead - (len(raw) - len(packed))) + (2 if method == 2 else 0)
    crcs = crc(raw, 0, len(raw)), crc(packed, 0, len(packed))
    leeway = min(leeway, header.MOST_LEEWAY)
    return header.LAYOUT.pack(header.MAGIC, method, len(raw), len(packed), *crcs, leeway, len(parse.ends)) + packed


class _Body:
    """`lead` is the most by which the output gets ahead of the input, from which the leeway follows."""

    def __init__(self, raw: Bytes, parse: Parse, method: int, key: int, as_propack: bool) -> None:
        self.raw = raw
        self.lengths, self.distances = parse.lengths, parse.distances
        self.writer = Writer(2 + parse.bits, header.FLAGS[method])
        self.key = key
        self.as_propack = as_propack
        self.pos = self.lead = 0
        self.counts, self.codes = ints(3 * SYMBOLS), ints(3 * SYMBOLS)
        self.widths = bytearray(3 * SYMBOLS)

    def bits(self, value: int, count: int) -> int:
        if not self.as_propack:
            return self.writer.bits(value, count)
        for k in range(count):  # ProPack measures the lead whenever a group of bits is full
            self.writer.bits(value >> (k if self.writer.low_first else count - 1 - k) & 1, 1)
            if not self.writer.free:
                self.lead = max(self.lead, self.pos - self.writer.at)
        return 0

    def _literals(self, start: int, length: int) -> int:
        for pos in range(start, start + length):
            self.writer.byte(self.raw[pos] ^ self.key)
        if length:
            self.key = self.key >> 1 | (self.key & 1) << 15
        return 0

    def _end_copy(self, length: int) -> None:
        self.pos += length
        if not self.as_propack:
            self.lead = max(self.lead, self.pos - self.writer.at)

    def huffman_chunk(self, end: int) -> int:
        codes.tally(self.lengths, self.distances, self.pos, end, self.counts)
        codes.choose_codes(self.counts, self.widths)
        for table in range(3):
            self._table(SYMBOLS * table)
        runs = 0
        for symbol in range(SYMBOLS):
            runs += self.counts[RUNS * SYMBOLS + symbol]
        self.bits(runs, 16)
        while True:
            run = codes.run_at(self.lengths, self.pos, end)
            self._value(RUNS, run)
            self._literals(self.pos, run)
            self.pos += run
            if self.pos == end:
                return 0
            self._value(DISTANCES, self.distances[self.pos] - 1)
            self._value(LENGTHS, self.lengths[self.pos] - 2)
            self._end_copy(self.lengths[self.pos])

    def _table(self, first: int) -> int:
        size = SYMBOLS
        while size and not self.widths[first + size - 1]:
            size -= 1
        self.bits(size, 5)
        for symbol in range(size):
            self.bits(self.widths[first + symbol], 4)
        return codes.assign_codes(self.widths, first, self.codes)

    def _value(self, table: int, value: int) -> int:
        symbol = codes.symbol_of(value)
        self.bits(self.codes[SYMBOLS * table + symbol], self.widths[SYMBOLS * table + symbol])
        return self.bits(value, max(0, symbol - 1))

    def fixed_chunk(self, end: int) -> int:
        while self.pos < end:
            run = codes.run_at(self.lengths, self.pos, end)
            left = run
            while left:
                step = codes.next_literals(left)
                self._code(TOKEN_CODES[LITERAL if step == 1 else BLOCK])
                if step > 1:
                    self.bits((step - 12) >> 2, 4)
                self._literals(self.pos + run - left, step)
                left -= step
            self.pos += run
            if self.pos < end:
                length, distance = self.lengths[self.pos], self.distances[self.pos]
                self._code(TOKEN_CODES[min(length, LONG)])
                if length >= LONG:
                    self.writer.byte(length - 8)
                if length > 2:
                    self._code(DISTANCE_CODES[(distance - 1) >> 8])
                self.writer.byte(distance - 1)
                self._end_copy(length)
        self._code(TOKEN_CODES[LONG])
        self.writer.byte(0)
        return self.bits(end < len(self.raw), 1)

    def _code(self, numbered: int) -> int:
        return self.bits(numbered, words.highest_bit(numbered))
