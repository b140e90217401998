"""Turns code bits into symbols: several a lookup where it can, and bit by bit as the BIOS does elsewhere."""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, uint64s
from retropack.core.errors import DataError, truncated
from retropack.core.trace import Trace

LOW_NIBBLES = 0x0F0F0F0F0F0F0F0F
EVEN_BYTES = 0x00FF00FF00FF00FF
EVEN_HALVES = 0x0000FFFF0000FFFF


class Walker:
    """Reads `count` symbols with the tree at `table`. After the first `needed`, missing bits are zeros."""

    def __init__(
        self, src: Bytes, table: int, count: int, needed: int, width: int, size: int, trace: Trace | None
    ) -> None:
        self.src = src
        self.table = table
        self.body = table + 2 * (src[table] + 1)
        self.misaligned = not src[table] & 1
        self.count = count
        self.needed = needed
        self.per_word = (width & 7) + 4
        self.size = size
        self.trace = trace
        self.bit = 0
        self.end = 0
        self.furthest_node = 0

    def run(self, nibbles: bool) -> bytes:
        """Return the symbols, one a byte, or with `nibbles` two."""
        # A symbol takes a bit at least, so a short input cannot make a large buffer.
        out = bytearray(min(self.count, 8 * (len(self.src) - self.body) + 64) + 32)
        pos = 0
        if self.trace is not None:
            self.trace.token(8 * self.table - 32, "header", 0, 0, self.src[self.table - 4])
            self.trace.token(8 * self.table, "tree table", 0, 0, self.body - self.table)
        elif self.count >= 128 and not self.misaligned:
            # A bigger table pays for itself only on a longer stream.
            index_bits = min(12, max(7, words.highest_bit(self.count) - 2))
            lookup = uint64s(2 << index_bits)
            with cython.nogil:
                self._build(lookup, index_bits)
                pos = self._look_up(out, lookup, index_bits)
        with cython.nogil:
            while pos < self.count:
                start = self.bit
                out[pos] = self._walk(self.table + 1, pos)
                if self.trace is not None:
                    at = self.body + (start >> 5 << 2) + 3 - (start >> 3 & 3)
                    self.trace.token(8 * at + (start & 7), "symbol", 4 * pos // self.per_word, 1, out[pos])
                pos += 1
            if nibbles:
                _pack_nibbles(out, self.count >> 1)
        self.end = self.body + ((self.bit + 31) >> 5 << 2)
        return words.to_bytes(out, self.count >> nibbles)

    def _walk(self, node: int, pos: int) -> int:
        """Follow the bits from `node` to a symbol."""
        while True:
            at = self.body + (self.bit >> 5 << 2)
            if at + 4 > len(self.src) and pos < self.needed:
                raise truncated(len(self.src), 4 * pos // self.per_word, self.size)
            if self.misaligned:  # the ARM7 gives the enclosing word, with its halves swapped
                turn = words.peek64(self.src, at - 2) >> ((15 - self.bit) & 31) & 1
            else:
                turn = words.peek64(self.src, at) >> (31 - (self.bit & 31)) & 1
            self.bit += 1
            child = self._children(node) + turn
            if child >= len(self.src):
                raise DataError(f"at 0x{node:X}, a tree node points past the end of the input", node)
            self.furthest_node = max(self.furthest_node, child)
            if self.src[node] & 128 >> turn:
                return self.src[child]
            node = child

    @cython.boundscheck(False)  # callers pass nodes inside the input
    def _children(self, node: int) -> int:
        return self.table + ((node - self.table) | 1) + 2 * (self.src[node] & 63) + 1

    @cython.boundscheck(False)  # indices have index_bits bits, and nodes stay inside the table
    def _build(self, lookup: Ints, index_bits: int) -> None:
        """Fill the upper half of `lookup` with symbols << 16 | how many << 8 | bits used.

        Where the index holds no whole code, the entry is node << 16 to walk on from, or 0 for the root. The table for
        indices of n bits starts at 2 ** n. Each is made from a first symbol and the table for the bits after it.
        """
        slots = 1 << index_bits
        self._spread(lookup, slots, slots, self.table + 1, 0)
        for width in range(1, index_bits + 1):
            index = 0
            while index < 1 << width:
                first = lookup[slots + (index << index_bits - width)]
                if not 0 < first & 255 <= width:
                    index += 1
                    continue
                count = 1 << width - (first & 255)
                for k in range(count):
                    at = count + k
                    while lookup[at] >> 8 & 255 == 6:  # an entry has room for six symbols, so take fewer bits
                        at >>= 1
                    rest = lookup[at]
                    lookup[(1 << width) + index + k] = first + words.shift_left(rest >> 16, 24) + (rest & 0xFFFF)
                index += count

    @cython.boundscheck(False)  # each call fills half of its caller's slots, and follows nodes only inside the table
    def _spread(self, lookup: Ints, first: int, slots: int, node: int, depth: int) -> None:
        if slots == 1:
            lookup[first] = (node - self.table) << 16
        elif self._children(node) < self.body:
            slots >>= 1
            for turn in range(2):
                child = self._children(node) + turn
                if self.src[node] & 128 >> turn:
                    for index in range(first + turn * slots, first + turn * slots + slots):
                        lookup[index] = self.src[child] << 16 | 256 | depth + 1
                else:
                    self._spread(lookup, first + turn * slots, slots, child, depth + 1)

    @cython.boundscheck(False)  # a round reads 20 bytes and writes at most 31 symbols and 8 bytes of slack
    def _look_up(self, out: bytearray, lookup: Ints, index_bits: int) -> int:
        """Each lookup waits for the one before it, so the next 64 bits are fetched while they run."""
        src, body = self.src, self.body
        last_bit = 8 * (len(src) - 24 - body)
        last_pos = self.count - 31
        shift = 64 - index_bits
        bit = pos = 0
        window = _code_bits(src, body, bit) if bit <= last_bit else 0
        while pos <= last_pos and bit <= last_bit:
            ahead = _code_bits(src, body, bit + 64)
            entry = used = 0
            for _ in range(5):  # 5 indices of 12 bits fit the window
                entry = lookup[(1 << index_bits) + (window >> shift)]
                words.store64(out, pos, entry >> 16)
                window = words.shift_left(window, entry & 63)
                used += entry & 255
                pos += entry >> 8 & 255
            bit += used
            window |= ahead >> 1 >> (63 - used)
            if not entry & 255:
                self.bit = bit + index_bits if entry else bit
                out[pos] = self._walk(self.table + (entry >> 16 if entry else 1), pos)
                bit = self.bit
                pos += 1
                window = _code_bits(src, body, bit) if bit <= last_bit else 0
        self.bit = bit
        return pos


def _code_bits(src: Bytes, body: int, bit: int) -> int:
    """The 64 bits from `bit` on, out of three little-endian words."""
    at = body + (bit >> 5 << 2)
    first_two = words.shift_left(words.load32(src, at), 32) | words.load32(src, at + 4)
    return words.shift_left(first_two, bit & 31) | words.shift_left(words.load32(src, at + 8), bit & 31) >> 32


@cython.boundscheck(False)  # there are two symbols for each byte, and 32 bytes to spare
def _pack_nibbles(symbols: bytearray, size: int) -> None:
    """In place, to `size` bytes, low nibble first. The BIOS shifts a leaf's top nibble away."""
    for pos in range(0, size, 4):
        eight = words.load64(symbols, 2 * pos) & LOW_NIBBLES
        eight = (eight | eight >> 4) & EVEN_BYTES
        eight = (eight | eight >> 8) & EVEN_HALVES
        words.store64(symbols, pos, eight | eight >> 16)  # its upper half lands on symbols that have been read


def pack_words(symbols: Bytes, width: int, per_word: int) -> bytes:
    """The BIOS's accumulator, for the widths at which it goes wrong. It is never cleared."""
    out = bytearray(len(symbols) // per_word * 4 + 8)
    word = 0
    for pos in range(len(symbols)):
        word = word >> width | (words.shift_left(symbols[pos], 64 - width) >> 32 if width else 0)
        words.store64(out, pos // per_word * 4, word)
    return words.to_bytes(out, len(out) - 8)
