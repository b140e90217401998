"""Writes an Enigma stream from its header and tokens."""

from collections.abc import Sequence

from retropack.codecs.enigma import EQUAL, VALUES
from retropack.codecs.enigma.header import Header
from retropack.core.buffers import Ints
from retropack.core.streams import Writer


def write(entries: Ints, header: Header, tokens: Sequence[tuple[int, int]]) -> bytes:
    width, mask, counter, common = header
    value_bits = header.value_bits
    bits = 48 + 7
    for kind, length in tokens:
        bits += 6 if kind < EQUAL else 7 + value_bits * (length if kind == VALUES else 1)
    out = Writer(bits)
    out.big_word(width << 8 | mask)
    out.big_word(counter)
    out.big_word(common)
    pos = 0
    for kind, length in tokens:
        out.bits(kind << 4 | (length - 1), 6 if kind < EQUAL else 7)
        for at in range(pos, pos + (0 if kind < EQUAL else length if kind == VALUES else 1)):
            for bit in range(15, 10, -1):
                if mask >> (bit - 11) & 1:
                    out.bits(entries[at] >> bit, 1)
            out.bits(entries[at], width)
        pos += length
    out.bits(127, 7)
    return out.finish()
