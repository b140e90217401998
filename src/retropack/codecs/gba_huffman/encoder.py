"""Packs Huffman streams."""

from array import array

import cython

from retropack.codecs import nintendo
from retropack.codecs.gba_huffman import sharing
from retropack.codecs.gba_huffman.tree import Tree, read_codes
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints, uint64s
from retropack.core.errors import OptionError

# `scale` is 2 to the power of `length`.
_Code = cython.struct(bits=cython.ulonglong, scale=cython.ulonglong, length=cython.ulonglong)


def encode(raw: Bytes, goal: str, bits: int | None, shared_table: bool, heavy_first: bool = False) -> bytes:
    if shared_table and goal == "original":
        raise OptionError.naming(lambda spell: f"the original packer shares nothing; leave out {spell('shared_table')}")
    if not len(raw):
        return nintendo.stream(0x20 | (bits or 8), 0, b"")
    counts = _count_bytes(raw)
    best: tuple[int, int, bytearray, Ints] | None = None
    for width in (bits,) if bits else (8, 4):  # a tie goes to 8, which the console unpacks faster
        table = build_table(counts if width == 8 else _count_nibbles(counts), goal == "original", heavy_first)
        if shared_table and width == 8:  # a 4-bit leaf equals a node only if its top nibble is dirty
            table = min(table, sharing.shared_table(read_codes(table)) or table, key=len)
        codes = read_codes(table) if width == 8 else _pair_codes(read_codes(table))
        size = len(table) + _body_size(counts, codes)
        if best is None or size < best[0]:
            best = (size, width, table, codes)
    assert best is not None
    size, width, table, codes = best
    return nintendo.stream(0x20 | width, len(raw), bytes(table) + _write(raw, codes, size - len(table)))


def build_table(counts: Ints, original: bool = False, heavy_first: bool = False) -> bytearray:
    """Every tree tried so far fits in a table, but nothing proves that all do. If one did not, halving the counts
    again and again would end in a balanced tree, and the tests show that all of those fit."""
    while (table := Tree(counts).original_table(heavy_first) if original else Tree(counts).table()) is None:
        counts = array("i", [(count + 1) // 2 for count in counts])
    return table


@cython.boundscheck(False)  # indices are bytes
def _count_bytes(raw: Bytes) -> Ints:
    result = ints(1024)
    counts = result
    with cython.nogil:
        # Four tallies in turn: with one, each byte of a run would wait for the count before it to be stored.
        for pos in range(0, len(raw) - 3, 4):
            counts[raw[pos]] += 1
            counts[256 + raw[pos + 1]] += 1
            counts[512 + raw[pos + 2]] += 1
            counts[768 + raw[pos + 3]] += 1
        for pos in range(len(raw) & ~3, len(raw)):
            counts[raw[pos]] += 1
        for value in range(256):
            counts[value] += counts[256 + value] + counts[512 + value] + counts[768 + value]
    return result[:256]


def _count_nibbles(counts: Ints) -> Ints:
    result = ints(16)
    nibbles = result
    for value in range(256):
        nibbles[value & 15] += counts[value]
        nibbles[value >> 4] += counts[value]
    return result


def _pair_codes(codes: Ints) -> Ints:
    """From the codes of nibbles, those of bytes: the low nibble comes first."""
    result = uint64s(256)
    pairs = result
    for value in range(256):
        low = codes[value & 15]
        high = codes[value >> 4]
        pairs[value] = (low >> 8 << 8 << (high & 255)) + high + (low & 255)
    return result


def _body_size(counts: Ints, codes: Ints) -> int:
    bits = 0
    for value in range(256):
        bits += counts[value] * (codes[value] & 255)
    return (bits + 31) >> 5 << 2


@cython.boundscheck(False)  # size was summed from the same codes, and the loop stops at it regardless
def _write(raw: Bytes, codes: Ints, size: int) -> bytes:
    """The bits are written as big-endian bytes, and turned into little-endian words afterwards.

    No code is over 34 bits for 16 MiB of data, so one always fits in `held` beside the 7 bits that may be left over.
    As a rule four do. They are joined by multiplying, which is quicker than shifting by a variable count.
    """
    out = bytearray(size + 16)
    table = cython.declare(_Code[256])
    for value in range(256):
        table[value] = _Code(codes[value] >> 8, words.shift_left(1, codes[value] & 63), codes[value] & 63)
    held = count = at = pos = 0
    with cython.nogil:
        while pos < len(raw) and at <= size:
            code, length = table[raw[pos]].bits, table[raw[pos]].length
            pos += 1
            if pos + 3 <= len(raw):
                second, third, fourth = table[raw[pos]], table[raw[pos + 1]], table[raw[pos + 2]]
                if length + second.length + third.length + fourth.length <= 56:
                    length += second.length + third.length + fourth.length
                    code = ((code * second.scale + second.bits) * third.scale + third.bits) * fourth.scale + fourth.bits
                    pos += 3
            held = words.shift_left(held, length) | code
            count += length
            words.store64(out, at, words.swap64(words.shift_left(held, (64 - count) & 63)))
            at += count >> 3
            count &= 7
        for at in range(0, size, 8):
            held = words.swap64(words.load64(out, at))
            words.store64(out, at, words.shift_left(held, 32) | held >> 32)
    return words.to_bytes(out, size)
