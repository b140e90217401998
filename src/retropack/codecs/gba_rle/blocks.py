"""Unpacks RLE streams, and packs them exactly minimal or as Nintendo's tool did."""

import cython

from retropack.codecs import nintendo
from retropack.codecs.codec import Decoded
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.output import Output
from retropack.core.parser import Rule, cheapest_path
from retropack.core.streams import Reader, Writer
from retropack.core.trace import Trace

LONGEST = 130
CONTROL = 8
RULES = (Rule(1, 128, CONTROL, bits_each=8), Rule(3, LONGEST, CONTROL + 8, row=0))


def decode(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    _, size, body = nintendo.read_header(src, offset, (0x30,))
    packed = Reader(src, body)
    out = Output(packed, trace, size + LONGEST, size)
    with cython.nogil:
        while out.pos < size:
            control = packed.byte()
            if control < 128:
                out.literals(control + 1)
            else:
                out.repeat(packed.byte(), control - 125)
    return out.finish(), packed.at, nintendo.overrun(out.pos - size)


def encode(raw: Bytes, goal: str, pad: bool = True) -> bytes:
    size = len(raw)
    reach = ints(size)
    with cython.nogil:
        for pos in range(size - 1, -1, -1):
            reach[pos] = reach[pos + 1] + 1 if pos + 1 < size and raw[pos] == raw[pos + 1] else 1
    bits, repeats, lengths = _greedy_path(reach) if goal == "original" else cheapest_path(size, RULES, reach)
    writer = Writer(bits)
    pos = 0
    with cython.nogil:
        while pos < size:
            writer.byte(lengths[pos] + (125 if repeats[pos] else -1))
            writer.block(raw, pos, 1 if repeats[pos] else lengths[pos])
            pos += lengths[pos]
    return nintendo.stream(0x30, size, writer.finish(), pad)


def _greedy_path(reach: Ints) -> tuple[int, bytearray, Ints]:
    """Nintendo's parse, in the form of `cheapest_path`: every run of three bytes or more is a repeat."""
    size = len(reach)
    repeats_out, lengths_out = bytearray(size), ints(size)
    repeats, lengths = repeats_out, lengths_out
    pos = packed = 0
    with cython.nogil:
        while pos < size:
            if reach[pos] >= 3:
                repeats[pos] = 1
                length = min(reach[pos], 130)
            else:
                length = 1
                while length < min(128, size - pos) and reach[pos + length] < 3:
                    length += 1
            lengths[pos] = length
            packed += 2 if repeats[pos] else 1 + length
            pos += length
    return 8 * packed, repeats_out, lengths_out
