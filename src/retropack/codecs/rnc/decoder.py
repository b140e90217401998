"""Unpacks RNC streams of both methods.

Codes are looked up in tables, by the bits that come next. A table's entry is `symbol << 4 | length of its code`, or
0 where there is no code.
"""

import cython

from retropack.codecs.codec import Decoded
from retropack.codecs.rnc import checksum, codes, header
from retropack.codecs.rnc.header import BLOCK, DISTANCES, LENGTHS, LITERAL, LONG, RUNS, SYMBOLS
from retropack.core import words
from retropack.core.buffers import Bytes, ints
from retropack.core.errors import DataError, damaged, too_large
from retropack.core.output import Output
from retropack.core.streams import Reader
from retropack.core.trace import Trace

WHOLE = "check that the file is whole"
HEADER_SIZE = header.LAYOUT.size
OLD_LAYOUT = "if it is the older RNC with a 12-byte header, the program `ancient` reads it"


def _fixed_table(numbered: bytes) -> bytes:
    """Method 2's codes have at most 6 bits."""
    table = bytearray(64)
    for symbol, code in enumerate(numbered):
        width = code.bit_length() - 1
        first, count = code << 6 - width & 63, 64 >> width
        table[first : first + count] = bytes([symbol << 4 | width]) * count
    return bytes(table)


TOKEN_TABLE, DISTANCE_TABLE = _fixed_table(header.TOKEN_CODES), _fixed_table(header.DISTANCE_CODES)


def decode(src: Bytes, offset: int, trace: Trace | None, key: int) -> Decoded:
    _, method, size, body_size, raw_crc, body_crc, _, _ = header.read(src, offset)
    body = offset + HEADER_SIZE
    if body_size > len(src) - body:
        raise DataError(f"input ends at 0x{len(src):X}, inside the packed bytes; {WHOLE}; {OLD_LAYOUT}", len(src))
    end = body + body_size
    if checksum.crc(src, body, end) != body_crc:
        raise DataError(
            f"at 0x{offset:X}, the packed bytes fail their CRC, so the stream is damaged; {OLD_LAYOUT}", offset
        )
    if size > header.MAX_SIZE:
        raise too_large(f"the stream at 0x{offset:X}", size, header.MAX_SIZE, "check the offset")
    packed = Reader(src[:end], body, header.FLAGS[method])
    out = Output(packed, trace, size, size)
    packed.token = 8 * offset
    out.note("header", 0, method)
    decoder = _Decoder(packed, out)
    keyed = decoder.low_bits(2) >> 1 if method == 1 else packed.bits(2) & 1
    decoder.key = key if keyed else 0
    decoder.quick = trace is None and not decoder.key
    if method == 1:
        decoder.huffman_chunks(size)
    else:
        with cython.nogil:
            while decoder.fixed_chunk():
                pass
    if out.pos < size:
        raise damaged(offset + 4, f"the header declares {size:,} bytes, and the stream ends after {out.pos:,}")
    if checksum.crc(out.data, 0, size) != raw_crc:
        advice = "the stream is damaged"
        if keyed:
            advice = f"0x{key:04X} is not this stream's key" if key else "the stream has a key, which you must give"
        raise DataError(f"at 0x{offset:X}, the raw bytes fail their CRC; {advice}", offset)
    return out.finish(), end, ()


def _total_bits(entry: int) -> int:
    """The bits of a method 1 code and of the number that follows it."""
    return (entry & 15) + max(0, (entry >> 4) - 1)


class _Decoder:
    def __init__(self, packed: Reader, out: Output) -> None:
        self.packed = packed
        self.out = out
        self.key = self.ahead = self.used = 0
        self.quick = False  # there is no listing and no key, so the commonest tokens need not go through `out`

    def literals(self, length: int) -> int:
        at, pos = self.packed.at, self.out.pos
        if self.quick and length <= 16 and at + 16 <= len(self.packed.src) and pos + length <= self.out.room:
            words.copy(self.out.data, pos, self.packed.src, at, 16)  # the output has slack for the surplus
            self.packed.at, self.out.pos = at + length, pos + length
        elif length:
            self._any_literals(length)
        return 0

    def _any_literals(self, length: int) -> int:
        if length > len(self.packed.src) - self.packed.at:
            self._run_out()
        self.out.literals(length)
        if self.key:
            for pos in range(self.out.pos - length, self.out.pos):
                self.out.data[pos] ^= self.key & 255
            self.key = self.key >> 1 | (self.key & 1) << 15
        return 0

    def copy(self, distance: int, length: int) -> int:
        pos = self.out.pos
        if not (self.quick and distance <= pos and pos + length <= self.out.room):
            return self.out.copy(distance, length)
        words.copy_back(self.out.data, pos, distance, length)
        self.out.pos = pos + length
        return 0

    def huffman_chunks(self, size: int) -> int:
        self.tables = bytearray(2 * 3 * 256)  # the entries of codes of up to 8 bits, and then their total bits
        self.widths, self.codes = bytearray(3 * SYMBOLS), ints(3 * SYMBOLS)
        with cython.nogil:
            while self.out.pos < size:
                self._huffman_chunk()
        return 0

    def _huffman_chunk(self) -> int:
        for table in range(3):
            self._read_table(table)
        count = self.low_bits(16)
        if not count:
            raise damaged(self.packed.token >> 3, "a chunk declares no literal runs")
        self._look_ahead()
        run = self._value(RUNS)
        self._settle()
        self.literals(run)
        for _ in range(count - 1):
            self._mark()
            self._look_ahead()
            distance = self._value(DISTANCES) + 1
            length = self._value(LENGTHS) + 2
            run = self._value(RUNS)
            self._settle()
            self.copy(distance, length)
            self.literals(run)
        return 0

    @cython.boundscheck(False)  # there are three tables, and at most SYMBOLS codes in each
    def _read_table(self, table: int) -> int:
        count = self.low_bits(5)
        if count > SYMBOLS:
            raise damaged(self.packed.token >> 3, f"a chunk's table has {count} codes, where {SYMBOLS} are the most")
        first = SYMBOLS * table
        for symbol in range(SYMBOLS):
            self.widths[first + symbol] = self.low_bits(4) if symbol < count else 0
        words.fill(self.tables, 256 * table, 0, 256)
        if not codes.assign_codes(self.widths, first, self.codes):
            raise damaged(self.packed.token >> 3, "a chunk's table has more codes than their lengths allow")
        for symbol in range(count):
            width, index = self.widths[first + symbol], self.codes[first + symbol]
            while 0 < width <= 8 and index < 256:
                self.tables[256 * table + index] = symbol << 4 | width
                self.tables[256 * (3 + table) + index] = _total_bits(symbol << 4 | width)
                index += 1 << width
        return 0

    @cython.boundscheck(False)  # a table has an entry for each byte
    def _value(self, table: int) -> int:
        index = 256 * table + (self.ahead & 255)
        entry, total = self.tables[index], self.tables[3 * 256 + index]
        if not entry:
            entry = self._long_code(table, self.ahead)
            total = _total_bits(entry)
        if self.used + total > 48:
            self._settle()
            self._look_ahead()
        value = 1 << (entry >> 4) >> 1 | (self.ahead & (1 << total) - 1) >> (entry & 15)
        self.ahead >>= total
        self.used += total
        return value

    def _long_code(self, table: int, ahead: int) -> int:
        for symbol in range(SYMBOLS):
            width = self.widths[SYMBOLS * table + symbol]
            if width and not (ahead ^ self.codes[SYMBOLS * table + symbol]) & (1 << width) - 1:
                return symbol << 4 | width
        raise damaged(self.packed.token >> 3, "a code is not in its chunk's table")

    def low_bits(self, count: int) -> int:
        self._look_ahead()
        value = self.ahead & (1 << count) - 1
        self.ahead >>= count
        self.used = count
        self._settle()
        return value

    def _look_ahead(self) -> None:
        """Put method 1's next 64 bits in `ahead`. Up to 48 of them may be used before whole bytes are read."""
        following = words.peek64(self.packed.src, self.packed.at)
        self.ahead = self.packed.held | words.shift_left(following, self.packed.left)
        self.used = 0

    def _settle(self) -> int:
        """Take the words whose bits were used. The last may lack a second byte of which no bit is used."""
        fetched = (self.used - self.packed.left + 15) >> 4
        self.packed.at += 2 * fetched
        self.packed.left += 16 * fetched - self.used
        self.packed.held = self.ahead & (1 << self.packed.left) - 1
        if self.packed.at - (self.packed.left >> 3) > len(self.packed.src):
            self._run_out()
        return 0

    def fixed_chunk(self) -> int:
        """Unpack a chunk of method 2, and return whether another follows."""
        while True:
            if self.quick:  # each zero that leads the bits in hand is a literal
                unread = words.highest_bit(2 * (self.packed.held & (1 << self.packed.left) - 1) + 1)
                self.literals(self.packed.left - unread)
                self.packed.left = unread
            self._mark()
            symbol = self._fixed_code(TOKEN_TABLE)
            if symbol == LITERAL:
                self.literals(1)
            elif symbol == BLOCK:
                self.literals(12 + 4 * self.packed.bits(4))
            else:
                length = 8 + self._byte() if symbol == LONG else symbol
                if symbol == LONG and length == 8:
                    return self.packed.bits(1)
                high = self._fixed_code(DISTANCE_TABLE) if length > 2 else 0
                self.copy((high << 8 | self._byte()) + 1, length)

    @cython.boundscheck(False)  # a table has an entry for every 6 bits
    def _fixed_code(self, table: Bytes) -> int:
        """As Reader.bits, but without a branch."""
        ahead = (self.packed.held & 255) << 8 | words.peek64(self.packed.src, self.packed.at) & 255
        entry = table[ahead >> self.packed.left + 2 & 63]
        left = self.packed.left - (entry & 15)
        fetched = left < 0
        self.packed.at += fetched
        self.packed.held = ahead >> 8 - 8 * fetched
        self.packed.left = left & 7
        if self.packed.at > len(self.packed.src):
            self._run_out()
        return entry >> 4

    @cython.boundscheck(False)  # the index is checked first
    def _byte(self) -> int:
        if self.packed.at >= len(self.packed.src):
            self._run_out()
        self.packed.at += 1
        return self.packed.src[self.packed.at - 1]

    def _run_out(self) -> int:
        raise damaged(len(self.packed.src), f"the packed bytes end with only {self.out.pos:,} unpacked")

    def _mark(self) -> None:
        """A token is listed at the next whole byte, or at the stream's last if it needs no more."""
        self.packed.token = 8 * min(self.packed.at, len(self.packed.src) - 1)
