"""Packs the body of an LZ10 or LZ11 stream, exactly minimal."""

import cython

from retropack.core.buffers import Bytes
from retropack.core.matches import Window, find_matches
from retropack.core.parser import Rule, cheapest_path
from retropack.core.streams import Writer

FLAG = 1
LITERAL = Rule(1, 1, FLAG + 8)
LZ10_RULES = (LITERAL, Rule(3, 18, FLAG + 16, row=0))
LZ11_RULES = (
    LITERAL,
    Rule(3, 16, FLAG + 16, row=0),
    Rule(17, 272, FLAG + 24, row=0),
    Rule(273, 65808, FLAG + 32, row=0),
)


def pack(raw: Bytes, lz11: bool, nearest: int) -> bytes:
    rules = LZ11_RULES if lz11 else LZ10_RULES
    reach, distances = find_matches(raw, [Window(nearest, 4096, max([rule.longest for rule in rules]))])
    bits, _, lengths = cheapest_path(len(raw), rules, reach)
    writer = Writer(bits)
    pos = 0
    with cython.nogil:
        while pos < len(raw):
            length = lengths[pos]
            writer.bits(length > 1, 1)
            if length == 1:
                writer.byte(raw[pos])
            else:
                if not lz11 or length <= 16:
                    field = length - (1 if lz11 else 3)
                elif length <= 272:
                    field = length - 17
                    writer.byte(field >> 4)
                else:
                    field = length - 273
                    writer.byte(0x10 | field >> 12)
                    writer.byte(field >> 4)
                writer.byte(field << 4 | (distances[pos] - 1) >> 8)
                writer.byte(distances[pos] - 1)
            pos += length
    return writer.finish()
